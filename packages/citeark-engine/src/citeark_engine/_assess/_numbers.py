"""One result for each number of the paper. The arithmetic and the verdicts are `citeark_cap.grading`'s."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from attrs import evolve

from citeark_cap.content import Attempt, Evidence, Inventory, Measurement, Plan, Result, Target
from citeark_cap.grading import Paired, grade_run, grade_supplied, not_measured, weaken
from citeark_engine._assess._guards import Guards
from citeark_engine._assess._samples import Samples
from citeark_engine._io.blobs import BlobStore
from citeark_engine._io.collector import collecting_seldom
from citeark_engine._pairing import Pair, Proposer, Refusal, pair_attempts, pair_supplied

_NOT_FOUND = Refusal("not_found", "No output was found for it.")
_NO_RESULT = {"setting": "It is a setting, not a result.", "quoted": "The paper takes it from other work."}


@collecting_seldom()
def assess_numbers(
    plan: Plan, attempts: Sequence[Attempt], *, blobs: BlobStore, code: Path | None, propose: Proposer | None = None
) -> tuple[Result, ...]:
    """In the order of the inventory. `code` is the repository as received: `plan.patch` is not applied to it."""
    targets = {target.measurement: target for target in plan.targets}
    pairs = pair_attempts(plan, attempts, lambda sha256: blobs.path(sha256).open("rb"), propose)
    guards = Guards(plan.inventory, plan, attempts, code)
    graded = _grade(plan.inventory, pairs, targets, blobs, guards, lambda paired: grade_run(plan, attempts, paired))
    last = {attempt.experiment: attempt for attempt in attempts}
    last |= {attempt.experiment: attempt for attempt in attempts if attempt.status == "completed"}
    searched = [each.id for each in plan.experiments if each.binds_by_name]

    def unpaired(measurement: Measurement) -> Result:
        target, refusal = targets.get(measurement.id), _refusal(measurement, pairs, targets)
        if target is None and measurement.id in plan.untargeted and (not searched or refusal.code == "setting"):
            code = "not_run" if refusal.code == "not_found" else refusal.code  # No output was searched for it.
            refusal = evolve(refusal, code=code, reason=plan.untargeted[measurement.id])
        elif refusal.code == "not_found":
            refusal = _why_not_found(refusal, [target.experiment] if target else searched, last)
        return not_measured(measurement.id, refusal.reason, refusal.code, target.experiment if target else None)

    return tuple(graded.get(each.id) or unpaired(each) for each in plan.inventory.measurements)


@collecting_seldom()
def assess_outputs(
    inventory: Inventory, outputs: Sequence[Evidence], *, blobs: BlobStore, propose: Proposer | None = None
) -> tuple[Result, ...]:
    """As `assess_numbers`, for outputs that the user supplied."""
    pairs = pair_supplied(inventory, outputs, lambda sha256: blobs.path(sha256).open("rb"), propose)
    guards = Guards(inventory, None, (), None)
    graded = _grade(inventory, pairs, {}, blobs, guards, lambda paired: grade_supplied(inventory, paired))

    def unpaired(measurement: Measurement) -> Result:
        refusal = _refusal(measurement, pairs, {})
        return not_measured(measurement.id, refusal.reason, refusal.code)

    return tuple(graded.get(each.id) or unpaired(each) for each in inventory.measurements)


def _grade(
    inventory: Inventory,
    pairs: Mapping[str, Pair | Refusal],
    targets: Mapping[str, Target],
    blobs: BlobStore,
    guards: Guards,
    grade: Callable[[Iterable[Paired]], dict[str, Result]],
) -> dict[str, Result]:
    found = [(each, pair) for each in inventory.measurements if isinstance(pair := pairs.get(each.id), Pair)]
    with Samples(blobs) as samples:
        read = {each.id: samples.paired(each, pair, targets.get(each.id)) for each, pair in found}
    results = grade(each for each in read.values() if isinstance(each, Paired))
    others = [each for _, pair in found for each in pair.proposals[0][1].found]
    verdicts = Counter(each.verdict for each in results.values())
    most_differ = verdicts["differs"] > verdicts["matches"]
    for measurement, pair in found:
        if isinstance(refusal := read[measurement.id], Refusal):
            results[measurement.id] = not_measured(measurement.id, refusal.reason, refusal.code)
            continue
        result = results[measurement.id]
        own = [each for _, proposal in pair.proposals for each in proposal.found]
        if objection := guards.objection(measurement, result, own, others, most_differ=most_differ):
            flag = "literal" if objection.code == "literal" else None
            results[measurement.id] = weaken(result, objection.reason, objection.code, flag=flag)
        elif pair.missing and result.reason_code == "incomplete_run" and not result.provisional:
            results[measurement.id] = evolve(result, reason=f"{result.reason} {pair.missing.reason}")
    return results


def _refusal(measurement: Measurement, pairs: Mapping[str, Pair | Refusal], targets: Mapping[str, Target]) -> Refusal:
    for flag, reason in _NO_RESULT.items():
        if flag in measurement.flags and measurement.id not in targets:
            return Refusal(flag, reason)
    refusal = pairs.get(measurement.id)
    return refusal if isinstance(refusal, Refusal) else _NOT_FOUND


def _why_not_found(refusal: Refusal, experiments: Sequence[str], last: Mapping[str, Attempt]) -> Refusal:
    """An experiment that did not complete may be the one that would have given it."""
    attempts = [last[each] for each in experiments if each in last]
    if not attempts:
        return Refusal("not_run", "No experiment was run." if experiments else "No experiment measures it.")
    endings = [
        f"The experiment {each.experiment} did not complete ({each.status.replace('_', ' ')})"
        + (f": {each.reason}" if each.reason else ".")
        for each in attempts
        if each.status != "completed"
    ]
    if len(endings) == len(attempts):
        return Refusal("incomplete_run", " ".join(endings[:2]))
    return evolve(refusal, reason=" ".join((refusal.reason, *endings[:2])))
