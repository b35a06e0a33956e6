"""Where a worker keeps what outlasts a request: in its own memory and, with `redis_url`, in Redis as well."""

from collections.abc import Callable
from importlib.util import find_spec

from ..config.limits import Limits, Timeouts
from ..errors import ConfigurationError
from ..runtime.loops import PerLoop
from .interfaces import Backend, Bus, Flags, Leases, Listener, RateLimits, Signal, TurnLog, Unreachable
from .memory import MemoryBackend

__all__ = ["Backends", "Bus", "Flags", "Leases", "Listener", "RateLimits", "Signal", "TurnLog", "Unreachable"]


class Backends:
    """The backend of one `Ago`, whatever its tenants. Each part is the one that works on the running event loop.

    `site` sets this `Ago`'s keys and channels apart from those of another on the same Redis.
    """

    def __init__(self, limits: Limits, timeouts: Timeouts, redis_url: str | None = None, site: str = "") -> None:
        self._memory = MemoryBackend(limits, timeouts)
        self._listeners: list[Listener] = []
        self._backend = PerLoop(self._choose(redis_url, site, timeouts))
        self.store = self._memory.store

    @property
    def rates(self) -> RateLimits:
        return self._backend.current().rates

    @property
    def leases(self) -> Leases:
        return self._backend.current().leases

    @property
    def log(self) -> TurnLog:
        return self._backend.current().log

    @property
    def flags(self) -> Flags:
        return self._backend.current().flags

    @property
    def bus(self) -> Bus:
        return self._backend.current().bus

    def listen(self, listener: Listener) -> None:
        """Have `listener` called with each signal from another worker."""
        self._listeners.append(listener)

    async def erase(self, owner: str) -> None:
        """Drop a visitor's turns and flags from this process and from Redis. Raises `Unreachable` if Redis is down."""
        await self._backend.current().erase(owner)

    def erase_here(self, owner: str) -> None:
        """Drop what this process holds of a visitor. Their running turns are stored no further."""
        self._backend.current().erase_here(owner)

    async def aclose(self) -> None:
        """Close what belongs to the running event loop."""
        await self._backend.aclose()

    def _hear(self, signal: Signal) -> bool:
        answers = [listener(signal) for listener in self._listeners]
        return any(answers)

    def _choose(self, redis_url: str | None, site: str, timeouts: Timeouts) -> Callable[[], Backend]:
        if redis_url is None:
            return lambda: self._memory
        if not find_spec("redis"):
            raise ConfigurationError('redis_url (AGO_REDIS_URL) needs the redis extra: pip install "ago-asgi[redis]".')
        from .redis.backend import RedisBackend
        from .redis.link import Link, check_url

        check_url(redis_url)
        return lambda: RedisBackend(Link(redis_url, site), self._memory, timeouts, self._hear)
