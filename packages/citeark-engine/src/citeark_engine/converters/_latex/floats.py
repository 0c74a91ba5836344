"""Which caption and notes belong to a table."""

import re

from attrs import evolve

from citeark_engine._document import Block
from citeark_engine.converters._assemble import table_label
from citeark_engine.converters._latex.inline import TABULARS
from citeark_engine.converters._latex.syntax import Cursor, Group, Node, groups_in


def as_table_float(cursor: Cursor) -> Group | None:
    """Journals' classes have commands of their own, such as `\\processtable{caption}{tabular}{notes}`."""
    start = cursor.index
    cursor.arguments("so")
    caption: list[Node] = []
    while isinstance(cursor.peek(), Group) or cursor.peek() == " ":
        (argument,) = cursor.arguments("m")
        if any(group.name in TABULARS for group in groups_in(argument)):
            if caption.count(" ") > 1 and r"\caption" not in caption:
                return Group([r"\caption", Group(caption), *argument], "table")
            break
        if not argument:
            break
        caption = argument
    cursor.index = start
    return None


def with_captions(blocks: list[Block]) -> list[Block]:
    """Gives each table of a float its caption, and puts its sub-caption above its rows."""
    tables = [index for index, block in enumerate(blocks) if block.table and block.table.grid]
    captions = [i for i, block in enumerate(blocks) if block.kind == "caption" and block.text.startswith("Table ")]
    parts = [i for i, block in enumerate(blocks) if block.kind == "caption" and re.match(r"\([a-z]\)", block.text)]
    # A `\caption*` is the title of a table that has no other, and else its note.
    starred = [i for i, block in enumerate(blocks) if block.kind == "caption" and i not in (*captions, *parts)]
    starred = [i for i in starred if not blocks[i].text.startswith("Figure ")]
    captions, starred = (captions, starred) if captions else (starred, [])

    def nearest(places: list[int], index: int) -> str:
        above = [place for place in places if place < index]
        below = [place for place in places if place > index]
        chosen = above[-1:] if places and places[0] < tables[0] else below[:1] or above[-1:]
        return blocks[chosen[0]].text if chosen else ""

    notes = " ".join(block.text for i, block in enumerate(blocks) if block.kind == "footnote" or i in starred)
    for index in tables:
        if table := blocks[index].table:
            caption, part = nearest(captions, index), nearest(parts, index)
            cells = tuple(evolve(cell, row=(part, *cell.row)) for cell in table.cells) if part else table.cells
            label = numbered[0] if (numbered := re.match(r"Table \S+(?=:)", caption)) else table_label(caption)
            blocks[index] = Block(
                kind="table",
                table=evolve(table, label=label, caption=caption, cells=cells, notes=f"{table.notes} {notes}".strip()),
            )
    return blocks
