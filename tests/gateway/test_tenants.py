"""One `Ago` serves many tenants, and nothing crosses between them, even where every id is the same."""

import asyncio
import dataclasses
import gc
import pickle
import re
from contextlib import aclosing, closing, suppress

import httpx
import pytest
from fastapi import FastAPI, Request
from fastapi.encoders import jsonable_encoder
from starlette.responses import HTMLResponse

from ago_asgi import Action, Ago, Call, ConfigurationError, Identity, Limits, Tenant
from ago_asgi.testing import FakeAgo, FunctionCall, Gate
from ago_asgi.upstream import pools
from tests.dialects.wire import AG_UI, AI_SDK
from tests.gateway.support import our_log
from tests.support.site import SECRET, make_ago
from tests.support.visitor import API, error_of, text_of

SAME_IDS = {"message_id": "m-1", "thread": {"id": "c-1"}, "status": "IN_PROGRESS"}


@pytest.fixture
def other_fake():
    other = FakeAgo(strict=True)
    with other.running():
        yield other


@pytest.fixture
def tenants(fake, other_fake):
    return {
        "acme": Tenant(fake.base_url, agent="acme-help", agents=["acme-sales"], headers={"X-Key": "acme's key"}),
        "zeta": Tenant(other_fake.base_url),
    }


@pytest.fixture
def open_orgs(start_site, visit, tenants):
    """Alice as a member of each organisation, with the same id, on one `Ago`."""

    def open_(ago=None, **options):
        site = start_site(ago or make_ago(None, tenant=choose_among(tenants), **options))
        visitors = [visit(site, "alice") for _ in tenants]
        for visitor, org in zip(visitors, tenants, strict=True):
            visitor.headers["X-Org"] = org
        return visitors

    return open_


def choose_among(tenants):
    return lambda request, identity: tenants.get(request.headers.get("x-org"))


def send(visitor, **fields):
    return visitor.post(f"{API}/messages", json={"content": "Hi", **fields})


def test_each_tenant_gets_its_own_headers_and_agents_and_none_of_agos_own(start_site, visit, tenants, fake, other_fake):
    own = {"headers": {"X-Site": "the site's key"}, "agent": "site-help", "agents": ["site-sales"]}
    alice = visit(start_site(tenant=choose_among(tenants), **own), "alice")

    def sent(org, to):
        alice.headers["X-Org"] = org
        alice.ask()
        request = to.last_request
        return request.body.get("agent_id"), request.headers.get("x-key"), request.headers.get("x-site")

    assert sent("unknown", fake) == ("site-help", None, "the site's key")
    assert sent("acme", fake) == ("acme-help", "acme's key", None)
    assert sent("zeta", other_fake) == (None, None, None)
    for agent in ("site-help", "site-sales", "acme-sales"):
        assert error_of(send(alice, agent_id=agent)) == (403, "agent_not_allowed")


def test_with_no_tenant_and_no_base_url_argument_a_visitor_is_forbidden(start_site, visit, fake, monkeypatch):
    monkeypatch.setenv("AGO_BASE_URL", fake.base_url)
    ago = make_ago(None, tenant=lambda request, identity: None)

    assert (error_of(send(visit(start_site(ago), "alice"))), fake.requests) == ((403, "forbidden"), [])
    with pytest.raises(ConfigurationError, match="Say which tenant"):
        asyncio.run(ago.client(Identity(1)).send("Hi"))


@pytest.mark.parametrize(
    ("choose", "logged"),
    [
        (lambda request, identity: "https://acme.example", "tenant returned a str"),
        (lambda request, identity: Tenant("acme.example"), "base_url"),
        (lambda request, identity: identity.data.url, "tenant raised AttributeError"),
    ],
)
def test_a_tenant_function_that_fails_never_falls_back(start_site, visit, fake, caplog, choose, logged):
    assert error_of(send(visit(start_site(tenant=choose), "alice"))) == (500, "identity_error")
    assert fake.requests == []
    assert logged in our_log(caplog)


def test_a_turn_stays_in_its_tenant_though_the_other_uses_the_same_ids(open_orgs, fake, other_fake):
    at_acme, at_zeta = open_orgs()
    gate = Gate()
    fake.script(SAME_IDS, "For Acme", gate, {"status": "DONE"}, raw=True)
    other_fake.script(SAME_IDS, "For Zeta", {"status": "DONE"}, raw=True)

    with at_acme.asking() as frames:
        gate.wait_until_reached()
        next(frames)
        assert at_zeta.get("/ago/session").json()["open_turns"] == []
        assert error_of(at_zeta.get("/ago/turns/m-1")) == (404, "not_found")
        at_zeta.post(f"{API}/messages/m-1/stop")
        at_zeta.ask()
        gate.open()
        assert list(frames)[-1].data["status"] == "DONE"

    assert [re.findall("For \\w+", each.get("/ago/turns/m-1").text) for each in (at_acme, at_zeta)] == [
        ["For Acme"],
        ["For Zeta"],
    ]


