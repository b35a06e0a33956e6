"""The frames of a turn, kept as the bytes that go on the wire.

A turn is one assistant message. Sending starts its first segment and each `/continue` adds one,
possibly before the previous one has ended.
"""

import asyncio
import secrets
from collections.abc import AsyncGenerator

from ..upstream.frames import Frame

# What Python spends on a stored frame beyond its bytes: an object header and a list slot.
_FRAME_OVERHEAD = 48
_SEGMENT_OVERHEAD = 1024
# A reader that is far behind catches up in pieces, so that it never holds a second copy of the turn.
_BATCH_BYTES = 64 * 1024


class Segment:
    """An append-only list of frames that any number of readers follow, each at its own pace."""

    __slots__ = ("_waiters", "ended", "error", "frames", "name", "size", "status")

    def __init__(self, name: str | None = None) -> None:
        self.name = name or secrets.token_hex(4)
        self.frames: list[bytes] = []
        self.size = 0
        self.status: str | None = None
        self.error: Frame | None = None
        self.ended = False
        self._waiters: list[asyncio.Future[None]] = []

    @property
    def memory(self) -> int:
        return self.size + _FRAME_OVERHEAD * len(self.frames) + _SEGMENT_OVERHEAD

    def append(self, data: str, event: str | None = None) -> None:
        name = f"event: {event}\n" if event else ""
        frame = f"id: {self.name}.{len(self.frames)}\n{name}data: {data}\n\n".encode()
        self.frames.append(frame)
        self.size += len(frame)
        self._wake()

    def end(self) -> None:
        self.ended = True
        self._wake()

    async def follow(self, position: int = 0) -> AsyncGenerator[bytes, None]:
        """Yield whole frames from `position` to the segment's end, all that are waiting at once."""
        frames = self.frames
        create_future = asyncio.get_running_loop().create_future
        while True:
            if position + 1 == len(frames):
                position += 1
                yield frames[-1]
            elif position < len(frames):
                start, size = position, 0
                while position < len(frames) and size < _BATCH_BYTES:
                    size += len(frames[position])
                    position += 1
                yield b"".join(frames[start:position])
            elif self.ended:
                return
            else:
                waiter = create_future()
                self._waiters.append(waiter)
                try:
                    await waiter
                except asyncio.CancelledError:
                    if waiter in self._waiters:
                        self._waiters.remove(waiter)
                    raise

    def _wake(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)
        self._waiters.clear()


class Turn:
    __slots__ = ("conversation_id", "message_id", "owner", "segments")

    def __init__(self, owner: str, message_id: str) -> None:
        self.owner = owner
        self.message_id = message_id
        self.conversation_id: str | None = None
        self.segments: list[Segment] = []

    @property
    def running(self) -> bool:
        return not all(segment.ended for segment in self.segments)
