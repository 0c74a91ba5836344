"""Which attempts are read, and the reason that each number without a verdict is given."""

import pytest
from attrs import evolve

import citeark_cap
from citeark_cap.content import Environment, Experiment, Repair, Reproduction, Setup, Target
from citeark_cap.signing import KeySigner
from citeark_engine._assess import assess_numbers
from citeark_engine._io.blobs import BlobStore
from tests.support.binding import attempt, plan_for, sentence

PAPER = sentence("It has an accuracy of «75.0%».", quantity="proportion")
TARGET = Target(measurement="text0", experiment="main", key="accuracy")
TWO = tuple(Experiment(id=name, commands=(name,), binds_by_name=True) for name in ("train", "test"))


@pytest.fixture
def result_of(tmp_path):
    """Grades runs, given as an output and an attempt's fields, and has the verifier derive the result again."""

    def grade(plan, *runs):
        blobs = BlobStore(tmp_path / "blobs")
        attempts = tuple(attempt(blobs, output, id=f"a{i}", **fields) for i, (output, fields) in enumerate(runs))
        results = assess_numbers(plan, attempts, blobs=blobs, code=None)
        content = Reproduction(plan=plan, attempts=attempts, results=results)
        citeark_cap.write(content, tmp_path / "r.cap", signer=KeySigner(), blob_path=blobs.path)
        assert citeark_cap.read(tmp_path / "r.cap").reproduction.results == results
        (tmp_path / "r.cap").unlink()
        return results[0]

    return grade


@pytest.mark.parametrize(
    "output",
    [
        "é\n\x1b[1maccuracy\x1b[0m: \x1b[32m75.0\x1b[0m%\r\n",
        "\ufeffaccuracy: 0,750\r\n".encode("utf-16-le"),
        b'\xff\xc3 \n{"accuracy": "0.75"}',
        "| 😀 | Accuracy (%) |\n|-|-|\n| | 75.0 |".encode("utf-16"),
    ],
)
def test_the_verifier_reads_the_same_number_from_the_bytes(result_of, output):
    assert result_of(plan_for(PAPER, [TARGET]), (output, {})).verdict == "matches"


def test_a_percent_sign_counts_behind_a_colour_code(result_of):
    assert result_of(plan_for(PAPER), ("accuracy: \x1b[1m0.75\x1b[0m%", {})).observed == "0.75"


def test_a_number_that_nothing_targets_has_the_plan_s_reason(result_of):
    plan = plan_for(PAPER, experiments=(), untargeted={"text0": "Its experiment was not chosen."})
    assert result_of(plan).reason == "Its experiment was not chosen."
    assert result_of(plan_for(PAPER, experiments=())).reason == "No experiment measures it."


@pytest.mark.parametrize("targets", [[TARGET], []])
def test_a_failed_run_gives_its_reason(result_of, targets):
    result = result_of(plan_for(PAPER, targets), ("loading", {"status": "failed", "reason": "KeyError: 'x'"}))
    assert result.reason == "The experiment main did not complete (failed): KeyError: 'x'"


def test_a_file_that_was_not_written(result_of):
    plan = plan_for(PAPER, [Target(measurement="text0", experiment="main", file="out.json", key="accuracy")])
    assert result_of(plan, ("accuracy: 0.75", {})).reason == "The run did not write out.json."


@pytest.mark.parametrize("targets", [[TARGET], []])
def test_a_value_written_before_a_time_out_may_match_and_not_differ(result_of, targets):
    ending = {"status": "timed_out", "reason": "15 minutes"}
    results = [result_of(plan_for(PAPER, targets), (f"accuracy: {value}\n", ending)) for value in ("0.750", "0.500")]
    assert [result.verdict for result in results] == ["matches", "not_measured"]


def test_a_run_that_could_not_be_watched_does_not_differ(result_of):
    unwatched = {"limits_not_held": ("watch",)}
    assert result_of(plan_for(PAPER), ("accuracy: 0.500", {})).verdict == "differs"
    assert result_of(plan_for(PAPER), ("accuracy: 0.500", unwatched)).reason_code == "unwatched"
    assert result_of(plan_for(PAPER), ("accuracy: 0.750", unwatched)).verdict == "matches"


@pytest.mark.parametrize(("kind", "code"), [("folder", None), ("session", "guessed_session")])
def test_a_run_in_a_guessed_session_may_match_and_not_differ(result_of, kind, code):
    repaired = {"repairs": (Repair(kind=kind, message="Ran load.R first."),)}
    assert result_of(plan_for(PAPER), ("accuracy: 0.500", repaired)).reason_code == code
    assert result_of(plan_for(PAPER), ("accuracy: 0.750", repaired)).verdict == "matches"


@pytest.mark.parametrize(("as_of", "code"), [("2021-06-01", None), ("2024-01-01", "later_libraries")])
def test_a_run_with_much_later_libraries_does_not_differ(tmp_path, as_of, code):
    blobs = BlobStore(tmp_path)
    ran = evolve(attempt(blobs, "accuracy: 0.500"), environment=Environment(isolation="none", as_of=as_of))
    (result,) = assess_numbers(plan_for(PAPER, setup=Setup(as_of="2020-01-01")), [ran], blobs=blobs, code=None)
    assert (result.verdict, result.reason_code) == ("not_measured" if code else "differs", code)


