"""A panel's columns, from where the phrases of its body lie."""

import re
from itertools import pairwise
from operator import itemgetter

from citeark_engine._tables._texts import (
    bare,
    holds_numbers,
    is_bracketed,
    is_number,
    is_placeholder,
    is_unfinished,
    starts_number,
)

from ..shapes import Rect, Run, Word, around, median
from .cells import Cell, as_phrase
from .drawn_order import drawn_as_one
from .lines import Line

_JOINERS = frozenset(("±", "+/-", "+/−", "-", "–", "−", "‐", "—", "to", ";", ",", "×", "/", "~", "\ufffd"))
_SEAM = r"(?<=[}*∗)%])(?=[-−]?\d)|(?<=\d)(?=−\d)|(?<=[^\W\d_])(?=[-−]?\d+\.\d)"


class Column(Rect):
    """`cells` maps the index of a body line to the column's phrases on it."""

    def __init__(self, x0: float, x1: float) -> None:
        super().__init__(x0, 0, x1, 0)
        self.cells: dict[int, list[Run]] = {}
        self._texts: list[str] = []
        self._judged = (0, False)

    def lodge(self, index: int, phrase: Run) -> None:
        """Take a phrase without growing to its width."""
        self.cells.setdefault(index, []).append(phrase)
        self._texts = []

    def add(self, index: int, phrase: Run) -> None:
        self.lodge(index, phrase)
        if phrase.x0 < self.x0:
            self.x0 = phrase.x0
        if phrase.x1 > self.x1:
            self.x1 = phrase.x1

    def absorb(self, other: "Column") -> None:
        for index, phrases in other.cells.items():
            for phrase in phrases:
                self.add(index, phrase)

    def text(self, index: int) -> str:
        cell = self.cells.get(index, [])
        if len(cell) == 1:
            return cell[0].text
        return " ".join(phrase.text for phrase in sorted(cell, key=lambda phrase: phrase.x0))

    @property
    def by_line(self) -> dict[int, str]:
        return dict(zip(sorted(self.cells), self.texts, strict=True))

    @property
    def texts(self) -> list[str]:
        self._texts = self._texts or [
            cell[0].text if len(cell) == 1 else self.text(index) for index, cell in sorted(self.cells.items())
        ]
        return self._texts

    @property
    def numeric(self) -> bool:
        if self._judged[0] != len(self.cells):
            self._judged = (len(self.cells), holds_numbers(self.texts))
        return self._judged[1]


def find_columns(body: list[Line], head: list[Line], boxed: set[int]) -> tuple[list[Column], dict[int, Run]]:
    """The columns from left to right, and the lines that are one phrase across them, such as a section's title.

    `boxed` has the lines that lie within a drawn cell, and so are no title.
    """
    columns: list[Column] = []
    bridges: list[tuple[int, Run]] = []
    lone = {i for i, line in enumerate(body) if len(line.phrases) == 1 and not line.phrases[0].sideways}
    if len(lone) == len(body):
        lone = set()
    # A group's label between two rows opens its column, before a label that spans it and the next can.
    full = median(len(line.phrases) for line in body if line.is_data)
    left = min((line.x0 for line in body if line.is_data and len(line.phrases) >= full), default=0)
    lone -= {i for i in lone if body[i].x1 < left and _is_between_rows(i, body)}
    # Full rows and narrow phrases come first, so that a phrase that spans columns finds them there.
    rank = [(not line.is_data and line.x1 > left, len(line.phrases) < full) for line in body]
    ranked: dict[tuple[bool, bool], list[tuple[float, int, Run]]] = {}
    for index, line in enumerate(body):
        if index not in lone:
            ranked.setdefault(rank[index], []).extend([(p.x1 - p.x0, index, p) for p in line.phrases])
    for _, index, phrase in [entry for key in sorted(ranked) for entry in sorted(ranked[key], key=itemgetter(0))]:
        under = _under(phrase, columns)
        if len(under) > 1:
            bridges.append((index, phrase))
        elif under and rank[index][1] and _is_remark(phrase, under[0]):
            under[0].lodge(index, phrase)
        elif under:
            under[0].add(index, phrase)
        else:
            columns.append(_column_of(index, phrase))
    columns.sort(key=lambda column: column.x0)
    headers = [phrase for line in head for phrase in line.phrases]
    columns = _merge_parts(_without_straddlers(columns, headers), [phrase for _, phrase in bridges], headers)
    for index, phrase in bridges:
        parts = cut_at_columns(_unglued(phrase, index, columns), columns) if body[index].is_data else [phrase]
        for part in [phrase] if _is_long_label(phrase, parts, columns) else parts:
            _place(index, part, columns)
    across = {}
    for index in sorted(lone):
        parts = cut_at_columns(body[index].phrases[0], columns)
        if _is_crowded_row(parts, columns) or (index in boxed and len(_under(body[index], columns)) == 1):
            for part in parts:
                _place(index, part, columns)
        elif not _place_lone(index, body, columns):
            across[index] = body[index].phrases[0]
    columns.sort(key=lambda column: column.x0)
    if len(columns) > 2 and _are_outdented(columns[0], columns[1], body, headers):
        columns[0].absorb(columns.pop(1))
    return _merge_values(columns, headers), across


