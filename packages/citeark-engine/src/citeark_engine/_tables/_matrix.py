"""A table's cells in their places, and what a cell or a row looks like."""

import re
from collections.abc import Sequence

from attrs import frozen

from citeark_engine._errors import InputError
from citeark_engine._tables._texts import bare, is_number, is_placeholder

MAX_TABLE_CELLS = 500_000

BRACKETED = re.compile(r"\([^()]*\d[^()]*\)|\[[^\[\]]*\d[^\[\]]*\]|±\s*[\d.,]+")


@frozen(eq=False)
class SourceCell:
    """A cell as it is marked up. Compared by identity, so that a span can be told from a repeat."""

    text: str
    columns: int = 1
    rows: int = 1
    is_header: bool = False
    indent: int = 0
    origin: object = None
    """The caller's own record of the cell, such as where its bytes are."""
    is_doubtful: bool = False
    is_bold: bool = False


Matrix = list[list[SourceCell]]


def refuse_too_many_cells(count: int) -> None:
    """A converter calls this with a rough count before it parses anything, so that the refusal is quick."""
    if count > MAX_TABLE_CELLS:
        raise InputError(f"The tables have more than {MAX_TABLE_CELLS:,} cells. Move the largest out of the paper.")


def lay_out(rows: Sequence[Sequence[SourceCell]]) -> Matrix:
    places: list[dict[int, SourceCell]] = [{} for _ in rows]
    width = 0
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in places[top]:
                left += 1
            width = max(width, left + cell.columns)
            refuse_too_many_cells(width * len(rows))
            for covered in places[top : top + cell.rows]:
                covered.update(dict.fromkeys(range(left, left + cell.columns), cell))
            left += cell.columns
    return [[row.get(index) or SourceCell("") for index in range(width)] for row in places]


def is_name(text: str) -> bool:
    return not is_number(text) and not is_placeholder(text)


def distinct(cells: Sequence[SourceCell]) -> list[SourceCell]:
    return [cell for cell in dict.fromkeys(cells) if cell.text]


def is_group_row(row: Sequence[SourceCell]) -> bool:
    """One title for the rows below: alone at the left, or across the table."""
    cells = distinct(row)
    if len(cells) != 1 or len(row) < 2:
        return False
    if cells[0] is row[0]:
        return cells[0].columns > 1 or cells[0].rows == 1
    return cells[0].columns >= max(2, len(row) - 1) and is_name(cells[0].text)


def inherit(above: Sequence[SourceCell], labels: Sequence[SourceCell]) -> list[SourceCell]:
    """Blank labels at the left repeat those of the row above."""
    blank = next((index for index, cell in enumerate(labels) if cell.text), len(labels))
    return [*(above[:blank] or labels[:blank]), *labels[blank:]]


def is_spread_row(row: Sequence[SourceCell], stubs: Sequence[int]) -> bool:
    """Standard errors or intervals on a line of their own, as in regression tables."""
    values = [cell.text for column, cell in enumerate(row) if column not in stubs and cell.text and cell.rows == 1]
    is_unnamed = all(not row[column].text or row[column].rows > 1 for column in stubs)
    return is_unnamed and bool(values) and all(BRACKETED.fullmatch(bare(text)) for text in values)


def texts_of(cells: Sequence[SourceCell]) -> tuple[str, ...]:
    return tuple(cell.text for cell in cells)
