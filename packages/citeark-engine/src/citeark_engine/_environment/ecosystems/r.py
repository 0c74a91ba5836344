"""R and its packages: from conda-forge, else from CRAN as it was, a git host or the repository itself."""

import json
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

from attrs import frozen
from packaging.version import Version

from citeark_engine._code.drawing import DRAWS, PICTURE
from citeark_engine._code.notebooks import JUPYTER, LITERATE
from citeark_engine._code.places import PLAIN_FOLDER
from citeark_engine._code.source import Language, Source, scan
from citeark_engine._environment._conda import NeedsMoreError, Wish
from citeark_engine._environment._ecosystem import Build, Ecosystem, Project
from citeark_engine._environment._tools import program
from citeark_engine._environment.ecosystems import _cran

_BASE = {
    *("R", "base", "compiler", "datasets", "graphics", "grDevices", "grid", "methods", "parallel", "splines", "stats"),
    *("stats4", "tcltk", "tools", "utils"),
}
_NAME = r"[A-Za-z][\w.]*"
_QUOTED = rf"[‘“'\"`]{_NAME}[’”'\"`]"
_QUOTED_LIST = rf"{_QUOTED}(?:,? ?(?:and )?{_QUOTED})*"
_PACKAGE = re.compile(
    rf"""\b(?:library|require|requireNamespace)\(\s*(?:["']({_NAME})|({_NAME})(?![\w.]|[^()]*character))|\b({_NAME}):::?\w"""
)
_PACKAGE_LIST = re.compile(
    r"\b(?:p_load|shelf|[\w.]*(?i:packages?|pkgs?|lib(?:s|raries))[\w.]*\s*(?:<-|=)\s*c)\(([^()]*)\)"
    r"|apply\(\s*c\(([^()]*)\)\s*,\s*(?:library|require)\b"
)
_UNNAMED = re.compile(r",\s*source\b|\bsource\(\s*\w+\s*[,)]")
_FROM_GITHUB = re.compile(r"""install_github\(\s*(?:repo\s*=\s*)?\\?["']([\w.-]+/[\w.-]+)(?:@([\w.-]+))?""")
_KNIT = """#!/bin/sh
# A document with no R in it was made into a notebook.
[ -f "$1.ipynb" ] && exec jupyter execute "$1.ipynb"
exec Rscript "${0%/*}/../R/knit.R" "$@"
"""
# A project's .Rprofile would download renv, and hide the installed packages. Older releases heed only the second.
_WITHOUT_RENV = {"RENV_CONFIG_AUTOLOADER_ENABLED": "FALSE", "RENV_R_INITIALIZING": "true"}


def _read(text: str) -> Source:
    source = scan(text)
    source.libraries = {"".join(groups) for groups in _PACKAGE.findall(source.code)}
    for listed in _PACKAGE_LIST.findall(source.code):
        source.libraries |= set(re.findall(rf"""(?:^|,)\s*["']?({_NAME})["']?\s*(?=,|$)""", "".join(listed)))
    source.runs_unnamed = _UNNAMED.search(source.code) is not None
    return source


