"""JATS XML, as PubMed Central and most journals publish it."""

import re
from collections.abc import Iterator
from html.entities import html5
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from attrs import Factory, evolve, frozen
from defusedxml import DefusedXmlException, ElementTree

from citeark_cap.content import Gap
from citeark_engine._document import Block, Document
from citeark_engine._errors import InputError
from citeark_engine._io.files import read_user_text
from citeark_engine._monitor import Monitor
from citeark_engine._tables import refuse_too_many_cells
from citeark_engine.converters._assemble import assemble, copy_image, missing_table, table_label
from citeark_engine.converters._html import count_cells, table_of, text_of

_DISPLAYED = {"table-wrap", "table-wrap-group", "array", "fig", "fig-group", "disp-formula", "list", "def-list"}
_DISPLAYED |= {"boxed-text", "preformat", "code", "fn", "supplementary-material", "disp-quote"}
_TITLED = {"sec", "app", "abstract", "ack", "ref-list", "boxed-text", "notes"}


@frozen
class JatsConverter:
    """Reads the article's abstract, body and back matter. Reviews and translations attached to it are left out."""

    @property
    def identity(self) -> str:
        return "jats/11"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        monitor.raise_if_cancelled()
        article = _parse(paper)
        for attached in [child for child in article if child.tag in ("sub-article", "response")]:
            article.remove(attached)
        title = text_of(article.find("front/article-meta/title-group/article-title"), without={"xref"})
        reader = _Reader(paper.parent, images)
        parts = [*article.findall("front/article-meta/abstract"), *(child for child in article if child.tag != "front")]
        blocks = [Block(kind="heading", text=title, level=1), *(b for part in parts for b in reader.blocks(part, 1))]
        if article.find("body") is None:
            reader.gaps.append(Gap(kind="no_full_text", message="The XML holds no full text. Give the paper's PDF."))
        links = [link.get("href", "") for link in article.iter() if link.tag in ("ext-link", "uri")]
        return assemble(blocks, title=title or paper.stem, date=_date(article), links=links, gaps=reader.gaps)


def _parse(paper: Path) -> Element:
    text = read_user_text(paper, "paper")
    refuse_too_many_cells(count_cells(text))
    # The DTD, which is not fetched, defines the same named characters as HTML.
    text = re.sub(r"&(\w+;)", lambda name: "".join(f"&#{ord(c)};" for c in html5.get(name[1], "")) or name[0], text)
    try:
        root: Element = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise InputError(f"{paper.name} declares XML entities, which are not read. Give the paper's PDF.") from error
    except ParseError as error:
        raise InputError(f"{paper.name} is not well-formed XML ({error}). Download it again.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    article = next(root.iter("article"), None)
    if article is None or not any(child.tag in ("front", "body") for child in article):
        raise InputError(f"{paper.name} is XML, but not a JATS <article>. Give the paper's PDF.")
    return article


def _date(article: Element) -> str | None:
    dates = []
    for date in article.iterfind("front/article-meta/pub-date"):
        parts = "-".join((date.findtext(name) or "").strip().zfill(2) for name in ("year", "month", "day"))
        if match := re.match(r"\d{4}(?:-(?!00)\d\d){0,2}", parts):
            dates.append(match[0])
    return min(dates, key=lambda date: (date[:4], -len(date), date), default=None)


def _caption(element: Element, kind: str) -> tuple[str | None, str]:
    label = text_of(element.find("label")).rstrip(".: –-")
    if re.fullmatch(r"[A-Z]?\d+|[IVX]+", label):
        label = f"{kind} {label}"
    caption = ": ".join(filter(None, (label, text_of(element.find("caption")))))
    return (table_label(label) or label) if label else table_label(caption), caption


@frozen
class _Reader:
    folder: Path
    images: Path | None
    gaps: list[Gap] = Factory(list)

    def blocks(self, element: Element, level: int) -> Iterator[Block]:
        match element.tag:
            case "p":
                yield Block(kind="paragraph", text=text_of(element, without=_DISPLAYED))
                for displayed in _outermost(element):
                    yield from self.blocks(displayed, level)
            case "table-wrap" | "array":
                yield from self._table(element)
            case "fig":
                graphic = next(element.iter("graphic"), Element("graphic"))
                yield Block(kind="figure", image=copy_image(self.folder, graphic.get("href", ""), self.images))
                yield Block(kind="caption", text=_caption(element, "Figure")[1])
                for table in element.iter("table-wrap"):
                    yield from self._table(table)
            case "disp-formula":
                yield Block(kind="formula", text=text_of(element, without={"label"}))
            case "preformat" | "code":
                yield Block(kind="code", text="".join(element.itertext()).strip("\n"))
            case "fn":
                yield Block(kind="footnote", text=text_of(element))
            case "ref":
                yield Block(kind="reference", text=" ".join(" ".join(element.itertext()).split()))
            case _:
                if element.tag in _TITLED:
                    level += 1
                    title = text_of(element.find("title")) or "Abstract" * (element.tag == "abstract")
                    yield Block(kind="heading", text=title, level=level)
                for child in element:
                    yield from self.blocks(child, level)

    def _table(self, wrap: Element) -> Iterator[Block]:
        label, caption = _caption(wrap, "Table")
        feet = wrap.findall("table-wrap-foot")
        notes = " ".join(text_of(note) for foot in feet for note in (list(foot.iter("p")) or [foot]))
        _keep_typed_indents(wrap)
        contents = [table_of(table) for table in list(wrap.iter("table")) or [wrap]]
        if not any(content.grid for content in contents):
            self.gaps.append(missing_table(label or "A table"))
        yield Block(kind="caption", text=caption)
        for content in contents:
            yield Block(
                kind="table",
                table=evolve(content, label=label, caption=caption, notes=f"{content.notes} {notes}".strip()),
            )


def _keep_typed_indents(wrap: Element) -> None:
    """Publishers that have no wide spaces indent with plain ones or tabs, which XML keeps."""
    cells = wrap.findall(".//tr/td[1]")
    if not any(re.match(r"\s*[^\S \t\n]\s*\S", cell.text or "") for cell in cells):
        for cell in cells:
            cell.text = re.sub(r"^[ \t]+(?=\S)", lambda spaces: "\xa0" * len(spaces[0]), cell.text or "")


def _outermost(element: Element) -> Iterator[Element]:
    for child in element:
        yield from [child] if child.tag in _DISPLAYED else _outermost(child)
