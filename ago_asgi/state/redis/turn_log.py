"""The turns of all workers: this one's from its memory, and the others' from Redis."""

import asyncio
from contextlib import AbstractContextManager, nullcontext, suppress

from ..interfaces import Bus, Signal, Unreachable
from ..log import OpenTurn, Segment, Turn
from ..memory.turn_log import still_open
from ..store import TurnStore
from .lease_tables import LeaseTables
from .link import RedisLink
from .mirrors import Mirror, Mirrors, read_open_turns
from .publisher import Publisher, open_key

# Text does not wait for Redis, so a browser can reach another worker before the frames that it has seen do.
_WAITS = (0.02, 0.06, 0.2)
# A segment that a reader names exists. Its write may queue behind another, and each may take up to a second.
_WAITS_FOR_A_KNOWN_SEGMENT = (*_WAITS, 0.3, 0.7, 1)


class RedisTurnLog:
    def __init__(self, link: RedisLink, tables: LeaseTables, publisher: Publisher, bus: Bus, store: TurnStore) -> None:
        self._link = link
        self._tables = tables
        self._publisher = publisher
        self._store = store
        self._mirrors = Mirrors(link, tables, lambda turn: bus.tell(Signal("followed", turn.owner, turn.message_id)))

    def publish(self, turn: Turn, segment: Segment) -> None:
        self._publisher.publish(turn, segment)

    def share_before_showing(self, turn: Turn, segment: Segment) -> None:
        self.publish(turn, segment)
        segment.hold_back()
        self._link.spawn(self.published()).add_done_callback(lambda _: segment.release())

    async def published(self) -> None:
        await self._publisher.published()

    async def open_turns(self, owner: str, *, strict: bool = False) -> list[OpenTurn]:
        tables = await self._tables.read([open_key(owner)])
        if tables is None and strict:
            raise Unreachable
        turns = {}
        if tables is not None:
            turns = {turn.message_id: turn for turn in read_open_turns(tables[0])}
            await self._forget_pauses_continued_elsewhere(owner, turns)
        turns |= {turn.message_id: turn.summary() for turn in self._store.turns_of(owner)}
        return still_open(turns.values())

    async def read(self, owner: str, message_id: str) -> Turn | None:
        """Like `find`, with no wait."""
        local = self._store.get(owner, message_id)
        if local and _ran_only_here(local):
            return local
        try:
            return await self._mirrors.load(owner, message_id, local)
        except Unreachable:
            return local

    async def find(self, owner: str, message_id: str, segment: str | None) -> Turn | None:
        for wait in _WAITS_FOR_A_KNOWN_SEGMENT if segment else _WAITS:
            turn = await self.read(owner, message_id)
            if turn and any(each.name == segment if segment else not each.continues for each in turn.segments):
                return turn
            await asyncio.sleep(wait)
        return await self.read(owner, message_id)

    async def complete(self, turn: Turn) -> Turn:
        with suppress(Unreachable):
            return await self._mirrors.load(turn.owner, turn.message_id, turn) or turn
        return turn

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        return self._mirrors.following(turn) if isinstance(turn, Mirror) else nullcontext()

    async def _forget_pauses_continued_elsewhere(self, owner: str, listed: dict[str, OpenTurn]) -> None:
        listed_as_paused = {turn.message_id for turn in listed.values() if turn.state == "paused"}
        for turn in list(self._store.turns_of(owner)):
            if turn.state == "paused" and turn.message_id not in listed_as_paused:
                # Either Redis lacks the pause, or we missed the signal that another worker has continued it.
                whole = await self.complete(turn)
                if whole.segments[-1] is not turn.segments[-1]:
                    self._store.forget(turn)


def _ran_only_here(turn: Turn) -> bool:
    return turn.state != "paused" and len(turn.segments) == 1 and not turn.segments[0].continues
