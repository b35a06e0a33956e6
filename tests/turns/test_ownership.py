"""`verify_ownership`, against an AGO that lets anybody use any id."""

import asyncio
import re
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from ago_asgi import Display, Identity, Tenant
from ago_asgi.gateway.routes import ROUTES
from ago_asgi.testing import FunctionCall, Gate, Tool
from tests.dialects.wire import AG_UI, AI_SDK
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of
from tests.turns.support import BROWSER_FUNCTIONS, continued, decide, final_status, read_until, stop, submit, when_known

NOT_FOUND = (404, "not_found")
ON = {"allow_anonymous": True}
BODIES = {"feedback": {"rating": "positive"}, "submit": {"formData": {}}, "decide_approval": {"decision": "approve"}}
ID_NAMES = ("conversation_id", "message_id", "tool_call_id", "approval_id")


@pytest.fixture(autouse=True)
def careless(fake):
    fake.checks_ownership = False


@pytest.fixture
def site(start_site):
    return start_site(**ON)


def chat(fake, visitor):
    """Leave a paused turn, and return its ids."""
    fake.script(FunctionCall("showBasket"), "Shown.")
    frames = visitor.ask(**BROWSER_FUNCTIONS)
    return {
        "conversation_id": frames[0].data["thread"]["id"],
        "message_id": frames[0].data["message_id"],
        "tool_call_id": frames[-1].data["waiting_tool_call_ids"][0],
    }


def rate(visitor, message_id, **query):
    return visitor.post(f"{API}/messages/{message_id}/feedback", params=query, json={"rating": "positive"})


def read(visitor, conversation_id):
    return visitor.get(f"{API}/conversations/{conversation_id}")


def scans(fake):
    return len(fake.requests_to("/conversations"))


def test_without_it_a_careless_ago_hands_over_anybodys_conversation(start_site, visit, fake):
    site = start_site(verify_ownership=False)
    ids = chat(fake, visit(site, "alice"))

    assert read(visit(site, "bob"), ids["conversation_id"]).status_code == 200


@pytest.mark.parametrize("owner", ["alice", None], ids=["of a user", "of a guest"])
def test_no_route_takes_anothers_id_and_ago_never_hears_of_it(start_site, visit, fake, owner):
    site = start_site(**ON, extra_routes=[f"DELETE {API.removeprefix('/ago')}/conversations/{{id}}"])
    ids = {**chat(fake, visit(site, owner)), "approval_id": "approval-1"}
    requests = [
        (route.method, "/ago" + route.path(ids), {"json": BODIES.get(route.name)})
        for route in ROUTES.values()
        if any(f"{{{name}}}" in route.template for name in ID_NAMES)
    ]
    conversation = {"conversation_id": ids["conversation_id"]}
    requests += [
        ("DELETE", f"{API}/conversations/{ids['conversation_id']}", {}),
        ("POST", f"{API}/messages", {"json": {"content": "Hi", **conversation}}),
        ("POST", f"{API}/messages", {"json": {"content": "Hi", "conversationId": ids["conversation_id"]}}),
        ("POST", f"{API}/messages", {"json": {"content": "Hi"}, "params": conversation}),
        ("POST", f"{API}/tickets", {"data": conversation, "files": {"files": ("a.txt", b"a")}}),
        ("POST", f"{API}/forms/submit", {"json": {"name": "contact", "values": {}, **conversation}}),
    ]
    before = len(fake.requests)

    for number, (method, path, options) in enumerate(requests):
        stranger = visit(site, f"user-{number}" if number % 2 else None, guest_id=f"another-guest-{number:04}")
        assert error_of(stranger.request(method, path, **options)) == NOT_FOUND, path

    assert len(requests) == 19
    assert {request.path for request in fake.requests[before:]} == {"/api/sdk/v1/conversations"}


