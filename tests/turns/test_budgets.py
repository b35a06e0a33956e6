import asyncio
import socket
from contextlib import contextmanager

import pytest
from starlette.middleware import Middleware
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from ago_asgi import ConfigurationError, Limits, Timeouts
from ago_asgi.testing import FunctionCall, Gate
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of

from .support import BROWSER_FUNCTIONS, continued, following, having, open_turns, stop, submit, when_known


def send(visitor):
    return visitor.post(f"{API}/messages", json={"content": "Hello"})


def leave_running(fake, visitor):
    """Start an answer that never ends, drop the connection, and return its id."""
    fake.script(Gate())
    with visitor.asking() as frames:
        return next(frames).data["message_id"]


def test_messages_are_counted_per_visitor_across_workers(fake, start_workers, visit):
    first, second = start_workers(limits=Limits(messages=" 3 / Hour "))
    here, there = visit(first, "alice"), visit(second, "alice")
    assert [send(visitor).status_code for visitor in (here, there, here)] == [200] * 3

    refused = send(there)

    assert error_of(refused) == (429, "rate_limited")
    assert 1100 < int(refused.headers["retry-after"]) <= 1200
    assert len(fake.requests) == 3
    assert send(visit(second, "bob")).status_code == there.get(f"{API}/conversations").status_code == 200


def test_requests_of_every_kind_are_counted(start_workers, visit):
    first, second = start_workers(limits=Limits(requests="3/hour"))
    here, there = visit(first, "alice"), visit(second, "alice")
    assert [reply.status_code for reply in (here.get("/ago/session"), send(there), here.get(f"{API}/config"))] == [
        200
    ] * 3

    assert error_of(there.get("/ago/session")) == (429, "rate_limited")
    assert there.get("/ago/widget.js").status_code == 200


def test_a_turn_with_no_reader_counts_as_a_stream_until_it_ends(fake, visit_both):
    here, there = visit_both(limits=Limits(streams_per_visitor=2))
    running = [leave_running(fake, visitor) for visitor in (here, there)]

    for refused in (send(here), send(there)):
        assert (*error_of(refused), refused.headers["retry-after"]) == (429, "rate_limited", "5")
    stop(there, running[0])
    wait_until(lambda: send(there).status_code == 200)


def test_one_answer_after_another_fits_a_cap_of_one(visit_both):
    here, _ = visit_both(limits=Limits(streams_per_visitor=1, streams=1))

    assert [send(here).status_code for _ in range(20)] == [200] * 20


def test_a_visitor_at_the_cap_can_come_back_but_not_without_bound(fake, visit_both):
    here, there = visit_both(limits=Limits(streams_per_visitor=1))
    message_id = leave_running(fake, here)
    when_known(there, message_id)

    with following(there, message_id):
        assert error_of(here.get(f"/ago/turns/{message_id}")) == (429, "rate_limited")


def test_live_streams_count_and_are_freed_when_their_reader_leaves(start_site, visit):
    alice = visit(start_site(limits=Limits(streams_per_visitor=1, messages=None, requests=None)), "alice")
    live = f"{API}/conversations/{alice.ask()[0].data['thread']['id']}/live"

    with alice.stream("GET", live):
        assert error_of(alice.get(live)) == error_of(send(alice)) == (429, "rate_limited")
    wait_until(lambda: send(alice).status_code == 200)


def test_a_full_process_answers_overloaded(fake, start_site, visit):
    site = start_site(limits=Limits(streams=1))
    leave_running(fake, visit(site, "alice"))

    refused = send(visit(site, "bob"))

    assert (*error_of(refused), refused.headers["retry-after"]) == (503, "overloaded", "5")


def test_refusals_by_ago_use_up_no_stream(fake, start_site, visit):
    alice = visit(start_site(limits=Limits(streams_per_visitor=1)), "alice")
    for status, body in ((500, {"error": {}}), (200, b""), (502, "<html>")):
        fake.reply_next(status, body)
        send(alice)
    assert alice.get("/ago/turns/unknown").status_code == alice.get("/ago/turns/unknown").status_code == 404

    assert send(alice).status_code == 200


