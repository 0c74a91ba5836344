"""Observed values and costs with as many digits as a reader needs: one rule for every page, table and terminal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

from citeark_cap.content import Cost

_MORE_THAN_PRINTED = 2
_FEWEST, _MOST = 3, 40
# Control characters but for tab and line feed, and those that reorder or break the text around them.
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """`text` with each escape, other control character and direction override spelt out, as `\\u202e`."""
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _context(digits: int) -> Context:
    return Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])


_EXACT = _context(2 * _MOST)


def _written(value: Decimal) -> str:
    return f"{value:f}" if -7 < value.adjusted() < 16 else f"{value:e}"


def _rounded(text: str, printed: Decimal, edges: Sequence[Decimal] = ()) -> str:
    """Two digits more than the paper prints, and more where rounding would reach or cross one of `edges`."""
    value = Decimal(text)
    wanted = value.adjusted() + 1 - min(int(printed.as_tuple().exponent), _MORE_THAN_PRINTED) + _MORE_THAN_PRINTED
    for digits in range(min(max(wanted, _FEWEST), _MOST), _MOST + 1):
        rounded = _context(digits).plus(value)
        if rounded == value or all(rounded.compare(edge) == value.compare(edge) for edge in edges):
            break
    return _written(rounded)


def _trimmed(text: str, printed: Decimal) -> str:
    """Without the zeros that arithmetic left beyond the printed digits."""
    whole, _, fraction = text.partition(".")
    kept = max(-int(printed.as_tuple().exponent), len(fraction.rstrip("0")))
    return text if "e" in text else f"{whole}.{fraction[:kept]}".rstrip(".")


def shown_values(number: Mapping[str, Any]) -> dict[str, str | None]:
    """`observed`, with its spread, and the `low` and `high` ends of the tolerance, for a row of `measurements`."""
    if number["observed"] is None:
        return {"observed": None, "low": None, "high": None}
    printed, band = Decimal(number["value"]), number["tolerance"]
    halves = [Decimal((0, (5,), int(printed.as_tuple().exponent) - 1))]
    halves += [Decimal("0.005")] * (number["value"] in ("0", "1"))  # As a share, these are judged to a hundredth.
    edges = [step(printed, half) for half in halves for step in (_EXACT.subtract, _EXACT.add)]
    edges += [printed] if number["comparator"] else []
    edges += [Decimal(band["low"]), Decimal(band["high"])] if band else []
    observed = _rounded(number["observed"], printed, edges)
    low, high = (
        _trimmed(_rounded(band[end], printed, [Decimal(observed)]), printed) if band else None
        for end in ("low", "high")
    )
    if number.get("observed_is_bound"):
        observed = f"< {observed}"
    if number["observed_spread"] is not None:
        observed += f" ± {_written(_context(2).plus(Decimal(number['observed_spread']) or Decimal(0)))}"
    return {"observed": observed + "%" * (number["unit"] == "%" and "%" in number["printed"]), "low": low, "high": high}


def shown_dollars(amounts: Iterable[Decimal | str]) -> str:
    """The sum, such as `$12.30` or `$0.0020`. Only nothing is shown as `$0`."""
    total = Decimal(0)
    for amount in amounts:
        total = _EXACT.add(total, Decimal(amount))
    if not total:
        return "$0"
    if not -13 < total.adjusted() < 16:
        return f"${total:.1e}"
    return f"${total:.{2 if total.adjusted() >= -1 else max(4, 1 - total.adjusted())}f}"


def shown_cost(costs: Iterable[Cost]) -> str:
    """Such as `$0.25 and 2 calls of unknown cost`. A call with no price is counted, and never summed as nothing."""
    costs = list(costs)
    known = [cost.usd for cost in costs if cost.usd is not None]
    parts = [shown_dollars(known)] if known else []
    for basis, words in (("unknown", "of unknown cost"), ("subscription", "on a subscription")):
        if calls := sum(cost.calls for cost in costs if cost.basis == basis):
            parts.append(f"{calls} call{'s' * (calls > 1)} {words}")
    return " and ".join(parts) or "no model calls"