@pytest.mark.parametrize(
    "nest",
    [
        lambda ids: {"thread": {"id": ids["conversation_id"]}},
        lambda ids: {"reply_to": {"messageId": ids["message_id"]}},
        lambda ids: {"events": [{}, {"about": {"tool_call_id": ids["tool_call_id"]}}]},
        lambda ids: {"conversation_ids": [ids["conversation_id"]]},
    ],
    ids=["an object's id", "in an object", "in a list of objects", "a list of ids"],
)
def test_an_id_that_is_nested_in_a_body_is_verified_too(site, visit, fake, nest):
    alice = visit(site, "alice")
    body = {"content": "Hi", **nest(chat(fake, alice))}

    assert error_of(visit(site, "bob").post(f"{API}/messages", json=body)) == NOT_FOUND
    assert len(fake.requests_to("/messages")) == 1
    assert alice.post(f"{API}/messages", json=body).status_code == 200


def test_the_pages_own_data_may_hold_ids_of_any_name(site, visit, fake):
    alice, data = visit(site, "alice"), {"message_id": "an-email-of-the-site"}

    assert alice.ask(metadata=data, client_context={"entries": {"open": {"data": data}}})
    assert submit(alice, chat(fake, alice)["tool_call_id"], data).status_code == 200
    assert scans(fake) == 0


def test_a_visitors_own_ids_work_on_any_worker_with_no_scan(visit_both, fake):
    def prepare(ago):
        ago.function(confirm="Sure?", name="cancel", description="Cancel.")(lambda: "Canceled")

    here, there = visit_both(prepare, **ON)
    ids = chat(fake, here)
    when_known(there, ids["message_id"])

    assert submit(there, ids["tool_call_id"]).status_code == 200
    assert text_of(continued(there, ids["message_id"])) == "Shown."
    assert rate(there, ids["message_id"]).status_code == 200
    fake.script(FunctionCall("host__cancel"), "Done.")
    with there.asking(conversation_id=ids["conversation_id"]) as frames:
        assert decide(here, read_until(frames, type="confirmation_input")[-1].data["id"]).status_code == 200
        assert text_of(frames) == "Done."
    assert scans(fake) == 0


def test_an_id_in_text_data_arguments_or_an_error_makes_nothing_ones_own(start_site, visit, fake):
    site = start_site(**ON, display=Display(default="full"))
    ids = chat(fake, visit(site, "alice"))
    bob, quoted = visit(site, "bob"), {**ids, "id": ids["message_id"], "thread": {"id": ids["conversation_id"]}}
    fake.script(ids["message_id"], Tool("status_message", data=quoted), FunctionCall("showBasket", quoted))
    fake.script({"status": "ERROR", "error": quoted})
    read(bob, bob.ask(**BROWSER_FUNCTIONS)[0].data["thread"]["id"])
    bob.ask()

    assert error_of(read(bob, ids["conversation_id"])) == NOT_FOUND
    assert error_of(rate(bob, ids["message_id"])) == NOT_FOUND
    assert error_of(submit(bob, ids["tool_call_id"])) == NOT_FOUND


def test_an_approval_of_agos_is_known_from_its_messages_status(site, visit, fake):
    alice, bob = visit(site, "alice"), visit(site, "bob")
    message_id = alice.ask()[0].data["message_id"]
    fake.reply_next(200, {"id": message_id, "approval": {"id": "approval-1"}})
    alice.get(f"{API}/messages/{message_id}/status")
    path, body = f"{API}/approvals/approval-1/decision", BODIES["decide_approval"]

    assert error_of(bob.post(path, json=body)) == NOT_FOUND
    assert alice.post(path, json=body).status_code == 204


def test_after_a_restart_300_conversations_are_still_the_visitors(start_site, visit, fake):
    async def fill():
        client = make_ago(fake.base_url).client(Identity("alice", jwt="secret-token-of-alice"))
        return [await client.send("Hello") for _ in range(300)]

    oldest, *_, newest = asyncio.run(fill())
    alice = visit(start_site(**ON), "alice")

    assert rate(alice, newest.message_id).status_code == 200
    assert error_of(rate(alice, oldest.message_id)) == NOT_FOUND
    assert rate(alice, oldest.message_id, in_conversation=oldest.conversation_id).status_code == 200
    assert not fake.last_request.query
    before = scans(fake)
    assert {read(alice, id).status_code for id in fake.conversation_ids[::10]} == {200}
    assert scans(fake) == before


