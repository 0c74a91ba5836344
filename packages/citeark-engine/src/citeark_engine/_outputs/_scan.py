"""Finds every number in a stretch of text, and tells which of them belong together: `0.5 ± 0.1`, `0.5 [0.3, 0.7]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citeark_engine._outputs._text import Text
from citeark_engine._outputs._values import (
    NUMBER,
    PADDED_EXPONENT,
    PLUS_MINUS,
    UNIT,
    Notation,
    Number,
    Role,
    notation_shown,
    whole_number_at,
)

# Scripts that are written without spaces, such as Chinese, set a number right against its name.
_LETTER = r"A-Za-zµÀ-ÖØ-öø-ԯ"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_TOKEN = re.compile(
    rf"""(?![ ])(?:
    \\(?:multi(?:column|row)|c(?:mid)?(?:rule|line))(?:\(\w*\))?\{{[-0-9]+\}} | \\[A-Za-z]+ | &\#\w+;
    | \^[0-9](?![.0-9]) | [\^_]\{{[0-9]+(?:[-,–][0-9]+)*\}} | -?[0-9.]+(?:pt|e[mx]|\\(?:text|line|column)width)\b
    | (?:https?|ftp|file)://\S+ | [A-Za-z]:\\[A-Za-z]\w*\\\S+
    | 10\.[0-9]{{4,5}}/[A-Za-z]\S+ | cuda:[0-9] | [Vv]ersion:?[ ][0-9][\w.-]*
    | {_MONTH}\.?[ ]{{1,2}}[0-9]{{1,2}},?[ ](?:[0-9:]{{8}}[ ])?(?:19|20)[0-9]{{2}}(?![.,]?[0-9])
    | [{_LETTER}][{_LETTER}_]{{2,}}+-(?P<dashed>[0-9]++\.[0-9]{{2,}}+)(?=%?(?:[,;]|\s*$|\s+[{_LETTER}]))
    | _*+[{_LETTER}][{_LETTER}0-9_]*+(?:[-.@][{_LETTER}0-9_]++)*+(?:\[[0-9]+\])?
    | [0-9]{{4}}[-/][0-9]{{1,2}}[-/][0-9]{{1,2}}T? | [0-9]{{1,2}}[-/][0-9]{{1,2}}[-/][0-9]{{4}}
    | [0-9]{{1,2}}[ ]{_MONTH},?[ ](?:19|20)[0-9]{{2}}(?![.,]?[0-9])
    | [0-9]{{1,2}}(?::[0-9]{{2}}){{2}}(?:[.,][0-9]+)? | [0-9]{{2}}:[0-9]{{2}}(?![.,]?[0-9])
    | \[(?:[0-9]+,|,[0-9]+|\[[0-9]+\])\] | \+/?-
    | (?P<number>(?:(?![-+−–‐‑])|(?<![0-9%A-Za-z])(?<![0-9]-))(?:{PADDED_EXPONENT}|{NUMBER}))
      (?P<tail>(?:(?:\.?[{_LETTER}_]|[0-9])[{_LETTER}0-9_.]*+)?)
    )""",
    re.VERBOSE,
)
_DIGIT = re.compile("[0-9]")
_ITEM = re.compile(r"[^,]+")
_ATTACHED = re.compile(rf"(?:{UNIT})\.?|_*")
_DECIMAL_COMMA = re.compile(r"[-+−]?(?:0,|.*,[0-9]{2})")
_MARKUP = r"(?:\\(?:textbf|mathbf|small|scriptsize|footnotesize|sym|d?dag(?:ger)?|[,;! ])|[\s$*^_{}†‡]|\\\*)*+"
_AFTER = rf"(?: ?\\?%| ?{UNIT}\b)?{_MARKUP}"
_TO_SPREAD = re.compile(rf"{_AFTER}\(?{_MARKUP}{PLUS_MINUS}{_MARKUP}")
_TO_BRACKET = re.compile(
    rf"{_AFTER}[(\[]{_MARKUP}(?:(?:SD|SE|SEM|sd|se|std|s\.[de]\.|CI|IQR)[ :=]*)?(?:{PLUS_MINUS} ?)?"
)
_CLOSED = re.compile(rf"{_AFTER}[)\]]")
_OPENED = re.compile(r"(?<![\w\[])[(\[] *\$?\Z|\b(?:CI|CrI|HDI|IQR|[Ii]nterval)[\s:=(\[]*\Z")
_TO_END = re.compile(rf"{_AFTER}[,;]\s*\$?")
_TO_RANGE = re.compile(rf"{_AFTER}(?:[-–—]{{1,2}}|to|~)\s*\$?")
_AT_MOST = r"(?:<=?|≤|\\leq?)"
_AROUND_A_NAME = re.compile(rf"{_AFTER}{_AT_MOST}\s*\\?[^\W\d][^<≤]{{0,30}}?{_AT_MOST}\s*")
_TO_ITEM = re.compile(r"\.?%?['\"]?\s*[,;]?\s*['\"]?")
_IN_A_LIST = re.compile(r"[\[(]\s*\Z|\[[0-9]+\]\s+\Z")


class Cell(NamedTuple):
    """A number, or one with its spread or interval, or the two ends of an interval."""

    numbers: list[Number]
    roles: list[Role]

    @property
    def start(self) -> int:
        return self.numbers[0].start

    @property
    def end(self) -> int:
        return self.numbers[-1].end


def numbers_in(source: Text, start: int, end: int, usual: Notation | None = "point") -> Iterator[Number]:
    """Not the digits of words, dates, times, versions and addresses."""
    text = source.text
    if not _DIGIT.search(text, start, end):
        return
    for token in _TOKEN.finditer(text, start, end):
        if token.lastgroup is None:
            continue
        group = "dashed" if token["dashed"] else "number"
        written, tail, first = token[group], token["tail"], token.start(group)
        is_minus_last = token.end() == end - 1 and text[end - 1] == "-"  # As in accounts, or an open range.
        if is_minus_last or (tail and _DIGIT.search(tail)):
            continue
        if tail and not _ATTACHED.fullmatch(tail) and not ("." in written and tail.rstrip(".").isalpha()):
            continue
        is_list = "," in written and _is_list(written, text[max(start, first - 3) : first], usual)
        spans = (item.span() for item in _ITEM.finditer(text, *token.span(group))) if is_list else [token.span(group)]
        for span in spans:
            if number := whole_number_at(source, *span, usual, limits=(start, end)):
                yield number


def _is_list(written: str, before: str, usual: Notation | None) -> bool:
    """Whether commas part numbers, as in `3,4`, `0.5,0.6` and `F(2,613)`, and are no part of one."""
    if "{,}" in written or "\\," in written:
        return False
    if before.endswith(("F(", "F (")):
        return True
    if notation_shown(written) == "comma":
        is_pair = before.endswith(("(", "[")) and not written.startswith("0,")
        return usual != "comma" and (is_pair or not _DECIMAL_COMMA.match(written))
    return not re.fullmatch(r"[^,0]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?", written)


def cells_in(source: Text, start: int, end: int, usual: Notation | None = "point") -> list[Cell]:
    numbers = list(numbers_in(source, start, end, usual))
    if len(numbers) < 2:
        return [Cell(numbers, ["value"])] if numbers else []
    text, cells, i = source.text, [], 0

    def between(pattern: re.Pattern[str], left: int) -> bool:
        return left + 1 < len(numbers) and bool(pattern.fullmatch(text, numbers[left].end, numbers[left + 1].start))

    def is_closed(last: int) -> bool:
        return bool(_CLOSED.match(text, numbers[last].end, end))

    def follows(pattern: re.Pattern[str], first: int) -> bool:
        return bool(pattern.search(text, max(start, numbers[first].start - 20), numbers[first].start))

    def is_interval(low: int) -> bool:
        is_bracketed = between(_TO_END, low) and follows(_OPENED, low) and is_closed(low + 1)
        is_written = is_bracketed or between(_TO_RANGE, low) or between(_AROUND_A_NAME, low)
        return is_written and float(numbers[low].value or 0) <= float(numbers[low + 1].value or 0)

    while i < len(numbers):
        roles: list[Role] = ["value"]
        if between(_TO_SPREAD, i):
            roles = ["value", "spread"]
        elif between(_TO_BRACKET, i) and (is_interval(i + 1) or (between(_TO_END, i + 1) and is_closed(i + 2))):
            roles = ["value", "low", "high"]
        elif between(_TO_BRACKET, i) and is_closed(i + 1):
            is_share = numbers[i + 1].percent and not numbers[i].percent
            roles = ["value", "value" if is_share else "spread"]
        elif is_interval(i):
            roles = ["low", "high"]
            numbers[i + 1] = numbers[i + 1]._replace(bound="")
        elif between(_TO_ITEM, i) and follows(_IN_A_LIST, i):
            while between(_TO_ITEM, i):
                cells.append(Cell([numbers[i]], ["item"]))
                i += 1
            roles = ["item"]
        cells.append(Cell(numbers[i : i + len(roles)], roles))
        i += len(roles)
    return cells
