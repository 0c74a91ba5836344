"""The labelling that the Markdown, LaTeX, JATS and MinerU converters share."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeark_engine import InputError
from citeark_engine._tables import SourceCell, label_grid
from citeark_engine._understand import inventory_of


def pipes(*rows):
    return "\n".join(f"|{row}|" for row in (rows[0], "|".join("-" * len(rows[0].split("|"))), *rows[1:]))


CASES = {
    "numeric row labels": (pipes("Degree days|Larvae", "58|16", "82|10"), {"58 | Larvae": "16", "82 | Larvae": "10"}),
    "no row labels": (pipes("Accuracy|F1", "82.1|0.70"), {" | Accuracy": "82.1", " | F1": "0.70"}),
    "one row of statistics": (pipes("t|df|p", "2.1|18|.05"), {" | t": "2.1", " | df": "18", " | p": ".05"}),
    "labels at the right": (pipes("Loss|Model", "0.3|A", "0.4|B"), {"A | Loss": "0.3", "B | Loss": "0.4"}),
    "a setting tells rows apart": (pipes("Model|k|Acc", "A|1|70", "|5|80"), {"A / 1 | Acc": "70", "A / 5 | Acc": "80"}),
    "a setting that is not needed stays a cell": (
        pipes("Model|Layers|Acc", "A|2|70", "B|4|80"),
        {"A | Layers": "2", "A | Acc": "70", "B | Layers": "4", "B | Acc": "80"},
    ),
    "a result with a one-letter name is no label": (
        pipes("Method|α|Link", "R|5.47|logit", "R|3.32|cloglog"),
        {"R / logit | α": "5.47", "R / cloglog | α": "3.32"},
    ),
    "a column of metrics stays a label": (
        pipes("Model|Data|Metric|Score", "A|Iris|Accuracy|80.1", "B|Wine|RMSE|3.2"),
        {"A / Iris / Accuracy | Score": "80.1", "B / Wine / RMSE | Score": "3.2"},
    ),
    "ticks": (pipes("Net|Aug|Acc", "A|✓|80", "A|✗|70"), {"A / Aug ✓ | Acc": "80", "A / Aug ✗ | Acc": "70"}),
    "group rows": (
        pipes("Model|Acc|F1", "*Small*||", "A|1|2", "*Large*||", "A|3|4"),
        {"Small / A | Acc": "1", "Small / A | F1": "2", "Large / A | Acc": "3", "Large / A | F1": "4"},
    ),
    "indented rows": (
        pipes("|n", "Sex|", "&emsp;Female|12", "Total|30", "&emsp;Smokers|4"),
        {"Sex / Female | n": "12", "Total | n": "30", "Total / Smokers | n": "4"},
    ),
    "a title that carries its test": (
        pipes("|n|p", "Sex||0.3", "Female|12|", "Smoker||0.8", "Yes|4|"),
        {"Sex | p": "0.3", "Sex / Female | n": "12", "Smoker | p": "0.8", "Smoker / Yes | n": "4"},
    ),
    "a second header line without spans": (
        pipes("Model|Dev||Test|", "|P|R|P|R", "A|1|2|3|4"),
        {"A | Dev / P": "1", "A | Dev / R": "2", "A | Test / P": "3", "A | Test / R": "4"},
    ),
    "titles over the middle of their groups": (
        pipes("Model||Dev|||Test|", "|P|R|F|P|R|F", "A|1|2|3|4|5|6"),
        {f"A | {name}": str(n) for n, name in enumerate((f"{s} / {m}" for s in ("Dev", "Test") for m in "PRF"), 1)},
    ),
    "titles over the end of their groups": (
        pipes("Model|Size||Dev||Test", "||P|R|P|R", "A|9|1|2|3|4"),
        {"A | Size": "9", "A | Dev / P": "1", "A | Dev / R": "2", "A | Test / P": "3", "A | Test / R": "4"},
    ),
    "a sweep under any name tells rows apart": (
        pipes("Net|Off|ms", "A|1|7", "A|5|9", "A|21|8", "B|1|6", "B|5|4", "B|21|3"),
        {f"{row} | ms": ms for row, ms in zip((f"{n} / {o}" for n in "AB" for o in (1, 5, 21)), "798643", strict=True)},
    ),
    "a header part way down": (
        pipes("Method|a|b", "A|1.0|2.0", "Method|c|d", "B|3.0|4.0"),
        {"A | a": "1.0", "A | b": "2.0", "B | c": "3.0", "B | d": "4.0"},
    ),
    "standard errors below": (
        pipes("|(1)|(2)", "Age|0.5|0.6", "|(0.1)|(0.2)", "Controls|No|Yes"),
        {"Age | (1)": "0.5 (0.1)", "Age | (2)": "0.6 (0.2)", "Controls | (1)": "No", "Controls | (2)": "Yes"},
    ),
    "a spread in the next column": (pipes("M|Acc|", "A|82.1|± 0.3"), {"A | Acc": "82.1 ± 0.3"}),
    "spans, with unclosed cells": (
        "<table><tr><th rowspan=2 colspan=2>Model<th colspan=2>Recall<tr><th>1<th>5"
        "<tr><td rowspan=2>Net<td>small<td>1.5<td>2.5<tr><td>large<td colspan=2>3.5</table>",
        {"Net / small | Recall / 1": "1.5", "Net / small | Recall / 5": "2.5", "Net / large | Recall": "3.5"},
    ),
    "an interval in two columns": (
        "<table><tr><th><th>OR<th colspan=2>95% CI<tr><td>Age<td>1.2<td>0.9<td>1.6</table>",
        {"Age | OR": "1.2", "Age | 95% CI": "0.9 to 1.6"},
    ),
    "an interval in three columns": (pipes("|95% CI||", "Age|0.9|–|1.6"), {"Age | 95% CI": "0.9 to 1.6"}),
    "a missing value between two others": (pipes("|a|b|c", "A|1|–|2"), {"A | a": "1", "A | b": "–", "A | c": "2"}),
    "a title over bare numbers, without a span": (
        "<table><thead><tr><th>Germ<th>Dose<th><tr><th><th>5<th>10</thead><tr><td>A<td>1.5<td>2.5</table>",
        {"A | Dose / 5": "1.5", "A | Dose / 10": "2.5"},
    ),
    "settings that each span repeats": (
        "<table><tr><td>Day<td colspan=2>1<td colspan=2>30<tr><td>Oil<td>4°C<td>25°C<td>4°C<td>25°C"
        "<tr><td>A<td>1.1<td>1.2<td>1.3<td>1.4</table>",
        {"A | 1 / 4°C": "1.1", "A | 1 / 25°C": "1.2", "A | 30 / 4°C": "1.3", "A | 30 / 25°C": "1.4"},
    ),
    "a section's title as the only header": (
        "<table><tr><th colspan=2>Before<tr><td>N<td>33<tr><td colspan=2>After<tr><td>N<td>20</table>",
        {"Before / N | ": "33", "After / N | ": "20"},
    ),
    "rows typed into one row of cells": (
        "<table><tr><th><th>n<th>p<tr><td>Sex<br>Male<br>Female<td>12<br>18<td>0.3"
        "<tr><td><p>Young<p>Old</td><td><p>9<p>21</td><td></table>",
        {"Sex Male | n": "12", "Sex Female | n": "18", "Sex Male | p": "0.3", "Young | n": "9", "Old | n": "21"},
    ),
    "a spread on a second line is no second row": (
        "<table><tr><th><th>Mean<tr><td>Body<br>Mass<td>12.1<br>(0.4)</table>",
        {"Body Mass | Mean": "12.1 (0.4)"},
    ),
    "a header in brackets completes the one before it": (
        pipes("|OR|(95% CI)|p", "Age|1.2|(0.9, 1.6)<sup>a</sup>|0.2", "Sex|1.1|(0.8, 1.4)|0.4"),
        {
            "Age | OR (95% CI)": "1.2 (0.9, 1.6)^{a}",
            "Age | p": "0.2",
            "Sex | OR (95% CI)": "1.1 (0.8, 1.4)",
            "Sex | p": "0.4",
        },
    ),
    "rows indented by an empty cell": (
        "<table><tr><th colspan=2><th>n<tr><td colspan=3>Sex<tr><td><td>Male<td>12<tr><td><td>Female<td>18"
        "<tr><td colspan=2>Smokers<td>4</table>",
        {"Sex / Male | n": "12", "Sex / Female | n": "18", "Smokers | n": "4"},
    ),
    "rows indented by style, to two depths": (
        "<table><tr><th><th>n<tr><td>All<td>30<tr><td style='padding-left:1em'>Ill<td>12"
        "<tr><td><p style='margin-left:2em'>Badly</td><td>4<tr><td style='padding-left:1em'>Well<td>18</table>",
        {"All | n": "30", "All / Ill | n": "12", "All / Ill / Badly | n": "4", "All / Well | n": "18"},
    ),
    "a bold title stands over plain ones, which may be set in from their rows": (
        "<table><tr><th><th>n<tr><td><b>Town</b><td><tr><td>&emsp;Young<td><tr><td>Ill<td>1"
        "<tr><td>&emsp;Old<td><tr><td>Ill<td>2<tr><td><b>Farm</b><td><tr><td>Ill<td>3</table>",
        {"Town / Young / Ill | n": "1", "Town / Old / Ill | n": "2", "Farm / Ill | n": "3"},
    ),
    "a test that closes a section is no title": (
        pipes("|n|p", "Sex||", "Male|12|", "Difference||0.3", "Age||", "Young|9|"),
        {"Sex / Male | n": "12", "Sex / Difference | p": "0.3", "Age / Young | n": "9"},
    ),
    "titles beside serial numbers": (
        pipes("No|Name|Share", "1|Nonane|1.5", "|Alcohols|", "2|Linalool|2.5"),
        {"1 / Nonane | Share": "1.5", "Alcohols / 2 / Linalool | Share": "2.5"},
    ),
    "a numbered question is no second header": (
        "<table><thead><tr><th colspan=2>Question<th>n<th>%</thead>"
        "<tr><td rowspan=2>1.<td>Age<td><td><tr><td>Young<td>9<td>30.5</table>",
        {"Age / 1. / Young | n": "9", "Age / 1. / Young | %": "30.5"},
    ),
    "the empty first row of a triangle is no title": (
        pipes("|q1|q2", "q1||", "q2|.79|", "q3|.85|.77"),
        {"q2 | q1": ".79", "q3 | q1": ".85", "q3 | q2": ".77"},
    ),
    "a second header of two lines replaces the first": (
        "<table><thead><tr><th><th>Town<th>Farm<tr><th><th>2020<th>2021</thead><tr><td>A<td>1.5<td>2.5"
        "<tr><th><th>Coast<th>Hills<tr><th><th>wet<th>dry<tr><td>B<td>3.5<td>4.5</table>",
        {"A | Town / 2020": "1.5", "A | Farm / 2021": "2.5", "B | Coast / wet": "3.5", "B | Hills / dry": "4.5"},
    ),
    "an underlined sign": (
        "<table><tr><th><th>Mean<tr><td><u>&gt;</u>65 years<td>5.2 <u>+</u> 0.4</table>",
        {"≥65 years | Mean": "5.2 ± 0.4"},
    ),
    "intervals below, beside a test that spans both lines": (
        "<table><tr><th><th>A<th>p<tr><td rowspan=2>Fit<td>166<td rowspan=2>0.4<tr><td>(70–200)</table>",
        {"Fit | A": "166 (70–200)", "Fit | p": "0.4"},
    ),
    "a second header that renames the groups": (
        "<table><tr><th><th colspan=2>Town<th colspan=2>Farm<tr><th><th>M<th>p<th>M<th>p"
        "<tr><td>A<td>1.5<td>.1<td>2.5<td>.2"
        "<tr><td><td colspan=2>Coast<td colspan=2>Hills<tr><td>A<td>3.5<td><td><td>.4</table>",
        {
            "A | Town / M": "1.5",
            "A | Town / p": ".1",
            "A | Farm / M": "2.5",
            "A | Farm / p": ".2",
            "A | Coast / M": "3.5",
            "A | Hills / p": ".4",
        },
    ),
    "no header": (
        "<table><tr><td>Accuracy<td>82.1<tr><td>Loss<td>0.4</table>",
        {"Accuracy | ": "82.1", "Loss | ": "0.4"},
    ),
}


@pytest.mark.parametrize(("source", "expected"), CASES.values(), ids=CASES)
def test_cells_stand_under_their_headers(read, cells, source, expected):
    assert cells(read("markdown", source)) == expected


def test_a_vast_span_is_refused(read):
    with pytest.raises(InputError, match="more than 500,000 cells"):
        read("markdown", "<table><tr><td colspan=999999>1</table>")


TEXTS = st.sampled_from(["", "", "A", "Total", "k", "1", "5", "0.25", "(0.1)", "± 2", "–"])
SPANS = st.sampled_from([1, 1, 1, 2, 3])


@given(st.lists(st.lists(st.builds(SourceCell, TEXTS, SPANS, SPANS, st.booleans()), max_size=5), max_size=6))
def test_any_ragged_table_gives_cells_that_point_into_its_grid(rows):
    table = label_grid(rows)
    assert len({len(row) for row in table.grid}) <= 1
    assert len({cell.position for cell in table.cells}) == len(table.cells)
    for cell in table.cells:
        row, column = cell.position
        assert row >= table.header_rows
        assert cell.text.startswith(table.grid[row][column])


def test_results_in_the_first_column_are_not_taken_for_labels(read):
    table = read("markdown", pipes("Dev|Test", "82.1|80.3", "83.0|81.9")).blocks[0].table
    assert [cell.text for cell in table.cells] == ["82.1", "80.3", "83.0", "81.9"]


def test_words_that_stand_over_words_are_no_new_header(read):
    table = read("markdown", pipes("Use|Name|Holds", "ECG|MIT|beats", "|PTB|leads", "EEG|TUH|waves")).blocks[0].table
    assert {cell.column for cell in table.cells} == {("Name",), ("Holds",)}


def test_rows_typed_into_one_that_do_not_line_up_are_in_doubt(read):
    source = "<table><tr><th><th>t<tr><td>A<br>B<br>C<br>D<td>7.17<br>1.73<tr><td>E<td>2.2</table>"
    assert [cell.is_doubtful for cell in read("markdown", source).blocks[0].table.cells] == [True, False]


def labelled(*rows, header_rows):
    grid = [[SourceCell(text, is_header=top < header_rows) for text in row.split("|")] for top, row in enumerate(rows)]
    return label_grid(grid, header_rows=header_rows).cells


def test_a_header_that_ends_before_the_values_is_in_doubt():
    assert all(cell.is_doubtful for cell in labelled("Place|Cases|Deaths", "North|Town|4.5|0.2", header_rows=1))
    assert [cell.is_doubtful for cell in labelled("Place|Cases|", "North|4.5|0.2", header_rows=1)] == [False, True]


@pytest.mark.parametrize(
    ("rows", "doubted"),
    [
        (("Model|Dev|Dev|Time", "A|1.1|1.2|1.3"), {"1.1", "1.2"}),
        (("Trait|Mean", "Male|1.1", "Other|1.2", "Urban|1.3", "Other|1.4"), {"1.2", "1.4"}),
        (("Part|Var|SD", "Site|1.1|1.2", "Year|1.3|1.4", "Term|Slope|Error", "Age|1.5|1.6"), {"1.5", "1.6"}),
    ],
    ids=["columns with one name", "a label that comes again", "a row of words that may be a header"],
)
def test_markup_leaves_headers_in_doubt_too(rows, doubted):
    assert {cell.text for cell in labelled(*rows, header_rows=1) if cell.is_doubtful} == doubted


def test_a_label_that_begins_in_the_corner_takes_no_results_into_the_header(read, cells):
    source = "<table><tr><td rowspan=3>Maths<td>Grade<td>Low<td>High<tr><td>K<td>1.24<td>3.98<tr><td>L<td>2.28<td>4.87"
    found = cells(read("markdown", f"{source}</table>"))
    assert {name.split(" | ")[1]: text for name, text in found.items() if " K " in name} == {
        "Low": "1.24",
        "High": "3.98",
    }


def test_a_title_may_span_the_columns_up_to_its_test(read, cells):
    groups = "".join(
        f"<tr><td colspan=3>{title}<td>{p}<tr><td>Mean<td>{a}<td>{b}<td>"
        for title, p, a, b in (("Age", "0.01", "50.8", "64.1"), ("BMI", "0.23", "29.7", "29.1"))
    )
    found = cells(read("markdown", f"<table><tr><td>Trait<td>Cases<td>Controls<td>p{groups}</table>"))
    assert (found["Age / Mean | Cases"], found["BMI / Mean | Controls"], found["BMI | p"]) == ("50.8", "29.1", "0.23")


def test_a_row_that_goes_on_under_its_label_again_heads_no_others(read, cells):
    found = cells(read("markdown", pipes("Team|Exact|Cause", "A|48.1|", "A||Rounded", "B|92.3|", "C|77.0|")))
    assert found["B | Exact"] == "92.3"


def test_a_folded_table_may_number_its_rows(read, cells):
    rows = [f"{n}|Kind {'ABCD'[n - 1]}|{n}1.5|{n + 4}|Kind {'EFGH'[n - 1]}|{n}2.5" for n in range(1, 5)]
    found = cells(read("markdown", pipes("|Type|Share||Type|Share", *rows)))
    assert (found["1 / Kind A | Share"], found["8 / Kind H | Share"], len(found)) == ("11.5", "42.5", 8)


def test_a_title_with_no_span_heads_the_blanks_beside_it():
    found = labelled("Oil|Time||Area|", "||A|B|C", "Mint|8.1|0.2|0.3|0.4", header_rows=2)
    assert [cell.column for cell in found] == [("Time",), ("Area", "A"), ("Area", "B"), ("Area", "C")]


def test_bins_under_a_span_are_headers():
    rows = [("Method", "0–1.5", "1.5–3", "3–4.5"), ("Ours", "0.1", "0.2", "0.3")]
    grid = [[SourceCell(""), SourceCell("Mass", columns=3)], *([SourceCell(text) for text in row] for row in rows)]
    assert [cell.column[-1] for cell in label_grid(grid).cells] == list(rows[0][1:])


def test_a_long_stretch_of_header_rows_leaves_only_its_last_few():
    words = [[SourceCell(f"{name}{'x' * row}", is_header=True) for name in "abc"] for row in range(1, 40)]
    first, last = ([SourceCell(text) for text in row] for row in (("A", "0.1", "0.2"), ("B", "0.3", "0.4")))
    cell = label_grid([words[0], first, *words, last], header_rows=1).cells[-1]
    assert (cell.text, len(cell.column), cell.column[-1]) == ("0.4", 6, words[-1][-1].text)


def test_titles_over_only_the_values_open_sections():
    head, row = ([SourceCell(text) for text in line.split("|")] for line in ("Model|Size|A|B|C", "Net|big|0.1|0.2|0.3"))
    seen, unseen = ([SourceCell(""), SourceCell(""), SourceCell(text, columns=3)] for text in ("Seen", "Unseen"))
    other = [SourceCell(text) for text in ("Net", "big", "0.4", "0.5", "0.6")]
    found = {cell.text: (cell.row[0], cell.column) for cell in label_grid([head, seen, row, unseen, other]).cells}
    assert (found["0.1"], found["0.6"]) == (("Seen", ("A",)), ("Unseen", ("C",)))


def test_a_column_under_two_headers_may_stand_beside_one_under_none():
    rows = [["Model", "Dev", "", "Test"], ["", "n", "", "F1"], ["A", "12", "7", "0.5"], ["B", "30", "9", "0.6"]]
    table = label_grid([[SourceCell(text) for text in row] for row in rows], header_rows=2)
    assert [cell.column for cell in table.cells if cell.row == ("A",)] == [("Dev", "n"), (), ("Test", "F1")]


@pytest.mark.parametrize(("first", "second"), [("(1)", "(2)"), ("Men", "Women")])
def test_each_stacked_panel_has_its_own_title_and_header(read, cells, first, second):
    panel = r"&\multicolumn{{2}}{{c}}{{{}}}\\&{}&{}\\ Effect&{}&{}\\"
    panels = panel.format(first, "Urban", "Rural", 0.11, 0.21) + panel.format(second, "Young", "Old", 0.51, 0.61)
    assert cells(
        read("latex", rf"\begin{{document}}\begin{{tabular}}{{lcc}}{panels}\end{{tabular}}\end{{document}}")
    ) == {
        f"Effect | {first} / Urban": "0.11",
        f"Effect | {first} / Rural": "0.21",
        f"Effect | {second} / Young": "0.51",
        f"Effect | {second} / Old": "0.61",
    }


@pytest.mark.parametrize(
    ("rows", "doubted"),
    [
        (["Drug|Order|HR", "A|1|0.91", "A|2|0.52", "B|1|0.73", "C|1|0.64", "D|1|0.85"], {"1", "2", "0.91", "0.52"}),
        (["Trait|Mean", "Age|24.8", "Handedness|", "Schooling|13.3", "Score|79.0"], {"13.3", "79.0"}),
        (["Trait|Mean", "Age|24.8", "North (ref.)|", "South|13.3", "West|79.0"], set()),
        (["Trait|All", "Smoking|4% (n = 3), complete: n = 27", "Age|24.8", "Sex|0.4", "BMI|22.1"], {"3", "27"}),
        (
            ["Variable|All|Lake|pH", *(f"V{n}|0.{n}1|Lake {c}|0.{n}9" for n, c in enumerate("ABCD"))],
            {"0.09", "0.19", "0.29", "0.39"},
        ),
    ],
    ids=[
        "rows with one name",
        "a row with no values",
        "a reference category",
        "one name twice in a cell",
        "two tables",
    ],
)
def test_names_that_do_not_single_a_number_out_are_in_doubt(read, rows, doubted):
    numbers = inventory_of(read("markdown", pipes(*rows))).measurements
    assert {number.value for number in numbers if "doubtful_header" in number.flags} == doubted


def test_counts_that_each_section_repeats_are_no_labels(read):
    rows = ["A|1718|0.72", "B|1710|1.84", "C|1716|0.97"]
    numbers = inventory_of(read("markdown", pipes("Diet|n|HR", "All||", *rows, "Cancer||", *rows))).measurements
    assert (numbers[0].value, numbers[0].row) == ("1718", ("All", "A"))


def test_stated_results_are_no_second_label(read):
    table = pipes("Event|Treated|p", "Infection|n = 3|0.106", "Bleeding|n = 4|0.190", "Stroke|n = 1|0.259")
    assert {number.row for number in inventory_of(read("markdown", table)).measurements} == {
        ("Infection",),
        ("Bleeding",),
        ("Stroke",),
    }
