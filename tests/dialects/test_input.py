"""Malformed requests, inline files, and the bounds on a chat that is sent whole."""

import hashlib
import json
import random
import tracemalloc
from base64 import b64encode, encodebytes

import pytest
from pydantic import ValidationError

from ago_asgi import Limits
from ago_asgi.dialects.ag_ui.shape import RunInput
from ago_asgi.testing import FunctionCall, Tool
from tests.dialects.clients import events_in
from tests.dialects.wire import AG_UI, AI_SDK, data_url
from tests.support.visitor import error_of

SMALL = Limits(json_bytes=10_000, upload_bytes=600_000)
USER = {"id": "u", "role": "user"}
MALFORMED = {
    AG_UI: [
        ({"threadId": None}, "threadId"),
        ({"threadId": ""}, "threadId"),
        ({"runId": "r" * 513}, "runId"),
        ({"messages": "Hello"}, "messages"),
        ({"messages": [7]}, "messages.0"),
        ({"messages": [{"id": "u", "role": "king", "content": "Hi"}]}, "messages.0"),
        ({"messages": [USER]}, "messages.0.content"),
        ({"messages": [{**USER, "content": 7}]}, "messages.0.content"),
        ({"messages": [{**USER, "content": " "}]}, "messages.0.content"),
        ({"messages": [{**USER, "content": [{"type": "text"}]}]}, "messages.0.content.0.text"),
        ({"messages": [{**USER, "content": [AG_UI.file("data:;base64,a*cd")]}]}, "messages.0.content.0.source"),
        ({"tools": [{"description": "No name"}]}, "tools.0.name"),
        ({"context": [{"description": "Page", "value": {}}]}, "context.0.value"),
        ({"resume": [{"interruptId": "i", "status": "maybe"}]}, "resume.0.status"),
        ({"tools": [{"name": "a", "description": "A", "parameters": {"properties": 7}}]}, "tools.0.parameters"),
        ({"tools": [{"name": "a", "description": "A", "parameters": "text"}]}, "tools.0.parameters"),
        ({"forwardedProps": {"a2uiAction": "click"}}, "forwardedProps.a2uiAction.userAction"),
        ({"forwardedProps": {"agent": 7}}, "forwardedProps.agent"),
    ],
    AI_SDK: [
        ({"id": 7}, "id"),
        ({"trigger": "guess"}, "trigger"),
        ({"messages": []}, "messages"),
        ({"messages": [7]}, "messages.0"),
        ({"messages": [{"role": "king", "parts": []}]}, "messages.0.role"),
        ({"messages": [{**USER, "content": "As in version 4"}]}, "messages.0.parts"),
        ({"messages": [{**USER, "parts": []}]}, "messages.0.parts"),
        ({"messages": [{**USER, "parts": [{}]}]}, "messages.0.parts.0.type"),
        ({"messages": [{**USER, "parts": [{"type": "text", "text": 7}]}]}, "messages.0.parts.0.text"),
        ({"messages": [{**USER, "parts": [AI_SDK.file("data:;base64,abcde")]}]}, "messages.0.parts.0.url"),
        ({"messages": [AI_SDK.message("assistant", "Hi")]}, "messages"),
        ({"agent": ["sales"]}, "agent"),
        ({"context": "page"}, "context"),
        ({"tools": ["zoom"]}, "tools"),
        ({"tools": {"zoom": 7}}, "tools.zoom"),
        ({"tools": {"zoom": {"parameters": [1]}}}, "tools.zoom.parameters"),
    ],
}


def refusal(response):
    return response.status_code, response.json()["error"]["message"]


def test_malformed_input_gets_a_400_that_names_the_field(wire, alice, fake):
    for fields, path in MALFORMED[wire]:
        status, message = refusal(alice.post(wire.path, json={**wire.body(wire.message("user", "Hi")), **fields}))

        assert (status, message.partition(" is not valid")[0]) == (400, f"The field '{path}'")
    assert fake.requests == []


def test_no_list_is_checked_past_its_first_error():
    def errors(length):
        bad = [0] * length
        inner = [{**USER, "role": role, "content": bad, "toolCalls": bad} for role in ("user", "assistant", "tool")]
        for fields in (dict.fromkeys(("messages", "tools", "context", "resume"), bad), *map(AG_UI.body, inner)):
            with pytest.raises(ValidationError) as raised:
                RunInput.model_validate(fields)
            yield raised.value.error_count()

    assert list(errors(100)) == list(errors(1))


def test_a_body_that_is_no_json_object_is_refused(wire, alice):
    for content, media_type in ((b"", "json"), (b"{", "json"), (b"[]", "json"), (b"\xff", "json"), (b"{}", "xml")):
        response = alice.post(wire.path, content=content, headers={"Content-Type": f"application/{media_type}"})

        assert error_of(response) == (400, "invalid_request")


