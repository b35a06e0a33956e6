"""A function that has begun is finished, and the visitor, the host and the agent all learn what came of it."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ago_asgi import FailedReply, Identity, Timeouts
from ago_asgi.testing import FunctionCall, Pause
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of

from .support import (
    BROWSER_FUNCTIONS,
    NEVER_BEGAN,
    continued,
    decide,
    final_status,
    having,
    read_until,
    results_of,
    stop,
    submit,
)

REFUND = FunctionCall("host__refund")


class Shop:
    """Its refund pays, waits until the test lets it, and books."""

    def __init__(self):
        self.steps, self.outcomes, self.may_book = [], [], threading.Event()

    def refund(self):
        self.steps.append("paid")
        self.may_book.wait(30)
        self.steps.append("booked")
        return "Refunded"

    async def refund_async(self):
        self.steps.append("paid")
        await asyncio.to_thread(self.may_book.wait, 30)
        self.steps.append("booked")
        return "Refunded"

    def prepare(self, ago, kind="async", **options):
        ago.function(name="refund", **options)(self.refund_async if kind == "async" else self.refund)
        ago.on_call(lambda identity, record: self.outcomes.append(record.outcome))


@pytest.fixture
def shop(cleanup):
    shop = Shop()
    yield shop
    shop.may_book.set()


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("ago_asgi.turns.delivery._RETRY_WAITS", (0.01, 0.01))


def shown(visitor, ids):
    """The answer's status in the history, and those of its calls."""
    messages = visitor.get(f"{API}/conversations/{ids['thread']['id']}").json()["messages"]
    (answer,) = [message for message in messages if message["id"] == ids["message_id"]]
    return answer["status"], [call["status"] for call in answer["tool_call_data"]]


def told_with_next_message(visitor, fake, ids):
    visitor.ask("Thanks!", conversation_id=ids["thread"]["id"])
    entries = fake.requests_to("/messages")[-1].body.get("client_context", {}).get("entries", {})
    return [call["state"] for entry in entries.values() for call in entry["data"]["calls"]]


@pytest.mark.parametrize(("ending", "kind"), [("stop", "async"), ("stop", "sync"), ("newer message", "async")])
def test_the_stream_ends_at_once_and_the_function_runs_on_after_a(fake, visit_both, shop, ending, kind):
    here, there = visit_both(lambda ago: shop.prepare(ago, kind, confirm=True))
    fake.script(REFUND, "Never said.")

    with here.asking() as frames:
        first, *_, question = (frame.data for frame in read_until(frames, type="confirmation_input"))
        decide(there, question["id"])
        wait_until(lambda: shop.steps)
        if ending == "stop":
            stop(there, first["message_id"])
        else:
            assert "still running" in told_with_next_message(there, fake, first)[0]
        rest = list(frames)

    assert ([call["status"] for call in having(rest, type="status_message")], final_status(rest)) == (
        ["running"],
        "CANCELED",
    )
    assert shown(there, first)[1] == ["running"]
    shop.may_book.set()
    wait_until(lambda: results_of(fake) and shop.outcomes)
    assert (shop.steps, shop.outcomes, results_of(fake)) == (["paid", "booked"], ["done"], [{"result": "Refunded"}])
    assert (shown(there, first), fake.requests_to("/continue")) == (("CANCELED", ["done"]), [])
    wait_until(lambda: told_with_next_message(there, fake, first) == [])


def test_a_message_tells_of_a_function_that_began_while_its_context_was_gathered(fake, visit_both, shop):
    is_slow, is_gathering = threading.Event(), threading.Event()

    async def slow(identity):
        if is_slow.is_set():
            is_gathering.set()
            await asyncio.to_thread(wait_until, lambda: shop.steps)

    def prepare(ago):
        shop.prepare(ago, confirm=True)
        ago.context("slow")(slow)

    here, there = visit_both(prepare)
    fake.script(REFUND, "Never said.")

    with here.asking() as frames, ThreadPoolExecutor() as pool:
        first, *_, question = (frame.data for frame in read_until(frames, type="confirmation_input"))
        is_slow.set()
        told = pool.submit(told_with_next_message, there, fake, first)
        assert is_gathering.wait(10)
        decide(here, question["id"])

        assert ["still running" in state for state in told.result()] == [True]


@pytest.mark.parametrize("status", [429, 503])
def test_a_result_goes_again_after_a_refusal_that_says_later(fake, visit_both, shop, status):
    here, _ = visit_both(shop.prepare)
    shop.may_book.set()
    fake.script(REFUND, "Done.")
    fake.refuse_next(status, "Later.", to="/submit")

    assert (text_of(here.ask()), shop.steps) == ("Done.", ["paid", "booked"])