def test_a_page_that_names_its_conversation_costs_a_worker_without_redis_one_read_and_is_never_held_up(
    start_site, visit, fake
):
    here, there = (visit(start_site(), "alice") for _ in range(2))

    for _ in range(6):
        ids = chat(fake, here)
        before, named = len(fake.requests), {"in_conversation": ids["conversation_id"]}
        result = there.post(f"{API}/tool-calls/{ids['tool_call_id']}/submit", params=named, json={"formData": {}})
        rest = there.post(f"{API}/messages/{ids['message_id']}/continue", params=named)

        assert (result.status_code, rest.status_code) == (200, 200)
        reads = [request.path for request in fake.requests[before:] if request.method == "GET"]
        assert reads[:2] == ["/api/sdk/v1/conversations", f"/api/sdk/v1/conversations/{ids['conversation_id']}"]
    assert scans(fake) == 6


def test_naming_a_conversation_makes_nothing_ones_own(start_site, visit, fake):
    site = start_site(**ON, display=Display(default="full"))
    ids, bob = chat(fake, visit(site, "alice")), visit(site, "bob")
    own = bob.ask()[0].data["thread"]["id"]

    for named in (ids["conversation_id"], own):
        assert error_of(rate(bob, ids["message_id"], in_conversation=named)) == NOT_FOUND
    assert error_of(rate(bob, ids["message_id"], in_conversation="../x")) == (400, "invalid_request")
    assert fake.requests_to(ids["conversation_id"]) == fake.requests_to("/feedback") == []


def test_a_page_that_names_the_wrong_conversation_of_its_own_is_still_served(start_site, visit, fake):
    alice = visit(start_site(), "alice")
    first, second = alice.ask()[0].data, alice.ask()[0].data

    restarted = visit(start_site(), "alice")

    assert rate(restarted, first["message_id"], in_conversation=second["thread"]["id"]).status_code == 200


@pytest.mark.parametrize("wire", [AG_UI, AI_SDK], ids=["ag-ui", "ai-sdk"])
def test_a_dialect_answers_a_call_in_an_old_conversation_after_a_restart(start_site, visit, fake, wire):
    functions = [{"name": "showBasket", "description": "Show it."}]
    alice = visit(start_site(ai_sdk_functions=functions), "alice")
    fake.script(FunctionCall("showBasket"), "Shown.")
    paused = alice.post(wire.path, json=wire.body(wire.message("user", "Hi"), tools=wire.tools))
    result = wire.result(re.search(r'"toolCallId":"(.+?)"', paused.text)[1])
    for _ in range(5):
        alice.ask()

    restarted = visit(start_site(ai_sdk_functions=functions), "alice")

    assert "Shown." in restarted.post(wire.path, json=wire.body(result, handle=wire.handle_in(paused))).text


async def test_the_python_client_is_the_sites_own_code_and_needs_no_look_up(fake):
    identity = Identity("alice", jwt="secret-token-of-alice")
    reply = await make_ago(fake.base_url).client(identity).send("Hello")

    restarted = make_ago(fake.base_url).client(identity)
    await restarted.feedback(reply.message_id, "positive")
    await restarted.send("Again", conversation_id=reply.conversation_id)

    assert scans(fake) == 0


def test_made_up_ids_do_not_multiply_requests_and_a_scan_that_must_wait_is_a_429(visit_both, fake):
    here, there = visit_both(**ON)
    own = here.ask()[0].data["thread"]["id"]

    refusals = [rate(visitor, secrets.token_hex()) for visitor in (here, there) * 15]

    assert [error_of(refusal) for refusal in refusals] == [NOT_FOUND] * 4 + [(429, "rate_limited")] * 26
    assert 0 < int(refusals[-1].headers["retry-after"]) <= 10
    assert scans(fake) == 4
    assert read(there, own).status_code == 200


