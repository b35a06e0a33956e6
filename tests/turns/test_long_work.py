"""A function's own timeout, and a step with a bar."""

import asyncio
import math
import threading

import pytest

from ago_asgi import Ago, Call, ConfigurationError, Identity, Timeouts
from ago_asgi.messages import ToolCall
from ago_asgi.testing import FunctionCall
from tests.cards.support import outcome_of, press, shown, with_button
from tests.support.site import make_ago

from .support import having, read_until, results_of


@pytest.fixture
def start_work(fake, start_site, visit):
    def start(work):
        ago = make_ago(fake.base_url)
        ago.function(name="work")(work)
        fake.script(FunctionCall("host__work"))
        return visit(start_site(ago), "alice")

    return start


def steps_in(frames):
    return [
        (step["id"].rpartition("-")[2], step["message"], step.get("data", {}).get("fraction"), step["status"])
        for step in having(frames, type="progress_indicator")
    ]


@pytest.mark.parametrize(("usual", "own", "outcome"), [(0.5, 30, "done"), (30, 0.05, "in_doubt")])
def test_a_functions_own_timeout_holds_in_a_turn_and_for_a_press(fake, start_site, visit, usual, own, outcome):
    async def work():
        await asyncio.sleep(0.6)

    ago = make_ago(fake.base_url, timeouts=Timeouts(function=usual))
    ago.function(name="slow", timeout=own)(work)
    with_button(work, timeout=own)(ago)
    alice = visit(start_site(ago), "alice").like_our_widget()
    fake.script(FunctionCall("host__slow"))

    assert having(alice.ask(), tool_name="slow")[-1]["status"] == outcome
    assert outcome_of(press(alice, shown(alice, fake))) == outcome


@pytest.mark.parametrize("timeout", [0, -1, "60", True, math.inf, math.nan])
def test_a_timeout_that_is_no_time_is_refused(timeout):
    with pytest.raises(ConfigurationError, match="timeout for work must be a number of seconds"):
        Ago(enabled=False, allow_anonymous=True).function(name="work", timeout=timeout)(lambda: None)


def test_a_fraction_updates_the_current_step_and_stays_between_0_and_1(start_work):
    def work(call: Call):
        call.progress("Reading", fraction=math.nan)
        call.progress("Read half", fraction=0.5)
        call.progress("Saving")
        call.progress("Saved", fraction=1.2)

    assert steps_in(start_work(work).ask()) == [
        ("1", "Reading", 0, "running"),
        ("1", "Read half", 0.5, "running"),
        ("1", "Read half", 0.5, "done"),
        ("2", "Saving", None, "running"),
        ("2", "Saved", 1, "running"),
        ("2", "Saved", 1, "done"),
    ]


def test_many_reports_cost_few_frames_and_the_latest_is_shown_while_the_work_goes_on(start_work, fake):
    seen = threading.Event()

    def work(call: Call):
        for row in range(10_000):
            call.progress(f"Row {row}", fraction=row / 20_000)
        return seen.wait(30)

    with start_work(work).asking() as frames:
        steps = steps_in(read_until(frames, message="Row 9999", status="running"))
        seen.set()
        list(frames)

    assert (len(steps) < 100, {step[0] for step in steps}, results_of(fake)) == (True, {"1"}, [{"result": True}])


@pytest.mark.anyio
async def test_the_python_client_gets_each_fraction_and_one_part(fake):
    ago = make_ago(fake.base_url)

    @ago.function
    async def work(call: Call):
        await call.progress("Reading", fraction=0.25)
        await call.progress("Reading", fraction=0.75)

    fake.script(FunctionCall("host__work"), "Done.")
    async with ago.client(Identity("alice")).stream("Go") as stream:
        *events, finished = [event async for event in stream]
    await ago.aclose()

    assert [event.fraction for event in events if isinstance(event, ToolCall)] == [None, 0.25, 0.75, 0.75, None]
    assert [part.status for part in finished.reply.parts if isinstance(part, ToolCall)] == ["done", "done"]
