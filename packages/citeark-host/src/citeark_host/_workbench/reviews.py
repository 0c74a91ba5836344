"""Reviewing a study's pairs. Rulings wait in its folder until they are signed, so a closed tab loses none."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, TypeAdapter, ValidationError
from starlette.responses import HTMLResponse, RedirectResponse, Response

import citeark_cap
from citeark_engine import EngineError, InputError, open_study
from citeark_engine._io.files import write_atomically
from citeark_engine._viewer import (
    Preview,
    Served,
    StudyData,
    StudyOutputs,
    letter,
    offline_report,
    page_image,
    page_keys,
    render_page,
)
from citeark_engine.review import Ruling, recipe_of, review
from citeark_host._workbench.calls import Body, Call, RefusalError, file_response, own_folder, read_cap, route
from citeark_host._workbench.pages import document
from citeark_host._workbench.studies import newest_cap

_A4 = (1272, 1800)
_CHANGING = threading.RLock()


class Said(Body):
    """One step of a review, which one undo takes back. It may settle many numbers alike."""

    measurements: list[str] = Field(min_length=1)
    action: Literal["confirm", "reject", "choose", "note", "correct"]
    note: str = Field("", max_length=4000)
    blob: str | None = None
    span: tuple[int, int] | None = None
    printed: str | None = None
    row: tuple[str, ...] | None = None
    column: tuple[str, ...] | None = None


class Signing(Body):
    author: str = Field("", max_length=200)
    steps: int
    """How many the signer has seen."""


_STEPS = TypeAdapter(list[Said])


def _result(work_dir: Path) -> Path:
    path = open_study(work_dir).artifacts.result
    if path is None:
        raise RefusalError("This study has no verdicts yet. Wait for them, or resume it.", 409)
    return path


def _steps(work_dir: Path) -> list[Said]:
    path = own_folder(work_dir) / "review.json"
    try:
        return _STEPS.validate_json(path.read_bytes()) if path.exists() else []
    except ValidationError:
        raise InputError(f"{path} is damaged. Restore it, or remove it to begin the review again.") from None


def _keep(work_dir: Path, steps: list[Said]) -> None:
    write_atomically(own_folder(work_dir) / "review.json", _STEPS.dump_json(steps, exclude_defaults=True))


def _rulings(steps: list[Said]) -> list[Ruling]:
    return [
        Ruling(measurement=name, **step.model_dump(exclude={"measurements"}))
        for step in steps
        for name in step.measurements
    ]


@lru_cache(maxsize=2)
def _preview(work_dir: Path, cap: citeark_cap.Cap) -> Preview:
    return Preview(work_dir, cap)


def _draft(work_dir: Path, steps: list[Said]) -> dict[str, Any]:
    cap = read_cap(_result(work_dir))
    with _CHANGING:
        changes, counts = _preview(work_dir, cap).after(_rulings(steps)) if steps else ({}, cap.counts)
    return {
        "steps": [step.model_dump() for step in steps],
        "changes": changes,
        "counts": counts.to_json(),
    }


def _draft_as_it_is(work_dir: Path) -> dict[str, Any]:
    """Steps that a newer result no longer allows are shown with the reason, so that they can be undone."""
    steps = _steps(work_dir)
    try:
        return _draft(work_dir, steps)
    except InputError as error:
        return _draft(work_dir, []) | {"steps": [step.model_dump() for step in steps], "problem": str(error)}


def _to_progress(call: Call) -> Response:
    """That screen says why a study has no such page."""
    return RedirectResponse(f"./#/study/{call['study'] if call['study'].isalnum() else 'unknown'}", 303)


def _page(call: Call) -> Response:
    try:
        work_dir = call.work_dir
        cap, draft = read_cap(_result(work_dir)), _draft_as_it_is(work_dir)
    except (EngineError, citeark_cap.CapError, OSError):
        return _to_progress(call)
    options = {
        "study": call["study"],
        "pages": dict.fromkeys(_pages(work_dir, cap), _A4),
        "pageFolder": f"api/studies/{call['study']}/pages/",
        "files": StudyOutputs(work_dir, cap).files(),
        "draft": draft,
    }
    return document("review.js", options, cap.kind, StudyData(cap).blocks(with_excerpts=False))


def _add_step(call: Call) -> dict[str, Any]:
    work_dir, step = call.work_dir, call.body(Said)
    with _CHANGING:
        steps = [*_steps(work_dir), step]
        draft = _draft(work_dir, steps)
        _keep(work_dir, steps)
    return draft


def _undo(call: Call) -> dict[str, Any]:
    with _CHANGING:
        _keep(call.work_dir, _steps(call.work_dir)[:-1])
        return _draft_as_it_is(call.work_dir)


def _sign(call: Call) -> dict[str, Any]:
    work_dir, asked = call.work_dir, call.body(Signing)
    with _CHANGING:
        steps = _steps(work_dir)
        if len(steps) != asked.steps:
            raise RefusalError(
                "Another tab has changed this review. Load the page again, and look before you sign.", 409
            )
        review(work_dir, _rulings(steps), author=asked.author.strip(), signer=call.owner.signer())
        _keep(work_dir, [])
    return {}


def _outputs(call: Call) -> StudyOutputs:
    work_dir = call.work_dir
    return StudyOutputs(work_dir, read_cap(_result(work_dir)))


@lru_cache(maxsize=8)
def _pages(work_dir: Path, cap: citeark_cap.Cap) -> dict[str, tuple[Path, int]]:
    return page_keys(work_dir, cap.inventory)


def _reported(call: Call) -> citeark_cap.Cap:
    """The CAP that the study's report shows now."""
    status = call.session.status()
    is_follow_up = status.study and status.study.is_exploration
    path = status.work_dir / "exploration.cap" if is_follow_up else newest_cap(status)
    if path is None or not path.exists():
        raise RefusalError("This study has signed nothing yet.", 409)
    return read_cap(path)


