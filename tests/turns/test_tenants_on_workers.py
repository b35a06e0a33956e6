"""Two tenants that use the very same user, conversation, message and call ids stay apart, on one worker or two."""

import asyncio

import pytest

from ago_asgi import Identity, Tenant
from ago_asgi.testing import FakeAgo, Gate, Tool
from tests.support.servers import wait_until
from tests.support.visitor import API, error_of, text_of

from .support import decide, final_status, open_turns, read_until, replayed, stop, when_known

NOT_FOUND = (404, "not_found")
SAME_IDS = {"message_id": "m-1", "thread": {"id": "c-1"}, "status": "IN_PROGRESS"}
SAME_CALL = Tool("client_function", id="call-1", function_name="host__refund", arguments={})
PAUSE = {"status": "WAITING_CLIENT", "waiting_tool_call_ids": ["call-1"]}
OK = {"status": "ok"}


@pytest.fixture
def fakes(fake):
    other = FakeAgo(strict=True)
    with other.running():
        yield {"acme": fake, "zeta": other}


@pytest.fixture
def tenants(fakes):
    return {org: Tenant(fake.base_url) for org, fake in fakes.items()}


@pytest.fixture
def agos():
    return []


@pytest.fixture
def records():
    return []


@pytest.fixture
def open_orgs(start_workers, visit, tenants, agos, records):
    """For each organisation, Alice on the first worker and on the second."""

    def prepare(ago):
        agos.append(ago)
        ago.function(name="refund", description="Refund.", confirm=True)(lambda: "Refunded")
        ago.on_call(lambda identity, record: records.append((record.tenant, record.outcome)))

    def member(address, org):
        alice = visit(address, "alice")
        alice.headers["X-Org"] = org
        return alice.like_our_widget()

    def open_(**options):
        addresses = start_workers(prepare, tenant=lambda request, _: tenants[request.headers["x-org"]], **options)
        return [[member(address, org) for address in addresses] for org in tenants]

    return open_


def test_a_turn_is_seen_replayed_and_stopped_only_in_its_tenant(open_orgs, fakes):
    (acme_here, acme_there), (zeta_here, zeta_there) = open_orgs(verify_ownership=False)
    gate = Gate()
    fakes["acme"].script(SAME_IDS, "For Acme", gate, {"status": "DONE"}, raw=True)
    fakes["zeta"].script(SAME_IDS, "For Zeta", {"status": "DONE"}, raw=True)
    fakes["zeta"].reply_next(200, OK, to="/stop")

    with acme_here.asking() as frames:
        when_known(acme_there, "m-1")
        assert open_turns(zeta_there) == []
        assert error_of(zeta_there.get("/ago/turns/m-1")) == NOT_FOUND
        assert stop(zeta_there, "m-1").status_code == 200
        zeta_there.ask()
        gate.open()
        assert final_status(list(frames)) == "DONE"

    texts = [text_of(replayed(alice, "m-1")) for alice in (acme_here, acme_there, zeta_here, zeta_there)]
    assert texts == ["For Acme", "For Acme", "For Zeta", "For Zeta"]
    assert fakes["acme"].requests_to("/stop") == []


def test_the_same_call_is_asked_decided_and_recorded_once_in_each_tenant(open_orgs, fakes, tenants, records):
    (acme_here, acme_there), (zeta_here, zeta_there) = open_orgs()
    for fake in fakes.values():
        fake.script(SAME_IDS, SAME_CALL, PAUSE, raw=True)
        fake.reply_next(200, {"messages": []}, to="/c-1")
        fake.reply_next(200, OK, to="/submit")
        fake.reply_next(200, 'data: {"status": "DONE"}\n\n', {"content-type": "text/event-stream"}, to="/continue")

    with acme_here.asking() as at_acme, zeta_there.asking() as at_zeta:
        acmes, zetas = (read_until(frames, type="confirmation_input")[-1].data["id"] for frames in (at_acme, at_zeta))
        for stranger, approval_id in ((zeta_here, acmes), (zeta_there, acmes), (acme_here, zetas), (acme_there, zetas)):
            assert error_of(decide(stranger, approval_id)) == NOT_FOUND
        assert decide(acme_there, acmes).status_code == 200
        assert final_status(list(at_acme)) == "DONE"
        wait_until(lambda: records)
        assert decide(zeta_here, zetas, "reject").status_code == 200
        assert final_status(list(at_zeta)) == "DONE"

    wait_until(lambda: len(records) == 2)
    assert records == [(tenants["acme"], "done"), (tenants["zeta"], "rejected")]


def test_forget_takes_one_tenants_turns_questions_and_known_ids_from_every_worker(
    open_orgs, fakes, tenants, agos, records
):
    at_acme, at_zeta = open_orgs(verify_ownership=True)
    for fake in fakes.values():
        fake.script(SAME_IDS, SAME_CALL, PAUSE, raw=True)

    def is_known(alice, fake):
        """The stand-in's list lacks this id, so only a worker's memory can vouch for it."""
        before = len(fake.requests_to("/c-1"))
        alice.get(f"{API}/conversations/c-1")
        return len(fake.requests_to("/c-1")) > before

    with at_acme[0].asking() as forgotten, at_zeta[0].asking() as kept:
        for frames in (forgotten, kept):
            read_until(frames, type="confirmation_input")
        assert [is_known(alice, fakes["acme"]) for alice in at_acme] == [True, True]

        asyncio.run(agos[-1].forget(Identity("alice"), tenant=tenants["acme"]))

        assert final_status(list(forgotten)) == "CANCELED"
        wait_until(lambda: records)
        assert records == [(tenants["acme"], "canceled")]
        assert [(open_turns(alice), is_known(alice, fakes["acme"])) for alice in at_acme] == [([], False)] * 2
        assert [(len(open_turns(alice)), is_known(alice, fakes["zeta"])) for alice in at_zeta] == [(1, True)] * 2
        stop(at_zeta[1], "m-1")


def test_a_cookie_from_one_tenant_goes_to_nobody(start_site, visit, fake):
    # By name, since a cookie jar ignores what an IP address sets.
    address = fake.base_url.replace("127.0.0.1", "localhost")
    site = start_site(tenant=lambda request, identity: Tenant(f"{address}/{identity.id}"))
    fake.reply_next(200, {}, {"set-cookie": "session=acme; Path=/"})

    for name in ("acme", "zeta", "acme"):
        visit(site, name).get(f"{API}/config")

    assert [request.headers.get("cookie") for request in fake.requests] == [None] * 3
