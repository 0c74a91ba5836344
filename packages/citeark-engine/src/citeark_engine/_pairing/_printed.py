"""The paper's side of a pair: each value, spread and interval end as a number that an output may agree with."""

import math
import statistics
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import Literal, NamedTuple

from attrs import frozen

from citeark_cap.content import Measurement
from citeark_cap.grading import UNITS, unit_factor
from citeark_engine._pairing._types import Proposal

Role = Literal["value", "spread", "low", "high"]
Slot = tuple[str, Role]
"""A measurement's id, and which of its numbers."""

_SLACK = 1e-9
_COMBINED: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "sd": statistics.stdev,
    "population_sd": statistics.pstdev,
}
_PERCENT_UNITS = ("%", "pp", "percent")


class View(NamedTuple):
    """A way to show an output: times `factor`, then with its sign reversed or taken from the whole."""

    factor: float = 1.0
    transform: Literal["complement", "negate"] | None = None
    unit_factor: str | None = None
    """`factor` to the digit, where it converts between two known units."""


PLAIN = View()


@frozen(eq=False, slots=False)
class Printed:
    measurement: Measurement
    role: Role
    text: str
    value: float
    step: float
    """One unit of the last printed digit."""
    digits: int
    """Significant ones. Trailing zeros do not count, since round numbers turn up everywhere."""
    bound: int = 0
    """-1 for `< 0.001`, and 1 for `> 90`."""

    @cached_property
    def slot(self) -> Slot:
        return self.measurement.id, self.role

    @cached_property
    def is_percent(self) -> bool:
        return self.measurement.unit in _PERCENT_UNITS

    @cached_property
    def whole(self) -> float:
        return 100.0 if self.is_percent or self.value > 1 else 1.0

    def shown(self, output: float, view: View) -> float:
        scaled = output * view.factor
        if view.transform is None:
            return scaled
        return -scaled if view.transform == "negate" else self.whole - scaled

    def fit(self, observed: float, output_step: float = 0.0) -> int:
        """2 if it rounds to this number, 1 if only the last digit or a coarser output's rounding is off, else 0."""
        gap = observed - self.value
        if self.bound:
            return 2 if gap * self.bound >= 0 else 0
        if abs(gap) <= self.step * (0.5 + _SLACK):
            return 2
        if abs(gap) <= self.step * 1.5 and abs(self.value) >= 10 * self.step:
            return 1
        return int(self.step < output_step < abs(observed) / 5 and abs(gap) <= output_step / 2)

    def observed(self, proposal: Proposal) -> float:
        """Near enough to choose between proposals. Verdicts come from the grading rule's own arithmetic."""
        values = [float(found.output.number.value or "nan") for found in proposal.found]
        value = _COMBINED[proposal.combine](values) if proposal.combine else values[0]
        scales = [View(float(proposal.scale))] if proposal.scale else self.scales()[:3]
        shown = (self.shown(value, view._replace(transform=proposal.transform)) for view in scales)
        return min(shown, key=lambda each: abs(each - self.value) / (abs(each) + abs(self.value) or 1))

    def agrees_with(self, proposal: Proposal) -> bool:
        return self.fit(self.observed(proposal)) > 0

    def is_rounded_from(self, proposal: Proposal) -> bool:
        return self.fit(self.observed(proposal)) == 2

    def window(self, view: View) -> tuple[float, float]:
        """The outputs that round to this number under `view`, or that give it when they are cut off."""
        low, high = self.value - self.step * (0.5 + _SLACK), self.value + self.step * (0.5 + _SLACK)
        if self.digits >= 3:
            low, high = (low, self.value + self.step) if self.value > 0 else (self.value - self.step, high)
        if self.bound:
            low, high = (-math.inf, self.value) if self.bound < 0 else (self.value, math.inf)
        if view.transform:
            origin = 0.0 if view.transform == "negate" else self.whole
            low, high = origin - high, origin - low
        return low / view.factor, high / view.factor

    def scales(self) -> list[View]:
        """A fraction may meet a percentage, and a known unit another of its kind."""
        views = [PLAIN]
        if self.measurement.quantity not in ("count", "p_value"):
            if self.is_percent or (self.step < 1 and abs(self.value) <= 100):
                views.append(View(100.0))
            if not self.is_percent and abs(self.value) <= 1:
                views.append(View(0.01))
        if self.digits >= 3:
            views += [View(float(factor), None, factor) for factor in _factors_to(self.measurement.unit)]
        return views

    def views(self) -> list[View]:
        views = self.scales()
        if self.digits >= 2 and self.role != "spread":
            views.append(View(1.0, "negate"))
        if self.digits >= 3 and self.role == "value" and 0 < self.value < 100:
            views += [View(factor, "complement") for factor in ((1.0, 100.0) if self.whole == 100 else (1.0,))]
        return views


def printed_numbers(measurement: Measurement) -> Iterator[Printed]:
    bound = {"<": -1, "<=": -1, ">": 1, ">=": 1}.get(measurement.comparator or "", 0)
    yield _printed(measurement, "value", measurement.value, bound)
    if measurement.spread is not None:
        yield _printed(measurement, "spread", measurement.spread)
    if measurement.interval:
        low, high = measurement.interval
        if low != measurement.value or "(" in measurement.printed or "[" in measurement.printed:
            yield _printed(measurement, "low", low)
        yield _printed(measurement, "high", high)


def _printed(measurement: Measurement, role: Role, text: str, bound: int = 0) -> Printed:
    _, digits, exponent = Decimal(text).as_tuple()
    significant = len("".join(map(str, digits)).strip("0"))
    return Printed(measurement, role, text, float(text), float(f"1e{exponent}"), significant, bound)


@cache
def _factors_to(unit: str | None) -> list[str]:
    factors = {unit_factor(other, unit) for other in UNITS} if unit else set()
    return sorted(each for each in factors if each and each not in ("1", "100", "0.01") and 1e-3 <= float(each) <= 4e3)