def _are_outdented(titles: Column, labels: Column, body: list[Line], headers: list[Run]) -> bool:
    """Short titles, such as numbers, may end before the indented labels under them begin. One header names both."""
    is_alone = all(len(body[index].phrases) == 1 and not _is_between_rows(index, body) for index in titles.cells)
    is_shared = any(header.x_overlap(titles) > 0 < header.x_overlap(labels) for header in headers)
    return is_alone and is_shared and not _has_own_header(labels, titles, headers)


def _is_remark(phrase: Run, column: Column) -> bool:
    """Words that run far past a column of numbers say nothing of where the column is."""
    return phrase.width > 2 * column.width and not is_number(phrase.text) and len(column.cells) > 2 and column.numeric


def _unglued(phrase: Run, index: int, columns: list[Column]) -> Run:
    """Cells that touch come as one word. It is parted where values begin, if that gives one to each column under it."""
    if isinstance(phrase, Cell):
        return as_phrase([_unglued(line, index, columns) for line in phrase.lines])
    words = []
    for word in phrase.words:
        under = _under(word, columns)
        is_free = len(under) > 1 and all(column.numeric and index not in column.cells for column in under[1:])
        texts = re.split(_SEAM, word.text) if is_free else []
        if is_free and len(texts) == len(under) and all(map(is_number, texts[1:])):
            for text, column in zip(texts, under, strict=True):
                x0, x1 = max(word.x0, column.x0 + 0.5), min(word.x1, column.x1 - 0.5)
                words.append(Word(text, x0, x1, word.base, word.size, word.font, True))
        else:
            words.append(word)
    return phrase if len(words) == len(phrase.words) else Run(words, phrase.order)


def _is_long_label(phrase: Run, parts: list[Run], columns: list[Column]) -> bool:
    """A label may run on into a column that is empty in its row: of numbers, or of words that start elsewhere."""

    def is_foreign(part: Run, column: Column) -> bool:
        if column.numeric:
            return part.text.isalpha() and not is_placeholder(part.text)
        return len(column.cells) > 2 and _is_flush(column) and abs(part.x0 - column.x0) > 0.5

    over_numbers = all(column.numeric for column in _under(phrase, columns))
    if over_numbers and not any(starts_number(part.text) or is_placeholder(part.text) for part in parts):
        return True  # A title that is centred over the values.
    return not is_number(phrase.text) and all(is_foreign(part, c) for part in parts[1:] for c in _under(part, columns))


def _is_flush(column: Column) -> bool:
    return all(cell[0].x0 < column.x0 + 0.5 for cell in column.cells.values())


def _is_crowded_row(parts: list[Run], columns: list[Column]) -> bool:
    """The longest label of a tight table may be only a space away from its values."""
    return len(parts) >= max(len(columns) - 1, 3) and all(is_number(part.text) for part in parts[1:])


def _under(phrase: Rect, columns: list[Column]) -> list[Column]:
    x0, x1 = phrase.x0 + 0.5, phrase.x1 - 0.5
    return [column for column in columns if column.x0 < x1 and column.x1 > x0]


def _column_of(index: int, phrase: Run) -> Column:
    column = Column(phrase.x0, phrase.x1)
    column.add(index, phrase)
    return column


def _place(index: int, phrase: Run, columns: list[Column]) -> None:
    under = _under(phrase, columns) or [min(columns, key=lambda column: abs(column.x - phrase.x))]
    if len(under) == 1:
        under[0].add(index, phrase)
    else:
        best = max(under, key=phrase.x_overlap) if is_number(phrase.text) else under[0]
        best.lodge(index, phrase)


