"""`verify_ownership`: let a request name only what is its visitor's own, whatever AGO checks itself.

The ids that a visitor has been given are remembered as flags. For any other, their history at AGO is the judge.
Only AGO's list of a visitor's conversations is trusted, since a careless AGO lets anybody read a conversation.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from itertools import repeat
from typing import TypeAlias

from ...config.limits import Window
from ...config.settings import Settings
from ...config.visitors import Visitor
from ...errors import Failure
from ...protocol.events import AgoEvent
from ...protocol.ids import Id, Kind, has_more_pages, ids_in_event, ids_in_history, ids_in_list
from ...protocol.names import OWN_ID_PREFIX, plain_key
from ...runtime.loops import PerLoop
from ...state import Flags, RateLimits, TurnLog
from ...turns.relay import Relay
from ...upstream.client import JsonReply, Outgoing, api_path

_REMEMBERED_SECONDS = 24 * 60 * 60
_PAGE_SIZE = 100
_PAGES = 10
_RECENT_CONVERSATIONS = 5
_SCANS_PER_VISITOR = Window(limit=6, seconds=60, burst=4)
# By `plain_key`, since AGO may read a name in more than one spelling.
_KINDS: dict[str, Kind] = {
    "conversationid": "conversation",
    "threadid": "conversation",
    "messageid": "message",
    "toolcallid": "call",
    "approvalid": "approval",
}
_NAMED_BY_ID = frozenset(name.removesuffix("id") for name in _KINDS)
# These fields hold the page's own data, where a `message_id` may well be one of the site's and means nothing to AGO.
_DATA_FIELDS = frozenset(
    {
        *("metadata", "client_context", "client_functions", "signals"),
        *("formData", "values", "custom_fields", "arguments", "result", "error"),
    }
)
_CALL_NAMES = ("tool_call_id", "approval_id")
_VALUES_PER_PASS = 2000
_Scan: TypeAlias = Callable[[Visitor], Awaitable[set[Id]]]


class Ownership:
    """Knows whose ids are whose. Without `verify_ownership`, it remembers nothing and refuses nothing."""

    def __init__(self, settings: Settings, relay: Relay, flags: Flags, rates: RateLimits, log: TurnLog) -> None:
        self._is_on = settings.verify_ownership
        self._flags = flags
        self._rates = rates
        self._log = log
        self._relay = relay
        self._scans = PerLoop(_RunningScans)

    def observe(self, visitor: Visitor, event: AgoEvent) -> None:
        """Note the ids in an event that the visitor is about to get."""
        self.remember(visitor, ids_in_event(event))

    def remember(self, visitor: Visitor, ids: Iterable[Id]) -> None:
        """Note ids that AGO has given to this visitor."""
        if self._is_on:
            self._flags.add([_flag(visitor, id) for id in ids], _REMEMBERED_SECONDS)

    async def verify(
        self, visitor: Visitor, path: Mapping[str, str], *others: Mapping[str, object], hint: str | None = None
    ) -> None:
        """Raise `not_found` unless each id in a request's path, fields and query is the visitor's.

        `hint` is the conversation in which to look first for a message or a call. It proves nothing.
        """
        if not self._is_on:
            return
        # An approval of ours never reaches AGO, and the worker that waits for it knows whose it is.
        path = {name: id for name, id in path.items() if name not in _CALL_NAMES or not id.startswith(OWN_ID_PREFIX)}
        for id in await _ids_named_in(path, *others):
            if not await self._owns(visitor, id, hint):
                raise Failure("not_found")

    async def _owns(self, visitor: Visitor, id: Id, hint: str | None = None) -> bool:
        """Whether the id is the visitor's. One read of AGO is free, and a scan of several has a rate limit."""
        return (
            await self._is_known(visitor, id)
            or await self._is_in_history(visitor, id, hint)
            # Another worker may have shared the id while AGO was being read.
            or await self._is_remembered(visitor, id)
        )

    async def _is_in_history(self, visitor: Visitor, id: Id, hint: str | None) -> bool:
        if id.kind == "conversation":
            listed, has_more = await self._read_list(visitor, 1)
            return id in listed or (has_more and await self._is_in_scan(visitor, id, self._scan_older_pages))
        if (
            hint
            and await self._owns(visitor, Id("conversation", hint))
            and id in await self._read_conversation(visitor, hint)
        ):
            return True
        return await self._is_in_scan(visitor, id, self._scan_recent)

    async def _is_known(self, visitor: Visitor, id: Id) -> bool:
        if await self._is_remembered(visitor, id):
            return True
        # An open turn may not be in AGO's history yet.
        turns = await self._log.open_turns(visitor.viewer)
        return any(id in (("message", turn.message_id), ("conversation", turn.conversation_id)) for turn in turns)

    async def _is_remembered(self, visitor: Visitor, id: Id) -> bool:
        return bool(await self._flags.among([_flag(visitor, id)]))

    async def _is_in_scan(self, visitor: Visitor, id: Id, scan: _Scan) -> bool:
        async def run() -> set[Id]:
            if wait := await self._rates.spend(f"scans:{visitor.viewer}", _SCANS_PER_VISITOR):
                raise Failure("rate_limited", retry_after=str(math.ceil(wait)))
            return await scan(visitor)

        return id in await self._scans.current().share((visitor.viewer, scan), run)

    async def _scan_older_pages(self, visitor: Visitor) -> set[Id]:
        found: set[Id] = set()
        for page in range(2, _PAGES + 1):
            listed, has_more = await self._read_list(visitor, page)
            found.update(listed)
            if not has_more:
                break
        return found

    async def _scan_recent(self, visitor: Visitor) -> set[Id]:
        found: set[Id] = set()
        listed, _ = await self._read_list(visitor, 1, _RECENT_CONVERSATIONS)
        for conversation in listed[:_RECENT_CONVERSATIONS]:
            found.update(await self._read_conversation(visitor, conversation.value))
        return found

    async def _read_list(self, visitor: Visitor, page: int, size: int = _PAGE_SIZE) -> tuple[list[Id], bool]:
        """The conversations on one page, and whether another page follows."""
        request = Outgoing("GET", api_path("conversations"), query=f"page={page}&page_size={size}")
        data = _data_of(await self._relay.call(visitor, request))
        listed = ids_in_list(data)
        self.remember(visitor, listed)
        return listed, has_more_pages(data)

    async def _read_conversation(self, visitor: Visitor, conversation_id: str) -> list[Id]:
        """The ids in a conversation that is known to be the visitor's."""
        reply = await self._relay.call(visitor, Outgoing("GET", api_path("conversations", conversation_id)))
        # It may have been deleted since it was listed.
        ids = [] if reply.status == 404 else list(ids_in_history(_data_of(reply)))
        self.remember(visitor, ids)
        return ids


