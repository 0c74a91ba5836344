"""What a language must say for its code to be found and run. Each has one subclass in `ecosystems/`."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Self

from attrs import Factory, define, frozen

from citeark_cap.content import Setup
from citeark_engine._code.repository import Reach, Repository
from citeark_engine._code.source import Language
from citeark_engine._environment._conda import Wish
from citeark_engine._environment._declared import Declared
from citeark_engine._environment._sandbox import BuildSandbox
from citeark_engine._environment._session import Session
from citeark_engine.executors._protocol import Mount


@frozen(kw_only=True)
class Project:
    """What is known before anything is installed."""

    repository: Repository
    reach: Reach
    setup: Setup
    declared: Declared
    learned: Mapping[str, frozenset[str]]
    """For each language, the libraries that a failed run has asked for."""
    has_own_image: bool
    experiments: Sequence[Sequence[str]] = ()
    """The commands of each."""

    def uses(self, language: Language) -> bool:
        return language.name in self.reach.libraries or language.name in self.learned

    def libraries(self, language: Language) -> set[str]:
        return self.reach.libraries.get(language.name, set()) | self.learned.get(language.name, set())


@define(kw_only=True)
class Build:
    """An environment in the making."""

    code: Path
    sandbox: BuildSandbox
    session: Session
    start: dt.date | None
    """The day of the work. None is today."""
    date: dt.date | None
    """The day that the libraries are of so far."""
    sees_code: bool
    without: frozenset[str]
    """The sources of packages that could not be reached."""
    more: Wish = Factory(Wish)
    """What earlier rounds of this build found that they need from conda-forge."""
    not_on_conda: frozenset[str] = frozenset()
    """The packages that an earlier round sought there in vain."""
    has_conda: bool = False
    moved: list[str] = Factory(list)
    """The specs that conda-forge left to each language's own index."""
    waiting: list[str] = Factory(list)
    """The packages that conda-forge got late, and gives only if they are forced."""
    sought: dict[str, list[str]] = Factory(dict)
    """By language, the libraries for which another build could do no more than this one."""
    snapshots: list[str] = Factory(list)
    """The days on which CRAN was found as it was."""


@frozen
class Ecosystem:
    """An instance holds all that decides what is installed, as plain values: they are its key in the cache."""

    language: ClassVar[Language]
    lacking: ClassVar[str] = ""
    """A pattern for the error that names libraries which are not installed, with the names as its only group."""
    outdated: ClassVar[str] = ""
    """A pattern for the error of code that uses what a library has since dropped."""

    @classmethod
    def lacked(cls, log: str) -> set[str]:
        lists = re.findall(cls.lacking, log) if cls.lacking else []
        return {name for names in lists for name in re.findall(r"[\w.-]+", names)} - {"and"}

    @classmethod
    def claims(cls, root: Path) -> bool:
        """Of two languages that share a suffix, the first that claims the repository gets the files."""
        return True

    @classmethod
    def why_unavailable(cls) -> str | None:
        return None

    @classmethod
    def detect(cls, project: Project) -> Self | None:
        """None if nothing that runs needs it."""
        raise NotImplementedError

    @property
    def has_work(self) -> bool:
        """Whether set-up has anything to do for it."""
        return True

    @property
    def sees_code(self) -> bool:
        """Whether `install` needs the repository's files. If not, other code may share the environment."""
        return False

    def wish(self, build: Build) -> Wish:
        """What it wants from conda-forge. All wishes are solved together."""
        return Wish()

    def install(self, build: Build) -> None:
        """The rest, from the language's own index. Raises `SetupError`."""

    def tools(self) -> Mapping[str, str]:
        """Files for the experiments' tools folder, whose `bin` stands first on their PATH."""
        return {}

    def variables(self, tools: str) -> Mapping[str, str]:
        return {}

    def mounts(self) -> Sequence[Mount]:
        return ()
