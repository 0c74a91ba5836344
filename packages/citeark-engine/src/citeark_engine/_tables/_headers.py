"""Which rows head a table, and which of their cells stand over each column."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from citeark_engine._tables._matrix import Matrix, SourceCell, distinct, is_group_row, is_name
from citeark_engine._tables._texts import are_bins, is_number, is_plain_number, starts_number

_CITATION = re.compile(r"\[\d+(?:[,–-] ?\d+)*\]").fullmatch
_DECIMAL = re.compile(r"[-−]?\d*[.,]\d").match


def header_depth(matrix: Matrix, stated: int | None) -> int:
    if stated is None or stated >= len(matrix):
        first = matrix[0]
        results = [cell for cell in first[1:] if is_number(cell.text) and re.search(r"\d[.,]\d", cell.text)]
        is_data = first[0].text and len(results) == len(first) - 1 > 0 and not first[-1].is_header
        if is_data and len(first) == 2:
            return 0
        stated = 1 if len(matrix) > 1 else 0
    depth = stated
    while 0 < depth < len(matrix) - 1 and _continues_header(matrix, depth):
        depth += 1
    while depth > 1 and is_group_row(matrix[depth - 1]) and matrix[depth - 1][0].text:
        depth -= 1
    # A title across the whole table names no column.
    return 0 if depth == 1 < len(matrix[0]) and matrix[0][0] is matrix[0][-1] else depth


def _continues_header(matrix: Matrix, index: int) -> bool:
    above, row = matrix[index - 1], matrix[index]
    if is_group_row(row):
        return False
    if all(cell.is_header for cell in distinct(row)):
        return True
    divides_a_span = any(
        a is b and a.text and c is not d for (a, b), (c, d) in zip(pairwise(above), pairwise(row), strict=True)
    )
    if row[0] is above[0]:
        # The first group's label may begin in the header's corner.
        return divides_a_span or 2 * sum(bool(_DECIMAL(cell.text)) for cell in row) < len(row)
    if any(is_number(cell.text) for cell in row[1:]):
        # Numbers can head columns too (k = 1, 5, 10): whole ones or bins under a span, or any that each span repeats.
        numbers = [cell.text for cell in row[1:] if is_number(cell.text)]
        if divides_a_span and (_comes_round(above, row) or are_bins(numbers)):
            return True
        is_whole = all(re.fullmatch(r"\d*[A-Za-z]?|\D.*", cell.text) for cell in row[1:])
        return divides_a_span and is_whole and not (row[0].text and above[0].text)
    has_values_below = any(is_number(cell.text) for cell in matrix[index + 1][1:]) or divides_a_span
    is_open = divides_a_span or not row[0].text or not all(cell.text for cell in above[1:])
    # A corner may span the columns of labels, and a title all columns.
    over_values = row[above[0].columns if 2 * above[0].columns <= len(row) else 1 :]
    return has_values_below and is_open and any(is_name(cell.text) for cell in over_values)


def _comes_round(above: Sequence[SourceCell], row: Sequence[SourceCell]) -> bool:
    spans = [span for span in distinct(above[1:]) if span.columns > 1]
    rounds = {tuple(cell.text for over, cell in zip(above, row, strict=True) if over is span) for span in spans}
    return len(rounds) == 1 < len(spans) and all(len(set(texts)) == len(texts) for texts in rounds)


def column_headers(header: Matrix, stubs: Sequence[int], width: int) -> list[tuple[SourceCell, ...]]:
    columns: list[list[SourceCell]] = [[] for _ in range(width)]
    values = [column for column in range(width) if column not in stubs]
    for level, row in enumerate(header):
        # A format without spans leaves blanks after the title, over sub-headers that repeat or are bare numbers.
        below = [header[level + 1][column].text for column in values] if level + 1 < len(header) else []
        titles = [row[column] for column in values]
        is_unnamed = bool(below) and bool(titles[0].text) and all(map(is_plain_number, below))
        fills = (len(set(below)) < len(below) or is_unnamed) and all(cell.columns == 1 for cell in row)
        if below and not fills and all(cell.columns == 1 for cell in row):
            titles = _over_blanks(titles, [text * (cell.rows == 1) for cell, text in zip(titles, below, strict=True)])
        title = None
        for index, cell in enumerate(_at_group_starts(titles, below) if fills else titles):
            title = cell if cell.text or not fills or not below[index] else title
            if title is not None:
                columns[values[index]].append(title)
    return [tuple(distinct(column)) for column in columns]


def _over_blanks(titles: list[SourceCell], below: Sequence[str]) -> list[SourceCell]:
    """Where headers of one line stand in the upper row, the only title over a stretch of lower ones heads them all."""
    if not any(title.text and not text for title, text in zip(titles, below, strict=True)):
        return titles
    spread: list[SourceCell] = []
    for is_group, places in groupby(range(len(titles)), key=lambda index: bool(below[index])):
        cells = [titles[index] for index in places]
        named = distinct(cells)
        spread += named * len(cells) if is_group and len(named) == 1 else cells
    return spread


def _at_group_starts(titles: list[SourceCell], below: Sequence[str]) -> list[SourceCell]:
    """A title may be typed over its group's middle or last column. The repeats below show where the group starts."""
    places = [index for index, cell in enumerate(titles) if cell.text and below[index]]
    widths = {right - left for left, right in pairwise(places)}
    if len(widths) == 1:
        (width,) = widths
        for shift in range(min(width, places[0] + 1)):
            start, end = places[0] - shift, places[-1] + 1
            groups = {tuple(below[place - shift : place - shift + width]) for place in places}
            if len(groups) == 1 and not any(cell.text for cell in titles[start : places[0]]):
                return [*titles[:start], *titles[places[0] : end], *titles[start : places[0]], *titles[end:]]
    return titles


