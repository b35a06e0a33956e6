"""A button runs once for a click, only as the card has it now, and after its questions."""

import asyncio
import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import httpx
import pytest
from fastapi import Depends, FastAPI, Request
from pydantic import BaseModel

from ago_asgi import Ask, Button, Card, Identity, Limits, Question, Timeouts
from tests.cards.support import outcome_of, press, read, shown, state_of, with_button, with_card
from tests.support.servers import serve, wait_until
from tests.support.site import make_ago
from tests.support.visitor import error_of


class Slow:
    """A function that waits to be let through."""

    def __init__(self):
        self.gate, self.steps = threading.Event(), []

    async def add_one(self):
        self.steps.append("begun")
        while not self.gate.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        self.steps.append("finished")


def question_in(response):
    assert outcome_of(response) == "question"
    return response.json()["question"]


def test_a_press_on_another_worker_runs_the_function_and_returns_the_new_card(visit_both, shop, fake):
    here, there = visit_both(shop.prepare)
    frame = shown(here, fake, "find_order", number=7)
    heard = len(fake.requests)

    reply = press(there, frame).json()

    assert (reply["outcome"], reply["cards"][0]["badge"], shop.cancelled) == ("done", "Cancelled", [(7, "alice")])
    record = wait_until(lambda: shop.records[1:])[0]
    assert (record.name, record.arguments, record.outcome) == ("cancel_order", {"number": 7}, "done")
    assert record.conversation_id == fake.conversation_ids[-1]
    assert len(fake.requests) == heard
    assert (outcome_of(press(here, frame)), len(shop.cancelled)) == ("changed", 1)


def test_a_button_works_after_a_restart(open_site, shop, fake):
    frame = shown(open_site(shop.prepare), fake, "find_order", number=7)

    assert (outcome_of(press(open_site(shop.prepare), frame)), shop.cancelled) == ("done", [(7, "alice")])


def test_two_clicks_at_once_run_it_once_and_a_later_one_runs_it_again(visit_both, fake):
    slow = Slow()
    here, there = visit_both(with_button(slow.add_one))
    frame = shown(here, fake)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(press, here, frame, key="first")
        wait_until(lambda: slow.steps)
        assert error_of(press(there, frame, key="second")) == (409, "already_running")
        assert error_of(press(there, frame, key="first")) == (409, "maybe_sent")
        assert [state_of(there, key)["state"] for key in ("first", "second")] == ["under_way", "refused"]
        slow.gate.set()
        assert outcome_of(first.result()) == "done"

    repeat = press(there, frame, key="first")
    assert (error_of(repeat), repeat.json()["error"]["ids"]) == ((409, "already_sent"), {"outcome": "done"})
    assert slow.steps == ["begun", "finished"]
    assert (outcome_of(press(there, frame, key="second")), len(slow.steps)) == ("done", 4)


def test_a_function_is_finished_after_the_browser_has_left(open_site, fake):
    slow = Slow()
    alice = open_site(with_button(slow.add_one), timeouts=Timeouts(abandoned=0.01))
    frame = shown(alice, fake)

    with pytest.raises(httpx.ReadTimeout):
        press(alice, frame, key="click", timeout=httpx.Timeout(10, read=0.2))
    wait_until(lambda: slow.steps)
    assert state_of(alice, "click")["state"] == "under_way"
    slow.gate.set()

    wait_until(lambda: state_of(alice, "click") == {"state": "done", "ids": {"outcome": "done"}})
    assert slow.steps == ["begun", "finished"]


def test_a_function_that_outlasts_its_timeout_may_have_been_done(open_site, fake):
    alice = open_site(with_button(Slow().add_one), timeouts=Timeouts(function=0.4))
    frame = shown(alice, fake)

    assert outcome_of(press(alice, frame, key="click")) == "in_doubt"
    assert state_of(alice, "click") == {"state": "in_doubt", "ids": {"outcome": "in_doubt"}}
    assert error_of(press(alice, frame, key="click")) == (409, "maybe_sent")


