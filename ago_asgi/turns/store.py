"""The turns of this process: all that are running, and finished ones while time and room allow."""

import time
from collections import OrderedDict
from collections.abc import Collection

from ..limits import Limits, Timeouts, ceiling
from .log import Turn


class MemoryStore:
    def __init__(self, limits: Limits, timeouts: Timeouts) -> None:
        self._room = ceiling(limits.replay_bytes)
        self._lifetime = timeouts.replay
        self._by_owner: dict[str, dict[str, Turn]] = {}
        # Oldest first, each with when it expires and the memory that it was counted as.
        self._finished: OrderedDict[Turn, tuple[float, int]] = OrderedDict()
        self._finished_bytes = 0

    def keep(self, turn: Turn) -> None:
        """File a turn that is running from now on."""
        turns = self._by_owner.setdefault(turn.owner, {})
        if (earlier := turns.get(turn.message_id)) in self._finished and earlier:
            self._finished_bytes -= self._finished.pop(earlier)[1]
        turns[turn.message_id] = turn

    def finish(self, turn: Turn) -> None:
        """Note that one of the turn's segments has ended."""
        if turn.running or turn in self._finished or self.get(turn.owner, turn.message_id) is not turn:
            return
        memory = sum(segment.memory for segment in turn.segments)
        self._finished[turn] = time.monotonic() + self._lifetime, memory
        self._finished_bytes += memory
        self._evict()

    def get(self, owner: str, message_id: str) -> Turn | None:
        self._evict()
        return self._by_owner.get(owner, {}).get(message_id)

    def turns_of(self, owner: str) -> Collection[Turn]:
        self._evict()
        return self._by_owner.get(owner, {}).values()

    def _evict(self) -> None:
        now = time.monotonic()
        while self._finished:
            turn, (expiry, memory) = next(iter(self._finished.items()))
            if expiry > now and self._finished_bytes <= self._room:
                return
            del self._finished[turn]
            self._finished_bytes -= memory
            turns = self._by_owner[turn.owner]
            del turns[turn.message_id]
            if not turns:
                del self._by_owner[turn.owner]
