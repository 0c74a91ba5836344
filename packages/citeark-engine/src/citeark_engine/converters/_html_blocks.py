"""An HTML tree as a paper's blocks. Markdown, Word and saved web pages all come through here."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from citeark_engine._document import Block
from citeark_engine.converters._html import is_sign, is_unseen, lays_out_the_page, table_of, text_of
from citeark_engine.converters._text import one_line

_BLOCKS = {"p", "div", "ul", "ol", "li", "blockquote", "table", "pre", "figure", "figcaption", "center", "details"}
_BLOCKS |= {"section", "h1", "h2", "h3", "h4", "h5", "h6"}
_FOOTNOTE_ID = re.compile(r"(?:footnote|endnote|fn)-?[0-9]")
_EQUATION_NUMBER = re.compile(r"\((?:Eq\. ?)?[A-Z]?[0-9.]+[a-z]?\)")


def blocks_of(parent: Element, image_named: Callable[[str], str | None]) -> Iterator[Block]:
    """`image_named` gives the name in the reading copy of an image's `src`."""
    run = Element("p")
    run.text = parent.text
    for child in parent:
        if not any(map(_is_block, child.iter())) or child.tag in ("script", "style"):
            run.append(child)
            continue
        yield Block(kind="paragraph", text=text_of(run))
        run = Element("p")
        run.text = child.tail
        if not is_unseen(child):
            yield from _block(child, image_named)
    yield Block(kind="paragraph", text=text_of(run))


def _is_block(element: Element) -> bool:
    if element.tag == "img":
        return not is_sign(element)
    return element.tag in _BLOCKS or _is_displayed(element)


def _is_displayed(element: Element) -> bool:
    return element.tag in ("math", "tex-math") and element.get("display") == "block"


def _equations_in(table: Element) -> list[str]:
    """Word and LaTeXML set an equation and its number in a table. Nothing for any other table."""
    equations = []
    for row in table.iter("tr"):
        texts = list(filter(None, map(text_of, row)))
        is_numbered = bool(texts and _EQUATION_NUMBER.fullmatch(texts[-1]))
        equations.append(" ".join(texts[: -1 if is_numbered else None]))
        if "=" not in equations[-1] or not (is_numbered or "equation" in table.get("class", "")):
            return []
    return equations


def _block(element: Element, image_named: Callable[[str], str | None]) -> Iterator[Block]:
    if _is_displayed(element):
        yield Block(
            kind="formula", text=one_line(element.text or "") if element.tag == "tex-math" else text_of(element)
        )
    elif element.tag == "table" and (equations := _equations_in(element)):
        yield from (Block(kind="formula", text=text) for text in equations)
    elif element.tag == "table" and not lays_out_the_page(element):
        table = table_of(element)
        yield Block(kind="caption", text=table.caption)
        yield Block(kind="table", table=table)
    elif element.tag == "pre":
        yield Block(
            kind="formula" if element.get("class") == "math" else "code", text="".join(element.itertext()).strip("\n")
        )
    elif element.tag == "img":
        yield Block(kind="figure", image=image_named(unquote(element.get("src", ""))))
        yield Block(kind="caption", text=element.get("alt", ""))
    elif re.fullmatch(r"h\d", element.tag):
        yield Block(kind="heading", text=text_of(element), level=int(element.tag[1]))
    elif element.tag == "figcaption":
        yield Block(kind="caption", text=text_of(element))
    elif element.tag == "li" and _FOOTNOTE_ID.match(element.get("id", "")):
        yield Block(kind="footnote", text=text_of(element).rstrip(" ↑↩︎"))
    else:
        yield from blocks_of(element, image_named)