@pytest.mark.parametrize("kind", ["thread", "thread with a dependency", "slow to cancel", "route"])
def test_a_button_is_held_while_code_that_outlasted_its_timeout_runs_on(fake, cleanup, visit, kind):
    ago, app = make_ago(fake.base_url, identify=lambda request: Identity("alice")), FastAPI()
    app.mount("/ago", ago)
    gate, begun = threading.Event(), []

    def pay():
        begun.append(kind)
        gate.wait(10)

    def pay_with(db: Annotated[None, Depends(lambda: None)]):
        pay()

    async def pay_regardless():
        paying = asyncio.ensure_future(asyncio.to_thread(pay))
        try:
            await asyncio.shield(paying)
        finally:
            await paying

    function = {"thread with a dependency": pay_with, "slow to cancel": pay_regardless}.get(kind, pay)
    if kind == "route":
        ago.include_routes(app, app.post("/pay")(pay), confirm=False, timeout=0.2)
    else:
        ago.function(function, timeout=0.2)
    with_card(lambda: Card("Bill", buttons=[Button("Pay", function)]))(ago)
    alice = visit(cleanup.enter_context(serve(app))).like_our_widget()
    cleanup.callback(gate.set)
    frame = shown(alice, fake)

    assert outcome_of(press(alice, frame)) == "in_doubt"
    again = press(alice, frame)

    assert (again.status_code, len(wait_until(lambda: begun))) == (409, 1)
    assert error_of(again) == (409, "already_running")
    gate.set()
    wait_until(lambda: press(alice, frame).is_success)
    wait_until(lambda: len(begun) == 2)


def test_an_error_after_the_timeout_is_logged_without_the_visitors_answer(open_site, fake, caplog):
    async def unlock(pin: Annotated[str, Ask("PIN?")]):
        try:
            await asyncio.Event().wait()
        finally:
            raise LookupError(f"Could not roll back {pin}")

    alice = open_site(with_button(unlock, timeout=0.2))
    frame = shown(alice, fake)
    answer = {"digest": question_in(press(alice, frame))["id"], "formData": {"pin": "my-own-pin"}}

    assert outcome_of(press(alice, frame, answer)) == "in_doubt"

    wait_until(lambda: gc.collect() >= 0 and "LookupError" in caplog.text)
    assert "my-own-pin" not in caplog.text


def test_a_none_that_a_button_gives_reaches_its_route(fake, cleanup, visit):
    ago, app = make_ago(fake.base_url, identify=lambda request: Identity("alice")), FastAPI()
    app.mount("/ago", ago)
    changes = []

    class Change(BaseModel):
        assignee: str | None = None
        title: str | None = None
        rank: int = 0

    @app.patch("/task")
    def change_task(change: Change, note: str | None = None):
        changes.append((change.model_dump(exclude_unset=True), note))

    ago.include_routes(app, change_task, confirm=False)
    with_card(lambda: Card("Task", buttons=[Button("Unassign", change_task, assignee=None, rank=None, note=None)]))(ago)
    alice = visit(cleanup.enter_context(serve(app))).like_our_widget()

    assert (outcome_of(press(alice, shown(alice, fake))), changes) == ("done", [({"assignee": None}, None)])


def test_a_button_whose_arguments_have_changed_does_not_run(open_site, fake):
    price, paid = 100, []

    def prepare(ago):
        @ago.function(for_agent=False)
        def pay(amount: int):
            paid.append(amount)

        with_card(lambda: Card("Basket", buttons=[Button("Pay", pay, amount=price)]))(ago)

    alice = open_site(prepare)
    frame = shown(alice, fake)
    price = 150

    reply = press(alice, frame).json()

    assert (reply["outcome"], paid) == ("changed", [])
    assert (outcome_of(press(alice, {**frame, **reply})), paid) == ("done", [150])


def test_a_button_of_another_card_or_a_made_up_one_does_not_run(open_site, shop, fake):
    alice = open_site(shop.prepare)
    frame, other = (shown(alice, fake, "find_order", number=number) for number in (7, 8))
    id = frame["cards"][0]["buttons"][0]["id"]

    for button in (other["cards"][0]["buttons"][0]["id"], id.replace("cancel_order", "find_order"), "cancel_order.7"):
        assert outcome_of(press(alice, frame, button=button)) == "changed"
    assert shop.cancelled == []


def test_a_press_is_checked_before_anything_runs(open_site, shop, fake):
    alice = open_site(shop.prepare)
    frame = shown(alice, fake, "find_order", number=7)
    body = {"reference": frame["reference"], "button": frame["cards"][0]["buttons"][0]["id"]}

    assert error_of(alice.post("/ago/cards/press", json=body)) == (400, "invalid_request")
    assert error_of(press(alice, frame, button="cancel order")) == (400, "invalid_request")
    assert error_of(press(alice, frame, {"digest": "a", "decline": True})) == (400, "invalid_request")
    assert error_of(press(alice, frame, headers={"Origin": "https://a.test"})) == (403, "cross_site")
    alice.get("/sign-out")
    assert error_of(press(alice, frame)) == (401, "sign_in_required")
    assert shop.cancelled == []


