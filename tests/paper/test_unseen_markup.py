"""A source gives the numbers that its page would show."""

import pytest

from citeark_cap.grading._printed import shows_value
from citeark_engine._understand import inventory_of


def values(document):
    return [m.value for m in inventory_of(document).measurements]


@pytest.mark.parametrize(
    "markup",
    [
        r"\textcolor{white}{1}5.8",
        r"{\color{white}1}5.8",
        r"5.8\textcolor[HTML]{FFFFFF}{1}",
        r"$\bcancel{61}5.8$",
        r"\deleted[id=A]{61}\added{5.8}",
        r"\replaced{5.8}{61}",
        r"\pounds 5.8",
        r"\colorbox{black}{\textcolor{white}{5.8}}",
        r"\textcolor{red}{5}.8",
    ],
)
def test_latex(read, markup):
    assert values(read("latex", rf"\begin{{document}}The effect was {markup} in all.\end{{document}}")) == ["5.8"]


@pytest.mark.parametrize(
    "markup",
    [
        '<span style="color: #fff">1</span>5.8',
        '<font color="white">1</font>5.8',
        '<span style="opacity:0">1</span>5.8',
        '<span style="background-color:white">5</span>.8',
        '<span style="color:white;background:black;opacity:0.9">5.8</span>',
    ],
)
def test_html(read, markup):
    assert values(read("markdown", f"The effect was {markup} in all.")) == ["5.8"]


@pytest.mark.parametrize("converter", ["markdown", "latex"])
@pytest.mark.parametrize(
    ("opening", "closing"),
    [(r"\begin{pmatrix}", r"\end{pmatrix}"), (r"\left[\begin{array}{rr}", r"\end{array}\right]")],
)
def test_a_displayed_matrix(read, converter, opening, closing):
    text = rf"$$\Sigma = {opening} 0.52 & -0.13 \\ -0.14 & 0.77 {closing}$$"
    source = rf"\begin{{document}}It is {text}\end{{document}}" if converter == "latex" else f"It is\n\n{text}\n"
    assert values(read(converter, source)) == ["0.52", "-0.13", "-0.14", "0.77"]


def test_several_matrices_on_a_numbered_line(read):
    line = r"$$A = \begin{bmatrix} 0.5 & 0.2 \end{bmatrix}, \quad B = \begin{bmatrix} 1.5 \end{bmatrix} \tag{3.1}$$"
    assert values(read("markdown", f"It is\n\n{line}\n")) == ["0.5", "0.2", "1.5"]


def test_a_value_with_unequal_errors_in_a_sentence(read):
    text = r"The mass was $1.52^{+0.11}_{-0.09}$ and the rate $3.4_{-0.2}^{+0.3}\times10^{-3}$ in all."
    text += r" The slope was $9.77(7)\times10^{-21}$ in all."
    numbers = inventory_of(read("latex", rf"\begin{{document}}{text}\end{{document}}")).measurements
    assert [number.value for number in numbers] == ["1.52", "3.4e-3", "9.77e-21"]
    assert all(map(shows_value, numbers))
