"""Gives each pair the outputs for its spread, its interval's ends and its stars."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from attrs import evolve

from citeark_cap.content import Inventory, Measurement, PartName
from citeark_engine._numbers import short_spread_exponent
from citeark_engine._outputs import Number
from citeark_engine._pairing._names import Names
from citeark_engine._pairing._printed import Printed, Slot, printed_numbers
from citeark_engine._pairing._types import Found, OutputFile, Proposal, Refusal

_SAME_CONVENTION = 0.75


def with_parts(
    inventory: Inventory, names: Names, answers: Mapping[str, Proposal | Refusal], placed: Mapping[Slot, Proposal]
) -> dict[str, Proposal | Refusal]:
    """A part is where the layout or a twin has `placed` it, else where the names beside the value say."""
    completed = dict(answers)
    starred: dict[str | None, list[tuple[Measurement, Proposal]]] = defaultdict(list)
    for measurement in inventory.measurements:
        pair = answers.get(measurement.id)
        if isinstance(pair, Proposal):
            roles = [printed.role for printed in printed_numbers(measurement)]
            parts = _beside(names, measurement, pair) if len(roles) > 1 or measurement.stars is not None else {}
            parts |= {
                role: placed[measurement.id, role]
                for role in roles
                if role != "value" and (measurement.id, role) in placed
            }
            if measurement.stars is not None:
                starred[measurement.table].append((measurement, evolve(pair, parts=parts)))
            completed[measurement.id] = evolve(
                pair, parts={role: each for role, each in parts.items() if role in roles}
            )
    for table in inventory.tables:
        for name, stars in _stars(starred[table.label], [float(level) for level in table.star_levels]).items():
            if isinstance(pair := completed[name], Proposal):
                completed[name] = evolve(pair, parts={**pair.parts, "stars": stars})
    return completed


def _beside(names: Names, measurement: Measurement, pair: Proposal) -> dict[PartName, Proposal]:
    if pair.combine or pair.transform:
        return {}
    file, output = pair.found[0]
    found = {role: part.found[0] for role, part in (names.parts(measurement, pair.found[0]) | dict(pair.parts)).items()}
    for other in file.cells.get((output.place.line, output.place.column), ()):
        if other.role in ("spread", "low", "high") and other.place.part > output.place.part:
            found.setdefault(other.role, Found(file, other))
    scales = {role: None if role == "stars" else pair.scale for role in found}
    if "spread" in found and (exponent := _exponent_of(found["spread"].output.number, output.number)):
        scales["spread"] = f"{Decimal(pair.scale or 1).scaleb(exponent):f}"
    return {role: evolve(pair, found=(each,), scale=scales[role], parts={}) for role, each in found.items()}


def _exponent_of(spread: Number, value: Number) -> int | None:
    between = value.source.text[value.end : spread.start] if spread.source is value.source else ""
    return short_spread_exponent(value.value or "0", between, spread.text)


def _stars(cells: list[tuple[Measurement, Proposal]], levels: list[float]) -> dict[str, Proposal]:
    """From the output's own stars or its p-values, whichever gives most of the table's. Conventions differ."""

    def of_p_value(part: Proposal) -> int:
        number = part.found[0].output.number
        value = float(number.value or 1)
        return sum(value < level or (number.is_bound and value == level) for level in levels)

    plain = [(cell, pair) for cell, pair in cells if not pair.combine]
    # A table may be paired with two printings of its results, of which only one has stars.
    starred = {_table_of(pair) for _, pair in plain if pair.found[0].output.number.stars}
    own = {
        cell.id: (pair.found[0].output.number.stars, evolve(pair, scale=None, transform=None, parts={}))
        for cell, pair in plain
        if _table_of(pair) in starred
    }
    tested = {cell.id: (of_p_value(part), part) for cell, pair in plain if levels and (part := pair.parts.get("stars"))}
    printed = {cell.id: cell.stars for cell, _ in plain}
    for source in (own, tested):
        agreeing = [count for name, (count, _) in source.items() if count == printed[name]]
        if any(agreeing) and len(agreeing) >= _SAME_CONVENTION * len(source):
            return {name: part for name, (_, part) in source.items()}
    return {}


def _table_of(pair: Proposal) -> tuple[OutputFile, int]:
    return pair.found[0].file, pair.found[0].output.place.block


def parts_placed_with(
    printed: Printed, parts: Iterable[Printed], pair: Proposal, sources: Iterable[Mapping[Slot, Proposal]]
) -> dict[Slot, Proposal]:
    """A proposer's parts count only if it took the value for the same result as the pair does."""
    found: dict[Slot, Proposal] = {}
    for source in sources:
        value = source.get(printed.slot)
        if value and abs(printed.observed(value) - printed.observed(pair)) <= printed.step:
            for part in parts:
                each = source.get(part.slot)
                is_same_run = each and each.found[0].file.experiment == pair.found[0].file.experiment
                if each and is_same_run and part.slot not in found and _may_be_graded(part, each):
                    found[part.slot] = each
    return found


def _may_be_graded(part: Printed, proposal: Proposal) -> bool:
    if proposal.standing == "beyond_chance":
        return part.is_rounded_from(proposal)
    return proposal.standing == "confirmed"
