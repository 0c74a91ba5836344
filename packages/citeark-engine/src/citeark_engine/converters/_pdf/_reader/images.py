"""Renders each figure into a PNG file."""

import ctypes
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from .pdfium import Pdf, PdfPage, to_handle
from .text import Json

_PIXELS_PER_POINT = 2
_LONGEST_SIDE = 2400
_WHITE = ctypes.c_ulong(0xFFFFFFFF)


def save_figures(pdf: Pdf, blocks: list[Json], folder: str, report: Callable[[str, int], None]) -> None:
    """Sets `image` on each figure's block."""
    pages: dict[int, list[Json]] = {}
    for block in blocks:
        if block["kind"] == "figure":
            pages.setdefault(block["page"], []).append(block)
    for number, figures in pages.items():
        report("Drawing figures", number - 1)
        page = pdf.open_page(number)
        if page is None:
            continue
        picture = _render(page)
        page.close()
        for count, block in enumerate(figures, 1):
            x0, y0, x1, y1 = (side * picture.size[index % 2] for index, side in enumerate(block["bbox"]))
            box = (max(x0 - 4, 0), max(y0 - 4, 0), min(x1 + 4, picture.width), min(y1 + 2, picture.height))
            block["image"] = f"page-{number}-figure-{count}.png"
            picture.crop(box).save(Path(folder, block["image"]), compress_level=3)


def _render(page: PdfPage) -> Image.Image:
    sides = (page.right - page.left, page.top - page.bottom)
    scale = min(_PIXELS_PER_POINT, _LONGEST_SIDE / max(sides))
    width, height = (max(round(side * scale), 8) for side in (sides[::-1] if page.rotation % 2 else sides))
    api = page.api
    bitmap = to_handle(api.FPDFBitmap_Create(width, height, 0))
    if not bitmap:
        raise MemoryError
    api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, _WHITE)
    api.FPDF_RenderPageBitmap(bitmap, page.handle, 0, 0, width, height, 0, 0)
    pixels = ctypes.string_at(api.FPDFBitmap_GetBuffer(bitmap), 4 * width * height)
    api.FPDFBitmap_Destroy(bitmap)
    return Image.frombytes("RGB", (width, height), pixels, "raw", "BGRX")
