"""Front-end tools, approvals and forms, in the real clients."""

import pytest

from ago_asgi import Limits, Timeouts
from ago_asgi.testing import FunctionCall, Pause, Tool
from tests.dialects.clients import SHOW_BASKET, AiSdk, only, posts_to
from tests.support.servers import wait_until
from tests.turns.support import NEVER_BEGAN, open_turns, results_of

CANCEL = FunctionCall("host__cancel_order", {"order_id": 7})
SHOW = FunctionCall("showBasket", {"open": True})
SCHEMA = {"type": "object", "properties": {"size": {"type": "string"}}}
REJECTED = {"result": {"approved": False, "reason": "user_rejected"}}


def asked(chat):
    assert chat.status == "waiting"
    return [(call.kind, call.about) for call in chat.calls]


@pytest.mark.parametrize("bare", [None, "before", "after"])
def test_front_end_tools_run_once_and_the_answer_goes_on(chat, fake, bare):
    fake.script("One moment. ", Pause(SHOW, FunctionCall("showBasket"), bare=bare), "There.")

    assert asked(chat.send()) == [("function", {"open": True}), ("function", {})]
    chat.answer({"lines": 2}, RuntimeError("No basket"))

    assert (chat.status, chat.texts) == ("done", ["One moment. ", "There."])
    assert results_of(fake) == [{"result": {"lines": 2}}, {"error": "No basket"}]
    for request in (fake.requests[0], fake.last_request):
        assert request.body["client_functions"][0] == {
            **SHOW_BASKET,
            "parameters": {**SHOW_BASKET["parameters"], "required": []},
        }


@only("ag-ui", "ai-7")
def test_the_answer_goes_on_when_ago_races_its_own_pause(chat, fake):
    fake.omits_resume, fake.early_continues = True, 1
    fake.script(SHOW, SHOW, "There.")

    assert (chat.send().answer(1).answer(2).status, chat.texts) == ("done", ["There."])


@only("ag-ui", "ai-7")
def test_a_tenant_that_cannot_pause_still_gets_the_result(chat, fake):
    fake.supports_pause = False
    fake.script(SHOW, "Opening it.")

    assert (chat.send().answer("ok").status, results_of(fake)) == ("done", [{"result": "ok"}])
    assert fake.requests_to("/continue") == []


def test_a_refused_result_is_a_failure_that_can_be_sent_again(chat, fake):
    fake.script(SHOW, "There.")
    chat.send()
    fake.reply_next(503, {"error": {"code": "down", "message": "Later."}})

    assert chat.answer("ok").status == "failed"
    assert (chat.retry().status, chat.texts) == ("done", ["There."])


@pytest.mark.parametrize(("pause", "answer"), [(SHOW, "ok"), (CANCEL, True)], ids=["tool", "approval"])
@pytest.mark.parametrize("whole", ["Before. Final", "Final"])
@only("ag-ui", "ai-7")
def test_a_rewrite_after_a_pause_keeps_the_earlier_text_once(chat, fake, pause, answer, whole):
    fake.script("Before. ", pause, "Draft", {"full_content": whole})

    assert "".join(chat.send().answer(answer).texts) == "Before. Final"


@pytest.mark.parametrize("whole", ["A. B. Final", "B. Final", "Final"])
@only("ag-ui", "ai-7")
def test_a_rewrite_after_both_kinds_of_pause_keeps_the_earlier_text_once(chat, fake, whole):
    fake.script("A. ", SHOW, "B. ", CANCEL, "Draft", {"full_content": whole})

    assert "".join(chat.send().answer("ok").answer(True).texts) == "A. B. Final"


def test_a_granted_approval_runs_the_server_function_once(chat, fake, cancelled):
    fake.script("Sure. ", CANCEL, "It is cancelled.")

    assert (asked(chat.send()), cancelled) == ([("approval", "Cancel order 7?")], [])
    chat.answer(True)

    assert (chat.status, chat.texts, chat.decisions) == ("done", ["Sure. ", "It is cancelled."], ["confirmed"])
    assert (cancelled, results_of(fake)) == ([(7, "alice")], [{"result": "Cancelled"}])
    assert chat.activities == [
        {"type": "status_message", "status": "done", "name": "cancel_order", "title": "Cancel order"}
    ]
    assert not any("host__" in stream["body"] for stream in chat.node.events("stream"))


