from concurrent.futures import ThreadPoolExecutor

import pytest

from ago_asgi import Timeouts
from ago_asgi.testing import FunctionCall, Pause
from tests.support.servers import redis_server, reserved_port, wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of

from .support import decide, final_status, following, having, read_until, replayed, results_of, stop, submit, when_known

CANCEL = FunctionCall("host__cancel_order", {"order_id": "7"})


@pytest.fixture
def cancelled():
    return []


@pytest.fixture
def prepare(cancelled):
    def register(ago):
        @ago.function(confirm="Cancel order {order_id}?")
        async def cancel_order(order_id: int):
            cancelled.append(order_id)
            return "Cancelled"

    return register


def until_asked(visitor, fake):
    """Ask, and leave when the approval shows. Returns the turn's first frame and the approval."""
    fake.script("One. ", CANCEL, "Two.")
    with visitor.asking() as frames:
        seen = read_until(frames, type="confirmation_input")
    return seen[0].data, seen[-1].data


def test_an_approval_survives_a_reload_and_runs_the_function_once_however_often_it_is_clicked(
    fake, visit_both, prepare, cancelled
):
    here, there = visit_both(prepare)
    ids, approval = until_asked(here, fake)
    assert (approval["message"], approval["status"], cancelled) == ("Cancel order 7?", "waiting_input", [])
    when_known(there, ids["message_id"])

    with following(there, ids["message_id"]) as frames:
        assert read_until(frames, type="confirmation_input")[-1].data == approval
        with ThreadPoolExecutor(8) as clicks:
            replies = list(clicks.map(lambda visitor: decide(visitor, approval["id"]), [there, here] * 4))
        rest = list(frames)

    assert sorted(reply.status_code for reply in replies) == [200, *[404] * 7]
    assert (cancelled, results_of(fake), text_of(rest)) == ([7], [{"result": "Cancelled"}], "Two.")
    assert having(rest, id=approval["id"])[0]["status"] == "confirmed"
    assert not [request for request in fake.requests if approval["id"] in request.path]


def test_after_a_rejection_no_click_runs_it(fake, visit_both, prepare, cancelled):
    here, there = visit_both(prepare)
    ids, approval = until_asked(here, fake)

    assert decide(there, approval["id"], "reject").status_code == 200
    assert error_of(decide(here, approval["id"])) == (404, "not_found")
    frames = replayed(here, ids["message_id"])
    assert (cancelled, text_of(frames), having(frames, id=approval["id"])[-1]["status"]) == (
        [],
        "One. Two.",
        "rejected",
    )
    assert results_of(fake) == [{"result": {"approved": False, "reason": "user_rejected"}}]


@pytest.mark.parametrize("ending", ["stop", "newer message"])
def test_no_click_runs_it_after(fake, visit_both, prepare, cancelled, ending):
    here, there = visit_both(prepare)
    ids, approval = until_asked(here, fake)
    when_known(there, ids["message_id"])

    stop(there, ids["message_id"]) if ending == "stop" else there.ask(conversation_id=ids["thread"]["id"])

    assert error_of(decide(there, approval["id"])) == (404, "not_found")
    frames = replayed(here, ids["message_id"])
    assert (cancelled, final_status(frames)) == ([], "CANCELED")
    assert having(frames, id=approval["id"])[-1]["status"] == "canceled"
    wait_until(lambda: here.get(f"{API}/messages/{ids['message_id']}/status").json()["status"] == "CANCELED")
    assert len(fake.requests_to("/stop")) == 1


@pytest.mark.parametrize("ending", ["stop", "newer message"])
def test_it_does_not_run_even_if_this_worker_never_heard_of_the(fake, start_site, visit, prepare, cancelled, ending):
    ago = make_ago(fake.base_url)
    prepare(ago)
    here, unconnected = visit(start_site(ago), "alice"), visit(start_site(), "alice")
    ids, approval = until_asked(here, fake)
    stop(unconnected, ids["message_id"]) if ending == "stop" else unconnected.ask(conversation_id=ids["thread"]["id"])

    decide(here, approval["id"])

    assert (final_status(replayed(here, ids["message_id"])), cancelled) == ("CANCELED", [])


def test_it_expires_and_the_agent_is_told(fake, visit_both, prepare, cancelled):
    here, there = visit_both(prepare, timeouts=Timeouts(approval=0.05))
    fake.script(CANCEL, "Never mind.")

    frames = here.ask()

    approval = having(frames, type="confirmation_input")[-1]
    assert (approval["status"], text_of(frames)) == ("expired", "Never mind.")
    assert error_of(decide(there, approval["id"])) == (404, "not_found")
    assert cancelled == []
    assert "did not decide" in results_of(fake)[0]["error"]


