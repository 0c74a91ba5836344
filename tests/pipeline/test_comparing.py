"""A paper against outputs that the user has, and a person's rulings on the result."""

import zipfile

import pytest

import citeark_cap
from citeark_engine import InputError, compare, open_study, run_pipeline
from citeark_engine.review import Ruling, numbers_in, preview, recipe_of, review
from tests.support.repositories import write_files
from tests.support.studies import COMPARED, PAPER, make_inputs, snapshot, verdicts


def compared(folder, paper=PAPER, name="study", outputs=COMPARED, **options):
    write_files(folder, {"paper.md": paper})
    return compare(folder / "paper.md", write_files(folder / "out", outputs), work_dir=folder / name, **options)


def row_of(study, printed):
    return next(row for row in study.read().measurements() if row["printed"] == printed)


def choosing(study, printed, output, text):
    span = next(span for span, number, _ in numbers_in(study.work_dir, output) if number == text)
    return Ruling(row_of(study, printed)["id"], "choose", blob=output, span=span)


def assert_linked(study):
    caps = [citeark_cap.read(path) for path in study.work_dir.glob("*.cap")]
    assert all(link.checked for link in citeark_cap.check_chain(study.read(), caps))


def test_a_comparison_runs_nothing_and_packs_only_what_a_number_was_read_from(tmp_path):
    study = compared(tmp_path, outputs=COMPARED | {"people.txt": "A-private-name", "model.json": b"\x93NUMPY"})
    cap = study.read()
    assert (cap.kind, cap.reproduction, study.artifacts.plan) == ("comparison", None, None)
    assert list(verdicts(study).values()) == [*["matches"] * 4, "not_measured"]
    assert "model.json" in " ".join(cap.comparison.notes)
    with zipfile.ZipFile(study.artifacts.comparison) as archive:
        packed = b"".join(map(archive.read, archive.namelist()))
    assert b"A-private-name" not in packed and str(tmp_path).encode() not in packed
    assert cap.digest in study.artifacts.report.read_text()


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        (["nowhere"], {}, "There is no output"),
        ([], {}, "No outputs were given"),
        (["paper.md"], {}, "the paper itself"),
        (["paper.md"], {"repository": "code"}, "takes no `repository`"),
    ],
)
def test_a_refused_comparison_leaves_nothing(tmp_path, monkeypatch, outputs, options, message):
    monkeypatch.chdir(write_files(tmp_path, {"paper.md": PAPER}))
    with pytest.raises(InputError, match=message):
        compare("paper.md", outputs, work_dir="study", **options)
    assert list(snapshot(tmp_path)) == ["paper.md"]


def test_a_supplement_s_numbers_are_compared_too(tmp_path):
    write_files(tmp_path, {"more.md": PAPER})
    study = compared(tmp_path, "# A note\n\nSee the supplement.\n", supplements=tmp_path / "more.md")
    assert study.read().counts.matches == 4
    assert {number.document for number in study.read().inventory.measurements} == {"more.md"}


def test_a_likely_pair_is_confirmed_or_rejected_and_the_first_cap_stays(tmp_path):
    study = compared(tmp_path)
    first, row = study.artifacts.comparison.read_bytes(), row_of(study, "62.5%")
    assert (row["reason_code"], row["observed"]) == ("unconfirmed", "52.5")
    before = snapshot(study.work_dir)
    assert preview(study.work_dir, [Ruling(row["id"], "confirm")]).results[-1].verdict == "differs"
    assert snapshot(study.work_dir) == before

    for action, outcome in (("reject", "rejected"), ("note", "rejected"), ("confirm", None)):
        reviewed = review(study.work_dir, [Ruling(row["id"], action, "See the log.")], author="A. Reviewer")
        assert (row_of(reviewed, "62.5%")["reason_code"], row_of(reviewed, "62.5%")["pairing"]) == (outcome, "person")
    assert list(verdicts(reviewed).values()) == [*["matches"] * 4, "differs"]
    assert [each.author for each in reviewed.read().comparison.decisions] == ["A. Reviewer"] * 3
    assert (reviewed.artifacts.comparison.name, study.artifacts.comparison.read_bytes()) == ("comparison-4.cap", first)
    assert reviewed.read().digest in reviewed.artifacts.report.read_text()
    assert_linked(reviewed)


def test_a_whole_table_is_confirmed_at_once(tmp_path):
    table = "Model,Accuracy (%) (bootstrap),F1 (bootstrap)\nBaseline,71.0,0.50\nOurs,83.5,0.70\n"
    study = compared(tmp_path, outputs={"scores.csv": table})
    assert study.read().counts.unconfirmed == 4
    assert review(study.work_dir, [Ruling("table 1", "confirm")]).read().counts.differs == 4


