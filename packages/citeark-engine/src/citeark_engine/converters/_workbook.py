"""A workbook of supplementary tables. Its numbers have the digits that it stores, whatever a cell's format shows."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from attrs import evolve, frozen
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from citeark_engine._document import Block, Document
from citeark_engine._errors import InputError
from citeark_engine._monitor import Monitor
from citeark_engine._tables import SourceCell, label_grid, refuse_too_many_cells
from citeark_engine.converters._assemble import assemble, table_label
from citeark_engine.converters._text import one_line


@frozen
class WorkbookConverter:
    """Empty rows part a sheet's tables. A lone text above one is its caption, and below it its notes."""

    @property
    def identity(self) -> str:
        return "workbook/3"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        blocks: list[Block] = []
        cells = 0
        try:
            with paper.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                for name in book.sheet_names:
                    monitor.raise_if_cancelled()
                    sheet = book.get_sheet_by_name(name)
                    refuse_too_many_cells(cells := cells + sheet.width * sheet.height)
                    blocks += [Block(kind="heading", text=name, level=2), *_tables(name, _rows(sheet))]
        except CalamineError as error:
            raise InputError(f"{paper.name} is damaged, or no workbook ({error}). Save it again as .xlsx.") from error
        return assemble(blocks, title=paper.stem)


def _rows(sheet: CalamineSheet) -> list[list[SourceCell]]:
    # A spreadsheet keeps 15 digits. Beyond them stands only the noise of binary fractions.
    values = [[f"{v:.15g}" if isinstance(v, float) else one_line(str(v)) for v in row] for row in sheet.to_python()]
    places = [dict(enumerate(map(SourceCell, row))) for row in values]
    first_row, first_column = sheet.start or (0, 0)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        top, bottom, left, right = top - first_row, bottom - first_row, left - first_column, right - first_column
        if 0 <= top < len(places) and left in places[top]:
            columns = range(left, min(right + 1, len(values[top])))
            for row in places[top : bottom + 1]:
                for column in columns:
                    row.pop(column, None)
            places[top][left] = SourceCell(values[top][left], len(columns), bottom - top + 1)
    return [[row[column] for column in sorted(row)] for row in places]


def _tables(sheet_name: str, rows: list[list[SourceCell]]) -> Iterator[Block]:
    caption = ""
    for is_filled, group in groupby(rows, lambda row: any(cell.text for cell in row)):
        stretch = list(group) if is_filled else []
        while stretch and (title := _only_text(stretch[0])):
            caption = f"{caption} {title}".strip()
            del stretch[0]
        notes = ""
        while stretch and (note := _only_text(stretch[-1])):
            notes = f"{note} {notes}".strip()
            del stretch[-1]
        if stretch:
            label = table_label(caption) or table_label(sheet_name) or sheet_name
            yield Block(
                kind="table", table=evolve(label_grid(stretch), label=label, caption=caption or sheet_name, notes=notes)
            )
            caption = ""
    yield Block(kind="footnote", text=caption)


def _only_text(row: list[SourceCell]) -> str:
    is_words = bool(row) and any(map(str.isalpha, row[0].text))
    return row[0].text if is_words and not any(cell.text for cell in row[1:]) else ""
