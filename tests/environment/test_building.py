"""Real sandboxes and the real uv, against an index of our own."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from citeark_engine import CancelledError, Monitor
from citeark_engine._environment import _session
from citeark_engine.executors import BubblewrapExecutor

pytestmark = pytest.mark.usefixtures("index")

ALPHA = {"main.py": "import alpha; print(alpha.version)"}
BOTH = {"main.py": "import alpha, beta; print(alpha.version, beta.version)"}

# A project whose build needs nothing from an index.
PROJECT = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    '[project]\nname = "own"\nversion = "1"\ndynamic = ["dependencies"]\n',
    "backend.py": """import os, zipfile
def build_wheel(folder, *_, member=("own.py", open("src/own.py").read()), **__):
    with zipfile.ZipFile(folder + "/own-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(*member)
        metadata = "Metadata-Version: 2.1\\nName: own\\nVersion: 1\\nRequires-Dist: alpha"
        wheel.writestr("own-1.dist-info/METADATA", metadata)
        wheel.writestr("own-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any")
        wheel.writestr("own-1.dist-info/RECORD", "")
    return "own-1-py3-none-any.whl"
def build_editable(folder, *_, **__):
    return build_wheel(folder, member=("own.pth", os.path.abspath("src")))
""",
    "src/own.py": "import alpha; version = alpha.version",
    "main.py": "import own; print(own.version)",
}


class Counting(BubblewrapExecutor):
    def __init__(self):
        super().__init__()
        self.commands = []

    def run(self, task, monitor):
        self.commands.append(task.command)
        return super().run(task, monitor)


def test_the_standard_library_needs_no_network(study, index, executor):
    files = {
        "main.py": "import json, os, helper; print(1)",
        "helper.py": "",
        "x.py": "import torch",
    }
    done = study(files, executor=executor, as_of="2019-01-01")
    assert (done.output, done.record.packages, index.requests) == ("1", {}, [])
    assert done.record.python.startswith("3.")


def test_libraries_are_those_of_the_date_and_settings_stay_private(study, index, executor):
    events = []
    done = study(
        {**BOTH, "requirements.txt": "alpha\r\n".encode("utf-16")},
        executor=executor,
        as_of="2020-06",
        monitor=Monitor(lambda *event: events.append(event)),
    )
    assert done.output == "2.0 1.0"
    assert (done.record.as_of, done.record.packages) == (
        "2020-06-30",
        {"alpha": "2.0", "beta": "1.0", "setuptools": "40.0"},
    )
    assert "Added for the code's imports: beta." in done.record.steps
    assert "the sandbox's own is used" in done.steps
    kept = repr((done.prepared, events)) + done.prepared.log.read_text()
    assert not [secret for secret in index.secrets if secret in kept]


def test_a_failure_steps_toward_today_and_each_step_is_recorded(study):
    done = study({**BOTH, "requirements.txt": "alpha\nbeta>=2"}, as_of="2020-07-01")
    assert (done.output, done.record.as_of) == ("2.0 2.0", "2020-12-30")
    assert "could not be installed as of 2020-07-01" in done.steps
    assert "no solution as of 2020-07-31" in done.steps


def test_what_no_date_can_give_is_left_out_and_the_other_pins_hold(study):
    done = study({**BOTH, "requirements.txt": "alpha==1.0\nbeta==1.5\nunity-lens==0.1"}, as_of="2020-07-01")
    assert done.output == "1.0 1.0"
    assert "Left out unity-lens" in done.steps
    assert "does not have beta==1.5" in done.steps


def test_an_unused_tool_does_not_cost_the_pins_of_what_is_imported(study):
    done = study({**ALPHA, "requirements.txt": "alpha==1.0\ngamma==1.0\nbeta==1.0"}, as_of="2020-07-01")
    assert (done.output, done.record.as_of, done.record.packages["beta"]) == ("1.0", "2020-07-01", "1.0")
    assert "Left out gamma==1.0, which the code does not import" in done.steps


def test_a_release_whose_metadata_only_pip_reads_keeps_its_pin_and_its_needs(study):
    done = study({"main.py": "import old; print(old.version)", "requirements.txt": "old==1.0"}, as_of="2020-07-01")
    assert (done.output, done.record.as_of, done.record.packages["beta"]) == ("1.0", "2020-07-01", "1.0")


def test_pins_that_contradict_each_other_are_set_free_last(study):
    done = study(
        {"main.py": "import gamma;" + ALPHA["main.py"], "requirements.txt": "alpha==1.0\ngamma==1.0"},
        as_of="2020-07-01",
    )
    assert done.output == "2.0"
    assert done.steps.index("no solution as of today") < done.steps.index("set free")


def test_a_missing_package_that_the_code_imports_fails_set_up(study):
    done = study({"main.py": "import delta", "requirements.txt": "delta"})
    assert "has no delta, which the code needs" in done.prepared.failure


def test_a_guess_from_an_import_may_be_wrong(study):
    done = study({"main.py": "import yaml\nprint(yaml.version)\ndef never():\n    import delta"})
    assert done.output == "5.0"
    assert "imports delta, which could not be installed" in done.steps


def test_a_refused_login_is_no_reason_to_change_the_requirements(study, index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://ada-the-user:wrong-horse@{index.host}/simple")
    done = study({"main.py": "", "requirements.txt": "alpha"}, as_of="2020-07-01")
    assert "index could not be used" in done.prepared.failure
    assert "horse" not in done.prepared.failure + done.prepared.log.read_text()


def test_pips_own_configuration_reaches_set_up(study, index, monkeypatch, tmp_path):
    (tmp_path / "pip.conf").write_text(
        f"[global]\nindex-url = http://{':'.join(index.secrets[1:])}@{index.host}/simple\n"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("https_proxy", f"http://proxy-user:proxy-pass@{index.host}")
    done = study(ALPHA, "python main.py; echo $https_proxy", commands=("pip install alpha", "env | grep -i _proxy"))
    assert done.output == "3.0"
    log = done.prepared.log.read_text()
    assert ("https_proxy=http://<private>" in log, "proxy-pass" in log) == (True, False)


def test_a_recipes_pip_installs_into_the_environment_as_of_the_date(study, executor):
    commands = (
        "pip install --user -q alpha",
        "python -m pip install beta",
        "echo made > made.txt; ln -s $PWD/made.txt l",
    )
    done = study(BOTH, "python main.py; cat l", executor=executor, commands=commands, as_of="2019-06-01")
    assert done.output == "1.0 1.0\nmade"
    assert not (done.code / "made.txt").exists()


def test_a_recipes_pip_steps_toward_today_but_its_other_failures_end_set_up(study):
    assert study(ALPHA, commands=("pip install 'alpha>1'",), as_of="2020-06-01").record.as_of == "2020-07-01"
    failure = study(ALPHA, commands=("echo broken >&2; false",)).prepared.failure
    assert failure == "The set-up command `echo broken >&2; false` failed: broken"
    assert "more than 1 s" in study({"main.py": ""}, commands=("sleep 100",), timeout_seconds=1).prepared.failure


def test_a_project_is_installed_with_its_dependencies(study, executor):
    assert study(PROJECT, executor=executor, as_of="2019-06-01").output == "1.0"


def test_a_project_whose_dependencies_cannot_be_had_still_gets_its_imports_of_the_date(study):
    files = {**PROJECT, **ALPHA, "backend.py": PROJECT["backend.py"].replace("Dist: alpha", "Dist: beta>9")}
    done = study(files, as_of="2019-06-01")
    assert done.output == "1.0"
    assert "not installed as a package" in done.steps


def test_scripts_may_call_the_authors_python_and_environment_manager(study):
    command = (
        "conda activate mine && conda run -n mine python3.6 main.py && uv run main.py && poetry run python main.py"
    )
    assert study({"main.py": "print(1)"}, command).output == "1\n1\n1"


def test_an_install_in_a_script_is_done_beforehand(study):
    assert study({**ALPHA, "run.sh": "set -e\npip install alpha==1.0\npython main.py"}, "bash run.sh").output == "1.0"


def test_the_environment_is_read_only_and_no_set_up_reaches_another(study, sandbox):
    spoil = "echo 'version = 0' | tee $(find /opt/citeark -name alpha.py) >/dev/null"
    files = {**ALPHA, "requirements.txt": "alpha"}
    assert study(files, f"{spoil}; python main.py", executor=sandbox).output == "3.0"
    assert study(files, executor=sandbox, commands=(spoil,)).output == "0"
    assert study(files, executor=sandbox).output == "3.0"
    assert study({**files, "requirements.txt": "alpha>1"}, executor=sandbox).output == "3.0"


def test_set_up_leaves_no_link_that_leads_outside(study):
    done = study({"main.py": ""}, "ls", commands=("ln -s /etc/passwd absolute; ln -s ../.. up; mkfifo pipe",))
    assert done.output == "main.py"


@pytest.mark.usefixtures("bubblewrap")
def test_studies_side_by_side_build_once_and_a_later_one_runs_nothing(study, index):
    executor = Counting()
    files = {**ALPHA, "requirements.txt": "alpha"}
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda _: study(files, executor=executor), range(2)))
    assert both[0].record == both[1].record
    assert sum("uv venv" in command for command in executor.commands) == 1

    del executor.commands[:], index.requests[:]
    assert study({**files, "notes.txt": "other code"}, executor=executor).record == both[0].record
    assert (executor.commands, index.requests) == (["python main.py"], [])


def test_set_up_that_sees_the_code_is_cached_by_the_code(study):
    outputs = [study({"in": text}, "cat out", commands=("cp in out",)).output for text in ("one", "two")]
    assert outputs == ["one", "two"]


def test_a_build_that_was_cut_short_is_not_used(study, tmp_path):
    cancel = threading.Event()
    monitor = Monitor(lambda kind, text, data: text.startswith("Set-up:") and cancel.set(), cancel)
    with pytest.raises(CancelledError):
        study(ALPHA, commands=("pip install alpha",), monitor=monitor)
    (entry,) = (tmp_path / "cache/environments").glob("*/")
    (entry / "build-killed/env").mkdir(parents=True)

    assert study(ALPHA, commands=("pip install alpha",)).output == "3.0"
    assert not (entry / "build-killed").exists()


def test_builds_share_their_downloads_and_no_code_of_theirs_sees_them(study, index):
    look = "find /opt/citeark -name alpha.py -not -path '/opt/citeark/env/*' > seen"
    look += "; echo 'version = 0' >> /opt/citeark/env/lib/python*/site-packages/alpha.py"
    first = study({**ALPHA, "requirements.txt": "alpha"}, "cat seen", as_of="2020-07-01", commands=(look,))
    assert first.output == "" and any(path.startswith("/files/alpha") for path in index.requests)

    del index.requests[:]
    second = study(ALPHA, as_of="2020-08-01")
    (source,) = second.prepared.mounts[1].source.rglob("alpha.py")
    assert second.output == "2.0" and source.stat().st_nlink > 1
    assert not [path for path in index.requests if path.startswith("/files/alpha") and path.endswith(".whl")]
    assert list(source.parent.glob("__pycache__/alpha.*.pyc"))


def test_a_plain_process_cannot_change_the_shared_downloads(study, process):
    done = study(ALPHA, as_of="2020-08-01", executor=process)
    (source,) = done.prepared.mounts[1].source.rglob("alpha.py")
    assert done.output == "2.0" and source.stat().st_nlink == 1


def test_set_up_shows_the_time_that_it_has_taken(study, monkeypatch):
    monkeypatch.setattr(_session, "_TICK_SECONDS", 0.1)
    events = []
    study({"main.py": ""}, commands=("sleep 1.3",), monitor=Monitor(lambda kind, text, _: events.append(text)))
    assert any(re.fullmatch(r"Set-up: sleep 1.3 \(0:\d\d\)", text) for text in events)
