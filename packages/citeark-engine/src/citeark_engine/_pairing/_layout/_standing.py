"""How far a mapping fixes each cell's place when the cell's own value is left out."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from citeark_cap.content import Standing
from citeark_engine._pairing._layout._grid import COLUMNS, ROWS, Cell
from citeark_engine._pairing._layout._mapping import Mapping, NameBits, Option, Spot
from citeark_engine._pairing._names import resembles
from citeark_engine._pairing._printed import PLAIN

_FIXED = 5.0
"""The bits by which a line's place must beat every other, and having none, for a cell of it to differ."""
_LIKELY = 2.0
"""The same for a cell to match."""
MOST = 0.6
"""The share of a table's cells that must agree for a place to hold the same result."""
_NAMED = 4.0
"""The bits of a header that the labels plainly repeat."""
_BEYOND_NAMES = 25.0
"""A margin so wide that names, which are slow to weigh, could change nothing."""
_MOST_ALIKE = 150
_SUPPORT = 12
_KINDS = (attrgetter("shape"), attrgetter("file", "block"))


class Placed(NamedTuple):
    cell: Cell
    spot: Spot
    fit: int
    """As `Printed.fit` gives it."""
    standing: Standing
    support: tuple[str, ...] = ()
    note: str = ""

    @property
    def agrees(self) -> bool:
        return self.fit > 0

    @property
    def rank(self) -> tuple[bool, int, bool]:
        return self.standing != "candidate", self.fit, self.standing == "confirmed"


