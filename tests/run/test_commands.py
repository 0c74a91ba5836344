import pytest
from attrs import evolve

from citeark_cap.content import Constant, Dataset, Repair, Resources
from citeark_engine import SandboxError
from citeark_engine._run import _stage, _study_run
from citeark_engine.executors import DockerExecutor
from tests.support.runs import Lab, bare_environment, experiment, plan_of, time_out_at_the_mark

PATCH = "--- a/run.sh\n+++ b/run.sh\n@@ -1 +1 @@\n-echo old\n+echo new\n"


def test_commands_share_one_shell_and_each_is_recorded(any_lab):
    any_lab.ship({"src/run.sh": "echo $MODE $MPLBACKEND $PYTHONUNBUFFERED; touch left"})
    commands = ("cd src", "export MODE='a b' # as the README says", "sh run.sh")
    attempt = any_lab.run(*commands)
    assert (attempt.status, attempt.reason) == ("completed", None)
    assert any_lab.stdout(attempt) == "a b Agg 1\n"
    assert [(run.command, run.exit_status) for run in attempt.commands] == [(command, 0) for command in commands]
    assert attempt.environment.isolation == any_lab.executor.isolation
    assert any_lab.said("command") == list(commands)
    assert any_lab.said("output") == ["a b Agg 1"]
    assert [path.name for path in any_lab.code.rglob("*")] == ["src", "run.sh"]
    assert (any_lab.folder / "runs/main/1/files/src/left").exists()


@pytest.mark.parametrize(
    ("commands", "printed"),
    [
        (("cd src && ls", "cd src && ls"), "a\na\n"),
        (("yes | head -1", "echo on"), "y\non\n"),
        (("(sleep 0.2; echo late) &",), "late\n"),
        (("sleep 600 &", "echo client"), "client\n"),
        (("sleep 600 & echo client",), "client\n"),
        (("for n in 1 2; do (sleep 0.$n; echo run) & done",), "run\nrun\n"),
        (("set -eu", "echo strict"), "strict\n"),
        (("cat <<END\nhere\nEND", "echo 'it'\\''s'; exit 0"), "here\nit's\n"),
    ],
)
def test_what_readmes_write_works(lab, commands, printed):
    lab.ship({"src/a": ""})
    attempt = lab.run(*commands)
    assert (attempt.status, lab.stdout(attempt)) == ("completed", printed)


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("echo before; echo broke >&2; exit 3", "failed", ("status 3", "before\nbroke")),
        ("sh -c 'exit 4' | tee log", "failed", ("status 4", "printed nothing")),
        ("if then", "failed", ("syntax error",)),
        ("exit 0", "failed", ("did not run",)),
        ("sh -c 'kill -SEGV $$'", "failed", ("SIGSEGV",)),
        ("python -c 'import absent_library'", "failed", ("lacks absent_library",)),
        ("echo 'citeark repair: x: No module named a'; echo 'No module named b'; false", "failed", ("lacks b.",)),
        ("bash windows.sh", "failed", ("Windows line endings",)),
        ("printf 'python load.py\\r\\n' | bash", "failed", ("Windows line endings",)),
        ("printf 'cat load.py\\r\\n' | sh", "failed", ("Windows line endings",)),
        ("printf 'for i in 1; do\\r\\n' | bash", "failed", ("Windows line endings",)),
        ("python absent.py", "failed", ("status 2",)),
        ("python load.py", "missing_data", ("Missing data: data/train.csv", "FileNotFoundError")),
        (r"""python -c 'open(r"C:\ada\gone.csv")'""", "missing_data", (r"C:\ada\gone.csv is not there",)),
        ("python save.py", "failed", ("out/x.csv",)),
        ("cat data/train.csv", "missing_data", ("data/train.csv is not there",)),
        ("python -c 'bytearray(2**60)'", "out_of_memory", ("Out of memory", "MemoryError")),
        ("echo 'Network is unreachable' >&2; false", "failed", ("network = true",)),
    ],
)
def test_a_failure_stops_the_commands_and_names_its_cause(lab, command, status, words):
    lab.ship({"load.py": "open('data/train.csv')", "save.py": "open('out/x.csv', 'w')"})
    lab.ship({"windows.sh": "set -e\r\n\r\n"})
    attempt = lab.run(command, "echo after")
    assert (attempt.status, len(attempt.commands)) == (status, 1)
    assert "after" not in lab.stdout(attempt)
    for word in words:
        assert word in attempt.reason


