"""Cells that wrap, from the file's order: all lines of one cell, then the cell to its right, and so row by row.

A row of such cells becomes one line, as if the table had been wide enough. Where the order shows nothing, as when
a file draws line by line, the lines stay as they are printed.
"""

from itertools import pairwise
from operator import attrgetter

from citeark_engine._tables._texts import is_number, is_placeholder, is_unfinished, reads_on

from ..shapes import Rect, Run, around, by_baseline, joined
from ..text import plain
from .lines import Line, with_phrases_replaced

_Lines = list[Run]
"""A cell's lines, from the top down."""
_Row = list[_Lines]


class Cell(Run):
    """A phrase of several lines."""

    __slots__ = ("lines",)

    def __init__(self, lines: list[Run]) -> None:
        super().__init__([word for line in lines for word in line.words], lines[0].order)
        box = around(lines)
        self.x0, self.y0, self.x1, self.y1 = box.x0, box.y0, box.x1, box.y1
        self.lines, self.text, self.base = lines, plain(lines), lines[0].base


def as_phrase(lines: list[Run]) -> Run:
    return Cell(lines) if len(lines) > 1 else lines[0]


def printed(phrase: Run) -> list[Run]:
    return phrase.lines if isinstance(phrase, Cell) else [phrase]


def as_one(phrases: list[Run]) -> Run:
    """The phrases that one column has on a line."""
    if len(phrases) == 1:
        return phrases[0]
    if not any(isinstance(phrase, Cell) for phrase in phrases):
        return joined(sorted(phrases, key=lambda phrase: phrase.x0))
    return as_phrase([joined(line) for line in by_baseline(run for phrase in phrases for run in printed(phrase))])


def as_printed(lines: list[Line]) -> list[Line]:
    """Undoes `whole_rows`."""
    if not any(isinstance(phrase, Cell) for line in lines for phrase in line.phrases):
        return lines
    return [Line(row) for row in by_baseline(run for line in lines for cell in line.phrases for run in printed(cell))]


def whole_rows(lines: list[Line], rules: list[Rect]) -> list[Line]:
    """A table's body with one line for each row whose cells wrap."""
    if not any(map(_is_step_within_row, pairwise(_in_order(lines)))):
        return lines
    lines = _closed_up(lines)
    rows = _drawn_rows(lines, rules)
    place = {phrase: index for index, line in enumerate(lines) for phrase in line.phrases}
    home = list(range(len(lines)))
    """The line that each line becomes a part of."""
    boxes: dict[int, Rect] = {}
    raised, rows = _raised_labels(rows)
    cells = [(place[cell[0]], cell) for cell in raised]
    centred = _are_centred(rows)
    rows = [row for row in rows if len(row) > 1]
    for position, row in enumerate(rows, 1):
        later = rows[position : position + 12]
        floor = min((cell[0].y for other in later[:1] for cell in other), default=float("inf"))
        row[0] = _without_titles(row, centred)
        # The other cells span rows.
        own = [cell for cell in row if cell[-1].y < floor - 0.5 * cell[-1].size]
        if not own or not _stand_together(own) or _are_columns(row, alone=len(rows) == 1):
            continue
        if stacks := [cell for cell in row if _lists_values(cell)]:
            # Only a label that reads as one text is then a cell, beside them all.
            if len(row[0]) <= len(stacks[0]) and _reads_as_one(row[0]):
                cells.append((place[row[0][0]], row[0]))
            continue
        first, last = min(place[cell[0]] for cell in own), max(place[cell[-1]] for cell in own)
        if any(len(cell) > 1 for cell in own):
            home[first : last + 1] = [home[first]] * (last + 1 - first)
            box = around(run for cell in own for run in cell)
            boxes[home[first]] = around([box, boxes.get(home[first], box)])
        cells += [(first, cell) for cell in row if len(cell) > 1 and (cell in own or not _names_each(cell, later))]
    phrases: dict[int, list[Run]] = {}
    for index, cell in cells:
        phrases.setdefault(home[index], []).append(Cell(cell))
        for run in cell:
            del place[run]
    for phrase, index in place.items():
        phrases.setdefault(home[index], []).append(phrase)
    with_data = {index for index, line in zip(home, lines, strict=True) if line.is_data}
    return [_line(phrases[index], lines[index], boxes.get(index), index in with_data) for index in sorted(phrases)]


