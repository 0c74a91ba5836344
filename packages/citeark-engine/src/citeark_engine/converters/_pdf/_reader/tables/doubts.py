"""Rows that were put together from where their lines stand, and which the rest of the page does not bear out."""

from itertools import pairwise

from citeark_engine._tables._texts import is_bracketed, is_unfinished, reads_on

from .columns import Column
from .rows import Row

_MOST_LINES = 2
"""A text of more lines than these may as well be several cells."""


def doubtful_rows(rows: list[Row], columns: list[Column]) -> set[Row]:
    if _are_paragraphs(rows, columns):
        return set(rows)
    return _against_drawn_order([row for row in rows if not row.floats])


def _are_paragraphs(rows: list[Row], columns: list[Column]) -> bool:
    """Where several columns hold words and many wrap, lines say little about where a row ends."""
    wordy = {index for index, column in enumerate(columns) if not column.numeric}

    def is_tall(row: Row) -> bool:
        texts = [*row.own_labels, *(runs for index, runs in row.cells.items() if index in wordy)]
        return any(len(runs) > _MOST_LINES for runs in texts)

    return len(wordy) > 1 and sum(map(is_tall, rows)) > 0.25 * len(rows)


def _against_drawn_order(rows: list[Row]) -> set[Row]:
    """The file's order is a second reading, if it goes row by row: each label whole, and each row before the next."""
    doubted = set(filter(_joins_labels, rows))
    orders = {row: row.orders + [run.order for runs in row.own_labels for run in runs] for row in rows}
    mixed = [(above, row) for above, row in pairwise(rows) if max(orders[above]) > min(orders[row])]
    return doubted.union(*mixed) if len(mixed) <= 0.4 * (len(rows) - 1) else doubted


def _joins_labels(row: Row) -> bool:
    """Lines that are drawn apart are two labels, unless one reads on, or names the spreads beside it."""
    apart = [(a, b) for runs in row.own_labels for a, b in pairwise(runs) if b.order > a.order + 1]
    return any(not (is_unfinished(a.text) or reads_on(b.text)) for a, b in apart) and not any(
        is_bracketed(run.text) for runs in row.cells.values() for run in runs[1:]
    )
