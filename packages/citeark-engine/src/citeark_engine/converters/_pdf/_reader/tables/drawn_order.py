"""What the file's order says about cells: most programs draw all of one before the next, row by row."""

import re

from ..shapes import Rect, Run, Word
from .lines import Line

_DECIMAL = r"[<>]? ?[-−]?\d*[.,]\d+"


def drawn_as_one(above: Run, below: Run) -> bool:
    """Whether `below` is drawn straight after `above`, and as near under it as a wrapped line."""
    near = 0.5 * below.size < below.base - above.base < 2.2 * below.size
    return below.order == above.order + 1 and near and above.x_overlap(below) > -above.size and not below.sideways


def rest_of_rows(lines: list[Line], others: list[Run]) -> list[Run]:
    """Those of `others` that are drawn in one go with the rows and level with them, if most rows have such."""
    rows = [line for line in lines if line.is_data]
    drawn = {run.order: run for run in others if not run.sideways}
    rest: list[Run] = []
    cut = 0
    for row in rows:
        before = len(rest)
        for phrase in row.phrases:
            for step in (-1, 1):
                order = phrase.order + step
                while (run := drawn.get(order)) and abs(run.base - row.base) < row.size:
                    rest.append(drawn.pop(order))
                    order += step
        cut += len(rest) > before
    return rest if cut > max(2, 0.8 * len(rows)) else []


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
