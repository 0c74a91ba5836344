"""What a command finds around it, whichever executor runs it: its folders, variables and mount points."""

import hashlib
import math
import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citeark_engine._errors import SandboxError
from citeark_engine._io.files import remove_tree
from citeark_engine.executors._protocol import Mount, Task

WORKSPACE = "/workspace"
HOME = "/home/citeark"
USER = "citeark"
HOSTNAME = "sandbox"
TASK_VARIABLE = "CITEARK_TASK"
_ORPHAN_GRACE_SECONDS = 60
NO_NETWORK = re.compile(
    r"Temporary failure in name resolution|Name or service not known|Network is unreachable|Could not resolve host"
    r"|Couldn't resolve host|cannot open URL",
    re.IGNORECASE,
)
"""What programs say where the network is closed."""


def refuse_image(task: Task) -> None:
    if task.image:
        raise SandboxError(f"The image {task.image} needs Docker, or Apptainer on a cluster.")


def inside_path(mount: Mount) -> str:
    return posixpath.normpath(posixpath.join(WORKSPACE, mount.target))


def outermost_first(mounts: tuple[Mount, ...]) -> list[Mount]:
    return sorted(mounts, key=lambda mount: inside_path(mount).count("/"))


def variables(task: Task, *, home: str = HOME) -> dict[str, str]:
    # Without USER, Python's getpass fails for a user id that the image does not know.
    return {"HOME": home, "USER": USER, "LOGNAME": USER, "LANG": "C.UTF-8", **task.env, TASK_VARIABLE: task.id}


def shell_line(task: Task, *, before: str = "", fallback_path: str | None = None) -> str:
    """Bash that runs `$1` in a shell of its own, with the task's folders put around the `PATH` that it finds."""
    folders = [*map(shlex.quote, task.path), '"$PATH"', *([shlex.quote(fallback_path)] if fallback_path else [])]
    return f'{before}\nexport PATH={":".join(folders)}\nexec "$BASH" -c "$1" bash'


def orphan_guard(task: Task, *, victims: str) -> str:
    """Bash that enforces the time limit, a little late, should the worker that watches it be killed."""
    seconds = math.ceil(min(task.timeout_seconds, 2**31 - 100)) + _ORPHAN_GRACE_SECONDS
    return f"( (sleep {seconds} && kill -KILL {victims}) >/dev/null 2>&1 & )"


@contextmanager
def scratch_folder(task: Task) -> Iterator[Path]:
    """An empty `home` and `tmp`, beside the workspace: the system's temporary folder may be small, or in memory."""
    if not task.workspace.is_dir():
        raise SandboxError(f"The workspace {task.workspace} is not a folder.")
    folder = task.workspace.absolute().parent / f".scratch-{hashlib.sha256(task.id.encode()).hexdigest()[:16]}"
    remove_tree(folder)
    for name in ("home", "tmp"):
        (folder / name).mkdir(parents=True)
    try:
        yield folder
    finally:
        remove_tree(folder)


def place_in_workspace(task: Task, mount: Mount) -> Path | None:
    """The host path that `mount` covers, or None for a mount outside the workspace."""
    if not mount.source.exists():
        raise SandboxError(f"Cannot mount {mount.source}: it does not exist.")
    inside = inside_path(mount)
    if not inside.startswith(f"{WORKSPACE}/"):
        if not posixpath.isabs(mount.target):
            raise SandboxError(f"Cannot mount at {mount.target!r}: name a path inside the workspace.")
        return None
    root = task.workspace.resolve()
    place = root / inside.removeprefix(f"{WORKSPACE}/")
    parent = Path(os.path.realpath(place.parent))
    if not parent.is_relative_to(root):
        raise SandboxError(f"Cannot mount at {mount.target!r}: a link on that path leads out of the workspace.")
    return parent / place.name


def make_mount_points(task: Task) -> None:
    """Made here so that they belong to the user: the Docker daemon would make them as root."""
    for mount in outermost_first(task.mounts):
        place = place_in_workspace(task, mount)
        if place is None:
            continue
        try:
            if place.is_symlink() or place.is_dir() != mount.source.is_dir():
                remove_tree(place)
            place.parent.mkdir(parents=True, exist_ok=True)
            if mount.source.is_dir():
                place.mkdir(exist_ok=True)
            elif not place.exists():
                place.touch()
        except (FileExistsError, NotADirectoryError) as error:
            raise SandboxError(f"Cannot mount at {mount.target!r}: a file stands on that path.") from error
