"""`citeark check`: what a paper reports, and where it disagrees with itself."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer
from attrs import asdict
from rich.padding import Padding

from citeark_cap.content import Inventory
from citeark_cli._console import console, counted, plain, print_json, say
from citeark_cli._home import cache_dir
from citeark_cli._options import AsJson
from citeark_engine import Monitor
from citeark_engine.checking import check_paper


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    paper: Annotated[
        str, typer.Argument(help="A PDF, Word, HTML, Markdown, LaTeX or JATS file; a URL, arXiv id or DOI.")
    ],
    supplement: Annotated[list[str] | None, typer.Option(help="A supplement of the paper. Can be repeated.")] = None,
    numbers: Annotated[bool, typer.Option("--numbers", help="Also list every number, with its id.")] = False,
    corrections: Annotated[Path | None, typer.Option(help="A TOML file that corrects or adds numbers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Read a paper's numbers and ask where they disagree with each other. Needs no code and no model."""
    with console(stderr=True).status("Reading the paper") as status:

        def show(kind: str, text: str, data: object) -> None:
            if kind == "warning":
                say(text, "yellow", stderr=True)
            elif kind == "progress":
                status.update(plain(text))

        inventory = check_paper(
            paper,
            supplements=supplement or (),
            corrections=corrections,
            cache_dir=cache_dir(),
            monitor=Monitor(show),
            allow_private_addresses=True,
        )
    if as_json:
        print_json(_as_json(inventory))
        return
    _print_contents(inventory)
    if numbers:
        _print_numbers(inventory)
    _print_questions(inventory)
    if inventory.unchecked_tests:
        count = counted(inventory.unchecked_tests, "test")
        say(f"\n{count} could not be checked: no legible statistic with its degrees of freedom stands by the p-value.")


def _as_json(inventory: Inventory) -> dict[str, Any]:
    parts = asdict(inventory)
    return {
        key: parts[key]
        for key in ("paper", "supplements", "findings", "unchecked_tests", "gaps", "tables", "measurements")
    }


def _print_line(text: str, style: str = "") -> None:
    console().print(plain(" ".join(text.splitlines()), style), no_wrap=True, overflow="ellipsis")


def _print_contents(inventory: Inventory) -> None:
    by_table = Counter(number.table for number in inventory.measurements)
    tables = [table for table in inventory.tables if by_table[table.label]]
    settings = sum("setting" in number.flags for number in inventory.measurements)
    say(inventory.paper.title, "bold")
    say(
        f"{counted(by_table.total(), 'reported number')}: {by_table.total() - by_table[None]:,} in "
        f"{counted(len(tables), 'table')}, {by_table[None]:,} in the text"
        + (f" ({counted(settings, 'setting')} among them)." if settings else ".")
    )
    width = max((len(table.label) for table in inventory.tables), default=0)
    no_page = " " * 7 * any(place.page for table in inventory.tables for place in table.locators)
    for table in inventory.tables:
        page = next((f"p. {place.page:<3} " for place in table.locators if place.page), no_page)
        label = table.label if table.caption.startswith(table.label) else table.label.partition(" (")[0]
        caption = table.caption.removeprefix(label).lstrip(" .:|–—-")
        if table.document and table.document not in table.label:
            caption = f"[{table.document}] {caption}"
        _print_line(f"  {table.label:<{width}}  {page}{counted(by_table[table.label], 'number'):>13}  {caption}")
    if doubtful := dict.fromkeys(m.table or "" for m in inventory.measurements if "doubtful_header" in m.flags):
        say(f"\nSome headers may be misread in {', '.join(doubtful)}. --numbers marks them.", "yellow")
    if inventory.gaps:
        say("\nNot read", "bold yellow")
        for gap in inventory.gaps:
            say(f"  {gap.message}")


def _print_numbers(inventory: Inventory) -> None:
    say("\nNumbers", "bold")
    width = max((len(number.id) for number in inventory.measurements), default=0)
    for number in inventory.measurements:
        if number.quote and number.quote_span:
            start = number.quote.rfind(" ", 0, max(number.quote_span[0] - 30, 0)) + 1
            place = "…" * bool(start) + number.quote[start:]
        else:
            place = " · ".join(filter(None, (" / ".join(number.row), " / ".join(number.column), number.quote)))
        marks = "".join(f"[{mark}] " for mark in (*number.flags, *("corrected",) * bool(number.correction)))
        _print_line(f"  {number.id:<{width}}  {number.printed:<16}  {marks}{place}")


def _print_questions(inventory: Inventory) -> None:
    if not inventory.measurements:
        say("\nNothing to check: no number was found. Is this the paper, and all of it?", "bold yellow")
        return
    if not inventory.findings:
        say("\nNo questions.", "bold")
        say(
            "The checks cover p-values, intervals, percentages, totals and quoted cells, where enough is printed.",
            "dim",
        )
        return
    say(f"\n{counted(len(inventory.findings), 'question')}", "bold")
    for index, finding in enumerate(inventory.findings, 1):
        place = finding.locator
        page = f"Page {place.page}: " if place and place.page else ""
        say(f"\n{index}. {page}{', '.join(finding.measurements)}", "cyan")
        console().print(Padding(plain(finding.question), (0, 0, 0, 3), expand=False))
        if place and place.quote:
            console().print(Padding(plain(f"“{place.quote}”", "dim"), (0, 0, 0, 3), expand=False))
