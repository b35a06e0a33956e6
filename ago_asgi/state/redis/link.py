"""The connection to Redis, and what happens when it fails: one warning, no waiting, and a quiet recovery."""

import asyncio
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, closing
from contextvars import Context
from typing import Any, TypeVar

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import NoPermissionError, RedisError
from throttled.exceptions import StoreUnavailableError

from ...errors import ConfigurationError, logger

T = TypeVar("T")
# Redis is taken to be down if one command takes longer.
COMMAND_SECONDS = 1
# About the most that one command carries either way, so that it ends within that time on a slow link too.
BYTES_PER_COMMAND = 256 * 1024
FAILURES = (RedisError, StoreUnavailableError, OSError)
_CONNECTIONS = 16
_PROBE_SECONDS = 0.5
_TIMEOUT_STEPS = 20
_STEP_SECONDS = COMMAND_SECONDS / _TIMEOUT_STEPS
# A longer wait for a free connection means that Redis, though it answers, cannot keep up.
_QUEUE_SECONDS = 5
_BACKLOG_BYTES = 16 * 1024 * 1024
# Begins a script that needs the time in milliseconds. Only Redis's clock is read, so the workers' clocks may differ.
LUA_NOW = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
"""

# Every command that the workers send, since a Redis that answers a ping may refuse any. The keys would not share a slot
# on a cluster, so a cluster fails too.
_PROBE = """
local flag, stream, hash = unpack(KEYS)
for _, command in ipairs({
  {'SET', flag, 1, 'EX', 1}, {'GET', flag}, {'MGET', flag}, {'EXISTS', flag}, {'PTTL', flag}, {'PEXPIRE', flag, 1000},
  {'XADD', stream, '*', 'a', 1}, {'PEXPIRE', stream, 0}, {'XRANGE', stream, '-', '+'},
  {'HSET', hash, 'a', 1}, {'PEXPIRE', hash, 0}, {'HGETALL', hash}, {'HDEL', hash, 'a'},
  {'TIME'}, {'PUBLISH', ARGV[1], ''},
}) do
  local reply = redis.pcall(unpack(command))
  if type(reply) == 'table' and reply.err then
    return redis.error_reply(reply.err .. " (the '" .. command[1] .. "' command)")
  end
end
"""
# Options that the address may not set, since they would change the shape of replies.
_FIXED_OPTIONS = {"decode_responses", "protocol", "legacy_responses"}


def check_url(url: str) -> str:
    """Return the address if it can be used. No error quotes it, since it may hold a password."""
    try:
        pool = BlockingConnectionPool.from_url(url)
        # Build a connection without opening it, so that an unknown option fails at startup.
        pool.connection_class(**pool.connection_kwargs)
    except (ValueError, TypeError, RedisError):
        raise ConfigurationError(
            "redis_url (AGO_REDIS_URL) must look like redis://:password@localhost:6379/0, "
            "with the password percent-encoded and no option that redis-py lacks."
        ) from None
    if fixed := sorted(pool.connection_kwargs.keys() & _FIXED_OPTIONS):
        raise ConfigurationError(f"redis_url (AGO_REDIS_URL) may not set {fixed[0]}. Remove it.")
    return url


def describe(error: Exception) -> str:
    """What went wrong, in words of our own: an error's text may quote the address, and so a password."""
    right = missing_right(error)
    return f"its user may not use {right}" if right else type(_unwrapped(error)).__name__


def missing_right(error: Exception) -> str | None:
    """What Redis's access rules refused, if that is the error."""
    cause = _unwrapped(error)
    text = str(cause).lower()
    # Within a script, a refusal is an ordinary error.
    if not (isinstance(cause, NoPermissionError) or "user executing the script" in text or "acl failure" in text):
        return None
    if re.search(r"\bchannels?\b", text):
        return "the channels ago:*"
    if re.search(r"\bkeys?\b", text):
        return "the keys ago:*"
    found = re.search(r"the '([a-z|_]+)' command", text)
    if found is None:
        return "a command that our scripts send"
    command = found[1].upper().replace("|", " ")
    return f"scripts, by {command}" if command.startswith(("EVAL", "SCRIPT")) else f"the command {command}"


def _unwrapped(error: Exception) -> BaseException:
    return (error.__cause__ or error) if isinstance(error, StoreUnavailableError) else error


