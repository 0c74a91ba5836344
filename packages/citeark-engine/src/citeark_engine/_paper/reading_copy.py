"""Makes a reading copy, and opens one again."""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from citeark_cap.content import Paper
from citeark_engine._document import Document, ReadingCopy
from citeark_engine._errors import InputError
from citeark_engine._io.files import atomic_writer, sha256_of, write_atomically
from citeark_engine._monitor import Monitor
from citeark_engine._paper import source_map
from citeark_engine._paper.cache import CacheEntry
from citeark_engine._paper.formats import format_of
from citeark_engine._paper.identifiers import PaperFile, Services
from citeark_engine._paper.markdown import render_markdown
from citeark_engine._paper.sources import obtain
from citeark_engine._tables import with_layout_doubts, with_stated_headers
from citeark_engine.converters import Converter, converter_named

# The source map comes last: a folder that has one is whole.
_PARTS = ("original", "images", "supplements", "paper.md", "source-map.json")
_REPOSITORY = re.compile(
    r"https?://(?:www\.)?(?:github\.com|gitlab\.[\w.-]+|bitbucket\.org|codeberg\.org)/[\w.-]+/[\w.-]*[\w-]", re.I
)


def get_paper(
    source: str | Path,
    folder: Path,
    *,
    supplements: Sequence[str | os.PathLike[str]] = (),
    convert: Converter | None = None,
    cache_dir: Path | None = None,
    monitor: Monitor | None = None,
    with_images: bool = True,
    allow_private_addresses: bool = False,
    services: Services | None = None,
    overwrite: bool = True,
) -> ReadingCopy:
    """Make the reading copy of a file, LaTeX folder, URL, arXiv id or DOI in `folder`.

    Without `overwrite`, only an unedited reading copy of the same paper is replaced. Bad input leaves nothing behind.
    """
    monitor = monitor or Monitor()
    named = [supplements] if isinstance(supplements, str | os.PathLike) else supplements
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the reading copy.")
    # In the nearest folder that exists, so that the parts move into place by renaming.
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.is_dir())
    staging = nearest / f".{secrets.token_hex(8)}.partial"
    try:
        for name in ("original", "images", "incoming"):
            (staging / name).mkdir(parents=True)
        found = obtain(source, staging / "incoming", services or Services(), monitor, allow_private_addresses)
        converter = convert or converter_named(format_of(found.path))
        original = staging / "original" / found.path.name
        with found.path.open("rb") as reader, atomic_writer(original) as writer:
            shutil.copyfileobj(reader, writer, 2**20)
        sha256 = sha256_of(original)
        if not overwrite:
            _refuse_if_occupied(folder, sha256)

        # Figures beside a Markdown or XML file can change while its digest stays the same.
        has_loose_figures = (
            with_images and convert is None and converter.identity.startswith(("markdown/", "jats/", "html/"))
        )
        entry = None
        if cache_dir is not None and not has_loose_figures:
            entry = CacheEntry.of(cache_dir, sha256, converter.identity, with_images=with_images)
        document, document_json = _convert(found.path, converter, entry, staging / "images", with_images, monitor)

        if found.get_source and document.pages and any(block.table for block in document.blocks):
            document = _with_headers_of_source(document, found.get_source, monitor)
            document_json = source_map.dump_document(document)

        extras = []
        for number, supplement in enumerate((os.fspath(each) for each in named), 1):
            try:
                extra = get_paper(
                    supplement,
                    staging / "supplements" / str(number),
                    convert=convert if Path(supplement).suffix.lower() == found.path.suffix.lower() else None,
                    cache_dir=cache_dir,
                    monitor=monitor,
                    with_images=with_images,
                    allow_private_addresses=allow_private_addresses,
                    services=services,
                )
            except InputError as error:
                error.args = (f"Supplement {number}: {error}",)
                raise
            extras.append(extra)
        _refuse_repeats([extra.paper for extra in extras], sha256)

        paper = _describe(found, sha256, converter, document)
        markdown = render_markdown(document).encode(errors="replace")
        write_atomically(staging / "paper.md", markdown)
        write_atomically(
            staging / "source-map.json",
            source_map.dump_source_map(document_json, paper, hashlib.sha256(markdown).hexdigest(), len(extras)),
        )
        _move_into_place(staging, folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    moved = (_copy_in(folder / "supplements" / extra.folder.name, extra.paper, extra.document) for extra in extras)
    return _copy_in(folder, paper, document, tuple(moved))


def _copy_in(folder: Path, paper: Paper, document: Document, supplements: tuple[ReadingCopy, ...] = ()) -> ReadingCopy:
    original = folder / "original" / Path(paper.file_name).name
    return ReadingCopy(paper=paper, document=document, folder=folder, original=original, supplements=supplements)


def _refuse_repeats(supplements: Sequence[Paper], paper_sha256: str) -> None:
    """A supplement's name says where each of its numbers stands, so it must be its own."""
    for index, supplement in enumerate(supplements):
        if supplement.sha256 in (paper_sha256, *(other.sha256 for other in supplements[:index])):
            raise InputError(f"{supplement.file_name} is given twice, or is the paper itself. Give each file once.")
        if any(other.file_name == supplement.file_name for other in supplements[:index]):
            raise InputError(f"Two supplements are called {supplement.file_name}. Rename one of them.")


def load_reading_copy(folder: str | Path) -> ReadingCopy:
    """Open a reading copy. Raises `InputError` if it is missing or damaged."""
    folder = Path(folder)
    try:
        data = json.loads((folder / "source-map.json").read_bytes())
        if data["format"] == source_map.FORMAT and data["version"] > source_map.VERSION:
            raise InputError(f"The reading copy in {folder} was made by a newer CiteArk. Upgrade it.")
        paper, document = source_map.load_paper(data), source_map.load_document(data)
        original = folder / "original" / Path(paper.file_name).name
        if sha256_of(original) != paper.sha256:
            raise ValueError("the original has changed")
    except (OSError, ValueError, KeyError, TypeError, IndexError) as error:
        raise InputError(f"The reading copy in {folder} is missing or damaged ({error}). Make it again.") from error
    supplements = (load_reading_copy(folder / "supplements" / str(n + 1)) for n in range(data.get("supplements", 0)))
    return _copy_in(folder, paper, document, tuple(supplements))


def _convert(
    path: Path, converter: Converter, entry: CacheEntry | None, images: Path, with_images: bool, monitor: Monitor
) -> tuple[Document, bytes]:
    if entry and (hit := entry.load(images)):
        monitor.emit("info", f"{path.name} was read before; using the cached copy.")
        return hit
    try:
        document = converter.convert(path, images=images if with_images else None, monitor=monitor)
    except RecursionError as error:
        raise InputError(f"The markup of {path.name} is nested too deeply to read. Give its PDF.") from error
    document_json = source_map.dump_document(document)
    if entry:
        entry.store(document_json, images)
    return document, document_json


def _with_headers_of_source(document: Document, get_source: Callable[[], Path], monitor: Monitor) -> Document:
    """A PDF's headers are inferred from its layout, and its source states them."""
    try:
        path = get_source()
        source = converter_named("jats" if path.suffix == ".xml" else "latex").convert(
            path, images=None, monitor=monitor
        )
    except (InputError, RecursionError) as error:
        monitor.emit("info", f"The paper's source was not read, so its headers come from the PDF alone. {error}")
        return document
    stated = [with_layout_doubts(block.table) for block in source.blocks if block.table]
    blocks = (evolve(b, table=with_stated_headers(b.table, stated)) if b.table else b for b in document.blocks)
    return evolve(document, blocks=tuple(blocks))


def _describe(found: PaperFile, sha256: str, converter: Converter, document: Document) -> Paper:
    repositories = (match[0].removesuffix(".git") for link in document.links if (match := _REPOSITORY.match(link)))
    return Paper(
        title=document.title or found.path.stem,
        file_name=found.path.name,
        sha256=sha256,
        pages=document.pages,
        date=found.date or document.date,  # A PDF's own date is only when the file was made.
        url=found.url,
        converter=converter.identity,
        repository_links=tuple(dict.fromkeys(repositories)),
    )


def _refuse_if_occupied(folder: Path, sha256: str) -> None:
    taken = [name for name in _PARTS if os.path.lexists(folder / name)]
    with suppress(OSError, ValueError, KeyError, TypeError):
        data = json.loads((folder / "source-map.json").read_bytes())
        is_unedited = "paper.md" not in taken or data["markdown_sha256"] == sha256_of(folder / "paper.md")
        is_own = "supplements" not in taken or data.get("supplements")
        if data["paper"]["sha256"] == sha256 and is_unedited and is_own:
            return
    if taken:
        raise InputError(
            f"{folder} already holds {', '.join(taken)}, which would be overwritten. Choose another folder."
        )


def _move_into_place(staging: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in reversed(_PARTS):
        if os.path.lexists(folder / name):
            (folder / name).rename(staging / f"old-{name}")
    for name in _PARTS:
        if (staging / name).exists():
            (staging / name).rename(folder / name)
