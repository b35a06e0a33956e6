"""Take a visitor's answers to calls: the results of browser functions, and decisions on questions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..errors import Failure, InvalidAnswer
from ..functions.registry import Registry
from ..protocol.frames import to_line
from ..protocol.names import OWN_ID_PREFIX
from ..protocol.replies import mentions_resuming, resume_fields
from ..state import Bus, NotListening, Signal, TurnStore, Unreachable
from ..state.once import Key, Once, Record, Repeated
from ..upstream.client import JsonReply, Outgoing
from .outcomes import owner_of_calls
from .questions import worker_of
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

    async def function_of(self, visitor: Visitor, question_id: str) -> str | None:
        """The server function that an open question of this visitor's is for.

        Returns None if there is no such question, and raises `overloaded` if that cannot be known now.
        """
        facts = await self._open_question(Key("question", visitor.viewer, question_id))
        return facts["function"] if facts else None

    async def decide(
        self, visitor: Visitor, question_id: str, function: str | None, action: str, form_data: object = None
    ) -> None:
        """Take a `confirm`, a `submit` or a `reject`. Raises `InvalidAnswer`, or `Repeated` if one was taken before.

        `function` is what `function_of` said, and what `authorize` was shown.
        """
        key = Key("question", visitor.viewer, question_id)
        if function:
            decision = (
                {"action": action} if action == "reject" else await self._checked(visitor, key, action, form_data)
            )
            if decision and await self._record_decision(key, decision):
                return
        if earlier := await self.decision_on(visitor, question_id):
            raise Repeated(earlier)
        raise self._no_such_question(question_id)

    async def decision_on(self, visitor: Visitor, question_id: str) -> Record | None:
        """The record of a question, if it was the visitor who ended it."""
        record = await self._once.get(Key("question", visitor.viewer, question_id))
        return record if record and record.facts.get("action") in ("confirm", "submit", "reject") else None

    async def _open_question(self, key: Key) -> Mapping[str, Any] | None:
        worker = worker_of(key.name)
        if worker is None:
            return None
        try:
            record = await self._once.get(key, strict=worker != self._bus.worker)
        except Unreachable:
            raise _unreachable() from None
        if record and record.state != "in_doubt":
            return record.facts if record.state == "under_way" else None
        # Redis may have restarted, or the question's worker may be late in renewing it.
        return await self._ask_its_worker(Signal("question", key.owner, key.name))

    async def _checked(self, visitor: Visitor, key: Key, action: str, form_data: object) -> dict[str, Any] | None:
        """What to record of an answer, or None if no open question takes it."""
        question = await self._open_question(key)
        if question is None or question["answered_by"] != action:
            return None
        if not await self._registry.is_available(question["function"], visitor.identity):
            await self._record_decision(key, {"action": "unavailable"})
            raise Failure("forbidden")
        if form_data is None:
            return {"action": action}
        verdict = await self._ask_its_worker(Signal("answer", key.owner, key.name, {"form_data": form_data}))
        if verdict and "refused" in verdict:
            raise InvalidAnswer(verdict["refused"])
        return verdict and {"action": action, "receipt": verdict["receipt"]}

    async def _ask_its_worker(self, signal: Signal) -> dict[str, Any] | None:
        worker = worker_of(signal.subject) or ""
        try:
            reply = self._supervisor.hear(signal) if worker == self._bus.worker else await self._bus.ask(worker, signal)
        except NotListening:
            # The question was open a moment ago, so its worker may only be reconnecting.
            if signal.kind == "answer":
                raise _unreachable() from None
            return None
        except Unreachable:
            raise _unreachable() from None
        return reply if isinstance(reply, dict) else None

    async def _record_decision(self, key: Key, facts: Mapping[str, Any]) -> bool:
        """A decision counts as soon as it is recorded, even if the run that waits for it has not read it yet."""
        is_asked_elsewhere = worker_of(key.name) != self._bus.worker
        try:
            is_first = await self._once.put(key, Record("done", facts=facts), strict=is_asked_elsewhere)
        except Unreachable:
            raise _unreachable() from None
        if is_first:
            await self._supervisor.signal(Signal("question", key.owner, key.name))
        return is_first

    def _no_such_question(self, question_id: str) -> Failure:
        is_from_elsewhere = worker_of(question_id) not in (None, self._bus.worker)
        if is_from_elsewhere and not self._settings.redis_url:
            cause = "A decision came for a question that this process never asked. Several workers need redis_url."
            return Failure("not_found", cause=cause)
        return Failure("not_found")


def _unreachable() -> Failure:
    cause = "A decision could not reach the worker that waits for it. Check Redis."
    return Failure("overloaded", cause=cause, retry_after="2")
