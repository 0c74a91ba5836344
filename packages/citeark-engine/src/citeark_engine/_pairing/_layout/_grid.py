"""A table of the paper as rows and columns of printed numbers. A spread or an interval's end is a column too."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from attrs import evolve

from citeark_cap.content import Measurement
from citeark_engine._pairing._printed import Printed, Slot, printed_numbers

ROWS, COLUMNS = 0, 1
_NEAR = 8


class Cell(NamedTuple):
    printed: Printed
    at: tuple[int, int]
    """Its row and its column, to be indexed by `ROWS` and `COLUMNS`."""
    rank: tuple[int, int]
    """How many cells of its row, and of its column, come before it."""


class Grid:
    def __init__(self, measurements: Sequence[Measurement]) -> None:
        self.aliases = _aliases(measurements)
        self.cells: list[Cell] = []
        self.lines: tuple[list[list[Cell]], list[list[Cell]]] = ([], [])
        """The rows, and the columns."""
        numbering: tuple[dict[Hashable, int], dict[Hashable, int]] = ({}, {})
        seen: Counter[Hashable] = Counter()
        for measurement in measurements:
            row, column = measurement.position or (None, None)
            names = (measurement.page, row, measurement.row), (column, measurement.column)
            seen[names] += 1
            for printed in printed_numbers(measurement):
                if printed.slot in self.aliases:
                    continue
                keys = names[ROWS], (names[COLUMNS], seen[names], printed.role)
                at = [numbering[axis].setdefault(key, len(numbering[axis])) for axis, key in enumerate(keys)]
                for axis in (ROWS, COLUMNS):
                    if at[axis] == len(self.lines[axis]):
                        self.lines[axis].append([])
                own_row, own_column = self.lines[ROWS][at[ROWS]], self.lines[COLUMNS][at[COLUMNS]]
                if _counts_on(own_row, printed) or _counts_on(own_column, printed):
                    printed = evolve(printed, digits=min(printed.digits, 1))
                cell = Cell(printed, (at[ROWS], at[COLUMNS]), (len(own_row), len(own_column)))
                for cells in (self.cells, own_row, own_column):
                    cells.append(cell)

    def header(self, axis: int, line: int) -> tuple[str, ...]:
        measurement = self.lines[axis][line][0].printed.measurement
        return measurement.column if axis == COLUMNS else measurement.row

    def nearest(self, cell: Cell, axis: int) -> list[Cell]:
        """The other cells of its line that stand near it, nearest first."""
        line, rank = self.lines[axis][cell.at[axis]], cell.rank[axis]
        near = [each for each in line[max(rank - _NEAR, 0) : rank + _NEAR + 1] if each is not cell]
        return sorted(near, key=lambda each: abs(each.rank[axis] - rank))


def _counts_on(line: list[Cell], printed: Printed) -> bool:
    """`25, 50, 75` would agree with many an output, whatever it is about."""
    if len(line) < 2 or printed.digits > 2:
        return False
    first, second = line[-2].printed.value, line[-1].printed.value
    return first != second and abs((printed.value - second) - (second - first)) < printed.step / 2


def _aliases(measurements: Sequence[Measurement]) -> dict[Slot, Slot]:
    """A standard error or an interval in a cell of its own is one number, though it is also a part of its estimate."""
    at = {(each.page, each.position): each for each in measurements if each.position}
    aliases = {}
    for measurement in measurements:
        if measurement.position is None or not (measurement.spread or measurement.interval):
            continue
        row, column = measurement.position
        near = [at.get((measurement.page, each)) for each in ((row, column + 1), (row, column + 2), (row + 1, column))]
        others = [printed for each in near if each for printed in printed_numbers(each)]
        for part in list(printed_numbers(measurement))[1:]:
            is_elsewhere = part.text.lstrip("-0") not in measurement.printed.replace(measurement.value, "", 1)
            if is_elsewhere and (same := next((other for other in others if other.text == part.text), None)):
                aliases[part.slot] = same.slot
    return aliases
