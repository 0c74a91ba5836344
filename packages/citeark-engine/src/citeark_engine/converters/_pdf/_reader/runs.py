"""Pieces of words become runs: marks and exponents join what they stand beside, and overprints go."""

import re
import unicodedata
from bisect import bisect_left
from operator import attrgetter

from citeark_engine._tables._texts import lowered_first, with_decimals_whole

from .shapes import UNREADABLE, Run, Word

RUN_GAP = 0.8
"""A gap wider than this many times the text's size ends a run."""
_LEFT, _MAIN_BASE = attrgetter("x0"), attrgetter("main.base")
_ACCENTS = dict(
    zip("˛´`¨ˆ˜¸ˇ˘˚¯˙˝", "\u0328\u0301\u0300\u0308\u0302\u0303\u0327\u030c\u0306\u030a\u0304\u0307\u030b", strict=True)
)
_ACCENTED = f"([{''.join(_ACCENTS)}])([A-Za-zıα-ω])"
_RAISED_ACCENT = r"\^\{([ˆ˜¯˙])\}"
# In a formula the accent may come after its letter, and is raised over a capital.
_ACCENT_AFTER = rf"([A-Za-zα-ω])(?:([ˆ˜¯˙])(?![A-Za-zıα-ω])|{_RAISED_ACCENT})"
# The grave is also a plain character, which opens a quotation or code that something closes.
_GRAVE = r"(`)([AEIOUaeiou])(?![^`]*[`'’](?!\w))"
# Some fonts name their small capitals S and I after the long s and the dotless i, which share those capitals.
_SMALL_CAPITAL = r"(?<=[A-Z])[ſı]+(?![a-z])|[ſı]+(?=[A-Z])"
_THIN_SPACES = re.compile("[\u2000-\u200a\u202f]{2,}")
_DIGIT_GROUP = re.compile(r"\d{3}(?!\d)").match
_THOUSANDS = r"[^\d(\[{,]*([1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?[^\d\]}]*"


def build_runs(pieces: list[Word]) -> list[Run]:
    chains = _join_neighbours(_chain(pieces))
    return [Run(_spell(chain), chain.order) for chain in chains]


class _Chain:
    """Pieces on one line. `main` is the one that gives the baseline."""

    __slots__ = ("main", "order", "pieces", "x0", "x1")

    def __init__(self, piece: Word, order: int) -> None:
        self.pieces, self.main, self.order, self.x0, self.x1 = [piece], piece, order, piece.x0, piece.x1


def _chain(pieces: list[Word]) -> list[_Chain]:
    """Follow the file's order, which nearly always keeps a line together."""
    chains: list[_Chain] = []
    chain = None
    for piece in pieces:
        if chain is not None:
            main = chain.main
            gap = piece.x0 - chain.x1
            if piece.base == main.base and piece.size == main.size and -0.4 < gap < RUN_GAP * main.size:
                chain.pieces.append(piece)
                chain.x1 = piece.x1
                continue
            if _continues(chain, piece, gap):
                chain.pieces.append(piece)
                chain.x1 = max(chain.x1, piece.x1)
                if piece.size > 1.1 * main.size or (piece.size >= main.size and _is_sign(main.text)):
                    chain.main = piece
                continue
        chain = _Chain(piece, len(chains))
        chains.append(chain)
    return chains


def _is_sign(text: str) -> bool:
    """Such may stand off the line. Unicode counts the hat of a formula among the letters."""
    return not text[0].isalnum() or text in _ACCENTS


def _continues(chain: _Chain, piece: Word, gap: float) -> bool:
    main, last = chain.main, chain.pieces[-1]
    smaller, size = (main.size, piece.size) if main.size < piece.size else (piece.size, main.size)
    shift = abs(piece.base - main.base)
    if shift < 0.2 * size and gap > -0.45 * size:
        return gap < RUN_GAP * size and size < 2.5 * smaller
    if smaller < 0.92 * size:
        stacked = last.size < 0.92 * size and piece.x0 > last.x0 - 1.5 * size and abs(piece.base - last.base) > 1
        most = 0.8 if main.text[-1] == "*" else 0.62  # Asterisks may be lowered to stand for a value.
        return shift < most * size and gap < 0.45 * size and (gap > -0.45 * size or stacked)
    return shift < 0.5 * size and -0.6 * size < gap < 0.3 * size


