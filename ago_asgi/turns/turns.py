"""Start, find and stop a visitor's turns, on whichever worker they run."""

import time
from collections.abc import Callable
from functools import partial

from ..config.visitors import Visitor
from ..errors import Failure, logger
from ..functions.additions import Additions
from ..functions.registry import Registry
from ..screening.screen import Screen
from ..state import Signal, TurnLog
from ..state.log import OpenTurn
from ..state.once import Attempt, Once
from ..state.slot import Slot
from ..upstream.client import JsonReply, OpenStream, Outgoing, Upstream
from .ending import EMPTY_REPLY
from .options import RunOptions
from .outcomes import Outcomes, effect_key
from .pauses import Pauses
from .relay import Relay
from .replay import FRAME_ID, Replay
from .run import Run
from .supervisor import Supervisor
from .writer import Writer


class Turns:
    """What the gateway and the Python client can do with turns. Each turn is carried by a `Run`."""

    def __init__(
        self,
        *,
        upstream: Upstream,
        registry: Registry,
        screen: Screen,
        log: TurnLog,
        once: Once,
        supervisor: Supervisor,
        relay: Relay,
        pauses: Pauses,
        outcomes: Outcomes,
        new_writer: Callable[[Visitor, str | None, bool, Attempt | None], Writer],
        new_run: Callable[[RunOptions, Additions, OpenStream, Writer, Callable[[Run], None]], Run],
    ) -> None:
        self._upstream = upstream
        self._registry = registry
        self._screen = screen
        self._log = log
        self._once = once
        self._supervisor = supervisor
        self._relay = relay
        self._pauses = pauses
        self._outcomes = outcomes
        self._new_writer = new_writer
        self._new_run = new_run

    async def start(self, options: RunOptions, slot: Slot | None = None) -> Run | JsonReply:
        """Send a message or a continue. Returns AGO's reply if that is no stream. A run holds `slot` until it ends."""
        started, visitor = time.time(), options.visitor
        conversation_id = await self._conversation_of(options)
        replaced = [] if options.message_id else await self._open_in(visitor, conversation_id)
        if options.message_id:
            options.earlier_effect = await self._once.get(effect_key(visitor, options.message_id))
        additions, reply = await self._supervisor.sending(visitor.viewer, self._send(options, conversation_id))
        if isinstance(reply, JsonReply):
            if reply.ok and not reply.body:
                logger.warning(EMPTY_REPLY)
            return self._screen.reply(reply, additions.context)

        def ended(run: Run) -> None:
            self._supervisor.remove(run)
            if slot:
                slot.release()

        writer = self._new_writer(visitor, options.message_id, options.private, options.attempt)
        run = self._new_run(options, additions, reply, writer, ended)
        run.turn.started = min(run.turn.started, started)
        self._supervisor.add(run)
        if slot:
            slot.hold()
        if options.message_id:
            await self._pauses.tell_continued(visitor.viewer, options.message_id)
        elif conversation_id:
            await self._pauses.supersede(visitor, conversation_id, started, [turn.message_id for turn in replaced])
        return run

    async def stop(self, visitor: Visitor, message_id: str, request: Outgoing) -> JsonReply:
        """Pass on a visitor's stop, and end whatever of the turn waits here or for the browser."""
        await self._supervisor.signal(Signal("stop", visitor.viewer, message_id))
        went_on = await self._pauses.went_on_elsewhere(visitor, message_id)
        reply = await self._relay.call(visitor, request)
        if reply.ok and not went_on:
            await self._pauses.end(visitor, message_id)
        return reply

    async def make_room(self, owner: str) -> bool:
        """End the owner's answers that nobody reads and that AGO has left hanging. Returns whether any ended here."""
        return await self._supervisor.make_room(owner)

    async def open_turns(self, owner: str) -> list[OpenTurn]:
        """The owner's turns that are running or paused, oldest first."""
        return await self._log.open_turns(owner)

    async def replay(self, visitor: Visitor, message_id: str, last_event_id: str | None = None) -> Replay:
        """A turn from its start, or from after the frame `last_event_id`. Raises `not_found` if any is missing."""
        seen = FRAME_ID.fullmatch(last_event_id or "")
        turn = await self._log.find(visitor.viewer, message_id, seen[1] if seen else None)
        if turn is None or await self._pauses.went_on_elsewhere(visitor, message_id):
            raise Failure("not_found")
        return Replay(turn, last_event_id, self._log, self._once)

    async def _conversation_of(self, options: RunOptions) -> str | None:
        """Where a message or a continue goes, if that is known. Refuses to continue what the server holds."""
        if options.message_id is None:
            return (options.request.fields or {}).get("conversation_id")
        for turn in await self.open_turns(options.visitor.viewer):
            if turn.message_id == options.message_id:
                if turn.state == "held":
                    raise Failure("turn_running")
                return turn.conversation_id
        return None

    async def _open_in(self, visitor: Visitor, conversation_id: str | None) -> list[OpenTurn]:
        """The turns that a new message in this conversation replaces."""
        turns = await self.open_turns(visitor.viewer) if conversation_id else []
        return [
            turn
            for turn in turns
            if turn.conversation_id == conversation_id
            and not await self._pauses.went_on_elsewhere(visitor, turn.message_id)
        ]

    async def _send(self, options: RunOptions, conversation_id: str | None) -> tuple[Additions, JsonReply | OpenStream]:
        """Send the request with the server's functions and context. Returns those, and AGO's reply."""
        additions = await options.additions(self._registry)
        if conversation_id:
            # Read this last, since a function may begin while the host's context providers run.
            calls = await self._outcomes.context_for(options.visitor, conversation_id)
            options.context = {**options.context, **calls}
            additions.context.update(calls)
        request = additions.added_to(options.request)
        if options.message_id is None:
            return additions, await self._upstream.send(options.visitor, request)
        # We try again for the browser, since AGO's own client gives up on a continue that came too early.
        is_answered = partial(self._pauses.is_answered, options.visitor.viewer, options.message_id)
        return additions, await self._upstream.send_continue(options.visitor, request, is_answered)
