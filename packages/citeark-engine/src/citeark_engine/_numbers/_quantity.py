"""What kind of quantity a number is, from its unit and the words that name it. It chooses the default tolerance."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache

from citeark_cap.content import Quantity
from citeark_engine._numbers._grammar import PrintedNumber
from citeark_engine._numbers._metrics import Metric, metrics_in
from citeark_engine._numbers._units import MEMORY_UNITS, TIME_UNITS

_Finder = Callable[[str], re.Match[str] | None]


def _finder(pattern: str) -> _Finder:
    """Headers come round again in every cell."""
    return lru_cache(maxsize=512)(re.compile(pattern).search)


def _named(find: _Finder, names: Sequence[str]) -> bool:
    return any(map(find, names))


_P_VALUE = _finder(
    r"(?i)\b[pq][- _]?val(?:ues?|or|eur)?\b|\bp[- ]?wert|\bval(?:or|eur)[- ](?:de )?p\b|\bpr? ?\(>"
    r"|^(?:adj\w*\.? |corr\w*\.? |\w+ )?p(?:[_ -]?\(?(?:adj|corr|fdr|bonf|holm|trend|for |interaction).*)?\W*$"
    r"|^(?:sig\.?|fdr)$"
)
_COUNT = _finder(
    r"(?i)^#|\b(?:num(?:ber|\.)?|n[uú]mero|nombre|anzahl) (?:of|de|der)\b|\bno\. (?:of )?\w|^n[.o°º]*$|\bcounts?\b"
    r"|^(?:total |sample )?(?:n|number|size|cases|frequency)$|(?<!\w)n ?[(/]"
)
_AVERAGE = _finder(r"(?i)\b(?:mean|average|avg|median|expected|per|estimated)\b")
_COMPUTING = _finder(
    r"(?i)\b(?:run(?:ning)?[- ]?times?|wall[- ]?(?:clock|time)|latency|throughput|speed-?up|elapsed|[cg]pus?|fps"
    r"|(?:comp\.|(?:comput|train|inferenc|execut|process|solv|fitt|build|compil|search|query|decod|sampl)\w*)"
    r" (?:time|took|takes))\b"
)
_PLAIN_TIME = _finder(r"(?i)^(?:total |avg\.? |average |mean )?time\W*(?:[(\[,/]|$)")
_TABLE_OF_RUN_TIMES = _finder(
    r"(?i)^(?:table \S+ )?(?:run(?:ning)?|wall[- ]?clock|comput\w+|execution|[cg]pu)[- ]?times? (?!and |vs)"
    rf".*\bin (?:{'|'.join(sorted(TIME_UNITS))})\)"
)
_MEMORY = _finder(r"(?i)\b(?:(?:peak|gpu|cpu) mem(?:ory)?|memory (?:use|usage|footprint)|v?ram)\b")
_CHANGE = _finder(
    r"(?i)Δ|∆|\b(?:change|diff(?:erence|\.)?|gain|improve\w*|increase\w*|decrease\w*|reduc\w+|effect|relative"
    r"|sd|std|cv|rsd)\b"
)
_LOGARITHM = _finder(r"(?i)\b(?:log|ln)(?:\b|[0-9_₂])")
_SIZE = _finder(r"(?i)\b(?:param\w*|flops|epochs?|steps|time|size|lr|df|se)\b")


def _nearest_metric(names: Sequence[str]) -> Metric | None:
    """What the nearest name that says so measures. `Mean rank` names no kind, and `accuracy rate` does."""
    for name in names:
        if metrics := metrics_in(name):
            return next((metric for metric in metrics if metric.quantity != "other"), metrics[0])
        if _SIZE(name):
            break
    return None


def _proportion_in(names: Sequence[str]) -> str | None:
    """The share that the nearest measure names, unless it is a change in one."""
    metric = _nearest_metric(names)
    return metric.name if metric and metric.quantity == "proportion" and not _named(_CHANGE, names) else None


def quantity_of(number: PrintedNumber, names: Sequence[str], context: str = "") -> Quantity:
    """`names` are the headers or words that name the number, nearest first; `context` is its caption or sentence."""
    size, unit = Decimal(number.value), number.unit
    could_be_share = 0 <= size <= 100 and not number.signed
    if unit == "%":
        return "proportion" if could_be_share else "other"
    if unit in MEMORY_UNITS or (unit is None and _named(_MEMORY, names)):
        return "memory"
    if _is_computing_time(unit, names, context):
        return "time"
    if unit is not None:
        return "other"
    if 0 <= size <= 1 and number.spread is None and number.interval is None and _named(_P_VALUE, names):
        return "p_value"
    if number.is_integer and size >= 0 and number.spread is None and number.comparator is None and _counts(names):
        return "count"
    metric = _nearest_metric(names)
    if metric and metric.quantity == "no_zero":
        return "no_zero"
    if metric and metric.quantity == "ratio" and size > 0 and not _named(_LOGARITHM, names):
        return "ratio"
    proportion = _proportion_in(names) if could_be_share else None
    # An area under a concentration curve is no share.
    return "proportion" if proportion and not (proportion == "auc" and 1 < size < 50) else "other"


def _counts(names: Sequence[str]) -> bool:
    return _named(_COUNT, names) and not _named(_AVERAGE, names)


def _is_computing_time(unit: str | None, names: Sequence[str], context: str) -> bool:
    """Only a computer's time depends on hardware: a half-life or a simulated duration does not."""
    plain_time = _named(_PLAIN_TIME, names)
    if plain_time and (unit in TIME_UNITS or unit == "m"):
        return True
    if unit and unit.partition("/")[0] not in TIME_UNITS and unit.lower() not in ("×", "fps"):
        return False
    if _named(_COMPUTING, names):
        return bool(unit) or not (_counts(names) or _proportion_in(names))
    if unit is None and _TABLE_OF_RUN_TIMES(context):
        return not (any(map(names_a_measure, names)) or _proportion_in(names)) or plain_time
    return (unit in TIME_UNITS or plain_time) and bool(_COMPUTING(context))


def names_p_value(header: str) -> bool:
    return _named(_P_VALUE, [header])


def names_a_measure(header: str) -> bool:
    """Whether a header says for itself what its numbers are, so that the caption need not."""
    finders = (_P_VALUE, _COUNT, _COMPUTING, _MEMORY, _SIZE, _CHANGE)
    is_no_share = any(metric.quantity != "proportion" for metric in metrics_in(header))
    return is_no_share or any(find(header) for find in finders)


def takes_unit(header: str, unit: str) -> bool:
    """Whether a row's unit can be that of this column: `MB` under `Size` or `Drug`, but not under `p` or `n`."""
    if unit in MEMORY_UNITS and (header.lower() == "size" or _MEMORY(header)):
        return True
    return (unit in TIME_UNITS and bool(_PLAIN_TIME(header) or _COMPUTING(header))) or (not names_a_measure(header))


def sole_proportion_in(caption: str) -> str | None:
    """`accuracy`, of the caption `Test accuracy on three data sets`; None if it names other measures too."""
    subject = re.split(r"\. | (?:of|on|for|with|in|across|under|by|over) ", caption, maxsplit=1)[0]
    metrics = metrics_in(subject)
    return metrics[0].spellings[0] if metrics and metrics[0].spellings and not names_a_measure(subject) else None
