"""`Peers`, for workers that share a Redis."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal

from throttled import Quota, RateLimiterType
from throttled.asyncio import Throttled

from ..limits import Timeouts
from ..turns.log import OpenTurn, Segment, Turn
from ..turns.peers import Listener, Peers, Signal
from .link import Link
from .mirrors import Mirror, Mirrors, read_open_turns
from .publisher import LEASE_SECONDS, Publisher, open_key
from .rosters import Rosters, milliseconds
from .signals import Signals

# The end of a stream on another worker may reach its reader a moment before it reaches Redis.
_LEASE_WAITS = (0, 0.03, 0.12)
# About what a mark costs while it waits for Redis.
_MARK_BYTES = 1024


class RedisPeers(Peers):
    def __init__(self, url: str, site: str, timeouts: Timeouts, listener: Listener) -> None:
        super().__init__()
        self._link = link = Link(url, site)
        self._rosters = Rosters(link)
        self._publisher = Publisher(link, self._rosters, self.worker, timeouts.replay)
        self._signals = Signals(link, self.worker, listener)
        self._mirrors = Mirrors(
            link, self._rosters, lambda turn: self.tell(Signal("followed", turn.owner, turn.message_id))
        )
        self._throttles: dict[int, Throttled] = {}

    async def spend(self, key: str, quota: Quota) -> float | None:
        if id(quota) not in self._throttles:
            prefix, store = f"{self._link.prefix}rate", self._link.counters
            using = RateLimiterType.GCRA.value
            self._throttles[id(quota)] = Throttled(using=using, quota=quota, store=store, key_prefix=prefix)
        result = await self._link.attempt(lambda: self._throttles[id(quota)].limit(key))
        if result is None:
            return None
        return max(result.state.retry_after, 0.001) if result.limited else 0

    async def lease(self, name: str, room: Sequence[tuple[str, float]]) -> bool:
        for wait in _LEASE_WAITS:
            await asyncio.sleep(wait)
            if await self._rosters.join(room, name, LEASE_SECONDS, self.worker):
                self._publisher.hold_lease(name, [roster for roster, _ in room])
                return True
        return False

    def release(self, name: str) -> None:
        self._publisher.release(name)

    def publish(self, turn: Turn, segment: Segment) -> None:
        self._publisher.publish(turn, segment)

    async def published(self) -> None:
        await self._publisher.published()

    async def open_turns(self, owner: str) -> list[OpenTurn] | None:
        rosters = await self._rosters.read([open_key(owner)])
        return None if rosters is None else read_open_turns(rosters[0])

    async def complete(self, owner: str, message_id: str, local: Turn | None) -> Turn | None:
        return await self._mirrors.load(owner, message_id, local)

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        return self._mirrors.following(turn) if isinstance(turn, Mirror) else nullcontext()

    async def mark(self, names: Collection[str], lifetime: float) -> bool:
        pipeline = self._link.redis.pipeline(transaction=False)
        for key in self._mark_keys(names):
            pipeline.set(key, 1, px=milliseconds(lifetime), nx=True)
        were_new = await self._link.attempt(pipeline.execute)
        if were_new is None:
            self._link.on_recovery(
                lambda left: self._link.spawn(self.mark(names, left)), lifetime, _MARK_BYTES * len(names)
            )
        return all(were_new or ())

    async def marked(self, names: Collection[str]) -> set[str]:
        values: Any = await self._link.attempt(lambda: self._link.redis.mget(self._mark_keys(names)))
        return {name for name, value in zip(names, values or (), strict=False) if value}

    async def tell(self, signal: Signal) -> None:
        await self._signals.tell(signal)

    async def ask(self, worker: str, signal: Signal) -> Literal["accepted", "refused", "absent", "unreachable"]:
        return await self._signals.ask(worker, signal)

    async def aclose(self) -> None:
        await self._link.aclose()

    def _mark_keys(self, names: Collection[str]) -> list[bytes]:
        return [f"{self._link.prefix}mark:{name}".encode(errors="replace") for name in names]
