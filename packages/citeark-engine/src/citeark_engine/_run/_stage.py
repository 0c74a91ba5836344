"""The stage as a whole: clear up after an earlier worker, make the environment, and run what is left to run."""

import hashlib
import itertools
import os
import time
from collections.abc import Collection, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

from attrs import define, evolve

from citeark_cap.content import Attempt, AttemptStatus, Environment, Evidence, Plan, Resources
from citeark_engine._environment import prepare_environment
from citeark_engine._errors import SandboxError, StudyStoppedError, is_disk_full
from citeark_engine._io.blobs import BlobStore
from citeark_engine._io.files import remove_tree
from citeark_engine._io.patches import apply_patch
from citeark_engine._monitor import Monitor
from citeark_engine._required import needed_by
from citeark_engine._run._attempt import Runner
from citeark_engine._run._ending import Materials
from citeark_engine._run._evidence import Collector
from citeark_engine._run._jobs import jobs_of
from citeark_engine._run._privacy import Scrubber
from citeark_engine._run._randomness import DEFAULT_REPEAT_SECONDS
from citeark_engine._run._records import attempt_id
from citeark_engine._run._recovery import Underway, close_abandoned, find_underway
from citeark_engine._run._schedule import run_in_order
from citeark_engine._run._study_run import StudyRun
from citeark_engine._run._working_copy import tree_of
from citeark_engine.executors import DockerExecutor, Executor, HasCapacity, HasQueue, HiresMachines, Mount
from citeark_engine.executors._limits import this_machine

_MOST_DATA_FILES = 2000
_LOOK_SECONDS = 0.1


class _NothingCanRunError(Exception):
    def __init__(
        self,
        status: AttemptStatus,
        reason: str,
        environment: Environment | None = None,
        evidence: tuple[Evidence, ...] = (),
    ) -> None:
        self.evidence = evidence
        self.status = status
        self.reason = reason
        self.environment = environment


def run_experiments(
    plan: Plan,
    *,
    code: Path,
    data: Mapping[str, Path],
    folder: Path,
    blobs: BlobStore,
    executor: Executor,
    cache_dir: Path,
    study_id: str,
    monitor: Monitor,
    hidden: Sequence[Path] = (),
    only: Collection[str] | None = None,
) -> tuple[Attempt, ...]:
    """The last attempt of each needed step, and of each experiment's seeds and repeats, in the plan's order.

    `code` and `data` are never written. What is finished in `folder` is checked and not run again. Whatever goes wrong
    with the code, its set-up or the sandbox is an attempt's status. A cancel or a full disk raises `StudyStoppedError`.
    The ids of all tasks begin with `study_id`. No sandbox sees `hidden`, nor what lies beside `folder`.
    With `only`, other experiments that are not finished yet are skipped, unless one of these requires them.
    """
    return _Stage(plan, code, data, folder, blobs, executor, cache_dir, study_id, hidden, only).run(monitor)


def attempts_as_they_finish(
    plan: Plan,
    *,
    code: Path,
    data: Mapping[str, Path],
    folder: Path,
    blobs: BlobStore,
    executor: Executor,
    cache_dir: Path,
    study_id: str,
    monitor: Monitor,
    hidden: Sequence[Path] = (),
    only: Collection[str] | None = None,
) -> Generator[tuple[Attempt, ...], None, None]:
    """As `run_experiments`, but gives what is finished so far: when that grows, and else once a second.

    The work goes on meanwhile. The last value is the whole, and closing the generator cancels what is left.
    """
    monitor.raise_if_cancelled()
    stage = _Stage(plan, code, data, folder, blobs, executor, cache_dir, study_id, hidden, only)
    inner = Monitor(sink=monitor.sink)
    with ThreadPoolExecutor(1, thread_name_prefix="citeark-stage") as pool:
        running = pool.submit(stage.run, inner)
        try:
            count, told = 0, time.monotonic()
            while wait([running], _LOOK_SECONDS).not_done:
                monitor.raise_if_cancelled()
                if len(so_far := stage.study.attempts()) != count or time.monotonic() - told >= 1:
                    yield so_far
                    count, told = len(so_far), time.monotonic()
        finally:
            inner.cancel.set()
    yield running.result()