def test_an_approval_is_settled_only_in_its_tenant_and_callbacks_learn_which(open_orgs, tenants, fake):
    actions, calls = [], []
    ago = make_ago(
        None, tenant=choose_among(tenants), authorize=lambda request, identity, action: not actions.append(action)
    )

    @ago.function(confirm="Refund?")
    def refund(call: Call) -> None:
        """Refund the last order."""
        calls.append(call.tenant)

    at_acme, at_zeta = open_orgs(ago)
    fake.script(FunctionCall("host__refund"))

    with at_acme.asking() as frames:
        question = next(frame.data for frame in frames if frame.data.get("type") == "confirmation_input")
        confirm = f"/ago/api/tool-calls/{question['id']}/confirm/"
        assert (error_of(at_zeta.post(confirm)), calls) == ((404, "not_found"), [])
        at_acme.post(confirm).raise_for_status()
        list(frames)

    assert calls == [tenants["acme"]]
    assert [action.tenant for action in actions] == [tenants["acme"], tenants["zeta"], tenants["acme"]]


@pytest.mark.parametrize("wire", [AG_UI, AI_SDK], ids=["ag-ui", "ai-sdk"])
def test_a_dialects_handle_is_no_good_at_another_tenant(open_orgs, other_fake, wire):
    at_acme, at_zeta = open_orgs()
    handle = wire.handle_in(at_acme.post(wire.path, json=wire.body(wire.message("user", "Hi"))))
    body = wire.body(wire.message("user", "More"), handle=handle)

    assert at_acme.post(wire.path, json=body).status_code == 200
    assert (error_of(at_zeta.post(wire.path, json=body)), other_fake.requests) == ((403, "forbidden"), [])


def test_a_server_calls_id_at_one_tenant_does_not_block_the_same_id_at_another(open_orgs, tenants, fake, other_fake):
    ago = make_ago(None, tenant=choose_among(tenants), verify_ownership=False)
    ago.function(name="refund", description="Refund.", confirm="Refund?")(lambda: None)
    at_acme, at_zeta = open_orgs(ago)
    fake.script(FunctionCall("host__refund"))

    with at_acme.asking() as frames:
        question = next(frame.data for frame in frames if frame.data.get("type") == "confirmation_input")
        history = httpx.get(
            f"{fake.base_url}/api/sdk/v1/conversations/{fake.conversation_ids[0]}",
            headers={"X-User-Anon-Id": fake.last_request.headers["x-user-anon-id"]},
            trust_env=False,
        )
        submit = f"{API}/tool-calls/{history.json()['messages'][-1]['tool_call_data'][0]['id']}/submit"
        other_fake.reply_next(200, {"status": "ok"})

        assert error_of(at_acme.post(submit, json={"formData": {}})) == (404, "not_found")
        assert at_zeta.post(submit, json={"formData": {}}).status_code == 200
        at_acme.post(f"/ago/api/tool-calls/{question['id']}/reject/")
        list(frames)


def test_the_browser_can_tell_tenants_apart_without_learning_their_addresses(open_orgs, fake):
    at_acme, at_zeta = open_orgs(limits=Limits(messages="1/day"))
    acme, zeta = (visitor.get("/ago/session").json() for visitor in (at_acme, at_zeta))

    assert acme["viewer"] != zeta["viewer"]
    assert acme["tenant"] != zeta["tenant"]
    assert re.fullmatch("[0-9a-f]{16}", acme["tenant"])
    assert error_of(at_zeta.get(f"{API}/config", headers={"X-Ago-Viewer": acme["viewer"]})) == (409, "viewer_changed")
    assert [send(visitor).status_code for visitor in (at_acme, at_acme, at_zeta)] == [200, 429, 200]


@pytest.mark.parametrize("name", ["alice", None], ids=["signed in", "guest"])
@pytest.mark.parametrize("secret", [None, "the tenant's own secret"])
def test_a_tenant_has_the_ids_that_an_ago_of_its_own_gave(start_site, visit, fake, name, secret):
    def ids(**options):
        visitor = visit(start_site(make_ago(allow_anonymous=True, **options)), name)
        visitor.ask()
        return fake.last_request.headers["x-user-anon-id"], visitor.get("/ago/session").json()["viewer"]

    tenant = Tenant(f" {fake.base_url}/api/sdk/v1/ ", secret=secret)

    assert ids(base_url=None, tenant=lambda *_: tenant) == ids(base_url=fake.base_url, secret=secret or SECRET)


async def test_the_python_client_speaks_to_the_tenant_that_it_is_given(tenants, fake, other_fake):
    ago = make_ago(other_fake.base_url, agent="site-help")

    await ago.client(Identity(1), tenant=tenants["acme"]).send("Hi")
    await ago.aclose()

    assert (fake.last_request.body["agent_id"], fake.last_request.headers["x-key"]) == ("acme-help", "acme's key")
    assert other_fake.requests == []


