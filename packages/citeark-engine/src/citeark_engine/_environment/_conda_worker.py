"""Installs conda-forge packages. A process of its own, so that it can be ended at once. It runs no package's code.

Reads the JSON request of `_conda` on standard input, and answers on standard output. A request with no prefix only
asks which of the packages there are.
"""

import asyncio
import datetime as dt
import hashlib
import itertools
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import InvalidMatchSpecError, SolverError

# An exported environment pins these for the author's system. The solver brings in the right ones by itself.
_SYSTEM_PIN = re.compile(
    r"(_.*|lib(?!rosa).*|(mkl|vs\d|vc|ucrt|m2w64|msys2|ld_impl|intel-openmp|python_abi|pyobjc|pywin|win)([-_\d].*)?"
    r"|blas|openssl|ca-certificates|certifi|readline|sqlite|tk|xz|zlib|zstd|ncurses|bzip2|tzdata|icu|jpeg|freetype"
    r"|appnope|wincertstore|llvm-openmp|cpuonly|anaconda.*|conda.*|qt|sip|glib|dbus|lz4-c|krb5|expat|pcre|gst.*)=.*"
)
# conda-forge names each part of a compiler for the system that it builds for.
_COMPILER = re.compile(r".*_(linux|osx)-\w+|libsanitizer")


def _name(spec: str) -> str:
    return re.split(r"[<>=!~ ]", spec)[0]


def _day(record: rattler.RepoDataRecord) -> str:
    return f"{record.timestamp:%Y-%m-%d}" if record.timestamp else ""


_Records = list[rattler.RepoDataRecord]


def _without_compilers(records: _Records, specs: list[str]) -> _Records:
    """R asks for compilers, which are half of its bytes. They stay if anything else asks for them."""
    needs = {record.name.normalized: list(map(_name, record.depends)) for record in records}
    # Stan's models and others are compiled through this package, which hides the compiler's errors.
    if "r-base" not in needs or "r-inline" in needs:
        return records
    del needs["r-base"]
    kept = [*map(_name, specs), "r-base", *(name for name in needs if not _COMPILER.fullmatch(name))]
    for name in kept:
        kept += set(needs.get(name, ())) - set(kept)
    return [record for record in records if record.name.normalized in kept]


