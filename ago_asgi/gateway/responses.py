"""What the browser gets back. No header of AGO's is copied but `Retry-After`."""

import json
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import Any

from sse_starlette import EventSourceResponse
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ..errors import Failure, MethodNotAllowed
from ..limits import Timeouts

_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}


def json_response(body: bytes | dict[str, Any], status: int = 200, retry_after: str | None = None) -> Response:
    content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":")).encode()
    headers = {**_HEADERS, "retry-after": retry_after} if retry_after else _HEADERS
    return Response(content, status, headers, "application/json" if content else None)


def error_response(failure: Failure) -> Response:
    response = json_response(failure.envelope(), failure.status, failure.retry_after)
    if isinstance(failure, MethodNotAllowed):
        response.headers["allow"] = ", ".join(failure.allowed)
    return response


class EventStream:
    """Writes ready-made frames, with heartbeats between them.

    `must_cut` is asked at the end. A cut connection is the only signal that makes AGO's published
    client raise, and an ASGI app cuts one by never sending its last message.
    """

    def __init__(
        self,
        frames: AsyncIterable[bytes],
        timeouts: Timeouts,
        *,
        must_cut: Callable[[], bool],
        afterwards: Callable[[], Awaitable[None]],
    ) -> None:
        self._response = EventSourceResponse(frames, headers=_HEADERS, ping=timeouts.heartbeat, sep="\n")
        self._must_cut = must_cut
        self._afterwards = afterwards

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unless_cut(message: Message) -> None:
            if message.get("more_body", True) or not self._must_cut():
                await send(message)

        try:
            await self._response(scope, receive, send_unless_cut)
        except OSError:
            pass  # How a server reports a reader that has left.
        finally:
            await self._afterwards()
