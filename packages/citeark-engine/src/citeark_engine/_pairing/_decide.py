"""The one place that decides which output is which reported number."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from citeark_cap.content import Inventory, Measurement
from citeark_engine._pairing._by_value import ByValue
from citeark_engine._pairing._candidates import as_a_percentage, is_far_fetched
from citeark_engine._pairing._crosswise import swapped, swapped_cells
from citeark_engine._pairing._names import Names
from citeark_engine._pairing._parts import parts_placed_with, with_parts
from citeark_engine._pairing._printed import Printed, Slot, printed_numbers
from citeark_engine._pairing._restated import follow_restated
from citeark_engine._pairing._twin import propose_twins
from citeark_engine._pairing._types import Proposal, Refusal, RunOutput

_NO_RESULTS = frozenset({"setting", "quoted"})


def decide(
    inventory: Inventory, names: Names, runs: Sequence[RunOutput], told: Mapping[str, Proposal | Refusal]
) -> dict[str, Proposal | Refusal]:
    """By measurement id. `told` is what recipes say: it holds, and no other number is given its outputs by name."""
    files = [file for run in runs for file in run.files]
    if not files:
        return with_parts(inventory, names, told, {})
    results = [each for each in inventory.measurements if _NO_RESULTS.isdisjoint(each.flags)]
    by_value = ByValue(results, files, names)

    # 1. Each proposer says what it can.
    by_name = names.by_name(runs)
    spoken_for = {each.found[0].key for each in told.values() if isinstance(each, Proposal)}
    named = {
        name: each
        for name, each in by_name.items()
        if isinstance(each, Proposal) and each.found[0].key not in spoken_for
    }
    named |= by_value.named_together(named)
    twins = propose_twins(inventory, files, runs[0].open_blob)
    layout = by_value.layout()

    # 2. Names may veto what values propose, and the better evidence wins.
    owners = {each.found[0].key: name for name, each in named.items() if each.standing == "confirmed"}
    vetoes: dict[str, Refusal] = {}
    pairs: dict[Slot, Proposal] = {}
    for measurement in results:
        printed, *parts = printed_numbers(measurement)
        placed = layout.get(printed.slot)
        if placed and (veto := _veto(names, measurement, placed, owners, named)):
            placed, vetoes[measurement.id] = None, veto
        said = told.get(measurement.id)
        if isinstance(said, Proposal):
            pairs[printed.slot] = said
        elif said is None and (best := _best(printed, twins.get(printed.slot), placed, named.get(measurement.id))):
            pairs[printed.slot] = best
        if printed.slot in pairs:
            pairs |= parts_placed_with(printed, parts, pairs[printed.slot], (twins, layout))

    # 3. A number that is left follows one that it repeats, or else may match on its digits alone.
    def adopt(proposals: Mapping[Slot, Proposal]) -> None:
        for (name, role), proposal in proposals.items():
            if name not in told and name not in vetoes:
                if veto := _veto(names, by_id[name], proposal, owners, named):
                    vetoes[name] = veto
                else:
                    pairs[name, role] = proposal

    by_id = {each.id: each for each in results}
    adopt(follow_restated(results, pairs, names))
    candidates = {
        name: each for (name, role), each in pairs.items() if role == "value" and each.standing == "candidate"
    }
    left = [each for each in results if (each.id, "value") not in pairs or each.id in candidates]
    # A cell that equals another's output may have been copied from that cell.
    in_tables = {each.found[0].key for (name, _), each in pairs.items() if by_id[name].table and name not in candidates}
    by_digits = by_value.digits(left, candidates).items()
    adopt({slot: each for slot, each in by_digits if not (by_id[slot[0]].table and each.found[0].key in in_tables)})

    pairs |= swapped([each for each in results if each.id not in told], pairs, names)
    crossed = swapped_cells(inventory.findings, pairs).items()
    pairs |= {slot: each for slot, each in crossed if slot[0] in by_id and slot[0] not in told}

    # 4. A person is asked only about what could be the number.
    settled = {each.found[0].key for each in pairs.values() if each.standing != "candidate" and not each.combine}
    for name, each in candidates.items():
        if pairs[name, "value"] is each and name not in told:
            pairs[name, "value"] = as_a_percentage(by_id[name], each)
            if each is layout.get((name, "value")) and is_far_fetched(by_id[name], pairs[name, "value"], settled):
                del pairs[name, "value"]

    answers: dict[str, Proposal | Refusal] = {name: each for name, each in by_name.items() if isinstance(each, Refusal)}
    answers |= vetoes | dict(told) | {name: each for (name, role), each in pairs.items() if role == "value"}
    return with_parts(inventory, names, answers, pairs)


def _best(printed: Printed, twin: Proposal | None, placed: Proposal | None, named: Proposal | None) -> Proposal | None:
    """The first that is sure, unless another that is sure says otherwise. Then doubt is no disagreement."""
    if twin and twin.standing == "confirmed":
        # The twin's own file may hold the table with its columns in another order.
        is_moved = placed and placed.standing == "confirmed" and placed.found[0].file is twin.found[0].file
        is_cell = printed.measurement.kind == "table"
        return placed if placed and is_moved and is_cell and _only_first_agrees(printed, placed, twin) else twin
    offered = [each for each in (placed, named, twin) if each]
    sure = [each for each in offered if each.standing != "candidate"]
    if not sure:
        return max(offered, key=printed.agrees_with, default=None)
    agreeing = [each for each in sure if printed.agrees_with(each)]
    if agreeing:
        return max(agreeing, key=lambda each: (printed.fit(printed.observed(each)), each.standing == "confirmed"))
    if twin and printed.agrees_with(twin):
        return twin
    values = [printed.observed(each) for each in sure]
    if max(values) - min(values) > printed.step:
        return evolve(sure[0], standing="candidate", note="The layout and the names point to different outputs.")
    return sure[0]


def _only_first_agrees(printed: Printed, first: Proposal, second: Proposal) -> bool:
    return printed.agrees_with(first) and not printed.agrees_with(second)


def _veto(
    names: Names,
    measurement: Measurement,
    proposal: Proposal,
    owners: Mapping[tuple[str, int], str],
    named: Mapping[str, Proposal],
) -> Refusal | None:
    if proposal.combine == "sum":
        return None  # Its terms have the names of the lines that it adds up.
    found = proposal.found[0]
    own = named.get(measurement.id)
    if own and own.standing == "confirmed" and owners.get(found.key, measurement.id) != measurement.id:
        return Refusal("other_row", "Names give that output to another number.")
    return names.veto(measurement, found)
