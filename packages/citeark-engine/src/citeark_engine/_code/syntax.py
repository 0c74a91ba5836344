"""The syntax tree of a stranger's Python."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Threads share the warnings' filters, and in Python 3.11 also the parser's count of its depth, which then raises.
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def parsing() -> Iterator[None]:
    """Around anything that calls Python's parser, which warns of the code's own faults."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        yield


def parse_python(text: str) -> ast.Module | None:
    """None if it is not the Python of today, or is nested too deeply."""
    try:
        with parsing():
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def nodes_of(text: str) -> list[ast.AST]:
    """All nodes of a script, or of a notebook's code without its shell lines and magics."""
    tree = parse_python(re.sub(r"(?m)^([ \t]*)[!%].*", r"\1pass", text))
    return list(ast.walk(tree)) if tree else []
