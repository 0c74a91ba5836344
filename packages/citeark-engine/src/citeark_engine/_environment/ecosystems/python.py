"""Python of the day, with the libraries that the repository declares and those that its code imports."""

import re
from collections.abc import Mapping
from typing import Self

from attrs import field, frozen

from citeark_engine._code import python, shell
from citeark_engine._code.drawing import DRAWING_LIBRARY
from citeark_engine._code.notebooks import JUPYTER, is_notebook
from citeark_engine._code.places import PLAIN_FOLDER
from citeark_engine._environment import _calendar, _conda
from citeark_engine._environment._calendar import OLDEST_MINOR
from citeark_engine._environment._conda import Wish
from citeark_engine._environment._declared import installs
from citeark_engine._environment._ecosystem import Build, Ecosystem, Project
from citeark_engine._environment._session import SetupError
from citeark_engine._environment._tools import program
from citeark_engine._environment.ecosystems import _project_files
from citeark_engine._environment.ecosystems._package_names import modules_behind, package_of, top_module
from citeark_engine._environment.ecosystems._pip import Installer, PythonNeeds

_FOR_NOTEBOOKS = {"nbconvert", "ipykernel"}
_NBCONVERT_SETTINGS = "jupyter_nbconvert_config.py"
_MOST_FILES_DATED = 60
"""Telling the oldest Python that a file allows is slow, and the files nearest the commands will do."""
_PROGRAMS = {"pytest": "pytest", "papermill": "papermill", "snakemake": "snakemake", "torchrun": "torch"}
# The clients of the day may lack `execute` and `run`, and neither prints a notebook's output.
_JUPYTER = """#!/bin/sh
case $1 in
    execute) shift; exec python -m nbconvert --to notebook --execute "$@" ;;
    nbconvert) shift; exec python -m nbconvert "$@" ;;
    *) exec python -m jupyter "$@" ;;
esac
"""


