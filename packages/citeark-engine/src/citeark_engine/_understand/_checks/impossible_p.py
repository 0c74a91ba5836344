"""Finds a p-value that no probability can be."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from citeark_cap.content import Finding, Measurement
from citeark_engine._numbers import names_p_value
from citeark_engine._understand._checks.reported import Reported, Sentence, ask, where

# A letter p is also a dimension, a pressure and an exponent, so a test or an effect must stand before it.
_P_OF_A_TEST = re.compile(
    r"(?:(?:\b(?:[tFrzZUb]|[OHR]R|CI)|[βχ]\S?)(?: ?\([^()]*\))? ?[=:<>] ?[-−]?\.?[0-9][^=]{0,30}[,;] ?[pP]"
    r"|\b[pP][- ]values?(?: of| was)?) ?=? ?$"
)
# Or it is an aside, in a sentence about a test's outcome.
_ASIDE = re.compile(r"(?:\(|[,;] )[pP] ?=? ?$")
_OUTCOME = re.compile(r"(?i)significan|\bdiffer(?:ed|ences?)\b|\bassociat|\bcorrelat|\bCI\b")


def is_impossible(p: Measurement) -> bool:
    value = Decimal(p.value)
    return not 0 <= value <= 1 or (p.comparator, value) in (("<", Decimal(0)), (">", Decimal(1)))


def check_impossible_p(reported: Reported) -> Iterator[Finding]:
    for sentence in reported.sentences:
        for number in sentence.numbers:
            if not number.unit and is_impossible(number) and _is_a_p_value(sentence, number):
                yield _finding(number)
    for grid in reported.grids:
        cells = [cell for row in grid.rows for cell in row if cell.column]
        are_p = Counter(c.column for c in cells if c.quantity == "p_value" and names_p_value(c.column[-1]))
        wrong = [cell for cell in cells if are_p[cell.column] and is_impossible(cell) and not (cell.unit or cell.flags)]
        # The other rows show that the column holds p-values at all.
        counts = Counter(cell.column for cell in wrong)
        firsts = {cell.column: cell for cell in reversed(wrong) if "." in cell.value}
        yield from (_finding(cell) for column, cell in firsts.items() if are_p[column] >= 3 * counts[column])


def _is_a_p_value(sentence: Sentence, number: Measurement) -> bool:
    before = sentence.before(number)[-70:]
    # A norm or a power is a small number with one decimal, but has no interval.
    is_no_setting = "." in number.value and ("CI" in before or not re.fullmatch(r"[0-9]+\.[0-9]", number.value))
    is_aside = is_no_setting and _ASIDE.search(before) and sentence.after(number)[:1] in ").,;"
    return bool(_P_OF_A_TEST.search(before) or (is_aside and _OUTCOME.search(sentence.text)))


def _finding(p: Measurement) -> Finding:
    question = (
        f"{where(p)} gives p {p.comparator or '='} {p.value}, but a p-value lies between 0 and 1. Is it misprinted?"
    )
    return ask("impossible_p", question, p)
