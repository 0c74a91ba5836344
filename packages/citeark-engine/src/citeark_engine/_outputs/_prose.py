"""Gives each number of a line that is in no table its place, and the words that stand around it."""

import re

from citeark_engine._outputs._scan import Cell, cells_in
from citeark_engine._outputs._text import Text
from citeark_engine._outputs._values import Label, Output, Place, Role, label_at, trimmed_label

_NEAR = 100
_LONGEST_SHAPE = 200
_LETTER = re.compile(r"[^\W\d_]")
_PADDING = re.compile(r"[\s*]+")
_LEVELS_OF_STARS = re.compile(
    r"Signif\. [Cc]odes|[*∗][^*∗]{0,6}p[\s$]*<[\s$]*0?\.[0-9]+[^*∗]{0,14}[*∗]+[^*∗]{0,6}p\W*<"
)
_MACRO = re.compile(r"\s*\\(?:(?:new|renew|provide)command\*?|[gxe]?def)\s*\{?\\(?P<name>[A-Za-z@]+)")
_ROW_NUMBER = re.compile(r"[0-9]+ {2,}(?:[^\W\d]|$)| *[0-9]{1,2}[.)] +[*_]*[^\W\d]")
_BANNER = re.compile(r"\s*(?:[-=*]{2,} .* [-=*]{2,}|#+ \w.*)\s*")


def read_prose(line: Text, start: int, end: int, named: list[Output]) -> list[Output]:
    """`named` are those of its numbers that a `name: value` pair has claimed."""
    if macro := _MACRO.match(line.text, start, end):
        name, numbers = label_at(line, *macro.span("name")), cells_in(line, macro.end(), end)
        is_all = len(numbers) == 1
        named, start = [Output(numbers[0].numbers[0], (name,))] if is_all else [], macro.start("name")
    cells = _with_named(cells_in(line, start, end), named)
    if not cells:
        return []
    by_start = {output.number.start: output for output in named}
    gaps = list(zip([start, *(cell.end for cell in cells)], [*(cell.start for cell in cells), end], strict=True))
    shape = _PADDING.sub(" ", "#".join(line.text[a:b] for a, b in gaps[:50])).replace(" #", "#").strip()
    is_note = _LEVELS_OF_STARS.search(line.text, start, end) is not None
    is_title = _BANNER.fullmatch(line.text, start, end) is not None
    is_numbered = _ROW_NUMBER.match(line.text, start, end) is not None
    lead = _words(line, start, min(cells[0].start, start + _NEAR))
    outputs: list[Output] = []
    before: tuple[Label, ...] = ()
    for column, cell in enumerate(cells):
        (left, right), following = gaps[column], gaps[column + 1]
        # The items of a list share the words before the first of them.
        before = _words(line, max(left, right - _NEAR), right) or before
        main = by_start.get(cell.start)
        if main:
            labels = main.labels
        else:
            after = _words(line, following[0], min(following[1], following[0] + _NEAR))
            outer = [label._replace(role="field") for label in lead if column and (label,) != before]
            labels = (*outer, *(label._replace(role="after") for label in after), *before)
        for part, (number, role) in enumerate(zip(cell.numbers, cell.roles, strict=True)):
            is_key = number.text.isdigit() and (is_title or (is_numbered and not column))
            kind: Role = "index" if is_note or is_key else role
            place = Place(line.row, column, part, 0, shape[:_LONGEST_SHAPE])
            is_named = bool(main) and not part and kind != "index"
            outputs.append(Output(main.number if main and not part else number, labels, place, kind, is_named))
    return outputs


def _with_named(cells: list[Cell], named: list[Output]) -> list[Cell]:
    """A pair's number starts a cell, whatever else it might have been taken for."""
    ends = {cell.numbers[1].start for cell in cells if cell.roles[0] == "low"}
    starts = {cell.start: cell.numbers[0].end for cell in cells}
    for number, *_ in named:
        if starts.get(number.start) == number.end or (number.start in ends and number.bound):
            continue
        if number.value is None or any(number.overlaps(each) for cell in cells for each in cell.numbers):
            kept = ([pair for pair in zip(*cell, strict=True) if not number.overlaps(pair[0])] for cell in cells)
            cells = [Cell([each for each, _ in pairs], [role for _, role in pairs]) for pairs in kept if pairs]
            cells = sorted([*cells, Cell([number], ["value"])], key=lambda cell: cell.start)
    return cells


def _words(line: Text, start: int, end: int) -> tuple[Label, ...]:
    return (trimmed_label(line, start, end),) if _LETTER.search(line.text, start, end) else ()
