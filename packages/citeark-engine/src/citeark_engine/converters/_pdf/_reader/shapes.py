"""What is on a page. Lengths are points, and y grows downwards in the direction in which the text is read."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from operator import attrgetter

from .hints import TypeVar

_Thing = TypeVar("_Thing", bound=object)
Box = tuple[float, float, float, float]
_SIZE, _BASE, _LEFT = attrgetter("size"), attrgetter("base"), attrgetter("x0")
UNREADABLE = "\ufffd"
TALL_BRACKET = "\u23aa"
ASCENT, DESCENT = 0.75, 0.22
"""The height of a line of text above and below its baseline, as shares of its size."""


class Rect:
    __slots__ = ("x0", "x1", "y0", "y1")

    def __init__(self, x0: float, y0: float, x1: float, y1: float) -> None:
        self.x0, self.x1 = x0, x1
        self.y0, self.y1 = y0, y1

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    def x_overlap(self, other: "Rect") -> float:
        """The width that both cover; negative, the gap between them."""
        return (self.x1 if self.x1 < other.x1 else other.x1) - (self.x0 if self.x0 > other.x0 else other.x0)

    def y_overlap(self, other: "Rect") -> float:
        return (self.y1 if self.y1 < other.y1 else other.y1) - (self.y0 if self.y0 > other.y0 else other.y0)

    def touches(self, other: "Rect", reach: float = 0) -> bool:
        return self.y_overlap(other) > -reach and self.x_overlap(other) > -reach

    def holds(self, other: "Rect") -> bool:
        """Whether the centre of `other` is inside."""
        return self.y0 <= (other.y0 + other.y1) / 2 <= self.y1 and self.x0 <= (other.x0 + other.x1) / 2 <= self.x1

    def turned(self, turns: int) -> "Rect":
        """Where it is once the plane has been given `turns` quarter turns clockwise."""
        x0, y0, x1, y1 = self.x0, self.y0, self.x1, self.y1
        if turns & 1:
            x0, y0, x1, y1 = -y1, x0, -y0, x1
        return Rect(-x1, -y1, -x0, -y0) if turns & 2 else Rect(x0, y0, x1, y1)


def around(rects: Iterable[Rect]) -> Rect:
    rest = iter(rects)
    first = next(rest)
    x0, y0, x1, y1 = first.x0, first.y0, first.x1, first.y1
    for rect in rest:
        if rect.x0 < x0:
            x0 = rect.x0
        if rect.y0 < y0:
            y0 = rect.y0
        if rect.x1 > x1:
            x1 = rect.x1
        if rect.y1 > y1:
            y1 = rect.y1
    return Rect(x0, y0, x1, y1)


def copy(thing: _Thing) -> _Thing:
    """A shallow copy. The standard library's would add to the time that the reader takes to start."""
    new = object.__new__(type(thing))
    for name in _slots(type(thing).__mro__):
        setattr(new, name, getattr(thing, name))
    getattr(new, "__dict__", {}).update(getattr(thing, "__dict__", {}))
    return new


@cache
def _slots(kinds: tuple[type, ...]) -> list[str]:
    return [name for kind in kinds for name in vars(kind).get("__slots__", ())]


