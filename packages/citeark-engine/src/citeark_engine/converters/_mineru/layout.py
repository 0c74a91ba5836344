"""MinerU's "middle JSON" as a `Document`. It places blocks but not words, so a number gets its block's box."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import evolve

from citeark_cap.content import Gap
from citeark_engine._document import Block, Document, Word
from citeark_engine._tables import with_layout_doubts
from citeark_engine.converters._assemble import assemble
from citeark_engine.converters._html import parse_html, table_of
from citeark_engine.converters._latex.inline import math_to_text
from citeark_engine.converters._text import lowered, one_line, raised

_KINDS: dict[str, Any] = {
    "doc_title": "heading",
    "paragraph_title": "heading",
    "ref_text": "reference",
    "equation": "formula",
    "table_body": "table",
    **dict.fromkeys(("image_body", "chart_body"), "figure"),
    **dict.fromkeys(("code_body", "algorithm_body"), "code"),
    **dict.fromkeys(("header", "footer", "page_number", "aside_text"), "margin"),
}


def document_of(middle: dict[str, Any], name: str, images: Path | None) -> Document:
    blocks: list[Block] = []
    gaps = []
    links: list[str] = []
    for page in middle["pages"]:
        number = page["page_idx"] + 1
        found: list[Block] = []
        for leaf in _leaves(page.get("blocks", [])):
            found.append(_block(leaf, number, images, len(blocks) + len(found)))
            links += [span["url"] for span in leaf.get("content", "") if isinstance(span, dict) and "url" in span]
        if not any(block.text or block.table for block in found):
            message = f"MinerU found no text on page {number}. A scan needs `citeark paper setup --tier standard`."
            gaps.append(Gap(kind="no_text_layer", message=message, page=number))
        if any(block.kind == "table" and not block.table for block in found):
            message = f"MinerU found a table on page {number}, but not its cells."
            gaps.append(Gap(kind="table_not_found", message=message, page=number))
        blocks += (evolve(b, kind="code") if b.kind == "table" and not b.table else b for b in found)
    stated = (middle.get("metadata", {}).get("document") or {}).get("title")
    title = next((block.text for block in blocks if block.level == 1), stated or name)
    return assemble(blocks, title=title, links=links, gaps=gaps, pages=len(middle["pages"]))


def _leaves(blocks: list[dict[str, Any]], bbox: list[float] | None = None) -> Iterator[dict[str, Any]]:
    for block in blocks:
        if block["type"] in ("table", "image", "chart", "code", "list", "index"):
            yield from _leaves(block.get("content", []), block.get("bbox") or bbox)
        else:
            yield {**block, "bbox": block.get("bbox") or bbox or [0.0, 0.0, 1.0, 1.0]}


def _text(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    parts = []
    for span in content:
        text, styles = _text(span["content"]), span.get("styles", [])
        if span["type"] == "equation_inline":
            text = math_to_text(text)
        parts.append(raised(text) if "superscript" in styles else lowered(text) if "subscript" in styles else text)
    return "".join(parts)


def _block(leaf: dict[str, Any], page: int, images: Path | None, index: int) -> Block:
    role = leaf["type"].rpartition("_")[2]
    kind = _KINDS.get(leaf["type"], role if role in ("caption", "footnote") else "paragraph")
    x0, y0, x1, y1 = leaf["bbox"]
    bbox, text = (x0, y0, x1, y1), _text(leaf.get("content", ""))

    def words(line: str) -> tuple[Word, ...]:
        return tuple(Word(*word.span(), page, bbox) for word in re.finditer(r"\S+", line) if re.search(r"\d", word[0]))

    element = next(parse_html(text).iter("table"), None) if kind == "table" else None
    if element is not None:
        table = with_layout_doubts(table_of(element))
        cells = tuple(evolve(cell, page=page, bbox=bbox, words=words(cell.text)) for cell in table.cells)
        return Block(kind="table", page=page, bbox=bbox, table=evolve(table, cells=cells))
    image = None
    picture = re.fullmatch(r"data:image/(png|jpeg|webp);base64,(.+)", leaf.get("image_base64", ""), re.S)
    if images and picture:
        images.mkdir(parents=True, exist_ok=True)
        image = f"page-{page}-{index}.{picture[1]}"
        (images / image).write_bytes(base64.b64decode(picture[2]))
    text = text if kind in ("code", "table") else one_line(text)
    return Block(kind=kind, text=text, page=page, bbox=bbox, words=words(text), level=leaf.get("level", 0), image=image)
