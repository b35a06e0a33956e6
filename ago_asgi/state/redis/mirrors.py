"""Follow turns that run on other workers. One task polls for all of them, so no reader holds a connection."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import cast
from weakref import WeakValueDictionary

from ..interfaces import Unreachable
from ..log import OpenTurn, Segment, State, Turn, split_frames
from .lease_tables import LeaseTables
from .link import BYTES_PER_COMMAND, RedisLink
from .publisher import open_key, turn_key

_POLL_SECONDS = 0.05
_CHECK_SECONDS = 0.5
# How long a turn may be missing from its table, as it is while Redis restarts, before its readers are told.
_GRACE_SECONDS = 2.5
_TURNS_PER_COMMAND = 500
# A batch is its id in the stream, its head and its frames.
Batches = Sequence[tuple[bytes, bytes, bytes]]

# Reads each stream from its given id until the room is used up. Returns the batches of each, and the room left.
_READ = """
local room, found = tonumber(ARGV[1]), {}
for i, key in ipairs(KEYS) do
  local batches, from = {}, ARGV[i + 1]
  while from and room > 0 do
    local entries = redis.call('XRANGE', key, from, '+', 'COUNT', 4)
    for _, entry in ipairs(entries) do
      if room <= 0 then break end
      local head, frames = entry[2][2], entry[2][4]
      batches[#batches + 1] = {entry[1], head, frames}
      room = room - #head - #frames
    end
    from = #entries == 4 and '(' .. entries[4][1]
  end
  found[i] = batches
end
return {found, room}
"""


class Mirror(Turn):
    """A turn as Redis has it. The segments that this worker runs itself are the ones in its memory."""

    def __init__(self, owner: str, message_id: str, key: bytes, local: Turn | None) -> None:
        super().__init__(owner, message_id)
        self.key = key
        self.cursor = (0, 0)
        self.seen_alive = time.monotonic()
        self.remote: dict[str, Segment] = {}
        self.local = local
        self.loading = asyncio.Lock()
        if local:
            self.browser_calls = local.browser_calls

    @property
    def waiting(self) -> list[Segment]:
        return [segment for segment in self.remote.values() if not segment.ended]

    @property
    def first_unread(self) -> str:
        return f"{self.cursor[0]}-{self.cursor[1] + 1}"

    def may_lag(self, segment: Segment) -> bool:
        return segment in self.waiting

    def take(self, batches: Batches) -> None:
        """Add batches from Redis. One may come twice, since its writer repeats what Redis did not acknowledge."""
        own = {segment.name: segment for segment in self.local.segments} if self.local else {}
        for id, head, frames in batches:
            self.seen_alive = time.monotonic()
            time_part, _, sequence = id.partition(b"-")
            self.cursor = max(self.cursor, (int(time_part), int(sequence)))
            name, index, continues, ending = head.decode().split()
            segment = own.get(name) or self.remote.setdefault(name, Segment(name, continues=continues == "1"))
            self._place(segment)
            if name not in own and not segment.ended:
                _extend(segment, int(index), frames, ending)
        for segment in own.values():
            self._place(segment)

    def _place(self, segment: Segment) -> None:
        if segment not in self.segments:
            self.segments.insert(len(self.segments) if segment.continues else 0, segment)


def _extend(segment: Segment, index: int, frames: bytes, ending: str) -> None:
    if index > len(segment.frames):
        _lose(segment)
        return
    for frame in split_frames(frames)[len(segment.frames) - index :]:
        segment.append_encoded(frame)
    if ending != "open":
        segment.state = cast(State, ending)
        segment.end()


def _lose(segment: Segment) -> None:
    segment.lost = True
    segment.end()


class Mirrors:
    def __init__(self, link: RedisLink, tables: LeaseTables, on_followed: Callable[[Turn], Awaitable[None]]) -> None:
        self._link = link
        self._tables = tables
        self._on_followed = on_followed
        self._read_script = link.redis.register_script(_READ)
        self._followed: Counter[Mirror] = Counter()
        # A turn's readers share one mirror, which is dropped when the last of them leaves.
        self._shared: WeakValueDictionary[bytes, Mirror] = WeakValueDictionary()
        self._poller: asyncio.Task[None] | None = None

    async def load(self, owner: str, message_id: str, local: Turn | None) -> Turn | None:
        """Join what Redis has of a turn to what is here, or raise `Unreachable`."""
        key = (self._link.prefix + turn_key(owner, message_id)).encode(errors="replace")
        mirror = self._shared.get(key)
        if mirror is None or mirror.local is not local or any(segment.lost for segment in mirror.segments):
            mirror = self._shared[key] = Mirror(owner, message_id, key, local)
        async with mirror.loading:
            if not await self._read([mirror]):
                raise Unreachable
        return mirror if mirror.remote else local

    @contextmanager
    def following(self, mirror: Mirror) -> Iterator[None]:
        self._followed[mirror] += 1
        if self._poller is None or self._poller.done():
            self._poller = self._link.spawn(self._poll())
        try:
            yield
        finally:
            self._followed[mirror] -= 1
            if not self._followed[mirror]:
                del self._followed[mirror]

    async def _poll(self) -> None:
        next_check = 0.0
        while self._followed:
            await self._read([mirror for mirror in self._followed if mirror.waiting])
            if time.monotonic() >= next_check:
                next_check = time.monotonic() + _CHECK_SECONDS
                await self._check([mirror for mirror in self._followed if mirror.waiting])
            await asyncio.sleep(_POLL_SECONDS)

    async def _read(self, mirrors: list[Mirror]) -> bool:
        """Bring mirrors up to date, in as many commands as their frames need. Return false if Redis fails."""
        while mirrors:
            some = mirrors[:_TURNS_PER_COMMAND]
            arguments: list[str | int] = [BYTES_PER_COMMAND, *(mirror.first_unread for mirror in some)]
            reply = await self._link.attempt(partial(self._read_script, [mirror.key for mirror in some], arguments))
            if reply is None:
                return False
            found, room = reply
            for mirror, batches in zip(some, found, strict=True):
                mirror.take(batches)
            # If the room ran out, the last stream that gave anything may have more.
            done = len(some) if room > 0 else max(place for place, batches in enumerate(found) if batches)
            mirrors = mirrors[done:]
        return True

    async def _check(self, mirrors: list[Mirror]) -> None:
        tables = await self._tables.read([open_key(mirror.owner) for mirror in mirrors]) if mirrors else None
        now, alive = time.monotonic(), {}
        for mirror, table in zip(mirrors, tables or [[]] * len(mirrors), strict=True):
            if any(turn.message_id == mirror.message_id and turn.state != "paused" for turn in read_open_turns(table)):
                mirror.seen_alive, alive[mirror.key] = now, mirror
            elif now - mirror.seen_alive > _GRACE_SECONDS:
                for segment in mirror.waiting:
                    _lose(segment)
        for mirror in alive.values():
            await self._on_followed(mirror)


def read_open_turns(table: list[bytes]) -> list[OpenTurn]:
    return [OpenTurn(*json.loads(payload)) for payload in table]
