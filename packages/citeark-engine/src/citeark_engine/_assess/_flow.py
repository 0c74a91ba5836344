"""Follows Python's literals to where they are printed, through any number of names, containers and loops.

Only what holds nothing but literals is followed. So a value that may also be computed is never taken for one.
"""

import ast
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from citeark_engine._assess._sources import Source
from citeark_engine._code.syntax import nodes_of
from citeark_engine._pairing._types import Found

_WRITES = re.compile(r"p?print|info|write(?:rows?|_text)?|dump")
_HANDS_ON = frozenset(
    "zip enumerate list tuple dict sorted reversed round float str format array asarray items values get join "  # noqa: SIM905
    "dumps DataFrame Series to_string to_csv to_latex to_markdown".split()
)
_AVERAGES = frozenset({"mean", "fmean", "average", "nanmean"})
_CHANGES = frozenset({"append", "extend", "insert", "update", "add", "setdefault", "fill"})
_MOST_VALUES = 500


class _Typed(NamedTuple):
    value: float
    is_average: bool = False


_Values = frozenset[_Typed] | None
"""None where something else than literals may be in it."""


class _Printed(NamedTuple):
    typed: _Typed
    texts: tuple[str, ...]
    """The words that the same call prints."""
    place: str


class LiteralFlow:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._given: dict[str, list[ast.expr | None]] = defaultdict(list)
        self._known: dict[str, _Values] = {}
        calls: list[tuple[Source, ast.Call]] = []
        for source in (each for each in sources if each.name.endswith((".py", ".ipynb"))):
            with suppress(RecursionError):
                for node in nodes_of(source.text):
                    for name, value in _bindings(node):
                        self._given[name].append(value)
                    if isinstance(node, ast.Call) and _WRITES.fullmatch(_last_name(node.func)):
                        calls.append((source, node))
        self._printed: list[_Printed] = []
        with suppress(RecursionError):
            self._printed += (each for source, call in calls for each in self._printed_by(source, call))

    def find(self, found: Found, *, is_a_score: bool) -> str | None:
        """An average of typed data is computed. One of typed scores is not."""
        number = found.output.number
        size = abs(Decimal(number.value or 0))
        if len(size.normalize().as_tuple().digits) < 2:
            return None
        half = float(Decimal(5).scaleb(int(size.as_tuple().exponent) - 1))
        for typed, texts, place in self._printed:
            is_equal = any(abs(typed.value * scale - float(size)) <= half for scale in (1, 100, 0.01))
            is_its_line = is_equal and all(text in number.source.text for text in texts)
            # Where the value is there twice, the other may be the literal, printed for comparison.
            if is_its_line and (is_a_score or not typed.is_average) and is_alone(found):
                how = "the average of literals" if typed.is_average else "a literal"
                return f"The output {number.text} is only {how}, printed in {place}, so it was not measured."
        return None

    def _printed_by(self, source: Source, call: ast.Call) -> Iterator[_Printed]:
        parts = [part for each in call.args for part in (each.values if isinstance(each, ast.JoinedStr) else [each])]
        strings = [each.value for each in parts if isinstance(each, ast.Constant) and isinstance(each.value, str)]
        texts = tuple(word for text in strings if "\n" not in text.strip() for word in text.split())
        for part in parts:
            yield from (_Printed(each, texts, source.place(call.lineno)) for each in self._of(part) or ())

    def _of(self, node: ast.expr | None) -> _Values:
        match node:
            case ast.Constant(value=float() | int() as value) if not isinstance(value, bool) and abs(value) < 1e300:
                return frozenset({_Typed(abs(value))})
            case ast.Constant():
                return frozenset()
            case ast.Name(id=name) | ast.Attribute(attr=name):
                if name not in self._known:
                    self._known[name] = None  # A name that depends on itself is computed.
                    self._known[name] = self._of_all(self._given.get(name, [None]))
                return self._known[name]
            case ast.Subscript(value=inner) | ast.FormattedValue(value=inner) | ast.UnaryOp(operand=inner):
                return self._of(inner)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.JoinedStr(values=items) | ast.Dict(values=items):
                return self._of_all(items)
            case ast.BinOp(ast.Constant(value=100), ast.Mult(), inner) | ast.BinOp(ast.Constant(value=str()), _, inner):
                return self._of(inner)
            case ast.BinOp(inner, ast.Mult() | ast.Div(), ast.Constant(value=100 | 100.0)):
                return self._of(inner)
            case ast.BinOp(ast.Call(ast.Name(id="sum"), [inner]), ast.Div(), ast.Call(ast.Name(id="len"))):
                return self._average(inner)
            case ast.Call(func, arguments) if _last_name(func) in _AVERAGES:
                return self._average(arguments[0] if arguments else getattr(func, "value", None))
            case ast.Call(func, arguments, keywords) if _last_name(func) in _HANDS_ON:
                return self._handed_on(func, [*arguments, *(each.value for each in keywords)])
        return None

    def _handed_on(self, func: ast.expr, arguments: list[ast.expr]) -> _Values:
        name = _last_name(func)
        if isinstance(func, ast.Attribute) and name not in ("array", "asarray", "dumps", "DataFrame", "Series"):
            return self._of_all([func.value, *(arguments if name in ("format", "join") else ())])
        return self._of_all(arguments[:1] if name == "round" else arguments)

    def _of_all(self, nodes: Sequence[ast.expr | None]) -> _Values:
        found = [self._of(node) for node in nodes]
        values = frozenset[_Typed]().union(*filter(None, found))
        return None if None in found or len(values) > _MOST_VALUES else values

    def _average(self, node: ast.expr | None) -> _Values:
        """Of each list of fractions that it may be. One of whole numbers holds outcomes or counts, which are data."""
        if self._of(node) is None:
            return None
        return frozenset(
            _Typed(abs(statistics.fmean(items)), is_average=True)
            for items in self._lists(node, set())
            if any(item % 1 for item in items)
        )

    def _lists(self, node: ast.expr | None, seen: set[str]) -> Iterator[list[float]]:
        for each in ast.walk(node) if node else ():
            if isinstance(each, ast.List | ast.Tuple):
                values = (item.value for item in each.elts if isinstance(item, ast.Constant))
                yield [value for value in values if isinstance(value, float | int)]
            elif isinstance(each, ast.Name) and each.id not in seen:
                seen.add(each.id)
                yield from (items for value in self._given.get(each.id, ()) for items in self._lists(value, seen))


