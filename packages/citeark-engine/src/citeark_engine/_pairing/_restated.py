"""A sentence that repeats a table's cell, or an earlier sentence's number, follows that number."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from operator import attrgetter

from attrs import evolve

from citeark_cap.content import Measurement
from citeark_engine._outputs import Label
from citeark_engine._pairing._names import Names
from citeark_engine._pairing._printed import Printed, Slot, printed_numbers
from citeark_engine._pairing._types import Proposal

_RARE_DIGITS = 3
_NAMED = 0.6
_REACH, _MOST_NEAR = 50, 5


def follow_restated(
    measurements: Sequence[Measurement],
    pairs: Mapping[Slot, Proposal],
    names: Names,
) -> dict[Slot, Proposal]:
    numbers = [each for measurement in measurements for each in printed_numbers(measurement) if not each.bound]
    alike: dict[Decimal, list[Printed]] = defaultdict(list)
    for printed in numbers:
        alike[Decimal(printed.text)].append(printed)
    followed = {}
    for printed in numbers:
        known = pairs.get(printed.slot)
        if printed.measurement.kind == "text" and printed.digits > 1 and not (known and known.standing == "confirmed"):
            proposal = _follow(printed, alike, pairs, names)
            if proposal and (proposal.standing == "confirmed" or not _is_settled(known)):
                followed[printed.slot] = proposal
    return followed | dict(_ends_of_ranges(numbers, alike, pairs))


def _follow(
    printed: Printed,
    alike: Mapping[Decimal, list[Printed]],
    pairs: Mapping[Slot, Proposal],
    names: Names,
) -> Proposal | None:
    value = Decimal(printed.text)
    same = [(each, 1) for each in alike[value] if each.measurement is not printed.measurement]
    if printed.is_percent:
        same += [(each, 100) for each in alike.get(value / 100, ()) if not each.is_percent]
    cells = [(each, factor) for each, factor in same if each.measurement.kind == "table"]

    def affinities(cell: Printed) -> list[float]:
        """How far the sentence has the words of the row's header, and of the column's."""
        words = (Label(printed.measurement.quote or ""),)
        return [names.header_affinity(header[-1:], words) for header in (cell.measurement.row, cell.measurement.column)]

    def may_be_chance(cell: Printed) -> bool:
        if printed.digits > _RARE_DIGITS + 1 or any(affinities(cell)):
            return False
        return _is_crowded(cell, alike) or names.lacks_quantity_of(cell.measurement, printed.measurement)

    def is_named(cell: Printed, factor: int) -> bool:
        """Two digits that only round to a cell's value are too common for one header to do."""
        is_weak = printed.digits < _RARE_DIGITS and not math.isclose(cell.step * factor, printed.step)
        return (min if is_weak else max)(affinities(cell)) >= _NAMED

    named = [each for each in cells if is_named(*each)]
    # With no word in common, it takes many digits, printed just alike.
    sources = named or [
        (each, factor)
        for each, factor in cells or same
        if printed.digits >= _RARE_DIGITS and math.isclose(each.step * factor, printed.step)
        if not (cells and may_be_chance(each))
    ]
    paired = [(each, factor, pairs[each.slot]) for each, factor in sources if _is_settled(pairs.get(each.slot))]
    # A cell that has no pair may be the one that is meant.
    if not paired or (cells and len(paired) < len(sources)) or not _have_one_value(printed, paired):
        return None
    source, factor, pair = paired[0]
    is_sure = pair.standing == "confirmed" and (printed.digits > _RARE_DIGITS or len(named) == 1)
    if printed.step < source.step * factor / 2 and not printed.fit(source.observed(pair) * factor):
        return None  # It has a digit that the cell lacks, so it was not copied from there.
    return evolve(
        pair,
        standing="confirmed" if is_sure else "beyond_chance",
        scale=pair.scale if factor == 1 else f"{(Decimal(pair.scale or 1) * factor).normalize():f}",
        parts={},
        support=(source.measurement.id,),
        note=f"It repeats a number of {source.measurement.table or 'another sentence'}.",
    )


def _is_crowded(cell: Printed, alike: Mapping[Decimal, list[Printed]]) -> bool:
    """Among many values of its size, some cell would equal almost any number."""
    value = Decimal(cell.text)
    step = Decimal(1).scaleb(int(value.as_tuple().exponent))
    return sum(bool(alike.get(value + count * step)) for count in range(-_REACH, _REACH + 1) if count) > _MOST_NEAR


def _ends_of_ranges(
    numbers: Sequence[Printed], alike: Mapping[Decimal, list[Printed]], pairs: Mapping[Slot, Proposal]
) -> Iterator[tuple[Slot, Proposal]]:
    """In "from A to B" over one column, where one end is the column's extreme, the other should be the opposite one."""
    for first, second in pairwise(numbers):
        one, other = first.measurement, second.measurement
        if not (one.quote and one.quote == other.quote and one.quote_span and other.quote_span):
            continue
        if one.quote[one.quote_span[1] : other.quote_span[0]].strip() != "to" or first.value >= second.value:
            continue
        shared = set.intersection(*({_column(cell) for cell in alike[Decimal(end.text)]} for end in (first, second)))
        shared.discard(None)
        column = [each for each in numbers if _column(each) in shared] if len(shared) == 1 else []
        if len(column) > 2:
            lowest, highest = (extreme(column, key=attrgetter("value")) for extreme in (min, max))
            for end, cell, is_anchored in (
                (first, lowest, second.value == highest.value),
                (second, highest, first.value == lowest.value),
            ):
                pair, own = pairs.get(cell.slot), pairs.get(end.slot)
                if pair is None or (cell.value == end.value and own and own.standing == "confirmed"):
                    continue
                note = f"The sentence gives the range of a column of {cell.measurement.table}, which ends here."
                pair = evolve(pair, parts={}, support=(cell.measurement.id,), note=note)
                if cell.value == end.value and _is_settled(pair):
                    yield end.slot, evolve(pair, standing="beyond_chance")
                elif is_anchored and cell.value != end.value:
                    yield end.slot, evolve(pair, standing="candidate")


def _column(printed: Printed) -> tuple[str, tuple[str, ...]] | None:
    measurement = printed.measurement
    return (measurement.table, measurement.column) if measurement.table and printed.role == "value" else None


def _is_settled(proposal: Proposal | None) -> bool:
    return proposal is not None and proposal.standing != "candidate"


def _have_one_value(printed: Printed, paired: Sequence[tuple[Printed, int, Proposal]]) -> bool:
    values = [source.observed(pair) * factor for source, factor, pair in paired]
    return max(values) - min(values) <= printed.step
