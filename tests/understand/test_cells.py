from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import brief, inventory, table

COMMA_PROSE = "A média foi de 3,4 pontos, contra 2,75 e 0,9 antes."


def read(text, column="Score", *context, **legend):
    numbers = inventory(table(["", column], ["Ours", text], **legend), *context).measurements
    return [number for number in numbers if number.kind == "table"]


def briefly(*arguments, **legend):
    return "; ".join(map(brief, read(*arguments, **legend)))


@pytest.mark.parametrize("minus", ["-", "−", "–", "‐", "‑", "‒", "—", "－", "− ", "- ", "–\u2009"])
def test_every_minus(minus):
    assert briefly(f"{minus}0.50") == "-0.50"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".407", "0.407"),
        ("−.05", "-0.05"),
        ("+1.20", "1.20"),
        ("0·75", "0.75"),
        ("5,927,956", "5927956"),
        ("4\u2009518\u2009759", "4518759"),
        ("12'345.6", "12345.6"),
        ("1,234.50", "1234.50"),
        ("3,40", "3.40"),
        ("82.1 ± 0.3%", "82.1 ±0.3 %"),
        ("82.1%±0.3", "82.1 ±0.3 %"),
        ("82.1 +/- 0.3", "82.1 ±0.3"),
        ("82.1_{±0.3}", "82.1 ±0.3"),
        ("82.1_{(0.3)}", "82.1 ±0.3"),
        ("82.1 (±0.3)", "82.1 ±0.3"),
        ("82.1^{a} ± 0.3", "82.1 ±0.3"),
        ("82.1 ^{a} ± 0.3", "82.1 ±0.3"),
        ("0.52 ^{**} (0.03)", "0.52 ±0.03"),
        ("1869.5 [ 6 ]", "1869.5"),
        ("5′-GGA ACA GCA ACC-3′", ""),
        ("(77.84 ± 3.73)%", "77.84 ±3.73 %"),
        ("12.3 g ± 5%", "12.3 g"),
        ("92.34 (1.26)", "92.34 ±1.26"),
        ("0.52*** (0.03)", "0.52 ±0.03"),
        ("1.234(5)", "1.234 ±0.005"),
        ("1.23^{+0.05}_{−0.04}", "1.23"),
        ("1.23^{+0.05}_{−0.04} × 10^{−3}", "1.23e-3"),
        ("(1.23_{−0.04}^{+0.05}) × 10^{5}", "1.23e5"),
        ("1.23^{+}_{−}_{0.04}^{0.05}×10^{−3}", "1.23e-3"),
        ("9.77(7) × 10^{−21}", "9.77e-21 ±0.07e-21"),
        ("1.2 (0.3) × 10^{3}", "1.2e3 ±0.3e3"),
        ("4.08 · 10", ""),
        ("In 2021–2022", ""),
        ("10^{−3.2}", ""),
        ("12.°5", ""),
        ("0.^{′′}35", ""),
        ("12.3ab", "12.3"),
        ("12.3 ± 0.4a", "12.3 ±0.4"),
        ("12.3d ± 0.4", "12.3 ±0.4"),
        ("95.2^{1}", "95.2"),
        ("95.2²", "95.2"),
        ("^{a}95.2†", "95.2"),
        ("5.1 × 10^{−12}", "5.1e-12"),
        ("5.1·10^{3}", "5.1e3"),
        ("5·10^{-3}", "5e-3"),
        ("5.1x10⁻³", "5.1e-3"),
        ("5.1 × 10−3", "5.1e-3"),
        ("10^{-4}", "1e-4"),
        ("2.08e + 003", "2.08e3"),
        ("8.085e^{−9}", "8.085e-9"),
        ("8.085E−09", "8.085e-9"),
        ("(1.2 ± 0.3) × 10^{-3}", "1.2e-3 ±0.3e-3"),
        ("1.2 ± 0.3 × 10^{-3}", "1.2e-3 ±0.3e-3"),
        ("0.5 ± 3e-4", "0.5 ±3e-4"),
        ("0.52 ± 3 × 10^{-4}", "0.52 ±3e-4"),
        ("<0.001", "<0.001"),
        ("< .001***", "<0.001"),
        ("⩾ 99", ">=99"),
        ("≈ 0.0002", "~0.0002"),
        ("1/168 ≈ 0.006", "~0.006"),
        ("9.12nS/cm^{2}", "9.12 nS/cm²"),
        ("21. 03 +− 0.27", "21.03 ±0.27"),
        ("χ^{2}(1) = 2.88, p = .09", "2.88; 0.09"),
        ("o0.001", "0.001 unreadable"),
        ("\ufffd1.3 (\ufffd2.2 to \ufffd0.3)", "1.3 [2.2 0.3] unreadable"),
        ("0.1s", "0.1 s"),
        ("25.6M", "25.6 M"),
        ("3.2×", "3.2 ×"),
        ("−$1,200", "-1200 $"),
        ("1.3 - 20", "1.3 [1.3 20]"),
        ("-0.99 - 0.99", "-0.99 [-0.99 0.99]"),
        ("-0.9--0.3", "-0.9 [-0.9 -0.3]"),
        ("[751.8 976.6]", "751.8 [751.8 976.6]"),
        ("[−0.5, −0.3]", "-0.5 [-0.5 -0.3]"),
        ("(1.2, 3.4)", "1.2 [1.2 3.4]"),
        ("−0.17 (−0.30 to −0.03)", "-0.17 [-0.30 -0.03]"),
        ("1.5 (1.2 -3.4)", "1.5 [1.2 3.4]"),
        ("1.5 (95% CI 1.2–3.4)", "1.5 [1.2 3.4]"),
        ("45 [38–52]", "45 [38 52]"),
        ("45 [38, 52]", "45 [38 52]"),
        ("0.33 − 0.08 to 0.75)", "0.33 [-0.08 0.75]"),
        ("82.1 / 93.4", "82.1; 93.4"),
        ("82.1 (+1.2)", "82.1; 1.2"),
        ("12/40 (30%)", "12; 40; 30 %"),
        ("410 (42.1%)", "410; 42.1 %"),
        ("82.1 [12]", "82.1"),
        ("p = 0.03", "0.03"),
        ("p0 = 0.5, ω = 1.25", "0.5; 1.25"),
        ("12 layers", "12"),
        ("\ufffd0.49", "0.49 unreadable"),
        ("\ufffd 0.49", "0.49 unreadable"),
        ("0\ufffd49", "0 unreadable"),
        ("5.1 × 10^{\ufffd3}", "5.1e3 unreadable"),
        ("5.1 × 10^{−\ufffd}", "5.1 unreadable"),
        ("10^{\ufffd\ufffd}", "10 unreadable"),
        ("0.10^{\ufffd}", "0.10"),
        ("5.1e\ufffd3", "5.1e3 unreadable"),
        ("0.2 (\ufffd0.1 to 0.5)", "0.2 [0.1 0.5] unreadable"),
    ],
)
def test_a_cell(text, expected):
    assert briefly(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(
            "GPT-2",
            "ResNet50",
            "ResNet 50",
            "Stage 3",
            "3D",
            "v1.2",
            "1.2.3",
            "Python 3.8",
            "5-HT",
            "C57BL/6",
            "E5-1650",
        ),
        *("2021-06-21", "21/06/2021", "June 2021", "3 May 2020", "12:30", "[12]", "Smith et al. (2019)", "Li 2020"),
        *(
            "224 × 224",
            "1/3",
            "2^{3}",
            "–",
            "n/a",
            "O(n^{2})",
            "https://example.org/1",
            "We train 3 models for each set",
        ),
    ],
)
def test_a_cell_that_is_no_number(text):
    assert read(text) == []


