"""The code that an experiment may have run: its commands, the files that they reach, and what a patch adds."""

import difflib
import filecmp
import json
import os
import re
import tempfile
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from attrs import define

from citeark_cap.content import Experiment, Plan, Step
from citeark_engine._code.notebooks import is_notebook, parse_notebook
from citeark_engine._io.file_kinds import BUILD_FILES, is_source
from citeark_engine._io.files import decode_text
from citeark_engine._io.patches import apply_patch
from citeark_engine._io.trees import walk
from citeark_engine._required import needed_by

_MAX_FILE_BYTES = 4 * 2**20
_MAX_NOTEBOOK_BYTES = 64 * 2**20
_PROSE_SUFFIXES = frozenset({".md", ".rst", ".tex", ".bib"})
_FOREIGN_FOLDERS = frozenset({".git", ".hg", "node_modules", "site-packages", ".ipynb_checkpoints", "__pycache__"})
_INLINE_CODE = re.compile(r"`(?:r|\{\w+\}) [^`]+`|\\Sexpr\{[^}]+\}")
_BY_CONVENTION = frozenset({"sitecustomize", "usercustomize", "conftest"})


@define(eq=False, slots=False)
class Source:
    """`name` tells its language. `added` are the numbers of the lines that the patch wrote."""

    name: str
    text: str
    kind: str = "file"
    added: frozenset[int] = frozenset()
    cell_starts: tuple[tuple[int, int], ...] = ()
    """For a notebook: the line of `text` on which each code cell starts, and that cell's number."""
    language: str = ""
    prose: str = ""
    """A notebook's text, with a null character for each piece of code."""

    def place(self, line: int) -> str:
        if self.kind == "command":
            return "the command"
        for start, cell in reversed(self.cell_starts):
            if start <= line:
                return f"{self.name}, cell {cell}, line {line - start + 1}"
        return f"{self.name}, line {line}" + (", which the patch adds" if line in self.added else "")

    @cached_property
    def code(self) -> str:
        """The text with its comments blanked out, each character in its place."""
        from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
        from pygments.util import ClassNotFound

        suffix = PurePosixPath(self.name).suffix.lower()
        language = self.language or {".m": "matlab", ".r": "r", ".pl": "perl", ".h": "cpp"}.get(suffix)
        try:
            lexer = get_lexer_by_name(language) if language else get_lexer_for_filename(self.name)
        except ClassNotFound:
            return re.sub(r"(?m)^\s*(?:#|//|%).*", lambda comment: _blank(comment[0]), self.text)
        prints_its_doc = "__doc__" in self.text
        parts: list[str] = []
        for _, token, text in lexer.get_tokens_unprocessed(self.text):
            is_comment = token[:1] == ("Comment",) and not token[-1].startswith("Preproc")
            # Pygments takes any triple-quoted string that starts a line for a docstring, an argument too.
            is_doc = (
                token[-1:] == ("Doc",)
                and not prints_its_doc
                and not "".join(parts[-4:]).rstrip().endswith(("(", ",", "\\"))
            )
            parts.append(_blank(text) if is_comment or is_doc else text)
        code = "".join(parts)
        return code if len(code) == len(self.text) else self.text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    @cached_property
    def mentions(self) -> frozenset[str]:
        """Words, and globs of a suffix, by which it may name other files."""
        text = re.sub(r"(?m)^\s*(?:#(?!include)|//|%).*", "", self.text)
        return frozenset(re.findall(r"[\w-]+|[*%]\.\w+", text)) | frozenset(re.findall(r"\w+", text))


class Sources:
    def __init__(self, plan: Plan, code: Path | None) -> None:
        self._plan, self._code = plan, code
        self._reached: dict[str, list[Source]] = {}

    def of(self, experiment: Experiment) -> list[Source]:
        if experiment.id not in self._reached:
            self._reached[experiment.id] = self._reach(experiment)
        return self._reached[experiment.id]

    def _reach(self, experiment: Experiment) -> list[Source]:
        """A file counts if a command names it, or a file that counts does. Where no command names one, all count."""
        commands = [Source("command.sh", text + "\n", "command") for text in self._commands(experiment)]
        waiting = list(self._files)
        reached, frontier = list(commands), commands
        while frontier:
            mentioned = frozenset[str]().union(*(source.mentions for source in frontier))
            frontier = [source for source in waiting if _is_named(source, mentioned)]
            waiting = [source for source in waiting if not _is_named(source, mentioned)]
            reached += frontier
        is_blind = all(source.kind == "command" or _is_build_file(source) for source in reached)
        is_inline = any(re.search(r"\s-[ce]\s|<<|^\s*(?:echo|printf)\b", text) for text in experiment.commands)
        return reached + [source for source in waiting if source.added or (is_blind and not is_inline)]

    def _commands(self, experiment: Experiment) -> list[str]:
        work: dict[str, Step | Experiment] = {step.id: step for step in self._plan.steps}
        work |= {other.id: other for other in self._plan.experiments}
        required = (work[name] for name in needed_by(self._plan, experiment.requires) if name in work)
        commands = [command for each in (experiment, *required) for command in each.commands]
        return commands + [command for command in self._plan.setup.commands if "install" not in command]

    @cached_property
    def _files(self) -> list[Source]:
        texts = dict(_code_files(self._code)) if self._code else {}
        added: dict[str, frozenset[int]] = {}
        if self._code and self._plan.patch:
            for name, text in _patched_texts(self._code, self._plan.patch):
                added[name], texts[name] = _added_lines(_text_of(self._code / name), text), text
        return [_source(name, text, added.get(name, frozenset())) for name, text in sorted(texts.items())]


