"""Where on a sheet there may be tables: between rules of one width, and where rows of cells line up."""

from itertools import combinations, islice, pairwise, takewhile

from citeark_engine._tables._texts import is_bracketed, is_number, reads_on, starts_sub_caption

from ..captions import Caption
from ..prose import Body
from ..shapes import Rect, Run, Sheet, around, by_baseline, median
from .drawn_order import rest_of_rows
from .lines import Line, line_of
from .stacks import rule_stacks

_WIDEST_GAP = 2.6
"""Between two lines of one table, in multiples of their size."""


class Region(Rect):
    def __init__(self, box: Rect, runs: list[Run], lines: list[Line], *, ruled: bool) -> None:
        super().__init__(box.x0, box.y0, box.x1, box.y1)
        self.runs, self.lines, self.ruled = runs, lines, ruled


class RegionFinder:
    def __init__(self, sheet: Sheet, captions: list[Caption], body: Body) -> None:
        self._sheet, self._body, self._uprights = sheet, body, sheet.drawings.uprights
        self._captions = captions
        spoken_for = {run for caption in captions for run in caption.runs}
        self._free = [run for run in sheet.runs if run not in spoken_for]
        self._found: list[Region] = []
        self._lines: dict[tuple[Run, ...], Line] = {}

    def find(self) -> list[Region]:
        numbers = len(list(islice((run for run in self._free if not run.prose and is_number(run.text)), 2)))
        if numbers or any(caption.of_table for caption in self._captions) or self._sheet.drawings.rules:
            self._find_ruled()
        if numbers > 1 or any(caption.of_table for caption in self._captions):
            self._find_aligned()
        return sorted(self._found, key=self._place)

    def _place(self, region: Region) -> tuple[float, ...]:
        """In reading order: down the left column and then the right one, as far as a table across both."""
        gutter = self._sheet.gutter or self._sheet.frame.x1
        wide = sum(other.x0 < gutter < other.x1 and other.y0 <= region.y0 for other in self._found)
        return wide, region.x0 > gutter, round(region.y0 / 6), region.x0

    def _line(self, row: list[Run]) -> Line:
        key = tuple(row)
        if (line := self._lines.get(key)) is None:
            line = self._lines[key] = line_of(row, self._uprights)
        return line

    def _keep(self, region: Region) -> None:
        """Rules and shading may frame only some of a table's columns, but its rows are still drawn from end to end."""
        others = self._free_without(region)
        rest = rest_of_rows(region.lines, others)
        # Some programs draw a page line by line, across its columns.
        if any(not run.prose for run in rest) and not self._has_two_captions(box := around([region, *rest])):
            region = self._region(box, ruled=region.ruled)
            others = self._free_without(region)
        self._found.append(region)
        self._free = others

    def _free_without(self, region: Region) -> list[Run]:
        taken = set(region.runs)
        return [run for run in self._free if run not in taken]

    def _has_two_captions(self, box: Rect) -> bool:
        near = (caption for caption in self._captions if caption.of_table and caption.touches(box, 25))
        return any(one.y_overlap(other) > 0 for one, other in combinations(near, 2))

    def _region(self, box: Rect, *, ruled: bool) -> Region:
        left, top, right, bottom = 2 * box.x0, 2 * box.y0, 2 * box.x1, 2 * box.y1
        runs = [run for run in self._free if top <= run.y0 + run.y1 <= bottom and left <= run.x0 + run.x1 <= right]
        return Region(box, runs, [self._line(row) for row in by_baseline(runs)], ruled=ruled)

    def _find_ruled(self) -> None:
        for stack in rule_stacks(self._sheet):
            for box in self._ruled_boxes(stack):
                # Of two tables side by side, one may be a little too wide for its place.
                if not any(box.y_overlap(other) > 3 and box.x_overlap(other) > 20 for other in self._found):
                    self._keep(self._region(self._extend(box), ruled=True))

    def _ruled_boxes(self, stack: list[Rect]) -> list[Rect]:
        """Stretches of the stack in which every band between two rules can be part of a table."""
        stretches: list[list[tuple[Rect, list[Line]]]] = [[]]
        between = [Rect(min(a.x0, b.x0) - 2, a.y0, max(a.x1, b.x1) + 2, b.y0) for a, b in pairwise(stack)]
        contents = [self._band_lines(band) for band in between]
        for band, lines, after in zip(between, contents, [*contents[1:], None], strict=True):
            has_data = any(line.is_data for _, held in stretches[-1] for line in held)
            if lines is None or (not lines and not self._is_empty_row(band, after, has_data)):
                stretches.append([])
            elif lines:
                stretches[-1].append((band, lines))
        boxes = []
        for bands in stretches:
            cells = [index for index, (_, lines) in enumerate(bands) if _band_has_cells(lines)]
            if cells:
                first = cells[0]
                while first and _is_heading_band(*bands[first - 1]):
                    first -= 1
                boxes.append(around(band for band, _ in bands[first : cells[-1] + 1]))
            elif bands and any(c.of_table and c.touches(around(band for band, _ in bands), 25) for c in self._captions):
                boxes.append(around(band for band, _ in bands))
        return boxes

    def _is_empty_row(self, band: Rect, after: list[Line] | None, has_data: bool) -> bool:
        """Whether a band with no text lies within a table. Another table under it would start with a header."""
        if band.height <= (7 if has_data and not (after and after[0].is_data) else 20):
            return True
        inner = (wall for wall in self._uprights if band.x0 + 7 < wall.x0 < band.x1 - 7)
        return band.height < 40 and any(wall.y_overlap(band) > 0.8 * band.height for wall in inner)

    def _band_lines(self, band: Rect) -> list[Line] | None:
        """The lines between two rules, or None if they are not a table's."""
        if any(caption.touches(band, -2) for caption in self._captions):
            return None
        top, bottom = 2 * band.y0, 2 * band.y1
        runs = [run for run in self._free if top < run.y0 + run.y1 < bottom and run.x_overlap(band) > 3]
        # A short caption at the margin need not reach as far as a narrow table in the middle.
        between = [c for c in self._captions if band.y0 < c.y0 < c.y1 < band.y1 and not self._sheet.parts(c, band)]
        if any(all(run.y_overlap(caption) < 0 for run in runs) for caption in between):
            return None
        if any(run.prose and run.x_overlap(band) < run.width - 15 for run in runs):
            return None
        if self._count_text_lines(band, runs) > 5:
            return None
        sentences = 0
        rows = by_baseline(runs)
        for row in rows:
            full = row[0].x0 < band.x0 + 25 and row[-1].x1 > band.x0 + 0.8 * band.width
            # The rules of a page's head and foot may be much wider than its text.
            full = full or (len(row) == 1 and self._is_text_line(row[0]))
            sentences = sentences + 1 if full and all(run.prose for run in row) else 0
            if sentences > 2 or (sentences == 2 and row[0].size > 0.97 * self._body.size and len(rows) > 2):
                return None
        lines = [self._line(row) for row in rows]
        edges = [band.y0, *(line.y for line in lines), band.y1]
        if lines and max(below - above for above, below in pairwise(edges)) > 9 * self._body.size:
            return None
        return lines

    def _extend(self, box: Rect) -> Rect:
        """Take in a header above the first rule, and rows below the last, as where a page cuts the table."""
        walls = [
            upright for upright in self._uprights if box.touches(upright, 1) and box.x0 + 5 < upright.x0 < box.x1 - 5
        ]
        top = box.y0
        if walls and not any(caption.touches(around(walls), -2) for caption in self._captions):
            box = around([box, *walls])
        near = [run for run in self._free if run.x_overlap(box) > 3]
        rows = by_baseline(near)
        inside = self._region(box, ruled=True).lines
        below = self._follow([row for row in rows if row[0].y > box.y1], box, box, up=False, first_gap=1.3)
        is_row = any(line.is_data or (line.numbers and _fills(line, inside)) for line in below)
        if any(line.is_data for line in inside) and not is_row:
            below = []
        # Rows that open the frame have their header outside it, and their cells' padding between.
        reach = max(1.0 if inside and not inside[0].is_data else 2.0, _spacing(inside + below))
        above = self._follow([row for row in rows if row[0].y < box.y0][::-1], box, box, up=True, first_gap=reach)
        headed = inside and not inside[0].is_data and any(line.is_data for line in inside + below)
        if headed and not any(line.is_data for line in above):
            if any(starts_sub_caption(line.phrases[0].text) and line.width > 4 * line.size for line in above[1:]):
                above = []
            elif not (above and self._is_under_caption(around([box, *above]))):
                above = above[:1] if above and _spans_header(above[0], inside, box, is_open=box.y0 < top - 5) else []
        box = around([box, *above, *inside, *below])
        return around([box, *self._labels_beside(box, inside + below)])

    def _labels_beside(self, box: Rect, lines: list[Line]) -> list[Run]:
        """Rules may frame only the values, and leave the rows' labels outside."""
        rows = [line for line in lines if line.is_data]
        if not rows or not all(is_number(line.phrases[0].text) for line in rows):
            return []
        strip = Rect(self._sheet.frame.x0, box.y0, box.x0, box.y1)
        left = [run for run in self._free if strip.holds(run) and not self._sheet.parts(run, box)]
        labels = [run for run in left if any(abs(run.base - line.base) < 1 for line in rows)]
        if len(labels) != len(rows) or len(left) > len(lines) or any(r.prose or is_number(r.text) for r in labels):
            return []
        return left if box.x0 - around(labels).x1 < 3 * labels[0].size else []

    def _is_under_caption(self, box: Rect) -> bool:
        reach = max(25, 1.5 * self._body.pitch)
        return any(c.of_table and c.x_overlap(box) > 0 and 0 < box.y0 - c.y1 < reach for c in self._captions)

    def _follow(self, rows: list[list[Run]], start: Rect, lane: Rect, *, up: bool, first_gap: float) -> list[Line]:
        """The rows that carry on a table from `start`. A lone phrase counts only if more cells come after it."""
        kept: list[Line] = []
        pending: list[Line] = []
        last, reach = start, first_gap
        for row in rows:
            line = self._line(row)
            step = Rect(min(line.x0, start.x0), min(line.y, last.y1), max(line.x1, start.x1), max(line.y, last.y0))
            blocked = any(step.touches(other, -1) for other in (*self._captions, *self._found))
            outside = line.x0 < lane.x0 - 8 or line.x1 > lane.x1 + 8
            # Within a ruled table's width, sentences that start well inside it are a cell's.
            in_cell = (
                lane is start and row[-1].x0 > start.x0 + 0.15 * start.width and (len(row) == 1 or not row[0].prose)
            )
            in_cell = in_cell or self._is_in_stub(line, kept)
            if blocked or outside or -line.y_overlap(last) > reach * line.size:
                break
            is_sentence = not in_cell and self._is_sentence(row, line) and not (kept and _is_like(line, kept[-1]))
            if is_sentence or (not up and _is_heading(line, last)):
                break
            pending.append(line)
            wrapped = bool(kept) and len(pending) == 1 and not up and _wraps(line, last, kept)
            if _has_cells(line) or wrapped or (up and not line.is_data and _is_spanner(line, start)):
                if line.is_data and not _lines_up(line, [other for other in kept if other.is_data]):
                    break
                kept += pending
                pending = []
            elif len(pending) > 4:
                break
            last, reach = line, _WIDEST_GAP
        return kept

    def _is_in_stub(self, line: Line, kept: list[Line]) -> bool:
        """Whether it is a long row label in small print, which ends before the values of the rows above."""
        row = next((other for other in reversed(kept) if other.is_data), None)
        if row is None or line.size > 0.97 * self._body.size or abs(line.size - row.size) > 0.3:
            return False
        return line.x1 < next(phrase.x0 for phrase in row.phrases if is_number(phrase.text))

    def _is_sentence(self, row: list[Run], line: Line) -> bool:
        sentences = [run for run in row if run.prose]
        full = any(run.width > 0.92 * self._body.width and run.size > 0.97 * self._body.size for run in sentences)
        return full or (bool(sentences) and not line.numbers and len(row) < 3)

    def _find_aligned(self) -> None:
        candidates = [region for lane in self._lanes() for region in self._aligned_in(lane)]
        candidates = [
            region for region in candidates if not self._takes_in_text(region) and not _is_sub_captions(region)
        ]
        own = [region for lane in self._lanes_by_order() for region in self._aligned_in(lane) if region.touches(lane)]
        for region in own + sorted(candidates, key=lambda region: -len(region.runs)):
            over = [c for c in self._captions if c.of_table and c.x_overlap(region) > 0 and c.y_overlap(region) > -30]
            shared = any(a.x_overlap(b) < 0 < a.y_overlap(b) for a, b in pairwise(over))
            if not shared and not any(region.touches(other, -1) for other in self._found):
                self._keep(region)

    def _takes_in_text(self, region: Region) -> bool:
        """Whether it reaches over the gutter to the other column's running text or table, or to a figure's labels."""
        gutter = self._sheet.gutter
        if gutter is None or not region.x0 < gutter < region.x1:
            return False
        level = any(line.x0 < gutter < line.x1 for line in region.lines)
        if not level and any(c.of_table and not c.x0 < gutter < c.x1 and c.touches(region, 30) for c in self._captions):
            return True
        return self._count_text_lines(region, region.runs) > 1 or _is_drawn_in_halves(region, gutter)

    def _count_text_lines(self, box: Rect, runs: list[Run]) -> int:
        """How many are full lines of one column of running text, if the box reaches over both columns."""
        gutter = self._sheet.gutter
        if gutter is None or not box.x0 < gutter < box.x1:
            return 0
        return sum(not run.x0 < gutter < run.x1 and self._is_text_line(run) for run in runs)

    def _is_text_line(self, run: Run) -> bool:
        return abs(run.width - self._body.width) < 0.06 * self._body.width and run.size > 0.97 * self._body.size

    def _lanes(self) -> list[Rect]:
        """The whole width, each column of text, and each side of two captions that stand side by side."""
        frame = self._sheet.frame
        cuts = [] if self._sheet.gutter is None else [self._sheet.gutter]
        for left in self._captions:
            for right in self._captions:
                if left.x1 < right.x0 and left.y_overlap(right) > 0:
                    cuts += [(left.x1 + right.x0) / 2, right.x0 - 4]
        sides = [(frame.x0, frame.x1), *((frame.x0, cut) for cut in cuts), *((cut, frame.x1) for cut in cuts)]
        return [Rect(x0, frame.y0, x1, frame.y1) for x0, x1 in sides]

    def _lanes_by_order(self) -> list[Rect]:
        """What the file draws with a caption that stands beside another or beside running text, as in a minipage."""
        drawn = [(c, self._drawn_with(c, step)) for c in self._captions if c.of_table for step in (1, -1)]
        floats = [(caption, around(runs)) for caption, runs in drawn if runs and around(runs).x_overlap(caption) > 0]
        lanes = []
        for caption, lane in floats:
            both = around([lane, caption])
            beside = [box for box in (*self._captions, *(box for _, box in floats)) if box.y_overlap(both) > 0]
            beside += [run for run in self._free if run.prose and run.y_overlap(caption) > 0]
            if any(other.x_overlap(both) < 0 and not self._sheet.parts(other, both) for other in beside):
                lanes.append(lane)
        return lanes

    def _drawn_with(self, caption: Caption, step: int) -> list[Run]:
        """The cells that follow the caption in the file and down the page; or with `step` -1, that lead up to it."""
        free = {run.order: run for run in self._free}
        runs = [caption.runs[-1 if step > 0 else 0]]
        while (run := free.get(runs[-1].order + step)) and not run.prose:
            if not -2.5 * run.size < step * (run.y - runs[-1].y) < 5 * run.size:
                break
            runs.append(run)
        return [run for row in by_baseline(runs[1:]) if len(row) > 1 for run in row]

    def _aligned_in(self, lane: Rect) -> list[Region]:
        rows = by_baseline(run for run in self._free if run.x_overlap(lane) > 3 and not run.sideways)
        regions: list[Region] = []
        floor = 0
        for index, row in enumerate(rows):
            if index < floor or (len(row) < 3 and all(run.prose for run in row)):
                continue
            seed = self._line(row)
            if not _has_cells(seed) or self._is_sentence(row, seed) or seed.x_overlap(lane) < seed.width - 8:
                continue
            below = self._follow(rows[index + 1 :], seed, lane, up=False, first_gap=_WIDEST_GAP)
            lines = [seed, *below]
            for above in rows[floor:index][:-5:-1]:
                line = self._line(above)
                if lines[0].y0 - line.y1 > 1.2 * line.size or any(
                    c.touches(around([line, seed]), -1) for c in self._captions
                ):
                    break
                beside = line.y_overlap(lines[0]) > 0 and not line.phrases[0].prose
                titles = seed.is_data and len(lines) == 1 + len(below) and line.width < 0.6 * seed.width
                if not (beside or titles or _is_spanner(line, around(lines))):
                    break
                lines.insert(0, line)
            floor = index + 1 + len(below)
            box = around(lines)
            turned = [
                run for run in self._free if run.sideways and run.y_overlap(box) > 0 and run.touches(box, 4 * run.size)
            ]
            box = around([box, *turned])
            regions.append(self._region(Rect(box.x0 - 1, box.y0, box.x1 + 1, box.y1), ruled=False))
        return regions


