"""A server function's forms look like AGO's, and live like approvals."""

from typing import Annotated

import pytest

from ago_asgi import Ask, Timeouts
from ago_asgi.testing import FunctionCall
from tests.support.servers import wait_until
from tests.turns.support import NEVER_BEGAN, open_turns, results_of

from .clients import AiSdk, only

BOOK = "One. ", FunctionCall("host__book"), "Two."


@pytest.fixture
def booked():
    return []


@pytest.fixture
def add_functions(booked):
    def add(ago):
        @ago.function(confirm="Book row {row}?")
        async def book(row: Annotated[int, Ask("Which row?")], note: Annotated[str, Ask("Anything else?")] = "none"):
            booked.append((row, note))
            return "Booked"

        return ago

    return add


def test_each_answer_resumes_the_stream_and_a_wrong_one_can_be_given_again(chat, fake, booked):
    fake.script(*BOOK)

    (form,) = chat.send().calls
    assert (form.kind, form.about["properties"]) == ("form", {"row": {"type": "integer"}})
    assert "invalid_answer" in chat.answer({"row": "front"}).error
    if isinstance(chat, AiSdk):
        # The part already has an output, so it is no longer among the calls.
        chat.node.call("run", "addToolOutput", {"toolCallId": form.id, "output": {"row": 4}})
        chat.retry()
    else:
        chat.answer({"row": 4})
    assert [call.kind for call in chat.calls] == ["form"]
    assert [call.about for call in chat.answer({}).calls] == ["Book row 4?"]
    chat.answer(True)

    assert (chat.status, chat.texts, booked) == ("done", ["One. ", "Two."], [(4, "none")])
    assert results_of(fake) == [{"result": "Booked"}]


def test_dismissing_rejects(chat, fake, booked):
    fake.script(*BOOK)

    chat.send().answer(Exception("Closed"))

    assert (chat.status, chat.texts, booked) == ("done", ["One. ", "Two."], [])
    assert results_of(fake) == [{"result": {"approved": False, "reason": "user_rejected"}}]


@only("ag-ui", "ai-7")
def test_a_reload_asks_again_only_what_is_open_and_a_new_message_withdraws_it(chat, fake, booked):
    fake.script(*BOOK)
    fake.script("Fine.")
    still_open = chat.send().answer({"row": 4}).calls

    reloaded = chat.start_resuming()()

    assert reloaded.calls == still_open
    assert (reloaded.send("Never mind").texts[-1], booked) == ("Fine.", [])
    wait_until(lambda: results_of(fake) == [NEVER_BEGAN])


@only("ai-7")
def test_an_answer_that_comes_too_late_says_so(open_chat, fake, booked):
    chat = open_chat(timeouts=Timeouts(approval=0.3))
    fake.script(*BOOK)
    chat.send()
    wait_until(lambda: not open_turns(chat.visitor))

    (part,) = chat.answer({"row": 4}).parts("tool-ago_form")

    assert (part["state"], "too late" in part["errorText"], booked) == ("output-error", True, [])
