"""Wheels and their bytecode, shared between builds.

Both are handled in a new environment, before any code of a package or of the repository has been able to write to it.
Only uv and Python's compiler run then. The steps that follow never see what is shared.
"""

import datetime as dt
import hashlib
import os
import re
import shutil
import tomllib
from collections.abc import Sequence
from pathlib import Path

from citeark_engine._environment._sandbox import BuildSandbox
from citeark_engine._io.files import remove_tree
from citeark_engine._io.trees import walk

_PIN = re.compile(r"[A-Za-z0-9][\w.-]*==[\w.!+]+( --hash=sha256:[0-9a-f]{64})*")
# Bytecode holds its source's time, so all sources get the same.
_SOURCE_TIME = 1_000_000_000


def install_shared(sandbox: BuildSandbox, lock: str, date: dt.date | None) -> bool:
    """Install the wheels of a pylock.toml. False if that leaves anything for the ordinary install."""
    if not (pins := _pins(lock)):
        return False
    # A hard link cannot be made from one of the sandbox's mounts to another.
    staged = sandbox.downloads / "python" / f"staged-{os.urandom(8).hex()}"
    options = f'--no-deps --no-build --link-mode hardlink --prefix "$CITEARK_SCRATCH/{staged.name}"'
    command = f"uv pip install -q {options} -r {sandbox.give('wheels.txt', pins)}"
    try:
        if not sandbox.run(f"{command} --offline 2>/dev/null || {command}", date, access="shared").ok:
            return False
        sandbox.is_linked = True
        _move_into(staged, sandbox.env.source)
    finally:
        remove_tree(staged)
    for libraries in sandbox.env.source.glob("lib/python3.*/site-packages"):
        _compile(sandbox, libraries)
    return len(pins) == len(tomllib.loads(lock)["packages"])


def _move_into(source: Path, target: Path) -> None:
    """What is there stays, so that no wheel can replace the interpreter that is trusted with the shared downloads."""
    for path in source.iterdir():
        if not os.path.lexists(there := target / path.name):
            shutil.move(path, there)
        elif path.is_dir() and not path.is_symlink():
            _move_into(path, there)


def _pins(lock: str) -> list[str]:
    """The lock was made where a package's code may have run, so only names, versions and digests are taken."""
    try:
        packages = [each for each in tomllib.loads(lock).get("packages", ()) if each.get("wheels")]
        pins = [f"{each['name']}=={each['version']}{_digests(each['wheels'])}" for each in packages]
    except (ValueError, TypeError, KeyError, AttributeError):
        return []
    return list(filter(_PIN.fullmatch, pins))


def _digests(wheels: Sequence[dict[str, dict[str, str]]]) -> str:
    return "".join(f" --hash=sha256:{each}" for wheel in wheels if (each := wheel.get("hashes", {}).get("sha256")))


def _compile(sandbox: BuildSandbox, libraries: Path) -> None:
    """Bytecode is kept under its source's digest, so that no package can pass off its own for another's."""
    tag = f"cpython-3{libraries.parent.name.partition('.')[2]}"
    store = sandbox.downloads / tag
    store.mkdir(parents=True, exist_ok=True)
    lacking: dict[Path, Path] = {}
    for name, entry in list(walk(libraries, lambda _, entry: entry.name in ("tests", "__pycache__"))):
        if name.endswith(".py") and entry.is_file(follow_symlinks=False):
            source = Path(entry)
            kept = store / hashlib.sha256(source.read_bytes()).hexdigest()
            compiled = source.parent / "__pycache__" / f"{source.stem}.{tag}.pyc"
            os.utime(source, (_SOURCE_TIME, _SOURCE_TIME))
            compiled.parent.mkdir(exist_ok=True)
            try:
                compiled.unlink(missing_ok=True)
                _link(kept, compiled)
            except FileNotFoundError:
                lacking[kept] = compiled
    if lacking:
        sandbox.compile_libraries(access="shared")
    for kept, compiled in lacking.items():
        if compiled.is_file():
            _link(compiled, partial := store / f".{os.urandom(8).hex()}")
            partial.replace(kept)


def _link(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # Some disks have none, and the bytecode of an empty file has very many.
        shutil.copyfile(source, target)