def task_prefix(study_id: str, folder: Path) -> str:
    """It names the folder too, so that a copy of a study does not end the tasks of its original."""
    return f"{study_id}/{hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:8]}/"


@define(slots=False)
class _Stage:
    _plan: Plan
    _code: Path
    _data: Mapping[str, Path]
    _folder: Path
    _blobs: BlobStore
    _executor: Executor
    _cache_dir: Path
    _study_id: str
    _also_hidden: Sequence[Path]
    _only: Collection[str] | None

    def __attrs_post_init__(self) -> None:
        self._code, self._folder, self._cache_dir = (
            path.absolute() for path in (self._code, self._folder, self._cache_dir)
        )
        self._task_prefix = task_prefix(self._study_id, self._folder)
        self._hidden = tuple(dict.fromkeys((self._folder.parent, *self._also_hidden, self._cache_dir, self._code)))
        self._jobs = jobs_of(self._plan)
        self._scrubber = self._make_scrubber()
        is_paid_for = isinstance(self._executor, HiresMachines | HasQueue)
        self.study = StudyRun(
            self._jobs,
            self._folder,
            only=None if self._only is None else needed_by(self._plan, self._only),
            repeat_seconds=0 if is_paid_for else DEFAULT_REPEAT_SECONDS,
        )

    def run(self, monitor: Monitor) -> tuple[Attempt, ...]:
        monitor.raise_if_cancelled()
        try:
            return self._run(self.study, monitor)
        except OSError as error:
            if is_disk_full(error):
                raise StudyStoppedError(
                    f"The disk that holds {self._folder} is full. Make room, then resume."
                ) from error
            raise

    def _run(self, study: StudyRun, monitor: Monitor) -> tuple[Attempt, ...]:
        bare = Environment(isolation=self._executor.isolation)
        self._folder.mkdir(parents=True, exist_ok=True)
        was_interrupted = (self._folder / "running").exists()
        study.take_up_finished(self._blobs, monitor)
        if was_interrupted:
            self._clear_up(monitor, but=study.take_up_underway(self._still_queued()))
        study.skip_the_hopeless(bare, monitor)
        if not study.unfinished():
            return study.attempts()
        (self._folder / "running").touch()
        try:
            runner = self._runner(monitor)
            capacity = self._capacity()
        except (SandboxError, _NothingCanRunError) as error:
            if isinstance(error, SandboxError):
                error = _NothingCanRunError("sandbox_error", f"The sandbox is broken: {error}")
            reason = self._scrubber.text(error.reason)
            for job in study.unfinished():
                study.close(job, error.environment or bare, error.status, reason, monitor, evidence=error.evidence)
        else:
            run, in_queue = partial(study.run, runner), isinstance(self._executor, HasQueue)
            jobs, more = study.unfinished(), study.repeats_due
            run_in_order(jobs, study.needs, capacity, run, monitor, study.retry_alone, in_queue=in_queue, more=more)
        remove_tree(self._folder / "copies")
        if all(attempt.status != "sandbox_error" for attempt in study.attempts()):
            if was_interrupted:  # A daemon may have finished making a container for the killed worker only later.
                self._clear_up(monitor)
            (self._folder / "running").unlink()
        return study.attempts()

    def _capacity(self) -> Resources:
        if isinstance(self._executor, HasQueue):
            return Resources(cpus=self._executor.most_jobs)
        return self._executor.capacity() if isinstance(self._executor, HasCapacity) else this_machine()

    def _task_id(self, underway: Underway) -> str:
        return self._task_prefix + attempt_id(underway.folder)

    def _still_queued(self) -> list[Underway]:
        """The attempts whose jobs have gone on, or ended, without a worker."""
        if not isinstance(queue := self._executor, HasQueue):
            return []
        try:
            return [each for each in find_underway(self._folder) if queue.can_rejoin(self._task_id(each), each.copy)]
        except SandboxError as error:
            raise StudyStoppedError(f"Cannot look for this study's earlier jobs: {error} Then resume.") from error

    def _clear_up(self, monitor: Monitor, *, but: Sequence[Underway] = ()) -> None:
        try:
            if isinstance(self._executor, HasQueue):
                ended = self._executor.release(self._task_prefix, but=[self._task_id(each) for each in but])
            else:
                ended = self._executor.release(self._task_prefix)
        except SandboxError as error:
            raise StudyStoppedError(f"Cannot look for this study's earlier tasks: {error} Then resume.") from error
        for task_id in ended:
            name = task_id.removeprefix(self._task_prefix)
            monitor.emit("warning", f"Ended {name}, which an earlier worker had left behind.", task=task_id)
        close_abandoned(self._folder, monitor, but=[each.folder for each in but])
        for copy in {*self._folder.glob("copies/*")} - {each.copy.parent for each in but}:
            remove_tree(copy)

    def _runner(self, monitor: Monitor) -> Runner:
        mounts = self._data_mounts()
        code = self._code
        if self._plan.patch:
            code = self._folder / "patched"
            if failure := apply_patch(self._code, self._plan.patch, code):
                raise _NothingCanRunError("setup_failed", failure)
        prepared = prepare_environment(
            code,
            self._plan,
            executor=self._executor,
            folder=self._folder / "environment",
            task_prefix=f"{self._task_prefix}setup",
            cache_dir=self._cache_dir,
            hidden=self._hidden,
            monitor=monitor,
        )
        environment = evolve(prepared.record, steps=tuple(map(self._scrubber.text, prepared.record.steps)))
        collector = Collector(self._blobs, self._scrubber)
        if prepared.failure:
            logs = (collector.setup_log(prepared.log),) if prepared.log and prepared.log.is_file() else ()
            advice = self._executor.advice_on_setup() if isinstance(self._executor, DockerExecutor) else None
            raise _NothingCanRunError(
                "setup_failed", " ".join(filter(None, [prepared.failure, advice])), environment, logs
            )
        original = tree_of(code, shipped=True)
        materials = Materials(
            collector=collector,
            shipped=original if prepared.workspace == code else tree_of(prepared.workspace, shipped=True),
            original=original,
            datasets=tuple(name for mount in mounts for name in _names_in(mount)),
            has_restricted_data=any(dataset.restricted for dataset in self._plan.data),
            all_measured=frozenset(name for job in self._jobs for name in job.measured),
        )
        return Runner(
            executor=self._executor,
            folder=self._folder,
            task_prefix=self._task_prefix,
            materials=materials,
            prepared=prepared,
            data=tuple(mounts),
            hidden=self._hidden,
        )

    def _data_mounts(self) -> list[Mount]:
        for dataset in self._plan.data:
            if dataset.name not in self._data or not self._data[dataset.name].exists():
                raise _NothingCanRunError("missing_data", f"Missing data: {dataset.name} is not on this machine.")
        return [Mount(source=self._data[dataset.name], target=dataset.path) for dataset in self._plan.data]

    def _make_scrubber(self) -> Scrubber:
        paths = {Path.home(): "~", self._folder.parent: "[work-dir]", self._code: "[code]", self._cache_dir: "[cache]"}
        paths |= dict.fromkeys(self._data.values(), "[data]")
        is_sandboxed = self._executor.isolation in ("docker", "bubblewrap")
        return Scrubber(
            paths=paths,
            hides_names=not is_sandboxed,
            spared_text="" if is_sandboxed else repr((self._plan.inventory.measurements, self._plan.targets)),
        )


def _names_in(mount: Mount) -> list[str]:
    if not mount.source.is_dir():
        return [mount.target]
    files = (path for path in itertools.islice(mount.source.rglob("*"), _MOST_DATA_FILES) if path.is_file())
    return [f"{mount.target}/{path.relative_to(mount.source).as_posix()}" for path in files]
