"""CRAN as it was on a day: where it is, and which packages it had."""

import datetime as dt
import gzip
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from citeark_engine._environment._calendar import describe, toward_today
from citeark_engine._environment._ecosystem import Build
from citeark_engine._environment._session import UnreachableError
from citeark_engine._environment._settings import Settings

SOURCE = "CRAN"
_FIRST_SNAPSHOT = dt.date(2017, 10, 10)
_LONGEST_GAP = 7


def records(text: str) -> Iterator[dict[str, str]]:
    """Those of a DESCRIPTION or a PACKAGES file."""
    for paragraph in re.split(r"\n\s*\n", text):
        yield dict(re.findall(r"(?m)^([\w@/-]+): *(.*?)\s*$", re.sub(r"\n[ \t]+", " ", paragraph)))


def needs(record: Mapping[str, str]) -> list[str]:
    listed = ",".join(record.get(field, "") for field in ("Depends", "Imports", "LinkingTo"))
    return re.findall(r"(?:^|,)\s*([A-Za-z][\w.]*)", listed)


def index(build: Build, wanted: Collection[str]) -> dict[str, list[str]]:
    """Each package of the day, with those that it needs. A `wanted` one that came later is of a later day."""
    if not build.session.settings.cran or SOURCE in build.without:
        return {}
    first, *later = toward_today(build.start and max(build.start, _FIRST_SNAPSHOT))
    if not (found := _of_the_day(build, first)):
        raise UnreachableError(SOURCE, f"it has no snapshot {describe(first)}")
    lacking = set(wanted) - found.keys()
    for date in later:
        if not lacking:
            break
        listed = _of_the_day(build, date)
        pending = list(lacking & listed.keys())
        for name in pending:
            found[name] = listed[name]
            pending += set(listed[name]) & listed.keys() - found.keys() - set(pending)
        lacking -= found.keys()
    return found


def _of_the_day(build: Build, date: dt.date | None) -> dict[str, list[str]]:
    import httpx

    settings = build.session.settings
    # No snapshot is taken on a weekend or a holiday.
    for day in [str(date - dt.timedelta(back)) for back in range(_LONGEST_GAP)] if date else ["latest"]:
        try:
            packed = _fetch(f"{_snapshot(settings.cran, day)}/src/contrib/PACKAGES.gz", settings)
            text = gzip.decompress(packed).decode(errors="replace")
        except (OSError, EOFError, httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnreachableError(SOURCE, str(error).partition("\n")[0]) from error
        if text:
            build.snapshots.append(day)
            return {record["Package"]: needs(record) for record in records(text) if "Package" in record}
    return {}


def arguments(build: Build) -> str:
    """For install.R: today's address, whose archive has every version, and then the snapshots in their order."""
    days = ("latest", *build.snapshots) if build.snapshots else ()
    return shlex.join(_snapshot(build.session.settings.cran_inside, day) for day in days)


def _fetch(address: str, settings: Settings) -> bytes:
    """Empty if it is not there."""
    import httpx

    if address.startswith("file://"):
        path = Path(address.removeprefix("file://"))
        return path.read_bytes() if path.exists() else b""
    reply = httpx.get(address, follow_redirects=True, timeout=20, proxy=settings.host_env.get("https_proxy"))
    return b"" if reply.status_code == httpx.codes.NOT_FOUND else reply.raise_for_status().content


def _snapshot(template: str, day: str) -> str:
    return template.replace("{date}", day).rstrip("/")
