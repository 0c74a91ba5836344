import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from citeark_engine._understand._checks.tails import p_value
from tests.support.documents import inventory, table


def checks(*blocks):
    return [finding.check for finding in inventory(*blocks).findings]


@pytest.mark.parametrize("degrees", [1, 2, 7.3, 30, 1000, 2_000_000])
@pytest.mark.parametrize("size", [0, 0.01, 0.7, 1.96, 5, 30])
def test_tails_agree_with_scipy(size, degrees):
    chi_squared = max(degrees + (size - 1) * (2 * degrees) ** 0.5, 0)
    assert p_value("z", -size, ()) == pytest.approx(2 * stats.norm.sf(size), rel=1e-6, abs=0)
    assert p_value("t", size, (degrees,)) == pytest.approx(2 * stats.t.sf(size, degrees), rel=1e-5, abs=0)
    assert p_value("F", size, (3, degrees)) == pytest.approx(stats.f.sf(size, 3, degrees), rel=1e-5, abs=0)
    assert p_value("χ²", chi_squared, (degrees,)) == pytest.approx(stats.chi2.sf(chi_squared, degrees), rel=1e-5, abs=0)


def test_the_tail_of_a_correlation_agrees_with_scipy():
    result = stats.pearsonr([1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 7, 5])
    assert p_value("r", result.statistic, (4,)) == pytest.approx(result.pvalue)


@given(st.floats(0, 6), st.integers(2, 500), st.integers(1, 3), st.integers(2, 4))
def test_a_correctly_rounded_report_is_never_questioned(t, degrees, t_digits, p_digits):
    assert checks(f"It was so, t({degrees}) = {t:.{t_digits}f}, p = {2 * stats.t.sf(t, degrees):.{p_digits}f}.") == []


@pytest.mark.parametrize(
    "report",
    [
        "t(28) = 2.20, p = .003",
        "t(28) = −1.20, p < .05",
        "t(28) = 1.80, p < .05",
        "t(28) = 1.80, p = .041, two-tailed",
        "t_{28} = 4.20, p > .05",
        "t = 2.20, df = 28, P = 0.30",
        "t(28) = 2.20, d = 0.41, p = .30",
        "t(28) = 2.20 (p = .30)",
        "F(2, 57) = 1.10, p = .01",
        "F_{2,57} = 1.10, MSE = 3.2, p = .01",
        "F(1, 19) = 4,69; p = 0,43",
        "F(1, 40) < 1, p = .01",
        "χ^{2}(1, N = 1,200) = 2.10, p < .001",
        "χ2 = 2.10, df = 1, p < .001",
        "r(38) = .12, p = .01",
        "r = .12, n = 40, p = .01",
        "z = 1.20, p = .01",
    ],
)
def test_a_p_value_that_its_statistic_does_not_give(report):
    assert checks(f"The groups differed, {report}.") == ["p_value"]


@pytest.mark.parametrize(
    "report",
    [
        "t(28) = 2.2, p = .04",
        "t(28) = 2.20, p < .05",
        "t(28) = 2.20, p = .03",
        "F(2, 183) = 5.95, p < .003",
        "t(28) = 9.20, p = .000",
        "t(28) = 9.20, p = .0001",
        "t(28) = 1.80, p = .041",
        "t(28) = 1.80, p < .05, one-tailed",
        "non-inferiority t(28) = 1.82, p < .05",
        "F(3, 66) = 5.47, p = .008, allowing for nonsphericity",
        "t(28) = 2.20, p = .11, Bonferroni-corrected",
        "t(28) = 2.20, p = .003 by permutation",
        "t(28) > 2.20, p < .05",
        "F(1, 40) < 1, p > .30",
        "F(1.6, 45.2) = 4.10, p = .031",
        "t(1,200) = 2.20, p = .028",
        "t = 2.20, p = .30",
        "t(28) = \ufffd2.20, p = .30",
        "t(28) = 2.20, whereas the other test gave p = .30",
        "t(28) = 2.20, z = 1.04, p = .30",
        "x = 12, y = −40, z = 8, p = .01",
        "Δt(28) = 2.20, p = .30",
    ],
)
def test_a_p_value_that_can_be_right(report):
    assert checks(f"The groups differed, {report}.") == []


def test_one_sided_tests_may_be_declared_anywhere():
    assert checks("All tests are one-sided.", "It rose, t(28) = 1.80, p < .05.") == []


def test_a_finding_is_a_question_on_its_numbers():
    found = inventory("The groups differed, t(28) = 2.20, p = .003.")
    (finding,) = found.findings
    assert finding.question.startswith("The text gives p = 0.003, but t(28) = 2.20 gives p between 0.036 and 0.037")
    assert finding.question.endswith("?")
    assert set(finding.measurements) == {m.id for m in found.measurements}
    assert (finding.locator.page, finding.locator.quote) == (1, "The groups differed, t(28) = 2.20, p = .003.")


def test_a_near_miss_is_shown_with_the_papers_digits():
    (finding,) = inventory("It was so, F(1, 3) = 0.230, p = .656.").findings
    assert "between 0.664 and 0.665" in finding.question