class _RunningScans:
    """Lets the requests that need the same scan wait for one, which goes on if the first of them leaves."""

    def __init__(self) -> None:
        self._tasks: dict[object, asyncio.Future[set[Id]]] = {}

    async def share(self, key: object, scan: Callable[[], Awaitable[set[Id]]]) -> set[Id]:
        if key not in self._tasks:
            self._tasks[key] = asyncio.ensure_future(scan())
            self._tasks[key].add_done_callback(lambda _: self._drop(key))
        return await asyncio.shield(self._tasks[key])

    async def aclose(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def _drop(self, key: object) -> None:
        task = self._tasks.pop(key)
        # Read the exception, or asyncio logs it when no request is left to await the scan.
        if not task.cancelled():
            task.exception()


def _flag(visitor: Visitor, id: Id) -> str:
    return f"own-{id.kind}:{visitor.viewer}:{id.value}"


async def _ids_named_in(*sources: Mapping[str, object]) -> set[Id]:
    """The ids at any depth. No known route of AGO's reads a nested one, but fields that we do not know pass to it."""
    ids: set[Id] = set()
    fields = (
        (plain_key(name), value) for source in sources for name, value in source.items() if name not in _DATA_FIELDS
    )
    for count, (name, value) in enumerate(_with_nested(fields), 1):
        kind = _KINDS.get(name)
        if kind and value not in (None, ""):
            if not isinstance(value, str):
                raise Failure("not_found")
            ids.add(Id(kind, value))
        if count % _VALUES_PER_PASS == 0:
            await asyncio.sleep(0)
    return ids


def _with_nested(fields: Iterable[tuple[str, object]]) -> Iterator[tuple[str, object]]:
    """Yield each value with its plain name, one at a time, so that a large body does not block the loop."""
    levels = [iter(fields)]
    while levels:
        field = next(levels[-1], None)
        if field is None:
            levels.pop()
        else:
            yield field
            levels.append(_fields_in(*field))


def _fields_in(name: str, value: object) -> Iterator[tuple[str, object]]:
    """A `thread`'s `id` is named `threadid`, and each of `messageids` is a `messageid`."""
    if isinstance(value, list):
        yield from zip(repeat(name.removesuffix("s") if name.endswith("ids") else name), value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{name}id" if key == "id" and name in _NAMED_BY_ID else plain_key(key), inner


def _data_of(reply: JsonReply) -> object:
    """The reply's data. A history that could not be read proves nothing, so it never gives `not_found`."""
    if reply.status == 429:
        raise Failure("rate_limited", retry_after=reply.retry_after)
    if not reply.ok:
        cause = f"verify_ownership could not read a visitor's history (status {reply.status}). Run `ago-asgi check`."
        raise Failure("upstream_error", cause=cause)
    return reply.data
