"""Text that is in the file but cannot be seen. Geometry and colour raise the suspicion, and a rendering settles it."""

from bisect import bisect_left
from ctypes import c_double
from functools import cached_property
from itertools import pairwise, takewhile

from .drawings import DrawingReader, common
from .pdfium import FAINT, Colour, Handle, PdfPage, colour_of, layer_of, to_handle
from .shapes import Rect

_MOST_FALSE_ALARMS = 6
"""Renderings are slow, and the labels of one figure may raise hundreds of suspicions."""
_FILLED, _OUTLINED, _UNDRAWN = 0, 2, (3, 7)

Erasure = tuple[int | None, Rect]
"""A box in which one text object, or any, is not to be read."""


class Sight:
    """What can be seen of one page's text objects."""

    def __init__(self, page: PdfPage, drawings: DrawingReader) -> None:
        self.api, self._page, self._drawings = page.api, page, drawings
        self._false_alarms = 0
        self._layers: dict[int, bool] = {}
        self._alike: dict[Colour, list[Rect]] = {}
        self._evident: set[Colour] = set()
        """Colours that neither the paper nor anything on it has."""
        self.pale: set[int | None] = set()
        """Those of the text objects that `hides` was asked about whose fill is white, or nearly."""
        self.undrawn: set[int | None] = set()
        """Text objects that are not meant to be drawn, as OCR leaves them over a scan."""

    def is_between_rules(self, text: Rect) -> bool:
        """Whether level lines run above and below it, no further apart than those around a table's header."""
        return any(top < text.y < bottom for top, bottom in self.ruled_bands)

    @cached_property
    def ruled_bands(self) -> list[tuple[float, float]]:
        heights = sorted({round(line.y0) for line in self._drawings.lines if line.x1 - line.x0 > 25})
        bands: list[tuple[float, float]] = []
        for top, bottom in pairwise(heights):
            if bottom - top < 70:
                bands.append((bands.pop()[0] if bands and bands[-1][1] == top else top, bottom))
        return bands

    def uncover(self, annotations: list[Rect]) -> list[Erasure]:
        """Switch off the text objects that something is painted over, and give those of which it hides a part.

        PDFium reads a glyph that is drawn twice in one place only once, and that may be the one under the box.
        So one of the two is moved aside.
        """
        drawings = self._drawings
        covers = [*drawings.covers, *((len(drawings.texts), None, box, ()) for box in annotations)]
        texts = drawings.texts if covers else []
        middles = sorted(((y0 + y1) / 2, index) for index, (_, _, y0, _, y1) in enumerate(texts))
        gone: set[int | None] = set()
        lifts: dict[int | None, float] = {}
        partly = []
        for before, item, box, outer in covers:
            level = middles[bisect_left(middles, (box.y0,)) : bisect_left(middles, (box.y1,))]
            inside = [i for _, i in level if texts[i][1] < box.x1 - 1 and texts[i][3] > box.x0 + 1]
            if min(inside, default=before) >= before:
                continue
            shown = drawings.shown_part(item, box, outer) if item else box
            under = [(texts[i][0], Rect(*texts[i][1:])) for i in inside if i < before]
            under = [(owner, text) for owner, text in under if text.y_overlap(shown) > 0.7 * text.height]
            if under and not (item and drawings.is_solid_box(item, outer)):
                core = Rect(shown.x0 + 1.5, shown.y0 + 1.5, shown.x1 - 1.5, shown.y1 - 1.5)
                under = self._covered(under, core)
            cut = [owner for owner, text in under if text.x_overlap(shown) < text.width - 1]
            gone |= {owner for owner, _ in under}.difference(cut)
            lifts |= {texts[i][0]: 0.12 * (texts[i][4] - texts[i][2]) for i in inside if cut and i >= before}
            partly += [(owner, shown) for owner in cut]
        for owner in gone:
            self.api.FPDFPageObj_SetIsActive(to_handle(owner), 0)
        for owner, by in (lifts | dict.fromkeys(gone, 1e5)).items():
            self.api.FPDFPageObj_Transform(to_handle(owner), *map(c_double, (1, 0, 0, 1, 0, by)))
        return partly

    def _covered(self, under: list[Erasure], cover: Rect) -> list[Erasure]:
        """A scan may be painted over its own recognised text, which is all that there is to read."""
        page = self._page
        if cover.width * cover.height > 0.5 * (page.right - page.left) * (page.top - page.bottom):
            return []
        # If it lets the text in its middle through, it is a watermark or a frame.
        under = sorted(under, key=lambda text: -text[1].x_overlap(cover) / (text[1].width + 1))
        return list(takewhile(lambda text: self._is_unseen(text[0], common(text[1], cover)), under))

    def hides(self, owner: int | None, item: Handle) -> bool:
        """Whether a text object is clipped away, not drawn, in a hidden layer, or in the colour of what is behind."""
        backdrops, colour = self._drawings.backdrops, colour_of(self.api, item)
        if colour is not None and colour not in self._evident and min(colour) >= 255 - FAINT:
            self.pale.add(owner)
        if owner in self._drawings.hidden:
            return True
        if self.api.FPDFPageObj_CountMarks(item) and (layer := layer_of(self.api, item)):
            # A blank would not show in any layer.
            if layer not in self._layers and self.box(owner).width > 1:
                self._layers[layer] = self._is_unseen(owner, self.box(owner))
            if self._layers.get(layer):
                return True
        mode = self.api.FPDFTextObj_GetTextRenderMode(item)
        if mode in _UNDRAWN:
            self.undrawn.add(owner)
            # The letters may be drawn as a picture or as shapes.
            return not any(_touches(self.box(owner), boxes) for boxes in backdrops.values())
        if colour is None or colour in self._evident or mode not in (_FILLED, _OUTLINED):
            return False
        if owner in self.pale:
            box = self.box(owner)
            if not any(_touches(box, boxes) for paint, boxes in backdrops.items() if not _are_alike(paint, colour)):
                return mode == _FILLED or self._is_unseen(owner, box)
        if colour not in self._alike:
            self._alike[colour] = [b for paint, boxes in backdrops.items() if _are_alike(paint, colour) for b in boxes]
            if not self._alike[colour] and min(colour) < 255 - FAINT:
                self._evident.add(colour)
        if not self._alike[colour] or self._false_alarms >= _MOST_FALSE_ALARMS:
            return False
        box = self.box(owner)
        return any(backdrop.holds(box) for backdrop in self._alike[colour]) and self._is_unseen(owner, box)

    def box(self, owner: int | None) -> Rect:
        """Text within a plot, whose objects are not listed, has the whole page."""
        page = self._page
        return Rect(*self._sides.get(owner) or (page.left, -page.top, page.right, -page.bottom))

    @cached_property
    def _sides(self) -> dict[int | None, tuple[float, float, float, float]]:
        return {text[0]: text[1:] for text in self._drawings.texts}

    def _is_unseen(self, owner: int | None, box: Rect) -> bool:
        is_listed = owner in self._sides
        is_unseen = is_listed and self._false_alarms < _MOST_FALSE_ALARMS and not self._page.shows(owner, box)
        self._false_alarms += is_listed and not is_unseen
        return is_unseen


def _touches(box: Rect, others: list[Rect]) -> bool:
    return any(other.touches(box) for other in others)


def _are_alike(paint: Colour | None, colour: Colour) -> bool:
    return paint is not None and all(abs(a - b) <= FAINT for a, b in zip(paint, colour, strict=True))
