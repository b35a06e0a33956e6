"""Find out what became of server calls, from AGO's history and from each call's record.

AGO knows only the results that reached it. Until it has a call's result, the call's record supplies the status that
the visitor sees in the history, and that the agent gets as context.
"""

import time
from contextlib import suppress
from typing import Any

from ..config.limits import Timeouts
from ..config.visitors import Visitor
from ..errors import Failure
from ..functions.runner import CallStatus
from ..protocol.events import PageFunctionCall, ServerCall, Update
from ..protocol.frames import Frame, objects_at
from ..protocol.history import began_at, calls_of
from ..protocol.names import CONTEXT_PREFIX, FUNCTION_PREFIX
from ..protocol.statuses import CANCELED, FINAL, WAITING_CLIENT
from ..screening.call_display import KNOWN_STATUS
from ..state import TurnLog, Unreachable
from ..state.once import Key, Once, Record
from ..upstream.client import JsonReply, Outgoing, Upstream, api_path

_CONTEXT_NAME = "calls_without_result"
_LABEL = "Functions that you called earlier in this conversation, and whose results never reached you."
_TOLD_THE_AGENT: dict[CallStatus, str] = {
    "running": "It was still running when this message was sent. Do not call it again.",
    "done": "It succeeded. Do not call it again.",
    "failed": "It ran and failed.",
    "in_doubt": "It was cut off, and may have taken effect. Find out before you call it again.",
}


def owner_of_calls(visitor: Visitor) -> str:
    """Server calls are recorded for the whole tenant, since a site may let several visitors share a conversation."""
    return visitor.key_for(f"calls:{visitor.tenant.base_url}")[:8].hex()


def effect_key(visitor: Visitor, message_id: str) -> Key:
    return Key("effect", owner_of_calls(visitor), message_id)


def status_in(record: Record) -> CallStatus:
    """A call's status according to its record. A lapsed record means that the call's worker died."""
    if record.state == "done":
        status: CallStatus = record.facts["status"]
        return status
    if record.state == "under_way":
        return "running"
    return "in_doubt" if record.facts.get("has_begun") else "canceled"


class Outcomes:
    def __init__(self, upstream: Upstream, once: Once, log: TurnLog, timeouts: Timeouts) -> None:
        self._upstream = upstream
        self._once = once
        self._log = log
        self._longest_pause = timeouts.approval + timeouts.function
        self._started = time.time()

    async def history(self, visitor: Visitor, conversation_id: str | None) -> list[Frame]:
        """A conversation's messages as AGO has them, unscreened: a file's address may hold the visitor's id."""
        request = Outgoing("GET", api_path("conversations", conversation_id or ""), hides_credentials=False)
        reply = await self._upstream.call(visitor, request)
        if not reply.ok:
            cause = f"AGO answered {request} with status {reply.status}, so a call could not be checked."
            raise Failure("upstream_error", cause=cause)
        return objects_at(reply.data, "messages")

    async def context_for(self, visitor: Visitor, conversation_id: str) -> dict[str, Any]:
        """Server context about the conversation's functions that have begun, and whose results AGO lacks."""
        calls = [
            {"function": FUNCTION_PREFIX + record.facts["function"], "state": _TOLD_THE_AGENT[status_in(record)]}
            for record in await self._once.listed("call", owner_of_calls(visitor), conversation_id)
        ]
        entry = {"name": _CONTEXT_NAME, "description": _LABEL, "data": {"calls": calls}}
        return {CONTEXT_PREFIX + _CONTEXT_NAME: entry} if calls else {}

    async def add_to(self, reply: JsonReply, visitor: Visitor) -> None:
        """Correct the server calls in a history or a message's status, before it is screened."""
        if FUNCTION_PREFIX.encode() not in reply.body or not isinstance(reply.data, dict):
            return
        messages = objects_at(reply.data, "messages") or [reply.data]
        ids = [call.id for message in messages for call in _server_calls(message)]
        records = await self._once.among("call", owner_of_calls(visitor), ids)
        for message in messages:
            calls = _server_calls(message)
            statuses = {call.id: status_in(records[call.id]) for call in calls if call.id in records}
            is_at_work = "running" in statuses.values() if statuses else self._may_be_at_work_elsewhere(message)
            if not is_at_work and await self._is_orphaned(visitor, message):
                message["status"] = CANCELED
            # With no record, nobody can say whether a call of an answer that is over was run.
            unrecorded = "in_doubt" if Update(message).status in FINAL else "running"
            for call in calls:
                if not call.is_settled or statuses.get(call.id) == "in_doubt":
                    call.frame[KNOWN_STATUS] = statuses.get(call.id, unrecorded)

    def _may_be_at_work_elsewhere(self, message: Frame) -> bool:
        """Without Redis, assume that another worker has an unknown answer that began after this worker did."""
        began = None if self._once.is_shared else began_at(message)
        return began is not None and began > max(self._started, time.time() - self._longest_pause)

    async def _is_orphaned(self, visitor: Visitor, message: Frame) -> bool:
        """Whether an answer waits for the server, and no worker has it any more."""
        ours = _server_calls(message)
        if not ours or Update(message).status != WAITING_CLIENT:
            return False
        if all(call.is_settled for call in ours) and any(
            isinstance(call, PageFunctionCall) for call in calls_of(message)
        ):
            return False
        with suppress(Unreachable):
            open_turns = await self._log.open_turns(visitor.viewer, strict=True)
            return message.get("id") not in [turn.message_id for turn in open_turns]
        return False


def _server_calls(message: Frame) -> list[ServerCall]:
    return [call for call in calls_of(message) if isinstance(call, ServerCall) and call.id]
