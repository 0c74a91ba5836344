"""Tables that are typed with tabs, line under line."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

from attrs import evolve

from citeark_engine._document import TableContent
from citeark_engine._tables import SourceCell, is_number, label_grid
from citeark_engine._tables._texts import is_row_like
from citeark_engine.converters._assemble import table_label
from citeark_engine.converters._html import lines_in, text_of
from citeark_engine.converters._text import one_line

_LONGEST_TITLE = 60
_PAGE = re.compile(r"S?([0-9]{1,3})(?:[–-][0-9]{1,3})?|[ivx]+")
_OVER_CONTENTS = re.compile(r"(?i)(?:\w+ ){0,3}contents:?|pages?")
_RULE = re.compile(r"[\s_=—–-]{5,}")


def with_tabbed_tables(root: Element) -> Iterator[Element | TableContent]:
    """The children of `root`, but a table in place of those that make one."""
    children = list(root)
    tabbed = list(map(_has_columns, children))
    # A group's title, a rule or a wrapped label has no tab.
    within = [
        own or (0 < i < len(children) - 1 and tabbed[i - 1] and tabbed[i + 1] and _may_be_title(children[i]))
        for i, own in enumerate(tabbed)
    ]
    before: Element | None = None
    for is_tabbed, pairs in groupby(zip(within, children, strict=True), key=lambda pair: pair[0]):
        group = [child for _, child in pairs]
        yield from (is_tabbed and _table_of(group, text_of(before))) or group
        before = group[-1]


def _has_columns(element: Element) -> bool:
    """A caption with a tab after its label has none, and parts two tables."""
    text = "".join(element.itertext()).strip() if element.tag == "p" else ""
    label, _, title = text.partition("\t")
    return bool(title) and ("\t" in title or not table_label(label) or is_number(title))


def _may_be_title(element: Element) -> bool:
    text = text_of(element)
    is_short = len(text) < _LONGEST_TITLE and not text.endswith(".") and not table_label(text, is_beside_table=True)
    leads_in = text.endswith(":") and text.count(" ") > 3
    return element.tag == "p" and ((is_short and not leads_in) or bool(_RULE.fullmatch(text)))


def _table_of(paragraphs: Sequence[Element], before: str) -> list[Element | TableContent]:
    """With the lines above and below it that have no columns. Empty if the lines make no table."""
    is_captioned = bool(table_label(before, is_beside_table=True))
    lines = [line for each in paragraphs for line in lines_in(each) if line.strip() and not _RULE.fullmatch(line)]
    # The semicolon is what keeps two numbers apart in a line of text.
    rows = [[one_line(text).removesuffix(";") for text in line.rstrip().split("\t")] for line in lines]
    filled = [list(filter(None, row)) for row in rows]
    if not is_captioned and _lists_contents(filled) and _promises_pages(before, filled, paragraphs[0]):
        return [_paragraph(row[:-1] or row) for row in filled]
    # A caption or a note may have a tab after its label.
    inner = [
        i
        for i, row in enumerate(filled)
        if len(row) > 1 and not (len(row) == 2 and (len(row[1]) > _LONGEST_TITLE or table_label(row[0])))
    ]
    if len(inner) < 2:
        return []
    start, end = inner[0], inner[-1] + 1
    values = [text for row in filled[start + 1 : end] for text in row[1:]]
    if 2 * sum(map(is_number, values)) <= len(values):
        return []  # A list, or a glossary.
    is_captioned = is_captioned or bool(start and table_label(" ".join(filled[0]), is_beside_table=True))
    if not (is_captioned or max(map(len, filled)) > 2 or not is_number(filled[start][-1])):
        return []  # Names with their values.
    if len(filled[start]) > 2 and is_row_like(rows[start], rows[inner[1]]):
        return []  # It has no header, and its first values would pass for one.
    above, below = (list(map(_paragraph, part)) for part in (filled[:start], filled[end:]))
    return [*above, label_grid(_in_columns(rows[start:end])), *below]


def _lists_contents(rows: Sequence[Sequence[str]]) -> bool:
    """Titles, each with its page and no other value."""
    entries = [row for row in rows if len(row) > 1 and row[-1].lower() not in ("page", "pages")]
    pages = [int(page[1] or 0) for row in entries if (page := _PAGE.fullmatch(row[-1]))]
    has_values = any(is_number(text) for row in entries for text in row[1:-1])
    return len(pages) == len(entries) > 2 and pages == sorted(pages) and not has_values


def _promises_pages(before: str, rows: Sequence[Sequence[str]], first: Element) -> bool:
    """Counts may rise from line to line too. Pages have a heading, Word's own links, or tables' captions."""
    return (
        any(map(_OVER_CONTENTS.fullmatch, (before, *rows[0])))
        or any(link.get("href", "").startswith("#_Toc") for link in first.iter("a"))
        or any(table_label(row[0]) for row in rows if row)
    )


def _paragraph(texts: Sequence[str]) -> Element:
    paragraph = Element("p")
    paragraph.text = " ".join(texts)
    return paragraph


def _in_columns(rows: Sequence[Sequence[str]]) -> list[list[SourceCell]]:
    """Some type one tab for each column, and others as many as it takes. A row that fits neither way is in doubt."""
    margin = min(map(_indent, rows))
    typed = [_cells(row[margin:], is_first=not index) for index, row in enumerate(rows)]
    packed = [[row[0], *(cell for cell in row[1:] if cell.text)] for row in typed]
    width = max(map(len, packed))
    has_one_each = max(map(len, typed)) == width
    laid: list[list[SourceCell]] = []
    is_header_in_doubt = False
    for whole, cells in zip(typed, packed, strict=True):
        # A header with gaps does not say over how many columns its names reach.
        is_header = not laid or not any(is_number(cell.text) for cell in cells)
        if has_one_each and len(whole) == width and not is_header:
            cells = whole
        elif 1 < len(cells) < width:
            is_header_in_doubt |= is_header
            cells = [evolve(cell, is_doubtful=True) for cell in (whole if has_one_each else cells)]
        laid.append([evolve(cell, is_doubtful=True) for cell in cells] if is_header_in_doubt else cells)
    return laid


def _cells(row: Sequence[str], *, is_first: bool) -> list[SourceCell]:
    """Tabs before a label indent it. Before a header or a value, they pass over the labels' column."""
    indent = _indent(row)
    if is_first or is_number(row[indent]) or not any(map(is_number, row[indent + 1 :])):
        return list(map(SourceCell, row))
    return [SourceCell(row[indent], indent=indent), *map(SourceCell, row[indent + 1 :])]


def _indent(row: Sequence[str]) -> int:
    return next((index for index, text in enumerate(row) if text), 0)
