"""The backend of a lone worker. The Redis backend builds on these parts, and falls back to them."""

import os
import secrets
import time
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any

from throttled import MemoryStore, RateLimiterType, RateLimitResult, Throttled

from ..config.limits import Limits, Timeouts, Window
from .interfaces import Claim, Listener, NotListening, Release, Signal
from .log import OpenTurn, Segment, Turn
from .once import MemoryRecords, Once
from .store import TurnStore

# Beyond these numbers, the oldest make way.
_COUNTERS = 400_000
_FLAGS_OF_ONE_KIND = 50_000


class MemoryBackend:
    """One for the whole process: it holds nothing that belongs to an event loop."""

    def __init__(self, limits: Limits, timeouts: Timeouts) -> None:
        self.store = TurnStore(limits, timeouts)
        self.rates = MemoryRateLimits()
        self.leases = MemoryLeases()
        self.log = MemoryTurnLog(self.store)
        self.flags = MemoryFlags()
        self.records = MemoryRecords()
        self.once = Once(self.records)
        self.bus = MemoryBus()

    def listen(self, listener: Listener) -> None:
        pass

    async def erase(self, owner: str) -> None:
        self.erase_here(owner)

    def erase_here(self, owner: str) -> None:
        self.store.erase(owner)
        self.flags.erase(owner)
        self.records.erase(owner)

    async def aclose(self) -> None:
        pass


class MemoryRateLimits:
    def __init__(self) -> None:
        counters = MemoryStore(options={"MAX_SIZE": _COUNTERS})

        @lru_cache
        def throttle_for(window: Window) -> Throttled:
            return Throttled(using=RateLimiterType.GCRA.value, quota=window.quota(), store=counters)

        self._throttle_for = throttle_for

    async def spend(self, key: str, window: Window) -> float:
        return seconds_to_wait(self._throttle_for(window).limiter.limit(key))


def seconds_to_wait(result: RateLimitResult) -> float:
    return max(result.state.retry_after, 0.001) if result.limited else 0


class MemoryLeases:
    async def take(self, room: Sequence[tuple[str, float]]) -> Release:
        return lambda: None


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
        return open_ones(turn.summary() for turn in self._store.turns_of(owner))

    async def read(self, owner: str, message_id: str, *, strict: bool = False) -> Turn | None:
        return self._store.get(owner, message_id)

    async def find(self, owner: str, message_id: str, segment: str | None) -> Turn | None:
        return self._store.get(owner, message_id)

    async def complete(self, turn: Turn) -> Turn:
        return turn

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        return nullcontext()


def open_ones(turns: Iterable[OpenTurn]) -> list[OpenTurn]:
    """The turns that are not over, oldest first."""
    return sorted((turn for turn in turns if turn.state != "over"), key=lambda turn: turn.started)


class MemoryFlags:
    def __init__(self) -> None:
        # Each kind has its own room, so that a flood of one cannot push out another.
        self._expiries: defaultdict[str, OrderedDict[str, float]] = defaultdict(OrderedDict)

    async def add(self, names: Collection[str], lifetime: float) -> None:
        for name in names:
            self._set(name, lifetime)

    async def among(self, names: Collection[str]) -> set[str]:
        now = time.monotonic()
        return {name for name in names if self._of_kind(name).get(name, now) > now}

    async def claim(self, name: str, lifetime: float) -> Claim:
        if await self.among([name]):
            return "taken"
        self._set(name, lifetime)
        return "new"

    def renew(self, names: Collection[str], lifetime: float) -> None:
        for name in self.due_for_renewal(names, lifetime):
            self._set(name, lifetime)

    def due_for_renewal(self, names: Collection[str], lifetime: float) -> list[str]:
        halfway = time.monotonic() + lifetime / 2
        return [name for name in names if self._of_kind(name).get(name, 0) < halfway]

    def erase(self, owner: str) -> None:
        for kind, expiries in self._expiries.items():
            prefix = f"{kind}:{owner}:"
            for name in [name for name in expiries if name.startswith(prefix)]:
                del expiries[name]

    def _set(self, name: str, lifetime: float) -> None:
        expiries, now = self._of_kind(name), time.monotonic()
        expiries.pop(name, None)
        while expiries and (len(expiries) >= _FLAGS_OF_ONE_KIND or next(iter(expiries.values())) <= now):
            expiries.popitem(last=False)
        expiries[name] = now + lifetime

    def _of_kind(self, name: str) -> OrderedDict[str, float]:
        return self._expiries[name.partition(":")[0]]


class MemoryBus:
    def __init__(self) -> None:
        self._name = new_worker_name()

    @property
    def worker(self) -> str:
        # Workers that were forked from one process must still differ.
        return f"{self._name[:6]}{os.getpid() % 16**6:06x}"

    async def tell(self, signal: Signal) -> None:
        pass

    async def ask(self, worker: str, signal: Signal) -> Any:
        raise NotListening


def new_worker_name() -> str:
    """Twelve hex digits, as other workers expect to find in an approval's id."""
    return secrets.token_hex(6)