def _place_lone(index: int, body: list[Line], columns: list[Column]) -> bool:
    """Put a line's only phrase into a column, unless it is a title across several."""
    line = body[index]
    phrase = line.phrases[0]
    between_rows = _is_between_rows(index, body)
    under = _under(phrase, columns)
    first_numeric = next((column for column in sorted(columns, key=lambda c: c.x0)[1:] if column.numeric), None)
    among_values = first_numeric is not None and phrase.x1 > first_numeric.x0
    if not between_rows and not is_number(phrase.text) and not is_placeholder(phrase.text):
        own = len(under) == 1 and not under[0].numeric and phrase.x0 > under[0].x0 - 2 * phrase.size
        whole = around(columns)
        centred = abs(phrase.x - whole.x) < 1.5 * phrase.size and phrase.x0 > whole.x0 + 2 * phrase.size
        centred = centred and not (own and abs(phrase.x0 - under[0].x0) < 0.5 and under[0].width > 1.2 * phrase.width)
        among_values = among_values or any(column.numeric and "(" in column.texts[0] for column in under)
        above = under[0].text(index - 1) if len(under) == 1 else ""
        wrapped = is_unfinished(above) or ("=" in above and "=" in phrase.text)
        wrapped = wrapped or (starts_number(above) and starts_number(phrase.text) and under[0] is not columns[0])
        wrapped = wrapped or (
            len(under) == 1 and not centred and _is_next_line(phrase, under[0].cells.get(index - 1, []))
        )
        if not wrapped and (among_values or (centred and len(columns) > 2)) and not (own and not centred):
            return False
    if not under:
        columns.append(_column_of(index, phrase))
    elif len(under) == 1 and (between_rows or phrase.width < 1.5 * under[0].width):
        under[0].add(index, phrase)
    else:
        min(under, key=lambda column: column.x0).lodge(index, phrase)
    return True


def _is_between_rows(index: int, body: list[Line]) -> bool:
    line, near = body[index], body[max(index - 1, 0) : index + 2]
    return any(other.y_overlap(line) > 0.15 * line.size for other in near if other is not line)


def _is_next_line(phrase: Run, above: list[Run]) -> bool:
    return bool(above) and drawn_as_one(above[0], phrase) and abs(above[0].x0 - phrase.x0) < 0.5


def cut_at_columns(phrase: Run, columns: list[Column], least_gap: float = 0) -> list[Run]:
    """Part a phrase at the spaces that fall between two columns."""
    if isinstance(phrase, Cell):
        parts: dict[Column, list[Run]] = {}
        for part in (part for line in phrase.lines for part in cut_at_columns(line, columns, least_gap)):
            parts.setdefault(max(columns, key=part.x_overlap), []).append(part)
        return [as_phrase(parts[column]) for column in sorted(parts, key=lambda column: column.x0)]
    groups = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        if word.x0 - before.x1 > least_gap:
            left, right = _under(around(groups[-1]), columns), _under(word, columns)
            if left and right and left[-1].x0 < right[0].x0:
                groups.append([])
        groups[-1].append(word)
    return [phrase] if len(groups) == 1 else [Run(group, phrase.order) for group in groups]


def _without_straddlers(columns: list[Column], headers: list[Run]) -> list[Column]:
    """A few values may be centred across two columns, as a model's fit is. They go to the first."""
    kept = list(columns)
    for left, column, right in zip(columns, columns[1:], columns[2:], strict=False):
        sides = (left, right)
        if left in kept and all(
            len(side.cells) > len(column.cells) and side.cells.keys().isdisjoint(column.cells) and side.numeric
            for side in sides
        ):
            own = [header for header in headers if header.x_overlap(column) > 0]
            beside = [h for h in headers if h not in own and max(h.x_overlap(left), h.x_overlap(right)) > 0]
            if not any(header.y_overlap(other) > 0 for header in own for other in beside):
                kept.remove(column)
                for index, phrases in column.cells.items():
                    for phrase in phrases:
                        left.lodge(index, phrase)
    return kept


