"""Which rows a label stands for: by the order in which the file draws them, or else by where it is."""

from bisect import bisect_left
from collections import Counter
from copy import copy
from itertools import groupby, pairwise

from ..shapes import around
from .rows import Row
from .sections import Label

Group = tuple[Label, list[Row]]


def drawn_groups(labels: list[Label], rows: list[Row]) -> list[Group]:
    """A label that spans rows is drawn before the first of them, or the last. Empty unless each is among its rows."""
    if not 0 < len(labels) < len(rows) or (starts := [row.start for row in rows]) != sorted(starts):
        return []
    drawn = [bisect_left(starts, label.runs[0].order) for label in labels]
    groups = _from_firsts(labels, rows, drawn)
    # Rows before the first label have none, unless it was only typed in the middle one of its rows.
    if drawn[0] == 0 or (groups and is_centred(groups[0])):
        return groups
    is_raised = drawn[-1] == len(rows) - 1 and any(
        x.y < rows[min(i, drawn[-1])].y0 for x, i in zip(labels, drawn, strict=True)
    )
    return _from_firsts(labels, rows, [0, *(last + 1 for last in drawn[:-1])]) if is_raised else []


def are_lines_of_one(groups: list[Group], rows: list[Row]) -> bool:
    """Whether labels in successive rows of a ruled band are one: it is drawn with a first row that has no other."""
    if len(groups) < 2 or groups[0][1][0] is rows[0] or any(len(group) > 1 for _, group in groups[:-1]):
        return False
    return 0 < rows[0].start - groups[0][0].runs[-1].order < 3


def parted_groups(labels: list[Label], rows: list[Row], firsts: list[Row]) -> list[Group]:
    """The groups that begin with these rows, if each has one of the labels."""
    indices = [index for index, row in enumerate(rows) if not index or row in firsts]
    return _from_firsts(labels, rows, indices) if len(indices) == len(labels) else []


def _from_firsts(labels: list[Label], rows: list[Row], firsts: list[int]) -> list[Group]:
    groups = [(label, rows[a:b]) for label, (a, b) in zip(labels, pairwise([*firsts, len(rows)]), strict=True)]
    return groups if all(group and group[0].y0 < x.y1 and x.y0 < group[-1].y1 for x, group in groups) else []


def is_centred(group: Group) -> bool:
    """Whether the label is at the middle of its rows, and so under the first."""
    label, rows = group
    return abs(label.y - around(rows).y) < 0.8 * label.size and label.y0 > rows[0].y


def placed_groups(labels: list[Label], rows: list[Row], *, boxed: bool) -> list[Group]:
    """Labels stand at the middle of their rows, or at the top."""
    if not labels:
        return []
    if len(labels) == 1 == len(rows):
        return [(labels[0], rows)]
    from_top = groups_from_top(labels, rows)
    on_last_row = from_top and len(rows) > 2 and from_top[0][1] == rows[-1:]
    near_middle = abs(labels[0].y - around(rows).y) < labels[0].size
    if len(labels) == 1 and (boxed or near_middle or not from_top) and not on_last_row:
        return [(labels[0], rows)]
    if from_top and from_top[0][1][0] is rows[0]:
        return from_top
    if groups := _centred(labels, rows) or from_top:
        return groups
    nearest = {row: max(labels, key=lambda label: (label.y_overlap(row), -abs(label.y - row.y))) for row in rows}
    return [(label, group) for label in labels if (group := [row for row in rows if nearest[row] is label])]


def groups_from_top(labels: list[Label], rows: list[Row]) -> list[Group] | None:
    firsts, tops = [], [row.y0 for row in rows]
    is_ordered = all(a < b for a, b in pairwise(tops))
    for label in labels:
        start = max(bisect_left(tops, label.y0) - 1, 0) if is_ordered else 0
        away = [abs(top - label.y0) for top in tops[start : start + 2 if is_ordered else None]]
        if min(away) > 0.3 * label.size:
            start = 0
            away = [abs(row.y - label.y) if row.height > label.height else label.size for row in rows]
        if min(away) > 0.3 * label.size:
            return None
        firsts.append(start + away.index(min(away)))
    return [(label, rows[a:b]) for label, a, b in zip(labels, firsts, [*firsts[1:], len(rows)], strict=False) if a < b]


def _centred(labels: list[Label], rows: list[Row]) -> list[Group] | None:
    groups, start = [], 0
    for label in labels:
        if start == len(rows):
            return None
        end = min(range(start, len(rows)), key=lambda i: abs((rows[start].y0 + rows[i].y1) / 2 - label.y))
        if abs((rows[start].y0 + rows[end].y1) / 2 - label.y) > 0.55 * label.size:
            return None
        groups.append((label, rows[start : end + 1]))
        start = end + 1
    return groups if start == len(rows) else None


def spanning_values(rows: list[Row]) -> list[Row]:
    """Takes out of a group's middle row what stands for the whole group, as a test does, and gives it as rows.

    Such a column has values nowhere but at the middles of groups.
    """
    counts = Counter([column for row in rows for column in row.cells])
    sparse = [column for column, count in counts.items() if count < 0.5 * len(rows)]
    paths = {row: [*row.sections, *sorted(row.labels.items())] for row in rows if sparse}
    taken = []
    for depth in range(max(map(len, paths.values()), default=0) - 1, 0, -1):
        groups = [list(group) for _, group in groupby(rows, key=lambda row: paths[row][:depth])]
        for column in sparse:
            filled = [(row, group) for group in groups for row in group if column in row.cells]
            if any(abs(around(row.cells[column]).y - around(group).y) > 0.3 * row.size for row, group in filled):
                continue
            for row, group in filled:
                if len(group) > 1 and len(row.cells) > 1:
                    value = copy(row)
                    value.cells, value.floats = {column: row.cells.pop(column)}, True
                    share(value, group)
                    taken.append(value)
    return taken


def share(value: Row, rows: list[Row]) -> None:
    """A value that spans rows has the sections and labels that they have in common."""
    first = rows[0]
    value.sections = [text for i, text in enumerate(first.sections) if all(text in r.sections[i : i + 1] for r in rows)]
    value.labels = {i: text for i, text in first.labels.items() if all(row.labels.get(i) == text for row in rows)}
