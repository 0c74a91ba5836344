from attrs import evolve

import citeark_cap
from citeark_cap.content import AgentWork, Cost, Gap, Inventory, Reproduction
from citeark_cap.grading import Paired, grade_run, not_measured
from citeark_engine.report import render_html
from tests.support import caps, reports


def test_the_first_screen_counts_each_verdict_apart_and_says_out_of_how_many(show, result, result_html):
    page = show(result_html)
    outcome = page.inner_text(".outcome")
    assert "1 matching, 1 close, 1 differing" in outcome
    assert "3 of the 4 reported numbers measured" in outcome
    assert "3 measured numbers came from patched code." in outcome
    assert page.locator(".tile b").all_inner_texts() == ["1", "1", "1", "1"]
    assert page.locator("#differing td.reported").all_inner_texts() == ["5.0"]
    assert page.locator("#differing td.observed").all_inner_texts() == ["-75.0"]
    assert page.inner_text("#claims li").split("\n")[:2] == ["Supported", "Ours beats the baseline"]
    assert "Is Δ 2.1?" in page.inner_text("#findings")
    assert "It is a setting, not a result." in page.inner_text("#not_run")
    assert "Not run ablation" in " ".join(page.inner_text("#not_run").split())
    signature = page.inner_text("#signature")
    for text in (result.digest, caps.SIGNER.public_key.fingerprint, "does not prove", "anyone can make one"):
        assert text in signature

    page.click(".tile.near")
    assert page.locator("#all_numbers td.reported").all_inner_texts() == ["80.0%"]


def test_one_click_reaches_a_numbers_evidence(show, result_html):
    page = show(result_html)
    page.click("#all_numbers [data-number=base]")
    assert page.locator(".panel .versus b").all_inner_texts() == ["80.0%", "79.50%"]
    assert page.inner_text(".panel .output") == "baseline,0.7950,3.5"
    assert page.inner_text(".panel .output mark") == "0.7950"
    assert page.text_content(".panel .command") == "python evaluate.py"
    panel = page.inner_text(".panel")
    for text in ("79.0 to 81.0", "the default for this kind", "résumé.csv", "+import importlib", "multiplied by 100"):
        assert text in panel


def test_points_stand_in_the_band_unless_they_differ(show, result_html):
    page = show(result_html)
    plot = page.locator("#plot .plot").last
    plot.scroll_into_view_if_needed()
    band = plot.locator(".band").bounding_box()
    centres = {}
    for tone in ("good", "near", "bad"):
        box = plot.locator(f".points.{tone}").bounding_box()
        centres[tone] = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    inside = {tone for tone, (_, y) in centres.items() if band["y"] <= y <= band["y"] + band["height"]}
    assert inside == {"good", "near"}
    assert page.locator("#plot .tolerances").get_attribute("d").count("V") == 3
    page.mouse.click(*centres["bad"])
    assert page.inner_text(".panel .output mark") == "-75.0"


def test_a_failed_run_is_explained_and_its_value_is_not_passed_off_as_measured(show, signed):
    plan = caps.plan()
    gap = Gap(kind="no_text", message="Page 3 has no text layer.", page=3)
    costs = [
        Cost(stage="understand", model="m", basis=basis, usd=usd, calls=2, input_tokens=None, output_tokens=None)
        for basis, usd in (("priced", "0.25"), ("unknown", None))
    ]
    plan = evolve(plan, inventory=evolve(plan.inventory, gaps=(gap,), costs=tuple(costs)))
    ran = caps.attempt(outputs=[("résumé.csv", caps.SCORES)], status="timed_out", reason="It ran for an hour.")
    ran = evolve(ran, evidence=(evolve(ran.evidence[0], clean_size=0),))
    first, *others = plan.inventory.measurements
    paired = Paired(first, caps.BY_RECIPE, [caps.sample_of("0.8214")], experiment="main", target=plan.targets[0])
    results = (*grade_run(plan, [ran], [paired]).values(), *(not_measured(n.id, "Stopped.", "other") for n in others))
    page = show(render_html(signed(Reproduction(plan=plan, attempts=(ran,), results=results))))
    assert page.inner_text(".outcome h2") == "No number could be measured"
    assert page.locator("#plot").count() == 0
    assert page.inner_text("#all_numbers td.observed >> nth=0").split() == ["82.14%", "provisional"]
    for text in ("Timed out", "It ran for an hour.", "Page 3 has no text layer."):
        assert text in page.inner_text("#not_run")
    assert "at least $0.25" in page.inner_text("#cost")


def test_withheld_evidence_and_an_agents_flags_are_said(show, signed, tmp_path):
    done = caps.reproduction()
    flagged = evolve(done.results[0], flags=("edited_evaluation", "a_newer_flag"))
    agent = AgentWork(name="codex", ending="finished", readable=("The README quotes it.",))
    cap = signed(evolve(done, results=(flagged, *done.results[1:]), agent=agent))
    citeark_cap.copy(cap, tmp_path / "copy.cap", withhold={caps.sha256(caps.SCORES)})
    page = show(render_html(citeark_cap.read(tmp_path / "copy.cap")), "number=ours")
    for text in ("3 numbers is withheld", "1 graded number carries a warning", "reported values in 1 place"):
        assert text in page.inner_text(".cautions")
    for text in ("This output is withheld", "An agent edited the code that evaluates it.", "a newer flag"):
        assert text in page.inner_text(".panel")
    assert "The README quotes it." in page.inner_text("#agent")


def test_an_inventory_with_no_numbers_and_no_model_has_every_view(show, signed):
    page = show(render_html(signed(Inventory(paper=caps.inventory().paper))))
    assert page.inner_text(".outcome").split("\n")[0] == "0 reported numbers read"
    for view, text in (("paper", "Nothing here."), ("graph", "A small study"), ("outline", "Sources and people")):
        page.click(f".tab[data-view={view}]")
        assert text in page.inner_text("main > :last-child")


def test_a_supplements_table_has_its_label_once(show, signed):
    label, inventory = "Table 1 (s2.pdf)", caps.inventory()
    tables = (evolve(inventory.tables[0], label=label, caption="Table 1: Scores."),)
    cells = (evolve(inventory.measurements[0], table=label), inventory.measurements[1])
    page = show(render_html(signed(Inventory(paper=inventory.paper, tables=tables, measurements=cells))))
    assert "Table 1 (s2.pdf) Scores." in page.locator(".claim.brief").all_inner_texts()


def test_long_lists_are_drawn_in_parts_and_can_be_shown_whole(show, signed):
    reproduction, output = reports.many_numbers(300)
    page = show(render_html(signed(reproduction, blobs=[output])))
    assert page.locator("#all_numbers tbody tr").count() == 10
    while page.locator("#all_numbers .more").count():
        page.click("#all_numbers .more")
    assert page.locator("#all_numbers tbody tr").count() == 300
