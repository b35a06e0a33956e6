"""What the browser gets back. No header of AGO's is copied but `Retry-After`."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from sse_starlette import EventSourceResponse
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ..config.limits import Timeouts
from ..errors import Failure, MethodNotAllowed
from ..protocol.frames import encode_frame, lost_frame, to_line
from ..runtime.watchdog import Watchdog
from ..state.slot import Slot
from ..turns.watch import LAST_WORDS_SECONDS
from ..upstream.client import JsonReply
from .body.body_budget import BodyAccount

_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
_HEARTBEAT = b": ping\n\n"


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
        # Or the server would go on waiting for the rest of the body.
        response.headers["connection"] = "close"
    return response


class EventStream:
    """An event-stream response made of ready-made frames, with heartbeats between them.

    Args:
        frames: Batches of whole frames.
        timeouts: The site's.
        slot: The counted stream, which is released at the end.
        must_cut: Asked at the end. A cut connection is the only signal that makes AGO's published client raise, and
            an ASGI app cuts one by never sending its last message.
        is_lost: Asked at the end, since at shutdown sse-starlette ends a stream as cleanly as if it were complete.
        last_words: The frame that tells the reader of a lost stream so.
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
        must_cut: Callable[[], bool] = bool,
        is_lost: Callable[[], bool] = bool,
        last_words: Callable[[], bytes] = lambda: encode_frame(to_line(lost_frame()), "error"),
        afterwards: Callable[[], Awaitable[None]] | None = None,
        outlasts_shutdown: bool = True,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        # What the request's body has taken from the budget. The stream gives it back.
        self.account: BodyAccount | None = None
        self._frames = frames
        self._headers = {**_HEADERS, **headers} if headers else _HEADERS
        self._timeouts = timeouts
        self._grace = timeouts.shutdown + LAST_WORDS_SECONDS if outlasts_shutdown else 0
        self._sending = False
        self._heartbeat: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self._slot: Slot | None = slot
        self._must_cut = must_cut
        self._is_lost = is_lost
        self._last_words = last_words
        self._afterwards = afterwards

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._send = send
        stall = Watchdog(self._timeouts.idle)
        self._response = EventSourceResponse(
            self._pass_on(stall),
            headers=self._headers,
            # Its own heartbeat would keep a task for each stream.
            ping=0,
            sep="\n",
            shutdown_grace_period=self._grace,
        )
        try:
            await self._response(scope, receive, self._send_or_end)
        except OSError:
            pass  # How a server reports a reader that has left.
        except asyncio.CancelledError:
            # A reader that takes nothing would keep its slot and its turn's frames for ever. It is cut, and can resume.
            if not stall.claim_cancellation():
                raise
        finally:
            stall.close()
            self._release()
            await self._close()

    async def _close(self) -> None:
        afterwards = self._afterwards
        # sse-starlette leaves this object in a cycle, and these may hold a whole chat until that is collected.
        del self._must_cut, self._is_lost, self._last_words, self._afterwards, self._send, self._response
        try:
            if afterwards:
                await afterwards()
        finally:
            if self.account:
                self.account.close()

    async def _pass_on(self, stall: Watchdog) -> AsyncGenerator[bytes, None]:
        """The response's body. It sends what it could yield, since sse-starlette opens a cancel scope per item."""
        # They have been sent, and would take a kilobyte for as long as the stream is open.
        self._response.raw_headers = []
        self._await_next_heartbeat()
        try:
            async for batch in self._frames:
                stall.begin()
                self._sending = True
                await self._send({"type": "http.response.body", "body": batch, "more_body": True})
                self._sending, stall.since = False, None
        finally:
            await self._frames.aclose()
        stall.begin()
        return
        yield

    def _await_next_heartbeat(self) -> None:
        self._heartbeat = asyncio.get_running_loop().call_later(self._timeouts.heartbeat, self._start_heartbeat)

    def _start_heartbeat(self) -> None:
        self._heartbeat = asyncio.create_task(self._send_heartbeat(), name="ago-heartbeat")

    async def _send_heartbeat(self) -> None:
        # A reader that has left is noticed by the response itself.
        with suppress(OSError):
            if not self._sending:
                await self._send({"type": "http.response.body", "body": _HEARTBEAT, "more_body": True})
            self._await_next_heartbeat()

    def _send_or_end(self, message: Message) -> Awaitable[None]:
        return self._send(message) if message.get("more_body", True) else self._end(message)

    async def _end(self, last_message: Message) -> None:
        # Before the reader hears of the end, so that its next request finds the slot free.
        self._release()
        if self._sending:
            return  # A shutdown has interrupted a send to a stalled reader, and another would hold the process.
        if self._is_lost():
            await self._send({"type": "http.response.body", "body": self._last_words(), "more_body": True})
        if not self._must_cut():
            await self._send(last_message)

    def _release(self) -> None:
        if self._heartbeat:
            self._heartbeat.cancel()
        if self._slot:
            self._slot.release()
            self._slot = None
            if self.account:
                self.account.response_ended()
