"""Finds two numbers of the text that have each other's values, by what their names go with elsewhere in the paper.

An output seldom uses the paper's names. But where `Women` is paired with `sex=2` in a table, a sentence that gives
women the value of `sex=1`, and men that of `sex=2`, contradicts it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product

from attrs import evolve, frozen

from citeark_cap.content import Finding, Measurement
from citeark_engine._pairing._names import Names, marks_of
from citeark_engine._pairing._printed import Slot, printed_numbers
from citeark_engine._pairing._types import Found, Proposal

_NEAR = 6
"""How many numbers apart the two may stand."""


@frozen(eq=False, slots=False)
class _Paired:
    measurement: Measurement
    pair: Proposal
    names: Mapping[str, str]

    @property
    def found(self) -> Found:
        return self.pair.found[0]

    @property
    def line(self) -> tuple[str, int]:
        return self.found.file.evidence.sha256, self.found.output.place.line

    @cached_property
    def marks(self) -> frozenset[str]:
        return marks_of(self.found)

    @cached_property
    def kind(self) -> tuple[object, ...]:
        """Only a number of one kind with it can have its value."""
        own = self.found.output.labels[-1].text if self.found.output.is_named and self.found.output.labels else ""
        return self.measurement.quantity, self.measurement.unit, self.pair.scale, own


class _Witnesses:
    """The pairs by name and mark. A common name has too many to go through for each number."""

    def __init__(self, paired: Sequence[_Paired]) -> None:
        self._by_name = defaultdict(list)
        for each in paired:
            for name in each.names:
                self._by_name[name].append(each)
        self._by_mark: dict[str, defaultdict[str, list[_Paired]]] = {}

    def of(self, name: str, marks: frozenset[str], without: frozenset[str]) -> Iterator[_Paired]:
        """Those with that name whose output has one of `marks`, and none of `without`."""
        if name not in self._by_mark:
            self._by_mark[name] = defaultdict(list)
            for each in self._by_name[name]:
                for mark in each.marks:
                    self._by_mark[name][mark].append(each)
        return (each for mark in marks for each in self._by_mark[name][mark] if without.isdisjoint(each.marks))


def swapped(measurements: Sequence[Measurement], pairs: Mapping[Slot, Proposal], names: Names) -> dict[Slot, Proposal]:
    """Each with the other's output. They only need a look, since the mistake may be in the other places."""
    paired = [
        _Paired(each, pair, names.said_of(each))
        for each in measurements
        if (pair := pairs.get((each.id, "value"))) and pair.standing != "candidate" and not pair.combine
    ]
    witnesses = _Witnesses(paired)
    by_value = [each for each in paired if each.measurement.kind == "text" and each.pair.basis in ("layout", "digits")]
    found: dict[Slot, Proposal] = {}
    for index, first in enumerate(by_value):
        for second in by_value[index + 1 : index + 1 + _NEAR]:
            if not _could_be_swapped(first, second):
                continue
            ours, theirs = _misplaced_name(first, second, witnesses), _misplaced_name(second, first, witnesses)
            if ours and theirs:
                for one, other in _with_their_lines(first, second, by_value):
                    found |= _given(one, other, ours) | _given(other, one, theirs)
    return found


def swapped_cells(findings: Sequence[Finding], pairs: Mapping[Slot, Proposal]) -> dict[Slot, Proposal]:
    """Where a sentence gives two cells the other way round, each number gets the output of the cell that it names."""
    found: dict[Slot, Proposal] = {}
    for finding in (each for each in findings if each.check == "swapped_cells"):
        first, second, one, other = finding.measurements
        for number, equal, named in ((first, one, other), (second, other, one)):
            own, pair = pairs.get((number, "value")), pairs.get((named, "value"))
            if pair and (own is None or own.basis in ("layout", "digits") or equal in own.support):
                note = "The sentence names this cell, and gives the value of another."
                found[number, "value"] = evolve(pair, standing="candidate", parts={}, support=(named,), note=note)
    return found


def _could_be_swapped(first: _Paired, second: _Paired) -> bool:
    printed = next(printed_numbers(first.measurement))
    return (
        first.kind == second.kind
        and first.found.output.is_named
        and first.line != second.line
        and first.measurement.section == second.measurement.section
        and "beyond_chance" in (first.pair.standing, second.pair.standing)
        and not printed.agrees_with(second.pair)
    )


def _misplaced_name(own: _Paired, other: _Paired, witnesses: _Witnesses) -> str | None:
    """A name of its own that always goes with the other's labels, if none always goes with its own labels."""
    ours, theirs = own.marks - other.marks, other.marks - own.marks
    misplaced = None
    for name in sorted(own.names.keys() - other.names.keys()):
        # A word in small letters is a name only if it heads a row or a column.
        is_proper = not (own.names[name].isalpha() and own.names[name].islower())
        with_ours, with_theirs = (
            any(
                (is_proper or each.measurement.kind == "table") and each.line not in (own.line, other.line)
                for each in witnesses.of(name, marks, without)
            )
            for marks, without in ((ours, theirs), (theirs, ours))
        )
        if with_ours and not with_theirs:
            return None
        misplaced = misplaced or (own.names[name] if with_theirs and not with_ours else None)
    return misplaced


def _with_their_lines(first: _Paired, second: _Paired, paired: Sequence[_Paired]) -> Iterator[tuple[_Paired, _Paired]]:
    """A p-value moves with its statistic."""
    ours, theirs = (
        [each for each in paired if (each.line, each.measurement.quote) == (one.line, one.measurement.quote)]
        for one in (first, second)
    )
    for one, other in product(ours, theirs):
        is_in_step = one.found.output.place.column - first.found.output.place.column == (
            other.found.output.place.column - second.found.output.place.column
        )
        if one.kind == other.kind and is_in_step:
            yield one, other


def _given(own: _Paired, other: _Paired, name: str) -> dict[Slot, Proposal]:
    note = (
        f'Elsewhere the paper\'s "{name}" goes with this output, whose value it prints as {other.measurement.printed}.'
    )
    pair = evolve(other.pair, standing="candidate", parts={}, support=(other.measurement.id,), note=note)
    return {(own.measurement.id, "value"): pair}
