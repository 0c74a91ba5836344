"""The paper's title, date and links."""

import re

from .pdfium import Pdf
from .shapes import Sheet, by_baseline, joined
from .text import Json, plain

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DATES = (rf"(?P<day>\d\d?) {_MONTH},? {_YEAR}", rf"{_MONTH} (?P<day>\d\d?),? {_YEAR}")
_OCCASIONS = (r"received:? ", r"submitted:? ", r"arxiv:\S+ \[\S+\] ", r"accepted:? ", r"published(?: online)?:? ")
_MOST_WORDS = 45
"""More are a paragraph, on a page that has no title."""
_CAPTION = re.compile(r"(?:Table|Figure) \d").match
_LINK = re.compile(r"(?:https?://|\b(?:www\.|git(?:hub|lab)\.com/))[^\s<>\"{}^]+")


def find_title(pdf: Pdf, sheet: Sheet | None) -> str:
    """The file's own title if the first page bears it out; otherwise that page's largest sentence."""
    stated = " ".join(pdf.metadata("Title").split())
    runs = [run for run in sheet.runs if not run.sideways] if sheet else []
    if not sheet or not runs:
        return stated
    upper = [run for run in runs if run.y0 < sheet.frame.y0 + 0.55 * sheet.frame.height]
    titles = []
    for size in sorted({round(run.size) for run in upper}, reverse=True)[:3]:
        lines = [joined(row) for row in by_baseline(run for run in upper if round(run.size) == size)]
        blocks = [lines[:1]]
        for line in lines[1:]:
            if line.base - blocks[-1][-1].base > 2.1 * size:
                blocks.append([])
            blocks[-1].append(line)
        texts = (re.sub(r"\^\{[^}]*\}$", "", plain(block[:5])) for block in blocks)
        titles += [text for text in texts if len(text.split()) < _MOST_WORDS and not _CAPTION(text)]
    if len(stated) > 8 and any(_letters(title).startswith(_letters(stated)) for title in titles):
        return next(
            t if len(_letters(t)) > len(_letters(stated)) else stated
            for t in titles
            if _letters(t).startswith(_letters(stated))
        )
    if titles and len(titles[0]) > 10 and len(titles[0].split()) != 2:
        return titles[0]
    return next((title for title in titles if len(title.split()) > 2), titles[0] if titles else stated)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def find_date(pdf: Pdf, blocks: list[Json]) -> str | None:
    """When it was sent in, as its numbers existed by then; else a later date that it gives, or the file's own."""
    dated = [block["text"] for block in blocks if block["page"] <= 2 or "ccepted" in block["text"]]
    text = " ".join(dated).lower().replace("  ", " ")
    for occasion in _OCCASIONS:
        if occasion[:5] in text:
            starts = [match.end() for match in re.finditer(occasion, text)]
            for date in _DATES if starts else ():
                match = next(filter(None, (re.compile(date).match(text, start) for start in starts)), None)
                if match and (found := _iso(match)):
                    return found
    made = re.match(rf"(?:D:)?{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>\d\d)", pdf.metadata("CreationDate"))
    return _iso(made) if made and int(made["year"]) > 1992 else None


def _iso(match: re.Match[str]) -> str | None:
    month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"]) + 1
    day = int(match["day"])
    longest = 28 + (int(match["year"]) % 4 == 0) if month == 2 else 30 if month in (4, 6, 9, 11) else 31
    return f"{match['year']}-{month:02}-{day:02}" if 1 <= day <= longest else None


def find_links(annotated: list[str], blocks: list[Json]) -> list[str]:
    """Web links in order of appearance. A printed one that is the start of a clickable one was cut by a line break."""
    links = dict.fromkeys(link.strip() for link in annotated if link.startswith(("http://", "https://")))
    clickable = list(links)
    for block in blocks:
        if "/" in block["text"] or "www." in block["text"]:
            for printed in _LINK.findall(block["text"]):
                link = printed.rstrip(".,;:)]")
                if not any(link in other for other in clickable):
                    links[link if link.startswith("http") else f"https://{link}"] = None
    return list(links)
