"""Records that every worker sees. Each is also kept by the worker that wrote it, in case Redis fails or restarts."""

import asyncio
import json
from collections.abc import Awaitable, Collection
from dataclasses import asdict, replace
from typing import Any

from ..interfaces import Unreachable
from ..once import LIFETIME_SECONDS, Key, MemoryRecords, Record, list_of
from .link import LUA_NOW, RedisLink

# A record that is under way lapses if its worker has not renewed it for this long.
_LEASE_MILLISECONDS = 5000
_RENEW_SECONDS = 1.5
_RECORDS_PER_COMMAND = 200
# About what a record costs while it waits for Redis.
_RECORD_BYTES = 1024

# A value is the time at which its lease ends, a space, and the record.
_COMMON = """
local function read(key)
  local lease, record = string.match(redis.call('GET', key) or '0 ', '^(%d+) (.*)$')
  return {record, tonumber(lease) > now and 1 or 0}
end
"""
_READ = """
local found = {}
for i, key in ipairs(KEYS) do found[i] = read(key) end
return found
"""
# `replaces` is the same rule as `Record.replaces`.
_WRITE = """
local function replaces(new, old)
  local is_renewal = new.step == old.step and new.taken_up_by == old.taken_up_by
  local is_later_step = new.attempt == old.attempt and (new.step > old.step or is_renewal)
  if old.state == 'done' then return is_later_step and new.state == 'done' end
  return is_later_step or new.state == 'done' or (old.state == 'refused' and new.attempt ~= old.attempt)
end

local standing = {}
for i = 1, #KEYS / 2 do
  local key, list, name, encoded = KEYS[2 * i - 1], KEYS[2 * i], ARGV[2 * i + 1], ARGV[2 * i + 2]
  local new, old = cjson.decode(encoded), read(key)[1]
  if old == '' or replaces(new, cjson.decode(old)) then
    redis.call('SET', key, string.format('%.0f ', now + ARGV[1]) .. encoded, 'EX', ARGV[2])
    if new.is_listed then
      redis.call('HSET', list, name, 1)
      redis.call('PEXPIRE', list, ARGV[2] * 1000)
    else
      redis.call('HDEL', list, name)
    end
  end
  standing[i] = read(key)
end
return standing
"""


class RedisRecords:
    def __init__(self, link: RedisLink, here: MemoryRecords) -> None:
        self._link = link
        self._here = here
        self._read, self._write = (link.redis.register_script(LUA_NOW + _COMMON + lua) for lua in (_READ, _WRITE))
        self._renewing: asyncio.Task[None] | None = None

    @property
    def is_shared(self) -> bool:
        return self._link.up

    async def read(self, keys: Collection[Key], *, strict: bool = False) -> dict[Key, Record]:
        replies = await self._link.attempt(lambda: self._read([self._name(key) for key in keys])) if keys else []
        if replies is None and strict:
            raise Unreachable
        found = {key: _decoded(*reply) for key, reply in zip(keys, replies or (), strict=False) if reply[0]}
        own = await self._here.read(keys)
        return found | {key: record for key, record in own.items() if record.replaces(found.get(key))}

    async def listed(self, list_key: Key) -> set[str]:
        def read() -> Any:
            return self._link.redis.hgetall(self._name(list_key, "list"))

        shared = await self._link.attempt(read) or ()
        return {json.loads(name) for name in shared} | await self._here.listed(list_key)

    def write(self, key: Key, record: Record, *, strict: bool = False) -> Awaitable[Record]:
        return asyncio.shield(self._link.spawn(self._set(key, record, strict)))

    async def _set(self, key: Key, record: Record, strict: bool) -> Record:
        own = self._here.get(key)
        if self._here.is_erased(record) or (own and own.state == "done" and not record.replaces(own)):
            return self._here.set(key, record)
        shared = await self._share({key: record})
        if shared is None:
            if strict:
                raise Unreachable
            self._share_later(key, LIFETIME_SECONDS)
        elif shared[0] != record:
            if (own := self._here.get(key)) and own.attempt == record.attempt != shared[0].attempt:
                self._here.drop(key)
            return shared[0]
        if record.state == "under_way" and (self._renewing is None or self._renewing.done()):
            self._renewing = self._link.spawn(self._keep_renewing())
        return self._here.set(key, record)

    async def _share(self, records: dict[Key, Record]) -> list[Record] | None:
        """Compare and set in Redis. Returns the records that then stand, or None if Redis is away."""
        names: list[bytes] = []
        arguments: list[int | str] = [_LEASE_MILLISECONDS, LIFETIME_SECONDS]
        for key, record in records.items():
            names += self._name(key), self._name(list_of(key, record), "list")
            arguments += json.dumps(key.name), json.dumps(asdict(record))
        replies = await self._link.attempt(lambda: self._write(names, arguments))
        return None if replies is None else [_decoded(*reply) for reply in replies]

    def _share_later(self, key: Key, lifetime: float) -> None:
        async def share(left: float) -> None:
            # It may have changed since, or been erased.
            if (record := self._here.get(key)) and await self._share({key: record}) is None:
                self._share_later(key, left)

        self._link.on_recovery(lambda left: self._link.spawn(share(left)), lifetime, _RECORD_BYTES)

    async def _keep_renewing(self) -> None:
        under_way = self._here.under_way
        while under_way:
            await asyncio.sleep(_RENEW_SECONDS)
            keys = list(under_way)
            for start in range(0, len(keys), _RECORDS_PER_COMMAND):
                some = keys[start : start + _RECORDS_PER_COMMAND]
                await self._share({key: under_way[key] for key in some if key in under_way})

    def _name(self, key: Key, form: str = "record") -> bytes:
        return f"{self._link.prefix}once:{form}:{key.kind}:{key.owner}:{key.name}".encode(errors="replace")


def _decoded(encoded: bytes, is_leased: int) -> Record:
    record = Record(**json.loads(encoded))
    return replace(record, state="in_doubt") if record.state == "under_way" and not is_leased else record
