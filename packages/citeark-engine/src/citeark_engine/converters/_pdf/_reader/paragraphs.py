"""The runs that are left become lines, and the lines paragraphs, headings, formulas and so on."""

import re

from citeark_engine._tables._texts import TALL_BRACKETS

from .prose import Body
from .shapes import Rect, Run, Sheet, around, by_baseline, joined

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,3}|[A-H](?:\.\d{1,2})+|[IVX]+(?=\.)|[A-H](?=\.? [A-Z]))\.? +[^\W\d_]")
_BULLETS, _ITEM_NUMBER = "•◦▪●∙", re.compile(r"\[\d{1,3}\] ")
_EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d{1,3}(?:\.\d+)?[a-z]?\)$")
_WORD = re.compile(r"(?<![\w{])[^\W\d_]{3,}(?![\w(])")
_TALL_BRACKET = re.compile(f"[{TALL_BRACKETS}]")
_RELATIONS = frozenset("=≤≥<>∈∑∫≈∝←→")
_SECTION = re.compile(r"abstract|references|bibliography|acknowledge?ments?|introduction|conclusions?|results", re.I)


class Paragraph(Rect):
    def __init__(self, line: Run) -> None:
        super().__init__(line.x0, line.y0, line.x1, line.y1)
        self.lines = [line]
        self.kind = "paragraph"

    def add(self, line: Run) -> None:
        self.lines.append(line)
        self.x0, self.x1, self.y1 = min(self.x0, line.x0), max(self.x1, line.x1), max(self.y1, line.y1)

    @property
    def size(self) -> float:
        return self.lines[0].size


def find_paragraphs(sheet: Sheet, body: Body) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in _lines(sheet):
        above = _above(line, paragraphs)
        if above and not line.sideways and _continues(above, line, body):
            above.add(line)
        else:
            paragraphs.append(Paragraph(line))
    for paragraph in paragraphs:
        paragraph.kind = _kind(paragraph, body)
    for paragraph in paragraphs:
        if paragraph.kind == "paragraph" and _is_footnote(paragraph, paragraphs, sheet, body):
            paragraph.kind = "footnote"
        elif paragraph.kind == "paragraph" and _heads_text(paragraph, paragraphs, body):
            paragraph.kind = "heading"
    return _with_whole_matrices(_merge_formulas(paragraphs), sheet)


def heading_depth(text: str) -> int | None:
    """2 for "3.1 Data"; None if the heading has no number."""
    match = _NUMBERED.match(text)
    return match[1].count(".") + 1 if match else None


def _lines(sheet: Sheet) -> list[Run]:
    """Join the runs of a line that a stretched space or a heading's number has parted."""
    lines = []
    for row in by_baseline(sheet.runs):
        group = [row[0]]
        for run in row[1:]:
            last = group[-1]
            crosses = sheet.gutter is not None and last.x1 - 2 < sheet.gutter < run.x0 + 2
            reach = 3.5 if run.order == last.order + 1 or len(last.text) < 7 else 1
            apart = run.sideways or last.sideways or (last.prose and run.prose) or not 0.7 < run.size / last.size < 1.4
            if crosses or apart or run.x0 - last.x1 > reach * run.size:
                lines.append(joined(group))
                group = []
            group.append(run)
        lines.append(joined(group))
    return lines


def _above(line: Run, paragraphs: list[Paragraph]) -> Paragraph | None:
    for paragraph in reversed(paragraphs[-12:]):
        if paragraph.x_overlap(line) > 0:
            return paragraph
    return None


def _continues(paragraph: Paragraph, line: Run, body: Body) -> bool:
    last, size = paragraph.lines[-1], line.size
    step = line.base - last.base
    if step < 0.5 * size:
        return paragraph.lines[0].prose and not last.sideways  # A fraction or a tall symbol within the line.
    if abs(last.size - size) > 0.08 * size or step > max(1.22 * body.pitch * size / body.size, 1.45 * size):
        return False
    if line.text[0] in _BULLETS or _ITEM_NUMBER.match(line.text):
        return False
    if line.text[0].islower() and last.prose and last.text[-1] not in ".:":
        return True
    if last.bold != line.bold and (last.x1 < max(line.x1, paragraph.x1) - 2 * size or not line.prose):
        return False
    if len(paragraph.lines) == 1 and line.text[0].isupper() and line.x1 > last.x1 + size and _changes_font(last, line):
        return False
    if abs(line.x - last.x) < 1 and abs(line.x0 - last.x0) > 1:
        return True
    ended = last.text[-1] in ".:?!}"
    room = max(paragraph.x1, line.x1) - last.x1 - 0.5 * size * len(line.text.partition(" ")[0])
    if room > (1 if ended else 8) * size:
        return False
    shift = line.x0 - last.x0
    if len(paragraph.lines) == 1:
        return abs(shift) < 4 * size
    return abs(shift) < 0.6 * size or (not ended and abs(shift) < 3 * size)


