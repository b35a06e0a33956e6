"""Give AGO the result of a call that the server has answered."""

import asyncio

from ..config.visitors import Visitor
from ..errors import Failure, NotConnected
from ..protocol.frames import Frame, result_fields
from ..upstream.client import Outgoing, Upstream, api_path

# These failures are temporary. AGO keeps a result under its call's id, so a retry cannot add a second one.
_LATER = (408, 429, 503)
_RETRY_WAITS = (0.25, 0.75, 2)
# The visitor waits meanwhile, so we give up if `Retry-After` is longer than this.
_LONGEST_WAIT = 3


async def deliver(upstream: Upstream, visitor: Visitor, call_id: str, outcome: Frame) -> None:
    """Submit `{"result": ...}` or `{"error": ...}`. Raises a `Failure` unless AGO has taken it."""
    request = Outgoing("POST", api_path("tool-calls", call_id, "submit"), result_fields(outcome))
    waits = iter(_RETRY_WAITS)
    while True:
        try:
            reply = await upstream.call(visitor, request)
        except Failure as error:
            failure, retry_after = error, error.retry_after
            says_later = bool(retry_after) or error.code == "upstream_unreachable" or isinstance(error, NotConnected)
        else:
            if reply.ok:
                return
            cause = f"AGO refused a function's result with status {reply.status}. Check the agent's logs."
            failure, retry_after = Failure("upstream_error", cause=cause), reply.retry_after
            says_later = reply.status in _LATER
        wait = next(waits, None)
        asked_wait = float(retry_after) if retry_after and retry_after.isdecimal() else 0
        if wait is None or not says_later or asked_wait > _LONGEST_WAIT:
            raise failure
        await asyncio.sleep(max(wait, asked_wait))
