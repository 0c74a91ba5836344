"""Reads Python: what it imports, where in a repository those modules lie, and which Python it needs."""

import ast
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from citeark_engine._code.source import Language, Source, scan
from citeark_engine._code.syntax import parse_python, parsing

REMOVED_FROM_PYTHON = {"imp", "distutils", "asyncore", "asynchat", "cgi", "pipes", "imghdr", "audioop", "lib2to3"}
_PYTHON_2_ONLY = {"cPickle", "cStringIO", "StringIO", "urllib2", "ConfigParser", "Queue", "Tkinter", "__builtin__"}
STANDARD = {*sys.stdlib_module_names, *REMOVED_FROM_PYTHON, *_PYTHON_2_ONLY, "__main__"}
_WELL_KNOWN = {
    *("numpy", "scipy", "pandas", "matplotlib", "sklearn", "statsmodels", "seaborn", "yaml", "cv2", "PIL", "tqdm"),
    *("torch", "torchvision", "tensorflow", "keras", "jax", "transformers", "networkx", "numba", "spacy", "tables"),
}
"""A file of this name deep in a repository does not hide the library."""

_IMPORT_LINE = re.compile(
    r"^\s*(?:from\s+([\w.]+)\s+import\b|import\s+([\w.]+(?:\s+as\s+\w+)?(?:\s*,\s*[\w.]+)*))", re.M
)
_PYTHON_2 = re.compile(
    rf"""^\s*(?:print +["'\w]|except\s+[\w.]+\s*,\s*\w+\s*:)|^import ({"|".join(sorted(_PYTHON_2_ONLY))})\b""", re.M
)
_DYNAMIC = re.compile(r"\b(import_module|__import__|run_module|run_path|instantiate)\(")
_GUARDS = {"ImportError", "ModuleNotFoundError", "Exception"}
_CELL_MAGIC = re.compile(r"\s*%%(?!time|capture|prun)(\w+)")


def _read(text: str) -> Source:
    source = scan(text)
    source.runs_unnamed = _DYNAMIC.search(source.code) is not None
    source.is_guarded = re.search(r"(?m)^if\s.*__main__", source.code) is not None
    source.prints |= re.search(r"(?m)^\s*print ", source.code) is not None
    if (tree := parse_python(text)) is None:
        for module, modules in _IMPORT_LINE.findall(text):
            source.libraries |= {name.split()[0] for name in (module or modules).split(",")}
        return source
    for statement, is_optional in _statements(tree.body, is_optional=False):
        found = source.optional if is_optional else source.libraries
        match statement:
            case ast.Import(names):
                found.update(alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                parent = "." * level + (f"{module}." if module else "")
                found.update(parent + alias.name for alias in names)
    return source


PYTHON = Language(
    name="Python", suffixes=(".py",), programs=r"i?python[\d.]*|py|torchrun", command="python {}", read=_read
)


def split_magics(cell: str) -> tuple[str, str]:
    """A notebook cell's Python, with its lines where they were, and its shell commands."""
    if magic := _CELL_MAGIC.match(cell):
        return "", cell.lstrip().partition("\n")[2] if magic[1] in ("bash", "sh") else ""
    shell = re.findall(r"(?m)^[ \t]*(?:\w+ *= *)?(?:!|%(?=pip|conda|run))(.*)", cell)
    cell = re.sub(r"(?m)^([ \t]*)%(?:matplotlib|pylab).*", r"\1import matplotlib", cell)
    cell = re.sub(r"(?m)^([ \t]*)%time +", r"\1", cell)
    return re.sub(r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:!(?!=)|%+[a-z]).*|[\w.]+\?+ *)$", r"\1pass", cell), "\n".join(shell)


def is_python_2(source: Source) -> bool:
    found = _PYTHON_2.search(source.code)
    return found is not None and (found[1] is not None or parse_python(source.code) is None)


def least_minor(source: Source) -> int:
    """The oldest Python 3 that has all the syntax and standard library that it uses."""
    import vermin  # type: ignore[import-untyped]

    library: Any = vermin
    config = library.Config()
    config.set_eval_annotations("import annotations" not in source.code)
    try:
        with parsing():
            versions = library.detect(source.code, config)
    except (library.InvalidVersionException, SyntaxError, ValueError, RecursionError):
        return 0
    return max((version[1] for version in versions if version and version[0] == 3), default=0)


class Modules:
    """Finds the repository's own modules."""

    def __init__(self, files: Iterable[str]) -> None:
        self._roots: dict[str, set[str]] = defaultdict(set)
        for name in files:
            if name.endswith((".py", ".pyx", ".so", ".f90", ".cpp")):
                parts = name.split("/")
                for depth, part in enumerate(parts):
                    self._roots[part.partition(".")[0]].add("/".join(parts[:depth]))

    def roots(self, dotted: str, folder: str, start: str) -> set[str]:
        """The folders from which code in `folder` may import it, if Python was started with a script in `start`."""
        if level := len(dotted) - len(dotted.lstrip(".")):
            return {posixpath.normpath(posixpath.join(folder, "../" * (level - 1))).removesuffix(".")}
        top = dotted.partition(".")[0]
        everywhere = self._roots.get(top, set())
        return everywhere & {start, "", "src"} or (set() if top in STANDARD or top in _WELL_KNOWN else everywhere)

    @staticmethod
    def files(dotted: str, root: str) -> Iterator[str]:
        parts = dotted.lstrip(".").split(".")
        for depth in range(1, len(parts) + 1):
            path = posixpath.join(root, *parts[:depth])
            yield from (f"{path}.py", f"{path}/__init__.py")


def _statements(body: Iterable[ast.AST], *, is_optional: bool) -> Iterator[tuple[ast.AST, bool]]:
    for node in body:
        yield node, is_optional
        yield from _statements(getattr(node, "body", ()), is_optional=is_optional or _is_dispensable(node))
        for part in ("handlers", "orelse", "finalbody", "cases"):
            yield from _statements(getattr(node, part, ()), is_optional=is_optional)


def _is_dispensable(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return "TYPE_CHECKING" in (getattr(node.test, "id", ""), getattr(node.test, "attr", ""))
    for handler in node.handlers if isinstance(node, ast.Try) else ():
        caught = {getattr(name, "id", "") for name in ast.walk(handler.type)} if handler.type else _GUARDS
        if caught & _GUARDS and not re.search(r"\braise\b|exit\(", ast.unparse(handler)):
            return True
    return False
