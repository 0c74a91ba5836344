"""Finds runs of numbers, in text or in an irregular table, that agree with one place in the output."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from citeark_cap.content import Measurement, Standing
from citeark_engine._pairing._pool import Pool
from citeark_engine._pairing._printed import Printed, Slot, View, printed_numbers
from citeark_engine._pairing._types import Proposal

SentenceBits = Callable[[Measurement, int], float]
"""What the likeness of a number's words to an entry's labels is worth."""

_REACH = 5
"""How many numbers back a run may pick up again."""
_BEAM = 10
_STARTS = 24
_NAMES_WEIGHED = 6
_SKIPPED, _NEXT_SENTENCE = 0.7, 1.0
_NO_GRID = 1.5
"""A table that no mapping fits is more likely absent from the output than there as a run."""
_LIKELY = 3.0
"""What a number must bring to its run, beyond the cost of its place."""
_JUMP = 7.0
"""A step that costs more leaves the neighbourhood."""
_NAMED = 4.0
_LONGEST_RECORD = 200
_TO_NEXT_STATISTIC = re.compile(r"[\])]? ?, ?\S{1,8}(?: \S{1,8})? ?[=≈]? ?")
_Gap = tuple[int, View, Standing]


class _Link(NamedTuple):
    score: float
    position: int
    """Among the printed numbers."""
    entry: int
    view: View
    bits: float
    before: "_Link | None"

    def chain(self) -> Iterator["_Link"]:
        link: _Link | None = self
        while link:
            yield link
            link = link.before


def place_runs(
    measurements: Sequence[Measurement], pool: Pool, name_bits: SentenceBits, needed: float
) -> dict[Slot, Proposal]:
    numbers = [printed for measurement in measurements for printed in printed_numbers(measurement)]
    links: list[list[_Link]] = []
    for position in range(len(numbers)):
        links.append(_links_to(position, numbers, links, pool, name_bits))
    held: dict[int, _Link] = {}
    for end in sorted((link for each in links for link in each if link.score >= needed), key=lambda link: -link.score):
        if end.position not in held:
            _hold(list(end.chain()), held, numbers, pool, needed)
    proposals: dict[Slot, Proposal] = {}
    for position, printed in enumerate(numbers):
        near = [each for each in range(position - _REACH, position + _REACH + 1) if each in held and each != position]
        support = [
            numbers[each].measurement.id for each in near if numbers[each].measurement is not printed.measurement
        ]
        gap = _gap(position, numbers, held, links, pool, name_bits) if printed.measurement.kind == "text" else None
        link = held.get(position)
        if link and gap and gap[0] != link.entry and not _is_crosswise(position, link, numbers, name_bits):
            gap = None
        if link and not (gap and gap[0] != link.entry and gap[2] == "confirmed"):
            standing: Standing = "confirmed" if gap and gap[2] == "confirmed" else "beyond_chance"
            proposals[printed.slot] = pool.proposal(link.entry, link.view, "layout", standing, support)
        elif gap:
            note = "It stands beside an output that agrees with its sentence." if gap[2] == "candidate" else ""
            proposals[printed.slot] = pool.proposal(gap[0], gap[1], "layout", gap[2], support, note)
    return proposals


def _gap(
    position: int,
    numbers: Sequence[Printed],
    held: dict[int, _Link],
    links: list[list[_Link]],
    pool: Pool,
    name_bits: SentenceBits,
) -> _Gap | None:
    """The place that the numbers around it leave for this one."""
    printed, sentence = numbers[position], _same_sentence(numbers, position)
    company = _same_test(numbers, position) or sentence
    anchors = [held[each] for each in company if each in held]
    ends = [held[each] for each in sentence if each in held and _is_an_end(numbers[each], printed)]
    between, named = (
        gap if gap and _lies_between(gap[0], ends, pool) else None
        for gap in (
            _between(position, [held[each] for each in sentence if each in held], numbers, pool),
            _by_name(printed, anchors, pool, name_bits),
        )
    )
    if named and named[2] == "candidate" and pool.fit(printed, *named[:2]) == 2 and company is not sentence:
        return *named[:2], "beyond_chance"
    if named or between or position in held:
        return named or between
    # One other number that is rare, though not beyond chance, is enough to point at a candidate.
    faint = [links[each][0] for each in company if links[each] and links[each][0].score > 0]
    named = _by_name(printed, faint, pool, name_bits)
    return named and (*named[:2], "candidate")


def _is_an_end(end: Printed, estimate: Printed) -> bool:
    return estimate.role == "value" and end.measurement is estimate.measurement and end.role in ("low", "high")


def _lies_between(entry: int, ends: list[_Link], pool: Pool) -> bool:
    """An output outside the interval that was found is not the estimate of that interval."""
    values = [pool.entries[each.entry].value for each in ends]
    return len(values) < 2 or min(values) <= pool.entries[entry].value <= max(values)


def _is_crosswise(position: int, link: _Link, numbers: Sequence[Printed], name_bits: SentenceBits) -> bool:
    """The output that has its value has the name of another number of the sentence."""
    own = numbers[position].measurement
    others = (numbers[each].measurement for each in _same_sentence(numbers, position))
    return any(name_bits(each, link.entry) >= _NAMED for each in others if each is not own)


def _links_to(
    position: int, numbers: Sequence[Printed], links: list[list[_Link]], pool: Pool, name_bits: SentenceBits
) -> list[_Link]:
    """The best runs that end in this number."""
    printed = numbers[position]
    choices = [choice for choice in pool.choices(printed) if not choice.view.transform]
    if not choices:
        return []
    best: dict[tuple[int, View], _Link] = {}
    earlier = [link for each in links[max(position - _REACH, 0) :] for link in each]
    gaps = {each: _gap_cost(numbers, each, position) for each in {link.position for link in earlier}}
    earlier = sorted(earlier, key=lambda link: gaps[link.position] - link.score)[: 2 * _BEAM]
    # The run has had its credit for a value that it says again.
    repeats = [
        any(numbers[each.position].value == printed.value for each in islice(link.chain(), _BEAM)) for link in earlier
    ]
    for choice in choices:
        view, bits = choice.view, choice.bits - choice.cost
        if len(choice.entries) <= _STARTS:
            for entry in choice.entries:
                best[entry, view] = _Link(bits - pool.anywhere, position, entry, view, bits, None)
        for link, is_repeat in zip(earlier, repeats, strict=True):
            # Outputs that stand together have like values, so one near the last is that much less of a surprise.
            alike = 2.0 + math.log2(1 + abs(printed.value - numbers[link.position].value) / printed.step)
            base = link.score + min(bits, 2.0 if is_repeat else alike) - gaps[link.position]
            middle = bisect_left(choice.entries, link.entry)
            for entry in choice.entries[max(middle - 2, 0) : middle + 2]:
                score = base - pool.distance(link.entry, entry)
                if (entry, view) not in best or score > best[entry, view].score:
                    best[entry, view] = _Link(score, position, entry, view, bits, link)
    links_here = []
    for rank, link in enumerate(sorted(best.values(), key=lambda link: -link.score)[:_STARTS]):
        is_weighed = rank < _NAMES_WEIGHED and printed.role == "value" and printed.measurement.kind == "text"
        change = (pool.evidence(printed, link.entry, link.view) or 0.0) - pool.bits(printed, link.view)
        change += name_bits(printed.measurement, link.entry) if is_weighed else 0.0
        links_here.append(link._replace(score=link.score + change, bits=link.bits + change))
    return sorted(links_here, key=lambda link: -link.score)


def _gap_cost(numbers: Sequence[Printed], earlier: int, later: int) -> float:
    first, second = numbers[earlier].measurement, numbers[later].measurement
    same = (first.quote, first.row) == (second.quote, second.row)
    # An output often lacks the interval, and a bound is never a link.
    skipped = sum(each.role == "value" and not each.bound for each in numbers[earlier + 1 : later])
    return skipped * _SKIPPED + (0.0 if same else _NEXT_SENTENCE) + (_NO_GRID if first.table else 0.0)


def _hold(chain: list[_Link], held: dict[int, _Link], numbers: Sequence[Printed], pool: Pool, needed: float) -> None:
    """Keeps the members of a run that earn their place in it. A run that joins a held one needs no more than that."""
    fresh = next((count for count, link in enumerate(chain) if link.position in held), len(chain))
    if fresh < len(chain):
        joint = chain[fresh]
        if held[joint.position].entry != joint.entry and chain[0].score - joint.score < needed:
            return
    earning = {}
    for count, link in enumerate(chain[:fresh]):
        others = [each for each in chain[max(count - 2, 0) : count + 3] if each is not link]
        cost = min((pool.distance(each.entry, link.entry) for each in others), default=None)
        if cost is None:
            continue  # One number alone is for the digits proposer.
        is_enclosed = (
            0 < count < len(chain) - 1 and chain[count + 1].entry + 2 == link.entry + 1 == chain[count - 1].entry
        )
        is_stray = cost > pool.anywhere + 1 and numbers[link.position].digits < 3
        if (link.bits - cost >= _LIKELY and not is_stray) or is_enclosed:
            earning[link.position] = link
    for link in _idle(chain, numbers, pool) if earning else ():
        earning.pop(link.position, None)
    held |= earning


def _idle(chain: list[_Link], numbers: Sequence[Printed], pool: Pool) -> list[_Link]:
    """Neighbours that only vouch for each other: together they do not pay for the jump from a place that does."""
    steps = [pool.distance(first.entry, second.entry) for first, second in pairwise(chain)]
    bits = [link.bits - pool.crowding(numbers[link.position], link.entry, link.view) for link in chain]
    cuts = [0, *(count for count, step in enumerate(steps, 1) if step > _JUMP), len(chain)]
    gains = {range(start, end): sum(bits[start:end]) - sum(steps[start : end - 1]) for start, end in pairwise(cuts)}
    paid = set(max(gains, key=gains.__getitem__))
    for place in (*gains, *reversed(gains)):
        near = paid.intersection(range(place.start - _REACH, place.stop + _REACH))
        jumps = (pool.distance(chain[other].entry, chain[own].entry) for other in near for own in place)
        if place.start not in paid and gains[place] - min(jumps, default=pool.anywhere) >= _LIKELY:
            paid.update(place)
    return [link for count, link in enumerate(chain) if count not in paid]


def _same_sentence(numbers: Sequence[Printed], position: int) -> list[int]:
    quote = numbers[position].measurement.quote
    around = range(max(position - _REACH, 0), min(position + _REACH + 1, len(numbers)))
    return [each for each in around if each != position and numbers[each].measurement.quote == quote]


def _same_test(numbers: Sequence[Printed], position: int) -> list[int]:
    """The numbers that follow each other with only a symbol between them, as in `t(31) = 5.87, p < .001, d = 1.04`."""

    def is_joined(first: Measurement, second: Measurement) -> bool:
        if first.quote != second.quote or not first.quote_span or not second.quote_span:
            return False
        between = (first.quote or "")[first.quote_span[1] : second.quote_span[0]]
        return first is second or bool(_TO_NEXT_STATISTIC.fullmatch(between))

    found = []
    for side in (-1, 1):
        other = position + side
        while 0 <= other < len(numbers) and abs(other - position) <= _REACH:
            if not is_joined(*(numbers[each].measurement for each in sorted((other, other - side)))):
                break
            found.append(other)
            other += side
    return sorted(found)


def _between(position: int, beside: list[_Link], numbers: Sequence[Printed], pool: Pool) -> _Gap | None:
    """The place that is left when two other numbers of the sentence stand in the output just as they do in it."""
    printed = numbers[position]
    likely: _Gap | None = None
    for first, second in pairwise(beside):
        shift = first.entry - first.position
        entry = position + shift
        if second.entry - second.position != shift or first.view != second.view or not 0 <= entry < len(pool.entries):
            continue
        places = [pool.entries[each] for each in (first.entry, second.entry, entry)]
        is_enclosed = (first.position, second.position) == (position - 1, position + 1)
        is_one_cell = all(numbers[each.position].measurement is printed.measurement for each in (first, second))
        on_one_line = len({(each.file, each.line) for each in places}) == 1
        agrees_within = first.position < position < second.position and pool.fit(printed, entry, first.view) == 2
        if (is_enclosed or is_one_cell or agrees_within) and on_one_line:
            return entry, first.view, "confirmed"
        if is_enclosed or (on_one_line and min(abs(each.position - position) for each in (first, second)) == 1):
            likely = likely or (entry, first.view, "candidate")
    return likely


def _by_name(printed: Printed, beside: list[_Link], pool: Pool, name_bits: SentenceBits) -> _Gap | None:
    """The one output with this number's name, on the line where the numbers next to it stand."""
    if printed.role != "value":
        return None
    found: dict[int, list[_Link]] = {}
    used = {link.entry for link in beside}
    for link in beside:
        anchor = pool.entries[link.entry]
        for entry in range(max(link.entry - 8, 0), min(link.entry + 9, len(pool.entries))):
            other = pool.entries[entry]
            if entry not in used and (other.file, other.line) == (anchor.file, anchor.line):
                found.setdefault(entry, []).append(link)
    named = [entry for entry in found if pool.entries[entry].found[0].output.is_named]
    named = [entry for entry in named if name_bits(printed.measurement, entry) >= _NAMED]
    if len(named) != 1:
        return None
    anchors = found[named[0]]
    views = printed.scales()
    view = next((each for each in views if pool.fit(printed, named[0], each)), anchors[0].view)
    # A line of prose is no record of one result.
    is_record = len(pool.entries[named[0]].found[0].output.number.source.text) <= _LONGEST_RECORD
    return named[0], view, "confirmed" if is_record and len(anchors) == len(beside) > 1 else "candidate"
