"""Send something to AGO once, however often a browser that missed the reply asks for it."""

import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from ..errors import Failure, NotConnected
from ..state import Unreachable
from ..state.once import Attempt, Key, Once, Record, Repeated
from ..upstream.client import JsonReply
from .bad_input import invalid
from .routing import ID_PATTERN

T = TypeVar("T")
# Failures of ours, besides the 4xx, that come only before anything has left for AGO.
_NEVER_SENT = ("upstream_unreachable", "identity_error")


class SentBefore(Failure):
    """The reply to a repeat. `record` is what became of the earlier request."""

    def __init__(self, record: Record) -> None:
        super().__init__("already_sent" if record.state == "done" else "maybe_sent")
        self.record = record

    def envelope(self) -> dict[str, Any]:
        return {"error": {**super().envelope()["error"], "ids": dict(self.record.ids)}}


def take_key(query: dict[str, Any]) -> str | None:
    """Take `once` out of a query, since AGO knows nothing of it."""
    key: object = query.pop("once", None)
    if key is None or (isinstance(key, str) and re.fullmatch(ID_PATTERN, key)):
        return key
    raise invalid("The query's once must be one key of up to 128 letters, digits, '-' or '_'.")


async def begin(once: Once, key: Key, facts: Mapping[str, Any] | None = None) -> Attempt:
    """Take the key, or refuse the request.

    AGO can tell a repeated decision by its call's id, so one in doubt may go again. Nothing could undo a second
    ticket or press, so none goes while Redis is down.
    """
    strict = key.kind in ("ticket", "press", "button")
    try:
        return await once.begin(key, facts, strict=strict, repeatable=key.kind == "decision")
    except Repeated as repeated:
        raise SentBefore(repeated.record) from None
    except Unreachable:
        raise Failure("overloaded", retry_after="2") from None


async def send(attempt: Attempt, request: Awaitable[T]) -> T:
    """Await a request to AGO, and tell the attempt whether AGO may have acted on it."""
    attempt.may_have_happened = True
    try:
        reply = await request
    except Failure as failure:
        never_left = failure.code in _NEVER_SENT or isinstance(failure, NotConnected)
        attempt.may_have_happened = failure.status >= 500 and not never_left
        raise
    attempt.may_have_happened = not (isinstance(reply, JsonReply) and 400 <= reply.status < 500)
    return reply


async def call(
    attempt: Attempt, request: Awaitable[JsonReply], success: Callable[[JsonReply], Awaitable[Record]]
) -> JsonReply:
    """Like `send`, for a request that ends with its reply. `success` records a good one."""
    try:
        reply = await send(attempt, request)
        if reply.ok:
            await success(reply)
        return reply
    finally:
        await attempt.close()
