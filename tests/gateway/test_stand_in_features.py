"""What the stand-in refuses when it is strict, and the tenant's features that a test can script."""

import json

import httpx
import pytest

from ago_asgi.testing import End, Gate, Tool
from tests.support.visitor import error_of, events


@pytest.fixture
def ann(fake):
    """A visitor who talks to the stand-in with nothing in between."""
    with httpx.Client(base_url=f"{fake.base_url}/api/sdk/v1", headers={"X-User-Anon-Id": "ann"}) as client:
        yield client


def ask(visitor, **fields):
    first, *_ = events(visitor.post("/messages", json={"content": "Hi", **fields}))
    return first.data["thread"]["id"], first.data.get("message_id")


def history(visitor, conversation_id):
    return visitor.get(f"/conversations/{conversation_id}").json()


def functions(count):
    return [{"name": f"f{number}"} for number in range(count)]


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        ("/messages", {"content": '{"content": "Hi", "metadata": {"mean": NaN}}'}, 400),
        ("/messages", {"files": {"content": (None, "Hi"), "metadata": (None, '{"a": Infinity}')}}, 400),
        ("/messages", {"json": {"content": "Hi", "client_functions": functions(31)}}, 422),
        ("/messages", {"json": {"content": "Hi", "hidden": True}}, 422),
        ("/tickets", {"json": {"subject": "Late", "body": "x" * 65_536}}, 422),
        ("/tickets", {"json": {"subject": "Late", "body": "x", "custom_fields": [{"id": "a", "value": 1}]}}, 422),
        ("/audio/transcriptions", {"files": {"file": ("recording.mp4", b"x", "audio/webm;codecs=opus")}}, 422),
    ],
)
def test_only_a_strict_stand_in_refuses_what_ago_refuses(fake, ann, path, options, status):
    assert error_of(ann.post(path, **options))[0] == status
    fake.strict = False
    assert ann.post(path, **options).status_code == 200


def test_a_strict_stand_in_takes_thirty_functions_and_a_later_hidden_message(ann):
    conversation_id, message_id = ask(ann, client_functions=functions(30))
    ask(ann, conversation_id=conversation_id, hidden=True)

    assert len(history(ann, conversation_id)["messages"]) == 4
    assert ann.post(f"/messages/{message_id}/continue", json={"client_functions": functions(31)}).status_code == 422


def test_a_rating_is_kept_in_history_unless_its_comment_is_too_long(fake, ann):
    fake.lists_ratings = True
    conversation_id, message_id = ask(ann)

    for rating, length in (("positive", 5000), ("negative", 5001)):
        ann.post(f"/messages/{message_id}/feedback", json={"rating": rating, "comment": "x" * length})

    assert history(ann, conversation_id)["messages"][1]["satisfaction_feedback"] == "positive"


def test_config_lists_what_is_switched_on(fake, ann):
    assert ann.get("/config").json() == {"proactive": {"enabled": True}, "permissions": []}

    fake.configure(ticket_form={"name": "Help"}, live_handoff=True).configure(
        proactive=False, home_page={"title": "Hi"}
    )

    config = ann.get("/config").json()
    (permission,) = config.pop("permissions")
    assert config == {"proactive": {"enabled": False}, "live_handoff": {"enabled": True}}
    assert (permission["ticket_form"]["name"], permission["home_page"]) == ("Help", {"title": "Hi"})


def test_a_ticket_is_refused_then_created_and_settled_in_history(fake, ann):
    fake.script(Tool.ticket({"subject": "Late"}, id="t1"))
    fake.refuse_next(422, "The order is unknown.", to="/tickets")
    conversation_id, _ = ask(ann)

    refused, created = (ann.post("/tickets", json={"subject": "Late", "body": "Very"}).json() for _ in range(2))
    ann.post("/tool-calls/t1/submit", json={"formData": {"success": True, "ticket_id": created["id"]}})

    (call,) = history(ann, conversation_id)["messages"][1]["tool_call_data"]
    assert (refused["error"]["message"], len(fake.tickets)) == ("The order is unknown.", 1)
    assert (call["tool_name"], call["ticket"]) == ("ago_ticketing", {"subject": "Late"})
    assert (call["data"]["success"], call["data"]["ticket"]["ticket_id"]) == (True, created["id"])


