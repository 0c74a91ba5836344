"""What the words around a number say that its spread is, and whether its brackets hold one at all."""

import re
from functools import lru_cache
from typing import Literal

from citeark_engine._numbers._grammar import NAMES_CONFIDENCE_INTERVAL
from citeark_engine._numbers._quantity import names_a_measure
from citeark_engine._numbers._units import unit_in_header

SpreadKind = Literal["runs", "subjects", "standard_error"]

_STANDARD_ERROR = r"\b(?:SE[Ms]?|se|EP)\b|(?i:\b(?:s\.e\.|std\.? ?err|standard[- ]err))"
_DEVIATION = r"\b(?:SDs?|DP|DE|sd)\b|(?i:\b(?:std(?!\.? ?err)|st\.? ?dev|s\.d\.|standard[- ]dev|desvio|écart))"
NAMES_SPREAD = re.compile(rf"{_STANDARD_ERROR}|{_DEVIATION}|\b(?:IQR|MAD)\b|(?i:\b(?:uncertaint|variance|error bar))")
_NAMES_STANDARD_ERROR = re.compile(_STANDARD_ERROR)
_NAMES_DEVIATION = re.compile(_DEVIATION)
_RUNS = (
    r"(?:runs|seeds|folds|repetitions|repeats|replications|restarts|initiali[sz]ations|splits|simulations|executions)\b"
)
_OVER_RUNS = re.compile(
    rf"(?i)\b(?:over|across|of|from|on|with|using|for|among|between) (?:[\w=,-]+ ){{0,4}}{_RUNS}"
    r"|\b(?:over|across|of) (?:the )?(?:[0-9]+|three|five|ten) (?:independent |random )?trials\b|-fold (?:cross|CV\b)"
)
_SUBJECTS = re.compile(r"(?i)\b(?:participants|patients|subjects|respondents|individuals|animals|characteristics)\b")
_BRACKETS_NAMED = re.compile(r"(?i)parenthes|bracket")
_CLAUSE_END = re.compile(r"(?<=[\w)]{3})\. |;")
_TEST_STATISTIC = re.compile(r"(?i)\b[tzp][- ](?:stat|val|ratio|score)")
_IN_BRACKETS = re.compile(r"\(([^()]{1,30})\)")


@lru_cache(maxsize=1024)
def spread_kind_in(text: str) -> SpreadKind | None:
    """A standard error is one whatever it is over, and half of a confidence interval is no spread over runs."""
    is_deviation = _NAMES_DEVIATION.search(text)
    if _NAMES_STANDARD_ERROR.search(text):
        return None if is_deviation else "standard_error"
    if _OVER_RUNS.search(text) and (is_deviation or not NAMES_CONFIDENCE_INTERVAL.search(text)):
        return "runs"
    return "subjects" if _SUBJECTS.search(text) else None


@lru_cache(maxsize=256)
def says_brackets_hold_no_spread(legend: str) -> bool:
    """Whether a caption or a note says what its brackets hold, and names anything but a spread there."""
    said = [clause for clause in _CLAUSE_END.split(legend) if _BRACKETS_NAMED.search(clause)]
    return bool(said) and not any(map(_puts_spread_in_brackets, said))


def _puts_spread_in_brackets(clause: str) -> bool:
    """In `t-statistics from robust standard errors in parentheses`, what is named first is what they hold."""
    spread, statistic = NAMES_SPREAD.search(clause), _TEST_STATISTIC.search(clause)
    return spread is not None and (statistic is None or spread.start() < statistic.start())


@lru_cache(maxsize=1024)
def header_brackets_hold_no_spread(headers: str) -> bool:
    """`Accuracy (time)` and `b (t)` name a second measure; `Time (s)` and `Kazan (2)` do not."""
    names = [name for name in _IN_BRACKETS.findall(headers) if not unit_in_header(f"({name})")]
    if any(NAMES_SPREAD.search(name) for name in names):
        return False
    return any(re.fullmatch(r"(?i)[tzp](?:[- ]\w+)?", name) or _is_bare_measure(name) for name in names)


def _is_bare_measure(name: str) -> bool:
    return len(name) > 1 and "=" not in name and names_a_measure(name)
