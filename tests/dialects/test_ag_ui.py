"""What only AG-UI has: capabilities, state, custom events and restoring a thread."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from ag_ui.core import AgentCapabilities

from ago_asgi import Display, Limits
from ago_asgi.testing import FunctionCall, Tool
from tests.dialects.clients import AgUi, events_in
from tests.dialects.samples import EXTRAS
from tests.dialects.wire import AG_UI
from tests.support.visitor import error_of


@pytest.fixture
def open_client(node):
    return lambda visitor: AgUi(node, visitor)


def spoken(chat):
    return [(message["role"], message.get("content")) for message in chat.messages if message["role"] != "activity"]


@pytest.mark.parametrize(("mode", "shown"), [("hidden", False), ("full", True)])
def test_capabilities_say_what_this_site_shows(start_shop, visit, mode, shown):
    response = visit(start_shop(display=Display(reasoning=mode)), "alice").get("/ago/ag-ui")

    capabilities = AgentCapabilities.model_validate(response.json())
    assert (capabilities.reasoning.supported, capabilities.human_in_the_loop.interrupts) == (shown, True)
    assert "null" not in response.text


def test_without_the_extra_the_route_names_what_to_install(alice, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "ag_ui", None)

    for response in (alice.get("/ago/ag-ui"), alice.post("/ago/ag-ui", json={})):
        assert error_of(response) == (404, "not_found")
        assert "ago-asgi[ag-ui]" in response.json()["error"]["message"]
    assert "ago-asgi[ag-ui]" in caplog.text


def test_sources_files_and_the_rest_arrive_as_activities_and_custom_events(open_chat, fake):
    chat = open_chat(display=Display(default="full"))
    fake.script("See these.", EXTRAS)

    chat.send("Helmets")

    sources = [{"id": "d1", "title": "Sizes", "url": "https://shop.example/sizes"}, {"id": "d2", "title": "Care"}]
    assert [message["content"] for message in chat.having(role="activity")] == [
        {"sources": sources},
        {"files": [{"name": "a.pdf", "url": "https://files.example/a", "mimeType": "application/pdf"}]},
    ]
    assert (chat.custom("ago.follow_ups"), chat.custom("ago.title")) == ([["More?"]], ["Helmets"])
    assert [resource["data"] for resource in chat.custom("ago.ui_resource")] == [{"uri": "ui://map"}]


def test_the_validators_command_reports_nothing_on_the_raw_stream(chat, fake):
    fake.script("Draft", {"full_content": "Final"}, EXTRAS, FunctionCall("showBasket"))
    body = chat.send().node.events("stream")[0]["body"]

    command = [Path(sys.executable).with_name("ag-ui-validate"), "-", "--json", "--max-warnings", "0"]
    result = subprocess.run(command, input=body, capture_output=True, text=True, check=True)

    assert json.loads(result.stdout)["diagnostics"] == []


def test_the_apps_own_state_is_kept(node, alice):
    chat = AgUi(node, alice, state={"basket": [1, None]}).send()

    assert chat.seen["state"] == {"basket": [1, None], "ago": chat.place}


@pytest.mark.parametrize("state", [{"basket": []}, ["no", "object"]])
def test_a_thread_outlives_an_app_that_replaces_its_state(chat, fake, state):
    fake.script(FunctionCall("showBasket"), "There.")
    conversation_id = chat.send().place["conversationId"]

    for step in (lambda: chat.answer("ok"), chat.send):
        chat.node.call("setState", state)
        assert step().status == "done"

    assert (chat.texts[0], fake.last_request.body["conversation_id"]) == ("There.", conversation_id)


def test_a_rewrite_in_a_chat_too_large_to_send_back_loses_no_message(open_chat, fake):
    chat = open_chat(limits=Limits(json_bytes=10_000))
    fake.script("Draft", {"full_content": "Final"})

    chat.send("Look", files=[("a.png", "image/png", bytes(100_000))])

    assert [message.get("activityType", message["role"]) for message in chat.messages] == [
        "user",
        "ago.rewritten",
        "ago.rewritten",
        "assistant",
    ]
    assert (chat.texts, len(chat.messages[0]["content"][1]["source"]["value"])) == (["Final"], 133_336)


def test_a_run_with_nothing_new_restores_the_thread_from_history(chat, fake):
    fake.script(Tool("reasoning", message="Private"), FunctionCall("showBasket"), "There.", EXTRAS)
    fake.script(FunctionCall("host__cancel_order", {"order_id": 7}), "Half", {"status": "ERROR"})
    chat.send("Basket").answer({"lines": 2}).send("Cancel").answer(True)
    conversation_id = chat.place["conversationId"]
    chat.visitor.ask("Unseen", conversation_id=conversation_id, hidden=True)
    fake.staff_says(conversation_id, "Sam here.")

    restored = chat.reopened(messages=[]).start_run()()

    assert spoken(restored) == [
        ("user", "Basket"),
        ("assistant", None),
        ("tool", '{"lines":2}'),
        ("assistant", "There."),
        ("user", "Cancel"),
        ("assistant", "Half"),
        ("assistant", "This is a stand-in, not AGO. You said: Unseen"),
        ("assistant", "Sam here."),
    ]
    assert restored.having(role="assistant")[0]["toolCalls"][0]["function"] == {"name": "showBasket", "arguments": "{}"}
    assert restored.having(content="Half")[0]["metadata"] == {"ago": {"status": "failed"}}
    assert [message["activityType"] for message in restored.having(role="activity")] == [
        "ago.sources",
        "ago.files",
        "ago.activity",
    ]
    assert (restored.status, len(restored.custom("ago.ui_resource"))) == ("done", 1)
    assert "host__" not in restored.node.events("stream")[0]["body"]
    restored.node.call("setState", {})
    assert restored.send().place["conversationId"] == conversation_id


def test_a_run_with_nothing_new_on_an_unknown_thread_changes_nothing(node, alice, fake):
    greeting = {"id": "hi", "role": "assistant", "content": "Welcome"}

    chat = AgUi(node, alice, messages=[greeting]).start_run()()

    assert (chat.status, chat.messages, fake.requests) == ("done", [greeting], [])


def test_a_message_that_a_person_has_yet_to_answer_is_not_sent_twice(chat, fake):
    fake.take_over(chat.send().place["conversationId"], "Sam")

    chat.send("Anyone?").retry().retry()

    assert (spoken(chat)[-1], len(fake.requests_to("/messages"))) == (("user", "Anyone?"), 2)


@pytest.mark.parametrize("first", ["An answer to regenerate", {"status": "ERROR"}], ids=["regenerate", "retry"])
def test_running_again_from_the_users_message_asks_again(chat, fake, first):
    fake.script(first)
    fake.script("Better.")
    chat.send()

    assert chat.reopened(messages=chat.messages[:1]).retry().texts == ["Better."]


def test_an_approval_is_withdrawn_by_a_message_that_comes_with_it(chat, fake, cancelled):
    fake.script(FunctionCall("host__cancel_order", {"order_id": 7}))
    resume = [{"interruptId": chat.send().calls[0].id, "status": "resolved", "payload": True}]

    chat.start_run([{"id": "next", "role": "user", "content": "Wait"}], resume=resume)()

    assert (chat.status, cancelled) == ("done", [])


def test_a_run_names_its_protocol_and_goes_on_past_an_unknown_interrupt(alice):
    resume = [{"interruptId": "unknown", "status": "resolved", "payload": True}]

    events = events_in(alice.post(AG_UI.path, json=AG_UI.body(AG_UI.message("user", "Hi"), resume=resume)).text)

    assert (events[0]["protocolVersion"], events[-1]["outcome"]) == ("1.0", {"type": "success"})
