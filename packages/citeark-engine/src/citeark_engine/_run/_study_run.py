"""Decides for each job whether it is finished, skipped or attempted, and on what."""

import hashlib
import itertools
import queue
import signal
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from attrs import evolve

from citeark_cap.content import Attempt, AttemptStatus, Environment, Evidence
from citeark_engine._environment import Try, next_try
from citeark_engine._io.blobs import BlobStore
from citeark_engine._monitor import Monitor
from citeark_engine._run._attempt import Runner, unrun
from citeark_engine._run._evidence import LEFT_OUT, could_hold_results
from citeark_engine._run._following import read_tail
from citeark_engine._run._jobs import Job, requirements
from citeark_engine._run._records import INTERRUPTED, Record, attempt_folders, load_record, new_attempt_folder
from citeark_engine._run._recovery import Underway
from citeark_engine._run._repeats import Repeats
from citeark_engine._run._working_copy import WorkingCopy

_MAY_BE_REPAIRED = ("failed", "missing_data")
_LOG_BYTES = 16_000
_MOST_TRIES = 4
"""In one call, for a job whose machine keeps being taken away."""


class StudyRun:
    """Each job is handled by one thread, after those that it needs."""

    def __init__(self, jobs: list[Job], folder: Path, *, only: Collection[str] | None, repeat_seconds: int) -> None:
        """`only` names the steps and experiments that may still be run."""
        self._planned = jobs
        self._only = only
        self._lock = threading.Lock()
        self._folder = folder
        self._by_work: dict[str, list[Job]] = defaultdict(list)
        for job in jobs:
            self._by_work[job.work.id].append(job)
        self.needs = {job: requirements(job, self._by_work) for job in jobs}
        self._records: dict[Job, Record] = {}
        self._free_copies: queue.SimpleQueue[WorkingCopy] = queue.SimpleQueue()
        self._copy_numbers = itertools.count(1)
        self._underway: dict[Job, Underway] = {}
        self._ways: dict[tuple[str, tuple[str, ...]], Try] = {}
        self._repeats = Repeats(self.needs, self._records, repeat_seconds)

    def unfinished(self) -> list[Job]:
        """Those with the shortest time limit first."""
        jobs = [job for job in self.needs if job not in self._records]
        return sorted(jobs, key=lambda job: (job not in self._planned, job.work.timeout_seconds))

    def repeats_due(self) -> list[Job]:
        with self._lock:
            return self._repeats.next_jobs(self._is_wanted, self._was_run)

    def attempts(self) -> tuple[Attempt, ...]:
        """Of the steps and experiments whose planned jobs are all over."""
        with self._lock:
            open_work = {job.work.id for job in self._planned if job not in self._records}
            over = (job for job in self._planned if job.work.id not in open_work)
            return tuple(attempt for job in over for attempt in self._repeats.attempts(job))

    def take_up_finished(self, blobs: BlobStore, monitor: Monitor) -> None:
        """Accept the attempts of an earlier run that are still whole and still answer the same question."""
        looked_at: set[Job] = set()
        while ready := [job for job in self.unfinished() if job not in looked_at and not self._obstacle(job)]:
            needed = {other for others in self.needs.values() for other in others}
            for job in ready:
                looked_at.add(job)
                record = self._latest(job)
                if record is None or not record.is_final():
                    continue
                if record.has_its_evidence(blobs) and (job not in needed or record.has_its_files()):
                    self._records[job] = record
                    monitor.emit("info", f"{job.name} has already run.", experiment=job.work.id)
                else:
                    monitor.emit("warning", f"What attempt {record.attempt.id} saved is damaged, so it runs again.")
            self.repeats_due()

    def take_up_underway(self, found: Iterable[Underway]) -> list[Underway]:
        """Give those that still answer an open question. `run` will finish them, and not begin their jobs again."""
        jobs = (job for job in self.unfinished() if self._is_wanted(job) and not self._obstacle(job))
        wanted = {(self._job_folder(job), self._key(job)): job for job in jobs}
        self._underway = {job: each for each in found if (job := wanted.get((each.folder.parent, each.key)))}
        last_copy = max((int(each.copy.parent.name) for each in self._underway.values()), default=0)
        self._copy_numbers = itertools.count(last_copy + 1)
        return list(self._underway.values())

    def skip_the_hopeless(self, environment: Environment, monitor: Monitor) -> None:
        """Skip the jobs with no commands or a failed requirement, so that no environment is made for them alone."""
        for job in (job for job in self.unfinished() if not self._is_wanted(job)):
            if (record := self._latest(job)) and record.attempt.status in INTERRUPTED:
                self._records[job] = record
            else:
                self.close(job, environment, "skipped", "The study was finished without it.", monitor)
        while hopeless := [
            job for job in self.unfinished() if not job.commands or any(map(self._has_failed, self.needs[job]))
        ]:
            for job in hopeless:
                self.close(job, environment, "skipped", self._obstacle(job) or "", monitor)

    def close(
        self,
        job: Job,
        environment: Environment,
        status: AttemptStatus,
        reason: str,
        monitor: Monitor,
        *,
        evidence: tuple[Evidence, ...] = (),
    ) -> None:
        """Record that `job` cannot be run."""
        record = self._latest(job)
        before = record and (record.attempt.status, record.attempt.reason, record.attempt.evidence)
        if record is None or before != (status, reason, evidence):
            folder = new_attempt_folder(self._job_folder(job))
            attempt = evolve(unrun(job, folder, environment, status, reason), evidence=evidence)
            record = Record(folder=folder, key=self._key(job), attempt=attempt).save()
        self._finish(job, record, monitor)

    def run(self, runner: Runner, job: Job, threads: int | None, monitor: Monitor) -> None:
        if obstacle := self._obstacle(job):
            self.close(job, runner.environment, "skipped", obstacle, monitor)
            return
        underway = self._underway.pop(job, None)
        copy = WorkingCopy(underway.copy.parent, tracks=could_hold_results) if underway else self._take_copy()
        way = self._ways.get((job.work.id, job.commands)) or Try(runner.prepared, job.commands)
        failures: list[Record] = []
        while True:
            record = self._attempt(runner.trying(way), job, way.commands, copy, threads, monitor, underway)
            if record.attempt.status not in _MAY_BE_REPAIRED:
                break
            failures.append(record)
            if (repaired := next_try(way, _log_of(record), monitor)) is None:
                # A repair can make things worse, so the try that got furthest stands.
                record = evolve(max(reversed(failures), key=_progress), is_superseded=False).save()
                break
            for repair in (each for each in repaired.repairs if each not in way.repairs):
                monitor.emit("info", f"{job.name}: {repair.message}", experiment=job.work.id)
            way = self._ways[job.work.id, job.commands] = repaired
            underway = None
        if record.attempt.status != "sandbox_error":  # Else something may still be running in it.
            self._free_copies.put(copy)
        self._finish(job, record, monitor)

    def _attempt(
        self,
        runner: Runner,
        job: Job,
        commands: tuple[str, ...],
        copy: WorkingCopy,
        threads: int | None,
        monitor: Monitor,
        underway: Underway | None,
    ) -> Record:
        """Again while it is interrupted. A failure is saved as superseded, so that a resume goes on repairing it."""
        for _ in range(_MOST_TRIES):
            checkpoints = self._checkpoints(job)
            why = ", to see whether its numbers vary" if job.is_again else ""
            monitor.emit("info", f"Running {job.title}{why}.", experiment=job.work.id)
            record = runner.attempt(
                evolve(job, commands=commands),
                folder=underway.folder if underway else new_attempt_folder(self._job_folder(job)),
                key=self._key(job),
                copy=copy,
                sources=self._sources(job),
                checkpoints=checkpoints,
                threads=threads,
                monitor=monitor,
                underway=underway,
            )
            status = record.attempt.status
            is_spoilt = checkpoints is not None and _may_be_spoilt(job, record.attempt)
            is_superseded = is_spoilt or status in _MAY_BE_REPAIRED
            record = evolve(self._with_history(job, record), is_superseded=is_superseded).save()
            monitor.raise_if_cancelled()
            was_rejoined, underway = underway is not None, None
            if was_rejoined and status == "cancelled":  # Before this resume, which asks for it again.
                continue
            if not is_spoilt and status != "preempted":
                break
            again = "did not get through on its checkpoints, so it starts afresh" if is_spoilt else "was pre-empted"
            monitor.emit("warning", f"{job.name} {again}.", experiment=job.work.id)
        return record

    def retry_alone(self, job: Job, monitor: Monitor) -> bool:
        """Withdraw an attempt that may have lacked memory only because others ran beside it."""
        record = self._records[job]
        last = record.attempt.commands[-1].exit_status if record.attempt.commands else None
        was_killed = record.attempt.status == "failed" and last == 128 + signal.SIGKILL
        if not was_killed and (record.attempt.status != "out_of_memory" or job.work.resources.memory_mb):
            return False
        with self._lock:
            evolve(self._records.pop(job), is_superseded=True).save()
        monitor.emit(
            "warning", f"{job.name} shared the machine's memory, so it runs again alone.", experiment=job.work.id
        )
        return True

    def _finish(self, job: Job, record: Record, monitor: Monitor) -> None:
        self._records[job] = record
        attempt = record.attempt
        details = {"experiment": job.work.id, "attempt": attempt.id, "status": attempt.status}
        for note in (note for note in attempt.notes if note.startswith(LEFT_OUT)):
            monitor.emit("warning", f"{job.name}: {note}", experiment=job.work.id)
        if attempt.reason is None and attempt.trouble:
            monitor.emit("warning", f"{job.name} completed, but {attempt.trouble[0].message}", **details)
        elif attempt.reason is None:
            monitor.emit("info", f"{job.title} completed.", **details)
        else:
            cause = attempt.reason.partition(" The log ends:")[0]
            monitor.emit("warning", f"{job.name}: {cause}", **details)

    def _is_wanted(self, job: Job) -> bool:
        return self._only is None or job.work.id in self._only

    def _was_run(self, job: Job) -> bool:
        """On the same commands and code."""
        return any(record.digest == job.digest and record.is_final() for record in self._history(job))

    def _job_folder(self, job: Job) -> Path:
        return self._folder / "runs" / job.name

    def _key(self, job: Job) -> str:
        started_from = [self._records[other].attempt.id for other in self.needs[job] if other in self._records]
        return hashlib.sha256(" ".join([job.digest, *started_from]).encode()).hexdigest()

    def _history(self, job: Job) -> list[Record]:
        return [record for folder in attempt_folders(self._job_folder(job)) if (record := load_record(folder))]

    def _latest(self, job: Job) -> Record | None:
        key = self._key(job)
        records = [record for record in reversed(self._history(job)) if record.key == key]
        return next(filter(Record.is_final, records), records[0] if records else None)

    def _checkpoints(self, job: Job) -> Record | None:
        """Code that does not expect them would take a half-trained model for a finished one."""
        if not job.is_resumable:
            return None
        key = self._key(job)
        ran = [record for record in self._history(job) if record.key == key and record.files.is_dir()]
        return ran[-1] if ran and ran[-1].attempt.status in INTERRUPTED and ran[-1].sizes else None

    def _with_history(self, job: Job, record: Record) -> Record:
        """Only the last attempt is delivered, so it names the earlier ones: no try goes unmentioned."""
        earlier = [f"{other.attempt.id} ({other.attempt.status})" for other in self._history(job)]
        if not earlier:
            return record
        notes = (*record.attempt.notes, f"Earlier attempts: {', '.join(earlier)}.")
        return evolve(record, attempt=evolve(record.attempt, notes=notes))

    def _has_failed(self, job: Job) -> bool:
        return job in self._records and self._records[job].attempt.status != "completed"

    def _obstacle(self, job: Job) -> str | None:
        if not job.commands:
            return "It has no commands yet. A recipe or an agent must write them."
        if absent := [name for name in job.work.requires if not self._by_work.get(name)]:
            return f"It needs {absent[0]}, which is not among the chosen steps and experiments."
        for other in filter(self._has_failed, self.needs[job]):
            return f"It needs {other.work.id}, which did not complete. {self._records[other].attempt.reason}"
        waiting = [other for other in self.needs[job] if other not in self._records]
        return f"It needs {waiting[0].work.id}, whose requirements go round in a circle." if waiting else None

    def _sources(self, job: Job) -> list[Record]:
        """The attempts that `job` starts from, each after those that it started from itself."""
        ordered: dict[Job, Record] = {}

        def visit(current: Job) -> None:
            for other in self.needs[current]:
                if other not in ordered:
                    visit(other)
                    ordered[other] = self._records[other]

        visit(job)
        return list(ordered.values())

    def _take_copy(self) -> WorkingCopy:
        try:
            return self._free_copies.get_nowait()
        except queue.Empty:
            return WorkingCopy(self._folder / "copies" / str(next(self._copy_numbers)), tracks=could_hold_results)


def _may_be_spoilt(job: Job, attempt: Attempt) -> bool:
    """A half-written checkpoint, a folder that `mkdir` finds or a "done" mark must not decide the verdict."""
    if attempt.status == "completed":
        return not {evidence.name for evidence in attempt.evidence if evidence.kind == "file"} >= set(job.measured)
    return attempt.status in _MAY_BE_REPAIRED


def _log_of(record: Record) -> str:
    """Where the commands went on after a failure, the reason holds its words."""
    went_on = all(run.exit_status == 0 for run in record.attempt.commands)
    logs = [read_tail(record.folder / name, _LOG_BYTES)[0] for name in ("stdout.log", "stderr.log")]
    return "\n".join([*logs, (record.attempt.reason or "") if went_on else ""])


def _progress(record: Record) -> tuple[int, bool]:
    """Going on after an error withholds disagreements, which it must earn by writing more."""
    results = (each for each in record.attempt.evidence if each.kind != "stderr")
    size = sum(each.size if each.clean_size is None else each.clean_size for each in results)
    return size, all(repair.kind != "went_on" for repair in record.attempt.repairs)
