"""The child process that draws pages. It takes one JSON request, and leaves files named `PAGE-WIDTH-HEIGHT`."""

import io
import json
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from PIL.Image import Image

_Colours = list[tuple[int, tuple[int, ...]]] | None

_LONGEST_SIDE = 1800
_MOST_BYTES = 165_000
"""Twenty such pages, in base64, leave half a megabyte of five for the rest."""
_EIGHT_LEVELS = [round(round(level * 7 / 255) * 255 / 7) for level in range(256)]
_FEW_COLOURS = 128
_FLAT_SHARE = 0.001
_STEP = 4
"""Pillow finds a colour in a palette exactly only where each channel is a multiple of this."""


def _saved(picture: "Image", form: str, **options: object) -> bytes:
    data = io.BytesIO()
    picture.save(data, form, **options)
    return data.getvalue()


def _with_fewest_channels(picture: "Image") -> "Image":
    """Most pages are grey, and one channel is a third of the work."""
    colours = cast(_Colours, picture.getcolors())
    is_grey = colours and all(len(set(colour[:3])) == 1 for _, colour in colours)
    return picture.getchannel(0) if is_grey else picture.convert("RGB")


def _in_few_tones(picture: "Image") -> "Image | None":
    """A level that covers an area, as a table's shading does, stays exact. The edges of letters need only eight."""
    from PIL.Image import Dither, new

    flat = _FLAT_SHARE * picture.width * picture.height
    tones = [at % 256 if count > flat else _EIGHT_LEVELS[at % 256] for at, count in enumerate(picture.histogram())]
    levels = sorted(set(tones))
    if picture.mode == "L":
        indexed = picture.point([levels.index(tone) for tone in tones])
        indexed.putpalette([level for level in levels for _ in "RGB"])
        return indexed if len(levels) <= _FEW_COLOURS else None
    if len(levels) * _STEP > 256:
        return None
    ranks = picture.point([levels.index(tone) * _STEP for tone in tones])
    if not (colours := cast(_Colours, ranks.getcolors(_FEW_COLOURS))):
        return None
    palette = new("P", (1, 1))
    palette.putpalette(ranked := [rank for _, colour in colours for rank in colour])
    indexed = ranks.quantize(palette=palette, dither=Dither.NONE)
    indexed.putpalette([levels[rank // _STEP] for rank in ranked])
    return indexed


def _encode(picture: "Image") -> bytes:
    """Print is smallest and sharpest as a few tones without loss. Photographs need the lossy form."""
    if tones := _in_few_tones(picture):
        # PNG takes a quarter of WebP's time, and a little more room.
        if len(data := _saved(tones, "PNG", compress_level=4)) <= _MOST_BYTES:
            return data
        if len(data := _saved(tones, "WEBP", lossless=True, method=1, quality=20)) <= _MOST_BYTES:
            return data
    while len(data := _saved(picture, "WEBP", quality=45, method=2)) > _MOST_BYTES:
        share = 0.95 * (_MOST_BYTES / len(data)) ** 0.6
        picture = picture.resize((max(round(picture.width * share), 1), max(round(picture.height * share), 1)))
    return data


def main() -> None:
    request = json.loads(sys.argv[1])
    sys.path += request["path"]
    for kind, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, request["max_memory"])):
        with suppress(ValueError, OSError):  # A lower limit is in force, or the system has no such limit.
            resource.setrlimit(kind, (value, value))
    signal.alarm(request["alarm"])  # Ends a stalled child whose parent is gone.
    import pypdfium2

    document = pypdfium2.PdfDocument(request["paper"])
    for number in request["pages"]:
        signal.alarm(request["alarm"])
        page = document[number - 1]
        scale = _LONGEST_SIDE / max(page.get_size())
        # In Pillow's own layout of bytes, which spares a copy.
        bitmap = page.render(scale=scale, may_draw_forms=False, rev_byteorder=True, prefer_bgrx=True)
        picture = _with_fewest_channels(bitmap.to_pil())
        page.close()
        partial = Path(request["folder"], "partial")
        partial.write_bytes(_encode(picture))
        partial.rename(partial.with_name(f"{number}-{picture.width}-{picture.height}"))


if __name__ == "__main__":
    main()
