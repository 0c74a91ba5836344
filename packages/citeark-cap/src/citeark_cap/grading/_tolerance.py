"""How far from the printed value another seed, or the user's word, lets a value lie."""

from decimal import Decimal
from functools import lru_cache
from typing import Literal

from attrs import define

from citeark_cap.content import Tolerance
from citeark_cap.grading._numbers import ARITHMETIC, HALF, add, divide, multiply, subtract
from citeark_cap.grading._observed import Observed
from citeark_cap.grading._printed import REMEMBERED, Printed
from citeark_cap.grading._statistics import deviation, prediction_width, spread_ratio, student_t

Span = tuple[Decimal, Decimal]
Basis = Literal["recipe", "paper_spread", "prediction_interval", "default"]

_SHARE_OF_DISTANCE, _SHARE_OF_SIZE = Decimal("0.05"), Decimal("0.02")
# Few runs give a wide interval. That is a reason to withhold `differs`, and none to grant `close`.
_LARGEST_T = Decimal(3)
# The paper's spread is itself from few runs, and says nothing of how many.
_NEAR_SPREADS, _FAR_SPREADS = 2, 5


@define
class Leeway:
    basis: Basis
    near: Span
    """What is `close`."""
    far: Span | None = None
    """Where an estimate of the noise cannot tell: what is outside `near`, and inside this, does not differ."""


def _around(value: Decimal, width: Decimal) -> Span:
    return subtract(value, width), add(value, width)


def _by_factor(printed: Printed, factor: Decimal) -> Span:
    low, high = _around(printed.value, multiply(printed.unit, HALF))
    return divide(max(low, Decimal(0)), factor), multiply(high, factor)


def stated(printed: Printed, tolerance: Tolerance | None) -> Leeway | None:
    if tolerance is None or (tolerance.absolute is None and tolerance.relative is None):
        return None
    relative = multiply(Decimal(tolerance.relative or 0), printed.value.copy_abs())
    return Leeway("recipe", _around(printed.value, max(Decimal(tolerance.absolute or 0), relative)))


def varies(printed: Printed, seen: Observed) -> bool:
    """Whether the runs differ by more than the order of their additions would explain."""
    gap = subtract(max(seen.values), min(seen.values))
    return multiply(gap, 100) > min(printed.unit, seen.value.copy_abs())


def of_repeats(printed: Printed, seen: Observed) -> Leeway:
    """The prediction interval of one more run. P-values vary by factors, so theirs is taken of logarithms."""
    by_factor = printed.quantity == "p_value" and min(seen.values) > 0
    count, spread = (
        len(seen.values),
        deviation([ARITHMETIC.ln(each) for each in seen.values] if by_factor else seen.values),
    )

    def span(t: Decimal) -> Span:
        width = prediction_width(spread, count, t)
        if by_factor:
            low, high = _by_factor(printed, ARITHMETIC.exp(min(width, Decimal(1000))))
            return low, min(high, Decimal(1))
        return _around(printed.value, add(width, multiply(printed.unit, HALF)))

    return Leeway("prediction_interval", span(min(student_t(count), _LARGEST_T)), span(student_t(count, far=True)))


def of_paper(printed: Printed, spread: Decimal) -> Leeway:
    near, far = (_around(printed.value, multiply(spread, times)) for times in (_NEAR_SPREADS, _FAR_SPREADS))
    return Leeway("paper_spread", near, far)


def of_spread(printed: Printed, runs: int) -> Leeway:
    """For a standard deviation over that many random runs."""
    near, far = (_by_factor(printed, spread_ratio(runs, far=far)) for far in (False, True))
    return Leeway("prediction_interval", near, far)


@lru_cache(maxsize=REMEMBERED)
def default(printed: Printed) -> Leeway | None:
    value = printed.value
    if printed.quantity == "no_zero":
        return None
    if printed.quantity == "p_value":
        return Leeway("default", (multiply(value, HALF), min(multiply(value, 2), Decimal(1))))
    if printed.quantity == "proportion" and 0 <= value <= printed.whole:
        distance = min(value, subtract(printed.whole, value))
        return Leeway("default", _around(value, multiply(distance, _SHARE_OF_DISTANCE)))
    return Leeway("default", _around(value, multiply(value.copy_abs(), _SHARE_OF_SIZE)))


def moved(leeway: Leeway, by: Decimal) -> Leeway:
    """A value's leeway, for an end of its interval."""
    near, far = ((add(span[0], by), add(span[1], by)) if span else None for span in (leeway.near, leeway.far))
    assert near
    return Leeway(leeway.basis, near, far)