def test_a_failed_command_in_the_background_fails_the_attempt(lab):
    assert lab.run("sh -c 'exit 5' &").commands[0].exit_status == 5


def test_a_timeout_keeps_what_was_written(any_lab, monkeypatch):
    time_out_at_the_mark(monkeypatch)
    commands = ("echo 1 >a.txt; printf '10%%\\r50%%'", "touch late; sleep 600")
    attempt = any_lab.run(*commands, timeout_seconds=2, measures=["a.txt"])
    assert (attempt.status, attempt.reason) == ("timed_out", "Timed out after 2 s. The log ends:\n50%")
    assert [run.exit_status for run in attempt.commands] == [0, None]
    assert any_lab.files(attempt) == {"a.txt": "1\n"}


def test_running_out_of_memory_is_named(any_lab):
    hog = "python -c 'import time; held = b\"x\" * 300_000_000; time.sleep(600)'"
    attempt = any_lab.run(hog, resources=Resources(memory_mb=100))
    assert attempt.status == "out_of_memory"
    assert "limit of 100 MB" in attempt.reason


def test_limits_that_did_not_hold_are_recorded(tmp_path, process):
    assert Lab(tmp_path, process).run("true").limits_not_held == ("network",)


def test_a_run_is_complete_once_its_files_are_written_and_closed(lab):
    command = "exec 3>table.csv; echo a >&3; sleep 2.5; echo b >&3; exec 3>&-; sleep 600"
    lab.ship({"table.csv": "shipped"})
    attempt = lab.run(command, measures=["table.csv"], complete_when_written=True)
    assert (attempt.status, lab.files(attempt)) == ("completed", {"table.csv": "a\nb\n"})


def test_seeds_and_repeats_each_get_an_attempt(lab):
    seeded = experiment("echo {seed} $CITEARK_SEED >r{seed}.txt", seeds=(1, 22), repeats=2)
    attempts = lab.run_plan(plan_of(seeded, measures=["./r{seed}.txt"]))
    assert [(attempt.seed, attempt.repeat) for attempt in attempts] == [(1, 1), (1, 2), (22, 1), (22, 2)]
    assert len({attempt.id for attempt in attempts}) == 4
    assert lab.files(attempts[3]) == {"r22.txt": "22 22\n"}


def test_an_id_never_becomes_a_path(lab):
    attempts = lab.run_plan(plan_of(*(experiment("true", id=name) for name in ("../../x", "A", "a", "表"))))
    assert {attempt.status for attempt in attempts} == {"completed"}
    assert len({path.name.lower() for path in (lab.folder / "runs").iterdir()}) == 4


