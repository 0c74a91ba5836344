"""Gives each row its labels: those that wrap, and those that span several rows."""

import re
from itertools import pairwise

from citeark_engine._tables._label_columns import names_rounds
from citeark_engine._tables._texts import is_bracketed, is_number, is_unfinished, reads_on

from ..shapes import Rect, Run, around
from .cells import printed
from .columns import Column
from .row_groups import Group, are_centred, drawn_groups, groups_from_top, placed_groups
from .rows import Row, cell_on, row_pitch
from .sections import Label, end_last_section, nest_rows, repeat_dittos, whole_titles

_NUMBERED = re.compile(r"(\D{0,3})(\d{1,3})(?!\.?\d)").match


class RowLabeller:
    def __init__(self, rows: list[Row], columns: dict[int, Column], titles: list[Run], rules: list[Rect]) -> None:
        self._all_rows, self._columns, self._rules = rows, columns, rules
        self._rows = [row for row in rows if not row.floats] or rows
        self._middles = [(row.y0 + 0.2 * row.size, row.y1 - 0.2 * row.size, row) for row in self._rows]
        self._pitch = row_pitch(rows)
        self._sections = [Label([title]) for title in titles]
        self._own: dict[Row, Label] = {}
        """Each row's leftmost label, where it has one to itself."""

    def label(self) -> None:
        """Sets `labels` and `sections` on every row."""
        labels = {index: self._labels(index) for index in self._columns}
        for index in labels:
            sections = [label for label in labels[index] if self._is_section(label, index, labels)]
            labels[index] = [label for label in labels[index] if label not in sections]
            if len(sections) != 1 or not _keeps_to_alphabet(sections[0], labels[index]):
                self._sections += [section for section in sections if not _is_empty_row(section, labels[index])]
        self._sections = whole_titles(self._sections, self._rows, self._rules, self._pitch)
        cuts = [section.y for section in self._sections]
        for index, found in labels.items():
            # Labels that are turned on their side may each span several sections.
            spanning = index == min(labels) and len(found) < len(cuts) and all(x.runs[0].sideways for x in found)
            self._spread(index, found, [] if spanning else cuts)
            after = self._columns.get(index + 1)
            # A column with fewer labels is the outer one, although it stands further right.
            outer = after and 1 < len(labels[index + 1]) < len(found) and drawn_groups(labels[index + 1], self._rows)
            if not (outer or (after and after.numeric and names_rounds(after, self._columns[index]))):
                changes = [(a, b) for a, b in pairwise(self._rows) if a.labels.get(index) != b.labels.get(index)]
                cuts += [(a.y1 + b.y0) / 2 for a, b in changes]
        nest_rows(self._rows, self._sections, self._own, self._columns)
        end_last_section(self._rows, self._rules)
        if len(labels) > 1:
            repeat_dittos(self._rows, min(labels))
        for row in self._all_rows:
            if row not in self._rows:
                self._share(row)

    @property
    def open_section(self) -> str:
        """A section's title under the last row."""
        return " ".join(section.text for section in self._sections if section.y0 > self._rows[-1].y1)

    def _cuts(self, column: Column) -> list[float]:
        return [rule.y0 for rule in self._rules if rule.x_overlap(column) > 0.6 * column.width]

    def _row_at(self, text: Rect) -> Row | None:
        y = text.y
        return next((row for top, bottom, row in self._middles if top < y < bottom), None)

    def _labels(self, index: int) -> list[Label]:
        column = self._columns[index]
        runs = sorted(_lines_of(column), key=lambda run: run.y)
        drawn = {run for line in column.cells for run in printed(cell_on(column, line))[1:]}
        centred = self._centred_on_rows(runs) if index == max(self._columns) and not drawn else None
        if centred:
            return centred
        cuts = self._cuts(column)
        groups: list[list[Run]] = []
        for position, run in enumerate(runs):
            above = groups[-1][-1] if groups else None
            following = runs[position + 1] if position + 1 < len(runs) else None
            ruled = above is None or (any(above.y < cut < run.y for cut in cuts) and not is_bracketed(run.text))
            # Where the file draws wrapped cells whole, a line that it draws after the row's values is another cell.
            parted = ruled or (len(drawn) > 1 and self._follows_values(groups[-1], run))
            if not parted and (run in drawn or self._wraps(groups[-1], run, following, index, cuts)):
                groups[-1].append(run)
            else:
                groups.append([run])
        return [Label(group) for group in groups]

    def _follows_values(self, group: list[Run], run: Run) -> bool:
        row = next((row for other in group if (row := self._row_at(other))), None)
        if row is None or self._row_at(run) is row or reads_on(run.text) or is_unfinished(group[-1].text):
            return False
        return group[-1].order < min(row.orders) < run.order

    def _centred_on_rows(self, runs: list[Run]) -> list[Label] | None:
        """Wrapped labels, if each has its row at its middle. Lines that are left over are sections."""
        groups: list[list[Run]] = []
        start = spare = 0
        ys = [run.y for run in runs]
        for row in self._rows:
            y = row.y
            ends = [
                (first, last)
                for first in range(start, min(start + 3, len(runs)))
                for last in range(first, min(first + 8, len(runs)))
                if abs((ys[first] + ys[last]) / 2 - y) < 0.3 * row.size and self._is_block(runs[first : last + 1], row)
            ]
            if not ends:
                return None
            first, last = ends[0]
            groups += [runs[start:first], runs[first : last + 1]]
            start, spare = last + 1, spare + (first > start)
        wrapped = [group for group in groups[1::2] if len(group) > 1]
        evident = any(len(group) % 2 == 0 for group in wrapped) or (wrapped and not spare)
        return [Label(group) for group in groups if group] if evident and start == len(runs) else None

    def _is_block(self, runs: list[Run], row: Row) -> bool:
        if len(runs) == 1:
            return self._row_at(runs[0]) in (row, None)
        steps = [below.base - above.base for above, below in pairwise(runs)]
        even = max(steps) < 1.75 * row.size and max(steps) - min(steps) < 0.15 * row.size
        ruled = any(runs[0].y < rule.y0 < runs[-1].y and rule.x_overlap(runs[0]) > 0 for rule in self._rules)
        return even and not ruled and all(self._row_at(run) in (row, None) and run.bold == runs[0].bold for run in runs)

    def _wraps(self, group: list[Run], run: Run, following: Run | None, index: int, cuts: list[float]) -> bool:
        """Whether `run` is the next line of the label above it."""
        above = group[-1]
        step = run.base - above.base
        if run.sideways or above.sideways or step > 1.75 * run.size:
            return False
        upper = next((row for other in group if (row := self._row_at(other))), None)
        lower = self._row_at(run)
        if upper and upper is lower:
            return True
        top = max((cut for cut in cuts if cut < run.y), default=float("-inf"))
        bottom = min((cut for cut in cuts if cut > run.y), default=float("inf"))
        band = [row for row in self._rows if top <= row.y <= bottom]
        tight = step < 0.9 * self._pitch
        continues = is_unfinished(above.text) or (reads_on(run.text) and not self._all_read_on(index))
        if index != max(self._columns) and (not is_number(run.text) or run.text.count(")") > run.text.count("(")):
            named = self._names_band(band, index) and (continues or tight or not self._fills(band, index))
            if len(band) < len(self._rows) and (named or self._centred_in(band, index)):
                return True
            if upper and lower and self._is_sparse(index):
                return tight or continues
        if upper and lower:
            return False
        if above.text.count("(") > above.text.count(")") and run.text.count(")") > run.text.count("("):
            return True
        restyled = above.bold != run.bold or above.italic != run.italic or _differ_in_weight(above, run)
        if len(band) == 1 and len(self._rows) > 1 and not (restyled and lower):
            if lower and not continues and self._bands_have_titles(index, cuts):
                return False
            return tight or continues or step < 1.35 * run.size
        if restyled:
            return tight and (continues or not lower)
        if not upper and not lower:
            return tight or continues or any(above.y < row.y < run.y for row in self._rows)
        if lower:
            indented = 0.4 * run.size < run.x0 - above.x0 and abs(run.x - above.x) > 1
            return (tight or (continues and not indented)) and not above.text.endswith(":")
        heads_next = following is not None and following.x0 > run.x0 + 0.4 * run.size and abs(following.x - run.x) > 1
        hanging = run.x0 > group[0].x0 + 0.3 * run.size and (following is None or following.x0 < run.x0 - 1)
        full = above.width + run.words[0].width > 0.9 * self._columns[index].width
        if tight or following is None:
            return True
        if self._is_like_first_title(run, index):
            return False
        return (full and hanging) or (not heads_next and (continues or self._only_wraps(index)))

    def _bands_have_titles(self, index: int, cuts: list[float]) -> bool:
        """Whether the groups of several rows between rules each open with a line that has no values."""
        column = self._columns[index]
        runs = _lines_of(column)
        bands = [[bool(self._row_at(run)) for run in runs if top < run.y < bottom] for top, bottom in pairwise(cuts)]
        groups = [band for band in bands if sum(band) > 1]
        return len(groups) > 1 and all(all(band[1:]) and not band[0] for band in groups)

    def _is_like_first_title(self, run: Run, index: int) -> bool:
        """Whether the column opens with a title that is set in from the labels, as far as `run` is."""
        column = self._columns[index]
        first, second = _lines_of(column)[:2]
        return not self._row_at(first) and first.x0 > second.x0 + 1 and abs(first.x0 - run.x0) < 0.1

    def _only_wraps(self, index: int) -> bool:
        """Whether each line between the rows follows one that fills the column, as no section's title would."""
        column = self._columns[index]
        runs = _lines_of(column)
        between = [(above, run) for above, run in pairwise(runs) if not self._row_at(run)]
        if not between or self._row_at(runs[0]) is None:
            return False
        if len(between) == 1:
            above, run = between[0]
            return " " not in run.text and above.width + run.width > column.width and run.text[-1] != ":"
        return all(
            " " in above.text and above.width + 0.5 * run.size * len(run.text.split()[0]) > column.width - run.size
            for above, run in between
        )

    def _all_read_on(self, index: int) -> bool:
        """Where labels are in lower case, a small letter is no sign of a wrapped line."""
        texts = self._columns[index].texts
        return texts[0][0].islower() and sum(text[0].islower() for text in texts) > 0.7 * len(texts)

    def _is_sparse(self, index: int) -> bool:
        return len(self._columns[index].cells) < 0.8 * len(self._rows)

    def _names_band(self, band: list[Row], index: int) -> bool:
        """Whether all the column's text between two rules is one label: the rows there differ without it."""
        column, inner = self._columns[index], self._columns[max(self._columns)]
        names = [inner.text(row.index) for row in band]
        return self._is_sparse(index) and len(set(names)) == len(names) and len(self._cuts(column)) > 3 and all(names)

    def _fills(self, band: list[Row], index: int) -> bool:
        """Whether each row has a line of the column, drawn after the values of the row above."""
        cells = self._columns[index].cells
        return all(row.index in cells for row in band) and all(
            max(above.orders) < cells[row.index][0].order for above, row in pairwise(band)
        )

    def _centred_in(self, band: list[Row], index: int) -> bool:
        """Whether all the column's text between two rules is one block at or near their middle."""
        if not band:
            return False
        box = around(band)
        runs = [cell[0] for cell in self._columns[index].cells.values() if box.y0 < cell[0].y < box.y1]
        if not 1 < len(runs) < len(band):
            return False
        block = around(runs)
        # Labels that stand at the top of their groups would leave no row above the first.
        inside = abs(block.y - box.y) < 0.6 * runs[0].size or (band[0].y < block.y0 and block.y1 < band[-1].y)
        return block.height < 1.5 * len(runs) * runs[0].size and inside

    def _is_section(self, label: Label, index: int, labels: dict[int, list[Label]]) -> bool:
        """A label with a place of its own between the rows heads those after it."""
        if label.runs[0].sideways or any(row.y_overlap(label) > 0.12 * label.size for row in self._all_rows):
            return False
        above = next((row for row in reversed(self._rows) if row.y < label.y), None)
        below = next((row for row in self._rows if row.y > label.y), None)
        if below is None:
            return True
        cramped = above is not None and below.y0 - above.y1 < 1.25 * (self._pitch - label.size) + 0.5 * label.size
        beside = any(other.y_overlap(label) > 0 for i, found in labels.items() if i != index for other in found)
        return not cramped and not beside

    def _spread(self, index: int, labels: list[Label], cuts: list[float]) -> None:
        """Give each label of a column the rows that it stands for, one band between rules at a time."""
        ruled = self._cuts(self._columns[index])
        # Rules under a group's rows may reach into the column of its label.
        for label, group in drawn_groups(labels, self._rows) or ():
            if are_centred([(label, group)]) and label.y0 > group[0].y:
                ruled = [cut for cut in ruled if not group[0].y < cut < group[-1].y]
        edges = [float("-inf"), *sorted(cuts + ruled), float("inf")]
        bands = [(top, bottom, [row for row in self._rows if top < row.y <= bottom]) for top, bottom in pairwise(edges)]
        bands = [band for band in bands if band[2]]
        inner = index == max(self._columns)
        every_row_ruled = len(bands) > 0.8 * len(self._rows)
        last: Row | None = None
        for top, bottom, rows in bands:
            inside = [label for label in labels if top < label.y <= bottom]
            goes_on = not (inside or inner) and every_row_ruled and top in ruled
            if goes_on and last and index in last.labels and not any(last.y < cut < top for cut in cuts):
                for row in rows:
                    row.labels[index] = last.labels[index]
            groups = drawn_groups(inside, rows) or self._placed_groups(index, inside, rows, boxed=len(bands) > 1)
            for label, group in groups:
                for row in group:
                    row.labels[index] = label.text
                if len(group) == 1:
                    group[0].own_labels.append(label.runs)
                if len(group) == 1 or inner:
                    self._own.setdefault(group[0], label)
            last = rows[-1]

    def _placed_groups(self, index: int, labels: list[Label], rows: list[Row], *, boxed: bool) -> list[Group]:
        groups = placed_groups(labels, rows, boxed=boxed)
        if boxed and len(labels) == 1 and abs(labels[0].y - around(rows).y) < labels[0].size:
            return groups
        other = groups_from_top(labels, rows) if index != max(self._columns) and self._repeats(groups, index) else None
        return other if other and not self._repeats(other, index) else groups

    def _repeats(self, groups: list[Group], index: int) -> bool:
        """Whether a group would hold two rows of one name."""
        inner = [column for other, column in self._columns.items() if other > index]
        return any(len({tuple(c.text(row.index) for c in inner) for row in rows}) < len(rows) for _, rows in groups)

    def _share(self, row: Row) -> None:
        """A value that spans rows has the labels that they have in common."""
        span = row.span or sorted(sorted(self._rows, key=lambda other: abs(other.y - row.y))[:2], key=lambda r: r.y)
        first = span[0]
        row.sections = [text for i, text in enumerate(first.sections) if all(text in r.sections[i : i + 1] for r in span)]
        own = {i: column.text(row.index) for i, column in self._columns.items() if row.index in column.cells}
        common = {i: text for i, text in first.labels.items() if all(other.labels.get(i) == text for other in span)}
        row.labels = common or ({} if row.span else own) or ({} if row.sections else first.labels)


def _lines_of(column: Column) -> list[Run]:
    return [run for line in sorted(column.cells) for run in printed(cell_on(column, line))]


def _differ_in_weight(one: Run, other: Run) -> bool:
    """Where the text is set in a light weight, the regular one serves as its bold."""
    return {run.words[0].font.name.rpartition("-")[2] for run in (one, other)} == {"Light", "Regular"}


def _keeps_to_alphabet(label: Label, labels: list[Label]) -> bool:
    """In a sorted list, a name with no values is a row whose results are missing."""
    above, below = ([other.text.lower() for other in labels if (other.y < label.y) == side] for side in (True, False))
    near = [*above[-3:], label.text.lower(), *below[:3]]
    return len(near) == 7 and all(a < b and a[0].isalpha() for a, b in pairwise(near))


def _is_empty_row(label: Label, labels: list[Label]) -> bool:
    """The first row of a triangle of correlations has no values, and is numbered like the rest."""
    after = next((other for other in labels if other.y > label.y), label)
    own, following = _NUMBERED(label.text), _NUMBERED(after.text)
    return bool(own and following and own[1] == following[1] and int(following[2]) == int(own[2]) + 1)