def is_new_header(row: Sequence[SourceCell], header: Matrix, stubs: Sequence[int], below: Matrix) -> bool:
    """`below` is the next few rows. Words that stand over words are a row like any other."""
    cells = distinct([cell for column, cell in enumerate(row) if column not in stubs])
    if not header or len(cells) < 2:
        return False
    if all(cell.is_header for cell in cells) and not any(re.search(r"\d[.,]\d", cell.text) for cell in cells):
        return True
    return (
        row[0].text in {"", *(line[0].text for line in header)}
        and not any(re.search(r"\d[.,]\d", cell.text) or not is_name(cell.text) for cell in cells)
        and len({cell.text for cell in cells}) > 1
        and len(_over_numbers(row, below).intersection(cells)) >= 0.5 * len(cells)
    )


def renames_panel(row: Sequence[SourceCell], header: Matrix, stubs: Sequence[int], below: Matrix) -> bool:
    """A title over the values, like the header's own: `(2)` after `(1)`, or any with a new header under it."""
    title = row[-1]
    if title.columns < 2 or len(header) < 2 or distinct(row) != [title] or header[0][-1].columns != title.columns:
        return False
    is_next = re.sub(r"\d", "", title.text) == re.sub(r"\d", "", header[0][-1].text)
    return is_next or (bool(below) and is_new_header(below[0], header, stubs, below[1:]))


def renewed(header: Matrix, new: Matrix) -> Matrix:
    """One new line renames the columns under their groups, or the groups over their columns. Several replace all."""
    spans = [cell.columns for cell in new[0][1:]]
    if len(new) == 1 and max(spans) == 1:
        return [*header[:-1], *new]
    is_over_groups = len(new) == 1 and spans == [cell.columns for cell in header[0][1:]]
    return [*new, *header[1:]] if is_over_groups else new


def _over_numbers(row: Sequence[SourceCell], below: Matrix) -> set[SourceCell]:
    return {
        over
        for line in below
        for over, cell in zip(row, line, strict=True)
        if starts_number(cell.text) and not _CITATION(cell.text)
    }
