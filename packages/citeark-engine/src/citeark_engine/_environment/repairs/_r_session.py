"""Repairs of R code that takes its author's session for granted. They are guesses, so no number differs after one."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterable

from citeark_engine._code.notebooks import is_notebook
from citeark_engine._code.places import start_folder
from citeark_engine._code.repository import Repository
from citeark_engine._environment._sandbox import ENV
from citeark_engine._environment.ecosystems.r import R
from citeark_engine._environment.repairs._failure import Failure, Try
from citeark_engine._text.wording import listed

_UNDEFINED = re.compile(r"""object\s+['‘`]([\w.]+)['’`]\s+not\s+found|could\s+not\s+find\s+function\s+["“]([^"”\s]+)""")
_ATTACHED = re.compile(r"""\b(?:library|require)\(\s*["']?([A-Za-z][\w.]*)["']?\s*[,)]""")
_MOST_FILES = 300
_NUMBER = re.compile(r"(?i)(?:step|part)?[ _-]?(\d+)")


def earlier_scripts(failure: Failure) -> Try | None:
    """The objects, functions or packages that the scripts before it left in the session."""
    repository, script = failure.maker.repository, failure.script
    if not (names := _UNDEFINED.findall(failure.log)) or not _code(repository, script):
        return None
    name = "".join(names[-1])
    others = [each for each in repository.files if each not in failure.reach.files and not is_notebook(each)]
    others = [each for each in others if repository.language_of(each) == R.language]
    before = _numbered_before(script, others)
    defining = [each for each in others if _defines(_code(repository, each), name)]
    # Where several set the name and nothing gives their order, any choice may give the wrong data.
    if scripts := before if set(before) & set(defining) else defining if len(defining) == 1 else []:
        folders = [start_folder(repository, each) for each in scripts]
        call = f"run_first({_vector(scripts)}, {_vector(folders)})"
        return _with_prelude(failure, call, f"Ran {listed(scripts)} first, in the session of {script}.")
    if any(repair.kind == "absent_package" for repair in failure.last.repairs) and not _is_installed(failure, name):
        return None
    beside = before or [each for each in others if posixpath.dirname(each) == posixpath.dirname(script)]
    known = set(_ATTACHED.findall(_code(repository, script)))
    # A package can give a function, and seldom an object. Those of far files must not hide the near ones' functions.
    far = sorted(filter(repository.is_code, repository.files))[:_MOST_FILES] if names[-1][1] else []
    for files, whose, behind in ((beside, "the scripts beside it", "FALSE"), (far, "the other files", "TRUE")):
        attached = (name for each in files for name in _ATTACHED.findall(_code(repository, each)))
        packages = [package for package in dict.fromkeys(attached) if package not in known]
        known.update(packages)
        message = f"Attached {listed(packages)} for {script}, as {whose} do." if packages else ""
        if message and not defining and all(repair.message != message for repair in failure.last.repairs):
            return _with_prelude(failure, f"attach_first({_vector(packages)}, {behind})", message)
    return None


def absent_packages(failure: Failure) -> Try | None:
    """Such a package then costs only the statements that use it, and those that depend on them."""
    if not R.lacked(failure.log):
        return None
    message = "Went on without the R packages that are not to be had."
    return failure.last.repaired("absent_package", message, ["export CITEARK_R_WITHOUT_ABSENT=1"])


def later_statements(failure: Failure) -> Try | None:
    """The last resort, since much of a long script does not depend on the statement that fails."""
    if not failure.log.rstrip().endswith("Execution halted") or not _code(failure.maker.repository, failure.script):
        return None
    base = (failure.is_outdated and failure.last.of_the_day) or failure.last
    return base.repaired("went_on", "Let R go on after an error.", ["export CITEARK_R_GO_ON=1"])


def _is_installed(failure: Failure, name: str) -> bool:
    """If no package exports or documents the name, it is the absent one's, and a further run would be wasted."""
    word = re.compile(rb"(?<![\w.])%s(?![\w.])" % re.escape(name.encode()))
    homes = [mount.source / "lib/R" for mount in failure.last.environment.mounts if mount.target == ENV]
    lists = (
        path for home in homes for part in ("NAMESPACE", "help/AnIndex") for path in home.glob(f"*library/*/{part}")
    )
    return any(path.is_file() and not path.is_symlink() and word.search(path.read_bytes()) for path in lists)


def _code(repository: Repository, name: str) -> str:
    pieces = repository.content(name)[0] if name else ()
    return "\n".join(piece.source.code for piece in pieces if piece.language == R.language)


def _defines(code: str, name: str) -> bool:
    name = f"`?{re.escape(name)}`?"
    return re.search(rf"(?m)^{name} *=(?!=)|^[ \t]*{name}\s*<<?-|-> *{name} *$", code) is not None


def _numbered_before(script: str, others: Iterable[str]) -> list[str]:
    def number(name: str) -> int | None:
        found = _NUMBER.match(posixpath.basename(name))
        return int(found[1]) if found and posixpath.dirname(name) == posixpath.dirname(script) else None

    if (own := number(script)) is None:
        return []
    places = sorted((place, name) for name in others if (place := number(name)) is not None)
    return [name for place, name in places if (place, name) < (own, script)]


def _vector(texts: Iterable[str]) -> str:
    return f"c({', '.join(json.dumps(text, ensure_ascii=False) for text in texts)})"


def _with_prelude(failure: Failure, call: str, message: str) -> Try:
    """In the order of need: what an earlier script lacks goes before it."""
    parts = [shlex.quote(f"{call};"), '"${CITEARK_R_PRELUDE-}"']
    prelude = "".join(parts if "a script that ran first failed" in failure.log else reversed(parts))
    variables = f'CITEARK_R_FOR="$PWD"/{shlex.quote(failure.script)} CITEARK_TOP="$PWD"'
    return failure.last.repaired("session", message, [f"export {variables} CITEARK_R_PRELUDE={prelude}"])
