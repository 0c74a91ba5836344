"""Everything that decides what an environment holds, and so its place in the cache."""

from pathlib import Path

from attrs import frozen

from citeark_cap.content import Plan
from citeark_engine._code.repository import Repository
from citeark_engine._environment._declared import Declared
from citeark_engine._environment._ecosystem import Ecosystem, Project
from citeark_engine._environment._prepared import Learned
from citeark_engine._environment.ecosystems import ECOSYSTEMS, open_repository
from citeark_engine._io.trees import tree_digest

_NOTHING = Learned()


@frozen(kw_only=True)
class Needs:
    as_of: str | None
    ecosystems: tuple[Ecosystem, ...]
    code_sha256: str | None
    """Set whenever set-up sees the code. Otherwise it runs in an empty folder, and other code may share the result."""
    compiles: bool = False
    """The code, or a recipe's set-up, may call the compilers that go with R."""

    @property
    def is_empty(self) -> bool:
        return not any(ecosystem.has_work for ecosystem in self.ecosystems)


def find_needs(
    repository: Repository, plan: Plan, *, has_own_image: bool = False, learned: Learned = _NOTHING
) -> tuple[Needs, Project]:
    commands = [command for step in plan.steps for command in step.commands]
    commands += [command for experiment in plan.experiments for command in experiment.commands]
    project = Project(
        repository=repository,
        reach=repository.reach([*plan.setup.commands, *commands], doubtful=True),
        setup=plan.setup,
        declared=Declared(repository.root),
        learned=learned.libraries,
        experiments=[experiment.commands for experiment in plan.experiments],
        has_own_image=has_own_image,
    )
    ecosystems = tuple(found for ecosystem in ECOSYSTEMS if (found := ecosystem.detect(project)))
    sees_code = project.declared.uses_code or any(ecosystem.sees_code for ecosystem in ecosystems)
    digest = tree_digest(repository.root) if sees_code else None
    compiles = learned.compiles or bool(plan.setup.commands)
    return Needs(as_of=plan.setup.as_of, ecosystems=ecosystems, code_sha256=digest, compiles=compiles), project


def setup_sees_code(code: Path, plan: Plan) -> bool:
    return bool(plan.setup.commands) or find_needs(open_repository(code), plan)[0].code_sha256 is not None
