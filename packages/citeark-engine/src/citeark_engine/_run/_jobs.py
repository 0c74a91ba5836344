"""A plan's steps and experiments, spelled out as one job for each seed and repeat."""

import hashlib
import json
import posixpath
import re

from attrs import asdict, evolve, frozen

from citeark_cap.content import Constant, Experiment, Plan, Step
from citeark_engine._required import needed_by

_DECISIVE = frozenset(
    "id commands title source requires timeout_seconds network resources seeds repeats complete_when_written "  # noqa: SIM905
    "binds_by_name reduced claims".split()
)


@frozen(kw_only=True, eq=False)
class Job:
    """What one attempt tries. `name` is safe as a file name, and `digest` changes with anything that decides it."""

    name: str
    digest: str
    work: Step | Experiment
    seed: int | None = None
    repeat: int = 1
    commands: tuple[str, ...]
    measured: tuple[str, ...] = ()
    is_resumable: bool = False
    is_the_users_word: bool = False
    """Its commands are from the user's own recipe, and not from the party under review."""

    def again(self, number: int) -> "Job":
        return evolve(self, name=f"{self.name}+again{number}", repeat=number)

    @property
    def is_again(self) -> bool:
        return "+again" in self.name

    @property
    def title(self) -> str:
        return f"{self.work.id} (run {self.repeat})" if self.is_again else self.name

    @property
    def sweep(self) -> tuple[Constant, ...]:
        return self.work.sweep if isinstance(self.work, Experiment) else ()

    @property
    def is_alone(self) -> bool:
        """The plan asks for no other seed or repeat of it."""
        return isinstance(self.work, Step) or (len(set(self.work.seeds)) < 2 and self.work.repeats == 1)

    @property
    def binds_by_name(self) -> bool:
        return isinstance(self.work, Experiment) and self.work.binds_by_name

    @property
    def completes_when_written(self) -> bool:
        return isinstance(self.work, Experiment) and self.work.complete_when_written and bool(self.measured)


def jobs_of(plan: Plan) -> list[Job]:
    """Steps first, then experiments, in the plan's order. A step that no experiment needs has no job."""
    users = {
        step.id: [each for each in plan.experiments if step.id in needed_by(plan, [each.id])] for step in plan.steps
    }
    is_own_recipe = plan.recipe_origin in ("user", None)
    shared = _digest(
        plan.code and plan.code.tree_sha256,
        plan.patch,
        asdict(plan.setup),
        [(data.path, data.sha256) for data in plan.data],
    )
    jobs = [
        Job(
            name=_file_name(step.id),
            digest=_digest(shared, _what_decides(step)),
            work=step,
            commands=step.commands,
            is_resumable=all(experiment.resumable for experiment in users[step.id]),
            is_the_users_word=is_own_recipe and all(experiment.source == "recipe" for experiment in users[step.id]),
        )
        for step in plan.steps
        if users[step.id]
    ]
    for experiment in plan.experiments:
        targets = [target for target in plan.targets if target.experiment == experiment.id]
        digest = _digest(shared, _what_decides(experiment), [asdict(target) for target in targets])
        files = [target.file for target in targets if target.file]
        seeds: list[int | None] = list(dict.fromkeys(experiment.seeds)) or [None]
        jobs += [
            Job(
                name=_file_name(experiment.id)
                + ("" if seed is None else f"+seed{seed}")
                + ("" if experiment.repeats == 1 else f"+repeat{repeat}"),
                digest=digest,
                work=experiment,
                seed=seed,
                repeat=repeat,
                commands=tuple(_seeded(command, seed) for command in experiment.commands),
                measured=tuple(dict.fromkeys(posixpath.normpath(_seeded(file, seed)) for file in files)),
                is_resumable=experiment.resumable,
                is_the_users_word=is_own_recipe and experiment.source == "recipe",
            )
            for seed in seeds
            for repeat in range(1, experiment.repeats + 1)
        ]
    return jobs


def requirements(job: Job, by_work: dict[str, list[Job]]) -> list[Job]:
    """The jobs that `job` starts from: of an experiment with the same seed, only that seed's."""
    found = []
    for name in job.work.requires:
        candidates = by_work.get(name, [])
        found += [other for other in candidates if job.seed is not None and other.seed == job.seed] or candidates
    return found


def _what_decides(work: Step | Experiment) -> dict[str, object]:
    """Work folders of every release hold digests of this, so a field that came later counts only where it is set."""
    kept = {name: value for name, value in asdict(work).items() if name in _DECISIVE or (name == "sweep" and value)}
    return kept | {"details": {}}


def _seeded(text: str, seed: int | None) -> str:
    return text if seed is None else re.sub(r"(?<!\$)\{seed\}", str(seed), text)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _file_name(work_id: str) -> str:
    """Lower case only, since some file systems cannot tell the cases apart."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,79}", work_id):
        return work_id
    return f"{re.sub(r'[^a-z0-9]+', '-', work_id.lower())[:60].strip('-')}-{_digest(work_id)[:8]}".lstrip("-")
