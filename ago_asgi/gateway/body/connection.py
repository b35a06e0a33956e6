"""The browser's end of one request: its body as it arrives, and whether the browser is still there."""

import asyncio
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive

from ...errors import Failure
from ..bad_input import too_large

# A body that brings less than this within `Timeouts.body` has stalled. The slowest phone sends far more.
PROGRESS_BYTES = 1024
# Most requests are answered sooner, and so never pay for a task that watches them.
_WATCH_AFTER_SECONDS = 0.25


class Connection:
    """Stands between the server's `receive` and whoever reads the body, the host's `identify` included.

    Args:
        receive: The server's own.
        headers: The request's headers.
        limit: The most bytes that the body may have. A reader that takes larger bodies may raise it.
        patience: The seconds in which the next `PROGRESS_BYTES` must arrive.
    """

    def __init__(self, receive: Receive, headers: Headers, limit: float, patience: float) -> None:
        declared = headers.get("content-length", "")
        # It may be absent or untrue, so the body is counted all the same.
        self.declared_bytes = float(declared) if declared.isdecimal() else None
        self.limit = limit
        self._patience = patience
        self._receive = receive
        self._received = 0
        self._due: float | None = None
        self.body_has_ended = False
        # For a callback that asks the request for its body after we have read it, as `authorize` may.
        self.read_again: Callable[[], bytes] = _already_read
        self._has_left = False
        self._on_leaving: Callable[[], None] | None = None
        self._watcher: asyncio.TimerHandle | asyncio.Task[None] | None = None

    async def receive_body(self) -> Message:
        """The server's `receive`, under the limit and the deadline."""
        if self.body_has_ended:
            return {"type": "http.request", "body": self.read_again()}
        if (self.declared_bytes or 0) > self.limit:
            raise too_large("The request", self.limit)
        self._due = self._due or asyncio.get_running_loop().time() + self._patience
        try:
            async with asyncio.timeout_at(self._due):
                message = await self._receive()
        except TimeoutError:
            raise Failure("request_timeout") from None
        before = self._received
        self._received += len(message.get("body", b""))
        if self._received > self.limit:
            raise too_large("The request", self.limit)
        if self._received // PROGRESS_BYTES > before // PROGRESS_BYTES:
            self._due = None
        if not message.get("more_body"):
            self.body_has_ended = True
            self._watch_soon()
        return message

    async def next_chunk(self) -> bytes:
        message = await self.receive_body()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        chunk: bytes = message.get("body", b"")
        return chunk

    def hand_over_to(self, response: ASGIApp) -> ASGIApp:
        """Some servers report a disconnect only once. If `watch` has taken that report, the response gets it again."""
        if self._has_left:
            return lambda scope, _, send: response(scope, _disconnect, send)
        return response

    def watch(self, on_leaving: Callable[[], None], *, has_body: bool) -> None:
        """Call `on_leaving` if the browser leaves between the end of its body and `stop_watching`."""
        self._on_leaving = on_leaving
        if self.body_has_ended or not has_body:
            self._watch_soon()

    def stop_watching(self) -> None:
        if self._watcher:
            self._watcher.cancel()
        self._watcher = self._on_leaving = None

    def _watch_soon(self) -> None:
        if self._on_leaving:
            self._watcher = asyncio.get_running_loop().call_later(_WATCH_AFTER_SECONDS, self._start_watching)

    def _start_watching(self) -> None:
        self._watcher = asyncio.create_task(self._wait_for_disconnect(), name="ago-disconnect")

    async def _wait_for_disconnect(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        self._has_left = True
        if self._on_leaving:
            self._on_leaving()


async def _disconnect() -> Message:
    return {"type": "http.disconnect"}


def _already_read() -> bytes:
    raise RuntimeError("An upload or a dialect's body can be read only once.")
