"""One record for each thing that must happen once: the only answer to "did it happen?".

A record expires after a day, and holds nothing that the visitor typed. `replaces` is the whole rule for changing one.
"""

import asyncio
import secrets
import time
from collections import OrderedDict, defaultdict, deque
from collections.abc import Awaitable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

# A `decision` is the visitor's answer to one of AGO's calls, and a `question` is one that a server function asks.
# A `call` is of a server function. An `ending` is the last frame of a turn that waited for the browser.
# A `press` is one click on a card, and a `button` is held while any click on it is under way.
# An `effect` says of an answer that a function which the visitor agreed to has run in it.
Kind: TypeAlias = Literal["message", "decision", "ticket", "question", "call", "ending", "press", "button", "effect"]
State: TypeAlias = Literal["under_way", "done", "refused", "in_doubt"]

LIFETIME_SECONDS = 24 * 60 * 60
# Beyond this number, the oldest of that kind make way.
_RECORDS_OF_ONE_KIND = 50_000
_ERASED_ATTEMPTS = 1000


class Key(NamedTuple):
    """`owner` is a visitor's viewer key, or for a `call` or an `effect` the tenant's key."""

    kind: Kind
    owner: str
    name: str


@dataclass(frozen=True, slots=True)
class Record:
    """What became of one key.

    Attributes:
        state: Only after `refused` is it certain that nothing happened. `under_way` lapses to `in_doubt` if its
            worker dies.
        ids: What was produced. The visitor may know these.
        facts: What else the server must know, as JSON.
        is_listed: Whether `Once.listed` finds it under the `conversation_id` in its `ids`.
        attempt: Names the attempt that wrote the record.
        step: Counts that attempt's writes, so that a late one cannot undo a newer one.
        taken_up_by: Tells apart two who take up the same attempt at the same step, so that only the first stands.
    """

    state: State
    ids: Mapping[str, Any] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    is_listed: bool = False
    attempt: str = field(default_factory=lambda: secrets.token_hex(8))
    step: int = 0
    taken_up_by: str = ""

    def replaces(self, old: "Record | None") -> bool:
        """The first `done` is final. Otherwise, another attempt may replace a record only after a refusal."""
        if old is None:
            return True
        is_renewal = (self.step, self.taken_up_by) == (old.step, old.taken_up_by)
        is_later_step = self.attempt == old.attempt and (self.step > old.step or is_renewal)
        if old.state == "done":
            return is_later_step and self.state == "done"
        return is_later_step or self.state == "done" or (old.state == "refused" and self.attempt != old.attempt)


def list_of(key: Key, record: Record) -> Key:
    return key._replace(name=record.ids.get("conversation_id") or "")


class Records(Protocol):
    """Where records are kept. While Redis is away this process answers alone, or with `strict` raises `Unreachable`."""

    @property
    def is_shared(self) -> bool:
        """Whether the records of other workers can be seen now."""

    async def read(self, keys: Collection[Key], *, strict: bool = False) -> dict[Key, Record]:
        """The records of those keys that have one."""

    async def listed(self, list_key: Key) -> set[str]:
        """The names in the list that `list_of` gives for their records."""

    def write(self, key: Key, record: Record, *, strict: bool = False) -> Awaitable[Record]:
        """Compare and set, and give the record that then stands. The write is finished even if nobody awaits it."""


class Repeated(Exception):
    """The key was already used by an earlier attempt. `record` is what became of it."""

    def __init__(self, record: Record) -> None:
        self.record = record


class Once:
    """Asks and changes the records of every worker."""

    def __init__(self, records: Records) -> None:
        self._records = records

    @property
    def is_shared(self) -> bool:
        """False without Redis, or while it is away. Another worker may then have a record that this one lacks."""
        return self._records.is_shared

    async def get(self, key: Key, *, strict: bool = False) -> Record | None:
        return (await self._records.read([key], strict=strict)).get(key)

    async def among(self, kind: Kind, owner: str, names: Collection[str]) -> dict[str, Record]:
        """The records of those names that have one."""
        found = await self._records.read([Key(kind, owner, name) for name in names])
        return {key.name: record for key, record in found.items()}

    async def listed(self, kind: Kind, owner: str, conversation_id: str) -> list[Record]:
        """The records of a conversation that have `is_listed`."""
        found = await self.among(kind, owner, sorted(await self._records.listed(Key(kind, owner, conversation_id))))
        return [record for record in found.values() if record.is_listed]

    async def put(self, key: Key, record: Record, *, strict: bool = False) -> bool:
        """Write a record in one step, with no lease. Only the first to write `done`, on any worker, gets True."""
        return await self._records.write(key, record, strict=strict) == record

    def fresh(self, key: Key) -> "Attempt":
        """An attempt under a random key, which nobody else can hold. Its first `note` makes the record."""
        return Attempt(self._records, key, Record("under_way"))

    async def begin(
        self, key: Key, facts: Mapping[str, Any] | None = None, *, strict: bool = False, repeatable: bool = False
    ) -> "Attempt":
        """Take the key, or raise `Repeated`.

        `repeatable` lets an attempt with the same `facts` follow one that is in doubt.
        """
        earlier, record = await self.get(key, strict=strict), Record("under_way", facts=facts or {})
        if earlier and earlier.state != "refused":
            if not (repeatable and earlier.state == "in_doubt" and earlier.facts == record.facts):
                raise Repeated(earlier)
            record = replace(record, attempt=earlier.attempt, step=earlier.step + 1, taken_up_by=record.attempt)
        attempt = Attempt(self._records, key, record)
        try:
            standing = await self._records.write(key, record, strict=strict)
        except BaseException:
            attempt.close()
            raise
        if standing != record:
            raise Repeated(standing)
        return attempt