def _is_drawn_in_halves(region: Region, gutter: float) -> bool:
    """Whether the file draws its left half row by row, and only then its right half."""
    runs = sorted(region.runs, key=lambda run: run.order)
    left = list(takewhile(lambda run: run.x1 < gutter, runs))
    halves = left, runs[len(left) :]
    steps = (sum(a.base == b.base for a, b in pairwise(half)) for half in halves)
    return all(run.x0 > gutter for run in halves[1]) and min(steps) > 2


def _is_sub_captions(region: Region) -> bool:
    """Those of sub-tables side by side line up like cells."""
    titles = [phrase.text for line in region.lines[:1] for phrase in line.phrases]
    return all(starts_sub_caption(text) and len(text) > 4 for text in titles) and not any(
        line.is_data for line in region.lines
    )


def _band_has_cells(lines: list[Line]) -> bool:
    """Cells that are centred in their row need not share a baseline."""
    return any(map(_has_cells, lines)) or any(a.x_overlap(b) < 0 < a.y_overlap(b) for a, b in pairwise(lines))


def _is_heading_band(band: Rect, lines: list[Line]) -> bool:
    tight = band.height < (1.5 * len(lines) + 1.5) * lines[0].size
    return tight and (len(lines) == 1 or (len(lines) < 4 and not any(line.phrases[0].prose for line in lines)))


