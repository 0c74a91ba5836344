"""A rewritten manuscript, table or macro file says by its words which number is which."""

from attrs import evolve

from tests.support.binding import sentence, table
from tests.support.pairing import compared, not_matching, verdicts

LAKES = "Of the lakes that were sampled twice, «12» had a median depth of «3» m in the dry season."


def test_a_knitted_sentence_matches_or_differs_on_few_digits():
    knitted = "# Results\n\nOf the lakes that were *sampled* twice, 12 had a median\ndepth of 8 m in the dry season.\n"
    results = compared(sentence(LAKES), {"manuscript.md": knitted})
    assert verdicts(results) == {"text0": "matches", "text1": "differs"}
    assert {result.pairing.basis for result in results.values()} == {"twin"}


def test_of_two_like_sentences_each_takes_its_own():
    wet = LAKES.replace("dry", "wet").replace("«3»", "«5»")
    numbers = [*sentence(LAKES), *sentence(wet, prefix="wet")]
    knitted = "\n\n".join(each.replace("«", "").replace("»", "") for each in (wet, LAKES))
    assert set(verdicts(compared(numbers, {"manuscript.md": knitted})).values()) == {"matches"}


def test_a_sentence_about_something_else_is_no_twin():
    knitted = "Of the rivers and streams that were sampled once, 31 had a mean width of 8 m in the wet season.\n"
    assert set(verdicts(compared(sentence(LAKES), {"manuscript.md": knitted})).values()) == {"not_measured"}


def test_a_citation_beside_a_number_does_not_shift_it():
    numbers = sentence("As in earlier surveys of the northern lakes [4], «12» of them were sampled twice a year.")
    knitted = "As in earlier surveys of the northern lakes, 12 of them were sampled twice a year.\n"
    assert compared(numbers, {"manuscript.md": knitted})["text0"].verdict != "differs"


def test_a_table_is_found_by_its_caption_though_no_value_agrees():
    caption = "Lakes above and below the advisory level in each season"
    cells = table("Name|Left|Right\nSpring|4|7\nSummer|9|2\nAutumn|5|6")
    knitted = f"Table: {caption}\n\n| | a | b |\n|-|-|-|\n| Spring | 1 | 3 |\n| Summer | 6 | 8 |\n| Autumn | 2 | 9 |\n"
    results = compared(cells, {"manuscript.md": knitted}, caption=caption)
    assert set(verdicts(results).values()) == {"differs"}
    assert results["Summer|Right"].observed == "8"


def test_a_macro_is_its_own_twin():
    numbers = [evolve(number, macro="NIter") for number in sentence("It took «6» of them.")]
    result = compared(numbers, {"variables.tex": "\\newcommand{\\NData}{6}\n\\newcommand{\\NIter}{9}\n"})["text0"]
    assert (result.verdict, result.observed, result.pairing.basis) == ("differs", "9", "twin")


CAPTION = "Body mass of the lake fish in each season of the year"


def with_spreads():
    cells = table("Name|Left|Right\nSpring|4.1|7.2\nSummer|9.3|2.4\nAutumn|5.5|6.6")
    return [evolve(cell, spread=f"0.{place}1") for place, cell in enumerate(cells, 1)]


def latex(*lines):
    return {"table.tex": f"\\caption{{{CAPTION}}}\n" + " \\\\\n".join(("& a & b", *lines))}


def test_spreads_may_stand_beneath_their_estimates():
    rows = ("Spring & 4.1 & 7.2", "& (0.11) & (0.21)", "Summer & 9.3 & 2.9", "& (0.31) & (0.41)")
    results = compared(with_spreads(), latex(*rows, "Autumn & 5.5 & 6.6", "& (0.51) & (0.61)"), caption=CAPTION)
    assert not_matching(results) == {"Summer|Right": "differs"}
    assert results["Summer|Right"].observed == "2.9"


def test_columns_in_another_order_do_not_differ():
    cells = table("Name|Left|Right\nSpring|4|7\nSummer|9|2\nAutumn|5|6")
    results = compared(cells, latex("Spring & 7 & 4", "Summer & 2 & 9", "Autumn & 6 & 5"), caption=CAPTION)
    assert "differs" not in verdicts(results).values()


def test_a_row_with_a_number_too_many_is_no_twin():
    cells = table("Name|Left|Right\nSpring|4|7\nSummer|9|2\nAutumn|5|6")
    results = compared(cells, latex("Spring & 4 & 7", "Summer & 9 & 2", "Autumn & 1 & 3 & 8"), caption=CAPTION)
    assert not_matching(results) == {"Autumn|Left": "not_measured", "Autumn|Right": "not_measured"}


def test_the_number_of_a_lists_next_item_ends_no_sentence():
    paper = sentence("Baseline characteristics of the sample by exposure quartile (N = «3,198»)")
    results = compared(
        paper, {"notes.md": "1. Baseline characteristics of the sample by exposure quartile\n2. Results\n"}
    )
    assert results["text0"].verdict == "not_measured"
