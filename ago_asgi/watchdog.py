"""A timeout for each of many waits, with one timer per period: `asyncio.timeout` would set one for every frame."""

import asyncio
from typing import Any, cast


class Watchdog:
    """Cancels the task that made it once `since` is `limit` seconds ago. `since` is None while it is not waiting."""

    __slots__ = ("_expired", "_limit", "_loop", "_task", "_timer", "since")

    def __init__(self, limit: float) -> None:
        self.since: float | None = None
        self._limit = limit
        self._loop = asyncio.get_running_loop()
        self._task = cast(asyncio.Task[Any], asyncio.current_task())
        self._expired = False
        self._timer = self._loop.call_later(limit, self._check)

    def begin(self) -> None:
        self.since = self._loop.time()

    def claim_cancellation(self) -> bool:
        return self._expired and self._task.uncancel() == 0

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        left = self._limit if self.since is None else self.since + self._limit - self._loop.time()
        if left > 0:
            self._timer = self._loop.call_later(left, self._check)
        else:
            self._expired = True
            self._task.cancel()
