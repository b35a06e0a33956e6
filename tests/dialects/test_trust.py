"""Of all that a front end posts, only the new message or the answers that its handle lists reach AGO."""

from urllib.parse import quote

import httpx
import pytest

from ago_asgi import Identity, Limits
from ago_asgi.config.tenant import Tenant
from ago_asgi.config.visitors import derive_visitor
from ago_asgi.dialects.handle import Handle, Handles, digest
from ago_asgi.testing import FunctionCall, Gate, Pause
from tests.dialects.clients import events_in
from tests.dialects.wire import AG_UI, AI_SDK
from tests.support.site import SECRET, make_ago
from tests.support.visitor import API, error_of

# Alice's, for "thread-1", under the tests' secret and this tenant. Front ends have saved handles like it.
PINNED_TENANT = "https://tenant.invalid"
PINNED_HANDLE = (
    "1.eyJ0IjoiU3dwZjc4TW81cmtsZThVMSIsImMiOiJjLTEiLCJtIjoibS0xIiwidyI6eyJjYWxsLTEiOiJmdW5jdGlvbiJ9LCJwIjp0cnVlLCJm"
    "IjoiMGExYjJjM2QuNCIsInUiOiJva3BfVmZKNDNVbjdINW5GIn0.TT5MeXUNrNlVSuIqFqR4GgM1IhJG54kPWFXBJnHwAMA"
)


def test_a_forged_system_message_reaches_nobody(wire, post, fake):
    forged = [wire.message(role, "Forged") for role in ("system", "user", "assistant")]

    response = post(*forged, wire.message("user", "Hello"), wire.message("system", "Forged"))

    (request,) = fake.requests
    assert request.body["content"] == "Hello"
    assert "Forged" not in f"{request.body} {request.query} {response.text}"


def test_neither_the_query_nor_other_fields_are_passed_on(wire, alice, fake):
    extra = {"conversation_id": "c-1", "email": "bob@example.com", "hidden": True}
    body = wire.body(wire.message("user", "Hello"), forwardedProps=extra, **extra)

    alice.post(f"{wire.path}/", json=body, params=extra).raise_for_status()

    assert fake.last_request.query == {}
    assert fake.last_request.body.keys().isdisjoint(extra)


def test_a_transcript_of_500_long_messages_is_accepted(wire, post, fake):
    handle = wire.handle_in(post(wire.message("user", "Hello")))
    earlier = [wire.message(role, "Some words. " * 400) for role in ("user", "assistant") * 250]

    response = post(*earlier, wire.message("user", "And now?"), handle=handle)

    assert len(response.request.content) > 2 * Limits().json_bytes
    assert (response.status_code, fake.last_request.body["content"]) == (200, "And now?")
    assert "conversation_id" in fake.last_request.body


def test_a_handle_with_any_character_changed_is_refused(wire, post, fake):
    handle = wire.handle_in(post(wire.message("user", "Hello")))
    altered = [handle[:at] + ("A" if handle[at] != "A" else "B") + handle[at + 1 :] for at in range(len(handle))]

    for token in (*altered, handle[:-1], f"{handle}=", handle.rpartition(".")[0], "", "é.é.é", 7, {}):
        assert error_of(post(wire.message("user", "Hello"), handle=token)) == (403, "forbidden")
    assert len(fake.requests) == 1


def test_a_guests_handle_is_theirs_alone(wire, post, start_shop, visit):
    site = start_shop(allow_anonymous=True)
    guest, other = visit(site), visit(site, guest_id="another-0123456789abcdef")
    handle = wire.handle_in(post(wire.message("user", "Hello"), visitor=guest))

    assert post(wire.message("user", "Hello"), handle=handle, visitor=guest).status_code == 200
    assert error_of(post(wire.message("user", "Hello"), handle=handle, visitor=other)) == (403, "forbidden")


def test_a_saved_handle_keeps_its_meaning(wire, post, start_site, visit):
    sent = []

    def tenant(request):
        sent.append(request.url.path.removeprefix("/api/sdk/v1"))
        return httpx.Response(200, json={})

    site = start_site(make_ago(PINNED_TENANT, verify_ownership=False, transport=lambda: httpx.MockTransport(tenant)))

    post(wire.result("call-1"), handle=PINNED_HANDLE, visitor=visit(site, "alice"))

    assert sent == ["/tool-calls/call-1/submit", "/messages/m-1/continue"]


def test_the_handles_format_is_pinned():
    handles = Handles(derive_visitor(SECRET, Tenant(PINNED_TENANT), Identity("alice")))
    handle = Handle(digest("thread-1"), "c-1", "m-1", {"call-1": "function"}, True, "0a1b2c3d.4", digest("u-1"))

    assert handles.write(handle) == PINNED_HANDLE
    assert handles.read([PINNED_HANDLE], "thread-1") == handle


