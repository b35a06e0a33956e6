"""Each scenario runs in `@ag-ui/client` and in `ai` 6 and 7. Every AG-UI stream also goes through the validator."""

import hashlib

import pytest

from ago_asgi import Display, Timeouts
from ago_asgi.testing import Cut, End, FunctionCall, Gate, Tool
from tests.dialects.clients import only
from tests.dialects.wire import AI_SDK
from tests.support.servers import wait_until
from tests.turns.support import open_turns, stop

CANCEL = FunctionCall("host__cancel_order", {"order_id": 7})


def test_a_second_message_continues_the_conversation_and_carries_only_itself(chat, fake):
    fake.script("Hello ", "Alice.")
    fake.script("Still here.")

    conversation_id = chat.send("Hi").place["conversationId"]
    chat.reopened().send("Are you there?")

    first, second = fake.requests
    assert "conversation_id" not in first.body
    assert (second.body["content"], second.body["conversation_id"]) == ("Are you there?", conversation_id)
    assert set(second.body) == {"content", "conversation_id", "client_functions", "client_functions_mode"}
    assert second.headers["authorization"] == "Bearer secret-token-of-alice"


def test_text_reaches_the_client_while_ago_is_still_answering(chat, fake):
    fake.script("One ", gate := Gate(), "two.")

    finish = chat.start_sending()
    chat.wait_for_text("One ")
    gate.open()

    assert (finish().status, chat.texts) == ("done", ["One two."])


def test_only_the_new_messages_files_are_uploaded(chat, fake):
    picture = bytes(range(256)) * 9

    chat.send("Look", files=[("née.png", "image/png", picture)]).send("And now?")

    first, second = fake.requests
    assert first.files == [("née.png", "image/png", len(picture), hashlib.sha256(picture).hexdigest())]
    assert (first.body["content"], second.files) == ("Look", [])


def test_activity_and_reasoning_follow_the_display_policy(open_chat, fake):
    chat = open_chat(display=Display(reasoning="full", tools={"crm": "name", "spy": "hidden"}))
    thought = [Tool("reasoning", id="r", message=text) for text in ("Let me", "Let me look")]
    stock = [
        Tool("status_message", id="s", tool_name="stock", status=status, message="Hm") for status in ("running", "done")
    ]
    others = [Tool("status_message", tool_name=name, message="Private") for name in ("crm", "spy")]
    fake.script(thought, "Looking. ", stock[0], "Found ", stock[1], "two.", others)

    chat.send()

    assert (chat.thoughts, chat.texts) == (["Let me look"], ["Looking. ", "Found two."])
    assert chat.activities == [
        {"type": "status_message", "status": "done", "name": "stock", "message": "Hm"},
        {"type": "status_message", "status": "done", "name": "crm"},
    ]


@only("ag-ui", "ai-7")
def test_reasoning_is_hidden_by_default(chat, fake):
    fake.script(Tool("reasoning", message="Private"), "Hello")

    assert (chat.send().thoughts, chat.texts) == ([], ["Hello"])


@pytest.mark.parametrize(
    ("whole", "text"), [("A draft", "A draft!"), ("A draft, longer", "A draft, longer!"), ("Better", "Better!")]
)
def test_a_rewritten_answer_ends_with_the_new_text_and_leaves_the_rest(chat, fake, whole, text):
    fake.script("Earlier.")
    fake.script(Tool("status_message"), "A ", "draft", {"full_content": whole}, "!")

    chat.send().send()

    assert (chat.status, chat.texts, len(chat.activities)) == ("done", ["Earlier.", text], 1)
    assert [message["role"] for message in chat.messages].count("user") == 2


def test_a_character_split_between_frames_and_a_nan_arrive_readable(open_chat, fake):
    chat = open_chat(display=Display(default="full"))
    fake.script("\ud83d", "\ude00\u2028", Tool("status_message", data={"ratio": float("nan")}))

    assert (chat.send().texts, chat.activities[0]["data"]) == (["😀\u2028"], {"ratio": None})


ERROR_FRAME = b'event: error\ndata: {"error": {"code": "agent_crashed", "message": "It broke."}}\n\n'


@pytest.mark.parametrize(
    ("ending", "code"),
    [
        ({"status": "ERROR"}, "upstream_error"),
        (ERROR_FRAME, "agent_crashed"),
        (Cut(), "upstream_error"),
        (End(), "cut_reply"),
    ],
    ids=["status", "frame", "cut", "no-final-status"],
)
def test_an_answer_that_breaks_off_is_a_failure_and_the_thread_goes_on(chat, fake, ending, code):
    fake.script("Half an", gate := Gate(), ending)
    finish = chat.start_sending()
    chat.wait_for_text("Half an")
    gate.open()

    assert (finish().status, chat.error, chat.texts) == ("failed", code, ["Half an"])
    conversation_id = chat.place["conversationId"]
    assert (chat.send().status, chat.place["conversationId"]) == ("done", conversation_id)


@pytest.mark.parametrize("way", ["no frame", "no text", "no stream"])
def test_an_empty_reply_is_a_failure(chat, fake, way):
    if way == "no stream":
        fake.reply_next(200)
    else:
        fake.script(raw=way == "no frame")

    assert (chat.send().status, chat.error) == ("failed", "empty_reply")


def test_a_refusal_by_ago_is_a_failure(chat, fake):
    fake.reply_next(429, {"error": {"code": "too_busy", "message": "Later."}})

    assert chat.send().status == "failed"
    assert "too_busy" in chat.error