@pytest.mark.parametrize(
    ("step", "payload", "part"),
    [
        (
            FunctionCall("host__cancel_order", {"order_id": 7}),
            "yes",
            {"state": "approval-responded", "approval": {"approved": "yes"}},
        ),
        (Tool("form"), "M", {"state": "output-available", "output": "M"}),
    ],
    ids=["approval", "form"],
)
def test_an_answer_of_the_wrong_type_is_named_and_does_nothing(wire, post, fake, cancelled, step, payload, part):
    fake.script(step)
    asking = post(wire.message("user", "Hi"))
    events, handle = events_in(asking.text), wire.handle_in(asking)

    if wire is AG_UI:
        id = events[-1]["outcome"]["interrupts"][0]["id"]
        answered = post(handle=handle, resume=[{"interruptId": id, "status": "resolved", "payload": payload}])
    else:
        id = next(event["toolCallId"] for event in events if "toolCallId" in event)
        answered = post({"role": "assistant", "parts": [{"type": "tool-x", "toolCallId": id, **part}]}, handle=handle)

    assert (answered.status_code, len(fake.requests), cancelled) == (400, 1, [])
    assert ("resume.0.payload" if wire is AG_UI else "messages.0.parts.0.") in refusal(answered)[1]


@pytest.mark.parametrize("wire", [AG_UI])
@pytest.mark.parametrize("source", ["url", "file"])
def test_ag_ui_leaves_out_a_file_given_by_address_and_tells_the_agent(post, fake, source):
    picture = {"type": "image", "source": {"type": source, "value": f"{fake.base_url}/picture.png"}}

    assert post(AG_UI.message("user", "Look", picture)).status_code == 200

    (sent,) = fake.requests
    assert sent.body["content"].startswith("Look\n\n[An attached image was left out")
    assert "picture.png" not in sent.body["content"]


@pytest.mark.parametrize("wire", [AI_SDK])
def test_the_ai_sdk_refuses_a_file_given_by_address(wire, post, fake):
    status, message = refusal(post(wire.message("user", "Look", wire.file(f"{fake.base_url}/picture.png"))))

    assert (status, fake.requests) == (400, [])
    assert "inline" in message


def test_a_data_url_works_however_it_is_written(wire, post, fake):
    content = b"Hello, world?" * 10
    spellings = [
        data_url(content, "text/plain"),
        data_url(content, "text/plain").rstrip("="),
        f" DATA:Text/Plain;BASE64,{encodebytes(content).decode()}",
        "data:text/plain," + "Hello,%20world%3F" * 10,
    ]

    post(wire.message("user", "", *map(wire.file, spellings)))

    assert fake.last_request.files == [("file.txt", "text/plain", 130, hashlib.sha256(content).hexdigest())] * 4


def test_a_large_file_and_text_that_looks_like_one_arrive_intact(wire, start_shop, visit, fake):
    alice, noise = visit(start_shop(limits=SMALL), "alice"), random.Random(1).randbytes
    old, new = noise(200_001), noise(390_002)
    text = "".join(f"{before}{b64encode(noise(900)).decode()}" for before in ("\n", "é", "😀", '"'))
    messages = [wire.message("user", text, wire.file(data_url(content))) for content in (old, new)]
    body = json.dumps(wire.body(*messages)).encode()

    pieces = (body[at : at + 7001] for at in range(0, len(body), 7001))
    alice.post(wire.path, content=pieces, headers={"Content-Type": "application/json"}).raise_for_status()

    assert fake.last_request.body["content"] == text
    assert fake.last_request.files == [("file.png", "image/png", len(new), hashlib.sha256(new).hexdigest())]


def test_old_files_are_not_held_in_memory(wire, start_shop, visit):
    alice = visit(start_shop(limits=Limits(json_bytes=10_000)), "alice")
    body = wire.body(wire.message("user", "Old", wire.file("data:;base64,HERE")), wire.message("user", "New"))
    alice.post(wire.path, json=body)
    before, after = json.dumps(body).encode().split(b"HERE")
    pieces = [before, *[b"A" * 100_000] * 300, after]

    tracemalloc.start()
    try:
        response = alice.post(wire.path, content=iter(pieces), headers={"Content-Type": "application/json"})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert response.status_code == 200
    assert peak < sum(map(len, pieces)) / 4


def test_each_bound_refuses_with_its_name(wire, post, start_shop, visit, fake):
    alice, new = visit(start_shop(limits=SMALL), "alice"), wire.message("user", "New")
    too_much = {
        "What is new in the request is over the limit of 10,000": [wire.message("user", "word " * 2001)],
        "The text of the chat is over the limit of 40,000": [wire.message("user", "word " * 8001), new],
        "The text of the chat is over": [wire.message("user", "A" * 100_000)],
        "The upload is over the limit of 600,000": [wire.message("user", "", wire.file(data_url(bytes(600_001))))],
        "The request is over the limit of 840,000": [
            wire.message("user", "", wire.file(data_url(bytes(630_001)))),
            new,
        ],
        "at most 100 files": [wire.message("user", "", *[wire.file("data:,x")] * 101)],
    }

    for reason, messages in too_much.items():
        status, message = refusal(post(*messages, visitor=alice))
        assert (status, reason in message) == (413, True), message
    assert refusal(post(new, padding=[0] * 200_000)) == (413, "The body holds more than 200,000 values.")
    assert fake.requests == []
    assert post(wire.message("user", "", wire.file(data_url(bytes(600_000)))), visitor=alice).status_code == 200


def test_lifted_limits_leave_no_bound(wire, post, start_shop, visit, fake):
    alice = visit(start_shop(limits=Limits(json_bytes=None, upload_bytes=None)), "alice")

    post(
        wire.message("user", "word " * 1_000_000), wire.message("user", "", wire.file("data:,x")), visitor=alice
    ).raise_for_status()

    assert len(fake.last_request.files) == 1
