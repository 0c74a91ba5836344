"""Repairs of where things lie. Links and folders are made; no path in the code is changed."""

import hashlib
import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from citeark_engine._code import shell
from citeark_engine._code.drawing import PICTURE
from citeark_engine._code.notebooks import is_notebook
from citeark_engine._code.places import ancestors, find_shipped, is_absolute, start_folder
from citeark_engine._code.repository import inside
from citeark_engine._code.source import UNKNOWN, shared_files
from citeark_engine._environment.repairs._failure import AS_PYTHON_STARTS, Failure, Try
from citeark_engine._text.wording import listed
from citeark_engine.executors._layout import HOME, NO_NETWORK, WORKSPACE
from citeark_engine.executors._protocol import Mount

_NOT_THERE = re.compile(
    r"(?i)no such file|not found|not exist|non-existent|(can(not|'t)|could not|unable to) (open|find|read|create|load)"
)
_PATH = re.compile(r"""['"‘`]([^'"’`\n]{1,250})['"’`]|(?<![^\s(])([~\w./\\:-]*[./\\][\w./\\-]*\w)""")
_SYSTEM = re.compile(r"/(bin|dev|etc|lib\w*|proc|run|sbin|sys|usr|var|opt/citeark|workspace)(/|$)")
_MOST_PATHS = 100


def line_endings(failure: Failure) -> Try | None:
    """Only shells mind them, and the kernel in a `#!` line."""
    repository, scripts = failure.maker.repository, []
    for name in failure.reach.files:
        with (repository.root / name).open("rb") as file:
            first = file.readline(1000)
        if first.endswith(b"\r\n") and (first.startswith(b"#!") or name.endswith((".sh", ".bash"))):
            scripts.append(name)
    fix = r"""for f in {}; do tr -d '\r' <"$f" >"$f.lf" && cat "$f.lf" >"$f" && rm "$f.lf"; done"""
    message = f"Changed the Windows line endings of {listed(scripts)}."
    return failure.last.repaired("line_endings", message, [fix.format(shlex.join(scripts))]) if scripts else None


def other_start_folder(failure: Failure) -> Try | None:
    """For a lone script whose arguments name no file, since those would no longer hold."""
    repository, script, own = failure.maker.repository, failure.script, failure.last.own_commands
    chain = shell.plain_chain(own[0]) if len(own) == 1 and script and not is_notebook(script) else None
    if (
        not chain
        or any(words[0] != "cd" for words in chain[:-1])
        or any(r.kind == "folder" for r in failure.last.repairs)
    ):
        return None
    named = [word for word in chain[-1] if re.search(r"/|\.[A-Za-z]", word)]
    if len(named) != 1 or inside(failure.folder, named[0]) != script:
        return None
    sought = [
        path for path in _sought(failure) if not is_absolute(path) and not _is_there(failure, failure.folder, path)
    ]
    for folder in (each for each in reversed(ancestors(script)) if each != failure.folder):
        places = [(path, inside(folder, path)) for path in sought]
        if any(place in repository.files or (place and inside(failure.folder, path) is None) for path, place in places):
            words = [f"./{posixpath.relpath(script, folder or '.')}" if w == named[0] else w for w in chain[-1]]
            command = f"cd {shlex.quote(folder or '.')} && {shlex.join(words)}"
            message = f"Started {script} in {folder or 'the top folder'}, from where its paths hold."
            return failure.last.repaired("folder", message, own_commands=(command,))
    return None


def shipped_files(failure: Failure) -> Try | None:
    """Once one path has failed, all that the code spells out are dealt with, so that it need not fail on each."""
    layout = _Layout(failure)
    sought = _sought(failure)
    for path in sought:
        layout.provide_input(path)
    for path in sought:
        layout.provide_folder(path, is_output=_is_output(failure, path))
    if not layout.notes:
        return None
    for path in sorted(failure.reach.reads)[:_MOST_PATHS]:
        layout.provide_input(path)
    pictures = (each for piece in failure.reach.pieces for each in piece.source.strings if PICTURE.search(each))
    for path in sorted({*failure.reach.writes, *pictures})[:_MOST_PATHS]:
        layout.provide_folder(path, is_output=not path.startswith("/") or layout.translated(path) != path)
    return layout.as_try()