def test_an_interrupted_attempt_gives_way_to_the_completed_one(result_of):
    plan = plan_for(PAPER, [TARGET])
    stopped = ("accuracy: 0.1", {"status": "cancelled", "reason": "stopped"})
    assert result_of(plan, stopped, ("accuracy: 0.75", {})).verdict == "matches"
    assert not result_of(plan, stopped, ("nothing", {})).samples


def seeded(*outputs):
    return [({f"out{seed}.txt": output}, {"seed": seed}) for seed, output in enumerate(outputs)]


SEEDS = plan_for(
    PAPER,
    [Target(measurement="text0", experiment="main", key="accuracy", file="out{seed}.txt")],
    experiment={"seeds": (0, 1, 2)},
)


def test_seeds_give_a_mean_and_a_spread(result_of):
    result = result_of(SEEDS, *seeded("accuracy: 0.749", "accuracy: 0.750", "accuracy: 0.751"))
    assert (result.verdict, float(result.observed), float(result.observed_spread)) == ("matches", 75, 0.1)


def test_a_seed_without_the_number_is_named(result_of):
    result = result_of(SEEDS, *seeded("accuracy: 0.75", "loss: 1", "accuracy: 0.75"))
    assert result.verdict == "not_measured"
    assert result.reason.startswith("Only 2 of the 3 planned runs gave this number. Seed 1: Nothing in out1.txt")


def test_a_seed_that_crashed_is_named(result_of):
    crashed = ("", {"seed": 2, "status": "out_of_memory", "reason": "2 GB were not enough"})
    result = result_of(SEEDS, *seeded("accuracy: 0.75", "accuracy: 0.75"), crashed)
    assert result.reason.endswith("Seed 2 did not complete (out of memory): 2 GB were not enough")


def test_repeats_are_each_read(result_of):
    plan = plan_for(PAPER, experiment={"repeats": 2})
    assert len(result_of(plan, ("accuracy: 0.749", {}), ("accuracy: 0.751", {"repeat": 2})).samples) == 2


def test_two_experiments_that_disagree_on_a_name_are_ambiguous(result_of):
    plan = plan_for(PAPER, experiments=TWO)
    test = ("accuracy: 0.75", {"experiment": "test"})
    assert result_of(plan, ("accuracy: 0.9", {"experiment": "train"}), test).reason_code == "unconfirmed"
    assert result_of(plan, ("accuracy: 0.75", {"experiment": "train"}), test).verdict == "matches"
    assert result_of(plan, ("loss: 0.9", {"experiment": "train"}), test).experiment == "test"
    assert result_of(plan, ("acc: 0.1\nacc: 0.9", {"experiment": "train"}), test).verdict == "not_measured"


def test_among_several_experiments_the_one_that_failed_is_named(result_of):
    failed = ("", {"experiment": "test", "status": "failed", "reason": "ImportError"})
    result = result_of(plan_for(PAPER, experiments=TWO), ("loss: 1", {"experiment": "train"}), failed)
    assert 'Nothing in the output is named "accuracy"' in result.reason
    assert "test did not complete (failed): ImportError" in result.reason


@pytest.mark.parametrize("printed", ["accuracy: 0.2", "accuracy: 0.2\naccuracy: 0.3"])
def test_a_trial_run_neither_refutes_nor_gets_in_the_way_of_the_full_one(result_of, printed):
    trial = Experiment(id="trial", commands=("run --debug",), binds_by_name=True, reduced="a trial")
    plan, tried = plan_for(PAPER, experiments=(trial, TWO[1])), (printed, {"experiment": "trial"})
    assert result_of(plan, tried, ("done", {"experiment": "test"})).verdict == "not_measured"
    assert result_of(plan, tried, ("accuracy: 0.75", {"experiment": "test"})).verdict == "matches"


@pytest.mark.parametrize(
    ("observed", "spread_kind", "outcome"),
    [
        ("0.78", None, "runs_vary"),
        ("0.80", None, "differs"),
        ("0.78", "subjects", "differs"),
        ("0.78", "runs", "close"),
    ],
)
def test_random_code_does_not_differ_within_a_spread_that_may_be_over_runs(result_of, observed, spread_kind, outcome):
    paper = [evolve(PAPER[0], spread="2.0", spread_kind=spread_kind)]
    result = result_of(plan_for(paper, [TARGET]), (f"accuracy: {observed}0000", {"randomness": "seeded"}))
    assert (result.reason_code or result.verdict) == outcome


def test_a_guess_holds_for_the_experiments_that_require_its_run(result_of):
    plan = evolve(plan_for(PAPER), experiments=(TWO[0], evolve(TWO[1], requires=("train",))))
    guessed = {"experiment": "train", "repairs": (Repair(kind="address", message="Took the shipped data."),)}
    later = ("accuracy: 0.500", {"experiment": "test"})
    assert result_of(plan, ("", {"experiment": "train"}), later).verdict == "differs"
    assert result_of(plan, ("", guessed), later).reason_code == "guessed_session"
