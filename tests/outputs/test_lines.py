"""Every number of a line, and nothing that only looks like one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.outputs import find, headings, named, read, values


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("0.93", ["0.93"]),
        ("[1] 0.5 -1.25", ["0.5", "-1.25"]),
        ("[0.5,0.6,1.e-05]", ["0.5", "0.6", "1e-5"]),
        ("We kept 1,172 of 2000 rows (58.6%).", ["1172", "2000", "58.6"]),
        ("F(2,613) = 7.07", ["2", "613", "7.07"]),
        ("akan_30km x1 ResNet-50 gpt-3.5 4e6ec7fb 3714e16720b2 R^2 1st", []),
        ("2024-01-02 10:11:12,345 - INFO - loss - 0.25", ["0.25"]),
        ("opened on 19 Jan 2021 with version 4.1 and 1.2.3, see https://a.org/5", []),
        (" 50%|█████     | 1/2 [00:01<00:01,  1.00it/s]", []),
        ("sizes 2¹⁴, 2^10 and 2**12 gave 0.52² and 120¹", ["0.52", "120"]),
        ("准确率0.93", ["0.93"]),
        ("Genauigkeit: 0,93", ["0.93"]),
        ("<Figure size 1200x500 with 8 Axes>", []),
    ],
)
def test_the_numbers_of_a_line(line, expected):
    assert values(read(line)) == expected


@pytest.mark.parametrize(
    ("line", "value"),
    [("Accuracy - 0.933", "0.933"), ("Accuracy-0.933", "0.933"), ("Accuracy -0.933", "-0.933")],
)
def test_a_dash_is_a_sign_only_where_it_leans_on_the_number_alone(line, value):
    assert named(read(line)) == {"Accuracy": value}


@pytest.mark.parametrize(
    ("line", "roles"),
    [
        ("acc: 0.8 ± 0.1", "value spread"),
        ("acc: 0.8 +/- 0.1", "value spread"),
        ("acc: 0.8 (0.1)", "value spread"),
        ("n: 34 (17%)", "value value"),
        ("b = 0.5 [0.3, 0.7]", "value low high"),
        ("b = 0.5 (0.3-0.7)", "value low high"),
        ("0.3--0.5", "low high"),
        ("0.2 ≤ X ≤ 0.4", "low high"),
        ("Confidence interval: [7936.5 < X < 8304.4]", "low high"),
        ("95 percent confidence interval:\n -3.36  0.20", "low high"),
    ],
)
def test_the_parts_of_a_number_share_its_place(line, roles):
    outputs = read(line)[-len(roles.split()) :]
    assert [output.role for output in outputs] == roles.split()
    assert [output.place.part for output in outputs] == list(range(len(outputs)))
    assert len({output.place[:2] for output in outputs}) == 1
    assert not any(output.number.is_bound for output in outputs)


@pytest.mark.parametrize(
    ("line", "bound", "stars"),
    [("p-value < 2.2e-16", "<", 0), ("b = 0.5**", "", 2), ("b = **0.5**", "", 0), ("b = 0.5$^{***}$", "", 3)],
)
def test_bounds_and_stars(line, bound, stars):
    (output,) = read(line)
    assert (output.number.bound, output.number.stars) == (bound, stars)


@pytest.mark.parametrize(
    "legend", ["Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01", "* p<0.05, ** p<0.01", "Note: ∗p<0.1; ∗∗p<0.05"]
)
def test_a_legend_of_stars_holds_no_p_value(legend):
    assert values(read(legend)) == []


def test_a_number_in_prose_has_the_words_on_both_sides():
    (output,) = read("(Std. Err. adjusted for 143 clusters)")
    assert not output.is_named
    assert [(label.role, label.text) for label in output.labels] == [
        ("after", "clusters)"),
        ("name", "Std. Err. adjusted for"),
    ]


def test_the_turns_of_a_loop_have_one_shape():
    first, spread, second, _ = read("Average: 8120.48, Stdev: 296.7\n\nAverage: -2.5, Stdev: 24.463")
    assert first.place.shape == second.place.shape
    assert (first.place.column, spread.place.column) == (0, 1)
    assert first.place.block != second.place.block


@pytest.mark.parametrize("text", [" [1] 1.5 2.5\n [3] 3.5", "[1.5 2.5\n 3.5]", "array([1.5, 2.5,\n       3.5])"])
def test_a_wrapped_list_is_one_row(text):
    assert [(o.role, *o.place[:2]) for o in read(text)] == [("item", 1, 0), ("item", 1, 1), ("item", 1, 2)]


@pytest.mark.parametrize("text", ["$auc\n[1] 0.75", "auc =\n\n    0.75\n", "auc:\n0.75"])
def test_a_name_on_the_line_above(text):
    assert named(read(text)) == {"auc": "0.75"}


@pytest.mark.parametrize(
    "log",
    [
        ". * Model 1\n. display 7.5 * r(mean) ///\n> + 3\n0.25\n",
        "> # Model 1\n> display(x, 7.5,\n+   3)\n[1] 0.25\n",
        ">> % Model 1\n>> display(7.5);\n    0.25\n",
    ],
)
def test_an_echoed_command_labels_its_output_and_gives_no_number(log):
    (output,) = read(log)
    assert output.number.value == "0.25"
    assert [text[:7] for text in headings(output)] == ["Model 1", "display"]


def test_a_prompt_may_be_decoration():
    assert named(read(">>> Accuracy: 0.91\n> SVM 0.88")) == {"Accuracy": "0.91", "SVM": "0.88"}


def test_a_number_that_stata_wraps_is_not_read_in_halves():
    assert values(read(". display x\nfirst = 1.5, second = 0.12\n> 34, third = 2.5\n")) == ["1.5", "2.5"]


def test_latex_macros():
    text = "% made with 3 seeds\n\\newcommand{\\Up}{\\qty{-2663}{\\m}}\n\\def\\Auc{0.75}"
    assert named(read(text, "v.tex")) == {"Up": "-2663", "Auc": "0.75"}


def test_json_records_are_rows():
    outputs = read('[{"acc": 0.5, "ci": [0.4, 0.6]}, {"acc": 0.7, "ci": "0.65 ± 0.01"}]', "a.json")
    assert values(outputs) == ["0.5", "0.4", "0.6", "0.7", "0.65", "0.01"]
    first, second = find(outputs, "0.5").place, find(outputs, "0.7").place
    assert first._replace(line=0) == second._replace(line=0) and first.line != second.line


PIECES = [*"{}[]():=,;|&\"'\\ \t\r\n%±é│-+*<#.", "\\\\", "\x1b[1m", "acc", "0.5", "12", "1e-3", "nan", "  ", "\n"]
PIECES += ["\\hline", "\n. x", "\n> ", "```", "\n---+---\n", " Min.   :", "(0.1)"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=60), st.sampled_from(["a.csv", "a.log", "a.md"]))
def test_any_output_is_read_and_the_verifier_accepts_each_span(pieces, name):
    data = "".join(pieces).encode()
    outputs = read(data, name)
    assert all(data[slice(*output.number.span())].decode() == output.number.text for output in outputs)
    spans = [span for output in outputs for label in output.labels if (span := label.span())]
    assert all(0 <= start < end <= len(data) for start, end in spans)


WORDS = [
    "acc",
    "Model",
    "x1",
    "NA",
    "|",
    "&",
    "=",
    ":",
    ",",
    "\t",
    " ",
    "   ",
    "\n",
    "\n",
    "\n\n",
    "\n-----\n",
    "#",
    "#",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=50), st.sampled_from(["a.csv", "a.log", "a.md"]))
def test_no_number_is_missed_or_given_twice(words, name):
    words = [f"{i}.25" if word == "#" else word for i, word in enumerate(words)]
    found = [output.number.text for output in read(" ".join(words), name) if output.number.value]
    assert sorted(found) == sorted(word for word in words if word.endswith(".25"))
