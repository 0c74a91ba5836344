"""HTML as Markdown-like text: headings with `#`, code and its output in fences, tables as tab-separated rows."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citeark_engine.converters._html import cells_in, is_unseen, lays_out_the_page, parse_html, text_of

_UNSEEN = {"script", "style", "head", "nav", "svg", "noscript", "template", "button"}
_BLOCKS = {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "pre", "section", "article", "main", "body", "html"}
_BLOCKS |= {"blockquote", "figure", "figcaption", "details", "center", "header", "footer", "hr"}
_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_CODE_CLASS = re.compile(r"\b(?:sourceCode|highlight|language-\w+|r|python|julia|stata|source|codeinput|input_area)\b")
_CHROME = re.compile(r"\b(?:prompt|jp-(?:In|Out)putPrompt|tocify|header-section-number|anchor-link)\b")
_TABLE = re.compile(r"<table\b(?:(?!<table\b).)*?</table>", re.DOTALL)
# As flextable and gt write into a knitted document
_RAW_BLOCK = re.compile(r"^(`{3,}) ?\{=html\}\s*$(.*?)^\1\s*$", re.DOTALL | re.MULTILINE)
_RAISED_POINT = re.compile(r"(?<=[0-9])·(?=[0-9])(?!10[\^⁻⁰¹²³⁴-⁹])")
_WIDEST_SPAN = 200


def html_text(html: str) -> str:
    return with_decimal_points("\n\n".join(_blocks(parse_html(html), is_code=False)) + "\n")


def with_decimal_points(text: str) -> str:
    """Some medical journals print 4·8. In `2·10^{3}` the dot multiplies."""
    return _RAISED_POINT.sub(".", text)


def markdown_text(markdown: str) -> str | None:
    """With its HTML tables as rows. None if it has none."""
    if "</table>" not in markdown:
        return None
    text = _TABLE.sub(
        lambda table: f"\n{html_text(table[0])}\n", _RAW_BLOCK.sub(lambda raw: html_text(raw[2]), markdown)
    )
    return None if text == markdown else text


def fence(text: str, language: str = "") -> str:
    marks = "`" * max((len(run) + 1 for run in re.findall("```+", text)), default=3)
    return f"{marks}{language}\n{text.strip(chr(10))}\n{marks}"


def _blocks(element: Element, *, is_code: bool) -> Iterator[str]:
    classes = element.get("class", "")
    if element.tag in _UNSEEN or _CHROME.search(classes) or element.get("id") == "TOC":
        return
    is_code = is_code or _CODE_CLASS.search(classes) is not None
    if element.tag == "pre":
        is_code = is_code or any(_CODE_CLASS.search(child.get("class", "")) for child in element.findall("code"))
        yield fence("".join(element.itertext()), "code" if is_code else "")
    elif element.tag in _HEADINGS:
        yield f"{_HEADINGS[element.tag]} {text_of(element).rstrip('¶')}"
    elif element.tag == "table" and not lays_out_the_page(element):
        yield _table(element)
    else:
        run = Element("p")
        run.text = element.text
        for child in element:
            if any(inner.tag in _BLOCKS or inner.tag in _HEADINGS or inner.tag in _UNSEEN for inner in child.iter()):
                yield from filter(None, [text_of(run)])
                yield from _blocks(child, is_code=is_code)
                run = Element("p")
                run.text = child.tail
            else:
                run.append(child)
        yield from filter(None, [text_of(run)])


def _table(table: Element) -> str:
    """A label is repeated in every place that it spans, and a number is not."""
    lines = [text_of(caption) for caption in table.findall("caption")]
    hanging: dict[int, tuple[str, int]] = {}
    nested = set(table.iterfind(".//table//tr"))
    for row in (row for row in table.iter("tr") if row not in nested and not is_unseen(row)):
        placed = {column: text for column, (text, _) in hanging.items()}
        hanging = {column: (text, rows - 1) for column, (text, rows) in hanging.items() if rows > 1}
        column = 0
        for cell in cells_in(row):
            text = text_of(cell)
            repeated = text if cell.tag == "th" or re.match(r"[^\W\d]", text) else ""
            for step in range(_span(cell, "colspan")):
                while column in placed:
                    column += 1
                placed[column] = repeated if step else text
                if _span(cell, "rowspan") > 1:
                    hanging[column] = repeated, _span(cell, "rowspan") - 1
        if any(placed.values()):
            cells = [placed.get(column, "") for column in range(max(placed) + 1)]
            is_one_cell = len(cells) > 1 and len(row) == 1
            lines.append(cells[0] + "\t" * (len(cells) - 1) if is_one_cell else "\t".join(cells))
    return "\n".join(lines)


def _span(cell: Element, attribute: str) -> int:
    written = cell.get(attribute, "").strip()
    return min(max(int(written[:4]), 1), _WIDEST_SPAN) if written.isdecimal() else 1
