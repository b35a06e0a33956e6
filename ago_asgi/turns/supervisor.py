"""The runs of this process, by visitor, and the signals that reach them from this worker or another."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, Generic, TypeVar

import anyio

from ..config.limits import Timeouts
from ..runtime.loops import PerLoop
from ..state import Bus, Signal, TurnStore
from .run import Run
from .timer import RunTimer

T = TypeVar("T")

# An abort takes a few passes of the loop to free its stream.
_ABORT_SECONDS = 0.02


class _ByOwner(Generic[T]):
    """Items grouped by visitor, oldest first. A visitor with no items takes no memory."""

    def __init__(self) -> None:
        self._items: dict[str, list[T]] = {}

    def add(self, owner: str, item: T) -> None:
        self._items.setdefault(owner, []).append(item)

    def remove(self, owner: str, item: T) -> None:
        self._items[owner].remove(item)
        if not self._items[owner]:
            del self._items[owner]

    def of(self, owner: str) -> list[T]:
        return list(self._items.get(owner, ()))


class Supervisor:
    """Knows which runs and requests each visitor has here. Each event loop's `RunTimer` times them out."""

    def __init__(self, store: TurnStore, bus: Bus, timeouts: Timeouts) -> None:
        self._store = store
        self._bus = bus
        self._runs: _ByOwner[Run] = _ByOwner()
        # For each reply that is awaited from AGO, and each stream that is no turn, a function that gives up on it.
        self._requests: _ByOwner[Callable[[], object]] = _ByOwner()
        self._timer = PerLoop(lambda: RunTimer(timeouts))

    def add(self, run: Run) -> None:
        self._runs.add(run.turn.owner, run)
        self._timer.current().add(run.task, run)

    def remove(self, run: Run) -> None:
        self._runs.remove(run.turn.owner, run)

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
        """Run something in the background, and let a shutdown wait for it as for a run."""
        task = asyncio.create_task(work)
        self._timer.current().add(task)
        return task

    def spawn_call(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
        """`spawn` for a server function outside any turn, which only the shutdown deadline cuts off."""
        task = asyncio.create_task(work, name="ago-call")
        self._timer.current().add_call(task)
        return task

    async def sending(self, owner: str, reply: Awaitable[T]) -> T:
        """Wait until AGO replies to a request. A shutdown ends the wait, and so does forgetting the visitor."""
        timer, wait = self._timer.current(), asyncio.timeout(None)
        give_up = partial(asyncio.get_running_loop().call_soon_threadsafe, timer.give_up, wait)
        self._requests.add(owner, give_up)
        try:
            return await timer.until_shutdown(reply, wait)
        finally:
            self._requests.remove(owner, give_up)

    async def until_forgotten(self, owner: str, items: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
        """Pass on the items of a stream that is not an answer. Forgetting the visitor ends it."""
        # A scope must not span a `yield`, so each item has its own.
        scope = anyio.CancelScope()
        give_up = partial(asyncio.get_running_loop().call_soon_threadsafe, lambda: scope.cancel())
        self._requests.add(owner, give_up)
        try:
            while not scope.cancel_called:
                item = None
                with anyio.CancelScope() as scope:
                    item = await anext(items, None)
                if item is None:
                    return
                yield item
        finally:
            self._requests.remove(owner, give_up)
            await items.aclose()

    async def signal(self, signal: Signal) -> None:
        """Deliver a signal to the run that it concerns, on whichever worker that is."""
        if not self.hear(signal):
            await self._bus.tell(signal)

    async def make_room(self, owner: str) -> bool:
        """Have the owner's hanging runs give up, on every worker. Returns whether any did here."""
        signal = Signal("make_room", owner, "")
        ended_here = bool(self.hear(signal))
        await self._bus.tell(signal)
        if ended_here:
            await asyncio.sleep(_ABORT_SECONDS)
        return ended_here

    def hear(self, signal: Signal) -> object:
        """Act on a signal here. Returns the answer of the run that was waiting for it, or None."""
        if signal.kind == "result":
            for turn in self._store.turns_of(signal.owner):
                if signal.subject in turn.browser_calls:
                    turn.browser_calls[signal.subject] = True
        heard = [run.hear(signal) for run in self._runs.of(signal.owner)]
        return next(filter(None, heard), None)

    def stop_all(self, owner: str) -> None:
        """Stop a visitor's runs and requests, and have nothing more of them kept. They may be on other event loops."""
        for give_up in self._requests.of(owner):
            give_up()
        for run in self._runs.of(owner):
            run.turn.erased = True
            run.task.get_loop().call_soon_threadsafe(run.abort)

    async def aclose(self) -> None:
        await self._timer.aclose()
