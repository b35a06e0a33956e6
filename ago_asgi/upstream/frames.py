"""Read AGO's event stream as JSON frames, and spell frames for a browser.

httpx-sse does the parsing. This module adds what it lacks: a size cap, a bound on silence,
and noticing a stream that ends in the middle of a frame.
"""

import asyncio
import codecs
import json
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any, TypeAlias, cast

import httpx
from httpx_sse import EventSource

from ..errors import Failure, logger
from ..limits import Limits, Timeouts, ceiling
from .client import TRANSPORT_ERRORS, chunks_of, without_credentials

Frame: TypeAlias = dict[str, Any]
_decode_json = json.JSONDecoder().decode


async def read_frames(
    response: httpx.Response, limits: Limits, timeouts: Timeouts
) -> AsyncGenerator[tuple[str | None, Frame, str], None]:
    """Yield each frame's event name, its JSON object, and that JSON on one line, spelled as AGO spelled it."""
    text = _GuardedText(response, ceiling(limits.frame_bytes), timeouts.idle)
    events = EventSource(cast(httpx.Response, text)).aiter_sse()
    try:
        async for event in events:
            data, name = event.data, event.event
            if name == "error":
                data = without_credentials(data.encode(), response.request).decode()
            if frame := _parse(data):
                yield _event_name(name, frame), frame, data.replace("\n", " ")
            elif text.ended and data:
                raise _broken("ended in the middle of a frame")
            elif data:
                # AGO's own client also accepts one whole JSON object per data line.
                found = [(line, frame) for line in data.split("\n") if (frame := _parse(line))]
                for line, frame in found:
                    yield _event_name(name, frame), frame, line
                if not found:
                    logger.debug("Left out a frame from AGO that holds no JSON object.")
    finally:
        await events.aclose()
        await text.aclose()


def spell(data: str, event: str | None = None) -> bytes:
    """One frame in the only spelling that AGO's published client reads: LF, and one `data: ` line."""
    return (f"event: {event}\ndata: {data}\n\n" if event else f"data: {data}\n\n").encode()


def to_line(frame: Frame) -> str:
    return json.dumps(frame, separators=(",", ":"))


def error_frame(failure: Failure) -> Frame:
    return {"status": "ERROR", **failure.envelope()}


def _parse(data: str) -> Frame | None:
    try:
        frame = _decode_json(data)
    except (ValueError, RecursionError):
        return None
    return frame if type(frame) is dict else None


def _event_name(name: str, frame: Frame) -> str | None:
    # httpx-sse calls an unnamed event "message", which AGO's newer clients reserve for snapshots.
    return name if name != "message" or type(frame.get("message")) is dict else None


def _broken(how: str) -> Failure:
    return Failure("upstream_error", cause=f"AGO's stream {how}. Check AGO's status and any proxy in between.")


class _GuardedText:
    """The two members of a response that httpx-sse reads, with our limits between it and the socket."""

    def __init__(self, response: httpx.Response, frame_bytes: float, idle: float) -> None:
        self.headers = {"content-type": "text/event-stream"}
        self.ended = False
        self._response = response
        self._frame_bytes = frame_bytes
        self._unfinished_bytes = 0
        self._silence = _Silence(idle)
        self._text = self._read()

    def aiter_text(self) -> AsyncIterator[str]:
        return self._text

    async def aclose(self) -> None:
        self._silence.close()
        await self._text.aclose()
        await self._response.aclose()

    async def _read(self) -> AsyncGenerator[str, None]:
        decode = codecs.getincrementaldecoder("utf-8-sig")("replace").decode
        silence = self._silence
        after_cr = after_lf = False
        try:
            silence.begin()
            async for chunk in chunks_of(self._response):
                silence.since = None
                if after_cr or b"\r" in chunk:
                    # httpx-sse would hold a frame that ends in CR back until more bytes came.
                    chunk, after_cr = chunk.removeprefix(b"\n") if after_cr else chunk, chunk.endswith(b"\r")
                    chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                if chunk:
                    self._measure(chunk, after_lf)
                    after_lf = chunk[-1] == 10
                    yield decode(chunk)
                silence.begin()
        except asyncio.CancelledError:
            if not silence.claim_cancellation():
                raise
            cause = "AGO's stream was silent for longer than Timeouts.idle. Raise it if the agent is this slow."
            raise Failure("upstream_timeout", cause=cause) from None
        except TRANSPORT_ERRORS as error:
            raise _broken(f"was cut ({type(error).__name__})") from None
        silence.since = None
        self.ended = True
        if self._unfinished_bytes:
            yield "\n\n"

    def _measure(self, chunk: bytes, after_lf: bool) -> None:
        """Refuse a frame over the cap before the parser has buffered it."""
        if self._unfinished_bytes == 0 and len(chunk) <= self._frame_bytes and chunk.endswith(b"\n\n"):
            return
        if after_lf and chunk[0] == 10:
            self._unfinished_bytes = -1
        sizes = [len(piece) for piece in chunk.split(b"\n\n")]
        sizes[0] += self._unfinished_bytes
        self._unfinished_bytes = max(sizes[-1], 0)
        if max(sizes) > self._frame_bytes:
            cause = f"A frame from AGO is over {self._frame_bytes} bytes. Raise Limits.frame_bytes if that is expected."
            raise Failure("upstream_error", cause=cause)


class _Silence:
    """Cancels the reading task once it has waited too long, with one timer per period and none per chunk."""

    def __init__(self, limit: float) -> None:
        self.since: float | None = None
        self._limit = limit
        self._loop = asyncio.get_running_loop()
        self._task = cast(asyncio.Task[Any], asyncio.current_task())
        self._expired = False
        self._timer = self._loop.call_later(limit, self._check)

    def begin(self) -> None:
        self.since = self._loop.time()

    def claim_cancellation(self) -> bool:
        return self._expired and self._task.uncancel() == 0

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        left = self._limit if self.since is None else self.since + self._limit - self._loop.time()
        if left > 0:
            self._timer = self._loop.call_later(left, self._check)
        else:
            self._expired = True
            self._task.cancel()
