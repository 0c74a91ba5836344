"""The last step of the converters that read markup: captions find their tables, and what is missing is reported."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from attrs import evolve

from citeark_cap.content import Gap
from citeark_engine._document import Block, Document

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf", ".eps", ".tif", ".tiff")

_NUMBER = r"(?:[A-Z][.‑-]?)?\d+(?:[.‑-]\d+)*[a-z]?|[IVXL]+|[A-Z]"
_LABEL = (
    r"(?P<label>(?i:(?:(?:supplementary|supplemental|appendix|extended data) |e)?"
    rf"(?:table|tab\.|tabela|tabla|tabelle|tabella|tableau))[- ]?(?:{_NUMBER})|S\d+ Table)"
)
_TABLE_CAPTION = re.compile(rf"{_LABEL}(?:\s*[:|—–]|\s*-(?!\d)|\.(?!\d)|$|\s+(?=[A-Z])|(?<=\d)(?=[A-Z][a-z]))")
# Beside a table, a line that ends like no sentence is its caption, however it goes on.
_LOOSE_CAPTION = re.compile(rf"{_LABEL}\s(?:.{{0,200}}[^.:]|\W?(?i:cont).*)$")
_FIGURE_CAPTION = re.compile(rf"(?i:figure|fig\.) ?(?:{_NUMBER})(?:\s*[:|—–]|\.(?!\d)|$)")
_REFERENCES = re.compile(r"[\dIVX. ]*(?:references|bibliography|works cited|literature cited)", re.I)
_NOTE = re.compile(r"notes?[:.]|[*†‡]|\^\{", re.I)
_URL = re.compile(r"https?://[^\s<>\"{}|\\^`]+")


def table_label(caption: str, *, is_beside_table: bool = False) -> str | None:
    """`Table 2` from a caption that begins with it; None for a sentence that does."""
    match = _TABLE_CAPTION.match(caption) or (_LOOSE_CAPTION.match(caption) if is_beside_table else None)
    if match is None:
        return None
    return re.sub(r"^(?i:table(?!au)|tab\.)[- ]?", "Table ", match["label"].replace("‑", "-"))


def assemble(
    blocks: Iterable[Block],
    *,
    title: str,
    date: str | None = None,
    links: Iterable[str] = (),
    gaps: Iterable[Gap] = (),
    pages: int | None = None,
) -> Document:
    kept = [block for block in blocks if block.text or block.image or (block.table and block.table.grid)]
    missed = _attach_captions(kept)
    _mark_references(kept)
    printed = (url.rstrip(".,;:)]") for block in kept for url in _URL.findall(block.text))
    return Document(
        title=title,
        blocks=tuple(kept),
        pages=pages,
        date=date,
        links=tuple(dict.fromkeys(link for link in (*links, *printed) if _URL.fullmatch(link))),
        gaps=tuple(dict.fromkeys((*gaps, *missed))),
    )


def _mark_references(blocks: list[Block]) -> None:
    inside = False
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            inside = bool(_REFERENCES.fullmatch(block.text))
        elif inside and block.kind == "paragraph" and not table_label(block.text):
            blocks[index] = evolve(block, kind="reference")


def _attach_captions(blocks: list[Block]) -> list[Gap]:
    taken = {block.table.caption for block in blocks if block.table}
    beside = {index + side for index, block in enumerate(blocks) if block.table for side in (-1, 1)}
    free = {
        index: label
        for index, block in enumerate(blocks)
        if block.kind in ("paragraph", "heading", "caption")
        and block.text not in taken
        and (label := _label_of(block, index in beside)) is not None
    }
    # A list of tables has captions one under another, which come again further on.
    last = {label: index for index, label in free.items()}
    free = {i: label for i, label in free.items() if not label or last[label] == i or not free.keys() & {i - 1, i + 1}}
    tables = [index for index, block in enumerate(blocks) if block.table and not block.table.label]
    # A caption between two tables belongs to the side on which this paper usually has it.
    sides = sorted((-1, 1), key=lambda side: -sum(index + side in free for index in tables))
    for step in (*sides, -2):
        for index in tables:
            table = blocks[index].table
            if step == -2 and not (index > 1 and blocks[index - 1].kind == "paragraph"):
                continue
            if table and not table.label and index + step in free:
                caption = blocks[index + step]
                label = free.pop(index + step) or None
                # APA style sets the label on a line of its own, above the title.
                title = f" {blocks[index - 1].text}" * (step == -2 and caption.text.rstrip(".:") == label)
                blocks[index] = evolve(blocks[index], table=evolve(table, label=label, caption=caption.text + title))
                blocks[index + step] = evolve(caption, kind="caption", level=0)
    for index, block in enumerate(blocks):
        before = blocks[index - 1].table if index else None
        if block.kind == "paragraph" and _FIGURE_CAPTION.match(block.text):
            blocks[index] = evolve(block, kind="caption")
        elif block.kind == "paragraph" and before and not before.notes and _NOTE.match(block.text):
            blocks[index - 1] = evolve(blocks[index - 1], table=evolve(before, notes=block.text))
            blocks[index] = evolve(block, kind="footnote")
    found = {"", *(block.table.label for block in blocks if block.table)}
    return [missing_table(label, blocks[index].page) for index, label in free.items() if label not in found]


def _label_of(block: Block, is_beside_table: bool) -> str | None:
    """Empty for pandoc's captions, which have no number."""
    text = block.text.rstrip(".") if block.kind == "caption" else block.text
    return table_label(text, is_beside_table=is_beside_table) or ("" if text.startswith(("Table: ", ": ")) else None)


def missing_table(label: str, page: int | None = None) -> Gap:
    return Gap(kind="table_not_found", message=f"{label} has a caption, but no table was found with it.", page=page)


def find_inside(folder: Path, name: str, suffixes: Sequence[str] = ("",)) -> Path | None:
    """The file that a paper refers to, unless the name or a symlink leads out of the paper's folder."""
    for suffix in suffixes:
        try:
            path = (folder / f"{name}{suffix}").resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):
            continue
    return None


def copy_image(folder: Path, name: str, images: Path | None) -> str | None:
    """Copy a figure that lies with the paper into `images`, and give its name there."""
    source = find_inside(folder, name, ("", *IMAGE_SUFFIXES)) if images else None
    if images is None or source is None or source.suffix.lower() not in IMAGE_SUFFIXES:
        return None
    images.mkdir(parents=True, exist_ok=True)
    target = images / f"figure-{len(list(images.iterdir())) + 1}{source.suffix.lower()}"
    shutil.copyfile(source, target)
    return target.name
