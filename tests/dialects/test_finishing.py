"""Through either dialect, a question takes one decision, and an action that was done is reported as done."""

from ago_asgi.testing import FunctionCall, Tool
from tests.dialects.clients import only


@only("ag-ui", "ai-7")
def test_one_of_agos_questions_takes_one_decision_whichever_way_it_comes(chat, fake):
    fake.script(Tool("confirmation_input", id="ask-1", message="Sure?"))
    chat.send()
    assert chat.visitor.post("/ago/api/tool-calls/ask-1/confirm/?once=ask-1").status_code == 200

    assert "already_sent" in chat.answer(False).error
    assert len(fake.requests_to("/confirm/") + fake.requests_to("/reject/")) == 1


@only("ag-ui", "ai-7")
def test_a_decision_through_a_dialect_is_the_only_one(chat, fake):
    fake.script(Tool("confirmation_input", id="ask-1", message="Sure?"))
    chat.send().answer(True)

    assert chat.visitor.post("/ago/api/tool-calls/ask-1/reject/?once=ask-1").status_code == 409


@only("ag-ui", "ai-7")
def test_a_result_that_ago_refuses_ends_the_answer_with_the_action_done(chat, fake, cancelled):
    fake.script(FunctionCall("host__cancel_order", {"order_id": 7}))
    fake.refuse_next(422, "No.", to="/submit")

    assert (chat.send().answer(True).error, cancelled) == ("action_done", [(7, "alice")])


@only("ag-ui", "ai-7")
def test_an_answer_whose_status_turns_to_error_after_the_action_does_not_say_to_try_again(chat, fake, cancelled):
    fake.script(FunctionCall("host__cancel_order", {"order_id": 7}), {"status": "ERROR"})

    assert (chat.send().answer(True).error, cancelled) == ("action_done", [(7, "alice")])