@pytest.mark.parametrize(("caption", "expected"), [("Model fit", ["p_value"]), ("Measurement invariance", [])])
def test_a_p_value_may_be_that_of_the_difference_between_two_models(caption, expected):
    assert checks(table(["", "χ²", "df", "p"], ["Metric", "338.9", "95", "0.299"], caption=caption)) == expected


def test_a_range_after_a_mean_and_its_spread_is_the_means():
    found = inventory(table(["", "Teeth"], ["Mean (std, min–max)", "15.5, (2.67, 11–20)"]))
    assert [(m.value, m.spread, m.interval) for m in found.measurements] == [("15.5", "2.67", ("11", "20"))]
    assert found.findings == ()


def test_p_values_in_a_table():
    rows = table(["", "t", "df", "p"], ["Age", "2.20", "28", ".036"], ["Sex", "2.20", "28", ".36"])
    assert [finding.measurements for finding in inventory(rows).findings] == [("t1-r2c4", "t1-r2c2")]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It rose (OR 2.51, 95% CI 1.10 to 2.30).", ["interval"]),
        ("The prevalence was 16.6% (95% CI 5.0–8.5).", ["interval"]),
        ("It fell (β = 0.40 [−0.70, −0.10]).", ["interval"]),
        ("It rose (OR 2.3, 95% CI 1.10 to 2.26).", []),
        ("It was 10% vs 20% (95% CI 5 to 15).", []),
        ("It rose to 20% (95% CI for the difference, 5 to 15).", []),
        ("Of these, 12 of 40 patients (35%) died.", ["percentage"]),
        ("Of these, 12/40 (35.0%) died.", ["percentage"]),
        ("Of these, 35% (12/40) died.", ["percentage"]),
        ("Of these, 12 (35%) of 40 died.", ["percentage"]),
        ("Of these, 12 of 40 (30%) died and 2 of 3 (66%) lived.", []),
        ("They weighed 3.7 kg (95% CI −6.1 to −1.3) less.", []),
        ("It fell (β = −0.12; CI = −14.09 to −1.24).", []),
        ("Almost 70% (447 of 655) left.", []),
        ("We missed 12 of 40 (70%).", []),
        ("Of these, 12 of 40 (35%) died, weighted by age.", []),
        ("Rates were 40% (4/10), 50% (5/10) and 30% (3/10).", []),
        ("In 12 of 40 sites (35% of the area) it grew.", []),
    ],
)
def test_intervals_and_percentages_in_the_text(sentence, expected):
    assert checks(sentence) == expected


def test_an_interval_in_a_table():
    assert checks(table(["", "OR (95% CI)"], ["a", "1.5 (1.1–2.0)"], ["b", "2.5 (1.1–2.0)"])) == ["interval"]


def test_an_interval_in_other_columns_counts_only_if_the_other_rows_bear_it_out():
    head = ["", "B", "95% CI > Lower", "95% CI > Upper"]
    good, bad = ["a", "1.5", "1.1", "2.0"], ["b", "0.4", "1.1", "2.0"]
    assert checks(table(head, good, good, bad)) == ["interval"]
    assert checks(table(head, bad, bad, bad)) == []


@pytest.mark.parametrize(
    ("last", "expected"), [("50 (25.0)", []), ("50 (15.0)", ["percentage"]), ("50 (26.3)", [])], ids=str
)
def test_a_share_of_a_column_allows_for_missing_answers(last, expected):
    rows = (["", "Treated (n = 200)"], ["Male, n (%)", "80 (40.0)"], ["Old, n (%)", "20 (10.0)"], ["Ill, n (%)", last])
    assert checks(table(*rows)) == expected


SCORES = table(["", "Accuracy", "Loss"], ["Forest", "82.14", "0.412"], ["Ridge", "79.40", "0.530"], label="Table 2")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The forest reaches an accuracy of 83.14% (Table 2).", ["cited_table"]),
        ("As Table 2 shows, ridge reaches 78.4% accuracy.", ["cited_table"]),
        ("The forest reaches an accuracy of 82.1% (Table 2).", []),
        ("The forest reaches an accuracy of 0.821 (Table 2).", []),
        ("The forest is expected to reach an accuracy of 83.14% (compare Table 2).", []),
        ("A smaller forest reaches 82.51% (the full one: 82.14%, Table 2).", []),
        ("The forest reaches an accuracy of 83.14% (p < .001, Table 2).", ["cited_table"]),
        ("The forest's loss is moderate (L = 0.30–0.44) (see Table 2).", []),
        ("The forest has an error of 17.86% (Table 2).", []),
        ("The forest has the best accuracy (Table 2; F = 80.07).", []),
        ("The forest beats ridge by 2.74 points (Table 2).", []),
        ("The mean accuracy of both is 80.77% (Table 2).", []),
        ("The forest reaches an accuracy of 83.14% (Table 2 and Figure 3).", []),
        ("The forest reached an accuracy of 83.14% in Table 2 of Li et al.", []),
        ("The forest reaches an accuracy of 83.14% (Table 3).", []),
    ],
)
def test_a_sentence_that_cites_a_table(sentence, expected):
    assert checks(SCORES, sentence) == expected


