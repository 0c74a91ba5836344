"""tabularray, which R's modelsummary and tinytable write. Its options hold the caption, notes, spans and rules."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from citeark_engine.converters._latex.dialects.parts import Key, as_float, keys_of, note
from citeark_engine.converters._latex.rows import Row, as_tabular, overlay, split_rows
from citeark_engine.converters._latex.syntax import Cursor, Group, Node, command, is_command, source_of

_NUMBERED = ("longtblr", "talltblr", "longtabs", "talltabs")
ENVIRONMENTS = ("tblr", "booktabs", *_NUMBERED)
_LOOKS = {rf"\Set{name}": "om" for name in ("Row", "Rows", "Column", "Columns", "Cells")}
_LOOKS |= {r"\SetHline": "omm", r"\SetVline": "omm", r"\vline": "o", r"\rline": "om"}
_ALL: list[Node] = ["-"]
_FROM_LAST = "ZYXWVU"
_SELECTION = re.compile(r"(?:(odd|even)\[?)?(\d{1,6}|[U-Z])?(-)?(\d{1,6}|[U-Z])?\]?").fullmatch

_Style = dict[str, list[Node]]


def rewrite(group: Group) -> Group:
    cursor = Cursor(group.nodes)
    options, spec = cursor.arguments("om")
    outer, inner = list(keys_of(options)), list(keys_of(spec))
    if any((key.nodes and key.name.isalpha()) or key.name in ("hlines", "vlines") for key in inner):
        spec = next((key.value for key in inner if key.name == "colspec"), [])
    rows, _ = split_rows(_without_looks(cursor))
    count = len(rows) - (len(rows[-1].cells) == 1 and not source_of(rows[-1].cells[0]).strip())
    width = max(len(row.cells) for row in rows)
    try:
        _draw_rules(rows, inner, count, width)
        _apply_styles(rows, _styles(inner, count, width))
    except _UnknownSelectionError:
        return group
    tabular = as_tabular(spec, rows)

    keys = {key.name: key.value for key in outer}
    if group.name not in _NUMBERED and not keys.keys() & {"long", "tall"}:
        return tabular
    notes: list[Node] = []
    for key in outer:
        if key.name == "note" and key.arguments:
            notes += note(key.arguments[0], key.value)
        elif key.name == "remark" and key.arguments:
            notes += note([], [*key.arguments[0], ":", " ", *key.value])
    caption, label = keys.get("caption", []), keys.get("label", [])
    if source_of(label).strip() != "none":
        return as_float(tabular, caption, label, notes)
    return Group([r"\caption", "*", Group(caption), tabular, *notes], "table")


class _UnknownSelectionError(Exception):
    """A paper may define its own way to choose rows. Its table then stays as it is, and is reported as not read."""


def _without_looks(cursor: Cursor) -> list[Node]:
    nodes: list[Node] = []
    for node in cursor:
        if isinstance(node, str) and node in _LOOKS:
            cursor.arguments(_LOOKS[node])
            continue
        nodes.append(node)
        if node in (r"\hline", r"\cline"):
            cursor.arguments("o")
    return nodes


def _selected(selection: Sequence[Node], count: int) -> list[range]:
    """The rows or columns that `1,3-Z` or `even[4]` names, counted from 0."""

    def place(text: str) -> int:
        return count - _FROM_LAST.index(text) if text in _FROM_LAST else int(text)

    ranges = []
    for part in filter(None, source_of(selection).replace(" ", "").split(",")):
        if not (match := _SELECTION(part)):
            raise _UnknownSelectionError
        parity, low, dash, high = match.groups()
        first = max(1, place(low)) if low else 1
        last = place(high) if high else count if dash or parity else first
        first += bool(parity) and first % 2 != (parity == "odd")
        ranges.append(range(first - 1, min(last, count), 2 if parity else 1))
    return ranges


def _places(selection: Sequence[Node], count: int) -> set[int]:
    return {index for part in _selected(selection, count) for index in part}


def _draw_rules(rows: list[Row], keys: Sequence[Key], count: int, width: int) -> None:
    for key in keys:
        if key.name == "rowhead" and source_of(key.value).strip() != "0" and _count(key.value) < count:
            rows[_count(key.value)].is_ruled = True
        elif key.name == "hline" and key.arguments:
            columns = key.groups[-2] if len(key.groups) > 1 else _ALL
            rules, is_full = _selected(columns, width), len(_places(columns, width)) == width
            for index in _places(key.arguments[0], count + 1) & set(range(len(rows))):
                rows[index].is_ruled |= is_full and len(rules) == 1
                rows[index].rules += (rule for rule in rules if rule.step == 1)


def _styles(keys: Sequence[Key], count: int, width: int) -> dict[tuple[int, int], _Style]:
    styles: dict[tuple[int, int], _Style] = defaultdict(dict)
    for key in keys:
        down, across = [*key.arguments, _ALL, _ALL][:2]
        if key.name in ("cell", "cells", "row", "rows", "column", "columns") and (style := _style(key.groups)):
            if key.name.startswith("column"):
                down, across = _ALL, down
            for place in product(_places(down, count), _places(across, width)):
                styles[place] |= style
    return styles


def _style(lists: Sequence[Sequence[Node]]) -> _Style:
    """The options that change what a cell prints, or where. A `c` or `r` with no value only aligns."""
    keys = (key for options in lists for key in keys_of(options))
    return {
        key.name: key.value
        for key in keys
        if key.name in ("si", "guard", "$", "mode", "cmd", "preto", "appto") or (key.name in ("c", "r") and key.nodes)
    }


def _apply_styles(rows: list[Row], styles: dict[tuple[int, int], _Style]) -> None:
    spans = {}
    for top, row in enumerate(rows):
        for left, cell in enumerate(row.cells):
            style, content, cursor = styles.get((top, left), {}), [], Cursor(cell)
            for node in cursor:
                if node == r"\SetCell":
                    style = style | _style(cursor.arguments("om"))
                else:
                    content.append(node)
            row.cells[left] = _styled(content, style)
            if style.keys() & {"r", "c"}:
                spans[top, left] = (_count(style.get("r", [])), _count(style.get("c", [])))
    overlay(rows, spans)


def _count(value: Sequence[Node]) -> int:
    match = re.fullmatch(r" *([1-9]\d{0,3}) *", source_of(value))
    return int(match[1]) if match else 1


def _styled(content: list[Node], style: _Style) -> list[Node]:
    if "guard" in style:
        content = [Group(content)]
    elif "si" in style and not all(isinstance(node, Group) or node == " " for node in content):
        content = [r"\num", "[", *style["si"], "]", Group(content)]
    if "$" in style or source_of(style.get("mode", [])).strip().endswith("math"):
        content = command("ensuremath", content)
    if style.keys() & {"preto", "appto"}:
        typed = [index for index, node in enumerate(content) if node != " "]
        content = [*style.get("preto", []), *content[min(typed, default=0) : max(typed, default=0) + 1]]
        content += style.get("appto", [])
    # One of the paper's own macros has been expanded there, with no argument to work on.
    if len(wrapper := [node for node in style.get("cmd", []) if node != " "]) == 1 and is_command(wrapper[0]):
        content = [*wrapper, Group(content)]
    return content
