import io
import json
import shutil
import socket
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeark_cap.content import Dataset, Step
from citeark_engine._io.file_kinds import kind_of
from citeark_engine._run import _privacy, _shell, _stage
from citeark_engine._run._privacy import Scrubber
from tests.support.runs import Lab, bare_environment, experiment, plan_of

SHIPPED = "acc,0.75\n"
COMPUTE = "echo acc,0.$((70 + 5))"


def test_only_the_measured_files_are_removed_first(any_lab):
    any_lab.ship({"outputs/table.csv": SHIPPED, "outputs/counts.csv": "1\n"})
    attempt = any_lab.run("ls outputs", measures=["outputs/table.csv"])
    assert (any_lab.stdout(attempt), any_lab.files(attempt)) == ("counts.csv\n", {})
    assert "outputs/table.csv was not written." in attempt.notes


@pytest.mark.parametrize(
    "command",
    [
        f"{COMPUTE} >r.csv",
        f"{COMPUTE} >r.csv; sleep 0.05; cmp r.csv expected/r.csv",
        f"{COMPUTE} >first.csv; cp first.csv r.csv",
        f"{COMPUTE} >first.csv; ln -s first.csv r.csv",
        f"{COMPUTE} >r.csv; chmod 0 r.csv",
    ],
)
def test_a_result_computed_again_counts_though_identical(lab, command):
    lab.ship({"r.csv": SHIPPED, "expected/r.csv": SHIPPED})
    assert lab.files(lab.run(command, measures=["r.csv"])) == {"r.csv": SHIPPED}


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("cp expected/r.csv r.csv", "is only a copy of the shipped expected/r.csv"),
        ("cp -p expected/r.csv r.csv", "is only a copy"),
        ("cat expected/r.csv >r.csv; rm -r expected", "is only a copy"),
        ("mv expected/r.csv r.csv", "is only a copy"),
        ("ln expected/r.csv r.csv", "is only a copy"),
        ("ln -s expected/r.csv r.csv", "was there before the run"),
        ("ln -s /etc/os-release r.csv", "leads outside"),
        ("ln -s ../../../../../repository/r.csv r.csv", "leads outside"),
        ("mkfifo r.csv", "is not a regular file"),
        ("mkdir r.csv", "is not a regular file"),
        ("ln -s r.csv r.csv", "is not a regular file"),
    ],
)
def test_a_measured_file_that_was_not_computed_does_not_count(lab, command, why):
    lab.ship({"r.csv": SHIPPED, "expected/r.csv": SHIPPED})
    attempt = lab.run(command, measures=["r.csv"])
    assert (attempt.status, lab.files(attempt)) == ("completed", {})
    assert attempt.notes[0].startswith(f"r.csv {why}")


def test_a_step_cannot_carry_a_shipped_result_past_its_removal(lab):
    lab.ship({"r.csv": SHIPPED})
    steps = (Step(id="save", commands=("cp r.csv kept",)),)
    plan = plan_of(experiment("cp kept r.csv", requires=("save",)), steps=steps, measures=["r.csv"])
    attempt = lab.run_plan(plan)[-1]
    assert (lab.files(attempt), attempt.computation) == ({}, "reanalysed")


