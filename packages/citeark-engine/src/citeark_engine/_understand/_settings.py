"""Tells what the authors chose from what they found. In doubt a number is a result."""

import re
from collections.abc import Iterator, Sequence

from citeark_engine._numbers import PrintedNumber

_CHOSEN = re.compile(
    r"(?i)\b(?:(?:(?:is|was|were|are|be|being|been|we|and) (?:\w+ly )?(?:set|fix|fixed|kept|initiali[sz]ed|capped)\b"
    r"[^.;]{0,45}|set (?=to)|fixed )\b(?:to|at)(?: \S{1,3} ?=)?"
    r"|(?:learning rates?|batch sizes?|weight decay|momentum|dropout(?: probability)?|step size|seed|significance level"
    r"|level of significance|nível de significância)(?: (?:of|is|was|de|at))?(?: \S{1,3} ?=| ?[=:])?"
    r"|we (?:use|used|set|chose|choose|fix|fixed|assume|assumed)(?: an?| the)?(?: \S+ ?=| [\w -]{1,25} of)?"
    r"|(?:trained|train|repeated|averaged|incubated|centrifuged|stored)(?: \w+){0,3} (?:for|over|at)) ?$"
)
# `with k = 5` and `for λ = 10`; other letters are counts and statistics, and `the estimate was b = 94` reports.
_EQUATED_LETTER = r"[a-mq-sA-EI-LαγδεϵλστT](?:_\{\w+\})? ?= ?"
_PARAMETER = re.compile(
    rf"(?i:\b(?:with|us(?:ing|ed?)|for|at|when|where|if|set|setting|take|let|choose|chose)) (?:[\w-]+ ){{0,3}}\(?"
    rf"(?:{_EQUATED_LETTER}[0-9.]+(?:,| and|, and) )*{_EQUATED_LETTER}$"
)
_THRESHOLD = re.compile(
    r"(?i)\b(?:considered|deemed|regarded|defined|accepted|taken|considerad\w+) (?:as |to be |to indicate )?"
    r"(?:statistical\w* |estatisticamente )?significa|significance (?:was|were|level|threshold)"
)
_LEVEL = re.compile(r" (?:significance |confidence )?levels?\b")
_LIST_GAP = re.compile(r", |,? (?:and|or|to) |[-–]")
_METHODS = re.compile(
    r"(?i)\b(?:materials? (?:and|&) methods?|methods|methodology|m[eé]todos?|m[eé]thode[ns]|set-?up|hyper-?parameters?"
    r"|(?:implementation|training) details|experimental (?:section|procedures?)|statistical analys[ie]s)\b"
)
_NOT_METHODS = re.compile(r"(?i)result|finding|compar|other|discuss|conclu|evaluation|experiments|introduc|background")
_FOUND = re.compile(
    r"(?i)\b(?:result\w*|found|find|achiev\w+|obtain\w+|observ\w+|yield\w+|reach\w+|show\w*|accuracy|mean|median"
    r"|average|total|identified|included|excluded|remain\w+|left|outperform\w*|improv\w+|higher|lower|error)\b"
)


def opens_methods(heading: str) -> bool:
    return len(heading) < 50 and bool(_METHODS.search(heading)) and not _NOT_METHODS.search(heading)


def closes_methods(heading: str) -> bool:
    return _NOT_METHODS.search(heading) is not None


def leads_to_a_choice(sentence: str) -> bool:
    """Whether the formula that is displayed after these words is one that the authors chose."""
    return _CHOSEN.search(f"{sentence.rstrip(':')} ") is not None


def which_are_settings(
    text: str, sentence: tuple[int, int], numbers: Sequence[PrintedNumber], *, in_methods: bool
) -> Iterator[bool]:
    """One answer for each of the numbers in the sentence that spans `sentence` in `text`."""
    describes_method = in_methods and not _FOUND.search(text, *sentence)
    previous_end = None
    for number in numbers:
        is_setting = not (number.spread or number.interval) and bool(
            (describes_method and not _is_statistic(text, number))
            or (previous_end is not None and _LIST_GAP.fullmatch(text, previous_end, number.start))
            or _is_chosen(text, sentence, number)
        )
        previous_end = number.end if is_setting else None
        yield is_setting


def _is_statistic(text: str, number: PrintedNumber) -> bool:
    """Methods also report: a reliability, a response rate, the share that was left out."""
    is_equated = text[max(number.start - 2, 0) : number.start].rstrip().endswith("=")
    return (is_equated or number.unit == "%") and not number.is_integer


def _is_chosen(text: str, sentence: tuple[int, int], number: PrintedNumber) -> bool:
    if number.is_integer and _PARAMETER.search(text, max(number.start - 64, sentence[0]), number.start):
        return True
    if number.value in ("0.05", "0.01", "0.001", "0.1", "0.10", "1", "5", "10", "90", "95", "99") and (
        _LEVEL.match(text, number.end)
        or _THRESHOLD.search(text, max(sentence[0], number.start - 200), min(sentence[1], number.end + 200))
    ):
        return True
    return _CHOSEN.search(text, max(number.start - 64, sentence[0]), number.start) is not None
