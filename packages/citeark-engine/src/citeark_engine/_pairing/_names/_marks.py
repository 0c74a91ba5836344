"""The words that set one number apart from another on the same side. They are never compared across sides."""

from collections.abc import Mapping

from citeark_engine._pairing._names._vocabulary import ARTICLES, HEDGES, PREPOSITIONS, PROSE, QUANTITIES, VERBS
from citeark_engine._pairing._names._wanted import Wanted
from citeark_engine._pairing._names._words import joined, words
from citeark_engine._pairing._types import Found

_SAID_OF_ANYTHING = PROSE | QUANTITIES | ARTICLES | HEDGES | PREPOSITIONS | VERBS
_LONGEST_CODE = 2


def names_of(wanted: Wanted) -> Mapping[str, str]:
    """Each as it is compared, and as the paper prints it."""
    texts = (wanted.clause.before.rpartition(";")[2], *wanted.own)
    tokens = {joined(words(token)): token for text in texts for token in text.split()}
    return {
        key: token
        for key, token in tokens.items()
        if len(key) > 1 and any(map(str.isalpha, key)) and _SAID_OF_ANYTHING.isdisjoint((key, token.lower()))
    }


def marks_of(found: Found) -> frozenset[str]:
    marks = {found.file.evidence.name, f"{found.file.evidence.name} {found.output.place.block}"}
    for label in found.output.labels:
        if label.role != "number":
            # What a formula explains is another thing than what it explains it by.
            outcome, _, terms = label.text.rpartition("~")
            marks.update(words(terms), (f"{word} ~" for word in words(outcome)))
        elif label.key and label.text.isdigit() and len(label.text) <= _LONGEST_CODE:
            marks.add(f"{label.key}={label.text}")
    return frozenset(marks)
