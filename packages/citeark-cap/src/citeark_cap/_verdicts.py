"""Derives every verdict again from the samples and the plan."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from citeark_cap._errors import CapError, shown
from citeark_cap._samples import samples_of
from citeark_cap._sources import Sources, misplaced
from citeark_cap.content import Comparison, Measurement, Ordering, Part, Reproduction, Result, Target
from citeark_cap.grading import Paired, allowed_claim_verdicts, check_orderings
from citeark_cap.grading._draws import Draws
from citeark_cap.grading._grade import Grader
from citeark_cap.grading._pairs import Graded
from citeark_cap.grading._results import grader_of_supplied, graders_of_run
from citeark_cap.grading._v1.verifier import Verifier as Verifier1


def _wrong(result: Result, why: str) -> CapError:
    return CapError("verdict_mismatch", f"The result for {shown(result.measurement)} is wrong: {why}.")


def _same(stored: str | None, derived: Decimal | str | None) -> bool:
    return stored is derived if stored is None or derived is None else Decimal(stored) == Decimal(derived)


def _same_part(stored: Part, derived: Part, *, weakened: bool) -> bool:
    is_alike = (stored.name, stored.value) == (derived.name, derived.value) and _same(stored.observed, derived.observed)
    return is_alike and stored.verdict == ("not_measured" if weakened else derived.verdict)


def _fault(result: Result, graded: Graded) -> str | None:
    """A result may be weakened to `not_measured`, and then needs no band. Nothing else may change."""
    weakened, target, band = result.verdict == "not_measured", graded.paired.target, result.band
    if not weakened and result.verdict != graded.verdict:
        why = f" ({graded.doubt.reason.rstrip('.')})" if graded.doubt else ""
        return f"it says {result.verdict}, but its samples give {graded.verdict}{why}"
    if result.if_confirmed and not (weakened and result.if_confirmed == (graded.if_confirmed or graded.verdict)):
        return f"it would not be {result.if_confirmed} if it were confirmed"
    is_unmarked = target and target.added_after_output and "added_after_output" not in result.flags
    if is_unmarked or result.provisional != graded.provisional:
        return "it leaves out a mark that the rule gives, or is wrongly provisional"
    if result.scale != graded.scale:
        return f"its scale is {result.scale}, but the plan and the rule give {graded.scale}"
    if not _same(result.observed, observed := graded.seen.value if graded.seen else None):
        return f"its observed value is {result.observed}, but its samples give {observed}"
    if (over_runs := graded.spread_and_interval()) or result.observed_spread or result.prediction_interval:
        stored = (result.observed_spread, *(result.prediction_interval or (None, None)))
        if not over_runs or not all(map(_same, stored, over_runs)):
            return "its spread or prediction interval is not that of its samples"
    if (band and (band.basis, Decimal(band.low), Decimal(band.high))) != graded.band and not (weakened and not band):
        return "its tolerance is not the rule's"
    if result.parts or graded.parts:
        pairs = zip(result.parts, graded.parts, strict=False)
        if len(result.parts) != len(graded.parts) or not all(_same_part(*each, weakened=weakened) for each in pairs):
            return "its parts are not those of their samples"
    return None


def _check_shape(result: Result) -> None:
    if result.verdict == "not_measured" and not result.reason:
        raise _wrong(result, "it is not_measured, and gives no reason")
    if not result.samples and (
        result.verdict != "not_measured"
        or result.observed
        or result.observed_spread
        or result.prediction_interval
        or result.parts
        or result.if_confirmed
    ):
        raise _wrong(result, "it has a verdict or an observed value, and no sample")


def _observe(grader: Grader, result: Result, measurement: Measurement, target: Target | None) -> Graded:
    if result.pairing is None:
        raise _wrong(result, "it has samples, and does not say how they were paired")
    parts = {part.name: (part.samples, part.derivation) for part in result.parts} if result.parts else {}
    return grader.observe(
        Paired(measurement, result.pairing, result.samples, result.derivation, parts, result.experiment, target)
    )


def _check_group(grader: Grader, group: Sequence[tuple[Result, list[Graded]]]) -> None:
    """Each result must follow from one of its readings. The first of each counts among the run's other numbers."""
    draws = Draws(grader.run, [readings[0] for _, readings in group])
    for result, readings in group:
        for graded in readings:
            grader.judge(graded, draws)
            if not _fault(result, graded):
                break
        else:
            raise _wrong(result, _fault(result, readings[0]) or "")


def _targets(result: Result, sources: Sources) -> Sequence[Target | None]:
    """Those that the result may have been graded under. Only a pair by recipe needs one, and stands where it says."""
    if result.parts:
        sources.fitting(result, samples_of(result), [])
    targets = sources.targets(result)
    fitting = sources.fitting(result, result.samples, targets)
    if result.pairing and result.pairing.basis != "recipe":
        return [*targets, None]
    if not fitting:
        raise misplaced(result, "where the plan expects it")
    return fitting


def _check_run(reproduction: Reproduction, measurements: Mapping[str, Measurement]) -> None:
    sources = Sources(reproduction)
    graders = graders_of_run(reproduction.plan, reproduction.attempts)
    groups: defaultdict[str | None, list[tuple[Result, list[Graded]]]] = defaultdict(list)
    for result in reproduction.results:
        _check_shape(result)
        if result.samples:
            targets, measurement = _targets(result, sources), measurements[result.measurement]
            readings = [_observe(graders[result.experiment], result, measurement, target) for target in targets]
            if len(readings) > 1:
                readings = [each for each in readings if each.scale == result.scale] or readings
            groups[result.experiment].append((result, readings))
    for experiment, group in groups.items():
        _check_group(graders[experiment], group)


def check_comparison(comparison: Comparison, measurements: Mapping[str, Measurement]) -> None:
    blobs, grader = {evidence.sha256 for evidence in comparison.outputs}, grader_of_supplied(comparison.inventory)
    group = []
    for result in comparison.results:
        _check_shape(result)
        if any(sample.attempt or sample.blob not in blobs for sample in samples_of(result)):
            raise misplaced(result, "one of the supplied outputs")
        if result.samples:
            group.append((result, [_observe(grader, result, measurements[result.measurement], None)]))
    _check_group(grader, group)


def _check_claims(reproduction: Reproduction) -> None:
    plan = reproduction.plan
    results = {result.measurement: result for result in reproduction.results}
    nodes = {node.id: node for node in (*plan.inventory.nodes, *plan.nodes, *reproduction.nodes)}
    orderings: defaultdict[str, list[Ordering]] = defaultdict(list)
    for ordering in plan.inventory.orderings:
        orderings[ordering.claim].append(ordering)
    for assessment in reproduction.assessments:
        claim = nodes[assessment.claim]
        if set(assessment.orderings) != set(check_orderings(claim, orderings[claim.id], results)):
            raise CapError("verdict_mismatch", f"The orderings of the claim {shown(claim.id)} are not as observed.")
        allowed = allowed_claim_verdicts(claim, orderings[claim.id], results)
        if assessment.verdict not in allowed:
            raise CapError(
                "verdict_mismatch",
                f"The claim {shown(claim.id)} is called {assessment.verdict}, but its numbers give {allowed[0]}.",
            )


def check_verdicts(reproduction: Reproduction, measurements: Mapping[str, Measurement], major_version: int) -> None:
    if major_version == 1:
        verifier = Verifier1(reproduction)
        for result in reproduction.results:
            verifier.check(result, measurements[result.measurement])
    else:
        _check_run(reproduction, measurements)
    if reproduction.assessments:
        _check_claims(reproduction)