class Attempt:
    """Holds a key while something is under way. End it with `done` or `close`.

    Set `may_have_happened` just before the step that cannot be taken back. An attempt that is closed before `done`
    is then left in doubt, and otherwise refused, which frees the key.
    """

    def __init__(self, records: Records, key: Key, record: Record) -> None:
        self.key = key
        self.record = record
        self.may_have_happened = False
        # Takes effect with the next write.
        self.is_listed = False
        self._records = records
        # If this repeats an attempt that is in doubt, a refusal now does not prove that the first one failed.
        self._was_in_doubt = record.step > 0

    def note(self, ids: Mapping[str, Any] | None = None, **facts: Any) -> Awaitable[Record]:
        """Add to the record while it stays under way."""
        return self._write("under_way", ids or {}, facts)

    def done(self, ids: Mapping[str, Any] | None = None, **facts: Any) -> Awaitable[Record]:
        """Record success. Call it again to add to what is known."""
        return self._write("done", ids or {}, facts)

    def close(self) -> Awaitable[Record]:
        """End the attempt. Await this before a reply, so that the next request finds it ended on any worker."""
        if self.record.state != "under_way":
            return _ready(self.record)
        return self._write("in_doubt" if self.may_have_happened or self._was_in_doubt else "refused", {}, {})

    def _write(self, state: State, ids: Mapping[str, Any], facts: Mapping[str, Any]) -> Awaitable[Record]:
        last = self.record
        ids, facts = {**last.ids, **ids}, {**last.facts, **facts}
        self.record = Record(state, ids, facts, self.is_listed, last.attempt, last.step + 1)
        return self._records.write(self.key, self.record)


class MemoryRecords:
    """The records that this process wrote. One that is under way never lapses and is never evicted."""

    is_shared = False

    def __init__(self) -> None:
        self.under_way: dict[Key, Record] = {}
        # Each kind has its own room, oldest first, so that messages cannot push out tickets.
        self._ended: defaultdict[Kind, OrderedDict[Key, tuple[Record, float]]] = defaultdict(OrderedDict)
        self._lists: dict[Key, set[str]] = {}
        self._erased_attempts: deque[str] = deque(maxlen=_ERASED_ATTEMPTS)

    async def read(self, keys: Collection[Key], *, strict: bool = False) -> dict[Key, Record]:
        return {key: record for key in keys if (record := self.get(key))}

    async def listed(self, list_key: Key) -> set[str]:
        return set(self._lists.get(list_key, ()))

    def write(self, key: Key, record: Record, *, strict: bool = False) -> Awaitable[Record]:
        return _ready(self.set(key, record))

    def get(self, key: Key) -> Record | None:
        record, expiry = self._ended[key.kind].get(key, (None, 0))
        return record if expiry > time.monotonic() else self.under_way.get(key)

    def set(self, key: Key, record: Record) -> Record:
        """Compare and set, and return the record that then stands."""
        old = self.get(key)
        if old and not record.replaces(old):
            return old
        if self.is_erased(record):
            return record
        self.drop(key)
        if record.is_listed:
            self._lists.setdefault(list_of(key, record), set()).add(key.name)
        if record.state == "under_way":
            self.under_way[key] = record
            return record
        room, now = self._ended[key.kind], time.monotonic()
        while room and (len(room) >= _RECORDS_OF_ONE_KIND or next(iter(room.values()))[1] <= now):
            self.drop(next(iter(room)))
        room[key] = record, now + LIFETIME_SECONDS
        return record

    def drop(self, key: Key) -> None:
        record = self.under_way.pop(key, None) or self._ended[key.kind].pop(key, (None, 0))[0]
        if record and record.is_listed:
            names = self._lists[list_of(key, record)]
            names.remove(key.name)
            if not names:
                del self._lists[list_of(key, record)]

    def erase(self, owner: str) -> None:
        """Drop a visitor's records, and keep nothing more of the attempts that are under way for them."""
        self._erased_attempts += [record.attempt for key, record in self.under_way.items() if key.owner == owner]
        for key in [key for key in chain(self.under_way, *self._ended.values()) if key.owner == owner]:
            self.drop(key)

    def is_erased(self, record: Record) -> bool:
        return record.attempt in self._erased_attempts


def _ready(record: Record) -> Awaitable[Record]:
    future: asyncio.Future[Record] = asyncio.get_running_loop().create_future()
    future.set_result(record)
    return future