def test_a_refused_approval_runs_nothing(chat, fake, cancelled):
    fake.script(CANCEL, "I left it.")

    chat.send().answer(False)

    assert (chat.status, chat.texts, chat.decisions) == ("done", ["I left it."], ["rejected"])
    assert (cancelled, results_of(fake), len(fake.requests_to("/messages"))) == ([], [REJECTED], 1)


def test_an_approval_that_comes_too_late_says_so(open_chat, fake, cancelled):
    chat = open_chat(timeouts=Timeouts(approval=0.3))
    fake.script(CANCEL, "Too late.")
    chat.send()
    wait_until(lambda: not open_turns(chat.visitor))

    assert (chat.answer(True).decisions, chat.texts, cancelled) == (["expired"], ["Too late."], [])


@only("ag-ui", "ai-7")
def test_an_approval_whose_turn_is_gone_fails_and_the_thread_goes_on(open_chat, fake, cancelled):
    chat = open_chat(timeouts=Timeouts(approval=0.3), limits=Limits(replay_bytes=0))
    fake.script(CANCEL)
    chat.send()
    wait_until(lambda: not open_turns(chat.visitor))

    assert "no longer open" in chat.answer(True).error
    assert (chat.send().status, cancelled) == ("done", [])


@pytest.mark.parametrize("pause", [SHOW, CANCEL, Tool("form", form_schema=SCHEMA)], ids=["tool", "approval", "form"])
@only("ag-ui", "ai-7")
def test_a_new_message_takes_the_place_of_an_answer(chat, fake, cancelled, pause):
    fake.script(pause)
    fake.script("Something else, then.")

    chat.send().send("Never mind")

    assert (chat.status, chat.texts, cancelled) == ("done", ["Something else, then."], [])
    wait_until(lambda: results_of(fake) == ([NEVER_BEGAN] if pause is CANCEL else []))
    wait_until(lambda: not open_turns(chat.visitor))


@only("ag-ui", "ai-7")
def test_approvals_and_tools_in_one_pause_are_all_answered_on_any_worker(
    open_client, start_workers, add_functions, visit, fake, cancelled
):
    first, second = (
        visit(address, "alice") for address in start_workers(add_functions, ai_sdk_functions=[SHOW_BASKET])
    )
    other = FunctionCall("host__cancel_order", {"order_id": 8})
    fake.script("A", Pause(SHOW, CANCEL, other), "B", CANCEL, "C")
    chat = open_client(first).send()

    assert asked(chat) == [("approval", "Cancel order 7?"), ("approval", "Cancel order 8?")]
    chat = chat.reopened(second).answer(False, True)
    assert asked(chat) == [("function", {"open": True})]
    chat = chat.answer("ok").reopened(first).answer(True)

    assert (chat.status, chat.texts, cancelled) == ("done", ["A", "B", "C"], [(8, "alice"), (7, "alice")])


@pytest.mark.parametrize(("pause", "answer"), [(SHOW, "ok"), (CANCEL, True)], ids=["tool", "approval"])
def test_a_reloaded_page_is_asked_only_for_what_still_waits(chat, fake, pause, answer):
    fake.script("A", CANCEL, "B", SHOW, "C", pause, "D")
    calls = chat.send().answer(True).answer("ok").calls

    reloaded = chat.start_resuming()()

    assert reloaded.calls == calls
    assert (reloaded.answer(answer).status, "".join(reloaded.texts)) == ("done", "ABCD")


def test_a_forms_values_are_submitted_once(chat, fake):
    fake.script("Which size?", Tool("form", form_schema=SCHEMA))

    assert asked(chat.send()) == [("form", SCHEMA)]
    assert (chat.answer({"size": "M"}).status, chat.texts) == ("done", ["Which size?"])
    chat.send()

    assert results_of(fake) == [{"size": "M"}]
    assert fake.requests_to("/continue") == []


def test_a_dismissed_form_sends_nothing(chat, fake):
    fake.script(Tool("form", form_schema=SCHEMA))

    assert (chat.send().answer(RuntimeError("Closed")).status, len(fake.requests)) == ("done", 1)


