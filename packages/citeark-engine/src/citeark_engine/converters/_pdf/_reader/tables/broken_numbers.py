"""Word breaks a number that is wider than its cell: after its minus or its exponent's sign, or between two digits."""

import re

from citeark_engine._tables._texts import is_number

from ..shapes import Rect, Run, Word
from .drawn_order import drawn_as_one
from .lines import Line, with_phrases_replaced

_DECIMAL = r"[<>]? ?[-−]?\d*[.,]\d+"
_OPEN_EXPONENT = r"[-−]?[\d.,]+[Ee][-−+]"
_MINUS = ("-", "−")


def with_numbers_whole(lines: list[Line], uprights: list[Rect]) -> list[Line]:
    phrases = [phrase for line in lines for phrase in line.phrases]
    drawn = {phrase.order: phrase for phrase in reversed(phrases)}
    stacks = [(above, below) for above in phrases if (below := drawn.get(above.order + 1)) and below.base > above.base]
    stacks = [stack for stack in stacks if _may_be_one(*stack) and drawn_as_one(*stack)]
    whole: dict[Run, Run | None] = {}
    for phrase, rest in stacks:
        if phrase not in whole and _is_broken(phrase, rest, uprights, phrases, stacks):
            word, (first, *others) = phrase.words[-1], rest.words
            x0, x1 = min(word.x0, first.x0), max(word.x1, first.x1)
            words = [Word(word.text + first.text, x0, x1, word.base, word.size, word.font, word.spaced)]
            words += [Word(w.text, w.x0, w.x1, word.base, w.size, w.font, w.spaced) for w in others]
            whole |= {phrase: Run([*phrase.words[:-1], *words], phrase.order), rest: None}
    return with_phrases_replaced(lines, whole)


def _may_be_one(above: Run, below: Run) -> bool:
    return below.text[0] in "0123456789." or above.text in _MINUS


def _is_broken(phrase: Run, rest: Run, uprights: list[Rect], phrases: list[Run], stacks: list[tuple[Run, Run]]) -> bool:
    if phrase.text in _MINUS:
        return rest.text[0] in "0123456789." and (
            _overflows(rest, phrase, uprights)
            or (_is_in_one_row(phrase, rest, phrases, stacks) and not _had_room(phrase, rest, phrases))
        )
    if len(rest.text) > 3 or not rest.text.isdecimal():
        return False
    is_decimal = len(rest.text) < 3 and re.fullmatch(_DECIMAL, phrase.text)
    return bool(re.fullmatch(_OPEN_EXPONENT, phrase.text) or (is_decimal and _overflows(phrase, rest, uprights)))


def _is_in_one_row(minus: Run, rest: Run, phrases: list[Run], stacks: list[tuple[Run, Run]]) -> bool:
    """A dash over a value may be a missing one, of a row typed above it. Then its neighbours have two values too."""
    level = {run for run in phrases if minus.y0 < run.y < rest.y1 and is_number(run.text)}
    paired = {run for stack in stacks for run in stack}
    return bool(level - paired) and not any(
        (above in level and is_number(below.text)) or (above.base == minus.base and below.text[0] in "([")
        for above, below in stacks
    )


def _had_room(minus: Run, rest: Run, phrases: list[Run]) -> bool:
    """Whether its column has a line that is wider than the number with a minus, which then needed no break."""
    width = minus.width + rest.words[0].width + 1
    wider = [run for run in phrases if run.width > width and run is not rest and run.x_overlap(rest) > 0]
    beside = [run for run in phrases if run.x_overlap(rest) < 0 and is_number(run.text)] if wider else []
    return any(all(run.x_overlap(other) < 0 for other in beside) for run in wider)


def _overflows(longer: Run, shorter: Run, uprights: list[Rect]) -> bool:
    """Whether both are set to the left of one drawn cell, in which the longer leaves no room for one more sign."""
    top, bottom = sorted((longer.y, shorter.y))
    walls = [upright.x0 for upright in uprights if upright.y0 < top and bottom < upright.y1]
    left, right = [x for x in walls if x < longer.x0], [x for x in walls if x > longer.x1]
    if not (left and right) or abs(shorter.x0 - longer.x0) > 0.1:
        return False
    return min(right) - longer.x1 < longer.x0 - max(left) + 0.55 * longer.size < 7 + 0.55 * longer.size
