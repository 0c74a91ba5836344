"""Tables as statistical packages print them. R itself is run; the others' listings are typed in their layouts."""

import subprocess

import pytest

from tests.support.outputs import find, headings, named, read, values
from tests.support.parts import program

SCRIPT = """\
m <- lm(mpg ~ wt + factor(cyl), mtcars)
summary(m)
confint(m)
anova(m)
summary(iris[1:2])
t.test(extra ~ group, sleep)
table(mtcars$cyl, mtcars$gear)
cor(mtcars[c("mpg", "wt")], mtcars)
"""


@pytest.fixture(scope="module")
def r_outputs():
    command = [program("R", "r-base-core"), "--vanilla", "--quiet"]
    return read(subprocess.run(command, input=SCRIPT.encode(), capture_output=True, check=True).stdout, "a.Rout")


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        ("summary(m)", "wt / Estimate", -3.2056),
        ("summary(m)", "factor(cyl)6 / Std. Error", 1.3861),
        ("summary(m)", "Adjusted R-squared", 0.82),
        ("confint(m)", "wt / 97.5 %", -1.6613),
        ("anova(m)", "Residuals / Sum Sq", 183.06),
        ("summary(iris", "Sepal.Width / Mean", 3.057),
        ("t.test", "mean in group 2", 2.33),
        ("cor(", "wt / carb", 0.4276),
    ],
)
def test_r(r_outputs, command, name, value):
    printed = named(output for output in r_outputs if any(text.startswith(command) for text in headings(output)))
    assert float(printed[name]) == pytest.approx(value, abs=1e-4)


def test_r_counts_under_numeric_headers(r_outputs):
    table = [output for output in r_outputs if headings(output)[0].startswith("table(")]
    assert values(table) == ["1", "8", "2", "2", "4", "1", "12", "0", "2"]


def test_a_wrapped_table_goes_on_in_its_first_lines(r_outputs):
    row = [output for output in r_outputs if headings(output)[0].startswith("cor(") and output.place.shape == "wt"]
    assert [output.place.column for output in row] == list(range(1, 12))
    assert len({(output.place.line, output.place.block) for output in row}) == 1


STATA = """\
. regress price mpg i.rep

      Source |       SS           df       MS      Number of obs   =        74
-------------+----------------------------------   F(1, 72)        =     20.26
       Model |   139449474         1   139449474   Prob > F        =    0.0000
    Residual |   495615923        72  6883554.48   R-squared       =    0.2196

------------------------------------------------------------------------------
             |               Robust
       price |      Coef.   Std. Err.      t    P>|t|     [95% Conf. Interval]
-------------+----------------------------------------------------------------
         mpg |  -.2388944   .0530767    -4.50   0.001    -.3447008   -.1330879
             |
         rep |
          2  |   1403.125   2356.085     0.60   0.554    -3303.696    6109.946
          3  |          0  (omitted)
             |
       _cons |   11253.06   1170.813     9.61   0.000     8919.088    13587.03
------------------------------------------------------------------------------
"""
ESTTAB = """\
--------------------------------------------
                      (1)             (2)
                    price           price
--------------------------------------------
mpg                -238.9***       -49.51
                  (53.08)         (86.16)

weight                              1.747**
                                  (0.641)

0.foreign               0               0
                      (.)             (.)
--------------------------------------------
Controls               No             Yes
N                      74              69
--------------------------------------------
"""
STARGAZER = """\
Fuel use
=================================================================
                                 Dependent variable:
                    ---------------------------------------------
                                         mpg
                             Full                  Small
-----------------------------------------------------------------
wt                        -3.181***              -5.344***
                           (0.720)                (0.559)

-----------------------------------------------------------------
Residual Std. Error    2.440 (df = 27)        3.046 (df = 30)
=================================================================
"""
LATEX = r"""\begin{table}[!htbp] \centering
\begin{tabular}{@{\extracolsep{5pt}}lcc}
\\[-1.8ex] & (1) & (2)\\
\hline \\[-1.8ex]
 wt & $-$3.181$^{***}$ & $-$5.344$^{**}$ \\
  & ($-$4.592, $-$1.771) & ($-$6.440, $-$4.249) \\
\end{tabular}
\caption{Fuel use}
\end{table}
"""
SAS = """\
                                       Sum of           Mean
   Source                   DF        Squares         Square    F Value    Pr > F

   Model                     1     7193.24912     7193.24912      57.08    <.0001
   Corrected Total          18     9335.73684


                Root MSE             11.22625    R-Square     0.7705
"""
MATLAB = """\
                    Estimate        SE          tStat        pValue
                   __________    _________    _________    __________

    (Intercept)        47.977       3.8785        12.37    4.8957e-21
    x1             -0.0065416    0.0011274      -5.8023    9.8742e-08
"""
TIBBLE = """\
# A tibble: 2 × 3
  g           x        p
  <chr>   <dbl>    <dbl>
1 a b   1.23e+3 1.20e-15
2 c     1.00e-9 3.00e- 1
"""
LMER = """\
 Groups   Name        Variance Std.Dev. Corr
 Subject  (Intercept) 612.10   24.741
          Days         35.07    5.922   0.07
 Residual             654.94   25.592
"""
PANDAS = """\
k     1   2  All
g
a    20   0   20
b     0  19   19
   g    h         x
0  a  x y  0.125730
1  b    z -0.132105
y    0.077296
dtype: float64
"""


