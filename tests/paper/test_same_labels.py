"""One table gets the same labels, whichever format it comes in."""

import subprocess
from html import escape

import pytest

from citeark_engine import Monitor
from citeark_engine._understand import inventory_of
from citeark_engine.converters import converter_named
from tests.support.parts import program

TABLES = {
    "a setting beside the name": (
        [
            "Model | k | Accuracy | F1",
            "Forest | 1 | 71.4 | 0.702",
            "Forest | 5 | 82.1 | 0.811",
            "Linear | 1 | 65.3 | 0.644",
        ],
        ("Forest", "5"),
    ),
    "numbers as labels": (["Dose | Larvae | Mass", "10 | 16 | 1.25", "20 | 12 | 82.1", "40 | 9 | 1.75"], ("20",)),
    "a column of years": (
        ["Study | Year | Cases | Rate", "Lee | 2013 | 319 | 71.4", "Roy | 2016 | 127 | 82.1", "Kim | 2011 | 88 | 65.3"],
        ("Roy", "2016"),
    ),
    "words that only describe": (
        [
            "Site | Soil | Crop | Yield",
            "North | clay | rye | 71.4",
            "South | loam | oats | 82.1",
            "East | sand | rye | 65.3",
        ],
        ("South", "loam"),
    ),
    "a description after a name that is enough": (
        [
            "Feed | Mixture | Gain",
            "T1 | Grain with five grams of garlic | 71.4",
            "T2 | Grain with ten grams of basil | 82.1",
            "T3 | Grain with nothing added | 65.3",
        ],
        ("T2",),
    ),
    "as many columns as tell the rows apart": (
        [
            "Study | Country | Arm | Design | Rate",
            "Lee | Korea | Drug | Blind | 71.4",
            "Lee | Korea | Placebo | Blind | 82.1",
            "Roy | India | Drug | Open | 65.3",
        ],
        ("Lee", "Korea", "Placebo"),
    ),
    "bands under a group's name": (
        [
            "Cover | Share | Odds | Cases",
            "Bush | 0–25 | 71.4 | 12",
            " | 26–50 | 82.1 | 9",
            "Tree | 0–40 | 65.3 | 31",
            " | 41–90 | 70.6 | 4",
        ],
        ("Bush", "26–50"),
    ),
    "groups of rows": (
        [
            "Model | Accuracy | Loss",
            "Small | | ",
            "Net | 71.4 | 0.52",
            "Tree | 65.3 | 0.61",
            "Large | | ",
            "Net | 82.1 | 0.31",
            "Tree | 70.6 | 0.44",
        ],
        ("Large", "Net"),
    ),
    "a table that is folded": (
        ["Gene | Change | Gene | Change", "Tox | 71.4 | Hba | 82.1", "Kct | 65.3 | Cor | 70.6"],
        ("Hba",),
    ),
    "names after serial numbers": (
        [
            "No | RI | Name | Share",
            "1 | 899 | Nonane | 71.4",
            "2 | 925 | Pinene | 82.1",
            "3 | 929 | Myrcene | 65.3",
            "4 | 938 | Ocimene | 9.5",
        ],
        ("2", "Pinene"),
    ),
    "results in the first column": (["Accuracy | Loss", "71.4 | 0.52", "82.1 | 0.31", "93.5 | 0.12"], ()),
}
CAPTION = "Scores on the held-out nights."
PROSE = "We compare the conditions under the same protocol and report the outcome for each of them here. " * 4


def as_html(rows):
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(map(escape, row))}</td></tr>" for row in rows) + "</table>"


def as_latex(tables):
    def tabular(rows):
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        return rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}\hline {head}\hline {' '.join(body)}\hline\end{{tabular}}"

    floats = (
        rf"{PROSE}\begin{{table}}[h]\centering\caption{{{CAPTION}}}{tabular(rows)}\end{{table}}\clearpage "
        for rows in tables
    )
    return rf"\documentclass{{article}}\begin{{document}}{''.join(floats)}\end{{document}}"


def as_markdown(rows):
    return "\n".join(f"|{'|'.join(row)}|" for row in (rows[0], "-" * len(rows[0]), *rows[1:]))


def write(kind, folder):
    tables = [[[cell.strip() for cell in row.split("|")] for row in rows] for rows, _ in TABLES.values()]
    numbered = [(f"Table {number}: {CAPTION}", rows) for number, rows in enumerate(tables, 1)]
    wraps = (f"<table-wrap><caption>{caption}</caption>{as_html(rows)}</table-wrap>" for caption, rows in numbered)
    (folder / "paper.tex").write_text(as_latex(tables))
    (folder / "paper.xml").write_text(f"<article><body>{''.join(wraps)}</body></article>")
    (folder / "paper.md").write_text("\n\n".join(f"{caption}\n\n{as_markdown(rows)}" for caption, rows in numbered))
    (folder / "paper.html").write_text("".join(f"<p>{caption}</p>{as_html(rows)}" for caption, rows in numbered))
    if kind == "pdf":
        program("pdflatex", "texlive-latex-base")
        subprocess.run(["pdflatex", "-interaction=batchmode", "paper.tex"], cwd=folder, check=True, capture_output=True)
    if kind == "word":
        program("soffice", "libreoffice-writer")
        options = [
            f"-env:UserInstallation={(folder / 'office').as_uri()}",
            "--headless",
            "--infilter=HTML (StarWriter)",
        ]
        subprocess.run(
            ["soffice", *options, "--convert-to", "docx", "paper.html"], cwd=folder, check=True, capture_output=True
        )
    return folder / f"paper.{ {'latex': 'tex', 'jats': 'xml', 'markdown': 'md', 'word': 'docx'}.get(kind, kind) }"


def labelled(kind, folder):
    document = converter_named(kind).convert(write(kind, folder), images=None, monitor=Monitor())
    inventory = inventory_of(document)
    cells = [(m.table, m.row, m.column, m.value, m.flags) for m in inventory.measurements if m.table]
    return cells, [table.row_heading for table in inventory.tables]


@pytest.mark.parametrize("kind", ["pdf", "latex", "jats", "html", "word"])
def test_every_format_gives_the_labels_of_markdown(kind, tmp_path):
    assert labelled(kind, tmp_path) == labelled("markdown", tmp_path)


def test_and_those_labels_are_right(tmp_path):
    cells, headings = labelled("markdown", tmp_path)
    assert [row for _, row, _, value, _ in cells if value == "82.1"] == [row for _, row in TABLES.values()]
    assert headings[0] == ("Model", "k")
