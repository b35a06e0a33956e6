"""Hashes whose entries lapse unless they are renewed."""

import json
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from .link import LUA_NOW, RedisLink

# A worker that has not renewed an entry for this long is taken for dead.
LEASE_SECONDS = 5
RENEW_SECONDS = 1.5
_ENTRIES_PER_COMMAND = 500

# For any script that reads or writes a table.
_FUNCTIONS = """
local function put(key, field, lifetime, payload)
  if lifetime == 0 then return redis.call('HDEL', key, field) end
  redis.call('HSET', key, field, string.format('%.0f ', now + lifetime) .. payload)
  if redis.call('PTTL', key) < lifetime then redis.call('PEXPIRE', key, lifetime) end
end

local function put_all(entries, keys_before)
  for i, entry in ipairs(cjson.decode(entries)) do put(KEYS[keys_before + i], entry[1], entry[2], entry[3]) end
end

local function payloads(key)
  local entries, live = redis.call('HGETALL', key), {}
  for i = 1, #entries, 2 do
    local expiry, payload = string.match(entries[i + 1], '^(%d+) (.*)$')
    if tonumber(expiry) > now then live[#live + 1] = payload else redis.call('HDEL', key, entries[i]) end
  end
  return live
end
"""
LUA = LUA_NOW + _FUNCTIONS
_PUT = """
put_all(ARGV[1], 0)
return 1
"""
_READ = """
local found = {}
for i, key in ipairs(KEYS) do found[i] = payloads(key) end
return found
"""


class Entry(NamedTuple):
    """A lifetime of 0 removes it."""

    table: str
    field: str
    lifetime: float
    payload: str = ""


class LeaseTables:
    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._put, self._read = (link.redis.register_script(LUA + lua) for lua in (_PUT, _READ))

    async def put(self, entries: Sequence[Entry]) -> None:
        for start in range(0, len(entries), _ENTRIES_PER_COMMAND):
            keys, values = self.encode(entries[start : start + _ENTRIES_PER_COMMAND])
            await self._link.attempt(partial(self._put, keys, [values]))

    def encode(self, entries: Sequence[Entry]) -> tuple[list[str], str]:
        """The keys and the argument for `put_all`."""
        values = json.dumps([(entry.field, milliseconds(entry.lifetime), entry.payload) for entry in entries])
        return [self._link.prefix + entry.table for entry in entries], values

    async def read(self, tables: Sequence[str]) -> list[list[bytes]] | None:
        return await self._link.attempt(lambda: self._read([self._link.prefix + table for table in tables]))


def milliseconds(seconds: float) -> int:
    return max(round(seconds * 1000), 1) if seconds else 0
