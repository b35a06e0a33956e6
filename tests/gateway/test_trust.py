"""The browser supplies what the visitor says, never who they are or what they may reach."""

import json

import pytest
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from ago_asgi import Identity
from tests.gateway.support import our_log, raw_request
from tests.support.visitor import API, error_of

CLAIMS = dict.fromkeys(["email", "jwt", "permission", "permission_id", "EMAIL", "permissionId", "jwt[]"], "forged")


def test_no_header_from_the_browser_reaches_ago_in_any_spelling(alice, fake):
    names = ["X-User-Email", "X-User-Anon-Id", "X-Widget-Id", "X-Widget-Permission", "Authorization", "Cookie2"]
    names += ["X-Forwarded-For", "X-Forwarded-Host", "Forwarded", "Referer", "User-Agent", "Proxy-Authorization"]
    spellings = [spell(name) for name in names for spell in (str, str.upper, lambda name: name.replace("-", "_"))]
    headers = [*((name, "forged") for name in spellings), ("Connection", "X-User-Email, Authorization")]

    raw_request(alice, "GET", f"{API}/config")
    assert raw_request(alice, "GET", f"{API}/config", headers=headers) == (200, None)

    honest, forged = fake.requests
    assert forged.headers.items() == honest.headers.items()
    assert set(forged.headers) == {
        *("host", "accept", "accept-encoding", "user-agent"),
        *("authorization", "x-user-anon-id", "x-user-email"),
    }


def test_identity_in_the_query_or_the_body_is_dropped(alice, fake):
    alice.post(f"{API}/messages", params={**CLAIMS, "page": "1"}, json={"content": "Hi", **CLAIMS})
    alice.post(f"{API}/messages", data={"content": "Hi", **CLAIMS}, files={"files": b"x"})

    assert [(request.query, request.body) for request in fake.requests] == [
        ({"page": "1"}, {"content": "Hi"}),
        ({}, {"content": "Hi"}),
    ]


def test_a_ticket_carries_the_signed_in_email_or_else_the_one_typed(start_site, visit, fake):
    site = start_site(allow_anonymous=True)

    for visitor in (visit(site, "alice"), visit(site)):
        visitor.post(f"{API}/tickets", files={"email": (None, "typed@example.com")})

    assert [request.body["email"] for request in fake.requests] == ["alice@example.com", "typed@example.com"]
    assert "x-user-email" not in fake.last_request.headers


def test_the_hosts_metadata_wins_key_by_key(start_site, visit, fake):
    site = start_site(identify=lambda request: Identity(1, metadata={"plan": "free"}, data="host only"))

    visit(site).ask(metadata={"plan": "gold", "page": "/"})

    assert fake.last_request.body == {"content": "Hello", "metadata": {"plan": "free", "page": "/"}}


def test_a_guest_cannot_claim_a_users_history(start_site, visit, fake):
    site = start_site(allow_anonymous=True, verify_ownership=False)
    conversation_id = visit(site, "alice").ask()[0].data["thread"]["id"]
    guest = visit(site, guest_id=fake.last_request.headers["x-user-anon-id"])

    assert guest.get(f"{API}/conversations").json()["data"] == []
    assert guest.get(f"{API}/conversations/{conversation_id}").status_code == 403


@pytest.mark.parametrize(("kind", "body"), [("application/json", "{}"), ("text/event-stream", "data: {}\n\n")])
def test_no_cookie_or_other_header_of_agos_crosses(start_site, visit, fake, kind, body):
    # No session, since an older Starlette sets that cookie again on every response.
    alice = visit(start_site(identify=lambda request: Identity("alice")))
    alice.cookies.set("theme", "dark")
    theirs = {"Set-Cookie": "sessionid=ago; Path=/", "Location": fake.base_url, "Access-Control-Allow-Origin": "*"}
    fake.reply_next(200, body, {"Content-Type": kind, "Cache-Control": "public", **theirs})

    response = alice.post(f"{API}/messages", json={"content": "Hi"})
    alice.get(f"{API}/config")

    assert not any(name in response.headers for name in [*theirs, "X-Ago-Stand-In"])
    assert (response.headers["cache-control"], response.headers["x-content-type-options"]) == ("no-store", "nosniff")
    assert ["cookie" in request.headers for request in fake.requests] == [False, False]