@frozen(kw_only=True)
class R(Ecosystem):
    language = Language(name="R", suffixes=(".r",), programs="Rscript|R", command="Rscript {}", read=_read)
    lacking = (
        r"(?:there is no package called|(?:[Pp]ackage(?:s|\(s\))?|dependency|dependencies)"
        rf"(?= {_QUOTED_LIST} (?:is |are |must be )?(?:required|needed|installed|not available))) ({_QUOTED_LIST})"
    )
    outdated = r"is not an exported object from|is (?:now )?defunct"

    version: str | None = None
    least_version: str | None = None
    """What the repository's own packages ask for."""
    packages: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()
    """Those that are taken even if the others must then be of a later day."""
    locked: Mapping[str, str] = {}
    """Versions, by package."""
    remotes: Mapping[str, str] = {}
    """GitHub's `owner/name/revision`, by package."""
    own: Mapping[str, str] = {}
    """The repository's own packages, with their folders."""
    keeps_renv: bool = False
    is_given: bool = False
    """The image has it, and it is left as it is."""

    @classmethod
    def detect(cls, project: Project) -> Self | None:
        files, repository = project.reach.files, project.repository
        kinds = {posixpath.splitext(p.file)[1].lower() for p in project.reach.pieces if p.language == cls.language}
        if not project.uses(cls.language) or project.has_own_image:
            return cls(is_given=True) if any(name.lower().endswith(LITERATE) for name in files) else None
        drivers = {*(["knitr"] if kinds & set(LITERATE) else ()), *(["IRkernel"] if JUPYTER in kinds else ())}
        packages = project.libraries(cls.language) | drivers
        code = "\n".join(source.code for source in project.reach.sources(cls.language))
        forced, least = drivers | project.learned.get(cls.language.name, set()), []
        forced |= _attached_by_all(project)
        own, remotes = {}, _remotes(code + (project.declared.text_of("Dockerfile") or ""))
        for name in repository.named("DESCRIPTION"):
            fields = next(_cran.records(repository.text(name)), {})
            is_loaded = "/" not in name and re.search(r"\bload_all\(", code)
            if fields.get("Package") in packages or is_loaded:
                own[fields.get("Package", "")] = posixpath.dirname(name) or "."
                namespace = project.declared.text_of(posixpath.join(posixpath.dirname(name), "NAMESPACE")) or ""
                packages |= {*_cran.needs(fields), *re.findall(rf"\bimport(?:From)?\(\"?({_NAME})", namespace)}
                # It cannot be loaded without these.
                forced |= set(_cran.needs(fields)) - _BASE if fields.get("Package") in forced else set()
                least += re.findall(r"\bR\s*\(>=?\s*(\d+(?:\.\d+)+)", fields.get("Depends", ""))
                for script in (each for each in repository.files if each.startswith(name.replace("DESCRIPTION", "R/"))):
                    packages |= {name for piece in repository.content(script)[0] for name in piece.source.libraries}
            for remote in re.findall(r"[\w.-]+/[\w.@-]+", fields.get("Remotes", "")):
                remotes |= _remotes(f"install_github('{remote}")
        version, locked = _read_lock(project, remotes)
        is_pinned = any(re.match(r"r-base\W", spec) for spec in project.declared.conda)
        return cls(
            version=version,
            least_version=None if is_pinned else max(least, key=Version, default=None),
            packages=tuple(sorted(packages - _BASE - own.keys())),
            forced=tuple(sorted(forced)),
            locked=locked,
            remotes={name: place for name, place in remotes.items() if name not in own},
            own=own,
            # A recipe that runs R in set-up may have filled the project's own library, which is then left in use.
            keeps_renv=cls.language.name in repository.reach(project.setup.commands).libraries,
        )

    @property
    def has_work(self) -> bool:
        return not self.is_given

    @property
    def sees_code(self) -> bool:
        return bool(self.own)

    def wish(self, build: Build) -> Wish:
        if self.is_given:
            return Wish()
        index = _cran.index(build, self.packages) if self.packages or self.locked else {}
        names = list(map(_on_conda, self.packages))
        specs = [
            _on_conda(name) + (f"={self.locked[name].replace('-', '_')}" if name in self.locked else "")
            for name in self.packages
        ]
        bound = f"={self.version}" if self.version else f">={self.least_version}" if self.least_version else ""
        return Wish(
            specs=(f"r-base{bound}", *specs),
            used=tuple(names),
            forced=("r-base", *map(_on_conda, self.forced)),
            loose=tuple(names),
            elsewhere={_on_conda(name): list(map(_on_conda, set(needs) - _BASE)) for name, needs in index.items()},
        )

    def install(self, build: Build) -> None:
        if self.is_given or not (self.packages or self.own):
            return
        settings = build.session.settings
        waiting = {name for name in self.packages if _on_conda(name) in build.waiting}
        # One that comes from source may need one that waits.
        waiting |= {name for name in self.packages if build.waiting and _on_conda(name) in build.moved}
        build.sought[self.language.name] = sorted({*self.packages, *(() if waiting else self.own)} - waiting)
        sources = [(name, "version", version) for name, version in self.locked.items()]
        for name, place in self.remotes.items():
            repository, _, revision = place.rpartition("/")
            sources.append((name, "address", f"{settings.github}/{repository}/archive/{revision}.tar.gz"))
        sources += [(name, "folder", folder) for name, folder in self.own.items()]
        table = build.sandbox.give("sources.tsv", ["\t".join(row) for row in sources if all(map(str.isprintable, row))])
        wanted = build.sandbox.give("packages.txt", [*self.packages, *self.own])
        script = build.sandbox.give("install.R", [program("install.R")])
        build.session.progress("Installing R's packages")
        # Only looking, so that conda-forge's files can stay links to the shared downloads.
        command = f"Rscript --vanilla {script} {wanted} {table} {_cran.arguments(build)}"
        ran = build.sandbox.run(command, None, access="look")
        if (compiled := re.search(rf"(?m)^citeark compiles: ({_NAME})", ran.stdout)) and not build.more.compiles:
            raise NeedsMoreError(f"The R package {compiled[1]} needs compilers.", Wish(compiles=True))
        build.sandbox.adopt("site-library", "lib/R/site-library")
        for line in re.findall(r"(?m)^citeark: (.{1,400})", ran.stdout)[:50]:
            build.session.note(line)
        if not ran.ok:
            build.session.note(f"R's packages could not be completed: {ran.reason}")

    def tools(self) -> Mapping[str, str]:
        drawing = program("drawing.R").replace("DRAWS", json.dumps(DRAWS.pattern))
        return {
            "bin/knit": _KNIT,
            "R/drawing.R": drawing.replace("PICTURE", json.dumps(PICTURE.pattern)),
            "R/addresses.R": program("addresses.R").replace("PLAIN_FOLDER", json.dumps(PLAIN_FOLDER.pattern)),
            "R/going_on.R": program("going_on.R"),
            "R/knit.R": program("knit.R"),
            "R/session.R": program("session.R"),
            "R/Rprofile.site": program("Rprofile.site"),
        }

    def variables(self, tools: str) -> Mapping[str, str]:
        if self.is_given:
            return {}
        # R cannot tell a sandbox's time zone, and some packages then refuse all dates.
        return {"R_PROFILE": f"{tools}/R/Rprofile.site", "TZ": "UTC", **({} if self.keeps_renv else _WITHOUT_RENV)}