def test_a_chosen_number_brings_its_spread(tmp_path):
    study = compared(tmp_path, PAPER.replace("62.5%", "62.5 ± 1.5%"), outputs={"log.txt": "x 3\nq 62.51 ± 7.5\n"})
    row = row_of(review(study.work_dir, [choosing(study, "62.5 ± 1.5%", "log.txt", "62.51")]), "62.5 ± 1.5%")
    assert (row["verdict"], row["observed"], row["parts"][0]["observed"]) == ("differs", "62.51", "7.5")


@pytest.mark.parametrize(
    ("ruling", "message"),
    [
        (lambda name: Ruling("Table 9", "confirm"), "Its tables are: Table 1"),
        (lambda name: Ruling("Table 1", "confirm"), "No number of Table 1 needs a look"),
        (lambda name: Ruling(name, "choose", blob="log.txt", span=(0, 3)), "do not hold just one number"),
        (lambda name: Ruling(name, "choose", blob="scores.csv", span=(0, 99)), "do not hold just one number"),
        (lambda name: Ruling(name, "choose", blob="other.txt", span=(0, 3)), "Name one of: log.txt"),
        (lambda name: Ruling(name, "choose", blob="log.txt", span=(19, 20), scale="119"), "no power of ten"),
        (lambda name: Ruling(name, "correct", printed="many"), "not one number"),
    ],
)
def test_a_ruling_that_does_not_fit_signs_nothing(tmp_path, ruling, message):
    study = compared(tmp_path)
    with pytest.raises(InputError, match=message):
        review(study.work_dir, [ruling(row_of(study, "62.5%")["id"])])
    assert open_study(study.work_dir) == study


def test_written_rulings_follow_the_place_and_not_the_value(tmp_path):
    study = compared(tmp_path, outputs={"log.txt": "q 0.1\nq 0.525\nq 0.9\n"})
    review(study.work_dir, [choosing(study, "62.5%", "log.txt", "0.525")])
    recipe = write_files(tmp_path, {"rulings.toml": recipe_of(study.work_dir)}) / "rulings.toml"
    assert "525" not in recipe.read_text()

    again = compared(tmp_path, name="again", outputs={"log.txt": "start\nq 0.2\nq 0.625\nq 0.8\n"}, recipe=recipe)
    assert (row_of(again, "62.5%")["verdict"], row_of(again, "62.5%")["pairing"]) == ("matches", "person")

    for name, paper, log in (("log", PAPER, "q 0.2\nq 0.3\n"), ("text", PAPER.replace("recall", "loss"), "q 1\n" * 3)):
        events = []
        moved = compared(tmp_path, paper, name, {"log.txt": log}, recipe=recipe, on_event=events.append)
        assert row_of(moved, "62.5%")["verdict"] == "not_measured"
        assert any("was not repeated" in event.text for event in events)


RECIPE = '[[experiment]]\nid = "recall"\ncommands = ["python recall.py {seed}"]\nseeds = [1, 2]\n'


def test_in_a_run_a_choice_takes_each_seed_and_a_correction_signs_a_new_plan(tmp_path, process):
    code = "import sys\nprint('q', (3 + int(sys.argv[1])) / 8)\n"
    inputs = make_inputs(tmp_path, citeark_toml=RECIPE, recall_py=code)
    study = run_pipeline(**inputs, executor=process)
    choice = choosing(study, "62.5%", "stdout", "0.5")
    reviewed = review(study.work_dir, [choice, Ruling(choice.measurement, "correct", printed="56.25%")])
    result = reviewed.read().results[-1]
    assert (result.verdict, [sample.value for sample in result.samples]) == ("matches", ["0.5", "0.625"])
    assert reviewed.read().reproduction.attempts == study.read().reproduction.attempts
    assert reviewed.artifacts.inventory.name == "inventory-2.cap"
    assert_linked(reviewed)
    assert run_pipeline(**inputs, resume=True) == reviewed

    write_files(inputs["repository"], {"citeark.toml": recipe_of(study.work_dir)})
    for agrees, verdict in ((False, "not_measured"), (True, "matches")):
        again = run_pipeline(**inputs | {"work_dir": tmp_path / verdict}, executor=process, trust_recipe=agrees)
        assert again.read().results[-1].verdict == verdict


def test_a_person_s_word_does_not_lift_a_guard(tmp_path, process):
    inputs = make_inputs(tmp_path, citeark_toml=RECIPE, recall_py="q = 0.625\nprint('q', q)\n")
    study = run_pipeline(**inputs, executor=process)
    row = row_of(review(study.work_dir, [choosing(study, "62.5%", "stdout", "0.625")]), "62.5%")
    assert (row["verdict"], row["reason_code"]) == ("not_measured", "literal")


def test_a_full_width_number_at_the_end_of_a_long_log_is_graded(tmp_path):
    log = "working\n" * 200_000 + "accuracy: ８２．１３％\n"
    study = compared(tmp_path, "# Moths\n\nThe accuracy was 82.13% in all.\n", outputs={"run.log": log})
    assert row_of(study, "82.13%")["verdict"] == "matches"
