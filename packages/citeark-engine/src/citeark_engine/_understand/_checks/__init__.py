"""Where a paper disagrees with itself. A false alarm costs more than a miss, so each check is silent in doubt."""

import re
from collections.abc import Mapping, Sequence

from attrs import evolve

from citeark_cap.content import Finding, Measurement, Table
from citeark_engine._document import Document
from citeark_engine._understand._checks.cited_tables import check_cited_tables
from citeark_engine._understand._checks.impossible_p import check_impossible_p
from citeark_engine._understand._checks.intervals import check_intervals
from citeark_engine._understand._checks.p_values import check_p_values
from citeark_engine._understand._checks.percentages import check_percentages
from citeark_engine._understand._checks.quoted_cells import check_quoted_cells
from citeark_engine._understand._checks.reported import Grid, Reported
from citeark_engine._understand._checks.totals import check_totals
from citeark_engine._understand._measurements import SETTING_FLAG

# Only such a label says that a table is a supplement's, and not one of the paper's that was not found.
_OF_A_SUPPLEMENT = re.compile(r"Table [A-Z][0-9]")


def find_inconsistencies(
    documents: Mapping[str | None, Document], measurements: Sequence[Measurement], tables: Sequence[Table]
) -> tuple[list[Finding], int]:
    """The questions, and how many p-values could not be worked out again. The paper has the name None."""
    legends = {table.label: f"{table.caption} {table.notes}" for table in tables}
    paper, *supplements = (
        Reported.of(list(documents.values()), [m for m in measurements if m.document == name], legends)
        for name in documents
    )
    cited = tuple(grid for each in supplements for grid in each.grids if _OF_A_SUPPLEMENT.match(grid.label))
    findings, checked = _check(paper, cited)
    for supplement in supplements:
        its_findings, its_checked = _check(supplement)
        findings += its_findings
        checked |= its_checked
    p_values = {m.id for m in measurements if m.quantity == "p_value" and SETTING_FLAG not in m.flags}
    return findings, len(p_values - checked)


def _check(reported: Reported, cited: tuple[Grid, ...] = ()) -> tuple[list[Finding], set[str]]:
    """`cited` are other documents' tables, which its sentences may cite."""
    findings, checked = check_p_values(reported)
    for found in (
        check_impossible_p(reported),
        check_intervals(reported),
        check_percentages(reported),
        check_totals(reported),
        check_cited_tables(evolve(reported, grids=(*reported.grids, *cited))),
        check_quoted_cells(reported),
    ):
        asked = {finding.measurements[0] for finding in findings}
        findings += [finding for finding in found if finding.measurements[0] not in asked]
    checked.update(finding.measurements[0] for finding in findings if finding.check == "impossible_p")
    return sorted(findings, key=lambda finding: (finding.locator and finding.locator.page) or 0), checked
