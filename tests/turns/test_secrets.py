"""Whatever AGO sends, no credential, server context or hidden tool reaches the browser."""

import json
import random
import re
import secrets

import jwt
import pytest
from starlette.testclient import TestClient

from ago_asgi import Display, Identity, Limits
from ago_asgi.protocol.frames import without_needless_escapes
from ago_asgi.testing import End, FunctionCall, Gate, Tool, chat
from tests.support.servers import wait_until
from tests.support.site import host_app, make_ago
from tests.support.visitor import API, error_of, events, text_of

from .support import BROWSER_FUNCTIONS, continued, final_status, having, read_until, replayed, submit

TOKEN, KEY, MARKER = "secret-token-of-alice", "key/of+the-site", "private-marker"
STREAM = {"Content-Type": "text/event-stream"}


def under(name, frame):
    return f"event: {name}\ndata: {json.dumps(frame)}\n\n".encode()


def live_and_replayed(visitor):
    frames = visitor.ask()
    return json.dumps(frames) + visitor.get(f"/ago/turns/{frames[0].data['message_id']}").text


@pytest.fixture
def keyed(start_site, visit):
    site = start_site(
        headers={"X-Api-Key": KEY, "X-Region": "europe"}, display=Display(default="full"), verify_ownership=False
    )
    return visit(site, "alice").like_our_widget()


def test_no_frame_carries_a_credential_however_it_is_written(fake, keyed):
    keyed.ask()
    visitor_id = fake.last_request.headers["x-user-anon-id"]
    escaped = f'data: {{"title":"\\u0073{TOKEN[1:]} key\\/of+the-site"}}\n\n'.encode()
    fake.script(
        "One ",
        "two ",
        f"{TOKEN} {KEY} ",
        Tool("status_message", data={"sent": {"Authorization": f"Bearer {TOKEN}"}}),
        escaped,
        {"status": "ERROR", "error": {"message": f"bad token {TOKEN} for {visitor_id}"}},
    )

    seen = live_and_replayed(keyed)

    assert not [secret for secret in (TOKEN[1:], KEY[4:], visitor_id) if secret in seen]
    assert "One " in seen
    assert "bad token [hidden] for [hidden]" in seen


@pytest.mark.parametrize("status", [200, 401])
def test_no_json_reply_or_relayed_stream_carries_a_credential(fake, keyed, status):
    fake.reply_next(status, {"echo": [TOKEN, KEY]})
    assert keyed.get(f"{API}/conversations").json() == {"echo": ["[hidden]", "[hidden]"]}

    fake.reply_next(200, under("message", {"message": {"content": TOKEN}}), STREAM)
    assert '"[hidden]"' in keyed.get(f"{API}/messages/m1/events").text


def test_history_does_not_give_away_a_token_that_was_minted_earlier(fake, start_site, visit):
    def mint(identity):
        return jwt.encode({"sub": identity.id, "jti": secrets.token_hex()}, "k" * 32)

    alice = visit(start_site(identify=lambda request: Identity("alice", jwt=mint)))
    link = f"/reset?token={jwt.encode({'sub': 'alice', 'purpose': 'reset'}, 'k' * 32)}"
    fake.script(lambda prompt: f"{prompt.request.headers['authorization']} {link}")
    frames = alice.ask()

    history = alice.get(f"{API}/conversations/{frames[0].data['thread']['id']}").json()

    assert text_of(frames) == history["messages"][-1]["content"] == f"Bearer [hidden] {link}"


def pieces_of(text, chance):
    cuts = sorted(chance.sample(range(1, len(text)), chance.randint(1, len(text) - 1)))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


@pytest.mark.parametrize("secret", [TOKEN, KEY, 'with"a\\quote-in-it', "k" * 20, "k3y-9z"])
def test_a_credential_that_is_streamed_in_pieces_gets_no_further_than_its_opening(fake, start_site, visit, secret):
    site = start_site(headers={"X-Api-Key": secret}, limits=Limits(messages=None))
    alice, chance = visit(site, "alice"), random.Random(0)
    rest = "(.{0,7})\\[hidden\\]"
    for _ in range(15):
        fake.script({"content": piece} for piece in pieces_of(f"Café\n{secret} or {secret}", chance))

        shown = re.fullmatch(f"Café\n{rest} or {rest}", text_of(alice.ask()))

        assert shown
        assert all(secret.startswith(start) and len(start) < len(secret) / 2 for start in shown.groups())


