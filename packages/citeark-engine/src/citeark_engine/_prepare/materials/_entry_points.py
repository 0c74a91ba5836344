"""What a repository runs, going by what its files do: ranked, and ordered by what each reads and writes."""

import posixpath
import re
import shlex
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from attrs import frozen

from citeark_cap.content import Experiment
from citeark_engine._code.notebooks import LITERATE, is_notebook
from citeark_engine._code.places import ancestors, start_folder
from citeark_engine._code.repository import Reach, Repository, inside
from citeark_engine._code.source import UNKNOWN, shared_files
from citeark_engine._prepare.materials import _runs
from citeark_engine._prepare.materials._naming import free_id
from citeark_engine._prepare.materials._readme import Readme
from citeark_engine._prepare.materials._runs import Run

_MAIN_NAME = re.compile(r"(?i)[\d_-]*(main|run|run_?all|run_experiments?|reproduce|replicat\w+|master)(_all|_results)?")
_TABLE = re.compile(r"(?i)(?<![a-z.])(?:table|tabla|tabelle|tab)[ _.-]?S?\d+")
_SET_ASIDE = re.compile(r"(?i)(^|[/_ -])(old|archived?|backup|deprecated|unused|scratch|copy)([/_ .-]|$)")
_LOOP = re.compile(r"(?m)^[ \t]*(?:for|while|repeat)\b")
_RUNS_DOCUMENTS = re.compile(r"(?i)render|knit|weave|purl|quarto|jupyter|ipython|nb(convert|client)|papermill|execute")
_INLINE = re.compile(r"`r |\\Sexpr")
_CHUNK = re.compile(r"(?m)^[\t >]*(?:```+ *\{|<<.*>>=)")
_STARTS_A_SESSION = re.compile(r"(?m)^(?:library|require|install\.packages|(?:pacman::)?p_load|setwd)\(")
_MANY_INLINE = 10
_MOST_SCRIPTS = 1500
_DEEPEST = 4


@frozen
class EntryPoint:
    run: Run
    reach: Reach
    rank: int
    """How likely it is to give the paper's numbers."""
    shows_results: bool = False
    """It is a notebook or a manuscript, or it names a table."""

    @property
    def runs(self) -> set[str]:
        """A script may name a document only to count its words or to compare its versions."""
        texts = [*(piece.source.code for piece in self.reach.pieces if not is_notebook(piece.file))]
        texts += (" ".join(command.words) for command in self.reach.commands)
        runs_documents = any(map(_RUNS_DOCUMENTS.search, texts))
        return {name for name in self.reach.files if runs_documents or not is_notebook(name)}

    @property
    def cost(self) -> int:
        """Its loops: all that can be told of its time before it has run."""
        return sum(len(_LOOP.findall(piece.source.code)) for piece in self.reach.pieces)


def has_main_at_top(repository: Repository) -> bool:
    top = (name for name in repository.files if "/" not in name and repository.is_code(name))
    return any(_MAIN_NAME.fullmatch(PurePosixPath(name).stem) for name in top)


def find_entry_points(repository: Repository, readme: Readme) -> list[EntryPoint]:
    """The likeliest first, then the cheapest. A file that another one runs or imports is left to that one."""
    names = [name for name in repository.files if _may_be_run(repository, name)][:_MOST_SCRIPTS]
    points: dict[str, EntryPoint] = {}
    reached: set[str] = set()
    for name in sorted(names, key=lambda name: not _MAIN_NAME.fullmatch(PurePosixPath(name).stem)):
        if (name not in reached or _is_guarded(repository, name)) and (point := _entry_point(repository, name, readme)):
            points[name] = point
            reached.update(point.runs)
    makes = (
        _runs.make_run(f"make {goal}".strip(), goal.split(), repository, "")
        for goal in ("reproduce", "all", "results", "")
    )
    if make := next(filter(None, makes), None):
        points = {"": EntryPoint(make, repository.reach([make.command]), rank=9), **points}
    users: dict[str, set[str]] = {name: set() for name in points}
    for name, point in points.items():
        for used in (point.runs - {name}) & points.keys():
            users[used].add(name)

    def stands_alone(name: str) -> bool:
        others = {other for other in users[name] if other not in points[name].reach.files}
        # A guarded module that others only import may be a program too, unless a program that uses it is one.
        is_program = bool(name) and _is_guarded(repository, name)
        is_imported = all(other.endswith((".py", ".ipynb")) and not _is_guarded(repository, other) for other in others)
        return not others or (is_program and is_imported)

    alone = [name for name in points if stands_alone(name)]
    alone.sort(key=lambda name: (bool(users[name]), -points[name].rank, points[name].cost))
    return [points[name] for name in alone]


