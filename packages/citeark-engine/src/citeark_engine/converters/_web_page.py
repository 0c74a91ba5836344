"""An article as a browser saves it, or as a manuscript is knitted to HTML."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from attrs import frozen

from citeark_cap.content import Gap
from citeark_engine._document import Document
from citeark_engine._errors import InputError
from citeark_engine._io.files import read_user_text
from citeark_engine._monitor import Monitor
from citeark_engine.converters._assemble import assemble, copy_image
from citeark_engine.converters._html import parse_html, text_of
from citeark_engine.converters._html_blocks import blocks_of

_FEWEST_WORDS, _FULL_TEXT_WORDS = 12, 600
_SITE_FURNITURE = {"head", "nav", "button", "select", "dialog", "svg", "noscript", "template", "iframe"}
# Equation renderers draw a formula in pieces, and keep it whole as MathML beside them.
_DRAWN_FORMULA = re.compile(r"\b(?:katex-html|MathJax_Preview|mjx-math)\b")
_TEX = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]", re.S)


@frozen
class HtmlConverter:
    """Reads the page's text as it stands in the file. No script is run and nothing is downloaded."""

    @property
    def identity(self) -> str:
        return "html/7"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        monitor.raise_if_cancelled()
        page = parse_html(read_user_text(paper, "paper"))
        meta = {tag.get("name", "").lower(): tag.get("content", "") for tag in page.iter("meta")}
        article = _article_in(page)
        blocks = list(blocks_of(article, lambda name: copy_image(paper.parent, name, images)))
        words = sum(len(block.text.split()) for block in blocks if block.kind == "paragraph")
        has_table = any(block.table and block.table.cells for block in blocks)
        if words < _FEWEST_WORDS and not has_table:
            raise InputError(
                f"{paper.name} is a web page with no article: perhaps a paywall's or a login page. "
                "Save the paper itself from your browser."
            )
        gaps = []
        if "citation_title" in meta and words < _FULL_TEXT_WORDS and not has_table:
            gaps.append(
                Gap(kind="no_full_text", message="The page holds little but an abstract. Give the paper's PDF.")
            )
        heading = next((block.text for block in blocks if block.kind == "heading" and block.level == 1), "")
        printed_date = meta.get("citation_publication_date") or meta.get("citation_date") or meta.get("date", "")
        date = re.match(r"\d{4}(?:-\d\d){0,2}\b", printed_date.replace("/", "-"))
        return assemble(
            blocks,
            title=meta.get("citation_title") or heading or text_of(page.find(".//title")) or paper.stem,
            date=date[0] if date else None,
            links=[link.get("href", "") for link in article.iter("a")],
            gaps=gaps,
        )


def _article_in(page: Element) -> Element:
    """The smallest of `article`, `main` and the page that holds most of the paragraphs, without the site around it."""
    for element in page.iter():
        classes = element.get("class", "")
        if element.tag in _SITE_FURNITURE or element.tag == "mjx-math" or _DRAWN_FORMULA.search(classes):
            element.set("hidden", "")
        elif "math" in classes and not len(element) and (tex := _TEX.fullmatch((element.text or "").strip())):
            element.tag, element.text = "tex-math", tex[1] or tex[2]
    size = _size_of(page)
    holders = (element for tag in ("article", "main") for element in page.iter(tag))
    return next((element for element in holders if _size_of(element) > size / 2), page)


def _size_of(element: Element) -> int:
    return sum(len(text) for paragraph in element.iter("p") for text in paragraph.itertext())