def _has_cells(line: Line) -> bool:
    last = line.phrases[-1].text
    equation = is_bracketed(last) and last[1:-1].isdigit() and line.numbers == 1 and "=" in line.phrases[0].text
    return len(line.phrases) > 1 and not equation


def _is_spanner(line: Line, below: Rect) -> bool:
    """A lone header over some of the columns."""
    sentence = line.phrases[0].prose and not line.phrases[0].bold
    return line.x0 > below.x0 + 2 * line.size and line.x1 < below.x1 + line.size and not sentence


def _fills(line: Line, rows: list[Line]) -> bool:
    """Whether it has as many cells as the widest of the rows."""
    return len(line.phrases) >= max((len(row.phrases) for row in rows), default=0) > 2


def _spacing(lines: list[Line]) -> float:
    """The usual room between two lines, in multiples of their size."""
    return min(median(((below.y0 - above.y1) / below.size for above, below in pairwise(lines)), 0), _WIDEST_GAP)


def _spans_header(line: Line, inside: list[Line], box: Rect, *, is_open: bool) -> bool:
    """Whether a line just over a table names groups of the columns, or is a title like a later one.

    `is_open` says that no rule closes the header from above.
    """
    header = max(takewhile(lambda other: not other.is_data, inside[:2]), key=lambda other: len(other.phrases))
    close = box.y0 - line.y1 < 0.8 * line.size and abs(line.size - header.size) < 0.3
    titled = len(line.phrases) == 1 and any(len(other.phrases) == 1 and abs(other.x - line.x) < 2 for other in inside)
    grouped = titled or (not is_open) < len(line.phrases) <= len(header.phrases) / 2
    return (
        close
        and grouped
        and line.x0 > inside[0].x0 + line.size
        and not any((phrase.prose and not titled) or reads_on(phrase.text) for phrase in line.phrases)
    )


