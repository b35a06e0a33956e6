"""`on_call` hears of every call of a server function once, whatever came of it."""

import asyncio
import json
import secrets
import threading
from typing import Annotated

import pytest
import redis
from pydantic import AfterValidator

from ago_asgi import Display, FunctionError, Identity, Refusal, Timeouts
from ago_asgi.testing import FunctionCall, Gate, Pause, Tool
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import text_of

from .support import BROWSER_FUNCTIONS, continued, decide, read_until, replayed, stop, submit, when_known

REFUND = FunctionCall("host__refund", {"invoice": "7"})


@pytest.fixture
def records():
    return []


@pytest.fixture
def prepare(records):
    def register(ago):
        ago.on_call(lambda identity, record: records.append((identity.id, record)))
        ago.function(name="refund", confirm=True)(divide)
        ago.function(divide)
        # So that a test can wait until every record of a turn is in.
        ago.on_reply(lambda identity, reply: records.append("replied"))

    def divide(invoice: int):
        if invoice < 0:
            raise FunctionError("No such invoice.")
        return 14 // invoice

    return register


def recorded(records):
    wait_until(lambda: "replied" in records)
    assert {who for who, _ in records[:-1]} <= {"alice"}
    return [record for _, record in records[:-1]]


def test_calls_that_run_fail_or_cannot_start_are_recorded_even_if_hidden(fake, visit_both, prepare, records):
    here, _ = visit_both(prepare, display=Display(default="hidden"))
    fake.script([FunctionCall("host__divide", {"invoice": n}) for n in ("7", 0, -1, "x")], FunctionCall("host__drop"))

    ids = here.ask()[0].data

    assert [(r.name, r.arguments, r.outcome, r.result, type(r.error).__name__) for r in recorded(records)] == [
        ("divide", {"invoice": 7}, "done", 2, "NoneType"),
        ("divide", {"invoice": 0}, "failed", None, "ZeroDivisionError"),
        ("divide", {"invoice": -1}, "failed", None, "FunctionError"),
        ("divide", {"invoice": "x"}, "invalid", None, "InvalidArguments"),
        ("drop", {}, "not_offered", None, "NoneType"),
    ]
    done = recorded(records)[0]
    assert (done.conversation_id, done.message_id) == (ids["thread"]["id"], ids["message_id"])
    assert (done.tenant.base_url, done.seconds > 0) == (fake.base_url, True)


@pytest.mark.parametrize("outcome", ["done", "failed", "rejected", "canceled", "expired"])
def test_each_end_of_a_question_is_recorded_once_whichever_worker_hears_of_it(
    fake, visit_both, prepare, records, outcome
):
    here, there = visit_both(prepare, timeouts=Timeouts(approval=0.05 if outcome == "expired" else 60))
    arguments = {"invoice": 0 if outcome == "failed" else 7}
    fake.script(FunctionCall("host__refund", arguments))

    with here.asking() as frames:
        first, *_, question = read_until(frames, type="confirmation_input")
        if outcome != "expired":
            when_known(there, first.data["message_id"])
        if outcome == "canceled":
            stop(there, first.data["message_id"])
        elif outcome != "expired":
            decide(there, question.data["id"], "reject" if outcome == "rejected" else "confirm")
        list(frames)
    replayed(there, first.data["message_id"])

    assert [(record.outcome, record.arguments) for record in recorded(records)] == [(outcome, arguments)]


def test_a_function_that_the_confirming_worker_no_longer_offers_is_recorded_once(fake, visit_both, prepare, records):
    admins = {"alice"}

    def with_admins(ago):
        prepare(ago)
        ago.function(name="close", confirm=True, available=lambda identity: identity.id in admins)(lambda: None)

    here, there = visit_both(with_admins)
    fake.script(FunctionCall("host__close"))

    with here.asking() as frames:
        question = read_until(frames, type="confirmation_input")[-1]
        admins.clear()
        assert decide(there, question.data["id"]).status_code == 403
        list(frames)

    assert [record.outcome for record in recorded(records)] == ["not_offered"]