@pytest.mark.parametrize(
    "steps",
    [
        [{"full_content": TOKEN[:end]} for end in range(1, len(TOKEN) + 1)],
        [{"full_content": TOKEN[:12]}, *TOKEN[12:]],
        [*TOKEN[:12], Tool("status_message"), {"title": "A title"}, *TOKEN[12:]],
        [*TOKEN[:5], FunctionCall("host__look"), *TOKEN[5:]],
    ],
    ids=["as rewrites", "after a rewrite", "around other frames", "around a pause"],
)
def test_no_form_of_an_answer_assembles_a_credential(fake, start_site, visit, steps):
    ago, replies = make_ago(fake.base_url), []
    ago.function(name="look")(lambda: 1)
    ago.on_reply(lambda identity, reply: replies.append(reply.text))
    alice = visit(start_site(ago), "alice")
    fake.script(*steps)

    frames = alice.ask()
    history = alice.get(f"{API}/conversations/{frames[0].data['thread']['id']}").json()

    texts = [text_of(frames), text_of(replayed(alice, frames[0].data["message_id"])), *wait_until(lambda: replies)]
    assert all(re.fullmatch(r".{0,7}\[hidden\]", text) for text in [*texts, history["messages"][-1]["content"]])
    assert TOKEN[:8] not in json.dumps(frames)


def test_a_relayed_stream_does_not_spell_a_credential_either(fake, keyed):
    fake.reply_next(200, b"".join(as_bytes({"content": piece}) for piece in f"{KEY} {KEY[:12]}"), STREAM)

    assert text_of(events(keyed.get(f"{API}/messages/m1/events"))) == f"{KEY[:6]}[hidden] {KEY[:12]}"


def test_a_token_that_was_minted_earlier_is_hidden_in_pieces_too_and_another_jwt_is_not(fake, start_site, visit):
    def mint(identity):
        return jwt.encode({"sub": "alice", "jti": secrets.token_hex()}, "k" * 32)

    alice = visit(start_site(identify=lambda request: Identity("alice", jwt=mint)))
    other = jwt.encode({"sub": "alice", "purpose": "reset"}, "k" * 32)
    fake.script(*f"{mint(None)} {other} {mint(None)}")

    assert text_of(alice.ask()) == f"{other[:7]}[hidden] {other} {other[:7]}[hidden]"


@pytest.mark.parametrize("ending", [["!"], [], [End()]], ids=["by more text", "by DONE", "by the stream's end"])
def test_text_waits_only_past_a_credentials_opening_and_none_of_it_is_lost(fake, alice, ending):
    gate = Gate()
    fake.script("A ", TOKEN[:7], gate, *TOKEN[7:-1], *ending)

    with alice.asking() as frames:
        before = read_until(frames, content=TOKEN[:7])
        gate.open()

        assert text_of([*before, *frames]) == f"A {TOKEN[:-1]}{'!' * ('!' in ending)}"


def test_an_emoji_cut_in_two_beside_a_credentials_opening_comes_once(fake, alice):
    pieces = ["\ud83d", "\ude00", *TOKEN[:10], "!"]
    fake.script({"content": piece} for piece in pieces)

    assert text_of(alice.ask()) == "".join(pieces)


def test_a_short_credential_is_hidden_where_it_stands_alone_and_a_plain_word_in_errors_only(fake, start_site, visit):
    headers = {"X-Api-Key": "k3y-9z", "X-Auth-Required": "true", "X-Session-Version": "1"}
    site = start_site(identify=lambda request: Identity("a", anon_id="1042"), headers=headers)
    alice = visit(site).like_our_widget()
    error = {"error": {"message": "1 bad id 1042:\nk3y-9z is not true", "true": True, "line": 1042}}
    screened = {"message": "1 bad id [hidden]:\n[hidden] is not [hidden]", "true": True, "line": 1042}

    fake.script("It is true: 1042 costs 1, k3y-9z. ", "Not ak3y-9z.")
    assert text_of(alice.ask()) == "It is true: 1042 costs 1, [hidden]. Not ak3y-9z."
    for frame in (error, under("error", error)):
        fake.script(frame, End())
        assert alice.ask()[-1].data["error"] == screened
    fake.reply_next(401, error)
    assert alice.get(f"{API}/config").json()["error"] == screened


