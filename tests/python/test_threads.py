"""Sync callbacks run in bounded threads of their own."""

import asyncio
import subprocess
import sys
import threading
from contextvars import ContextVar

import anyio.from_thread
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.routing import Mount
from starlette.testclient import TestClient

from ago_asgi import Identity, Timeouts
from ago_asgi.runtime.callbacks import THREADS_PER_GROUP
from ago_asgi.testing import FunctionCall, chat
from tests.support.site import make_ago
from tests.turns.support import results_of


async def test_callbacks_that_hang_take_a_bounded_number_of_threads_and_none_from_the_host_or_other_kinds(fake):
    ago = make_ago(fake.base_url, timeouts=Timeouts(function=1))
    release, entered = threading.Event(), []
    for number in range(THREADS_PER_GROUP + 5):
        ago.context(f"slow{number}")(lambda identity: entered.append(1) or release.wait(30))
    ago.function(name="quick")(lambda: "ran")
    fake.script(FunctionCall("host__quick"))

    try:
        await ago.client(Identity("alice", jwt=lambda identity: "a-token")).send("Hello")

        assert len(entered) == THREADS_PER_GROUP
        assert results_of(fake) == [{"result": "ran"}]
        assert await asyncio.wait_for(run_in_threadpool(lambda: "the host's page"), 10)
    finally:
        release.set()
        await ago.aclose()


async def test_a_sync_callback_can_still_call_back_into_the_event_loop(fake, ago, client):
    async def read():
        return {"plan": "paid"}

    ago.context("account")(lambda identity: anyio.from_thread.run(read))

    await client.send("Hello")

    assert fake.last_request.body["client_context"]["entries"]["server:account"]["data"] == {"plan": "paid"}


def test_a_context_variable_that_a_sync_guard_sets_reaches_the_later_callbacks_of_that_request_alone(fake):
    seen = ContextVar("seen", default="")

    def identify(request):
        seen.set(f"{seen.get()}identify ")
        return Identity(1)

    def authorize(request, identity, action):
        seen.set(f"{seen.get()}{action.name}")
        return True

    ago = make_ago(fake.base_url, identify=identify, authorize=authorize)
    ago.function(name="read")(lambda: seen.get())

    with TestClient(Starlette(routes=[Mount("/ago", ago)])) as browser:
        for _ in range(2):
            fake.script(FunctionCall("host__read"), lambda prompt: prompt.results[0]["result"])
            assert chat(browser, "Hello").text == "identify send"


FORKING = """
import asyncio, os, sys
from ago_asgi import Ago, Identity, Timeouts
from ago_asgi.testing import FakeAgo, FunctionCall

ago = Ago(enabled=False, allow_anonymous=True, timeouts=Timeouts(function=5))
ago.function(name="pid")(lambda: os.getpid())

def chat():
    with FakeAgo(strict=True).serving(ago) as fake:
        fake.script(FunctionCall("host__pid"), lambda prompt: str(prompt.results[0].get("result")))
        return asyncio.run(ago.client(Identity(1)).send("Hello")).text == str(os.getpid())

assert chat()
if os.fork() == 0:
    os._exit(0 if chat() else 1)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def test_sync_functions_run_in_a_worker_that_was_forked_after_they_had_run():
    finished = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True)

    assert finished.returncode == 0, finished.stderr
