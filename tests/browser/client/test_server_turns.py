import os
import sys
from pathlib import Path

import pytest

from ago_asgi.testing import FunctionCall, Gate, Pause
from tests.support.servers import process, redis_server, reserved_port, wait_until
from tests.support.site import make_ago

from .failover import failover
from .pages import Tab

ROOT = Path(__file__).parents[3]


@pytest.fixture
def cancelled():
    return []


@pytest.fixture
def tab(open_tab, fake, cancelled):
    ago = make_ago(fake.base_url)

    @ago.function
    def stock(item: str) -> int:
        """Count an item."""
        return len(item)

    @ago.function(confirm="Cancel order {order_id}?")
    def cancel(order_id: int) -> str:
        """Cancel an order."""
        cancelled.append(order_id)
        return "cancelled"

    return open_tab("define('basket', () => 'two bells');", ago=ago)


def results(prompt):
    return " ".join(str(result["result"]) for result in prompt.results)


def test_two_server_pauses_are_one_continuous_answer(tab, fake):
    fake.script(
        "A ", FunctionCall("host__stock", {"item": "x"}), "B ", FunctionCall("host__stock", {"item": "xy"}), results
    )

    assert tab.ask() == "A B 1 2"

    assert tab("last().parts.map((part) => part.text ?? part.call.status)") == ["A ", "done", "B ", "done", "1 2"]
    assert [len(tab.events(f"message:{name}")) for name in ("start", "waiting-client", "complete")] == [1, 0, 1]


def test_a_pause_on_a_server_and_a_browser_function_is_one_answer_in_either_order(tab, fake):
    ours, theirs = FunctionCall("host__stock", {"item": "x"}), FunctionCall("basket")
    fake.script("A ", Pause(ours, theirs), results)
    fake.script("B ", Pause(theirs, ours), results)

    assert [tab.ask(), tab.ask()] == ["A 1 two bells", "B two bells 1"]

    assert [message["status"] for message in tab.events("message:complete")] == ["DONE", "DONE"]
    assert [len(fake.requests_to(ending)) for ending in ("/submit", "/continue")] == [4, 2]


def test_a_pending_approval_survives_a_reload_and_runs_once(tab, fake, cancelled):
    pending = "calls().find((call) => call.type === 'confirmation_input' && call.status === 'waiting_input')"
    fake.script("Sure. ", FunctionCall("host__cancel", {"order_id": 7}), results)
    tab.send()
    tab.until(pending)

    tab.page.reload()
    tab.until(pending)
    assert (tab(f"{pending}.message"), cancelled) == ("Cancel order 7?", [])
    tab(f"Promise.allSettled([1, 2].map(() => ago.confirmToolCall({pending}.id)))")

    assert tab.finished() == [["user", "Hello"], ["assistant", "Sure. cancelled"]]
    assert tab("calls().filter((call) => call.type === 'confirmation_input').map((call) => call.status)") == [
        "confirmed"
    ]
    assert cancelled == [7]


def test_history_completes_an_answer_whose_worker_was_killed(fake, page, cleanup, visit):
    gate = Gate()
    fake.script("Before", gate, " and after")
    redis_url, _ = cleanup.enter_context(redis_server())
    settings = {**os.environ, "AGO_BASE_URL": fake.base_url, "AGO_REDIS_URL": redis_url}
    ports, workers = [], []
    for _ in range(2):
        ports.append(port := reserved_port())
        command = [sys.executable, "-m", "uvicorn", f"{__package__}.worker:app", f"--port={port}"]
        workers.append(cleanup.enter_context(process(command, port, cwd=ROOT, env=settings)))
    tab = Tab(page, cleanup.enter_context(failover(ports))).sign_in("alice").go()
    assert tab.send()
    tab.shows("Before")
    on_second = visit(f"http://127.0.0.1:{ports[1]}", "alice")
    wait_until(lambda: on_second.get("/ago/session").json()["open_turns"])

    workers[0].kill()
    tab.until("chat.turn?.source === 'history'")
    gate.open()

    assert tab.finished() == [["user", "Hello"], ["assistant", "Before and after"]]
    assert tab.ending == ["DONE", None]
    assert [frame["error"]["code"] for frame in tab.events("stream:message") if "error" in frame] == ["overloaded"]
    assert len(fake.requests_to("/messages")) == 1
