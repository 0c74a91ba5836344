"""Numbers that a paper says it has taken from other work. A citation beside a name does not say so."""

import re
from collections.abc import Collection, Iterable

from citeark_engine._document import Cell
from citeark_engine._numbers import regular

_CITED = r"(?:[A-Z][\w-]+(?: et al\.?| (?:and|&) [A-Z][\w-]+,? \(?(?:19|20)|,? \((?:19|20))|\[[0-9]+[\],–-])"
_OTHER_WORK = (
    r"(?:(?i:(?:original|respective|previous|prior|earlier|cited|corresponding|their) (?:\w+ )?"
    rf"(?:papers?|articles?|publications?|work|stud(?:y|ies)|authors)|literature)|{_CITED})"
)
_TAKEN = re.compile(
    rf"(?i:\b(?:from|(?:reported|published|given|presented) (?:in|by))) (?:the )?{_OTHER_WORK}"
    r"|(?i:\b(?:results?|numbers?|values?|scores?) (?:\w+ ){0,2}(?:taken|copied|quoted|cited|borrowed) from)"
)
_REDONE = re.compile(r"(?i)re-?(?:ran|run|implement|train|produc|plicat)|\bcode\b|\bours?\b|\bwe\b")
_MARK = re.compile(r"[†‡§¶⋆★♦♣♠◇⋄]|\*+")
_NAMES_THEIRS = re.compile(r"(?i)\b(?:org|orig(?:inal(?:ly)?)?|reported|published|paper|literature|theirs)\b")
_NAMES_OURS = re.compile(
    r"(?i)\b(?:ours?|rep|repro\w*|repl(?:ic\w*)?|re-?(?:implement\w*|run)|this (?:work|study|paper))\b"
)
_VERBS = ("report", "found", "obtain", "achiev", "claim", "observ", "estimat", "show")
_THEY_REPORT = re.compile(
    rf"{_OTHER_WORK}[^.;]{{0,40}}?\b(?:{'|'.join(_VERBS)})"
    rf"|\b(?:reported|published|obtained|found) (?:in|by) (?:the )?{_OTHER_WORK}"
)
_OWN_VOICE = re.compile(r"(?i)\b(?:we|ours?|here|this (?:work|study|paper)|while|whereas|but)\b")


def quoting_marks_in(legend: str) -> frozenset[str]:
    """The `†` of `† taken from the original paper`."""
    text = regular(legend)
    marks = list(_MARK.finditer(text))
    ends = [mark.start() for mark in marks[1:]] + [len(text)] * bool(marks)
    clauses = (
        (mark[0], re.split(r"(?<!al)\. |;", text[mark.end() : end])[0]) for mark, end in zip(marks, ends, strict=True)
    )
    return frozenset(mark for mark, clause in clauses if _TAKEN.search(clause) and not _REDONE.search(clause))


def quoting_headers(cells: Iterable[Cell]) -> frozenset[str]:
    """Headers such as `Original`, where another such as `Reproduced` stands against them on the same axis."""
    theirs: set[str] = set()
    for axis in zip(*((cell.row, cell.column) for cell in cells), strict=True):
        headers = {header for path in axis for header in path}
        if ours := {header for header in headers if _NAMES_OURS.search(header)}:
            theirs.update(filter(_NAMES_THEIRS.search, headers - ours))
    return frozenset(theirs)


def is_quoted_cell(cell: Cell, marks: Collection[str], headers: Collection[str]) -> bool:
    labels = (*cell.row, *cell.column)
    if marks and any(mark in marks for mark in _MARK.findall(regular(" ".join((*labels, cell.text))))):
        return True
    return bool(headers) and any(label in headers for label in labels) and not any(map(_NAMES_OURS.search, labels))


def is_quoted_after(before: str) -> bool:
    """Whether the sentence so far says what others found, and has not come back to its own work."""
    said = _THEY_REPORT.search(before) if any(verb in before for verb in (*_VERBS, "published")) else None
    return said is not None and not _OWN_VOICE.search(before, said.start())
