"""The browser's end of one request: its body as it arrives, and whether the browser is still there."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope

from ...config.limits import Limits, ceiling
from ...errors import Failure
from ..bad_input import too_large

MULTIPART = "multipart/form-data"
# A body that brings less than this within `Timeouts.body` has stalled. The slowest phone sends far more.
_PROGRESS_BYTES = 1024
# Most requests are answered sooner, and so never pay for a task that watches them.
_WATCH_AFTER_SECONDS = 0.25


class Connection:
    """Stands between the server's `receive` and whoever reads the body, the host's `identify` included."""

    def __init__(self, scope: Scope, receive: Receive, limits: Limits, timeout: float) -> None:
        headers = Headers(scope=scope)
        length = headers.get("content-length", "")
        self.media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        # The declared length may be missing or wrong, so the bytes are counted too.
        self.declared_bytes = float(length) if length.isdecimal() else None
        self.max_bytes = ceiling(limits.upload_bytes if self.media_type == MULTIPART else limits.json_bytes)
        # Gives the body to a callback that asks for it after we have read it, as `authorize` may.
        self.read_again: Callable[[], bytes] = lambda: b""
        self.body_ended = asyncio.Event()
        if scope["method"] == "GET":
            self.body_ended.set()
        self._receive = receive
        self._timeout = timeout
        self._received = 0
        self._deadline: float | None = None
        self._has_left = False

    async def receive(self) -> Message:
        """The server's `receive`, under the limit on size and the deadline."""
        if self.body_ended.is_set():
            return {"type": "http.request", "body": self.read_again()}
        if (self.declared_bytes or 0) > self.max_bytes:
            raise too_large("The request", self.max_bytes)
        self._deadline = self._deadline or asyncio.get_running_loop().time() + self._timeout
        try:
            async with asyncio.timeout_at(self._deadline):
                message = await self._receive()
        except TimeoutError:
            raise Failure("request_timeout") from None
        before = self._received
        self._received += len(message.get("body", b""))
        if self._received > self.max_bytes:
            raise too_large("The request", self.max_bytes)
        if self._received // _PROGRESS_BYTES > before // _PROGRESS_BYTES:
            self._deadline = None
        if not message.get("more_body"):
            self.body_ended.set()
        return message

    @contextmanager
    def watching(self, on_leaving: Callable[[], None]) -> Iterator[None]:
        """Call `on_leaving` if the browser leaves within this block, after its body has ended."""
        watcher: asyncio.Handle | asyncio.Task[None]

        def start() -> None:
            nonlocal watcher
            watcher = asyncio.create_task(self._watch(on_leaving), name="ago-disconnect")

        watcher = asyncio.get_running_loop().call_later(_WATCH_AFTER_SECONDS, start)
        try:
            yield
        finally:
            watcher.cancel()

    def hand_over_to(self, response: ASGIApp) -> ASGIApp:
        """Some servers report a disconnect only once. If `watching` took that report, the response gets it again."""
        if self._has_left:
            return lambda scope, _, send: response(scope, _disconnect, send)
        return response

    async def _watch(self, on_leaving: Callable[[], None]) -> None:
        await self.body_ended.wait()
        while (await self._receive())["type"] != "http.disconnect":
            pass
        self._has_left = True
        on_leaving()


async def _disconnect() -> Message:
    return {"type": "http.disconnect"}
