"""What pandas, SciPy, statsmodels and R really print."""

import pytest

from citeark_cap.content import Target
from tests.support.binding import assess, bound, sentence, table, whole_table

DESCRIBED = """\
            count   mean       std  min    25%  50%  75%  max
species
setosa       50.0  5.006  0.352490  4.3  4.800  5.0  5.2  5.8
versicolor   50.0  5.936  0.516171  4.9  5.600  5.9  6.3  7.0
"""
WRAPPED = r"""
           sepal_length                                              \
                  count   mean       std  min    25%  50%  75%  max
species
setosa             50.0  5.006  0.352490  4.3  4.800  5.0  5.2  5.8

           sepal_width
                 count   mean       std  min    25%  50%    75%  max
species
setosa            50.0  3.428  0.379064  2.3  3.200  3.4  3.675  4.4
"""
SHORTENED = """\
           sepal_length        sepal_width  ...        petal_width
                  count   mean       count  ...   mean       count   mean
species                                     ...
setosa               50  5.006          50  ...  1.462          50  0.246
versicolor           50  5.936          50  ...  4.260          50  1.326
"""
SCIPY = """\
TtestResult(statistic=np.float64(-1.2714991116912204), pvalue=np.float64(0.20862641038002838), df=np.float64(58.0))
PearsonRResult(statistic=np.float64(0.34410859207953093), pvalue=np.float64(0.0626035746533633))
"""
TUKEY = """\
Comparison  Statistic  p-value  Lower CI  Upper CI
 (0 - 1)     -0.714     0.430    -2.081     0.653
 (0 - 2)     -1.000     0.195    -2.367     0.367
"""
OLS = """\
                            OLS Regression Results
==============================================================================
Dep. Variable:                      y   R-squared:                       0.457
Model:                            OLS   Adj. R-squared:                  0.443
====================================================================================
                       coef    std err          t      P>|t|      [0.025      0.975]
------------------------------------------------------------------------------------
dose                -0.3006      0.133     -2.256      0.026      -0.564      -0.037
"""
ANOVA_LM = """\
              sum_sq     df          F        PR(>F)
group      33.930723    1.0   8.777790  3.700222e-03
age       315.340880    1.0  81.577867  4.380395e-15
dose       19.676303    1.0   5.090208  2.593510e-02
Residual  448.400323  116.0        NaN           NaN
"""
LM = """\
Coefficients:
                  Estimate Std. Error t value Pr(>|t|)
(Intercept)        3.68353    0.10610  34.719  < 2e-16 ***
Petal.Length       0.90456    0.06479  13.962  < 2e-16 ***
Speciesversicolor -1.60097    0.19347  -8.275 7.37e-14 ***

Residual standard error: 0.338 on 146 degrees of freedom
Multiple R-squared:  0.8367,\tAdjusted R-squared:  0.8334
F-statistic: 249.4 on 3 and 146 DF,  p-value: < 2.2e-16
"""
KABLE = """\
|            | Estimate| Std. Error| t value| Pr(>&#124;t&#124;)|
|:-----------|--------:|----------:|-------:|------------------:|
|hp          |   -0.018|      0.015|  -1.190|              0.244|
|qsec        |    0.511|      0.439|   1.163|              0.255|
"""
STARGAZER = """\
                             (1)                    (2)
-----------------------------------------------------------------
wt                        -5.344***              -3.878***
                           (0.559)                (0.633)

hp                                               -0.032***
                                                  (0.009)

-----------------------------------------------------------------
Observations                  32                     32
R2                          0.753                  0.827
Residual Std. Error    3.046 (df = 30)        2.593 (df = 29)
"""
STARGAZER_LATEX = r"""
\\[-1.8ex] & (1) & (2)\\
\hline \\[-1.8ex]
 wt & $-$5.344$^{***}$ & $-$3.878$^{***}$ \\
  & (0.559) & (0.633) \\
  & & \\
 hp &  & $-$0.032$^{***}$ \\
  &  & (0.009) \\
  & & \\
"""
SUMMARY_COL = """\
                  Model 1   Model 2
------------------------------------
Intercept        0.0877    0.3183
                 (0.7909)  (0.8608)
age              0.1675*** 0.1661***
                 (0.0193)  (0.0184)
dose                       -0.3006**
                           (0.1332)
R-squared        0.3885    0.4570
"""
AFTER_A_TEST = """\
data:  age
W = 0.97325, p-value = 0.5935

   Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
  1.513   2.581   3.325   3.217   3.610   5.424
"""
T_TESTS = "t = 36.463, df = 225.68, p-value < 2.2e-16\nt = -3.7671, df = 18.332, p-value = 0.001374\n"


