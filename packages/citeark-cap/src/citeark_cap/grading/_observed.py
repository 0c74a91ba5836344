"""From samples to a value in the paper's unit, by the closed set of derivations."""

from collections.abc import Sequence
from decimal import Decimal

from attrs import define

from citeark_cap.content import Derivation, Sample
from citeark_cap.grading._numbers import last_digit, multiply, scaled, subtract
from citeark_cap.grading._statistics import deviation, mean, total


@define
class Observed:
    value: Decimal
    """The mean of `values`."""
    values: Sequence[Decimal]
    """One for each attempt."""
    step: Decimal
    """One unit of the output's last digit. Programs drop trailing zeros, so the finest sample counts."""
    is_bound: bool = False
    """The output says only that the number is below `value`."""


def _combined(values: list[Decimal], how: str | None) -> Decimal | None:
    if how is None:
        return values[0] if len(values) == 1 else None
    if len(values) < 2:
        return None
    if how == "sum":
        return total(values)
    return mean(values) if how == "mean" else deviation(values, population=how == "population_sd")


def observe(samples: Sequence[Sample], derivation: Derivation | None, scale: str, whole: Decimal) -> Observed | None:
    """None if the samples do not fit the derivation. `whole` is what a complement is taken from."""
    if derivation is None and len(samples) == 1 and not samples[0].bound:
        text = samples[0].value
        only, step = scaled(Decimal(text), scale), last_digit(text)
        return Observed(only, (only,), step if scale == "1" else multiply(step, Decimal(scale)).copy_abs())
    combine, transform = (derivation.combine, derivation.transform) if derivation else (None, None)
    is_bound = any(sample.bound for sample in samples)
    if is_bound and (combine or transform or scale.startswith("-")):
        return None
    by_attempt: dict[str, list[Decimal]] = {}
    for sample in samples:
        by_attempt.setdefault(sample.attempt, []).append(Decimal(sample.value))
    values = []
    for own in by_attempt.values():
        if (value := _combined(own, combine)) is None:
            return None
        value = scaled(value, scale)
        values.append(subtract(whole if transform == "complement" else 0, value) if transform else value)
    step = min(last_digit(sample.value) for sample in samples)
    # The roundings of a sum's terms add up. Whole numbers have none.
    if combine == "sum" and step != 1:
        step = multiply(step, max(map(len, by_attempt.values())))
    centre = values[0] if len(values) == 1 else mean(values)
    return Observed(centre, values, multiply(step, Decimal(scale)).copy_abs(), is_bound)