def test_a_standard_error_is_not_taken_for_the_estimate():
    row = ["a", "0.30", "0.14", "0.02 to 0.58"]
    assert checks(table(["", "B", "SE", "95% CI"], row, row, ["b", "-0.30", "0.14", "-0.58 to -0.02"])) == []


@pytest.mark.parametrize(("cell", "expected"), [("9/12 (45%)", ["percentage"]), ("9/12 (45%/60%)", [])])
def test_a_fraction_in_a_cell(cell, expected):
    assert checks(table(["", "Patients"], ["White", cell])) == expected


def test_a_statistic_and_its_p_value_in_one_cell():
    assert checks(table(["", "Test"], ["Sex", "χ^{2}(1) = 2.88, p = .9"], ["Age", "Z = 1.06, p = .29"])) == ["p_value"]


SPLITS = table(["", "Dev", "Test"], ["Forest", "82.14", "80.37"], ["Linear", "71.45", "69.92"])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Forest and Linear score 71.45 and 82.14.", ["swapped_cells"]),
        ("Forest scores 71.45, while Linear scores 82.14.", ["swapped_cells"]),
        ("Scores are 71.45 for Forest and 82.14 for Linear.", ["swapped_cells"]),
        ("Scores are 82.14 for Forest and 71.45 for Linear.", []),
        ("Forest and Linear score between 71.45 and 82.14.", []),
        ("Forest lifts the 71.45 of Linear to 82.14.", []),
        ("Forest and Linear score 82.14 and 71.45.", []),
        ("Forest does better than Linear (71.45 and 82.14).", []),
        ("Forest and Linear score 82.14 and 71.54.", ["misquoted_cell"]),
        ("Forest and Linear score 82.14 and 71.44.", []),
        ("Forest scores 82.14, and a tree 71.54.", []),
    ],
)
def test_a_sentence_that_repeats_cells(text, found):
    assert checks(SPLITS, text) == found


@pytest.mark.parametrize(
    ("totals", "found"),
    [(["30", "70", "34"], ["total"]), (["30", "70", "44"], []), (["30", "70", "22"], []), (["31", "72", "34"], [])],
    ids=["one is wrong", "all are sums", "a mean among them", "none is a sum"],
)
def test_a_total_is_the_sum_of_its_rows(totals, found):
    assert (
        checks(table(["", "a", "b", "c"], ["A", "10", "30", "20"], ["B", "20", "40", "24"], ["Total", *totals]))
        == found
    )


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("The groups differed, t(28) = 2.20, p = 3.6.", ["impossible_p"]),
        ("The effect held (OR = 1.5, p < .000).", ["impossible_p"]),
        ("We take p = 3.5 in the norm.", []),
        ("The equivalence test failed, t(40) = 1.20, p = .881.", []),
    ],
)
def test_impossible_and_one_sided_p_values(text, found):
    assert checks(text) == found


def test_tests_that_cannot_be_worked_out_are_counted():
    read = inventory("It rose, t(28) = 2.20, p = .036.", "It fell (p = .01) and rose again (p < .001).")
    assert (read.findings, read.unchecked_tests) == ((), 2)


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ([["A", "20 (21.3%)"], ["B", "74 (78.7%)"], ["Total", "84 (100%)"]], ["total"]),
        ([["A", "20 (23.8%)"], ["B", "74 (88.1%)"], ["Total", "84 (100%)"]], []),
        ([["A", "2.5", "2.1", "4.6"], ["B", "3.5", "3.1", "6.6"], ["Total", "7.0", "5.2", "11.2"]], ["total"]),
        ([["A", "2.5", "2.1", "4.6"], ["B", "3.5", "3.1", "6.6"], ["Total", "6.1", "5.2", "11.2"]], []),
        ([["A", "10", "30", "1.0"], ["B", "20", "40", "1.1"], ["Total", "30", "70", "1.7"]], []),
        ([["A", "10.2", "11.5", "3.12"], ["B", "8.4", "9.3", "3.55"], ["Total", "18.6", "20.8", "5.81"]], []),
    ],
    ids=["shares of 100", "several answers each", "decimals", "rounded decimals", "a spread beside counts", "or means"],
)
def test_totals_of_shares_and_of_decimals(rows, found):
    assert checks(table(["", *"abc"[: len(rows[0]) - 1]], *rows)) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("The difference was significant (p = −0.03).", ["impossible_p"]),
        ("Age had no effect (OR 1.02, 95% CI 0.98 to 1.06; P = 3.4).", ["impossible_p"]),
        ("The dimension (p = 2.5) was fixed.", []),
        ("Accuracy was significantly higher with the Minkowski distance (p = 1.5).", []),
        ("The difference grew with the pressure, P = 1.2 bar.", []),
    ],
)
def test_an_impossible_p_with_no_statistic(text, found):
    assert checks(text) == found
