"""`paper.md`: the document for people and models to read. The paper's text never becomes markup."""

import re
from urllib.parse import quote

from citeark_engine._document import Block, Document, TableContent

_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\((?<=\].)|:(?<=\].)|`|\\(?=[^\w\s])|&(?=#?\w+;)|\*(?<=\d.)(?=\d)")
_BLOCK_MARKUP = re.compile(r"[#>|]|~~~")


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda match: "\\" + match[0], text.replace("\n", " "))


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _table(table: TableContent, shown: set[str]) -> str:
    width = max(map(len, table.grid), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in table.grid]
    # Pipe tables have one header row and no spans, so each column shows its whole path.
    paths = {cell.position[1]: cell.column for cell in reversed(table.cells)}
    header = [
        " / ".join(paths.get(column) or filter(None, (row[column] for row in rows[: table.header_rows])))
        for column in range(width)
    ]
    lines = [
        "| " + " | ".join(_escape(text).replace("|", r"\|") for text in row) + " |"
        for row in (header, ["---"] * width, *rows[table.header_rows :])
    ]
    caption, notes = (_escape(text) * (text not in shown) for text in (table.caption, table.notes))
    return "\n\n".join(filter(None, (caption, "\n".join(lines) if width else "", notes)))


def _block(block: Block, shown: set[str]) -> str:
    image = f"![{block.kind}](images/{quote(block.image)})" if block.image else ""
    if block.table:
        return _table(block.table, shown)
    if block.kind == "figure":
        return image
    if block.kind == "heading":
        return f"{'#' * min(6, max(1, block.level))} {_escape(block.text)}"
    if block.kind in ("code", "formula") and block.text:
        return _fenced(block.text, "math" if block.kind == "formula" else "")
    return "\\" * bool(_BLOCK_MARKUP.match(block.text)) + _escape(block.text) or image


def render_markdown(document: Document) -> str:
    shown = {block.text for block in document.blocks if not block.table}
    parts = [] if document.title in shown else [f"# {_escape(document.title)}"]
    page = None
    for block in document.blocks:
        if block.kind == "margin":
            continue
        if block.page is not None and block.page != page:
            page = block.page
            parts.append(f"<!-- page {page} -->")
        parts.append(_block(block, shown))
    return "\n\n".join(filter(None, parts)) + "\n"