def test_fixed_headers_go_with_every_request_and_a_users_own_win(start_site, visit, fake):
    site = start_site(
        headers={"Origin": " https://shop.example ", "X-Tenant-Key": "shared"},
        identify=lambda request: Identity(1, permission="staff", headers={"x-tenant-KEY": "own"}),
    )

    visit(site).get(f"{API}/config", headers={"X-Tenant-Key": "forged", "Origin": site})

    sent = [fake.last_request.headers.getlist(name) for name in ("origin", "x-tenant-key", "x-widget-permission")]
    assert sent == [["https://shop.example"], ["own"], ["staff"]]


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "https://blog.shop.example"},
        {"Sec-Fetch-Site": "cross-site", "Origin": "https://shop.example"},
        {"Origin": "https://other.example"},
        {"Origin": "https://shop.example.other.example"},
        {"Origin": "https://shop.example:8443"},
        {"Origin": "https://app.example.other.example"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_cross_site_request_is_refused_even_when_it_only_reads(start_site, visit, fake, caplog, headers):
    alice = visit(start_site(trusted_origins=["https://app.example"]), "alice")
    alice.headers.update({"Host": "shop.example", **headers})

    assert error_of(alice.post(f"{API}/messages", json={"content": "Hi"})) == (403, "cross_site")
    assert error_of(alice.get(f"{API}/conversations")) == error_of(alice.get("/ago/session")) == (403, "cross_site")
    assert alice.get("/ago/widget.js").status_code == 200
    assert "trusted_origins" in our_log(caplog)
    assert fake.requests == []


def test_the_sites_own_pages_and_trusted_origins_pass(start_site, visit):
    alice = visit(start_site(trusted_origins=[" HTTPS://App.Example:443/ "]), "alice")
    allowed = [
        {"Sec-Fetch-Site": "same-origin", "Origin": "https://shop.example", "Host": "behind-a-proxy:8000"},
        {"Origin": "https://Shop.Example", "Host": "shop.example:443"},
        {"Sec-Fetch-Site": "cross-site", "Origin": "https://app.example"},
        {"Origin": "https://app.example"},
    ]

    assert [alice.post(f"{API}/forms/submit", headers=headers).status_code for headers in allowed] == [200] * 4


def test_an_address_typed_into_the_browser_may_read_but_not_write(alice):
    alice.headers["Sec-Fetch-Site"] = "none"

    assert alice.get(f"{API}/config").status_code == 200
    assert error_of(alice.post(f"{API}/forms/submit")) == (403, "cross_site")


def test_the_hosts_cors_middleware_serves_a_trusted_origin(start_site, visit):
    origin = "https://app.example"
    cors = Middleware(CORSMiddleware, allow_origins=[origin], allow_methods=["*"], allow_credentials=True)
    alice = visit(start_site(trusted_origins=[origin], middleware=[cors]), "alice")
    alice.headers["Origin"] = origin

    assert alice.options(f"{API}/messages", headers={"Access-Control-Request-Method": "POST"}).status_code == 200
    assert alice.post(f"{API}/messages", json={"content": "Hi"}).headers["access-control-allow-origin"] == origin


@pytest.mark.parametrize(
    ("options", "named", "sent"),
    [
        ({}, None, None),
        ({"agent": "support"}, None, "support"),
        ({"agent": "support"}, "", "support"),
        ({"agent": "support"}, " Support ", "support"),
        ({"agent": "support", "agents": ["sales"]}, "sales", "sales"),
        ({"agents": {"Sales": "ag-17"}}, "sales", "ag-17"),
        ({"agent": "support", "identify": lambda request: Identity(1, agent="vip")}, None, "vip"),
    ],
)
def test_the_agent_is_the_default_or_an_allowed_one(start_site, visit, fake, options, named, sent):
    judged = []
    site = start_site(authorize=lambda request, identity, action: not judged.append(action.agent), **options)

    visit(site, "alice").ask(agent_id=named)

    assert judged == [fake.last_request.body.get("agent_id")] == [sent]


def test_another_agent_is_refused_wherever_it_is_named(start_site, visit, fake, caplog):
    alice = visit(start_site(agent="support", agents={"sales": "ag-17"}), "alice")

    responses = [
        alice.post(f"{API}/messages", json={"content": "Hi", "agent_id": "staff"}),
        alice.post(f"{API}/messages", json={"content": "Hi", "agent_id": "ag-17"}),
        alice.post(f"{API}/messages", json={"content": "Hi", "agent_id": "support", "agentId": "staff"}),
        alice.post(f"{API}/messages?agent_id=staff", json={"content": "Hi"}),
        alice.post(f"{API}/messages", data={"content": "Hi", "agent_id": "staff"}, files={"files": b"x"}),
        alice.post(f"{API}/messages/m1/continue", json={"agent_id": "staff"}),
        alice.post(f"{API}/proactive/evaluate", json={"agent": "staff"}),
        alice.post(f"{API}/proactive/events", json={"events": [{"agent": "support"}, {"agent": "staff"}]}),
    ]

    assert {error_of(response) for response in responses} == {(403, "agent_not_allowed")}
    assert "'staff'. Add it to agents" in our_log(caplog)
    assert fake.requests == []


def test_a_repeated_json_key_reaches_ago_once_with_the_value_that_was_checked(start_site, visit, fake):
    body = '{"content": "Hi", "agent_id": "staff", "agent_id": "support"}'

    visit(start_site(agent="support"), "alice").post(
        f"{API}/messages", content=body, headers={"Content-Type": "application/json"}
    )

    assert fake.last_request.body == {"content": "Hi", "agent_id": "support"}
    assert int(fake.last_request.headers["content-length"]) <= len(json.dumps(fake.last_request.body))


def test_the_browser_cannot_pass_its_functions_or_context_off_as_the_servers(alice, fake):
    alice.ask(
        client_functions=[{"name": "host__refund"}, {"name": "scroll"}],
        client_context={"entries": {"server:account": {"data": "staff"}, "page": {"data": "/"}}},
    )

    assert fake.last_request.body["client_functions"] == [{"name": "scroll"}]
    assert fake.last_request.body["client_context"] == {"entries": {"page": {"data": "/"}}}
