"""What a Python environment costs beside uv alone, and what the next paper with the same libraries pays.

    python -m benchmarks.environments

It needs bubblewrap, PyPI and conda-forge. Both sides compile the libraries, and start with their Python at hand.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from uv import find_uv_bin

from benchmarks.rows import at_most
from citeark_cap.content import Experiment, Inventory, Paper, Plan, Setup
from citeark_engine import Monitor
from citeark_engine._environment import prepare_environment
from citeark_engine.executors import BubblewrapExecutor

LIBRARIES = ["numpy", "pandas", "scipy", "matplotlib"]
DAY, NEXT_PAPERS_DAY = "2023-03-01", "2023-03-02"


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def build(folder, name, libraries, day):
    (code := folder / name / "code").mkdir(parents=True)
    (code / "main.py").write_text(f"import {', '.join(libraries)}")
    plan = Plan(
        inventory=Inventory(paper=Paper(title="", file_name="", sha256="")),
        setup=Setup(as_of=day),
        experiments=(Experiment(id="main", commands=("python main.py",)),),
    )
    prepared = prepare_environment(
        code,
        plan,
        executor=BubblewrapExecutor(),
        folder=folder / name / "environment",
        task_prefix=folder.name + name,
        cache_dir=folder / "cache",
        monitor=Monitor(),
    )
    assert set(libraries) <= set(prepared.record.packages), prepared


def uv_alone(folder):
    (python,) = folder.glob("cache/environments/python3*/*/prefix/bin/python")
    uv = [find_uv_bin(), "-q", "--cache-dir", folder / "uv"]
    subprocess.run([*uv, "venv", "--python", python, folder / "venv"], check=True)
    options = ["--python", folder / "venv/bin/python", "--compile-bytecode", "--exclude-newer", DAY]
    subprocess.run([*uv, "pip", "install", *options, *LIBRARIES], check=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder, "python", ["six"], DAY)
        alone = timed(uv_alone, folder)
        cold = timed(build, folder, "cold", LIBRARIES, DAY)
        warm = timed(build, folder, "warm", LIBRARIES, NEXT_PAPERS_DAY)
    return all(
        [
            at_most("A cold Python environment", cold / alone, 1.5, "times uv alone", f"{cold:.1f} s, {alone:.1f} s"),
            at_most("Another paper's, with the same libraries", warm / cold, 0.25, "of the cold time", f"{warm:.1f} s"),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
