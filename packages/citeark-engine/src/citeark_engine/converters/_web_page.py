"""An article as a browser saves it, or as a manuscript is knitted to HTML."""

import email.policy
import re
from itertools import zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element

from attrs import frozen

from citeark_cap.content import Gap
from citeark_engine._document import Document
from citeark_engine._errors import InputError
from citeark_engine._io.files import decode_text, read_user_text
from citeark_engine._monitor import Monitor
from citeark_engine.converters._assemble import assemble, copy_image
from citeark_engine.converters._html import parse_html, text_of
from citeark_engine.converters._html_blocks import blocks_of

_SINGLE_FILE_PAGES = (".mhtml", ".mht")
_FEWEST_WORDS, _FULL_TEXT_WORDS = 12, 600
_SITE_FURNITURE = {"head", "nav", "button", "select", "dialog", "svg", "noscript", "template", "iframe"}
# Equation renderers draw a formula in pieces, and keep it whole as MathML beside them.
_DRAWN_FORMULA = re.compile(r"\b(?:katex-html|MathJax_Preview|mjx-math)\b")
# TeX that a script would draw. Dollars are money, unless TeX stands between them.
_TEX = re.compile(
    r"\\\[(?P<block>.{1,5000}?)\\\]|\$\$(?P<dollars>[^$]+)\$\$|\\\((.{1,2000}?)\\\)"
    r"|\$(?=\S)([^$\\^]*[\\^][^$]*)(?<=\S)\$(?![0-9])",
    re.S,
)
_VERBATIM = {"pre", "code", "script", "style", "math", "tex-math"}


@frozen
class HtmlConverter:
    """Reads the page's text as it stands in the file. No script is run and nothing is downloaded."""

    @property
    def identity(self) -> str:
        return "html/11"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        monitor.raise_if_cancelled()
        page = parse_html(_markup_of(paper))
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


def _markup_of(paper: Path) -> str:
    """A page that is saved as a single file holds its style sheets too."""
    if paper.suffix.lower() not in _SINGLE_FILE_PAGES:
        return read_user_text(paper, "paper")
    parts = list(email.message_from_bytes(paper.read_bytes(), policy=email.policy.default).walk())

    def texts(kind: str) -> list[str]:
        payloads = (part.get_payload(decode=True) for part in parts if part.get_content_type() == kind)
        return [decode_text(payload) for payload in payloads if isinstance(payload, bytes)]

    return "".join([*(f"<style>{sheet}</style>" for sheet in texts("text/css")), *texts("text/html")[:1]])


def _article_in(page: Element) -> Element:
    """The smallest of `article`, `main` and the page that holds most of the paragraphs, without the site around it."""
    _mark_tex(page)
    drawn = {f"{script.get('id')}-Frame" for script in page.iter("script") if "math/tex" in script.get("type", "")}
    for element in page.iter():
        is_drawn = (
            element.tag == "mjx-math" or element.get("id") in drawn or _DRAWN_FORMULA.search(element.get("class", ""))
        )
        if element.tag in _SITE_FURNITURE or is_drawn:
            element.set("hidden", "")
        elif element.tag == "script" and (kind := element.get("type", "")).startswith("math/tex"):
            element.tag = "tex-math"
            element.set("display", "block" if "display" in kind else "inline")
        elif element.find("*/math") is not None:
            for drawing in element.iterfind("*[@aria-hidden='true']"):
                drawing.set("hidden", "")
    size = _size_of(page)
    holders = (element for tag in ("article", "main") for element in page.iter(tag))
    return next((element for element in holders if _size_of(element) > size / 2), page)


def _mark_tex(element: Element) -> None:
    if element.tag in _VERBATIM:
        return
    element.text, children = _split_tex(element.text)
    for child in element:
        _mark_tex(child)
        child.tail, formulas = _split_tex(child.tail)
        children += [child, *formulas]
    element[:] = children


def _split_tex(text: str | None) -> tuple[str | None, list[Element]]:
    """The text before the first formula, and each formula with the text after it."""
    found = list(_TEX.finditer(text)) if text else []
    formulas = []
    for tex, following in zip_longest(found, found[1:]):
        formula = Element("tex-math", display="block" if tex.lastgroup else "inline")
        formula.text, formula.tail = (
            tex[tex.lastindex or 0],
            tex.string[tex.end() : following.start() if following else None],
        )
        formulas.append(formula)
    return (text[: found[0].start()] if text and found else text), formulas


def _size_of(element: Element) -> int:
    return sum(len(text) for paragraph in element.iter("p") for text in paragraph.itertext())
