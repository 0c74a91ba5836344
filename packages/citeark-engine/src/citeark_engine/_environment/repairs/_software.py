"""Repairs of what is installed: the library or the program that an error names, or libraries of an earlier day."""

import datetime as dt
import re
import shlex

from attrs import evolve

from citeark_engine._code.python import STANDARD
from citeark_engine._environment import _calendar
from citeark_engine._environment._prepared import Learned
from citeark_engine._environment._tools import TYPESETTERS
from citeark_engine._environment.ecosystems import ECOSYSTEMS
from citeark_engine._environment.ecosystems.python import Python
from citeark_engine._environment.repairs._failure import Failure, Try
from citeark_engine._text.wording import listed

_NO_PROGRAM = re.compile(
    r"(?m)(?:^|: )([\w.+-]+): (?:command )?not found|^make(?:\[\d+\])?: ([\w.+-]+): (?:No such file|Command not)"
    r"|\b(?:_execute_child|ExecutableNotFound)\b(?s:.{0,400}?)(?:directory: |execute \w*[(\[]?)'([\w+-]+)'"
    r"|\b(ffmpeg|pandoc)\b.{0,60}\b(?:unavailable|not available|not found)"
)
_NO_COMPILER = re.compile(r"-(conda\w*-linux-gnu|apple-darwin[\d.]*)-[\w+]+: (?i:(command )?not found|no such file)")
_PACKAGES = {
    "dot": "graphviz",
    "convert": "imagemagick",
    "magick": "imagemagick",
    "gs": "ghostscript",
    "java": "openjdk",
    "g++": "gxx",
    "cc": "gcc",
    "node": "nodejs",
    "pdftotext": "poppler",
    "Rscript": "r-base",
}
_YEARS_BACK = (1, 2, 4)


def own_module(failure: Failure) -> Try | None:
    """The author's editor had the folder on Python's path."""
    for name in re.findall(Python.lacking, failure.log):
        if len(roots := failure.maker.repository.modules.roots(name, "", "")) == 1:
            folder = roots.pop()
            command = f'export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}$PWD"/{shlex.quote(folder)}'
            message = f"Put {folder or 'the top folder'} on Python's path, for {name}."
            return failure.last.repaired("path", message, [command])
    return None


def library(failure: Failure) -> Try | None:
    learned = failure.last.environment.learned
    for ecosystem in ECOSYSTEMS:
        language = ecosystem.language.name
        known = learned.libraries.get(language, frozenset())
        names = ecosystem.lacked(failure.log) - known - set(failure.last.environment.sought.get(language, ()))
        if ecosystem is Python:
            names = {name for name in names - STANDARD if not failure.maker.repository.modules.roots(name, "", "")}
        if names:
            more = evolve(learned, libraries={**learned.libraries, language: known | names})
            if repaired := _rebuilt(
                failure, more, "library", f"Installed {listed(sorted(names))}, as the error asked."
            ):
                return repaired
    return None


def absent_modules(failure: Failure) -> Try | None:
    """Code often imports at its top what only a late part uses. A library's own imports are not its to pass over."""
    imported = {name.partition(".")[0] for name in failure.reach.libraries.get(Python.language.name, ())}
    names = sorted(Python.lacked(failure.log) & imported - STANDARD)
    if not names or (failure.last.environment.record.python or "").startswith("2"):
        return None
    copies = [f'cp "$CITEARK_TOOLS/python/absent.py" ~/.absent/{name}.py' for name in names]
    command = " && ".join(
        ["mkdir -p ~/.absent", *copies, 'export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$HOME/.absent"']
    )
    message = f"Went on without {listed(names)}, which could not be installed, until the code used it."
    return failure.last.repaired("absent_package", message, [command])


def compilers(failure: Failure) -> Try | None:
    learned = failure.last.environment.learned
    if learned.compiles or not _NO_COMPILER.search(failure.log):
        return None
    return _rebuilt(failure, evolve(learned, compiles=True), "program", "Installed R's compilers, as the error asked.")


def program(failure: Failure) -> Try | None:
    last, maker = failure.last, failure.maker
    for name in dict.fromkeys(map("".join, _NO_PROGRAM.findall(failure.log))):
        if name in TYPESETTERS:
            command = 'export PATH="$PATH:$CITEARK_TOOLS/typesetters"'
            return last.repaired("typesetting", "Passed over the typesetting, for want of TeX.", [command])
        if maker.repository.named(name) or any(mount.target.endswith(f"/{name}") for mount in last.mounts):
            continue
        package = _PACKAGES.get(name, name)
        mount = maker.program(package, name, failure.monitor) if re.fullmatch(r"[a-z][\w-]+", package) else None
        if mount and (mount.source / "bin" / name).exists():
            path = (*last.path, f"{maker.executor.locate(mount)}/only")
            message = f"Installed {name} from conda-forge, as the error asked."
            return last.repaired("program", message, mounts=(*last.mounts, mount), path=path)
    return None


def earlier_libraries(failure: Failure) -> Try | None:
    """A repository's last commit may be years later than the last run of its code."""
    last, setup = failure.last, failure.maker.plan.setup
    if not failure.is_outdated or any(repair.kind == "went_on" for repair in last.repairs):
        return None
    start = _calendar.last_day(setup.as_of) or _calendar.today()
    for day in (str(start - dt.timedelta(365 * years)) for years in _YEARS_BACK):
        if day < (last.environment.learned.as_of or str(start)):
            message = f"Took the libraries as of {day}, since the code uses what later ones have dropped."
            repaired = _rebuilt(failure, evolve(last.environment.learned, as_of=day), "earlier_libraries", message)
            return repaired and evolve(repaired, of_the_day=last.of_the_day or last)
    return None


def _rebuilt(failure: Failure, learned: Learned, kind: str, message: str) -> Try | None:
    environment, before = failure.maker.make(learned, failure.monitor), failure.last.environment
    if environment.failure or environment.record.packages == before.record.packages:
        return None
    return failure.last.repaired(kind, message, environment=environment)
