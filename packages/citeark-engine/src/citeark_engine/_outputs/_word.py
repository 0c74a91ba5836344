"""A Word file's text as Markdown-like text, with tables as tab-separated rows."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from citeark_engine._document import Block, TableContent
from citeark_engine._errors import InputError
from citeark_engine._monitor import Monitor
from citeark_engine._outputs._html import fence, with_decimal_points
from citeark_engine.converters import converter_named


def word_text(path: Path) -> str:
    try:
        document = converter_named("word").convert(path, images=None, monitor=Monitor())
    except InputError as error:
        raise ValueError(str(error).replace(path.name, "it").partition(". ")[0]) from error
    return with_decimal_points("".join(f"{text}\n\n" for block in document.blocks for text in _texts(block) if text))


def _texts(block: Block) -> Iterator[str]:
    if block.table:
        yield block.table.caption if block.table.caption not in block.text else block.text
        yield "\n".join("\t".join(row) + "\t" for row in _rows(block.table))
        yield block.table.notes
    elif block.kind == "heading":
        yield f"{'#' * min(max(block.level, 1), 6)} {block.text}"
    elif block.kind == "code":
        yield fence(block.text, "" if block.text.startswith("##") else "code")
    elif block.kind != "margin":
        yield block.text


def _rows(table: TableContent) -> Iterator[Sequence[str]]:
    """A header stands in every column that it spans."""
    over = {cell.position[1]: cell.column for cell in table.cells}
    for row in table.grid[: table.header_rows]:
        texts = list(row)
        for column in range(1, len(texts)):
            if not texts[column] and texts[column - 1] in over.get(column, ()):
                texts[column] = texts[column - 1]
        yield texts
    yield from table.grid[table.header_rows :]