@frozen(kw_only=True)
class Python(Ecosystem):
    language = python.PYTHON
    lacking = r"(?:No module named|Missing optional dependency) '?([A-Za-z]\w*)(?![\w.])"
    outdated = r"No module named '?\w+\.\w|cannot import name|module '[\w.]+' has no attribute"

    needs: PythonNeeds
    conda: tuple[str, ...]
    """What the repository declares, for whichever language."""
    nbconvert_settings: str = field(factory=lambda: _with_pattern(_NBCONVERT_SETTINGS), repr=False)

    @classmethod
    def detect(cls, project: Project) -> Self:
        """Every environment has it, if only as the sandbox's own."""
        setup, reach, declared = project.setup, project.reach, project.declared
        sources = reach.sources(cls.language)
        notebooks = [project.repository.notebook(name) for name in reach.files if is_notebook(name)]
        uses_jupyter = any(name.lower().endswith(JUPYTER) for name in reach.files)
        uses_jupyter |= any(notebook and notebook.language == "python" for notebook in notebooks)
        imports = {top for name in project.libraries(cls.language) if (top := top_module(name))}
        modules = imports - python.STANDARD | {module for source in sources for module in modules_behind(source.code)}
        modules |= {_PROGRAMS[command.program] for command in reach.commands if command.program in _PROGRAMS}
        setup_commands = [command for text in setup.commands for command in shell.commands(text)]
        if commands_install := any(map(installs, setup_commands)):
            declared.read_commands(setup_commands)
            modules = set(project.learned.get(cls.language.name, ()))
        else:
            folders = {
                "/".join(name.split("/")[:depth]) for name in reach.files for depth in range(name.count("/") + 1)
            }
            _project_files.read_project(declared, folders)
            # Experiments have no network, so what their scripts and notebooks would install is installed now.
            declared.read_commands(reach.commands)
        modules |= _FOR_NOTEBOOKS if uses_jupyter else set()
        is_installed = any(re.fullmatch(r"(-e )?\./?(\[.*\])?", line) for line in declared.requirements)
        installs_project = (
            not (commands_install or is_installed)
            and _project_files.is_installable(declared)
            and (reach.imports_from_afar or _project_files.must_be_installed(declared))
        )
        # A file that may never run can add a library, but must not choose the Python.
        certain = [p.source for p in reach.pieces if p.language == cls.language and p.file not in reach.doubtful]
        is_python_2 = any(map(python.is_python_2, certain))
        is_python_2 |= any(command.program in ("python2", "python2.7") for command in reach.commands)
        saved_on = [each.version for each in notebooks if each and each.language == "python" and each.version]
        named = setup.python or declared.python or ("2.7" if is_python_2 else _datable(next(iter(saved_on), "")))
        version = re.match(r"[23]\.\d+(\.\d+)?", str(named))
        wants_python_of_day = bool(
            declared.requirements
            or modules
            or installs_project
            or setup.python
            or is_python_2
            or imports & python.REMOVED_FROM_PYTHON
            or (declared.conda and project.uses(cls.language))
        )
        least = max(map(python.least_minor, certain[:_MOST_FILES_DATED]), default=0) if wants_python_of_day else 0
        needs = PythonNeeds(
            version=version and version[0],
            is_version_fixed=bool(setup.python),
            version_range=_project_files.valid_range([*declared.python_range, f">=3.{least}"]),
            wants_python_of_day=wants_python_of_day,
            requirements=tuple(dict.fromkeys(declared.requirements)),
            constraints=tuple(dict.fromkeys(declared.constraints)),
            modules=tuple(sorted(modules)),
            installs_project=installs_project,
            commands=setup.commands,
            commands_install=commands_install,
        )
        return cls(needs=needs, conda=tuple(dict.fromkeys(declared.conda)))

    @property
    def has_work(self) -> bool:
        return bool(self.needs.wants_python_of_day or self.conda or self.needs.commands)

    @property
    def sees_code(self) -> bool:
        return bool(self.needs.commands or self.needs.installs_project)

    def wish(self, build: Build) -> Wish:
        needs, fixed = self.needs, []
        if not (self.conda or build.has_conda or (needs.is_before_uv and needs.wants_python_of_day)):
            return Wish()
        if needs.version:
            fixed = [f"python {needs.version}.*", *(["pip"] if needs.is_before_uv else [])]
        elif needs.wants_python_of_day or needs.commands_install:
            fixed = [f"python >=3.{OLDEST_MINOR}"]
            if not any(re.search(r"[=<]\d", spec) for spec in self.conda):
                fixed = [f"python {_calendar.pythons_for(build.start, needs.version_range)[0]}.*"]
        if build.more.specs and not (needs.is_version_fixed or needs.is_before_uv or self.conda):
            # An older Python, for which the module was built, comes before a later date.
            newest = int((needs.version or _calendar.pythons_for(build.start, needs.version_range)[0]).split(".")[1])
            older = (f"3.{minor}" for minor in range(OLDEST_MINOR, newest))
            allowed = [f"3.{newest}", *(each for each in older if _calendar.allows(needs.version_range, each))]
            fixed = [f"python {'|'.join(f'{each}.*' for each in allowed)}"]
        imported = {package_of(module) for module in needs.modules}
        imported |= {"pytorch"} if "torch" in imported else set()
        # What a recipe names is wanted, whether or not its use can be seen.
        named = [re.split(r"[<>=!~ ]", spec)[0] for spec in self.conda if needs.commands_install or "r-base" in spec]
        return Wish(
            fixed=fixed,
            specs=self.conda,
            used=sorted(imported),
            forced=named,
            elsewhere=dict.fromkeys(imported - set(build.more.used), ()),
        )

    def install(self, build: Build) -> None:
        if self.has_work:
            on_own_python = _conda.SOURCE in build.without or (
                build.sandbox.has_own_image and not self.needs.is_version_fixed
            )
            if _conda.SOURCE in build.without:
                if self.needs.is_version_fixed:
                    raise SetupError(f"Python {self.needs.version} needs conda-forge, which could not be used.")
                build.session.note("The Python of the day was not to be had, so the sandbox's own is used.")
            Installer(self.needs, build, on_own_python=on_own_python).install()
            # Every release reads this folder, and none writes to it, as some do to JUPYTER_CONFIG_DIR.
            build.sandbox.put(f"etc/jupyter/{_NBCONVERT_SETTINGS}", self.nbconvert_settings)

    def tools(self) -> Mapping[str, str]:
        start = program("sitecustomize.py.txt").replace("PLAIN_FOLDER", repr(PLAIN_FOLDER.pattern))
        return {
            "bin/jupyter": _JUPYTER,
            "python/pass_over.py": _with_pattern("pass_over.py"),
            "python/absent.py": program("absent.py.txt"),
            "python/start/sitecustomize.py": start,
        }


def _with_pattern(name: str) -> str:
    return program(f"{name}.txt").replace("DRAWING_LIBRARY", repr(DRAWING_LIBRARY))


def _datable(saved_on: str) -> str | None:
    """A notebook only records where it last ran, which is not worth losing the libraries' date for."""
    if not (version := re.match(r"([23])\.(\d+)", saved_on)):
        return None
    return f"3.{max(int(version[2]), OLDEST_MINOR)}" if version[1] == "3" else version[0]