def test_a_right_that_was_lost_since_the_card_was_shown_counts(open_site, fake):
    rights, slow = {"press", "available"}, Slow()

    def authorize(request, identity, action):
        return (action.name, action.function) != ("press", "add_one") or "press" in rights

    alice = open_site(with_button(slow.add_one, available=lambda _: "available" in rights), authorize=authorize)
    frame = shown(alice, fake)

    rights = {"available"}
    assert error_of(press(alice, frame)) == (403, "forbidden")
    rights = {"press"}
    reply = press(alice, frame).json()
    assert (reply["outcome"], reply["cards"][0]["buttons"], slow.steps) == ("changed", [], [])


def test_a_press_that_runs_counts_as_one_of_the_visitors_streams(open_site, fake):
    slow = Slow()
    alice = open_site(with_button(slow.add_one), limits=Limits(streams_per_visitor=1))
    frame = shown(alice, fake)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(press, alice, frame)
        wait_until(lambda: slow.steps)
        refused = press(alice, frame, button="add_one.another")
        slow.gate.set()

    assert (outcome_of(first.result()), error_of(refused)) == ("done", (429, "rate_limited"))
    assert outcome_of(press(alice, frame)) == "done"


def test_the_visitor_reads_a_function_error(open_site, shop, fake):
    alice = open_site(shop.prepare)

    reply = press(alice, shown(alice, fake, "find_order", number=13)).json()

    assert (reply["outcome"], reply["message"]) == ("failed", "This order has left the warehouse.")


@pytest.mark.parametrize(("arguments", "logged"), [({"number": 7}, "a-password"), ({"numbr": 7}, "does not take")])
def test_any_other_failure_goes_only_to_the_log(open_site, fake, caplog, arguments, logged):
    def cancel(number: int):
        raise RuntimeError("a-password")

    alice = open_site(with_button(cancel, arguments))

    reply = press(alice, shown(alice, fake)).json()

    assert (reply["outcome"], reply["message"]) == ("failed", None)
    assert logged in caplog.text


def test_a_card_that_fails_after_the_press_does_not_hide_its_outcome(open_site, fake):
    rows = ["Tea"]

    def prepare(ago):
        ago.function(name="delete", for_agent=False)(lambda: rows.clear())
        with_card(lambda: Card(rows[0], buttons=[Button("Delete", "delete")]))(ago)

    alice = open_site(prepare)
    frame = shown(alice, fake)

    assert press(alice, frame).json() == {"outcome": "done", "message": None, "cards": None}
    assert error_of(press(alice, frame)) == error_of(read(alice, frame)) == (500, "card_failed")


def test_questions_are_answered_one_request_at_a_time_on_any_worker(visit_both, fake, caplog):
    moved, connections = [], []

    def database(request: Request):
        connections.append(request.url.path)
        yield
        connections.pop()

    def free_days(db: Annotated[None, Depends(database)]):
        return Question("Which day?", choices=["Monday", "Friday"])

    def move(number: int, day: Annotated[str, Ask(free_days)], db: Annotated[None, Depends(database)]):
        moved.append((number, day, *connections))

    here, there = visit_both(with_button(move, {"number": 7}, confirm="Move order {number} to {day}?"))
    frame = shown(here, fake)

    form = question_in(press(here, frame, key="click"))
    assert (form["type"], form["message"], connections) == ("form", "Which day?", [])
    refused = press(there, frame, {"digest": form["id"], "formData": {"day": "Sunday"}}, key="click")
    assert (error_of(refused), list(refused.json()["error"]["fields"])) == ((422, "invalid_answer"), ["day"])
    day = {"digest": form["id"], "formData": {"day": "Friday"}}
    confirm = question_in(press(there, frame, day, key="click"))
    assert (confirm["message"], moved) == ("Move order 7 to Friday?", [])
    assert question_in(press(here, frame)) == form

    assert outcome_of(press(here, frame, day, {"digest": confirm["id"]}, key="click")) == "done"
    assert moved == [(7, "Friday", "/ago/cards/press")]


def test_a_question_that_has_changed_is_asked_again_and_declining_is_reported(open_site, fake):
    amount, slow, records = 100, Slow(), []

    def prepare(ago):
        with_button(slow.add_one, confirm=lambda: f"Refund {amount}?")(ago)
        ago.on_call(lambda identity, record: records.append(record.outcome))

    alice = open_site(prepare)
    frame = shown(alice, fake)
    yes = {"digest": question_in(press(alice, frame))["id"]}
    amount = 150

    again = question_in(press(alice, frame, yes))

    assert again["message"] == "Refund 150?"
    assert outcome_of(press(alice, frame, yes, {"digest": again["id"], "declined": True})) == "rejected"
    wait_until(lambda: records == ["done", "rejected"])
    assert slow.steps == []