class Judge:
    def __init__(self, mapping: Mapping, name_bits: NameBits) -> None:
        self._mapping, self._name_bits = mapping, name_bits
        self._grid, self._pool = mapping.grid, mapping.pool
        self._agreeing = {cell for cell in self._grid.cells if mapping.evidence(cell) is not None}
        self._anchors = tuple(Counter(cell.at[axis] for cell in self._agreeing) for axis in (ROWS, COLUMNS))
        telling = [cell for cell in self._grid.cells if cell.printed.digits > 1 and mapping.spot(cell)]
        self._is_close = sum(cell in self._agreeing for cell in telling) >= MOST * len(telling)
        """Other data of the same kind share a minimum here and a rounded mean there."""
        self._margin = cache(self._margin_of)
        self._crosswise = self._follow_names()
        self._guessed = self._fill_gaps()

    def places(self) -> Iterator[Placed]:
        for cell in self._grid.cells:
            if spot := self._mapping.spot(cell):
                yield self._place(cell, spot)

    def _place(self, cell: Cell, spot: Spot) -> Placed:
        printed, (index, view) = cell.printed, spot
        if view.transform and not self._pool.fit(printed, *spot) and self._pool.fit(printed, index, PLAIN):
            spot = index, PLAIN
        fit = self._pool.fit(printed, *spot)
        support = self._support(cell)
        if any((axis, cell.at[axis]) in self._crosswise for axis in (ROWS, COLUMNS)):
            return Placed(cell, spot, fit, "confirmed", support, "Its header names this place.")
        if spot[1].transform and not any(self._explains_a_line(cell, axis) for axis in (ROWS, COLUMNS)):
            return Placed(cell, spot, fit, "candidate", support, "Nothing else is derived in this way.")
        doubt = self._doubt(cell, spot, strictly=fit < 2)
        if doubt is None:
            return Placed(cell, spot, fit, "confirmed", support)
        if fit and self._is_close and all(self._margin(axis, cell.at[axis]) >= _LIKELY for axis in (ROWS, COLUMNS)):
            return Placed(cell, spot, fit, "beyond_chance", support)
        return Placed(cell, spot, fit, "candidate", support, doubt)

    def _doubt(self, cell: Cell, spot: Spot, *, strictly: bool) -> str | None:
        if not self._is_close:
            return "Most numbers of the table disagree with this place, so it may hold another result."
        for axis, word in ((ROWS, "row"), (COLUMNS, "column")):
            line = cell.at[axis]
            others = [each for each, _ in self._mapping.crossed(axis, line) if each is not cell]
            if (axis, line) in self._guessed:
                if not self._guessed[axis, line] or (strictly and others and not self._is_named(cell, axis, spot[0])):
                    return f"Too few other numbers of its {word} agree."
            elif not others:
                if len(self._anchors[axis]) < 3 or not self._keeps_the_step(axis, line, 3):
                    return f"Its {word} has no other number to show where it belongs."
            elif self._margin(axis, line) - (self._mapping.evidence(cell) or 0.0) < _FIXED:
                return f"The other numbers of its {word} do not show where it belongs."
            elif strictly and not self._mostly_agree(others, cell) and not self._is_named(cell, axis, spot[0]):
                # A like model or data set shares some values with the right one, but seldom most.
                return f"Most other numbers of its {word} disagree too, so this may be another result."
        if strictly and not self._is_like_its_neighbours(cell, spot[0]):
            return "The output there is of another kind than its neighbours."
        return None

    def _mostly_agree(self, others: list[Cell], cell: Cell) -> bool:
        """Its own spread or ends are no witnesses against it: a number that was copied wrongly takes them along."""
        own = cell.printed.measurement
        counted = [each for each in others if each.printed.measurement is not own or each in self._agreeing]
        agreeing = [each for each in counted if each in self._agreeing]
        sharp = {each.printed.value for each in agreeing if each.printed.digits > 2 and self._is_exact(each)}
        return 2 * len(agreeing) >= len(counted) + (len(counted) > 3) or len(sharp) >= max(4, len(counted) / 3)

    def _is_exact(self, cell: Cell) -> bool:
        spot = self._mapping.spot(cell)
        return spot is not None and self._pool.fit(cell.printed, *spot) == 2

    def _is_named(self, cell: Cell, axis: int, index: int) -> bool:
        """By its header, and by no further name that the header lacks and the other lines' outputs do too."""
        header = self._grid.header(axis, cell.at[axis])
        if self._name_bits(header, index) < _NAMED:
            return False
        own, *others = (
            {label.text for label in self._pool.entries[each].found[0].output.labels if label.role == "field"}
            for each in (index, *(spot[0] for _, spot in self._mates(cell, 1 - axis)))
        )
        said = " ".join((*cell.printed.measurement.row, *cell.printed.measurement.column))
        return all(resembles(name, said) for name in own.difference(*others))

    def _margin_of(self, axis: int, line: int) -> float:
        """By how much the line's offset beats having none, and the best one that would give it other values."""
        mapping, across = self._mapping, self._anchors[1 - axis]
        cells = mapping.crossed(axis, line)
        if len(self._anchors[axis]) > 1:
            # A crossing line that this cell alone has placed would have followed it anywhere.
            cells = [
                (cell, base) for cell, base in cells if across[cell.at[1 - axis]] > (cell in self._agreeing)
            ] or cells
        own, taken = mapping.offsets[axis][line], set(mapping.offsets[axis].values())
        options = [
            each
            for each in (mapping.options(axis, line, cells) if cells else ())
            if each.offset == own or (each.offset not in taken and self._differ(axis, line, each.offset))
        ]

        def margin(options: list[Option]) -> float:
            score = next((each.score for each in options if each.offset == own), 0.0)
            return score - max([0.0, *(each.score for each in options if each.offset != own)])

        plain = margin(options)
        return plain if plain > _BEYOND_NAMES else margin(mapping.with_names(axis, line, options))

    def _differ(self, axis: int, line: int, offset: int) -> bool:
        """A second printing of the same results is no rival."""
        for cell, base in self._mapping.crossed(axis, line):
            spots = self._mapping.spot(cell), self._mapping.frame.at(offset + base)
            if spots[0] and spots[1]:
                entries = [(self._pool.entries[spot[0]], spot[1]) for spot in spots if spot]
                first, second = (cell.printed.shown(entry.value, view) for entry, view in entries)
                if abs(first - second) > max(cell.printed.step, *(each.step * view.factor for each, view in entries)):
                    return True
        return False

    def _keeps_the_step(self, axis: int, line: int, length: int) -> bool:
        """It stands midway between its neighbours, or goes on from a regular run of `length` lines."""
        offsets = self._mapping.offsets[axis]
        anchored = self._anchors[axis]
        if line - 1 in anchored and line + 1 in anchored:
            return offsets[line - 1] + offsets[line + 1] == 2 * offsets[line]
        for side in (-1, 1):
            run = [line + side * distance for distance in range(length + 1)]
            if all(each in anchored for each in run[1:]):
                return len({offsets[each] - offsets[each + side] for each in run[:-1]}) == 1
        return False

    def _fill_gaps(self) -> dict[tuple[int, int], bool]:
        """Lines that values did not place go where their header or their neighbours' step points, and if it is sure."""
        guessed = {}
        for axis in (ROWS, COLUMNS):
            offsets = self._mapping.offsets[axis]
            for line in range(len(self._grid.lines[axis])):
                cells = [] if line in offsets else self._mapping.crossed(axis, line)
                cells = [(cell, base) for cell, base in cells if self._anchors[1 - axis][cell.at[1 - axis]] > 1]
                named = self._by_header(axis, line, cells) if cells else None
                offset = self._by_step(axis, line, cells) if cells and named is None else named
                if offset is not None and offset not in offsets.values():
                    offsets[line] = offset
                    is_alone = len(cells) == 1 and self._keeps_the_step(axis, line, 3)
                    guessed[axis, line] = named is not None or is_alone
        return guessed

    def _by_step(self, axis: int, line: int, cells: list[tuple[Cell, int]]) -> int | None:
        for offset in reversed(self._mapping.regular_offsets(axis, line)):
            spots = [(cell, self._mapping.frame.at(offset + base)) for cell, base in cells]
            if all(spot and self._in_its_block(cell, axis, spot[0]) for cell, spot in spots):
                return offset
        return None

    def _by_header(self, axis: int, line: int, cells: list[tuple[Cell, int]]) -> int | None:
        """Among the places that are like those of the other lines, the one that the header names far best."""
        cell, base = max(cells, key=lambda each: self._anchors[1 - axis][each[0].at[1 - axis]])
        mates = [spot for _, spot in self._mates(cell, 1 - axis)]
        header = self._grid.header(axis, line)
        if not mates or not header:
            return None
        like = {index for mate in mates for index in self._pool.like(mate[0])}
        if len(like) > _MOST_ALIKE:
            return None
        bits = {index: self._name_bits(header, index) for index in like}
        best = max(bits.values(), default=0.0)
        view = mates[0][1]
        rivals = [self._mapping.frame.position(index, view) - base for index in like if bits[index] > best - 1]
        rivals = [each for each in rivals if all(self._mapping.frame.at(each + other) for _, other in cells[:4])]
        return rivals[0] if best >= _NAMED and len(rivals) == 1 else None

    def _in_its_block(self, cell: Cell, axis: int, index: int) -> bool:
        """Whether the entry is in one table, or on one kind of line, with those of the crossing line."""
        entry = self._pool.entries[index]
        mates = (self._pool.entries[mate] for _, (mate, _) in self._mates(cell, 1 - axis))
        return any(each.shape == entry.shape or (each.file, each.block) == (entry.file, entry.block) for each in mates)

    def _follow_names(self) -> set[tuple[int, int]]:
        """Where two lines' values fit each other's names, the names hold, and the swap is the finding."""
        swapped: set[tuple[int, int]] = set()
        for axis in (ROWS, COLUMNS):
            offsets, places = self._mapping.offsets[axis], {}
            for line in offsets:
                spots = (self._mapping.spot(cell) for cell in self._grid.lines[axis][line] if cell in self._agreeing)
                if spot := next(spots, None):
                    places[line] = spot[0]

            def fit(line: int, at: int, axis: int = axis, places: dict[int, int] = places) -> float:
                return self._name_bits(self._grid.header(axis, line), places[at])

            strangers = [line for line in places if fit(line, line) < _NAMED][:40]
            for first in strangers:
                for second in strangers:
                    if first < second and swapped.isdisjoint({(axis, first), (axis, second)}):
                        gains = fit(first, second) - fit(first, first), fit(second, first) - fit(second, second)
                        if min(fit(first, second), fit(second, first)) >= _NAMED and min(gains) >= _NAMED / 2:
                            offsets[first], offsets[second] = offsets[second], offsets[first]
                            swapped |= {(axis, first), (axis, second)}
        return swapped

    def _mates(self, cell: Cell, axis: int) -> list[tuple[Cell, Spot]]:
        """The nearest other cells of its line that agree, nearest first."""
        near = (each for each in self._grid.nearest(cell, axis) if each in self._agreeing)
        return [(each, spot) for each in near if (spot := self._mapping.spot(each))]

    def _is_like_its_neighbours(self, cell: Cell, index: int) -> bool:
        """Where two corners of a rectangle are on one kind of line, or in one block, so must the other two be."""
        entries, offsets = self._pool.entries, self._mapping.offsets
        in_row, in_column = (self._mates(cell, axis)[:4] for axis in (ROWS, COLUMNS))
        roles = {entries[spot[0]].found[0].output.role for _, spot in in_column}
        if roles == {"value"} and entries[index].found[0].output.role == "spread":
            return False
        rectangles = [
            (entries[beside], entries[above], entries[corner[0]])
            for one, (beside, _) in in_row
            for other, (above, _) in in_column
            if (corner := self._mapping.frame.at(offsets[ROWS][other.at[ROWS]] + offsets[COLUMNS][one.at[COLUMNS]]))
        ]
        if not rectangles:
            line = [entries[spot[0]] for _, spot in in_row or in_column]
            shapes = {each.shape for each in line}
            return entries[index].shape in shapes or len(shapes) == len(line)
        own = entries[index]
        fitting = sum(
            all(
                (kind(corner) != kind(above) or kind(own) == kind(beside))
                and (kind(corner) != kind(beside) or kind(own) == kind(above))
                for kind in _KINDS
            )
            for beside, above, corner in rectangles
        )
        return 2 * fitting >= len(rectangles)

    def _explains_a_line(self, cell: Cell, axis: int) -> bool:
        spots = [self._mapping.spot(each) for each in self._grid.lines[axis][cell.at[axis]] if each in self._agreeing]
        return sum(1 for spot in spots if spot and spot[1].transform) >= 2

    def _support(self, cell: Cell) -> tuple[str, ...]:
        ids: list[str] = []
        for axis in (ROWS, COLUMNS):
            line, rank = self._grid.lines[axis][cell.at[axis]], cell.rank[axis]
            near = line[max(rank - _SUPPORT // 4, 0) : rank + _SUPPORT // 4 + 1]
            ids += [each.printed.measurement.id for each in near if each in self._agreeing]
        return tuple(each for each in ids if each != cell.printed.measurement.id)
