"""The other numbers of a table or a sentence fix where one stands, whatever the output calls it."""

import random
import statistics

import pytest
from attrs import evolve

from tests.support.binding import sentence, table
from tests.support.pairing import compared, not_matching, table_of, verdicts

VALUES = [
    [61.2741, 74.9312, 58.0463],
    [83.4159, 69.7728, 91.3307],
    [47.8836, 52.1594, 66.6021],
    [78.0492, 88.5173, 43.9968],
]


def printed(values, changed=None):
    shown = [[f"{value:.2f}" for value in row] for row in values]
    for (row, column), text in (changed or {}).items():
        shown[row][column] = text
    return shown


def grid(values):
    return "\n".join(" ".join(map(str, row)) for row in values) + "\n"


LAYOUTS = {
    "grid": grid(VALUES),
    "transposed": grid(zip(*VALUES, strict=True)),
    "rows in another order": grid([VALUES[2], VALUES[0], VALUES[3], VALUES[1]]),
    "fractions": grid([[round(value / 100, 6) for value in row] for row in VALUES]),
    "loop": "".join(f"next\nqa {a}\nqb {b}\nqc {c}\n\n" for a, b, c in VALUES),
    "blocks of uneven length": "".join(
        "fit\n" + "step 1.5\n" * turn + f"qa {a}\n" + "note 7.25\n" * (turn % 2) + f"qb {b}\nqc {c}\n\n"
        for turn, (a, b, c) in enumerate(VALUES)
    ),
    "a file for each row": {f"out/{name}.txt": f"qa {a}\nqb {b}\nqc {c}\n" for name, (a, b, c) in zip("wxyz", VALUES)},  # noqa: B905
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_three_corners_give_the_fourth(layout):
    results = compared(table_of(printed(VALUES, {(1, 1): "96.77"})), LAYOUTS[layout])
    assert not_matching(results) == {"Birch|East": "differs"}
    misprint = results["Birch|East"]
    assert (float(misprint.observed), misprint.disagreement.kind) == (69.7728, "transposed_digits")
    assert misprint.pairing.basis == "layout"
    assert {"Birch|North", "Alder|East"} <= set(misprint.pairing.support)


def test_a_value_copied_from_another_row_differs():
    results = compared(table_of(printed(VALUES, {(0, 2): "66.60"})), grid(VALUES))
    assert not_matching(results) == {"Alder|South": "differs"}
    assert (results["Alder|South"].disagreement.kind, results["Alder|South"].disagreement.other) == (
        "copied",
        "Cedar|South",
    )


def test_rows_whose_values_fit_each_others_names_differ():
    output = "name,qa,qb,qc\n" + "".join(
        f"{name},{a},{b},{c}\n" for name, (a, b, c) in zip(["Birch", "Alder", "Cedar", "Elm"], VALUES, strict=True)
    )
    results = compared(table_of(printed(VALUES)), {"scores.csv": output})
    assert set(not_matching(results).items()) == {
        (f"{row}|{column}", "differs") for row in ("Alder", "Birch") for column in ("North", "East", "South")
    }
    assert results["Alder|North"].disagreement.kind == "swapped"


def test_a_row_that_the_output_lacks_is_not_graded():
    results = compared(table_of([*printed(VALUES), ["55.12", "71.48", "62.93"]]), grid([*VALUES, [1.5, 2.5, 3.5]]))
    assert not_matching(results) == dict.fromkeys(["Fir|North", "Fir|East", "Fir|South"], "not_measured")


def test_like_data_that_share_a_few_values_give_no_disagreement():
    other = [
        [value + (0 if row == 0 or (row, column) == (1, 0) else 0.37) for column, value in enumerate(values)]
        for row, values in enumerate(VALUES)
    ]
    assert "differs" not in verdicts(compared(table_of(printed(VALUES)), grid(other))).values()


@pytest.mark.parametrize(
    ("transform", "change"), [("complement", lambda value: round(100 - value, 4)), ("negate", lambda value: -value)]
)
def test_one_derivation_explains_a_whole_row(transform, change):
    results = compared(table_of(printed(VALUES)), grid([*VALUES[:3], map(change, VALUES[3])]))
    assert not_matching(results) == {}
    assert results["Elm|East"].derivation.transform == transform


def test_one_reversed_sign_differs():
    results = compared(table_of(printed(VALUES, {(2, 1): "-52.16"})), grid(VALUES))
    assert not_matching(results) == {"Cedar|East": "differs"}
    assert results["Cedar|East"].disagreement.kind == "sign"


def test_a_known_unit_explains_a_whole_table():
    cells = [evolve(cell, unit="kJ/mol") for cell in table_of(printed([[v * 4.184 for v in row] for row in VALUES]))]
    results = compared(cells, grid(VALUES))
    assert not_matching(results) == {}
    assert results["Alder|North"].derivation.scale == "4.184"


def test_means_and_deviations_over_files():
    draw = random.Random(3)
    folds = [[[round(value + draw.gauss(0, 2), 4) for value in row] for row in VALUES] for _ in range(5)]
    members = [[[fold[row][column] for fold in folds] for column in range(3)] for row in range(4)]
    cells = table_of(printed([[statistics.mean(each) for each in row] for row in members], {(3, 0): "70.11"}))
    spreads = [f"{statistics.stdev(each):.2f}" for row in members for each in row]
    cells = [evolve(cell, spread=sd, printed=f"{cell.value} ± {sd}") for cell, sd in zip(cells, spreads, strict=True)]
    results = compared(cells, {f"fold_{turn}.tsv": grid(fold).replace(" ", "\t") for turn, fold in enumerate(folds)})
    assert not_matching(results) == {"Elm|North": "differs"}
    result = results["Alder|East"]
    assert (result.derivation.combine, len(result.samples)) == ("mean", 5)
    assert [(part.derivation.combine, part.verdict) for part in result.parts] == [("sd", "matches")]


def test_a_total_is_the_sum_of_its_rows_outputs():
    counts = [[127, 342, 861], [458, 219, 573], [693, 784, 136]]
    cells = table_of([*([str(each) for each in row] for row in counts), ["1278", "1435", "1570"]])
    results = compared(cells, grid(counts))
    assert not_matching(results) == {"Elm|East": "differs"}
    assert (results["Elm|East"].observed, results["Elm|East"].derivation.combine) == ("1345", "sum")


REGRESSION = """
             Estimate Std. Error t value Pr(>|t|)
(Intercept)  12.48311    0.91273  13.677  < 2e-16 ***
x_1           0.52034    0.11841   4.394 1.41e-05 ***
x_2          -1.73862    0.84410  -2.060   0.0399 *
x_3           3.09127    1.95326   1.583   0.1142
"""


def coefficients(errors, stars=(3, 3, 1, 0)):
    cells = table_of([["12.483"], ["0.520"], ["-1.739"], ["3.091"]])
    return [
        evolve(cell, spread=error, spread_kind="standard_error", stars=count, printed=f"{cell.value} ({error})")
        for cell, error, count in zip(cells, errors, stars, strict=True)
    ]


def test_standard_errors_that_are_all_too_large_differ():
    assert not_matching(compared(coefficients(["0.913", "0.118", "0.844", "1.953"]), REGRESSION)) == {}
    results = compared(coefficients(["4.564", "0.592", "4.221", "9.766"]), REGRESSION)
    assert set(verdicts(results).values()) == {"differs"}


def test_stars_are_graded():
    output = "qa 12.483*** (0.913)\nqb 0.520*** (0.118)\nqc -1.739* (0.844)\nqd 3.091 (1.953)\n"
    results = compared(coefficients(["0.913", "0.118", "0.844", "1.953"], stars=(3, 3, 1, 2)), output)
    assert not_matching(results) == {"Elm|North": "differs"}


def test_the_numbers_of_a_sentence_fix_the_one_between_them():
    numbers = sentence("The source lay at («15045.2», «12082.1», «-2663.4») with a base of «92.51».")
    results = compared(numbers, "[15045.1766 12028.1140 -2663.3931 92.5100]\n")
    assert not_matching(results) == {"text1": "differs"}


def test_a_sentence_follows_the_cell_that_it_repeats():
    cells = table_of(printed(VALUES, {(1, 1): "96.77"}))
    results = compared([*cells, *sentence("Birch did best in the east, with «96.77».")], grid(VALUES))
    assert not_matching(results) == {"Birch|East": "differs", "text0": "differs"}
    assert results["text0"].pairing.support == ("Birch|East",)


def test_a_range_that_misses_its_columns_end_needs_a_look():
    numbers = [*table_of(printed(VALUES)), *sentence("They ran from «61.27» to «83.42».")]
    result = compared(numbers, grid(VALUES))["text0"]
    assert (result.reason_code, result.observed) == ("unconfirmed", "47.8836")


def test_many_digits_match_alone_and_few_do_not():
    numbers = [*sentence("It came to «1676.305»."), *sentence("Another was «0.75».", prefix="other")]
    results = compared(numbers, {"a.txt": "1676.30546\n", "b.txt": "rate 0.75\n"})
    assert verdicts(results) == {"text0": "matches", "other0": "not_measured"}
    assert compared(numbers[:1], "1676.30546\n")["text0"].pairing.basis == "digits"


def test_counting_up_is_no_evidence():
    cells = table("Name|North|East|South\nAlder|10|20|30\nBirch|20|30|40\nCedar|30|40|50\nElm|40|50|60")
    assert set(verdicts(compared(cells, "10 20 30\n20 30 40\n30 40 50\n40 50 60\n")).values()) == {"not_measured"}


@pytest.mark.parametrize("seed", range(12))
def test_another_papers_outputs_get_no_verdict(seed):
    draw = random.Random(seed)
    digits = 1 + seed % 2
    cells = table_of([[f"{draw.uniform(80, 95):.{digits}f}" for _ in range(4)] for _ in range(6)])
    output = grid([[round(draw.uniform(80, 95), 3) for _ in range(6)] for _ in range(300)])
    assert set(verdicts(compared(cells, output)).values()) == {"not_measured"}


def test_a_number_that_is_printed_in_another_column_does_not_differ():
    lines = [f"qa: {a}   {b}   {c}" for a, b, c in VALUES[:3]] + ["qa: 78.0492   88.5173             12.3456"]
    results = compared(table_of(printed(VALUES)), "\n".join(lines) + "\n")
    assert not_matching(results) == {"Elm|South": "not_measured"}


def cities(changed=None, columns=2):
    chance = random.Random(3)
    names = [f"City {a}{b}" for a in "ABCDEFGHKL" for b in "mnopqrstuv"]
    shares = {name: [chance.uniform(0.25, 0.55) for _ in range(columns)] for name in names}
    output = ",".join(["code", "area", "qa", "qb", "qc", "qd"][: 2 + columns]) + "\n"
    output += "".join(f"x,{name},{','.join(f'{each:.6f}' for each in row)}\n" for name, row in shares.items())
    chosen = chance.sample(sorted(shares), 8)
    return table_of(printed([shares[name] for name in chosen], changed), rows=chosen), {"areas.csv": output}


def test_rows_of_a_long_list_go_by_their_names():
    paper, outputs = cities({(2, 1): "0.71"})
    assert not_matching(compared(paper, outputs)) == {paper[5].id: "differs"}


def test_named_rows_whose_values_mostly_disagree_are_not_graded():
    paper, outputs = cities({(row, column): f"0.{70 + row}" for row in range(5) for column in range(2)})
    assert set(verdicts(compared(paper, outputs)).values()) == {"not_measured"}


def test_a_named_row_that_is_shifted_needs_a_look():
    paper, outputs = cities(columns=4)
    paper, _ = cities({(2, 0): "0.71", (2, 1): paper[8].value}, columns=4)
    result = compared(paper, outputs)[paper[8].id]
    assert result.reason_code == "unconfirmed" and "may be misread" in result.reason


@pytest.mark.parametrize(("rows", "verdict"), [([2], "differs"), ([2, 5], "not_measured")])
def test_named_rows_with_several_reversed_signs_need_a_look(rows, verdict):
    paper, outputs = cities()
    paper, _ = cities({(row, 1): f"-{paper[2 * row + 1].value}" for row in rows})
    assert not_matching(compared(paper, outputs)) == {paper[2 * row + 1].id: verdict for row in rows}


def test_a_sentence_follows_no_cell_of_another_quantity():
    paper = [*table_of([["0.612", "0.749"], ["0.834", "0.924"]]), *sentence("The fit has R² = «0.924».")]
    noise = "".join(f"step {i} of {random.Random(i).random():.3f}\n" for i in range(300))
    results = compared(paper, f"{noise}\nx,qa,qb\nAlder,0.6121,0.7493\nBirch,0.8342,0.9241\n")
    assert not_matching(results) == {"text0": "not_measured"}


def test_a_sentence_with_more_digits_than_a_cell_is_not_its_copy():
    paper = [*table_of(printed(VALUES)), *sentence("Birch in the East falls from «69.770» in the ablation.")]
    assert verdicts(compared(paper, grid(VALUES)))["text0"] == "not_measured"


@pytest.mark.parametrize(
    ("written", "verdict"), [("(69.7728)", "not_measured"), ("69.7728-", "not_measured"), ("69.7728", "differs")]
)
def test_a_ledgers_negative_number_has_no_wrong_sign(written, verdict):
    output = "name,qa,qb,qc\n" + "".join(f"x,{a},{b},{c}\n" for a, b, c in VALUES).replace("69.7728", written)
    results = compared(table_of(printed(VALUES, {(1, 1): "-69.77"})), {"scores.csv": output})
    assert not_matching(results) == {"Birch|East": verdict}


@pytest.mark.parametrize(("rival", "verdict"), [("base", "differs"), ("forest", "not_measured")])
def test_a_row_that_disagrees_throughout_may_have_no_further_name(rival, verdict):
    rows = zip(["Alder", "Birch", "Cedar", "Elm"], ["base", "base", rival, "base"], VALUES, strict=True)
    output = "task,against,qa,qb,qc\n" + "".join(f"{name},{other},{a},{b},{c}\n" for name, other, (a, b, c) in rows)
    results = compared(
        table_of(printed(VALUES, {(2, 0): "12.34", (2, 1): "23.45", (2, 2): "34.56"})), {"a.csv": output}
    )
    assert not_matching(results) == {f"Cedar|{column}": verdict for column in ("North", "East", "South")}


def test_a_printing_without_stars_does_not_contradict_them():
    values = [row[:1] for row in VALUES] + [[35.7712], [97.1093]]
    paper = [evolve(cell, stars=3) for cell in table_of(printed(values))]
    rows = [f"{cell.row[0]} north {value}" for cell, (value,) in zip(paper, values, strict=True)]
    outputs = {"table.txt": "".join(f"{row}***\n" for row in rows[:5]), "run.log": f"{rows[5]}\n"}
    assert not_matching(compared(paper, outputs)) == {}


def test_coarse_numbers_do_not_vouch_for_each_other_in_an_unrelated_table():
    chance = random.Random(5)
    rows = [[round(chance.uniform(1, 99), 1) for _ in range(8)] for _ in range(300)]
    rows[150][3:5] = [3.4, 17.4]
    paper = [
        *sentence("The source lay at («15045.2», «12082.1», «-2663.4»).", "far"),
        *sentence("It is «3.4» wide, by «17» readings."),
    ]
    results = compared(paper, {"fit.log": "[15045.1766 12082.1140 -2663.3931]\n", "sites.txt": grid(rows)})
    assert set(not_matching(results)) == {"text0", "text1"}


WIDE = [
    [*row, *other]
    for row, other in zip(
        VALUES,
        (
            [15.2718, 27.9341, 34.1562],
            [11.7043, 22.4819, 39.8127],
            [18.6254, 25.0936, 31.5478],
            [13.3691, 29.7285, 36.4413],
        ),
        strict=True,
    )
]


@pytest.mark.parametrize(
    ("changed", "verdict"),
    [({(1, 4): "0.18", (1, 5): "22.48"}, "not_measured"), ({(1, 4): "39.81", (1, 5): "22.48"}, "differs")],
)
def test_a_shifted_row_needs_a_look_and_a_swap_differs(changed, verdict):
    results = compared(table_of(printed(WIDE, changed)), grid(WIDE))
    assert not_matching(results) == {"Birch|Centre": verdict, "Birch|Coast": verdict}


def test_the_ends_of_a_columns_range_follow_its_extremes():
    values = [[66.0412, 74.9312], [34.5159, 66.1037], [47.8836, 52.1594], [37.5492, 88.5173]]
    cells = table_of([[f"{value:.1f}" for value in row] for row in values])
    results = compared([*cells, *sentence("Rates ranged from «37.5» to «66».")], grid(values))
    assert [(results[each].verdict, results[each].observed) for each in ("text0", "text1")] == [
        ("not_measured", "34.5159"),
        ("matches", "66.0412"),
    ]


def test_an_end_between_agreeing_numbers_differs_whatever_agrees_before_them():
    paper = sentence("It rose [b = «0.0713», p = «0.0441», standardised «0.453 (0.121, 0.894)»].")
    paper[2] = evolve(paper[2], interval=("0.121", "0.894"))
    results = compared(paper, {"fit.csv": "x,qa,qb,qc,qd,qe\nrise,0.0713,0.0441,0.4532,0.0121,0.8943\n"})
    assert not_matching(results) == {"text2": "differs"}
