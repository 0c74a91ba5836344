"""The formats of result files. To add one, write a function that gives its text, and list it in `FORMATS`."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Literal

from attrs import frozen

from citeark_engine._errors import InputError
from citeark_engine._io.files import decode_text
from citeark_engine._outputs._html import html_text, markdown_text
from citeark_engine._outputs._notebook import notebook_text
from citeark_engine._outputs._pdf import pdf_text
from citeark_engine._outputs._smcl import smcl_text
from citeark_engine._outputs._word import word_text
from citeark_engine._outputs._workbook import workbook_text

Layout = Literal["log", "delimited", "markdown", "latex"]

HEAD_BYTES = 16
_SAMPLE_BYTES = 2**20
MAX_EXTRACTED_MEGABYTES = 200


@frozen
class Format:
    suffixes: str
    layout: Layout
    """How its text is read."""
    extract: Callable[[Path], str | None] | None = None
    """Raises `ValueError` with the cause. Absent, or gives None, where the bytes are the text."""


def _text_of(path: Path) -> str:
    return decode_text(path.read_bytes())


FORMATS = (
    Format(".txt .log .out .rout .lst .dat .json .jsonl .ndjson .yaml .yml .toml", "log"),
    Format(".csv .tsv .tab", "delimited"),
    Format(".md .markdown", "markdown", lambda path: markdown_text(_text_of(path))),
    Format(".tex", "latex"),
    Format(".xlsx .xlsm .xlsb .xls .ods", "markdown", workbook_text),
    Format(".ipynb", "markdown", lambda path: notebook_text(_text_of(path))),
    Format(".html .htm", "markdown", lambda path: html_text(_text_of(path))),
    Format(".smcl", "log", lambda path: smcl_text(_text_of(path))),
    Format(".docx", "markdown", word_text),
    Format(".pdf", "markdown", pdf_text),
)
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes.split()}
_SIGNATURES = {
    "a zip file (as .npz and .pt are)": (b"PK\x03\x04",),
    "an old Office file": (b"\xd0\xcf\x11\xe0",),
    "compressed (as .gz and .rds are)": (b"\x1f\x8b", b"\xfd7zXZ\x00", b"\x28\xb5\x2f\xfd"),
    "a pickle": (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    "a NumPy array": (b"\x93NUMPY",),
    "a Parquet or Arrow file": (b"PAR1\x15", b"ARROW1\x00"),
    "an HDF5 or MATLAB file": (b"\x89HDF", b"MATLAB 5.0 MAT-f", b"MATLAB 7.3 MAT-f"),
    "an SQLite database": (b"SQLite format 3\x00",),
    "a PDF or a picture": (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff"),
}


def format_of(name: str) -> Format:
    """What has no known suffix is read as a log."""
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.lower(), FORMATS[0])


def is_result_file(name: str) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    return suffix in _BY_SUFFIX or (not suffix and not PurePosixPath(name).name.startswith("."))


def unreadable_format(head: bytes) -> str | None:
    """What these first bytes show a file to be, if no numbers can be read from that."""
    return next((name for name, signatures in _SIGNATURES.items() if head.startswith(signatures)), None)


def _is_utf8(head: bytes) -> bool:
    """A log in UTF-8 may hold stray bytes too. Decoding it anew would garble its minus signs."""
    return b"\0" not in head[:200] and (head.isascii() or not head.decode(errors="ignore").isascii())


def extract_text(path: Path, name: str) -> bytes | None:
    """The file's text in UTF-8, to be kept as evidence and read under the same `name`. None if its bytes will do.

    Raises `InputError` for a file from which no numbers can be read.
    """
    extract = format_of(name).extract
    try:
        with path.open("rb") as file:
            head = file.read(_SAMPLE_BYTES)
        if not head:
            return None
        is_utf8 = _is_utf8(head)
        if extract is None:
            if kind := unreadable_format(head):
                raise ValueError(f"it is {kind}")
            if is_utf8:
                return None
        if path.stat().st_size > MAX_EXTRACTED_MEGABYTES * 10**6:
            if extract is None and b"\0" not in head[:200]:
                return None
            raise ValueError(f"it is over the limit of {MAX_EXTRACTED_MEGABYTES} MB for this format")
        text = extract(path) if extract else None
        if text is None and not is_utf8:
            text = _text_of(path)
        return None if text is None else text.encode(errors="replace")
    except (ValueError, OSError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")[:200]
        raise InputError(f"No numbers can be read from {name}: {cause}. Save them as text, such as CSV.") from error
