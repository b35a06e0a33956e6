"""Send a request through the host's app in this process, with the headers and address of the visitor's own."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from typing import NamedTuple
from urllib.parse import quote

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from starlette.applications import Starlette
from starlette.responses import StreamingResponse
from starlette.types import ASGIApp, Message, Scope

from ...errors import log_exception
from ...runtime.callbacks import HOST_ERRORS
from ...runtime.leftovers import track
from ...runtime.telemetry import with_current_span, with_span_headers

_SCOPE_KEY = "ago_asgi.visitor_request"
_CONNECTION_KEYS = ("http_version", "scheme", "server", "client")
# These are about the chat's own request, or would change what another request means.
_DROPPED_HEADER = re.compile(
    rb"content-.*|transfer-encoding|accept-encoding|if-.*|range|(x-)?idempotency-key|x-(http-)?method(-override)?",
    re.IGNORECASE,
)
# The event loop keeps only weak references to tasks.
_serving: set[asyncio.Task[None]] = set()


class RouteRequest(NamedTuple):
    """What a call's arguments decide. `path` is decoded, and `body` is JSON."""

    method: str
    path: str
    query: bytes
    body: bytes | None


class UnfinishedResponse(Exception):
    """The app returned or raised before the end of its response."""


class VisitorRequest:
    """A request to the chat as it arrived. Nothing that `identify` or a later callback adds to it reaches a route."""

    def __init__(self, scope: Scope) -> None:
        self._scope = {**scope, "headers": list(scope["headers"]), "state": dict(scope.get("state", {}))}
        self._context = copy_context()
        self._tasks: list[asyncio.Task[None]] = []

    @classmethod
    def keep_in(cls, scope: Scope) -> "VisitorRequest":
        request = scope[_SCOPE_KEY] = cls(scope)
        return request

    @staticmethod
    def kept_in(scope: Scope | None) -> "VisitorRequest | None":
        return (scope or {}).get(_SCOPE_KEY)

    @property
    def has_csrf_token(self) -> bool:
        return any(re.search(rb"[cx]srf", name, re.IGNORECASE) for name, _ in self._scope["headers"])

    def came_through(self, app: Starlette) -> bool:
        """Whether `app` is the outermost app, so that a request to it skips no middleware of another."""
        # The first router that a request meets stays in its scope. Under `ago.wrap` it has met none.
        return self._scope["router"] is app.router if "router" in self._scope else self._scope.get("app") is app

    def is_for_the_chat(self, path: str) -> bool:
        """Whether `ago.wrap` would keep a request for this path from the app. A mount is among the app's routes."""
        return "router" not in self._scope and (self._root_path + path).startswith(self._scope["root_path"] + "/")

    def scope_for(self, request: RouteRequest) -> Scope:
        """A new scope, as the server would make it if the visitor's browser sent this request."""
        own = self._scope
        # Behind a proxy, some servers put the root path in front of each path and some do not.
        path = (self._root_path if own["path"].startswith(self._root_path + "/") else "") + request.path
        headers = [(name, value) for name, value in own["headers"] if not _DROPPED_HEADER.fullmatch(name)]
        if request.body is not None:
            headers += [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(request.body))]
        return {
            **{key: own[key] for key in _CONNECTION_KEYS if key in own},
            "type": "http",
            "asgi": {"version": "3.0"},
            "method": request.method,
            "root_path": self._root_path,
            "path": path,
            "raw_path": quote(path).encode(),
            "query_string": request.query,
            "headers": with_span_headers(headers),
            "state": dict(own["state"]),
        }

    @asynccontextmanager
    async def send(self, app: ASGIApp, scope: Scope, body: bytes | None) -> AsyncIterator[StreamingResponse]:
        """Yield the response while its body is still to come. To the app, leaving is a browser that disconnects."""
        sender, messages = anyio.create_memory_object_stream[Message]()
        left = asyncio.Event()
        task = asyncio.create_task(
            _serve(app, scope, body or b"", sender, left), context=with_current_span(self._context)
        )
        track(task)
        self._tasks.append(task)
        _serving.add(task)
        task.add_done_callback(_serving.discard)
        try:
            start = await _next(messages)
            response = StreamingResponse(_body_of(messages), start["status"])
            headers = [(name.lower(), value) for name, value in start.get("headers", ())]
            response.raw_headers = [header for header in headers if header[0] != b"set-cookie"]
            yield response
        finally:
            messages.close()
            left.set()

    async def finished(self) -> None:
        """Wait for the routes' background tasks. A server that shuts down waits only for its own requests."""
        if self._tasks:
            await asyncio.wait(self._tasks)

    @property
    def _root_path(self) -> str:
        root_path: str = self._scope.get("app_root_path", "")
        return root_path


async def _serve(
    app: ASGIApp, scope: Scope, body: bytes, sender: ObjectSendStream[Message], left: asyncio.Event
) -> None:
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def receive() -> Message:
        if unread:
            return unread.pop()
        await left.wait()
        return {"type": "http.disconnect"}

    async def send(message: Message) -> None:
        with suppress(anyio.BrokenResourceError):
            await sender.send(message)

    async with sender:
        try:
            await app(scope, receive, send)
        except HOST_ERRORS as error:
            log_exception("A route that the chat called has raised an exception.", error)


async def _next(messages: ObjectReceiveStream[Message]) -> Message:
    try:
        return await messages.receive()
    except anyio.EndOfStream:
        raise UnfinishedResponse from None


async def _body_of(messages: ObjectReceiveStream[Message]) -> AsyncIterator[bytes]:
    more = True
    while more:
        message = await _next(messages)
        more = message.get("more_body", False)
        yield message.get("body", b"")