@pytest.mark.parametrize(("text", "column"), [("3.8", "Version"), ("2019", "Year"), ("12", "Ref.")])
def test_a_column_that_holds_no_results(text, column):
    assert read(text, column) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4,277", "4.277"),
        ("1.851", "1851"),
        ("1.851,5", "1851.5"),
        ("0.851", "0.851"),
        ("8,6 (5,8 - 12,5)", "8.6 [5.8 12.5]"),
        ("8,6 (5,8; 12,5)", "8.6 [5.8 12.5]"),
    ],
)
def test_decimal_commas_follow_the_document(text, expected):
    assert briefly(text, "Score", COMMA_PROSE) == expected


def test_a_table_keeps_its_own_convention():
    rows = table(["", "A", "B", "C"], ["x", "1.25", "3.5", "1.851"])
    assert [m.value for m in inventory(rows, COMMA_PROSE, COMMA_PROSE).measurements][:3] == ["1.25", "3.5", "1.851"]


def test_citations_do_not_make_commas_decimal():
    assert briefly("4,277", "Score", "As shown [1,2] and (3,4), also before^{5,6} and in 2,4-D.") == "4277"


@pytest.mark.parametrize(
    ("text", "column", "legend", "expected"),
    [
        ("12 (4.5)", "n (%)", {}, "12; 4.5 %"),
        ("12 (4.5)", "Cases (%)", {}, "12; 4.5 %"),
        ("12 (4.5)", "Mean (SD)", {}, "12 ±4.5"),
        ("12 (4.5)", "Treated", {"notes": "Values are n (%)."}, "12; 4.5 %"),
        ("12 (4.5)", "Treated", {}, "12; 4.5"),
        ("0.52 (2.31)", "(1)", {"notes": "t-statistics in parentheses."}, "0.52; 2.31"),
        ("0.85 (3)", "Score", {}, "0.85; 3"),
    ],
)
def test_headers_and_notes_say_what_is_in_brackets(text, column, legend, expected):
    assert briefly(text, column, **legend) == expected


