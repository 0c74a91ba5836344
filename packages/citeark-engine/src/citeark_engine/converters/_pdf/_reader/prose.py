"""What running text looks like in this document, and which runs are part of it."""

import re
from collections import Counter
from itertools import pairwise

from .shapes import Run, Sheet, median

_SENTENCE = re.compile(r" [a-z]+ [a-z]+ [a-z]+ [a-z]").search
_WORD = re.compile(r"\b[^\W\d_A-Z]{2,}")


class Body:
    """The size of the running text, the width of its full lines, and the distance between them."""

    def __init__(self, size: float, width: float, pitch: float) -> None:
        self.size, self.width, self.pitch = size, width, pitch


def measure_body(sheets: list[Sheet]) -> Body:
    lines = [run for sheet in sheets for run in sheet.runs if len(run.text) > 35 and not run.sideways]
    if not lines:
        size = median((run.size for sheet in sheets for run in sheet.runs), 10)
        return Body(size, 40 * size, 1.2 * size)
    sizes: Counter[float] = Counter()
    for run in lines:
        sizes[round(run.size, 1)] += len(run.text)
    # A long list of references may outweigh the text, which is then the larger of the two.
    most = max(sizes.values())
    size = max(size for size, count in sizes.items() if count > 0.6 * most)
    lines = [run for run in lines if abs(run.size - size) < 0.3]
    steps = (below.base - above.base for above, below in pairwise(lines))
    pitch = median((step for step in steps if 0.9 * size < step < 3 * size), 1.2 * size)
    return Body(size, median(run.width for run in lines), pitch)


def mark_prose(sheet: Sheet, body: Body) -> None:
    """Set `prose` on lines of sentences, and find the gutter if they stand in two columns."""
    wide = min(0.7 * body.width, 22 * body.size)
    for run in sheet.runs:
        if run.x1 - run.x0 > wide and not run.sideways:
            # A tight row of headers is as long as a sentence, but has few words in lower case.
            run.prose = _SENTENCE(run.text) is not None or _count_words(run.text) >= max(3, 0.25 * run.text.count(" "))
    sheet.gutter = _gutter(sheet, [run for run in sheet.runs if run.prose], body)


def _count_words(text: str) -> int:
    """Those in lower case. Each Chinese or Japanese character is one."""
    may_have_any = not text.isascii() and max(text) >= "\u3040"
    return len(_WORD.findall(text)) + (sum("\u3040" <= char <= "\u9fff" for char in text) if may_have_any else 0)


def _gutter(sheet: Sheet, lines: list[Run], body: Body) -> float | None:
    if body.width > 0.5 * sheet.frame.width:
        return None
    centre = sheet.frame.x
    lines = [run for run in lines if abs(run.width - body.width) < 0.06 * body.width]
    left = [run.x1 for run in lines if run.x < centre]
    right = [run.x0 for run in lines if run.x > centre]
    if left and right:
        return (median(left) + median(right)) / 2
    return median(left) + 0.5 * body.size if left else median(right) - 0.5 * body.size if right else centre
