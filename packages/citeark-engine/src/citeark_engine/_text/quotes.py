"""Finds a quote in a paper, whatever its markup, spacing, case and line breaks. Digits and signs must agree."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter

from attrs import frozen

from citeark_cap.content import Box, Locator, Measurement
from citeark_engine._document import UNREADABLE, Block, Cell, Document, Word

_SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_START, _END = attrgetter("start"), attrgetter("end")
_SHIFTED = re.compile(r"([\^_])\{([^{}]*)\}")
_SYMBOLS = {
    "\\pm": "±",
    "+/-": "±",
    "\\times": "×",
    "\\approx": "~",
    "\\sim": "~",
    "≈": "~",
    "∼": "~",
    "\\leq": "≤",
    "\\le": "≤",
    "<=": "≤",
    "⩽": "≤",
    "\\geq": "≥",
    "\\ge": "≥",
    ">=": "≥",
    "⩾": "≥",
    "&lt;": "<",
    "&gt;": ">",
    "&amp;": "",
    "&nbsp;": "",
    "{,}": ",",
    "{.}": ".",
    "％": "%",
}
_DASH = "[-−–‐‑‒⁻]"
_PIECE = re.compile(
    r"(?P<markup></?(?:b|i|u|em|strong|su[bp]|span|br|code)\b[^<>]{0,80}>|\]\((?:https?://|#)[^()\s]*\)"
    r"|\\(?:text[a-z]*|math[a-z]+|emph|bm|boldsymbol|underline|num|left|right)\b|\\[,;!])"
    r"|(?P<symbol>\\(?:pm|times|approx|sim|[lg]eq?)(?![a-z])|\+/-|[<>]=|&(?:lt|gt|amp|nbsp);|\{[,.]\}|[≈∼⩽⩾％])"
    rf"|(?P<dash>{_DASH}{{1,2}}(?=[\s$*]{{0,3}}\.?[\d⁰¹²³⁴-⁹]))"
    r"|(?P<point>(?<=\d)[.,·](?=\d)|(?<![\w)\]%])\.(?=\d))"
    rf"|[^\W_][\u0300-\u036f]*|[%±×<>≤≥=~{UNREADABLE}]"
)


def readable(text: str) -> str:
    """`text` without the marks for raised and lowered text: `10^{-3}` gives `10⁻³`, `AUC_{all}` gives `AUC_all`."""
    return _SHIFTED.sub(_unshift, text) if "{" in text else text


def _unshift(match: re.Match[str]) -> str:
    mark, inner = match[1], match[2].strip()
    if mark == "^" and re.fullmatch(r"[-−–+0-9, ]+", inner):
        return inner.translate(_SUPERSCRIPTS)
    if mark == "_" and inner.isdecimal():
        return inner.translate(_SUBSCRIPTS)
    if not inner[:1].isalnum():
        return inner
    return f"{mark}{inner}" if inner.isalnum() else f"{mark}({inner})"


@frozen
class _Folded:
    """What is left of a text for comparing, with the span in the original of each character."""

    text: str
    spans: tuple[tuple[int, int], ...]


@lru_cache(maxsize=2048)
def _fold(text: str) -> _Folded:
    characters: list[str] = []
    spans: list[tuple[int, int]] = []
    for match in _PIECE.finditer(text):
        if match.lastgroup == "markup":
            continue
        if match.lastgroup == "symbol":
            piece = _SYMBOLS[match[0]]
        elif match.lastgroup == "dash":
            piece = "-"
        else:
            piece = unicodedata.normalize("NFKC", match[0]).casefold().replace("·", ".")
        characters.append(piece)
        spans += [match.span()] * len(piece)
    return _Folded("".join(characters), tuple(spans))


def same_words(one: str, other: str) -> bool:
    return _fold(one).text == _fold(other).text


def quote_spans(text: str, quote: str) -> Iterator[tuple[int, int]]:
    """Each place where `quote` stands in `text`. A quote never begins or ends inside a number, nor drops its sign."""
    folded, wanted = _fold(text), _fold(quote).text
    at = folded.text.find(wanted) if wanted else -1
    while at >= 0:
        start, end = folded.spans[at][0], folded.spans[at + len(wanted) - 1][1]
        before, after = text[max(start - 3, 0) : start], text[end : end + 2]
        cuts_start = wanted[0] in "0123456789.-" and re.search(rf"(?:\d[.,·]?|(?<![\w%)])(?:\.|{_DASH})|− )$", before)
        cuts_end = wanted[-1].isdecimal() and re.match(r"[.,·]?\d", after)
        if not cuts_start and not cuts_end:
            yield start, end
        at = folded.text.find(wanted, at + 1)


def find_measurements_by_quote(measurements: Iterable[Measurement], quote: str) -> tuple[Measurement, ...]:
    """The measurements whose number lies inside `quote`, which is a part of a sentence, or whole sentences."""
    return tuple(m for m in measurements if _is_quoted(m, quote) or _is_quoted_elsewhere(m, quote))


def _is_quoted_elsewhere(measurement: Measurement, quote: str) -> bool:
    """A number that the paper gives twice may be one measurement, with its other sentence in `also_at`."""
    if not any(place.quote and any(quote_spans(place.quote, quote)) for place in measurement.also_at):
        return False
    spellings = (measurement.printed, measurement.value, measurement.value.replace(".", ","))
    return any(any(quote_spans(quote, spelling)) for spelling in spellings)


def _is_quoted(measurement: Measurement, quote: str) -> bool:
    if measurement.kind != "text" or measurement.quote is None or measurement.quote_span is None:
        return False
    # The main number is enough: a quote may leave out a comparator before it, or a spread after it.
    digits = re.compile(r"\d").search(measurement.quote, *measurement.quote_span)
    at = digits.start() if digits else measurement.quote_span[0]
    if any(start <= at < end for start, end in quote_spans(measurement.quote, quote)):
        return True
    return len(measurement.quote.split()) > 3 and any(quote_spans(quote, measurement.quote))


@frozen
class Passage:
    """`source.text[start:end]`, where `source` is `block` or a cell of its table."""

    block: Block
    source: Block | Cell
    start: int
    end: int

    @property
    def locator(self) -> Locator:
        page, bbox = place_of(self.source, self.start, self.end)
        return Locator(page=page or self.block.page, bbox=bbox, quote=readable(self.source.text[self.start : self.end]))


def find_quote(document: Document, quote: str, *, page: int | None = None) -> tuple[Passage, ...]:
    """Every place where `quote` stands within one block or cell; with `page`, those that touch that page."""
    found = []
    for block in document.blocks:
        sources: Sequence[Block | Cell] = (block, *block.table.cells) if block.table else (block,)
        for source in sources:
            for start, end in quote_spans(source.text, quote):
                pages: set[int | None] = {word.page for word in _words_in(source, start, end)} or {
                    place_of(source, start, end)[0]
                }
                if page is None or page in pages or (pages == {None} and block.page in (page, None)):
                    found.append(Passage(block, source, start, end))
    return tuple(found)


def _words_in(source: Block | Cell, start: int, end: int) -> tuple[Word, ...]:
    words = source.words
    return words[bisect_right(words, start, key=_END) : bisect_left(words, end, key=_START)]


def place_of(source: Block | Cell, start: int, end: int) -> tuple[int | None, Box | None]:
    """The page on which `source.text[start:end]` begins, and the box around its part on that page."""
    words = _words_in(source, start, end)
    if not words:
        earlier = _words_in(source, 0, start)
        return (earlier[-1].page, None) if earlier and earlier[-1].page != source.page else (source.page, source.bbox)
    page = words[0].page
    if len(words) == 1:
        return page, words[0].bbox
    x0, y0, x1, y1 = zip(*(word.bbox for word in words if word.page == page), strict=True)
    return page, (min(x0), min(y0), max(x1), max(y1))
