"""Where a table's structure is stated, in its source or a PDF's tags, its headers come from there.

Values stay those of the page: the source only lends its headers to the cells that it has too.
"""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from attrs import evolve

from citeark_engine._document import UNREADABLE, Cell, TableContent
from citeark_engine._tables._texts import bare

_FIRST_NUMBER = re.compile(r"[0-9]*[.,]?[0-9][0-9.,]*")
_MOST_CELLS = 5000
_LEAST_SHARED = 0.8


def with_stated_headers(table: TableContent, sources: Sequence[TableContent], *, rows: bool = True) -> TableContent:
    """`table`, under the headers of the source that has the same values in the same order, if one does.

    Without `rows`, only doubtful row labels are replaced.
    """
    own = _numbered(table) if sources else []
    same = {id(source): _same_cells(own, _numbered(source)) for source in sources}
    # Two tables may have the same values, as when an appendix repeats one under other names.
    best = max(sources, key=lambda source: (len(same[id(source)]), source.label == table.label), default=None)
    pairs = same[id(best)] if best else {}
    if len(pairs) < max(3, _LEAST_SHARED * len(own)) or not all(map(_is_legible, pairs.values())):
        return table

    def adopt(cell: Cell) -> Cell:
        if (stated := pairs.get(cell.position)) is None:
            return evolve(cell, is_doubtful=True) if _FIRST_NUMBER.search(cell.text) else cell
        if stated.is_doubtful and not cell.is_doubtful:
            return cell
        row = stated.row if stated.row and (rows or cell.is_doubtful) else cell.row
        return evolve(
            cell,
            row=row,
            column=stated.column or cell.column,
            is_doubtful=cell.is_doubtful and (stated.is_doubtful or not stated.column),
        )

    return evolve(table, cells=tuple(map(adopt, table.cells)))


def _numbered(table: TableContent) -> list[tuple[str, Cell]]:
    numbers = ((_FIRST_NUMBER.search(bare(cell.text)), cell) for cell in table.cells[:_MOST_CELLS])
    return [(number[0], cell) for number, cell in numbers if number]


def _same_cells(own: list[tuple[str, Cell]], source: list[tuple[str, Cell]]) -> dict[tuple[int, int], Cell]:
    """The source's cell for each position. A value that agrees by chance lies in the wrong column."""
    keys, source_keys = [key for key, _ in own], [key for key, _ in source]
    if (Counter(keys) & Counter(source_keys)).total() < _LEAST_SHARED * len(own):
        return {}
    blocks = SequenceMatcher(None, keys, source_keys, autojunk=len(own) > 1000).get_matching_blocks()
    pairs = [(own[a + step][1], source[b + step][1]) for a, b, size in blocks for step in range(size)]
    votes = Counter((cell.position[1], stated.position[1]) for cell, stated in pairs)
    columns = dict(pair for pair, _ in reversed(votes.most_common()))
    return {cell.position: stated for cell, stated in pairs if columns[cell.position[1]] == stated.position[1]}


def _is_legible(cell: Cell) -> bool:
    return not any(UNREADABLE in header or "??" in header for header in (*cell.row, *cell.column))
