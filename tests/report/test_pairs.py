"""Comparisons, and what the report says of each pair."""

import io
import json
import re

from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from citeark_cap.content import Decision, Finding, Locator, Paper, Repair, Trouble
from citeark_engine._report.excerpts import Mark, rows_around
from citeark_engine._report.text import safe_json
from citeark_engine._viewer import StudyData, letter
from citeark_engine.report import render_badge, render_html, render_markdown
from tests.support import caps, reports


def test_a_comparison_never_looks_like_a_run(show, compared):
    page = show(render_html(compared))
    assert page.inner_text(".outcome").startswith("Nothing was run.")
    assert page.inner_text(".outcome h2") == "2 matching, 0 close, 3 differing"
    assert page.inner_text(".denominator") == (
        "5 of the 7 reported numbers compared · 1 needs a look · nothing found for 1 result"
    )
    assert "Paper dated 2021-06-21" in page.inner_text(".heading")
    assert "fits.csv" in page.inner_text("#supplied")
    page.click("#differing [data-number=income]")
    for text in (page.inner_text("#app"), render_markdown(compared), render_badge(compared)):
        assert not re.search("[Mm]easured|[Rr]ecomputed|[Rr]eproduc|held up", text)
    assert "> Nothing was run." in render_markdown(compared)
    assert "comparison, not a run" in render_badge(compared)


def test_what_a_difference_looks_like_is_said_and_the_gravest_comes_first(show, compared):
    page = show(render_html(compared))
    said = [
        "Looks swapped with 1.447 (Tenure · Estimate).",
        "Looks swapped with -0.772 (Income · Estimate).",
        "Spread: 0.550 in the paper, 0.1104 in the output.",
    ]
    assert page.locator("#differing .looks").all_inner_texts() == said
    assert "Spread: 0.550 in the paper, 0.1104 in the output" in render_markdown(compared)
    page.click("#differing [data-number=age]")
    assert page.inner_text(".panel .parts tbody").split() == ["Spread", "0.550", "0.1104", "Differs"]
    assert "By layout" in page.inner_text(".panel")
    assert page.locator(".panel .numbers [data-number]").all_inner_texts() == ["2.086"]
    page.click("#all_numbers [data-number=accuracy]")
    assert "The output’s complement" in page.inner_text(".panel")


def test_a_doubtful_pair_has_both_values_and_the_command_that_settles_it(show, compared):
    page = show(render_html(compared))
    assert page.locator("#needs_a_look td").all_inner_texts()[:3] == ["Would differ", "398.2", "412.7"]
    assert page.text_content("#needs_a_look .command").splitlines()[0] == "citeark review STUDY --confirm n"
    assert "| ? Would differ | 398.2 | 412.7 | n |" in render_markdown(compared)


def test_a_table_stands_beside_its_output(show, compared):
    page = show(render_html(compared), "number=tenure")
    page.get_by_role("button", name="See the table beside this output").click()
    block = page.locator("[data-set='table:Table 1']")
    assert block.locator(".line").all_text_contents() == reports.REGRESSIONS.decode().splitlines()
    assert block.locator(".picked").all_inner_texts() == ["1.447", "-0.7718"]
    assert block.locator(".supports").all_inner_texts() == ["2.086", "2.0864"]
    assert block.locator("thead th").all_inner_texts() == ["Predictor", "Estimate", "Accuracy"]
    assert block.locator(".line").nth(1).locator(".cell").all_inner_texts() == ["age", "0.5203", "0.1104", "0.2517"]
    block.locator(".found[data-number=accuracy]").click()
    assert block.locator(".picked").all_inner_texts() == ["0.748", "0.2517"]


def test_on_a_phone_both_numbers_of_a_pair_are_in_sight(show, compared):
    page = show(render_html(compared), "pairs", viewport={"width": 280, "height": 800})
    block = page.locator("[data-set='table:Table 1']")
    expect(block.locator(".edged.more-after > .output-box")).to_be_visible(timeout=60_000)
    block.locator(".found[data-number=accuracy]").click()
    for side in (".wide", ".output-box"):
        expect(block.locator(f".edged.more-before > {side} .picked")).to_be_in_viewport(ratio=0.9, timeout=60_000)


def test_a_cut_line_keeps_no_part_of_a_number():
    data = b"a -0.30537726 b 7 c 253.125e-3 d"
    for reach in range(1, 15):
        (row,) = rows_around(io.BytesIO(data), [(16, 17)], reach, [Mark(16, 17)])
        words = "".join(run if isinstance(run, str) else run[0] for run in row[2:]).split()
        assert "7" in words and set(words) <= set(data.decode().split())


