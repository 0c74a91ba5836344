"""A Word table's grid has a column for every edge of every row, so edges that miss each other leave slivers."""

from xml.etree.ElementTree import Element

from citeark_engine.converters._word.styles import outermost

_MOST_COLUMNS = 128
"""Twice as many as Word lets a row have cells."""
_STRAY_TWIPS = 120
"""A row that starts no further in than a cell's margin is not indented."""


def drop_slivers(table: Element, w: str) -> None:
    """Otherwise a value would span the end of its neighbour's header, and be read under it."""
    texts = [column.get(f"{w}w", "") for column in table.iterfind(f"{w}tblGrid/{w}gridCol")]
    if len(texts) > _MOST_COLUMNS or not all(text.isdecimal() and len(text) < 7 for text in texts):
        return
    widths = list(map(int, texts))
    rows = [_spans(row, w, len(widths)) for row in outermost(table, "tr")]
    # Cells with the same place behave alike, however many rows have them.
    places = {
        (start, end, mark is not None and mark.tag == f"{w}gridBefore") for row in rows for mark, start, end in row
    }
    alone = {start for start, end, is_skipped in places if end == start + 1 and not is_skipped}
    dropped: set[int] = set()
    for column in sorted(set(range(len(widths))) - alone, key=widths.__getitem__):
        over = [(sum(widths[start:end]), is_skipped) for start, end, is_skipped in places if start <= column < end]
        if all(width > 2 * widths[column] or (is_skipped and width <= _STRAY_TWIPS) for width, is_skipped in over):
            dropped.add(column)
            widths[column] = 0
    for mark, start, end in (span for row in rows for span in row) if dropped else ():
        if mark is not None and not dropped.isdisjoint(range(start, end)):
            mark.set(f"{w}val", str(len(set(range(start, end)) - dropped)))


def _spans(row: Element, w: str, width: int) -> list[tuple[Element | None, int, int]]:
    """What the row skips and each of its cells: the element that gives its span, and its first and end column."""
    marks = [cell.find(f"{w}tcPr/{w}gridSpan") for cell in outermost(row, "tc")]
    spans, start = [], 0
    for mark in (*row.iterfind(f"{w}trPr/{w}gridBefore"), *marks):
        count = "1" if mark is None else mark.get(f"{w}val", "")
        end = min(start + (int(count) if count.isdecimal() and len(count) < 7 else 1), max(width, start + 1))
        spans.append((mark, start, end))
        start = end
    return spans
