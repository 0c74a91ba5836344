"""The pieces that a summary's lines are made of."""

import shlex
from pathlib import Path

from rich import box
from rich.table import Table

from citeark_cap.content import Measurement

_SENTENCE_CONTEXT = 45


def shown_path(path: Path) -> str:
    """Short, and ready to paste into a shell."""
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def place_of(number: Measurement) -> str:
    if number.kind == "table" or number.quote is None:
        return " · ".join(
            filter(None, [number.document, number.table, " / ".join(number.row), " / ".join(number.column)])
        )
    start, end = number.quote_span or (0, 0)
    cut = number.quote.rfind(" ", 0, max(start - _SENTENCE_CONTEXT, 0)) + 1
    quote = f"“{'…' * bool(cut)}{number.quote[cut:end]}{'…' * (end < len(number.quote) - 1)}”"
    return f"{number.document} · {quote}" if number.document else quote


def new_table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    return table