def test_a_reviewers_note_stands_at_the_difference_and_ends_a_doubt_about_its_header(show, signed):
    study = reports.comparison()
    numbers = tuple(evolve(each, flags=("doubtful_header",)) for each in study.inventory.measurements)
    results = list(study.results)
    results[1] = evolve(results[1], pairing=evolve(results[1].pairing, basis="person", support=()))
    said = Decision(measurement="income", action="confirm", author="Ann", note="The rows are swapped.")
    study = evolve(study, inventory=evolve(study.inventory, measurements=numbers), results=tuple(results))
    cap = signed(evolve(study, decisions=(said,)), blobs=[reports.REGRESSIONS])
    page, lines = show(render_html(cap)), render_markdown(cap).splitlines()
    for name, printed, is_settled in (("income", "-0.772", True), ("tenure", "1.447", False)):
        in_markdown = next(line for line in lines if line.replace("\\", "").startswith(f"| ✗ Differs | {printed} |"))
        for row in (page.inner_text(f"#differing tr:has([data-number={name}])"), in_markdown):
            assert ("The rows are swapped" in row, "may be misread" in row) == (is_settled, not is_settled)


def test_the_letter_lists_close_numbers_and_accounts_for_all(result, compared):
    for cap in (result, compared):
        text = letter(StudyData(cap), "en")
        counted = re.findall(r"^(?:For )?(\d+) (?:more )?(?:number|result)", text, re.MULTILINE)
        assert cap.counts.measured + sum(map(int, counted)) == cap.counts.reported
        assert text.count("See line") == cap.counts.differs + cap.counts.close
        assert ("These are close" in text) == (cap is result)
    assert "we get 1.4471. See line 3: “income,1.4471”." in text


def test_a_supplement_has_its_own_pages(show, signed, tmp_path):
    pdf = reports.write_pdf(tmp_path / "appendix.pdf", 2)
    supplement = Paper(title="More", file_name=pdf.name, sha256=caps.sha256(pdf.read_bytes()), pages=2)
    page = show(render_html(signed(reports.comparison(supplement), blobs=[reports.REGRESSIONS]), supplements=[pdf]))
    assert page.inner_text("#needs_a_look td.where").startswith("appendix.pdf")
    page.click("#needs_a_look .locator")
    assert page.inner_text(".documents [aria-pressed=true]") == "appendix.pdf"
    assert page.locator("button.spot").evaluate_all("(all) => all.map((each) => each.dataset.number)") == ["n"]
    page.click(".documents button >> nth=0")
    assert page.locator(".redrawn [data-number]").count() == 6


def test_a_question_about_a_supplement_leads_to_its_page(show, signed, tmp_path):
    pdf = reports.write_pdf(tmp_path / "appendix.pdf", 2)
    study = reports.comparison(Paper(title="More", file_name=pdf.name, sha256=caps.sha256(pdf.read_bytes()), pages=2))
    finding = Finding(check="total", question="Is it so?", measurements=("n",), locator=Locator(page=1))
    study = evolve(study, inventory=evolve(study.inventory, findings=(finding,)))
    page = show(render_html(signed(study, blobs=[reports.REGRESSIONS]), supplements=[pdf]))
    page.click("#findings .locator")
    assert page.inner_text(".documents [aria-pressed=true]") == "appendix.pdf"


def test_the_recipes_owner_trouble_and_repairs_are_said(show, signed):
    done = caps.reproduction(evolve(caps.plan(), recipe_origin="repository"))
    fixed = evolve(done.attempts[0], repairs=(Repair(kind="folder", message="Made out/."),))
    failed = caps.attempt("ablation-1", experiment="ablation", trouble=(Trouble(kind="failed", message="gcc failed."),))
    cap = signed(evolve(done, attempts=(fixed, failed)))
    for text in (show(render_html(cap)).inner_text("main"), render_markdown(cap)):
        for words in ("the party under review", "Made out/", "gcc failed", "1 run met trouble"):
            assert words in text


def test_direction_overrides_and_escapes_reach_no_page(signed):
    study = reports.comparison()
    hostile = "evil\u202e\x1b[31m\x9b\\u001b"
    inventory = evolve(study.inventory, paper=evolve(study.inventory.paper, title=hostile))
    cap = signed(evolve(study, inventory=inventory, notes=(hostile,)), blobs=[reports.REGRESSIONS])
    for text in (render_html(cap), render_markdown(cap)):
        assert not re.search("[\u202e\x1b\x9b]", text)
    assert json.loads(safe_json(hostile)) == "evil\ufffd\ufffd[31m\ufffd\\u001b"


@given(st.lists(st.sampled_from(["é ", "\n", "12", " ", "x" * 70]), max_size=60), st.integers(1, 90))
def test_an_excerpt_keeps_each_mark_on_its_line(pieces, reach):
    data = "".join(pieces).encode()
    marks = [Mark(*found.span()) for found in re.finditer(rb"\d+", data)][::2]
    rows = rows_around(io.BytesIO(data), [mark[:2] for mark in marks], reach, marks)
    found = [(row[0], *run[:3]) for row in rows for run in row[2:] if isinstance(run, list)]
    assert found == [(data.count(b"\n", 0, start) + 1, data[start:end].decode(), start, end) for start, end, _ in marks]
