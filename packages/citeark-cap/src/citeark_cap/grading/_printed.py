"""The printed value as it is graded, and whether `printed`, which people see, shows that value and its bound."""

import re
from decimal import Decimal
from functools import lru_cache

from attrs import define

from citeark_cap.content import Comparator, Measurement, Quantity
from citeark_cap.grading._numbers import last_digit
from citeark_cap.grading._scale import PERCENT_UNITS

_ONE_SPELLING = str.maketrans(
    "０１２３４５６７８９．，−–—‐‑‒﹣－˗➖≤≪⩽≦≲＜≥≫⩾≧≳＞x*∗⋅∙✕E", "0123456789.,----------<<<<<<>>>>>>×××··×e"
)
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", "⁺+^{}() \u00a0\u2009\u202f")
_FIRST_DIGIT = re.compile(r"\.?[0-9]")
_NOTATIONS = tuple(
    re.compile(
        rf"(?P<whole>[1-9][0-9]{{0,2}}(?P<group>[{group}\s'’])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*(?![0-9])|[0-9]*)"
        rf"(?:(?!·10[\^⁻¹²³⁴-⁹])[{mark}.·]\s?(?P<fraction>[0-9]+))?"
    )
    for group, mark in ((",", ""), (".", ","))
)
_POWER = re.compile(r"(?:[×·]10|(?<=[0-9])e)(-?[0-9]{1,6})")
_LONGEST = 300
REMEMBERED = 2**14
"""Papers print few digits, so many numbers have far fewer values. What follows from a value alone is derived once."""
_HUNDREDTH, _ONE, _HUNDRED = Decimal("0.01"), Decimal(1), Decimal(100)


@define(eq=False)
class Printed:
    """A reported number, or one of its parts. Those that are printed alike share one, so it is never changed."""

    value: Decimal
    unit: Decimal
    """Of its last digit."""
    comparator: Comparator | None
    quantity: Quantity
    whole: Decimal
    has_two_digits: bool
    """Two or more significant ones."""


def whole_of(measurement: Measurement, printed: Decimal) -> Decimal:
    """What a share would be if it were all."""
    return _whole(printed, measurement.unit in PERCENT_UNITS)


def _whole(printed: Decimal, is_percent: bool) -> Decimal:
    return _HUNDRED if printed > _ONE or is_percent else _ONE


def printed_unit(text: str, quantity: Quantity, has_unit: bool) -> Decimal:
    """One unit of the last digit. But an accuracy of `1` is not 0.6 rounded, nor a p-value of `0` 0.4."""
    if text in ("0", "1") and quantity in ("proportion", "p_value") and not has_unit:
        return _HUNDREDTH
    return last_digit(text)


def bare_range(measurement: Measurement, printed: Decimal) -> list[Decimal] | None:
    """The ends, ascending, of a cell such as `1.3–20`, whose value is its first end. `0.0 (0.0–0.4)` is none."""
    if not measurement.interval or Decimal(measurement.interval[0]) != printed:
        return None
    return (
        None if "(" in measurement.printed or "[" in measurement.printed else sorted(map(Decimal, measurement.interval))
    )


def printed_value(measurement: Measurement, quantity: Quantity) -> Printed:
    unit = measurement.unit
    return _printed(measurement.value, measurement.comparator, quantity, bool(unit), unit in PERCENT_UNITS)


@lru_cache(maxsize=REMEMBERED)
def _printed(text: str, comparator: Comparator | None, quantity: Quantity, has_unit: bool, is_percent: bool) -> Printed:
    value, unit = Decimal(text), printed_unit(text, quantity, has_unit)
    kind = "other" if quantity == "p_value" and is_percent else quantity
    has_two_digits = value.adjusted() > unit.adjusted() and bool(value)
    return Printed(value, unit, comparator, kind, _whole(value, is_percent), has_two_digits)


def printed_part(number: Printed, text: str, quantity: Quantity) -> Printed:
    value, unit = Decimal(text), last_digit(text)
    return Printed(value, unit, None, quantity, number.whole, value.adjusted() > unit.adjusted() and bool(value))


def _shows_digits(text: str, digits: str, exponent: int | None) -> bool:
    for notation in _NOTATIONS:
        match = notation.match(text)
        assert match  # Every piece is optional.
        whole = re.sub("[^0-9]", "", match["whole"]).lstrip("0") or "0"
        shown = f"{whole}.{match['fraction']}" if match["fraction"] else whole
        rest = "0" + text[match.end() :].translate(_LOWERED)
        if shown == "10" and digits == "1" and exponent is not None:
            rest, shown = f"0e{rest[1:]}", "1"
        # A spread or a range may stand between a number and the power that they share.
        power = _POWER.match(rest, 1) or (None if exponent is None else _POWER.search(rest))
        if shown == digits and (power and int(power[1])) == exponent:
            return True
    return False


def shows_value(measurement: Measurement) -> bool:
    """Whether the first number in `printed` has the value's sign, digits and power of ten, and its bound."""
    bound = (measurement.comparator or "~")[0].strip("~")
    if not bound and measurement.printed.removesuffix("%") == measurement.value:
        return True
    text = measurement.printed[:_LONGEST].translate(_ONE_SPELLING)
    first = _FIRST_DIGIT.search(text)
    if first is None:  # A number in words.
        return True
    before = text[: first.start()]
    digits, _, exponent = measurement.value.lower().partition("e")
    return (
        ("-" in before) == digits.startswith("-")
        and "".join(sign for sign in "<>" if sign in before) == bound
        and _shows_digits(text[first.start() :], digits.lstrip("-"), int(exponent) if exponent else None)
    )
