"""Asking a model about a passage, a message or a number."""

import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from citeark_cap.summary import shown_cost
from citeark_engine import InputError, StudyStoppedError
from citeark_engine.agents import Clients
from citeark_engine.models import Budget, Model, ModelSettings
from citeark_engine.threads import SourceKind, Thread, Threads
from citeark_host import saved_job
from citeark_host._workbench.calls import Body, Call, RefusalError, route
from citeark_host._workbench.config import Config
from citeark_host._workbench.markup import rendered
from citeark_host.sessions import hide_keys

_OPENING = 90


class Selection(Body):
    """The range counts characters. Without one, it is all of the source."""

    kind: SourceKind
    source: str
    start: int = 0
    end: int | None = None


class Question(Body):
    text: str


class Change(Body):
    title: str | None = None
    archived: bool | None = None
    stop: bool = False


def _settings(call: Call, role: str) -> dict[str, Any] | None:
    """The role's own profile, else the study's model, else the default one."""
    name, job = getattr(Config(call.owner.config).habits(), role), saved_job(call.work_dir)
    return call.owner.model(name) if name or not (job and job.model) else job.model


@contextmanager
def model_for(call: Call, role: str) -> Iterator[tuple[Model, Budget]]:
    settings, habits = _settings(call, role), Config(call.owner.config).habits()
    if settings is None:
        raise InputError("This needs a model. Add one in Settings.")
    with Clients() as clients:
        yield (
            clients.model(ModelSettings.from_dict(settings)),
            Budget(usd=habits.budget_usd, tokens=habits.budget_tokens),
        )


def _questions(call: Call) -> dict[tuple[str, int], threading.Event]:
    """Those that are being answered, by study and thread, each with what stops it."""
    found: dict[tuple[str, int], threading.Event] = call.request.app.state.questions
    return found


def _shown(call: Call, thread: Thread, asked_before: Container[tuple[str, int]] = ()) -> dict[str, Any]:
    citation, key = thread.citation, (call["study"], thread.id)
    return {
        "id": thread.id,
        "title": thread.title,
        "archived": thread.archived,
        "citation": {name: getattr(citation, name) for name in ("kind", "source", "before", "text", "after")},
        "turns": [
            {"question": turn.question, "answer": turn.answer and rendered(turn.answer), "problem": turn.problem}
            for turn in thread.turns
        ],
        "cost": shown_cost(thread.costs) if thread.costs else None,
        "answering": key in asked_before or key in _questions(call),
    }


def _list(call: Call) -> dict[str, Any]:
    # An answer may arrive just after its thread was read, which would then pass for one that was cut short.
    asked = set(_questions(call))
    threads = [_shown(call, thread, asked) for thread in Threads(call.work_dir).list()]
    return {"threads": threads, "has_model": _settings(call, "tutor") is not None}


def _sources(call: Call) -> dict[str, Any]:
    sources = Threads(call.work_dir).sources(cast(SourceKind, call["kind"]))
    chosen = next((each for each in sources if each.id == call["source"]), sources[0] if sources else None)
    return {
        "sources": [[each.id, " ".join(each.text[:_OPENING].split())] for each in sources],
        "source": chosen and chosen.id,
        "text": chosen and chosen.text,
    }


def _start(call: Call) -> dict[str, Any]:
    asked, threads = call.body(Selection), Threads(call.work_dir)
    source = next((each for each in threads.sources(asked.kind) if each.id == asked.source), None)
    if source is None:
        raise InputError("That passage is not in this study. Select it again.")
    return _shown(call, threads.start(source.cite(asked.start, len(source.text) if asked.end is None else asked.end)))


def _ask(call: Call) -> dict[str, Any]:
    """It goes on in its thread if the tab is closed. A question that got no answer is kept, with the reason."""
    threads, number, cancel = Threads(call.work_dir), call.whole_number("thread") or 0, threading.Event()
    question = hide_keys(call.body(Question).text)
    if _questions(call).setdefault((call["study"], number), cancel) is not cancel:
        raise RefusalError("This thread is still answering a question. Wait for it to end.", 409)
    try:
        with model_for(call, "tutor") as (model, budget), suppress(StudyStoppedError):
            threads.ask(number, question, model=model, budget=budget, cancel=cancel)
    finally:
        del _questions(call)[call["study"], number]
    return _shown(call, threads.get(number))


def _change(call: Call) -> dict[str, Any]:
    asked, threads, number = call.body(Change), Threads(call.work_dir), call.whole_number("thread") or 0
    if asked.stop and (cancel := _questions(call).get((call["study"], number))):
        cancel.set()
    if asked.title is not None:
        threads.rename(number, asked.title)
    if asked.archived is not None:
        (threads.archive if asked.archived else threads.restore)(number)
    return _shown(call, threads.get(number))


ROUTES = [
    route("GET", "/api/studies/{study}/sources/{kind}", _sources),
    route("GET", "/api/studies/{study}/threads", _list),
    route("POST", "/api/studies/{study}/threads", _start),
    route("POST", "/api/studies/{study}/threads/{thread}", _ask),
    route("PATCH", "/api/studies/{study}/threads/{thread}", _change),
]
