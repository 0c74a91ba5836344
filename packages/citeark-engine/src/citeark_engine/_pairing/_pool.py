"""The outputs' side of a pair: all their numbers, by value and by place, and how much an agreement with one says.

Evidence is counted in bits: an agreement that chance would give once in 1,024 tries is worth ten. A choice that was
free, such as where a row stands, costs the bits that it takes to name it.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from citeark_cap.content import Basis, Standing
from citeark_engine._pairing._printed import Printed, View
from citeark_engine._pairing._types import Combine, Found, OutputFile, Proposal

ONE_PAPER_IN = 100
"""Chance may give a verdict in at most one paper of this many."""
_NEARLY = 2.0
"""What an agreement loses if its last digit is off."""
_WHOLE_LIST = 10
_BLOCK_REACH = 300


class Entry(NamedTuple):
    """One number that a reported one may be: an output, or a summary of several."""

    value: float
    step: float
    file: int
    line: int
    column: int
    """Parts of a cell count as columns."""
    block: int
    shape: str
    found: tuple[Found, ...]
    combine: Combine | None = None


class Choice(NamedTuple):
    """The entries that agree with a printed number under one view, in the order of the output."""

    view: View
    entries: list[int]
    bits: float
    cost: float
    """Of the view."""

    def near(self, index: int | None) -> Sequence[int]:
        """All of them if they are few, else those that stand nearest to `index`."""
        if len(self.entries) <= _WHOLE_LIST:
            return self.entries
        if index is None:
            return ()
        middle = bisect_left(self.entries, index)
        return self.entries[max(middle - 2, 0) : middle + 2]


PARTS_A_CELL = 4


def entries_of(files: Iterable[OutputFile]) -> list[Entry]:
    entries = []
    for position, file in enumerate(files):
        for output in file.outputs:
            if output.role != "index" and (text := output.number.value) is not None:
                whole, _, fraction = text.partition(".")
                exponent = int(Decimal(text).as_tuple().exponent) if "e" in text else -len(fraction)
                if abs(exponent) < 200 and len(whole) < 100:
                    line, column, part, block, shape = output.place
                    column = column * PARTS_A_CELL + min(part, PARTS_A_CELL - 1)
                    found = (Found(file, output),)
                    entries.append(Entry(float(text), 10.0**exponent, position, line, column, block, shape, found))
    return entries


class Pool:
    def __init__(self, entries: Sequence[Entry], passed_over: int = 0) -> None:
        """`passed_over` counts the numbers of long logs that were not kept. Chance had its try at them too."""
        self.entries = entries
        self.size = max(len(entries) + passed_over, 1)
        self.anywhere = math.log2(self.size)
        """The cost of naming one entry among all."""
        values = [entry.value for entry in entries]
        self._by_value = sorted(range(len(entries)), key=values.__getitem__)
        self._values = [values[index] for index in self._by_value]
        self._kinds: dict[tuple[str, int], list[int]] = defaultdict(list)
        for index, entry in enumerate(entries):
            self._kinds[entry.shape, entry.column].append(index)
        self._agreeing: dict[tuple[float, float], list[int]] = {}
        self._choices: dict[Printed, list[Choice]] = {}
        self._rarity: dict[Printed, float] = {}
        self._bits: dict[tuple[str, int, float, View], float] = {}

    def choices(self, printed: Printed) -> list[Choice]:
        """For each view under which some entry agrees. A bound agrees with too much to point anywhere."""
        if (choices := self._choices.get(printed)) is None:
            found = [] if printed.bound else [(view, self._within(printed.window(view))) for view in printed.views()]
            choices = self._choices[printed] = [
                Choice(view, entries, self.bits(printed, view), view_cost(printed, view))
                for view, entries in found
                if entries
            ]
        return choices

    def rarity(self, printed: Printed) -> float:
        """The most that an agreement with it could be worth; nothing if there is none."""
        if (rarity := self._rarity.get(printed)) is None:
            rarity = self._rarity[printed] = max((each.bits - each.cost for each in self.choices(printed)), default=0)
        return rarity

    def _within(self, window: tuple[float, float]) -> list[int]:
        if (found := self._agreeing.get(window)) is None:
            first, last = bisect_left(self._values, window[0]), bisect_right(self._values, window[1])
            found = self._agreeing[window] = sorted(self._by_value[first:last])
        return found

    def fit(self, printed: Printed, index: int, view: View) -> int:
        entry = self.entries[index]
        return printed.fit(printed.shown(entry.value, view), entry.step * view.factor)

    def is_same(self, printed: Printed, first: tuple[int, View], second: tuple[int, View]) -> bool:
        """Whether two entries, each under its view, are one result as far as this number's digits tell."""
        one, other = (printed.shown(self.entries[index].value, view) for index, view in (first, second))
        return abs(one - other) <= printed.step

    def evidence(self, printed: Printed, index: int, view: View) -> float | None:
        """The bits of this entry's agreement, or None if it does not agree."""
        fit = self.fit(printed, index, view)
        if not fit:
            return None
        bits = self.bits(printed, view)
        if fit == 2:
            return bits
        entry = self.entries[index]
        coarser = math.log2(max(entry.step * view.factor / printed.step, 1.0))
        return max(bits - _NEARLY - coarser, 0.0)

    def bits(self, printed: Printed, view: View) -> float:
        """How unlikely it is that an entry taken blindly agrees."""
        key = printed.text, printed.bound, printed.whole, view
        if (bits := self._bits.get(key)) is None:
            bits = self._bits[key] = -math.log2(min(self._chance(printed, view), 1.0))
        return bits

    def _chance(self, printed: Printed, view: View) -> float:
        low, high = printed.window(view)
        values, count = self._values, len(self.entries) or 1
        inside = _count(values, low, high)
        if printed.bound:
            return max(inside / count, 0.125)
        width, middle = high - low, (low + high) / 2
        # How crowded the values around it are: right beside it, and at its size.
        beside = (_count(values, middle - 10 * width, middle + 10 * width) - inside) / 19
        reach = max(abs(middle) / 5, 10 * width)
        at_its_size = (_count(values, middle - reach, middle + reach) - inside + 1) * width / (2 * reach)
        # Equal outputs of many digits are one result printed again, and those of few are what chance is made of.
        equal = min(max(inside - 1, 0) / count, 3 * 10.0**-printed.digits)
        rarest = 0.125 if printed.digits <= 1 else 0.3 * 10.0**-printed.digits
        return max(max(beside, at_its_size) / count + equal, rarest / (1 if printed.digits <= 2 else 10), 1e-12)

    def crowding(self, printed: Printed, index: int, view: View) -> float:
        """The bits that an agreement loses since its own column is full of values of its size."""
        entry = self.entries[index]
        column = self._columns[entry.file, entry.block, entry.column]
        low, high = printed.window(view)
        reach = 10 * (high - low)
        beside = _count(column, low - reach, high + reach) - _count(column, low, high)
        return max(self.bits(printed, view) + math.log2(beside / 20 / len(column)), 0.0) if beside > 1 else 0.0

    @cached_property
    def _columns(self) -> dict[tuple[int, int, int], list[float]]:
        """Each in ascending order."""
        columns = defaultdict(list)
        for entry in map(self.entries.__getitem__, self._by_value):
            columns[entry.file, entry.block, entry.column].append(entry.value)
        return columns

    def like(self, index: int) -> Iterator[int]:
        """The entries on the same kind of line elsewhere, and those in its block's row and column."""
        entry = self.entries[index]
        yield from self._kinds[entry.shape, entry.column]
        for side in (-1, 1):
            for other in range(index + side, min(max(index + side * _BLOCK_REACH, -1), len(self.entries)), side):
                each = self.entries[other]
                if (each.file, each.block) != (entry.file, entry.block):
                    break
                if each.line == entry.line or each.column == entry.column:
                    yield other

    def distance(self, known: int, other: int) -> float:
        """The cost of naming `other` to someone who knows where `known` stands."""
        first, second = self.entries[known], self.entries[other]
        down, across = second.line - first.line, second.column - first.column
        cost = self.anywhere + 2
        if not across and first.shape == second.shape:
            cost = 2.5 + math.log2(len(self._kinds[first.shape, first.column]))
        if first.file != second.file or known == other:
            return cost
        if other == known + 1 or (down == 1 and not across):
            return 2.0
        area = 1.3 * (1 + abs(down)) * (1 + abs(across) / PARTS_A_CELL)
        return min(cost, 2.5 + 1.4 * math.log2(min(1 + abs(other - known), area)))

    def proposal(
        self, index: int, view: View, basis: Basis, standing: Standing, support: Iterable[str] = (), note: str = ""
    ) -> Proposal:
        entry = self.entries[index]
        return Proposal(
            basis=basis,
            standing=standing,
            found=entry.found,
            combine=entry.combine,
            transform=view.transform,
            scale=view.unit_factor or f"{view.factor:g}",
            support=tuple(dict.fromkeys(support)),
            note=note,
        )


def _count(ascending: Sequence[float], low: float, high: float) -> int:
    return bisect_right(ascending, high) - bisect_left(ascending, low)


def view_cost(printed: Printed, view: View) -> float:
    """The cost of showing an output otherwise than it stands. A percentage is as often a fraction as not."""
    scale = 0.0 if view.factor == 1 else 0.5 if printed.is_percent and view.factor == 100 else 3.0
    return scale + (4.0 if view.transform else 0.0)


def beyond_chance(tries: int) -> float:
    """The bits that one of a paper's `tries` needs, for chance to give none of them in all but a few papers."""
    return math.log2(ONE_PAPER_IN * max(tries, 1))
