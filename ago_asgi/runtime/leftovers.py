"""Know what a call has left running. A timeout stops neither a thread, nor a route, nor code that resists it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_running: ContextVar[set[asyncio.Task[Any]] | None] = ContextVar("running_for_call", default=None)


@contextmanager
def leftovers() -> Iterator[set[asyncio.Task[Any]]]:
    """The tasks that the code inside this block gives to `track`. Each leaves the set when it ends."""
    running: set[asyncio.Task[Any]] = set()
    outer = _running.set(running)
    try:
        yield running
    finally:
        _running.reset(outer)


def track(task: asyncio.Task[Any]) -> None:
    """Name a task that runs the host's code, and that may outlast whoever waits for it."""
    if (running := _running.get()) is not None:
        running.add(task)
        task.add_done_callback(running.discard)
