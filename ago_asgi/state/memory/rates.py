"""Rate limits that this process counts alone, by throttled-py."""

from functools import lru_cache

from throttled import MemoryStore, RateLimiterType, RateLimitResult, Throttled

from ...config.limits import Window

# Beyond this number, the oldest counters are dropped.
_COUNTERS = 400_000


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
