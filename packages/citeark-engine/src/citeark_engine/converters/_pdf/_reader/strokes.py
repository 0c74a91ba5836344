"""What a line beside some text is like: its weight, its colour, and what it is a part of."""

from collections.abc import Iterator
from ctypes import byref, c_int

from .drawings import DrawingReader
from .pdfium import FAINT, WHITE, Colour, Handle, colour_of, pen_of, to_handle
from .shapes import Rect

_PATTERNS = (WHITE, (191, 191, 191))
"""PDFium gives these as the colours of gradients and of tiles."""


def inked(drawings: DrawingReader, line: Rect) -> Rect:
    """PDFium's box of a stroke is twice as thick as the stroke."""
    if line in drawings.broad:
        return drawings.broad[line]
    by = min(line.width, line.height) / 4 if _is_stroked(drawings, line) else 0
    return Rect(line.x0 + by, line.y0 + by, line.x1 - by, line.y1 - by)


def stands_out(drawings: DrawingReader, line: Rect, text: Rect) -> bool:
    """Whether the line is in a colour, no grey, that the text is not in."""
    colour = _colour(drawings, line)
    return colour is not None and max(colour) - min(colour) >= 4 * FAINT and colour not in _inks(drawings, text)


def is_paler(drawings: DrawingReader, line: Rect, text: Rect) -> bool:
    """Whether the line is so much lighter than the text that it leaves it plain to read."""
    colour = _colour(drawings, line)
    if colour is None or colour in _PATTERNS:
        return False
    return any(_lightness(colour) - _lightness(ink) > 140 for ink in _inks(drawings, text))


def is_border(drawings: DrawingReader, part: Rect, line: Rect) -> bool:
    """Whether the line with this part is a side of a frame, or of a cell that cuts off its text."""
    turns, item = int(line.height > line.width), drawings.lines.get(part)
    if item and any(by == item and side.turned(turns).height > 3.5 for side, by in drawings.lines.items()):
        return True
    rule, cells = line.turned(turns), (clip.turned(turns) for clip in drawings.clips.values())
    ending = (cell for cell in cells if min(abs(cell.y0 - rule.y), abs(cell.y1 - rule.y)) < 1)
    return any(cell.height > 12 and cell.x_overlap(rule) > 0.8 * cell.width for cell in ending)


def is_tick(drawings: DrawingReader, line: Rect) -> bool:
    """Whether it stands on an axis, or on the side of a colour scale."""
    turns = int(line.height > line.width)
    bar = line.turned(turns)
    met = (other.turned(turns) for other in (*drawings.lines, *drawings.art) if other.touches(line, 0.2))
    return any(other.height > 2 * bar.width and other.x_overlap(bar) < 0.5 * bar.width for other in met)


def _item(drawings: DrawingReader, line: Rect) -> Handle:
    return to_handle(drawings.lines.get(line) or drawings.slashes.get(line) or drawings.specks.get(line))


def _is_stroked(drawings: DrawingReader, line: Rect) -> bool | None:
    """None for a picture or a glyph."""
    stroke = c_int()
    is_path = drawings.api.FPDFPath_GetDrawMode(_item(drawings, line), byref(c_int()), byref(stroke))
    return bool(stroke.value) if is_path else None


def _colour(drawings: DrawingReader, line: Rect) -> Colour | None:
    if (is_stroked := _is_stroked(drawings, line)) is None:
        return None
    return (pen_of if is_stroked else colour_of)(drawings.api, _item(drawings, line))


def _inks(drawings: DrawingReader, text: Rect) -> Iterator[Colour]:
    for owner, *sides in drawings.texts:
        if Rect(*sides).touches(text) and (colour := colour_of(drawings.api, to_handle(owner))):
            yield colour


def _lightness(colour: Colour) -> float:
    return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2]
