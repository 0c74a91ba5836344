"""What the file's order says about cells: most programs draw all of one before the next, row by row."""

import re
from itertools import pairwise

from ..shapes import Rect, Run, Word
from .lines import Line

_DECIMAL = r"[<>]? ?[-−]?\d*[.,]\d+"


def drawn_as_one(above: Run, below: Run) -> bool:
    """Whether `below` is drawn straight after `above`, and as near under it as a wrapped line."""
    near = 0.5 * below.size < below.base - above.base < 2.2 * below.size
    return below.order == above.order + 1 and near and above.x_overlap(below) > -above.size and not below.sideways


def are_drawn_in_turns(left: list[Run], right: list[Run]) -> bool:
    """Whether the file goes back and forth between the two, line after line."""
    sides = [side for _, side in sorted((run.order, side) for side, runs in enumerate((left, right)) for run in runs)]
    return sum(a != b for a, b in pairwise(sides)) > 4


def with_numbers_whole(lines: list[Line], uprights: list[Rect]) -> list[Line]:
    """Word breaks a number that is wider than its cell between two digits, as `0.05` over `5`."""
    phrases = [phrase for line in lines for phrase in line.phrases] if uprights else []
    rests = {phrase.order: phrase for phrase in phrases if len(phrase.text) < 3 and phrase.text.isdecimal()}
    whole: dict[Run, Run | None] = {}
    for phrase in phrases if rests else ():
        rest = rests.get(phrase.order + 1)
        if (
            rest
            and drawn_as_one(phrase, rest)
            and re.fullmatch(_DECIMAL, phrase.text)
            and _overflows(phrase, rest, uprights)
        ):
            word = phrase.words[-1]
            longer = Word(word.text + rest.text, word.x0, word.x1, word.base, word.size, word.font, word.spaced)
            whole |= {phrase: Run([*phrase.words[:-1], longer], phrase.order), rest: None}
    if not whole:
        return lines
    rows = [[kept for phrase in line.phrases if (kept := whole.get(phrase, phrase))] for line in lines]
    return [Line(row) for row in rows if row]


def _overflows(phrase: Run, rest: Run, uprights: list[Rect]) -> bool:
    """Whether both are set to the left of one drawn cell, in which the first leaves no room for a digit."""
    walls = [upright.x0 for upright in uprights if upright.y0 < phrase.y and rest.y < upright.y1]
    left, right = [x for x in walls if x < phrase.x0], [x for x in walls if x > phrase.x1]
    if not (left and right) or abs(rest.x0 - phrase.x0) > 0.1:
        return False
    return min(right) - phrase.x1 < phrase.x0 - max(left) + 0.55 * phrase.size < 7 + 0.55 * phrase.size
