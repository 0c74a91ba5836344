"""Turns the content types into JSON objects and back, checking every field against its annotation.

Keys are camelCase, and a field at its default is left out. As attrs does for `__init__`, one function is compiled
for each class: a CAP can hold a million values, and walking annotations for each would cost several times the parse.
The source comes from the classes alone, never from a file.
"""

import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NoReturn, TypeVar, Union, get_args, get_origin
from urllib.parse import quote, unquote

import attrs

from citeark_cap._errors import CapError, shown

T = TypeVar("T")

DECIMAL = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,6})?"
DIGEST = "[0-9a-f]{64}"
_UNSAFE_IN_KEY = re.compile(r"[^\x00-\x24\x26-\x7f]+")


def wire_name(field: str) -> str:
    first, *rest = field.split("_")
    return first + "".join(word.title() for word in rest)


def default_of(field: "attrs.Attribute[Any]") -> Any:
    default: Any = field.default
    return default.factory() if hasattr(default, "factory") else default


def without_none(annotation: Any) -> Any:
    """`X` for `X | None`, else None."""
    if get_origin(annotation) in (Union, UnionType):
        return next(argument for argument in get_args(annotation) if argument is not NoneType)
    return None


def _escape_key(key: str) -> str:
    return _UNSAFE_IN_KEY.sub(lambda match: quote(match[0]), key)


def _unescape_key(key: str) -> str:
    plain = unquote(key)
    return plain if _escape_key(plain) == key else _wrong(key)


def _wrong(value: Any) -> NoReturn:
    raise ValueError("is missing" if value is None else f"cannot be {shown(value)}")


def _wrong_decimal(value: Any, longest: int) -> NoReturn:
    if type(value) is str and (len(value) > longest or re.search(r"[eE][-+]?[0-9]{7}", value)):
        raise CapError("limit_number", f"The number {shown(value)} has too many digits.")
    _wrong(value)


_NAMES: dict[str, Any] = {
    "is_decimal": re.compile(DECIMAL).fullmatch,
    "is_digest": re.compile(DIGEST).fullmatch,
    "isfinite": math.isfinite,
    "escape": _escape_key,
    "unescape": _unescape_key,
    "wrong": _wrong,
    "wrong_decimal": _wrong_decimal,
    "CapError": CapError,
}


def _decoding(annotation: Any, x: str, names: dict[str, Any]) -> str:
    """An expression for the checked value of the JSON value `x`."""
    origin, arguments, item = get_origin(annotation), get_args(annotation), f"i{len(x)}" + "_" * len(x)
    if inner := without_none(annotation):
        return f"(None if {x} is None else {_decoding(inner, x, names)})"
    if annotation in (str, int, bool):
        return f"({x} if type({x}) is {annotation.__name__} else wrong({x}))"
    if annotation is float:
        return f"(f if type({x}) is str and isfinite(f := float({x})) else wrong({x}))"
    if origin is Annotated and arguments[1] == "decimal":
        return f"({x} if len({x}) <= longest and is_decimal({x}) else wrong_decimal({x}, longest))"
    if origin is Annotated:
        return f"({x} if is_digest({x}) else wrong({x}))"
    if origin is Literal:
        return f"({x} if {x} in {arguments!r} else wrong({x}))"
    if origin is tuple and arguments[-1] is Ellipsis:
        each = _decoding(arguments[0], item, names)
        return f"(tuple([{each} for {item} in {x}]) if type({x}) is list else wrong({x}))"
    if origin is tuple:
        items = ", ".join(_decoding(argument, f"{x}[{index}]", names) for index, argument in enumerate(arguments))
        return f"(({items}) if type({x}) is list and len({x}) == {len(arguments)} else wrong({x}))"
    if origin is Mapping:
        return f"{{unescape(key): {_decoding(arguments[1], item, names)} for key, {item} in {x}.items()}}"
    names[f"decode_{annotation.__name__}"] = decoder(annotation)
    return f"decode_{annotation.__name__}({x}, longest)"


