"""What the browser gets back. No header of AGO's is copied but `Retry-After`."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import partial
from http import HTTPStatus
from typing import Any

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ..config.limits import Timeouts
from ..errors import Failure, MethodNotAllowed
from ..protocol.frames import encode_frame, lost_frame, to_line
from ..state.slot import Slot
from ..turns.timer import REPORTING_SECONDS
from ..upstream.client import JsonReply

_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
_PING = ServerSentEvent(comment="ping", sep="\n")


def json_response(body: bytes | dict[str, Any], status: int = 200, retry_after: str | None = None) -> Response:
    content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":")).encode()
    headers = {**_HEADERS, "retry-after": retry_after} if retry_after else _HEADERS
    return Response(content, status, headers, "application/json" if content else None)


def reply_response(answer: JsonReply) -> Response:
    return json_response(answer.body, answer.status, answer.retry_after)


def error_response(failure: Failure) -> Response:
    response = json_response(failure.envelope(), failure.status, failure.retry_after)
    if isinstance(failure, MethodNotAllowed):
        response.headers["allow"] = ", ".join(failure.allowed)
    if failure.status == HTTPStatus.REQUEST_TIMEOUT:
        # Close the connection, or the server would go on waiting for the rest of the body.
        response.headers["connection"] = "close"
    return response


class EventStream:
    """An event-stream response of ready-made frames. sse-starlette sends them and the heartbeats, and this ends it.

    Args:
        frames: Batches of whole frames.
        timeouts: The site's timeouts.
        slot: The counted stream, which is released at the end.
        must_cut: Whether to end by cutting the connection, which an ASGI app does by never sending its last message.
            Nothing else makes AGO's published client raise an error.
        is_lost: Whether the stream ended before its answer did. At shutdown, sse-starlette ends it as if it were whole.
        frame_if_lost: The frame that tells the reader of a lost stream so.
        afterwards: Awaited once the response has ended, however it ended.
        outlasts_shutdown: Whether the stream gets `Timeouts.shutdown` to finish when the server stops.
        headers: More headers for the response.
    """

    def __init__(
        self,
        frames: AsyncGenerator[bytes, None],
        timeouts: Timeouts,
        slot: Slot,
        *,
        must_cut: Callable[[], bool] = lambda: False,
        is_lost: Callable[[], bool] = lambda: False,
        frame_if_lost: Callable[[], bytes] = lambda: encode_frame(to_line(lost_frame()), "error"),
        afterwards: Callable[[], Awaitable[None]] | None = None,
        outlasts_shutdown: bool = True,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._frames = frames
        self._idle = timeouts.idle
        self._response = EventSourceResponse(
            frames,
            headers={**_HEADERS, **(headers or {})},
            ping=timeouts.heartbeat,
            ping_message_factory=lambda: _PING,
            # A reader that takes nothing would keep its slot and its turn's frames for ever. It can resume later.
            send_timeout=timeouts.idle,
            shutdown_grace_period=timeouts.shutdown + REPORTING_SECONDS if outlasts_shutdown else 0,
        )
        self._slot: Slot | None = slot
        self._must_cut = must_cut
        self._is_lost = is_lost
        self._frame_if_lost = frame_if_lost
        self._afterwards = afterwards

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with aclosing(self._frames):
                await self._response(scope, receive, partial(self._send_or_end, send))
        except* OSError:
            pass  # The reader has left, or a send has timed out.
        finally:
            self._release()
            await self._close()

    def _send_or_end(self, send: Send, message: Message) -> Awaitable[None]:
        return send(message) if message.get("more_body", True) else self._end(send, message)

    async def _end(self, send: Send, last_message: Message) -> None:
        # Release the slot before the reader sees the end, so that its next request finds it free.
        self._release()
        # sse-starlette does not time its last send.
        async with asyncio.timeout(self._idle):
            if self._is_lost():
                await send({"type": "http.response.body", "body": self._frame_if_lost(), "more_body": True})
            if not self._must_cut():
                await send(last_message)

    def _release(self) -> None:
        if self._slot:
            self._slot.release()
            self._slot = None

    async def _close(self) -> None:
        afterwards = self._afterwards
        # sse-starlette leaves this object in a cycle, and these may hold a whole chat until that is collected.
        del self._must_cut, self._is_lost, self._frame_if_lost, self._afterwards
        if afterwards:
            await afterwards()
