"""Puts a table's values under their row and column headers."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from citeark_engine._document import Cell, TableContent
from citeark_engine._tables._columns import folds, label_columns
from citeark_engine._tables._doubts import with_header_doubts
from citeark_engine._tables._headers import column_headers, header_depth, is_new_header, renames_panel, renewed
from citeark_engine._tables._label_columns import names_row
from citeark_engine._tables._matrix import (
    BRACKETED,
    Matrix,
    SourceCell,
    distinct,
    inherit,
    is_group_row,
    is_name,
    is_spread_row,
    lay_out,
    texts_of,
)
from citeark_engine._tables._sections import Sections
from citeark_engine._tables._texts import bare, is_bracketed, is_number, starts_number

_INTERVAL = re.compile(r"(?<![A-Za-z])(?:CI|IC|CrI|HDI|[Ii]nterval|[Rr]ange)(?![A-Za-z])")
_MOST_HEADER_ROWS = 6


@frozen
class Value:
    """What stands under one set of headers, outermost first.

    `cells` has more than one where a spread or an interval's end is set in a cell of its own; `text` joins them.
    """

    text: str
    cells: tuple[SourceCell, ...]
    row: tuple[SourceCell, ...]
    column: tuple[SourceCell, ...]
    position: tuple[int, int]
    """In the table's `grid`, which leaves out empty rows and columns."""
    is_doubtful: bool = False


@frozen
class LabelledTable:
    grid: tuple[tuple[str, ...], ...] = ()
    header_rows: int = 0
    label_columns: tuple[int, ...] = ()
    values: tuple[Value, ...] = ()


def label_grid(rows: Sequence[Sequence[SourceCell]], *, header_rows: int | None = None) -> TableContent:
    """`label_table`, as a part of a `Document`."""
    table = label_table(rows, header_rows=header_rows)
    is_askew = _is_header_short(rows, table)
    cells = (
        Cell(
            text=v.text,
            row=texts_of(v.row),
            column=texts_of(v.column),
            position=v.position,
            is_doubtful=is_askew or v.is_doubtful or v.cells[0].is_doubtful,
        )
        for v in table.values
    )
    over = (" ".join(filter(None, (row[c] for row in table.grid[: table.header_rows]))) for c in table.label_columns)
    content = TableContent(
        label=None,
        grid=table.grid,
        header_rows=table.header_rows,
        row_heading=tuple(filter(None, over)),
        cells=tuple(cells),
    )
    return with_header_doubts(content)


def _is_header_short(rows: Sequence[Sequence[SourceCell]], table: LabelledTable) -> bool:
    """A header that has lost a span ends before the values do, and does not say which of its cells have slipped."""
    if not (table.header_rows and rows[0] and all(cell.is_header for cell in rows[0])):
        return False
    width = len(table.grid[0])
    is_unnamed = any(not v.column and v.position[1] == width - 1 and is_number(v.text) for v in table.values)
    return is_unnamed and sum(cell.columns for cell in rows[0]) < width


