"""Flags that every worker sees. Each is also kept in the memory of the worker that set it."""

from collections.abc import Collection
from typing import Any

from ..memory.flags import MemoryFlags
from .lease_tables import milliseconds
from .link import RedisLink

# About what a flag costs while it waits for Redis.
_FLAG_BYTES = 1024


class RedisFlags:
    def __init__(self, link: RedisLink, here: MemoryFlags) -> None:
        self._link = link
        self._here = here

    def add(self, names: Collection[str], lifetime: float) -> None:
        if due := self._here.add(names, lifetime):
            self._link.spawn(self._share(due, lifetime))

    async def among(self, names: Collection[str]) -> set[str]:
        found = await self._here.among(names)
        others = [name for name in names if name not in found]
        if not others:
            return found
        values: Any = await self._link.attempt(lambda: self._link.redis.mget([self._key(name) for name in others]))
        return found | {name for name, value in zip(others, values or (), strict=False) if value}

    async def _share(self, names: Collection[str], lifetime: float) -> None:
        async def set_all() -> Any:
            pipeline = self._link.redis.pipeline(transaction=False)
            for name in names:
                pipeline.set(self._key(name), 1, px=milliseconds(lifetime))
            return await pipeline.execute()

        # Some may have been erased while this waited.
        names = await self._here.among(names)
        if names and await self._link.attempt(set_all) is None:
            size = _FLAG_BYTES * len(names)
            self._link.on_recovery(lambda left: self._link.spawn(self._share(names, left)), lifetime, size)

    def _key(self, name: str) -> bytes:
        return f"{self._link.prefix}flag:{name}".encode(errors="replace")
