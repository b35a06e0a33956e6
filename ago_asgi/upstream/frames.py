"""Read AGO's event stream as JSON frames, and spell frames for a browser.

httpx-sse parses each frame once it is whole. The wait for a whole frame is ours, since httpx-sse has
no size cap, no bound on silence, and does not notice a stream that ends in the middle of a frame.
"""

import asyncio
import codecs
import json
from collections.abc import AsyncGenerator, Callable, Iterator
from typing import Any, TypeAlias, cast

import httpx
from httpx_sse import EventSource

from ..errors import Failure, logger
from ..limits import Limits, Timeouts, ceiling
from ..watchdog import Watchdog
from .client import TRANSPORT_ERRORS, chunks_of, without_credentials

Frame: TypeAlias = dict[str, Any]
# The event's name, its JSON object, and that JSON on one line, spelled as AGO spelled it.
Parsed: TypeAlias = tuple[str | None, Frame, str]
_decode_json = json.JSONDecoder().decode


async def read_frames(
    response: httpx.Response, limits: Limits, timeouts: Timeouts, shortcut: Callable[[str], bool] | None = None
) -> AsyncGenerator[Parsed, None]:
    """`shortcut` sees each frame's raw text first, and returns true if it has dealt with it."""
    splitter, silence = _Splitter(ceiling(limits.frame_bytes)), Watchdog(timeouts.idle)
    try:
        silence.begin()
        async for chunk in chunks_of(response):
            for whole in splitter.feed(chunk):
                text = whole.decode(errors="replace")
                if not (shortcut and shortcut(text)):
                    silence.since = None
                    for parsed in _parse_event(text, response):
                        yield parsed
            silence.begin()
        silence.since = None
        for parsed in _parse_event(splitter.rest.decode("utf-8-sig", "replace"), response, unfinished=True):
            yield parsed
    except asyncio.CancelledError:
        if not silence.claim_cancellation():
            raise
        cause = "AGO's stream was silent for longer than Timeouts.idle. Raise it if the agent is this slow."
        raise Failure("upstream_timeout", cause=cause) from None
    except TRANSPORT_ERRORS as error:
        raise _broken(f"was cut ({type(error).__name__})") from None
    finally:
        silence.close()
        await response.aclose()


def spell(data: str, event: str | None = None) -> bytes:
    """One frame in the only spelling that AGO's published client reads: LF, and one `data: ` line."""
    return (f"event: {event}\ndata: {data}\n\n" if event else f"data: {data}\n\n").encode()


def to_line(frame: Frame) -> str:
    return json.dumps(frame, separators=(",", ":"))


def error_frame(failure: Failure) -> Frame:
    return {"status": "ERROR", **failure.envelope()}


def _parse_event(text: str, response: httpx.Response, *, unfinished: bool = False) -> Iterator[Parsed]:
    for event in EventSource(cast(httpx.Response, _WholeFrame(text))).iter_sse():
        data, name = event.data, event.event
        if name == "error":
            data = without_credentials(data.encode(), response.request).decode()
        if frame := _parse(data):
            yield _event_name(name, frame), frame, data.replace("\n", " ")
        elif unfinished and data:
            raise _broken("ended in the middle of a frame")
        elif data:
            # AGO's own client also accepts one whole JSON object per data line.
            found = [(line, frame) for line in data.split("\n") if (frame := _parse(line))]
            for line, frame in found:
                yield _event_name(name, frame), frame, line
            if not found:
                logger.debug("Left out a frame from AGO that holds no JSON object.")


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


class _WholeFrame:
    """The two members of a response that httpx-sse reads."""

    def __init__(self, text: str) -> None:
        self.headers = {"content-type": "text/event-stream"}
        self._text = text

    def iter_text(self) -> list[str]:
        return [self._text + "\n\n"]


class _Splitter:
    """Cuts bytes at blank lines, whatever the line ends, and refuses a frame as soon as it is over the cap."""

    __slots__ = ("_after_cr", "_at_start", "_frame_bytes", "rest")

    def __init__(self, frame_bytes: float) -> None:
        self.rest = bytearray()
        self._frame_bytes = frame_bytes
        self._after_cr = False
        self._at_start = True

    def feed(self, chunk: bytes) -> list[bytes]:
        if self._after_cr or b"\r" in chunk:
            chunk, self._after_cr = chunk.removeprefix(b"\n") if self._after_cr else chunk, chunk.endswith(b"\r")
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self.rest:
            # Only the new bytes are searched, so a frame that comes in many pieces costs no more than its length.
            ends_a_frame = b"\n\n" in self.rest[-1:] + chunk
            self.rest += chunk
            if not ends_a_frame:
                self._check(len(self.rest))
                return []
            chunk, self.rest = bytes(self.rest), bytearray()
        frames = chunk.split(b"\n\n")
        if len(chunk) > self._frame_bytes:
            self._check(max(map(len, frames)))
        self.rest += frames.pop()
        if self._at_start and frames:
            frames[0], self._at_start = frames[0].removeprefix(codecs.BOM_UTF8), False
        return frames

    def _check(self, size: int) -> None:
        if size > self._frame_bytes:
            cause = f"A frame from AGO is over {self._frame_bytes} bytes. Raise Limits.frame_bytes if that is expected."
            raise Failure("upstream_error", cause=cause)
