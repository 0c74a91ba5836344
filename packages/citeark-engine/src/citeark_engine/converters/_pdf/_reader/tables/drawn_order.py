"""What the file's order says about cells: most programs draw all of one before the next, row by row."""

from citeark_engine._tables._texts import is_bracketed

from ..shapes import Run
from .lines import Line


def drawn_as_one(above: Run, below: Run) -> bool:
    """Whether `below` is drawn straight after `above`, and as near under it as a wrapped line."""
    near = 0.5 * below.size < below.base - above.base < 2.2 * below.size
    return below.order == above.order + 1 and near and above.x_overlap(below) > -above.size and not below.sideways


def rest_of_rows(lines: list[Line], others: list[Run]) -> list[Run]:
    """Those of `others` that are drawn in one go with the rows and level with them, if most rows have such."""
    rows = [line for line in lines if line.is_data]
    named = sum(not is_bracketed(row.phrases[0].text) for row in rows)  # A line of spreads has no label.
    drawn = {run.order: run for run in others if not run.sideways}
    rest: list[Run] = []
    cut = 0
    for row in rows:
        before = len(rest)
        for phrase in row.phrases:
            for step in (-1, 1):
                order = phrase.order + step
                while (run := drawn.get(order)) and abs(run.base - row.base) < row.size:
                    rest.append(drawn.pop(order))
                    order += step
        cut += len(rest) > before
    return rest if cut > max(2, 0.8 * named) else []