def _is_like(line: Line, row: Line) -> bool:
    """Whether it is the next row, however long its label: it starts where that does, and has values in its columns."""
    if min(line.numbers, row.numbers) < 2 or abs(line.x0 - row.x0) > 1:
        return False
    return all(any(own.x_overlap(other) > 0 for other in row.phrases[1:]) for own in line.phrases[1:])


def _is_heading(line: Line, last: Rect) -> bool:
    """A section's number and its title look like two cells."""
    numbered = len(line.phrases) == 2 and is_number(line.phrases[0].text) and line.words == 1
    return numbered and line.y0 - last.y1 > 0.8 * line.size and line.phrases[1].x0 - line.phrases[0].x1 < 2 * line.size


def _wraps(line: Line, last: Rect, kept: list[Line]) -> bool:
    """Whether a lone phrase is the next line of a cell in the last row."""
    row = next((other for other in reversed(kept) if len(other.phrases) > 1), kept[-1])
    under = [phrase for phrase in row.phrases if phrase.x_overlap(line) > 0]
    close = line.y0 - last.y1 < 0.4 * line.size and abs(line.size - row.size) < 0.3
    # A label's last line is drawn before the row's values, and a note after them.
    is_label = reads_on(line.phrases[0].text) or row.phrases[0].order < line.phrases[0].order < row.phrases[-1].order
    return close and len(under) == 1 and (under[0] is not row.phrases[0] or is_label)


def _lines_up(line: Line, others: list[Line]) -> bool:
    """Whether a gap between its phrases is also a gap in one of the last rows, with text on both sides."""
    gaps = [(a.x1, b.x0) for other in others[-6:] for a, b in pairwise(other.phrases)]
    own = [(a.x1, b.x0) for a, b in pairwise(line.phrases)]
    return not gaps or any(min(x1, b) > max(x0, a) for x0, x1 in own for a, b in gaps)
