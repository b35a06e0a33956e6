"""Every allowed route reaches AGO, and nothing else does."""

import pytest

from ago_asgi import Action, Display, Limits, Tenant
from ago_asgi.testing import FunctionCall, Gate, Tool
from tests.gateway.support import our_log, raw_request
from tests.support.visitor import API, error_of, events, text_of

SDK = "/api/sdk/v1"
CONVERSATION, MESSAGE, CALL = {"conversation_id": "c1"}, {"message_id": "m1"}, {"tool_call_id": "t1"}
ROUTES = [
    ("send", "POST", f"{SDK}/messages", {"content": "Hi", **CONVERSATION, "newer_key": [1]}, CONVERSATION),
    ("continue", "POST", f"{SDK}/messages/m1/continue", {}, MESSAGE),
    ("stop", "POST", f"{SDK}/messages/m1/stop", None, MESSAGE),
    ("feedback", "POST", f"{SDK}/messages/m1/feedback", {"rating": "negative", "reasons": ["incomplete"]}, MESSAGE),
    ("follow_message", "GET", f"{SDK}/messages/m1/events", None, MESSAGE),
    ("message_status", "GET", f"{SDK}/messages/m1/status", None, MESSAGE),
    ("list_conversations", "GET", f"{SDK}/conversations", None, {}),
    ("read_conversation", "GET", f"{SDK}/conversations/c1", None, CONVERSATION),
    ("follow_conversation", "GET", f"{SDK}/conversations/c1/live", None, CONVERSATION),
    ("mark_read", "PUT", f"{SDK}/conversations/c1/read", None, CONVERSATION),
    ("submit", "POST", f"{SDK}/tool-calls/t1/submit", {"formData": {"email": "typed@example.com"}}, CALL),
    ("confirm", "POST", "/api/tool-calls/t1/confirm/", None, CALL),
    ("reject", "POST", "/api/tool-calls/t1/reject/", None, CALL),
    ("decide_approval", "POST", f"{SDK}/approvals/a1/decision", {"decision": "approve"}, {}),
    ("read_form", "GET", f"{SDK}/forms/contact", None, {}),
    ("submit_form", "POST", f"{SDK}/forms/submit", {"name": "contact", "values": {}, **CONVERSATION}, CONVERSATION),
    ("config", "GET", f"{SDK}/config", None, {}),
    ("create_ticket", "POST", f"{SDK}/tickets", {"subject": "Late", "email": "alice@example.com"}, {}),
    ("transcribe", "POST", f"{SDK}/audio/transcriptions", None, {}),
    ("proactive_evaluate", "POST", f"{SDK}/proactive/evaluate", {"goal": "help"}, {}),
    ("proactive_events", "POST", f"{SDK}/proactive/events", {"events": [{"type": "shown"}]}, {}),
    ("report_function_call", "POST", f"{SDK}/client-function-calls", {"function_name": "scroll"}, {}),
]


@pytest.mark.parametrize(("name", "method", "path", "body", "ids"), ROUTES, ids=[route[0] for route in ROUTES])
def test_an_allowed_route_needs_a_sign_in_and_authorize_and_is_then_relayed(
    start_site, visit, fake, name, method, path, body, ids
):
    asked = []

    def only_alice(request, identity, action):
        asked.append(action)
        return identity.id == "alice"

    site = start_site(authorize=only_alice, verify_ownership=False)
    fake.reply_next(200, {"from": "AGO"})

    assert error_of(visit(site).request(method, f"/ago{path}", json=body)) == (401, "sign_in_required")
    assert error_of(visit(site, "bob").request(method, f"/ago{path}", json=body)) == (403, "forbidden")
    response = visit(site, "alice").request(method, f"/ago{path}", json=body)

    (received,) = fake.requests
    assert (received.method, received.path, received.body) == (method, path, body or {})
    assert received.headers["authorization"] == "Bearer secret-token-of-alice"
    assert response.json() == {"from": "AGO"}
    assert asked == [Action(name, **ids, tenant=Tenant(fake.base_url))] * 2


