"""The plain text of a `Document`: one line, with raised and lowered text marked."""

import re
from collections.abc import Iterable

from citeark_engine._document import UNREADABLE
from citeark_engine._tables._texts import lowered_first, with_decimals_whole

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u2060-\u2064\ufeff]")
# A thin or no-break space between digits separates thousands, which a plain space does not say.
_SPACES = re.compile(r"(?!(?<=\d)[\xa0\u2009\u202f]\d{3}(?!\d))\s+")
_WHITE = re.compile(r"(?i)white|transparent|#fff|#?ffffff|1, ?1, ?1|(?:rgb\()?255, ?255, ?255\)?")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789−+")
_PADDING = re.compile("(?<=[0-9])\x0e[^\x0f]*\x0f|\x0e[^\x0f]*\x0f(?=[-−.]?[0-9])")
# An exponent is often marked up in pieces, as when its minus has another font.
_SEAM_OF_EXPONENT = re.compile(r"(?<=10\^\{)[-−–‑+0-9]*(?:\}\^\{[0-9]+)+")
# Symbol fonts keep their signs in the private use area, where a minus cannot be told from any other.
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


def one_line(text: str) -> str:
    text = _PADDING.sub("", text) if "\x0e" in text else text
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda run: raised(run[0].translate(_SUPERSCRIPTS)), text)
    text = _SEAM_OF_EXPONENT.sub(lambda pieces: pieces[0].replace("}^{", ""), text) if "}^{" in text else text
    text = text if text.isascii() else with_decimals_whole(text)
    return lowered_first(_SPACES.sub(" ", _PRIVATE_USE.sub(UNREADABLE, _INVISIBLE.sub("", text))).strip())


def one_number(text: str) -> str:
    """Within one entry of a formula, any space before three digits separates thousands."""
    return re.sub(r"(?<=[0-9])\s+(?=[0-9]{3}(?![0-9]))", "\u2009", text)


def entries_in_line(entries: Iterable[str]) -> str:
    """A matrix's entries, parted so that 152 and 113 make no 152 113."""
    return re.sub(r"(?<=[0-9]) (?=[0-9])", "; ", " ".join(entry.strip() for entry in entries))


def in_font(text: str, font: str) -> str:
    """The Symbol font has signs and Greek letters in the places of others: its `m` is μ, and its `£` is ≤."""
    if font.partition(",")[0].strip(" '\"").lower() != "symbol":
        return text
    from mammoth.docx.dingbats import dingbats

    return re.sub(r"\S", lambda each: chr(dingbats.get(("Symbol", ord(each[0]) % 0xF000), ord(each[0]))), text)


def in_colour(text: str, colour: str) -> str:
    """White text may stand on a dark ground. Where it touches another colour's digits it is padding, and is dropped."""
    return f"\x0e{text}\x0f" if _WHITE.fullmatch(colour.strip()) else text


def raised(text: str) -> str:
    return "·" if text in (".", "·") else _marked("^", text)  # A raised decimal point.


def lowered(text: str) -> str:
    return _marked("_", text)


def _marked(mark: str, text: str) -> str:
    flat = re.sub(r"[\^_]\{|[{}]", "", text).strip()
    return f"{mark}{{{flat}}}" if flat else " " * text.isspace()
