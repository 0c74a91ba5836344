"""Gets Pythons, R and whole environments from conda-forge."""

import datetime as dt
import hashlib
import json
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import asdict, astuple, frozen

from citeark_engine._environment._session import Ran, Session, SetupError, UnreachableError
from citeark_engine._environment._store import Store
from citeark_engine._io.processes import run_program
from citeark_engine.executors._protocol import Mount

SOURCE = "conda-forge"
_SUBDIRS = {
    ("Linux", "x86_64"): "linux-64",
    ("Linux", "aarch64"): "linux-aarch64",
    ("Linux", "ppc64le"): "linux-ppc64le",
    ("Darwin", "x86_64"): "osx-64",
    ("Darwin", "arm64"): "osx-arm64",
}


@frozen(kw_only=True)
class Wish:
    """What is wanted from conda-forge. But for the specs, these are packages' names."""

    fixed: Sequence[str] = ()
    """Specs that are never loosened."""
    specs: Sequence[str] = ()
    used: Sequence[str] = ()
    """The code needs them. Any other that stands in their way is left out."""
    forced: Sequence[str] = ()
    """Needed, and taken even if the others must then be of a later day."""
    loose: Sequence[str] = ()
    """Their versions give way before the date does."""
    elsewhere: Mapping[str, Sequence[str]] = {}
    """Those that another index has, each with the packages that it would need."""
    compiles: bool = False
    """R comes with its compilers."""

    def __add__(self, other: "Wish") -> "Wish":
        mine, theirs = asdict(self), asdict(other)
        lists = {name: [*mine[name], *theirs[name]] for name in mine if name not in ("elsewhere", "compiles")}
        return Wish(elsewhere={**self.elsewhere, **other.elsewhere}, compiles=self.compiles or other.compiles, **lists)


class NeedsMoreError(Exception):
    """The build is to start again, with more from conda-forge. Its text is the step to record."""

    def __init__(self, step: str, wish: Wish) -> None:
        super().__init__(step)
        self.wish = wish


@frozen
class Platform:
    """The sandbox's, which under Docker need not be the host's."""

    system: str
    machine: str
    glibc: str


@frozen
class Conda:
    platform: Platform
    store: Store
    session: Session

    def shared(self, name: str, version: str, target: str, program: str = "") -> Mount:
        """A package that many environments use. No repository's code has a hand in it.

        Its `program` stands alone in the folder `only`, so that no other of its programs comes on the PATH.
        """
        locate = self.session.executor.locate

        def install(folder: Path) -> dict[str, str]:
            self.session.progress(f"Getting {name} {version}".strip() + " from conda-forge")
            prefix = Mount(source=folder / "prefix", target=target, writable=True)
            self._install(prefix, Wish(fixed=[f"{name} {version}.*" if version else name]), [None])
            if program:
                (prefix.source / "only").mkdir()
                (prefix.source / "only" / program).symlink_to(f"../bin/{program}")
            if name == "python":
                # It is read-only from now on, and would compile its library again at every start.
                (folder / "empty").mkdir()
                command = f"cd {shlex.quote(locate(prefix))} && bin/python -I -m compileall -q -j 0 lib >/dev/null"
                self.session.run(command, workspace=folder / "empty", mounts=[prefix], network=False)
            return {}

        seen_at = locate(Mount(source=self.store.root, target=target))
        inputs = json.dumps([seen_at, *astuple(self.platform), self.session.settings.conda_channel, *program.split()])
        entry = f"{name}{version}-{hashlib.sha256(inputs.encode()).hexdigest()[:12]}"
        return Mount(source=self.store.entry(entry, install, self.session.monitor)[0] / "prefix", target=target)

    def create(
        self, prefix: Mount, wish: Wish, dates: Sequence[dt.date | None]
    ) -> tuple[dt.date | None, list[str], list[str]]:
        """Returns the packages' date, the specs that are left to another index, and the names that wait.

        The files are hard links to the shared downloads, where the disk allows it.
        """
        self.session.progress("Installing packages from conda-forge")
        reply = self._install(prefix, wish, dates)
        for step in reply["steps"]:
            self.session.note(step)
        return reply["date"] and dt.date.fromisoformat(reply["date"]), list(reply["moved"]), list(reply["waiting"])

    def known(self, names: Sequence[str], date: dt.date | None) -> list[str]:
        """Those that conda-forge had by then. None of them if it cannot be asked."""
        try:
            return list(self._ask(Wish(specs=names), [date], {})["known"])
        except SetupError:
            return []

    def _install(self, prefix: Mount, wish: Wish, dates: Sequence[dt.date | None]) -> Mapping[str, Any]:
        return self._ask(wish, dates, {"prefix": str(prefix.source), "seen_at": self.session.executor.locate(prefix)})

    def _ask(self, wish: Wish, dates: Sequence[dt.date | None], place: Mapping[str, str]) -> Mapping[str, Any]:
        system, machine, glibc = astuple(self.platform)
        if (system, machine) not in _SUBDIRS:
            raise SetupError(f"conda-forge has no packages for {system} on {machine}. Name an image.")
        virtual = {"__linux": "5", "__glibc": glibc or "2.17"} if system == "Linux" else {"__osx": "13"}
        request = asdict(wish) | {
            "dates": [day and str(day) for day in dates],
            "channel": self.session.settings.conda_channel,
            "subdir": _SUBDIRS[system, machine],
            "virtual": {"__unix": "0", **virtual},
            **place,
            "repodata": str(self.store.root / "repodata"),
            "unsolved": str(self.session.log.with_name("unsolved")),
            "packages": str(self.store.downloads / "conda"),
        }
        reply = self._ask_worker(json.dumps(request))
        if reply["error"]:
            for step in reply["steps"]:
                self.session.note(step)
            raise UnreachableError(SOURCE, reply["error"]) if reply["is_unreachable"] else SetupError(reply["error"])
        return reply

    def _ask_worker(self, request: str) -> Mapping[str, Any]:
        try:
            done = run_program(
                [sys.executable, "-P", Path(__file__).with_name("_conda_worker.py")],
                stdin=request.encode(),
                env={**os.environ, **self.session.settings.host_env},
                timeout_seconds=self.session.seconds_left(),
                monitor=self.session.monitor,
            )
        except TimeoutError:
            self.session.seconds_left()  # Raises the set-up's own error.
            raise
        if not done.stdout:
            errors = self.session.redact(done.stderr.decode(errors="replace"))
            raise UnreachableError(SOURCE, Ran(False, "", errors).reason)
        return dict(json.loads(done.stdout))
