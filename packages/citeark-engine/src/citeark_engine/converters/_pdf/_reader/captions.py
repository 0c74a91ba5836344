"""Captions of tables and figures, told from sentences that merely begin with "Table 2"."""

import re
from itertools import pairwise

from citeark_engine._tables._texts import bare

from .prose import Body
from .shapes import Rect, Run, Sheet, around, by_baseline, joined

_TABLE = r"T ?a ?b ?l ?e(?:au)?|Tab\.|Tabel(?:a|le|la)?|Tabla|Tablo|Cuadro|Quadro|Таблица|表"
_FIGURE = r"F ?i ?g(?: ?u ?r ?e|ura|\.)?|Abbildung|Abb\.|Gráfico|Scheme|Chart|Рис\.|图|図"
_LABEL = re.compile(
    rf"(?P<prefix>(?:Supplementa(?:ry|l)|Suppl?\.|Appendix(?: \w\b)?|Extended Data|Online) )?"
    rf"(?:(?P<table>e?(?:{_TABLE}))|{_FIGURE})"
    r"(?: ?[-–]? ?(?P<number>(?-i:(?:[A-Z]{1,2}[.-]? ?)?\d+(?:[.-]\d+)*[A-Za-z]?|[IVXL]+|[A-Z](?:\.?[IVX]+)?)))?"
    r"(?![^\W_])\s*(?P<rest>.*)",
    re.I,
)
_FILE_TYPE = r"\((?:[\d.]+ [KM]B )?(?:XLSX?|DOCX?|PDF|CSV|TXT|RTF|TIFF?|EPS|ZIP)\)"
_MARKED_NUMBER = re.compile(r"\d+[.:](?!\d)").match
_VALUE = r"[-−]?\d[\d.,]*%?"
CONTINUED = re.compile(r"\b(?:cont(?:inued|inuation|inuação|inuación|inua|'?d|\.)|cont$|fortsetzung|suite\b)", re.I)


class Caption(Rect):
    def __init__(self, lines: list[Run], label: str, *, of_table: bool, certain: bool) -> None:
        box = around(lines)
        super().__init__(box.x0, box.y0, box.x1, box.y1)
        self.lines, self.label, self.of_table = lines, label, of_table
        self.certain = certain
        """False if it may as well be a sentence; it then counts only if a table stands beside it."""
        self.runs: list[Run] = []

    @property
    def continued(self) -> bool:
        text = " ".join(line.text for line in self.lines)
        return bool(CONTINUED.search(text[:30]) or CONTINUED.search(text[-14:]))


def starts_table_caption(text: str) -> bool:
    match = _LABEL.match(text)
    return bool(match and match["table"] and (match["number"] or _is_titled(match)))


def _is_titled(match: re.Match[str]) -> bool:
    """Whether a label with no number is followed by a mark and a title, as in `Table. Outcomes by age`."""
    return match[0][0].isupper() and match["rest"][:2] in (". ", ": ", "| ") and match["rest"].count(" ") > 1


def _opens_a_title(rest: str) -> bool:
    """A sentence may also go on with a capital, to name a part of the table: `Table 2 Panel A shows`."""
    return rest[:2].istitle() and not re.match(r"\w+ \(?[A-Z0-9]\)?,? [a-z]", rest)


def _label_of(run: Run, sheet: Sheet) -> re.Match[str] | None:
    """A paper's only table or figure may have no number. A mark or its type then sets the word off from the title."""
    match = None if run.sideways else _LABEL.match(run.text)
    if match is None or match["number"] or _is_titled(match):
        return match
    label, *title = run.words + [word for other in sheet.runs if other.order == run.order + 1 for word in other.words]
    text = " ".join(word.text for word in title)
    is_set_off = " " not in label.text and text[:1].isupper() and title[0].font.name != label.font.name
    return match if is_set_off and match["table"] and text.count(" ") > 2 and not _is_cell(run, sheet) else None


