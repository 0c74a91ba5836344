"""One way of running some commands, and what is known when it has failed."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from attrs import evolve, field, frozen

from citeark_cap.content import Repair
from citeark_engine._code import shell
from citeark_engine._code.notebooks import is_notebook
from citeark_engine._code.repository import Reach, inside
from citeark_engine._environment._prepared import Maker, PreparedEnvironment
from citeark_engine._environment.ecosystems import ECOSYSTEMS
from citeark_engine._monitor import Monitor
from citeark_engine.executors._protocol import Mount

AS_PYTHON_STARTS = 'PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$CITEARK_TOOLS/python/start"'


@frozen
class Try:
    environment: PreparedEnvironment
    commands: tuple[str, ...]
    repairs: tuple[Repair, ...] = ()
    number: int = 1
    preparations: int = 0
    """How many of the commands, from the first, repairs have added."""
    mounts: tuple[Mount, ...] = ()
    path: tuple[str, ...] = ()
    """What repairs have added to the environment."""
    links: Mapping[str, str] = field(factory=dict)
    """The paths that now lead to shipped ones."""
    of_the_day: "Try | None" = None
    """The last try before earlier libraries were taken."""

    @property
    def own_commands(self) -> tuple[str, ...]:
        return self.commands[self.preparations :]

    def repaired(self, kind: str, message: str, before: Sequence[str] = (), **changes: Any) -> "Try":
        """`before` are further commands to run first, at the repository's top."""
        own = changes.pop("own_commands", self.own_commands)
        commands = (*self.commands[: self.preparations], *before, *own)
        repairs = (*self.repairs, Repair(kind=kind, message=message))
        new = evolve(self, commands=commands, preparations=self.preparations + len(before), repairs=repairs, **changes)
        mounts = (*(mount for mount in new.environment.mounts if mount not in self.mounts), *new.mounts)
        path = tuple(dict.fromkeys((*new.environment.path, *new.path)))
        return evolve(new, environment=evolve(new.environment, mounts=mounts, path=path))


@frozen
class Failure:
    last: Try
    maker: Maker
    log: str
    monitor: Monitor
    reach: Reach
    script: str
    """The first file that the commands run."""
    folder: str
    """Where that was started."""

    @property
    def is_outdated(self) -> bool:
        """Whether the code used what a library has dropped. Of R that went on, only the first error counts."""
        ending = "\n".join(self.log.rpartition("Error (the first of the run): ")[2].splitlines()[-12:])
        return any(each.outdated and re.search(each.outdated, ending) for each in ECOSYSTEMS)

    @classmethod
    def of(cls, last: Try, maker: Maker, log: str, monitor: Monitor) -> Self:
        reach = maker.repository.reach(last.own_commands)
        script, folder = next(iter(reach.files), ""), ""
        for command in shell.commands("\n".join(last.own_commands)):
            if command.program == "cd":
                folder = inside(folder, command.words[-1]) or ""
        folder = posixpath.dirname(script) if is_notebook(script) else folder
        return cls(last, maker, re.sub(r"\x1b\[[\d;]*m", "", log), monitor, reach, script, folder)
