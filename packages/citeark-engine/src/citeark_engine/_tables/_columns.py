"""A marked-up table's columns, as the rule on row labels takes them."""

from functools import cached_property
from itertools import pairwise

from attrs import frozen

from citeark_engine._tables._headers import column_headers
from citeark_engine._tables._label_columns import (
    fewest_labels,
    leading_labels,
    qualifiers,
    side_by_side,
    switches,
    tells_apart,
)
from citeark_engine._tables._matrix import Matrix, SourceCell, distinct, inherit, is_group_row, is_spread_row, texts_of
from citeark_engine._tables._texts import holds_numbers, is_number, starts_number


@frozen(slots=False)
class _Column:
    cells: dict[int, str]

    @cached_property
    def texts(self) -> list[str]:
        return list(self.cells.values())

    @cached_property
    def numeric(self) -> bool:
        return holds_numbers(self.texts)

    def text(self, index: int) -> str:
        return self.cells.get(index, "")


def _used_columns(matrix: Matrix, depth: int) -> tuple[list[int], list[_Column], list[list[str]]]:
    """Those with text in the body: their indices, their cells and their headers."""
    width = len(matrix[0])
    found: list[dict[int, str]] = [{} for _ in range(width)]
    seen: set[SourceCell] = set()
    for line, row in enumerate(matrix[depth:]):
        is_header = row[-1].is_header and not any(is_number(cell.text) for cell in row)
        for index, cell in enumerate(() if is_header or is_group_row(row) or is_spread_row(row, [0]) else row):
            if cell.text and cell not in seen:
                found[index][line] = cell.text
                seen.add(cell)
    used = [index for index in range(width) if found[index]]
    over = [tuple(distinct([row[0] for row in matrix[:depth]])), *column_headers(matrix[:depth], [0], width)[1:]]
    return used, [_Column(found[index]) for index in used], [list(texts_of(over[index])) for index in used]


def folds(matrix: Matrix, depth: int) -> list[range]:
    """The parts of a long table that are set side by side, each with labels of its own."""
    width = len(matrix[0])
    names = [cell.text for row in matrix[:depth] for cell in distinct(row)]
    if len(set(names)) == len(names):
        return [range(width)]
    used, columns, headers = _used_columns(matrix, depth)
    starts = [used[part.start] for part in side_by_side(columns, headers)[1:]]
    return [range(start, end) for start, end in pairwise([0, *starts, width])]


def label_columns(matrix: Matrix, depth: int) -> tuple[list[int], dict[int, str]]:
    """The columns that name the rows, and the header of each that holds only ticks."""
    used, columns, headers = _used_columns(matrix, depth)
    if len(used) < 2:
        return [0] * (len(matrix[0]) > 1 and used != [1]), {}
    labels = leading_labels(columns, headers)
    if len(labels) > 1:
        names, rows = _named_rows(matrix[depth:], [used[label] for label in labels])
        named = [
            (name[:1], dict(zip(labels, name[1:], strict=True)))
            for name, row in zip(names, rows, strict=True)
            if any(starts_number(cell.text) for cell in row[used[labels[-1]] + 1 :])
        ]
        labels = fewest_labels(labels, named)
    for index in qualifiers(columns, headers, labels) if any(column.numeric for column in columns) else ():
        names, rows = _named_rows(matrix[depth:], [used[label] for label in labels])
        if tells_apart(names, [row[used[index]].text for row in rows]):
            labels.append(index)
    # A first column that holds only the titles of groups names rows too.
    stubs = {used[index] for index in labels} | (
        {0} if used[0] and any(row[0].text for row in matrix[depth:]) else set()
    )
    return sorted(stubs), {used[index]: headers[index][-1] for index in switches(columns, headers, labels)}


def _named_rows(body: Matrix, stubs: list[int]) -> tuple[list[tuple[str, ...]], Matrix]:
    names, rows, title = [], [], ""
    labels: list[SourceCell] = []
    for row in body:
        if is_group_row(row):
            title, labels = distinct(row)[0].text, []
        elif not is_spread_row(row, stubs):
            labels = inherit(labels, [row[column] for column in stubs])
            names.append((title, *texts_of(labels)))
            rows.append(row)
    return names, rows