@pytest.mark.parametrize(
    ("statuses", "headers"), [([429] * 3, {}), ([429], {"retry-after": "60"}), ([500], {}), ([422], {})]
)
def test_if_ago_will_not_take_the_result_everyone_still_learns_that_it_was_done(
    fake, visit_both, shop, statuses, headers
):
    here, there = visit_both(shop.prepare)
    shop.may_book.set()
    fake.script(REFUND)
    for status in statuses:
        fake.reply_next(status, {}, headers, to="/submit")

    first, *_, last = (frame.data for frame in here.ask())

    assert (last["error"]["code"], len(results_of(fake))) == ("action_done", len(statuses))
    assert "try again" not in last["error"]["message"]
    assert shown(there, first)[1] == ["done"]
    assert told_with_next_message(there, fake, first) == ["It succeeded. Do not call it again."]
    there.ask()
    assert "client_context" not in fake.requests_to("/messages")[-1].body


def test_a_call_that_cannot_be_answered_cuts_no_other_off_and_ends_the_open_question(fake, start_site, visit, shop):
    ago = make_ago(fake.base_url)
    shop.prepare(ago)
    ago.function(name="close", confirm=True)(lambda: shop.steps.append("closed"))
    ago.function(name="look")(lambda: wait_until(lambda: shop.steps))
    fake.script(Pause(REFUND, FunctionCall("host__close"), FunctionCall("host__look")))
    fake.refuse_next(422, "No.", to="/submit")

    with visit(start_site(ago), "alice").like_our_widget().asking() as frames:
        read_until(frames, type="confirmation_input", status="canceled")
        shop.may_book.set()
        rest = list(frames)

    assert (shop.steps, having(rest, tool_name="refund")[-1]["status"]) == (["paid", "booked"], "done")
    assert rest[-1].data["error"]["code"] == "action_done"


def test_an_answer_that_fails_after_a_confirmed_function_does_not_say_to_try_again(fake, start_site, visit, shop):
    ago = make_ago(fake.base_url)
    shop.prepare(ago, confirm=True)
    shop.may_book.set()
    alice = visit(start_site(ago), "alice").like_our_widget()
    fake.script(REFUND, b'event: error\ndata: {"status": "ERROR"}\n\n')

    with alice.asking() as frames:
        decide(alice, read_until(frames, type="confirmation_input")[-1].data["id"])
        assert list(frames)[-1].data["error"]["code"] == "action_done"


def test_nor_does_one_that_fails_after_the_page_has_continued_it_on_any_worker(fake, visit_both, shop):
    here, there = visit_both(lambda ago: shop.prepare(ago, confirm=True))
    shop.may_book.set()
    fake.script(Pause(REFUND, FunctionCall("showBasket")), b'event: error\ndata: {"status": "ERROR"}\n\n')
    with here.asking(**BROWSER_FUNCTIONS) as frames:
        decide(here, read_until(frames, type="confirmation_input")[-1].data["id"])
        pause = list(frames)[-1].data

    submit(there, pause["waiting_tool_call_ids"][0])

    assert continued(there, pause["message_id"])[-1].data["error"]["code"] == "action_done"


def test_a_function_that_outlasts_its_timeout_may_have_been_done(fake, start_site, visit, shop):
    ago = make_ago(fake.base_url, timeouts=Timeouts(function=0.3))
    shop.prepare(ago, "sync")
    alice = visit(start_site(ago), "alice")
    fake.script(REFUND)

    frames = alice.ask()

    assert having(frames, tool_name="refund")[-1]["status"] == "in_doubt"
    assert shown(alice, frames[0].data) == ("DONE", ["in_doubt"])


def test_a_question_that_cannot_be_written_in_time_is_known_to_have_done_nothing(fake, start_site, visit, shop):
    async def slow_wording():
        await asyncio.Future()

    ago = make_ago(fake.base_url, timeouts=Timeouts(function=0.3))
    shop.prepare(ago, confirm=slow_wording)
    fake.script(REFUND)

    frames = visit(start_site(ago), "alice").ask()

    assert results_of(fake) == [{"error": "The call took too long to prepare, so nothing was done."}]
    assert (shop.steps, having(frames, status="in_doubt")) == ([], [])


@pytest.fixture
def new_worker(fake, start_site, visit, shop):
    """Alice on a worker that shares nothing with the others, and whose refund asks first."""

    def start(**options):
        ago = make_ago(fake.base_url, **options)
        shop.prepare(ago, confirm=True)
        return visit(start_site(ago), "alice")

    return start


def test_without_redis_an_unknown_answer_has_ended_unless_another_worker_may_still_have_it(fake, new_worker):
    alice, beside = new_worker(), new_worker()
    impatient = new_worker(timeouts=Timeouts(approval=0.1, function=0.5))
    for visitor in (beside, impatient):
        visitor.get("/ago/session")
    fake.script(REFUND)
    with alice.asking() as frames:
        ids = read_until(frames, type="confirmation_input")[0].data

    assert shown(alice, ids) == shown(beside, ids) == ("IN_PROGRESS", ["running"])
    assert shown(new_worker(), ids) == ("CANCELED", ["in_doubt"])
    wait_until(lambda: shown(impatient, ids) == ("CANCELED", ["in_doubt"]))


