"""A Word file's text as Markdown-like text, with tables as tab-separated rows."""

from collections.abc import Iterator
from pathlib import Path

from citeark_engine._document import Block
from citeark_engine._errors import InputError
from citeark_engine._monitor import Monitor
from citeark_engine._outputs._html import fence
from citeark_engine.converters import converter_named


def word_text(path: Path) -> str:
    try:
        document = converter_named("word").convert(path, images=None, monitor=Monitor())
    except InputError as error:
        raise ValueError(str(error).replace(path.name, "it").partition(". ")[0]) from error
    return "".join(f"{text}\n\n" for block in document.blocks for text in _texts(block) if text)


def _texts(block: Block) -> Iterator[str]:
    if block.table:
        yield block.table.caption if block.table.caption not in block.text else block.text
        yield "\n".join("\t".join(row) + "\t" for row in block.table.grid)
        yield block.table.notes
    elif block.kind == "heading":
        yield f"{'#' * min(max(block.level, 1), 6)} {block.text}"
    elif block.kind == "code":
        yield fence(block.text, "" if block.text.startswith("##") else "code")
    elif block.kind != "margin":
        yield block.text
