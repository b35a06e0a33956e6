"""Give up on AGO's reply once nobody waits for it, so that it holds no socket and no counted stream for long."""

import asyncio
from collections.abc import Awaitable
from functools import partial
from typing import TypeVar

from starlette.requests import Request

from ..config.limits import Limits, Timeouts
from ..errors import Failure
from .body.connection import Connection

T = TypeVar("T")
_MOST_KEPT = 4


class AbandonedRequests:
    """Ends the requests whose browser has left while AGO has yet to reply.

    A read ends at once. Any other request gets `Timeouts.abandoned`, since a visitor who sends a message and follows
    a link expects the answer on the next page. One with a `once` key gets as long as AGO may take, since its page
    will ask what became of it. Only each visitor's newest few are kept, so that they are never locked out by their own.
    """

    def __init__(self, limits: Limits, timeouts: Timeouts) -> None:
        self._grace = timeouts.abandoned
        streams = limits.streams_per_visitor
        self._most_kept = _MOST_KEPT if streams is None else min(_MOST_KEPT, streams // 2)
        # The abandoned requests of each viewer, oldest first.
        self._kept: dict[str, list[asyncio.Timeout]] = {}

    async def wait_for(self, reply: Awaitable[T], connection: Connection, viewer: str, request: Request) -> T:
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                on_leaving = partial(self._left, request, viewer, deadline)
                with connection.watching(on_leaving):
                    return await reply
        except TimeoutError:
            if not deadline.expired():
                raise
            raise Failure("upstream_timeout") from None
        finally:
            self._forget(viewer, deadline)

    def _left(self, request: Request, viewer: str, deadline: asyncio.Timeout) -> None:
        if request.method == "GET":
            _end_after(deadline, 0)
            return
        if "once" not in request.query_params:
            _end_after(deadline, self._grace)
        kept = self._kept.setdefault(viewer, [])
        kept.append(deadline)
        if len(kept) > self._most_kept:
            _end_after(kept[0], 0)
            self._forget(viewer, kept[0])

    def _forget(self, viewer: str, deadline: asyncio.Timeout) -> None:
        kept = self._kept.get(viewer, [])
        if deadline in kept:
            kept.remove(deadline)
            if not kept:
                del self._kept[viewer]


def _end_after(deadline: asyncio.Timeout, seconds: float) -> None:
    if not deadline.expired():
        deadline.reschedule(asyncio.get_running_loop().time() + seconds)
