"""Call an ASGI app with no socket, and read its response while it is still being written.

httpx's own ASGI transport and Starlette's `TestClient` wait for the whole body, which an open approval holds up.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import Any

import httpx
from starlette.types import ASGIApp, Message, Scope

# The event loop keeps only weak references to tasks.
_left_running: set[asyncio.Future[None]] = set()


class StreamingTransport(httpx.AsyncBaseTransport):
    """`state` is what the app's lifespan yielded, if anything."""

    def __init__(self, app: ASGIApp, state: Mapping[str, Any] | None = None) -> None:
        self._app = app
        self._state = state or {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = _ResponseStream(self._app, self._scope_of(request), await request.aread())
        try:
            start = await response.next_message()
        except BaseException:
            await response.aclose()
            raise
        return httpx.Response(start["status"], headers=start.get("headers"), stream=response)

    def _scope_of(self, request: httpx.Request) -> Scope:
        return {
            "type": "http",
            "asgi": {"version": "3.0"},
            "http_version": "1.1",
            "method": request.method,
            "scheme": request.url.scheme,
            "root_path": "",
            "path": request.url.path,
            "raw_path": request.url.raw_path.partition(b"?")[0],
            "query_string": request.url.query,
            "headers": [(name.lower(), value) for name, value in request.headers.raw],
            "server": (request.url.host, request.url.port),
            "client": ("127.0.0.1", 50000),
            "state": dict(self._state),
        }


class _ResponseStream(httpx.AsyncByteStream):
    """One request in progress. After a whole response, closing it waits for the app to return."""

    def __init__(self, app: ASGIApp, scope: Scope, body: bytes) -> None:
        self._unread: list[Message] = [{"type": "http.request", "body": body}]
        self._sent: asyncio.Queue[Message | None] = asyncio.Queue()
        self._closed = asyncio.Event()
        self._complete = False
        self._task = asyncio.ensure_future(app(scope, self._receive, self._sent.put))
        self._task.add_done_callback(lambda _: self._sent.put_nowait(None))

    async def next_message(self) -> Message:
        message = await self._sent.get()
        if message is None:
            self._task.result()
            raise httpx.RemoteProtocolError("The app returned before it had finished its response.")
        return message

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while not self._complete:
            message = await self.next_message()
            self._complete = not message.get("more_body")
            yield message.get("body", b"")

    async def aclose(self) -> None:
        self._closed.set()
        # A turn outlives a reader who leaves early, and a failing test must not wait until its question expires.
        if self._complete:
            await self._task
        else:
            _left_running.add(self._task)
            self._task.add_done_callback(_left_running.discard)

    async def _receive(self) -> Message:
        if self._unread:
            return self._unread.pop()
        await self._closed.wait()
        return {"type": "http.disconnect"}
