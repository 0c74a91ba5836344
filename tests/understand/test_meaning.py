"""What pairing and grading need to know of a number, beyond its digits."""

import pytest

from citeark_engine._understand._stars import star_levels_in
from tests.support.documents import brief, inventory, paragraph, table


def numbers(*blocks):
    return inventory(*blocks).measurements


def one_cell(text, column="Score", **legend):
    return numbers(table(["", column], ["Ours", text], **legend))


def test_a_number_knows_its_place_and_its_headings():
    blocks = [paragraph(text, kind="heading", level=n) for text, n in [("A paper", 1), ("2 Data", 2), ("3 Results", 2)]]
    blocks += [paragraph("3.1 Ablation", kind="heading", level=3), "The accuracy is 68.3%."]
    found = numbers(*blocks, table(["", "a", "b"], ["A", "1", "2"]), table(["", "a", "b"], ["B", "", "3"], page=2))
    assert {number.section for number in found} == {("Results", "Ablation")}
    assert [number.position for number in found] == [(0, 1), (0, 2), (1, 2), None]


@pytest.mark.parametrize(
    ("legend", "levels"),
    [
        ("*** p<0.01, ** p<0.05, * p<0.1", "0.1 0.05 0.01"),
        ("^{∗}p < .05; ^{∗∗}p < .01; ^{∗ ∗ ∗}p < .001", "0.05 0.01 0.001"),
        ("† p < .10, * p < .05, ** p < .01", "0.05 0.01"),
        ("p < 0.05*, p < 0.01**", "0.05 0.01"),
        ("* significant at 10%; ** significant at 5%; *** significant at 1%", "0.1 0.05 0.01"),
        ("***, ** and * denote significance at the 1, 5 and 10 percent levels", "0.1 0.05 0.01"),
        ("** p < 0.01, *** p < 0.001", ""),
        ("* Measured on 10% of the data", ""),
    ],
)
def test_star_levels(legend, levels):
    assert star_levels_in(legend) == tuple(levels.split())


def test_only_what_could_have_stars_has_none():
    rows = [["", "(1)"], ["Age", "0.52^{∗∗} (0.11)"], ["Sex", "0.10 (0.30)"], ["R^{2}", "0.31"]]
    read = inventory(table(*rows), "Standard errors in parentheses. * p < 0.1, ** p < 0.05")
    assert [(m.stars, m.spread_kind) for m in read.measurements] == [
        (2, "standard_error"),
        (0, "standard_error"),
        (None, None),
    ]
    assert read.tables[0].star_levels == ("0.1", "0.05")
    beside = table(["", "b", "p"], ["Age", "0.52*", "0.02"], ["Sex", "0.10", "0.70"], notes="* p < .05")
    assert [number.stars for number in numbers(beside)] == [1, None, 0, None]
    assert one_cell("82.1*", notes="* With more data.")[0].stars is None


@pytest.mark.parametrize(
    ("caption", "kind"),
    [
        ("Mean ± standard deviation over five random seeds.", "runs"),
        ("Accuracy, averaged across 10 folds.", "runs"),
        ("Mean ± standard error over 5 runs.", "standard_error"),
        ("Mean and 95% confidence interval over 5 runs.", None),
        ("Participants (mean ± SD).", "subjects"),
        ("Accuracy.", None),
    ],
)
def test_a_spread_is_over_runs_only_where_the_paper_says_so(caption, kind):
    assert one_cell("82.1 ± 0.3", caption=caption)[0].spread_kind == kind


def test_a_paper_may_say_once_what_its_spreads_are():
    cells = table(["", "Score"], ["Ours", "82.1 ± 0.3"])
    assert numbers(cells, "We report the mean and standard deviation over three seeds.")[0].spread_kind == "runs"


@pytest.mark.parametrize(
    ("column", "caption", "read"),
    [
        ("Accuracy", "Accuracy, with training time in seconds in parentheses.", ["94.9", "48.0"]),
        ("Accuracy", "The gain over the baseline is in brackets.", ["94.9", "48.0"]),
        ("Accuracy (time)", "", ["94.9", "48.0"]),
        ("b", "t-statistics from robust standard errors are in parentheses.", ["94.9", "48.0"]),
        ("Kazan (2)", "Standard errors in parentheses.", ["94.9 ±48.0"]),
    ],
)
def test_brackets_that_hold_something_else_are_no_spread(column, caption, read):
    assert list(map(brief, one_cell("94.9 (48.0)", column, caption=caption))) == read


def test_a_row_of_standard_errors_belongs_to_the_row_above():
    estimate, _ = numbers(table(["", "(1)"], ["Effect", "0.089"], ["Standard Error", "(0.041)"]))
    assert (estimate.spread, estimate.spread_kind) == ("0.041", "standard_error")


