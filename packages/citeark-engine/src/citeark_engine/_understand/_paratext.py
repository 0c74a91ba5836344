"""What surrounds a paper's own text: addresses, licences, acknowledgements and the list of references."""

import re

_BACK_MATTER = re.compile(
    r"(?i)(?:references?|bibliograph\w+|literature cited|refer[eê]ncias|références|literatur\w*"
    r"|acknowledge?ments?|funding|agradecim\w+|remerciements|danksagung"
    r"|author\w*[’']?s? (?:contributions?|details|information)"
    r"|(?:competing|conflicts? of) interests?|copyright|licen[sc]e|grant disclosures)\W*"
    # Not just any word may follow: "Literature review" and "Reference standard" are part of the text.
    r"(?:(?:(?:and )?notes?|cit\w+|bibliogr\w+|list|sources?|statements?|information|declarations?|disclosures?"
    r"|details|support|notice|agreement|[0-9]+)\W*)?"
)
_FRONT_MATTER = re.compile(
    r"©|(?i:creative commons|all rights reserved|correspond(?:ence|ing author)|e-?mail:|\bissn\b|cite this article)"
    r"|^.{0,80}(?:19|20)[0-9]{2}\b.{0,40}\b(?:doi|DOI)\b|^(?:\^\{|[0-9]).{0,120}(?:Universi|Institut|Laborato|Hospital)"
    r"|^\W*[0-9]* ?(?:Received|Accepted|Submitted|Published|Citation|Department|School|Faculty|Keywords|Recebido)\b"
)
_PART_OF_PAPER = re.compile(
    r"(?:Supplement\w* |e)?(?:Table|Figure|Fig\.|Appendix|(?<=e)Methods) ?S?[0-9]{1,2}[a-z]?[.:] [^\W\d]"
)
_PART_OF_SENTENCE = re.compile(
    r"[=:%±<>]|[.,;)]$|^[a-z]|\b(?:[Tt]he|an?|is|are|was|were|[Ww]e|in|with|and|to|has|had)\b"
)
_PERCENTAGE = re.compile(r"[0-9] ?%(?!\w)")
_INSTITUTION = re.compile(r"Universi|Institut|Laborato|Hospital|Department|College")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_WORD = re.compile(r"[^\W\d_]{2}|[\u3040-\u9fff]")
_AUTHOR = r"(?:[\w'’-]++ ){0,2}?[A-ZÀ-Ž][\w'’-]++,? (?:[A-ZÀ-Ž](?:\. ?|-|\.-)?){1,4}(?!\w)"
# "Vitamin D, given…" begins like an author too, so a second author or the year must follow.
_AUTHORS = re.compile(
    rf"(?:\[?[0-9]{{1,3}}[.\])] ?)?{_AUTHOR} ?[,;]? ?(?:(?:and |& )?{_AUTHOR}|et al|\(?(?:19|20)[0-9]{{2}}[a-z]?[).:]"
    r"|(?:and )?[A-Z]\. ?[A-Z])"
)
_PLACE_OF_WORK = re.compile(
    r"[0-9)][,:] ?(?:pp?\. ?)?[A-Za-z]?[0-9]+(?: ?[–-] ?[A-Za-z]?[0-9]+)?(?:\.(?![0-9])|$)|\bdoi\b"
)


def names_a_part(text: str) -> bool:
    """As a line of a supplement's contents begins. The whole number at its end is a page."""
    return _PART_OF_PAPER.match(text) is not None


def opens_back_matter(heading: str) -> bool:
    return _BACK_MATTER.fullmatch(heading) is not None


def is_paratext(text: str) -> bool:
    # An abstract may end with its copyright line.
    is_front_matter = len(text) < 400 and not _PERCENTAGE.search(text) and bool(_FRONT_MATTER.search(text))
    return is_front_matter or not _WORD.search(text) or _lists_addresses(text) or _is_reference(text)


def _lists_addresses(text: str) -> bool:
    """Affiliations, however many, name institutions, and most of their words have a capital."""
    if not _INSTITUTION.search(text) or "%" in text or "=" in text:
        return False
    words = _LONG_WORD.findall(text)
    return text.count(",") > 1 and sum(word[0].isupper() for word in words) > 0.7 * len(words)


def _is_reference(text: str) -> bool:
    """An entry of a list of references whose heading is missing, or was not recognised."""
    return bool(_AUTHORS.match(text) and _PLACE_OF_WORK.search(text)) and " = " not in text


def is_loose_label(text: str) -> bool:
    """A few words on a page that make no sentence, such as a figure's label or a running foot."""
    return len(text) < 80 and not _PART_OF_SENTENCE.search(text)
