"""The turn log of a lone worker, whose store has every turn."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from ..log import OpenTurn, Segment, Turn
from ..store import TurnStore


class MemoryTurnLog:
    def __init__(self, store: TurnStore) -> None:
        self._store = store

    def publish(self, turn: Turn, segment: Segment) -> None:
        pass

    def share_before_showing(self, turn: Turn, segment: Segment) -> None:
        pass

    async def published(self) -> None:
        pass

    async def open_turns(self, owner: str, *, strict: bool = False) -> list[OpenTurn]:
        return still_open(turn.summary() for turn in self._store.turns_of(owner))

    async def find(self, owner: str, message_id: str, segment: str | None) -> Turn | None:
        return self._store.get(owner, message_id)

    async def complete(self, turn: Turn) -> Turn:
        return turn

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        return nullcontext()


def still_open(turns: Iterable[OpenTurn]) -> list[OpenTurn]:
    """The turns that are not over, oldest first."""
    return sorted((turn for turn in turns if turn.state != "over"), key=lambda turn: turn.started)
