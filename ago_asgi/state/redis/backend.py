"""The backend of workers that share a Redis: its parts, wired to one connection pool."""

from typing import Any

from ...config.limits import Timeouts
from ...runtime.loops import PerLoop
from ..interfaces import Backend, Listener, Signal, Unreachable
from ..memory.backend import MemoryBackend
from ..once import Once
from .bus import RedisBus
from .flags import RedisFlags
from .lease_tables import LeaseTables
from .leases import RedisLeases
from .link import RedisLink
from .once import RedisRecords
from .publisher import Publisher, open_key, turn_key
from .rates import RedisRateLimits
from .turn_log import RedisTurnLog

_KEYS_PER_SCAN = 2000


class RedisBackend(Backend):
    """Connections belong to an event loop, so each loop has its own parts behind these."""

    def __init__(self, url: str, site: str, memory: MemoryBackend, timeouts: Timeouts) -> None:
        self._listeners: list[Listener] = []
        self._loops = PerLoop(lambda: _OnOneLoop(RedisLink(url, site), memory, timeouts, self._hear))
        self.store = memory.store
        self.rates = self._loops.part(lambda parts: parts.rates)
        self.leases = self._loops.part(lambda parts: parts.leases)
        self.log = self._loops.part(lambda parts: parts.log)
        self.flags = self._loops.part(lambda parts: parts.flags)
        self.once = Once(self._loops.part(lambda parts: parts.records))
        self.bus = self._loops.part(lambda parts: parts.bus)

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    async def erase(self, owner: str) -> None:
        await self._loops.current().erase(owner)

    def erase_here(self, owner: str) -> None:
        self._loops.current().erase_here(owner)

    async def aclose(self) -> None:
        await self._loops.aclose()

    def _hear(self, signal: Signal) -> Any:
        answers = [listener(signal) for listener in self._listeners]
        return next((answer for answer in answers if answer is not None), None)


class _OnOneLoop:
    """The parts for one event loop. It must be made on that loop, as it starts to listen and to write at once."""

    def __init__(self, link: RedisLink, memory: MemoryBackend, timeouts: Timeouts, listener: Listener) -> None:
        self._link = link
        self._memory = memory
        tables = LeaseTables(link)
        self.bus = RedisBus(link, listener)
        self._publisher = Publisher(link, tables, self.bus.worker, timeouts.replay)
        self.rates = RedisRateLimits(link, memory.rates)
        self.leases = RedisLeases(link, tables, self.bus.worker)
        self.log = RedisTurnLog(link, tables, self._publisher, self.bus, memory.store)
        self.flags = RedisFlags(link, memory.flags)
        self.records = RedisRecords(link, memory.records)

    async def erase(self, owner: str) -> None:
        """Rate counters stay: they hold one number each, and erasing them would lift the visitor's limits."""
        self.erase_here(owner)
        await self._publisher.published()
        link = self._link
        kinds = turn_key(owner, ""), open_key(owner), "flag:", "once:"
        starts = tuple((link.prefix + start).encode() for start in kinds)
        cursor = await self._erase_some(0, owner, starts)
        while cursor:
            cursor = await self._erase_some(cursor, owner, starts)

    def erase_here(self, owner: str) -> None:
        self._publisher.withdraw(self._memory.store.turns_of(owner))
        self._memory.erase_here(owner)

    async def aclose(self) -> None:
        await self._link.aclose()

    async def _erase_some(self, cursor: int, owner: str, starts: tuple[bytes, ...]) -> int:
        """Delete the owner's keys in one step of a scan, and return the next cursor. A scan needs no index to keep."""
        redis = self._link.redis

        async def step() -> int:
            keys: Any
            following, keys = await redis.scan(cursor, f"{self._link.prefix}*:{owner}*", _KEYS_PER_SCAN)
            owned = [key for key in keys if key.startswith(starts)]
            if owned:
                await redis.unlink(*owned)
            return int(following)

        following = await self._link.attempt(step)
        if following is None:
            raise Unreachable
        return following
