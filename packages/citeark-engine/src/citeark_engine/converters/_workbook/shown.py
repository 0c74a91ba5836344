"""What the cells of an `.xlsx` file show, where that is not what they store."""

import re
import warnings
from collections.abc import Mapping
from contextlib import closing
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils.escape import unescape

from citeark_engine._tables import SourceCell
from citeark_engine.converters._text import lowered, one_line, raised

Place = tuple[int, int]
"""A row and a column, from 0."""

_DIGITS = re.compile(
    r"(?P<whole>(?:#,)?[#0?]*)(?:\.(?P<decimals>0{0,15})(?P<optional>[#?]{0,15}))?(?P<thousands>,{0,4})"
    r'(?:(?P<percent>%)|(?P<typed_percent>"%"|\\%)|(?P<power>[Ee][-+]0+))?'
)
# Colours, padding, and the sign however it is written.
_TRIMMING = re.compile(r"\[[A-Za-z]+[0-9]*\]|[_*].|(?<![Ee])\\?[-+() ]")


def shown_cells(path: Path, ends: Mapping[str, Place]) -> dict[str, dict[Place, SourceCell]]:
    """Those of each sheet that is named, up to its last filled place."""
    with (
        warnings.catch_warnings(action="ignore"),
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, rich_text=True)) as book,
    ):
        return {
            name: {
                (row, column): shown
                for row, cells in enumerate(book[name].iter_rows(1, bottom + 1, 1, right + 1))
                for column, cell in enumerate(cells)
                if cell.value is not None and (shown := _shown(cell))
            }
            for name, (bottom, right) in ends.items()
        }


def _shown(cell: Any) -> SourceCell | None:
    if cell.has_style and cell.font.strike and not isinstance(cell.value, CellRichText):
        return SourceCell("")
    if isinstance(cell.value, str | CellRichText):
        text = unescape(cell.value if isinstance(cell.value, str) else "".join(map(_run, cell.value)))
        indent = int(cell.alignment.indent) if cell.has_style else 0
        return SourceCell(one_line(text), indent=2 * indent + len(text) - len(text.lstrip()))
    if type(cell.value) in (int, float) and (form := _form_of(cell.number_format, cell.value < 0)):
        return SourceCell(_in_format(Decimal(f"{cell.value:.15g}"), form))
    return None


@lru_cache(maxsize=256)
def _form_of(number_format: str, is_negative: bool) -> re.Match[str] | None:
    """A second part is for negative numbers. A power with several whole digits goes in steps, and is not followed."""
    form = _DIGITS.fullmatch(_TRIMMING.sub("", number_format.split(";")[: 1 + is_negative][-1]))
    return form if form and form[0] and (not form["power"] or form["whole"] == "0") else None


def _run(run: str | TextBlock) -> str:
    if isinstance(run, str):
        return run
    height = {"superscript": raised, "subscript": lowered}.get(run.font.vertAlign or "", str)
    return "" if run.font.strike else height(run.text)


def _in_format(value: Decimal, form: re.Match[str]) -> str:
    """One that would show as zero keeps its digits, as a small p-value should."""
    value = value.scaleb(2 * bool(form["percent"]) - 3 * len(form["thousands"]))
    least, sign = len(form["decimals"] or ""), "%" if form["percent"] or form["typed_percent"] else ""
    decimals = least + len(form["optional"] or "")
    if form["power"] and value:
        return f"{Context(decimals + 1, ROUND_HALF_UP).plus(value):.{decimals}e}"
    shown = value.quantize(Decimal(1).scaleb(-decimals), context=Context(400, ROUND_HALF_UP))
    decimals = max(least, len(f"{shown:f}".partition(".")[2].rstrip("0")))
    return f"{shown:.{decimals}f}{sign}" if shown or not value else f"{float(value):.15g}{sign}"
