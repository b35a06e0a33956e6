"""Count open streams across workers. A lease lapses unless it is renewed, so a dead worker's streams free up."""

import asyncio
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress

from ..interfaces import Release
from .lease_tables import LEASE_SECONDS, LUA, RENEW_SECONDS, Entry, LeaseTables, milliseconds
from .link import RedisLink

# The end of a stream on another worker may reach its reader a moment before it reaches Redis.
_JOIN_WAITS = (0, 0.03, 0.12)
# The least time between two writes, so that the streams that end together share one.
_GAP_SECONDS = 0.01
_UNLIMITED = 2**31

# Adds the lease to every table, unless other workers' leases have filled one of them. A worker counts its own streams
# in memory, where a release takes effect at once.
_JOIN = """
local field, lifetime, worker, rooms = ARGV[1], tonumber(ARGV[2]), ARGV[3], cjson.decode(ARGV[4])
for i, key in ipairs(KEYS) do
  local others = 0
  for _, payload in ipairs(payloads(key)) do
    if payload ~= worker then others = others + 1 end
  end
  if others >= rooms[i] then return 0 end
end
for _, key in ipairs(KEYS) do put(key, field, lifetime, worker) end
return 1
"""


class RedisLeases:
    def __init__(self, link: RedisLink, tables: LeaseTables, worker: str) -> None:
        self._link = link
        self._join = link.redis.register_script(LUA + _JOIN)
        self._tables = tables
        self._worker = worker
        # The tables that each lease is in.
        self._held: dict[str, list[str]] = {}
        self._released: list[Entry] = []
        self._changed = asyncio.Event()
        link.spawn(self._keep_writing())

    async def take(self, room: Sequence[tuple[str, float]]) -> Release | None:
        name = secrets.token_hex(8)
        keys = [self._link.prefix + table for table, _ in room]
        rooms = json.dumps([min(left, _UNLIMITED) for _, left in room])
        arguments: list[str | int] = [name, milliseconds(LEASE_SECONDS), self._worker, rooms]
        for wait in _JOIN_WAITS:
            await asyncio.sleep(wait)
            # With Redis away the reply is None, and only this worker's own count applies.
            if await self._link.attempt(lambda: self._join(keys, arguments)) != 0:
                if not self._held:
                    self._changed.set()
                self._held[name] = [table for table, _ in room]
                return lambda: self._release(name)
        return None

    def _release(self, name: str) -> None:
        self._released += [Entry(table, name, 0) for table in self._held.pop(name, ())]
        self._changed.set()

    async def _keep_writing(self) -> None:
        clock = asyncio.get_running_loop().time
        renew_at = 0.0
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(renew_at if self._held else None):
                    await self._changed.wait()
            self._changed.clear()
            entries, self._released = self._released, []
            if clock() >= renew_at:
                renew_at = clock() + RENEW_SECONDS
                entries += self._renewals()
            await self._tables.put(entries)
            await asyncio.sleep(_GAP_SECONDS)

    def _renewals(self) -> list[Entry]:
        held = self._held.items()
        return [Entry(table, name, LEASE_SECONDS, self._worker) for name, tables in held for table in tables]
