"""Python's garbage collector, for work that builds a great many objects and keeps them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_SEARCHES = 200_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """By default it searches all that is kept again and again. It is not stopped, since a log may have any length."""
    usual, *others = gc.get_threshold()
    if not 0 < usual < _OBJECTS_BETWEEN_SEARCHES:  # Another thread is here already, or the program has chosen.
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_SEARCHES, *others)
    try:
        yield
    finally:
        gc.set_threshold(usual, *others)