@only("ag-ui", "ai-7")
def test_the_answer_goes_on_after_a_form_if_ago_says_that_it_can(chat, fake):
    fake.script(Tool("form", form_schema=SCHEMA), {"status": "WAITING_CLIENT"}, raw=False)
    chat.send()
    fake.reply_next(200, {"resume": {"ready": True}})
    fake.reply_next(200, 'data: {"content": "Thanks.", "status": "DONE"}\n\n', {"content-type": "text/event-stream"})

    assert (chat.answer({"size": "M"}).status, chat.texts) == ("done", ["Thanks."])
    assert fake.last_request.path.endswith(f"/{chat.place['messageId']}/continue")


def test_a_form_beside_an_approval_is_answered_with_it(chat, fake, cancelled):
    fake.script(Tool("form", form_schema=SCHEMA), CANCEL, "Done.")

    assert asked(chat.send()) == [("form", SCHEMA), ("approval", "Cancel order 7?")]
    assert (chat.answer({"size": "M"}, True).status, chat.texts) == ("done", ["Done."])
    assert results_of(fake) == [{"size": "M"}, {"result": "Cancelled"}]


@pytest.mark.parametrize(("granted", "route"), [(True, "confirm"), (False, "reject")])
@only("ag-ui", "ai-7")
def test_a_confirmation_of_agos_own_goes_to_ago(chat, fake, granted, route):
    fake.script(Tool("confirmation_input", id="ask-1", message="Sure?"))

    assert asked(chat.send()) == [("approval", "Sure?")]
    assert (chat.answer(granted).status, chat.decisions) == ("done", [f"{route}ed"])
    assert fake.last_request.path == f"/api/tool-calls/ask-1/{route}/"


@only("ag-ui", "ai-7")
def test_authorize_sees_each_step_as_it_would_from_the_widget(open_chat, fake):
    actions = []
    chat = open_chat(authorize=lambda request, identity, action: actions.append(action) is None)
    fake.script(SHOW, CANCEL, "Done.")

    function = chat.send().calls[0].id
    approval = chat.answer("ok").calls[0].id
    message_id, conversation_id = chat.answer(True).place["messageId"], chat.place["conversationId"]
    chat.send()

    assert [
        (action.name, action.tool_call_id or action.message_id or action.conversation_id) for action in actions
    ] == [
        ("send", None),
        ("submit", function),
        ("continue", message_id),
        ("confirm", approval),
        ("replay", message_id),
        ("send", conversation_id),
    ]


@pytest.mark.parametrize(("pause", "answer", "refused"), [(SHOW, "ok", "continue"), (CANCEL, True, "replay")])
@only("ag-ui", "ai-7")
def test_nothing_is_done_unless_authorize_allows_every_step(open_chat, fake, cancelled, pause, answer, refused):
    chat = open_chat(authorize=lambda request, identity, action: action.name != refused)
    fake.script(pause)

    assert "forbidden" in chat.send().answer(answer).error
    assert (len(fake.requests), cancelled) == (1, [])


def bring_a_result(chat, result):
    """Send a message from a chat whose function has run, with no request in between."""
    id = chat.calls[0].id
    if isinstance(chat, AiSdk):
        chat.node.call("run", "addToolOutput", {"toolCallId": id, "output": result})
        return chat.send("Next")
    ran = {"id": "result", "role": "tool", "toolCallId": id, "content": result}
    return chat.start_run([ran, {"id": "next", "role": "user", "content": "Next"}])()


@only("ag-ui", "ai-7")
def test_a_result_that_comes_with_a_message_reaches_ago_first_even_after_an_outage(chat, fake):
    fake.script(SHOW)
    chat.send()
    fake.reply_next(503, {"error": {"code": "down", "message": "Later."}})

    assert (bring_a_result(chat, "ok").status, chat.retry().status) == ("failed", "done")
    assert posts_to(fake) == ["messages", "submit", "submit", "messages"]
    assert results_of(fake)[-1] == {"result": "ok"}


@only("ag-ui", "ai-7")
@pytest.mark.parametrize("refuser", ["ago", "limit"])
def test_a_result_that_is_refused_for_good_does_not_block_the_message(open_chat, fake, refuser):
    chat = open_chat(limits=Limits(json_bytes=10_000))
    fake.script(SHOW)
    chat.send()
    if refuser == "ago":
        fake.reply_next(404, {"error": {"code": "not_found", "message": "Gone."}})

    assert bring_a_result(chat, "ok" if refuser == "ago" else "long " * 3000).status == "done"
    assert fake.last_request.body["content"] == "Next"