def test_a_takeover_leaves_its_steps_in_history(fake, ann):
    fake.script(lambda prompt: fake.ask_for_staff(prompt.conversation_id, available=False))
    frames = list(events(ann.post("/messages", json={"content": "A person, please"})))
    (conversation_id,) = fake.conversation_ids

    for name in ("Sam", "Kim", None):
        fake.take_over(conversation_id, name)

    conversation = history(ann, conversation_id)
    assert frames[1].data["handoff"]["state"] == "waiting"
    assert conversation["handoff"] is None
    assert [json.loads(message["content"]) for message in conversation["messages"][2:]] == [
        {"event": "handoff_requested", "available": False},
        {"event": "handoff_accepted", "agent_name": "Sam"},
        {"event": "handoff_transferred", "agent_name": "Kim"},
        {"event": "handoff_ended"},
    ]


def test_the_live_stream_opens_during_a_handoff_and_a_receipt_clears_the_unread_count(fake, ann):
    fake.configure(live_handoff=True)
    conversation_id, _ = ask(ann)
    live = f"/conversations/{conversation_id}/live"
    assert ann.get(live).status_code == 409
    fake.take_over(conversation_id, "Sam")

    with ann.stream("GET", live) as response:
        fake.staff_says(conversation_id, "Hello")
        assert (fake.live_streams(conversation_id), fake.unread(conversation_id)) == (1, 1)
        fake.close_live_streams(conversation_id)
        assert [event.data["type"] for event in events(response)] == ["ready", "update"]

    ann.put(f"/conversations/{conversation_id}/read")
    assert (fake.live_streams(conversation_id), fake.unread(conversation_id)) == (0, 0)


def test_images_can_be_loaded_and_only_safe_ones_are_marked(fake, ann):
    fake.script({"attachments": [fake.attachment("a.svg", b"<svg/>", "image/svg+xml")]})
    ann.post("/messages", data={"content": "See"}, files={"files": ("b.png", b"png", "image/png")})

    attached = [message["attachments"][0] for message in history(ann, fake.conversation_ids[0])["messages"]]

    loaded = [(file["is_safe_image"], ann.get(file["file_url"]).content) for file in attached]
    assert loaded == [(True, b"png"), (False, b"<svg/>")]


def test_a_transcription_and_a_nudge_can_be_scripted(fake, ann):
    fake.transcription = "Where is it?"
    fake.nudge_next("Need help?")
    recording = {"file": ("recording.webm", b"x", "audio/webm;codecs=opus")}
    ann.post("/proactive/events", json={"events": [{"type": "shown"}]})

    assert ann.post("/audio/transcriptions", files=recording).json() == {"text": "Where is it?"}
    assert [ann.post("/proactive/evaluate", json={}).json().get("message") for _ in range(2)] == ["Need help?", None]
    assert fake.nudge_events == [{"type": "shown"}]


def test_a_background_run_blocks_its_conversation_and_can_be_followed_to_its_end(fake, ann):
    gate = Gate()
    fake.script("Working. ", End(background=True), gate, "Finished.")
    conversation_id, message_id = ask(ann)
    busy = ann.post("/messages", json={"content": "Well?", "conversation_id": conversation_id})

    assert error_of(busy) == (409, "conversation_busy")
    assert history(ann, conversation_id)["interaction"]["blocking_message_id"] == message_id
    assert ann.post(f"/messages/{message_id}/stop").json()["status"] == "not_supported"
    with ann.stream("GET", f"/messages/{message_id}/events") as response:
        gate.open()
        *_, last = events(response)
    assert (last.data["message"]["content"], last.data["message"]["status"]) == ("Working. Finished.", "DONE")
    assert last.data["interaction"]["can_send_message"] is True
