"""A site with guests and the default limits: `python -m benchmarks.soak.guest_host PORT UPSTREAM`."""

import asyncio
import sys
import time

import uvicorn

from ago_asgi import Ago

from ..rig.host import site


class LongestPass:
    """Times the event loop's passes by its thread's CPU time, which a busy machine does not stretch."""

    def __init__(self) -> None:
        self._longest = 0.0
        self._last: float | None = None

    async def take(self) -> float:
        """The longest pass since the last call, in seconds."""
        if self._last is None:
            self._tick()
        longest, self._longest = self._longest, 0.0
        self._last = time.thread_time()
        return longest

    def _tick(self) -> None:
        now = time.thread_time()
        self._longest = max(self._longest, now - (self._last or now))
        self._last = now
        asyncio.get_running_loop().call_later(0.001, self._tick)


if __name__ == "__main__":
    app = site(Ago(base_url=sys.argv[2], secret="a secret for loopback measurements only", allow_anonymous=True))
    app.get("/longest-pass")(LongestPass().take)
    uvicorn.run(app, port=int(sys.argv[1]), loop="uvloop", http="httptools", log_level="warning", access_log=False)
