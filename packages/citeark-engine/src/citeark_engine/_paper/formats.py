"""Tells what kind of file a paper is, by its bytes before its name, and says what to do with any other kind."""

import re
import stat
import zipfile
from pathlib import Path
from typing import Literal

from citeark_engine._errors import InputError
from citeark_engine._io.files import decode_text

Format = Literal["pdf", "markdown", "latex", "jats", "word", "html", "workbook"]

MAX_PAPER_BYTES = 500 * 2**20
MAX_TEXT_BYTES = 20 * 2**20
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".txt", ".rmd", ".qmd")
_WAYS = "Give a PDF, a Word document, a saved web page, a workbook, Markdown, LaTeX source or JATS XML."


def check_readable(path: Path) -> None:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            path.open("rb").close()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(f"The file {path} does not exist. Give a file, a URL, an arXiv id or a DOI.") from error
    except OSError as error:
        raise InputError(f"Cannot read the file {path}: {error.strerror}. Check the path.") from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"The file {path} is not a regular file. Save it to a file first.")
    if status.st_size == 0:
        raise InputError(f"The file {path} is empty. Download or export it again.")
    if status.st_size > MAX_PAPER_BYTES:
        raise InputError(f"The file {path} is larger than {MAX_PAPER_BYTES >> 20} MB. Give a smaller copy.")


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def is_web_page(head: bytes) -> bool:
    start = r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body)\b"
    return bool(re.match(start, decode_text(head), re.I | re.S))


def format_of(path: Path) -> Format:
    head, suffix = first_bytes(path), path.suffix.lower()
    is_packed = head.startswith((b"PK\x03\x04", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or head[257:262] == b"ustar"
    # A PDF may begin a little way in, but so may an archive's first figure.
    may_hold_pdf = is_packed or suffix in (*_MARKDOWN_SUFFIXES, ".tex")
    if head.startswith(b"%PDF-") or (b"%PDF-" in head[:1024] and not may_hold_pdf):
        return "pdf"
    if suffix in (".html", ".htm", ".xhtml", ".mhtml", ".mht") or (is_web_page(head) and suffix != ".pdf"):
        return "html"
    if is_web_page(head):
        raise InputError(
            f"{path.name} is a web page, not a PDF: perhaps a paywall's or a login page. "
            "Save the paper itself from your browser."
        )
    if head.startswith(b"version https://git-lfs"):
        raise InputError(f"{path.name} is a Git LFS pointer, not the paper. Run `git lfs pull` first.")
    if suffix == ".pdf":
        raise InputError(f"{path.name} is not a PDF, whatever its name says. Download or export it again.")
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return "workbook"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{path.name} is an old Word file, or has a password. Save it as .docx with none, or as a PDF."
        )
    if suffix in (".docx", ".docm") or (head.startswith(b"PK") and _holds_word_document(path)):
        return "word"
    if suffix in (".doc", ".odt", ".rtf", ".pages", ".epub", ".pptx"):
        raise InputError(f"{path.name} is a {suffix} file, which is not read. Save it as .docx, or as a PDF.")
    if is_packed:
        return "latex"
    text = decode_text(head)
    if "\0" not in text and path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path.name} holds more than {MAX_TEXT_BYTES >> 20} MB of text. Give the paper alone.")
    if suffix in _MARKDOWN_SUFFIXES:
        return "markdown"
    if suffix in (".tex", ".ltx") or re.search(r"^\s*\\document(?:class|style)", text, re.M):
        return "latex"
    if suffix in (".xml", ".nxml", ".jats") or re.search(r"<article[\s>]", text):
        return "jats"
    if not suffix and re.search(r"^#{1,3} \S", text, re.M):
        return "markdown"
    raise InputError(f"{path.name} is not a PDF or another format that can be read. {_WAYS}")


def _holds_word_document(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "word/document.xml" in archive.namelist()
    except zipfile.BadZipFile:
        return False
