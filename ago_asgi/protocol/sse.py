"""Decode the bytes of an event stream into JSON frames.

httpx-sse reads the fields of a whole frame. Finding where a frame ends is done here, since httpx-sse has no
size cap and does not notice a stream that ends in the middle of a frame.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

import httpx
from httpx_sse import EventSource

from ..errors import Failure, logger
from .frames import Frame, object_at, read_json

# Nearly every frame is one data line, perhaps with an id, which we do not use. These need no SSE parser.
_match_one_line = re.compile(r"(?:id:.*\n)?data: (.*)(?:\nid:.*)?").fullmatch
# Asked for `b"\r"`, `in` first tries to read it as a number, and pays for the exception.
_CR = ord("\r")


class RawFrame(NamedTuple):
    """A frame's `event:` name, its JSON object, and that JSON on one line, as AGO wrote it."""

    name: str | None
    frame: Frame
    line: str


class Splitter:
    """Cuts bytes at blank lines, whatever the line ends, and refuses a frame as soon as it is over the cap."""

    __slots__ = ("_after_cr", "_at_start", "_frame_bytes", "rest")

    def __init__(self, frame_bytes: float) -> None:
        self.rest = bytearray()
        self._frame_bytes = frame_bytes
        self._after_cr = False
        self._at_start = True

    def feed(self, chunk: bytes) -> list[bytes]:
        """Return the frames that this chunk completes."""
        if self._after_cr or _CR in chunk:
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


def decode_frames(text: str, *, ends_stream: bool = False) -> Iterator[RawFrame]:
    """The JSON objects in the text between two blank lines, which is usually one.

    Data that begins as an object and cannot be read raises a `Failure`, since an answer with a piece missing
    can say the opposite of what was meant. Other data, such as `[DONE]`, is skipped. `ends_stream` says that
    no blank line followed the text.
    """
    for name, data in _events_in(text):
        whole = _decode(name, data)
        if whole:
            if whole.frame or name == "error":
                yield whole
        elif name == "error":
            yield RawFrame(name, {}, "{}")
        elif ends_stream and data.lstrip().startswith("{"):
            raise broken_stream("ended in the middle of a frame")
        else:
            yield from _decode_each_line(name, data)


def broken_stream(how: str) -> Failure:
    return Failure("upstream_error", cause=f"AGO's stream {how}. Check AGO's status and any proxy in between.")


def _events_in(text: str) -> list[tuple[str, str]]:
    """The name and the data of each event. As in a browser, one without a name is called "message"."""
    one_line = _match_one_line(text)
    if one_line:
        return [("message", one_line[1])]
    response = httpx.Response(200, headers={"content-type": "text/event-stream"}, text=text + "\n\n")
    return [(event.event, event.data) for event in EventSource(response).iter_sse()]


def _decode_each_line(name: str, data: str) -> Iterator[RawFrame]:
    """AGO's own client also accepts one whole JSON object on each data line."""
    for line in data.split("\n"):
        decoded = _decode(name, line)
        if decoded and decoded.frame:
            yield decoded
        elif not decoded and line.lstrip().startswith("{"):
            raise broken_stream("held a frame that is not valid JSON")
        elif line:
            logger.debug("Left out a frame from AGO that holds no JSON object.")


def _decode(name: str, data: str) -> RawFrame | None:
    try:
        frame, data = read_json(data)
    except (ValueError, RecursionError):
        return None
    if type(frame) is not dict:
        return None
    # AGO's newer clients take a frame that is named "message" for a snapshot, so only a snapshot keeps that name.
    keeps_name = name != "message" or object_at(frame, "message") is not None
    return RawFrame(name if keeps_name else None, frame, data.replace("\n", " "))
