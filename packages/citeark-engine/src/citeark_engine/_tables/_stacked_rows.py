"""Authors type several rows into one row of cells, line under line, which markup then gives as one."""

from collections.abc import Sequence

from attrs import evolve

from citeark_engine._tables._matrix import SourceCell
from citeark_engine._tables._texts import is_bracketed, is_number, is_placeholder, is_unfinished, reads_on


def unstacked(row: Sequence[SourceCell], lines: Sequence[Sequence[str]]) -> list[list[SourceCell]]:
    """The rows that a row shows, given each cell's lines. Where they cannot be lined up, its values are in doubt."""
    stacks = {len(texts) for texts in lines if _lists_values(texts)}
    labels = next((texts for texts in lines if len(texts) > 1), ())
    if not stacks or _lists_values(labels) or any(map(reads_on, labels[1:])) != reads_on(labels[0]):
        return [list(row)]
    height = max(stacks)
    # The first line of the labels may be their title, and a test may stand beside them all.
    titles = len(labels) - height
    is_even = all(len(texts) in (0, 1, height) or texts is labels for texts in lines)
    if titles not in (0, 1) or not is_even or any(cell.rows > 1 for cell in row):
        return [[evolve(cell, is_doubtful=True) for cell in row]]
    rows: list[list[SourceCell]] = [[] for _ in range(height)]
    for cell, texts in zip(row, lines, strict=True):
        if len(texts) < 2:
            rows[0].append(evolve(cell, rows=height))
            continue
        for own, text in zip(rows, texts[-height:], strict=True):
            own.append(evolve(cell, text=f"{labels[0]} {text}" if len(texts) > height else text))
    return rows


def _lists_values(texts: Sequence[str]) -> bool:
    """Unlike a value with its spread on the next line."""
    is_each_whole = not any(is_bracketed(text) or is_unfinished(text) or text[0] == "±" for text in texts)
    return len(texts) > 1 and is_each_whole and all(is_number(text) or is_placeholder(text) for text in texts)