@pytest.mark.parametrize(
    ("listing", "name", "value"),
    [
        (STATA, "mpg / Robust / Std. Err.", "0.0530767"),
        (STATA, "_cons / Coef.", "11253.06"),
        (STATA, "Residual / MS", "6883554.48"),
        (STATA, "R-squared", "0.2196"),
        (ESTTAB, "weight / (2) / price", "1.747"),
        (ESTTAB, "N / (2) / price", "69"),
        (STARGAZER, "Residual Std. Error / Dependent variable: / mpg / Small", "3.046"),
        (LATEX, "wt / (2)", "-5.344"),
        (SAS, "Corrected Total / Sum of / Squares", "9335.73684"),
        (SAS, "Model / Pr > F", "0.0001"),
        (SAS, "R-Square", "0.7705"),
        (MATLAB, "x1 / pValue", "9.8742e-8"),
        (TIBBLE, "c / p", "3.00e-1"),
        (LMER, "Subject / Days / Corr", "0.07"),
        (PANDAS, "b / 2", "19"),
        (PANDAS, "b / z / x", "-0.132105"),
        (PANDAS, "y", "0.077296"),
    ],
)
def test_a_cell_is_named_by_its_row_and_column(listing, name, value):
    assert named(read(listing))[name] == value


def test_a_level_of_a_factor_is_no_value():
    outputs = read(STATA)
    assert (find(outputs, "2").role, find(outputs, "1403.125").place.shape) == ("index", "rep 2")


def test_a_standard_error_belongs_to_the_coefficient_above_it():
    outputs = read(ESTTAB)
    value, error = find(outputs, "1.747"), find(outputs, "0.641")
    assert (value.number.stars, value.place.column) == (2, 2)
    assert (error.role, error.place, error.labels) == ("spread", value.place._replace(part=1), value.labels)


def test_an_interval_belongs_to_the_coefficient_above_it():
    outputs = [output for output in read(LATEX) if output.place.column == 2 and output.role != "index"]
    assert [(o.role, o.number.value) for o in outputs] == [("value", "-5.344"), ("low", "-6.440"), ("high", "-4.249")]


@pytest.mark.parametrize("listing", [STARGAZER, LATEX])
def test_a_caption_heads_its_table(listing):
    assert all("Fuel use" in headings(output) for output in read(listing) if output.is_named)


def test_matlab_s_further_columns():
    text = "  Columns 1 through 2\n\n    0.81    0.12\n    0.90    0.91\n\n"
    text += "  Columns 3 through 4\n\n    0.95    0.80\n    0.48    0.14\n"
    outputs = read(text)
    assert find(outputs, "0.14").place == find(outputs, "0.91").place._replace(column=3)


def test_a_long_table_keeps_its_header_and_every_row():
    found = named(read("         loss    gain\n" + "".join(f"m{i:<4} {i + 0.5:7} {i + 0.25:7}\n" for i in range(1000))))
    assert found == {f"m{i} / {name}": str(i + x) for i in range(1000) for name, x in (("loss", 0.5), ("gain", 0.25))}


def test_brackets_under_a_row_do_not_end_the_table():
    listing = """\
                 (1)         (2)         (3)
Treated        0.281***                0.351***
             (0.017)                 (0.035)
             [0.000]                 [0.004]
Age                        0.010       0.002
                         (0.028)     (0.022)
                         [0.722]     [0.985]
"""
    printed = named(read(listing.encode(), "a.log"))
    assert (printed["Treated / (3)"], printed["Age / (2)"], printed["Age / (3)"]) == ("0.351", "0.010", "0.002")


def test_a_dagger_is_a_mark_on_a_number():
    rows = "Name & A & B \\\\\nFemale & 0.233\\sym{\\dagger} & 0.019$^{\\dag}$ \\\\\n& (0.025) & (0.018) \\\\\n"
    assert named(read(rows.encode(), "a.tex")) == {"Female / A": "0.233", "Female / B": "0.019"}
