"""Whether a run drew random numbers and seeded them, and how often to repeat one that may come out otherwise."""

import ast
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Literal

from attrs import asdict, frozen

from citeark_engine._code.syntax import nodes_of
from citeark_engine._io.file_kinds import is_code, is_source
from citeark_engine._run._code_run import CodeRun, is_shell
from citeark_engine._run._watching import Seen

Randomness = Literal["none", "seeded", "unseeded", "unknown"]

DEFAULT_REPEAT_SECONDS = 300
_ENOUGH_RUNS, _MOST_RUNS = 5, 10
_SHARE_FOR_MORE = 0.1
"""Of the budget, which further runs may take once there are enough."""
_SAME_RUNS = 3
_WATCHED_LANGUAGES = (".py", ".r", ".rmd", ".rnw", ".qmd")
_KEEP_ORDER = ("list", "tuple", "enumerate", "zip", "iter", "array", "join", "fromkeys", "Series", "sample")
# The system's entropy, the shell's and awk's generators, sets, and the order in which workers finish
_MAY_VARY = re.compile(
    r"urandom|/dev/random|SystemRandom|\bsecrets\b|\buuid|getpid|\bS?RANDOM\b|\bshuf\b|sort -R|\bs?rand\(\)"
    r"|(?<![\w.])(?:frozen)?set\(|\{(?:[^{}():\n]|\([^()\n]*\)|\{[^{}\n]*\})* for [^\n]*\}"
    r"|as_completed|imap_unordered|\bThread\("
)
_MAY_SEED = re.compile(r"(?i)seed|rand|rng|mt19937|twister|xoshiro")
_SET_METHODS = ("union", "intersection", "difference", "symmetric_difference")


@frozen(kw_only=True)
class Draws:
    """What one attempt showed, together with those that it started from."""

    seeded: bool = False
    unseeded: bool = False
    unknown: bool = False
    """It ran code whose generators cannot be seen."""
    may_seed: bool = False
    """Its code speaks of random numbers, or is not known."""
    hash_order: bool = False
    """Its Python takes items from a set in their order, which for strings changes with each start."""
    suspect: bool = False
    """Its code has a means to come out otherwise that no generator shows. Only another run can tell."""

    @staticmethod
    def of_all(draws: Iterable["Draws"]) -> "Draws":
        return Draws(**{name: True for each in draws for name, is_so in asdict(each).items() if is_so})

    @property
    def may_vary(self) -> bool:
        return self.unseeded or self.unknown or self.hash_order or self.suspect

    def randomness(self, outputs: Sequence[object] = ()) -> Randomness:
        """`outputs` are those of all runs of the same commands. Several settle what one leaves open."""
        # Code that names no seed has no other one to be tried with: it either varies by itself, or never does.
        is_open = self.unknown and (self.may_seed or len(outputs) < 2)
        steady: Randomness = "unknown" if is_open else "seeded" if self.seeded else "none"
        if len(outputs) < 2:
            return "unseeded" if self.unseeded or self.hash_order else steady
        if len(set(outputs)) == 1:
            return "unseeded" if self.unseeded and len(outputs) < _SAME_RUNS else steady
        # What varies may be only a printed time, and then the seeded numbers are still seeded.
        return "unseeded" if self.unseeded or steady == "none" else steady


def draws_of(seen: Seen, code: CodeRun) -> Draws:
    said = set[str]().union(*seen.draws.values())
    programs = [(pid, PurePosixPath(name)) for pid, name in seen.started.items()]
    silent = [path for pid, path in programs if pid not in seen.draws]
    is_built = any(not path.is_absolute() and not is_source(path.name) for path in silent)
    is_foreign = any(is_source(name) and not is_shell(name) and not _is_watched(name) for name in seen.read)
    is_unseen = (not seen.is_whole and not said) or (is_built and not is_foreign)
    is_cut_short = any("ended" not in words for words in seen.draws.values())
    is_other_python = any(re.fullmatch(r"python[\d.]*", path.name) for path in silent)
    sources = [text for name, text in code.texts.items() if is_code(name) or is_shell(name)]
    python = (text for name, text in code.texts.items() if name.endswith((".py", ".ipynb")))
    fixes_hashes = any(re.search(r"PYTHONHASHSEED=\d", text) for name, text in code.texts.items() if is_shell(name))
    return Draws(
        seeded="seeded" in said,
        unseeded="unseeded" in said,
        unknown="unknown" in said or is_unseen or is_foreign or is_cut_short or is_other_python,
        may_seed=is_unseen or any(map(_MAY_SEED.search, sources)),
        hash_order=not fixes_hashes and any(map(_uses_set_order, python)),
        suspect="compiled" in said or any(map(_MAY_VARY.search, sources)),
    )


def wants_another_run(draws: Draws, outputs: Sequence[object], *, seconds_each: float, budget: float) -> bool:
    """`outputs` are those of the runs so far, of which the first is not charged to the budget."""
    runs = len(outputs)
    if not draws.may_vary or runs >= _MOST_RUNS or (runs >= _SAME_RUNS and len(set(outputs)) == 1):
        return False
    if not (draws.unseeded or draws.unknown or draws.hash_order) and runs > 1 and len(set(outputs)) == 1:
        return False
    is_likely = draws.unknown or draws.hash_order or runs > 1
    enough = _ENOUGH_RUNS if draws.unseeded else _SAME_RUNS if is_likely else 1
    return budget > 0 and runs * seconds_each <= budget * (1 if runs < enough else _SHARE_FOR_MORE)


def _is_watched(name: str) -> bool:
    return name.lower().endswith(_WATCHED_LANGUAGES)


def _uses_set_order(source: str) -> bool:
    nodes = nodes_of(source)  # Python 2 has none, and hashes alike each time.
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Assign) and _is_set(node.value, names):
            names.update(map(_last_name, node.targets))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    ordered = {id(each) for call in calls if _last_name(call.func) in ("sorted", "len") for each in call.args}
    taken: Iterable[ast.expr] = (
        *(
            each
            for call in calls
            if _last_name(call.func) in _KEEP_ORDER and id(call) not in ordered
            for each in call.args
        ),
        *(node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)),
    )
    hashes = any(isinstance(call.func, ast.Name) and call.func.id == "hash" for call in calls)
    return hashes or any(_is_set(node, names - {""}) for node in taken)


def _is_set(node: ast.expr, names: set[str]) -> bool:
    while isinstance(node, ast.BinOp):
        node = node.left
    if isinstance(node, ast.Call):
        return _last_name(node.func) in ("set", "frozenset", *_SET_METHODS)
    return isinstance(node, ast.Set | ast.SetComp) or _last_name(node) in names


def _last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
