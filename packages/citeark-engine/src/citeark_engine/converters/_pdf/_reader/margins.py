"""Takes running heads, page numbers, line numbers and stamps out of the text."""

import re
from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from .captions import starts_table_caption
from .shapes import Run, Sheet, Word, around, by_baseline

_EDGE = 0.14
_DIGITS = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(?:page |p\. ?)?[-–]? ?\d{1,5} ?[-–]?(?: ?(?:of|/) ?\d+)?", re.I)

_Edge = tuple[list[list[Run]], int]
"""The lines nearest to the top or the bottom, outermost first, and how many of them a gap sets off from the rest."""


def take_margins(sheets: list[Sheet]) -> None:
    for sheet in sheets:
        _take_line_numbers(sheet)
        _take_stamps(sheet)
    edges = _without_text({sheet: _edge_lines(sheet) for sheet in sheets}, sheets[-1].page)
    pages: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for sheet, (top, bottom) in edges.items():
        for line in top + bottom:
            pages[_pattern(line)].append((sheet.page, line[0].base))
    for sheet, sides in edges.items():
        for lines in sides:
            for depth, line in enumerate(lines):
                repeats = {page for page, base in pages[_pattern(line)] if abs(base - line[0].base) < 3}
                alone = depth == 0 and len(line) == 1 and _PAGE_NUMBER.fullmatch(line[0].text)
                if not alone and (len(repeats) < 2 or _may_be_table(line, len(repeats), sheets[-1].page)):
                    break
                # Under the running head, a line that few pages have is the header of tables that are alike.
                rare = depth > 0 and len(repeats) < 0.2 * sheets[-1].page and lines is sides[0]
                reach = 45 if depth or len(repeats) < 0.4 * sheets[-1].page else 16
                if not alone and (rare or _is_framed(line[0], sheet, reach=reach)):
                    break
                sheet.margins += line
        sheet.take(sheet.margins)


def _pattern(line: list[Run]) -> str:
    return _DIGITS.sub("#", " ".join(run.text for run in line))


def _may_be_table(line: list[Run], repeats: int, pages: int) -> bool:
    """A long table repeats its caption and header, and its rows look alike once their digits are masked."""
    numbers = sum(not any(map(str.isalpha, run.text)) for run in line)
    crowded = len(line) > 3 or (len(line) == 3 and repeats < 0.4 * pages)
    return starts_table_caption(line[0].text) or numbers > 1 or crowded


def _is_framed(run: Run, sheet: Sheet, *, reach: float) -> bool:
    """Whether it lies under one rule and within `reach` of the next, like a table's header."""
    near = [r.y0 - run.y for r in sheet.drawings.rules if r.x_overlap(run) > 0 and -16 < r.y0 - run.y < reach]
    return bool(near) and min(near) < 0 < max(near) and max(rule.y0 for rule in sheet.drawings.rules) > run.y + 30


def _without_text(edges: dict[Sheet, list[_Edge]], pages: int) -> dict[Sheet, list[list[list[Run]]]]:
    """The lines that a gap sets off, and those that most pages have, word for word, however near to the text."""

    def key(line: list[Run]) -> tuple[str, int]:
        return " ".join(run.text for run in line), round(line[0].base)

    counts = Counter(key(line) for sides in edges.values() for lines, _ in sides for line in lines)
    usual = {line for line, count in counts.items() if count > max(2, 0.6 * pages)}
    return {
        sheet: [
            lines[:apart] + list(takewhile(lambda line: key(line) in usual, lines[apart:])) for lines, apart in sides
        ]
        for sheet, sides in edges.items()
    }


def _edge_lines(sheet: Sheet) -> list[_Edge]:
    lines = by_baseline([run for run in sheet.runs if not run.sideways])
    frame = sheet.frame

    def outer(lines: list[list[Run]], edge: float, reach: float) -> _Edge:
        near = list(takewhile(lambda line: abs(line[0].y - edge) <= reach * frame.height, lines[:4]))
        kept = 0
        for count, line in enumerate(near, 1):
            if count == len(lines) or abs(lines[count][0].base - line[0].base) > 1.6 * line[0].size:
                kept = count
        return near, kept

    return [outer(lines, frame.y0, _EDGE), outer(lines[::-1], frame.y1, 1.4 * _EDGE)]


def _take_stamps(sheet: Sheet) -> None:
    """Sideways text outside the text area, such as arXiv's stamp, and watermarks."""
    sideways = [run for run in sheet.runs if run.sideways]
    if sideways and len(sideways) < len(sheet.runs):
        area = around([run for run in sheet.runs if not run.sideways] + sheet.drawings.rules + sheet.drawings.art)
        edge = 0.09 * sheet.frame.width
        # A page's number stays upright beside a table that is turned. Numbers that label groups are several.
        numbers = [run for run in sideways if run.text.isdecimal()]
        for run in sideways:
            outermost = run.x1 < sheet.frame.x0 + edge or run.x0 > sheet.frame.x1 - edge
            reach = 0 if numbers == [run] else 2 * run.size
            if run.size > 24 or run.x_overlap(area) < -reach or (outermost and len(run.text) > 25):
                sheet.margins.append(run)
        sheet.take(sheet.margins)


def _take_line_numbers(sheet: Sheet) -> None:
    """Whole numbers that count up in even steps, down a strip beside the text."""
    strips: dict[tuple[int, int], list[tuple[Word, Run]]] = defaultdict(list)
    for run in sheet.runs:
        word = run.words[0]
        if len(word.text) < 6 and word.text.isdecimal() and not run.sideways:
            for shift in (0, 1):
                strips[shift, round((word.x1 + 4 * shift) / 8)].append((word, run))
                strips[shift + 2, round((word.x0 + 4 * shift) / 8)].append((word, run))
    taken: set[Word] = set()
    for strip in sorted((strip for strip in strips.values() if len(strip) >= 4), key=len, reverse=True):
        strip = sorted((entry for entry in strip if entry[0] not in taken), key=lambda entry: entry[0].base)
        if len(strip) < 4:
            continue
        steps = [int(below.text) - int(above.text) for (above, _), (below, _) in pairwise(strip)]
        if max(steps.count(1), steps.count(5)) < 0.8 * len(steps) or not _beside_text(sheet, strip):
            continue
        for word, run in strip:
            taken.add(word)
            sheet.margins.append(Run([word], run.order))
            sheet.runs.remove(run)
            if len(run.words) > 1:
                sheet.runs.append(Run(run.words[1:], run.order))


def _beside_text(sheet: Sheet, strip: list[tuple[Word, Run]]) -> bool:
    """A table's index column also counts up, but has rules through it, or a header or text over or under it."""
    box = around(word for word, _ in strip)
    own = {run for _, run in strip}
    others = [run for run in sheet.runs if run not in own]
    crossing = sum(run.x_overlap(box) > 0 and run.y_overlap(box) > -40 for run in others)
    rules = [rule for rule in sheet.drawings.rules if rule.x_overlap(box) > 0 and rule.y_overlap(box) > -25]
    outermost = not any(run.x0 < box.x1 for run in others) or not any(run.x1 > box.x0 for run in others)
    sentences = sum(run.text.count(" ") > 4 and run.y_overlap(box) > 0 for run in sheet.runs)
    tall = box.height > 0.6 * sheet.frame.height
    if (rules and not outermost) or len(rules) > 2:
        return False
    return (crossing == 0 and (sentences > 0 or tall)) or (crossing < 3 and sentences > 0.6 * len(strip) and tall)