@pytest.mark.parametrize(
    ("text", "column", "caption", "unit", "quantity"),
    [
        ("82.1", "Accuracy", "", None, "proportion"),
        ("0.821", "F1", "", None, "proportion"),
        ("82.1", "CIFAR-10", "Table 1: Test accuracy on three data sets.", None, "proportion"),
        ("82.1", "CIFAR-10", "Table 1: Error (%) on three data sets.", "%", "proportion"),
        ("2.31", "Loss", "Table 1: Accuracy (%) of all models.", None, "other"),
        ("82.1", "CIFAR-10", "Table 1: Accuracy (%) and time (s).", None, "other"),
        ("+1.2", "Accuracy gain", "", None, "other"),
        ("104.2", "Accuracy (%)", "", "%", "other"),
        ("74.8", "AUC (min·mg/L)", "", "min·mg/L", "other"),
        ("1.5", "OR (95% CI)", "", None, "ratio"),
        ("0.03", "P-value", "", None, "p_value"),
        ("0.03", "Prevalence (%) > p", "", None, "p_value"),
        ("120", "N", "", None, "count"),
        ("120", "Number of errors", "", None, "count"),
        ("120", "Mean number of errors", "", None, "other"),
        ("3.2", "Time (s)", "", "s", "time"),
        ("298", "ms", "Run times of four transforms.", "ms", "time"),
        ("298", "min", "Run times of four transforms.", None, "other"),
        ("875", "FHT", "Run times of two codes (times in milliseconds).", "milliseconds", "time"),
        ("7", "Wer", "Run times of the old code (Key) and the new (Wer) (in milliseconds).", None, "time"),
        ("7.5", "Accuracy", "Run times of one code (A) and another (in milliseconds).", None, "proportion"),
        ("45 min", "Time", "", "min", "time"),
        ("3.2", "Training time (h)", "", "h", "time"),
        ("3.2", "Half-life (h)", "", "h", "other"),
        ("3.2", "Peak memory (GB)", "", "GB", "memory"),
        ("3.2", "Feature(s)", "", None, "other"),
        ("3.2", "(h) No dropout", "", None, "other"),
        ("3.2", "100% of the labels", "", None, "other"),
        ("3.2", "Params (M)", "", "M", "other"),
        ("8678", "Energy, kJ", "", "kJ", "other"),
        ("3.2", "MSE (×10^{-3})", "", "×10⁻³", "other"),
    ],
)
def test_unit_and_quantity(text, column, caption, unit, quantity):
    (number,) = read(text, column, caption=caption)
    assert (number.unit, number.quantity) == (unit, quantity)


def test_a_p_value_takes_no_unit_from_its_row():
    found = inventory(table(["", "Treated", "P"], ["Weight, kg", "70.1", "0.04"])).measurements
    assert [(m.unit, m.quantity) for m in found] == [("kg", "other"), (None, "p_value")]


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from("-−–"), st.sampled_from(["", ",", "\u2009"]))
def test_digits_survive_any_grouping(value, minus, group):
    (number,) = read(f"{value:,}".replace(",", group).replace("-", minus))
    assert number.value == str(value)


@given(st.text("0123456789 .,-−–+±()[]%<e×^{}_/=\ufffd", max_size=24), st.booleans())
def test_any_text_gives_only_decimal_values(text, with_commas):
    for number in inventory(table(["", "A"], ["b", text]), f"It was {text}", COMMA_PROSE * with_commas).measurements:
        for value in filter(None, (number.value, number.spread, *(number.interval or ()))):
            assert Decimal(value).is_finite()
        if number.quote:
            assert number.quote[slice(*number.quote_span)] == number.printed


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("2019", "Date of sampling"),
        ("5/3/03", "Date†"),
        ("2004–2009", "Study period"),
        ("482913", "GenBank accession no."),
        ("[20]", "Source [12]"),
    ],
)
def test_dates_identifiers_and_citations_are_no_results(text, column):
    assert briefly(text, column) == ""


@pytest.mark.parametrize(
    ("column", "texts"),
    [
        ("Date F1", ["0.91", "0.93"]),
        ("Date of flowering", ["123.4", "131.0"]),
        ("Accessions", ["31", "12"]),
        ("Person years", ["1987", "2450"]),
        ("Wet season", ["2034", "811"]),
    ],
)
def test_results_under_headers_like_those_of_dates_and_identifiers(column, texts):
    found = inventory(table(["", column], *zip("AB", texts, strict=True))).measurements
    assert [number.value for number in found] == texts


@pytest.mark.parametrize(
    ("label", "caption", "page", "labels"),
    [
        ("Table", "Table. Speech", 1, ["Table", "Table (2)"]),
        ("Table", "Table (cont'd)", 2, ["Table"]),
        ("Table 1", "Table 1. Continued", 9, ["Table 1"]),
        ("Table 1", "Table 1. Contrasts with controls", 9, ["Table 1", "Table 1 (2)"]),
    ],
)
def test_two_tables_under_one_label_stay_apart(label, caption, page, labels):
    first = table(["", "Loss"], ["Ours", "0.42"], label=label, caption=f"{label}. Images")
    second = table(["", "Loss"], ["Ours", "0.58"], label=label, caption=caption, page=page)
    assert [each.label for each in inventory(first, second).tables] == labels


def test_a_count_right_after_a_percentage_is_no_spread():
    assert [(number.value, number.spread) for number in read("12.5%(40)")] == [("12.5", None), ("40", None)]