def test_an_abort_stops_ago(open_chat, fake):
    chat = open_chat(timeouts=Timeouts(abandoned=0.01))
    fake.script("One ", Gate())
    finish = chat.start_sending()
    chat.wait_for_text("One ")

    chat.abort()

    assert finish().status == "aborted"
    (request,) = wait_until(lambda: fake.requests_to("/stop"))
    assert request.path.split("/")[-2] == chat.place["messageId"]
    assert open_turns(chat.visitor) == []


@only("ag-ui", "ai-7")
def test_the_next_message_stops_an_aborted_answer_at_once(chat, fake):
    fake.script("One ", Gate())
    finish = chat.start_sending()
    chat.wait_for_text("One ")
    chat.abort()

    assert finish().send().status == "done"
    assert [request.path.rpartition("/")[2] for request in fake.requests] == ["messages", "stop", "messages"]


@only("ag-ui", "ai-7")
def test_an_answer_that_is_read_or_waits_for_approval_is_not_abandoned(open_chat, fake, cancelled):
    chat = open_chat(timeouts=Timeouts(abandoned=0.01))
    fake.script(CANCEL, "Done.")
    fake.script("Read", gate := Gate())
    fake.script("Left", Gate())
    chat.send()
    body = AI_SDK.body(AI_SDK.message("user", "Hi"))
    with chat.visitor.stream("POST", AI_SDK.path, json={**body, "id": "read"}) as read:
        gate.wait_until_reached()
        # The timer that stops this one has looked at the other two as well.
        with chat.visitor.stream("POST", AI_SDK.path, json={**body, "id": "left"}):
            wait_until(lambda: len(open_turns(chat.visitor)) == 3)
        wait_until(lambda: fake.requests_to("/stop"))
        assert len(open_turns(chat.visitor)) == 2
        gate.open()
        assert b'"finishReason":"stop"' in read.read()

    assert (chat.answer(True).status, cancelled, len(fake.requests_to("/stop"))) == ("done", [(7, "alice")], 1)


def test_a_stop_from_elsewhere_ends_as_canceled(chat, fake):
    fake.script("One ", Gate())
    finish = chat.start_sending()
    chat.wait_for_text("One ")

    stop(chat.visitor, open_turns(chat.visitor)[0]["message_id"])

    assert (finish().status, chat.texts) == ("canceled", ["One "])


def test_a_reloaded_page_takes_up_the_running_answer(chat, fake):
    fake.script("Earlier.")
    fake.script("One ", gate := Gate(), "two.")
    finish = chat.send().start_sending()
    chat.wait_for_text("One ")
    chat.abort()

    finish = finish().start_resuming()
    chat.wait_for_text("One ")
    gate.open()

    resumed = finish()
    assert (resumed.status, resumed.texts) == ("done", ["Earlier.", "One two."])
    assert len(fake.requests_to("/messages")) == 2


@only("ag-ui", "ai-7")
def test_a_takeover_by_a_person_is_no_empty_reply(chat, fake):
    fake.take_over(chat.send().place["conversationId"], "Sam")

    assert chat.send().status == "done"
    assert '"agent_name":"Sam"' in chat.node.events("stream")[-1]["body"]


@only("ag-ui", "ai-7")
def test_another_visitor_cannot_use_a_saved_chat(chat, fake, visit):
    fake.checks_ownership = False
    chat.send()

    stolen = chat.reopened(visit(chat.visitor.base_url, "bob")).send()

    assert (stolen.status, len(fake.requests)) == ("failed", 1)
    assert "forbidden" in stolen.error
    assert "without state.ago" in stolen.error


def test_a_guest_keeps_a_conversation_and_answers_its_calls(open_client, start_shop, visit, fake):
    guest = visit(start_shop(allow_anonymous=True))
    fake.script(FunctionCall("showBasket"), "There.")
    assert "X-User-Anon-Id" in open_client(guest).send().error

    chat = open_client(guest, headers={"X-User-Anon-Id": "guest-of-a-real-client"}).send().answer("ok").send()

    assert (chat.status, chat.texts[0]) == ("done", "There.")
    assert fake.last_request.body["conversation_id"] == chat.messages[-1]["metadata"]["ago"]["conversationId"]


@pytest.mark.parametrize(
    ("open_client", "refused"),
    [("ag-ui", "read_conversation"), ("ag-ui", "replay"), ("ai-7", "replay")],
    indirect=["open_client"],
)
def test_authorize_can_refuse_a_reloaded_page(open_chat, fake, refused):
    chat = open_chat(authorize=lambda request, identity, action: action.name != refused)
    fake.script("Private", CANCEL)

    assert "forbidden" in chat.send().start_resuming()().error
    assert chat.node.events("stream") == []


@only("ag-ui", "ai-7")
def test_a_handle_from_another_thread_starts_a_conversation(chat, fake):
    chat.send().reopened(id="thread-2").send()

    assert "conversation_id" not in fake.last_request.body


@only("ag-ui", "ai-7")
def test_the_front_end_may_pick_only_a_listed_agent(open_chat, fake):
    chat = open_chat(agents={"sales": "ag-17"})

    assert chat.send(agent=" Sales ").status == "done"
    assert "agent_not_allowed" in chat.send(agent="admin").error
    assert [request.body["agent_id"] for request in fake.requests] == ["ag-17"]


@only("ag-ui", "ai-7")
def test_a_fault_of_our_own_still_ends_the_stream_as_a_failure(chat, fake, monkeypatch, caplog):
    monkeypatch.setattr("ago_asgi.dialects.translator.activity_of", lambda call: 1 / 0)
    fake.script("Half", Tool("status_message"))

    assert (chat.send().status, chat.texts) == ("failed", ["Half"])
    assert "ZeroDivisionError" in caplog.text