def test_a_credential_that_is_a_number_is_hidden_and_the_json_stays_whole(fake, start_site, visit):
    alice = visit(start_site(headers={"X-Account-Key": "20481234"}), "alice").like_our_widget()
    said = {"account": 20481234, "at": 1720481234000, "share": 0.20481234, "sign": "\u20481234", "id": "a-20481234"}
    shown = {**said, "account": "[hidden]", "id": "a-[hidden]"}
    fake.script({"more": said}, "Whole")

    frames = alice.ask()
    fake.reply_next(200, {"more": said})

    assert (frames[1].data["more"], text_of(frames), final_status(frames)) == (shown, "Whole", "DONE")
    assert alice.get(f"{API}/conversations/{frames[0].data['thread']['id']}").json() == {"more": shown}


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("X-Company", "Northwind Traders", "Northwind Traders"),
        ("X-Plan", "Basic Coverage", "Basic Coverage"),
        *((name, "Ada Lovelace", "Ada Lovelace") for name in ("X-Passenger", "X-Compass", "X-Author", "X-Keywords")),
        *((name, "hunter-2", "[hidden]") for name in ("X-Pass", "X-Db_Pass", "X-Password", "X-Passwd", "X-Passphrase")),
        *((name, "hunter-2", "[hidden]") for name in ("X-AdminPass", "X-Smtppass", "X-Pass2", "X-Waf-Bypass")),
        *((name, "hunter-2", "[hidden]") for name in ("X-Passcode", "X-Pwd", "X-Authorization", "X-Apikey")),
        ("X-Gateway", "0123456789abcdef", "[hidden]"),
        ("X-Gateway", "0123456789abcdef for shop", "[hidden] for shop"),
        ("X-Gateway", "Bearer hunter-2", "Bearer [hidden]"),
        ("X-Gateway", "Basic YWRhOmh1bnRlcg==", "[hidden]"),
    ],
)
def test_a_headers_value_is_hidden_only_if_it_may_be_a_credential(fake, name, value, shown):
    ago = make_ago(fake.base_url, headers={name: value}, identify=lambda request: Identity(1))
    fake.script({"content": value})

    assert chat(TestClient(host_app(ago)), "Hi").text == shown


def test_an_error_frame_does_not_finish_a_credential(fake, alice):
    fake.script(TOKEN[:7], under("error", {"content": TOKEN[7:], "error": {"message": "Broken"}}))

    assert text_of(alice.like_our_widget().ask()) == f"{TOKEN[:7]}[hidden]"


def test_removing_needless_escapes_never_changes_what_json_says():
    chance = random.Random(0)
    pieces = [
        "a",
        "/",
        "u0041",
        "\\\\",
        "\\/",
        '\\"',
        "\\n",
        "\\u0041",
        "\\u005c",
        "\\u0022",
        "\\u007f",
        "\\u00e9",
        "\\udfff",
    ]
    for _ in range(2000):
        text = f'"{"".join(chance.choices(pieces, k=6))}"'
        assert json.loads(without_needless_escapes(text)) == json.loads(text), text


def test_a_dialect_carries_no_credential(fake, keyed):
    fake.script({"status": "ERROR", "error": {"message": f"bad token {TOKEN}"}})
    chat = {"id": "chat", "messages": [{"id": "1", "role": "user", "parts": [{"type": "text", "text": "Hi"}]}]}

    assert "bad token [hidden]" in keyed.post("/ago/ai-sdk", json=chat).text


