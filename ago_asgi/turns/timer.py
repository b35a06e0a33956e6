"""One timer for all the runs of an event loop: it ends them at shutdown, and stops those that are abandoned."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

from ..config.limits import Timeouts
from ..errors import Failure
from ..runtime.shutdown import server_is_exiting
from .phases import Phase
from .run import Run, restarting

T = TypeVar("T")
_TICK_SECONDS = 0.25
# Time after the deadline for error frames and `on_reply` hooks.
REPORTING_SECONDS = 3


class RunTimer:
    def __init__(self, timeouts: Timeouts) -> None:
        self._timeouts = timeouts
        # Also keeps the tasks alive: the loop holds them weakly, and a server may cancel the request that awaits one.
        self._runs: dict[asyncio.Task[object], Run | None] = {}
        # Server functions that run outside any turn, and have not been cut off.
        self._calls: set[asyncio.Task[object]] = set()
        self._waits: set[asyncio.Timeout] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._deadline: float | None = None

    def add(self, task: asyncio.Task[object], run: Run | None = None) -> None:
        self._runs[task] = run
        task.add_done_callback(self._runs.pop)
        self._keep_ticking()

    def add_call(self, task: asyncio.Task[object]) -> None:
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        self.add(task)

    async def until_shutdown(self, reply: Awaitable[T], wait: asyncio.Timeout) -> T:
        """Limit a wait for AGO outside any run. `wait` has no deadline yet, and `give_up` can end it sooner."""
        try:
            async with wait:
                self._waits.add(wait)
                self._keep_ticking()
                return await reply
        except TimeoutError:
            if not wait.expired():
                raise
            message = None if self._deadline is None else restarting().message
            raise Failure("overloaded", message, retry_after="1") from None
        finally:
            self._waits.discard(wait)

    def give_up(self, wait: asyncio.Timeout) -> None:
        if wait in self._waits:
            self._waits.remove(wait)
            wait.reschedule(0)

    async def aclose(self) -> None:
        runs = list(filter(None, self._runs.values()))
        for run in runs:
            if run.awaits_answer:
                run.wind_down()
            else:
                run.abort(restarting(), stop_ago=False)
        if at_work := [*self._calls, *(run.task for run in runs if run.has_calls_under_way)]:
            await asyncio.wait(at_work, timeout=self._timeouts.shutdown)
        for run in runs:
            run.cut_off()
        self._cut_off_calls()
        if self._runs:
            await asyncio.wait(self._runs, timeout=REPORTING_SECONDS)
        if self._timer:
            self._timer.cancel()

    def _keep_ticking(self) -> None:
        if self._timer is None and (self._runs or self._waits):
            self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        now, self._timer = time.monotonic(), None
        if self._deadline is None and server_is_exiting():
            self._deadline = now + self._timeouts.shutdown
        for task, run in self._runs.items():
            if self._deadline is not None and now > self._deadline + REPORTING_SECONDS:
                task.cancel()
            elif run and self._deadline is not None and now > self._deadline:
                run.cut_off()
            elif run and self._deadline is not None and run.awaits_answer:
                run.wind_down()
            elif run:
                self._observe(run, now)
        if self._deadline is not None and now > self._deadline:
            self._cut_off_calls()
            while self._waits:
                self._waits.pop().reschedule(0)
        self._keep_ticking()

    def _cut_off_calls(self) -> None:
        while self._calls:
            self._calls.pop().cancel()

    def _observe(self, run: Run, now: float) -> None:
        if len(run.segment.frames) != run.frames_seen:
            run.frames_seen, run.grew_at = len(run.segment.frames), now
        if run.segment.readers or run.awaits_answer:
            run.followed_at = now
        is_abandoned = now - run.followed_at > self._timeouts.abandoned
        if is_abandoned and run.options.stop_when_abandoned and run.phase is not Phase.PAUSED:
            run.abort()
