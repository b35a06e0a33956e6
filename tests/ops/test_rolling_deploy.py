"""A worker of the first release and one of this checkout share a Redis, as they do during a rolling deploy."""

import secrets
import subprocess

import pytest

from ago_asgi.testing import FakeAgo, FunctionCall, Gate, Tool
from tests.dialects.wire import AG_UI, AI_SDK
from tests.ops.processes import ROOT, worker
from tests.support.servers import redis_server, wait_until
from tests.support.visitor import API, error_of, text_of
from tests.turns.support import (
    BROWSER_FUNCTIONS,
    continued,
    decide,
    final_status,
    following,
    read_until,
    replayed,
    stop,
    submit,
    when_known,
)

FIRST_RELEASE = "86a46fd"


@pytest.fixture(scope="module")
def fake():
    fake = FakeAgo(strict=True)
    with fake.running():
        yield fake


@pytest.fixture(scope="module")
def workers(fake, tmp_path_factory):
    released, logs = tmp_path_factory.mktemp("released"), tmp_path_factory.mktemp("logs")
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=released, check=True)
    with (
        redis_server() as (url, _),
        worker(logs, fake.base_url, url, root=released) as old,
        worker(logs, fake.base_url, url) as new,
    ):
        yield old, new
        for each in (old, new):
            assert "Traceback" not in each.log
            assert "Redis cannot be used" not in each.log


@pytest.fixture(params=[1, -1], ids=["begun on the old", "begun on the new"])
def in_order(request, workers):
    return workers[:: request.param]


@pytest.fixture
def on_both(in_order, visit):
    def open_both(prefix=""):
        name = secrets.token_hex(4)
        return [visit(each.address + prefix, name).like_our_widget() for each in in_order]

    return open_both


def test_the_two_workers_run_different_releases(workers, visit):
    old, new = (visit(each.address).get("/ago/widget.js").text for each in workers)

    assert old != new


def test_each_follows_replays_and_stops_the_others_turn(on_both, fake):
    here, there = on_both()
    gate = Gate()
    fake.script("One ", gate, "two ", Gate(), "never")

    with here.asking() as frames:
        seen = read_until(frames, content="One ")
        message_id = seen[0].data["message_id"]
        when_known(there, message_id)
        with following(there, message_id) as from_the_other:
            gate.open()
            followed = read_until(from_the_other, content="two ")
            assert stop(there, message_id).status_code == 200
            followed += from_the_other
        seen += frames

    assert (text_of(seen), final_status(seen)) == ("One two ", "CANCELED")
    assert followed == replayed(there, message_id) == seen


@pytest.mark.parametrize(("decision", "runs"), [("confirm", 1), ("reject", 0)])
def test_each_settles_the_others_approval(on_both, in_order, fake, decision, runs):
    here, there = on_both()
    before = [each.log.count("The order was canceled.") for each in in_order]
    fake.script(FunctionCall("host__cancel_order"), "Settled.")

    with here.asking() as frames:
        approval_id = read_until(frames, type="confirmation_input")[-1].data["id"]
        assert decide(there, approval_id, decision).status_code == 200
        assert text_of(frames) == "Settled."

    assert error_of(decide(there, approval_id)) == (404, "not_found")
    assert [each.log.count("The order was canceled.") for each in in_order] == [before[0] + runs, before[1]]


def test_each_continues_the_others_pause(on_both, fake):
    here, there = on_both()
    fake.script("Look: ", FunctionCall("showBasket"), "two helmets")

    paused = here.ask(**BROWSER_FUNCTIONS)
    message_id = paused[0].data["message_id"]
    submit(there, paused[-1].data["waiting_tool_call_ids"][0])

    assert text_of(continued(there, message_id)) == "two helmets"
    wait_until(lambda: text_of(replayed(here, message_id)) == "Look: two helmets")


def test_both_spend_one_budget(on_both):
    here, there = on_both("/few-messages")
    for visitor in (here, there, here):
        visitor.ask()

    assert error_of(there.post(f"{API}/messages", json={"content": "One more"})) == (429, "rate_limited")


def answering_the_ticket(wire, handle, values):
    """A filled-in ticket form, which comes together with the visitor's next message."""
    message = wire.message("user", "Thank you")
    if wire is AG_UI:
        return wire.body(
            message, handle=handle, resume=[{"interruptId": "t1", "status": "resolved", "payload": values}]
        )
    form = {"type": "tool-ago_ticketing", "toolCallId": "t1", "state": "output-available", "output": values}
    offer = {"id": "offer", "role": "assistant", "parts": [form], "metadata": {"ago": {"handle": handle}}}
    return wire.body(offer, message)


@pytest.mark.parametrize("wire", [AG_UI, AI_SDK], ids=["ag-ui", "ai-sdk"])
def test_the_old_worker_refuses_a_ticket_that_it_cannot_create_and_the_chat_goes_on(workers, visit, fake, wire):
    name = secrets.token_hex(4)
    old, new = (visit(each.address, name) for each in workers)
    fake.script(Tool.ticket({"subject": "Late parcel"}, id="t1"))
    handle = wire.handle_in(new.post(wire.path, json=wire.body(wire.message("user", "Help"))))
    answer = answering_the_ticket(wire, handle, {"body": "It never came."})
    requests, tickets = len(fake.requests), len(fake.tickets)

    refusal = old.post(wire.path, json=answer)

    assert (refusal.status_code, len(fake.requests)) == (403, requests)
    handle = wire.handle_in(new.post(wire.path, json=answer))
    assert [ticket.body["body"] for ticket in fake.tickets[tickets:]] == ["It never came."]
    assert old.post(wire.path, json=wire.body(wire.message("user", "More"), handle=handle)).status_code == 200
