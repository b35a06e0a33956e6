"""With `?once=`, a browser that missed the reply can ask again, on any worker, and AGO hears of it once."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from ago_asgi import Timeouts
from ago_asgi.testing import Gate
from tests.support.servers import reserved_port, wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of

ALREADY_SENT, MAYBE_SENT = (409, "already_sent"), (409, "maybe_sent")


def decide(visitor, action):
    if action == "submit":
        return visitor.post(f"{API}/tool-calls/t1/submit?once=t1", json={"formData": {}})
    return visitor.post(f"/ago/api/tool-calls/t1/{action}/?once=t1")


def create_ticket(visitor, offer="t1"):
    return visitor.post(f"{API}/tickets", params={"once": offer, "more": "1"}, json={"subject": "Late"})


def outcome(visitor):
    return visitor.get("/ago/decisions/t1").json()


@pytest.mark.parametrize("action", ["confirm", "reject", "submit"])
def test_a_call_takes_one_answer_and_only_its_visitor_learns_which(start_workers, visit, fake, action):
    first, second = start_workers()
    here, there = visit(first, "alice"), visit(second, "alice")
    fake.reply_next(200, {})

    assert decide(here, action).status_code == 200

    assert [error_of(decide(there, again)) for again in ("confirm", "reject", "submit")] == [ALREADY_SENT] * 3
    assert len(fake.requests) == 1
    assert outcome(there) == {"taken": action, "under_way": False}
    assert outcome(visit(second, "bob")) == {"taken": None, "under_way": False}


def test_no_answer_goes_while_one_is_under_way_and_any_may_after_a_refusal(visit_both, fake):
    here, there = visit_both()
    gate = Gate()
    fake.reply_next(422, {}, after=gate)
    with ThreadPoolExecutor() as pool:
        refused = pool.submit(decide, here, "confirm")
        wait_until(lambda: fake.requests)
        seen = outcome(there), error_of(decide(there, "confirm"))
        gate.open()
    fake.reply_next(200, {})

    assert seen == ({"taken": None, "under_way": True}, MAYBE_SENT)
    assert [refused.result().status_code, decide(there, "reject").status_code] == [422, 200]


def test_after_a_failure_at_ago_only_the_same_answer_goes_again_and_no_ticket_does(visit_both, fake):
    here, there = visit_both()
    for status in (500, 500, 200):
        fake.reply_next(status, {})

    assert [decide(here, "confirm").status_code, create_ticket(here).status_code] == [500, 500]

    assert [error_of(decide(there, "reject")), error_of(create_ticket(there))] == [MAYBE_SENT] * 2
    assert decide(there, "confirm").status_code == 200


def test_an_offer_makes_one_ticket_and_its_call_can_still_be_settled(visit_both, fake):
    here, there = visit_both()

    assert create_ticket(here).is_success
    assert error_of(create_ticket(there)) == ALREADY_SENT
    assert create_ticket(there, "t2").is_success
    fake.reply_next(200, {})
    assert decide(there, "submit").status_code == 200
    assert [request.query for request in fake.requests_to("/tickets")] == [{"more": "1"}] * 2


def test_a_ticket_that_could_not_leave_is_no_obstacle_to_the_next_try(start_site, visit):
    alice = visit(start_site(make_ago(f"http://127.0.0.1:{reserved_port()}")), "alice")

    assert [error_of(create_ticket(alice)) for _ in range(2)] == [(502, "upstream_unreachable")] * 2


def test_nor_is_one_whose_connection_was_never_made(start_site, visit):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ago = make_ago(f"https://127.0.0.1:{silent.getsockname()[1]}", timeouts=Timeouts(connect=0.1))
        alice = visit(start_site(ago), "alice")

        assert [error_of(create_ticket(alice)) for _ in range(2)] == [(504, "upstream_timeout")] * 2


def test_while_redis_is_down_a_decision_goes_and_a_ticket_waits(start_site, visit, fake):
    alice = visit(start_site(redis_url=f"redis://127.0.0.1:{reserved_port()}"), "alice")
    fake.reply_next(200, {})

    assert [error_of(create_ticket(alice)) for _ in range(2)] == [(503, "overloaded")] * 2
    assert decide(alice, "confirm").status_code == 200
    assert error_of(decide(alice, "reject")) == ALREADY_SENT


def test_attempts_and_their_ids_are_bounded(start_site, visit, fake):
    alice = visit(start_site(), "alice")
    for _ in range(50):
        fake.reply_next(422, {})
        assert create_ticket(alice).status_code == 422

    assert error_of(create_ticket(alice)) == (403, "forbidden")
    assert error_of(create_ticket(alice, "x" * 129)) == (400, "invalid_request")
