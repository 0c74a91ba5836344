"""Builds one environment: conda-forge's part for all languages together, and then each language's own."""

import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve
from packaging.utils import canonicalize_name

from citeark_engine._environment import _calendar, _conda, _tools
from citeark_engine._environment._conda import NeedsMoreError, Wish
from citeark_engine._environment._ecosystem import Build
from citeark_engine._environment._needs import Needs
from citeark_engine._environment._sandbox import BuildSandbox
from citeark_engine._environment._session import Session, SetupError, UnreachableError
from citeark_engine._text.wording import listed

_SETS_UP_COMPILERS = re.compile(r"r-base|_(linux|osx)-")


def tools_for(needs: Needs) -> dict[str, str]:
    return _tools.FOR_EXPERIMENTS | {name: text for each in needs.ecosystems for name, text in each.tools().items()}


def build_environment(
    needs: Needs, code: Path, sandbox: BuildSandbox, session: Session, without: frozenset[str]
) -> Mapping[str, Any]:
    """Returns what the record says of it, and what was sought."""
    try:
        start = _calendar.last_day(needs.as_of)
    except ValueError:
        raise SetupError(f"{needs.as_of!r} is not a date. Set as_of under [setup].") from None
    sees_code = needs.code_sha256 is not None
    build = Build(
        code=code, sandbox=sandbox, session=session, start=start, date=start, sees_code=sees_code, without=without
    )
    python = sandbox.own_python
    if needs.is_empty:
        session.note("The code needs no library, so it runs on the sandbox's own system.")
    else:
        build = _install_in_rounds(needs, build)
        asked = sandbox.run("python -c 'import platform; print(platform.python_version())'", None, access="look")
        python = asked.stdout.strip() if re.fullmatch(r"\d[\w.+]{2,20}\n", asked.stdout) else ""
    variables = _activated(sandbox)
    sandbox.finish()
    folder = sandbox.env.source.parent
    present = {f"bin/{path.name}" for path in sandbox.env.source.glob("bin/python*")}
    aliases = {name: text for name, text in _tools.PYTHON_ALIASES.items() if name not in present}
    _tools.write_tools(folder / "tools", tools_for(needs) | aliases)
    shutil.copyfile(session.log, folder / session.log.name)
    packages = _installed(sandbox.env.source)
    record = {
        "platform": f"{sandbox.platform.system} {sandbox.platform.machine}",
        "image": session.image,
        "python": python or None,
        "as_of": str(build.date or _calendar.today()) if packages else None,
        "packages": packages,
        "steps": session.steps,
    }
    return {"record": record, "sought": build.sought, "variables": variables}


def _install_in_rounds(needs: Needs, fresh: Build) -> Build:
    """What a language's own index turns out not to give may come from conda-forge, which has to go first."""
    steps, more = fresh.session.steps, Wish(compiles=needs.compiles)
    kept, refused = len(steps), set[str]()
    while True:
        build = evolve(fresh, more=more, not_on_conda=frozenset(refused), sought={}, snapshots=[])
        try:
            _install(needs, build)
        except NeedsMoreError as error:
            more, step = more + error.wish, str(error)
        except SetupError as error:
            if not more.specs or isinstance(error, UnreachableError):
                raise
            step = f"conda-forge's {listed(more.used)} did not help: {error}"
            refused.update(more.used)
            more = Wish(compiles=more.compiles)
        else:
            return build
        del steps[kept:]
        fresh.session.note(step)
        kept += 1


def _install(needs: Needs, build: Build) -> None:
    wish = build.more
    build.has_conda = bool(wish.specs)
    for ecosystem in needs.ecosystems:
        wish += ecosystem.wish(build)
        build.has_conda = bool(wish.specs or wish.fixed)
    if build.has_conda:
        if _conda.SOURCE in build.without:
            raise SetupError("The environment needs conda-forge, which could not be used.")
        dates = _calendar.toward_today(build.start)
        build.date, build.moved, build.waiting = build.sandbox.from_conda(wish, dates)
        if build.sees_code:
            build.sandbox.reset_workspace(build.code)
    for ecosystem in needs.ecosystems:
        ecosystem.install(build)


def _activated(sandbox: BuildSandbox) -> dict[str, str]:
    """Where conda-forge's libraries find their data, such as PROJ's and GDAL's, as their activation scripts say."""
    scripts = sorted(path.name for path in sandbox.env.source.glob("etc/conda/activate.d/*.sh"))
    if not (scripts := [name for name in scripts if not _SETS_UP_COMPILERS.search(name)]):
        return {}
    each = 'do . "$CONDA_PREFIX/etc/conda/activate.d/$script" >/dev/null 2>&1; done'
    command = f'export CONDA_PREFIX="$CITEARK_ENV"; for script in {shlex.join(scripts)}; {each}; echo "$CONDA_PREFIX"'
    command += '; env | grep -F "=$CONDA_PREFIX/"'
    prefix, _, listing = sandbox.run(command, None, access="look").stdout.partition("\n")
    return dict(re.findall(rf"(?m)^(?!PATH=|UV_|LD_|PYTHON)([A-Z][A-Z\d_]*)=({re.escape(prefix)}/[\w./+-]*)$", listing))


def _installed(env: Path) -> dict[str, str]:
    """Read from the installers' records, so that no code runs."""
    conda = (path.stem.rsplit("-", 2) for path in env.glob("conda-meta/*-*-*.json"))
    wheels = (path.stem.split("-") for path in env.glob("lib/python*/site-packages/*-*.*-info"))
    found = {parts[0]: parts[1] for parts in conda} | {canonicalize_name(parts[0]): parts[1] for parts in wheels}
    found |= dict(path.name.rsplit("=", 1) for path in env.glob("lib/R/site-library/.from-source/*=*"))
    return {name: version for name, version in sorted(found.items()) if (name + version).isascii()}
