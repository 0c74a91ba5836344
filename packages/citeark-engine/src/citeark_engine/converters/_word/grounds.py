"""What stands behind a paragraph, which decides whether its white text can be seen."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citeark_engine.converters._word.styles import Properties, Styles, is_on, outermost, own_properties, value_of

_PALE = 200
"""On a ground of this brightness, out of 255, white text cannot be read."""
_LOOK_BITS = {"firstRow": 0x20, "lastRow": 0x40, "firstColumn": 0x80, "lastColumn": 0x100}
_LOOK_BITS |= {"noHBand": 0x200, "noVBand": 0x400}
_CORNERS = {"nwCell": ("firstRow", "firstCol"), "neCell": ("firstRow", "lastCol")}
_CORNERS |= {"swCell": ("lastRow", "firstCol"), "seCell": ("lastRow", "lastCol")}


def may_be_dark(*looks: Properties, otherwise: bool) -> bool:
    """By the first of them that has a ground. One whose colour is not given may be dark."""
    for look in looks:
        if value_of(look.get("highlight")) not in ("", "none"):
            return value_of(look["highlight"]) != "white"
        shade = look.get("shd")
        pattern, colour = value_of(shade), value_of(shade, key="fill")
        if pattern == "solid":
            colour = value_of(shade, key="color")
        elif re.fullmatch(r"pct[2-9][0-9]", pattern):
            return True
        if re.fullmatch(r"[0-9A-Fa-f]{6}", colour):
            red, green, blue = bytes.fromhex(colour)
            return 0.3 * red + 0.59 * green + 0.11 * blue < _PALE
        if pattern == "solid" or value_of(shade, key="themeFill"):
            return True
    return otherwise


def paragraphs_on_dark(root: Element, styles: Styles, w: str) -> set[Element]:
    """Those whose ground is dark or unknown, as that of a text box is."""
    page = value_of(root.find(f"{w}background"), "FFFFFF", key="color").upper() not in ("FFFFFF", "AUTO")
    is_dark = dict.fromkeys(root.iter(f"{w}p"), page)
    for box in root.iter(f"{w}txbxContent"):
        is_dark |= dict.fromkeys(box.iter(f"{w}p"), True)
    for table in root.iter(f"{w}tbl"):  # An outer one comes first.
        for cell, looks in _looks_of_cells(table, styles, w):
            for paragraph in outermost(cell, "p"):
                is_dark[paragraph] = may_be_dark(*looks, otherwise=is_dark[paragraph])
    return {paragraph for paragraph, ground in is_dark.items() if ground}


def _looks_of_cells(table: Element, styles: Styles, w: str) -> Iterator[tuple[Element, list[Properties]]]:
    """Strongest first."""
    own = own_properties(table, "tblPr")
    by_part = styles.of_table(own.get("tblStyle"))
    rows = list(outermost(table, "tr"))
    for y, row in enumerate(rows):
        cells = list(outermost(row, "tc"))
        # Word gives each of the rows that repeat on every page the first row's look.
        line = 0 if is_on(row.find(f"{w}trPr/{w}tblHeader")) else y
        for x, cell in enumerate(cells):
            parts = _parts_over(own.get("tblLook"), line, len(rows), x, len(cells))
            styled = [by_part[part] for part in parts if part in by_part]
            yield cell, [own_properties(cell, "tcPr"), own_properties(row, "tblPrEx"), *styled, own]


def _parts_over(look: Element | None, y: int, height: int, x: int, width: int) -> list[str]:
    """The parts of a table's style that apply to a cell, strongest first."""
    bits = value_of(look, "04A0")
    stated = int(bits, 16) if re.fullmatch(r"[0-9A-Fa-f]{1,4}", bits) else 0
    on = {
        name for name, bit in _LOOK_BITS.items() if value_of(look, "1" * bool(stated & bit), key=name) in ("1", "true")
    }
    edges = {
        "firstRow": y == 0 and "firstRow" in on,
        "lastRow": y == height - 1 and "lastRow" in on,
        "firstCol": x == 0 and "firstColumn" in on,
        "lastCol": x == width - 1 and "lastColumn" in on,
    }
    parts = [corner for corner, sides in _CORNERS.items() if all(edges[side] for side in sides)]
    parts += [edge for edge, applies in edges.items() if applies]
    if "noHBand" not in on and not edges["firstRow"]:
        parts.append(f"band{(y - ('firstRow' in on)) % 2 + 1}Horz")
    if "noVBand" not in on and not edges["firstCol"]:
        parts.append(f"band{(x - ('firstColumn' in on)) % 2 + 1}Vert")
    return [*parts, "wholeTable"]
