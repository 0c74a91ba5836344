"""A `tabular` or `longtable` as rows of cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import Factory, define, evolve, frozen

from citeark_engine._document import TableContent
from citeark_engine._tables import SourceCell, is_number, label_grid
from citeark_engine.converters._latex import siunitx
from citeark_engine.converters._latex.inline import TABULARS, Printer
from citeark_engine.converters._latex.syntax import Cursor, Group, Node, source_of

_FULL_RULES = {r"\hline": "", r"\toprule": "o", r"\midrule": "o", r"\bottomrule": "o", r"\specialrule": "mmm"}
_FULL_RULES |= {r"\Xhline": "m", r"\hdashline": "o", r"\colrule": "", r"\botrule": "", r"\tableline": ""}
_DECORATION = {r"\cline": "m", r"\cmidrule": "opm", r"\cdashline": "mo", r"\hhline": "m", r"\addlinespace": "o"}
_DECORATION |= {r"\morecmidrules": "", r"\noalign": "m", r"\rowcolor": "om", r"\arrayrulecolor": "om", r"\Xcline": "mm"}
_PAGE_PARTS = (r"\endfirsthead", r"\endhead", r"\endfoot", r"\endlastfoot")
_NOTES = re.compile(r"(?i)(?:notes?|notas?) ?[:.]").match
_INDENTS = {r"\quad": 2, r"\qquad": 4, r"\enspace": 1, r"\hspace": 2, r"\indent": 2, "~": 1, "\\ ": 1, r"\;": 1}


@frozen
class _Column:
    number_options: dict[str, str] | None = None
    """Set for siunitx's `S` column."""
    in_math: bool = False
    joint: str = ""
    """What `@{…}` prints between this column and the one before, as in `r@{.}l`."""


@define
class _Row:
    cells: list[list[Node]] = Factory(lambda: [[]])
    is_ruled: bool = False
    """Whether a full rule stands above it."""


def read_tabular(environment: Group, printer: Printer) -> tuple[TableContent, list[Node]]:
    """The table, and the `\\caption` and `\\label` that a long table has among its rows."""
    cursor = Cursor(environment.nodes)
    signature = TABULARS[environment.name]
    columns = _columns(cursor.arguments(signature)[signature.rindex("m")], printer)
    rows, captions = _split_rows(cursor)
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


def _columns(spec: Sequence[Node], printer: Printer) -> list[_Column]:
    columns: list[_Column] = []
    cursor, joint, in_math = Cursor(spec), "", False
    for node in cursor:
        if node == "*":
            count, repeated = cursor.arguments("mm")
            times = source_of(count).strip()
            columns += (_columns(repeated, printer) * (int(times) if re.fullmatch(r"\d{1,3}", times) else 1))[:1000]
        elif node in ("@", "!"):
            joint = printer.line(cursor.arguments("m")[0])
        elif node in (">", "<"):
            in_math = "$" in cursor.arguments("m")[0] and node == ">"
        elif isinstance(node, str) and node.isalpha():
            options = siunitx.parse_options(source_of(cursor.arguments("o")[0]))
            is_numeric = node == "S" and not isinstance(cursor.peek(), Group)
            columns.append(_Column(options if is_numeric else None, in_math, joint if columns else ""))
            joint, in_math = "", False
    return columns


def _split_rows(cursor: Cursor) -> tuple[list[_Row], list[Node]]:
    rows = [_Row()]
    parts: dict[str, list[_Row]] = {}
    captions: list[Node] = []
    for node in cursor:
        if isinstance(node, Group):
            rows[-1].cells[-1].append(node)
        elif node in ("\\\\", r"\tabularnewline", r"\cr"):
            if cursor.peek() in ("*", "["):
                cursor.arguments("so")
            rows.append(_Row())
        elif node == "&":
            rows[-1].cells.append([])
        elif node in _FULL_RULES or node in _DECORATION:
            cursor.arguments(_FULL_RULES.get(node) or _DECORATION.get(node, ""))
            rows[-1].is_ruled |= node in _FULL_RULES
        elif node in (r"\caption", r"\label"):
            argument = cursor.arguments("som")[-1]
            if not parts or node not in captions:
                captions += [node, Group(argument)]
        elif node in _PAGE_PARTS:
            parts[node], rows = rows, [_Row(is_ruled=True)]
        else:
            rows[-1].cells[-1].append(node)
    head = parts.get(r"\endfirsthead", parts.get(r"\endhead", []))
    return [*head, *rows, *parts.get(r"\endlastfoot", [])], captions


def _read_row(row: _Row, columns: Sequence[_Column], printer: Printer) -> list[SourceCell]:
    cells: list[SourceCell] = []
    left = 0
    for nodes in row.cells:
        column = columns[left] if left < len(columns) else _Column()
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


def _spans(nodes: Sequence[Node]) -> Iterator[tuple[Node, int]]:
    cursor = Cursor(nodes)
    for node in cursor:
        if node in (r"\multicolumn", r"\multirow", r"\multirowcell"):
            if count := re.match(r"\s*(-?\d{1,4})", source_of(cursor.arguments("om")[1])):
                yield node, int(count[1])
        elif isinstance(node, Group) and not node.name:
            yield from _spans(node.nodes)


def _read_cell(nodes: list[Node], column: _Column, printer: Printer) -> SourceCell:
    spans = dict(_spans(nodes))
    is_plain = r"\multicolumn" not in spans
    text = printer.line([Group(nodes, "math")] if column.in_math and is_plain else nodes)
    printing = [node for node in nodes if node != " "]
    if not text and any(isinstance(node, str) and "cite" in node for node in printing):
        text = source_of(printing[-1:]).strip("{}")
    if column.number_options is not None and is_plain and not all(isinstance(node, Group) for node in printing):
        text = siunitx.format_numbers(text, printer.number_options | column.number_options)
    indent = 0
    for node in printing:
        if isinstance(node, Group) or node not in _INDENTS:
            break
        indent += _INDENTS[node]
    rows = spans.get(r"\multirow") or spans.get(r"\multirowcell") or 1
    return SourceCell(text, max(1, spans.get(r"\multicolumn", 1)), rows, indent=indent)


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