def _merge_parts(columns: list[Column], bridges: list[Run], headers: list[Run]) -> list[Column]:
    """Short texts of one column may miss each other, as a centred dash misses numbers set to the right."""
    merged = columns[:1]
    for column in columns[1:]:
        last = merged[-1]
        together = len(last.cells.keys() & column.cells.keys()) or _stand_side_by_side(last, column)
        bridged = sum(phrase.x_overlap(last) > 0 and phrase.x_overlap(column) > 0 for phrase in bridges)
        if together and bridged <= together:
            merged.append(column)
            continue
        own = [_has_own_header(last, column, headers), _has_own_header(column, last, headers)]
        size = next(iter(column.cells.values()))[0].size
        near = column.x0 - last.x1 < 2.5 * size
        shared = any(header.x_overlap(last) > 0 and header.x_overlap(column) > 0 for header in headers)
        alike = last.numeric == column.numeric or any(all(map(is_placeholder, c.texts)) for c in (last, column))
        apart = all(own) or _has_categories(column, last, size)
        if not apart and (bridged or shared or (near and alike)):
            last.absorb(column)
        else:
            merged.append(column)
    return merged


def _has_categories(column: Column, variables: Column, size: float) -> bool:
    """Categories start at one place beside their variables, however many other variables' names run on over them."""
    beside = column.cells.keys() & variables.cells.keys()
    spaced = all(column.cells[i][0].x0 - variables.cells[i][-1].x1 > size for i in beside)
    return 1 < len(beside) < len(column.cells) and _is_flush(column) and spaced and not variables.numeric


def _stand_side_by_side(one: Column, other: Column) -> int:
    """How many of one's texts stand half a line above or below a text of the other."""
    pairs = [(cell[0], other.cells.get(index + step)) for index, cell in one.cells.items() for step in (-1, 1)]
    return sum(near is not None and phrase.y_overlap(near[0]) > 0.15 * phrase.size for phrase, near in pairs)


def _has_own_header(column: Column, neighbour: Column, headers: list[Run]) -> bool:
    return any(header.x_overlap(column) > 0 >= header.x_overlap(neighbour) for header in headers)


def _merge_values(columns: list[Column], headers: list[Run]) -> list[Column]:
    """A value, its `±` and its spread, or an interval's ends, may be set as columns of their own."""
    merged = columns[:1]
    for position, column in enumerate(columns[1:], 1):
        last = merged[-1]
        shared = [index for index, text in last.by_line.items() if index in column.cells and is_number(text)]
        beside = len(shared) >= 0.7 * len(column.cells)
        if (beside and _completes(column, last, shared, columns[position + 1 :], headers)) or _is_stretched(
            column, last, headers
        ):
            last.absorb(column)
        else:
            merged.append(column)
    return merged


def _is_stretched(column: Column, last: Column, headers: list[Run]) -> bool:
    """The words of a few justified lines stand as far apart as columns, but under no header."""
    few = column.cells.keys() <= last.cells.keys() and len(column.cells) < 0.5 * len(last.cells)
    if not (few and headers) or column.numeric or last.numeric or _has_own_header(column, last, headers):
        return False
    return all(cell[0].x0 - last.cells[index][-1].x1 < 3 * cell[0].size for index, cell in column.cells.items())


def _completes(column: Column, last: Column, shared: list[int], rest: list[Column], headers: list[Run]) -> bool:
    texts, before = list(map(column.by_line.__getitem__, shared)), last.by_line
    # What is unfinished may as well go on in the next line of its own column.
    open_ended = [i for i in shared if is_unfinished(before[i]) and (i + 1 in column.cells or i + 1 not in last.cells)]
    if len(open_ended) > 0.7 * len(shared):
        return True
    own = [h for h in headers if h.x_overlap(column) > 0 >= h.x_overlap(last) and h.x0 > last.x1]
    if not any(bare(text).strip("*∗†‡") for text in texts):
        return not own
    if all(text[0] == "±" or not bare(text).strip("*∗†‡") for text in texts):
        return "±" in texts or not any(len(header.text) > 6 and "±" not in header.text for header in own)
    if all(text in _JOINERS for text in texts):
        followed = rest and all(is_number(rest[0].text(index)) for index in shared)
        headed = rest and _has_own_header(rest[0], column, headers) and _has_own_header(last, column, headers)
        return bool(followed) and not (own and headed)
    if sum(map(is_bracketed, texts)) > 0.8 * len(texts) and any(map(is_number, texts)) and last.numeric:
        lowest = max(own, key=lambda header: header.base, default=None)
        apart = any(text[-1] in ")]" for text in last.texts) or not _has_own_header(last, column, headers)
        return lowest is None or (is_bracketed(lowest.text) and not is_number(lowest.text) and not apart)
    return False
