"""Displayed matrices give the same numbers in every format."""

import subprocess

from citeark_engine._understand import inventory_of
from tests.support.parts import program

FILLER = "We go on with the text of the paper, which is long enough here to fill the whole of a line and more."
CASES = [
    ("The confusion matrix was", r"C = \begin{pmatrix} 152 & 113 \\ 7 & 241 \end{pmatrix},", "152 113 7 241"),
    ("We obtained", r"\begin{bmatrix} 50 & 0 & 0 \\ 0 & 47 & 3 \\ 0 & 1 & 49 \end{bmatrix}.", "50 0 0 0 47 3 0 1 49"),
    ("The errors follow", r"I = \begin{pmatrix} 1 & 0 & 0 \\ 0 & 1 & 0 \\ 0 & 0 & 1 \end{pmatrix}", ""),
    ("The contrasts are", r"K = \begin{pmatrix} -11 & 0 & 11 \\ 1 & -2 & 1 \end{pmatrix}", ""),
    ("As an example, take", r"A = \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", ""),
    ("We counted", r"N = \left[\begin{array}{rr} 8 & 2 \\ 3 & 5 \\ 0 & 4 \end{array}\right]", "8 2 3 5 0 4"),
    ("It came to", r"S = \begin{pmatrix} 12.5 & 130 \\ 131 & 410.25 \end{pmatrix}", "12.5 130 131 410.25"),
    ("They correlate as", r"R = \begin{pmatrix} 1 & -0.35 \\ -0.35 & 1 \end{pmatrix}", "-0.35 -0.35"),
    ("We set the costs to", r"L = \begin{pmatrix} 0 & 10 \\ 25 & 0 \end{pmatrix}", "0s 10s 25s 0s"),
    ("The sizes were", r"n = (10, 20, 50, 100)", ""),
    ("The test gave", r"T = \begin{pmatrix} 1\,204 & 33 \\ 21 & 980 \end{pmatrix}", "1204 33 21 980"),
]
EXPECTED = " ".join(numbers for *_, numbers in CASES).split()


def paper(display):
    return "".join(f"{FILLER} {lead_in} {display(formula)} " for lead_in, formula, _ in CASES) + FILLER


BODY = paper(lambda formula: rf"\begin{{equation}}{formula}\end{{equation}}")
LATEX = r"\documentclass{article}\usepackage{amsmath}\begin{document}" + BODY + r"\end{document}"


def numbers(document):
    """A setting ends in `s`, and an unreadable number in `u`."""
    return [n.value + "".join(flag[0] for flag in n.flags) for n in inventory_of(document).measurements]


def test_in_latex(read):
    assert numbers(read("latex", LATEX)) == EXPECTED


def test_in_markdown(read):
    assert numbers(read("markdown", paper(lambda formula: f"$${formula}$$"))) == EXPECTED


def test_in_a_pdf(read, tmp_path):
    (tmp_path / "source.tex").write_text(LATEX)
    command = [program("pdflatex", "texlive-latex-base"), "-interaction=batchmode", "source"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert numbers(read("pdf", (tmp_path / "source.pdf").read_bytes())) == EXPECTED


def test_in_mathml(read):
    rows = ("152", "113"), ("7", "1</mn><mspace width='0.167em'></mspace><mn>204")
    table = "".join(f"<mtr><mtd><mn>{a}</mn></mtd><mtd><mn>{b}</mn></mtd></mtr>" for a, b in rows)
    page = f"<p>{FILLER}</p><math display=block><mi>C</mi><mo>=</mo><mtable>{table}</mtable></math>"
    assert numbers(read("html", page)) == ["152", "113", "7", "1204"]


def test_an_equation_number_that_is_typed_by_hand_is_no_entry(read):
    formula = r"$$C = \begin{pmatrix} 152 & 113 \\ 7 & 241 \end{pmatrix} \qquad (12)$$"
    assert numbers(read("markdown", formula)) == ["152", "113", "7", "241"]


def test_a_choice_does_not_reach_past_a_heading(read):
    text = "We set the prior to\n\n$$a = 0.52$$\n\n# Results\n\n$$b = 0.61$$"
    assert numbers(read("markdown", text)) == ["0.52s", "0.61"]
