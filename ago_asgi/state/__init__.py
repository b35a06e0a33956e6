"""Where a worker keeps what outlasts a request: in its own memory and, with `redis_url`, in Redis as well."""

from importlib.util import find_spec

from ..config.limits import Limits, Timeouts
from ..errors import ConfigurationError
from .interfaces import Backend, Bus, Flags, Leases, NotListening, RateLimits, Signal, TurnLog, Unreachable
from .memory.backend import MemoryBackend
from .store import TurnStore

__all__ = [
    "Bus",
    "Flags",
    "Leases",
    "NotListening",
    "RateLimits",
    "Signal",
    "TurnLog",
    "TurnStore",
    "Unreachable",
    "open_backend",
]


def open_backend(limits: Limits, timeouts: Timeouts, redis_url: str | None = None, site: str = "") -> Backend:
    """`site` sets one `Ago`'s keys and channels apart from those of another on the same Redis."""
    memory = MemoryBackend(limits, timeouts)
    if redis_url is None:
        return memory
    if not find_spec("redis"):
        raise ConfigurationError('redis_url (AGO_REDIS_URL) needs the redis extra: pip install "ago-asgi[redis]".')
    from .redis.backend import RedisBackend
    from .redis.link import check_url

    return RedisBackend(check_url(redis_url), site, memory, timeouts)