class RedisLink:
    """One pool of connections, and whether Redis answers on it. `site` becomes part of every key."""

    def __init__(self, url: str, site: str) -> None:
        self.prefix = f"ago:v2:{site}:"
        self.up = True
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=_CONNECTIONS,
            timeout=None,
            socket_timeout=None,
            protocol=2,
            # A load balancer resets idle connections, so a command gets a second, fresh one. Each is safe to repeat.
            retry=Retry(NoBackoff(), 1),
            retry_on_error=[RedisConnectionError],
            # redis-py checks it only from version 6. An option in the address still wins.
            **({"ssl_check_hostname": True} if url.startswith("rediss:") else {}),
        )
        self.redis = Redis(connection_pool=pool)
        # The subscription has the last connection.
        self._connections = asyncio.Semaphore(max(self.redis.connection_pool.max_connections - 1, 1))
        self._backlog: deque[tuple[Callable[[float], object], float, int]] = deque()
        self._backlog_bytes = 0
        self._tasks: set[asyncio.Task[Any]] = set()

    async def attempt(self, command: Callable[[], Awaitable[T]]) -> T | None:
        """Run a command and return its reply, or None if Redis is down or slow."""
        if not self.up:
            return None
        try:
            async with asyncio.timeout(_QUEUE_SECONDS if self._connections.locked() else None):
                await self._connections.acquire()
            try:
                async with _command_timeout():
                    return await command() if self.up else None
            finally:
                self._connections.release()
        except FAILURES as error:
            self.set_down(error)
            return None

    def set_down(self, error: Exception) -> None:
        """Do without Redis until it passes `probe`."""
        if self.up:
            self.up = False
            logger.warning(
                "Redis cannot be used (%s). Chat goes on, with replay and limits per process, until it can. "
                "If this lasts, run `ago-asgi check`.",
                describe(error),
            )
            self.spawn(self._wait_for_recovery())

    def on_recovery(self, retry: Callable[[float], object], lifetime: float, size: int) -> None:
        """When Redis is back, call `retry` with what is left of `lifetime`, if anything is.

        `size` is the memory that the retry holds. When too many wait, the oldest are dropped.
        """
        self._backlog.append((retry, time.monotonic() + lifetime, size))
        self._backlog_bytes += size
        while self._backlog_bytes > _BACKLOG_BYTES:
            self._backlog_bytes -= self._backlog.popleft()[2]

    async def probe(self) -> None:
        """Try every kind of command that the workers send. Raises one of `FAILURES` if any is refused, or slow."""
        keys = [f"{self.prefix}flag:probe{kind}" for kind in ("", "-stream", "-hash")]
        channel = f"{self.prefix}signals:probe"
        async with _command_timeout():
            await self.redis.register_script(_PROBE)(keys, [channel])
            async with self.redis.pubsub() as subscription:
                await subscription.subscribe(channel)
                await subscription.get_message(timeout=None)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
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

    async def _wait_for_recovery(self) -> None:
        while not self.up:
            await asyncio.sleep(_PROBE_SECONDS)
            try:
                # Stricter than `attempt`, so that a Redis at the edge of too slow does not come and go.
                async with asyncio.timeout(COMMAND_SECONDS / 2):
                    await self.redis.connection_pool.disconnect(inuse_connections=False)
                    await self.probe()
            except FAILURES:
                continue
            self.up = True
        logger.info("Redis is in use again.")
        backlog, self._backlog, self._backlog_bytes = self._backlog, deque(), 0
        for retry, expiry, _ in backlog:
            if (left := expiry - time.monotonic()) > 0:
                retry(left)


@asynccontextmanager
async def _command_timeout() -> AsyncIterator[None]:
    async with asyncio.timeout(None) as limit:
        with closing(_Countdown(limit)):
            yield


class _Countdown:
    """Counts `COMMAND_SECONDS` in steps, so that Redis is not blamed when our own event loop is slow."""

    def __init__(self, limit: asyncio.Timeout) -> None:
        self._limit = limit
        self._wait(_TIMEOUT_STEPS)

    def close(self) -> None:
        self._timer.cancel()

    def _wait(self, steps: int) -> None:
        if steps:
            self._timer = asyncio.get_running_loop().call_later(_STEP_SECONDS, self._wait, steps - 1)
        else:
            self._limit.reschedule(0)