def median(values: Iterable[float], default: float = 0) -> float:
    ordered = sorted(values)
    return ordered[(len(ordered) - 1) // 2] if ordered else default


class Font:
    __slots__ = (
        "bold",
        "drawn",
        "draws",
        "gaps_to_try",
        "hangs",
        "is_tex",
        "italic",
        "math",
        "mono",
        "name",
        "respelling",
        "sets_sentences",
        "widths",
    )

    def __init__(self, name: str, *, bold: bool, italic: bool, mono: bool, math: bool) -> None:
        self.name, self.bold, self.italic, self.mono, self.math = name, bold, italic, mono, math
        self.respelling: dict[str, str] = {}
        self.drawn: dict[tuple[str, int], str] = {}
        """What each glyph that has been looked at is, by its name and its size."""
        self.sets_sentences = False
        self.is_tex = False
        self.draws = False
        """Whether its glyphs are parts of lines, and no text."""
        self.hangs = False
        """TeX's large operators and brackets hang from their baseline."""
        self.gaps_to_try = 4
        """How many more gaps before numbers are looked into, while none holds a minus."""
        self.widths: dict[str, float] = {}
        """Of the glyphs that have been read without doubt, as shares of the size."""


class Word(Rect):
    """One word, or a few plain ones of a sentence. `spaced` says that the file has a space before it."""

    __slots__ = ("base", "font", "size", "spaced", "text")

    def __init__(self, text: str, x0: float, x1: float, base: float, size: float, font: Font, spaced: bool) -> None:
        self.text, self.font, self.spaced = text, font, spaced
        self.base, self.size = base, size
        self.x0, self.x1 = x0, x1
        self.y0, self.y1 = base - ASCENT * size, base + DESCENT * size


class Run(Rect):
    """Words on one baseline with no wide gap: a line of a paragraph, or a cell. `order` is its place in the file."""

    __slots__ = ("base", "order", "prose", "sideways", "size", "text", "words")

    def __init__(self, words: list[Word], order: int = 0, *, sideways: bool = False) -> None:
        self.words, self.order, self.sideways = words, order, sideways
        self.text = " ".join([word.text for word in words])
        self.prose = False
        main = words[0] if len(words) == 1 else _of_middle_size(words)
        self.base, self.size = main.base, main.size
        self.x0, self.y0, self.x1, self.y1 = words[0].x0, main.y0, words[-1].x1, main.y1

    @property
    def bold(self) -> bool:
        return self._mostly([word for word in self.words if word.font.bold])

    @property
    def italic(self) -> bool:
        return self._mostly([word for word in self.words if word.font.italic])

    @property
    def mono(self) -> bool:
        return self._mostly([word for word in self.words if word.font.mono])

    def _mostly(self, words: list[Word]) -> bool:
        return bool(words) and sum([len(word.text) + 1 for word in words]) > 0.7 * len(self.text)


def _of_middle_size(words: list[Word]) -> Word:
    ordered = sorted(words, key=_SIZE)
    if ordered[0].size == ordered[-1].size:
        return ordered[len(ordered) // 2]
    counts = list(accumulate([word.text.count(" ") + 1 for word in ordered]))
    return ordered[bisect_right(counts, counts[-1] // 2)]


def by_baseline(runs: Iterable[Run]) -> list[list[Run]]:
    """Runs that share a baseline, from the top down and each from left to right."""
    lines: list[list[Run]] = []
    first = None
    for run in sorted(runs, key=_BASE):
        if first and (drop := run.base - first.base) < 0.28 * run.size and drop < 0.28 * first.size:
            lines[-1].append(run)
        else:
            first = run
            lines.append([run])
    for line in lines:
        if len(line) > 1:
            line.sort(key=_LEFT)
    return lines


def joined(runs: Sequence[Run]) -> Run:
    """One run from several on a line."""
    if len(runs) == 1:
        return runs[0]
    whole = Run([word for run in runs for word in run.words], min(run.order for run in runs))
    whole.prose = any(run.prose for run in runs)
    return whole


class Drawings:
    """Level and upright lines, filled rectangles, and `art`: pictures and all other shapes."""

    def __init__(self) -> None:
        self.rules: list[Rect] = []
        self.uprights: list[Rect] = []
        self.shades: list[Rect] = []
        self.art: list[Rect] = []


class Sheet:
    """The part of a page that is read in one direction. Each step takes the runs that it explains out of `runs`."""

    def __init__(self, page: int, frame: Rect, to_display: int, runs: list[Run], drawings: Drawings) -> None:
        self.page, self.frame, self.runs, self.drawings = page, frame, runs, drawings
        self.to_display = to_display % 4
        self.margins: list[Run] = []
        self.gutter: float | None = None
        """Where the page's two columns of text part."""
        self._shown = frame.turned(to_display)

    def take(self, runs: Iterable[Run]) -> None:
        taken = set(runs)
        self.runs = [run for run in self.runs if run not in taken]

    def parts(self, one: Rect, other: Rect) -> bool:
        """Whether the two are in different columns of text."""
        gutter = self.gutter
        return gutter is not None and min(one.x1, other.x1) < gutter + 3 and max(one.x0, other.x0) > gutter - 3

    def share(self, rect: Rect) -> Box:
        """`rect` as shares of the displayed page."""
        if self.to_display:
            rect = rect.turned(self.to_display)
        page = self._shown
        across, down = 10000 / (page.x1 - page.x0), 10000 / (page.y1 - page.y0)
        x0, x1 = (rect.x0 - page.x0) * across // 1 / 10000, (rect.x1 - page.x0) * across // 1 / 10000
        y0, y1 = (rect.y0 - page.y0) * down // 1 / 10000, (rect.y1 - page.y0) * down // 1 / 10000
        if 0 <= x0 <= x1 <= 1 and 0 <= y0 <= y1 <= 1:
            return x0, y0, x1, y1
        x0, y0, x1, y1 = (min(max(side, 0.0), 1.0) for side in (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
        return x0, y0, x1, y1
