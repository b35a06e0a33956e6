"""The turns of this process: all that are running, and paused and finished ones while time and room allow."""

import asyncio
import math
import time
from collections import OrderedDict
from collections.abc import Collection

from ..config.limits import Limits, Timeouts, ceiling
from .log import Turn


class TurnStore:
    def __init__(self, limits: Limits, timeouts: Timeouts) -> None:
        self._room = ceiling(limits.replay_bytes)
        self._lifetime = timeouts.replay
        self._by_owner: dict[str, dict[str, Turn]] = {}
        # Each oldest first, with when a turn expires and the memory that it was counted as.
        self._over: OrderedDict[Turn, tuple[float, int]] = OrderedDict()
        self._paused: OrderedDict[Turn, tuple[float, int]] = OrderedDict()
        self._bytes = 0
        self._timer: asyncio.TimerHandle | None = None

    def keep(self, turn: Turn) -> None:
        """Store a turn that has just started or resumed."""
        if turn.erased:
            return
        if earlier := self._by_owner.get(turn.owner, {}).get(turn.message_id):
            self.forget(earlier)
        self._by_owner.setdefault(turn.owner, {})[turn.message_id] = turn

    def finish(self, turn: Turn) -> None:
        """Note that one of the turn's segments has ended."""
        counted = turn in self._over or turn in self._paused
        if turn.running or counted or self.get(turn.owner, turn.message_id) is not turn:
            return
        queue = self._paused if turn.state == "paused" else self._over
        queue[turn] = time.monotonic() + self._lifetime, turn.memory
        self._bytes += turn.memory
        self._evict_now_and_at_next_expiry()

    def forget(self, turn: Turn) -> None:
        """Drop a turn, unless it is running."""
        if counted := self._over.pop(turn, None) or self._paused.pop(turn, None):
            self._bytes -= counted[1]
            turns = self._by_owner[turn.owner]
            del turns[turn.message_id]
            if not turns:
                del self._by_owner[turn.owner]

    def erase(self, owner: str) -> None:
        """Drop all of a visitor's turns, the running ones too."""
        for turn in list(self.turns_of(owner)):
            turn.erased = True
            self.forget(turn)
        self._by_owner.pop(owner, None)

    def get(self, owner: str, message_id: str) -> Turn | None:
        self._evict()
        return self._by_owner.get(owner, {}).get(message_id)

    def turns_of(self, owner: str) -> Collection[Turn]:
        self._evict()
        return self._by_owner.get(owner, {}).values()

    def _evict_now_and_at_next_expiry(self) -> None:
        """Evict by a timer too, since a worker that gets no more requests must not keep transcripts."""
        self._evict()
        # The last timer may belong to a loop that has ended.
        if self._timer:
            self._timer.cancel()
        if expiries := [next(iter(queue.values()))[0] for queue in (self._over, self._paused) if queue]:
            wait = min(expiries) - time.monotonic()
            self._timer = asyncio.get_running_loop().call_later(wait, self._evict_now_and_at_next_expiry)

    def _evict(self) -> None:
        now = time.monotonic()
        # First drop the paused turns that have expired. Then make room: finished turns go before paused ones, whose
        # frames a continue still needs.
        for queue, room in ((self._paused, math.inf), (self._over, self._room), (self._paused, self._room)):
            while queue:
                turn, (expiry, _) = next(iter(queue.items()))
                if expiry > now and self._bytes <= room:
                    break
                self.forget(turn)
