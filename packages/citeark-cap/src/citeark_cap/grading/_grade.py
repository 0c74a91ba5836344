"""The verdict on each paired number, among the others of its run."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from citeark_cap.grading._doubts import loosened, why_not_comparable, why_unconfirmed
from citeark_cap.grading._draws import Draws
from citeark_cap.grading._judge import Outcome, agreement, band_of, disagreement
from citeark_cap.grading._observed import Observed, observe
from citeark_cap.grading._pairs import Graded, Paired, ungraded
from citeark_cap.grading._parts import Parts
from citeark_cap.grading._printed import printed_value
from citeark_cap.grading._reasons import Doubt
from citeark_cap.grading._runs import Run
from citeark_cap.grading._scale import automatic_scale


class Grader:
    """Grades the numbers that were paired with one experiment's output or, with no `run`, with supplied outputs."""

    def __init__(self, run: Run | None, star_levels: Mapping[str | None, Sequence[Decimal]]) -> None:
        self.run, self._star_levels = run, star_levels

    def grade(self, paired: Sequence[Paired]) -> list[Graded]:
        """All of them at once: whether most match to the digit decides what the others are allowed."""
        graded = [self.observe(each) for each in paired]
        draws = Draws(self.run, graded)
        for each in graded:
            self.judge(each, draws)
        return graded

    def observe(self, paired: Paired) -> Graded:
        """The observed value, and whether it agrees. This much depends on no other number."""
        measurement, samples, target, run = paired.measurement, paired.samples, paired.target, self.run
        quantity = (target and target.quantity) or measurement.quantity
        graded = Graded(paired, printed := printed_value(measurement, quantity))
        if not samples:
            graded.doubt = run.why_no_samples() if run else Doubt("not_found", "No output gives this number.")
            return graded
        derivation = paired.derivation
        if derivation is None or paired.allows(derivation):
            given = (target and target.scale) or (derivation and derivation.scale)
            if scale := given or automatic_scale(measurement, samples, quantity):
                graded.scale, graded.seen = scale, observe(samples, derivation, scale, printed.whole)
        if run and (doubt := run.why_provisional(samples)):
            graded.doubt, graded.provisional = doubt, True
        elif doubt := (run and run.why_not_as_planned(samples, target)) or why_not_comparable(graded):
            graded.doubt = doubt
        elif graded.seen:
            graded.agreement = agreement(printed, graded.seen)
            is_sharp = printed.comparator is None and printed.has_two_digits and quantity != "count"
            graded.is_telling = is_sharp and paired.pairing.standing != "candidate"
        return graded

    def judge(self, graded: Graded, draws: Draws) -> None:
        seen, printed, paired = graded.seen, graded.printed, graded.paired
        outcome: Outcome | None = graded.doubt or graded.agreement
        has_parts = paired.parts or (self.run and self.run.experiment.seeds)
        leeway = draws.leeway(graded, seen) if seen and (outcome is None or has_parts) else None
        if seen and outcome is None:
            outcome = loosened(graded, seen, leeway, disagreement(printed, seen, leeway))
            graded.band = (leeway.basis, *band_of(printed, leeway)) if leeway else None
        assert outcome
        if has_parts:
            levels = self._star_levels.get(paired.measurement.table, ())
            outcome = Parts(graded, self.run, levels, leeway, is_random=draws.may_be_others(graded)).worst(outcome)
        if seen and outcome == "differs":
            outcome = self._why_not_refuted(graded, seen, draws) or outcome
        if not isinstance(outcome, Doubt) and (doubt := why_unconfirmed(graded, outcome)):
            graded.if_confirmed, outcome = outcome, doubt
        if isinstance(outcome, Doubt):
            graded.doubt, graded.parts = outcome, ungraded(graded.parts)
        else:
            graded.verdict = outcome

    def _why_not_refuted(self, graded: Graded, seen: Observed, draws: Draws) -> Doubt | None:
        # Where the numbers around it agree, the run was evidently right that far.
        pairing = graded.paired.pairing
        if (
            self.run
            and self.run.trouble
            and not (pairing.basis in ("twin", "layout") and pairing.standing == "confirmed")
        ):
            return Doubt("trouble", f"It disagrees, but the run was not clean to its end. {self.run.trouble}")
        return draws.why_too_few(graded, seen)
