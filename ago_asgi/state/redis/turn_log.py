"""The turns of all workers: this one's from its memory, and the others' from Redis."""

from contextlib import AbstractContextManager, nullcontext, suppress

from ..interfaces import Bus, Signal, Unreachable
from ..log import OpenTurn, Segment, Turn
from ..memory import open_ones
from ..store import TurnStore
from .link import Link
from .mirrors import Mirror, Mirrors, read_open_turns
from .publisher import Publisher, open_key
from .rosters import Rosters


class RedisTurnLog:
    def __init__(self, link: Link, rosters: Rosters, publisher: Publisher, bus: Bus, store: TurnStore) -> None:
        self._rosters = rosters
        self._publisher = publisher
        self._store = store
        self._mirrors = Mirrors(link, rosters, lambda turn: bus.tell(Signal("followed", turn.owner, turn.message_id)))

    def publish(self, turn: Turn, segment: Segment) -> None:
        self._publisher.publish(turn, segment)

    async def published(self) -> None:
        await self._publisher.published()

    async def open_turns(self, owner: str, *, strict: bool = False) -> list[OpenTurn]:
        rosters = await self._rosters.read([open_key(owner)])
        if rosters is None and strict:
            raise Unreachable
        turns = {}
        if rosters is not None:
            turns = {turn.message_id: turn for turn in read_open_turns(rosters[0])}
            await self._forget_pauses_taken_on(owner, turns)
        turns |= {turn.message_id: turn.summary() for turn in self._store.turns_of(owner)}
        return open_ones(turns.values())

    async def read(self, owner: str, message_id: str, *, strict: bool = False) -> Turn | None:
        local = self._store.get(owner, message_id)
        if local and _ran_only_here(local):
            return local
        try:
            return await self._mirrors.load(owner, message_id, local)
        except Unreachable:
            if strict:
                raise
            return local

    async def complete(self, turn: Turn) -> Turn:
        with suppress(Unreachable):
            return await self._mirrors.load(turn.owner, turn.message_id, turn) or turn
        return turn

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        return self._mirrors.following(turn) if isinstance(turn, Mirror) else nullcontext()

    async def _forget_pauses_taken_on(self, owner: str, listed: dict[str, OpenTurn]) -> None:
        listed_as_paused = {turn.message_id for turn in listed.values() if turn.state == "paused"}
        for turn in list(self._store.turns_of(owner)):
            if turn.state == "paused" and turn.message_id not in listed_as_paused:
                # Either Redis lacks the pause, or we missed the news that another worker has taken the turn on.
                whole = await self.complete(turn)
                if whole.segments[-1] is not turn.segments[-1]:
                    self._store.forget(turn)


def _ran_only_here(turn: Turn) -> bool:
    return turn.state != "paused" and len(turn.segments) == 1 and not turn.segments[0].continues
