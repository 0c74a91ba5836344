"""A page becomes one sheet for each direction in which it is read: usually one, two with a sideways table."""

from bisect import bisect_left

from .captions import starts_table_caption
from .drawings import DrawingReader
from .glyphs import SLANTED, GlyphReader
from .pdfium import PdfPage
from .runs import build_runs
from .shapes import Rect, Run, Sheet, Word

_RULE_MARKS = "-._–—─=·… "
_ACCENTS = frozenset("ˆ˜¯˙ˇ˘˚")


def read_sheets(page: PdfPage, glyphs: GlyphReader, drawings: DrawingReader) -> list[Sheet]:
    """The sheet with the most text comes first, and also holds stray sideways text such as turned headers."""
    frame = Rect(page.left, -page.top, page.right, -page.bottom)
    runs = {}
    for turns in range(4):
        visible = frame.turned(turns)
        runs[turns] = [run for run in build_runs(glyphs.pieces[turns]) if visible.holds(run)]
    main, *others = sorted(runs, key=lambda turns: -sum([len(run.text) for run in runs[turns]]))
    own = [main, *(turns for turns in others if any(starts_table_caption(run.text) for run in runs[turns]))]
    sheets = [
        Sheet(page.number, frame.turned(turns), page.rotation - turns, runs[turns], drawings.turned(turns))
        for turns in own
    ]
    for sheet in sheets:
        typed = [run for run in sheet.runs if len(run.text) >= 30 and _is_typed_rule(run, sheet)]
        sheet.take(typed)
        _take_accents(sheet)
        rules = _without_underlines(sheet.drawings.rules, sheet.runs)
        rules += [Rect(run.x0, run.y, run.x1, run.y) for run in typed]
        sheet.drawings.rules = sorted(rules, key=lambda rule: rule.y0)
    for turns in others:
        if turns not in own:
            sheets[0].runs += [_sideways(run.text, run.turned(main - turns), run) for run in runs[turns]]
    for run in _slanted(glyphs.pieces[SLANTED]):
        sheets[0].runs.append(_sideways(run.text, run.turned(main), run))
    return sheets


def _take_accents(sheet: Sheet) -> None:
    """An accent that stands clear of its letter would pass for a line of its own. A ring makes the unit Å."""
    accents = [run for run in sheet.runs if run.text in _ACCENTS]
    sheet.take(accents)
    for ring in (accent for accent in accents if accent.text == "˚"):
        for run in sheet.runs:
            for word in run.words if run.touches(ring) else ():
                if word.touches(ring):
                    word.text = word.text.replace("A", "Å", 1)
                    run.text = " ".join(other.text for other in run.words)


def _is_typed_rule(run: Run, sheet: Sheet) -> bool:
    """A line of only dots or dashes is a rule, unless it leads from a label to its value."""
    if run.text.strip(_RULE_MARKS):
        return False
    beside = (other for other in sheet.runs if other is not run and abs(other.base - run.base) < 1)
    return not any(other.x_overlap(run) > -12 for other in beside)


def _without_underlines(rules: list[Rect], runs: list[Run]) -> list[Rect]:
    """A line that only underlines some words, as is done for the second best result, is no table's rule."""
    ordered = sorted(runs, key=lambda run: run.base) if rules else []
    bases = [run.base for run in ordered]

    def underlines(rule: Rect) -> bool:
        near = ordered[bisect_left(bases, rule.y0 - 6) : bisect_left(bases, rule.y0)]
        return any(rule.y0 - r.base < 0.45 * r.size and r.x0 - 1 < rule.x0 and rule.x1 < r.x1 + 1 for r in near)

    under = {rule for rule in rules if underlines(rule)}
    # A narrow table's top rule may stand as close under its caption, but has the ends of its other rules.
    ends = {(round(rule.x0), round(rule.x1)) for rule in rules if rule not in under and rule.width > 50}
    return [rule for rule in rules if rule not in under or (round(rule.x0), round(rule.x1)) in ends]


def _sideways(text: str, box: Rect, run: Run) -> Run:
    word = Word(text, box.x0, box.x1, box.y + 0.27 * run.size, run.size, run.words[0].font, True)
    word.y0, word.y1 = box.y0, box.y1
    return Run([word], run.order, sideways=True)


def _slanted(pieces: list[Word]) -> list[Run]:
    """Text at an angle, placed where it starts: a slanted header stands over its column there."""
    groups: list[list[Word]] = []
    for piece in pieces:
        last = groups[-1][-1] if groups else None
        if last and _is_next(last, piece) and not _restarts(groups[-1], piece):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    runs = []
    for first, *rest in groups:
        first.text += "".join(f" {piece.text}" if piece.spaced else piece.text for piece in rest)
        first.x1 = first.x0 + first.size
        runs.append(Run([first]))
    return runs


def _is_next(last: Word, piece: Word) -> bool:
    """It may run in any direction, as the page may be turned too."""
    return (
        -last.x_overlap(piece) < 0.5 * piece.size and abs(piece.base - last.base) < (len(last.text) + 0.5) * piece.size
    )


def _restarts(group: list[Word], piece: Word) -> bool:
    return abs(piece.base - group[0].base) < 0.5 and piece.base != group[-1].base