class _Job:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._gateway = rattler.Gateway(cache_dir=Path(request["repodata"]))
        self._platforms = [rattler.Subdir(request["subdir"]), rattler.Subdir("noarch")]
        self._dates: list[str | None] = request["dates"]
        self._used = {*request["used"], *request["forced"]}
        self._late: dict[str, str] = {}
        self._sourced: dict[str, list[str]] = {}
        self.steps: list[str] = []
        self.moved: list[str] = []
        self.waiting: list[str] = []
        self.known: list[str] = []
        self.date: str | None = None

    async def run(self) -> str | None:
        if "prefix" not in self._request:
            self.known = [name for name in self._request["specs"] if self._is_on_time(await self._releases(name))]
            return None
        specs = await self._available([spec for spec in self._request["specs"] if not _SYSTEM_PIN.fullmatch(spec)])
        forced = self._request["forced"]
        for name in forced:  # What is built from source cannot do without its needs.
            forced += set(self._sourced.get(name, ())) - set(forced)
        records = await self._of_the_day(specs)
        if records is None:
            return self.steps.pop()
        for name in sorted(self._late, key=lambda name: name not in self._request["forced"]):
            records = await self._with_late(name, specs, records)
        records = records if self._request["compiles"] else _without_compilers(records, specs)
        await self._install(records)
        self.steps.append(f"Installed {len(records)} packages from conda-forge as of {self.date or 'today'}.")
        return None

    async def _available(self, specs: list[str]) -> list[str]:
        """One package of another channel must not cost the others their versions."""
        pending = list({_name(spec): spec for spec in sorted(specs, key=len)}.values())
        seen, kept = set(map(_name, pending)), []
        await self._releases(*seen)  # All at once is quicker.
        for spec in pending:
            name = _name(spec)
            releases = await self._releases(name)
            fitting = list(filter(rattler.MatchSpec(spec).matches, releases))
            is_pinned = bool(fitting) and spec != name and name not in self._request["loose"]
            if is_pinned or self._is_on_time(fitting):
                kept.append(spec)
            elif name in self._request["elsewhere"]:
                self.moved.append(spec)
                self.steps.append(f"conda-forge did not have {spec}, so it is taken from its own index.")
                needs = sorted(set(self._request["elsewhere"][name]) - seen)
                seen.update(needs)
                pending += needs
                self._sourced[name] = self._request["elsewhere"][name]
            elif self._is_on_time(releases):
                kept.append(name)
                self.steps.append(f"conda-forge did not have {spec}, so its version was set free.")
            elif releases:
                self._late[name] = min(map(_day, releases))
            else:
                self.steps.append(f"conda-forge does not have {name}.")
        return kept

    async def _releases(self, *names: str) -> _Records:
        listed = await self._gateway.query([self._request["channel"]], self._platforms, names, recursive=False)
        return [record for records in listed for record in records]

    def _is_on_time(self, releases: _Records) -> bool:
        last = self._dates[:2][-1]
        return any(last is None or _day(release) <= last for release in releases)

    async def _of_the_day(self, specs: list[str]) -> _Records | None:
        """Leaves in `specs` those that were solved. The code's own versions give way only after every date."""
        for frees in (False, True):
            for date in self._dates:
                tried, steps, moved = list(specs), [], []
                while isinstance(records := await self._solve(tried, date), str):
                    if (eased := self._eased(tried, records, frees=frees)) is None:
                        break
                    spec, replacement, step = eased
                    tried = [replacement if each == spec else each for each in tried if each != spec or replacement]
                    moved += [spec] if not replacement and _name(spec) in self._request["elsewhere"] else []
                    steps.append(step)
                else:
                    specs[:], self.date = tried, date
                    self.steps += steps
                    self.moved += moved
                    return records
                if not frees:
                    self.steps.append(f"conda-forge has no solution as of {date or 'today'}: {records[:300]}")
        return None

    def _eased(self, specs: list[str], error: str, *, frees: bool) -> tuple[str, str, str] | None:
        """The spec in the solver's complaint that matters least, what takes its place, and the note."""
        named = set(re.findall(r"[\w.-]+", error))
        culprits = sorted((s for s in specs if _name(s) in named), key=lambda s: _name(s) in self._request["forced"])
        for spec in culprits:
            if _name(spec) not in self._used:
                return spec, "", f"Left out {spec}, which the code does not use and which stood in the way."
        for spec in culprits:
            if _name(spec) in self._request["elsewhere"]:
                return spec, "", f"conda-forge's {spec} does not go with the rest, so it is taken from its own index."
        for spec in culprits:
            if spec != _name(spec) and (frees or _name(spec) in self._request["loose"]):
                minor = re.sub(r"==?(\d+\.\d+)\.[\w.]+$", r"=\1", spec)
                freed = _name(spec) if minor == spec else minor
                return spec, freed, f"conda-forge's {spec} does not go with the rest, so it became {freed}."
        return None

    async def _with_late(self, name: str, specs: list[str], records: _Records) -> _Records:
        """A package that came after the day is added if all others can stay. Only a forced one may move them."""
        first = self._late[name]
        late = f"conda-forge has had {name} only since {first}"
        start = dt.date.fromisoformat(max(first, self.date or first))
        dates: list[str | None] = [*(str(start + dt.timedelta(days)) for days in (0, 30, 182, 365)), None]
        dates = [day for day in dates if day is None or day < str(dt.datetime.now(dt.UTC).date())]
        for date in dates:
            # What cannot be done today could not be done earlier.
            if date != dates[0] and isinstance(await self._solve([*specs, name], None, pinned_packages=records), str):
                break
            if not isinstance(found := await self._solve([*specs, name], date, pinned_packages=records), str):
                self.steps.append(f"{late}, so it is as of {date or 'today'}.")
                self.date = self.date if records else date
                specs.append(name)
                return found
        freed = [spec if spec.startswith("python") else _name(spec) for spec in specs]
        for tried, date in itertools.product((specs, freed), dates) if name in self._request["forced"] else ():
            if not isinstance(found := await self._solve([*tried, name], date, locked_packages=records), str):
                before = {record.file_name for record in records}
                count = len(before - {record.file_name for record in found})
                self.steps.append(f"{late}, which moved {count} others to {date or 'today'}.")
                specs[:], self.date = [*tried, name], date
                return found
        self.steps.append(f"{late}. It would move the others, so it waits until a run asks for it.")
        self.waiting.append(name)
        return records

    async def _solve(self, specs: list[str], date: str | None, **kept: Any) -> _Records | str:
        """A string is the solver's complaint. Those are noted, since a study's next build asks much the same."""
        held = {option: sorted(record.file_name for record in records) for option, records in kept.items()}
        asked = [sorted(specs), date, held, *map(self._request.get, ("fixed", "channel", "subdir", "virtual"))]
        note = Path(self._request["unsolved"], hashlib.sha256(json.dumps(asked).encode()).hexdigest())
        if note.is_file() and (complaint := note.read_text(encoding="utf-8")):
            return complaint
        virtual = [
            rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
            for name, version in self._request["virtual"].items()
        ]
        try:
            return await rattler.solve(
                [self._request["channel"]],
                [*self._request["fixed"], *specs],
                gateway=self._gateway,
                platforms=self._platforms,
                virtual_packages=virtual,
                exclude_newer=dt.datetime.fromisoformat(f"{date}T23:59:59Z") if date else None,
                timestamp_policy="allow-missing",
                timeout=dt.timedelta(minutes=2),
                **kept,
            )
        except (SolverError, InvalidMatchSpecError) as error:
            note.parent.mkdir(exist_ok=True)
            note.write_text(complaint := " ".join(str(error).split()), encoding="utf-8")
            return complaint

    async def _install(self, records: list[rattler.RepoDataRecord]) -> None:
        await rattler.install(
            records,
            self._request["prefix"],
            cache_dir=Path(self._request["packages"]),
            platform=self._platforms[0],
            alternative_target_prefix=self._request["seen_at"],
            execute_link_scripts=False,
            show_progress=False,
            config=rattler.Config.from_toml("allow-hard-links = true\nallow-symbolic-links = true"),
        )


def main() -> None:
    job = _Job(json.load(sys.stdin))
    reply: dict[str, Any]
    try:
        reply = {"error": asyncio.run(job.run()), "is_unreachable": False}
    except Exception as error:  # The library's errors share no base class.
        reply = {"error": " ".join(str(error).split())[:300], "is_unreachable": True}
    reply |= {"steps": job.steps, "moved": job.moved, "waiting": job.waiting, "known": job.known, "date": job.date}
    print(json.dumps(reply), flush=True)
    # The library's threads can crash an interpreter that is shutting down.
    os._exit(0)


if __name__ == "__main__":
    main()
