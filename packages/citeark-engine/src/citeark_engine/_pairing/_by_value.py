"""Runs the proposers that weigh agreements, layout and digits, over one pool of all outputs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from attrs import evolve

from citeark_cap.content import Measurement
from citeark_engine._outputs import Label
from citeark_engine._pairing._digits import propose_by_digits
from citeark_engine._pairing._layout import TablePlacer, place_runs, summaries_of
from citeark_engine._pairing._names import Names
from citeark_engine._pairing._pool import Pool, beyond_chance, entries_of
from citeark_engine._pairing._printed import PLAIN, Slot, printed_numbers
from citeark_engine._pairing._types import OutputFile, Proposal

_NAME_BITS = 5.0
"""What names that fit in full are worth: they pick one place of about thirty."""
_FAINT = 0.4
_NEARLY_ALL = 0.9
_NAMED_TOGETHER = "The outputs that the table's headers point at agree with it throughout."
_TRIES_A_TABLE = 16
"""It is sought in several frames, from several seeds."""


class ByValue:
    def __init__(self, measurements: Sequence[Measurement], files: Sequence[OutputFile], names: Names) -> None:
        self._measurements, self._names = measurements, names
        self._pool = Pool(entries_of(files), sum(file.passed_over for file in files))
        self._tables: dict[str | None, list[Measurement]] = defaultdict(list)
        for measurement in measurements:
            self._tables[measurement.table].append(measurement)
        self._prose = self._tables.pop(None, [])
        self._for_a_table = beyond_chance(2 * len(self._tables) * _TRIES_A_TABLE)

    def layout(self) -> dict[Slot, Proposal]:
        # Tables and sentences each get half of what chance is allowed.
        proposals = place_runs(self._prose, self._pool, self._sentence_bits, beyond_chance(2 * len(self._prose)))
        placer = self._placer(self._pool)
        for cells in self._tables.values():
            placed = placer.place(cells)
            placed |= self._as_summaries(cells, placed)
            proposals |= self._as_runs(cells, placed) | placed
        return proposals

    def digits(self, measurements: Sequence[Measurement], pointed_at: Mapping[str, Proposal]) -> dict[Slot, Proposal]:
        return propose_by_digits(measurements, self._pool, self._sentence_bits, pointed_at)

    def named_together(self, named: Mapping[str, Proposal]) -> dict[str, Proposal]:
        """Names that confirm no cell by themselves have chosen rightly if nearly all of a table's choices agree."""
        proposals: dict[str, Proposal] = {}
        for cells in self._tables.values():
            chosen = [(next(printed_numbers(cell)), named[cell.id]) for cell in cells if cell.id in named]
            agreeing = [(printed, each) for printed, each in chosen if printed.is_rounded_from(each)]
            bits = {printed.value: self._pool.bits(printed, PLAIN) for printed, _ in agreeing}
            if len(agreeing) >= _NEARLY_ALL * len(chosen) and sum(bits.values()) >= self._for_a_table:
                proposals |= {
                    printed.measurement.id: evolve(each, standing="beyond_chance", note=_NAMED_TOGETHER)
                    for printed, each in agreeing
                    if each.standing == "candidate"
                }
        return proposals

    def _as_summaries(self, cells: Sequence[Measurement], placed: Mapping[Slot, Proposal]) -> dict[Slot, Proposal]:
        """Where several values stand nowhere in the output, they may be means over files, folds or seeds."""
        settled = frozenset(slot for slot, each in placed.items() if each.standing != "candidate")
        left = [
            each for cell in cells for each in printed_numbers(cell) if each.slot not in settled and each.digits > 2
        ]
        if sum(all(choice.view.transform for choice in self._pool.choices(each)) for each in left) < 3:
            return {}
        # Small whole numbers are counts, and among the means of neighbouring rows some would fit them.
        derived = self._summary_placer.place([cell for cell in cells if not _is_small_and_whole(cell)], settled)
        return {slot: each for slot, each in derived.items() if slot not in settled and each.standing != "candidate"}

    def _as_runs(self, cells: Sequence[Measurement], placed: Mapping[Slot, Proposal]) -> dict[Slot, Proposal]:
        """Stacked panels are no grid, but their numbers still follow each other."""
        left = [cell for cell in cells if (cell.id, "value") not in placed]
        used = {each.found[0].key for each in placed.values()}
        runs = place_runs(left, self._pool, self._sentence_bits, beyond_chance(2 * len(self._measurements)))
        return {slot: each for slot, each in runs.items() if each.found[0].key not in used}

    @cached_property
    def _summary_placer(self) -> TablePlacer:
        return self._placer(Pool(summaries_of(self._pool.entries)))

    def _placer(self, pool: Pool) -> TablePlacer:
        @cache
        def header_bits(header: tuple[str, ...], index: int) -> float:
            file, output = pool.entries[index].found[0]
            labels = (Label(file.evidence.name, "heading"), *output.labels)
            return _bits(self._names.header_affinity(header, labels)) if header else 0.0

        return TablePlacer(pool, header_bits, self._for_a_table)

    def _sentence_bits(self, measurement: Measurement, index: int) -> float:
        return _bits(self._names.affinity(measurement, self._pool.entries[index].found[0]))


def _is_small_and_whole(cell: Measurement) -> bool:
    printed = next(printed_numbers(cell))
    return printed.step >= 1 and printed.digits <= 2


def _bits(affinity: float) -> float:
    return _NAME_BITS * affinity if affinity >= _FAINT else 0.0
