"""Read an open response from AGO as JSON frames. httpx-sse decodes the events, from bytes that are checked here."""

import asyncio
import itertools
import math
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterator
from contextlib import aclosing
from typing import NamedTuple

import httpx
from httpx_sse import EventSource, ServerSentEvent

from ..config.limits import Limits, Timeouts, ceiling
from ..errors import Failure, logger
from ..protocol.events import Update, classify
from ..protocol.frames import Frame, object_at, read_json
from ..protocol.history import snapshot_in
from ..protocol.statuses import FINAL
from ..screening.credentials import Credentials
from .client import TRANSPORT_ERRORS, OpenStream

# Reading a burst never waits, so other tasks get to run after this many frames.
_FRAMES_IN_A_ROW = 100
_UNNAMED = "message"
_CHECK_AGO = "Check AGO's status and any proxy in between."
_CR = ord("\r")
# Silence may last this share longer than its limit, so that the deadline need not move for every chunk.
_SLACK = 0.01


class RawFrame(NamedTuple):
    """A frame's `event:` name, its JSON object, and that JSON on one line."""

    name: str | None
    frame: Frame
    line: str


async def read_frames(
    response: OpenStream, limits: Limits, timeouts: Timeouts, shortcut: Callable[[str], bool] | None = None
) -> AsyncGenerator[RawFrame, None]:
    """Yield each frame with the response's credentials hidden, and close the response at the end.

    Raises a `Failure` if the stream breaks before its answer is complete.
    `shortcut` sees the data of each unnamed event before it is parsed, and returns true if it has dealt with it.
    """
    body = _CheckedBody(response.chunks, ceiling(limits.frame_bytes), timeouts.idle)
    # This encoding drops a leading byte order mark, which httpx-sse would take for part of a field's name.
    checked = httpx.Response(
        200, headers={"content-type": "text/event-stream"}, stream=body, default_encoding="utf-8-sig"
    )
    events, count = EventSource(checked).aiter_sse(), itertools.count(1)

    async def next_to_parse() -> ServerSentEvent | None:
        try:
            async with body.timing_silence():
                async for event in events:
                    if next(count) % _FRAMES_IN_A_ROW == 0:
                        await asyncio.sleep(0)
                    if not (shortcut and event.event == _UNNAMED and shortcut(event.data)):
                        return event
        except TimeoutError:
            fix = "Raise it if the agent is this slow."
            raise _BrokenStream("was silent for longer than Timeouts.idle", fix, "upstream_timeout") from None
        except TRANSPORT_ERRORS as error:
            raise _BrokenStream(f"was cut ({type(error).__name__})") from None
        return None

    is_complete = False
    try:
        async with aclosing(response), aclosing(events):
            while event := await next_to_parse():
                for frame in _frames_in(event, response.credentials, is_unfinished=body.ended_inside_a_frame):
                    is_complete = _is_complete_after(frame, is_complete)
                    yield frame
                    # It may be large, and the next one minutes away.
                    del frame
    except _BrokenStream as broken:
        if not is_complete:
            raise
        logger.warning("The answer was complete, but may lack its title or follow-ups. %s", broken.cause)


class _BrokenStream(Failure):
    """The rest of AGO's stream cannot be read."""

    def __init__(self, how: str, fix: str = _CHECK_AGO, code: str = "upstream_error") -> None:
        super().__init__(code, cause=f"AGO's stream {how}. {fix}")


