"""The process that has the reader loaded, and forks one for each paper. It never opens a paper itself.

Loading the reader takes a sixth of a paper's time, so one starter is kept for the next paper.
"""

import atexit
import marshal
import os
import selectors
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from citeark_engine._io.processes import PIPE, running
from citeark_engine._monitor import Monitor

ENGINE = Path(__file__).parents[2]
# Otherwise glibc returns each page's memory to the system, only to ask for it again.
_MALLOC = {"top_pad": 16 << 20, "mmap_threshold": 32 << 20, "tcache_count": 4000, "hugetlb": 1}
# It takes a few modules from the engine's packages without running their `__init__`, which would import the whole
# engine. Nearly all that a reader makes lives until it ends, so no garbage is collected.
_START = """
import gc, sys
gc.disable()
for name in ("", "._numbers", "._tables", ".converters", ".converters._pdf"):
    package = sys.modules["citeark_engine" + name] = type(sys)("citeark_engine" + name)
    package.__path__ = [sys.argv[1] + name.replace(".", "/")]
from citeark_engine.converters._pdf._reader.worker import main
main()
"""


class Starter:
    def __init__(self) -> None:
        command = [sys.executable, "-I", "-S", "-c", _START, str(ENGINE)]
        with ExitStack() as stack:
            self._errors = stack.enter_context(tempfile.TemporaryFile())
            started = running(command, stdin=PIPE, stdout=PIPE, stderr=self._errors, env=_environment(), bufsize=0)
            self._process = stack.enter_context(started)
            self.close = stack.pop_all().close
        self._is_reading = False

    @property
    def is_ready(self) -> bool:
        return not self._is_reading and self._process.poll() is None

    @property
    def last_complaint(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace").strip().rpartition("\n")[2][:200]

    def read(self, request: dict[str, Any], monitor: Monitor) -> Iterator[dict[str, Any]]:
        """A new reader's messages, until it ends or dies. Raises `TimeoutError` if it stalls."""
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._is_reading = True
        with suppress(BrokenPipeError):
            self._process.stdin.write(marshal.dumps(request).hex().encode() + b"\n")
        pending = bytearray()
        deadline = time.monotonic() + request["stall_seconds"]
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            while True:
                monitor.raise_if_cancelled()
                if not selector.select(0.1):
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    continue
                chunk = os.read(self._process.stdout.fileno(), 1 << 16)
                if not chunk:
                    return
                pending += chunk
                while len(pending) >= (end := 4 + int.from_bytes(pending[:4])):
                    if (message := marshal.loads(pending[4:end])) is None:
                        self._is_reading = False
                        return
                    yield message
                    del pending[:end]
                    deadline = time.monotonic() + request["stall_seconds"]


_spare: list[Starter] = []


@contextmanager
def borrowed_starter() -> Iterator[Starter]:
    """It is kept only if its reader ran to its end. Otherwise both are killed with the block."""
    starter = _take_spare() or Starter()
    try:
        yield starter
    finally:
        if starter.is_ready and not _spare:
            _spare.append(starter)
        else:
            starter.close()


def _take_spare() -> Starter | None:
    with suppress(IndexError):
        while not (starter := _spare.pop()).is_ready:
            starter.close()
        return starter
    return None


@atexit.register
def close_spare() -> None:
    while starter := _take_spare():
        starter.close()


def _environment() -> dict[str, str]:
    """Only what an interpreter needs to start: the parser of an untrusted file has no use for the host's keys."""
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH") if name in os.environ}
    return kept | {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items())}


# A copy of this process could neither share the starter nor let go of it without killing it.
os.register_at_fork(before=close_spare)
