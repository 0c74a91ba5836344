"""The titles that stand over a marked-up table's rows, and where each of them ends."""

import re
from collections.abc import Sequence

from attrs import Factory, define

from citeark_engine._tables._matrix import SourceCell, distinct, is_group_row, is_name, texts_of
from citeark_engine._tables._texts import is_number, is_worded_as_title, names_reference, reads_on

_EMPTY_CELL = 100
"""An empty cell at the left indents further than any spaces."""
_NUMBERED = re.compile(r"(\D{0,3})(\d{1,3})(?!\.?\d)").match

Row = Sequence[SourceCell]


@define
class Sections:
    _stubs: Sequence[int]
    _open: list[tuple[float, SourceCell]] = Factory(list)
    """Each holds until a title or a row of its rank or less."""
    _has_loose_rows: bool = False
    _unsure: set[SourceCell] = Factory(set)

    @property
    def is_doubtful(self) -> bool:
        """Whether a title is set like its rows, after rows with none: it may be a row that has no values."""
        return bool(self._unsure) and not self._unsure.isdisjoint(self.titles)

    @property
    def titles(self) -> list[SourceCell]:
        return [title for _, title in self._open]

    def open(self, title: SourceCell, rank: float = -0.5) -> None:
        self._open = [*(parent for parent in self._open if parent[0] < rank), (rank, title)]

    def take_title(self, row: Row, rest: Sequence[Row]) -> bool:
        """Whether the row has no values, and is only a title for the `rest`, which are the next few rows."""
        below = rest[0] if rest else row
        if 0 not in self._stubs:
            return False
        if is_group_row(row):
            is_level = bool(below[0].text) and self._indent(below) == self._indent(row)
            if not (_is_numbered_like(row[0], below[0]) or (is_level and names_reference(row[0].text))):
                self.open(distinct(row)[0], self._rank(row, rest or [row]))
                is_plain = row[0].columns == 1 and row[0].is_bold == below[0].is_bold
                if self._has_loose_rows and is_level and is_plain and not is_worded_as_title(row[0].text):
                    self._unsure.add(row[0])
            return True
        if is_title := row[0] not in self.titles and _is_title_beside_numbers(row, below):
            self.open(row[1])
        return is_title

    def take_label(self, row: Row, rest: Sequence[Row]) -> None:
        """A row with values ends the sections that it is not indented under, and may have rows under it."""
        if 0 in self._stubs and row[0].text:
            self._has_loose_rows |= not self._open
            goes_on = texts_of(self.titles[-1:]) == (row[0].text,) and row[0].rows == 1
            is_title = (
                bool(rest) and not goes_on and (_has_only_remark(row, rest[0]) or self._has_only_test(row, rest[0]))
            )
            self.open(row[0], self._rank(row, rest) if is_title else row[0].indent)

    def _rank(self, row: Row, rest: Sequence[Row]) -> float:
        """A title whose rows are not indented holds until the next, unless it is bold and that one is not."""
        title, below = distinct(row)[0], rest[0]
        # A title may be centred, or set in from its own rows.
        depth = self._indent(next((other for other in rest if not is_group_row(other)), below))
        own = min(self._indent(row), depth)
        if min(self._indent(below), depth) > own:
            return own
        is_upper = is_group_row(below) and title.is_bold <= distinct(below)[0].is_bold
        return own - 0.5 - 0.25 * is_upper - 0.1 * title.is_bold

    def _indent(self, row: Row) -> int:
        first = next((index for index in self._stubs if row[index].text), 0)
        return _EMPTY_CELL * first + row[first].indent

    def _has_only_test(self, row: Row, below: Row) -> bool:
        """A variable's name with only its test at the right, above the rows of its categories."""
        values = [c for c in range(len(row)) if c not in self._stubs]
        pairs = [(bool(row[c].text) and row[c] is not row[0], bool(below[c].text)) for c in values]
        is_row = not is_group_row(below) and row[0].is_bold >= below[0].is_bold
        return is_row and pairs[:1] == [(False, True)] and (True, True) not in pairs


def _has_only_remark(row: Row, below: Row) -> bool:
    return row[0].is_bold > below[0].is_bold and 2 * len(distinct(row[1:])) < len(distinct(below[1:]))


def _is_numbered_like(label: SourceCell, following: SourceCell) -> bool:
    """The first row of a triangle of correlations has no values, and is numbered like the rest."""
    own, after = _NUMBERED(label.text), _NUMBERED(following.text)
    is_next = own and after and own[1] == after[1] and int(own[2]) == 1 == int(after[2]) - 1
    return bool(is_next) and label.columns == 1 and label.indent == following.indent


def _is_title_beside_numbers(row: Row, below: Row) -> bool:
    """Where the first column numbers the rows or their groups, titles stand in the second."""
    if len(row) < 3 or not is_name(row[1].text) or distinct(row[1:]) != [row[1]] or reads_on(row[1].text):
        return False
    if not row[0].text:
        return is_number(below[0].text)
    return is_number(row[0].text) and below is not row and (below[0] is row[0] or not below[0].text)