def _line(phrases: list[Run], old: Line, box: Rect | None, is_data: bool) -> Line:
    if phrases == old.phrases:
        return old
    line = Line(sorted(phrases, key=lambda phrase: phrase.x0))
    box = box or old
    line.y0, line.y1, line.base, line.is_data = box.y0, box.y1, old.base, is_data or line.is_data
    return line


def _raised_labels(rows: list[_Row]) -> tuple[list[_Lines], list[_Row]]:
    """Labels of several lines that are drawn with the last of their rows, and the rows without them."""
    raised, rest = [], rows[:1]
    for above, row in pairwise(rows):
        cell, before = row[0], above[0][-1]
        is_raised = len(cell) > 1 < len(above) and cell[0].y0 < before.y and around(cell).x1 < before.x0
        if is_raised and not _lists_values(cell) and not _names_each(cell, [*rest[-12:], row[1:] or above]):
            raised.append(cell)
            row = row[1:]
        rest += [row] if row else []
    return raised, rest


def _in_order(lines: list[Line]) -> list[Run]:
    return sorted([run for line in lines for run in line.phrases if not run.sideways], key=attrgetter("order"))


def _is_step_within_row(pair: tuple[Run, Run]) -> bool:
    """Whether the drawing changes line without going back to the left, as it never does line by line."""
    last, run = pair
    return abs(run.base - last.base) > 1 and run.x1 > last.x0 - run.size


def _closed_up(lines: list[Line]) -> list[Line]:
    """The words of a justified line stand as far apart as cells, but the step back up comes only after them all."""
    phrases = _in_order(lines)
    whole: dict[Run, Run | None] = {}
    for end, (last, after) in enumerate(pairwise(phrases), 1):
        if after.y > last.y - 0.3 * after.size or after.x0 < last.x1:
            continue
        strokes = _strokes_before(phrases, end)
        # Rows of values may come before a cell that spans them.
        if len(strokes) > 1 and not all(len(stroke) > 1 and is_number(stroke[-1].text) for stroke in strokes):
            for stroke in strokes:
                if len(stroke) > 1:
                    whole |= dict.fromkeys(stroke) | {stroke[0]: joined(stroke)}
    return with_phrases_replaced(lines, whole)


def _strokes_before(phrases: list[Run], end: int) -> list[list[Run]]:
    """The lines of the cell that is drawn just before a step back up, each as its phrases, if they start flush."""
    after, index = phrases[end], end - 1
    while index and abs(phrases[index - 1].base - phrases[index].base) < 1:
        index -= 1
    strokes, left = [phrases[index:end]], phrases[index].x0
    stroke: list[Run] = []
    for run in reversed(phrases[max(index - 60, 0) : index]):
        stroke.insert(0, run)
        step = strokes[0][0].base - run.base
        if run.x0 < left - 1 or run.x1 > after.x0 or not 0.5 * run.size < step < 1.6 * run.size:
            break
        if run.x0 < left + 1:
            if stroke[-1].x1 < strokes[0][-1].x1 - 1 or (len(strokes) > 1 and stroke[-1].x1 > strokes[0][-1].x1 + 1):
                break
            strokes, stroke = [stroke, *strokes], []
    return strokes


def _drawn_rows(lines: list[Line], rules: list[Rect]) -> list[_Row]:
    """A step down stays in the cell, a step to the right opens the next, and any other starts a row."""
    phrases = _in_order(lines)
    rows: list[_Row] = [[[run]] for run in phrases[:1]]
    for last, run in pairwise(phrases):
        row = rows[-1]
        if run.base - last.base > 0.5 * run.size and _is_next_line(run, row, rules):
            row[-1].append(run)
        elif run.x0 < last.x1 - 1 and run.x0 < row[-1][0].x1 - 1:
            rows.append([[run]])
        elif run.y0 < row[-1][0].y1 or any(run.y0 < cell[-1].y1 for cell in row[:-1]):
            row.append([run])
        elif run.y0 > last.y1:
            rows.append([[run]])
        elif len(row) > 1:
            # The row had ended, and the next began under its last cell.
            cell = row[-1]
            row[-1] = [line for line in cell if line.y1 <= run.y0]
            rows.append([cell[len(row[-1]) :], [run]])
        else:
            row.append([run])
    return [part for row in rows for part in _without_overhang(row)]


def _is_next_line(run: Run, row: _Row, rules: list[Rect]) -> bool:
    last = row[-1][-1]
    if run.x_overlap(around(row[-1])) < -0.5 * run.size or (len(row) > 1 and run.x0 < row[-2][0].x1 - 1):
        return False
    top, bottom = last.y, run.y
    return not any(
        top < rule.y0 < bottom and rule.x0 < run.x < rule.x1 and rule.width > last.width + 1 for rule in rules
    )


