"""Start, find, stop and settle turns, on whichever worker they run. Every kind of client comes through here."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import replace

import httpx

from ..backends import Backends, Signal
from ..backends.log import OpenTurn, Turn
from ..budgets import Slot
from ..errors import Failure, logger
from ..functions.hooks import Hooks, Offer
from ..loops import PerLoop
from ..protocol.frames import to_line
from ..protocol.names import OWN_ID_PREFIX
from ..settings import Settings
from ..telemetry import Telemetry
from ..upstream.client import JsonReply, Outgoing, Upstream
from ..visitors import Visitor
from .plan import Plan, Shared
from .replay import Replay, calls_in, settled_mark
from .run import CONTINUE_WAITS, EMPTY_REPLY, Run
from .screen import Screen
from .watch import Watch

_APPROVAL_ID = re.compile(rf"{OWN_ID_PREFIX}([0-9a-f]{{12}})-[0-9a-f]{{24}}")
# A segment's first frame may reach a browser, and the browser another worker, before the frame reaches Redis.
_REPLAY_WAITS = (0.02, 0.06, 0.2)


class Turns:
    def __init__(self, settings: Settings, hooks: Hooks) -> None:
        settings.require_complete()
        self.settings = settings
        # From the secret as well as the tenant, so that two sites on one Redis stay apart too.
        site = settings.key_for(f"redis:{settings.base_url}")[:8].hex()
        self.backends = Backends(settings.limits, settings.timeouts, settings.redis_url, site)
        self.backends.listen(self._hear)
        self.shared = Shared(
            settings,
            Upstream(settings),
            hooks,
            Screen(settings.display, hooks.functions, settings.key_for("call ids")),
            self.backends.store,
            Telemetry(),
        )
        self._store = self.shared.store
        self._runs: dict[str, list[Run]] = {}
        self._watch = PerLoop(lambda: Watch(settings.timeouts))

    async def start(self, plan: Plan, slot: Slot | None = None) -> Run | JsonReply:
        """Send a message or a continue. A run holds `slot` until its segment ends."""
        started = time.time()
        visitor = plan.visitor
        conversation_id = (plan.request.fields or {}).get("conversation_id")
        earlier = await self.open_turns(visitor.viewer) if conversation_id and not plan.message_id else []
        if plan.message_id:
            await self._refuse_while_held(visitor.viewer, plan.message_id)
        async with (await self._watch.get()).until_shutdown():
            offer = await self.shared.hooks.offer(visitor.identity, plan.extra_functions)
            reply = await self._send(plan, offer.added_to(plan.request))
        if isinstance(reply, JsonReply):
            if reply.ok and not reply.body:
                logger.warning(EMPTY_REPLY)
            return self.shared.screen.answer(reply)
        # The upload has been sent, and a long turn should not hold on to it.
        run = await self._run(replace(plan, request=replace(plan.request, uploads=None)), offer, reply, slot)
        run.turn.started = min(run.turn.started, started)
        if plan.message_id:
            await self.backends.bus.tell(Signal("continued", visitor.viewer, plan.message_id))
        for turn in earlier:
            if turn.conversation_id == conversation_id:
                await self._signal(Signal("superseded", visitor.viewer, turn.message_id))
                await self._close_if_paused(visitor, turn)
        return run

    async def call(self, visitor: Visitor, request: Outgoing) -> JsonReply:
        async with (await self._watch.get()).until_shutdown():
            return self.shared.screen.answer(await self.shared.upstream.call(visitor, request))

    async def relay(self, visitor: Visitor, request: Outgoing) -> JsonReply | httpx.Response:
        """Like `call`, but AGO may answer with an event stream that is no turn, which the caller must close."""
        async with (await self._watch.get()).until_shutdown():
            reply = await self.shared.upstream.send(visitor, request)
        return self.shared.screen.answer(reply) if isinstance(reply, JsonReply) else reply

    async def stop(self, visitor: Visitor, message_id: str, request: Outgoing) -> JsonReply:
        turn = await self._open_turn(visitor.viewer, message_id)
        await self._signal(Signal("stop", visitor.viewer, message_id))
        answer = await self.call(visitor, request)
        if turn and answer.ok:
            await self._close_if_paused(visitor, turn)
        return answer

    async def submit(self, visitor: Visitor, call_id: str, request: Outgoing) -> JsonReply:
        """Pass on a browser's result, and remember that the call has one."""
        await self.refuse_server_call(visitor, call_id)
        answer = await self.call(visitor, request)
        if not answer.ok:
            return answer
        await self.backends.flags.add([settled_mark(visitor.viewer, call_id)], self.settings.timeouts.replay)
        await self._signal(Signal("result", visitor.viewer, call_id))
        turn = self._turn_of_call(visitor.viewer, call_id)
        if turn and _is_ready(turn) and isinstance(answer.data, dict) and not answer.data.get("resume"):
            # AGO leaves `resume` out when a result lands before it has saved the pause, and its client then hangs.
            data = {**answer.data, "resume": {"message_id": turn.message_id, "ready": True}}
            return replace(answer, body=to_line(data).encode(), data=data)
        return answer

    async def refuse_server_call(self, visitor: Visitor, call_id: str) -> None:
        if (
            call_id.startswith(OWN_ID_PREFIX)
            or call_id in self.shared.server_call_ids
            or any(call_id in turn.server_call_ids for turn in self._store.turns_of(visitor.viewer))
            or await self.backends.flags.among([f"server-call:{call_id}"])
        ):
            raise Failure("not_found")

    async def decide(self, visitor: Visitor, approval_id: str, *, approved: bool) -> None:
        """Settle an approval, once. The worker that waits for it is the only judge of which decision came first."""
        signal = Signal("confirm" if approved else "reject", visitor.viewer, approval_id)
        if self._hear(signal):
            return
        found = _APPROVAL_ID.fullmatch(approval_id)
        if not found or found[1] == self.backends.bus.worker:
            raise Failure("not_found")
        outcome = await self.backends.bus.ask(found[1], signal)
        if outcome == "absent" and any(turn.state == "held" for turn in await self.open_turns(visitor.viewer)):
            outcome = "unreachable"
        if outcome == "unreachable":
            cause = "A decision could not reach the worker that waits for it. Check Redis."
            raise Failure("overloaded", cause=cause, retry_after="2")
        if outcome != "accepted":
            hint = "A decision came for an approval that this process never asked for. Several workers need redis_url."
            raise Failure("not_found", cause=None if self.settings.redis_url else hint)

    async def open_turns(self, owner: str) -> list[OpenTurn]:
        """The owner's turns that are running or paused, oldest first."""
        return await self.backends.log.open_turns(owner)

    async def replay(self, owner: str, message_id: str, last_event_id: str | None = None) -> Replay:
        for wait in _REPLAY_WAITS if self.settings.redis_url else ():
            with suppress(Failure):
                return await self._replay(owner, message_id, last_event_id)
            await asyncio.sleep(wait)
        return await self._replay(owner, message_id, last_event_id)

    async def aclose(self) -> None:
        await self._watch.aclose()
        await self.backends.aclose()
        await self.shared.upstream.aclose()

    async def _replay(self, owner: str, message_id: str, last_event_id: str | None) -> Replay:
        turn = await self.backends.log.read(owner, message_id)
        if turn is None:
            raise Failure("not_found")
        return Replay(turn, self.backends, last_event_id)

    async def _send(self, plan: Plan, request: Outgoing) -> JsonReply | httpx.Response:
        reply = await self.shared.upstream.send(plan.visitor, request)
        # AGO's own client gives up on a continue that came too early, and says nothing.
        for wait in CONTINUE_WAITS if plan.message_id else ():
            turn = self._store.get(plan.visitor.viewer, plan.message_id or "")
            if not (isinstance(reply, JsonReply) and reply.status == 409 and turn and _is_ready(turn)):
                break
            await asyncio.sleep(wait)
            reply = await self.shared.upstream.send(plan.visitor, request)
        return reply

    async def _run(self, plan: Plan, offer: Offer, response: httpx.Response | None, slot: Slot | None) -> Run:
        owner, watch = plan.visitor.viewer, await self._watch.get()
        run = Run(self.shared, self.backends, plan, offer)
        self._runs.setdefault(owner, []).append(run)

        def ended() -> None:
            self._runs[owner].remove(run)
            if not self._runs[owner]:
                del self._runs[owner]
            if slot:
                slot.release()

        if slot:
            slot.hold()
        watch.add(run.start(response, ended), run)
        return run

    async def _open_turn(self, owner: str, message_id: str) -> OpenTurn | None:
        return next((turn for turn in await self.open_turns(owner) if turn.message_id == message_id), None)

    async def _refuse_while_held(self, owner: str, message_id: str) -> None:
        # Another worker's news that it has handed the pause to the browser may be a moment behind the browser.
        for wait in (0, 0.05, 0.2):
            await asyncio.sleep(wait)
            turn = await self._open_turn(owner, message_id)
            if turn is None or turn.state != "held":
                return
        raise Failure("turn_running")

    async def _close_if_paused(self, visitor: Visitor, turn: OpenTurn) -> None:
        """No run is left to say that a turn which waited for the browser is over, so start one that says it."""
        mark = f"closed:{visitor.viewer}:{turn.message_id}"
        if turn.state != "paused" or await self.backends.flags.claim(mark, self.settings.timeouts.replay) == "taken":
            return
        local = self._store.get(visitor.viewer, turn.message_id)
        if local is None or local.state == "paused":
            run = await self._run(Plan(visitor, Outgoing("POST", ""), turn.message_id), Offer(), None, None)
            run.turn.conversation_id, run.turn.started = turn.conversation_id, turn.started
            await self.backends.bus.tell(Signal("continued", visitor.viewer, turn.message_id))

    def _turn_of_call(self, owner: str, call_id: str) -> Turn | None:
        return next((turn for turn in self._store.turns_of(owner) if call_id in turn.browser_calls), None)

    async def _signal(self, signal: Signal) -> None:
        if not self._hear(signal):
            await self.backends.bus.tell(signal)

    def _hear(self, signal: Signal) -> bool:
        if signal.kind == "continued":
            # What is here is no longer the whole turn, and would pass for an open pause if Redis failed.
            if (turn := self._store.get(signal.owner, signal.subject)) and turn.state == "paused":
                self._store.forget(turn)
            return False
        if signal.kind == "result" and (turn := self._turn_of_call(signal.owner, signal.subject)):
            turn.browser_calls[signal.subject] = True
        runs = self._runs.get(signal.owner, ())
        if signal.kind == "superseded":
            for run in runs:
                # AGO has had no stop, and its history would show a pause that nobody will ever answer.
                if run.turn.message_id == signal.subject and run.segment.state == "held":
                    run.abort(stop_ago=True)
            signal = signal._replace(kind="stop")
        heard = [run.hear(signal) for run in runs]
        return any(heard)


def _is_ready(turn: Turn) -> bool:
    return turn.state == "paused" and all(turn.browser_calls.get(id) for id in calls_in(turn.segments[-1]))
