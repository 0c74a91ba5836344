"""The tables that a tagged PDF states: their rows and cells, with the spans of each."""

import ctypes
from collections.abc import Iterator
from ctypes import byref, c_float, c_ulong

from .captions import starts_table_caption
from .pdfium import Handle, PdfPage, to_handle
from .shapes import Rect, Run, Word, by_baseline, joined
from .text import plain

StatedCell = tuple[str, int, int, bool]
"""Its text, the columns and the rows that it spans, and whether it is tagged as a header."""
_DEEPEST = 30


class TagReader:
    """Reads one upright page. `runs` is its text, of which each cell takes what lies in its marked content."""

    def __init__(self, page: PdfPage, runs: list[Run]) -> None:
        self.api, self._page = page.api, page
        self._words = [word for run in runs for word in run.words]
        self._boxes: dict[int, list[Rect]] = {}
        self._name = ctypes.create_string_buffer(64)

    def tables(self) -> list[list[list[StatedCell]]]:
        api = self.api
        tree = to_handle(api.FPDF_StructTree_GetForPage(self._page.handle))
        if not tree:
            return []
        roots = (
            to_handle(api.FPDF_StructTree_GetChildAtIndex(tree, i))
            for i in range(api.FPDF_StructTree_CountChildren(tree))
        )
        found = [table for root in roots if root for table in self._find(root, ("Table",))]
        if found:
            self._place_marked_content()
        tables = [
            [[self._cell(cell) for cell in self._find(row, ("TH", "TD"))] for row in self._find(table, ("TR",))]
            for table in found
        ]
        api.FPDF_StructTree_Close(tree)
        # The caption may be typed into the table's first row.
        return [rows[bool(rows and len(rows[0]) == 1 and starts_table_caption(rows[0][0][0])) :] for rows in tables]

    def _kind(self, element: Handle) -> str:
        size = self.api.FPDF_StructElement_GetType(element, self._name, c_ulong(64))
        return self._name.raw[: size - 2].decode("utf-16-le", "replace") if 2 < size <= 64 else ""

    def _children(self, element: Handle) -> Iterator[tuple[Handle, int]]:
        """An element of this page, or else the id of marked content on it, or else -1."""
        for index in range(self.api.FPDF_StructElement_CountChildren(element)):
            child = to_handle(self.api.FPDF_StructElement_GetChildAtIndex(element, index))
            yield child, -1 if child else self.api.FPDF_StructElement_GetChildMarkedContentID(element, index)

    def _find(self, element: Handle, kinds: tuple[str, ...], depth: int = 0) -> Iterator[Handle]:
        if self._kind(element) in kinds:
            yield element
        elif depth < _DEEPEST:
            for child, _ in self._children(element):
                yield from self._find(child, kinds, depth + 1) if child else ()

    def _content(self, element: Handle, depth: int = 0) -> Iterator[Rect]:
        for child, marked in self._children(element) if depth < _DEEPEST else ():
            yield from self._content(child, depth + 1) if child else self._boxes.get(marked, ())

    def _place_marked_content(self) -> None:
        sides = [c_float() for _ in range(4)]
        for index in range(self.api.FPDFPage_CountObjects(self._page.handle)):
            item = to_handle(self.api.FPDFPage_GetObject(self._page.handle, index))
            marked = self.api.FPDFPageObj_GetMarkedContentID(item)
            if marked >= 0 and self.api.FPDFPageObj_GetType(item) == 1:
                self.api.FPDFPageObj_GetBounds(item, *map(byref, sides))
                left, bottom, right, top = (side.value for side in sides)
                self._boxes.setdefault(marked, []).append(Rect(left, -top, right, -bottom))

    def _cell(self, element: Handle) -> StatedCell:
        boxes = list(self._content(element))
        top, bottom = min((box.y0 for box in boxes), default=0), max((box.y1 for box in boxes), default=0)
        near = [word for word in self._words if word.y1 > top and word.y0 < bottom]
        runs = [Run([word]) for word in near if any(_is_in(word, box) for box in boxes)]
        text = plain(joined(line) for line in by_baseline(runs))
        return text, self._span(element, b"ColSpan"), self._span(element, b"RowSpan"), self._kind(element) == "TH"

    def _span(self, element: Handle, name: bytes) -> int:
        number = c_float()
        for index in range(self.api.FPDF_StructElement_GetAttributeCount(element)):
            attributes = to_handle(self.api.FPDF_StructElement_GetAttributeAtIndex(element, index))
            value = to_handle(self.api.FPDF_StructElement_Attr_GetValue(attributes, name))
            if (
                value
                and self.api.FPDF_StructElement_Attr_GetNumberValue(value, byref(number))
                and 1 <= number.value < 1000
            ):
                return int(number.value)
        return 1


def _is_in(word: Word, ink: Rect) -> bool:
    return word.x_overlap(ink) > 0.5 * min(word.width, ink.width) and word.y0 < ink.y < word.y1