def _without_overhang(row: _Row) -> list[_Row]:
    """No step back up shows where a row's last cell ends, so its lines under all the others must look like its own."""
    cell = row[-1]
    if len(cell) > 1 < len(row):
        bottom = max(other[-1].y1 for other in row[:-1])
        for index, (above, run) in enumerate(pairwise(cell), 1):
            off = min(abs(run.x0 - above.x0) - run.size, abs(run.x - above.x), abs(run.x1 - above.x1))
            if run.y > bottom and (off > 0.5 * run.size or run.base - above.base > 1.6 * run.size):
                return [[*row[:-1], cell[:index]], [cell[index:]]]
    return [row]


def _are_centred(rows: list[_Row]) -> bool:
    """Whether short cells stand at the middle of tall ones more often than at their top."""
    votes, doubtful = 0, []
    for row in rows:
        short = min(row, key=len)
        for cell in row:
            if len(cell) == len(short):
                continue
            if abs(cell[0].base - short[0].base) < 0.2 * cell[0].size:
                votes -= 1
            elif cell is not row[0] or (_is_level(cell, short) and (len(cell) - len(short)) % 2):
                votes += _is_level(cell, short)
            else:
                # Its first line may be a title, unless the table has no other.
                doubtful.append(_is_level(cell, short))
    return votes > 0 if votes else all(doubtful)


def _is_level(cell: _Lines, other: _Lines) -> bool:
    return abs(cell[0].y + cell[-1].y - other[0].y - other[-1].y) < 0.5 * cell[0].size


def _without_titles(row: _Row, centred: bool) -> _Lines:
    """The row's first cell. Titles are drawn just before it, and look like further lines at its top."""
    cell, rest = row[0], row[1:]
    if len(cell) == 1:
        return cell
    top = min(other[0].y0 for other in rest)
    start = next((index for index, run in enumerate(cell) if run.y1 > top + 0.2 * run.size), len(cell) - 1)
    for index in range(start):
        lines = cell[index:]
        steps = [below.base - above.base for above, below in pairwise(lines)]
        alike = max(steps) - min(steps) < 0.2 * lines[0].size and lines[0].bold == lines[1].bold
        if alike and _is_level(lines, rest[0]) and (centred or abs(cell[start].y0 - top) > 0.2 * lines[0].size):
            return lines
    return cell[start:]


def _lists_values(cell: _Lines) -> bool:
    """Authors type several rows into one row of cells, line under line."""
    if len(cell) == 1:
        return False
    values = words = 0
    for above, text in pairwise(["", *(run.text for run in cell)]):
        if not (is_unfinished(above) or text[0] in "([±"):
            is_value = is_number(text) or is_placeholder(text)
            values, words = values + is_value, words + (not is_value)
    return values > max(1, 2 * words)


def _stand_together(cells: _Row) -> bool:
    """Unlike the end of one column and the start of the next."""
    return all(cell[0].y0 < after[-1].y1 + 2 * after[0].size for cell, after in pairwise(cells))


def _are_columns(row: _Row, *, alone: bool) -> bool:
    """A file that draws column by column seems to have one row, or cells that all have the same many lines."""
    is_even = len(row[0]) > 2 and all(len(cell) == len(row[0]) for cell in row)
    return (is_even or (alone and len(row[0]) > 1)) and not _reads_as_one(row[0])


def _reads_as_one(cell: _Lines) -> bool:
    """Whether most of its lines go on from the one above. Among labels in lower case, a small letter shows nothing."""
    is_lower = reads_on(cell[0].text)
    going_on = [is_unfinished(above.text) or (reads_on(run.text) and not is_lower) for above, run in pairwise(cell)]
    return sum(going_on) >= 0.5 * len(going_on) > 0


def _names_each(cell: _Lines, others: list[_Row]) -> bool:
    """Whether the lines of a cell that reaches beside other rows are their labels, drawn all in one go."""
    if any(run.base - above.base > 2.2 * run.size for above, run in pairwise(cell)):
        return True
    bases = [row[0][0].base for row in others if is_number(row[0][0].text)]
    level = sum(any(abs(run.base - base) < 0.1 * run.size for base in bases) for run in cell[1:])
    return level > 2 or (level == len(cell) - 1 and not (_reads_as_one(cell) or reads_on(cell[1].text)))
