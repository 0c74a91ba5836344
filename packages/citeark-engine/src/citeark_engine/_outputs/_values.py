"""What every reader gives: numbers with the labels that stand around them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from citeark_cap.grading import parse_number, read_sample
from citeark_engine._outputs._text import Text

Notation = Literal["point", "comma"]
LabelRole = Literal["name", "field", "number", "heading", "echo", "after"]
Role = Literal["value", "spread", "low", "high", "index", "item"]

_DECORATION = " \t\n%*#>=-–—_~[|:,;.\"'•✓✔"
PLAIN_NUMBER = r"[-+−]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+−]?[0-9]{1,3})?"
_POWER = r"[ ]?(?:[×x·]|\\times|\\cdot)[ ]?10(?:\^\{[-+−]?[0-9]+\}|\^[-+−]?[0-9]+|⁻?[⁰¹²³⁴-⁹]+)"
_GROUP = r"(?:[.,]|\{,\})[0-9]++|(?:[\xa0\u202f\u2009']|\\,)[0-9]{3}"
_EXPONENT = r"[eED][-+−]?[0-9]{1,3}|\.e[-+][0-9]{1,3}"
NUMBER = rf"(?:[-+−–‐‑]|\$-\$)?(?:[0-9]++(?:{_GROUP})*+|\.[0-9]++)(?:{_EXPONENT}|{_POWER})?+"
NOT_A_NUMBER = r"(?:-?(?:nan|NaN|NAN|inf|Inf|Infinity)|NA|N/A|None|null)"
CEILING = rf"<[ ]?{PLAIN_NUMBER}"
PADDED_EXPONENT = r"-?[0-9](?:\.[0-9]*)?[ ]*e[-+][ ]*[0-9]{1,3}"
"""NumPy prints `1.e-05`, and a tibble lines up its exponents: `3   e- 1`."""
PLUS_MINUS = r"(?:±|\+/?-|\$?\\pm\$?)"
UNIT = r"(?:[mµμun]?s|secs?|seconds?|mins?|minutes?|h|hours?|[KkMG]i?B|dB|[x×kKMB])"
PERCENT = re.compile(r"[ \xa0\u202f]?\\?%")
_UNIT_AFTER = re.compile(rf" ?({UNIT})(?![\w:=/]| *[:=])")
POSITIONS = ("[]", "[.]")
"""The keys of places in a list: one that holds the number's name, and one that the name holds."""
FRAME_INDEX = "[index]"
"""The key of a row's number in a data frame. It names the row only where a recipe says so."""
NUMBERED_KEY = "[key]"
"""The key of a whole number that is a key in JSON. It names a row, or is the index of a filtered data frame."""
SECTION = "section"
"""The key of a document's heading, a sheet's name or a comment in echoed code."""
COMMAND = "command"
"""The key of the echoed command, or the notebook's expression, that printed the number."""
ROW_ABOVE = "[row above]"
"""The key of a row with a name and no values. It heads the rows below, or is a row whose values are missing."""

_NOT_A_NUMBER = re.compile(NOT_A_NUMBER)
_BEFORE, _AFTER = frozenset(["", *" \t=:(["]), re.compile(r"[\n\t)\];%]|,? *+(?![×x·*$\\e0-9])(?<=[ ,])|$")
_BARE_POWER = re.compile(r"[0-9]{1,2}(?:(?:\^[{(]?|\*\*)[-−]?[0-9]|⁻?[⁰¹²³⁴-⁹])|(?<=[0-9]\^)|(?<=[0-9]\*\*)")
"""At the base or at the exponent of `2^14`."""
_PLAIN = re.compile(r"-?[0-9]{0,40}\.?[0-9]{1,40}")
_MAY_BE_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_BOUND = re.compile(r"(?<![-=<>|%])(?:\$?(?P<sign>[<>≤≥])=?\$?|\\text(?P<word>less|greater)(?:\{\})?) {0,3}\Z")
_STARS = re.compile(
    r"(?:[ $]?(?:\^|\\sym|\\textsuperscript)?\{?| {2,4})((?:\\?\*){1,4}|∗{1,4})(?![\w*]| [0-9]+\b(?!\.))"
)
_parsed = lru_cache(maxsize=2**15)(parse_number)
_STYLE = r"\\(?:text|math|bf|it|em|bm|bold|underline|uline|cellcolor|color|num|hl|best|small)[a-z]*"
_MARKUP = rf"(?:{_STYLE}(?:\{{[a-z!][a-z!0-9]*\}})?|</?[a-z]+>|\$(?!-\$)|[\s*_{{}}`'\"])*+"
_SPREAD = rf"(?:[_^]?{_MARKUP}{PLUS_MINUS}|[(\[])"
_CELL = re.compile(
    rf"{_MARKUP}(?:\$?<\$? ?)?"
    rf"(?P<number>(?:[-+−]?[1-9][0-9]{{0,2}}(?: [0-9]{{3}})+(?:[.,][0-9]+)?|{PADDED_EXPONENT}|{NUMBER}))"
    rf"(?: ?{UNIT}\b|[ \xa0\u202f]?\\?%)?"
    rf"(?:[\s$*∗}}]*+(?:\\[a-z]+[\s{{$]*+)??{_SPREAD}.*"
    rf"|(?:\^\{{?[*a-z]+|[†‡^∗+]|\\(?:sym|d?dag(?:ger)?)| ?\.(?![0-9])|{_MARKUP})*+)"
)
_MISSING = re.compile(
    r"[\s$*\"]*(?:-?nan|-?inf|<?n/?a>?|#n/a|none|null|[-–—.…?]+|[<>] ?[-0-9.e]+|#[a-z/0]+[!?])[\s$*\"]*", re.IGNORECASE
)
_PERCENTILES = re.compile(r"(?:(?<![^\t])[0-9.]{1,5}\\?%\t){1,20}(?=max\b)|(?<=std\tmin)(?:\t[0-9.]+\\?%)+")