def test_a_paused_answer_continues_on_a_new_stream(alice, fake):
    fake.script(FunctionCall("basket"), lambda prompt: f"{prompt.results[0]['result']} lines")
    frames = alice.ask(client_functions=[{"name": "basket"}], client_functions_mode="pause")
    pause = next(frame.data for frame in frames if frame.data.get("status") == "WAITING_CLIENT")

    submitted = alice.post(
        f"{API}/tool-calls/{pause['waiting_tool_call_ids'][0]}/submit", json={"formData": {"result": 2}}
    )
    continued = alice.post(f"{API}/messages/{pause['message_id']}/continue", json={})

    assert submitted.json()["resume"] == {"message_id": pause["message_id"], "ready": True}
    assert text_of(events(continued)) == "2 lines"


@pytest.mark.parametrize(
    "kind", ["status_message", "progress_indicator", "form", "confirmation_input", "mcp_ui_resource"]
)
def test_a_tool_frame_that_is_shown_in_full_passes_unchanged(start_site, visit, fake, kind):
    alice = visit(start_site(display=Display(default="full")), "alice")
    tool = Tool(kind, message="Étape 1", data={"n": 1})
    fake.script(tool)

    assert alice.ask()[1].data == tool.frame


def test_a_snapshot_keeps_its_event_name_and_an_ordinary_frame_gains_none(alice):
    frames = alice.ask()

    (snapshot,) = events(alice.get(f"{API}/messages/{frames[0].data['message_id']}/events"))

    assert {frame.name for frame in frames} == {None}
    assert (snapshot.name, snapshot.data["message"]["content"]) == ("message", text_of(frames))


def test_a_ticket_and_a_recording_are_uploaded(alice, fake):
    ticket = {"subject": "Cassé", "body": "Line one\r\nLine two", "custom_fields": '[{"id": "1", "value": "x"}]'}

    assert alice.post(f"{API}/tickets", data=ticket, files={"files": ("a.png", b"png", "image/png")}).json()["id"]
    assert alice.post(f"{API}/audio/transcriptions", files={"file": ("a", b"ogg!", "audio/webm;codecs=opus")}).json()[
        "text"
    ]

    ticketed, transcribed = fake.requests
    assert ticketed.body == {**ticket, "custom_fields": [{"id": "1", "value": "x"}], "email": "alice@example.com"}
    assert ticketed.files[0][:3] == ("a.png", "image/png", 3)
    assert transcribed.files[0][:3] == ("a", "audio/webm;codecs=opus", 4)


def test_a_ticket_with_no_file_stays_multipart(alice, fake):
    alice.post(f"{API}/tickets", files={"subject": (None, "Late")}).raise_for_status()

    assert fake.last_request.headers["content-type"].startswith("multipart/form-data")


def test_the_query_and_the_language_reach_ago(alice, fake):
    alice.get(
        f"{API}/config?ticket_form_i18n=1&language=fr&q=%C3%A9%26", headers={"Accept-Language": "fr-CA, en;q=0.5"}
    )

    assert fake.last_request.query == {"ticket_form_i18n": "1", "language": "fr", "q": "é&"}
    assert fake.last_request.headers["accept-language"] == "fr-CA, en;q=0.5"


@pytest.mark.parametrize(("spelled", "name"), [("a%20%C3%A9", "a é"), ("a%3Fb%23c", "a?b#c"), ("%252e%252e", "%2e%2e")])
def test_a_forms_name_stays_one_segment(alice, fake, spelled, name):
    fake.forms[name] = {"type": "object"}

    assert alice.get(f"{API}/forms/{spelled}").json()["name"] == name


def test_other_paths_are_refused_and_ago_sees_nothing(alice, fake):
    paths = [
        *(
            "/",
            "/admin",
            "/api/sdk/v2/config",
            "/api/tool-calls/t1/confirm",
            f"{SDK}/",
            f"{SDK}/config/",
            f"/{SDK}/config",
        ),
        *(f"{SDK}/CONFIG", f"{SDK}/config;x", f"{SDK}/voice/mint-session-token"),
        *(f"{SDK}/conversations/{id}" for id in ("..", ".", "%2e%2e", "a.b", "a%2Fb", "c1%2flive", "a%252Fb", "a%5Cb")),
        *(f"{SDK}/conversations/{id}" for id in ("a%00", "a%0D", "a%3Fb", "%C3%A9", "x" * 129, "../config", "/live")),
        *(f"{SDK}/forms/{name}" for name in ("..", ".", "%2E%2e", "a%2Fb", "..%2Fconfig", "a/b")),
    ]

    assert {path: raw_request(alice, "GET", f"/ago{path}") for path in paths} == dict.fromkeys(
        paths, (404, "not_found")
    )
    assert alice.get(f"{API}/config%0A").status_code == 404
    assert fake.requests == []


