"""Gives a plan its environment, from the cache if it is there."""

import hashlib
import itertools
import json
import os
import platform
import shutil
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import asdict, define, evolve, field

from citeark_cap.content import Environment, Plan
from citeark_engine._code.notebooks import is_notebook
from citeark_engine._code.repository import Repository
from citeark_engine._environment import _tools
from citeark_engine._environment._build import build_environment, tools_for
from citeark_engine._environment._needs import Needs, find_needs
from citeark_engine._environment._notebooks import ready_notebooks
from citeark_engine._environment._prepared import Learned, PreparedEnvironment
from citeark_engine._environment._sandbox import ENV, PYTHON, TOOLS, BuildSandbox, machine_variables, probe_conda
from citeark_engine._environment._session import Session, SetupError, UnreachableError
from citeark_engine._environment._settings import read_settings
from citeark_engine._environment._store import Store
from citeark_engine._environment.ecosystems import open_repository
from citeark_engine._io.cache import Entry
from citeark_engine._io.files import remove_tree
from citeark_engine._monitor import Monitor
from citeark_engine.executors._layout import WORKSPACE
from citeark_engine.executors._protocol import Executor, HasQueue, Mount

_CACHE_FORMAT = 5


def prepare_environment(
    code: Path,
    plan: Plan,
    *,
    executor: Executor,
    folder: Path,
    task_prefix: str,
    cache_dir: Path,
    monitor: Monitor,
    hidden: Sequence[Path] = (),
) -> PreparedEnvironment:
    """Set-up that fails is reported as `failure`. `folder` gets its log; `code` is only read."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "setup.log").unlink(missing_ok=True)
    remove_tree(folder / "unsolved")
    store = Store(cache_dir.absolute() / "environments", prunes=not isinstance(executor, HasQueue))
    maker = _Maker(open_repository(code), plan, executor, folder, task_prefix, store, (cache_dir, folder, *hidden))
    return maker.make(Learned(), monitor)


@define
class _Maker:
    """Makes a study's environment, and makes it again with what its failed runs have taught."""

    repository: Repository
    plan: Plan
    executor: Executor
    folder: Path
    _task_prefix: str
    _store: Store
    _hidden: Sequence[Path]
    _workspace: Path | None = None
    _notebook_notes: Sequence[str] = ()
    _sessions: "itertools.count[int]" = field(factory=itertools.count)
    _lock: threading.Lock = field(factory=threading.Lock)

    def make(self, learned: Learned, monitor: Monitor) -> PreparedEnvironment:
        with self._lock:
            session = self._session(monitor)
            with session.ticking():
                return self._make(learned, session)

    def program(self, package: str, name: str, monitor: Monitor) -> Mount | None:
        with self._lock:
            session = self._session(monitor)
            try:
                with session.ticking():
                    conda = probe_conda(self._store, session)
                    return conda.shared(package, "", f"/opt/citeark/programs/{name}", program=name)
            except SetupError:
                return None

    def _session(self, monitor: Monitor) -> Session:
        return Session(
            plan=self.plan,
            executor=self.executor,
            settings=read_settings(self.executor),
            log=self.folder / "setup.log",
            task_prefix=f"{self._task_prefix}{next(self._sessions) or ''}",
            hidden=self._hidden,
            monitor=monitor,
        )

    def _make(self, learned: Learned, session: Session) -> PreparedEnvironment:
        executor, code = self.executor, self.repository.root
        plan = evolve(self.plan, setup=evolve(self.plan.setup, as_of=learned.as_of or self.plan.setup.as_of))
        needs, project = find_needs(self.repository, plan, has_own_image=self._has_own_image, learned=learned)
        declared = project.declared
        notes = [f"Read {', '.join(declared.sources)}."] if declared.sources else []
        notes = [session.redact(note) for note in (*notes, *dict.fromkeys(declared.notes))]
        try:
            built, facts = self._obtain(needs, session)
        except SetupError as error:
            record = Environment(isolation=executor.isolation, image=session.image, steps=(*notes, *session.steps))
            failure = session.redact(str(error))
            return PreparedEnvironment(record=record, workspace=code, log=session.log, failure=failure)

        if self._workspace is None:
            self._workspace = built / "workspace" if needs.code_sha256 else code
            if notebooks := set(filter(is_notebook, project.reach.files)):
                remove_tree(self.folder / "workspace")
                self._workspace = Path(shutil.copytree(self._workspace, self.folder / "workspace", symlinks=True))
                self._notebook_notes = ready_notebooks(self._workspace, notebooks, facts["record"]["python"] or "3")
        tools, env = Mount(source=built / "tools", target=TOOLS), Mount(source=built / "env", target=ENV)
        mounts = [Mount(source=self._store.root / facts["python_home"], target=PYTHON)] if facts["python_home"] else []
        variables = {
            **facts["variables"],
            **machine_variables(),
            "CITEARK_ENV": executor.locate(env),
            "CITEARK_TOOLS": executor.locate(tools),
        }
        if executor.locate(Mount(source=code, target=".")) == WORKSPACE:
            variables["CITEARK_TOP"] = WORKSPACE
        for ecosystem in needs.ecosystems:
            mounts += ecosystem.mounts()
            variables |= ecosystem.variables(executor.locate(tools))
        record = Environment(isolation=executor.isolation, **facts["record"])
        return PreparedEnvironment(
            record=evolve(record, steps=(*notes, *self._notebook_notes, *record.steps)),
            workspace=self._workspace,
            mounts=(tools, env, *mounts),
            env=variables,
            path=(f"{executor.locate(tools)}/bin", f"{executor.locate(env)}/bin"),
            image=plan.setup.image,
            log=None if needs.is_empty else built / session.log.name,
            maker=self,
            learned=learned,
            sought=facts["sought"],
        )

    @property
    def _has_own_image(self) -> bool:
        return self.plan.setup.image is not None and hasattr(self.executor, "fingerprint")

    def _obtain(self, needs: Needs, session: Session) -> Entry:
        """What is built without a source has a key of its own, so that the next study asks that source again."""
        without: frozenset[str] = frozenset()
        while True:
            try:
                return self._entry(needs, session, without)
            except UnreachableError as error:
                if error.source in without:
                    raise
                without |= {error.source}
                session.note(str(error))

    def _entry(self, needs: Needs, session: Session, without: frozenset[str]) -> Entry:
        inputs = {
            "format": _CACHE_FORMAT,
            "needs": None if needs.is_empty else asdict(needs),
            "indexes": None if needs.is_empty else session.settings.indexes,
            "without": sorted(without),
            "isolation": self.executor.isolation,
            "system": self._fingerprint(session),
            "seen_at": self.executor.locate(Mount(source=self._store.root, target=ENV)),
            "tools": tools_for(needs) | _tools.PYTHON_ALIASES,
        }
        name = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:32]

        def build(folder: Path) -> Mapping[str, Any]:
            sandbox = BuildSandbox(folder, self._store, session, has_own_image=self._has_own_image)
            facts = build_environment(needs, self.repository.root, sandbox, session, without)
            home = sandbox.python_home
            return {"python_home": home and str(home.source.relative_to(self._store.root)), **facts}

        built, facts = self._store.entry(name, build, session.monitor)
        if facts["python_home"] and not self._store.hold(facts["python_home"]):
            remove_tree(built)
            return self._store.entry(name, build, session.monitor)
        return built, facts

    def _fingerprint(self, session: Session) -> str:
        """Changes when the sandbox's system does."""
        executor: Any = self.executor
        if hasattr(executor, "fingerprint"):
            if self.plan.setup.image is None and hasattr(executor, "prepare_image"):
                executor.prepare_image(session.monitor)
            return str(executor.fingerprint(self.plan.setup.image))
        on_path = shutil.which("python3") if executor.isolation == "none" else None
        pythons = [Path(name) for name in (on_path, "/usr/local/bin/python3", "/usr/bin/python3") if name]
        stamps = [(os.fspath(path), path.stat().st_mtime_ns) for path in pythons if path.exists()]
        return repr((platform.system(), platform.machine(), stamps))