class _CheckedBody(httpx.AsyncByteStream):
    """Adds what httpx-sse lacks: a cap on a frame's size, a limit on silence, and an end for the last frame.

    Silence is timed here because a heartbeat is bytes, but no event.
    """

    def __init__(self, chunks: AsyncIterable[bytes], frame_bytes: float, idle: float) -> None:
        self.ended_inside_a_frame = False
        self._chunks = chunks
        self._frame_bytes = frame_bytes
        self._idle = idle
        self._after_cr = False
        # The unfinished frame's size, and a line end after it that may be the first half of a blank line.
        self._size = 0
        self._line_end = b""

    def timing_silence(self) -> asyncio.Timeout:
        """The timeout to read in. Arriving bytes move its deadline."""
        self._silence = asyncio.timeout(self._idle * (1 + _SLACK))
        return self._silence

    async def __aiter__(self) -> AsyncIterator[bytes]:
        loop, moved_at = asyncio.get_running_loop(), -math.inf
        async for chunk in self._chunks:
            if loop.time() - moved_at > self._idle * _SLACK:
                moved_at = loop.time()
                self._silence.reschedule(moved_at + self._idle * (1 + _SLACK))
            if self._after_cr or _CR in chunk:
                chunk = self._with_lf_line_ends(chunk)
            # Nearly every chunk is whole frames, and far below the cap.
            if self._size or len(chunk) > self._frame_bytes or not chunk.endswith(b"\n\n"):
                self._check_size(chunk)
            yield chunk
        if self._size:
            self.ended_inside_a_frame = True
            yield b"\n\n"

    def _with_lf_line_ends(self, chunk: bytes) -> bytes:
        """httpx-sse would hold back a frame that ends in CR until it knows whether LF follows."""
        rest = chunk.removeprefix(b"\n") if self._after_cr else chunk
        if chunk:
            self._after_cr = chunk.endswith(b"\r")
        return rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

    def _check_size(self, chunk: bytes) -> None:
        *ended, unfinished = (self._line_end + chunk).split(b"\n\n")
        for piece in ended:
            self._count(len(piece))
            self._size = 0
        self._line_end = b"\n" if unfinished.endswith(b"\n") else b""
        self._count(len(unfinished) - len(self._line_end))

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > self._frame_bytes:
            fix = "Raise Limits.frame_bytes if that is expected."
            raise _BrokenStream(f"held a frame of over {self._frame_bytes} bytes", fix)


def _frames_in(event: ServerSentEvent, credentials: Credentials, *, is_unfinished: bool) -> Iterator[RawFrame]:
    """The JSON objects in an event's data, which is usually one.

    Data that begins as an object and cannot be read raises a `Failure`, since an answer with a piece missing can say
    the opposite of what was meant. Other data is skipped: `[DONE]`, or the empty event that a heartbeat can give.
    """
    whole = _parse(event.event, event.data, credentials)
    if event.event == "error":
        yield whole or RawFrame("error", {}, "{}")
        return
    # AGO's own client also accepts one whole JSON object on each data line.
    for data in [event.data] if whole else event.data.split("\n"):
        parsed = whole or _parse(event.event, data, credentials)
        if parsed and parsed.frame:
            yield parsed
        elif not parsed and data.lstrip().startswith("{"):
            how = "ended in the middle of a frame" if is_unfinished else "held a frame that is not valid JSON"
            raise _BrokenStream(how)
        elif data:
            logger.debug("Left out a frame from AGO that holds no JSON object.")


def _parse(name: str, data: str, credentials: Credentials) -> RawFrame | None:
    try:
        frame, line = credentials.hide(*read_json(data), event=name)
    except (ValueError, RecursionError):
        return None
    if type(frame) is not dict:
        return None
    line = line.replace("\n", " ")
    if name != _UNNAMED:
        return RawFrame(credentials.hide_in_text(name), frame, line)
    # AGO's newer clients take a frame that is named "message" for a snapshot, so only a snapshot keeps that name.
    return RawFrame(name if object_at(frame, "message") is not None else None, frame, line)


def _is_complete_after(raw: RawFrame, was_complete: bool) -> bool:
    """Whether the last that the stream said of its answer is that it is over."""
    event = classify(raw.frame, raw.name)
    if not isinstance(event, Update):
        return was_complete
    status = event.status or Update(snapshot_in(raw.frame)).status
    return event.handed_over or (status in FINAL if status else was_complete)
