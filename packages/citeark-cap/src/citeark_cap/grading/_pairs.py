"""What the rule takes, and what it derives."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from attrs import define, evolve, field

from citeark_cap.content import Band, Derivation, Measurement, Pairing, Part, PartName, Result, Sample, Target, Verdict
from citeark_cap.grading._judge import Outcome
from citeark_cap.grading._numbers import add, subtract, text_of
from citeark_cap.grading._observed import Observed
from citeark_cap.grading._printed import Printed
from citeark_cap.grading._reasons import Doubt
from citeark_cap.grading._statistics import summarise
from citeark_cap.grading._tolerance import Basis
from citeark_cap.grading._units import is_unit_scale


@define
class Paired:
    """A reported number and the output that is said to be it. In a run, `samples` has those of every counted attempt.

    The samples of the part `stars` are p-values; or the number's own, for the stars that follow them.
    """

    measurement: Measurement
    pairing: Pairing
    samples: Sequence[Sample]
    derivation: Derivation | None = None
    parts: Mapping[PartName, tuple[Sequence[Sample], Derivation | None]] = field(factory=dict)
    experiment: str | None = None
    target: Target | None = None

    def allows(self, derivation: Derivation | None) -> bool:
        """A scale that converts no unit needs the plan's word."""
        if derivation is None or derivation.scale is None or is_unit_scale(derivation.scale):
            return True
        planned = self.target and self.target.scale
        return bool(planned and planned.lstrip("-") == derivation.scale.lstrip("-"))


@define
class Graded:
    """All that follows from a pair. The verifier compares it with the stored `Result`."""

    paired: Paired
    printed: Printed
    verdict: Verdict = "not_measured"
    doubt: Doubt | None = None
    if_confirmed: Verdict | None = None
    remark: str | None = None
    scale: str | None = None
    seen: Observed | None = None
    band: tuple[Basis, Decimal, Decimal] | None = None
    parts: tuple[Part, ...] = ()
    provisional: bool = False
    agreement: Outcome | None = None
    is_telling: bool = False
    """Whether another seed would hardly match it to the digit."""

    def spread_and_interval(self) -> tuple[Decimal, Decimal, Decimal] | None:
        """Over the attempts, if there are several."""
        if self.seen is None or len(self.seen.values) < 2:
            return None
        centre, spread, half = summarise(self.seen.values)
        return spread, subtract(centre, half), add(centre, half)

    def result(self) -> Result:
        paired, band, over_runs = self.paired, self.band, self.spread_and_interval()
        return Result(
            measurement=paired.measurement.id,
            verdict=self.verdict,
            reason=self.doubt.reason if self.doubt else self.remark,
            reason_code=self.doubt and self.doubt.code,
            experiment=paired.experiment,
            pairing=paired.pairing if paired.samples else None,
            samples=tuple(paired.samples),
            derivation=paired.derivation,
            scale=self.scale,
            observed=text_of(self.seen.value) if self.seen else None,
            observed_spread=over_runs and text_of(over_runs[0]),
            prediction_interval=over_runs and (text_of(over_runs[1]), text_of(over_runs[2])),
            band=band and Band(basis=band[0], low=text_of(band[1]), high=text_of(band[2])),
            parts=self.parts,
            if_confirmed=self.if_confirmed,
            provisional=self.provisional,
            flags=("added_after_output",) if paired.target and paired.target.added_after_output else (),
        )


def ungraded(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(evolve(part, verdict="not_measured") for part in parts)
