"""The turns of this process: all that are running, and finished ones while time and room allow."""

import time
from collections import OrderedDict

from ..limits import Limits, Timeouts, ceiling
from .log import Segment, Turn


class MemoryStore:
    def __init__(self, limits: Limits, timeouts: Timeouts) -> None:
        self._room = ceiling(limits.replay_bytes)
        self._lifetime = timeouts.replay
        self._by_owner: dict[str, dict[str, Turn]] = {}
        # Oldest first, each with when it expires and the memory that it was counted as.
        self._finished: OrderedDict[Turn, tuple[float, int]] = OrderedDict()
        self._finished_bytes = 0

    def add(self, owner: str, message_id: str, segment: Segment) -> Turn:
        """File a segment under its turn, which is running from now on."""
        self._evict()
        turns = self._by_owner.setdefault(owner, {})
        turn = turns.get(message_id) or turns.setdefault(message_id, Turn(owner, message_id))
        if turn in self._finished:
            self._finished_bytes -= self._finished.pop(turn)[1]
        turn.segments.append(segment)
        return turn

    def finish(self, turn: Turn) -> None:
        """Note that one of the turn's segments has ended."""
        if turn.running or turn in self._finished:
            return
        memory = sum(segment.memory for segment in turn.segments)
        self._finished[turn] = time.monotonic() + self._lifetime, memory
        self._finished_bytes += memory
        self._evict()

    def open_turns(self, owner: str) -> list[Turn]:
        """The owner's turns that are running or paused for the browser, oldest first."""
        self._evict()
        turns = self._by_owner.get(owner, {}).values()
        return [turn for turn in turns if turn.running or turn.segments[-1].status == "WAITING_CLIENT"]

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
