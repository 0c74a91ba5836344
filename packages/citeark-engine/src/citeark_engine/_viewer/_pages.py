"""The pages of a study's paper and supplements, drawn one at a time or in its report."""

from pathlib import Path

from citeark_cap import Cap
from citeark_cap.content import Inventory
from citeark_engine._monitor import Monitor
from citeark_engine._pipeline._workspace import Workspace
from citeark_engine._report.images import PageImage, documents, find_document, is_pdf, kept_pages, page_key
from citeark_engine.report import render_html


def _signed_documents(work_dir: Path, inventory: Inventory) -> list[Path | None]:
    """The paper's file and then each supplement's, or None for one that is not there as it was signed."""
    return [find_document(document, work_dir) for document in documents(inventory)]


def page_keys(work_dir: Path, inventory: Inventory) -> dict[str, tuple[Path, int]]:
    """The file and the page of each page that can be drawn."""
    files = _signed_documents(work_dir, inventory)
    return {
        page_key(place, page): (file, page)
        for place, (document, file) in enumerate(zip(documents(inventory), files, strict=True))
        if file and is_pdf(file)
        for page in range(1, (document.pages or 0) + 1)
    }


def page_image(work_dir: Path, file: Path, page: int) -> PageImage | None:
    """None if it cannot be drawn."""
    return kept_pages(file, [page], Monitor(), Workspace(work_dir).cache).get(page)


def offline_report(work_dir: Path, cap: Cap) -> str:
    paper, *others = _signed_documents(work_dir, cap.inventory)
    return render_html(cap, paper=paper, supplements=list(filter(None, others)), cache_dir=Workspace(work_dir).cache)