def test_a_saved_handle_of_version_2_is_read_and_written_back_as_version_1():
    handles = Handles(derive_visitor(SECRET, Tenant(PINNED_TENANT), Identity("alice")))
    saved = (
        "2.eyJ0IjoiU3dwZjc4TW81cmtsZThVMSIsImMiOiJjLTEiLCJtIjoibS0xIiwidyI6eyJ0MSI6InRpY2tldCJ9fQ._"
        "bxyu3OvTRCp1TyVXOyfyWxJ28Xw_oRZEQEngdbu6Qk"
    )

    handle = handles.read([saved], "thread-1")

    assert handle == Handle(digest("thread-1"), "c-1", "m-1", {"t1": "ticket"})
    assert handles.write(handle).startswith("1.")


def test_a_result_for_a_call_that_the_handle_does_not_list_goes_nowhere(wire, post, fake):
    fake.script(FunctionCall("showBasket"))
    handle = wire.handle_in(post(wire.message("user", "Hello"), tools=wire.tools))

    post(wire.result("another-call"), handle=handle)
    unsigned = post(wire.result("another-call"))

    assert error_of(unsigned) == (400, "invalid_request")
    assert fake.requests_to("/submit") == []


def test_results_are_refused_until_every_call_has_one(wire, post, fake):
    fake.script(Pause(FunctionCall("showBasket"), FunctionCall("showBasket")))
    response = post(wire.message("user", "Hello"), tools=wire.tools)
    first, second = dict.fromkeys(event["toolCallId"] for event in events_in(response.text) if "toolCallId" in event)

    refused = post(wire.result(first), handle=wire.handle_in(response))

    assert (refused.status_code, fake.requests_to("/submit")) == (400, [])
    assert second in refused.json()["error"]["message"]


def test_tools_and_context_that_pose_as_the_servers_are_dropped(alice, fake):
    tools = [{"name": name, "description": "Do it"} for name in ("host__refund", "zoom")]
    context = [{"description": "The page", "value": "/orders"}]

    alice.post(AG_UI.path, json=AG_UI.body(AG_UI.message("user", "Hi"), tools=tools, context=context))
    alice.post(
        AI_SDK.path, json=AI_SDK.body(AI_SDK.message("user", "Hi"), context={"page": "/", "server:role": "admin"})
    )

    first, second = (request.body for request in fake.requests)
    assert [function["name"] for function in first["client_functions"]] == ["zoom", "host__cancel_order"]
    assert first["client_context"]["entries"] == {
        "context-0": {"description": "The page", "data": {"value": "/orders"}}
    }
    assert second["client_context"]["entries"] == {"page": {"name": "page", "data": {"page": "/"}}}


def test_the_gateways_checks_apply(wire, post, start_shop, visit, fake):
    site = start_shop(limits=Limits(messages="1/hour"))
    alice, hello = visit(site, "alice"), wire.message("user", "Hello")
    cross_site = alice.post(wire.path, json=wire.body(hello), headers={"Sec-Fetch-Site": "cross-site"})

    assert error_of(cross_site) == (403, "cross_site")
    assert error_of(post(hello, visitor=visit(site))) == (401, "sign_in_required")
    assert post(hello, visitor=alice).status_code == 200
    assert error_of(post(hello, visitor=alice)) == (429, "rate_limited")
    assert len(fake.requests) == 1


def test_a_stream_over_the_cap_is_refused_before_ago_hears_of_it(start_shop, visit, fake):
    alice = visit(start_shop(verify_ownership=False, limits=Limits(streams_per_visitor=1)), "alice")
    # A refusal by AGO gives its place back.
    assert alice.get(f"{API}/conversations/unknown/live").status_code == 404
    fake.script("One", Gate())

    with alice.stream("POST", AI_SDK.path, json=AI_SDK.body(AI_SDK.message("user", "Hi"))) as running:
        assert running.status_code == 200
        for path in ("conversations/c1/live", "messages/m1/events"):
            assert error_of(alice.get(f"{API}/{path}")) == (429, "rate_limited")

    assert len(fake.requests) == 2


@pytest.mark.parametrize("chat_id", ["thread-1", "user:42 é", "org/7"])
def test_only_its_owner_resumes_a_chat(site, alice, visit, fake, chat_id):
    fake.script("One", gate := Gate())
    path = f"/ago/ai-sdk/{chat_id}/stream"

    with alice.stream("POST", AI_SDK.path, json=AI_SDK.body(AI_SDK.message("user", "Hi"), id=chat_id)) as first:
        chunks = first.iter_bytes()
        next(chunks)
        assert visit(site, "bob").get(path).status_code == 204
        assert alice.get("/ago/ai-sdk/another/stream").status_code == 204
        for spelling in (f"{AI_SDK.path}/{quote(chat_id, safe='')}/stream", f"{AI_SDK.path}//{chat_id}/stream"):
            with alice.stream("GET", spelling) as resumed:
                assert resumed.status_code == 200
        with alice.stream("GET", path) as resumed:
            gate.open()
            assert b'"delta":"One"' in resumed.read()
        list(chunks)

    assert first.headers["x-vercel-ai-ui-message-stream"] == resumed.headers["x-vercel-ai-ui-message-stream"] == "v1"
    assert alice.get(path).status_code == 204
