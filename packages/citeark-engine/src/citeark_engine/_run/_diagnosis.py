"""Names the cause of an attempt's ending."""

import re
import signal
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from citeark_cap.content import AttemptStatus, CommandRun
from citeark_engine._run._jobs import Job
from citeark_engine.executors import Outcome
from citeark_engine.executors._layout import NO_NETWORK

_TAIL_LINES = 12
_TAIL_CHARACTERS = 1200
_LAST_WORDS_LINES = 8
_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_NO_MEMORY = re.compile(
    r"MemoryError|out of memory|std::bad_alloc|cannot allocate (memory|vector)|ResourceExhaustedError", re.IGNORECASE
)
_NO_MODULE = re.compile(r"No module named '?([\w.]+)|there is no package called .([\w.]+)")
_PASSED_OVER = re.compile(r"citeark repair: .*")
# How shells and Python show a carriage return that has become part of a word.
_CARRIAGE_RETURN = re.compile(
    r"\\r['’]: (?:command not found|No such file|\[Errno 2\])|\^M: bad interpreter|unexpected token `\$'.*\\r'"
    r"|^: (?:invalid option|not found|No such file)",
    re.MULTILINE,
)


def diagnose(
    job: Job,
    outcome: Outcome,
    runs: tuple[CommandRun, ...],
    *,
    stdout: str,
    stderr: str,
    missed: Sequence[str],
    removed: Collection[str],
    quotes_log: bool,
) -> tuple[AttemptStatus, str | None]:
    """The status, and a reason that ends with the end of the log.

    `stdout` and `stderr` are the logs' tails, and `missed` the files that were sought and never made.
    """
    stdout, stderr = _COLOUR.sub("", stdout), _COLOUR.sub("", stderr)
    ran_through = (outcome.ending, outcome.exit_status, len(runs)) == ("exited", 0, len(job.commands))
    if ran_through or outcome.ending == "done":
        return "completed", None
    if outcome.ending == "exited":
        last_words = "\n".join(_last_lines(stdout, _LAST_WORDS_LINES) + _last_lines(stderr, _LAST_WORDS_LINES))
        status, cause = _failure(job, outcome, runs, last_words, missed, removed, quotes_log)
    else:
        status, cause = _limit(job, outcome)
    if not quotes_log:
        return status, f"{cause} Its log may show restricted data, so it is only in the work folder."
    from_stderr = _last_lines(stderr, _TAIL_LINES - 3 if stdout.strip() else _TAIL_LINES)
    tail = "\n".join(_last_lines(stdout, _TAIL_LINES - len(from_stderr)) + from_stderr)[-_TAIL_CHARACTERS:]
    return status, f"{cause} The log ends:\n{tail}" if tail else f"{cause} It printed nothing."


def _limit(job: Job, outcome: Outcome) -> tuple[AttemptStatus, str]:
    resources = job.work.resources
    match outcome.ending:
        case "timed_out" if outcome.seconds < job.work.timeout_seconds - 1:
            return "timed_out", f"The machine's own time limit ended it after {outcome.seconds:.0f} s."
        case "timed_out":
            return "timed_out", f"Timed out after {job.work.timeout_seconds} s."
        case "out_of_memory":
            limit = f"its limit of {resources.memory_mb} MB" if resources.memory_mb else "the machine has"
            return "out_of_memory", f"Out of memory: it needed more than {limit}."
        case "output_limit":
            limit = f" of {resources.output_mb} MB" if resources.output_mb else ""
            return "output_limit", f"It wrote more than the output limit{limit}."
        case "process_limit":
            limit = f" of {resources.processes}" if resources.processes else ""
            return "failed", f"It started more processes than the limit{limit}."
        case "preempted":
            return "preempted", "The machine was taken away (pre-empted)."
    return "cancelled", "Cancelled."


def _failure(
    job: Job,
    outcome: Outcome,
    runs: tuple[CommandRun, ...],
    last_words: str,
    missed: Sequence[str],
    removed: Collection[str],
    quotes_log: bool,
) -> tuple[AttemptStatus, str]:
    if not runs:
        return "sandbox_error", f"The sandbox is broken: it ended with status {outcome.exit_status} before any command."
    command = f"`{runs[-1].command.splitlines()[0][:120] if runs[-1].command else ''}`"
    if outcome.exit_status == 0:
        return "failed", f"{command} ended the shell, so the commands after it did not run."
    exited = f"{command} exited with status {outcome.exit_status}{_signal_name(outcome.exit_status)}."
    if _NO_MEMORY.search(last_words):
        return "out_of_memory", f"Out of memory: {exited}"
    if outcome.exit_status == 128 + signal.SIGKILL:
        return "failed", f"{exited} That is often the kernel's doing, when the whole machine is out of memory."
    if _CARRIAGE_RETURN.search(last_words):
        return "failed", f"{exited} A script has Windows line endings, which shells cannot read. Save it with LF."
    if not job.work.network and NO_NETWORK.search(last_words):
        return "failed", f"{exited} It tried to use the network, which is closed unless it has `network = true`."
    if modules := _NO_MODULE.findall(_PASSED_OVER.sub("", last_words)):
        return "failed", f"{exited} The environment lacks {''.join(modules[-1])}."
    unescaped = last_words.replace("\\\\", "\\")
    if name := next((name for name in reversed(missed) if PurePosixPath(name).name in unescaped), None):
        if name in removed:
            return "failed", f"{exited} {name} is measured, so it was removed before the run."
        return "missing_data", f"Missing data: {name if quotes_log else 'a file'} is not there, and {exited}"
    return "failed", exited


def _signal_name(status: int | None) -> str:
    with suppress(ValueError):
        if status is not None and status > 128:
            return f" ({signal.Signals(status - 128).name})"
    return ""


def _last_lines(text: str, count: int) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()][-count:]
