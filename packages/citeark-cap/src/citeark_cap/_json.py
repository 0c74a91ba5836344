"""Canonical JSON: RFC 8785 for values with ASCII keys, no floats, and integers below 2**53."""

import json
import re
from functools import cache
from typing import Any, NoReturn

from citeark_cap._errors import CapError, shown

_LARGEST_INTEGER = 2**53 - 1
_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}: \t\r\n'))
_STRING = re.compile(rb'"[^"]*"')
# Beside the quote and the backslash, only control characters are escaped, each in its shortest way.
_NEEDLESS_ESCAPE = re.compile(rb"\\(?![bfnrt]|u000[0-7bef]|u001[0-9a-f])")


def _refuse_float(text: str) -> NoReturn:
    raise CapError("json_not_canonical", f"The number {shown(text)} must be written as a decimal string.")


def _integer(text: str) -> int:
    if len(text) > 15 and (len(text) > 17 or abs(int(text)) > _LARGEST_INTEGER):
        raise CapError("limit_number", f"The integer {shown(text)} is beyond 2**53.")
    if text == "-0":
        raise CapError("json_not_canonical", "The integer -0 must be written as 0.")
    return int(text)


def _refuse_duplicates(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise CapError("json_duplicate_key", f"The JSON key {shown(key)} appears twice in one object.")
        seen.add(key)


_encode = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), allow_nan=False, check_circular=False
).encode


def dumps(value: Any) -> bytes:
    try:
        return _encode(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise CapError("record_invalid", f"A value cannot be written as JSON: {error}.") from error


def _check_nesting(brackets: bytes, limit: int, name: str) -> None:
    """Runs before the parser, which recurses."""
    if brackets.count(b"[") <= limit:
        return
    for level in range(limit):
        # Each pass takes off one level. A line that is plainly too deep is spared most of them.
        if level < 2 and b"[" * (limit + 1) in brackets:
            break
        brackets = brackets.replace(b"[]", b"")
    if brackets.count(b"[") > limit or b"[]" in brackets:
        raise CapError("limit_nesting", f"{name} is nested more than {limit} levels deep.")


def _parse(text: str) -> tuple[Any, int, list[tuple[str, ...]]]:
    """The first value, where it ends, and the keys of each object in it."""
    keys = []

    def note_keys(found: dict[str, Any]) -> dict[str, Any]:
        keys.append(tuple(found))
        return found

    decoder = json.JSONDecoder(
        object_hook=note_keys, parse_float=_refuse_float, parse_constant=_refuse_float, parse_int=cache(_integer)
    )
    return *decoder.raw_decode(text), keys


def loads_object(line: bytes, name: str, nesting: int) -> dict[str, Any]:
    """The object whose canonical form is exactly `line`. Writing it again to compare takes longer than parsing."""
    # Without these two escapes, every quote opens or closes a string.
    plain = line.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in line else line
    outside_strings = _STRING.sub(b"", plain.translate(_BRACKETS, _NOT_STRUCTURE).replace(b'""', b""))
    brackets, colons = outside_strings.translate(None, b": \t\r\n"), outside_strings.count(b":")
    _check_nesting(brackets, nesting, name)
    try:
        text = line.decode()
        value, end, keys = _parse(text)
        orders = set(keys)
        is_compact = end == len(text) and len(outside_strings) == len(brackets) + colons
        # Each key has its colon, so one that the parser has dropped as a duplicate leaves a colon over.
        is_sorted = sum(map(len, keys)) == colons and all(list(order) == sorted(order) for order in orders)
        if not (is_compact and is_sorted) or (b"\\" in plain and _NEEDLESS_ESCAPE.search(plain)):
            json.loads(text, object_pairs_hook=_refuse_duplicates)
            raise CapError("json_not_canonical", f"{name} is not canonical JSON (RFC 8785).")
    except (ValueError, RecursionError) as error:
        raise CapError("json_invalid", f"{name} is not valid JSON: {error}.") from error
    if len(text) != len(line) and not all("".join(order).isascii() for order in orders):
        raise CapError("json_not_canonical", f"{name} has a key that is not ASCII.")
    if type(value) is not dict:
        raise CapError("json_invalid", f"{name} is not a JSON object.")
    return value
