"""nicematrix's `NiceTabular`, whose spans are blocks."""

import re
from collections.abc import Sequence
from itertools import takewhile

from citeark_engine.converters._latex.dialects.parts import as_float, keys_of, note
from citeark_engine.converters._latex.rows import Row, as_tabular, overlay, split_rows
from citeark_engine.converters._latex.syntax import Cursor, Group, Node, source_of

ENVIRONMENTS = {"NiceTabular": "omo", "NiceTabular*": "momo", "NiceTabularX": "momo"}


def rewrite(group: Group) -> Group:
    cursor = Cursor(group.nodes)
    *_, early, spec, late = cursor.arguments(ENVIRONMENTS[group.name])
    keys = {key.name: key.value for key in (*keys_of(early), *keys_of(late))}
    body = list(takewhile(lambda node: node != r"\CodeAfter", cursor))
    rows, _ = split_rows(body[body.index(r"\Body") + 1 :] if r"\Body" in body else body)
    spans = {}
    for top, row in enumerate(rows):
        for left, cell in enumerate(row.cells):
            row.cells[left], size = _without_blocks(cell)
            if size and (span := _span(rows, top, left, size)):
                spans[top, left] = span
    overlay(rows, spans)
    tabular = as_tabular(["l", *spec] if "first-col" in keys else spec, rows)
    notes = note([], keys["tabularnote"]) if "tabularnote" in keys else []
    return as_float(tabular, keys.get("caption"), keys.get("label", []), notes)


def _without_blocks(cell: Sequence[Node]) -> tuple[list[Node], str]:
    """The cell's content, and the size of its block, as `2-1`. An empty block only frames or shades."""
    content: list[Node] = []
    cursor, size = Cursor(cell), ""
    for node in cursor:
        if node == r"\Block":
            _, own, _, text = cursor.arguments("omam")
            content.append(Group(text))
            size = source_of(own) if source_of(text).strip() else size
        else:
            content.append(node)
    return content, size


def _span(rows: Sequence[Row], top: int, left: int, size: str) -> tuple[int, int] | None:
    """None if other cells under the block have text, which it does not hide."""
    if not (match := re.fullmatch(r" *([1-9]\d{0,3}|[*0])? *- *([1-9]\d{0,3}|[*0])? *", size)):
        return None
    limits = (len(rows) - top, max(len(row.cells) for row in rows) - left)
    height, width = (most if n in (None, "*", "0") else int(n) for n, most in zip(match.groups(), limits, strict=True))
    under = [cell for row in rows[top : top + height] for cell in row.cells[left : left + width]]
    return None if any(source_of(cell).strip() for cell in under[1:]) else (height, width)
