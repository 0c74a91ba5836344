"""A paper's measurements, arranged for the checks, and the arithmetic of printed digits."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby

from attrs import frozen

from citeark_cap.content import Finding, Locator, Measurement
from citeark_engine._document import Document
from citeark_engine._numbers import regular
from citeark_engine._understand._measurements import UNREADABLE_FLAG


@frozen
class Sentence:
    text: str
    numbers: tuple[Measurement, ...]

    def before(self, number: Measurement) -> str:
        return self.text[: span_of(number)[0]]

    def after(self, number: Measurement) -> str:
        return self.text[span_of(number)[1] :]

    def between(self, first: Measurement, second: Measurement) -> str:
        return self.text[span_of(first)[1] : span_of(second)[0]]


@frozen
class Grid:
    """A table's numbers, row by row from the left."""

    label: str
    legend: str
    rows: tuple[tuple[Measurement, ...], ...]
    is_whole: bool
    """No number was left out as unreadable."""


@frozen
class Reported:
    documents: tuple[Document, ...]
    """The paper and its supplements: one says how the tests in another were made."""
    sentences: tuple[Sentence, ...]
    grids: tuple[Grid, ...]

    @classmethod
    def of(
        cls, documents: Sequence[Document], measurements: Sequence[Measurement], legends: dict[str, str]
    ) -> "Reported":
        legible = [m for m in measurements if UNREADABLE_FLAG not in m.flags]
        damaged = {m.table for m in measurements if UNREADABLE_FLAG in m.flags}
        stated = (m for m in legible if m.quote and m.quote_span)
        rows: dict[str, dict[str, list[Measurement]]] = defaultdict(lambda: defaultdict(list))
        for measurement in legible:
            if measurement.table:
                rows[measurement.table][re.sub(r"c[0-9]+(?:-[0-9]+)?$", "", measurement.id)].append(measurement)
        return cls(
            tuple(documents),
            tuple(Sentence(regular(quote or ""), tuple(group)) for quote, group in groupby(stated, lambda m: m.quote)),
            tuple(
                Grid(label, legends.get(label, ""), tuple(map(tuple, by_row.values())), label not in damaged)
                for label, by_row in rows.items()
            ),
        )

    def mentions(self, words: re.Pattern[str]) -> bool:
        """Whether the paper's own text holds `words` anywhere."""
        blocks = (block for document in self.documents for block in document.blocks)
        return any(words.search(block.text) for block in blocks if block.kind != "reference")


def span_of(number: Measurement) -> tuple[int, int]:
    return number.quote_span or (0, 0)


def last_digit(value: str) -> Decimal:
    """One unit of the last printed digit."""
    return Decimal(1).scaleb(int(Decimal(value).as_tuple().exponent))


def unrounded(value: str) -> tuple[Decimal, Decimal]:
    """The least and the greatest number that round to `value`."""
    half = last_digit(value) / 2
    return Decimal(value) - half, Decimal(value) + half


def is_range(number: Measurement) -> bool:
    """Whether a cell holds only a range, for which its lower bound stands."""
    return number.interval is not None and number.value == number.interval[0]


def where(number: Measurement) -> str:
    """How a question about a cell begins."""
    if number.table is None:
        return "The text"
    headers = " / ".join(level for level in (*number.row, *number.column) if not level.startswith("["))
    return f"{number.table} ({headers})" if headers else number.table


def ask(check: str, question: str, *numbers: Measurement) -> Finding:
    first = numbers[0]
    return Finding(
        check=check,
        question=f"{first.document}: {question}" if first.document else question,
        measurements=tuple(dict.fromkeys(number.id for number in numbers)),
        locator=Locator(page=first.page, bbox=first.bbox, quote=first.quote),
    )


def is_one_slip(typed: str, held: str) -> bool:
    """One digit is another, but for the last, which rounding may change; or two digits have changed places."""
    if len(typed) != len(held) or typed.find(".") != held.find("."):
        return False
    wrong = [index for index in range(len(typed)) if typed[index] != held[index]]
    if len(wrong) == 2:
        return wrong[1] - wrong[0] == 1 and (typed[wrong[0]], typed[wrong[1]]) == (held[wrong[1]], held[wrong[0]])
    return len(wrong) == 1 and wrong[0] < len(typed) - 1
