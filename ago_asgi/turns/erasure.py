"""`ago.forget`: stop what runs for a visitor, and erase what every worker and Redis hold of them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..config.visitors import Visitor
from ..errors import Failure
from ..state import Bus, Signal, TurnLog, TurnStore, Unreachable
from .ending import Endings
from .supervisor import Supervisor


class Erasure:
    def __init__(
        self,
        store: TurnStore,
        log: TurnLog,
        bus: Bus,
        supervisor: Supervisor,
        endings: Endings,
        *,
        erase: Callable[[str], Awaitable[None]],
        erase_here: Callable[[str], None],
    ) -> None:
        self._store = store
        self._log = log
        self._bus = bus
        self._supervisor = supervisor
        self._endings = endings
        self._erase = erase
        self._erase_here = erase_here

    async def forget(self, visitor: Visitor) -> None:
        owner = visitor.viewer
        paused = [turn for turn in await self._log.open_turns(owner) if turn.state == "paused"]
        self._supervisor.stop_all(owner)
        await self._bus.tell(Signal("forget", owner, ""))
        try:
            await self._erase(owner)
        except Unreachable:
            cause = "Redis could not be reached, so only this process has forgotten the visitor. Call forget again."
            raise Failure("overloaded", cause=cause) from None
        await asyncio.gather(*(self._endings.stop_ago(visitor, turn.message_id) for turn in paused))

    def hear(self, signal: Signal) -> None:
        if signal.kind != "forget":
            return
        had_turns = bool(self._store.turns_of(signal.owner))
        self._supervisor.stop_all(signal.owner)
        self._erase_here(signal.owner)
        if had_turns:
            # A batch of ours may have been on its way to Redis while the other worker erased.
            self._supervisor.spawn(self._erase_again(signal.owner))

    async def _erase_again(self, owner: str) -> None:
        with suppress(Unreachable):
            await self._erase(owner)
