"""The folders of an environment that is being built, the interpreters that go into them, and commands run there."""

import datetime as dt
import os
import platform
import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from attrs import evolve

from citeark_engine._environment import _tools
from citeark_engine._environment._conda import Conda, Platform, Wish
from citeark_engine._environment._session import Ran, Session, SetupError
from citeark_engine._environment._store import Store
from citeark_engine._io.files import remove_tree, write_atomically
from citeark_engine._io.trees import link_inside, walk
from citeark_engine.executors._protocol import Mount

ENV = "/opt/citeark/env"
PYTHON = "/opt/citeark/python"
TOOLS = "/opt/citeark/tools"

Access = Literal["own", "look", "shared"]
"""With "look", the environment is read-only. "shared" opens the shared downloads, so no untrusted code may run."""

_PROBE = """uname -s; uname -m; getconf GNU_LIBC_VERSION 2>/dev/null || echo
python3 -c 'import platform, sys; print(platform.python_version()); print(sys.executable)' 2>/dev/null || true"""
# uv cannot read pyzmq's releases of these days, and with an earlier one no notebook's kernel starts.
_NO_PYZMQ = dt.date(2018, 2, 1), dt.date(2019, 8, 15)
# No earlier setuptools can build a package for uv.
_FIRST_BUILD_BACKEND = dt.date(2019, 3, 1)
_COMPILED = (
    *("numpy", "scipy", "pandas", "matplotlib", "scikit-learn", "scikit-image", "statsmodels", "pillow", "h5py"),
    *("numba", "llvmlite", "torch", "torchvision", "tensorflow", "jaxlib", "opencv-python", "opencv-python-headless"),
    *("pyarrow", "grpcio", "lxml", "pyzmq", "tokenizers", "kiwisolver", "spacy", "netcdf4", "tables"),
)
"""Taken as wheels only. Where one has none, the Python is the wrong one, and a build would take long to say so."""
_VERSION_FROM_GIT = re.compile(rb"setuptools.scm|use_scm_version|hatch-vcs")