@pytest.mark.parametrize(
    ("text", "column", "quantity"),
    [
        ("1.58", "Hazard ratio", "ratio"),
        ("0.46", "log OR", "other"),
        ("10243.5", "AIC", "no_zero"),
        ("-31.2", "Log-likelihood", "no_zero"),
    ],
)
def test_ratios_and_sizes_with_no_zero(text, column, quantity):
    assert one_cell(text, column)[0].quantity == quantity


def test_a_letter_between_two_bounds_is_an_interval():
    assert list(map(brief, one_cell("7936.55 ≤ X ≤ 8304.43"))) == ["7936.55 [7936.55 8304.43]"]
    assert list(map(brief, numbers("The slope lay within 0.21 ≤ b ≤ 0.48."))) == ["0.21", "0.48"]


def quoted(*blocks):
    return [number.value for number in numbers(*blocks) if "quoted" in number.flags]


def test_numbers_from_other_work_are_flagged():
    rows = [["", "Score"], ["SVM^{†}", "88.0"], ["Forest [12]", "93.6"]]
    assert quoted(table(*rows, caption="Accuracy. † taken from the original paper.")) == ["88.0"]
    assert quoted(table(*rows, caption="† Our re-run with code from Lee et al.")) == []
    assert quoted(table(["", "Original", "Reproduced"], ["SVM", "88.0", "87.1"])) == ["88.0"]
    assert quoted(table(["", "Forest", "Ours"], ["Original labels", "88.0", "87.1"])) == []
    assert quoted(table(["", "Original", "Augmented"], ["SVM", "88.0", "87.1"])) == []
    assert quoted("Lee et al. reported an accuracy of 88.0%, while we reach 91.2%.") == ["88.0"]


def test_a_column_of_units_gives_each_row_its_unit():
    found = numbers(table(["", "Units", "Drug"], ["Tmax", "min", "360.0"], ["Cmax", "mg·L^{-1}", "1.897"]))
    assert [number.unit for number in found] == ["min", "mg·L⁻¹"]
    found = numbers(table(["Model", "Units", "Size", "n", "p"], ["Small", "MB", "16", "30", "0.04"]))
    assert [number.unit for number in found] == ["MB", None, None]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("It cost $1,200 per site, or US$ 35 a visit and €4.5 million in all.", ["1200", "35", "4.5"]),
        ("In the ImageNet dataset 9 out of 14 values were better.", ["9", "14"]),
        ("The rate was 12% (eTable 5 and eFigure 12 in the Supplement).", ["12"]),
    ],
)
def test_amounts_and_counts_in_sentences(text, read):
    assert [number.value for number in numbers(text)] == read


def test_an_equated_letter_is_a_setting_only_where_it_was_chosen():
    found = numbers("The estimate of the base level was b = 94.", "We cluster with k = 5.", "We train for 100 epochs.")
    assert [number.flags for number in found] == [(), ("setting",), ("setting",)]


def test_powers_of_two_and_amounts_in_cells():
    found = numbers(table(["", "Points", "Cost"], ["A", "2^{14}", "US$12.50"], ["B", "2^{8}", "£ 1,300"]))
    assert [number.value for number in found] == ["16384", "12.50", "256", "1300"]


def test_a_displayed_matrix_of_estimates_is_read():
    matrix = paragraph("C = \ufffd −0.06 [−0.18, 0.06] 0.15 [0.02,0.3] \ufffd \ufffd", kind="formula")
    found = numbers(matrix, paragraph("y = 0.5 x + 2.1", kind="formula"))
    assert list(map(brief, found)) == ["-0.06 [-0.18 0.06]", "0.15 [0.02 0.3]"]


def test_loose_labels_and_running_feet_of_a_page_report_nothing():
    texts = ["Placebo 120 118 97", "Chem. Eur. J. 2021, 27, 13642–13650 www.chemeurj.org", "We enrolled 120 adults"]
    assert [number.value for number in numbers(*(paragraph(text, bbox=(0, 0, 1, 1)) for text in texts))] == ["120"]


def test_the_pages_in_a_supplement_s_contents_are_no_results():
    contents = table(["", ""], ["eFigure 2. Flow of participants", "4"], ["eMethods 1. Sampling", "12"])
    captions = ["eTable 5. Adverse events in 240 adults 3", "Figure 3. The mean age was 54"]
    found = numbers(contents, *(paragraph(text, kind="caption") for text in captions))
    assert [number.value for number in found] == ["240", "54"]


def test_a_decimal_beside_the_name_of_a_table_is_no_page():
    replicated = table(["", ""], ["Table 2: Main effect", "0.52"], ["Figure 3. Slope", "1.25"])
    assert [number.value for number in numbers(replicated)] == ["0.52", "1.25"]