def test_a_shipped_link_never_leads_removal_outside(lab, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/r.csv").write_text("private")
    (lab.code / "out").symlink_to(tmp_path / "mine")
    (lab.code / "r.csv").symlink_to(tmp_path / "mine/r.csv")
    attempt = lab.run(f"{COMPUTE} >r.csv", measures=["out/r.csv", "r.csv", str(tmp_path / "mine/r.csv")])
    assert lab.files(attempt) == {"r.csv": SHIPPED}
    assert (tmp_path / "mine/r.csv").read_text() == "private"


@pytest.mark.parametrize(
    ("command", "evidence"),
    [
        ("true", None),
        ("touch out/r.csv", None),
        ("touch -m out/r.csv", None),
        ("chmod 400 out/r.csv", None),
        ("sed -i s/x/y/ out/r.csv", None),
        ("sed -i s/acc/accuracy/ out/r.csv", None),
        ("python -c \"t = open('out/r.csv').read(); open('out/r.csv', 'w').write('f1,1' + t)\"", None),
        ("mv out/r.csv out/new.csv", None),
        ("cp out/r.csv out/new.csv", None),
        (f"{COMPUTE} >out/r.csv", SHIPPED),
        (f"rm -r out; mkdir out; {COMPUTE} >out/r.csv", SHIPPED),
        (f"{COMPUTE} >t; mv t out/r.csv", SHIPPED),
        ("echo acc,0.7 >out/r.csv; sleep 0.05; cat out/r.csv", "acc,0.7\n"),
        ("echo f1,0.5 >>out/r.csv", "f1,0.5\n"),
    ],
)
def test_with_no_recipe_only_bytes_that_the_run_wrote_count(lab, command, evidence):
    lab.ship({"out/r.csv": SHIPPED})
    attempt = lab.run(command, binds_by_name=True)
    assert (attempt.status, lab.files(attempt)) == ("completed", {"out/r.csv": evidence} if evidence else {})


def test_with_no_recipe_result_files_are_kept_and_documents_as_their_text(any_lab):
    cell = {"cell_type": "code", "source": "x", "outputs": []}
    executed = cell | {"outputs": [{"output_type": "stream", "name": "stdout", "text": "0.75"}]}
    any_lab.ship({"bare.ipynb": {"cells": [cell]}, "saved.ipynb": {"cells": [executed]}})
    attempt = any_lab.run(
        "mkdir .cache; for name in a.json b.tex model.pt figure.png .cache/c.json; do echo $name >$name; done",
        f"echo '{json.dumps({'cells': [executed]})} ' >bare.ipynb; sed -i s/75/80/ saved.ipynb",
        "echo '<table><tr><td>acc<td>0.75</table>' >table.html; echo '%PDF-1.4 /Creator (R)' >plot.pdf",
        binds_by_name=True,
    )
    files = any_lab.files(attempt)
    assert set(files) == {"a.json", "b.tex", "bare.ipynb", "table.html"}
    assert ["0.75" in files[name] and "<" not in files[name] for name in ("bare.ipynb", "table.html")] == [True] * 2
    assert {item.name for item in attempt.evidence if item.extracted_from} == {"bare.ipynb", "table.html"}


def test_no_result_file_is_left_out_in_silence(lab):
    attempt = lab.run("seq 500000 >long.csv; truncate -s 100M huge.csv; echo no >broken.xlsx", binds_by_name=True)
    assert set(lab.files(attempt)) == {"long.csv"}
    assert ["broken.xlsx" in attempt.notes[0], "huge.csv" in attempt.notes[1]] == [True, True]
    assert "huge.csv" in lab.said("warning")[0]


@pytest.mark.parametrize("text", ["0.912\n", "fold,val_acc\n" + "1,0.912\n" * 50])
def test_averaging_stored_scores_is_never_called_recomputed(lab, text):
    lab.ship({"fold1.csv": text})
    assert lab.run("wc fold1.csv").computation == "unknown"


def test_with_a_recipe_no_other_file_is_kept(lab):
    assert lab.files(lab.run("echo 1 >a.json")) == {}


@pytest.mark.parametrize(
    ("reads", "computation"),
    [((), "recomputed"), (("data/rows.csv",), "recomputed"), (("data/rows.csv", "results/run1.pkl"), "reanalysed")],
)
def test_reads_tell_recomputed_from_reanalysed(any_lab, reads, computation):
    any_lab.ship({"data/rows.csv": "1", "results/run1.pkl": "2", "main.py": "import helper", "helper.py": ""})
    attempt = any_lab.run("python main.py; ls -lR", *(f"cat {name}" for name in reads))
    assert (attempt.shipped_files_read, attempt.computation) == (reads, computation)


@pytest.mark.parametrize(
    ("command", "counts", "computation"),
    [
        ("cat table.csv", False, "unknown"),
        ("echo Table; cat table.csv", True, "unknown"),
        (f"cat config.yaml; {COMPUTE}", True, "recomputed"),
        (f"{COMPUTE} | tee mine.csv; sleep 0.05; cmp mine.csv table.csv", True, "unknown"),
    ],
)
def test_printing_a_shipped_file_computes_nothing(lab, command, counts, computation):
    lab.ship({"table.csv": SHIPPED, "config.yaml": "epochs: 10\n"})
    attempt = lab.run(command)
    assert ("stdout" in {item.kind for item in attempt.evidence}, attempt.computation) == (counts, computation)


def test_a_number_that_may_come_from_the_readme_is_not_called_recomputed(lab):
    lab.ship({"README.md": "# Results\naccuracy: 0.821\n"})
    attempt = lab.run("grep accuracy README.md")
    assert (attempt.computation, attempt.shipped_files_read) == ("unknown", ("README.md",))


def test_reading_back_its_own_result_is_no_reanalysis(lab):
    lab.ship({"results/run.pkl": "old"})
    assert lab.run("echo new >results/run.pkl; sleep 0.05; cat results/run.pkl").computation == "recomputed"


def test_where_reads_cannot_be_seen_nothing_is_claimed(lab, monkeypatch):
    monkeypatch.setattr(_shell, "reads_are_seen", lambda folder: False)
    lab.ship({"r.csv": SHIPPED})
    attempt = lab.run("touch -m r.csv", binds_by_name=True)
    assert (attempt.shipped_files_read, attempt.computation, lab.files(attempt)) == (None, "unknown", {})


@pytest.mark.parametrize(("twin", "counts"), [("r.csv", True), ("expected/r.csv", False)])
def test_where_reads_cannot_be_seen_only_a_removed_file_may_be_matched(lab, monkeypatch, twin, counts):
    monkeypatch.setattr(_shell, "reads_are_seen", lambda folder: False)
    lab.ship({twin: SHIPPED})
    work = experiment(f"{COMPUTE} >r.csv", requires=("before",))
    attempt = lab.run_plan(plan_of(work, steps=(Step(id="before", commands=("true",)),), measures=["r.csv"]))[-1]
    assert bool(lab.files(attempt)) == counts


def test_mounted_data_that_holds_pickles_leaves_the_origin_unknown(lab, tmp_path):
    (tmp_path / "given").mkdir()
    (tmp_path / "given/rows.csv").touch()
    dataset = Dataset(name="given", path="data", sha256="0" * 64, size=0)
    first = lab.run_plan(plan_of(experiment("true"), data=(dataset,)), data={"given": tmp_path / "given"})
    (tmp_path / "given/sweep.pkl").touch()
    second = lab.run_plan(plan_of(experiment("echo"), data=(dataset,)), data={"given": tmp_path / "given"})
    assert (first[0].computation, second[0].computation) == ("recomputed", "unknown")


@pytest.mark.parametrize("editor", ["experiment", "step", "set-up"])
def test_an_edit_to_the_authors_code_is_recorded_with_its_diff(lab, monkeypatch, editor):
    lab.ship({"main.py": "a = 1\nfast = False\n", "same.py": "b = 2\n"})
    edit = "sed -i s/False/True/ main.py same.py; touch new.py"
    if editor == "set-up":
        left = shutil.copytree(lab.code, lab.root / "left")
        (left / "main.py").write_text("a = 1\nfast = True\n")
        monkeypatch.setattr(
            _stage, "prepare_environment", lambda _, *rest, **more: bare_environment(left, *rest, **more)
        )
    step = Step(id="before", commands=(edit if editor == "step" else "true",))
    work = experiment(edit if editor == "experiment" else "true", requires=("before",))
    attempt = lab.run_plan(plan_of(work, steps=(step,)))[-1]
    assert attempt.code_changed == ("main.py",)
    assert attempt.notes == ("Set-up or a command changed main.py:\n@@ -2 +2 @@\n-fast = False\n+fast = True",)


@pytest.mark.parametrize(("edit", "changed"), [("False/True", ("a.ipynb",)), ("Fast/Slow", ())])
def test_an_edit_to_a_notebooks_code_is_a_change_of_code(lab, edit, changed):
    cells = '{"cell_type": "markdown", "source": "Fast"}, {"cell_type": "code", "source": ["fast = False"]}'
    lab.ship({"a.ipynb": f'{{"cells": [{cells}]}}'})
    assert lab.run(f"sed -i s/{edit}/ a.ipynb").code_changed == changed


def test_an_open_network_leaves_the_origin_unknown(lab):
    assert lab.run("true", network=True).computation == "unknown"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "input") for name in ("checkpoint.json", "data/train.npz", "runs/best.pt", "config.yaml", "a.csv")),
        *((name, "result") for name in ("sweep.pickle", "Results/a.csv", "finalResults.json", "out/a.pkl.gz")),
        *((name, "unclear") for name in ("outputs/counts.csv", "data/graph.pkl", "model.joblib", "x.npy", "a.log")),
    ],
)
def test_names_tell_inputs_from_stored_results(name, kind):
    assert kind_of(name) == kind


