"""Repairs of Python scripts that fail as they draw. Notebooks and R go on by themselves, without a second run."""

import posixpath
import re

from citeark_engine._code.drawing import PythonDrawing
from citeark_engine._environment.repairs._failure import AS_PYTHON_STARTS, Failure, Try

_NEEDS_A_DESK = re.compile(
    r"(?i)no display name|connect to display|cannot load backend|no module named '?(_?tkinter|pyqt|pyside)"
    r"|import any (of the following )?qt|latex could not be found|matplotlib(?s:.*)No such file or directory: 'latex'"
)


def headless(failure: Failure) -> Try | None:
    if not _NEEDS_A_DESK.search(failure.log):
        return None
    command = f"export CITEARK_HEADLESS=1 {AS_PYTHON_STARTS}"
    return failure.last.repaired("headless", "Made Matplotlib draw with no screen and no TeX.", [command])


def pass_over(failure: Failure) -> Try | None:
    if not failure.script.endswith(".py"):
        return None
    name = re.escape(posixpath.basename(failure.script))
    failed = [int(line) for line in re.findall(rf'File "(?:[^"]*/)?{name}", line (\d+)', failure.log)]
    statements = PythonDrawing().drawing_statements(failure.maker.repository.text(failure.script))
    if not any(line in lines for line in failed for lines in statements):
        return None
    runner = f'"$CITEARK_TOOLS/python/pass_over.py" {",".join(str(lines[0]) for lines in statements)} '
    start = re.compile(rf"(\bpython[\d.]* +(?:-\w +)*)(?=['\"]?(?:[\w./-]*/)?{name}\b)")
    own = tuple(start.sub(lambda found: found[1] + runner, command) for command in failure.last.own_commands)
    if own == failure.last.own_commands:
        return None
    message = f"Let {failure.script} go on where a statement that only draws fails."
    return failure.last.repaired("drawing", message, own_commands=own)