def label_table(rows: Sequence[Sequence[SourceCell]], *, header_rows: int | None = None) -> LabelledTable:
    """`rows` leave out the places that a span covers, as in HTML. `header_rows` is what the markup says, if it does."""
    if len(rows) > 1 and all(cell.is_header for row in rows for cell in row):
        # Authors mark the whole table as a header, which then says nothing of where that ends.
        rows = [[evolve(cell, is_header=False) for cell in row] for row in rows]
    matrix = lay_out(rows)
    if header_rows is not None:
        header_rows = sum(any(cell.text for cell in row) for row in matrix[:header_rows]) or None
    matrix = [row for row in matrix if any(cell.text for cell in row)]
    if not matrix:
        return LabelledTable()
    used = [index for index in range(len(matrix[0])) if any(row[index].text for row in matrix)]
    matrix = [[row[index] for index in used] for row in matrix]

    depth = _widen_titles(matrix, header_depth(matrix, header_rows))
    _join_ranges(matrix, depth)
    _join_bracketed_headers(matrix, depth)
    labels: list[int] = []
    values: list[Value] = []
    parts = folds(matrix, depth)
    # A title across the whole table, above its header, is that of the first panel.
    has_title = depth > 1 and is_group_row(matrix[0]) and bool(matrix[0][0].text)
    for fold in parts:
        part = [row[fold.start : fold.stop] for row in matrix]
        stubs, ticks = label_columns(part, depth)
        labels += (fold[stub] for stub in stubs)
        found = _values(part, depth, stubs, ticks, is_titled=has_title and 0 in stubs)
        values += (evolve(v, position=(v.position[0], fold[v.position[1]])) for v in found) if fold.start else found
    if len(parts) > 1:
        values.sort(key=lambda value: value.position)
    seen: set[SourceCell] = set()
    grid = []
    for row in matrix:
        shown = []
        for cell in row:
            shown.append("" if cell in seen else cell.text)
            seen.add(cell)
        grid.append(tuple(shown))
    return LabelledTable(tuple(grid), depth, tuple(labels), tuple(values))


def _widen_titles(matrix: Matrix, depth: int) -> int:
    """Sections' titles may span only the values. The first then passes for a header, so this gives the true depth."""

    def is_title(index: int) -> bool:
        row, below = matrix[index], matrix[index + 1]
        is_lone = distinct(row) == [row[-1]] and row[-1].rows == 1 and is_name(row[-1].text)
        return is_lone and len(row) / 2 < row[-1].columns < len(row) and is_number(below[-1].text)

    titles = [index for index in range(depth, len(matrix) - 1) if is_title(index)]
    if titles and depth > 1 and is_title(depth - 1):
        depth -= 1
        for index in (depth, *titles):
            matrix[index] = [evolve(matrix[index][-1], columns=len(matrix[index]))] * len(matrix[index])
    return depth


def _join_ranges(matrix: Matrix, depth: int) -> None:
    """Typesetters align `86.0 – 96.5` as three columns, of which the middle one has no header of its own."""
    for middle in range(1, len(matrix[0]) - 1):
        triples = [row[middle - 1 : middle + 2] for row in matrix]
        if any(b.text and b is not a and b is not c for a, b, c in triples[:depth]):
            continue
        if not depth or any(b.text not in ("", "-", "–", "to") and b.columns == 1 for _, b, _ in triples[depth:]):
            continue
        has_left_header = any(a.text for a, _, _ in triples[depth - 1 : depth])
        for row, (low, dash, high) in zip(matrix[depth:], triples[depth:], strict=True):
            if dash.text and dash.columns == 1 and is_number(low.text) and is_number(high.text):
                row[middle - 1 : middle + 2] = (SourceCell("") for _ in range(3))
                row[middle - 1 if has_left_header else middle + 1] = SourceCell(f"{low.text} to {high.text}")


def _join_bracketed_headers(matrix: Matrix, depth: int) -> None:
    """`Estimate` and `(95% CI)`, or `n` and `(%)`, are one header, set in two cells only to align what they head."""
    for right in range(2, len(matrix[0]) if depth else 0):
        name, bracket = matrix[depth - 1][right - 1 : right + 1]
        if not is_bracketed(bracket.text) or is_number(bracket.text) or not name.text or name.text[-1] in ")]":
            continue
        pairs = [(row[right - 1].text, row[right].text) for row in matrix[depth:] if starts_number(row[right].text)]
        joins = sum(is_number(a) and a[-1] not in ")]" and is_bracketed(b) for a, b in pairs)
        if joins > 0.8 * len(pairs) and name.columns == bracket.columns == 1:
            joined = evolve(name, text=f"{name.text} {bracket.text}", columns=2)
            for row in matrix[:depth]:
                row[right - 1 : right + 1] = [joined if row[right - 1] is name else row[right - 1]] * 2


