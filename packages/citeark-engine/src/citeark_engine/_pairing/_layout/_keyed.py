"""Rows that the output calls by their own names, under a column that only its values can tell; or the other way round.

Values of two digits start no mapping in a long list of results. But where each row's name picks one line, a column
of them is soon beyond chance.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from citeark_engine._pairing._layout._grid import COLUMNS, ROWS, Cell, Grid
from citeark_engine._pairing._layout._standing import MOST, Placed
from citeark_engine._pairing._names import header_key
from citeark_engine._pairing._pool import Entry, Pool
from citeark_engine._pairing._printed import Slot, View

_FEWEST = 3
_NEARLY_ALL = 0.75
_MOST_NAMESAKES = 2000
_SUPPORT = 6
_AMBIGUOUS = -1
_Series = dict[Cell, int]
"""Cells of one line of the paper, with the entries that their names pick from one series of the output."""


class Keyed:
    def __init__(self, pool: Pool, needed: float) -> None:
        self._pool, self._needed = pool, needed
        self._named = cache(self._by_series)

    def place(self, grid: Grid, places: Mapping[Slot, Placed]) -> dict[Slot, Placed]:
        """For the cells that `places` leaves open."""
        settled = {slot: each for slot, each in places.items() if each.standing != "candidate"}
        found: dict[Slot, Placed] = {}
        for axis in (ROWS, COLUMNS):
            for cells in _stretches(grid, axis):
                if any(cell.printed.slot not in settled for cell in cells):
                    for each in self._place(grid, axis, cells):
                        found.setdefault(each.cell.printed.slot, each)
        taken = {each.spot[0] for each in settled.values()}
        agreeing = {slot for slot, each in (found | settled).items() if each.agrees}
        if len(agreeing) < MOST * len(places.keys() | found.keys()):
            return {}  # Other data of the same kind share a row of minima.
        return {
            slot: each if each.agrees else _unless_in_doubt(each, grid, agreeing)
            for slot, each in found.items()
            if slot not in settled and each.spot[0] not in taken
        }

    def _place(self, grid: Grid, axis: int, cells: Sequence[Cell]) -> Iterator[Placed]:
        series: dict[Hashable, _Series] = defaultdict(dict)
        names = {cell: header_key("".join(grid.header(axis, cell.at[axis])[-1:])) for cell in cells}
        counts = Counter(names.values())
        for cell, name in names.items():
            for kind, index in self._named(name).items() if name and counts[name] == 1 else ():
                series[kind][cell] = index
        tries = [each for each in series.values() if len(each) >= _FEWEST and _AMBIGUOUS not in each.values()]
        views = dict.fromkeys(view for cell in cells[:_FEWEST] for view in cell.printed.scales())
        scored = [(self._bits(each, view), each, view) for each in tries for view in views if self._mostly(each, view)]
        if not scored:
            return
        scored.sort(key=lambda each: -sum(each[0].values()))
        bits, best, view = scored[0]
        spare = sum(bits.values()) - math.log2(len(tries) * len(views)) - self._needed
        agreeing = [cell for cell, index in best.items() if self._pool.fit(cell.printed, index, view)]
        for cell, index in best.items() if spare >= 0 else ():
            support = tuple(each.printed.measurement.id for each in agreeing[: _SUPPORT + 1] if each is not cell)
            rivals = [(other[cell], its_view) for _, other, its_view in scored[1:] if cell in other]
            if fit := self._pool.fit(cell.printed, index, view):
                is_fixed = spare >= bits[cell.printed.value] and not rivals
                yield Placed(cell, (index, view), fit, "confirmed" if is_fixed else "beyond_chance", support)
            elif all(self._pool.is_same(cell.printed, (index, view), rival) for rival in rivals):
                yield Placed(cell, (index, view), 0, "confirmed", support)

    def _mostly(self, series: _Series, view: View) -> bool:
        allowed = len(series) * (1 - _NEARLY_ALL)
        misses = (cell for cell, index in series.items() if self._pool.fit(cell.printed, index, view) < 2)
        return all(count <= allowed for count, _ in enumerate(misses, 1))

    def _bits(self, series: _Series, view: View) -> dict[float, float]:
        """By value, so that a repeated one counts once."""
        found = ((cell, self._pool.evidence(cell.printed, index, view)) for cell, index in series.items())
        return {cell.printed.value: bits for cell, bits in found if bits is not None}

    def _by_series(self, name: str) -> dict[Hashable, int]:
        """The entry that has this name in each column, row or loop of the output."""
        found: dict[Hashable, int] = {}
        indexes = self._by_name.get(name, ())
        for index in indexes if len(indexes) <= _MOST_NAMESAKES else ():
            for kind in _series_of(self._pool.entries[index]):
                found[kind] = _AMBIGUOUS if found.get(kind, index) != index else index
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        by_text = defaultdict(list)
        for index, entry in enumerate(self._pool.entries):
            for label in entry.found[0].output.labels:
                if label.role != "number":
                    by_text[label.text].append(index)
        by_name: dict[str, list[int]] = defaultdict(list)
        for text, indexes in by_text.items():
            by_name[header_key(text)] += indexes
        return by_name


def _series_of(entry: Entry) -> tuple[Hashable, ...]:
    return (
        ("column", entry.file, entry.block, entry.column),
        ("row", entry.file, entry.line, entry.found[0].output.place.part),
        ("loop", entry.file, entry.shape, entry.column),
    )


def _stretches(grid: Grid, axis: int) -> Iterator[list[Cell]]:
    """The lines that cross `axis`, each parted by the groups that its cells stand in."""
    for line in grid.lines[1 - axis]:
        groups = defaultdict(list)
        for cell in line:
            groups[grid.header(axis, cell.at[axis])[:-1]].append(cell)
        yield from (cells for cells in groups.values() if len(cells) >= _FEWEST)


def _unless_in_doubt(placed: Placed, grid: Grid, agreeing: set[Slot]) -> Placed:
    own = placed.cell.printed.measurement
    for axis in (ROWS, COLUMNS):
        others = [
            each.printed for each in grid.lines[axis][placed.cell.at[axis]] if each.printed.measurement is not own
        ]
        if 2 * sum(each.slot in agreeing for each in others) < len(others):
            return placed._replace(standing="candidate", note="Its name fits, but too few numbers beside it agree.")
    return placed
