"""Digits that look like numbers and measure nothing, wherever they stand: dates and degrees of freedom."""

import re

HIDDEN = "\x01"
"""Stands in for each character of something that is no result, so that spans still hold."""

_MONTH = (
    r"(?:Jan(?:uary|uar|vier|eiro)?|Feb(?:ruary|ruar|rero)?|Mar(?:ch|ço|zo)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|März|Mai|Ju[nl]i|Oktober|Dezember"
    r"|janeiro|fevereiro|março|abril|maio|ju[nl]ho|agosto|(?:sete|nove|deze)mbro|outubro|enero|febrero|marzo|mayo"
    r"|ju[nl]io|(?:septie|novie|dicie|septe|nove|déce)mbre|oct[uo]bre|janvier|février|mars|avril|mai|juin|juillet|août)"
)
DATE = (
    r"(?<![0-9.,])(?:[0-9]{4}[-/][01]?[0-9][-/][0-3]?[0-9]|[0-3]?[0-9]/[0-3]?[0-9]/(?:19|20)[0-9]{2}"
    r"|[0-3][0-9]-[0-3][0-9]-[0-9]{4}|[01][0-9]/(?:19|20)[0-9]{2}(?! ?\())(?![0-9])"
    rf"|(?<![0-9.,])[0-3]?[0-9](?:st|nd|rd|th|\.)?[ -](?:de |of )?{_MONTH}\b(?:\.?,?[ -](?:de )?[0-9]{{4}})?"
    rf"|\b{_MONTH}\.? (?:de )?(?:[0-9]{{4}}|[0-3]?[0-9](?:st|nd|rd|th)?\b(?![.,][0-9]| ?%)"
    r"(?:(?: ?[-–] ?[0-3]?[0-9])?,? [0-9]{4})?)"
)
# Some publishers' fonts map χ to c or v.
_DEGREES_OF_FREEDOM = re.compile(
    r"(?<![^\W\d_])(?:[^\W\d_]|[χXcv] ?(?:2|²|\^\{2\})|r_\{?s\}?|(?i:chi-?squared?)) ?"
    r"([(\[] ?(?:df ?= ?)?[0-9][0-9., ;]*(?:[Nn] ?= ?[0-9, ]+)?[)\]])(?= ?[=<>])"
)


def hide_degrees_of_freedom(text: str) -> str:
    if "=" not in text and "<" not in text and ">" not in text:
        return text
    return _DEGREES_OF_FREEDOM.sub(
        lambda match: match[0][: match.start(1) - match.start()] + HIDDEN * len(match[1]), text
    )