async def test_a_call_whose_turn_ends_while_redis_is_asked_for_it_is_still_recorded(fake, redis_url, prepare, records):
    ago = make_ago(fake.base_url, redis_url=redis_url, secret=secrets.token_hex())
    prepare(ago)
    gate = Gate()
    fake.script(gate, REFUND)
    sending = asyncio.create_task(ago.client(Identity("alice")).send("Hello"))
    await gate.reached()

    with redis.Redis.from_url(redis_url) as client:
        client.client_pause(5000, all=False)
        gate.open()
        await asyncio.to_thread(wait_until, lambda: client.info("clients")["blocked_clients"])
        sending.cancel()
        await asyncio.to_thread(wait_until, lambda: fake.requests_to("/stop"))
        client.client_unpause()

    assert [record.outcome for record in await asyncio.to_thread(recorded, records)] == ["canceled"]
    await ago.aclose()


def test_a_call_that_ago_repeats_to_another_worker_is_not_recorded_again(fake, visit_both, prepare, records):
    here, there = visit_both(prepare)

    def repeat(prompt):
        call_id = fake.requests_to("/submit")[0].path.split("/")[-2]
        return Tool("client_function", id=call_id, function_name="host__divide", arguments={"invoice": 7})

    fake.script(Pause(FunctionCall("host__divide", {"invoice": 7}), FunctionCall("showBasket")), repeat, "Done.")
    pause = here.ask(**BROWSER_FUNCTIONS)[-1].data
    submit(here, pause["waiting_tool_call_ids"][0])
    replayed(there, pause["message_id"])

    assert text_of(continued(there, pause["message_id"])) == "Done."
    assert [record.outcome for record in recorded(records)] == ["done"]


def test_a_call_that_ago_does_not_pause_for_is_recorded_as_canceled(fake, start_site, visit, prepare, records):
    ago = make_ago(fake.base_url)
    prepare(ago)
    fake.supports_pause = False
    fake.script(REFUND)

    visit(start_site(ago), "alice").ask()

    assert [record.outcome for record in recorded(records)] == ["canceled"]


def test_a_record_has_the_arguments_as_they_came_and_the_very_exception(fake, start_site, visit, prepare, records):
    ago, refusal = make_ago(fake.base_url), Refusal("Not now.")
    prepare(ago)

    @ago.function
    def drop(invoices: list[int]):
        invoices.clear()
        raise refusal

    @ago.function
    def lock(name: Annotated[str, AfterValidator(lambda name: threading.Lock())]):
        return name.locked()

    fake.script(FunctionCall("host__drop", {"invoices": [1, 2]}), FunctionCall("host__lock", {"name": "a"}), "Done.")

    assert text_of(visit(start_site(ago), "alice").ask()) == "Done."
    dropped, locked = recorded(records)
    assert (dropped.outcome, dropped.arguments, dropped.error) == ("failed", {"invoices": [1, 2]}, refusal)
    assert (locked.outcome, locked.result) == ("done", False)


async def test_a_hook_runs_while_the_answer_goes_on_and_its_failure_is_only_logged(fake, caplog):
    ago, gate, heard = make_ago(fake.base_url), Gate(), []
    ago.function(name="ping")(lambda: "pong")
    ago.on_call(lambda identity, record: json.loads("{"))

    @ago.on_call
    async def slow(identity, record):
        await gate.reached()
        gate.open()
        await asyncio.sleep(0)
        heard.append(record.name)

    fake.script(FunctionCall("host__ping"), gate, FunctionCall("host__submit_result", {"value": 1}))
    reply = await ago.client(Identity("alice")).send("Hello", output_type=int)
    await ago.aclose()

    assert (reply.output, heard) == (1, ["ping"])
    assert "An on_call hook failed" in caplog.text


@pytest.mark.anyio
async def test_calls_in_a_turn_that_a_hook_started_are_recorded_and_the_hook_cannot_loop(fake, caplog):
    ago, heard = make_ago(fake.base_url), []
    ago.function(name="ping")(lambda: "pong")

    @ago.on_call
    async def review(identity, record):
        await ago.client(Identity("reviewer")).send("Was this call in order?")

    ago.on_call(lambda identity, record: heard.append(identity.id))
    for _ in range(3):
        fake.script(FunctionCall("host__ping"), "Done.")

    await ago.client(Identity("alice")).send("Hello")
    await ago.aclose()

    assert (heard, len(fake.requests_to("/messages"))) == (["reviewer", "alice"], 2)
    assert "could go on for ever" in caplog.text