def _attached_by_all(project: Project) -> set[str]:
    """An environment without one of these would be built only to fail."""
    reaches = map(project.repository.reach, project.experiments)
    codes = ("\n".join(source.code for source in reach.sources(R.language)) for reach in reaches)
    attached = [set(re.findall(rf"""(?m)^library\(["']?({_NAME})["']?\)""", code)) for code in codes if code]
    return set.intersection(*attached) - _BASE if attached else set()


def _on_conda(package: str) -> str:
    return f"r-{package.lower()}"


def _remotes(code: str) -> dict[str, str]:
    return {place.partition("/")[2]: f"{place}/{revision or 'HEAD'}" for place, revision in _FROM_GITHUB.findall(code)}


def _read_lock(project: Project, remotes: dict[str, str]) -> tuple[str | None, dict[str, str]]:
    """R's version and the packages'. Those from GitHub are added to `remotes`."""
    if name := min(project.repository.named("renv.lock"), key=len, default=None):
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            lock = json.loads(project.repository.text(name))
            version = re.findall(r"^\d+\.\d+", lock["R"]["Version"])
            entries = {key: entry for key, entry in lock.get("Packages", {}).items() if re.fullmatch(_NAME, key)}
            for package, entry in entries.items():
                if entry.get("Source") == "GitHub":
                    remotes[package] = "{RemoteUsername}/{RemoteRepo}/{RemoteSha}".format_map(entry)
            project.declared.sources.append(name)
            locked = {key: entry["Version"] for key, entry in entries.items()}
            return next(iter(version), None), {key: v for key, v in locked.items() if re.fullmatch(r"\d[\d.-]*", v)}
        project.declared.notes.append(f"{name} could not be read, and was not used.")
    return None, {}
