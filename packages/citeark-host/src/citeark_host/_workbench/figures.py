"""The paper's figures, and the run's."""

import mimetypes
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.responses import Response

from citeark_engine import InputError
from citeark_engine._viewer import Figure, page_image, paper_figures, run_figures
from citeark_host import saved_job
from citeark_host._workbench.calls import Call, RefusalError, file_response, own_folder, route

_LARGEST = 50_000_000


@lru_cache(maxsize=8)
def _of_the_paper(work_dir: Path) -> list[Figure]:
    return paper_figures(work_dir)


def _figures(work_dir: Path, side: str) -> list[Figure]:
    if side == "paper":
        return _of_the_paper(work_dir)
    job = saved_job(work_dir)
    return run_figures(work_dir, job.outputs if job else (), own_folder(work_dir) / "figures")


def _list(call: Call) -> dict[str, Any]:
    return {side: [figure.title for figure in _figures(call.work_dir, side)] for side in ("paper", "run")}


def _picture(call: Call) -> Response:
    figures, place = _figures(call.work_dir, call["side"]), call.whole_number("place")
    if place is None or place >= len(figures):
        raise RefusalError("There is no such figure.", 404)
    path = figures[place].path
    if path.stat().st_size > _LARGEST:
        raise InputError(f"{path.name} is larger than {_LARGEST // 10**6} MB.")
    if path.suffix.lower() != ".pdf":
        return file_response(path.read_bytes(), mimetypes.guess_type(path.name)[0] or "image/webp", path.name)
    if (image := page_image(call.work_dir, path, call.whole_number("page") or 1)) is None:
        raise InputError(f"{path.name} could not be drawn.")
    return file_response(image.data, image.media_type)


ROUTES = [
    route("GET", "/api/studies/{study}/figures", _list),
    route("GET", "/api/studies/{study}/figures/{side}/{place}", _picture),
]
