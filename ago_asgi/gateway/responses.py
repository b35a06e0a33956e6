"""What the browser gets back. No header of AGO's is copied but `Retry-After`."""

import json
from collections.abc import AsyncIterable, Awaitable, Callable, Mapping
from typing import Any

from sse_starlette import EventSourceResponse
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ..budgets import Slot
from ..errors import Failure, MethodNotAllowed
from ..limits import Timeouts
from ..turns.replay import lost_frame
from ..turns.watch import LAST_WORDS_SECONDS
from ..upstream.client import Answer
from ..upstream.frames import spell, to_line

_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}


def json_response(body: bytes | dict[str, Any], status: int = 200, retry_after: str | None = None) -> Response:
    content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":")).encode()
    headers = {**_HEADERS, "retry-after": retry_after} if retry_after else _HEADERS
    return Response(content, status, headers, "application/json" if content else None)


def answer_response(answer: Answer) -> Response:
    return json_response(answer.body, answer.status, answer.retry_after)


def error_response(failure: Failure) -> Response:
    response = json_response(failure.envelope(), failure.status, failure.retry_after)
    if isinstance(failure, MethodNotAllowed):
        response.headers["allow"] = ", ".join(failure.allowed)
    return response


class EventStream:
    """Writes ready-made frames, with heartbeats between them, and releases `slot` at the end.

    `must_cut` is asked at the end. A cut connection is the only signal that makes AGO's published
    client raise, and an ASGI app cuts one by never sending its last message. So is `is_lost`, since
    at shutdown sse-starlette ends a stream as cleanly as if it were complete.
    """

    def __init__(
        self,
        frames: AsyncIterable[bytes],
        timeouts: Timeouts,
        slot: Slot,
        *,
        must_cut: Callable[[], bool] = bool,
        is_lost: Callable[[], bool] = bool,
        last_words: Callable[[], bytes] = lambda: spell(to_line(lost_frame()), "error"),
        afterwards: Callable[[], Awaitable[None]] | None = None,
        outlasts_shutdown: bool = True,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._response = EventSourceResponse(
            frames,
            headers={**_HEADERS, **(headers or {})},
            ping=timeouts.heartbeat,
            sep="\n",
            shutdown_grace_period=timeouts.shutdown + LAST_WORDS_SECONDS if outlasts_shutdown else 0,
        )
        self._slot: Slot | None = slot
        self._must_cut = must_cut
        self._is_lost = is_lost
        self._last_words = last_words
        self._afterwards = afterwards

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        def send_or_end(message: Message) -> Awaitable[None]:
            return send(message) if message.get("more_body", True) else self._end(send, message)

        try:
            await self._response(scope, receive, send_or_end)
        except OSError:
            pass  # How a server reports a reader that has left.
        finally:
            self._release()
            if self._afterwards:
                await self._afterwards()

    async def _end(self, send: Send, last_message: Message) -> None:
        # Before the reader hears of the end, so that its next request finds the slot free.
        self._release()
        if self._is_lost():
            await send({"type": "http.response.body", "body": self._last_words(), "more_body": True})
        if not self._must_cut():
            await send(last_message)

    def _release(self) -> None:
        if self._slot:
            self._slot.release()
            self._slot = None