def by_key(output, key, **fields):
    target = Target(measurement="text0", experiment="main", key=key, **fields)
    return assess(sentence("It was «0.5»."), output, [target])["text0"]


@pytest.mark.parametrize("with_recipe", [False, True])
@pytest.mark.parametrize(
    ("output", "paper", "values"),
    [
        (DESCRIBED, "| Mean | SD | 75%\nSetosa | 5.01 | 0.35 | 5.2", ["5.006", "0.352490", "5.2"]),
        (WRAPPED, "| Sepal length / Max | Sepal width / Max\nSetosa | 5.8 | 4.4", ["5.8", "4.4"]),
        (SHORTENED, "| Sepal length / Mean | Petal width / Mean\nSetosa | 5.01 | 0.25", ["5.006", "0.246"]),
        (SHORTENED, "| Sepal width / Mean | Petal length / Mean\nSetosa | 3.43 | 1.46", []),
        (OLS, "| Coefficient | t | p\nDose | -0.30 | -2.26 | 0.026", ["-0.3006", "-2.256", "0.026"]),
        (ANOVA_LM, "| Sum of squares | F | p\nDose | 19.7 | 5.1 | 0.026", ["19.676303", "5.090208", "2.593510e-02"]),
        (LM, "| t | p\nSpeciesversicolor | -8.3 | 7e-14", ["-8.275", "7.37e-14"]),
        (KABLE, "| t | p-value\nhp | -1.19 | 0.244", ["-1.190", "0.244"]),
        (STARGAZER, "| (1) | (2)\nhp | | -0.03\nR² | 0.75 | 0.83", ["-0.032", "0.753", "0.827"]),
        (STARGAZER_LATEX, "| (1) | (2)\nwt | -5.3 | -3.9\nhp | | -0.03", ["-5.344", "-3.878", "-0.032"]),
        (SUMMARY_COL, "| Model 1 | Model 2\nDose | | -0.3\nR² | 0.39 | 0.46", ["-0.3006", "0.3885", "0.4570"]),
        (AFTER_A_TEST, "| Mean | Median\nAge | 17.8 | 17.7\nWeight | 3.2 | 3.3", []),
        (TUKEY, "| Lower | Upper\n0 - 1 | -2.08 | 0.65", []),
    ],
)
def test_a_table_is_read_under_its_own_headers(output, paper, values, with_recipe):
    cells = table(paper)
    found = bound(assess(cells, output, whole_table(cells) if with_recipe else ()))
    if not with_recipe and output in (OLS, SHORTENED):  # They say more than the paper does, so names confirm nothing.
        values = values[:1] if output is OLS else []  # The other two numbers of its row fix the coefficient.
    assert list(map(float, found.values())) == list(map(float, values))


@pytest.mark.parametrize(
    ("output", "key", "value"),
    [
        (SCIPY, "TtestResult.pvalue", "0.20862641038002838"),
        (SCIPY, "PearsonRResult.statistic", "0.34410859207953093"),
        (SCIPY, "df", "58.0"),
        (OLS, "R-squared", "0.457"),
        (OLS, "adjusted R²", "0.443"),
        (LM, "R²", "0.8367"),
    ],
)
def test_a_key_names_one_statistic(output, key, value):
    assert by_key(output, key).samples[0].value == value


def test_the_first_model_s_value_does_not_pass_for_its_row():
    assert not by_key(STARGAZER, "Residual Std. Error").samples


def test_another_test_s_p_value_is_not_taken():
    assert bound(assess(sentence("A Wilcoxon test gave p = «0.03»."), SCIPY.splitlines()[0])) == {}


@pytest.mark.parametrize(
    ("output", "key"), [(T_TESTS, "p-value"), (LM + T_TESTS.splitlines()[1], "p-value"), (LM, "Petal.Length.p")]
)
def test_no_later_p_value_stands_in_for_one_that_is_only_a_bound(output, key):
    result = by_key(output, key, occurrence="first")
    assert result.samples[0].bound
