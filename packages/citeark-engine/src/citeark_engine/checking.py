"""What a paper reports, and where it disagrees with itself: with no code, no model and no work folder."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from citeark_cap.content import Inventory
from citeark_engine._monitor import Monitor
from citeark_engine._paper import get_paper
from citeark_engine._understand import build_inventory
from citeark_engine.converters import Converter

__all__ = ["check_paper"]


def check_paper(
    paper: str | os.PathLike[str],
    *,
    supplements: Sequence[str | os.PathLike[str]] = (),
    corrections: str | os.PathLike[str] | None = None,
    convert: Converter | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    monitor: Monitor | None = None,
    allow_private_addresses: bool = False,
) -> Inventory:
    """The unsigned inventory of a file, URL, arXiv id or DOI; its `findings` are the questions.

    Nothing is kept outside `cache_dir`. Raises `InputError` if the paper or the corrections cannot be read.
    """
    with tempfile.TemporaryDirectory(prefix="citeark-check-") as folder:
        copy = get_paper(
            paper if isinstance(paper, str) else Path(paper),
            Path(folder),
            supplements=supplements,
            convert=convert,
            cache_dir=None if cache_dir is None else Path(cache_dir),
            monitor=monitor,
            with_images=False,
            allow_private_addresses=allow_private_addresses,
        )
        return build_inventory(copy, corrections=None if corrections is None else Path(corrections))