@pytest.mark.parametrize("method", ["GET", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"])
def test_other_methods_are_refused_with_the_allowed_one(alice, fake, method):
    response = alice.request(method, f"{API}/messages", headers={"X-HTTP-Method-Override": "POST"})

    assert (*error_of(response), response.headers["allow"]) == (405, "method_not_allowed", "POST")
    assert fake.requests == []


def test_an_extra_route_is_relayed_under_the_same_rules(start_site, visit, fake):
    asked = []
    site = start_site(
        extra_routes=[f" delete {SDK}/conversations/{{id}} ", f"POST {SDK}/voice/mint-session-token"],
        authorize=lambda request, identity, action: not asked.append(action),
        verify_ownership=False,
    )
    alice = visit(site, "alice")
    fake.reply_next(204)

    assert alice.delete(f"{API}/conversations/c1").status_code == 204
    assert error_of(alice.delete(f"{API}/conversations/a.b")) == (404, "not_found")
    assert error_of(alice.post(f"{API}/voice/mint-session-token", json={"agent_id": "x"})) == (403, "agent_not_allowed")
    assert [(request.method, request.path) for request in fake.requests] == [("DELETE", f"{SDK}/conversations/c1")]
    assert asked == [Action("extra", conversation_id="c1", tenant=Tenant(fake.base_url))]


def test_session_names_the_viewer_without_calling_ago(start_site, visit, fake):
    site = start_site(allow_anonymous=True, limits=Limits(upload_bytes=1234))

    alice, again, bob, guest = (
        visit(site, name).get("/ago/session").json() for name in ("alice", "alice", "bob", None)
    )

    assert alice == again == {"viewer": alice["viewer"], "signed_in": True, "upload_bytes": 1234, "open_turns": []}
    assert len({alice["viewer"], bob["viewer"], guest["viewer"]}) == 3
    assert guest["signed_in"] is False
    assert fake.requests == []


def test_session_lists_a_running_turn_for_its_owner_alone(site, alice, visit, fake):
    gate = Gate()
    fake.script(gate)

    with alice.asking() as frames:
        first = next(frames).data
        session = alice.get("/ago/session").json()
        assert session["open_turns"] == [{"message_id": first["message_id"], "conversation_id": first["thread"]["id"]}]
        assert visit(site, "bob").get("/ago/session").json()["open_turns"] == []
        gate.open()
        list(frames)

    assert alice.get("/ago/session").json()["open_turns"] == []
    assert session["viewer"][:8] not in fake.last_request.headers["x-user-anon-id"]


def test_a_page_left_open_cannot_speak_for_the_next_person_to_sign_in(alice, fake):
    alice.like_our_widget().get("/sign-in/bob")

    assert error_of(alice.post(f"{API}/messages", json={"content": "Hi"})) == (409, "viewer_changed")
    assert fake.requests == []


def test_authorize_judges_the_one_id_that_ago_will_see(start_site, visit, fake):
    alice = visit(start_site(authorize=lambda request, identity, action: action.conversation_id == "mine"), "alice")

    two_ids = alice.post(f"{API}/messages?conversation_id=theirs", json={"content": "Hi", "conversation_id": "mine"})
    upload = alice.post(f"{API}/messages", data={"content": "", "conversation_id": "theirs"}, files={"files": b"x"})

    assert error_of(two_ids) == error_of(alice.get(f"{API}/conversations/mine?conversation_id=theirs"))
    assert error_of(two_ids) == (400, "invalid_request")
    assert error_of(upload) == (403, "forbidden")
    assert fake.requests == []


@pytest.mark.parametrize(
    ("authorize", "refusal", "logged"),
    [
        (lambda *_: None, (403, "forbidden"), ""),
        (lambda *_: "denied", (500, "identity_error"), "Return True or False"),
        (lambda *_: PermissionError(), (500, "identity_error"), "Return True or False"),
        (lambda *_: 1 / 0, (500, "identity_error"), "authorize raised ZeroDivisionError"),
    ],
)
def test_only_true_from_authorize_lets_a_request_through(start_site, visit, fake, caplog, authorize, refusal, logged):
    assert error_of(visit(start_site(authorize=authorize), "alice").get(f"{API}/config")) == refusal
    assert logged in our_log(caplog)
    assert fake.requests == []