def test_an_answer_may_quote_the_email_the_permission_and_a_plain_header(fake, start_site, visit):
    identity = Identity("a", "a-long-address@example.com", permission="customers-with-a-plan")
    site = start_site(identify=lambda request: identity, headers={"X-Region": "europe"})
    said = "a-long-address@example.com customers-with-a-plan europe"
    fake.script(said)
    assert text_of(visit(site).ask()) == said

    fake.reply_next(403, {"error": {"message": said}})
    assert visit(site).get(f"{API}/config").json()["error"]["message"] == said


@pytest.fixture
def with_context(fake, start_site, visit):
    ago = make_ago(fake.base_url, display=Display(default="full"))
    ago.context("account")(lambda identity: {"risk": "suspicious", "score": 8714})
    return visit(start_site(ago), "alice").like_our_widget()


@pytest.mark.parametrize("quote", ["input 'suspicious'", "8714 is too high", "entries.server:account is wrong"])
def test_an_error_that_quotes_server_context_is_replaced_and_keeps_its_code(fake, with_context, quote):
    error = {"error": {"code": "bad_context", "message": quote}}
    for frame in ({"status": "ERROR", **error}, error, under("error", error), Tool("x", status="error", message=quote)):
        fake.script(frame)
        seen = live_and_replayed(with_context)
        assert quote not in seen
        assert "bad_context" in seen or isinstance(frame, Tool)

    fake.reply_next(422, error)
    refused = with_context.post(f"{API}/messages", json={"content": "Hi"})
    assert (error_of(refused), quote in refused.text) == ((422, "bad_context"), False)

    fake.reply_next(200, under("error", error), STREAM)
    assert quote not in with_context.get(f"{API}/messages/m1/events").text
    fake.reply_next(200, {"messages": [{"status": "ERROR", **error}]})
    assert quote not in with_context.get(f"{API}/conversations/c1").text


def test_context_is_withheld_from_errors_only_and_other_errors_keep_their_words(fake, with_context):
    fake.script("Your score is 8714.", under("error", {"error": {"message": "Model overloaded"}}))

    frames = with_context.ask()

    assert (text_of(frames), frames[-1].data["error"]["message"]) == ("Your score is 8714.", "Model overloaded")


def test_a_key_of_the_context_is_no_secret(fake, start_site, visit):
    ago = make_ago(fake.base_url)
    ago.context("file")(lambda identity: {"file": "claim-8714", "about": {"type": "premium"}})
    alice = visit(start_site(ago), "alice")
    error = {"error": {"code": "file", "message": "This file type is not supported"}}
    fake.reply_next(422, error)
    assert alice.post(f"{API}/messages", json={"content": "Hi"}).json() == error

    fake.reply_next(422, {"error": {"code": "file", "message": "No premium here"}})
    refused = alice.post(f"{API}/messages", json={"content": "Hi"})
    assert (error_of(refused), "premium" in refused.text) == ((422, "file"), False)


def test_by_default_the_arguments_and_rows_of_agos_tools_reach_nobody(fake, alice):
    call = Tool("status_message", id="c1", tool_name="crm", message="Looked", arguments=MARKER, data=[MARKER])
    chat = {"id": "chat", "messages": [{"id": "1", "role": "user", "parts": [{"type": "text", "text": "Hi"}]}]}
    for _ in range(2):
        fake.script(call, {"id": "c1", "data": MARKER}, call)
    frames = alice.ask()
    message_id, conversation_id = frames[0].data["message_id"], frames[0].data["thread"]["id"]

    paths = [
        f"/ago/turns/{message_id}",
        f"{API}/conversations/{conversation_id}",
        f"{API}/messages/{message_id}/events",
    ]
    seen = [json.dumps(frames), *(alice.get(path).text for path in paths), alice.post("/ago/ai-sdk", json=chat).text]

    assert [("Looked" in text, MARKER in text) for text in seen] == [(True, False)] * 5