def test_data_is_mounted_read_only_and_is_no_evidence(any_lab, tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/rows.csv").write_text("1\n")
    any_lab.ship({"data/raw/placeholder": ""})
    dataset = Dataset(name="corpus", path="data/raw", sha256="0" * 64, size=2)
    work = experiment("ls data/raw; cat data/raw/rows.csv; echo 2 >data/raw/rows.csv; true", binds_by_name=True)
    plan = plan_of(work, data=(dataset,), measures=["data/raw/rows.csv"])
    (attempt,) = any_lab.run_plan(plan, data={"corpus": tmp_path / "corpus"})
    assert (any_lab.stdout(attempt), any_lab.files(attempt)) == ("rows.csv\n1\n", {})
    assert (tmp_path / "corpus/rows.csv").read_text() == "1\n"


def test_data_that_is_gone_is_named(lab):
    dataset = Dataset(name="corpus", path="data", sha256="0" * 64, size=2)
    (attempt,) = lab.run_plan(plan_of(experiment("true"), data=(dataset,)))
    assert (attempt.status, attempt.reason) == ("missing_data", "Missing data: corpus is not on this machine.")


@pytest.mark.parametrize(
    "patch", [PATCH, PATCH.replace("a/", "").replace("b/", "").strip(), PATCH.replace("-1", "-1,3")]
)
def test_a_patch_changes_only_the_private_copy(lab, patch):
    lab.ship({"run.sh": "echo old\n"})
    (attempt,) = lab.run_plan(plan_of(experiment("sh run.sh"), patch=patch))
    assert lab.stdout(attempt) == "new\n"
    assert (lab.code / "run.sh").read_text() == "echo old\n"


@pytest.mark.parametrize(
    "patch",
    [
        PATCH.replace("-echo old", "-echo other"),
        "not a diff",
        "--- /dev/null\n+++ b/../../escaped\n@@ -0,0 +1 @@\n+x\n",
    ],
)
def test_a_patch_that_does_not_apply_is_a_clear_failure(lab, patch):
    lab.ship({"run.sh": "echo old\n"})
    (attempt,) = lab.run_plan(plan_of(experiment("sh run.sh"), patch=patch))
    assert attempt.status == "setup_failed"
    assert attempt.reason.startswith("The patch does not apply")
    assert not list(lab.root.rglob("escaped"))


def test_failed_set_up_gives_every_experiment_its_log(lab, monkeypatch):
    (lab.root / "setup.log").write_text("No such version.")
    failed = evolve(
        bare_environment(lab.code, None, executor=lab.executor), failure="It broke.", log=lab.root / "setup.log"
    )
    monkeypatch.setattr(_stage, "prepare_environment", lambda *_, **__: failed)
    attempts = lab.run_plan(plan_of(experiment("true", seeds=(1, 2))))
    assert [(attempt.status, attempt.reason) for attempt in attempts] == [("setup_failed", "It broke.")] * 2
    assert lab.blobs.path(attempts[1].evidence[0].sha256).read_text() == "No such version."


def test_a_daemon_that_is_gone_is_a_broken_sandbox(tmp_path):
    attempt = Lab(tmp_path, DockerExecutor(host=f"unix://{tmp_path}/gone.sock")).run("true")
    assert attempt.status == "sandbox_error"
    assert "does not answer" in attempt.reason
    assert str(tmp_path / "study") not in attempt.reason


def test_a_broken_sandbox_is_tried_again_on_resume(lab, monkeypatch):
    def refuse(task, monitor):
        raise SandboxError("No namespaces.")

    with monkeypatch.context() as patch:
        patch.setattr(lab.executor, "run", refuse)
        assert lab.run("true").reason == "The sandbox is broken: No namespaces."
    assert lab.run("true").status == "completed"


def test_events_stay_small_however_much_is_printed(lab):
    attempt = lab.run("seq 3000000")
    assert attempt.evidence[0].size > 20_000_000
    assert max(map(len, lab.said("output"))) <= 2000
    assert lab.said("output")[-1].endswith("3000000")


def test_a_constant_is_set_in_the_copy_and_is_no_change_of_code(lab):
    lab.ship({"run.py": "K = 2\nprint(K)\n"})
    attempt = lab.run("python run.py", sweep=(Constant(file="run.py", name="K", value="5"),))
    assert (lab.stdout(attempt), attempt.code_changed) == ("5\n", ())
    assert lab.stdout(lab.run("python run.py")) == "2\n"


@pytest.mark.parametrize(("repair", "printed", "count"), [("mkdir out", "1\n2\n", 1), ("false", "1\n", 0)])
def test_a_failure_is_repaired_in_a_clean_copy_unless_that_makes_it_worse(lab, monkeypatch, repair, printed, count):
    def next_try(last, log, monitor):
        repairs = (Repair(kind="folder", message="Made out."),)
        return None if last.repairs else evolve(last, commands=(repair, *last.commands), repairs=repairs)

    monkeypatch.setattr(_study_run, "next_try", next_try)
    commands = ("mkdir once; echo 1", "touch out/x", "echo 2")
    attempt = lab.run(*commands)
    assert (lab.stdout(attempt), len(attempt.repairs)) == (printed, count)
    assert lab.run(*commands) == attempt
