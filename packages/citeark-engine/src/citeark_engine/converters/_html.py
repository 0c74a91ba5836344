"""Text and tables from HTML, and from JATS, whose tables are HTML's."""

import math
import re
from collections.abc import Collection
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, SubElement

from attrs import evolve

from citeark_engine._document import UNREADABLE, TableContent
from citeark_engine._tables import SourceCell, label_grid, refuse_too_many_cells, unstacked
from citeark_engine._tables._texts import UNDERLINED
from citeark_engine.converters._assemble import table_label
from citeark_engine.converters._html_styles import apply_style_sheets
from citeark_engine.converters._text import entries_in_line, in_colour, in_font, lowered, one_line, one_number, raised

_VOID = {"br", "hr", "img", "col", "meta", "link", "input", "wbr", "source"}
_ENDED_BY = {
    "td": {"td", "th"},
    "th": {"td", "th"},
    "tr": {"tr"},
    "p": {"p"},
    "li": {"li"},
    "tbody": {"thead", "tbody", "tr", "caption"},
    "tfoot": {"thead", "tbody", "tr"},
}
_ENCLOSING = {"li": ("ul", "ol")}
_HIDDEN = {"script", "style", "s", "del", "strike", "annotation", "annotation-xml", "mphantom", "object-id", "fn"}
_UNSEEN_STYLE = re.compile(r"(?i)display: *none|visibility: *hidden|line-through|(?:opacity|font-size): *0(?![.0-9])")
_NOT_DISPLAYED = re.compile(r"(?i)display: *none")
_INDENT = re.compile(r"(?:padding-left|margin-left|text-indent): *([0-9]{0,4}\.?[0-9]{1,4})([a-z]*)")
_BOLD = {"b", "strong", "bold"}
_COLOUR = re.compile(r"(?i)(?<![-\w])color:([^;]*)")
_FONT = re.compile(r"(?i)font-family:([^;]*)")
_HEIGHT = re.compile(r"(?i)vertical-align: *(sup|sub)")
_CELL_TAG = re.compile(r"(?i)<(?:t[dh]|entry)\b")
# Word writes these around what it shows. The parser raises on a marked section that it does not know.
_CONDITION = re.compile(r"<!\[(?:if [^\]]{1,80}|endif)\]>")
_SEPARATE = {"br", "break", "p", "div", "li", "list-item", "td", "th", "title", "label", "mspace", "mtd", "term", "def"}
_BREAK = "\u2028"
"""Ends a line that the markup asks for. It is white space to `one_line`."""


class _TreeBuilder(HTMLParser):
    """Forgives what browsers forgive in tables: cells and rows that are never closed."""

    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("body")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for depth in range(len(self.open) - 1 if tag in _ENDED_BY else 0, 0, -1):
            if self.open[depth].tag in ("table", *_ENCLOSING.get(tag, ())):
                break
            if self.open[depth].tag in _ENDED_BY[tag]:
                del self.open[depth:]
        element = SubElement(self.open[-1], tag, {name: value or "" for name, value in attrs})
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag == tag:
                for unclosed in self.open[depth + 1 :]:
                    unclosed.tag = "span" if unclosed.tag in _HIDDEN else unclosed.tag  # Such as the token <s>.
                del self.open[depth:]
                return

    def handle_data(self, data: str) -> None:
        parent = self.open[-1]
        if len(parent):
            parent[-1].tail = (parent[-1].tail or "") + data
        else:
            parent.text = (parent.text or "") + data


def count_cells(markup: str) -> int:
    return sum(1 for _ in _CELL_TAG.finditer(markup))


def parse_html(html: str) -> Element:
    refuse_too_many_cells(count_cells(html))
    builder = _TreeBuilder()
    builder.feed(_CONDITION.sub("", html).replace("<![", "&lt;!["))
    builder.close()
    apply_style_sheets(builder.open[0])
    return builder.open[0]


def text_of(element: Element | None, *, without: Collection[str] = ()) -> str:
    """The element as one plain line, leaving out the children whose tags are in `without`."""
    return "" if element is None else one_line(_content(element, without))


def lines_in(element: Element) -> list[str]:
    """With their white space, tabs too."""
    return _content(element, ()).split(_BREAK)


