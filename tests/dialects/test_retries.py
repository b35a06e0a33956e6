"""After a failure or a reload, nothing is lost, nothing reaches AGO twice, and no failure passes for a success."""

import pytest

from ago_asgi import Limits
from ago_asgi.testing import FunctionCall, Gate, Tool
from tests.dialects.clients import SHOW_BASKET, AgUi, AiSdk, only
from tests.support.servers import wait_until
from tests.turns.support import open_turns, results_of, stop

CANCEL = FunctionCall("host__cancel_order", {"order_id": 7})
SHOW = FunctionCall("showBasket")
SIZE = {"size": "M"}


@pytest.fixture
def refuse_once(fake):
    """Refuse the next request whose path has this ending."""
    return lambda ending, status=503: fake.refuse_next(status, "No.", to=f"/{ending}")


def sent(fake):
    return [request.body["content"] for request in fake.requests_to("/messages")]


def fill_in(chat, output):
    chat.node.call("run", "addToolOutput", {"toolCallId": chat.calls[0].id, "output": output})
    return chat


@only("ag-ui")
def test_a_message_whose_answer_was_stopped_before_any_text_can_be_retried(chat, fake):
    fake.script(Tool("status_message"), Gate())
    fake.script("Second try.")
    finish = chat.start_sending("Q")
    stop(chat.visitor, wait_until(lambda: open_turns(chat.visitor))[0]["message_id"])

    assert finish().status == "canceled"
    assert (chat.retry().status, chat.texts, sent(fake)) == ("done", ["Second try."], ["Q", "Q"])


@only("ag-ui")
def test_an_edit_under_the_same_id_is_sent_and_a_reload_is_not(open_chat, fake):
    chat = open_chat(limits=Limits(json_bytes=10_000))
    for _ in range(3):
        fake.script(Tool("mcp_ui_resource"))
    (message,) = chat.send("Paris", files=[("a.png", "image/png", bytes(60_000))]).messages

    for at, edit in enumerate(
        [{"text": "Rome"}, {"source": {**message["content"][1]["source"], "value": "B" * 80_000}}]
    ):
        message["content"][at].update(edit)
        chat = chat.reopened(messages=[message]).retry()

    assert (chat.retry().status, sent(fake)) == ("done", ["Paris", "Rome", "Rome"])


@only("ag-ui")
def test_running_again_after_an_answer_failed_past_a_tool_is_no_success(chat, fake):
    fake.script(SHOW, {"status": "ERROR"})

    assert (chat.send().answer("ok").retry().status, chat.error) == ("failed", "upstream_error")


@only("ag-ui")
def test_an_interrupt_that_the_handle_does_not_list_decides_nothing_and_is_asked_again(chat, fake, cancelled):
    fake.script("Sure.", CANCEL)
    chat.send().node.call("setState", {"basket": []})

    assert (chat.answer(True).status, len(fake.requests_to("/messages")), cancelled) == ("waiting", 1, [])
    assert (chat.answer(True).status, cancelled) == ("done", [(7, "alice")])


@only("ag-ui", "ai-7")
@pytest.mark.parametrize("pause", [SHOW, CANCEL], ids=["tool", "approval"])
def test_a_reload_on_any_worker_asks_for_nothing_that_was_answered(
    open_client, start_workers, add_functions, visit, fake, pause
):
    first, second = (visit(at, "alice") for at in start_workers(add_functions, ai_sdk_functions=[SHOW_BASKET]))
    asking = [Tool(kind) for kind in ("form", "form", "confirmation_input", "confirmation_input")]
    fake.script(asking, pause, "A", CANCEL, "B")
    chat = open_client(first).send().answer(SIZE, RuntimeError("Dismissed"), True, False, True)
    wait_until(lambda: [turn["message_id"] for turn in open_turns(second)] == [chat.place["messageId"]])

    assert chat.reopened(second).start_resuming()().calls == chat.calls
    assert len(chat.calls) == 1


@only("ag-ui")
def test_a_restore_does_not_ask_for_a_dismissed_form(chat, fake):
    fake.script("Which size?", Tool("form"))

    assert chat.send().answer(RuntimeError("Dismissed")).start_resuming()().status == "done"


def test_an_answer_goes_on_after_a_failed_continue_and_a_reload(chat, fake, refuse_once):
    fake.script("A", SHOW, "Draft", {"full_content": "AB"})
    refuse_once("continue")
    assert chat.send().answer("ok").status == "failed"
    refuse_once("continue")

    reloaded = chat.start_resuming()()

    assert (reloaded.status, reloaded.error, reloaded.texts) == ("failed", "cut_reply", ["A"])
    if isinstance(chat, AiSdk):
        assert reloaded.retry().status == "failed"
    assert (reloaded.retry().status, "".join(reloaded.texts), results_of(fake)) == ("done", "AB", [{"result": "ok"}])


@only("ai-7")
def test_a_retry_after_a_failed_continue_submits_nothing_again(chat, fake, refuse_once):
    fake.script(Tool("form"), SHOW, "Done.")
    refuse_once("continue")

    assert chat.send().answer(SIZE, "ok").status == "failed"
    assert (chat.retry().texts, results_of(fake)) == (["Done."], [SIZE, {"result": "ok"}])


@only("ai-7")
def test_a_retry_remembers_that_a_form_let_the_answer_go_on(chat, fake):
    fake.script(Tool("form"))
    chat.send()
    fake.reply_next(200, {"resume": {"ready": True}})
    fake.reply_next(503)
    fake.reply_next(200, 'data: {"content": "Thanks.", "status": "DONE"}\n\n', {"content-type": "text/event-stream"})

    assert (chat.answer(SIZE).retry().texts, results_of(fake)) == (["Thanks."], [SIZE])


@only("ai-7")
@pytest.mark.parametrize(("output", "status"), [(SIZE, "failed"), ("M", "failed"), (None, "done")])
def test_a_form_that_cannot_be_submitted_blocks_no_message(chat, fake, refuse_once, output, status):
    fake.script(Tool("form"))
    refuse_once("submit", 422)

    assert chat.send().answer(output).status == status
    assert (chat.send().status, results_of(fake)) == ("done", [SIZE] if output == SIZE else [])


@only("ai-7")
@pytest.mark.parametrize("again", [AiSdk.retry, AiSdk.regenerate, AiSdk.send])
def test_a_form_sent_with_a_message_outlives_a_passing_failure(chat, fake, refuse_once, again):
    fake.script(Tool("form"))
    refuse_once("submit")

    assert fill_in(chat.send(), SIZE).send("Thanks").status == "failed"
    assert (again(chat).status, results_of(fake)) == ("done", [SIZE, SIZE])


@only("ai-7")
def test_a_message_over_the_rate_limit_submits_and_stops_nothing(open_chat, fake):
    chat = open_chat(limits=Limits(messages="1/hour"))
    fake.script(Tool("form"), CANCEL)

    assert "rate_limited" in fill_in(chat.send(), SIZE).send().error
    assert (len(fake.requests), len(open_turns(chat.visitor))) == (1, 1)


def test_switching_threads_on_one_agent_keeps_each_conversation(node, alice, fake):
    first = AgUi(node, alice, id="first").send()

    AgUi(node, alice, id="second").send().reopened(id="first", messages=first.messages).send()

    assert fake.last_request.body["conversation_id"] == first.place["conversationId"]
