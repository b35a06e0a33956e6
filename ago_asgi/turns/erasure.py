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
        signal, turns = Signal("forget", owner, ""), await self._log.open_turns(owner)
        self._supervisor.stop_all(owner)
        self._erase_here(owner)
        try:
            await self._bus.announce(signal)
            # Redis lists these turns until their workers have answered, so that a second call asks them again.
            for worker in {turn.worker for turn in turns if turn.state != "paused"} - {self._bus.worker}:
                if worker:
                    await self._bus.ask(worker, signal)
            await self._erase(owner)
        except Unreachable:
            cause = "Redis, or a worker that is answering this visitor, could not be reached. Call forget again."
            raise Failure("overloaded", cause=cause) from None
        finally:
            paused = [turn.message_id for turn in turns if turn.state == "paused"]
            await asyncio.gather(*(self._endings.stop_ago(visitor, message_id) for message_id in paused))

    def hear(self, signal: Signal) -> None:
        if signal.kind != "forget":
            return
        turns = list(self._store.turns_of(signal.owner))
        self._supervisor.stop_all(signal.owner)
        self._erase_here(signal.owner)
        for turn in turns:
            # Redis may not have listed the pause yet, and then no other worker knows to stop it.
            if turn.paused_for:
                self._supervisor.spawn(self._endings.stop_ago(turn.paused_for, turn.message_id))
        if turns:
            # A batch of ours may have been on its way to Redis while the other worker erased.
            self._supervisor.spawn(self._erase_again(signal.owner))

    async def _erase_again(self, owner: str) -> None:
        with suppress(Unreachable):
            await self._erase(owner)