def test_no_budget_starves_a_stop_or_the_end_of_a_pause(fake, visit_both):
    here, there = visit_both(limits=Limits(messages="2/hour", streams_per_visitor=1, streams=1))
    fake.script(FunctionCall("showBasket"), "Shown.")
    paused = here.ask(**BROWSER_FUNCTIONS)
    running = leave_running(fake, here)
    assert send(here).status_code == 429

    assert submit(there, having(paused, type="client_function")[0]["id"]).status_code == 200
    assert text_of(continued(here, paused[0].data["message_id"])) == "Shown."
    assert stop(there, running).status_code == 200


@pytest.mark.parametrize("limit", [{"messages": "1/hour"}, {"requests": "1/hour"}, {"streams_per_visitor": 1}])
def test_guests_who_invent_ids_share_their_addresss_budget(fake, start_workers, visit, limit):
    addresses = start_workers(allow_anonymous=True, limits=Limits(guests_per_address=2, **limit))
    guests = [visit(addresses[number % 2], guest_id=f"invented-guest-id-{number}") for number in range(3)]
    for guest in guests[:2]:
        leave_running(fake, guest)

    assert error_of(send(guests[2])) == (429, "rate_limited")
    assert send(visit(addresses[0], "alice")).status_code == 200


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("2001:db8:0:1::1", "2001:db8:0:1:ffff::2", True),
        ("2001:db8:0:1::1", "2001:db8:0:2::1", False),
        ("192.0.2.1", "::ffff:192.0.2.1", True),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.2", False),
    ],
)
def test_an_ipv6_network_is_one_address(start_site, visit, first, second, shared):
    site = start_site(
        allow_anonymous=True,
        limits=Limits(messages="1/hour", guests_per_address=1),
        middleware=[Middleware(ProxyHeadersMiddleware)],
    )
    statuses = []
    for number, address in enumerate((first, second)):
        guest = visit(site, guest_id=f"invented-guest-id-{number}")
        guest.headers["X-Forwarded-For"] = address
        statuses.append(send(guest).status_code)

    assert statuses == [200, 429 if shared else 200]


def test_a_visitor_is_remembered_behind_a_crowd(start_site, visit):
    site = start_site(allow_anonymous=True, limits=Limits(requests="1/hour", guests_per_address=None))
    guest = visit(site)
    for number in range(1100):
        guest.get("/ago/session", headers={"X-User-Anon-Id": f"invented-guest-id-{number}"}).raise_for_status()

    assert guest.get("/ago/session", headers={"X-User-Anon-Id": "invented-guest-id-0"}).status_code == 429


WORDS = ["x" * 50_000] * 200


@contextmanager
def asking_without_reading(visitor):
    """Yields the answer's id."""
    body = b'{"content":"Hello"}'
    head = (
        f"POST {API}/messages HTTP/1.1\r\nHost: x\r\nCookie: session={visitor.cookies['session']}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect((visitor.base_url.host, visitor.base_url.port))
        stalled.sendall(head.encode() + body)
        yield wait_until(lambda: open_turns(visitor))[0]["message_id"]


def test_a_reader_that_stalls_holds_up_neither_the_turn_nor_another_reader(fake, alice):
    gate = Gate()
    fake.script(gate, WORDS)

    with asking_without_reading(alice) as message_id, following(alice, message_id) as frames:
        gate.open()
        assert text_of(frames) == "".join(WORDS)


def test_a_reader_that_stalls_for_the_idle_time_loses_its_slot_and_can_resume(fake, start_site, visit):
    ago = make_ago(fake.base_url, limits=Limits(streams_per_visitor=1, requests=None), timeouts=Timeouts(idle=2))
    alice, gate = visit(start_site(ago), "alice"), Gate()

    async def one_by_one():
        """Or the stand-in would prepare every word before it sends one, and a busy machine would find it silent."""
        for word in WORDS:
            yield word
            await asyncio.sleep(0)

    fake.script(gate, one_by_one())

    with asking_without_reading(alice) as message_id:
        gate.open()
        wait_until(lambda: alice.post(f"{API}/messages", json={"content": "Hello"}).status_code == 200)
        with following(alice, message_id) as frames:
            assert text_of(frames) == "".join(WORDS)


@pytest.mark.parametrize(
    "limit", [{"messages": 30}, {"messages": "0/minute"}, {"requests": "1/s, 2/m"}, {"streams": 0}]
)
def test_a_wrong_limit_is_refused_at_once(limit):
    with pytest.raises(ConfigurationError, match=f"Limits.{next(iter(limit))}"):
        Limits(**limit)
