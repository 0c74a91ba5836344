"""The guards: every objection to a verdict that the arithmetic alone would give. They can only withhold one."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, partial
from pathlib import Path

from attrs import frozen

from citeark_cap.content import Attempt, Inventory, Measurement, Plan, Result
from citeark_engine._assess import _wording
from citeark_engine._assess._literals import LiteralGuard
from citeark_engine._assess._set_up import SetUp
from citeark_engine._assess._sources import Sources
from citeark_engine._assess._stored import StoredValues
from citeark_engine._pairing._names import LONGEST_LOG, Names
from citeark_engine._pairing._types import Found, Refusal
from citeark_engine._required import needed_by

_YEARS_OF_LIKE_LIBRARIES = 2
_TRAILING_MINUS = re.compile(r"-(?![\w.-])")
_GUESSES = ("session", "absent_package", "went_on", "address")


@frozen(kw_only=True)
class Case:
    """A graded pair, and what a guard may ask about it."""

    measurement: Measurement
    result: Result
    found: Sequence[Found]
    others: Sequence[Found]
    """The outputs that are paired with any of the paper's numbers."""
    caption: str
    attempts: Sequence[Attempt]
    """Those that the samples were read from; none for supplied outputs."""
    earlier: Sequence[Attempt]
    """Of the steps and experiments that those started from."""
    as_of: str | None
    """The day whose libraries the plan asks for."""
    has_scale: bool
    """A recipe gave the scale, or a derivation explains it."""
    literals: LiteralGuard | None
    stored: StoredValues | None
    set_up: SetUp | None
    """Only for a disagreement that rests on words alone. Other numbers that agree show that the set-up is right."""
    names: Callable[[], Names]


def _typed_in(case: Case) -> str | None:
    for found in case.found:
        if (guard := case.literals) and (experiment := found.file.experiment):
            reason = (
                guard.find_in_prose(experiment, found)
                or guard.find(experiment, found, case.others)
                or guard.find_flowing(experiment, found, is_a_score=case.measurement.quantity == "proportion")
            )
            if reason:
                return reason
    return None


def _passed_on(case: Case) -> str | None:
    read = dict.fromkeys(name for attempt in case.attempts for name in attempt.shipped_files_read or ())
    if case.stored is None or not read:
        return None
    return next(filter(None, (case.stored.find(found.output, read, case.others) for found in case.found)), None)


def _unwatched(case: Case) -> str | None:
    if case.result.verdict == "differs" and any("watch" in attempt.limits_not_held for attempt in case.attempts):
        return "The run could not be watched for trouble, so a failed step may explain the difference. Use a sandbox."
    return None


def _mishap(case: Case) -> str | None:
    mishaps = [each for attempt in case.attempts for each in attempt.mishaps]
    is_ruled = case.result.pairing is not None and case.result.pairing.basis == "person"
    if case.result.verdict == "differs" and mishaps and not is_ruled:
        return f"{mishaps[0]} That may explain the difference."
    return None


def _hidden_error(case: Case) -> str | None:
    return case.set_up.hidden_errors if case.set_up else None


def _other_data(case: Case) -> str | None:
    return case.set_up.other_data(case.measurement, case.names()) if case.set_up else None


def _unread_notices(case: Case) -> str | None:
    logs = (each for attempt in case.attempts for each in attempt.evidence if each.kind != "file")
    if case.set_up and any(log.size > LONGEST_LOG for log in logs):
        return "The log is too long to be read for notices, one of which may explain the difference."
    return None


def _other_set_up(case: Case) -> str | None:
    return case.set_up.unlike_the_papers(case.measurement, case.names()) if case.set_up else None


def _later_libraries(case: Case) -> str | None:
    used = max((attempt.environment.as_of or "" for attempt in case.attempts), default="")
    years = [int(day[:4]) for day in (used, case.as_of or "") if day[:4].isdecimal()]
    if case.result.verdict != "differs" or len(years) < 2 or years[0] - years[1] <= _YEARS_OF_LIKE_LIBRARIES:
        return None
    return (
        f"The code is of {case.as_of} and its libraries of {used}, which may explain the difference. "
        f'To have it graded with these, give `as_of = "{used}"` in a recipe.'
    )


def _guessed_session(case: Case) -> str | None:
    repairs = (each for attempt in (*case.earlier, *case.attempts) for each in attempt.repairs)
    guesses = [each for each in repairs if each.kind in _GUESSES]
    if case.result.verdict not in ("close", "differs") or not guesses:
        return None
    return f"The author's session was guessed at, which may explain the difference: {guesses[-1].message}"


def _within_own_spread(case: Case) -> str | None:
    """A default tolerance is a guess at the noise of random code, and the paper's spread may be that noise."""
    number, result, band = case.measurement, case.result, case.result.band
    if not (number.spread and not number.spread_kind and result.observed and band and band.basis == "default"):
        return None
    observed = Decimal(result.observed)
    is_near = abs(observed - Decimal(number.value)) <= 2 * Decimal(number.spread)
    if result.verdict != "differs" or not is_near or Decimal(band.low) <= observed <= Decimal(band.high):
        return None
    return "The code may draw at random, and the gap is within twice the paper's spread, which may be over runs."