class Label(NamedTuple):
    """Text that may name a number.

    A `name` is part of the number's name: a key, a column header, the words before a colon. A `field` is text of
    the same record, such as a row's first cell, and a `number` is a number of that record; `key` is what they are
    called. A `heading` stands on a line above. An `echo` is a setting that the program printed earlier: it names
    nothing, and can only raise a doubt. An `after` holds the words that follow a number in prose.
    """

    text: str
    role: LabelRole = "name"
    key: str = ""
    source: Text | None = None
    start: int = 0
    length: int = 0
    """In the source, where escapes make it differ from that of `text`."""

    def span(self) -> tuple[int, int] | None:
        end = self.start + (self.length or len(self.text))
        return self.source.span(self.start, end) if self.source and self.text else None


class Number(NamedTuple):
    """`notation` is None where it cannot be told whether a comma or a point marks the decimals."""

    text: str
    source: Text
    start: int
    notation: Notation | None = "point"
    percent: bool = False
    unit: str = ""
    stars: int = 0
    """The asterisks after it."""
    bound: Literal["", "<", ">"] = ""
    """The sign before it, as in `< 2e-16`. It is no part of `text`."""

    @property
    def is_bound(self) -> bool:
        return bool(self.bound)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def value(self) -> str | None:
        """None for `nan` and its kin, which are kept so that no other number is read in their place."""
        return _parsed(self.text, self.notation or "point")

    def overlaps(self, other: "Number") -> bool:
        return self.start < other.end and other.start < self.end

    def span(self) -> tuple[int, int]:
        return self.source.span(self.start, self.start + len(self.text))


class Place(NamedTuple):
    """Where a number stands among the others of its file."""

    line: int = 0
    """The row. A wrapped table's continuation, and a standard error under its coefficient, keep the first line."""
    column: int = 0
    """In a table, counting empty cells. Elsewhere, the position among the line's numbers."""
    part: int = 0
    """Within one cell: `0.5 (0.1)` gives 0 and 1."""
    block: int = 0
    """The table, document or paragraph."""
    shape: str = ""
    """The row's label, or the line's words without its numbers: the same in another turn of a loop."""


class Output(NamedTuple):
    """A number with its labels, outermost first. The last label is its own name, or the words before it."""

    number: Number
    labels: tuple[Label, ...]
    place: Place = Place()
    role: Role = "value"
    is_named: bool = True
    """A key, a header or `name: value` gives the last label to this number alone. Else labels only stand near it."""

    @property
    def name(self) -> str:
        shown = [label.text for label in self.labels if label.role in ("name", "field")]
        return " / ".join(" ".join(text.split()) for text in shown)


def label_at(source: Text, start: int, end: int, role: LabelRole = "name", key: str = "") -> Label:
    text = source.text[start:end]
    return Label(text.strip(), role, key, source, start + len(text) - len(text.lstrip()))


def unwrapped(upper: Label, lower: Label) -> Label:
    """A cell that goes on in the next line. It keeps the place of its first line, and is never read as a number."""
    if not lower.text:
        return upper
    return upper._replace(text=f"{upper.text} {lower.text}".strip(), length=upper.length or len(upper.text))