def _shared(paths: Sequence[tuple[SourceCell, ...]]) -> tuple[SourceCell, ...]:
    """The headers of a cell that spans several rows or columns."""
    depth = sum(len({texts_of(path[: level + 1]) for path in paths}) == 1 for level in range(len(paths[0])))
    return paths[0][:depth] or paths[0]


def _continuation(before: Value, text: str, column: tuple[SourceCell, ...]) -> str | None:
    """The whole value, if `text` is the rest of the one to its left: a spread, or an interval's upper end."""
    shares_header = not column or texts_of(before.column) == texts_of(column)
    if "±" in (text[0], before.text[-1]) or (shares_header and BRACKETED.fullmatch(bare(text))):
        return f"{before.text} {text}"
    if shares_header and _INTERVAL.search(" ".join(texts_of(before.column[-1:]))) and is_number(text):
        return f"{before.text} to {text}" if re.fullmatch(r"[-−]?[\d.,]+", before.text) else None
    return None


def _shown(
    labels: Sequence[SourceCell], row: Sequence[SourceCell], stubs: Sequence[int], ticks: dict[int, str]
) -> Iterator[SourceCell]:
    count = sum(bool(label.text) for label in labels)
    for column, label in zip(stubs, labels, strict=True):
        if column in ticks and row[column].text:
            yield evolve(label, text=f"{ticks[column]} {label.text}")
        elif column not in ticks and label.text and names_row(label.text, count):
            yield label


def _values(
    matrix: Matrix, depth: int, stubs: Sequence[int], ticks: dict[int, str], *, is_titled: bool
) -> tuple[Value, ...]:
    width = len(matrix[0])
    header = matrix[is_titled:depth]
    new: Matrix = []
    columns = column_headers(header, stubs, width)
    found: dict[SourceCell, list[Value]] = {}
    sections = Sections(stubs)
    if is_titled:
        sections.open(matrix[0][0])
    labels: list[SourceCell] = []
    path: tuple[SourceCell, ...] = ()
    for index in range(depth, len(matrix)):
        row, rest = matrix[index], matrix[index + 1 : index + 5]
        is_panel = renames_panel(row, header, stubs, rest)
        if not is_panel and sections.take_title(row, rest):
            labels = []
            continue
        if is_panel or is_new_header(row, header, stubs, rest):
            new = [*new[1 - _MOST_HEADER_ROWS :], row] if new and new[-1] is matrix[index - 1] else [row]
            header = renewed(header, new)
            columns = column_headers(header, stubs, width)
            continue
        is_spread = index > depth and is_spread_row(row, stubs)
        if not is_spread:
            labels = inherit(labels, [SourceCell("") if c and row[c] is row[c - 1] else row[c] for c in stubs])
            sections.take_label(row, rest)
            titles = sections.titles
            is_own_title = texts_of(titles[-1:]) == texts_of(labels[:1])
            path = (*(titles[:-1] if is_own_title else titles), *_shown(labels, row, stubs, ticks))
        left: list[Value] | None = None
        for column, cell in enumerate(row):
            if not cell.text or any(cell is row[stub] for stub in stubs):
                left = None
            elif is_spread and cell.rows == 1 and (above := found.get(matrix[index - 1][column])):
                above[0] = evolve(above[0], text=f"{above[0].text} {cell.text}", cells=(*above[0].cells, cell))
            elif left and cell not in found and (whole := _continuation(left[0], cell.text, columns[column])):
                left[0] = evolve(left[0], text=whole, cells=(*left[0].cells, cell))
            else:
                left = found.setdefault(cell, [])
                left.append(Value(cell.text, (cell,), path, columns[column], (index, column), sections.is_doubtful))
    return tuple(
        evolve(places[0], row=_shared([p.row for p in places]), column=_shared([p.column for p in places]))
        if len(places) > 1
        else places[0]
        for places in found.values()
    )
