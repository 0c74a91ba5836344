"""Editing a follow-up study's paper. No version of it is lost: not the draft, the file on disk, or the signed one."""

import difflib
import hashlib
import io
import json
import threading
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field
from starlette.responses import JSONResponse, Response

from citeark_engine._io.files import decode_text, write_atomically
from citeark_engine._viewer import PageImage, compile_paper, first_pages, revise_paper, safe_json
from citeark_engine.explore import open_exploration
from citeark_host._workbench.calls import Body, Call, RefusalError, file_response, own_folder, route
from citeark_host._workbench.markup import rendered
from citeark_host._workbench.threads import model_for
from citeark_host.sessions import hide_keys

_MOST_PAGES = 60
_LOG_SHOWN = 40_000
_WRITING = threading.Lock()


class Text(Body):
    """`base` is the version on disk from which the text was edited."""

    text: str
    base: str


class Wish(Body):
    text: str
    request: str = Field(min_length=1, max_length=20_000)


def _source(call: Call) -> Path:
    if (path := open_exploration(call.work_dir).paper) is None:
        raise RefusalError("This study has written no paper.", 409)
    return path


def _version(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.exists() else None


def _draft_file(call: Call) -> Path:
    return own_folder(call.work_dir) / "draft.json"


def _keep_earlier(path: Path) -> None:
    if path.exists():
        earlier = own_folder(path.parents[1]) / "earlier" / f"{path.stem}-{_version(path)}{path.suffix}"
        write_atomically(earlier, path.read_bytes())


@lru_cache(maxsize=4)
def _pages(pdf: Path, version: str | None) -> list[PageImage]:
    return first_pages(pdf, _MOST_PAGES) if version else []


def _pdf(source: Path) -> dict[str, Any]:
    version = _version(pdf := source.with_suffix(".pdf"))
    return {"version": version, "pages": [[page.width, page.height] for page in _pages(pdf, version)]}


def _exactly(value: dict[str, Any]) -> Response:
    """Text that will be saved again must arrive as it is. It is only ever put in the editor."""
    return JSONResponse(value)


def _open(call: Call) -> Response:
    source, draft = _source(call), _draft_file(call)
    found = {"text": decode_text(source.read_bytes()), "version": _version(source), "pdf": _pdf(source)}
    return _exactly(found | {"draft": json.loads(draft.read_bytes()) if draft.exists() else None})


def _keep_draft(call: Call) -> dict[str, Any]:
    source, draft = _source(call), call.body(Text)
    with _WRITING:
        if draft.text == decode_text(source.read_bytes()):
            _draft_file(call).unlink(missing_ok=True)
        else:
            write_atomically(_draft_file(call), draft.model_dump_json())
    return {}


def _save(call: Call) -> dict[str, Any]:
    source, edited = _source(call), call.body(Text)
    with _WRITING:
        if edited.base != _version(source):
            raise RefusalError(f"{source.name} has changed on disk. Nothing was saved, and your draft is kept.", 409)
        _keep_earlier(source)
        write_atomically(source, edited.text)
        _draft_file(call).unlink(missing_ok=True)
        return {"version": _version(source)}


def _compile(call: Call) -> dict[str, Any]:
    source = _source(call)
    _keep_earlier(source.with_suffix(".pdf"))
    build = compile_paper(source)
    return {"problem": build.problem, "log": build.log[-_LOG_SHOWN:], "pdf": _pdf(source)}


def _difference(old: str, new: str) -> str:
    return "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=1))[2:])


def _against_disk(call: Call) -> dict[str, Any]:
    return {"difference": _difference(call.body(Text).text, decode_text(_source(call).read_bytes()))}


def _revise(call: Call) -> Response:
    wish = call.body(Wish)
    with model_for(call, "writer") as (model, budget):
        revision = revise_paper(call.work_dir, wish.text, hide_keys(wish.request), model=model, budget=budget)
    shown = {
        "reply": rendered(revision.reply),
        "difference": revision.source and _difference(wish.text, revision.source),
    }
    return _exactly(json.loads(safe_json(shown)) | {"text": revision.source})


def _page(call: Call) -> Response:
    pdf, place = _source(call).with_suffix(".pdf"), call.whole_number("place")
    pages = _pages(pdf, _version(pdf))
    if place is None or place >= len(pages):
        raise RefusalError("The paper has no such page.", 404)
    return file_response(pages[place].data, pages[place].media_type)


def _download(call: Call) -> Response:
    source = _source(call)
    if call["what"] in ("tex", "pdf"):
        path = source.with_suffix(f".{call['what']}")
        return file_response(path.read_bytes(), "application/octet-stream", path.name)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(source.parent.rglob("*")):
            if path.is_file() and path.resolve().is_relative_to(source.parent.resolve()):
                archive.write(path, path.relative_to(source.parents[1]))
    return file_response(packed.getvalue(), "application/zip", "write-up.zip")


_PAPER = "/api/studies/{study}/paper"
ROUTES = [
    route("GET", _PAPER, _open),
    route("PUT", _PAPER, _save),
    route("GET", f"{_PAPER}/version", lambda call: {"version": _version(_source(call))}),
    route("PUT", f"{_PAPER}/draft", _keep_draft),
    route("POST", f"{_PAPER}/difference", _against_disk),
    route("POST", f"{_PAPER}/build", _compile),
    route("POST", f"{_PAPER}/revision", _revise),
    route("GET", f"{_PAPER}/pages/{{place}}", _page),
    route("GET", f"{_PAPER}/downloads/{{what}}", _download),
]