def shipped_downloads(failure: Failure) -> Try | None:
    """Authors often read their own repository's data through its address."""
    strings = (string for piece in failure.reach.pieces for string in piece.source.strings)
    names = (unquote(string.partition("?")[0]) for string in strings)
    if not (NO_NETWORK.search(failure.log) and any(map(failure.maker.repository.named, names))):
        return None
    command = f'export CITEARK_DOWNLOAD_FROM="$PWD" {AS_PYTHON_STARTS}'
    return failure.last.repaired("address", "Gave the code the shipped files that it would download.", [command])


def _sought(failure: Failure) -> list[str]:
    # R and its libraries break a long message.
    lines = [line for line in re.sub(r"(?<=:)\s*\n +", " ", failure.log).splitlines() if _NOT_THERE.search(line)]
    paths = ("".join(groups).replace("\\\\", "\\") for line in lines for groups in _PATH.findall(line))
    home = (re.sub(rf"^{HOME}/", "~/", path) for path in paths if path.isprintable() and "://" not in path)
    here = (posixpath.relpath(p, f"{WORKSPACE}/{failure.folder}") if p.startswith(f"{WORKSPACE}/") else p for p in home)
    return [path for path in dict.fromkeys(here) if not _SYSTEM.match(path)][-_MOST_PATHS:]


def _is_there(failure: Failure, folder: str, path: str) -> bool:
    place, repository = inside(folder, path), failure.maker.repository
    return place == "" or place in repository.files or place in repository.folders


def _is_output(failure: Failure, path: str) -> bool:
    reach = failure.reach
    if PICTURE.search(path) or path.endswith(".pdf") or shared_files(reach.writes, [path]):
        return True
    is_folder = re.search(r"(?i)non-existent directory|\bmkdir\(|find directory", failure.log) is not None
    return is_folder or (
        UNKNOWN in reach.writes and UNKNOWN not in reach.reads and not shared_files([path], reach.reads)
    )


