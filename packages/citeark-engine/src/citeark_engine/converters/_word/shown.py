"""Rewrites Word's XML where mammoth would drop what the page shows, or keep what it hides."""

import re
from collections.abc import Container
from xml.etree.ElementTree import Element, SubElement, tostring

from defusedxml.ElementTree import fromstring

from citeark_engine._document import UNREADABLE
from citeark_engine._tables import refuse_too_many_cells
from citeark_engine.converters._text import lowered, raised

FORMULA_STYLE = "CiteArkFormula"

_TWIPS_PER_INDENT = 80
_EM_SPACE = "\u2003"


def as_shown(xml: bytes, pictures: Container[str]) -> bytes:
    """`pictures` has the ids of those that are to be kept."""
    refuse_too_many_cells(xml.count(b"</w:tc>"))
    root: Element = fromstring(xml)
    w = root.tag[: root.tag.find("}") + 1]
    for paragraph in root.iter(f"{w}p"):
        _spell_equations(paragraph, w)
        _drop_unseen(paragraph, w)
    for field in root.iter(f"{w}fldSimple"):
        field.tag = f"{w}smartTag"  # Such as a caption's number. Mammoth keeps the content of this tag.
    for embedded in root.iter(f"{w}object"):
        # An old equation is a picture, and may be the sign of the number beside it.
        _replace(embedded, f"{w}t", UNREADABLE)
    for picture in (element for element in root.iter() if _name(element) in ("blip", "imagedata")):
        if not any(value in pictures for value in picture.attrib.values()):
            picture.tag = f"{w}proofErr"  # Which mammoth passes over.
    for row in root.iter(f"{w}tr"):
        _show_layout(row, w)
    return bytes(tostring(root, encoding="utf-8"))


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _value(element: Element | None, default: str = "") -> str:
    values = [] if element is None else [value for key, value in element.items() if key.endswith("}val")]
    return values[0] if values else default


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _value(switch) not in ("0", "false", "off")


def _replace(element: Element, tag: str, text: str | None = None) -> None:
    element.clear()
    element.tag, element.text = tag, text


def _spell_equations(paragraph: Element, w: str) -> None:
    for equation in [element for element in paragraph.iter() if _name(element) in ("oMathPara", "oMath")]:
        if _name(equation) == "oMathPara" and paragraph.find(f"{w}r/{w}t") is None:
            paragraph[:] = [Element(f"{w}pPr"), equation]
            SubElement(paragraph[0], f"{w}pStyle", {f"{w}val": FORMULA_STYLE})
        text = re.sub(r" ?([=<>≤≥±]) ?", r" \1 ", _linear(equation)).strip()
        _replace(equation, f"{w}r")
        SubElement(equation, f"{w}t").text = text


def _linear(element: Element) -> str:
    """An equation on one line, with raised and lowered text marked."""
    name = _name(element)
    if name == "t":
        return (element.text or "").replace("-", "−")
    if name in ("del", "moveFrom") or name.endswith("Pr"):
        return ""
    parts = [_linear(child) for child in element if not _name(child).endswith("Pr")]
    match name:
        case "sup":
            return raised("".join(parts))
        case "sub":
            return lowered("".join(parts))
        case "f":
            return "/".join(part if re.fullmatch(r"[\w.]+", part) else f"({part})" for part in parts)
        case "rad":
            return f"√({''.join(parts[-1:])})"
        case "nary":
            return _value(element.find("{*}naryPr/{*}chr"), "∫") + "".join(parts)
        case "d":
            opening, closing = element.find("{*}dPr/{*}begChr"), element.find("{*}dPr/{*}endChr")
            return _value(opening, "(") + ", ".join(parts) + _value(closing, ")")
        case "m" | "mr" | "eqArr" | "oMathPara":
            return " ".join(parts)
    return "".join(parts)


def _drop_unseen(paragraph: Element, w: str) -> None:
    """Hidden and doubly struck text, and white text beside other text, as pads a number."""

    def is_on(run: Element, name: str) -> bool:
        return _is_on(run.find(f"{w}rPr/{w}{name}"))

    runs = [run for run in paragraph.iter(f"{w}r") if (run.findtext(f"{w}t") or "").strip()]
    white = [run for run in runs if _value(run.find(f"{w}rPr/{w}color")).upper() == "FFFFFF"]
    for run in runs:
        if is_on(run, "vanish") or is_on(run, "dstrike") or (run in white and len(white) < len(runs)):
            _replace(run, f"{w}r")


def _show_layout(row: Element, w: str) -> None:
    """A row that starts further right gets an empty cell, and an indented label the spaces that say so."""
    # Google Docs says of every row that it is no header, and mammoth sees only that something is said.
    for mark in row.iterfind(f"{w}trPr/{w}tblHeader"):
        if not _is_on(mark):
            mark.tag = f"{w}cantSplit"
    if (skipped := _value(row.find(f"{w}trPr/{w}gridBefore"))).isdecimal() and int(skipped):
        cell = Element(f"{w}tc")
        SubElement(SubElement(cell, f"{w}tcPr"), f"{w}gridSpan", {f"{w}val": skipped})
        row.insert(0, cell)
    first = row.find(f"{w}tc/{w}p")
    text = None if first is None else first.find(f".//{w}t")
    if first is None or text is None or not text.text:
        return
    lengths = [
        length
        for indent in first.iterfind(f"{w}pPr/{w}ind")
        for side, length in indent.items()
        if not side.endswith(("right", "end", "hanging", "Chars"))
    ]
    steps = min(sum(int(length) for length in lengths if length.isdecimal()) // _TWIPS_PER_INDENT, 40)
    text.text = _EM_SPACE * (steps + len(text.text) - len(text.text.lstrip(" "))) + text.text.lstrip(" ")