def as_experiments(
    repository: Repository, points: Sequence[EntryPoint], readme: Readme, taken: Collection[str]
) -> list[Experiment]:
    """Each after those whose files it needs."""
    ids: dict[int, str] = {}
    for index, point in enumerate(points):
        ids[index] = free_id(point.run, [*taken, *ids.values()])
    ordered: dict[int, Experiment | None] = {}

    def place(index: int) -> None:
        point, ordered[index] = points[index], None
        requires, provided = [], set[str]()
        for other in ids:
            # Of several that write a file, the likeliest will do.
            if files := set(_needed(repository, point, points[other], readme)) - provided:
                if other not in ordered:
                    place(other)
                if ordered[other]:  # One that is still being placed would close a circle.
                    requires.append(ids[other])
                    provided |= {name for name in files if "*" not in name}
        del ordered[index]
        ordered[index] = Experiment(
            id=ids[index],
            commands=(point.run.command,),
            title="Makefile" if point.run.program == "make" else point.run.program,
            context=tuple(readme.remarks_on_data),
            source="entry_point",
            requires=tuple(requires),
            binds_by_name=True,
        )

    for index in ids:
        if index not in ordered:
            place(index)
    return [experiment for experiment in ordered.values() if experiment]


def _may_be_run(repository: Repository, name: str) -> bool:
    is_private = any(part.startswith(("_", "test_")) for part in name.split("/"))
    if is_private or not repository.is_code(name) or name.count("/") > _DEEPEST or not name.isprintable():
        return False
    # What lies in a Python or an R package is its library, though a compendium may keep its scripts there.
    folder = posixpath.dirname(name)
    is_in_r_package = (
        folder.endswith("R") and posixpath.join(posixpath.dirname(folder), "NAMESPACE") in repository.files
    ) and not _STARTS_A_SESSION.search(repository.text(name))
    is_manuscript = name.lower().endswith(LITERATE) and name.startswith("docs/")
    return (
        not is_in_r_package
        and (is_manuscript or not _runs.is_chore(name))
        and not _runs.is_typesetting(repository, name)
    )


def _is_guarded(repository: Repository, name: str) -> bool:
    return any(piece.source.is_guarded for piece in repository.content(name)[0])


def _entry_point(repository: Repository, name: str, readme: Readme) -> EntryPoint | None:
    pieces, shell_text = repository.content(name)
    if is_notebook(name):
        if not pieces or not _may_compute(repository, name):
            return None
        command = _runs.command_for(repository, name)
    elif pieces and pieces[0].source.only_defines:
        return None
    else:
        folder = start_folder(repository, name) if pieces else _shell_folder(repository, name, shell_text)
        command = _runs.command_for(repository, posixpath.relpath(name, folder or "."))
        command = f"cd {shlex.quote(folder)} && {command}" if folder else command
    reach = repository.reach([command])
    if not (pieces or reach.pieces or re.search(r"(?m)^\s*\./", shell_text)):
        return None
    notebook = repository.notebook(name) if is_notebook(name) else None
    text = "\n".join(cell.source for cell in notebook.cells) if notebook else repository.text(name)
    names_tables = _TABLE.search(f"{name} {text}") is not None
    only_draws = any(piece.source.draws for piece in pieces) and not any(piece.source.prints for piece in pieces)
    signs = (
        (4, _MAIN_NAME.fullmatch(PurePosixPath(name).stem)),
        (3, names_tables),
        (3, notebook and _INLINE.search(text)),
        (3, notebook and len(_INLINE.findall(text)) >= _MANY_INLINE),
        (1, readme.place_of(name) is not None),
        (1, notebook or reach.writes or any(piece.source.prints for piece in reach.pieces)),
        (-2, only_draws and not notebook and not reach.writes),
        (-9, _SET_ASIDE.search(name)),
    )
    rank = sum(weight for weight, holds in signs if holds)
    return EntryPoint(Run(command, name), reach, rank, shows_results=names_tables or notebook is not None)


def _may_compute(repository: Repository, name: str) -> bool:
    """Most READMEs in R Markdown only set knitr's options, and a template only fills in a date or a name."""
    if name.lower().endswith(LITERATE):
        text = repository.text(name)
        chunks = len(_CHUNK.findall(text)) + (len(_INLINE.findall(text)) >= _MANY_INLINE)
    else:
        chunks = len(notebook.code_cells) if (notebook := repository.notebook(name)) else 0
    return chunks > (2 if PurePosixPath(name).stem.lower() == "readme" else 0)


def _shell_folder(repository: Repository, script: str, text: str) -> str:
    words = set(re.findall(r"[\w./-]+", text))
    return max(ancestors(script), key=lambda folder: sum(inside(folder, word) in repository.files for word in words))


def _needed(repository: Repository, point: EntryPoint, other: EntryPoint, readme: Readme) -> list[str]:
    """The files for which `point` waits for `other`. For a shipped one, only if the README puts its writer first."""
    reads = point.reach.reads - set(shared_files(point.reach.writes, point.reach.reads))
    if other is point or other.rank < -4 or not (between := shared_files(other.reach.writes, reads)):
        return []
    if absent := [path for path in between if not _is_shipped(repository, path)]:
        return absent
    first, then = readme.place_of(other.run.program), readme.place_of(point.run.program)
    can_run = all(_is_shipped(repository, path) for path in other.reach.reads - {UNKNOWN})
    if first is None or then is None or first > then or not can_run:
        return []
    return shared_files([p for p in other.reach.writes if "*" not in p], [p for p in between if "*" not in p])


def _is_shipped(repository: Repository, path: str) -> bool:
    return bool(shared_files(repository.files, [path]) if "*" in path else repository.named(path))
