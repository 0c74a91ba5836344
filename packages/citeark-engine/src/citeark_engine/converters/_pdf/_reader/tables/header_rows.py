"""A header's rows as its source had them, from the file's order: cell after cell, and row after row.

A cell that spans rows is drawn with the first of them, wherever it is printed.
"""

from itertools import pairwise, takewhile

from ..shapes import Rect, Run, around, by_baseline, joined
from .cells import Cell, as_phrase
from .drawn_order import drawn_as_one


def drawn_rows(lines: list[list[Run]], rules: list[Rect]) -> list[list[Run]]:
    """The rows with their wrapped cells whole, or the lines as they are if the file draws them in another way."""
    if len(lines) < 2:
        return lines
    rest = sorted((phrase for line in lines for phrase in line), key=lambda phrase: phrase.order)
    rows: list[list[Run]] = []
    while rest:
        count = _justified_length(rest, rules) or _cell_length(rest, rows[-1] if rows else [], rules)
        cell, rest = as_phrase([joined(line) for line in by_baseline(rest[:count])]), rest[count:]
        if rows and _is_beside(cell, rows[-1][-1], rest):
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return rows if all(_is_under(row, above) for above, row in pairwise(rows)) else lines


def _is_beside(cell: Run, before: Run, later: list[Run]) -> bool:
    """Whether it is the row's next cell. One that stands lower spans rows, and so has no header under it."""
    is_lower = cell.y0 > before.y1 and any(other.x_overlap(cell) > 0 for other in later)
    return cell.x0 > before.x1 - 1 and not is_lower


def _justified_length(phrases: list[Run], rules: list[Rect]) -> int:
    """A justified cell's lines come in pieces. They fill one box, from whose foot the drawing goes back up."""
    count = next((i for i, (a, b) in enumerate(pairwise(phrases), 1) if b.base < a.base - 0.5 * a.size), 0)
    lines = by_baseline(phrases[:count])
    if len(lines) < 2 or len(lines[0]) < 2:
        return 0
    box, first = around(phrases[:count]), phrases[0]
    is_block = all(abs(line[0].x0 - first.x0) < 0.5 for line in lines) and box.x1 < lines[0][-1].x1 + 0.5
    is_ruled = any(first.y < rule.y0 < lines[-1][0].y and rule.x_overlap(box) > 0 for rule in rules)
    return count if is_block and not is_ruled and phrases[count].x0 > box.x1 else 0


def _cell_length(phrases: list[Run], row: list[Run], rules: list[Rect]) -> int:
    """How many of the first phrases are one cell."""
    count = 1 + len(list(takewhile(lambda pair: _is_next_line(*pair, rules), pairwise(phrases))))
    while count > 1:
        box, last = around(phrases[:count]), phrases[count - 1]
        stop = next((i for i in range(count, len(phrases)) if phrases[i].x0 < box.x1 - 1), len(phrases))
        ends_row = count == len(phrases) or phrases[count].x1 < box.x0
        goes_up = any(other.base < last.base - 0.2 * last.size for other in phrases[count:stop])
        as_tall = any(isinstance(cell, Cell) and cell.y1 > last.base and cell.x1 < box.x0 for cell in row)
        # Otherwise the last line may be the first header under a spanning one that is set to the left.
        if ends_row or goes_up or as_tall or abs(box.x - last.x) < 0.5 < last.x0 - box.x0:
            break
        count -= 1
    return count


def _is_next_line(above: Run, below: Run, rules: list[Rect]) -> bool:
    off = min(abs(above.x - below.x), abs(above.x1 - below.x1), abs(above.x0 - below.x0) - below.size)
    is_ruled = any(above.y < rule.y0 < below.y and rule.x0 < below.x < rule.x1 for rule in rules)
    return drawn_as_one(above, below) and off < 0.5 * below.size and not is_ruled


def _is_under(row: list[Run], above: list[Run]) -> bool:
    top = min(cell.base for cell in above)
    return all(
        cell.base > top + 0.5 * cell.size and all(cell.y0 > other.y for other in above if other.x_overlap(cell) > 0)
        for cell in row
    )
