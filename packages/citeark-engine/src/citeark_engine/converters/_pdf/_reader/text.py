"""Lines become one text, with the place of every word that holds a digit."""

import re
from collections.abc import Iterable

from .hints import Any
from .shapes import UNREADABLE, Box, Rect, Run, Sheet, around

Json = dict[str, Any]
_LOCATED = re.compile(rf"[\d{UNREADABLE}]").search
_BROKEN_WORD = re.compile(r"[^\W\d_]{2}[-‐]$").search
_BROKEN_LINK = re.compile(r"(?:https?:|www\.)\S*[/_:=-]$|(?:https?:|www)\S*\.$").search
_BROKEN_RANGE = re.compile(r"\d[-–]$|^\w[-‐]$").search
_KEEPS_HYPHEN = re.compile(
    r"(?:\w-\w+|\b(?:self|non|well|cross|high|low|long|short|two|three|real|fine))-$", re.I
).search


class Text:
    def __init__(self) -> None:
        self.text = ""
        self.words: list[tuple[int, int, int, Box]] = []

    def add(self, sheet: Sheet, lines: Iterable[Run]) -> "Text":
        for line in lines:
            self.text = self.text and _ready_for(self.text, line.text)
            if _LOCATED(line.text):
                start = len(self.text)
                for word in line.words:
                    end = start + len(word.text)
                    if not word.text.isalpha() and _LOCATED(word.text):
                        self.words.append((start, end, sheet.page, sheet.share(word)))
                    start = end + 1
            self.text += line.text
        return self

    def block(self, kind: str, sheet: Sheet, box: Rect) -> Json:
        return {"kind": kind, "text": self.text, "page": sheet.page, "bbox": sheet.share(box), "words": self.words}


def located(sheet: Sheet, lines: list[Run]) -> tuple[str, list[tuple[int, int, int, Box]], Box]:
    """A cell's text, the places of its words, and its own. Most cells are one number."""
    first = lines[0]
    if len(lines) == len(first.words) == 1 and _LOCATED(first.text):
        box = sheet.share(first.words[0])
        return first.text, [(0, len(first.words[0].text), sheet.page, box)], box
    text = Text().add(sheet, lines)
    return text.text, text.words, sheet.share(around(lines) if lines[1:] else first)


def plain(lines: Iterable[Run]) -> str:
    text = ""
    for line in lines:
        text = _ready_for(text, line.text) + line.text
    return text


def _ready_for(text: str, line: str) -> str:
    """`text` with what joins it to the next line: a space, nothing, or its hyphen undone."""
    if not text:
        return text
    if text[-1] not in "-‐–/_:=.":
        return text + " "
    last = text[text.rfind(" ") + 1 :]
    if last in ("(-", "[-") and line[0].isdigit():
        return text
    if _BROKEN_LINK(last):
        return text if text[-1] != "." or line[0].islower() else text + " "
    if _BROKEN_WORD(last):
        return text[:-1] if line[0].islower() and not _KEEPS_HYPHEN(last) and not _LOCATED(last) else text
    return text if _BROKEN_RANGE(last) or (last[-1] == "/" and len(last) > 1) else text + " "
