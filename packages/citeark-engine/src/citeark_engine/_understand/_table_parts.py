"""Joins the parts of each table, and gives it a label and an id of its own."""

import re
from itertools import zip_longest

from attrs import define, field

from citeark_engine._document import Block, Document, TableContent
from citeark_engine._understand._sections import with_sections

_LABEL_WORD = re.compile(r"(?i)\b(?:tab(?:le(?:au)?|el+[ae]?|la)?\b\.?|таблица)|表")
_CONTINUED = re.compile(r"(?i)\bcont(?:inu(?!ous|um|ity)|d?\b)")


@define
class TableParts:
    """The parts of one table, in order."""

    label: str
    id: str
    section: tuple[str, ...]
    blocks: list[tuple[Block, TableContent]] = field(factory=list)
    text_below: str = ""
    """The paragraph under it, which may be its notes, set like running text."""


def gather_tables(document: Document) -> list[TableParts]:
    """Join a table's parts, and keep apart two tables with one label, as when an appendix counts from 1 again."""
    tables: list[TableParts] = []
    latest: dict[str | None, TableParts] = {}
    taken: set[str] = set()
    unlabelled = 0
    for (block, section), following in zip_longest(with_sections(document), document.blocks[1:]):
        if (content := block.table) is None:
            continue
        parts = latest.get(content.label) if content.label else None
        if parts is None or not _continues(parts, block, content, is_next=parts is tables[-1]):
            unlabelled += not content.label
            label = " ".join((content.label or f"Unlabelled table {unlabelled}").split())
            words = re.findall(r"[a-z0-9]+", _LABEL_WORD.sub(" ", label).lower())
            stem = "t" + ("".join(w[0] if len(w) > 4 and w.isalpha() else f"{w}." for w in words).rstrip("."))
            stem = re.sub(r"\.(?![0-9])|(?<![0-9])\.", "", stem)
            parts = TableParts(_unique(label, " ({})", taken), _unique(stem, "_{}", taken), section)
            tables.append(parts)
            latest[content.label] = parts
        parts.blocks.append((block, content))
        if following and following.page == block.page and following.kind in ("paragraph", "footnote"):
            parts.text_below = following.text
    return tables


def _unique(name: str, suffix: str, taken: set[str]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = name + suffix.format(count)
    taken.add(candidate)
    return candidate


def _continues(parts: TableParts, block: Block, content: TableContent, *, is_next: bool) -> bool:
    last_block, first = parts.blocks[-1][0], parts.blocks[0][1]
    if not content.caption or content.caption == first.caption or _CONTINUED.search(content.caption[:40]):
        return True
    if _LABEL_WORD.fullmatch(content.label or ""):
        return False  # With no number, only its caption tells a table from the next.
    return is_next and block.page is not None and block.page - (last_block.page or 0) <= 1