def _patched_texts(code: Path, patch: str) -> Iterator[tuple[str, str]]:
    """The files that the patch adds or changes, but for prose, as the run had them."""
    with tempfile.TemporaryDirectory() as folder:
        if apply_patch(code, patch, Path(folder, "code")) is None:
            for name, entry in walk(Path(folder, "code")):
                is_meant = PurePosixPath(name).suffix.lower() not in _PROSE_SUFFIXES and entry.is_file(
                    follow_symlinks=False
                )
                if is_meant and not ((code / name).is_file() and filecmp.cmp(code / name, entry)):
                    yield name, _text_of(Path(entry))


def _added_lines(old: str, new: str) -> frozenset[int]:
    changes = difflib.SequenceMatcher(None, old.split("\n"), new.split("\n")).get_opcodes()
    return frozenset(line + 1 for kind, _, _, start, end in changes if kind != "equal" for line in range(start, end))


def _text_of(path: Path) -> str:
    return decode_text(path.read_bytes()).replace("\r\n", "\n") if path.is_file() else ""


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _is_build_file(source: Source) -> bool:
    return PurePosixPath(source.name).name.lower() in BUILD_FILES


def _is_named(source: Source, mentioned: frozenset[str]) -> bool:
    path = PurePosixPath(source.name)
    if _is_build_file(source):
        return not mentioned.isdisjoint({"make", "snakemake", "just", path.name})
    names = {path.stem, path.stem.rpartition(".")[2], f"*{path.suffix}", f"%{path.suffix}"}
    if path.stem in ("__init__", "__main__", "mod", "index") or path.parent.name == "R":
        names.add(path.parent.name if path.parent.name != "R" else "library")
    return path.stem in _BY_CONVENTION or not mentioned.isdisjoint(names)


def _code_files(root: Path) -> Iterator[tuple[str, str]]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in _FOREIGN_FOLDERS]
        for path in (Path(folder, name) for name in names):
            suffix = path.suffix.lower()
            if (suffix not in ("", ".ipynb") and not is_source(path.name)) or path.is_symlink() or not path.is_file():
                continue
            with path.open("rb") as file:
                if not suffix and path.name.lower() not in BUILD_FILES and file.peek(2)[:2] != b"#!":
                    continue
                data = file.read(_MAX_NOTEBOOK_BYTES if suffix == ".ipynb" else _MAX_FILE_BYTES)
            yield path.relative_to(root).as_posix(), decode_text(data).replace("\r\n", "\n")


def _source(name: str, text: str, added: frozenset[int]) -> Source:
    """Of a notebook, its code alone: saved outputs and prose rightly quote the results."""
    if not is_notebook(name):
        return Source(name, text, added=added)
    if (notebook := parse_notebook(text, name)) is None:
        return Source(name, text if added else "", added=added)
    lines: list[str] = []
    starts = []
    for number, cell in enumerate(notebook.cells, 1):
        if cell.kind != "code" or not cell.is_run:
            continue
        if cell.line is None:
            starts.append((len(lines) + 1, number))
        lines += [""] * ((cell.line or 0) - 1 - len(lines)) + cell.source.removesuffix("\n").split("\n")
    if starts:
        patch_text = "\n".join(line for number, line in enumerate(text.split("\n"), 1) if number in added)
        added = frozenset(i for i, line in enumerate(lines, 1) if line.strip() and json.dumps(line)[:-1] in patch_text)
    prose = "\0".join(_INLINE_CODE.sub("\0", cell.source) for cell in notebook.cells if cell.kind != "code")
    code = "\n".join(lines) + "\n"
    return Source(name, code, added=added, cell_starts=tuple(starts), language=notebook.language, prose=prose)
