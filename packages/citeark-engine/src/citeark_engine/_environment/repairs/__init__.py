"""Learns from a failed run how to try again, with no model. No repair changes what the code computes."""

import re
from pathlib import Path

from attrs import evolve

from citeark_cap.content import Repair
from citeark_engine._environment.repairs import _drawing, _paths, _r_session, _software
from citeark_engine._environment.repairs._failure import Failure, Try
from citeark_engine._monitor import Monitor

__all__ = ["Try", "next_try", "repairs_reported"]

# The cheapest and surest come first.
_REPAIRS = (
    _paths.line_endings,
    _paths.shipped_downloads,
    _paths.other_start_folder,
    _paths.shipped_files,
    _software.own_module,
    _software.library,
    _drawing.headless,
    _software.compilers,
    _software.program,
    _drawing.pass_over,
    _software.absent_modules,
    _r_session.absent_packages,
    _r_session.earlier_scripts,
    _software.earlier_libraries,
    _r_session.later_statements,
)
MOST_TRIES = 8
_REPORTED = re.compile(rb"citeark repair: ([a-z_]{1,30}): (.{1,300})")
_MOST_REPORTED = 30


def next_try(last: Try, log: str, monitor: Monitor) -> Try | None:
    """`log` is the end of the failed run's output. None if there is nothing more to try."""
    if last.environment.maker is None or last.number >= MOST_TRIES:
        return None
    failure = Failure.of(last, last.environment.maker, log, monitor)
    for repair in _REPAIRS:
        if (repaired := repair(failure)) and not set(repaired.repairs) <= set(last.repairs):
            return evolve(repaired, number=last.number + 1)
    return None


def repairs_reported(stderr: Path) -> tuple[Repair, ...]:
    """What the programs that drive notebooks and R have passed over in a run."""
    found: dict[Repair, None] = {}
    with stderr.open("rb") as file:
        while (line := file.readline(1 << 16)) and len(found) < _MOST_REPORTED:
            if reported := _REPORTED.search(line):
                found[Repair(kind=reported[1].decode(), message=reported[2].decode(errors="replace"))] = None
    return tuple(found)
