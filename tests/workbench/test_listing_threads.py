import threading
from types import SimpleNamespace
from unittest.mock import MagicMock

from citeark_host._workbench import threads


def test_a_thread_whose_answer_arrives_while_it_is_read_is_still_answering(monkeypatch):
    call, turn = MagicMock(), SimpleNamespace(question="What is recall?", answer=None, problem=None)
    questions = call.request.app.state.questions = {(call["study"], 1): threading.Event()}

    def read_as_the_answer_arrives():
        questions.clear()
        return [MagicMock(id=1, turns=[turn], costs=())]

    monkeypatch.setattr(threads, "Threads", lambda _: SimpleNamespace(list=read_as_the_answer_arrives))
    monkeypatch.setattr(threads, "_settings", lambda *_: None)
    assert [[each["answering"] for each in threads._list(call)["threads"]] for _ in range(2)] == [[True], [False]]
