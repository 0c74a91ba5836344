"""Where what the page shows differs from its text: text that is unseen or struck out, and signs made with a line."""

import re
from bisect import bisect_left
from operator import attrgetter

from citeark_engine._tables._texts import UNDERLINED

from .drawings import DrawingReader
from .glyphs import GlyphReader
from .pdfium import PdfPage
from .shapes import Font, Rect, Word
from .signs import is_bar
from .unseen import Sight

_BASE = attrgetter("base")
_STARTS_NUMBER = re.compile(r"\.?\d").match
_MOST_SLASHES, _MOST_STROKES = 30, 600
"""A page with more short lines than these has a plot, whose ticks and dashes stand beside its labels."""


def read_shown(page: PdfPage, drawings: DrawingReader, fonts: dict[int | None, Font]) -> GlyphReader:
    """The page's glyphs. Few pages strike any out, and those are read a second time."""
    sight, (deleted, painted) = Sight(page, drawings), page.annotations()
    erasures = [*sight.uncover(painted), *((None, box) for box in deleted)]
    glyphs = GlyphReader(page, sight, fonts, erasures)
    struck = [box.turned(-turns) for turns in range(4) for box in _struck(page, glyphs.pieces[turns], drawings, turns)]
    struck += _crossed_out(page, glyphs.pieces[0], drawings)
    if struck:
        glyphs = GlyphReader(page, sight, glyphs.fonts, [*erasures, *((None, box) for box in struck)])
    for turns in range(4):
        _add_drawn_minuses(page, glyphs.pieces[turns], drawings, turns)
        _read_underlined_signs(page, glyphs.pieces[turns], drawings, turns)
    return glyphs


def _beside(strokes: list[Rect], pieces: list[Word], turns: int) -> list[tuple[Rect, Rect, list[Word]]]:
    """Each level stroke at the height of some text's middle: as it was given, upright, and that text."""
    boxes = [(stroke, stroke.turned(turns) if turns else stroke) for stroke in strokes] if pieces else []
    boxes = [(stroke, box) for stroke, box in boxes if box.x1 - box.x0 > 2 * (box.y1 - box.y0)]
    ordered = sorted(pieces, key=_BASE) if boxes else []
    found = []
    for stroke, box in boxes:
        y = box.y
        near = ordered[bisect_left(ordered, y + 0.5, key=_BASE) : bisect_left(ordered, y + 7, key=_BASE)]
        if near and (level := [piece for piece in near if 0.14 * piece.size < piece.base - y < 0.45 * piece.size]):
            found.append((stroke, box, level))
    return found


def _struck(page: PdfPage, pieces: list[Word], drawings: DrawingReader, turns: int) -> list[Rect]:
    boxes = []
    for stroke, line, level in _beside(drawings.lines, pieces, turns):
        size = _size_of_spanned(line, level)
        if line.height < 0.25 * size and _is_drawn(page, line, turns):
            boxes.append(Rect(line.x0, line.y - 0.3 * size, line.x1, line.y + 0.3 * size))
            drawings.forget(stroke)
    return boxes


def _crossed_out(page: PdfPage, pieces: list[Word], drawings: DrawingReader) -> list[Rect]:
    """A stroke from one corner of some words to the other."""
    boxes = []
    for item, slash in drawings.slashes if len(drawings.slashes) < _MOST_SLASHES else ():
        y = slash.y
        size = _size_of_spanned(slash, [piece for piece in pieces if 0.1 < (piece.base - y) / piece.size < 0.55])
        if 0.4 * size < slash.height < 1.6 * size and page.shows(item, slash):
            boxes.append(Rect(slash.x0, y - 0.4 * size, slash.x1, y + 0.4 * size))
    return boxes


def _size_of_spanned(line: Rect, level: list[Word]) -> float:
    """That of the words with which the line begins and ends, or else 0. A table's rule through a label runs on."""
    crossed = [piece for piece in level if piece.x_overlap(line) > 0.3 * min(piece.size, piece.width)]
    if not crossed:
        return 0
    size = crossed[0].size
    begins = min(piece.x0 for piece in crossed) - 0.6 * size < line.x0
    ends = line.x1 < max(piece.x1 for piece in crossed) + 0.6 * size
    return size if begins and ends and sum(piece.x_overlap(line) for piece in crossed) > 0.55 * line.width else 0


def _is_drawn(page: PdfPage, line: Rect, turns: int) -> bool:
    """A line may be clipped away, white or covered. One that is seen is dark all along."""
    side, margin = 16, min(0.15 * line.width, 2)
    stretch = Rect(line.x0 + margin, line.y - 0.6, min(line.x1 - margin, line.x0 + 14), line.y + 0.6)
    greys = page.draw(stretch, turns, side)
    return all(min(greys[column::side]) < 215 for column in range(side))


def _add_drawn_minuses(page: PdfPage, pieces: list[Word], drawings: DrawingReader, turns: int) -> None:
    """A bar just before a number is its sign, be it a line, a picture, or a glyph that is named as a blank."""
    if not pieces:
        return
    strokes = [
        line for line in drawings.lines if line.x1 - line.x0 < 16 and line.y1 - line.y0 < 16
    ] + drawings.flat_text
    for stroke, bar, level in _beside(strokes, pieces, turns) if len(strokes) < _MOST_STROKES else ():
        number = next(
            (p for p in level if -0.1 * p.size < p.x0 - bar.x1 < 0.4 * p.size and _STARTS_NUMBER(p.text)), None
        )
        if number is None or not is_bar(bar, number.base, number.size):
            continue
        # It may have been read as a glyph, or be the bar of a fraction.
        near = (piece for piece in pieces if piece.y_overlap(bar) > -0.3 * number.size)
        if not any(piece.x_overlap(bar) > 0.3 * bar.width for piece in near) and _is_drawn(page, bar, turns):
            minus = Word("−", bar.x0, number.x0, number.base, number.size, number.font, number.spaced)
            number.spaced = False
            pieces.insert(pieces.index(number), minus)
            drawings.forget(stroke)


def _read_underlined_signs(page: PdfPage, pieces: list[Word], drawings: DrawingReader, turns: int) -> None:
    """Authors type `≤`, `≥` and `±` as `<`, `>` and `+` with a line under that one glyph."""
    short = [line for line in drawings.lines if line.x1 - line.x0 < 16 and line.y1 - line.y0 < 16] if pieces else []
    signed = [p for p in pieces if not UNDERLINED.keys().isdisjoint(p.text)] if 0 < len(short) < _MOST_STROKES else []
    for stroke in short if signed else ():
        line = stroke.turned(turns)
        for piece in signed:
            is_under = -0.05 < (line.y - piece.base) / piece.size < 0.3 and piece.x0 < line.x < piece.x1
            if is_under and 0.35 < line.width / piece.size < 1.1 and line.height < 0.3 * line.width:
                index = _sign_over(line, piece)
                if index is not None and _is_drawn(page, line, turns):
                    piece.text = piece.text[:index] + UNDERLINED[piece.text[index]] + piece.text[index + 1 :]
                    drawings.forget(stroke)


def _sign_over(line: Rect, piece: Word) -> int | None:
    """Only a piece's ends are measured, so the place of a glyph between them follows from the font's widths."""
    widths = [piece.font.widths.get(char, 0.5) for char in piece.text]
    scale = piece.width / (sum(widths) or 1)
    for index, char in enumerate(piece.text):
        start = piece.x0 + scale * sum(widths[:index])
        if char in UNDERLINED and max(start - line.x0, line.x1 - start - scale * widths[index]) < 0.35 * piece.size:
            return index
    return None