def _content(element: Element, without: Collection[str]) -> str:
    children = ((" " if child.tag in without else _inline(child, without)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(children)


def is_unseen(element: Element) -> bool:
    """Whether a browser would hide it or strike it out."""
    return "hidden" in element.attrib or bool(_UNSEEN_STYLE.search(element.get("style", "")))


def is_sign(picture: Element) -> bool:
    """Whether it stands in a number, where old pages draw a minus or ±."""
    return bool(re.match(r"\.?[0-9]", picture.tail or "")) or len(picture.get("alt", "").strip()) == 1


def _inline(element: Element, without: Collection[str]) -> str:
    tag = element.tag
    if tag in _HIDDEN or is_unseen(element):
        return ""
    if tag == "alternatives":
        return next((text for child in element if (text := _inline(child, without)).strip()), "")
    if tag in ("tex-math", "eq"):
        from citeark_engine.converters._latex.inline import math_to_text

        source = "".join(element.itertext())
        return math_to_text(source.split(r"\begin{document}")[-1].split(r"\end{document}")[0])
    if tag in ("math", "mrow", "mstyle") and len(element):
        return "".join(_inline(child, without).strip("\n\t") for child in element)
    if tag in ("msup", "msub", "msubsup", "mfrac") and len(element) > 1:
        base, first, *second = (_inline(child, without).strip() for child in element)
        if tag == "mfrac":
            return f" {base}/{first}"
        return base + (raised(first) if tag == "msup" else lowered(first)) + raised("".join(second))
    if tag == "mtable":
        return f" {entries_in_line(one_number(text_of(entry)) for entry in element.iterfind('*/mtd'))} "
    if tag in ("msqrt", "mroot"):
        return f"√({_content(element, without).strip()})"
    if tag == "img" and is_sign(element):
        alt = element.get("alt", "").strip()
        return raised(alt) if alt.isdecimal() else alt if len(alt) == 1 else UNREADABLE  # A digit marks a note.
    text = _content(element, without)
    if element.attrib:
        colour, font, height = (each.search(element.get("style", "")) for each in (_COLOUR, _FONT, _HEIGHT))
        text = text if len(element) else in_font(text, font[1] if font else element.get("face", ""))
        text = in_colour(text, colour[1] if colour else element.get("color", ""))
        tag = height[1].lower() if height and tag not in _SEPARATE else tag
    if tag in ("u", "underline"):
        return UNDERLINED.get(text.strip(), text)
    if tag == "sup":
        return raised(text)
    if tag == "sub":
        return lowered(text)
    if tag == "xref" and element.get("ref-type") in ("table-fn", "fn"):
        return raised(text)
    if tag == "mfenced":
        return element.get("open", "(") + ",".join(_inline(c, without) for c in element) + element.get("close", ")")
    return f"{_BREAK}{text}{_BREAK}" if tag in _SEPARATE else text


def _span(cell: Element, attribute: str) -> int:
    match = re.match(r"\s*(\d{1,6})", cell.get(attribute, ""))
    return max(1, int(match[1])) if match else 1


def _cell(cell: Element) -> SourceCell:
    leading = re.match(r"\s*", "".join(cell.itertext()))
    indent = len(re.sub(r"[ \n\t]", "", leading[0])) if leading else 0
    # A paragraph within the cell may carry the indent, and its size tells the levels apart.
    for element in (cell, *cell[:1]):
        for size, unit in _INDENT.findall(element.get("style", "")):
            indent += math.ceil(float(size) * (1 if unit in ("em", "rem") else 0.25))
    text = text_of(cell)
    bold = sum(len("".join(part.itertext()).strip()) for part in cell.iter() if part.tag in _BOLD) if len(cell) else 0
    spans = _span(cell, "colspan"), _span(cell, "rowspan")
    return SourceCell(text, *spans, cell.tag == "th", indent, is_bold=bold > 0.3 * len(text))


def cells_in(row: Element) -> list[Element]:
    """Those that take a place."""
    cells = (cell for cell in row if cell.tag in ("td", "th", "entry") and "hidden" not in cell.attrib)
    return [cell for cell in cells if not _NOT_DISPLAYED.search(cell.get("style", ""))]


def _rows(row: Element) -> list[list[SourceCell]]:
    elements = cells_in(row)
    cells = list(map(_cell, elements))
    if cells and not cells[0].text and elements[0].find(".//inline-formula/inline-graphic") is not None:
        return [[evolve(cell, is_doubtful=True) for cell in cells]]  # Its label is a picture of a formula.
    if not any(len(cell) > 1 or (len(cell) and cell[0].tail) for cell in elements):
        return [cells]
    return unstacked(cells, [list(filter(None, map(one_line, lines_in(cell)))) for cell in elements])


def lays_out_the_page(table: Element) -> bool:
    """It holds a table with rows and columns of its own, unlike one that only stacks a cell's lines."""
    inner = (each.findall(".//tr") for each in table.iterfind(".//table"))
    return any(len(rows) > 1 and any(len(row) > 1 for row in rows) for rows in inner)


def table_of(table: Element) -> TableContent:
    head = table.findall("thead/tr") or table.findall("tgroup/thead/row")
    body = [row for part in table for row in (part.findall("tr") if part.tag == "tbody" else [part]) if row.tag == "tr"]
    body += table.findall("tgroup/tbody/row") + table.findall("tfoot/tr")
    _translate_cals_spans(table)
    rows = [shown for row in (*head, *body) if not is_unseen(row) for shown in _rows(row)]
    caption, notes, header_rows = text_of(table.find("caption")), "", len(head)
    # Word processors and some journals keep the caption and the notes in rows of their own.
    if not caption and rows and table_label(_only_text(rows[0])):
        caption, header_rows = _only_text(rows.pop(0)), max(header_rows - 1, 0)
    while len(rows) > 2 and (note := _only_text(rows[-1])) and rows[-1][0].columns > 1:
        notes = f"{note} {notes}".strip()
        del rows[-1]
    content = label_grid(rows, header_rows=header_rows or None)
    return evolve(content, label=table_label(caption, is_beside_table=True), caption=caption, notes=notes)


def _only_text(row: list[SourceCell]) -> str:
    return row[0].text if row and not any(cell.text for cell in row[1:]) else ""


def _translate_cals_spans(table: Element) -> None:
    """Some publishers use the OASIS table model, which names a span's first and last column."""
    columns = {spec.get("colname"): index for index, spec in enumerate(table.iterfind("tgroup/colspec"))}
    for entry in table.iter("entry"):
        if entry.get("namest") in columns and entry.get("nameend") in columns:
            entry.set("colspan", str(columns[entry.get("nameend")] - columns[entry.get("namest")] + 1))
        if entry.get("morerows", "").isdecimal():
            entry.set("rowspan", str(_span(entry, "morerows") + (entry.get("morerows") != "0")))
