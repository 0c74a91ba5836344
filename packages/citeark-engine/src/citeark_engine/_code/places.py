"""Where the paths that code names lie in its repository, and so where it expects to be started."""

import posixpath
import re

from citeark_engine._code.repository import Repository, inside

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
# A file that lies under any other folder than the code says may be another file: a sample, or a stored result.
PLAIN_FOLDER = re.compile(r"(?i)^(?:(?:raw[-_ ]?)?data(?:sets?|[-_ ]?raw)?|inputs?|raw|files|code|src|scripts|r|\.\.)$")


def is_absolute(path: str) -> bool:
    """On any system."""
    return _ABSOLUTE.match(path) is not None


def ancestors(name: str) -> list[str]:
    """The folders above a file, from the top."""
    return ["/".join(name.split("/")[:depth]) for depth in range(name.count("/") + 1)]


def start_folder(repository: Repository, script: str) -> str:
    """The one above the script from which most of its paths hold. The top wins a tie."""
    strings = {string for piece in repository.content(script)[0] for string in piece.source.strings}
    paths = {string.replace("\\", "/") for string in strings if re.search(r"[./]\w", string)}

    def holding(folder: str) -> float:
        places = [(path, inside(folder, path)) for path in paths]
        found = sum(place in repository.files or place in repository.folders for _, place in places)
        return found + sum(path.startswith("../") and place is not None for path, place in places) / 2

    return max(ancestors(script), key=holding)


def find_shipped(repository: Repository, path: str, script: str) -> str | None:
    """The one file or folder that `path` can mean, whatever its slashes, its letter case and its author's prefix."""
    wanted = [part for part in re.split(r"[/\\]+", path.lower()) if part not in ("", ".")]
    if not wanted:
        return None
    own = set(posixpath.dirname(script).lower().split("/"))
    folders = (name for name in repository.folders if posixpath.basename(name).lower() == wanted[-1])
    fits: dict[str, int] = {}
    for name in (*repository.named(wanted[-1]), *folders):
        parts = name.lower().split("/")
        same = len(posixpath.commonprefix([parts[::-1], wanted[::-1]]))
        unshared = parts[:-same] + ([] if is_absolute(path) else wanted[:-same])
        if all(each in own or PLAIN_FOLDER.match(each) for each in unshared):
            fits[name] = same
    best = [name for name, same in fits.items() if same == max(fits.values())]
    return best[0] if len(best) == 1 else None
