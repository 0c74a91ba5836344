"""Text that is struck out: by a line, by dots, by a slash or by a wave."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from .drawings import DrawingReader, common
from .pdfium import PdfPage
from .runs import RUN_GAP
from .shapes import Rect, Word, around
from .strokes import inked, is_border, is_paler

_BASE = attrgetter("base")
_MOST_SLASHES = 300
"""A page with more has a plot."""


class Heights:
    """The pieces of one direction, found by the height of a stroke."""

    def __init__(self, pieces: list[Word], turns: int) -> None:
        self.pieces, self.turns = pieces, turns

    @cached_property
    def _ordered(self) -> tuple[list[Word], list[float]]:
        ordered = sorted(self.pieces, key=_BASE)
        return ordered, list(map(_BASE, ordered))

    def between(self, top: float, bottom: float) -> list[Word]:
        """Those whose baseline is there."""
        ordered, bases = self._ordered
        return ordered[bisect_left(bases, top) : bisect_left(bases, bottom)]

    def at(self, y: float) -> list[Word]:
        """Those whose middle is at this height. A bar over a small letter is as high as a line through a digit."""
        return [
            piece
            for piece in self.between(y + 0.5, y + 9)
            if 0.12 < (height := (piece.base - y) / piece.size) < 0.56 and (height < 0.45 or piece.text[-1:].isdigit())
        ]

    def beside(self, strokes: Iterable[Rect]) -> dict[Rect, Rect]:
        """The level strokes and dots that are at the height of some text's middle, each with its upright box."""
        found = {}
        is_met: dict[float, bool] = {}
        for stroke in strokes:
            box = stroke.turned(self.turns) if self.turns else stroke
            y, height = (box.y0 + box.y1) / 2, box.y1 - box.y0
            if height < 2 or box.x1 - box.x0 > 1.8 * height:
                if y not in is_met:
                    is_met[y] = bool(self.at(y))
                if is_met[y]:
                    found[stroke] = box
        return found


def struck_by_lines(page: PdfPage, text: Heights, drawings: DrawingReader, lines: dict[Rect, Rect]) -> Iterator[Rect]:
    """The boxes that `lines`, which are `beside` the text, strike out. Those lines are no rules any more."""
    for chain in _chains(lines, level=True):
        # A line may be drawn word by word, with a part for each blank, or dot by dot.
        for parts in (chain, *([part] for part in chain if len(chain) > 1)):
            line, items = around(lines[part] for part in parts), [drawings.lines.get(part) for part in parts]
            crossed = _crossed(line, text.at(line.y))
            if not crossed:
                continue
            spans = _spans(line, crossed, text)
            places = [around(crossed)] if spans else _numbers_of_row(line, crossed, text)
            if not places or is_border(drawings, parts[0], line.turned(-text.turns)):
                continue
            # What is pale is a marker's stripe if it is thick, and a plot's grid if it runs on.
            weight = inked(drawings, parts[0]).turned(text.turns).height / crossed[0].size
            is_mark = (weight > 0.15 or not spans) and is_paler(drawings, parts[0], places[0].turned(-text.turns))
            if (
                weight <= 0.3
                and not is_mark
                and all(_is_drawn(page, items, line, place, text.turns) for place in places)
            ):
                yield _erased_by(line, crossed).turned(-text.turns)
                drawings.forget(chain)
                if parts is chain:
                    break


def struck_by_slashes(
    page: PdfPage, text: Heights, drawings: DrawingReader, slashes: dict[Rect, int | None]
) -> Iterator[Rect]:
    """Strokes from one corner of some words to the other, or that waver along them."""
    for chain in _chains({slash: slash for slash in slashes}, level=False) if len(slashes) < _MOST_SLASHES else ():
        for parts in (chain, *([part] for part in chain if len(chain) > 1)):
            slash = around(parts).turned(text.turns)
            crossed = _crossed(slash, text.at(slash.y))
            if not (crossed and slash.height < 1.6 * crossed[0].size and _spans(slash, crossed, text)):
                continue
            if not any(piece.x0 - 2 < slash.x < piece.x1 + 2 for piece in crossed):
                continue  # An arrow may pass between two labels.
            words, items = around(crossed), [slashes[part] for part in parts]
            is_mark = is_paler(drawings, parts[0], words.turned(-text.turns))
            if not is_mark and _is_drawn(page, items, slash, words, text.turns):
                yield _erased_by(slash, crossed).turned(-text.turns)
                if parts is chain:
                    break


