"""Copy this worker's segments to Redis, in batches, off the path of a live frame."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ..log import Segment, Turn
from .lease_tables import LEASE_SECONDS, LUA, RENEW_SECONDS, Entry, LeaseTables, milliseconds
from .link import BYTES_PER_COMMAND, COMMAND_SECONDS, RedisLink

_BATCH_SECONDS = 0.15
# The least time between two writes, so that a busy worker's changes of state share one.
_GAP_SECONDS = 0.01
_PIECES_PER_COMMAND = 500

# Frames and listings go in one script, so that neither is ever ahead of the other.
# Returns the indexes of the turns that Redis has forgotten, as it does when it restarts.
_APPEND = """
local forgotten, pieces = {}, #ARGV / 2 - 1
for i = 1, pieces do
  local key, head, frames = KEYS[i], ARGV[2 * i + 1], ARGV[2 * i + 2]
  local index, ending = string.match(head, '^%S+ (%d+) %d (%S+)$')
  if index ~= '0' and redis.call('EXISTS', key) == 0 then
    forgotten[#forgotten + 1] = i - 1
  else
    if frames ~= '' or index == '0' or ending ~= 'open' then
      redis.call('XADD', key, '*', 'head', head, 'frames', frames)
    end
    redis.call('PEXPIRE', key, ARGV[1])
  end
end
put_all(ARGV[2], pieces)
return forgotten
"""


@dataclass(slots=True)
class _Copy:
    """Tracks how much of one segment has been written to Redis."""

    turn: Turn
    segment: Segment
    key: bytes
    frames: int = 0
    renew_at: float = 0
    listed_as_paused: bool = False
    begun: float = field(default_factory=time.monotonic)


class _Piece(NamedTuple):
    """The frames of a copy that go in one command. `end` is the index after the last of them."""

    copy: _Copy
    frames: bytes
    end: int
    is_last: bool
    # The segment's last state, or "open" if more may follow this piece.
    ending: str

    @property
    def head(self) -> bytes:
        segment = self.copy.segment
        return f"{segment.name} {self.copy.frames} {segment.continues:d} {self.ending}".encode()


def _take_pieces(queue: deque[_Copy]) -> list[_Piece]:
    """Fill one command from the front of the queue. Only its last piece can leave frames behind."""
    pieces: list[_Piece] = []
    room = BYTES_PER_COMMAND
    while queue and room > 0 and len(pieces) < _PIECES_PER_COMMAND:
        copy = queue.popleft()
        segment, end = copy.segment, copy.frames
        while end < len(segment.frames) and room > 0:
            room -= len(segment.frames[end])
            end += 1
        is_last = end == len(segment.frames)
        ending = segment.state if is_last and segment.ended else "open"
        pieces.append(_Piece(copy, b"".join(segment.frames[copy.frames : end]), end, is_last, ending))
    return pieces


class Publisher:
    def __init__(self, link: RedisLink, tables: LeaseTables, worker: str, replay_seconds: float) -> None:
        self._worker = worker
        self._link = link
        self._tables = tables
        self._replay_seconds = replay_seconds
        self._append = link.redis.register_script(LUA + _APPEND)
        self._copies: dict[Segment, _Copy] = {}
        self._urgent: dict[Segment, _Copy] = {}
        self._withdrawn: list[Turn] = []
        self._wake = asyncio.Event()
        self._written = asyncio.Event()
        link.spawn(self._keep_writing())

    def publish(self, turn: Turn, segment: Segment) -> None:
        self._write_soon(self._copies.get(segment) or _Copy(turn, segment, self._key(turn)))

    def withdraw(self, turns: Collection[Turn]) -> None:
        """Stop copying these turns, and delete them from Redis after any write that is under way."""
        for turn in turns:
            for segment in turn.segments:
                self._copies.pop(segment, None)
                self._urgent.pop(segment, None)
        self._withdrawn += turns
        self._wake.set()

    async def published(self) -> None:
        self._wake.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(2 * COMMAND_SECONDS):
                await self._written.wait()

    def _write_soon(self, copy: _Copy) -> None:
        if copy.turn.erased:
            return
        self._copies[copy.segment] = self._urgent[copy.segment] = copy
        copy.renew_at = 0
        self._wake.set()

    def _set_aside(self, copy: _Copy) -> None:
        """Stop copying a segment that ended while Redis was away.

        If its turn has paused, other workers may still list it as open, so it is written when Redis is back. Any other
        turn's listing lapses, which sends its readers on other workers to AGO's history.
        """
        segment = copy.segment
        # By then another worker may have continued the pause, so it is not listed again.
        copy.listed_as_paused = segment.state == "paused"
        if self._copies.pop(segment, None) and (segment.continues or segment.state == "paused"):
            self._link.on_recovery(lambda _: self._write_soon(copy), self._replay_seconds, copy.turn.memory)

    async def _keep_writing(self) -> None:
        next_batch = 0.0
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(next_batch - time.monotonic() if self._copies else None):
                    await self._wake.wait()
            self._wake.clear()
            written, self._written = self._written, asyncio.Event()
            copies, self._urgent = self._urgent, {}
            now = time.monotonic()
            if now >= next_batch:
                next_batch = now + _BATCH_SECONDS
                copies = self._copies
            due = [copy for copy in copies.values() if copy.frames < len(copy.segment.frames) or copy.renew_at <= now]
            # Readers take a turn's segments in the order that Redis first had them.
            queue = deque(sorted(due, key=lambda copy: copy.begun))
            while queue:
                queue.extendleft(await self._write(_take_pieces(queue)))
            await self._delete_withdrawn()
            written.set()
            await asyncio.sleep(_GAP_SECONDS)

    async def _delete_withdrawn(self) -> None:
        turns, self._withdrawn = self._withdrawn, []
        if turns:
            await self._link.attempt(lambda: self._link.redis.unlink(*map(self._key, turns)))
            await self._tables.put([Entry(open_key(turn.owner), ascii(turn.message_id), 0) for turn in turns])

    def _key(self, turn: Turn) -> bytes:
        return f"{self._link.prefix}{turn_key(turn.owner, turn.message_id)}".encode(errors="replace")

    async def _write(self, pieces: list[_Piece]) -> list[_Copy]:
        """Send one command's frames, and return the copy that was cut short, if any."""
        if not self._link.up:
            for piece in pieces:
                if piece.copy.segment.ended:
                    self._set_aside(piece.copy)
            return []
        entries = self._listings_due([piece.copy for piece in pieces if piece.is_last])
        forgotten = await self._send(pieces, entries)
        cut_short = []
        for place, piece in enumerate(pieces):
            copy = piece.copy
            if forgotten is None:
                copy.renew_at = 0
            elif place in forgotten:
                copy.frames, copy.renew_at = 0, 0
            elif piece.ending != "open":
                self._copies.pop(copy.segment, None)
            else:
                copy.frames = piece.end
                if not piece.is_last:
                    cut_short.append(copy)
        return cut_short

    async def _send(self, pieces: list[_Piece], entries: list[Entry]) -> list[int] | None:
        tables, listings = self._tables.encode(entries)
        keys: list[bytes | str] = [*(piece.copy.key for piece in pieces), *tables]
        arguments: list[bytes | str | int] = [milliseconds(self._replay_seconds + LEASE_SECONDS), listings]
        for piece in pieces:
            arguments += (piece.head, piece.frames)
        return await self._link.attempt(lambda: self._append(keys, arguments))

    def _listings_due(self, copies: list[_Copy]) -> list[Entry]:
        now, entries = time.monotonic(), []
        for copy in copies:
            if copy.renew_at <= now:
                copy.renew_at = now + RENEW_SECONDS
                entries += self._listing(copy)
        return entries

    def _listing(self, copy: _Copy) -> list[Entry]:
        turn, segment = copy.turn, copy.segment
        # From a pause on, the entry belongs to the segment that continues it, perhaps on another worker.
        if copy.listed_as_paused or segment is not turn.segments[-1]:
            return []
        copy.listed_as_paused = segment.state == "paused"
        lifetime = {"over": 0, "paused": self._replay_seconds}.get(segment.state, LEASE_SECONDS)
        listed = turn.summary()._replace(worker=self._worker)
        return [Entry(open_key(turn.owner), ascii(turn.message_id), lifetime, json.dumps(listed))]


def turn_key(owner: str, message_id: str) -> str:
    return f"turn:{owner}:{message_id}"


def open_key(owner: str) -> str:
    return f"open:{owner}"