def _factor_in_caption(case: Case) -> str | None:
    return None if case.has_scale else _wording.factor_in_caption(case.measurement, case.caption, case.result)


def _error_for_accuracy(case: Case) -> str | None:
    return None if case.has_scale else _wording.error_for_accuracy(case.measurement, case.caption, case.result)


def _fall_without_sign(case: Case) -> str | None:
    return None if case.has_scale else _wording.fall_without_sign(case.measurement, case.result)


def _sign_of_a_ledger(case: Case) -> str | None:
    printed, observed = Decimal(case.measurement.value), Decimal(case.result.observed or 0)
    if case.result.verdict != "differs" or not printed < 0 < observed or not case.found:
        return None
    number = case.found[0].output.number
    before, after = number.source.text[: number.start], number.source.text[number.end :].lstrip("%")
    if (before.rstrip("$€£").endswith("(") and after.startswith(")")) or _TRAILING_MINUS.match(after):
        return "The output may write a negative number in brackets, or with the minus after it."
    return None


def _bound_in_words(case: Case) -> str | None:
    return _wording.bound_in_words(case.measurement, case.result)


GUARDS: tuple[tuple[str, Callable[[Case], str | None]], ...] = (
    ("literal", _typed_in),
    ("stored_value", _passed_on),
    ("unwatched", _unwatched),
    ("later_libraries", _later_libraries),
    ("guessed_session", _guessed_session),
    ("runs_vary", _within_own_spread),
    ("scale_in_doubt", _factor_in_caption),
    ("complement_in_doubt", _error_for_accuracy),
    ("sign_in_doubt", _fall_without_sign),
    ("sign_in_doubt", _sign_of_a_ledger),
    ("bound_in_words", _bound_in_words),
    ("unconfirmed", _mishap),
    ("unconfirmed", _hidden_error),
    ("unconfirmed", _unread_notices),
    ("unconfirmed", _other_set_up),
    ("unconfirmed", _other_data),
)
"""Each reason code, with the function that gives the reason. The first that objects decides."""


class Guards:
    def __init__(self, inventory: Inventory, plan: Plan | None, attempts: Sequence[Attempt], code: Path | None) -> None:
        """`plan` is None for supplied outputs. `code` is the repository as received, without the plan's patch."""
        self._captions: dict[str | None, str] = {table.label: table.caption for table in inventory.tables}
        self._scaled = {target.measurement for target in (plan.targets if plan else ()) if target.scale}
        self._as_of = plan.setup.as_of if plan else None
        self._attempts = {attempt.id: attempt for attempt in attempts}
        self._plan, self._code = plan, code
        self._earlier = cache(self._started_from)
        self._sources = Sources(plan, code) if plan else None
        self._literals = LiteralGuard(self._sources) if self._sources else None
        self._set_ups: dict[str, SetUp] = {}
        self._names = cache(partial(Names, inventory))
        self._stored = StoredValues(code) if code else None

    def objection(
        self,
        measurement: Measurement,
        result: Result,
        found: Sequence[Found],
        others: Sequence[Found],
        *,
        most_differ: bool = False,
    ) -> Refusal | None:
        """Why `result`, graded from `found`, may not stand. Pass the same `others`, all paired outputs, each time."""
        derivation = result.derivation
        names = dict.fromkeys(sample.attempt for sample in result.samples)
        attempts = [self._attempts[name] for name in names if name in self._attempts]
        basis = result.pairing.basis if result.pairing else None
        is_alone = basis in ("name", "model") or (basis == "twin" and most_differ)
        case = Case(
            measurement=measurement,
            result=result,
            found=found,
            others=others,
            caption=self._captions.get(measurement.table, ""),
            attempts=attempts,
            earlier=self._earlier(frozenset(attempt.experiment for attempt in attempts)),
            as_of=self._as_of,
            has_scale=measurement.id in self._scaled or bool(derivation and (derivation.scale or derivation.transform)),
            literals=self._literals,
            stored=self._stored,
            set_up=self._set_up(found, attempts) if is_alone and result.verdict == "differs" else None,
            names=self._names,
        )
        return next((Refusal(code, reason) for code, guard in GUARDS if (reason := guard(case))), None)

    def _started_from(self, experiments: frozenset[str]) -> list[Attempt]:
        required = needed_by(self._plan, experiments) - experiments if self._plan else set()
        return [each for each in self._attempts.values() if each.experiment in required and each.status == "completed"]

    def _set_up(self, found: Sequence[Found], attempts: Sequence[Attempt]) -> SetUp | None:
        experiment = found[0].file.experiment if found else None
        if not (experiment and attempts and self._sources and self._code):
            return None
        if experiment.id not in self._set_ups:
            self._set_ups[experiment.id] = SetUp(experiment, self._sources.of(experiment), attempts[0], self._code)
        return self._set_ups[experiment.id]