@pytest.mark.parametrize(
    ("name", "display", "is_shown"),
    [("crm", "full", True), ("crm", "description", False), ("crm", "hidden", False), ("host__pay", "full", False)],
)
def test_a_call_in_an_error_frame_shows_its_error_only_where_any_call_would(
    fake, start_site, visit, name, display, is_shown
):
    alice = visit(start_site(display=Display(default=display)), "alice").like_our_widget()
    error = {"code": "tool_failed", "message": MARKER}
    frame = under("error", {"tool_call_data": True, "id": "c1", "tool_name": name, "data": "a row", "error": error})
    fake.script(frame)
    turn = alice.ask()
    fake.reply_next(200, frame, STREAM)

    for last in (turn[-1], *events(alice.get(f"{API}/messages/{turn[0].data['message_id']}/events"))):
        assert (last.name, last.data["error"]["code"], MARKER in str(last)) == ("error", "tool_failed", is_shown)
        assert set(last.data) <= {"status", "error"}


HIDDEN = Tool("status_message", id="c1", tool_name="fraud", status="running")
THOUGHT = Tool("reasoning", id="c1", message="Hm")
LEAKS = {
    "an update with no name": [HIDDEN, {"tool_call_data": True, "id": "c1", "data": MARKER}],
    "an update with a type and no name": [HIDDEN, {"id": "c1", "type": "status_message", "message": MARKER}],
    "an update with only an id": [HIDDEN, {"id": "c1", "message": MARKER}],
    "an update with an error": [HIDDEN, {"id": "c1", "status": "failed", "error": MARKER}],
    "an update under another name": [HIDDEN, Tool("status_message", id="c1", tool_name="stock", message=MARKER)],
    "a thought's update": [THOUGHT, {"tool_call_data": True, "id": "c1", "message": MARKER}],
    "a tool without the flag": [{"type": "status_message", "tool_name": "fraud", "message": MARKER}],
    "a thought without the flag": [{"type": "reasoning", "message": MARKER}],
    "a tool in an error": [under("error", {**HIDDEN.frame, "message": MARKER})],
    "a thought in an error": [under("error", {**THOUGHT.frame, "message": MARKER})],
    "an update in an error": [HIDDEN, under("error", {"id": "c1", "data": MARKER})],
    "a call's error in an error": [HIDDEN, under("error", {"id": "c1", "error": {"message": MARKER}})],
    "a list in an error": [under("error", {"tool_call_data": [{**HIDDEN.frame, "message": MARKER}]})],
    "a thought inside an error": [{"status": "ERROR", "error": {"last": {"type": "reasoning", "message": MARKER}}}],
    "a tool inside a shown one": [Tool("status_message", data=[{"tool_name": "fraud", "message": MARKER}])],
    "an object under the flag": [{"message": {"tool_call_data": {"type": "reasoning", "message": MARKER}}}],
    "an escaped key": [b'data: {"agent":{"tool\\u005fname":"fraud","message":"%b"}}\n\n' % MARKER.encode()],
}


def as_bytes(step):
    frame = step.frame if isinstance(step, Tool) else step
    return frame if isinstance(frame, bytes) else f"data: {json.dumps(frame)}\n\n".encode()


def test_nothing_of_a_hidden_call_passes_in_a_turn_or_a_relayed_stream(fake, start_site, visit):
    site = start_site(display=Display(default="full", tools={"fraud": "hidden"}), verify_ownership=False)
    alice = visit(site, "alice").like_our_widget()
    leaked = []
    for name, steps in LEAKS.items():
        fake.script("Before", *map(as_bytes, steps))
        turn = live_and_replayed(alice)
        fake.reply_next(200, b"".join(map(as_bytes, [{"content": "Before"}, *steps])), STREAM)
        relayed = alice.get(f"{API}/messages/m1/events").text
        leaked += [name for seen in (turn, relayed) if MARKER in seen or "Before" not in seen]

    assert leaked == []


def test_a_shown_call_can_be_updated_without_its_name_and_a_hidden_one_can_become_a_form(fake, start_site, visit):
    alice = visit(start_site(display=Display(tools={"fraud": "hidden"})), "alice")
    update = {"tool_call_data": True, "id": "c2", "message": "Found"}
    fake.script(HIDDEN, Tool("status_message", id="c2"), update, Tool("form", id="c1"))

    frames = alice.ask()

    assert having(frames, id="c2")[-1] == update
    assert [call["type"] for call in having(frames, id="c1")] == ["form"]


