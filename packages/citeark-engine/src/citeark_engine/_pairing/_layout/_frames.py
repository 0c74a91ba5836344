"""Ways to give each output a position, such that a cell stands at its row's offset plus its column's.

A position is one integer: the sum of a line number, a column number and a random number for each name. So three
corners of a rectangle give the fourth by `a + b - c`, whether the rows are lines, blocks, turns of a loop or files.
The view is in the lowest digits, so that a factor or a reversed sign also belongs to a whole row or column.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b

from citeark_engine._pairing._pool import Entry, Pool
from citeark_engine._pairing._printed import View

_LINE, _TURN, _BLOCK = 2**24, 2**56, 2**80
_VIEW_BITS = 64
_VIEW_MASK = 2**_VIEW_BITS - 1
_WORD = re.compile(r"[^\W\d_]+|\d+")
_AMBIGUOUS = -1


@lru_cache(maxsize=2**14)
def _random(text: str, size: int = 16) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=size).digest())


def _words(text: str) -> int:
    """Two names that differ in one word are the same distance apart wherever they stand."""
    return sum(_random(word) for word in _WORD.findall(text))


def _file_offsets(entries: Sequence[Entry]) -> dict[int, int]:
    offsets: dict[int, int] = {}
    seen: Counter[str] = Counter()
    for entry in entries:
        if entry.file not in offsets:
            file = entry.found[0].file
            name = f"{file.experiment.id if file.experiment else ''} {file.evidence.name}"
            seen[name] += 1  # Summaries of one file stand in several of their own.
            # The order of words tells `de-en.txt` from `en-de.txt`.
            words = enumerate(_WORD.findall(f"{seen[name]} {name}"))
            offsets[entry.file] = sum(_random(f"{place} {word}") for place, word in words)
    return offsets


def _grid(entries: Sequence[Entry]) -> Iterator[int]:
    return (entry.line * _LINE + entry.column for entry in entries)


def _turns(entries: Sequence[Entry], scope: Callable[[Entry], int]) -> Iterator[int]:
    """By a line's shape, and how often that shape has come before."""
    seen: Counter[tuple[int, int, str, int]] = Counter()
    for entry in entries:
        key = entry.file, scope(entry), entry.shape, entry.column
        seen[key] += 1
        yield scope(entry) * _BLOCK + _random(entry.shape) + seen[key] * _TURN + entry.column


def _blocks(entries: Sequence[Entry]) -> Iterator[int]:
    return _turns(entries, lambda entry: entry.block)


def _loops(entries: Sequence[Entry]) -> Iterator[int]:
    return _turns(entries, lambda entry: 0)


def _labels(entries: Sequence[Entry]) -> Iterator[int]:
    words = cache(_words)
    for entry in entries:
        labels = entry.found[0].output.labels
        yield sum(words(label.text) for label in labels if label.role in ("name", "field", "heading")) + entry.column


_POSITIONS = (_grid, _blocks, _loops, _labels)


class Frame:
    def __init__(self, pool: Pool, positions: Callable[[Sequence[Entry]], Iterator[int]]) -> None:
        files = _file_offsets(pool.entries)
        self._positions = [
            position + files[entry.file] + (_random(entry.combine) if entry.combine else 0)
            for entry, position in zip(pool.entries, positions(pool.entries), strict=True)
        ]
        self._at: dict[int, int] = {}
        for index, position in enumerate(self._positions):
            self._at[position] = _AMBIGUOUS if position in self._at else index
        self._codes: dict[View, int] = {}
        self._views: dict[int, View] = {}

    def position(self, index: int, view: View) -> int:
        if (code := self._codes.get(view)) is None:
            code = self._codes[view] = _random(str(view.factor), 6) + _random(str(view.transform), 6)
            self._views[code] = view
        return self._positions[index] << _VIEW_BITS | code

    def at(self, position: int) -> tuple[int, View] | None:
        index, view = self._at.get(position >> _VIEW_BITS, _AMBIGUOUS), self._views.get(position & _VIEW_MASK)
        return None if index == _AMBIGUOUS or view is None else (index, view)


class Frames:
    """The commonest first. Each is built when a table first needs it."""

    def __init__(self, pool: Pool) -> None:
        self._frame = cache(lambda positions: Frame(pool, positions))

    def __iter__(self) -> Iterator[Frame]:
        return map(self._frame, _POSITIONS)