def _encoding(annotation: Any, x: str, names: dict[str, Any]) -> str:
    origin, arguments, item = get_origin(annotation), get_args(annotation), f"{x}_"
    if inner := without_none(annotation):
        return f"(None if {x} is None else {_encoding(inner, x, names)})"
    if annotation is float:
        return f"repr(float({x}))"
    if origin is tuple and (each := _encoding(arguments[0], item, names)) != item:
        return f"[{each} for {item} in {x}]"
    if origin is Mapping:
        return f"{{escape(key): {_encoding(arguments[1], item, names)} for key, {item} in {x}.items()}}"
    if attrs.has(annotation):
        names[f"encode_{annotation.__name__}"] = encoder(annotation)
        return f"encode_{annotation.__name__}({x})"
    return x


def _compile(lines: list[str], names: dict[str, Any], cls: type) -> Any:
    exec(compile("\n".join(lines), f"<codec of {cls.__name__}>", "exec"), names)
    return names["convert"]


@cache
def _decoder(cls: Any, omit: tuple[str, ...]) -> Any:
    # Filling a subclass that is not frozen, and then changing its class, is several times as fast as `__init__`.
    thawed = {"__slots__": (), "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
    names = {**_NAMES, "cls": cls, "thawed": type(cls.__name__, (cls,), thawed), "new": object.__new__}
    lines = [
        "def convert(data, longest):",
        " made = new(thawed)",
        " at = ''",
        " try:",
        "  if type(data) is not dict: wrong(data)",
    ]
    for field in attrs.fields(cls):
        key, default = wire_name(field.name), default_of(field)
        names[f"default_{field.name}"] = default
        fallback = "{}" if default == {} else f"default_{field.name}"
        if field.name in omit:
            lines.append(f"  made.{field.name} = {fallback}")
            continue
        assign = f"made.{field.name} = {_decoding(field.type, 'x', names)}"
        if default is attrs.NOTHING:
            lines.append(f"  at = {key!r}; x = data.get(at); {assign}")
        else:
            lines.append(f"  if {key!r} in data: at = {key!r}; x = data[at]; {assign}")
            lines.append(f"  else: made.{field.name} = {fallback}")
    lines += [
        " except (ValueError, TypeError, AttributeError) as error:",
        "  why = error if str(error).startswith(('is ', 'cannot be ')) else 'is missing or has the wrong type'",
        "  raise CapError('record_invalid', f'{cls.__name__}.{at}'.rstrip('.') + f' {why}.') from None",
        " made.__class__ = cls",
        " return made",
    ]
    return _compile(lines, names, cls)


@cache
def _encoder(cls: Any, omit: tuple[str, ...]) -> Any:
    names = dict(_NAMES)
    lines = ["def convert(value):", " data = {}"]
    for field in attrs.fields(cls):
        if field.name not in omit:
            default = names[f"default_{field.name}"] = default_of(field)
            differs = "True" if default is attrs.NOTHING else f"x != default_{field.name}"
            lines.append(f" x = value.{field.name}")
            lines.append(f" if {differs}: data[{wire_name(field.name)!r}] = {_encoding(field.type, 'x', names)}")
    return _compile([*lines, " return data"], names, cls)


def decoder(cls: type[T], omit: tuple[str, ...] = ()) -> Callable[[Any, int], T]:
    """Takes a JSON object, and the longest decimal string. Unknown keys are passed over. The caller fills `omit`."""
    decode: Callable[[Any, int], T] = _decoder(cls, omit)  # type: ignore[arg-type]
    return decode


def encoder(cls: type[Any], omit: tuple[str, ...] = ()) -> Callable[[Any], dict[str, Any]]:
    encode: Callable[[Any], dict[str, Any]] = _encoder(cls, omit)  # type: ignore[arg-type]
    return encode