def notation_shown(text: str) -> Notation | None:
    """The decimal mark that a number proves to be in use: `0,75` does, `1,234` and `12` do not."""
    point, comma = _parsed(text, "point"), _parsed(text, "comma")
    return None if bool(point) == bool(comma) else "point" if point else "comma"


def number_at(
    source: Text, start: int, end: int, usual: Notation | None = "point", limits: tuple[int, int] | None = None
) -> Number | None:
    """The number in this range. `usual` is the decimal mark of its neighbours, which settles `1,234`.

    Its unit, stars and sign of a bound are sought within `limits`, the range of its cell.
    """
    line = source.text
    text = line[start:end]
    notation: Notation | None = "point"
    if not text.isdigit() or not text.isascii():
        notation = notation_shown(text)
        if notation is None:
            if not _parsed(text, "point"):
                return Number(text, source, start) if _NOT_A_NUMBER.fullmatch(text) else None
            notation = usual if "," in text or "." in text else "point"
    if not source.is_unbroken(start, end) or line[start - 1 : start] == "\ufffd":  # That may have been a minus.
        return None
    first, last = limits or (0, len(line))
    if start == first and end == last:
        return Number(text, source, start, notation)
    unit, percent = _UNIT_AFTER.match(line, end, last), PERCENT.match(line, end, last)
    stars = _STARS.match(line, percent.end() if percent else end, last)
    is_emphasis = stars and line.count("*", first, start) and re.search(r"(?<!\S)\*+[^\s*][^*]*\Z", line[first:end])
    sign = _BOUND.search(line, max(first, start - 16), start)
    return Number(
        text,
        source,
        start,
        notation,
        bool(percent),
        unit[1] if unit else "",
        len(stars[1].replace("\\", "")) if stars and not is_emphasis else 0,
        "" if not sign else "<" if sign["sign"] in ("<", "≤") or sign["word"] == "less" else ">",
    )


def whole_number_at(
    source: Text, start: int, end: int, usual: Notation | None = "point", limits: tuple[int, int] | None = None
) -> Number | None:
    """`number_at`, if that is a whole number with its sign by the verifier's rule, which decides in the end."""
    number, line = number_at(source, start, end, usual, limits), source.text
    if number is None or number.notation is None or not number.text[-1].isdigit():
        return number
    if number.notation == "point" and line[start - 1 : start] in _BEFORE and _AFTER.match(line, end):
        return number
    if _BARE_POWER.match(line, start):
        return None
    before, after = line[max(start - 16, 0) : start].encode(), line[end : end + 16].encode()
    span = len(before), len(before) + len(number.text.encode())
    is_whole = read_sample(before + number.text.encode() + after, span, attempt="", blob="", notation=number.notation)
    return number if is_whole else None


def cell_number(cell: Label, usual: Notation | None = "point") -> Number | None:
    """The main number of a cell that holds nothing else: `0.82`, `**82.1 ± 0.3**`, `92.3 (1.2)`, `\\textbf{5}`."""
    text, _, _, source, start, length = cell
    if source and not length and _PLAIN.fullmatch(text) and source.is_unbroken(start, start + len(text)):
        return Number(text, source, start, usual if usual != "point" and _MAY_BE_GROUPED.fullmatch(text) else "point")
    if cell.source and _NOT_A_NUMBER.fullmatch(cell.text):
        return Number(cell.text, cell.source, cell.start)
    found = _CELL.fullmatch(cell.text) if len(cell.text) < 200 else None
    if found is None or cell.source is None or cell.length not in (0, len(cell.text)):
        return None
    start, end = found.span("number")
    return whole_number_at(
        cell.source, cell.start + start, cell.start + end, usual, (cell.start, cell.start + len(cell.text))
    )


def is_missing(text: str) -> bool:
    """A placeholder where a number would stand."""
    return _MISSING.fullmatch(text) is not None


def is_value(text: str) -> bool:
    return len(text) < 200 and (_CELL.fullmatch(text) is not None or is_missing(text))


def holds_values(texts: Sequence[str]) -> bool:
    """The dots for the columns that pandas leaves out, and the percentiles of `describe`, stand in headers too."""
    named = _PERCENTILES.sub("", "\t".join(text for text in texts if text != "..."))
    return any(map(is_value, named.split("\t"))) or set(texts) == {"..."}


def trimmed_label(line: Text, start: int, end: int) -> Label:
    """Without the marks that decorate it."""
    text = line.text[start:end]
    kept = text.lstrip(_DECORATION + ")")
    start += len(text) - len(kept)
    kept = kept.rstrip(_DECORATION.replace("%", "") + "(]")
    if kept.startswith("(") and ")" not in kept:
        kept, start = kept[1:], start + 1
    return Label(kept, "name", "", line, start)
