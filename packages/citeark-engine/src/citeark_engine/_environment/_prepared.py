"""What set-up hands to the experiments."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from attrs import field, frozen

from citeark_cap.content import Environment, Plan
from citeark_engine._code.repository import Repository
from citeark_engine._monitor import Monitor
from citeark_engine.executors._protocol import Executor, Mount


@frozen(kw_only=True)
class Learned:
    """What failed runs have shown an environment to need."""

    libraries: Mapping[str, frozenset[str]] = field(factory=dict)
    """By language."""
    as_of: str | None = None
    compiles: bool = False


class Maker(Protocol):
    repository: Repository
    plan: Plan
    executor: Executor
    folder: Path

    def make(self, learned: Learned, monitor: Monitor) -> "PreparedEnvironment": ...

    def program(self, package: str, name: str, monitor: Monitor) -> Mount | None:
        """The conda-forge package, with the program alone in its folder `only`. None if it is not to be had."""
        ...


@frozen(kw_only=True)
class PreparedEnvironment:
    record: Environment
    workspace: Path
    """The code as set-up left it. Other studies may share it, so it is only ever copied."""
    mounts: tuple[Mount, ...] = ()
    env: Mapping[str, str] = field(factory=dict)
    path: tuple[str, ...] = ()
    image: str | None = None
    log: Path | None = None
    failure: str | None = None
    """Why there is no environment. Then nothing can run."""
    maker: Maker | None = field(default=None, eq=False, repr=False)
    learned: Learned = Learned()
    sought: Mapping[str, Sequence[str]] = field(factory=dict)
    """By language, the libraries that it is no use to build again for."""