def test_the_stand_in_takes_over_every_tenant_and_keeps_them_apart(start_site, visit):
    tenants = {org: Tenant(f"https://{org}.invalid", headers={"X-Key": org}) for org in ("acme", "zeta")}
    ago = make_ago(None, enabled=False, tenant=choose_among(tenants))
    alice = visit(start_site(ago), "alice")

    with FakeAgo(strict=True).serving(ago) as stand_in:
        assert error_of(send(alice)) == (403, "forbidden")
        alice.headers["X-Org"] = "acme"
        assert text_of(alice.ask())
        listed = [alice.get(f"{API}/conversations", headers={"X-Org": org}).json()["data"] for org in tenants]

    assert [len(conversations) for conversations in listed] == [1, 0]
    assert [request.headers["x-key"] for request in stand_in.requests] == ["acme", "acme", "zeta"]


def test_a_tenant_is_checked_frozen_and_keeps_its_secrets_out_of_its_repr():
    tenant = Tenant("HTTPS://Acme.example:443/", " help ", headers={"X-Key": "hush"}, secret="hush" * 4)

    assert tenant == Tenant("https://acme.example", "help", headers={"x-key": "hush"}, secret="hush" * 4)
    assert "hush" not in repr(tenant) + repr(dataclasses.asdict(Action("send", tenant=tenant)))
    assert jsonable_encoder(Action("send", tenant=tenant))["tenant"] == {
        "base_url": "https://acme.example",
        "agent": "help",
        "agents": {},
    }
    assert tenant != Tenant("https://acme.example", "help", headers={"x-key": "other"}, secret="hush" * 4)
    assert pickle.loads(pickle.dumps(tenant)) in {tenant}
    with pytest.raises(AttributeError):
        tenant.agent = "other"
    with pytest.raises(AttributeError):
        del tenant.secret
    for wrong in ({"base_url": None}, {"secret": "hush"}, {"headers": {"Cookie": "hush"}}, {"agents": "hush"}):
        with pytest.raises(ConfigurationError, match=next(iter(wrong))) as raised:
            Tenant(**{"base_url": "https://acme.example", **wrong})
        assert "hush" not in str(raised.value)


def test_under_a_mount_per_organisation_no_page_gets_another_organisations_snippet(host, visit, fake, caplog):
    ago = Ago(secret=SECRET, allow_anonymous=True, tenant=lambda request, _: Tenant(fake.base_url, **agent_of(request)))
    app = FastAPI()
    app.mount("/o/{org}/ago", ago)

    def agent_of(request):
        return {"agent": request.path_params["org"]}

    @app.get("/o/{org}/invoices")
    @app.get("/pricing")
    def page(request: Request):
        return HTMLResponse(ago.widget(request))

    visitor = visit(host(app))

    for org in ("acme", "z%C3%A9ta"):
        assert f'src="/o/{org}/ago/widget.js"' in visitor.get(f"/o/{org}/invoices").text
    assert visitor.get("/pricing").text == ago.widget() == ""
    assert our_log(caplog).count("path parameter") == 1
    visitor.post("/o/acme/ago/api/sdk/v1/messages", json={"content": "Hi"})
    assert fake.last_request.body["agent_id"] == "acme"


async def test_a_thousand_tenants_that_were_each_used_once_leave_no_connection_task_or_tenant_behind(monkeypatch):
    async def answer(reader, writer):
        with closing(writer), suppress(asyncio.IncompleteReadError):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")

    monkeypatch.setattr(pools, "KEEP_ALIVE_SECONDS", 0.05)
    ago, used = Ago(secret=SECRET, allow_anonymous=True, tenant=lambda *_: None), set()
    tasks_before = asyncio.all_tasks()

    for number in range(1000):
        # A port each, since a pool goes by host and port.
        with closing(await asyncio.start_server(answer, "127.0.0.1")) as server:
            tenant = Tenant(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/{number}")
            used.add(tenant.base_url)
            await ago.client(Identity(1), tenant=tenant).conversations()

    # A tenant's task ends when we close its connection.
    async with asyncio.timeout(30):
        await asyncio.gather(*asyncio.all_tasks() - tasks_before)
    gc.collect()
    assert sum(type(each) is Tenant and each.base_url in used for each in gc.get_objects()) <= 1
    await ago.aclose()


@pytest.mark.parametrize("through_proxy", [False, True])
async def test_a_tenant_that_is_in_use_keeps_its_connection(monkeypatch, through_proxy):
    connections = []

    async def answer(reader, writer):
        connections.append(writer)
        with closing(writer), suppress(asyncio.IncompleteReadError):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")

    ago = Ago(secret=SECRET, allow_anonymous=True, tenant=lambda *_: None)
    async with await asyncio.start_server(answer, "127.0.0.1") as server, aclosing(ago):
        port = server.sockets[0].getsockname()[1]
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", "")
        tenant = Tenant(f"http://{'127.0.0.2' if through_proxy else '127.0.0.1'}:{port}")
        for _ in range(3):
            await ago.client(Identity(1), tenant=tenant).conversations()

        assert len(connections) == 1
