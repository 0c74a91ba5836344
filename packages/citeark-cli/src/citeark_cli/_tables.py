"""Tables of outside text for the terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.table import Table

from citeark_cap.summary import shown_values
from citeark_cli._console import console, plain, say

_VERDICT_STYLES = {"matches": "green", "close": "yellow", "differs": "red", "not_measured": "dim"}
# Laying out a table costs about a millisecond a row, and no one reads this many in a terminal.
_MOST_LAID_OUT = 1000


def _text(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split())


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    texts = [[_text(value) for value in row] for row in rows]
    if len(texts) > _MOST_LAID_OUT:
        print("\n".join(plain("\t".join(row)).plain for row in (columns, *texts)))
        return
    if not texts:
        say("None.")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(columns):
        longest = max(len(name), *(len(row[index]) for row in texts))
        table.add_column(name, overflow="fold", no_wrap=longest <= 14)
    for row in texts:
        table.add_row(*(plain(text, _VERDICT_STYLES.get(text, "")) for text in row))
    console().print(table)


def print_numbers(rows: Sequence[dict[str, Any]]) -> None:
    """Rows of `Cap.measurements`."""

    graded = any(row["verdict"] for row in rows)

    def cells(row: dict[str, Any]) -> list[Any]:
        headers = filter(None, [row["table"], " / ".join(row["row"]), " / ".join(row["column"])])
        place = row["quote"] if row["kind"] == "text" and row["quote"] else " · ".join(headers)
        observed = row["observed"] and f"{shown_values(row)['observed']}{' (provisional)' * bool(row['provisional'])}"
        flags = ", ".join(row["flags"]).replace("_", " ")
        remarks = " ".join(filter(None, [row["reason"], flags and f"Flagged: {flags}."]))
        return [
            row["id"],
            row["page"],
            f"{row['document']} · {place}" if row["document"] else place,
            row["printed"],
            *([observed, row["verdict"], remarks] if graded else []),
        ]

    print_table(
        ["Id", "Page", "Where", "Printed", *(["Observed", "Verdict", "Remarks"] if graded else [])], map(cells, rows)
    )
