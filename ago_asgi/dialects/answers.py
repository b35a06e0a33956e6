"""Give AGO each of a front end's answers once. A front end cannot take an answer back, and sends it with each retry."""

from collections.abc import Collection

from ..gateway.caller import Allowed, Caller
from ..gateway.once import SentBefore
from ..protocol.replies import resume_fields
from ..state.once import Key, Kind, Record
from ..upstream.client import JsonReply
from .encoder import to_json
from .intent import Response

# After these a retry may succeed. Any other 4xx is final.
_PASSING_REFUSALS = (401, 408, 429)


class Answers:
    """One visitor's answers to calls, in the same records as the widget's."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._once = caller.once
        self._owner = caller.visitor.viewer

    async def deliver(self, call: Allowed, response: Response) -> JsonReply:
        """Send an answer to AGO. A repeat succeeds without sending, and a different decision raises `already_sent`."""
        call_id = call.ids["tool_call_id"]
        try:
            reply = await self._caller.call(call._replace(once=call_id))
        except SentBefore as repeat:
            facts = repeat.record.facts
            if repeat.record.state != "done" or facts["action"] != call.route.name:
                raise
            return JsonReply(200, b"", resume_fields(None, ready=facts.get("resumes", False)))
        await self.note_refusal("decision", call_id, response, reply.status)
        return reply

    async def dismiss(self, call_id: str) -> None:
        """Record that a form was dismissed. AGO is not told, so the form can still be filled in elsewhere."""
        await self._once.put(Key("decision", self._owner, call_id), Record("refused", facts={"dismissed": True}))

    async def given(self, call_ids: Collection[str]) -> set[str]:
        """Those of these calls that the visitor has answered or dismissed."""
        decisions = await self._once.among("decision", self._owner, call_ids)
        tickets = await self._once.among("ticket", self._owner, call_ids)
        records = [*decisions.items(), *tickets.items()]
        return {id for id, record in records if record.state == "done" or record.facts.get("dismissed")}

    async def note_refusal(self, kind: Kind, call_id: str, response: Response, status: int) -> None:
        """Remember a response that was refused for good, if `status` says so."""
        if is_final(status):
            refusal = Record("refused", facts={"response": self._digest(response)})
            await self._once.put(Key(kind, self._owner, call_id), refusal)

    async def is_hopeless(self, kind: Kind, call_id: str, response: Response) -> bool:
        """Whether this response is certain to be refused. If so it is skipped, so that a new message can be sent."""
        record = await self._once.get(Key(kind, self._owner, call_id))
        if record is None or record.state == "under_way":
            return False
        if record.state == "refused":
            return record.facts.get("response") == self._digest(response)
        if kind == "ticket":
            return record.state == "in_doubt"
        return record.facts.get("action") != action_for(response)

    def _digest(self, response: Response) -> str:
        """A keyed digest, so that a record does not give away what was typed."""
        return self._caller.visitor.key_for(f"response:{to_json(response)!a}")[:16].hex()


def is_final(status: int) -> bool:
    """Whether a refusal would be the same on another attempt."""
    return 400 <= status < 500 and status not in _PASSING_REFUSALS


def action_for(response: Response) -> str:
    """The route that takes a response."""
    return ("confirm" if response else "reject") if isinstance(response, bool) else "submit"
