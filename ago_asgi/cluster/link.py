"""The connection to Redis, and what happens when it fails: one warning, no waiting, and a quiet recovery."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import Context
from typing import Any, TypeVar, cast

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError
from throttled.asyncio import RedisStore
from throttled.exceptions import StoreUnavailableError

from ..errors import ConfigurationError, logger

T = TypeVar("T")
FORMAT_VERSION = 1
PATIENCE_SECONDS = 1
FAILURES = (RedisError, StoreUnavailableError, OSError)
_CONNECTIONS = 16
_PROBE_SECONDS = 0.5
_LAST_CHANCE_SECONDS = 0.25
# All that a Redis may refuse while it still answers a ping: scripts, writes and channels.
_PROBE = "redis.call('SET', KEYS[1], 1, 'EX', 1) return redis.call('PUBLISH', ARGV[1], '')"
# They would change the shape of replies.
_FIXED_OPTIONS = {"decode_responses", "protocol", "legacy_responses"}


def check_url(url: str) -> str:
    """No error quotes the address, which may hold a password."""
    try:
        pool = BlockingConnectionPool.from_url(url)
        # Opens nothing. An unknown option would otherwise fail every request, and not the start.
        pool.connection_class(**pool.connection_kwargs)
    except (ValueError, TypeError, RedisError):
        raise ConfigurationError(
            "redis_url (AGO_REDIS_URL) must look like redis://:password@localhost:6379/0, "
            "with the password percent-encoded and no option that redis-py lacks."
        ) from None
    if fixed := sorted(pool.connection_kwargs.keys() & _FIXED_OPTIONS):
        raise ConfigurationError(f"redis_url (AGO_REDIS_URL) may not set {fixed[0]}. Remove it.")
    return url


class _Counters(RedisStore):
    """throttled-py's store, whose pool serves the rest of this package too."""

    def client(self) -> Redis:
        return cast(Redis, self._backend.get_client())


class Link:
    def __init__(self, url: str, site: str) -> None:
        self.prefix = f"ago:v{FORMAT_VERSION}:{site}:"
        self.up = True
        pool = {"max_connections": _CONNECTIONS, "timeout": None, "protocol": 2, "retry": Retry(NoBackoff(), 0)}
        self.counters = _Counters(
            url,
            {
                "CONNECTION_POOL_CLASS": "redis.asyncio.BlockingConnectionPool",
                "CONNECTION_POOL_KWARGS": {**pool, "socket_timeout": None},
            },
        )
        self.redis = self.counters.client()
        self._tasks: set[asyncio.Task[None]] = set()

    async def attempt(self, command: Callable[[], Awaitable[T]]) -> T | None:
        """None if Redis is down or slow."""
        if not self.up:
            return None
        try:
            return await _patiently(command)
        except FAILURES as error:
            if self.up:
                self.up = False
                # Only the kind of error: its text may quote the address, and so a password.
                logger.warning(
                    "Redis cannot be used (%s). Chat goes on, with replay and limits per process, until it can.",
                    type(error).__name__,
                )
                self.spawn(self._probe())
            return None

    async def try_writing(self) -> None:
        """Raises one of `FAILURES` if this Redis will not do."""
        await _patiently(lambda: self.redis.eval(_PROBE, 1, f"{self.prefix}mark:probe", f"{self.prefix}signals:probe"))

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        # In an empty context, or it would keep the request that happened to start it alive.
        task = asyncio.create_task(work, name="ago-redis", context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.redis.aclose(close_connection_pool=True)

    async def _probe(self) -> None:
        while not self.up:
            await asyncio.sleep(_PROBE_SECONDS)
            try:
                # Stricter than `attempt`, so that a Redis at the edge of too slow does not come and go.
                async with asyncio.timeout(PATIENCE_SECONDS / 2):
                    await self.redis.connection_pool.disconnect(inuse_connections=False)
                    await self.try_writing()
            except FAILURES:
                continue
            self.up = True
            logger.info("Redis is in use again.")


async def _patiently(command: Callable[[], Awaitable[T]]) -> T:
    """The wait has two parts, so that when our own event loop has stalled, Redis is not blamed for it."""
    loop = asyncio.get_running_loop()
    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(
            PATIENCE_SECONDS - _LAST_CHANCE_SECONDS, lambda: limit.reschedule(loop.time() + _LAST_CHANCE_SECONDS)
        )
        try:
            return await command()
        finally:
            timer.cancel()
