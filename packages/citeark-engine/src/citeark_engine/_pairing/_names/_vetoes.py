"""Names that speak against a pair. A word that is missing or unknown is no veto: only a contradiction is."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from citeark_engine._outputs import COMMAND, SECTION
from citeark_engine._pairing._names._affinity import header_affinity, resembles
from citeark_engine._pairing._names._choice import Quoter
from citeark_engine._pairing._names._command import PATH, setup_of
from citeark_engine._pairing._names._index import STALE
from citeark_engine._pairing._names._progress import is_a_counter
from citeark_engine._pairing._names._settings import Setting, conflict, setting, settings_in
from citeark_engine._pairing._names._surroundings import constants_in
from citeark_engine._pairing._names._terms import header_key
from citeark_engine._pairing._names._vocabulary import (
    ADJUSTMENTS,
    AVERAGINGS,
    CENTRES,
    EXTREMES,
    HARMLESS,
    PREPOSITIONS,
    QUANTITIES,
    ROUTINE,
    SCORES,
    SPLITS,
    SPREADS,
    TEST_STATISTICS,
    word_set,
)
from citeark_engine._pairing._names._wanted import OWN_WORK, Wanted
from citeark_engine._pairing._names._words import is_numeral, splits_in, words
from citeark_engine._pairing._types import Found, Refusal

_NEGATED = re.compile(
    r"(?:\b(?:not|never|cannot|fail(?:s|ed)? to)|n['’]t) (?:\w+ ){0,2}?"
    r"(?:reach|achiev|attain|exceed|obtain|get)[^,;(]*#"
)
_THRESHOLD = re.compile(
    r"\b(?:thresholds?|cut-?offs?|significance level|level of significance)(?: \w+){0,2}"
    r" (?:was|is|of|at|to) (?:\w+ [<=≤] |\w+ )?#"
    r"|\b(?:considered|deemed|regarded as) (?:statistically )?significant\b",
    re.IGNORECASE,
)
_CREDITED = re.compile(
    r"(?:\bet al \.(?: ,)?|\b(?:previous|prior|earlier) (?:work|stud\w+))[^;#]{0,30}?"
    r" (?:report|found|obtain|achiev|reach|show)[^;]*#",
    re.IGNORECASE,
)
_BACKGROUND = re.compile(r"introduction|background|related work|prior work|literature", re.IGNORECASE)
_NAMES_A_DATA_SET = re.compile(
    r"(?<!based )\b[Oo]n (?:the )?([A-Z][\w-]+)|(?<=\w )([A-Z][\w-]+) (?:data ?set|corpus|benchmark)\b"
)
_NUMBERED = re.compile(r"(?<![A-Za-z])(?:([A-Za-z]{3,}) ?[-‐_]?(?<! )|([A-Z][A-Za-z]{2,}) )([0-9]+)(?![0-9]|\.[0-9])")
_NUMBERED_AT_WILL = ROUTINE - {"experiment", "study"} | QUANTITIES | PREPOSITIONS | word_set("group cluster level")
"""Code and paper often count these from another start, or in another order."""

_FIT_COLUMNS = {
    words(name): kind
    for kind, names in {
        "estimate": ("coef", "estimate"),
        "error": ("SE", "S.E."),
        "statistic": ("t", "t value", "z", "z value"),
        "p": ("p",),
    }.items()
    for name in names
}


class _Said(NamedTuple):
    text: str
    role: str
    key: str


def against_any_pair(wanted: Wanted) -> Refusal | None:
    """The paper does not give the number as a result of its own."""
    target, text = wanted.target, wanted.clause.text
    is_asked_for = target is not None and bool(target.key or target.pattern or wanted.measurement.kind == "text")
    is_credited = _CREDITED.search(text) and not OWN_WORK.search(text)
    if ("quoted" in wanted.measurement.flags or is_credited) and not is_asked_for:
        return Refusal("quoted", "The paper takes this number from other work.")
    if _NEGATED.search(text):
        return Refusal("not_a_result", "The sentence says that this value was not reached.")
    if _THRESHOLD.search(text) and target is None and wanted.measurement.quantity == "p_value":
        return Refusal("not_a_result", "It is a threshold, and no result.")
    return None


def is_background(wanted: Wanted) -> Refusal | None:
    """Too weak to overrule values, since an introduction also gives the paper's results."""
    measurement = wanted.measurement
    is_there = measurement.kind == "text" and any(map(_BACKGROUND.search, measurement.section))
    if (
        is_there
        and not OWN_WORK.search(measurement.quote or "")
        and not HARMLESS.issuperset(words(" ".join(wanted.clause.qualifiers)))
    ):
        return Refusal("not_a_result", "It stands in the paper's background, and is not said of the paper's own work.")
    return None