@pytest.mark.parametrize("ending", ["stop", "newer message"])
def test_a_question_that_was_never_answered_reads_as_not_done_after_its_record_is_gone(fake, new_worker, shop, ending):
    alice = new_worker()
    fake.script(REFUND)

    with alice.asking() as frames:
        ids = read_until(frames, type="confirmation_input")[0].data
        stop(alice, ids["message_id"]) if ending == "stop" else alice.ask(conversation_id=ids["thread"]["id"])
        list(frames)

    restarted = new_worker()
    wait_until(lambda: shown(restarted, ids) == ("CANCELED", ["canceled"]), timeout=5)
    assert results_of(fake) == [NEVER_BEGAN]
    assert (shop.steps, fake.requests_to("/continue")) == ([], [])


@pytest.mark.parametrize("beside", [[], [FunctionCall("host__look")]], ids=["alone", "beside a lookup"])
async def test_closing_under_an_open_question_says_that_nothing_was_done(fake, shop, beside):
    ago, asked = make_ago(fake.base_url), asyncio.Event()
    shop.prepare(ago, confirm=True)
    ago.function(name="look")(lambda: "Found")
    fake.script(Pause(REFUND, *beside))

    async def undecided(approval):
        asked.set()
        await asyncio.Future()

    sending = asyncio.create_task(ago.client(Identity("alice")).send("Refund", approve=undecided))
    await asked.wait()
    await asyncio.to_thread(wait_until, lambda: len(results_of(fake)) == len(beside))
    await ago.aclose()

    with pytest.raises(FailedReply, match="waiting for your answer was not done"):
        await sending
    assert shop.steps == []


async def test_the_python_client_waits_for_a_function_when_it_leaves_early(fake, shop):
    ago = make_ago(fake.base_url)
    shop.prepare(ago)
    fake.script(REFUND)

    async with ago.client(Identity("alice")).stream("Refund"):
        await asyncio.to_thread(wait_until, lambda: shop.steps)
        threading.Thread(target=lambda: (wait_until(lambda: fake.requests_to("/stop")), shop.may_book.set())).start()

    assert (shop.steps, shop.outcomes, results_of(fake)) == (["paid", "booked"], ["done"], [{"result": "Refunded"}])


async def test_the_python_client_is_told_that_a_function_ran_before_the_failure(fake, shop):
    ago = make_ago(fake.base_url)
    shop.prepare(ago)
    shop.may_book.set()
    fake.script(REFUND)
    fake.refuse_next(422, "No.", to="/submit")

    with pytest.raises(FailedReply, match="A server function had run"):
        await ago.client(Identity("alice")).send("Refund")


@pytest.mark.parametrize(
    ("shutdown", "steps", "outcome"), [(30, ["paid", "booked"], "done"), (0.1, ["paid"], "canceled")]
)
async def test_closing_waits_for_a_function_until_the_shutdown_deadline(fake, shop, shutdown, steps, outcome):
    ago = make_ago(fake.base_url, timeouts=Timeouts(shutdown=shutdown))
    shop.prepare(ago)
    fake.script(REFUND)
    sending = asyncio.create_task(ago.client(Identity("alice")).send("Refund"))
    await asyncio.to_thread(wait_until, lambda: shop.steps)

    closing = asyncio.create_task(ago.aclose())
    await asyncio.to_thread(wait_until, lambda: fake.requests_to("/stop"))
    if outcome == "done":
        shop.may_book.set()
    await closing
    shop.may_book.set()

    assert (shop.steps, shop.outcomes) == (steps, [outcome])
    with pytest.raises(FailedReply, match="may have been done"):
        await sending


@pytest.mark.parametrize("afterwards", ["stop", "newer message"])
def test_without_redis_a_pause_that_another_worker_finished_is_neither_replayed_nor_reported_again(
    fake, start_site, visit, afterwards
):
    replies, agos = [], [make_ago(fake.base_url) for _ in range(2)]
    for ago in agos:
        ago.on_reply(lambda identity, reply: replies.append((reply.message_id, reply.status)))
    here, there = (visit(start_site(ago), "alice") for ago in agos)
    fake.script(FunctionCall("showBasket"), "Shown.")
    pause = here.ask(**BROWSER_FUNCTIONS)[-1].data
    message_id = pause["message_id"]

    submit(there, pause["waiting_tool_call_ids"][0])
    assert "showBasket" not in here.get(f"/ago/turns/{message_id}").text
    continued(there, message_id)
    stop(here, message_id) if afterwards == "stop" else here.ask(conversation_id=pause["thread"]["id"])

    assert error_of(here.get(f"/ago/turns/{message_id}")) == (404, "not_found")
    wait_until(lambda: (message_id, "DONE") in replies)
    assert (message_id, "CANCELED") not in replies
