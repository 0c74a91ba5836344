"""The rows of a `tabular` as they are typed: their cells, the rules between them, and what the cells span."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import xor

from attrs import Factory, define

from citeark_engine.converters._latex.syntax import Cursor, Group, Node, command, is_command, source_of

_ROW_ENDS = ("\\\\", r"\tabularnewline", r"\cr")
_FULL_RULES = {r"\toprule": "o", r"\midrule": "o", r"\bottomrule": "o", r"\specialrule": "mmm", r"\Xhline": "m"}
_FULL_RULES |= {r"\hdashline": "o", r"\tableline": "", r"\Hline": "o", r"\hlineB": "m"}
# Journals' classes name their own: `\botrule`, `\middlehline`.
_OWN_RULE = re.compile(r"\\(?:\w*hline|\w{3,}rule)").fullmatch
# The first required argument gives the columns.
_PART_RULES = {r"\cline": "m", r"\cmidrule": "opm", r"\cdashline": "mo", r"\Xcline": "mm", r"\clineB": "mm"}
_DECORATION = {r"\addlinespace": "o", r"\morecmidrules": "", r"\noalign": "m", r"\rowcolor": "omoo"}
_DECORATION |= {r"\arrayrulecolor": "om"}
_LENGTH = re.compile(r"[-+\d., ]*(?:(?:pt|e[mx]|[cm]m|in|[bs]p|pc) *$|\\[a-zA-Z])").match
_PAGE_PARTS = (r"\endfirsthead", r"\endhead", r"\endfoot", r"\endlastfoot")


@define
class Row:
    cells: list[list[Node]] = Factory(lambda: [[]])
    is_ruled: bool = False
    """Whether a full rule stands above it."""
    rules: list[range] = Factory(list)
    """The columns of each shorter rule above it."""


def split_rows(nodes: Sequence[Node]) -> tuple[list[Row], list[Node]]:
    """The rows, and the `\\caption` and `\\label` that a long table has among them."""
    rows, cursor = [Row()], Cursor(nodes)
    parts: dict[str, list[Row]] = {}
    captions: list[Node] = []
    for node in cursor:
        if node == "&":
            rows[-1].cells.append([])
        elif isinstance(node, Group) or not is_command(node):
            rows[-1].cells[-1].append(node)
        elif node in _ROW_ENDS:
            _take_spacing(cursor)
            rows.append(Row())
        elif node in (r"\caption", r"\label"):
            star, _, argument = cursor.arguments("som")
            if not parts or node not in captions:
                captions += [node, *star, Group(argument)]
        elif node in _PAGE_PARTS:
            parts[node], rows = rows, [Row(is_ruled=True)]
        elif not _take_rule(node, cursor, rows[-1]):
            rows[-1].cells[-1].append(node)
    head = parts.get(r"\endfirsthead", parts.get(r"\endhead", []))
    return [*head, *rows, *parts.get(r"\endlastfoot", [])], captions


def _take_spacing(cursor: Cursor) -> None:
    """What follows a row's end, as in `\\\\*[2pt]`. A bracket that holds no length begins the next row."""
    if cursor.peek() == "*":
        cursor.arguments("s")
    start = cursor.index
    if not _LENGTH(source_of(cursor.arguments("o")[0])):
        cursor.index = start


def _take_rule(name: str, cursor: Cursor, row: Row) -> bool:
    if signature := _PART_RULES.get(name):
        columns = source_of(cursor.arguments(signature)[signature.index("m")])
        row.rules += (range(int(a) - 1, int(b)) for a, b in re.findall(r"(\d{1,4}) *- *(\d{1,4})", columns))
    elif name == r"\hhline":
        spec = source_of(cursor.arguments("m")[0])
        spec = re.sub(r"\* ?\{?(\d\d?)\}? ?\{([^{}]*)\}", lambda match: match[2] * int(match[1]), spec)
        # One with colours may be white in places.
        segments = "" if ">" in spec else re.sub("[^-=~]", "", spec)
        row.is_ruled |= bool(segments) and "~" not in segments
        row.rules += (range(*run.span()) for run in re.finditer("[-=]+", segments))
    elif name in _DECORATION:
        cursor.arguments(_DECORATION[name])
    elif name in _FULL_RULES or _OWN_RULE(name):
        cursor.arguments(_FULL_RULES.get(name, ""))
        row.is_ruled = True
    else:
        return False
    return True


def as_tabular(spec: list[Node], rows: Iterable[Row]) -> Group:
    nodes: list[Node] = [Group(spec)]
    for row in rows:
        nodes += [r"\hline"] * row.is_ruled
        for rule in row.rules:
            nodes += command("cline", f"{rule.start + 1}-{rule.stop}")
        for cell in row.cells:
            nodes += [" ", *cell, "&"]
        nodes[-1] = "\\\\"
    return Group(nodes, "tabular")


def spans_of(cell: Sequence[Node]) -> tuple[int, int]:
    """Its rows, which are negative where they reach upward, and its columns, which are 0 without `\\multicolumn`."""
    spans = dict(_spans(cell))
    columns = spans.pop(r"\multicolumn", None)
    return next(iter(spans.values()), 1) or 1, 0 if columns is None else max(1, columns)


def _spans(nodes: Sequence[Node]) -> Iterator[tuple[Node, int]]:
    cursor = Cursor(nodes)
    for node in cursor:
        if node in (r"\multicolumn", r"\multirow", r"\multirowcell", r"\multirowthead"):
            if count := re.match(r"\s*(-?\d{1,4})", source_of(cursor.arguments("om")[1])):
                yield node, int(count[1])
        elif isinstance(node, Group) and not node.name:
            yield from _spans(node.nodes)


def overlay(rows: list[Row], spans: dict[tuple[int, int], tuple[int, int]]) -> None:
    """Newer packages keep the cells that a span hides. `spans` has the rows and columns that start at each place."""
    covered: set[tuple[int, int]] = set()
    widths: dict[tuple[int, int], int] = {}
    for (top, left), (height, width) in sorted(spans.items()):
        if (top, left) in covered:
            continue
        content = rows[top].cells[left]
        for index, row in enumerate(rows[top : top + height], top):
            covered |= {(index, column) for column in range(left, min(left + width, len(row.cells)))}
            if left < len(row.cells):
                row.cells[left], widths[index, left] = [], width
        rows[top].cells[left] = command("multirow", str(height), "*", content)
    for index, row in enumerate(rows):
        row.cells = [
            command("multicolumn", str(widths[index, left]), "c", cell) if widths.get((index, left), 1) > 1 else cell
            for left, cell in enumerate(row.cells)
            if (index, left) in widths or (index, left) not in covered
        ]


def holds_rows(nodes: Sequence[Node]) -> bool:
    """Outside a formula, only a table has both a tab and a row's end."""
    in_math = accumulate((node in ("$", r"\(", r"\)") for node in nodes), xor)
    text = [node for node, is_math in zip(nodes, in_math, strict=True) if not is_math]
    if ("&" in text or r"\>" in text) and any(end in text for end in _ROW_ENDS):
        return True
    return any(holds_rows(node.nodes) for node in text if isinstance(node, Group) and not node.name)