class _Layout:
    """The links and folders that one repair adds."""

    def __init__(self, failure: Failure) -> None:
        self._failure = failure
        self._repository = failure.maker.repository
        self._links = dict(failure.last.links)
        self._folders: list[str] = []
        self.notes: list[tuple[str, str]] = []
        # The code may have moved to its own folder, or to the one that was taken for its author's.
        moved = re.findall(r"to mean \./?(.*)\.$", failure.log, re.MULTILINE)
        moves = any(re.search(r"\b(setwd|chdir|cd)\(", piece.source.code) for piece in failure.reach.pieces)
        self._bases = list(dict.fromkeys([*moved[-1:], failure.folder, *(ancestors(failure.script) if moves else ())]))

    def translated(self, place: str) -> str:
        link = next((link for link in self._links if f"{place}/".startswith(f"{link}/")), None)
        return place if link is None else posixpath.join(self._links[link], place[len(link) + 1 :]).rstrip("/")

    def provide_input(self, path: str) -> None:
        failure = self._failure
        if "*" in path or _is_there(failure, self._bases[0], path):
            return
        target = find_shipped(self._repository, path, failure.script)
        if target is None and is_absolute(path) and re.search(r"chdir\(.*\n.*" + re.escape(path[-8:]), failure.log):
            target = start_folder(self._repository, failure.script)
        for place in self._places(path) if target is not None else ():
            if target is not None and not _is_there(failure, "", self.translated(place)):
                self._link(place, target, f"Took {path} to mean the shipped {target or 'top folder'}.")

    def provide_folder(self, path: str, *, is_output: bool) -> None:
        is_folder = "." not in posixpath.basename(path) and "mkdir(" not in self._failure.log
        folder = path if is_folder else posixpath.dirname(path)
        if not is_output or not folder or "*" in folder or "{" in folder:
            return
        for place in map(self.translated, self._places(folder)):
            if is_absolute(place):
                target = find_shipped(self._repository, place, self._failure.script) or posixpath.basename(place)
                self._folders.append(target)
                self._link(place, target, f"Sent what is written to {folder} to {target}.")
            elif not _is_there(self._failure, "", place) and place not in self._folders:
                self._folders.append(place)
                self.notes.append(("output_folder", f"Made the folder {place}."))

    def _places(self, path: str) -> Iterator[str]:
        if path.startswith(("/", "~/")):
            yield re.sub("^//", "/", posixpath.normpath(path))
        else:
            yield from (place for base in self._bases if (place := inside(base, path)))

    def _link(self, place: str, target: str, note: str) -> None:
        """As high up as the two paths end alike, so that the file's neighbours are found too."""
        if (known := self.translated(place)) != place:
            place = known
        elif place.startswith("/") and not self._can_mount(place):
            return
        while posixpath.basename(place) == posixpath.basename(target) and self._may_link(
            above := posixpath.dirname(place)
        ):
            if not is_absolute(place) and f"{above}/".startswith(posixpath.join(posixpath.dirname(target), "")):
                break  # It would lead round in a circle.
            place, target = above, posixpath.dirname(target)
        if self._may_link(place):
            self._links[place] = target
            self.notes.append(("path", note))

    def _may_link(self, place: str) -> bool:
        if place in ("", "~") or (place.startswith("/") and _mount_point(f"{place}/") in (place, "/")):
            return False
        is_taken = any(f"{link}/".startswith(f"{place}/") for link in self._links)
        return not is_taken and not _is_there(self._failure, "", place)

    def _can_mount(self, place: str) -> bool:
        """A plain process has the user's own folders at such paths."""
        mount = Mount(source=self._failure.maker.folder, target=_mount_point(place))
        return self._failure.maker.executor.locate(mount) == mount.target and not _SYSTEM.match(place)

    def as_try(self) -> Try:
        last = self._failure.last
        commands = [f"mkdir -p -- {shlex.join(self._folders)}"] if self._folders else []
        for place, target in self._links.items():
            if place in last.links or place.startswith("/"):
                continue
            if place.startswith("~/"):
                link, to = f"~/{shlex.quote(place[2:])}", f'"$PWD"/{shlex.quote(target)}'
            else:
                link = shlex.quote(f"./{place}")
                to = shlex.quote(posixpath.relpath(target or ".", posixpath.dirname(place) or "."))
            commands.append(f'mkdir -p "$(dirname {link})" && ln -sfn -- {to} {link}')
        mounts = (*(mount for mount in last.mounts if mount.target.startswith("/opt/citeark/")), *self._mounts())
        repaired = last.repaired(*self.notes[0], commands, links=self._links, mounts=mounts)
        for kind, note in list(dict.fromkeys(self.notes))[1:]:
            repaired = repaired.repaired(kind, note)
        return repaired

    def _mounts(self) -> Iterator[Mount]:
        """Read-only folders that hold nothing but links into the workspace."""
        links: Mapping[str, str] = {place: to for place, to in self._links.items() if place.startswith("/")}
        root = self._failure.maker.folder / "links" / hashlib.sha256(json.dumps(links).encode()).hexdigest()[:16]
        for place, target in links.items():
            if not (link := root / place[1:]).is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(f"{WORKSPACE}/{target}")
        yield from (Mount(source=root / top[1:], target=top) for top in dict.fromkeys(map(_mount_point, links)))


def _mount_point(path: str) -> str:
    """A sandbox has folders of its own in these."""
    parts = path.split("/")
    return "/".join(parts[: 3 if parts[1] in ("home", "opt", "tmp") else 2])
