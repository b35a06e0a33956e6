"""End turns after a stop or a newer message. A turn that waits for the browser has no run that could end it."""

from collections.abc import Callable

from ..config.visitors import Visitor
from ..errors import Failure
from ..protocol.events import BrowserCall, ServerCall, Update
from ..protocol.history import answered_calls, calls_of, message_in
from ..protocol.statuses import CANCELED, FINAL, WAITING_CLIENT
from ..state import Bus, Signal, TurnLog, TurnStore
from ..state.once import Attempt, Key, Once, Record
from .ending import Endings
from .outcomes import Outcomes
from .phases import Outcome
from .replay import has_all_results
from .supervisor import Supervisor
from .writer import Writer


class Pauses:
    """The turns that wait for the browser, on whichever worker."""

    def __init__(
        self,
        store: TurnStore,
        log: TurnLog,
        once: Once,
        bus: Bus,
        supervisor: Supervisor,
        endings: Endings,
        outcomes: Outcomes,
        new_writer: Callable[[Visitor, str | None, bool, Attempt | None], Writer],
    ) -> None:
        self._store = store
        self._log = log
        self._once = once
        self._bus = bus
        self._supervisor = supervisor
        self._endings = endings
        self._outcomes = outcomes
        self._new_writer = new_writer

    def is_answered(self, owner: str, message_id: str) -> bool:
        """Whether a turn is paused here, and every call of that pause has its result."""
        turn = self._store.get(owner, message_id)
        return turn is not None and has_all_results(turn)

    async def tell_continued(self, owner: str, message_id: str) -> None:
        """Tell the worker on which a turn paused that it has gone on here."""
        await self._bus.tell(Signal("continued", owner, message_id))

    async def end(self, visitor: Visitor, message_id: str) -> None:
        """Cancel a turn if it is paused, on whichever worker."""
        if not await self._cancel(visitor, message_id):
            # It may have paused a moment ago, so that only its own worker knows.
            await self._bus.tell(Signal("end_pause", visitor.viewer, message_id))

    async def went_on_elsewhere(self, visitor: Visitor, message_id: str) -> bool:
        """Whether a turn that is paused here has been continued on a worker that could not tell us.

        Without Redis only AGO's history knows. What it says of the pause's calls, or of a stop, is taken in too.
        """
        turn = self._store.get(visitor.viewer, message_id)
        if self._once.is_shared or turn is None or turn.state != "paused":
            return False
        try:
            message = message_in(await self._outcomes.history(visitor, turn.conversation_id), message_id)
        except Failure as failure:
            failure.log()
            return False
        if not message or turn.state != "paused":
            return False
        turn.browser_calls.update(dict.fromkeys(answered_calls(message) & turn.browser_calls.keys(), True))
        status = Update(message).status
        if not has_all_results(turn):
            if status == CANCELED:
                await self._cancel(visitor, message_id)
            return False
        if status in FINAL:
            self._store.forget(turn)
        calls = [call for call in calls_of(message) if isinstance(call, BrowserCall | ServerCall)]
        has_paused_again = any(not call.is_settled and call.id not in turn.browser_calls for call in calls)
        return status != WAITING_CLIENT or has_paused_again

    async def supersede(self, visitor: Visitor, conversation_id: str, sent_at: float, listed: list[str]) -> None:
        """End the turns that a newer message replaces: the `listed` ones, and any that only its own worker knows."""
        signal = Signal("newer_message", visitor.viewer, conversation_id, {"sent_at": sent_at, "listed": listed})
        self.hear(signal)
        self._supervisor.spawn(self._bus.tell(signal))
        for message_id in listed:
            # Its worker may have died.
            await self._cancel(visitor, message_id)

    def hear(self, signal: Signal) -> None:
        if signal.kind == "newer_message":
            self._supersede_here(signal.owner, signal.subject, **signal.details)
            return
        turn = self._store.get(signal.owner, signal.subject)
        if not (turn and turn.paused_for):
            return
        if signal.kind == "end_pause":
            self._supervisor.spawn(self._cancel(turn.paused_for, turn.message_id))
        elif signal.kind == "continued":
            # Our copy of the turn is out of date. If Redis failed, it would look as if the turn were still paused.
            self._store.forget(turn)

    def _supersede_here(self, owner: str, conversation_id: str, sent_at: float, listed: list[str]) -> None:
        for turn in list(self._store.turns_of(owner)):
            if turn.message_id in listed or (turn.conversation_id == conversation_id and turn.started < sent_at):
                self._supervisor.hear(Signal("superseded", owner, turn.message_id))
                if turn.paused_for:
                    self._supervisor.spawn(self._cancel(turn.paused_for, turn.message_id))

    async def _cancel(self, visitor: Visitor, message_id: str) -> bool:
        """Write a paused turn's last frame. Of all the workers that try, one does. Returns whether it was paused."""
        owner = visitor.viewer
        turn = next((turn for turn in await self._log.open_turns(owner) if turn.message_id == message_id), None)
        if turn is None or turn.state != "paused":
            return False
        is_first = await self._once.put(Key("ending", owner, message_id), Record("done"))
        local = self._store.get(owner, message_id)
        if is_first and (local is None or local.state == "paused"):
            writer = self._new_writer(visitor, message_id, False, None)
            writer.turn.conversation_id, writer.turn.started = turn.conversation_id, turn.started
            writer.name(message_id)
            self._endings.end_segment(writer, Outcome("canceled"))
            self._supervisor.spawn(self._endings.report_reply(visitor, writer))
            await self.tell_continued(owner, message_id)
        return True