def _bindings(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    """Names are not told apart by scope or by file. None stands for a value that is not followed."""
    match node:
        case ast.Assign(targets, value):
            yield from ((name, value) for target in targets for name in _names(target))
        case ast.AnnAssign(target, value=value) | ast.For(target, value) | ast.comprehension(target, value):
            yield from ((name, value) for name in _names(target))
        case ast.AugAssign(target) | ast.NamedExpr(target) | ast.withitem(optional_vars=ast.expr() as target):
            yield from ((name, None) for name in _names(target))
        case ast.arg(arg=name):
            yield name, None
        case ast.Call(ast.Attribute(target, method)) if method in _CHANGES:
            yield from ((name, None) for name in _names(target))
        case ast.Call(ast.Attribute(attr="add_argument"), [*_, ast.Constant(value=str() as option)], keywords):
            default = next((each.value for each in keywords if each.arg == "default"), None)
            yield option.lstrip("-").replace("-", "_"), default


def _names(target: ast.expr) -> list[str]:
    if isinstance(target, ast.Tuple | ast.List):
        return [name for each in target.elts for name in _names(each)]
    return _names(target.value) if isinstance(target, ast.Subscript | ast.Starred) else [_last_name(target)]


def _last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def is_alone(found: Found) -> bool:
    number = found.output.number
    value, step = Decimal(number.value or 0), Decimal(1).scaleb(int(Decimal(number.value or 0).as_tuple().exponent))
    equal = (each for each in found.file.outputs if abs(Decimal(each.number.value or 0) - value) < step)
    return all(each.number.span() == number.span() or each.name == found.output.name for each in equal)
