"""The paper's pages as images, drawn by a child process: PDFium is not thread-safe, and may hang or crash."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from citeark_cap.content import Inventory, Paper
from citeark_engine._errors import InputError
from citeark_engine._io.files import sha256_of, write_atomically
from citeark_engine._io.processes import Process, running
from citeark_engine._monitor import Monitor

MOST_PAGES = 100
STALL_SECONDS = 30
_MOST_FAILURES = 3
_MOST_MEMORY = 2_000_000_000
_WORKER = Path(__file__).with_name("images_worker.py")


class PageImage(NamedTuple):
    width: int
    height: int
    data: bytes

    @property
    def media_type(self) -> str:
        return "image/png" if self.data.startswith(b"\x89PNG") else "image/webp"


def documents(inventory: Inventory) -> tuple[Paper, ...]:
    return inventory.paper, *inventory.supplements


def page_key(document: int, page: int) -> str:
    """`8` in the paper, and `2-8` in its second supplement."""
    return f"{document}-{page}" if document else str(page)


def find_document(document: Paper, folder: Path) -> Path | None:
    """The signed file in a work folder, or beside the CAP."""
    originals = [folder / "paper" / "original", *sorted(folder.glob("paper/supplements/*/original")), folder]
    for path in (each / Path(document.file_name).name for each in originals):
        with suppress(OSError, ValueError):
            if path.is_file() and sha256_of(path) == document.sha256:
                return path
    return None


def page_images(
    inventory: Inventory, files: Sequence[Path], monitor: Monitor, cache: Path | None = None
) -> dict[str, PageImage]:
    """By `page_key`. A file that is no PDF gives none. A page that cannot be drawn is left out, with a warning."""
    images: dict[str, PageImage] = {}
    for file in files:
        place = _place_among_signed(inventory, file)
        pages = _wanted_pages(inventory, place) if is_pdf(file) else []
        drawn = kept_pages(file, pages, monitor, cache) if cache else draw_pages(file, pages, monitor)
        images |= {page_key(place, page): image for page, image in drawn.items()}
    return images


def kept_pages(pdf: Path, pages: Sequence[int], monitor: Monitor, cache: Path) -> dict[int, PageImage]:
    """Draws only those that are not in `cache` yet. A study shows its pages at every interim result and review."""
    folder = cache / "pages" / sha256_of(pdf)
    images = _images_in(folder, pages)
    for page, image in draw_pages(pdf, [page for page in pages if page not in images], monitor).items():
        images[page] = image
        with suppress(OSError):  # It is drawn again the next time.
            write_atomically(folder / f"{page}-{image.width}-{image.height}", image.data)
    return dict(sorted(images.items()))


def draw_pages(paper: Path, pages: Sequence[int], monitor: Monitor) -> dict[int, PageImage]:
    images: dict[int, PageImage] = {}
    left = pages
    for _ in range(_MOST_FAILURES):
        if left:
            images |= _draw(paper, left, monitor)
            left = [page for page in left if page not in images][1:]
    if missing := [page for page in pages if page not in images]:
        monitor.emit(
            "warning",
            f"{len(missing)} of the pages of {paper.name} could not be drawn, from page {missing[0]}. "
            "The report shows their numbers as tables.",
        )
    return dict(sorted(images.items()))


def first_pages(pdf: Path, most: int) -> list[PageImage]:
    """Those before its end, or before the first that cannot be drawn."""
    return [image for _, image in sorted(_draw(pdf, list(range(1, most + 1)), Monitor()).items())]


def is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return b"%PDF-" in file.read(1024)


def _place_among_signed(inventory: Inventory, file: Path) -> int:
    if not file.is_file():
        raise InputError(f"The paper {file} is not a file. Check the path.")
    signed = [document.sha256 for document in documents(inventory)]
    if (digest := sha256_of(file)) not in signed:
        raise InputError(
            f"{file} is not the paper that was signed{', nor a supplement' * (len(signed) > 1)}: its SHA-256 starts "
            f"{digest[:12]}, not {signed[0][:12]}. Give that very file, or none."
        )
    return signed.index(digest)


def _wanted_pages(inventory: Inventory, place: int) -> list[int]:
    """Of a long document, the pages with numbers come first."""
    document = documents(inventory)[place]
    count, name = document.pages or 0, document.file_name if place else None
    pages = {each.page for each in inventory.measurements if each.document == name and each.page}
    with_numbers = sorted(page for page in pages if 0 < page <= count)
    return sorted(list(dict.fromkeys([*with_numbers, *range(1, min(count, MOST_PAGES) + 1)]))[:MOST_PAGES])


def _draw(paper: Path, pages: Sequence[int], monitor: Monitor) -> dict[int, PageImage]:
    """The pages before the first one on which the child fails or stalls."""
    # The parser of an untrusted file has no use for the host's keys.
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH") if name in os.environ}
    with tempfile.TemporaryDirectory(prefix="citeark-pages-") as folder:
        request = {
            "paper": str(paper.absolute()),
            "pages": pages,
            "folder": folder,
            "path": list(map(str, sys.path)),
            "max_memory": _MOST_MEMORY,
            "alarm": int(STALL_SECONDS) + 10,
        }
        command = [sys.executable, "-I", "-S", str(_WORKER), json.dumps(request)]
        with running(command, env=environment) as child:
            _wait(child, Path(folder), monitor)
        return _images_in(Path(folder), pages)


def _images_in(folder: Path, pages: Sequence[int]) -> dict[int, PageImage]:
    images = {}
    for path in folder.glob("[0-9]*"):
        number, width, height = map(int, path.stem.split("-"))
        if number in pages:
            images[number] = PageImage(width, height, path.read_bytes())
    return images


def _wait(child: Process, folder: Path, monitor: Monitor) -> None:
    drawn, since = 0, time.monotonic()
    while child.poll() is None and time.monotonic() - since < STALL_SECONDS:
        monitor.sleep(0.03)
        if (count := len(os.listdir(folder))) > drawn:  # noqa: PTH208 - It is asked thirty times a second.
            drawn, since = count, time.monotonic()
