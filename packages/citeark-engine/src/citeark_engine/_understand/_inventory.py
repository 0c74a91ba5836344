"""Builds the inventory of a paper with no model."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from citeark_cap.content import Gap, Inventory, Measurement, Paper, Table
from citeark_engine._document import Document, ReadingCopy
from citeark_engine._text.wording import counted
from citeark_engine._understand._checks import find_inconsistencies
from citeark_engine._understand._measurements import UNREADABLE_FLAG, document_uses_decimal_comma
from citeark_engine._understand._prose import read_prose
from citeark_engine._understand._supplements import in_supplement
from citeark_engine._understand._tables import read_tables


def build_inventory(copy: ReadingCopy, *, corrections: Path | None = None) -> Inventory:
    """Every number that the paper and its supplements report, and where each disagrees with itself."""
    return inventory_of(copy.document, paper=copy.paper, supplements=copy.supplements, corrections=corrections)


def inventory_of(
    document: Document,
    *,
    paper: Paper | None = None,
    supplements: Sequence[ReadingCopy] = (),
    corrections: Path | None = None,
) -> Inventory:
    """The same for a document that has no reading copy."""
    tables, measurements = _read(document)
    gaps = list(document.gaps)
    for supplement in supplements:
        name = supplement.paper.file_name
        its_tables, its_numbers = in_supplement(name, *_read(supplement.document), tables, measurements)
        tables += its_tables
        measurements += its_numbers
        gaps += (evolve(gap, message=f"{name}: {gap.message}", page=None) for gap in supplement.document.gaps)
    if corrections is not None:
        from citeark_engine._understand._corrections import apply_corrections  # It loads pydantic.

        decimal_comma = document_uses_decimal_comma(document)
        tables, measurements = apply_corrections(
            corrections, document, tables, measurements, decimal_comma=decimal_comma
        )
    documents = {None: document} | {supplement.paper.file_name: supplement.document for supplement in supplements}
    findings, unchecked = find_inconsistencies(documents, measurements, tables)
    return Inventory(
        paper=paper or Paper(title=document.title, file_name="", sha256="", pages=document.pages),
        supplements=tuple(supplement.paper for supplement in supplements),
        measurements=tuple(measurements),
        tables=tuple(tables),
        findings=tuple(findings),
        unchecked_tests=unchecked,
        gaps=(*gaps, *_unreadable_gaps(measurements)),
    )


def _read(document: Document) -> tuple[list[Table], list[Measurement]]:
    decimal_comma = document_uses_decimal_comma(document)
    tables, measurements = read_tables(document, decimal_comma=decimal_comma)
    return tables, measurements + read_prose(document, decimal_comma=decimal_comma)


def _unreadable_gaps(measurements: Sequence[Measurement]) -> list[Gap]:
    pages = Counter((m.document, m.page) for m in measurements if UNREADABLE_FLAG in m.flags)
    return [
        Gap(
            kind="unreadable_number",
            message=f"{counted(count, 'number')}{f' on page {page}' if page else ''}"
            f"{f' of {name}' if name else ''} cannot be graded: "
            "a glyph, perhaps a minus sign, could not be read. Give the value in a corrections file.",
            page=None if name else page,
        )
        for (name, page), count in pages.items()
    ]
