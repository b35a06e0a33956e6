"""The connection to Redis, and what happens when it fails: one warning, no waiting, and a quiet recovery."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import Context
from typing import Any, TypeVar, cast

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError
from throttled.asyncio import RedisStore
from throttled.exceptions import StoreUnavailableError

from ..errors import logger

T = TypeVar("T")
FORMAT_VERSION = 1
PATIENCE_SECONDS = 1
FAILURES = (RedisError, StoreUnavailableError, OSError)
_CONNECTIONS = 16
_PROBE_SECONDS = 0.5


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
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await command()
        except FAILURES as error:
            if self.up:
                self.up = False
                # Only the kind of error: its text may quote the address, and so a password.
                logger.warning(
                    "Redis is not answering (%s). Chat goes on, with replay and limits per process, until it does.",
                    type(error).__name__,
                )
                self.spawn(self._probe())
            return None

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
                async with asyncio.timeout(PATIENCE_SECONDS / 2):
                    await self.redis.connection_pool.disconnect(inuse_connections=False)
                    # A write, since a full or read-only Redis still answers a ping.
                    await self.redis.set(f"{self.prefix}mark:probe", 1, ex=1)
            except FAILURES:
                continue
            self.up = True
            logger.info("Redis is answering again.")