@pytest.mark.parametrize("key", ["message", "error"])
def test_a_hidden_call_stays_hidden_after_a_continue_on_any_worker(fake, visit_both, key):
    here, there = visit_both(display=Display(tools={"fraud": "hidden"}))
    fake.script(HIDDEN, FunctionCall("showBasket"), as_bytes({"id": "c1", key: MARKER}), "Shown.")
    first = here.ask(**BROWSER_FUNCTIONS)
    submit(there, having(first, type="client_function")[0]["id"])

    rest = continued(there, first[0].data["message_id"])

    assert (text_of(rest), MARKER in str(rest)) == ("Shown.", False)


def test_a_pause_that_is_held_back_is_screened_too(fake, start_site, visit):
    ago = make_ago(fake.base_url)
    ago.function(name="look")(lambda: 1)
    pause = {"status": "WAITING_CLIENT", "agent": {"last": {"type": "reasoning", "message": MARKER}}}
    fake.script(Tool("client_function", function_name="showBasket"), pause, End())

    frames = visit(start_site(ago), "alice").ask(**BROWSER_FUNCTIONS)

    assert (frames[-1].data["status"], MARKER in str(frames)) == ("WAITING_CLIENT", False)


def test_text_on_a_tool_frame_comes_once_whatever_is_taken_from_the_frame(fake, start_site, visit):
    alice = visit(start_site(display=Display(default="full", tools={"brief": "name", "fraud": "hidden"})), "alice")
    tools = {"a": "stock", "b": "brief", "c": "fraud"}
    fake.script(Tool("status_message", tool_name=name, content=text, **{"server:x": 1}) for text, name in tools.items())

    assert text_of(alice.ask()) == "abc"


def test_json_that_is_too_deep_to_screen_is_refused(fake, alice):
    fake.reply_next(200, '{"a":' * 500 + '{"tool_name":"host__pay"}' + "}" * 500, {"Content-Type": "application/json"})

    assert error_of(alice.get(f"{API}/conversations")) == (502, "upstream_error")


@pytest.fixture
def with_prose(fake, start_site, visit):
    ago = make_ago(fake.base_url)
    context = {"note": "The customer is a\nfraudster", "who": "Renée", "flag": "高风险客户", "country": "NO"}
    ago.context("account")(lambda identity: context)
    return visit(start_site(ago), "alice").like_our_widget()


@pytest.mark.parametrize(
    ("said", "is_kept"),
    [
        ("The model is overloaded", True),
        ("Bad word: FRAUDSTER", False),
        ("Bad input: a\\nfraudster", False),
        ('Bad input: "Ren\\u00e9e"', False),
        ("无法处理高风险客户的请求", False),
        ("We do not serve NO", False),
    ],
)
def test_an_error_is_replaced_for_a_telling_word_in_any_notation_and_not_for_a_common_one(
    fake, with_prose, said, is_kept
):
    fake.script(under("error", {"error": {"message": said}}))

    assert (with_prose.ask()[-1].data["error"]["message"] == said) is is_kept


@pytest.mark.parametrize(
    "call",
    [
        Tool("status_message", id="c1", status="failed", detail="suspicious"),
        Tool("status_message", id="c1", error={"message": "suspicious"}),
        Tool("form", id="c1", status="error", message="suspicious"),
        Tool("confirmation_input", id="c1", status="failed", error="suspicious"),
    ],
)
def test_a_failed_call_of_any_type_is_shown_without_the_context_that_it_quotes(fake, with_context, call):
    fake.script(call)

    frames = with_context.ask()
    history = with_context.get(f"{API}/conversations/{frames[0].data['thread']['id']}").text

    assert [shown["status"] for shown in having(frames, id="c1")] == [call.frame["status"]]
    assert ("suspicious" in json.dumps(frames) + history, '"c1"' in history) == (False, True)


def test_an_error_that_has_an_id_of_its_own_still_fails_the_answer(fake, alice):
    fake.script(as_bytes({"id": "request-1", "status": "ERROR", "error": {"message": "Broken"}}), End())

    assert alice.ask()[-1].data == {"status": "ERROR", "error": {"message": "Broken"}}
