"""Compares an observed value with the printed one, and withholds a verdict that their digits cannot carry."""

import operator
from collections.abc import Callable, Sequence
from decimal import Decimal

from attrs import define

from citeark_cap.content import Measurement, Quantity, Sample, Target, Verdict
from citeark_cap.grading._numbers import ARITHMETIC, last_digit
from citeark_cap.grading._printed import bare_range, printed_unit, whole_of
from citeark_cap.grading._scale import PERCENT_UNITS
from citeark_cap.grading._v1 import _tolerance as tolerance

_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_HALF, _TENTH = Decimal("0.5"), Decimal("0.1")
_add, _subtract, _multiply = ARITHMETIC.add, ARITHMETIC.subtract, ARITHMETIC.multiply


@define
class Derivation:
    """All that follows from a number's samples. The verifier compares these with a stored `Result`."""

    verdict: Verdict = "not_measured"
    reason: str | None = None
    scale: str | None = None
    observed: Decimal | None = None
    spread: Decimal | None = None
    interval: tuple[Decimal, Decimal] | None = None
    bounds: tolerance.Bounds | None = None
    provisional: bool = False
    flags: tuple[str, ...] = ()


def output_step(samples: Sequence[Sample], scale: str) -> Decimal:
    """One unit of the output's last digit, in the paper's unit. Programs drop trailing zeros, so the finest counts."""
    step = min([last_digit(Decimal(sample.value)) for sample in samples])
    return step if scale == "1" else _multiply(step, Decimal(scale)).copy_abs()


def _rounding_decides(
    verdict_of: Callable[[Decimal], Verdict], observed: Decimal, printed: Decimal, step: Decimal
) -> bool:
    """Whether some values that round to the output differ, and others do not."""
    half = _multiply(step, _HALF)
    low, high = _subtract(observed, half), _add(observed, half)
    return len({verdict_of(value) == "differs" for value in (low, high, min(max(printed, low), high))}) > 1


def _doubt(measurement: Measurement, printed: Decimal, observed: Decimal) -> str | None:
    """Why a value outside the default tolerance may yet be what the paper means."""
    if ends := bare_range(measurement, printed):
        if ends[0] <= observed <= ends[1]:
            return "The paper prints a range that holds this value. Only its first end can be compared."
    elif measurement.comparator == "~" and "." not in measurement.value:
        place = last_digit(ARITHMETIC.normalize(printed))
        if _subtract(observed, printed).copy_abs() <= _multiply(place, _HALF):
            return "The paper gives a round figure, and this value may round to it. Give a tolerance in the recipe."
    if "from_figure" in measurement.flags and measurement.quote_span is None:
        return "The paper's value was estimated from a figure. Give a tolerance in the recipe."
    return None


def judge(
    found: Derivation,
    observed: Decimal,
    step: Decimal,
    half_interval: Decimal | None,
    measurement: Measurement,
    quantity: Quantity,
    target: Target | None,
) -> None:
    """Gives `found` its verdict and tolerance, or a reason."""
    printed = Decimal(measurement.value)
    unit = printed_unit(measurement.value, quantity, bool(measurement.unit))
    bounds = tolerance.stated_bounds(measurement, printed, target.tolerance if target else None)
    if quantity in ("time", "memory") and not (bounds and bounds[0] == "recipe"):
        found.reason = f"It depends on the hardware. Give a tolerance in the recipe to have {quantity} judged."
        return
    is_p_value = quantity == "p_value" and measurement.unit not in PERCENT_UNITS
    if is_p_value and not 0 <= observed <= 1:
        found.reason = "The output is outside 0 to 1, so it is no p-value."
        return
    within_noise = False
    if bounds is None:
        bounds = tolerance.default_bounds(measurement, printed, unit, quantity)
        if half_interval and not is_p_value:
            if half_interval > tolerance.widest_interval(measurement, printed, unit, quantity):
                found.flags += ("interval_too_wide",)
                within_noise = _subtract(observed, printed).copy_abs() <= half_interval
            elif _add(printed, half_interval) > bounds[2]:
                bounds = tolerance.around("prediction_interval", printed, half_interval)
    found.bounds = bounds
    basis, low, high = bounds
    satisfies = _BOUNDS.get(measurement.comparator or "")

    def verdict_of(value: Decimal) -> Verdict:
        if satisfies(value, printed) if satisfies else _subtract(value, printed).copy_abs() <= _multiply(unit, _HALF):
            return "matches"
        return "close" if low <= value <= high else "differs"

    verdict = verdict_of(observed)
    # No one rounds a share or a p-value to tenths of its whole, so 0.0, 0.8 and 1 are exact.
    is_coarse = step > unit and not (
        quantity in ("proportion", "p_value") and step >= _multiply(whole_of(measurement, printed), _TENTH)
    )
    at_threshold = is_p_value and basis == "default" and verdict == "close" and observed == tolerance.SIGNIFICANCE
    if at_threshold or (is_coarse and _rounding_decides(verdict_of, observed, printed, step)):
        found.flags += ("coarse_output",)
        if verdict != "matches" or observed != printed:
            found.reason = "The output has too few digits to tell. Have it print more, and run again."
            return
    if verdict == "differs":
        if within_noise:
            found.reason = "The runs vary so much that their prediction interval is too wide to tell anything."
        elif basis in ("default", "prediction_interval"):
            found.reason = _doubt(measurement, printed, observed)
    if not found.reason:
        found.verdict = verdict
