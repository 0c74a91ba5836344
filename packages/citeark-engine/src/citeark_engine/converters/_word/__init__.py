"""Word documents, through mammoth's HTML. Tracked changes are read as accepted."""

import io
import posixpath
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import mammoth
from attrs import frozen
from defusedxml.ElementTree import fromstring

from citeark_engine._document import Block, Document, TableContent
from citeark_engine._errors import InputError
from citeark_engine._monitor import Monitor
from citeark_engine.converters._assemble import IMAGE_SUFFIXES, assemble
from citeark_engine.converters._html import parse_html, text_of
from citeark_engine.converters._html_blocks import blocks_of
from citeark_engine.converters._word.shown import FORMULA_STYLE, as_shown
from citeark_engine.converters._word.styles import Styles
from citeark_engine.converters._word.tabbed import with_tabbed_tables

_MOST_XML_BYTES, _MOST_IMAGE_BYTES = 100 * 2**20, 500 * 2**20
_TEXT_PART = re.compile(r"word/(?:document[0-9]*|footnotes|endnotes)\.xml")
_STYLES = f"""
p[style-name='Title'] => h1.title:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='caption'] => figcaption:fresh
p.{FORMULA_STYLE} => pre.math:fresh
u => u
"""
_EMPHASIS = "</?(?:strong|em|u)>"
# As a space, it would join two numbers into one with thousands.
_TAB_BETWEEN_NUMBERS = re.compile(rf"(?<=[0-9])(?=(?: |{_EMPHASIS})*+\t(?:\s|{_EMPHASIS})*+[-−.]?[0-9])")


@frozen
class WordConverter:
    """Reads `.docx`. Comments, running heads and linked files are left out."""

    @property
    def identity(self) -> str:
        return "word/11"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        monitor.raise_if_cancelled()
        try:
            html = mammoth.convert_to_html(
                _prepared(paper, with_images=images is not None),
                style_map=_STYLES,
                include_embedded_style_map=False,
                convert_image=lambda image: _saved(image, images),
            ).value
        except (zipfile.BadZipFile, zlib.error, ParseError, OSError, LookupError, ValueError, AttributeError) as error:
            raise InputError(
                f"{paper.name} is damaged, or no Word document ({error}). Save it again as .docx."
            ) from error
        root = parse_html(_TAB_BETWEEN_NUMBERS.sub(";", html) if "\t" in html else html)
        blocks = [block for block in _blocks(root) if block.text or block.image or block.table]
        if not any(block.text or block.table for block in blocks):
            raise InputError(f"{paper.name} holds no text. Give the paper's own file.")
        title = text_of(root.find("h1[@class='title']")) or blocks[0].text[:300]
        return assemble(blocks, title=title or paper.stem, links=[link.get("href", "") for link in root.iter("a")])


def _prepared(paper: Path, *, with_images: bool) -> io.BytesIO:
    """A copy that holds what its pages show, in the markup that mammoth knows."""
    copy = io.BytesIO()
    with zipfile.ZipFile(paper) as source, zipfile.ZipFile(copy, "w") as target:
        markup = [member for member in source.infolist() if member.filename.endswith((".xml", ".rels"))]
        media = [member for member in source.infolist() if with_images and "/media/" in member.filename]
        for members, most in ((markup, _MOST_XML_BYTES), (media, _MOST_IMAGE_BYTES)):
            if sum(member.file_size for member in members) > most:
                raise InputError(f"{paper.name} unpacks to more than {most >> 20} MB. Give a smaller copy, or its PDF.")
        styles = Styles(source.read("word/styles.xml") if "word/styles.xml" in source.namelist() else None)
        for member in dict.fromkeys((*markup, *media)):
            data = source.read(member)
            if _TEXT_PART.fullmatch(member.filename):
                data = as_shown(data, styles, _pictures_of(member.filename, source, {each.filename for each in media}))
            target.writestr(member.filename, data)
    return copy


def _pictures_of(part: str, archive: zipfile.ZipFile, media: set[str]) -> set[str]:
    """The ids of the pictures that the file holds. Some programs leave ids that lead nowhere, and Word opens those."""
    name = f"word/_rels/{part.removeprefix('word/')}.rels"
    links = fromstring(archive.read(name)) if media and name in archive.namelist() else ()
    return {link.get("Id") for link in links if posixpath.join("/word", link.get("Target", ""))[1:] in media}


def _saved(image: Any, folder: Path | None) -> list[Any]:
    suffix = f".{(image.content_type or '').rpartition('/')[2]}"
    if folder is None or suffix not in IMAGE_SUFFIXES:
        return []
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"figure-{len(list(folder.iterdir())) + 1}{suffix}"
    with image.open() as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    return [mammoth.html.element("img", {"src": path.name})]


def _blocks(root: Element) -> Iterator[Block]:
    level = "h2" if root.find("h2") is None else "h4"
    for part in with_tabbed_tables(root):
        if isinstance(part, TableContent):
            yield Block(kind="table", table=part)
            continue
        if part.tag == "p" and _is_bold_line(part):
            part.tag = level
        holder = Element("div")
        holder.append(part)
        yield from blocks_of(holder, lambda name: name or None)


def _is_bold_line(paragraph: Element) -> bool:
    """Most manuscripts make a heading by setting a short line in bold."""
    text = text_of(paragraph)
    is_bold = text == " ".join(text_of(bold) for bold in paragraph.iter("strong"))
    return bool(text) and is_bold and len(text) < 80 and not re.search(r"[0-9][.,][0-9]+ ?%|=|\.$|^Fig", text)