def close_gaps(pieces: list[Word]) -> list[Word]:
    """The pieces that have text, stretched over the struck ones, so that their word, line or cell stays whole."""
    kept: list[Word] = []
    last = left = None
    start = space = 0.0
    for piece in pieces:
        gap = piece.x0 - last.x1 if last else 0
        size = max(piece.size, last.size) if last else 0
        if last is None or not (abs(piece.base - last.base) < 0.6 * size and -size < gap < RUN_GAP * size):
            left, start = None, piece.x0
        elif last.text:
            left, space = last, max(gap, 0.2 * size * piece.spaced)
        elif piece.text and left:
            left.x1 = piece.x0 - max(space, gap)
            piece.spaced = max(space, gap) > 0.14 * size
        elif piece.text:
            piece.x0 = start
        if piece.text:
            kept.append(piece)
        elif left:
            left.x1 = piece.x1
        last = piece
    return kept


def _chains(strokes: dict[Rect, Rect], *, level: bool) -> list[list[Rect]]:
    """Strokes that are drawn one after the other, and carry each other on."""
    chains: list[list[Rect]] = []
    last = None
    for stroke, box in strokes.items():
        if last and last.touches(box, 2.5) and not (level and abs(last.y0 - box.y0) + abs(last.y1 - box.y1) > 0.1):
            chains[-1].append(stroke)
        else:
            chains.append([stroke])
        last = box
    return chains


def _crossed(line: Rect, level: list[Word]) -> list[Word]:
    return [piece for piece in level if piece.x_overlap(line) > 0.3 * min(piece.size, piece.width)]


def _spans(line: Rect, crossed: list[Word], text: Heights) -> bool:
    """Whether the line begins and ends with the words. A table's rule through a label runs on."""
    size, base = crossed[0].size, crossed[0].base
    scripts = [p for p in text.between(base - 0.6 * size, base + 0.3 * size) if p.size < 0.92 * size]
    words = {*crossed, *_crossed(line, scripts)}
    whole = around(words)
    is_within = whole.x0 - size < line.x0 and line.x1 < whole.x1 + size
    return is_within and sum(piece.x_overlap(line) for piece in words) > 0.5 * line.width


def _numbers_of_row(line: Rect, crossed: list[Word], text: Heights) -> list[Rect]:
    """The first and last of several on a struck row. Cells that span a rule have other rows half a line away."""
    size, base = crossed[0].size, crossed[0].base
    numbers = [piece for piece in crossed if piece.text[-1].isdigit()]
    if len(numbers) < 2:
        return []
    near = _crossed(line, text.between(base - 1.05 * size, base + 1.05 * size))
    if any(abs(piece.base - base) > 0.2 * size and piece.size > 0.92 * size for piece in near):
        return []
    return [numbers[0], numbers[-1]]


def _is_drawn(page: PdfPage, items: list[int | None], line: Rect, words: Rect, turns: int) -> bool:
    """A line may be clipped away, covered, or in the colour of what is behind it."""
    place = common(Rect(line.x0, line.y0 - 0.6, line.x1, line.y1 + 0.6), words)
    return None in items or page.shows(items, Rect(place.x0 + 0.5, place.y0, place.x1 - 0.5, place.y1).turned(-turns))


def _erased_by(line: Rect, crossed: list[Word]) -> Rect:
    """It holds the middle of raised and lowered glyphs too."""
    size, base = crossed[0].size, crossed[0].base
    return Rect(line.x0, base - 0.75 * size, line.x1, base + 0.1 * size)
