"""Rows and columns that the rest of the page does not bear out.

The order in which the file draws a table is a second reading of it: each cell whole, and each row before the next.
"""

from itertools import pairwise

from citeark_engine._tables._texts import is_bracketed, is_unfinished, reads_on

from ..shapes import Rect, Run
from .cells import printed
from .columns import Column
from .drawn_order import drawn_as_one
from .lines import Line
from .rows import Row

_FEW = 0.1
"""Misreadings come by the table: if more than this share of its rows are in doubt, all are."""


def doubtful_rows(rows: list[Row], body: list[Line], walls: list[Rect]) -> set[Row]:
    doubted: set[Row] = set()
    if not _are_plain_columns(rows, body):
        doubted = _drawn_among_others([row for row in rows if not row.floats]) | _with_cut_cells(rows, body)
    doubted.update(row for row in rows if row.is_doubtful or _joins_labels(row))
    doubted.update(row for wall in walls for row in rows if wall.y0 < row.y < wall.y1)
    return set(rows) if len(doubted) > max(1, _FEW * len(rows)) else doubted


def walls_in_labels(labels: list[Column], uprights: list[Rect]) -> list[Rect]:
    """Upright lines that part what was read as one label, as where only some rows have a group's name beside them."""
    pairs = [pair for column in labels for cell in column.cells.values() if cell[1:] for pair in pairwise(cell)]
    return [up for up in uprights if any(a.x < up.x0 < b.x and up.y0 < b.y < up.y1 for a, b in pairs)]


def headless_columns(columns: list[Column], labels: list[int], head: list[Line]) -> set[int]:
    """Those of values over which nothing is printed. Their header was guessed, and their neighbours' may be theirs."""
    phrases = [phrase for line in head for phrase in line.phrases]
    values = [index for index in range(len(columns)) if index not in labels]
    bare = {index for index in values if head and all(columns[index].x_overlap(phrase) < 0 for phrase in phrases)}
    return {index + step for index in bare for step in (-1, 0, 1)}


def _are_plain_columns(rows: list[Row], body: list[Line]) -> bool:
    """Whether it is drawn column by column, and each line is a whole row, so that nothing can have wrapped."""
    return len(rows) == len(body) > 2 and all(
        [phrase.order + 1 for phrase in above.phrases] == [phrase.order for phrase in below.phrases]
        for above, below in pairwise(body)
    )


def _drawn_among_others(rows: list[Row]) -> set[Row]:
    orders = {row: row.orders + [run.order for runs in row.own_labels for run in runs] for row in rows}
    return {row for pair in pairwise(rows) if max(orders[pair[0]]) > min(orders[pair[1]]) for row in pair}


def _with_cut_cells(rows: list[Row], body: list[Line]) -> set[Row]:
    """A line that is drawn as the next or the last of a value's was read as part of something else."""
    drawn = {run.order: run for line in body for phrase in line.phrases for run in printed(phrase)}

    def is_cut(runs: list[Run]) -> bool:
        before, after = drawn.get(runs[0].order - 1), drawn.get(runs[-1].order + 1)
        return bool((before and drawn_as_one(before, runs[0])) or (after and drawn_as_one(runs[-1], after)))

    return {row for row in rows if any(map(is_cut, row.cells.values()))}


def _joins_labels(row: Row) -> bool:
    """Lines that are drawn apart are two labels, unless one reads on, or names the spreads beside it."""
    apart = [(a, b) for runs in row.own_labels for a, b in pairwise(runs) if b.order > a.order + 1]
    return any(not (is_unfinished(a.text) or reads_on(b.text)) for a, b in apart) and not any(
        is_bracketed(run.text) for runs in row.cells.values() for run in runs[1:]
    )
