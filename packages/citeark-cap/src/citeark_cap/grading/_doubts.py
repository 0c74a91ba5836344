"""Why two values cannot be compared, or why their comparison is no verdict."""

from attrs import evolve

from citeark_cap.content import Verdict
from citeark_cap.grading import _tolerance as tolerance
from citeark_cap.grading._judge import Outcome, agreement, disagreement
from citeark_cap.grading._numbers import multiply
from citeark_cap.grading._observed import Observed
from citeark_cap.grading._pairs import Graded
from citeark_cap.grading._printed import bare_range, shows_value
from citeark_cap.grading._reasons import Doubt
from citeark_cap.grading._tolerance import Leeway
from citeark_cap.grading._units import unit_that_fits


def why_not_comparable(graded: Graded) -> Doubt | None:
    measurement, target, printed, seen = graded.paired.measurement, graded.paired.target, graded.printed, graded.seen
    if "unreadable_glyph" in measurement.flags:
        return Doubt("unreadable", "A sign or digit of the printed number could not be read.")
    if not shows_value(measurement):
        reason = f"The printed text does not show the value {measurement.value}, or its bound. Correct one."
        return Doubt("unreadable", reason)
    if graded.scale is None:
        both = f"the output {graded.paired.samples[0].value} and the printed {measurement.printed[:200]}"
        return Doubt(
            "unit_unclear", f"It is not clear whether {both} are in the same unit. Give `scale` in the recipe."
        )
    if seen is None:
        return Doubt("ambiguous", "The output's values do not give one value for each run.")
    if printed.quantity in ("time", "memory") and not tolerance.stated(printed, target.tolerance if target else None):
        reason = f"It depends on the hardware. Give a tolerance in the recipe to have {printed.quantity} judged."
        return Doubt("hardware", reason)
    if printed.quantity == "p_value" and not 0 <= seen.value <= 1:
        return Doubt("not_a_p_value", "The output is outside 0 to 1, so it is no p-value.")
    return None


def loosened(graded: Graded, seen: Observed, leeway: Leeway | None, outcome: Outcome) -> Outcome:
    """A value that the paper gives loosely is refuted only under the user's own tolerance."""
    measurement = graded.paired.measurement
    if outcome != "differs" or (leeway and leeway.basis == "recipe"):
        return outcome
    ends = bare_range(measurement, graded.printed.value)
    if ends and ends[0] <= seen.value <= ends[1] and "high" not in graded.paired.parts:
        return Doubt("loose_value", "The paper prints a range that holds this value.")
    if "from_figure" in measurement.flags and measurement.quote_span is None:
        return Doubt("loose_value", "The paper's value was estimated from a figure. Give a tolerance in the recipe.")
    return outcome


def why_unconfirmed(graded: Graded, verdict: Verdict) -> Doubt | None:
    pairing, printed, seen = graded.paired.pairing, graded.printed, graded.seen
    if pairing.standing == "candidate" or (
        verdict != "matches" and (pairing.standing == "beyond_chance" or pairing.basis == "digits")
    ):
        return Doubt(
            "unconfirmed", f"This output may be the number, but nothing confirms it. {pairing.note[:2000]}".strip()
        )
    if verdict != "differs" or pairing.basis not in ("name", "model") or seen is None:
        return None
    unit, is_converted = graded.paired.measurement.unit, graded.paired.derivation and graded.paired.derivation.scale
    if unit and not is_converted and (other := unit_that_fits(unit, printed.value, seen.value)):
        return Doubt("unconfirmed", f"The output names no unit, and would be near the paper's value in {other}.")
    if multiply(seen.value, printed.value) < 0:
        mirrored = evolve(seen, value=seen.value.copy_negate(), values=[each.copy_negate() for each in seen.values])
        leeway = tolerance.default(printed)
        if (agreement(printed, mirrored) or disagreement(printed, mirrored, leeway)) != "differs":
            return Doubt(
                "unconfirmed", "The output has the same digits with the other sign, which may be a convention."
            )
    return None
