"""Take a visitor's answers to calls: the results of browser functions, and decisions on approvals."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..errors import Failure
from ..functions.registry import Registry
from ..protocol.frames import to_line
from ..protocol.names import OWN_ID_PREFIX
from ..protocol.replies import mentions_resuming, resume_fields
from ..state import Bus, Flags, NotListening, Signal, TurnLog, TurnStore, Unreachable
from ..upstream.client import JsonReply, Outgoing
from .audience import UNAVAILABLE, worker_of
from .relay import Relay
from .replay import function_asked_about, has_all_results, server_call_flag
from .supervisor import Supervisor

_CATCH_UP_WAITS = (0.02, 0.06, 0.2)
_SLOW_REDIS_WAITS = (0.3, 0.7, 1)


class Calls:
    """Gets each answer to whoever waits for it: AGO, or the run that asked, on whichever worker."""

    def __init__(
        self,
        settings: Settings,
        registry: Registry,
        store: TurnStore,
        log: TurnLog,
        flags: Flags,
        bus: Bus,
        supervisor: Supervisor,
        relay: Relay,
    ) -> None:
        self._settings = settings
        self._registry = registry
        self._store = store
        self._log = log
        self._flags = flags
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
            or await self._flags.among([server_call_flag(visitor, call_id)])
        ):
            raise Failure("not_found")

    async def function_of(self, visitor: Visitor, approval_id: str) -> str | None:
        """The server function that an open approval of this visitor's asks about, as its turn's log names it.

        Returns None if there is no such approval, and raises `overloaded` if that cannot be known now.
        """
        owner, worker = visitor.viewer, worker_of(approval_id)
        if worker is None:
            return None
        for turn in self._store.turns_of(owner):
            function = function_asked_about(turn, approval_id)
            if function:
                return function
        if worker == self._bus.worker:
            return None
        try:
            return await self._function_on_another_worker(owner, approval_id, worker)
        except Unreachable:
            raise _unreachable() from None

    async def decide(self, visitor: Visitor, approval_id: str, function: str | None, *, approved: bool) -> None:
        """Settle an approval, once. `function` is what `function_of` said, and what `authorize` was shown."""
        if function is None:
            raise self._no_such_approval(approval_id)
        if approved and not await self._registry.is_available(function, visitor.identity):
            await self._deliver(Signal("reject", visitor.viewer, approval_id, {UNAVAILABLE: True}))
            raise Failure("forbidden")
        await self._deliver(Signal("confirm" if approved else "reject", visitor.viewer, approval_id))

    async def _function_on_another_worker(self, owner: str, approval_id: str, worker: str) -> str | None:
        function = await self._search_the_log(owner, approval_id, (0, *_CATCH_UP_WAITS))
        if function:
            return function
        try:
            if not await self._bus.ask(worker, Signal("inquire", owner, approval_id)):
                return None
        except NotListening:
            return None
        # The question may be open, and Redis behind, as it is after a restart.
        function = await self._search_the_log(owner, approval_id, _SLOW_REDIS_WAITS)
        if function is None:
            raise Unreachable
        return function

    async def _search_the_log(self, owner: str, approval_id: str, waits: Iterable[float]) -> str | None:
        log = self._log
        for wait in waits:
            await asyncio.sleep(wait)
            held = [turn for turn in await log.open_turns(owner, strict=True) if turn.state == "held"]
            for summary in held:
                turn = await log.read(owner, summary.message_id, strict=True)
                function = function_asked_about(turn, approval_id) if turn else None
                if function:
                    return function
        return None

    async def _deliver(self, decision: Signal) -> None:
        """The worker that waits for a decision is the only judge of which one came first."""
        if self._supervisor.hear(decision):
            return
        bus, worker = self._bus, worker_of(decision.subject)
        try:
            is_taken = worker and worker != bus.worker and await bus.ask(worker, decision)
        except Unreachable:
            raise _unreachable() from None
        if not is_taken:
            raise Failure("not_found")

    def _no_such_approval(self, approval_id: str) -> Failure:
        is_from_elsewhere = worker_of(approval_id) not in (None, self._bus.worker)
        if is_from_elsewhere and not self._settings.redis_url:
            cause = "A decision came for an approval that this process never asked for. Several workers need redis_url."
            return Failure("not_found", cause=cause)
        return Failure("not_found")


def _unreachable() -> Failure:
    cause = "A decision could not reach the worker that waits for it. Check Redis."
    return Failure("overloaded", cause=cause, retry_after="2")