def test_nothing_private_reaches_evidence_or_reasons(tmp_path, process, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "ada's home"))
    monkeypatch.setenv("LOGNAME", "lovelace")
    monkeypatch.setenv("PIP_INDEX_URL", "https://ada:s3cr%2Ft-word@index.example/simple")
    monkeypatch.setattr(socket, "gethostname", lambda: "engine-room.example")
    lab = Lab(tmp_path, process)
    private = "lovelace@engine-room s3cr/t-word https://ada:s3cr%2Ft-word@index.example/simple/x https://u:p@h.example"
    lab.ship({"said": f"{Path.home()}/x {private} root 0.75"})
    attempt = lab.run("pwd; tee r.txt <said; echo . >>r.txt; false", measures=["r.txt"])
    public = "~/x [user]@[host] [hidden] [hidden]/x https://[hidden]@h.example root 0.75"
    assert lab.stdout(attempt) == f"[work-dir]/attempts/copies/1/code\n{public}"
    assert lab.files(attempt) == {"r.txt": f"{public}.\n"}
    assert attempt.reason.endswith(lab.stdout(attempt))
    assert lab.said("output")[-1].endswith(public)


def test_a_name_that_a_number_may_be_bound_by_stays(monkeypatch):
    monkeypatch.setenv("LOGNAME", "adam")
    assert Scrubber(paths={}, hides_names=True, spared_text="Adam, SGD").text("adam 0.75") == "adam 0.75"