def _page_image(call: Call) -> Response:
    work_dir = call.work_dir
    place = _pages(work_dir, _reported(call)).get(call["key"])
    if place is None:
        raise RefusalError("The paper has no such page.", 404)
    if (image := page_image(work_dir, *place)) is None:
        raise InputError("This page could not be drawn.")
    response = file_response(image.data, image.media_type)
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response


def _report(call: Call) -> Response:
    """Made from the verified CAP, and never read from the folder: a page that lies there proves nothing."""
    try:
        work_dir, cap, key = call.work_dir, _reported(call), call["study"]
    except (EngineError, citeark_cap.CapError, OSError):
        return _to_progress(call)
    review_address = f"review?study={key}" if open_study(work_dir).artifacts.result else None
    pages = dict.fromkeys(_pages(work_dir, cap), _A4)
    served = Served(pages, f"api/studies/{key}/pages/", f"./#/study/{key}", review_address)
    page = render_page(StudyData(cap), {}, served=served)
    # The page carries a policy of its own, which allows only its one script.
    return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'self'"})


def _download(call: Call) -> Response:
    work_dir = call.work_dir
    match call["what"]:
        case "report":
            return file_response(offline_report(work_dir, _reported(call)), "text/html", "report.html")
        case "cap":
            path = _result(work_dir)
            return file_response(path.read_bytes(), "application/zip", path.name)
        case "letter":
            text = letter(StudyData(read_cap(_result(work_dir))), "zh" if call["language"] == "zh" else "en")
            return file_response(text, "text/plain", "letter.txt")
        case "recipe":
            return file_response(recipe_of(work_dir), "application/toml", "citeark.toml")
    raise RefusalError("There is no such download.", 404)


ROUTES = [
    route("GET", "/review", _page),
    route("GET", "/report", _report),
    route("POST", "/api/studies/{study}/steps", _add_step),
    route("DELETE", "/api/studies/{study}/steps", _undo),
    route("POST", "/api/studies/{study}/signature", _sign),
    route("GET", "/api/studies/{study}/pages/{key}", _page_image),
    route("GET", "/api/studies/{study}/outputs", lambda call: _outputs(call).search(call["query"])),
    route(
        "GET",
        "/api/studies/{study}/outputs/{blob}",
        lambda call: _outputs(call).window(call["blob"], call.whole_number("at") or 0),
    ),
    route("GET", "/api/studies/{study}/downloads/{what}", _download),
]
