"""A displayed formula reports something only where its right side is all numbers, as a matrix of estimates is."""

import re
from collections.abc import Iterator

from citeark_engine._document import UNREADABLE
from citeark_engine._numbers import PrintedNumber, read_numbers, regular
from citeark_engine._tables._texts import TALL_BRACKETS, with_decimals_whole
from citeark_engine._understand._sentences import sentence_spans
from citeark_engine._understand._settings import leads_to_a_choice

ONLY_NUMBERS = re.compile(rf"[-−–±%0-9.,;|()\[\]\s{UNREADABLE}{TALL_BRACKETS}]+")

_TEX_LAYOUT = re.compile(
    r"\\(?:begin ?\{array\} ?|begin ?|end ?)\{[\w*|]+\}(?:\{[lcr| ]+\}|\[[lcr]\])?|\\\\(?: ?\[[0-9.]+[a-z]{2}\])?"
    r"|\\(?:left|right|q?quad|hline|[,;])|[&\n]|\\(?:tag|label)\{[^{}]*\}"
)
_TEX_SEPARATOR = re.compile(r"(?<=[0-9])(?:\\,|\{(,)\})(?=[0-9])")
_NEXT_NAME = re.compile(rf"(?<=[)\] {TALL_BRACKETS}])[,;]\s+[^\s\d]\S* *$")
_EQUATION_NUMBER = re.compile(r"(?<= )\((?:[A-Z]\.?)?[0-9]{1,3}(?:\.[0-9]+)?[a-z]?\)$")
_LONE_UNREADABLE = re.compile(rf"(?<!\S){UNREADABLE}(?!\S)(?! \.?[0-9])")
_TALL_BRACKET = re.compile(f"[{TALL_BRACKETS}]")
# Only a thin space, which `regular` makes a plain one, stands between thousands here.
_BETWEEN_ENTRIES = re.compile(r"(?<=[0-9%])[ ;](?= *[-−–]?\.?[0-9])")
_NAMES_COUNTS = re.compile(r"(?i)\b(?:confusion|contingency|count(?:s|ed)?|frequenc\w+|cross-?tab\w*|observed)\b")


def with_whole_numbers(formula: str) -> str:
    r"""TeX's `1\,204`, `1{,}204` and `0.000\,12` as they are printed."""
    return with_decimals_whole(_TEX_SEPARATOR.sub(lambda separator: separator[1] or "\u2009", formula))


def displayed_numbers(formula: str, lead_in: str, decimal_comma: bool) -> Iterator[tuple[PrintedNumber, bool]]:
    """Each with whether it is a setting. `lead_in` is the paragraph before the formula."""
    shown = _TEX_LAYOUT.sub(_blank, formula)
    if "\\end" in formula or _TALL_BRACKET.search(formula):  # After a lone value, a bracket holds its error.
        shown = _EQUATION_NUMBER.sub("", shown.rstrip())
    start = 0
    for index, side in enumerate(shown.split("=")):
        # Several may stand on one line, each after a comma and its name.
        entries = _NEXT_NAME.sub("", side)
        if (index or "=" not in shown) and ONLY_NUMBERS.fullmatch(entries):
            yield from _entries(" " * start + entries, lead_in, decimal_comma)
        start += len(side) + 1


def _blank(markup: re.Match[str]) -> str:
    return " " * len(markup[0])


def _entries(text: str, lead_in: str, decimal_comma: bool) -> Iterator[tuple[PrintedNumber, bool]]:
    text = _TALL_BRACKET.sub(" ", text)
    text, gaps = _BETWEEN_ENTRIES.subn(";", _LONE_UNREADABLE.sub(" ", text))
    numbers = read_numbers(regular(text), decimal_comma=decimal_comma, in_cell=False)
    # A fraction or a binomial coefficient has two numbers, and a list has commas.
    is_matrix = gaps > 1 and len(numbers) > 3
    sentence = "".join(lead_in[a:b] for a, b in sentence_spans(lead_in)[-1:])
    names_counts = _NAMES_COUNTS.search(sentence) is not None
    if not all(number.is_integer for number in numbers):
        # Among estimates, a 0 or a 1 is there by definition.
        numbers = [n for n in numbers if not n.is_integer or (is_matrix and n.value not in ("0", "1", "-1"))]
    elif not (is_matrix and _may_be_counts([int(number.value) for number in numbers], names_counts)):
        return
    is_setting = not names_counts and leads_to_a_choice(sentence)
    yield from ((number, is_setting) for number in numbers)


def _may_be_counts(entries: list[int], are_called_so: bool) -> bool:
    """Identities, designs, contrasts and worked examples have small entries, or negative ones."""
    return min(entries) >= 0 and max(entries) >= (2 if are_called_so else 10)
