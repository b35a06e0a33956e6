"""Start, find, stop and forget a visitor's turns, on whichever worker they run."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..errors import Failure, logger
from ..functions.additions import Additions
from ..functions.registry import Registry
from ..screening.screen import Screen
from ..state import Bus, Signal, TurnLog, TurnStore, Unreachable
from ..state.log import OpenTurn
from ..state.once import Attempt, Key, Once, Record
from ..state.slot import Slot
from ..upstream.client import JsonReply, OpenStream, Outgoing, Upstream
from .ending import EMPTY_REPLY, Endings
from .phases import Outcome
from .plan import Plan
from .relay import Relay
from .replay import FRAME_ID, Replay, has_all_results
from .run import CONTINUE_WAITS, Run
from .supervisor import Supervisor
from .writer import Writer

# A frame may reach a browser, and the browser another worker, before the frame reaches Redis.
CATCH_UP_WAITS = (0.02, 0.06, 0.2)
# What is known to exist is awaited for longer: its write may queue behind another, and each may take up to a second.
SLOW_REDIS_WAITS = (0.3, 0.7, 1)


class Turns:
    """What the gateway and the Python client can do with turns. Each turn is carried by a `Run`."""

    def __init__(
        self,
        *,
        settings: Settings,
        upstream: Upstream,
        registry: Registry,
        screen: Screen,
        store: TurnStore,
        log: TurnLog,
        once: Once,
        bus: Bus,
        supervisor: Supervisor,
        relay: Relay,
        endings: Endings,
        erase: Callable[[str], Awaitable[None]],
        new_writer: Callable[[Visitor, str | None, bool, Attempt | None], Writer],
        new_run: Callable[[Plan, Additions, OpenStream, Writer, Callable[[Run], None]], Run],
    ) -> None:
        self._settings = settings
        self._upstream = upstream
        self._registry = registry
        self._screen = screen
        self._store = store
        self._log = log
        self._once = once
        self._bus = bus
        self._supervisor = supervisor
        self._relay = relay
        self._endings = endings
        self._erase = erase
        self._new_writer = new_writer
        self._new_run = new_run

    async def start(self, plan: Plan, slot: Slot | None = None) -> Run | JsonReply:
        """Send a message or a continue. Returns AGO's reply if that is no stream. A run holds `slot` until it ends."""
        started, visitor = time.time(), plan.visitor
        replaced = await self._replaced_by(plan)
        if plan.message_id:
            await self._refuse_while_held(visitor.viewer, plan.message_id)
        additions, reply = await self._supervisor.sending(visitor.viewer, self._send(plan))
        if isinstance(reply, JsonReply):
            if reply.ok and not reply.body:
                logger.warning(EMPTY_REPLY)
            return self._screen.reply(reply, additions.context)

        def ended(run: Run) -> None:
            self._supervisor.remove(run)
            if slot:
                slot.release()

        writer = self._new_writer(visitor, plan.message_id, plan.private, plan.attempt)
        run = self._new_run(plan, additions, reply, writer, ended)
        run.turn.started = min(run.turn.started, started)
        self._supervisor.add(run)
        if slot:
            slot.hold()
        if plan.message_id:
            await self._bus.tell(Signal("continued", visitor.viewer, plan.message_id))
        for turn in replaced:
            await self._supervisor.signal(Signal("superseded", visitor.viewer, turn.message_id))
            await self._end_pause(visitor, turn.message_id)
        return run

    async def stop(self, visitor: Visitor, message_id: str, request: Outgoing) -> JsonReply:
        """Pass on a visitor's stop, and end whatever of the turn waits here or for the browser."""
        await self._supervisor.signal(Signal("stop", visitor.viewer, message_id))
        reply = await self._relay.call(visitor, request)
        if reply.ok:
            await self._end_pause(visitor, message_id)
        return reply

    async def make_room(self, owner: str) -> bool:
        """End the owner's answers that nobody reads and that AGO has left hanging. Returns whether any may have."""
        signal = Signal("make_room", owner, "")
        ended_here = self._supervisor.hear(signal)
        await self._bus.tell(signal)
        if ended_here:
            # An abort takes a few passes of the loop to free its stream.
            await asyncio.sleep(CATCH_UP_WAITS[0])
        return ended_here or self._settings.redis_url is not None

    async def forget(self, visitor: Visitor) -> None:
        """Stop a visitor's turns, and erase what every worker and Redis hold of them."""
        owner = visitor.viewer
        paused = [turn for turn in await self.open_turns(owner) if turn.state == "paused"]
        self._supervisor.stop_all(owner)
        await self._bus.tell(Signal("forget", owner, ""))
        try:
            await self._erase(owner)
        except Unreachable:
            cause = "Redis could not be reached, so only this process has forgotten the visitor. Call forget again."
            raise Failure("overloaded", cause=cause) from None
        await asyncio.gather(*(self._endings.stop_ago(visitor, turn.message_id) for turn in paused))

    async def open_turns(self, owner: str) -> list[OpenTurn]:
        """The owner's turns that are running or paused, oldest first."""
        return await self._log.open_turns(owner)

    async def open_turn(self, owner: str, message_id: str) -> OpenTurn | None:
        return next((turn for turn in await self.open_turns(owner) if turn.message_id == message_id), None)

    async def replay(self, owner: str, message_id: str, last_event_id: str | None = None) -> Replay:
        """A turn from its start, or from after the frame `last_event_id`. Raises `not_found` if any is missing."""
        waits = CATCH_UP_WAITS + SLOW_REDIS_WAITS if FRAME_ID.fullmatch(last_event_id or "") else CATCH_UP_WAITS
        for wait in waits if self._settings.redis_url else ():
            with suppress(Failure):
                return await self._replay(owner, message_id, last_event_id)
            await asyncio.sleep(wait)
        return await self._replay(owner, message_id, last_event_id)

    async def _replay(self, owner: str, message_id: str, last_event_id: str | None) -> Replay:
        turn = await self._log.read(owner, message_id)
        if turn is None:
            raise Failure("not_found")
        return Replay(turn, last_event_id, self._log, self._once)

    async def _replaced_by(self, plan: Plan) -> list[OpenTurn]:
        """The open turns in the conversation that a new message goes to."""
        conversation_id = (plan.request.fields or {}).get("conversation_id")
        if plan.message_id or not conversation_id:
            return []
        return [turn for turn in await self.open_turns(plan.visitor.viewer) if turn.conversation_id == conversation_id]

    async def _refuse_while_held(self, owner: str, message_id: str) -> None:
        # Another worker's news that it has handed the pause to the browser may be a moment behind the browser.
        for wait in (0, *CATCH_UP_WAITS):
            await asyncio.sleep(wait)
            turn = await self.open_turn(owner, message_id)
            if turn is None or turn.state != "held":
                return
        raise Failure("turn_running")

    async def _send(self, plan: Plan) -> tuple[Additions, JsonReply | OpenStream]:
        """Send the plan's request with the server's functions and context. Returns those, and AGO's reply."""
        additions = await plan.additions(self._registry)
        request = additions.added_to(plan.request)
        reply = await self._upstream.send(plan.visitor, request)
        # AGO's own client gives up on a continue that came too early, and says nothing.
        for wait in CONTINUE_WAITS if plan.message_id else ():
            turn = self._store.get(plan.visitor.viewer, plan.message_id or "")
            if not (isinstance(reply, JsonReply) and reply.status == 409 and turn and has_all_results(turn)):
                break
            await asyncio.sleep(wait)
            reply = await self._upstream.send(plan.visitor, request)
        return additions, reply

    async def _end_pause(self, visitor: Visitor, message_id: str) -> None:
        """A turn that waits for the browser has no run to hear that it is over."""
        may_be_elsewhere = self._settings.redis_url and not self._store.get(visitor.viewer, message_id)
        if not await self._cancel_if_paused(visitor, message_id) and may_be_elsewhere:
            self._supervisor.spawn(self._cancel_if_listed_late(visitor, message_id))

    async def _cancel_if_listed_late(self, visitor: Visitor, message_id: str) -> None:
        """Redis lists a turn as running, or not at all, until a moment after it has paused on another worker."""
        for wait in CATCH_UP_WAITS + SLOW_REDIS_WAITS:
            await asyncio.sleep(wait)
            if await self._cancel_if_paused(visitor, message_id):
                return

    async def _cancel_if_paused(self, visitor: Visitor, message_id: str) -> bool:
        """Returns whether the turn was paused."""
        turn = await self.open_turn(visitor.viewer, message_id)
        if turn is None or turn.state != "paused":
            return False
        await self._cancel_paused(visitor, turn)
        return True

    async def _cancel_paused(self, visitor: Visitor, turn: OpenTurn) -> None:
        """Write a paused turn's last frame. Of all the workers that try, one does."""
        if not await self._once.put(Key("ending", visitor.viewer, turn.message_id), Record("done")):
            return
        local = self._store.get(visitor.viewer, turn.message_id)
        if local and local.state != "paused":
            return
        writer = self._new_writer(visitor, turn.message_id, False, None)
        writer.turn.conversation_id, writer.turn.started = turn.conversation_id, turn.started
        writer.name(turn.message_id)
        self._endings.end_segment(writer, Outcome("canceled"))
        self._supervisor.spawn(self._endings.report_reply(visitor, writer))
        await self._bus.tell(Signal("continued", visitor.viewer, turn.message_id))
