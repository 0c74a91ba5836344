"""Decimals that are set in threes are one number in every format."""

import subprocess

import pytest

from citeark_engine._understand import inventory_of
from tests.support.parts import program

LATEX = r"""\documentclass{article}\usepackage{siunitx}\begin{document}
The energy was \num{7.4780603} with an error of \num{0.00012} at most.
\begin{table}[h]\caption{Energies}\begin{tabular}{lS[table-format=-2.7]S[table-format=5.5]}\hline
Method & {Li} & {Be} \\ \hline
First & -7.4780603 & 12345.67891 \\ Second & -7.477451 & 0.00034 \\ Third & 0.1234 & 1.5 \\ \hline
\end{tabular}\end{table}\end{document}"""
EXPECTED = {"7.4780603", "0.00012", "-7.4780603", "12345.67891", "-7.477451", "0.00034", "0.1234", "1.5"}


def values(document):
    return {m.value for m in inventory_of(document).measurements}


def test_in_latex_and_its_pdf(read, tmp_path):
    (tmp_path / "source.tex").write_text(LATEX)
    command = [program("pdflatex", "texlive-science"), "-interaction=batchmode", "source"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert values(read("pdf", (tmp_path / "source.pdf").read_bytes())) == EXPECTED == values(read("latex", LATEX))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.000\u200912", {"0.00012"}),
        ("7.478\u202f060\u202f3", {"7.4780603"}),
        ("$0.000\\,12$", {"0.00012"}),
        ("0.125\u20090.375", {"0.125", "0.375"}),
        ("$0.125\\,1/s$", {"0.125"}),
        ("$1.234\\,10^{-3}$", {"1.234", "1e-3"}),
        ("\n\n$$m = 0.000\\,12$$\n\n", {"0.00012"}),
        ("\n\n$$m = 0.123\\,456$$\n\n", {"0.123456"}),
        ("0.125 34", {"0.125", "34"}),
    ],
)
def test_in_markdown(read, text, expected):
    assert values(read("markdown", f"The error was {text} in all.")) == expected
