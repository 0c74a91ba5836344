"""Rewrites Word's XML where mammoth would drop what the page shows, or keep what it hides."""

import re
from collections.abc import Callable, Container
from functools import cache
from xml.etree.ElementTree import Element, SubElement, tostring

from defusedxml.ElementTree import fromstring

from citeark_engine._document import UNREADABLE
from citeark_engine._tables import refuse_too_many_cells
from citeark_engine.converters._text import entries_in_line, in_font, lowered, one_number, raised
from citeark_engine.converters._word.grid import drop_slivers
from citeark_engine.converters._word.grounds import may_be_dark, paragraphs_on_dark
from citeark_engine.converters._word.styles import (
    Properties,
    Styles,
    is_on,
    name_of,
    outermost,
    value_of,
)

FORMULA_STYLE = "CiteArkFormula"

_TWIPS_PER_INDENT = 80
_EM_SPACE = "\u2003"
_LEAST_RISE = 4  # In half points. Less only trims a line.
_LARGEST_GLYPH = 20 * 12700  # 20 points
_UNSEEN = ("vanish", "strike", "dstrike")
_BESIDE_DISPLAY = re.compile(r"[\s.,;]*(?:\([A-Z]?[0-9.]+[a-z]?\)\s*)?")
_NUMBER_OF_EQUATION = re.compile(r"#\([^()]*\)$")
_DRAWN_FIELD = re.compile(r"(?i)\s*(?:SYMBOL|EQ)\b")
# Mammoth drops these with their content, such as a caption's number. It keeps that of a smart tag.
_KNOWN_AS = {"fldSimple": "smartTag", "dir": "smartTag", "bdo": "smartTag", "cr": "br", "ptab": "tab"}


def as_shown(xml: bytes, styles: Styles, pictures: Container[str]) -> bytes:
    """`pictures` has the ids of those that are to be kept."""
    refuse_too_many_cells(xml.count(b"</w:tc>") + xml.count(b"<w:tab/>"))
    root: Element = fromstring(xml)
    w = root.tag[: root.tag.find("}") + 1]
    on_dark = cache(lambda: paragraphs_on_dark(root, styles, w))  # Few papers have white text.
    for paragraph in root.iter(f"{w}p"):
        _show_runs(paragraph, styles, on_dark, w)
        _spell_equations(paragraph, w)
    for name, known in _KNOWN_AS.items():
        for element in root.iter(f"{w}{name}"):
            element.tag = f"{w}{known}"
    for embedded in root.iter(f"{w}object"):
        # An old equation is a picture, and may be the sign of the number beside it.
        _replace(embedded, f"{w}t", UNREADABLE)
    for picture in (element for element in root.iter() if name_of(element) in ("blip", "imagedata")):
        if not any(value in pictures for value in picture.attrib.values()):
            picture.tag = f"{w}proofErr"  # Which mammoth passes over.
    for table in root.iter(f"{w}tbl"):
        drop_slivers(table, w)
    for row in root.iter(f"{w}tr"):
        _show_layout(row, styles, w)
    return bytes(tostring(root, encoding="utf-8"))


def _replace(element: Element, tag: str, text: str | None = None) -> None:
    element.clear()
    element.tag, element.text = tag, text


def _spell_equations(paragraph: Element, w: str) -> None:
    for equation in [element for element in paragraph.iter() if name_of(element) in ("oMathPara", "oMath")]:
        beside = "".join(text.text or "" for text in paragraph.iterfind(f"{w}r/{w}t"))
        is_matrix = equation.find(".//{*}m") is not None and len(paragraph.findall("{*}oMath")) == 1
        if (name_of(equation) == "oMathPara" or is_matrix) and _BESIDE_DISPLAY.fullmatch(beside):
            paragraph[:] = [Element(f"{w}pPr"), equation]
            SubElement(paragraph[0], f"{w}pStyle", {f"{w}val": FORMULA_STYLE})
        text = re.sub(r" ?([=<>≤≥±]) ?", r" \1 ", _linear(equation)).strip()
        text = _NUMBER_OF_EQUATION.sub("", text)
        _replace(equation, f"{w}r")
        SubElement(equation, f"{w}t").text = text


def _linear(element: Element) -> str:
    """An equation on one line, with raised and lowered text marked."""
    name = name_of(element)
    if name == "t":
        return one_number(element.text or "").replace("-", "−")
    if name in ("del", "moveFrom") or name.endswith("Pr"):
        return ""
    if name == "phant" and value_of(element.find("{*}phantPr/{*}show")) in ("0", "false", "off"):
        return ""
    parts: list[str] = []
    for child in (child for child in element if not name_of(child).endswith("Pr")):
        is_mixed_number = name_of(child) == "f" and "".join(parts[-1:])[-1:].isdecimal()
        parts.append(f"({_linear(child)})" if is_mixed_number else _linear(child))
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
            return value_of(element.find("{*}naryPr/{*}chr"), "∫") + "".join(parts)
        case "d":
            opening, closing = element.find("{*}dPr/{*}begChr"), element.find("{*}dPr/{*}endChr")
            return value_of(opening, "(") + ", ".join(parts) + value_of(closing, ")")
        case "m" | "mr":
            return entries_in_line(parts)
        case "eqArr" | "oMathPara":
            return " ".join(parts)
    return "".join(parts)


