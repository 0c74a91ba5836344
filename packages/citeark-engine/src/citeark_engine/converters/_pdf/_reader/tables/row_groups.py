"""Which rows a label stands for: by the order in which the file draws them, or else by where it is."""

from bisect import bisect_left
from itertools import pairwise

from ..shapes import around
from .rows import Row
from .sections import Label

Group = tuple[Label, list[Row]]


def drawn_groups(labels: list[Label], rows: list[Row]) -> list[Group] | None:
    """A label that spans rows is drawn before the first of them. None unless one then stands lower, among its rows."""
    if not 0 < len(labels) < len(rows):
        return None
    starts = [min(row.orders) for row in rows]
    firsts = [bisect_left(starts, label.runs[0].order) for label in labels]
    if starts != sorted(starts) or firsts[0] or any(a >= b for a, b in pairwise([*firsts, len(rows)])):
        return None
    groups = [(label, rows[a:b]) for label, (a, b) in zip(labels, pairwise([*firsts, len(rows)]), strict=True)]
    among = all(group[0].y0 < label.y and label.y0 < group[-1].y1 for label, group in groups)
    lowered = any(label.y0 > group[0].y for label, group in groups)
    return groups if among and lowered else None


def are_centred(groups: list[Group]) -> bool:
    return all(abs(label.y - around(rows).y) < 0.8 * label.size for label, rows in groups)


def placed_groups(labels: list[Label], rows: list[Row], *, boxed: bool) -> list[Group]:
    """Labels stand at the middle of their rows, or at the top."""
    if not labels:
        return []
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
    firsts = []
    for label in labels:
        away = [abs(row.y0 - label.y0) for row in rows]
        if min(away) > 0.3 * label.size:
            away = [abs(row.y - label.y) if row.height > label.height else label.size for row in rows]
        if min(away) > 0.3 * label.size:
            return None
        firsts.append(away.index(min(away)))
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
