"""Take a visitor's answers to calls: the results of browser functions, and decisions on approvals."""

from dataclasses import replace

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..errors import Failure
from ..functions.registry import Registry
from ..protocol.frames import to_line
from ..protocol.names import OWN_ID_PREFIX
from ..protocol.replies import mentions_resuming, resume_fields
from ..state import Bus, NotListening, Signal, TurnStore, Unreachable
from ..state.once import Key, Once, Record, Repeated
from ..upstream.client import JsonReply, Outgoing
from .approvals import worker_of
from .outcomes import owner_of_calls
from .relay import Relay
from .replay import has_all_results
from .supervisor import Supervisor


class Calls:
    """Gets each answer to whoever waits for it: AGO, or the run that asked, on whichever worker."""

    def __init__(
        self,
        settings: Settings,
        registry: Registry,
        store: TurnStore,
        once: Once,
        bus: Bus,
        supervisor: Supervisor,
        relay: Relay,
    ) -> None:
        self._settings = settings
        self._registry = registry
        self._store = store
        self._once = once
        self._bus = bus
        self._supervisor = supervisor
        self._relay = relay

    async def submit(self, visitor: Visitor, call_id: str, request: Outgoing) -> JsonReply:
        """Pass on a browser's result, and tell whichever run waits for it."""
        await self.refuse_server_call(visitor, call_id)
        reply = await self._relay.call(visitor, request)
        if not reply.ok:
            return reply
        owner = visitor.viewer
        await self._supervisor.signal(Signal("result", owner, call_id))
        turn = next((turn for turn in self._store.turns_of(owner) if call_id in turn.browser_calls), None)
        if turn and has_all_results(turn) and isinstance(reply.data, dict) and not mentions_resuming(reply.data):
            # AGO leaves `resume` out when a result lands before it has saved the pause, and its client then hangs.
            data = {**reply.data, **resume_fields(turn.message_id, ready=True)}
            return replace(reply, body=to_line(data).encode(), data=data)
        return reply

    async def refuse_server_call(self, visitor: Visitor, call_id: str) -> None:
        """Raise `not_found` for the id of a server call, which no browser may answer."""
        if (
            call_id.startswith(OWN_ID_PREFIX)
            or any(call_id in turn.server_call_ids for turn in self._store.turns_of(visitor.viewer))
            or await self._once.get(Key("call", owner_of_calls(visitor), call_id))
        ):
            raise Failure("not_found")

    async def function_of(self, visitor: Visitor, approval_id: str) -> str | None:
        """The server function that an open approval of this visitor's asks about.

        Returns None if there is no such approval, and raises `overloaded` if that cannot be known now.
        """
        owner, worker = visitor.viewer, worker_of(approval_id)
        if worker is None:
            return None
        try:
            record = await self._once.get(Key("question", owner, approval_id), strict=worker != self._bus.worker)
            if record and record.state != "in_doubt":
                return record.facts["function"] if record.state == "under_way" else None
            if worker == self._bus.worker:
                return None
            # Redis may have restarted, or the question's worker may be late in renewing it.
            return await self._bus.ask(worker, Signal("question", owner, approval_id)) or None
        except NotListening:
            return None
        except Unreachable:
            raise _unreachable() from None

    async def decide(self, visitor: Visitor, approval_id: str, function: str | None, action: str) -> None:
        """Take a `confirm` or a `reject`, or raise `Repeated` if the visitor has decided before.

        `function` is what `function_of` said, and what `authorize` was shown.
        """
        key = Key("question", visitor.viewer, approval_id)
        if function:
            if action == "confirm" and not await self._registry.is_available(function, visitor.identity):
                await self._record_decision(key, "unavailable")
                raise Failure("forbidden")
            if await self._record_decision(key, action):
                return
        if earlier := await self.decision_on(visitor, approval_id):
            raise Repeated(earlier)
        raise self._no_such_approval(approval_id)

    async def decision_on(self, visitor: Visitor, approval_id: str) -> Record | None:
        """The record of an approval, if it was the visitor who ended it."""
        record = await self._once.get(Key("question", visitor.viewer, approval_id))
        return record if record and record.facts.get("action") in ("confirm", "reject") else None

    async def _record_decision(self, key: Key, action: str) -> bool:
        """A decision is taken once it is recorded, however long the run that waits for it takes to look."""
        decision, is_asked_elsewhere = Record("done", facts={"action": action}), worker_of(key.name) != self._bus.worker
        try:
            is_first = await self._once.put(key, decision, strict=is_asked_elsewhere)
        except Unreachable:
            raise _unreachable() from None
        if is_first:
            await self._supervisor.signal(Signal("question", key.owner, key.name))
        return is_first

    def _no_such_approval(self, approval_id: str) -> Failure:
        is_from_elsewhere = worker_of(approval_id) not in (None, self._bus.worker)
        if is_from_elsewhere and not self._settings.redis_url:
            cause = "A decision came for an approval that this process never asked for. Several workers need redis_url."
            return Failure("not_found", cause=cause)
        return Failure("not_found")


def _unreachable() -> Failure:
    cause = "A decision could not reach the worker that waits for it. Check Redis."
    return Failure("overloaded", cause=cause, retry_after="2")