def _show_runs(paragraph: Element, styles: Styles, on_dark: Callable[[], Container[Element]], w: str) -> None:
    """Drops what is hidden or struck out, and gives the other runs their signs and heights."""
    own = styles.of_paragraph(paragraph)
    looks = {run: styles.of_run(run, own) for run in outermost(paragraph, "r")}  # A text box has its own.
    written = [run for run in looks if (run.findtext("{*}t") or "").strip()]
    white = {run for run in written if _is_white(looks[run])}
    # Words that are all white, or white by their paragraph's style, may stand on a drawing.
    is_title = bool(white) and (
        (len(white) == len(written) and any(map(str.isalpha, "".join(paragraph.itertext()))))
        or _is_white(styles.of_run(Element("r"), own))
    )
    unseen = {run for run in white if not (is_title or may_be_dark(looks[run], own, otherwise=paragraph in on_dark()))}
    main = max(written, key=lambda run: (_size(looks[run]), len(run.findtext("{*}t") or "")), default=None)
    baseline = 0 if main is None else _height(looks[main])
    for run, look in looks.items():
        if any(is_on(look.get(name)) for name in _UNSEEN) or run in unseen:
            del run[:]
        elif run.tag == f"{w}r":
            for part in run:
                _spell_part(part, value_of(look.get("rFonts"), key="ascii"), w)
            # A picture is lowered to stand on the line, and must stay beside the number whose sign it may be.
            is_picture = run.find(f"{w}object") is not None or run.findtext(f"{w}t") == UNREADABLE
            rise = 0 if is_picture else _height(look) - baseline
            moved = "" if abs(rise) < _LEAST_RISE else "superscript" if rise > 0 else "subscript"
            if place := value_of(look.get("vertAlign")).replace("baseline", "") or moved:
                if run.find(f"{w}rPr") is None:
                    run.insert(0, Element(f"{w}rPr"))
                run.findall(f"{w}rPr")[0].insert(0, Element(f"{w}vertAlign", {f"{w}val": place}))


def _is_white(look: Properties) -> bool:
    return value_of(look.get("color")).upper() == "FFFFFF"


def _size(look: Properties) -> int:
    """In half points. Text that does not say is of the usual size."""
    size = value_of(look.get("sz"))
    return int(size) if re.fullmatch(r"[0-9]{1,4}", size) else 22


def _height(look: Properties) -> int:
    height = value_of(look.get("position"))
    return int(height) if re.fullmatch(r"-?[0-9]{1,4}", height) else 0


def _spell_part(part: Element, font: str, w: str) -> None:
    name = name_of(part)
    if name == "t":
        part.text = in_font(part.text or "", font)
    elif name == "sym":
        code = int(value_of(part, "0", key="char"), 16) % 0x100
        _replace(part, f"{w}t", in_font(chr(0xF000 + code), value_of(part, key="font")))
    elif (name == "instrText" and _DRAWN_FIELD.match(part.text or "")) or _is_glyph(part):
        _replace(part, f"{w}t", UNREADABLE)


def _is_glyph(part: Element) -> bool:
    """A picture in the line that is no larger than a letter."""
    size = part.find("{*}inline/{*}extent") if len(part) else None
    return size is not None and all(int(length) < _LARGEST_GLYPH for length in size.attrib.values())


def _show_layout(row: Element, styles: Styles, w: str) -> None:
    """A row that starts further right gets an empty cell, and an indented label the spaces that say so."""
    # Google Docs says of every row that it is no header, and mammoth sees only that something is said.
    for mark in row.iterfind(f"{w}trPr/{w}tblHeader"):
        if not is_on(mark):
            mark.tag = f"{w}cantSplit"
    if (skipped := value_of(row.find(f"{w}trPr/{w}gridBefore"))).isdecimal() and int(skipped):
        cell = Element(f"{w}tc")
        SubElement(SubElement(cell, f"{w}tcPr"), f"{w}gridSpan", {f"{w}val": skipped})
        row.insert(0, cell)
    first = row.find(f"{w}tc/{w}p")
    text = None if first is None else first.find(f".//{w}t")
    if first is None or text is None or not text.text:
        return
    lengths = [
        length
        for side, length in styles.of_paragraph(first).get("ind", Element("ind")).items()
        if not side.endswith(("right", "end", "hanging", "Chars"))
    ]
    steps = min(sum(int(length) for length in lengths if length.isdecimal()) // _TWIPS_PER_INDENT, 40)
    text.text = _EM_SPACE * (steps + len(text.text) - len(text.text.lstrip(" "))) + text.text.lstrip(" ")
