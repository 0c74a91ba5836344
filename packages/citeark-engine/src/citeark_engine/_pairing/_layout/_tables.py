"""Finds the mappings of a table, and gives each cell the place that the other cells leave for it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from citeark_cap.content import Measurement
from citeark_engine._pairing._layout._frames import Frames
from citeark_engine._pairing._layout._grid import COLUMNS, ROWS, Cell, Grid
from citeark_engine._pairing._layout._keyed import Keyed
from citeark_engine._pairing._layout._mapping import Mapping, NameBits, Spot
from citeark_engine._pairing._layout._misread import Misreadings
from citeark_engine._pairing._layout._namesakes import Namesakes
from citeark_engine._pairing._layout._standing import Judge, Placed
from citeark_engine._pairing._layout._totals import place_totals
from citeark_engine._pairing._pool import Choice, Pool
from citeark_engine._pairing._printed import Slot
from citeark_engine._pairing._types import Proposal

_SEED_SPOTS = 400
_FEW, _COUNTLESS = 30, 3000
_PROMISING = 2.0
_FAILURES = 2
"""A table may draw on several places. The search for one more ends after so many seeds in a row gave none."""
_NEARLY_ALL = 0.9


class TablePlacer:
    def __init__(self, pool: Pool, name_bits: NameBits, needed: float) -> None:
        """`needed` is the score at which a mapping is beyond chance."""
        self._pool, self._name_bits, self._needed = pool, name_bits, needed
        self._frames, self._namesakes = Frames(pool), Namesakes(pool, name_bits)
        self._keyed = Keyed(pool, needed)

    def place(self, cells: Sequence[Measurement], settled: frozenset[Slot] = frozenset()) -> dict[Slot, Proposal]:
        """Those in `settled` start no search."""
        grid = Grid(cells)
        places = self._search(grid, set(settled))
        for placer in (self._keyed, self._namesakes):
            for slot, each in placer.place(grid, places).items():
                if slot not in places or each.rank > places[slot].rank:
                    places[slot] = each
        misreadings = Misreadings(grid, self._pool, places)
        places = {slot: misreadings.checked(each) for slot, each in places.items()}
        proposals = {
            slot: self._pool.proposal(*each.spot, "layout", each.standing, each.support, each.note)
            for slot, each in places.items()
        }
        proposals |= place_totals(grid, proposals)
        return proposals | {part: proposals[cell] for part, cell in grid.aliases.items() if cell in proposals}

    def _search(self, grid: Grid, tried: set[Slot]) -> dict[Slot, Placed]:
        places: dict[Slot, Placed] = {}
        taken: set[int] = set()
        failures = 0
        while failures < _FAILURES and (seed := _best_seed(grid, self._pool, tried, taken)):
            mapping = self._best_mapping(grid, *seed)
            tried.add(seed[0].printed.slot)
            tried |= {cell.printed.slot for cell in _around(grid, seed[0]) if mapping.evidence(cell)}
            before = len(taken)
            for placed in Judge(mapping, self._name_bits).places() if mapping.score >= self._needed else ():
                if self._adopt(placed, places, taken) and placed.agrees and placed.standing != "candidate":
                    tried.add(placed.cell.printed.slot)
                    taken.add(placed.spot[0])
            failures = 0 if len(taken) > before else failures + 1
        return places

    def _adopt(self, placed: Placed, places: dict[Slot, Placed], taken: set[int]) -> bool:
        """A later mapping has a cell only if it does better by it, with an output that no other cell has."""
        slot = placed.cell.printed.slot
        earlier = places.get(slot)
        if earlier is None or placed.rank > earlier.rank:
            if is_free := placed.spot[0] not in taken or (earlier is not None and earlier.spot == placed.spot):
                places[slot] = placed
            return is_free
        is_rival = not earlier.agrees and placed.rank == earlier.rank
        if is_rival and not self._pool.is_same(placed.cell.printed, placed.spot, earlier.spot):
            places[slot] = earlier._replace(standing="candidate", note="The table fits two places in the output.")
        return False

    def _best_mapping(self, grid: Grid, seed: Cell, spot: Spot) -> Mapping:
        mappings = []
        for frame in self._frames:
            mappings.append(mapping := Mapping(grid, self._pool, frame, self._name_bits, seed, spot))
            unexplained = sum(mapping.evidence(cell) is None for cell in grid.cells if self._pool.choices(cell.printed))
            if unexplained <= (1 - _NEARLY_ALL) * len(grid.cells):
                break
        return max(mappings, key=lambda mapping: mapping.score)


def _best_seed(grid: Grid, pool: Pool, tried: set[Slot], taken: set[int]) -> tuple[Cell, Spot] | None:
    """The agreement that is rarest, and has most others around it."""
    untried = [cell for cell in grid.cells if cell.printed.slot not in tried and cell.printed.digits > 1]
    found = [(cell, choice) for cell in untried for choice in pool.choices(cell.printed)]
    found.sort(key=lambda each: each[1].cost - each[1].bits)
    best, best_score, spots = None, _PROMISING, _SEED_SPOTS
    for cell, choice in found:
        around = [
            each for other in _around(grid, cell) for each in pool.choices(other.printed) if each.view == choice.view
        ]
        # Later printings are likelier to be the final ones.
        for index in reversed(_with_company(choice, around)[-spots // 4 - 1 :]):
            score = choice.bits - choice.cost - pool.anywhere + sum(_gain(pool, each, index) for each in around)
            if score > best_score and index not in taken:
                best, best_score = (cell, (index, choice.view)), score
            spots -= 1
        if spots <= 0 or best_score > 2 * pool.anywhere:
            break
    return best


def _around(grid: Grid, cell: Cell) -> Iterator[Cell]:
    for axis in (ROWS, COLUMNS):
        line, rank = grid.lines[axis][cell.at[axis]], cell.rank[axis]
        yield from (other for other in line[max(rank - 2, 0) : rank + 3] if other.printed.value != cell.printed.value)


def _with_company(choice: Choice, around: list[Choice]) -> list[int]:
    """Of a common value's many places, those that have a neighbouring cell's value right beside them."""
    if len(choice.entries) <= _FEW:
        return choice.entries
    beside = {
        index + step
        for other in around
        if len(other.entries) < _COUNTLESS
        for index in other.entries
        for step in (-1, 1)
    }
    return [index for index in choice.entries if index in beside] or choice.entries


def _gain(pool: Pool, choice: Choice, known: int) -> float:
    middle = bisect_left(choice.entries, known)
    nearest = choice.entries[max(middle - 1, 0) : middle + 1]
    return max(choice.bits - min(pool.distance(known, other) for other in nearest), 0.0)
