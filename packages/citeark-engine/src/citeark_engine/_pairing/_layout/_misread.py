"""Doubts the disagreements that a misread row or a reversed contrast would explain, whichever placer found them."""

from collections.abc import Mapping

from citeark_engine._pairing._layout._grid import COLUMNS, ROWS, Cell, Grid
from citeark_engine._pairing._layout._standing import Placed
from citeark_engine._pairing._pool import Pool
from citeark_engine._pairing._printed import Slot


class Misreadings:
    def __init__(self, grid: Grid, pool: Pool, places: Mapping[Slot, Placed]) -> None:
        self._grid, self._pool, self._places = grid, pool, places
        self._held = {each.spot[0] for each in places.values() if each.agrees and each.standing != "candidate"}

    def checked(self, placed: Placed) -> Placed:
        if placed.fit == 2 or placed.standing == "candidate" or not (doubt := self._doubt(placed)):
            return placed
        if placed.agrees:
            return placed._replace(standing="beyond_chance")
        return placed._replace(standing="candidate", note=doubt)

    def _doubt(self, placed: Placed) -> str | None:
        if not placed.agrees and placed.spot[0] in self._held:
            return "That output is another cell's."
        if any(self._is_out_of_line(placed, axis) for axis in (ROWS, COLUMNS)):
            return "The output there is not printed under its neighbours."
        if self._is_shifted(placed):
            return "Its row's numbers stand in other places than in the output, so one of the two may be misread."
        if self._is_reversed(placed.cell) and any(
            each.printed.digits > 1 and self._is_reversed(each)
            for axis in (ROWS, COLUMNS)
            for each in self._others(placed.cell, axis)
        ):
            return "It and others beside it have the opposite sign, as when a contrast is taken the other way round."
        return None

    def _is_out_of_line(self, placed: Placed, axis: int) -> bool:
        """Where spaces set numbers under each other, an empty cell shifts a count along the line, but not the print."""
        near = map(self._place_of, self._grid.nearest(placed.cell, axis))
        own = self._pool.entries[placed.spot[0]]
        mates = [self._pool.entries[each.spot[0]] for each in near if each and each.agrees]
        mates = [each for each in mates if each.file == own.file and each.line != own.line]
        number, *others = (each.found[0].output.number for each in (own, *mates))
        is_padded = all(each.source.text.endswith("  ", 0, each.start) for each in (number, *others))
        if not is_padded or len({each.line for each in mates}) < 2:
            return False
        left, right = max(each.start for each in others), min(each.end for each in others)
        return left < right and (number.end <= left or number.start >= right)

    def _is_shifted(self, placed: Placed) -> bool:
        """The row has this output in another cell, or the output has this cell's value beside it. A swap has both."""
        printed, (index, view), entries = placed.cell.printed, placed.spot, self._pool.entries
        size = abs(printed.shown(entries[index].value, view))
        row = [(each.printed, self._place_of(each)) for each in self._others(placed.cell, ROWS)]
        holders = [
            its
            for each, its in row
            if not (its and its.agrees) and each.digits > 1 and not each.bound
            if abs(abs(each.value) - size) <= each.step / 2
        ]
        if holders:
            return not any(its and self._pool.fit(printed, *its.spot) for its in holders)
        taken = {its.spot[0] for _, its in row if its and its.agrees}
        beside = (each for each in (index - 1, index + 1) if 0 <= each < len(entries) and each not in taken)
        return printed.digits > 2 and any(
            entries[each].line == entries[index].line and self._pool.fit(printed, each, view) == 2 for each in beside
        )

    def _is_reversed(self, cell: Cell) -> bool:
        placed = self._place_of(cell)
        if placed is None or placed.agrees:
            return False
        index, view = placed.spot
        return cell.printed.fit(-cell.printed.shown(self._pool.entries[index].value, view)) == 2

    def _others(self, cell: Cell, axis: int) -> list[Cell]:
        return [each for each in self._grid.lines[axis][cell.at[axis]] if each is not cell]

    def _place_of(self, cell: Cell) -> Placed | None:
        return self._places.get(cell.printed.slot)
