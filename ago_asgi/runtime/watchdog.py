"""Long timeouts that cost no timer: one timer for each event loop looks at all of them a few times a second."""

import asyncio
from contextvars import Context
from types import TracebackType
from typing import Self
from weakref import WeakKeyDictionary

# A timeout may come this much late.
_TICK_SECONDS = 0.25
# A loop is listed for as long as its timer is set.
_watchdogs: WeakKeyDictionary[asyncio.AbstractEventLoop, set["Watchdog"]] = WeakKeyDictionary()


class Watchdog:
    """Cancels the task that made it once `since` is `limit` seconds ago. `since` is None while it is not waiting.

    In a `with` statement it times the whole block, and raises `TimeoutError` as `asyncio.timeout` does.
    """

    __slots__ = ("_earlier_cancels", "_limit", "_loop", "_task", "_watched", "expired", "since")

    def __init__(self, limit: float) -> None:
        self.since: float | None = None
        self.expired = False
        self._limit = limit
        self._loop = asyncio.get_running_loop()
        self._task: asyncio.Task[object] = asyncio.current_task(self._loop)  # type: ignore[assignment]
        self._earlier_cancels = self._task.cancelling()
        self._watched = _watched_on(self._loop)
        self._watched.add(self)

    def __enter__(self) -> Self:
        self.begin()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.close()
        if self.claim_cancellation() and kind is asyncio.CancelledError:
            raise TimeoutError from error

    def begin(self) -> None:
        self.since = self._loop.time()

    def claim_cancellation(self) -> bool:
        """Whether the task was cancelled by this watchdog and by nothing else."""
        return self.expired and self._task.uncancel() <= self._earlier_cancels

    def close(self) -> None:
        self._watched.discard(self)

    def _expire(self) -> None:
        self.close()
        self.expired = True
        self._task.cancel()


def _watched_on(loop: asyncio.AbstractEventLoop) -> set[Watchdog]:
    watched = _watchdogs.get(loop)
    if watched is None:
        watched = _watchdogs[loop] = set()
        # In a context of its own, since the timer outlives the request that happens to set it.
        loop.call_later(_TICK_SECONDS, _tick, loop, context=Context())
    return watched


def _tick(loop: asyncio.AbstractEventLoop) -> None:
    now, watched = loop.time(), _watchdogs[loop]
    for late in [each for each in watched if each.since is not None and now - each.since >= each._limit]:
        late._expire()
    if watched:
        loop.call_later(_TICK_SECONDS, _tick, loop)
    else:
        del _watchdogs[loop]
