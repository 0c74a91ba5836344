"""A workbook of supplementary tables."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from pathlib import Path
from zipfile import BadZipFile

from attrs import evolve, frozen
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from citeark_cap.content import Gap
from citeark_engine._document import Block, Document
from citeark_engine._errors import InputError
from citeark_engine._monitor import Monitor
from citeark_engine._tables import SourceCell, is_number, label_grid, refuse_too_many_cells
from citeark_engine.converters._assemble import assemble, table_label
from citeark_engine.converters._text import one_line
from citeark_engine.converters._workbook.shown import Place, shown_cells

Rows = list[list[SourceCell]]

_YEAR = re.compile(r"(?:19|20)[0-9]{2}")


@frozen
class WorkbookConverter:
    """Empty rows and columns part a sheet's tables. A lone text above one is its caption, and below it its notes."""

    @property
    def identity(self) -> str:
        return "workbook/5"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        sheets = _visible_sheets(paper, monitor)
        shown, gaps = {}, []
        if paper.suffix.lower() in (".xlsx", ".xlsm"):
            try:
                shown = shown_cells(paper, {sheet.name: sheet.end for sheet in sheets if sheet.end})
            except (LookupError, ValueError, TypeError, AttributeError, OSError, SyntaxError, BadZipFile):
                message = "The cells' formats were not read, so numbers have the digits that are stored."
                gaps.append(Gap(kind="formats_not_read", message=message))
        blocks: list[Block] = []
        for sheet in sheets:
            monitor.raise_if_cancelled()
            blocks.append(Block(kind="heading", text=sheet.name, level=2))
            for rows in _side_by_side(_places(sheet, shown.get(sheet.name, {})), sheet.width):
                blocks += _tables(sheet.name, rows)
        return assemble(blocks, title=paper.stem, gaps=gaps)


def _visible_sheets(paper: Path, monitor: Monitor) -> list[CalamineSheet]:
    sheets: list[CalamineSheet] = []
    try:
        with paper.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for name in (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
                monitor.raise_if_cancelled()
                sheets.append(book.get_sheet_by_name(name))
                refuse_too_many_cells(sum(sheet.width * sheet.height for sheet in sheets))
    except CalamineError as error:
        raise InputError(f"{paper.name} is damaged, or no workbook ({error}). Save it again as .xlsx.") from error
    return sheets


def _places(sheet: CalamineSheet, shown: Mapping[Place, SourceCell]) -> list[dict[int, SourceCell]]:
    """Each row's cells by the column in which they begin."""
    first_row, first_column = sheet.start or (0, 0)
    places = [
        {column: shown.get((row, first_column + column)) or _stored(value) for column, value in enumerate(values)}
        for row, values in enumerate(sheet.to_python(), first_row)
    ]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        top, bottom, left, right = top - first_row, bottom - first_row, left - first_column, right - first_column
        if 0 <= top < len(places) and (cell := places[top].get(left)):
            columns = range(left, min(right + 1, sheet.width))
            for row in places[top : bottom + 1]:
                for column in columns:
                    row.pop(column, None)
            places[top][left] = evolve(cell, columns=len(columns), rows=bottom - top + 1)
    return places


def _stored(value: object) -> SourceCell:
    # A spreadsheet keeps 15 digits. Beyond them stands only the noise of binary fractions.
    return SourceCell(f"{value:.15g}" if isinstance(value, float) else one_line(str(value)))


def _side_by_side(places: list[dict[int, SourceCell]], width: int) -> Iterator[Rows]:
    """After an empty column, one of names begins another table, if both have numbers."""
    texts = [[row[column].text for row in places if column in row and row[column].text] for column in range(width)]
    are_numbers = [2 * sum(map(is_number, column)) >= len(column) > 0 for column in texts]
    spanned = {left + step for row in places for left, cell in row.items() for step in range(1, cell.columns)}
    starts = [0]
    for column in range(2, width - 1):
        is_apart = texts[column] and not (texts[column - 1] or are_numbers[column] or column in spanned)
        if is_apart and any(are_numbers[starts[-1] : column]) and are_numbers[column + 1]:
            starts.append(column)
    for start, end in pairwise([*starts, width]):
        yield [[row[column] for column in range(start, end) if column in row] for row in places]


def _tables(sheet_name: str, rows: Rows) -> Iterator[Block]:
    caption = ""
    for stretch in _stretches(rows):
        while stretch and (title := _only_text(stretch[0])):
            caption = f"{caption} {title}".strip()
            del stretch[0]
        notes = ""
        while stretch and (note := _only_text(stretch[-1])):
            notes = f"{note} {notes}".strip()
            del stretch[-1]
        if stretch:
            label = table_label(caption, is_beside_table=True) or table_label(sheet_name) or sheet_name
            yield Block(
                kind="table", table=evolve(label_grid(stretch), label=label, caption=caption or sheet_name, notes=notes)
            )
            caption = ""
    yield Block(kind="footnote", text=caption)


def _stretches(rows: Rows) -> list[Rows]:
    """The rows between empty ones. Those that have no header or label of their own go on with the table above."""
    stretches: list[Rows] = []
    for is_filled, group in groupby(rows, lambda row: any(cell.text for cell in row)):
        if is_filled and (stretch := list(group)):
            if stretches and _goes_on(stretches[-1], stretch):
                stretches[-1] += stretch
            else:
                stretches.append(stretch)
    return stretches


def _goes_on(above: Rows, stretch: Rows) -> bool:
    header, first = (next((row for row in rows if not _only_text(row)), None) for rows in (above, stretch))
    if not (header and first) or table_label(stretch[0][0].text, is_beside_table=True):
        return False
    # Years and doses head columns too, beside the same corner as before, or none.
    values = [cell.text for cell in first[1:] if cell.text]
    is_like_a_header = first[0].text in ("", header[0].text) or all(map(_YEAR.fullmatch, values))
    return not is_like_a_header and 2 * sum(map(is_number, values)) >= len(values)


def _only_text(row: list[SourceCell]) -> str:
    is_words = bool(row) and any(map(str.isalpha, row[0].text))
    return row[0].text if is_words and not any(cell.text for cell in row[1:]) else ""