def _join_neighbours(chains: list[_Chain]) -> list[_Chain]:
    """Join what the file draws out of order, such as a line's raised marks after the line."""
    ordered = sorted(chains, key=_MAIN_BASE)
    bases = list(map(_MAIN_BASE, ordered))
    gone: set[_Chain] = set()
    for chain in sorted(chains, key=lambda chain: (-round(chain.main.size), chain.x0)):
        if chain in gone:
            continue
        base, size = chain.main.base, chain.main.size
        near = ordered[bisect_left(bases, base - 0.55 * size) : bisect_left(bases, base + 0.35 * size)]
        if not 1 < len(near) < 150:  # More than that on a line are the marks of a plot.
            continue
        near.sort(key=_LEFT)
        for other in near:
            if other.x0 > chain.x1 + 0.4 * size:
                break
            if other is chain or other.x1 < chain.x0 - 0.15 * size or other in gone:
                continue
            small = 0.4 * size < other.main.size < 0.9 * size
            level = abs(other.main.base - base) < 0.15 * size and 0.9 <= other.main.size / size < 1.15
            if (level or (small and other.x0 < chain.x1 + 0.25 * size)) and _absorb(chain, other):
                gone.add(other)
    return [chain for chain in chains if chain not in gone]


def _absorb(chain: _Chain, other: _Chain) -> bool:
    fresh = []
    for piece in other.pieces:
        under = [old for old in chain.pieces if old.x_overlap(piece) > 0.5 * min(piece.width, old.width)]
        level = [old for old in under if abs(old.base - piece.base) < 1]
        if not level:
            if under and all(old.size > 1.1 * piece.size for old in under):
                return False
            fresh.append(piece)
        elif len(level) == 1 and level[0].text in piece.text:
            level[0].text, level[0].x0, level[0].x1 = piece.text, piece.x0, piece.x1
        elif piece.text not in "".join(old.text for old in level):
            _mark_garbled(chain, other)
            return False
    chain.pieces = sorted(chain.pieces + fresh, key=lambda piece: piece.x0)
    chain.x0, chain.x1 = min(chain.x0, other.x0), max(chain.x1, other.x1)
    chain.order = min(chain.order, other.order)
    return True


def _mark_garbled(chain: _Chain, other: _Chain) -> None:
    """Of two numbers in one place, either one is hidden in a way that was not seen, or neither is legible."""
    for one in filter(_is_number, other.pieces):
        for old in filter(_is_number, chain.pieces):
            if abs(old.base - one.base) < 1.5 and old.x_overlap(one) > 0.5 * min(one.width, old.width):
                for piece in (old, one):
                    piece.text = piece.text.removesuffix(UNREADABLE) + UNREADABLE


def _is_number(piece: Word) -> bool:
    return any(map(str.isdigit, piece.text))


