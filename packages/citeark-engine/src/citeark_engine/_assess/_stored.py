"""The guard on stored values: a number that the run only read from a shipped file, and passed on, was not computed.

An equal number in such a file proves nothing by itself. Data holds many numbers, some equal a result by chance, and a
minimum or a median is one of them.
"""

import io
import math
import re
import statistics
import struct
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from citeark_engine._errors import InputError
from citeark_engine._io.file_kinds import is_named_as_input, kind_of
from citeark_engine._numbers import metrics_in
from citeark_engine._outputs import AsciiNumbers, Output, extract_text, read_outputs
from citeark_engine._pairing._types import Found

_LARGEST_TEXT = 256 * 1024
_LARGEST_RESULTS = 2 * 1024**2
_LARGEST_BINARY = 32 * 1024
_ROWS_OF_DATA = 20
_CHANCE, _CHANCE_IF_NAMED = 0.02, 0.3


class StoredValues:
    def __init__(self, code: Path) -> None:
        self._code = code.resolve()
        self._files: dict[str, _File] = {}
        self._paired: list[Output] | None = None

    def find(self, printed: Output, read: Iterable[str], paired: Sequence[Found]) -> str | None:
        """Why this output does not count, if it comes from one of the shipped files that the run has `read`."""
        if self._paired is None:
            self._paired = [each.output for each in paired if each.output.number.value]
        for name in read if Decimal(printed.number.value or 0) else ():
            if name not in self._files:
                self._files[name] = _File(self._code, name, self._paired)
            if self._files[name].is_the_source_of(printed):
                return (
                    f"The output {printed.number.text} stands in the shipped {name}, which the run read, "
                    "so it may only have been passed on."
                )
        return None


class _File:
    def __init__(self, code: Path, name: str, paired: Sequence[Output]) -> None:
        self._name, self._paired = name, paired
        self._holds_results = kind_of(name) == "result"
        self._outputs: list[Output] = []
        self._sizes: list[float] = []
        self._passed_on: dict[object, bool] = {}
        path = (code / name).resolve()
        largest = _LARGEST_TEXT if kind_of(name) == "input" else _LARGEST_RESULTS
        if not (path.is_relative_to(code) and path.is_file() and path.stat().st_size <= largest):
            return
        try:
            (text,) = AsciiNumbers([extract_text(path, name) or path.read_bytes()])
        except InputError:
            self._sizes = [] if is_named_as_input(name) and not self._holds_results else sorted(_doubles(path))
        else:
            numbers = (each for each in read_outputs(io.BytesIO(text), name) if each.role != "index")
            self._outputs = sorted((each for each in numbers if each.number.value), key=_size)
            self._sizes = list(map(_size, self._outputs))

    def is_the_source_of(self, printed: Output) -> bool:
        for low, high in _ranges(printed):
            start, end = bisect_left(self._sizes, low), bisect_right(self._sizes, high)
            if start == end:
                continue
            chance = self._chance(low, high)
            if not self._outputs and chance <= _CHANCE:
                return True
            if any(self._is_copy(printed, stored, chance) for stored in self._outputs[start:end][:_ROWS_OF_DATA]):
                return True
        return False

    def _is_copy(self, printed: Output, stored: Output, chance: float) -> bool:
        column = self._columns[_column_of(stored)]
        own_name = stored.labels[-1].text if stored.labels else ""
        is_a_score = any(metric.quantity in ("proportion", "p_value") for metric in metrics_in(_plain(own_name)))
        said = {_plain(label.text) for label in printed.labels}
        rows = (_row_of(stored) & said) - {""}
        is_its_row = bool(rows) and sum(rows <= _row_of(each) for each in column) == 1
        is_passed_on = self._is_passed_on(stored)
        if not (is_its_row or is_passed_on or is_a_score or self._holds_results) and _may_be_found_in(column, stored):
            return False
        is_named = is_its_row or not _names(own_name).isdisjoint(_names(" ".join(said)))
        if is_named and (len(column) == 1 or (is_its_row and is_passed_on)):
            return True
        return chance <= (_CHANCE_IF_NAMED if is_named or is_passed_on else _CHANCE)

    def _chance(self, low: float, high: float) -> float:
        """That a number of this size and precision would equal one of the file's."""
        decade = 10.0 ** math.floor(math.log10((low + high) / 2))
        near = self._distinct[bisect_left(self._distinct, min(low, decade)) : bisect_left(self._distinct, 10 * decade)]
        return len(near) * (high - low) / (9 * decade)

    def _is_passed_on(self, stored: Output) -> bool:
        """Most of its column is among the paper's numbers."""
        key = _column_of(stored)
        if key not in self._passed_on:
            sizes = sorted(set(map(_size, self._columns[key])))
            ranges = (each for printed in self._paired for each in _ranges(printed))
            hit = {i for low, high in ranges if (i := bisect_left(sizes, low)) < bisect_right(sizes, high)}
            self._passed_on[key] = len(hit) > max(1, len(sizes) / 2) and len(sizes) == len(self._columns[key])
        return self._passed_on[key]

    @cached_property
    def _distinct(self) -> list[float]:
        return sorted(set(self._sizes))

    @cached_property
    def _columns(self) -> dict[object, list[Output]]:
        columns = defaultdict(list)
        for output in self._outputs:
            columns[_column_of(output)].append(output)
        return columns


def _may_be_found_in(column: list[Output], stored: Output) -> bool:
    """As an extreme or a middle value; in a long column, as any quantile."""
    values = [float(each.number.value or 0) for each in column[:_ROWS_OF_DATA]]
    picks = (min(values), max(values), statistics.median(values))
    return len(column) >= _ROWS_OF_DATA or (len(column) >= 3 and float(stored.number.value or 0) in picks)


def _column_of(output: Output) -> object:
    return output.labels[-1].text if output.labels and output.is_named else output.place.column


def _row_of(output: Output) -> set[str]:
    return {_plain(label.text) for label in output.labels[:-1] if label.role in ("name", "field")}


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _names(text: str) -> set[str]:
    plain = _plain(text)
    return {word for word in plain.split() if not word.isdigit()} | {metric.name for metric in metrics_in(plain)}


def _size(output: Output) -> float:
    return abs(float(output.number.value or 0))


def _ranges(printed: Output) -> Iterator[tuple[float, float]]:
    """The sizes that a format would print so, also as a percentage or a fraction."""
    value = abs(Decimal(printed.number.value or 0))
    half = Decimal(5).scaleb(int(value.as_tuple().exponent) - 1)
    has_digits = len(value.as_tuple().digits) > 1
    for shift in (0, -2, 2) if has_digits else (0,):
        if 1e-200 < value < 1e200:
            yield float((value - half).scaleb(shift)), float((value + half).scaleb(shift))


def _doubles(path: Path) -> Iterator[float]:
    """Pickles, NumPy's arrays and R's files all hold a number as eight bytes, in one order or the other."""
    data = path.read_bytes()
    with suppress(zlib.error):
        data = zlib.decompressobj(wbits=31).decompress(data, _LARGEST_BINARY + 1)
    for start in range(len(data) - 7) if len(data) <= _LARGEST_BINARY else ():
        sizes = (abs(struct.unpack_from(order, data, start)[0]) for order in ("<d", ">d"))
        yield from (size for size in sizes if 1e-9 < size < 1e12)
