"""Installs Python's libraries as of a date, and steps toward today for as long as that fails."""

import datetime as dt
import email.parser
import json
import re
import shlex
from collections.abc import Iterator, Sequence

from attrs import frozen
from packaging.utils import canonicalize_name

from citeark_engine._environment import _calendar, _conda
from citeark_engine._environment._calendar import describe
from citeark_engine._environment._conda import NeedsMoreError, Wish
from citeark_engine._environment._declared import name_of
from citeark_engine._environment._ecosystem import Build
from citeark_engine._environment._sandbox import Access
from citeark_engine._environment._session import Ran, SetupError
from citeark_engine._environment._tools import PIP_FAILED
from citeark_engine._environment.ecosystems import _wheels
from citeark_engine._environment.ecosystems._package_names import package_of
from citeark_engine._text.wording import listed
from citeark_engine.executors._protocol import HiresMachines

_Try = tuple[dt.date | None, str | None]
"""A date and a Python. None is today, and the Python that is already there."""

_TRIES_A_DATE = 3
_UNKNOWN_PACKAGE = re.compile(r"([\w.-]+) was not found in the package registry")
_NOT_TO_BE_HAD = re.compile(
    rf"{_UNKNOWN_PACKAGE.pattern}|Failed to build `([\w.-]+)|`([\w.-]+)` \(v\S+\) (?:which )?depends on"
    r"|no versions of ([\w.-]+)|No matching distribution found for ([\w.-]+)|Failed building wheel for ([\w.-]+)"
)
_UNKNOWN_VERSION = re.compile(r"there is no version of ([\w.-]+)(?:\[.*?\]|\{.*?\})?==")
_BAD_METADATA = re.compile(r"Metadata for `([\w.-]+)` \(v([\w.!+]+)\) could not be parsed")
_MOST_CORRECTIONS = 8
# dated_pip.py is written for this release. Before 10, pip's default index is an address that PyPI has given up.
# An old setuptools is an egg that pip cannot remove, so the new one is put in front of it.
_GET_OLD_PIP = (
    'python -m pip install --index-url "${PIP_INDEX_URL:-https://pypi.org/simple}" pip==19.1.1 && '
    "python -m pip install --ignore-installed 'setuptools>=40,<44' 'wheel<0.34'"
)
_FIND_MISSING = """import importlib, sys
del sys.path[0]
try:
    from importlib.util import find_spec
except ImportError:
    from pkgutil import find_loader as find_spec
for name in sys.argv[1:]:
    try:
        found = find_spec(name)
    except ImportError:
        found = None
    if not found:
        print(name)"""


@frozen(kw_only=True)
class PythonNeeds:
    version: str | None
    """The one that the recipe or the repository names."""
    is_version_fixed: bool
    version_range: str
    wants_python_of_day: bool
    requirements: tuple[str, ...]
    constraints: tuple[str, ...]
    modules: tuple[str, ...]
    """Imports to provide, if the requirements do not."""
    installs_project: bool
    commands: tuple[str, ...]
    commands_install: bool
    """The commands install the `requirements` themselves, which then only help to choose a Python."""

    @property
    def is_before_uv(self) -> bool:
        """Whether the Python is too old for uv, so that its own pip must install."""
        version = tuple(map(int, (self.version or "4").split(".")[:2]))
        return version < (3, _calendar.OLDEST_MINOR)


