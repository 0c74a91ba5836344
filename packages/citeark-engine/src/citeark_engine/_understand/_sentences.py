"""Where sentences end."""

import re

_END = re.compile(r"[.!?](?:\^\{[^{}]*\}|\[[0-9][0-9, –-]*\])?[\"”’)\]]?(?: +(?=[^\sa-zà-ÿ,;=<>)])|$)|[。！？] *")
_ABBREVIATIONS = """
    al fig figs eq eqs eqn eqns ref refs sec sect tab no nos vs cf e.g i.e approx ca resp dr prof st vol p pp ch app
    suppl supp inc ltd co ver v max min avg std s.d s.e s.e.m est exp alg thm def prop abb z.b bzw art acc adj
"""
_ABBREVIATED = frozenset(_ABBREVIATIONS.split())
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]++$")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    spans = []
    start = 0
    for match in _END.finditer(text):
        last = _LAST_WORD.search(text, max(match.start() - 12, start), match.start())
        if last and match[0][0] == "." and match.end() < len(text):
            follows_number = text[max(last.start() - 2, 0) : last.start()].strip().isdecimal()
            is_initial = len(last[0]) == 1 and last[0].isupper() and text[last.start() - 1] != "°"
            if (last[0].lower() in _ABBREVIATED or is_initial) and not (follows_number and text[match.end()].isalpha()):
                continue
        spans.append((start, match.start() + len(match[0].rstrip())))
        start = match.end()
    if text[start:].strip():
        spans.append((start, len(text.rstrip())))
    return spans
