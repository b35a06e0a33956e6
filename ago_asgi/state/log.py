"""The frames of a turn, kept as the bytes that go on the wire.

A turn is one assistant message. Sending starts its first segment and each `/continue` from a browser
adds one, possibly on another worker and before the previous one has ended.
"""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncGenerator, Iterator
from typing import Literal, NamedTuple, TypeAlias

from ..config.visitors import Visitor
from ..protocol.frames import Frame

# `held`: the server is answering a pause itself. `paused`: the browser is to answer it.
State: TypeAlias = Literal["running", "held", "paused", "over"]

# What Python spends on a stored frame beyond its bytes: an object header and a list slot.
_FRAME_OVERHEAD = 48
_SEGMENT_OVERHEAD = 2048
# A reader that is far behind catches up in pieces, so that it never holds a second copy of the turn.
_BATCH_BYTES = 64 * 1024
# Parsing and translating this many frames takes a few milliseconds. Other requests then get their turn.
BATCH_FRAMES = 200


class Segment:
    """An append-only list of frames that any number of readers follow, each at its own pace."""

    __slots__ = (
        "_held_from",
        "_waiters",
        "continues",
        "ended",
        "failed",
        "frames",
        "lost",
        "name",
        "readers",
        "size",
        "state",
    )

    def __init__(self, name: str | None = None, *, continues: bool = False) -> None:
        self.name = name or secrets.token_hex(4)
        self.continues = continues
        self.frames: list[bytes] = []
        self.size = 0
        self.state: State = "running"
        self.readers = 0
        self.ended = False
        # The last frame is an error.
        self.failed = False
        # Its worker went silent, so the frames are not all here.
        self.lost = False
        # The index at which each `hold_back` began, oldest first.
        self._held_from: tuple[int, ...] = ()
        self._waiters: list[asyncio.Future[None]] = []

    @property
    def memory(self) -> int:
        return self.size + _FRAME_OVERHEAD * len(self.frames) + _SEGMENT_OVERHEAD

    def append(self, data: str, event: str | None = None) -> None:
        name = f"event: {event}\n" if event else ""
        self.append_encoded(f"id: {self.name}.{len(self.frames)}\n{name}data: {data}\n\n".encode())

    def append_encoded(self, frame: bytes) -> None:
        self.frames.append(frame)
        self.size += len(frame)
        self._wake()

    def hold_back(self) -> None:
        """Give readers no further frame until `release`."""
        self._held_from += (len(self.frames),)

    def release(self) -> None:
        self._held_from = self._held_from[1:]
        self._wake()

    def end(self) -> None:
        self.ended = True
        if self.state != "paused":
            self.state = "over"
        self._wake()

    async def follow(self, position: int = 0) -> AsyncGenerator[bytes, None]:
        """Yield whole frames from `position` to the segment's end, in batches if several are waiting."""
        frames = self.frames
        create_future = asyncio.get_running_loop().create_future
        waiter = None
        self.readers += 1
        try:
            while True:
                shown = self._held_from[0] if self._held_from else len(frames)
                if position + 1 == shown:
                    position += 1
                    yield frames[shown - 1]
                elif position < shown:
                    start, size, end = position, 0, min(shown, position + BATCH_FRAMES)
                    while position < end and size < _BATCH_BYTES:
                        size += len(frames[position])
                        position += 1
                    yield b"".join(frames[start:position])
                    if position < shown:
                        # A send to a quick socket never waits, so let other tasks run.
                        await asyncio.sleep(0)
                elif self.ended and not self._held_from:
                    return
                else:
                    waiter = create_future()
                    self._waiters.append(waiter)
                    await waiter
        finally:
            self.readers -= 1
            if waiter in self._waiters:
                self._waiters.remove(waiter)

    def _wake(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)
        self._waiters.clear()


class OpenTurn(NamedTuple):
    started: float
    message_id: str
    conversation_id: str | None
    state: State
    label: str | None
    # The worker that last ran it, if Redis lists it.
    worker: str | None = None


class Turn:
    """The segments of one message that this process knows, and what one segment hands on to the next."""

    def __init__(self, owner: str, message_id: str = "") -> None:
        self.owner = owner
        self.message_id = message_id
        self.conversation_id: str | None = None
        # A name of the client's own, by which a dialect finds the turn again.
        self.label: str | None = None
        self.segments: list[Segment] = []
        self.started = time.time()
        self.first_token: float | None = None
        # Its visitor has been forgotten, so nothing more of it is kept or shared.
        self.erased = False
        # The visitor, kept here while the turn waits for the browser and has no run.
        self.paused_for: Visitor | None = None
        self.server_pauses = 0
        self.server_call_ids: set[str] = set()
        # The browser's function calls, and whether each has its result.
        self.browser_calls: dict[str, bool] = {}

    @property
    def running(self) -> bool:
        return not all(segment.ended for segment in self.segments)

    @property
    def state(self) -> State:
        return self.segments[-1].state

    @property
    def memory(self) -> int:
        return sum(segment.memory for segment in self.segments)

    def may_lag(self, segment: Segment) -> bool:
        """Whether a reader may have had frames of the segment, from another worker, that are not here yet."""
        return False

    def summary(self) -> OpenTurn:
        return OpenTurn(self.started, self.message_id, self.conversation_id, self.state, self.label)


class Stored(NamedTuple):
    id: str | None
    event: str | None
    frame: Frame


def split_frames(encoded: bytes) -> list[bytes]:
    return [frame + b"\n\n" for frame in encoded.split(b"\n\n")[:-1]]


def parse_frames(encoded: bytes) -> Iterator[Stored]:
    """Read back frames that were encoded here."""
    for frame in encoded.decode().split("\n\n")[:-1]:
        fields = dict(line.split(": ", 1) for line in frame.split("\n"))
        yield Stored(fields.get("id"), fields.get("event"), json.loads(fields["data"]))
