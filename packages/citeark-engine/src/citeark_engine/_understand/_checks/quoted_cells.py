"""Finds a sentence that repeats a table's cells, and swaps two of them or mistypes one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citeark_cap.content import Finding, Measurement
from citeark_engine._understand._checks.reported import Reported, Sentence, ask, is_one_slip, span_of, where
from citeark_engine._understand._measurements import DOUBTFUL_HEADER_FLAG

_AND = re.compile(r"[^,;]{0,24}?,? and ")
_NEXT_CLAUSE = re.compile(r"(?:[,;]| ?,? (?:and|but|while|whereas))(?: [\w-]+){0,3} ")
_OWNED_BY = re.compile(r" (?:for|in|with|on)(?: the)? ")
_COMPARES = re.compile(r"(?i)\b(?:than|compared|versus|vs|from|against|over|instead|between(?= [-−]?[.\d]))\b")
_REMARK = re.compile(r" ?[(\[].*|,.*")


def check_quoted_cells(reported: Reported) -> Iterator[Finding]:
    cells: dict[str, list[Measurement]] = defaultdict(list)
    for cell in (cell for grid in reported.grids for row in grid.rows for cell in row):
        cells[cell.value].append(cell)
    for sentence in reported.sentences if cells else ():
        # Shorter numbers, and those that several cells hold, agree with a cell by chance.
        precise = [number for number in sentence.numbers if len(_digits(number)) > 2 and "." in number.value]
        quoted = {number.id: found[0] for number in precise if len(found := cells.get(number.value, [])) == 1}
        for first, second in pairwise(precise) if len(quoted) > 1 else ():
            if first.id in quoted and second.id in quoted:
                yield from _swapped(sentence, first, second, quoted[first.id], quoted[second.id])
        # A misread header may shift or lose a name, which spoils only this check: it makes no two change places.
        sure = [cell for cell in quoted.values() if DOUBTFUL_HEADER_FLAG not in cell.flags]
        for number in precise if sure else ():
            if number.value not in cells and not number.comparator:
                yield from _mistyped(sentence, number, sure, reported)


def _digits(number: Measurement) -> str:
    return number.value.lstrip("-0.").replace(".", "")


def _names_apart(one: Measurement, other: Measurement) -> tuple[str, str] | None:
    """The one header in which two cells of a table differ."""
    mine, theirs = (*one.row, *one.column), (*other.row, *other.column)
    differing = [pair for pair in zip(mine, theirs, strict=False) if pair[0] != pair[1]]
    return differing[0] if one.table == other.table and len(mine) == len(theirs) and len(differing) == 1 else None


def _mention(header: str, text: str) -> re.Match[str] | None:
    """Where the text names the header, if it does so once. `AUC_all` names `AUCall`."""
    letters = re.findall(r"[^\W_]", _REMARK.sub("", header))
    if len(letters) < 2 or not any(map(str.isalpha, letters)):
        return None
    found = list(re.finditer(rf"(?<![\w+-]){'[ _‐-]?'.join(letters)}(?![\w+-])", text, re.I))
    return found[0] if len(found) == 1 else None


def _swapped(
    sentence: Sentence, first: Measurement, second: Measurement, one: Measurement, other: Measurement
) -> Iterator[Finding]:
    """`first` is the value of the cell `one`, but stands where the sentence speaks of `other`."""
    names = _names_apart(one, other)
    late, early = (_mention(name, sentence.text) for name in names) if names else (None, None)
    if not (early and late) or early.end() > late.start() or _COMPARES.search(sentence.text):
        return
    text, (x, y) = sentence.text, (span_of(first), span_of(second))
    are_listed = _AND.fullmatch(sentence.text, early.end(), late.start()) and _AND.fullmatch(
        sentence.between(first, second)
    )
    are_named_before = early.end() <= x[0] and _NEXT_CLAUSE.fullmatch(text, x[1], late.start()) and late.end() <= y[0]
    are_named_after = (
        _OWNED_BY.fullmatch(text, x[1], early.start())
        and _NEXT_CLAUSE.fullmatch(text, early.end(), y[0])
        and _OWNED_BY.fullmatch(text, y[1], late.start())
    )
    # `A and B were x and y`, `A was x, and B y`, or `x for A and y for B`.
    if are_listed or are_named_after or (are_named_before and len(sentence.numbers) == 2):
        question = (
            f"The text gives {first.value} for {early[0]} and {second.value} for {late[0]}, but {one.table} has them "
            "the other way round. Are they swapped in one of the two?"
        )
        yield ask("swapped_cells", question, first, second, one, other)


def _mistyped(
    sentence: Sentence, number: Measurement, quoted: Sequence[Measurement], reported: Reported
) -> Iterator[Finding]:
    """The sentence names a neighbour of a cell that it quotes, and gives that neighbour's value but for one slip."""
    rows = (row for grid in reported.grids if grid.label in {cell.table for cell in quoted} for row in grid.rows)
    for cell in (cell for row in rows for cell in row if is_one_slip(number.value, cell.value) and cell not in quoted):
        names = (_names_apart(cell, other) for other in quoted)
        if any(pair and _mention(pair[0], sentence.text) and _mention(pair[1], sentence.text) for pair in names):
            question = (
                f"The text gives {number.value} beside a value of {cell.table}, but {where(cell)} has {cell.value}. "
                "Is one of them misprinted?"
            )
            yield ask("misquoted_cell", question, number, cell)
            return