class BuildSandbox:
    """Code that set-up runs can write to this build's folder alone, and sees no download that builds share."""

    def __init__(self, folder: Path, store: Store, session: Session, *, has_own_image: bool) -> None:
        self.has_own_image = has_own_image
        self.env = Mount(source=folder / "env", target=ENV, writable=True)
        self.workspace = folder / "workspace"
        self.python_home: Mount | None = None
        self._needs_version = False
        self._store = store.root
        self.downloads = store.downloads
        self._session = session
        self._locate = session.executor.locate
        self._tools = Mount(source=folder / "setup-tools", target="/opt/citeark/setup")
        self._scratch = Mount(source=folder / "scratch", target="/opt/citeark/scratch", writable=True)
        self._uv: Mount | None = None
        self.is_linked = False
        """Its files may be hard links to the shared downloads, so nothing untrusted has written to it yet."""
        for path in (self.env.source, self.workspace, self._tools.source, self._scratch.source):
            path.mkdir()
        self.platform, self.own_python, self._own_executable = _probe(session)
        self.conda = Conda(self.platform, store, session)

    @property
    def python(self) -> str:
        return f"{self._locate(self.env)}/bin/python"

    @property
    def allows_editable(self) -> bool:
        """An editable install needs every copy of the workspace at one path, and a setuptools that 3.6 never got."""
        if (self.env.source / "lib/python3.6").exists():
            return False
        return self._locate(Mount(source=self.workspace, target=".")) == self._locate(
            Mount(source=self._store, target=".")
        )

    def equip(self, *, with_uv: bool) -> None:
        _tools.write_tools(self._tools.source, _tools.FOR_SETUP if with_uv else _tools.for_old_python_setup())
        if not with_uv:
            return
        if (self.platform.system, self.platform.machine) == (platform.system(), platform.machine()):
            from uv import find_uv_bin

            program = Path(find_uv_bin())
        else:
            program = self.conda.shared("uv", "", "/opt/citeark/uv-home").source / "bin/uv"
        self._uv = Mount(source=program, target="/opt/citeark/uv")

    def from_conda(self, wish: Wish, dates: Sequence[dt.date | None]) -> tuple[dt.date | None, list[str], list[str]]:
        """Starts the environment afresh. Returns what `Conda.create` does."""
        for folder in (self.env.source, self._scratch.source):
            remove_tree(folder)
            folder.mkdir()
        self.python_home, self.is_linked = None, True
        return self.conda.create(self.env, wish, dates)

    @property
    def _is_open(self) -> bool:
        """Nothing is read-only to a plain process."""
        return self._session.executor.isolation == "none"

    def _unlink_from_downloads(self) -> None:
        """Code that may write to the environment could change other environments through a hard link."""
        for _, entry in walk(self.env.source):
            if entry.is_file(follow_symlinks=False) and entry.stat().st_nlink > 1:
                Path(shutil.copy2(entry, self.env.source / ".copy")).replace(entry)
        self.is_linked = False

    def give(self, name: str, lines: Sequence[str]) -> str:
        """Put a file in the sandbox, and return its quoted path there."""
        (self._tools.source / name).write_text("".join(f"{line}\n" for line in lines), errors="replace")
        return shlex.quote(f"{self._locate(self._tools)}/{name}")

    def run(self, command: str, date: dt.date | None, *, access: Access = "own") -> Ran:
        if self.is_linked and (access == "own" or (access == "look" and self._is_open)):
            self._unlink_from_downloads()
        scratch = self._scratch
        if access == "shared":
            scratch = evolve(scratch, source=self.downloads / "python")
            (scratch.source / "empty").mkdir(parents=True, exist_ok=True)
        env, tools = self._locate(self.env), self._locate(self._tools)
        options = [f"--only-binary={','.join(_COMPILED)}"]
        if date and date < _FIRST_BUILD_BACKEND:
            options.append(f"--exclude-newer-package=setuptools={_FIRST_BUILD_BACKEND}T00:00:00Z")
        if date and _NO_PYZMQ[0] <= date < _NO_PYZMQ[1]:
            options.append(f"--exclude-newer-package=pyzmq={_NO_PYZMQ[1]}T00:00:00Z")
        variables = {
            "CITEARK_EDITABLE": "1" if self.allows_editable else "",
            "CITEARK_ENV": env,
            "CITEARK_INSTALL_OPTIONS": " ".join(options),
            "CITEARK_SCRATCH": self._locate(scratch),
            "CITEARK_UV": self._locate(self._uv) if self._uv else "",
            "MPLBACKEND": "Agg",
            "NO_COLOR": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PYTHONPATH": f"{tools}/modules",
            # The copy has no git history for a version to come from.
            "SETUPTOOLS_SCM_PRETEND_VERSION": "0.0.1" if self._needs_version else "",
            "UV_CACHE_DIR": f"{self._locate(scratch)}/uv",
            "UV_CONFIG_FILE": f"{tools}/uv.toml" if (self._tools.source / "uv.toml").exists() else "",
            "UV_EXCLUDE_NEWER": f"{date}T23:59:59Z" if date else "",
            "UV_LINK_MODE": "copy",
            "UV_NO_CONFIG": "1",
            "UV_NO_WRAP": "1",
            "UV_PROJECT_ENVIRONMENT": env,
            "UV_PYTHON": self.python,
            "UV_PYTHON_DOWNLOADS": "never",
        }
        mounts = (evolve(self.env, writable=access != "look"), self._tools, scratch, self.python_home, self._uv)
        return self._session.run(
            command,
            workspace=scratch.source / "empty" if access == "shared" else self.workspace,
            mounts=[mount for mount in mounts if mount],
            env={**machine_variables(), **{name: value for name, value in variables.items() if value}},
            # A package's script may be named like a system program, and must not see the shared downloads.
            path=(f"{tools}/bin",) if access == "shared" else (f"{tools}/bin", f"{env}/bin"),
        )

    def take(self, pattern: str) -> str:
        """The text of a file that a command has left in $CITEARK_SCRATCH."""
        found = (path for path in self._scratch.source.glob(pattern) if path.is_file())
        path = next((path for path in found if link_inside(path, self._scratch.source)), None)
        return path.read_text(errors="replace") if path else ""

    def adopt(self, name: str, place: str) -> None:
        """Move a folder from $CITEARK_SCRATCH into the environment, for a command that could only look at that."""
        made, target = self._scratch.source / name, self.env.source / place
        if made.is_dir() and not made.is_symlink() and link_inside(target, self.env.source) and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            made.replace(target)

    def put(self, place: str, text: str) -> None:
        """Write a file into the environment, unless set-up has left a link that leads out of it."""
        target = self.env.source / place
        if link_inside(target, self.env.source):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, text)

    def reset_workspace(self, code: Path) -> None:
        remove_tree(self.workspace)
        shutil.copytree(code, self.workspace, symlinks=True)
        files = [code / name for name in ("pyproject.toml", "setup.py", "setup.cfg")]
        self._needs_version = any(path.is_file() and _VERSION_FROM_GIT.search(path.read_bytes()) for path in files)

    def make_venv(self, python: str | None, *, with_system_packages: bool) -> None:
        """On that version from conda-forge, or with None on the sandbox's own Python."""
        self.python_home = self.conda.shared("python", python, PYTHON) if python else None
        base = f"{self._locate(self.python_home)}/bin/python" if self.python_home else self._own_executable
        remove_tree(self.env.source)
        self.env.source.mkdir()
        self.is_linked = False
        options = ["--allow-existing", "--no-project", *(["--system-site-packages"] if with_system_packages else [])]
        made = self.run(shlex.join(["uv", "venv", "-q", *options, "--python", base, self._locate(self.env)]), None)
        if not made.ok:
            raise SetupError(f"Cannot make a Python environment: {made.reason}")

    def compile_libraries(self, *, access: Access = "own") -> None:
        """Experiments cannot save bytecode there, and would compile every library again at each start."""
        env = shlex.quote(self._locate(self.env))
        # Without `site`, which would run the packages' start-up code.
        compiler = "../bin/python -I -S -m compileall -q -i -"
        files = "find python3* -name '*.py' -not -path '*/tests/*'"
        parts = 'for n in 0 1 2 3; do {} | awk "NR % 4 == $n" | {} >/dev/null 2>&1 & done; wait'
        self.run(f"cd {env}/lib && {parts.format(files, compiler)}", None, access=access)

    def finish(self) -> None:
        """Leave only what experiments need, and no link in the workspace that leads out of it."""
        if self.is_linked and self._is_open:
            self._unlink_from_downloads()
        remove_tree(self._scratch.source)
        remove_tree(self._tools.source)
        seen_at = self._locate(Mount(source=self.workspace, target="."))
        odd = [
            Path(entry)
            for _, entry in walk(self.workspace)
            if entry.is_symlink() or not (entry.is_file() or entry.is_dir())
        ]
        for link in filter(Path.is_symlink, odd):
            if (target := link.readlink()).is_relative_to(seen_at):
                link.unlink()
                link.symlink_to(self.workspace / target.relative_to(seen_at))
        targets = {path: path.is_symlink() and link_inside(path, self.workspace) for path in odd}
        for path, inside in targets.items():
            path.unlink()
            if inside:
                path.symlink_to(inside)


def probe_conda(store: Store, session: Session) -> Conda:
    return Conda(_probe(session)[0], store, session)


def _probe(session: Session) -> tuple[Platform, str, str]:
    """The sandbox's platform, and the version and path of its own Python."""
    with tempfile.TemporaryDirectory(dir=session.log.parent, prefix=".probe-") as empty:
        probe = session.run(_PROBE, workspace=Path(empty), network=False)
    if not probe.ok:
        raise SetupError(f"The sandbox cannot run a shell command: {probe.reason}")
    system, machine, glibc, python, executable = (*probe.stdout.splitlines(), *[""] * 5)[:5]
    return Platform(system, machine, glibc.removeprefix("glibc ")), python, executable


def machine_variables() -> dict[str, str]:
    """Older OpenBLAS builds compute wrong results on some processors unless they are told which kernel to use."""
    return {name: os.environ[name] for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if name in os.environ}