def _spell(chain: _Chain) -> list[Word]:
    """The chain's words, with raised text as `^{…}` and lowered text as `_{…}`."""
    base, size = chain.main.base, chain.main.size
    words: list[Word] = []
    space = 0.21 * size
    word, open_mark = None, ""
    after_thin_comma: set[Word] = set()
    for piece in chain.pieces:
        gap = piece.x0 - word.x1 if word else size
        if gap > space and piece.base == base and not open_mark:
            word = piece
            words.append(word)
            continue
        mark = _script(piece, base, size)
        if not mark and open_mark == "_" and piece.size < 0.6 * size:
            mark = "^"  # What is raised within lowered text comes back to the line.
        if mark:
            if word and mark == open_mark:
                word.text = f"{word.text[:-1]}{' ' if gap > 0.2 * size else ''}{piece.text}}}"
            elif word and gap < 0.3 * size:
                word.text += f"{mark}{{{piece.text}}}"
            else:
                word = Word(f"{mark}{{{piece.text}}}", piece.x0, piece.x1, base, size, piece.font, True)
                words.append(word)
        elif word is None or gap > _least_space(piece, open_mark) * size:
            if word and gap < space and word.text[-1].isdigit() and _is_next_group(piece.text, word.text):
                word.text += f"\u2009{piece.text}"
            else:
                if word and 0.15 * size < gap < 0.18 * size and word.text[-1] == "," and _DIGIT_GROUP(piece.text):
                    after_thin_comma.add(piece)
                word = piece
                words.append(word)
        else:
            word.text += piece.text
        if piece.x1 > word.x1:
            word.x1 = piece.x1
        open_mark = mark
    for word in words:
        if "`" in word.text and not word.font.mono:
            rest = " ".join(other.text for other in words[words.index(word) :])
            if re.search(_GRAVE, rest):
                word.text = re.sub(_GRAVE, _compose, word.text)
        if not word.text.isascii():
            word.text = _THIN_SPACES.sub("\u2009", word.text).replace("^{◦}", "°").replace("^{∘}", "°")
            if "\u2009" in word.text or "\u202f" in word.text:
                word.text = with_decimals_whole(word.text)
            if not _ACCENTS.keys().isdisjoint(word.text):
                word.text = re.sub(_ACCENT_AFTER, r"\2\3\1", word.text)
                word.text = re.sub(_ACCENTED, _compose, re.sub(_RAISED_ACCENT, r"\1", word.text))
            if "ſ" in word.text or "ı" in word.text:
                word.text = re.sub(_SMALL_CAPITAL, lambda match: match[0].upper(), word.text)
        if "}_{" in word.text:
            word.text = lowered_first(word.text)
    return _join_thousands(words, after_thin_comma) if after_thin_comma else words


def _is_next_group(text: str, number: str) -> bool:
    """Whether it opens with three more digits of the number, or with the last of its decimals."""
    return bool(_DIGIT_GROUP(text)) or with_decimals_whole(f"{number}\u2009{text}").endswith(number[-1] + text)


def _least_space(piece: Word, open_mark: str) -> float:
    """In multiples of the size. TeX leaves a little room after raised text, but a number there is another word."""
    if open_mark:
        return 0.1 if piece.text[0].isdigit() else 0.22
    return 0.03 if piece.spaced else 0.14


def _join_thousands(words: list[Word], after_thin_comma: set[Word]) -> list[Word]:
    """TeX's mathematics puts a thin space after any comma, so that `$9,237$` looks like a list."""
    groups: list[list[Word]] = []
    for word in words:
        if word not in after_thin_comma:
            groups.append([])
        groups[-1].append(word)
    kept: list[Word] = []
    for group, after in zip(groups, [*groups[1:], None], strict=True):
        first, last, text = group[0], group[-1], "".join(word.text for word in group)
        gaps = [first.x0 - kept[-1].x1] if kept else []
        gaps += [after[0].x0 - last.x1] if after else []
        # In a tight line every space is thin, and in a longer list so are those beside it.
        if len(group) > 1 and min(gaps, default=first.size) > 0.19 * first.size and _is_one_number(text):
            first.text, first.x1 = text, last.x1
            group = [first]
        kept += group
    return kept


def _is_one_number(text: str) -> bool:
    match = re.fullmatch(_THOUSANDS, text)
    if match is None:
        return False
    parts = [int(part) for part in match[1].split(",")]
    sizes = all(part % 50 == 0 or part.bit_count() == 1 for part in parts)
    return not (sizes and parts[0] >= 16 and parts == sorted(parts))


def _script(piece: Word, base: float, size: float) -> str:
    lift = (base - piece.base) / size
    if piece.size < 0.92 * size:
        return "^" if lift > 0.14 else "_" if lift < -0.07 else ""
    return "^" if lift > 0.24 and piece.text[-1].isalnum() else ""


def _compose(match: re.Match[str]) -> str:
    """TeX draws an accent and its letter as two glyphs."""
    return unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])