def find_captions(sheet: Sheet, body: Body) -> list[Caption]:
    captions: list[Caption] = []
    _join_stretched_labels(sheet)
    starts = {run: match for run in sheet.runs if (match := _label_of(run, sheet))}
    for run, match in starts.items():
        rest, number = match["rest"], (match["number"] or "").replace(" ", "")
        marked = rest[:1] in (":", ".", "|", "—", "–", "-", "") or bool(CONTINUED.search(rest[:14]))
        styled = run.words[0].font.bold or run.text[:3].isupper() or run.size < 0.95 * body.size
        sentence = rest[:1].islower() or rest[:1] in (",", ")", ";")
        if (sentence and not marked and not (styled and run.words[-1].font.bold)) or _inside_paragraph(
            run, sheet, body
        ):
            continue
        if not rest and _is_cell(run, sheet):
            continue
        # A list of supplementary files gives each one's type on a line of its own.
        if number[:1] == "S" and any(re.fullmatch(_FILE_TYPE, other.text) for other in sheet.runs):
            continue
        runs, lines = _grow(run, sheet, body, [other for other in starts if other is not run], untitled=len(rest) < 2)
        name = (match["table"] or "Figure").replace(" ", "")
        name = "Table" if name.lower() == "tab." else name.capitalize() if name.isupper() else name
        label = f"{match['prefix'] or ''}{name} {number}".strip()
        certain = (marked or (styled and rest[0] != "(") or _opens_a_title(rest)) and bool(
            number or (styled and _is_titled(match))
        )
        if captions and _translates(captions[-1], label, run):
            first = captions.pop()
            runs, lines, label = first.runs + runs, first.lines + lines, first.label
        caption = Caption(lines, label, of_table=bool(match["table"]), certain=certain)
        caption.runs = runs
        captions.append(caption)
    return captions


def _translates(above: Caption, label: str, run: Run) -> bool:
    """Some journals print each caption in two languages, one under the other."""
    (name, _, number), (other, _, same) = label.partition(" "), above.label.partition(" ")
    is_next = 0 < run.y - above.y1 < 2.5 * run.size and run.x_overlap(above) > 0
    return is_next and number == same and name != other and above.of_table == starts_table_caption(run.text)


def _join_stretched_labels(sheet: Sheet) -> None:
    """The spaces of a justified caption may be as wide as the gaps between cells."""
    for word, after in pairwise(sheet.runs):
        if word.text in ("Table", "TABLE") and word.base == after.base and _MARKED_NUMBER(after.text):
            line = [word, after]
            for run in sheet.runs[sheet.runs.index(after) + 1 :]:
                if run.base != word.base or not 0 < run.x0 - line[-1].x1 < 1.5 * (after.x0 - word.x1) + word.size:
                    break
                line.append(run)
            sheet.runs = [joined(line) if run is word else run for run in sheet.runs if run not in line[1:]]


def _inside_paragraph(run: Run, sheet: Sheet, body: Body) -> bool:
    """Whether the run carries on a sentence from the line above, or from its left."""
    for other in sheet.runs:
        step = run.base - other.base
        if abs(step) < 1 and other.order == run.order - 1 and 0 < run.x0 - other.x1 < 1.3 * run.size:
            return not _LABEL.match(other.text) and len(other.words) > 1 and not run.words[0].font.bold
        pitch = body.pitch * run.size / body.size
        if 0.8 * run.size < step < 1.12 * pitch and other.prose and other.x_overlap(run) > 0:
            alike = abs(other.size - run.size) < 0.3 and abs(other.x0 - run.x0) < 3 * run.size
            is_set_off = run.words[0].font.bold or other.width < 0.9 * body.width or ":" in run.text[:14]
            ended = bare(other.text)[-1:] in ".:" and is_set_off
            if alike and not ended and not _rule_between(sheet, other, run):
                return True
    return False


def _is_cell(run: Run, sheet: Sheet) -> bool:
    """A replication's table may name its rows or columns after the first paper's figures and tables."""
    after = next((other for other in sheet.runs if other.order == run.order + 1), None)
    if after and abs(after.base - run.base) < 1 and after.x0 > run.x1 and re.fullmatch(_VALUE, after.text):
        return True
    across = [rule for rule in sheet.drawings.rules if rule.x0 < run.x0 + 2 and run.x1 < rule.x1 + 2]
    above = max((rule for rule in across if rule.y0 < run.y), key=lambda rule: rule.y0, default=None)
    below = min((rule for rule in across if rule.y0 > run.y), key=lambda rule: rule.y0, default=None)
    if not (above and below) or abs(above.width - below.width) > 7 or below.y0 - above.y0 > 200:
        return False
    band = Rect(above.x0, above.y0, above.x1, below.y0)
    held = [other for other in sheet.runs if band.holds(other)]
    beside = [other for other in held if other is not run and abs(other.base - run.base) < 1]
    cells = len(beside) > 2 or (bool(beside) and all(len(other.text) < 20 for other in beside))
    return cells and not any(other.prose for other in held)


