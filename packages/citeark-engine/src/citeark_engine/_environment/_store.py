"""The cache of environments, kept within its limit: the least recently used go first, and never one in use."""

import fcntl
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from citeark_engine._errors import InputError
from citeark_engine._io.cache import Entry, cached
from citeark_engine._io.files import remove_tree, write_atomically
from citeark_engine._io.trees import walk
from citeark_engine._monitor import Monitor

_LIMIT = "CITEARK_CACHE_GB"
_USUAL_GB = 20


class Store:
    """What it hands out is in use for as long as it lives. Use is a shared lock, which ends with its process."""

    def __init__(self, root: Path, *, prunes: bool) -> None:
        """A queue's jobs outlive the process that holds their environment, so those prune nothing, and theirs stay."""
        self.root = root
        self.downloads = root / "downloads"
        self._held: dict[str, IO[bytes]] = {}
        self._prunes, self._limit = prunes, _limit()
        self._builds = 0

    def __del__(self) -> None:
        for lock in self._held.values():
            lock.close()

    def entry(self, name: str, build: Callable[[Path], Mapping[str, Any]], monitor: Monitor) -> Entry:
        """As `cached`."""
        builds = self._builds

        def counted(folder: Path) -> Mapping[str, Any]:
            self._builds += 1
            with _share(self.root / "downloads.used"):
                return build(folder)

        self.hold(name)
        found = cached(self.root / name, counted, monitor)
        if self._prunes and self._builds > builds:
            with suppress(OSError):
                self._prune()
        return found

    def hold(self, path: str) -> bool:
        """Takes the entry of a path within the store into use. False if the path is not there."""
        name = path.partition("/")[0]
        if name not in self._held:
            self._held[name] = _share(self.root / name / "used")
            if not self._prunes:
                (self.root / name / "kept").touch()
        return (self.root / path).exists()

    def _prune(self) -> None:
        entries = sorted((ready.parent for ready in self.root.glob("*/ready.json")), key=_last_use)
        sizes = {entry: _size(entry) for entry in entries}
        if (excess := sum(sizes.values()) - self._limit) <= 0:
            return
        for entry in entries:
            with _if_unused(entry / "used") as is_unused:
                if is_unused and excess > 0 and not (entry / "kept").exists():
                    for part in (entry / "ready.json", entry / "size", *entry.glob("build-*")):
                        remove_tree(part)
                    excess -= sizes[entry]
        with _if_unused(self.root / "downloads.used") as is_unused:
            # What an environment still links to takes no room of its own.
            if is_unused and self.downloads.is_dir() and _bytes(self.downloads, unlinked_only=True) > self._limit / 2:
                remove_tree(self.downloads)


def _limit() -> float:
    text = os.environ.get(_LIMIT) or str(_USUAL_GB)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 10**9
    raise InputError(f"{_LIMIT} must be a number of gigabytes, not {text!r}.")


def _share(path: Path) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    lock = path.open("rb")
    with suppress(OSError):  # A disk with no locks gives none to `_if_unused` either.
        fcntl.flock(lock, fcntl.LOCK_SH)
    return lock


@contextmanager
def _if_unused(path: Path) -> Iterator[bool]:
    with path.open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            yield False
        else:
            yield True


def _last_use(entry: Path) -> int:
    return max(path.stat().st_mtime_ns for path in (entry / "used", entry / "ready.json") if path.exists())


def _size(entry: Path) -> int:
    """Measured once. A file that several environments link to counts for each."""
    if not (entry / "size").exists():
        write_atomically(entry / "size", str(_bytes(entry)))
    return int((entry / "size").read_text())


def _bytes(folder: Path, *, unlinked_only: bool = False) -> int:
    statuses = (entry.stat(follow_symlinks=False) for _, entry in walk(folder))
    return sum(status.st_size for status in statuses if status.st_nlink == 1 or not unlinked_only)
