"""Finds a total that is not the sum of its rows, or of its columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from citeark_cap.content import Finding, Measurement
from citeark_engine._understand._checks.reported import Grid, Reported, ask, is_one_slip, last_digit, where

_TOTAL = re.compile(r"(?i)\b(?:(?:sub-?)?totals?|sum)\b|^(?:all|overall)\b")
_PLAIN = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_MOST_LINES = 200

Place = tuple[int, bool]
"""A column or a row, and whether the number is a percentage: a cell may hold one beside its count."""
Line = dict[Place, Measurement]
"""The amounts of one row by their columns, or of one column by their rows."""


def check_totals(reported: Reported) -> Iterator[Finding]:
    for grid in reported.grids:
        asked: set[str] = set()
        for is_row in (True, False) if grid.is_whole else ():
            for total, parts in _wrong_totals(_lines(grid, is_row), is_row):
                # One misprint upsets a sum across and a sum down.
                if asked.isdisjoint(part.id for part in parts):
                    asked.add(total.id)
                    yield _finding(total, parts, "rows" if is_row else "columns")


def _lines(grid: Grid, is_row: bool) -> list[Line]:
    headers = {(number.row if is_row else number.column)[-1:] for row in grid.rows for number in row}
    if not any(_TOTAL.search(name) for header in headers for name in header):
        return []
    lines: dict[int, Line] = defaultdict(dict)
    for number in (number for row in grid.rows for number in row):
        if (
            number.position
            and _PLAIN.fullmatch(number.value)
            and not (number.comparator or number.spread or number.interval)
        ):
            line, place = number.position if is_row else number.position[::-1]
            lines[line].setdefault((place, number.unit == "%"), number)
    return [lines[index] for index in sorted(lines)] if len(lines) <= _MOST_LINES else []


def _wrong_totals(lines: Sequence[Line], is_row: bool) -> Iterator[tuple[Measurement, list[Measurement]]]:
    """The other counts of a total's line show which lines it adds up, if it adds any."""
    headers = (first.row if is_row else first.column for line in lines for first in list(line.values())[:1])
    totals = [index for index, names in enumerate(headers) if _TOTAL.search(" ".join(names[-1:]))]
    for index in totals:
        line = lines[index]
        above, below = lines[:index][::-1], lines[index + 1 :]
        tried = [
            (side[: count + 1], gaps)
            for side in (above, below)
            for count, gaps in enumerate(_gaps(line, side))
            if count
        ]
        if not tried:
            continue
        stretch, gaps = max(tried, key=lambda each: (len(_fitting(line, each[1])), -sum(each[1].values())))
        fitting = _fitting(line, gaps)
        # Beside counts that add up, a decimal is a mean or a spread.
        are_rounded = {False} | {bool(_rounding(line[place])) for place in fitting if not place[1]}
        amiss = (
            place for place, gap in gaps.items() if gap and not place[1] and all(place in each for each in stretch)
        )
        wrong = [place for place in amiss if bool(_rounding(line[place])) in are_rounded]
        if len(wrong) != 1:
            continue
        (place,) = wrong
        amounts = sum(not is_share for _, is_share in fitting)
        # Percentages that add up to 100 show that nothing is counted twice or left out.
        is_divided = (place[0], True) in fitting and Decimal(line[place[0], True].value) == 100
        is_clear = is_divided or amounts > 2 or (amounts == 2 and gaps[place] > last_digit(line[place].value))
        if is_clear and _is_like_the_rest(line, place, stretch):
            yield line[place], [each[place] for each in stretch]


def _gaps(totals: Line, parts: Sequence[Line]) -> Iterator[dict[Place, Decimal]]:
    """How far each total is from the sum of the first part, of the first two, and so on. 0 within rounding."""
    left = {place: Decimal(total.value) for place, total in totals.items()}
    leeway = {place: _rounding(total) for place, total in totals.items()}
    for line in parts:
        for place in totals.keys() & line.keys():
            left[place] -= Decimal(line[place].value)
            leeway[place] += _rounding(line[place])
        yield {place: abs(gap) * (abs(gap) > leeway[place]) for place, gap in left.items()}


def _rounding(number: Measurement) -> Decimal:
    """A count has none."""
    return last_digit(number.value) / 2 * bool(number.unit or "." in number.value)


def _fitting(totals: Line, gaps: dict[Place, Decimal]) -> list[Place]:
    """A total of 0 or 1 fits by chance, as does one that rounding could all but swallow."""
    return [
        place
        for place, gap in gaps.items()
        if not gap and Decimal(totals[place].value) > max(Decimal(1), 40 * _rounding(totals[place]))
    ]


def _is_like_the_rest(totals: Line, place: Place, parts: Sequence[Line]) -> bool:
    """A mean, a maximum or a count of distinct things stands among totals too, and is far from the sum."""
    total, amounts = float(totals[place].value), [float(line[place].value) for line in parts]
    # Medians and deviations come near their sum, so a decimal must look like a misprint of it.
    added = sum(Decimal(line[place].value) for line in parts)
    if "." in totals[place].value and not is_one_slip(totals[place].value, str(added)):
        return False
    return total > max(amounts) and abs(total - sum(amounts)) < 0.4 * total and totals[place].quantity != "p_value"


def _finding(total: Measurement, parts: Sequence[Measurement], of: str) -> Finding:
    added = sum(Decimal(part.value) for part in parts)
    question = (
        f"{where(total)} gives {total.value}, but its {len(parts)} {of} add up to {added}, and the other totals "
        "are sums. Is one of them misprinted, or is something counted twice or left out?"
    )
    return ask("total", question, total, *parts)