class Installer:
    def __init__(self, needs: PythonNeeds, build: Build, *, on_own_python: bool) -> None:
        """`on_own_python` keeps to the sandbox's interpreter and to the libraries that it has."""
        self._needs = needs
        self._build = build
        self._sandbox = build.sandbox
        self._session = build.session
        self._on_own_python = on_own_python
        self._start = build.date
        self._imported = {package_of(module) for module in needs.modules}
        self._installs_project = needs.installs_project
        self._asked_of_conda = {*build.more.used, *build.not_on_conda}
        moved = [re.sub(r"^pytorch(?![\w-])", "torch", spec) for spec in build.moved if not spec.startswith("r-")]
        self._declared = [*needs.requirements, *(re.sub(r"(?<=\w)=([\d.]*\d)[.*]*$", r"==\1.*", s) for s in moved)]
        self._declared = [line for line in self._declared if name_of(line) not in build.more.used]
        self._requirements = list(self._declared)
        self._constraints = list(needs.constraints)
        self._corrections: dict[tuple[str, str], list[str]] = {}
        self._tried = self._is_all_shared = False
        self._begun: set[str] = set()
        """Imports whose wheels are in place, but not yet what they need from source."""
        self._has_conda = build.has_conda
        self._has_uv = not (needs.is_before_uv and self._has_conda)

    def install(self) -> None:
        needs = self._needs
        self._sandbox.equip(with_uv=self._has_uv)
        if not self._has_uv and not (got := self._sandbox.run(_GET_OLD_PIP, None)).ok:
            raise SetupError(f"Python {needs.version} could not get its pip: {got.reason}")
        reason = ""
        for date, python in self._tries():
            where = f"{describe(date)}{f' on Python {python}' if python else ''}"
            failed = self._attempt(date, python)
            if failed is None:
                if needs.wants_python_of_day or needs.commands_install:
                    self._session.note(f"Resolved the {'other ' * self._has_conda}libraries {where}.")
                self._build.date = date
                if self._has_conda or not self._sandbox.is_linked:
                    self._sandbox.compile_libraries()
                return
            reason = failed.reason
            self._session.note(f"The libraries could not be installed {where}: {reason}")
        raise SetupError(f"The libraries could not be installed as of any date. {reason}")

    def _pythons(self, date: dt.date | None) -> list[str | None]:
        needs, own = self._needs, self._sandbox.own_python
        if self._has_conda or (own and (self._on_own_python or not needs.wants_python_of_day)):
            return [None]
        if needs.is_version_fixed:
            return [needs.version]
        of_day = _calendar.pythons_for(date, needs.version_range)
        if needs.version:
            return [needs.version, *(python for python in of_day if python != needs.version)]
        suits = own and self._start is None and _calendar.allows(needs.version_range, own.rpartition(".")[0])
        return [None, *of_day] if suits else [*of_day]

    def _tries(self) -> Iterator[_Try]:
        """After the first, only what resolves is tried, since asking is much quicker than installing."""
        first = self._start, self._pythons(self._start)[0]
        yield first
        if not self._has_uv:
            yield from ((date, None) for date in _calendar.toward_today(self._start)[1:])
            return
        yield from self._later_tries(first)
        if self._installs_project:
            self._session.note(
                "The repository's own dependencies have no solution, so it is not installed as a package."
            )
            self._installs_project = False
            self._requirements, self._constraints = list(self._declared), list(self._needs.constraints)
            yield first
            yield from self._later_tries(first)

    def _later_tries(self, first: _Try) -> Iterator[_Try]:
        is_changed = not self._needs.commands_install and self._leave_out_unknown()
        yield from self._resolvable(skip=None if is_changed else first)
        freed = [_without_version(line) for line in self._requirements]
        if not self._needs.commands_install and (freed != self._requirements or self._constraints):
            self._session.note("The declared versions cannot be installed together, so they were all set free.")
            self._requirements, self._constraints = freed, []
            yield from self._resolvable(skip=None)

    def _resolvable(self, skip: _Try | None) -> Iterator[_Try]:
        for date in _calendar.toward_today(self._start):
            tried, reasons = 0, {}
            for python in self._pythons(date):
                if (date, python) == skip or tried == (
                    _TRIES_A_DATE if self._requirements or self._installs_project else 1
                ):
                    continue
                if (solved := self._resolve(date, python)).ok:
                    tried += 1
                    yield date, python
                else:
                    reasons[python] = solved.reason
            if not tried and (python := self._without_unused(date)) != "":
                yield date, python
            elif reasons and not tried:
                pythons = f" on Python {', '.join(filter(None, reasons))}" if any(reasons) else ""
                self._session.note(f"There is no solution {describe(date)}{pythons}: {next(iter(reasons.values()))}")

    def _resolve(self, date: dt.date | None, python: str | None) -> Ran:
        interpreter = shlex.quote(self._sandbox.python)
        version = f"--python-version {python or self._sandbox.own_python}" if not self._has_conda else ""
        command = f"uv pip compile -q --python {interpreter} {version} $CITEARK_INSTALL_OPTIONS"
        project = self._sandbox.give("project.txt", ["."]) if self._installs_project else ""
        return self._run(f"env -u UV_PYTHON {command} {project} {self._files('')} >/dev/null", date)

    def _without_unused(self, date: dt.date | None) -> str | None:
        """Leave out what the code does not import, if that is all that stands in the way. Gives the Python, or ""."""
        before = list(self._requirements)
        for python in self._pythons(date)[:_TRIES_A_DATE] if not self._needs.commands_install else ():
            left_out: list[str] = []
            while not (solved := self._resolve(date, python)).ok and (unused := self._unused_in(solved.stderr)):
                left_out.append(unused)
                self._requirements.remove(unused)
            if solved.ok and left_out:
                self._note_unused(left_out)
                return python
            self._requirements = list(before)
        return ""

    def _unused_in(self, error: str) -> str | None:
        """Of those that it names, the first: the solver starts with the cause and ends with its victims."""
        unused = {name_of(line): line for line in self._requirements if name_of(line) not in self._imported}
        words = re.findall(r"[\w.-]*\w", error.partition("hint:")[0])
        return next((unused[name] for name in map(canonicalize_name, words) if name in unused), None)

    def _note_unused(self, lines: Sequence[str]) -> None:
        self._session.note(f"Left out {', '.join(lines)}, which the code does not import and which stood in the way.")

    def _install_list(self, date: dt.date | None) -> Ran:
        while not (installed := self._run(f"pip install {self._files('-r')}", date)).ok:
            self._seek_on_conda(installed)
            unbuilt = re.search(r"Failed to build `[\w.-]+|`[\w.-]+` \(v\S+\) was included", installed.stderr)
            if not (unused := unbuilt and self._unused_in(installed.stderr[unbuilt.start() :].replace("hint:", ""))):
                break
            self._requirements.remove(unused)
            self._note_unused([unused])
        return installed

    def _seek_on_conda(self, failed: Ran) -> None:
        """Starts the build again if conda-forge has an import that the index lacks, or that does not build here."""
        build, needs = self._build, self._needs
        if _conda.SOURCE in build.without or self._on_own_python or needs.commands_install:
            return
        named = {canonicalize_name("".join(groups)) for groups in _NOT_TO_BE_HAD.findall(failed.stderr)}
        names = sorted(named & self._imported - self._asked_of_conda)
        self._asked_of_conda.update(names)
        if names and (known := self._sandbox.conda.known(names, _calendar.toward_today(build.start)[:5][-1])):
            pins = [line for line in self._requirements if re.fullmatch(r"[\w.-]+==[\d.]+", line)]
            specs = [next((pin.lower() for pin in pins if name_of(pin) == name), name) for name in known]
            step = f"{listed(known)} could not be installed from the package index, so conda-forge is asked."
            raise NeedsMoreError(step, Wish(specs=specs, used=known, forced=known, loose=known))

    def _run(self, command: str, date: dt.date | None, access: Access = "own") -> Ran:
        """uv refuses a release with a version such as `pytz>=2011k` among its needs. It is told what pip would read."""
        ran = self._sandbox.run(command, date, access=access)
        while not ran.ok and (bad := _BAD_METADATA.search(ran.stderr)) and len(self._corrections) < _MOST_CORRECTIONS:
            name, version = bad[1], bad[2]
            if (name, version) in self._corrections:
                break
            self._correct(name, version, [])
            # Any Python's wheel will do, since only its metadata is read.
            fetch = (
                f'uv pip install -q --no-deps --no-build --target "$CITEARK_SCRATCH/{name}-{version}" {name}=={version}'
            )
            self._sandbox.run(
                " || ".join([fetch, *(f"{fetch} --python-version 3.{m}" for m in (6, 7, 8))]), None, access=access
            )
            metadata = email.parser.HeaderParser().parsestr(self._sandbox.take(f"{name}-{version}/*-info/METADATA"))
            lines = metadata.get_all("Requires-Dist", [])
            self._correct(name, version, [line if name_of(line) else _without_bound(line) for line in lines])
            ran = self._sandbox.run(command, date, access=access)
        return ran

    def _correct(self, name: str, version: str, needs: list[str]) -> None:
        self._corrections[name, version] = needs
        table = '[[dependency-metadata]]\nname = "{}"\nversion = "{}"\nrequires-dist = {}'
        self._sandbox.give("uv.toml", [table.format(*key, json.dumps(each)) for key, each in self._corrections.items()])

    def _files(self, option: str) -> str:
        lines = [line if self._sandbox.allows_editable else line.removeprefix("-e ") for line in self._requirements]
        requirements = self._sandbox.give("requirements.txt", lines)
        return f"{option} {requirements} -c {self._sandbox.give('constraints.txt', self._constraints)}".strip()

    def _leave_out_unknown(self) -> bool:
        """`pip freeze` lists the author's system packages and private builds, which no date will bring."""
        before = list(self._requirements)
        while not (solved := self._resolve(None, self._pythons(self._start)[0])).ok:
            package, version = _UNKNOWN_PACKAGE.search(solved.stderr), _UNKNOWN_VERSION.search(solved.stderr)
            name = (found := package or version) and name_of(found[1])
            line = next((line for line in self._requirements if name and name_of(line) == name), None)
            self._seek_on_conda(solved)
            if package and (name in self._imported or (line is None and not self._installs_project)):
                raise SetupError(f"The package index has no {name}, which the code needs. Name its source in [setup].")
            if line is None or (not package and line == _without_version(line)):
                break
            self._requirements.remove(line)
            if package:
                self._session.note(f"Left out {name}, which the package index does not have.")
            else:
                self._requirements.append(_without_version(line))
                self._session.note(f"The package index does not have {line}, so its version was set free.")
        return self._requirements != before

    def _attempt(self, date: dt.date | None, python: str | None) -> Ran | None:
        """Returns the install that failed, if another try may go better."""
        needs, sandbox = self._needs, self._sandbox
        self._begun = set()
        if has_venv := not self._has_conda and (python or sandbox.own_python):
            sandbox.make_venv(python, with_system_packages=self._on_own_python and sandbox.has_own_image)
        self._session.progress(f"Building the environment {describe(date)}")
        self._is_all_shared = bool(has_venv) and self._share(date)
        if self._build.sees_code and (not self._has_conda or self._tried):
            sandbox.reset_workspace(self._build.code)
        self._tried = True
        has_list = self._requirements and not (needs.commands_install or self._is_all_shared)
        if has_list and not (installed := self._install_list(date)).ok:
            return installed
        if self._installs_project and not (installed := self._add(["-e", "."], date)).ok:
            if "No solution found" in installed.stderr:
                return installed
            self._session.note(f"The repository could not be installed as a package: {installed.reason}")
        if not needs.commands_install:
            self._provide_imports(date)
        for command in needs.commands:
            self._session.progress(f"Set-up: {command}")
            if not (ran := self._run(command, date)).ok:
                if PIP_FAILED in ran.stderr and not re.search("File not found|unexpected argument", ran.stderr):
                    return ran
                raise SetupError(f"The set-up command `{command}` failed: {ran.reason}")
        if needs.commands_install:
            self._provide_imports(date)
        return None

    def _share(self, date: dt.date | None) -> bool:
        """Take from the shared downloads what the requirements come to, or else the imports. True if that was all."""
        needs, sandbox = self._needs, self._sandbox
        wanted = self._requirements or ([] if self._installs_project else sorted(self._imported))
        is_plain = all(name_of(line) and "@" not in line for line in wanted)
        is_remote = isinstance(self._session.executor, HiresMachines)
        if not wanted or not is_plain or needs.commands_install or sandbox.has_own_image or is_remote:
            return False
        listing = sandbox.give("wanted.txt", [*wanted, "setuptools"])
        files = f"{listing} -c {sandbox.give('constraints.txt', self._constraints)}"
        command = f"uv pip compile -q --format pylock.toml $CITEARK_INSTALL_OPTIONS {files}"
        lock = '"$CITEARK_SCRATCH/lock"'
        if not self._run(f"{command} >{lock}", date, access="look").ok:
            return False
        self._begun = set() if self._requirements else set(wanted)
        return _wheels.install_shared(sandbox, sandbox.take("lock"), date)

    def _add(self, arguments: Sequence[str], date: dt.date | None) -> Ran:
        """Install more, leaving what is there at its version."""
        held = '"$CITEARK_SCRATCH/held.txt"'
        listing = "pip list --format=freeze --exclude-editable 2>/dev/null"
        freeze = f"{listing} | grep -E '^[A-Za-z0-9._-]+==' | grep -v ^setuptools= >{held}"
        constraints = self._sandbox.give("constraints.txt", self._constraints)
        return self._run(f"{freeze}; pip install -c {held} -c {constraints} {shlex.join(arguments)}", date)

    def _provide_imports(self, date: dt.date | None) -> None:
        needs = self._needs
        if not (needs.modules or needs.requirements or needs.installs_project):
            return
        script = self._sandbox.give("find_missing.py", [_FIND_MISSING])
        command = f"python {script} setuptools {shlex.join(needs.modules)}"
        missing = self._sandbox.run(command, date, access="look").stdout.split()
        # Libraries of the day took setuptools for granted, as every environment had it.
        packages = sorted(
            {package_of(each) for each in missing if each in needs.modules} - {"setuptools"} | self._begun
        )
        tools = ["setuptools"] if "setuptools" in missing else []
        if not (packages or tools):
            return
        if (missing or not self._is_all_shared) and not (added := self._add([*packages, *tools], date)).ok:
            self._seek_on_conda(added)
            packages = [package for package in packages if self._add_alone(package, date)]
            if tools:
                self._add(tools, date)
        if packages:
            self._session.note(f"Added for the code's imports: {', '.join(packages)}.")

    def _add_alone(self, package: str, start: dt.date | None) -> bool:
        """A name that was guessed from an import may be wrong, and the import may never run."""
        for date in _calendar.toward_today(start):
            if (added := self._add([package], date)).ok:
                if date != start:
                    self._session.note(f"{package} could not be installed {describe(start)}, only {describe(date)}.")
                return True
            self._seek_on_conda(added)
            if _UNKNOWN_PACKAGE.search(added.stderr) or "(from versions: none)" in added.stderr:
                break
        self._session.note(f"The code imports {package}, which could not be installed: {added.reason}")
        return False


def _without_version(line: str) -> str:
    return re.sub(r"\s*[<>=!~]=?[^;]*", "", line, count=1) if name_of(line) and re.match(r"[^;@]*[<>=]", line) else line


def _without_bound(line: str) -> str:
    return re.sub(r"^([\w.-]+)[^;]*", r"\1 ", line).strip()