def test_nobody_else_can_settle_it_and_no_other_route_does(fake, start_workers, visit, prepare, cancelled):
    first, second = start_workers(prepare, allow_anonymous=True)
    alice = visit(first, "alice")
    _, approval = until_asked(alice, fake)
    before = len(fake.requests)

    for stranger in (visit(first, "bob"), visit(second, "bob"), visit(second)):
        for decision in ("confirm", "reject"):
            assert error_of(decide(stranger, approval["id"], decision)) == (404, "not_found")
    assert error_of(submit(alice, approval["id"])) == (404, "not_found")
    assert alice.post(f"{API}/approvals/{approval['id']}/decision", json={"decision": "approve"}).status_code == 404

    assert (cancelled, len(fake.requests)) == ([], before)
    assert decide(alice, approval["id"]).status_code == 200
    assert wait_until(lambda: cancelled) == [7]


def test_two_approvals_of_one_pause_are_settled_apart(fake, visit_both, prepare, cancelled):
    here, there = visit_both(prepare)
    fake.script(Pause(CANCEL, FunctionCall("host__cancel_order", {"order_id": 8})))
    with here.asking() as frames:
        seven, eight = (read_until(frames, type="confirmation_input")[-1].data for _ in range(2))
        decide(there, eight["id"])
        decide(there, seven["id"], "reject")
        assert final_status(list(frames)) == "DONE"

    assert cancelled == [8]


def test_the_question_shows_the_real_arguments_and_cannot_be_disguised(fake, start_site, visit):
    ago = make_ago(fake.base_url)

    def pay(payee: str, cents: int = 100): ...

    ago.function(confirm=True)(pay)
    ago.function(name="worded", confirm="Pay {cents:,} to {payee}?")(pay)
    arguments = {"payee": "Éve\n\u202eshop {cents}", "cents": "5000"}
    fake.script(Pause(FunctionCall("host__pay", arguments), FunctionCall("host__worded", arguments)))

    with visit(start_site(ago), "alice").asking() as frames:
        listed, worded = (read_until(frames, type="confirmation_input")[-1].data["message"] for _ in range(2))

    assert listed == 'Pay?\npayee: "Éve\\n\\u202eshop {cents}"\ncents: 5000'
    assert worded == "Pay 5,000 to Éve\\n\\u202eshop {cents}?"


def test_a_decision_on_an_unconnected_worker_logs_that_redis_is_needed(fake, start_site, visit, prepare, caplog):
    ago = make_ago(fake.base_url)
    prepare(ago)
    _, approval = until_asked(visit(start_site(ago), "alice"), fake)

    assert error_of(decide(visit(start_site(), "alice"), approval["id"])) == (404, "not_found")
    assert "Several workers need redis_url" in caplog.text


def test_a_decision_that_cannot_be_delivered_is_overloaded(fake, start_site, visit, prepare, cancelled):
    with redis_server(reserved_port()) as (url, _):
        agos = [make_ago(fake.base_url, redis_url=url) for _ in range(2)]
        prepare(agos[0])
        here, there = (visit(start_site(ago), "alice") for ago in agos)
        _, approval = until_asked(here, fake)

    refused = decide(there, approval["id"])

    assert (*error_of(refused), cancelled) == (503, "overloaded", [])
    assert refused.headers["retry-after"]
    assert decide(here, approval["id"]).status_code == 200
    assert wait_until(lambda: cancelled) == [7]


def test_what_was_done_before_a_stop_is_told_to_ago(fake, visit_both, prepare, cancelled):
    here, _ = visit_both(prepare)
    fake.script(Pause(CANCEL, FunctionCall("host__cancel_order", {"order_id": 8})))

    with here.asking() as frames:
        seen = read_until(frames, message="Cancel order 7?")
        decide(here, seen[-1].data["id"])
        wait_until(lambda: results_of(fake))
        stop(here, seen[0].data["message_id"])
        assert final_status(list(frames)) == "CANCELED"

    answer = here.get(f"{API}/conversations/{seen[0].data['thread']['id']}").json()["messages"][-1]
    assert (cancelled, [call["status"] for call in answer["tool_call_data"]]) == ([7], ["done", "canceled"])


@pytest.mark.parametrize("status", ["CANCELED", "ERROR", "DONE"])
def test_nothing_runs_once_history_shows_the_answer_as_ended(fake, visit_both, prepare, cancelled, status):
    here, _ = visit_both(prepare)
    ids, approval = until_asked(here, fake)
    fake.reply_next(200, {"messages": [{"id": ids["message_id"], "role": "assistant", "status": status}]})

    decide(here, approval["id"])

    assert (final_status(replayed(here, ids["message_id"])), cancelled) == ("CANCELED", [])