def test_requests_that_miss_together_share_one_scan(start_site, visit, fake):
    asked, gate = [], Gate()
    alice = visit(start_site(**ON, authorize=lambda *_: asked.append(1) or True), "alice")
    fake.reply_next(200, {"data": [], "has_more": False}, after=gate)

    with ThreadPoolExecutor(10) as pool:
        refusals = [pool.submit(rate, alice, f"made-up-{number}") for number in range(10)]
        wait_until(lambda: len(asked) == 10)
        gate.wait_until_reached()
        alice.get("/ago/session")
        gate.open()

    assert {error_of(refusal.result()) for refusal in refusals} == {NOT_FOUND}
    assert scans(fake) == 1


@pytest.mark.parametrize(("status", "refusal"), [(500, (502, "upstream_error")), (429, (429, "rate_limited"))])
def test_a_history_that_cannot_be_read_lets_nothing_through_and_is_no_404(site, visit, fake, status, refusal):
    alice = visit(site, "alice")
    fake.refuse_next(status, "Not now")

    assert error_of(stop(alice, "message-1")) == refusal
    assert fake.requests_to("/stop") == []


def test_the_same_user_and_id_at_another_tenant_is_not_ones_own(start_site, visit, fake):
    ago = make_ago(None, **ON, tenant=lambda request, _: Tenant(f"https://{request.headers['x-org']}.example"))
    with fake.serving(ago):
        alice = visit(start_site(ago), "alice")
        alice.headers["x-org"] = "one"
        ids = chat(fake, alice)
        alice.headers["x-org"] = "two"

        assert error_of(read(alice, ids["conversation_id"])) == NOT_FOUND


@pytest.mark.parametrize("wire", [AG_UI, AI_SDK], ids=["ag-ui", "ai-sdk"])
def test_a_dialects_chat_survives_a_restart_but_not_losing_its_conversation(start_site, visit, fake, wire):
    def post(handle=None):
        alice = visit(start_site(**ON), "alice")
        return alice.post(wire.path, json=wire.body(wire.message("user", secrets.token_hex()), handle=handle))

    handle = wire.handle_in(post(wire.handle_in(post())))
    assert len(fake.conversation_ids) == 1
    fake.reply_next(200, {"data": [], "has_more": False}, to="/conversations")

    assert error_of(post(handle)) == NOT_FOUND
    assert len(fake.requests_to("/messages")) == 2


def test_forget_erases_the_ids_even_of_an_answer_that_is_running(start_site, visit, fake, redis_url):
    ago = make_ago(fake.base_url, **ON, redis_url=redis_url, secret=secrets.token_hex())
    alice = visit(start_site(ago), "alice").like_our_widget()
    fake.script("Half", Gate())

    with redis.Redis.from_url(redis_url) as client, alice.asking() as frames:
        remembered = f"*:flag:own-*:{alice.headers['x-ago-viewer']}:*"
        wait_until(lambda: len(client.keys(remembered)) == 2)
        asyncio.run(ago.forget(Identity("alice", jwt="secret-token-of-alice")))
        assert final_status(list(frames)) == "CANCELED"
        alice.get("/ago/session")

        assert client.keys(remembered) == []


@pytest.mark.parametrize("path", ["/conversations", "/conversations/c-1"], ids=["a list", "a scan"])
def test_a_reply_that_arrives_after_forget_is_not_remembered(start_site, visit, fake, path):
    ago, gate = make_ago(fake.base_url, **ON), Gate()
    alice = visit(start_site(ago), "alice")
    fake.reply_next(200, {"data": [{"id": "c-1"}], "has_more": False}, after=gate)

    with ThreadPoolExecutor() as pool:
        pending = pool.submit(alice.get, API + path)
        gate.wait_until_reached()
        asyncio.run(ago.forget(Identity("alice")))
        assert pending.result(30).status_code == 503
        gate.open()

    assert alice.get(f"{API}/conversations/c-1").status_code == 404
    assert fake.requests_to("/c-1") == []