def against_this_pair(wanted: Wanted, found: Found, quote: Quoter) -> Refusal | None:
    said = list(_said_of(found))
    for code, check in VETOES:
        if clash := check(wanted, found, said):
            return Refusal(
                code,
                f'The paper says "{clash[0]}", and the output {quote.output(found)} has {quote.text(clash[1])}.',
            )
    return None


def _said_of(found: Found) -> Iterator[_Said]:
    """The nearest first."""
    labels = found.output.labels[::-1]
    for roles in (("name", "field"), ("heading",), ("echo",)):
        for label in labels:
            if label.role in roles and label.key not in (STALE, PATH, COMMAND, SECTION):
                # The words before a number in prose are no surer than a heading.
                is_loose = label.role == "name" and not found.output.is_named
                yield _Said(label.text, "heading" if is_loose else label.role, label.key)
    for remark in setup_of(found.file).remarks:
        if remark.key:
            yield _Said(remark.text, "path" if remark.key == PATH else "echo", remark.key)


def _other_split(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    ours = {split for text in wanted.own for split in splits_in(text)} or splits_in(wanted.caption)
    if not ours and SPLITS.isdisjoint(wanted.said) and SCORES & wanted.own_words - {"loss"}:
        # A paper that names no split does not mean the training set's score.
        named = (each.text for each in said if each.role == "name" and SCORES.intersection(words(each.text)))
        return next(((min(SCORES & wanted.own_words), text) for text in named if "train" in splits_in(text)), None)
    if len(ours) != 1:
        return None
    for each in said:
        if each.role == "echo" and each.key != "split":
            continue
        is_a_name = each.role in ("name", "field")
        if each.role in ("path", "echo") and words(each.text) == ("train",):  # `train.py` also tests.
            continue
        theirs = splits_in(each.text)
        if is_a_name and ours & {*words(each.text)}:
            return None
        if theirs and (is_a_name or not re.match(r"(?i)load|read|sav", each.text)):
            return None if theirs & (ours | (SPLITS & wanted.own_words)) else (min(ours), each.text)
    return None


def _other_quantity(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    excused = wanted.said | {*words(wanted.clause.text)}
    for group in (ADJUSTMENTS, CENTRES, EXTREMES, AVERAGINGS, SCORES):
        ours = group & wanted.own_words
        is_left_to_caption = group is not EXTREMES and not (group is SCORES and QUANTITIES & wanted.own_words)
        if not ours and is_left_to_caption and len(captioned := group.intersection(words(wanted.caption))) == 1:
            ours = captioned
        near = (
            each for each in said if each.role in ("name", "field") or (group is ADJUSTMENTS and each.role == "heading")
        )
        theirs = next((each for each in near if group.intersection(words(each.text))), None) if ours else None
        if theirs and all(group.isdisjoint((excused | ours).intersection(words(each.text))) for each in said):
            return min(ours), theirs.text
    return None


def _other_statistic(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    """The paper's `F` is not the output's `p`, nor its `mean`."""
    name = wanted.clause.quantity or "".join(wanted.measurement.column[-1:])
    if not found.output.is_named or not found.output.labels or wanted.clause.doubt:
        return None
    own = found.output.labels[-1].text
    ours, theirs = ([word for word in words(text) if word not in ("value", "statistic")] for text in (name, own))
    is_a_test = len(ours) == len(theirs) == 1 and ours[0] in TEST_STATISTICS and ours != theirs
    is_named = is_a_test and any(ours[0] in words(each.text) for each in said if each.role != "heading")
    return (name, own) if is_a_test and not is_named and theirs[0] in TEST_STATISTICS | CENTRES | SPREADS else None


def _other_column_of_a_fit(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    """The cell's `Std. error` is not the output's `coef`. Under `Coefficient`, a paper prints the others too."""
    cell = wanted.measurement
    ours = {_FIT_COLUMNS.get(words(text)): text for text in (*cell.row[-1:], *cell.column[-1:])}
    ours.pop(None, None)
    theirs = {_FIT_COLUMNS.get(words(each.text)): each.text for each in said if each.role in ("name", "field")}
    theirs.pop(None, None)
    if len(ours) == len(theirs) == 1 and ours.keys() != theirs.keys() and "estimate" not in ours:
        return min(ours.values()), min(theirs.values())
    return None


def _other_numbered_name(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    """`CIFAR-100` or `resnet50`, where the paper says `CIFAR-10` or `ResNet-18`."""
    ours = [pair for text in wanted.own for pair in numbered(text)]
    ours += [pair for pair in numbered(wanted.caption) if all(pair[0] != stem for stem, _ in ours)]
    for stem, number in ours:
        own = {each for other, each in ours if other == stem}
        for each in said:
            if theirs := {its for other, its in numbered(each.text) if other == stem}:
                if own.isdisjoint(theirs):
                    return f"{stem} {number}", each.text
                break
    return None


def _other_data_set(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    paper = wanted.caption or wanted.measurement.quote or ""
    ours = [name[1] or name[2] for name in _NAMES_A_DATA_SET.finditer(paper)]
    theirs = next((each for each in said if words(each.key)[:1] == ("dataset",)), None)
    if not ours or not theirs or not (named := [word for word in words(theirs.text) if word not in ROUTINE]):
        return None
    everything = " ".join((paper, *wanted.own))
    is_named_nearer = any(resembles(name, each.text) for name in ours for each in said)
    return None if is_named_nearer or any(resembles(word, everything) for word in named) else (ours[0], theirs.text)


def _other_setting(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    # A quantity is no setting, and outside a header the count of cases may differ from one analysis to the next.
    headers = " ".join((*wanted.measurement.row, *wanted.measurement.column))
    ours = [each for each in wanted.settings if each.key.isdisjoint(QUANTITIES)]
    ours = [each for each in ours if each.key != {"n"} or each.text in headers]
    for own in ours:
        theirs = next(filter(None, _settings_like(own, found, said)), [])
        if clash := conflict([each for each in ours if each.key == own.key], theirs):
            return clash[0].text, clash[1].text
    return None


def _settings_like(own: Setting, found: Found, said: list[_Said]) -> Iterator[list[Setting]]:
    """On the number's line, in its headings, in the command, and elsewhere in its file."""
    beside = (setting(label.key, label.text) for label in found.output.labels if label.role == "number")
    # `over 5 runs` is not contradicted by `run 2`.
    yield [
        each for each in beside if each and each.key == own.key and ("=" in own.text or not is_a_counter(min(own.key)))
    ]
    headed = (each for label in said if label.role != "path" and "=" in label.text for each in settings_in(label.text))
    yield [each for each in headed if each.key == own.key]
    yield [each for each in setup_of(found.file).settings if each.has_key_of(own)]
    yield [each for each in constants_in(found.file).like(own.key) if each.key == own.key]


def _other_row(wanted: Wanted, found: Found, said: list[_Said]) -> tuple[str, str] | None:
    """The output has just the name of another row or column, and not the cell's own."""
    labels = [label for label in found.output.labels if label.role in ("name", "field")]
    named = {header_key(label.text): label.text for label in labels}
    for own, headers in zip((wanted.measurement.row, wanted.measurement.column), wanted.rivals, strict=False):
        others = [text for key, text in named.items() if key in headers and key not in wanted.own_names]
        others = [
            text for text in others if not all(word in HARMLESS - {"our"} or is_numeral(word) for word in words(text))
        ]
        unnamed = next((text for text in reversed(own) if header_key(text) not in named), None)
        if others and unnamed:
            rest = [label for label in found.output.labels if label.text not in others]
            is_its_short_form = len(words(unnamed)) > len(words(others[0])) and resembles(others[0], unnamed)
            if not header_affinity((unnamed,), rest) and not is_its_short_form:
                return unnamed, others[0]
    return None


@lru_cache(maxsize=20_000)
def numbered(text: str) -> tuple[tuple[str, str], ...]:
    pairs = ((found[1] or found[2], found[3]) for found in _NUMBERED.finditer(text))
    return tuple(
        (stem.lower(), number.lstrip("0"))
        for stem, number in pairs
        if not _NUMBERED_AT_WILL.issuperset(words(stem)) and not is_a_counter(stem)
    )


VETOES: tuple[tuple[str, Callable[[Wanted, Found, list[_Said]], tuple[str, str] | None]], ...] = (
    ("other_split", _other_split),
    ("other_quantity", _other_quantity),
    ("other_quantity", _other_statistic),
    ("other_quantity", _other_column_of_a_fit),
    ("other_name", _other_numbered_name),
    ("other_name", _other_data_set),
    ("other_setting", _other_setting),
    ("other_row", _other_row),
)
"""Each gives what the paper says and what the output says in its place."""
