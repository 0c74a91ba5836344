"""A row that the output lays out otherwise than the others: its columns go by the words that they have elsewhere."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache

from citeark_engine._pairing._layout._grid import COLUMNS, ROWS, Cell, Grid
from citeark_engine._pairing._layout._mapping import NameBits
from citeark_engine._pairing._layout._standing import Placed
from citeark_engine._pairing._pool import Pool
from citeark_engine._pairing._printed import Slot

_WORD = re.compile(r"[^\W\d_]+")
_NAMED = 3.5
_MOST_NAMESAKES = 240


class Namesakes:
    def __init__(self, pool: Pool, name_bits: NameBits) -> None:
        self._pool, self._name_bits = pool, name_bits
        self._with_words = cache(self._entries_with)

    def place(self, grid: Grid, places: Mapping[Slot, Placed]) -> dict[Slot, Placed]:
        """The row's header must name the place, as the other rows' headers name theirs."""
        sure = {slot: each for slot, each in places.items() if each.agrees and each.standing != "candidate"}
        taken = {each.spot[0] for each in sure.values()}
        found: dict[Slot, Placed] = {}
        for cells in grid.lines[ROWS] if sure else ():
            if not any(cell.printed.slot in sure for cell in cells):
                row = [each for cell in cells if (each := self._place(grid, cell, sure)) and each.spot[0] not in taken]
                for each in row:
                    has_witness = any(
                        other.agrees and other.cell.printed.digits > 2 for other in row if other is not each
                    )
                    is_sure = has_witness or (each.agrees and each.cell.printed.digits > 2)
                    found[each.cell.printed.slot] = each._replace(standing="confirmed", note="") if is_sure else each
        return found

    def _place(self, grid: Grid, cell: Cell, sure: Mapping[Slot, Placed]) -> Placed | None:
        mates = [
            sure[each.printed.slot] for each in grid.lines[COLUMNS][cell.at[COLUMNS]] if each.printed.slot in sure
        ][:8]
        if len(mates) < 2:
            return None
        words = frozenset.intersection(*(_words(self._pool.entries[each.spot[0]].shape) for each in mates))
        if len(words) < 2:
            return None
        settings = frozenset.intersection(*(self._on_its_line(each.spot[0], -1) for each in mates))
        after = {len(self._on_its_line(each.spot[0], 1)) for each in mates}
        namesakes = [
            index
            for index in self._with_words(words)
            if settings <= self._on_its_line(index, -1) and len(self._on_its_line(index, 1)) in after
        ]
        bits = {index: self._name_bits(grid.header(ROWS, cell.at[ROWS]), index) for index in namesakes}
        best = [index for index in bits if bits[index] >= max(_NAMED, max(bits.values()) - 1)]
        if len({self._pool.entries[index].value for index in best}) != 1:
            return None
        spot = best[-1], mates[0].spot[1]
        support = tuple(each.cell.printed.measurement.id for each in mates)
        note = "It has the words of its column's other outputs, in the place that its row names."
        return Placed(cell, spot, 2 if self._pool.fit(cell.printed, *spot) == 2 else 0, "candidate", support, note)

    def _on_its_line(self, index: int, side: int) -> frozenset[float]:
        """The values before or after it."""
        entries, values = self._pool.entries, []
        own, other = entries[index], index + side
        while 0 <= other < len(entries) and (entries[other].file, entries[other].line) == (own.file, own.line):
            values.append(entries[other].value)
            other += side
        return frozenset(values)

    def _entries_with(self, words: frozenset[str]) -> list[int]:
        found = [index for shape, indexes in self._by_shape.items() if words <= _words(shape) for index in indexes]
        return sorted(found) if len(found) <= _MOST_NAMESAKES else []

    @cached_property
    def _by_shape(self) -> dict[str, list[int]]:
        by_shape = defaultdict(list)
        for index, entry in enumerate(self._pool.entries):
            by_shape[entry.shape].append(index)
        return by_shape


@lru_cache(maxsize=2**14)
def _words(shape: str) -> frozenset[str]:
    return frozenset(_WORD.findall(shape.lower()))
