"""With `?once=`, a browser that missed the reply can ask again, on any worker, and AGO hears of it once."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from ago_asgi import Limits, Timeouts
from ago_asgi.testing import Gate
from tests.support.servers import reserved_port, wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, events

ALREADY_SENT, MAYBE_SENT = (409, "already_sent"), (409, "maybe_sent")


def decide(visitor, action):
    if action == "submit":
        return visitor.post(f"{API}/tool-calls/t1/submit?once=t1", json={"formData": {}})
    return visitor.post(f"/ago/api/tool-calls/t1/{action}/?once=t1")


def create_ticket(visitor, offer="t1"):
    return visitor.post(f"{API}/tickets", params={"once": offer, "more": "1"}, json={"subject": "Late"})


def send(visitor, key="k1", upload=False):
    body = (
        {"data": {"content": "Hello"}, "files": {"files": ("a.txt", b"A")}}
        if upload
        else {"json": {"content": "Hello"}}
    )
    return visitor.post(f"{API}/messages", params={"once": key}, **body)


def became_of(visitor, kind="message", key="k1"):
    return visitor.get(f"/ago/once/{kind}/{key}").json()


def outcome(visitor):
    return visitor.get("/ago/decisions/t1").json()


@pytest.mark.parametrize("action", ["confirm", "reject", "submit"])
def test_a_call_takes_one_answer_and_only_its_visitor_learns_which(start_workers, visit, fake, action):
    first, second = start_workers(verify_ownership=False)
    here, there = visit(first, "alice"), visit(second, "alice")
    fake.reply_next(200, {})

    assert decide(here, action).status_code == 200

    assert [error_of(decide(there, again)) for again in ("confirm", "reject", "submit")] == [ALREADY_SENT] * 3
    assert len(fake.requests) == 1
    assert outcome(there) == {"taken": action, "under_way": False}
    assert outcome(visit(second, "bob")) == {"taken": None, "under_way": False}


def test_no_answer_goes_while_one_is_under_way_and_any_may_after_a_refusal(visit_both, fake):
    here, there = visit_both(verify_ownership=False)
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
    here, there = visit_both(verify_ownership=False)
    for status in (500, 500, 200):
        fake.reply_next(status, {})

    assert [decide(here, "confirm").status_code, create_ticket(here).status_code] == [500, 500]

    assert [error_of(decide(there, "reject")), error_of(create_ticket(there))] == [MAYBE_SENT] * 2
    assert decide(there, "confirm").status_code == 200


def test_an_offer_makes_one_ticket_and_its_call_can_still_be_settled(visit_both, fake):
    here, there = visit_both(verify_ownership=False)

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


def test_while_redis_is_down_a_decision_and_a_message_go_and_a_ticket_waits(start_site, visit, fake):
    alice = visit(start_site(verify_ownership=False, redis_url=f"redis://127.0.0.1:{reserved_port()}"), "alice")
    fake.reply_next(200, {})

    assert [error_of(create_ticket(alice)) for _ in range(2)] == [(503, "overloaded")] * 2
    assert decide(alice, "confirm").status_code == 200
    assert error_of(decide(alice, "reject")) == ALREADY_SENT
    assert (send(alice).status_code, error_of(send(alice))) == (200, ALREADY_SENT)


def test_a_refused_ticket_may_go_again_any_number_of_times(start_site, visit, fake):
    alice = visit(start_site(), "alice")
    for _ in range(52):
        fake.reply_next(422, {})
        assert create_ticket(alice).status_code == 422

    assert became_of(alice, "ticket", "t1") == {"state": "refused", "ids": {}}
    assert create_ticket(alice).is_success


@pytest.mark.parametrize("key", ["x" * 129, "", "a b", ["a", "b"]])
def test_a_malformed_key_is_refused(alice, fake, key):
    assert [error_of(create_ticket(alice, key)), error_of(send(alice, key))] == [(400, "invalid_request")] * 2
    assert not fake.requests


def test_a_ticket_whose_reply_was_lost_keeps_its_link(visit_both, fake):
    here, there = visit_both()
    ticket = create_ticket(here).json()
    ids = {"ticket_id": ticket["id"], "ticket_url": ticket["url"]}

    assert create_ticket(there).json()["error"]["ids"] == ids
    assert became_of(there, "ticket", "t1") == {"state": "done", "ids": ids}


@pytest.mark.parametrize("upload", [False, True])
def test_a_message_goes_once_and_only_its_visitor_learns_its_ids(start_workers, visit, fake, upload):
    first, second = start_workers(limits=Limits(messages="1/hour"))
    here, there = visit(first, "alice"), visit(second, "alice")
    assert became_of(there) == {"state": "unknown", "ids": {}}

    named = next(events(send(here, upload=upload))).data
    repeat = send(there, upload=upload)

    ids = {"conversation_id": named["thread"]["id"], "message_id": named["message_id"]}
    assert (error_of(repeat), repeat.json()["error"]["ids"]) == (ALREADY_SENT, ids)
    assert became_of(there) == {"state": "done", "ids": ids}
    assert became_of(visit(second, "bob"))["state"] == became_of(there, "ticket")["state"] == "unknown"
    assert [request.query for request in fake.requests] == [{}]
    assert error_of(there.get("/ago/once/call/k1")) == (404, "not_found")


def test_a_message_is_under_way_until_ago_names_it_even_if_the_browser_has_left(visit_both, fake):
    here, there = visit_both()
    replying, naming = Gate(), Gate()
    fake.script(replying, {"thread": {"id": "c1"}}, naming, {"message_id": "m1"}, raw=True)

    with here.stream("POST", f"{API}/messages?once=k1", json={"content": "Hello"}):
        assert (became_of(there)["state"], error_of(send(there))) == ("under_way", MAYBE_SENT)

    replying.open()
    wait_until(lambda: became_of(there) == {"state": "done", "ids": {"conversation_id": "c1"}})
    naming.open()
    wait_until(lambda: became_of(there)["ids"] == {"conversation_id": "c1", "message_id": "m1"})


@pytest.mark.parametrize(("status", "state"), [(422, "refused"), (429, "refused"), (500, "in_doubt")])
def test_a_message_goes_again_only_after_a_refusal(visit_both, fake, status, state):
    here, there = visit_both()
    fake.reply_next(status, {})

    assert (send(here).status_code, became_of(there)["state"]) == (status, state)
    assert send(there).status_code == (200 if state == "refused" else 409)


def test_a_message_over_the_rate_limit_is_refused_and_one_that_ago_never_names_is_in_doubt(start_site, visit, fake):
    alice = visit(start_site(limits=Limits(messages="1/hour")), "alice")
    fake.script(raw=True)

    assert [send(alice, key).status_code for key in ("k1", "k2")] == [200, 429]
    assert [became_of(alice, key=key)["state"] for key in ("k1", "k2")] == ["in_doubt", "refused"]
