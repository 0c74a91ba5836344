"""A `tabular` or `longtable` as rows of cells."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from math import ceil

from attrs import evolve

from citeark_engine._document import TableContent
from citeark_engine._tables import SourceCell, is_number, label_grid
from citeark_engine.converters._latex import siunitx
from citeark_engine.converters._latex.columns import Column, read_columns
from citeark_engine.converters._latex.inline import SILENT, TABULARS, Printer
from citeark_engine.converters._latex.rows import Row, spans_of, split_rows
from citeark_engine.converters._latex.syntax import PARAGRAPH, Cursor, Group, Node, source_of

_NOTES = re.compile(r"(?i)(?:notes?|notas?) ?[:.]").match
# In half ems.
_INDENTS = {r"\quad": 2, r"\qquad": 4, r"\enspace": 1, r"\indent": 2, "~": 1, "\\ ": 1, r"\;": 1}
_PER_EM = {"em": 1, "ex": 2.3, "pt": 10, "mm": 3.5, "cm": 0.35, "in": 0.14}


def read_tabular(environment: Group, printer: Printer) -> tuple[TableContent, list[Node]]:
    """The table, and the `\\caption` and `\\label` that a long table has among its rows."""
    cursor = Cursor(environment.nodes)
    columns = read_columns(cursor.arguments(TABULARS[environment.name])[-1], printer)
    rows, captions = split_rows(cursor.rest())
    cells = [_read_row(row, columns, printer) for row in rows]
    notes = _take_notes(cells)
    rules = [index for index, row in enumerate(rows) if row.is_ruled and any(c.text for r in cells[:index] for c in r)]
    depth = rules[0] if rules else None
    if (
        depth
        and depth > 1
        and any(re.match(r"\W*\d*\.\d", c.text) for row in cells[1:depth] for c in row[1:] if row[0].text)
    ):
        depth = None
    _fit_titles_to_rules(cells, rows, depth or 2)
    if depth:
        _raise_centred_labels(cells, [*rules, len(cells)])
    return evolve(label_grid(_resolve_multirows(cells), header_rows=depth), notes=notes), captions


def _take_notes(rows: list[list[SourceCell]]) -> str:
    """Regression tables end in rows that span the columns, to say what their brackets and stars mean."""
    notes: list[str] = []
    for row in reversed(rows[2:]):
        cells = [cell for cell in row if cell.text]
        is_alone = len(cells) == 1 and cells[0].columns > 1 and not is_number(cells[0].text)
        if cells and not is_alone and not _NOTES(cells[0].text):
            break
        if cells:
            notes.insert(0, " ".join(cell.text for cell in cells))
            row[:] = [SourceCell(notes[0], sum(cell.columns for cell in row))]
    return " ".join(notes)


def _read_row(row: Row, columns: Sequence[Column], printer: Printer) -> list[SourceCell]:
    cells: list[SourceCell] = []
    left = 0
    for nodes in row.cells:
        column = columns[left] if left < len(columns) else Column()
        cell = _read_cell(nodes, column, printer)
        left += cell.columns
        if column.joint and cells and re.search(r"\d$", cells[-1].text) and re.match(r"[\d.−-]", cell.text):
            joint = column.joint if column.joint in ".," else f" {column.joint} "
            cells[-1] = evolve(
                cells[-1], text=cells[-1].text + joint + cell.text, columns=cells[-1].columns + cell.columns
            )
        else:
            cells.append(cell)
    return cells


def _read_cell(nodes: list[Node], column: Column, printer: Printer) -> SourceCell:
    rows, columns = spans_of(nodes)
    if columns:
        column = Column()
    if column.is_hidden:
        return SourceCell("")
    if column.separator and (typed := column.separator[0]) in nodes:
        at, sign = nodes.index(typed), column.separator[1]
        nodes = [*nodes[:at], sign if sign in ".," else f" {sign} ", *nodes[at + 1 :]]
    text = printer.line([Group(nodes, "math")] if column.in_math else nodes)
    printing = [node for node in nodes if node != " "]
    if not text and any(isinstance(node, str) and "cite" in node for node in printing):
        text = source_of(printing[-1:]).strip("{}")
    if column.number_options is not None and not all(isinstance(node, Group) for node in printing):
        text = siunitx.format_numbers(text, printer.number_options | column.number_options)
    return SourceCell(text and column.before + text + column.after, columns or 1, rows, indent=_indent(nodes))


def _indent(nodes: Sequence[Node]) -> int:
    """The space before a cell's first letter, whatever fonts and boxes are opened around it."""
    cursor, indent = Cursor(nodes), 0
    for node in cursor:
        if isinstance(node, Group):
            if node.nodes:
                return indent + _indent(node.nodes)
        elif node == r"\hspace":
            length = re.match(r" *(-?\d{0,3}\.?\d{1,9}) *([a-z]{2})", source_of(cursor.arguments("sm")[1]))
            # Rounded up to ems, since a millimetre more or less starts no new level.
            indent += 2 * max(0, ceil(float(length[1]) / _PER_EM.get(length[2], 10))) if length else 2
        elif node in SILENT or node == r"\multicolumn":
            cursor.arguments(SILENT.get(node, "mm"))
        elif node in _INDENTS:
            indent += _INDENTS[node]
        elif node not in (" ", PARAGRAPH):
            break
    return indent


