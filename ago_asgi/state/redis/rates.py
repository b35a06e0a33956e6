"""Rate limits that count across workers, by throttled-py on our own connection pool."""

from functools import lru_cache
from typing import Any

from redis.asyncio import Redis
from throttled import RateLimiterType
from throttled.asyncio import RedisStore, Throttled

from ...config.limits import Window
from ..interfaces import RateLimits
from ..memory.rates import seconds_to_wait
from .link import RedisLink


class RedisRateLimits:
    def __init__(self, link: RedisLink, fallback: RateLimits) -> None:
        self._link = link
        self._fallback = fallback
        factory = f"{__name__}.{SharedClient.__name__}"
        # The store copies its options. Copying a function gives the same function, so the pool stays shared.
        counters = RedisStore(options={"CONNECTION_FACTORY_CLASS": factory, "GET_CLIENT": lambda: link.redis})

        @lru_cache
        def throttle_for(window: Window) -> Throttled:
            using, prefix = RateLimiterType.GCRA.value, f"{link.prefix}rate"
            return Throttled(using=using, quota=window.quota(), store=counters, key_prefix=prefix)

        self._throttle_for = throttle_for

    async def spend(self, key: str, window: Window) -> float:
        result = await self._link.attempt(lambda: self._throttle_for(window).limit(key))
        return await self._fallback.spend(key, window) if result is None else seconds_to_wait(result)


class SharedClient:
    """A connection factory for throttled-py's `CONNECTION_FACTORY_CLASS` option, which opens nothing of its own."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._client: Redis = options["GET_CLIENT"]()

    def connect(self, url: str | None = None) -> Redis:
        return self._client
