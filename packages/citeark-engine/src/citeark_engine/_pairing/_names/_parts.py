"""A number's spread, its interval's ends and its p-value, in the output's cell or under names beside it."""

import re
from functools import lru_cache

from citeark_cap.content import Basis, PartName, Standing
from citeark_engine._outputs import Output
from citeark_engine._pairing._names._files import once_per_file
from citeark_engine._pairing._names._vocabulary import IMPLIED
from citeark_engine._pairing._names._wanted import Wanted
from citeark_engine._pairing._names._words import words
from citeark_engine._pairing._types import Found, OutputFile, Proposal

_REACH = 30
_NAMED = {
    "std": r"std|s d",
    "se": r"(?:robust |delta method |linearized )?(?:se|s e)",
    "low": r"(?:95 )?(?:ci |conf )?(?:lower|low|lo|lwr|lb|lcl|ll)(?: 0?\.?95)?(?: ci| bound| limit)?|2\.5|0\.025",
    "high": r"(?:95 )?(?:ci |conf )?(?:upper|high|hi|upr|ub|ucl|ul)(?: 0?\.?95)?(?: ci| bound| limit)?|97\.5|0\.975",
    "ends": r"(?:95 )?(?:ci|conf|conf interval)|interval",
    "p": "p",
    "other": r"[tz](?: value| statistic)?|statistic|df|n|median|min|max",
}
_OF_THE_VALUE = IMPLIED | {"coefficient"}
_OTHER_INTERVAL = re.compile(r"\b(?:(?:50|80|89|90|99) ?%|IQR|interquartile|range\b)", re.IGNORECASE)
_SAYS_INTERVAL = re.compile(r"\bCI\b|(?i:confidence|credible)")


def parts_of(
    wanted: Wanted, found: Found, basis: Basis, standing: Standing, scale: str | None
) -> dict[PartName, Proposal]:
    measurement = wanted.measurement
    if measurement.spread is None and measurement.interval is None and measurement.stars is None:
        return {}
    beside = _beside(found)
    texts = (measurement.quote or "", wanted.caption, " ".join(measurement.row), " ".join(measurement.column))
    said = " ".join(filter(None, texts))
    chosen: dict[PartName, Output | None] = {}
    if measurement.spread is not None:
        kinds = {"standard_error": {"se"}, "runs": {"std"}, "subjects": {"std"}}.get(
            measurement.spread_kind or "", set()
        )
        kinds = {"std", "se"}.intersection(word for text in texts for word in words(text)) or kinds
        chosen["spread"] = beside.get("spread") or (beside.get(min(kinds)) if len(kinds) == 1 else None)
    if measurement.interval is not None and _SAYS_INTERVAL.search(said) and not _OTHER_INTERVAL.search(said):
        chosen |= {"low": beside.get("low"), "high": beside.get("high")}
    if measurement.stars is not None:
        chosen["stars"] = beside.get("p")
    return {
        name: Proposal(
            basis=basis, standing=standing, found=(Found(found.file, output),), scale=None if name == "stars" else scale
        )
        for name, output in chosen.items()
        if output and output.number.value is not None and output.number.notation
    }


def _beside(found: Found) -> dict[str, Output]:
    """By kind, the nearest number that follows it and is its own."""
    outputs, own = found.file.outputs, found.output
    start = _order_in(found.file).get(id(own.number), len(outputs))
    kinds: dict[str, Output] = {}
    path = _path(own)
    is_next = True  # Past another value, a bare `sd` may be that one's.
    for other in outputs[start + 1 : start + _REACH]:
        is_in_its_cell = other.place[:2] == own.place[:2] and other.role in ("spread", "low", "high")
        is_next = is_next and other.place.line == own.place.line
        its_path = _path(other) if other.is_named else None
        kind = other.role if is_in_its_cell else None if its_path is None else _kind(path, its_path, is_next)
        is_next = is_next and kind is not None
        if kind == "ends":
            kind = "high" if "low" in kinds else "low"
        if kind is None and its_path == path:
            break  # The next turn of a loop
        if kind:
            kinds.setdefault(kind, other)
    return kinds


@once_per_file
def _order_in(file: OutputFile) -> dict[int, int]:
    return {id(output.number): i for i, output in enumerate(file.outputs)}


def _path(output: Output) -> tuple[str, ...]:
    return sum([words(label.text) for label in output.labels if label.role in ("name", "field")], ())


@lru_cache(maxsize=5_000)
def _kind(own: tuple[str, ...], other: tuple[str, ...], is_next: bool) -> str | None:
    """`accuracy std` is the spread of `mean accuracy`, and `age / Std. Error` that of `age / Estimate`."""
    stem = [word for word in own if word not in _OF_THE_VALUE]
    if not is_next and not {*stem} <= {*other}:
        return None
    rest = " ".join(word for word in other if word not in stem)
    return next((kind for kind, name in _NAMED.items() if re.fullmatch(name, rest)), None)
