"""Stores what an attempt wrote as evidence, and how much of each piece came before any trouble."""

import io
import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Literal

from attrs import evolve, frozen

from citeark_cap.content import Evidence
from citeark_engine._errors import InputError
from citeark_engine._io.blobs import BlobStore
from citeark_engine._io.file_kinds import is_data
from citeark_engine._io.files import sha256_of
from citeark_engine._outputs import AsciiNumbers, extract_text, is_result_file
from citeark_engine._run._cells import ExecutedNotebook
from citeark_engine._run._changes import Changes, Written
from citeark_engine._run._jobs import Job
from citeark_engine._run._privacy import Scrubber
from citeark_engine._run._watching import Moment, Seen
from citeark_engine._text.wording import listed

LARGEST_RESULT_FILE = 64 * 10**6
_LARGEST_TOTAL = 256 * 10**6
_MOST_RESULT_FILES = 2000
_MOST_NOTES = 10
LEFT_OUT = "Result files were left out for their size or number:"
_FIGURE_MAKERS = (b"/Creator (Matplotlib", b"/Creator (matplotlib", b"/Creator (R)")


def could_hold_results(name: str, size: int) -> bool:
    """Whether a file that no target names is worth offering to the measurements."""
    return size <= LARGEST_RESULT_FILE and _has_a_results_name(name)


@frozen(kw_only=True)
class FirstTrouble:
    moment: Moment
    seen: Seen
    notebooks: Mapping[str, ExecutedNotebook]


@frozen
class Collector:
    blobs: BlobStore
    scrubber: Scrubber

    def logs(self, stdout: Path, stderr: Path, trouble: FirstTrouble | None) -> list[Evidence]:
        return [
            self._store("stdout", "stdout", Written(stdout), trouble.moment.stdout if trouble else None),
            self._store("stderr", "stderr", Written(stderr), trouble.moment.stderr if trouble else None),
        ]

    def setup_log(self, log: Path) -> Evidence:
        return self._store("stderr", "setup.log", Written(log), None)

    def files(self, job: Job, changes: Changes, trouble: FirstTrouble | None) -> tuple[list[Evidence], list[str]]:
        """The files that count, and a note on each that was expected or written but does not."""
        unnamed, too_much = _unnamed_results(job, changes)
        evidence, notes = [], []
        for name in (*job.measured, *unnamed):
            written = changes.written(name)
            if isinstance(written, str):
                notes.append(f"{name} {written}.")
                continue
            if name not in job.measured and _is_figure(written.path):
                continue
            clean = trouble.seen.size_at(changes.resolve(name), trouble.moment) if trouble else None
            try:
                evidence.append(self._file(name, written, clean, trouble))
            except InputError as error:
                if name in job.measured:  # The reader then tells the recipe's author why.
                    evidence.append(self._store("file", name, written, clean))
                elif PurePosixPath(name).suffix:
                    notes.append(str(error))
            if written.offset:
                notes.append(f"{name} was there before the run; only what the run appended counts.")
        del notes[len(job.measured) + _MOST_NOTES :]
        if too_much:
            notes.append(f"{LEFT_OUT} {listed(too_much, most=5)}. To have one read, name it in a recipe.")
        return evidence, notes

    def _file(self, name: str, written: Written, clean: int | None, trouble: FirstTrouble | None) -> Evidence:
        text = None if written.offset else extract_text(written.path, name)
        if text is None:
            return self._store("file", name, written, clean)
        notebook = trouble.notebooks.get(name) if trouble else None
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "text")
            is_clean = clean is None or clean >= written.path.stat().st_size
            clean = None if is_clean else 0
            if trouble and notebook and (not is_clean or any(cell.error for cell in notebook.cells)):
                path.write_text(notebook.before(trouble.moment.time))
                clean = len(os.path.commonprefix([extract_text(path, name) or b"", text]))  # noqa: RUF071
            path.write_bytes(text)
            stored = self._store("file", name, Written(path), clean)
        return evolve(stored, extracted_from=sha256_of(written.path))

    def _store(
        self, kind: Literal["stdout", "stderr", "file"], name: str, written: Written, clean: int | None
    ) -> Evidence:
        with written.path.open("rb") as reader:
            reader.seek(written.offset)
            sha256, size = self.blobs.add(text := AsciiNumbers(self.scrubber.stream(reader)))
            if clean is not None and clean >= reader.tell():
                clean = None
            elif clean is not None:  # Placeholders differ in length from what they hide.
                reader.seek(written.offset)
                start = AsciiNumbers(self.scrubber.stream(_Start(reader, clean - written.offset)))
                clean = min(size, sum(map(len, start)))
        original = sha256_of(written.path) if text.has_changed else None
        return Evidence(kind=kind, name=name, sha256=sha256, size=size, clean_size=clean, extracted_from=original)


class _Start:
    """The next bytes of a file, and no more."""

    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._file, self._left = file, max(0, size)

    def read(self, size: int, /) -> bytes:
        data = self._file.read(min(size, self._left))
        self._left -= len(data)
        return data


def _has_a_results_name(name: str) -> bool:
    return is_result_file(name) and is_data(name.removesuffix(".ipynb"))


def _is_figure(path: Path) -> bool:
    """A plot's numbers are the marks on its axes. A typeset document may hold plots."""
    data = path.read_bytes() if path.suffix.lower() == ".pdf" else b""
    return any(maker in data for maker in _FIGURE_MAKERS) and b"TeX" not in data


def _unnamed_results(job: Job, changes: Changes) -> tuple[list[str], list[str]]:
    """Those to keep, and those for which there is no room. Results are small, so the smallest are kept first."""
    sizes = {
        name: status.st_size
        for name in (changes.changed if job.binds_by_name else ())
        if stat.S_ISREG((status := changes.after[name]).st_mode)
        and status.st_size
        and name.isprintable()
        and name not in job.measured
        and _has_a_results_name(name)
    }
    kept: list[str] = []
    left_out, total = [], 0
    for name in sorted(sizes, key=lambda name: (name.count("/"), sizes[name], name)):
        if len(kept) < _MOST_RESULT_FILES and sizes[name] <= min(LARGEST_RESULT_FILE, _LARGEST_TOTAL - total):
            kept.append(name)
            total += sizes[name]
        else:
            left_out.append(name)
    return sorted(kept, key=lambda name: (name.count("/"), name)), left_out