def _grow(first: Run, sheet: Sheet, body: Body, rivals: list[Run], *, untitled: bool) -> tuple[list[Run], list[Run]]:
    """The caption's runs, and the same joined into lines."""
    beside = [r.x0 for r in rivals if r.x0 > max(first.x0 + 30, first.x1 - 1) and abs(r.base - first.base) < 30]
    right = min(beside, default=sheet.frame.x1)
    near = [run for run in sheet.runs if -0.3 * first.size < run.base - first.base < 260 and not run.sideways]
    rows = by_baseline(run for run in near if run.x0 < right - 1)
    rows = rows[next(index for index, row in enumerate(rows) if first in row) :]
    runs = [first]
    for run in rows[0]:
        gap = run.x0 - runs[-1].x1
        label_only = untitled and len(runs) == 1
        crosses = sheet.gutter is not None and runs[-1].x1 < sheet.gutter < run.x0
        follows = run.order == runs[-1].order + 1
        if (
            gap > 0
            and gap < first.size * (4 if label_only or (follows and run.text[0].islower()) else 1.6)
            and not (crosses and gap > first.size)
            and (follows or label_only)
        ):
            runs.append(run)
    lines = [joined(runs)]
    untitled = untitled and len(runs) == 1
    for row in rows[1:]:
        last, box = lines[-1], around(lines)
        reach = 0 if len(lines) > 1 or not untitled else 3 * first.size
        under = [run for run in row if run.x1 > box.x0 and run.x0 < box.x1 + reach]
        if not under:
            continue
        line = joined(under)
        opening = untitled and len(lines) == 1
        pitch = lines[-1].base - lines[-2].base if len(lines) > 1 + untitled else None
        most = 1.15 * pitch if pitch else max(1.5 * last.size, 1.08 * body.pitch * last.size / body.size)
        if line.base - last.base > (max(most, 2.2 * last.size) if opening else most):
            break
        gaps = [b.x0 - a.x1 for a, b in pairwise(under)]
        justified = abs(line.x1 - box.x1) < 2 and _in_words(line) and last.text[-1] != "."
        cells = any(gap > 1.6 * last.size for gap in gaps) or len(gaps) > 2
        cells = cells or (len(gaps) > 1 and min(gaps) > last.size) or _is_walled(sheet, under)
        # A header may go on to the right of a short caption.
        cells = cells or [run.order - under[-1].order for run in row if run.x0 > under[-1].x1][:2] == [1, 2]
        if (cells and not justified) or any(run in rivals for run in under):
            break
        # The title under a label may be in another size, and a much smaller one if it is in capitals.
        slack = (0.35 if line.text.isupper() else 0.26) if opening else 0.13
        if _rule_between(sheet, last, line) or abs(line.size - last.size) > slack * last.size:
            break
        starts = [word.x0 for word in lines[0].words[:5]]
        exact = abs(line.x - box.x) < 2 or any(abs(line.x0 - x) < 2 for x in starts)
        aligned = exact or (line.x0 < box.x0 + 7 * last.size and (line.prose or last.prose or opening))
        # A short line ends a caption, unless it is the label or a title in bold.
        ended = not opening and line.width > last.width + 6 * last.size and not last.bold and len(lines) > 1
        if not aligned or ended:
            break
        runs += under
        lines.append(line)
    return runs, lines


def _is_walled(sheet: Sheet, row: list[Run]) -> bool:
    """Whether an upright line parts two of its runs."""
    return any(a.x1 < up.x0 < b.x0 and up.y0 < a.y < up.y1 for a, b in pairwise(row) for up in sheet.drawings.uprights)


def _in_words(line: Run) -> bool:
    return sum(word.text[0].islower() for word in line.words) >= 0.5 * len(line.words)


def _rule_between(sheet: Sheet, above: Run, below: Run) -> bool:
    return any(
        above.base < rule.y0 < below.base - 0.5 * below.size and rule.x_overlap(below) > 0.8 * below.width
        for rule in sheet.drawings.rules
    )
