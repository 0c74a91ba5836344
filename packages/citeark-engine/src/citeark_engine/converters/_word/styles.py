"""What a run or a paragraph looks like, whether it says so itself or its style does."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

Properties = dict[str, Element]
"""By name, such as `vanish` or `ind`."""


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def outermost(parent: Element, name: str) -> Iterator[Element]:
    """Those of this name, also within a link or a content control, but not those that they hold themselves."""
    for child in parent:
        yield from [child] if name_of(child) == name else outermost(child, name)


def value_of(element: Element | None, default: str = "", *, key: str = "val") -> str:
    values = [] if element is None else [value for name, value in element.items() if name.endswith(f"}}{key}")]
    return values[0] if values else default


def is_on(switch: Element | None) -> bool:
    return switch is not None and value_of(switch) not in ("0", "false", "off")


class Styles:
    def __init__(self, xml: bytes | None) -> None:
        styles = fromstring(xml).iterfind("{*}style") if xml else ()
        self._by_id: dict[str, Element] = {value_of(style, key="styleId"): style for style in styles}
        self._inherited: dict[tuple[str, str], Properties] = {}

    def of_paragraph(self, paragraph: Element) -> Properties:
        own = own_properties(paragraph, "pPr")
        return self._of_style(own.get("pStyle"), "pPr") | own

    def of_run(self, run: Element, paragraph: Properties) -> Properties:
        own = own_properties(run, "rPr")
        return self._of_style(paragraph.get("pStyle"), "rPr") | self._of_style(own.get("rStyle"), "rPr") | own

    def of_table(self, reference: Element | None) -> dict[str, Properties]:
        """Its cells' look by the style's parts, such as `firstRow`."""
        parts: dict[str, Properties] = {}
        for style in reversed(list(self._lineage(value_of(reference)))):
            for part in (style, *style.iterfind("{*}tblStylePr")):
                name = "wholeTable" if part is style else value_of(part, key="type")
                parts[name] = parts.get(name, {}) | own_properties(part, "tblPr") | own_properties(part, "tcPr")
        return parts

    def _of_style(self, reference: Element | None, kind: str) -> Properties:
        key = value_of(reference), kind
        if key not in self._inherited:
            oldest_first = reversed(list(self._lineage(key[0])))
            self._inherited[key] = dict(each for style in oldest_first for each in own_properties(style, kind).items())
        return self._inherited[key]

    def _lineage(self, id_: str) -> Iterator[Element]:
        seen = set()
        while id_ in self._by_id and id_ not in seen:
            seen.add(id_)
            yield self._by_id[id_]
            id_ = value_of(self._by_id[id_].find("{*}basedOn"))


def own_properties(element: Element, kind: str) -> Properties:
    return {name_of(each): each for holder in element if name_of(holder) == kind for each in holder}
