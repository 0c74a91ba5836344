"""Tells tables from other things that line up: plots, listings, formulas and lists of contents."""

import re

from citeark_engine._tables._texts import is_number, is_plain_number, is_row_like

from ..captions import Caption
from ..shapes import UNREADABLE, Rect, Sheet
from ..text import plain
from .columns import Column
from .grid import Grid
from .regions import Region

_RELATION = re.compile(r"[=∈]|\S ?[≤≥]").search
_LEADER = re.compile(r"(?:\. ?){8}").search


def is_plot(region: Region, sheet: Sheet, captions: list[Caption]) -> bool:
    """A plot's frame and grid lines look like rules, and its ticks like cells."""
    art = [
        a
        for a in sheet.drawings.art
        if region.touches(a, 0 if region.ruled else 8) and a.width < 1.5 * region.width + 100
    ]
    # The shading of all of a table's rows may be one shape.
    if region.ruled and len(art) == 1 and sum(line.is_data and len(line.phrases) > 2 for line in region.lines) > 8:
        return False
    drawn = any(min(a.width, a.height) > 25 for a in art) or len(art) > 3 * len(region.runs)
    close = any(c.of_table and c.certain and c.touches(region, 22) for c in captions)
    return drawn and not (close and sum(len(line.phrases) > 1 for line in region.lines) > 1)


def by_figure(region: Region, captions: list[Caption], sheet: Sheet) -> bool:
    """Whether the region lies where a figure's caption says that the figure is."""
    for caption in captions:
        if not caption.of_table and caption.x_overlap(region) > -100 and not sheet.parts(caption, region):
            between = Rect(region.x0, min(caption.y1, region.y1), region.x1, max(caption.y0, region.y0))
            lines = sum(
                run.prose and between.y0 < run.y < between.y1 and run.x_overlap(region) > 0 for run in sheet.runs
            )
            if lines < 2 and (caption.y > region.y or between.height < 40):
                return True
    return False


def _holds_measures(column: Column) -> bool:
    """Whether it has so many decimals that the columns of words beside it only describe their rows."""
    return sum("." in text[:-1] and is_number(text) for text in column.texts) > 4


def _numbers_its_columns(grid: Grid) -> bool:
    """Whether its rows have names, and its columns each a number of their own, as models and years do."""
    headers = [tuple(header) for index, header in enumerate(grid.headers) if index not in grid.labels]
    names = sum(sum(map(str.isalpha, "".join(row.labels.values()))) > 2 for row in grid.rows)
    first = [" ".join(header) for header in grid.headers]
    if is_row_like(first, ["".join(column.texts[:1]) for column in grid.columns]):
        return False
    return all(headers) and len(set(headers)) == len(headers) > 1 and names > max(2, len(grid.rows) / 2)


def stands_alone(region: Region, grids: list[Grid], *, least: int) -> bool:
    """With no caption, only a header of words over rows of numbers is a table; code and formulas also line up."""
    data = [line for line in region.lines if line.is_data]
    grid = grids[0]
    words = [word for run in region.runs for word in run.words]
    code = sum(word.font.mono or (len(word.text) == 1 and word.text.isalpha()) for word in words) > 0.45 * len(words)
    formula = sum(any(_RELATION(phrase.text) for phrase in line.phrases) for line in region.lines) > 0.5 * len(data)
    texts = [plain(runs) for row in grid.rows for runs in row.cells.values()]
    filled = len(texts) > 0.5 * len(grid.rows) * (len(grid.columns) - len(grid.labels))
    # The items of a list, as of references, are numbered with a full stop.
    numeric = sum(is_number(text) and text[-1] != "." for text in texts) > 0.4 * len(texts)
    is_measured = any(map(_holds_measures, grid.columns))
    numeric = numeric or is_measured
    formula = formula and not (is_measured and region.ruled)
    named = sum(any(map(str.isalpha, "".join(header))) for header in grid.headers) >= 0.5 * len(grid.headers)
    mathematical = sum(word.font.math for word in words) > 0.25 * len(words)
    formula = formula or (
        mathematical and sum(map(is_plain_number, texts)) < 0.6 * len(texts) and "±" not in "".join(texts)
    )
    if region.ruled and least == 1:
        legible = sum(UNREADABLE in text for text in texts) < 0.5 * len(texts)
        return not code and legible and len(grid.rows) >= 1 + (not data)
    if any(_LEADER(run.text) for run in region.runs):
        return False
    if region.ruled:
        return (
            len(data) >= least
            and numeric
            and filled
            and not code
            and not formula
            and (named or _numbers_its_columns(grid))
        )
    wide = sum(column.numeric for column in grid.columns) > 1 or len(data) > 4
    sentences = any(run.prose or "://" in run.text for run in region.runs)
    # The first item of a numbered list is no header.
    named = named and not (len(grid.columns) == 2 and is_number(" ".join(grid.headers[0])))
    return len(data) > least and wide and not sentences and named and numeric and filled and not formula and not code