def _fit_titles_to_rules(cells: list[list[SourceCell]], rows: Sequence[Row], depth: int) -> None:
    """A title that stands alone above a short rule heads all of the rule's columns, wherever it is typed."""
    for index, (row, below) in enumerate(pairwise(cells)):
        rules = rows[index + 1].rules
        # Further down, a panel may have a header of its own.
        if not rules or (index + 1 >= depth and (row[0].text or any(is_number(c.text) for c in (*row, *below)))):
            continue
        typed, under = ([cell for cell in line for _ in range(cell.columns)] for line in (row, below))
        typed += (SourceCell("") for _ in range(len(under) - len(typed)))
        fitted = list(typed)
        for rule in rules:
            part = slice(max(0, rule.start), rule.stop)
            titles = [cell for cell, count in Counter(typed[part]).items() if cell.text and 2 * count >= cell.columns]
            is_group = len({cell for cell in under[part] if cell.text}) > 1 and len(rule) < len(under)
            # One rule may run on past a span that the author has counted out.
            if is_group and len(titles) == 1 and titles[0].rows == 1 and (titles[0].columns == 1 or len(rules) > 1):
                fitted[part] = titles * len(fitted[part])
        row[:] = (evolve(cell, columns=len(list(run))) for cell, run in groupby(fitted))


def _raise_centred_labels(rows: list[list[SourceCell]], rules: Sequence[int]) -> None:
    """A group's name, typed on its middle row between two rules, names all of its rows."""
    for top, bottom in pairwise(rules):
        section = [row for row in rows[top:bottom] if any(cell.text for cell in row)]
        named = [row for row in section if row[0].text]
        if len(named) == 1 and all(len(row) > 2 and row[0].columns == 1 and row[1].text for row in section):
            section[0][0], named[0][0] = (
                SourceCell(named[0][0].text),
                section[0][0] if named[0] is not section[0] else named[0][0],
            )


def _resolve_multirows(rows: list[list[SourceCell]]) -> list[list[SourceCell]]:
    """LaTeX keeps an empty cell in each place that a `\\multirow` covers, and a negative one reaches upward."""
    places: list[dict[int, SourceCell]] = []
    for row in rows:
        places.append({})
        left = 0
        for cell in row:
            places[-1][left] = cell
            left += cell.columns
    covered: set[tuple[int, int]] = set()
    for index, placed in enumerate(places):
        for left, cell in list(placed.items()):
            if cell.rows == 1:
                continue
            step, reach = (1 if cell.rows > 0 else -1), [index]
            span = range(left, left + cell.columns)
            while len(reach) < abs(cell.rows) and 0 <= (other := reach[-1] + step) < len(places):
                if left not in places[other] or any(c in places[other] and places[other][c].text for c in span):
                    break
                reach.append(other)
            top = min(reach)
            covered |= {(other, c) for other in reach for c in span} - {(top, left)}
            places[top][left] = evolve(cell, rows=len(reach))
    return [[cell for left, cell in row.items() if (index, left) not in covered] for index, row in enumerate(places)]