def _kind(paragraph: Paragraph, body: Body) -> str:
    lines = paragraph.lines
    first = lines[0]
    if all(line.mono for line in lines) and not first.text.startswith("http"):
        return "code"
    if len(lines) > 3 and any(line.prose for line in lines) and first.size < 1.3 * body.size:
        return "paragraph"
    text = " ".join(line.text for line in lines)
    if first.prose and len(text) >= 200:
        return "paragraph"
    spelled = sum(map(len, _WORD.findall(text)))
    mathematical = not _RELATIONS.isdisjoint(text) or any(word.font.math for line in lines for word in line.words)
    if _EQUATION_NUMBER.fullmatch(text) or (mathematical and spelled < 0.3 * len(text) and not first.prose):
        return "formula"
    if len(text) < 200 and spelled > 0.4 * len(text) and not first.sideways and first.size > 0.85 * body.size:
        numbered = heading_depth(text) is not None
        closed = text[-1] in ".,;"
        if first.size > 1.14 * body.size or (all(line.bold for line in lines) and (numbered or not closed)):
            return "heading"
        distinct = first.italic or text.isupper() or first.size > 1.04 * body.size
        if _SECTION.fullmatch(text) or (len(lines) == 1 and not closed and distinct and (numbered or text.isupper())):
            return "heading"
    return "paragraph"


def _changes_font(above: Run, below: Run) -> bool:
    """Whether a line is all in a font that the next one does not use."""
    font = above.words[0].font
    return all(word.font is font for word in above.words) and all(word.font is not font for word in below.words)


def _heads_text(paragraph: Paragraph, others: list[Paragraph], body: Body) -> bool:
    """A minor heading may differ only by a font whose name does not say that it is bold."""
    line = paragraph.lines[0]
    if len(paragraph.lines) > 1 or line.size < 0.9 * body.size or not line.text[0].isupper() or line.text[-1] in ".,;:":
        return False
    return not any(map(str.isdigit, line.text)) and any(
        other.lines[0].prose and _changes_font(line, other.lines[0])
        for other in others
        if 0 < other.y0 - line.y0 < 2.2 * line.size and abs(other.x0 - line.x0) < 2 * line.size
    )


def _is_footnote(paragraph: Paragraph, others: list[Paragraph], sheet: Sheet, body: Body) -> bool:
    if paragraph.size > 0.95 * body.size or paragraph.y0 < sheet.frame.y0 + 0.6 * sheet.frame.height:
        return False
    if any(o.y0 > paragraph.y0 and o.size > 0.95 * body.size and o.x_overlap(paragraph) > 0 for o in others):
        return False
    return paragraph.lines[0].text.startswith(("^{", "*", "∗", "†")) or any(
        0 < paragraph.y0 + 2 - rule.y0 < 2 * body.size and abs(rule.x0 - paragraph.x0) < 2 * body.size
        for rule in sheet.drawings.rules
    )


def _merge_formulas(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """A displayed formula comes in many parts: fractions, limits, and its number at the side."""
    kept: list[Paragraph] = []
    for paragraph in paragraphs:
        for other in reversed(kept[-8:]):
            if "formula" in (paragraph.kind, other.kind) and _is_part(paragraph) and _is_part(other):
                reach = 18 if _EQUATION_NUMBER.fullmatch(paragraph.lines[0].text) else 2
                if other.y_overlap(paragraph) > -0.4 * other.size and other.x_overlap(paragraph) > -reach * other.size:
                    other.kind = "formula"
                    other.lines = sorted(other.lines + paragraph.lines, key=lambda line: line.order)
                    box = around([other, paragraph])
                    other.x0, other.y0, other.x1, other.y1 = box.x0, box.y0, box.x1, box.y1
                    break
        else:
            kept.append(paragraph)
    return kept


def _is_part(paragraph: Paragraph) -> bool:
    short = len(paragraph.lines) == 1 and len(paragraph.lines[0].text) < 12 and paragraph.lines[0].text[-1] != "."
    return paragraph.kind == "formula" or (paragraph.kind == "paragraph" and short)


def _with_whole_matrices(paragraphs: list[Paragraph], sheet: Sheet) -> list[Paragraph]:
    """A matrix's middle row shares a line with its name, and others may stand apart. The file has them in order."""
    matrices = [p for p in paragraphs if p.kind == "formula" and any(_TALL_BRACKET.search(x.text) for x in p.lines)]
    if not matrices:
        return paragraphs
    run_of = {word: run for run in sheet.runs for word in run.words}
    runs = {
        p: sorted({run_of[word] for line in p.lines for word in line.words}, key=lambda run: run.order)
        for p in paragraphs
        if p.kind == "formula" or not any(_WORD.search(line.text) for line in p.lines)
    }
    gone = set()
    for matrix in (each for each in matrices if each in runs):
        own = runs.pop(matrix)
        for other, its in list(runs.items()):
            if its[0].order < own[-1].order and own[0].order < its[-1].order and matrix.y_overlap(other) > -matrix.size:
                own = sorted(own + runs.pop(other), key=lambda run: run.order)
                gone.add(other)
        box = around(own)
        matrix.lines, matrix.x0, matrix.y0, matrix.x1, matrix.y1 = own, box.x0, box.y0, box.x1, box.y1
    return [paragraph for paragraph in paragraphs if paragraph not in gone]