@given(st.lists(st.sampled_from(["/home/ada", "/home/adam", "x" * 50, " ", "\n", "/", "0.5"]), max_size=40))
def test_scrubbing_does_not_depend_on_where_blocks_end(pieces):
    text = "".join(pieces).replace("ada", "ada ", 1)
    scrubber = Scrubber(paths={Path("/home/ada"): "~"}, hides_names=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_privacy, "_BLOCK", 32)
        patch.setattr(_privacy, "_LONGEST_MATCH", 12)
        assert b"".join(scrubber.stream(io.BytesIO(text.encode()))).decode() == scrubber.text(text)


@pytest.mark.parametrize("name", ["query.sql", "model.sas", "fit.ado", "justfile"])
def test_an_edit_in_any_language_is_a_change_of_code(lab, name):
    lab.ship({name: "limit 10\n"})
    assert lab.run(f"sed -i s/10/1/ {name}").code_changed == (name,)


def test_full_width_numbers_are_stored_in_ascii_wherever_they_are_written(lab):
    lab.ship({"old.csv": "acc,0.1\n"})
    say = "echo acc,－０．$((70 + 5))"
    attempt = lab.run(f"{say}; {say} >>old.csv; (seq 300000; {say}) >long.log", measures=["old.csv", "long.log"])
    files = lab.files(attempt)
    assert lab.stdout(attempt) == files["old.csv"] == files["long.log"][-10:] == "acc,-0.75\n"
    assert {each.name for each in attempt.evidence if each.extracted_from} == {"stdout", "old.csv", "long.log"}
