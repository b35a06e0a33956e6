"""The task that carries one segment of a turn, whether or not anybody is listening.

When AGO pauses for server functions, the run answers them, continues, and adds the next stream to the same segment.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import anyio
import httpx

from ..backends import Backends, Signal
from ..backends.log import Segment, State, Turn
from ..errors import Failure, log_exception, logger
from ..functions.hooks import Offer
from ..limits import ceiling
from ..protocol.frames import Frame, error_frame, to_line
from ..upstream.client import JsonReply, Outgoing
from ..upstream.paths import api_path
from .intake import UNFINISHED, Intake, outgrown
from .pause import Pause, Superseded
from .plan import Plan, Shared
from .replay import assemble
from .screen import is_browser_call

EMPTY_REPLY = "AGO sent an empty reply, as it does for an unknown agent. Check agent (AGO_AGENT) and agents."
MAX_SERVER_PAUSES = 25
# AGO answers 409 to a continue that comes before it has saved the pause. Nothing was done, so trying again is safe.
CONTINUE_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
_STOP_SECONDS = 2


class Run:
    def __init__(self, shared: Shared, backends: Backends, plan: Plan, offer: Offer) -> None:
        self.shared = shared
        self.backends = backends
        self.plan = plan
        self.functions = offer.functions
        self.timeouts = shared.settings.timeouts
        self.segment = Segment(continues=plan.message_id is not None)
        self.status: str | None = None
        self.handed_over = False
        self.stopped = False
        # What ended the segment early, if it was not AGO's own doing.
        self.failure: Failure | None = None
        # The failure was in reading AGO's stream, so AGO may have finished the answer without us.
        self.cut = False
        self.followed_at = time.monotonic()
        owner = plan.visitor.viewer
        self.turn = shared.store.get(owner, plan.message_id or "") or Turn(owner)
        self.turn.label = plan.label or self.turn.label
        self.room = ceiling(shared.settings.limits.turn_bytes) - sum(earlier.size for earlier in self.turn.segments)
        self.turn.segments.append(self.segment)
        self._intake = Intake(self)
        self._interrupted = False
        self._ago_must_stop = False
        self._task: asyncio.Task[None]
        if plan.message_id:
            self.file_under(plan.message_id)

    def start(self, response: httpx.Response | None, on_end: Callable[[], None]) -> asyncio.Task[None]:
        """Without a response, the run only records that a paused turn was stopped."""
        self.stopped = response is None
        self._task = asyncio.create_task(self._run(response, on_end), name="ago-turn")
        return self._task

    async def finished(self) -> None:
        """Wait for the end. The request that started a run must, or the server would exit under it."""
        with anyio.CancelScope(shield=True):
            await asyncio.wait([self._task])

    @property
    def awaits_approval(self) -> bool:
        return self._intake.pause is not None and self._intake.pause.awaits_approval

    def hear(self, signal: Signal) -> bool:
        if signal.kind not in ("stop", "followed"):
            return self._intake.pause is not None and self._intake.pause.hear(signal)
        if signal.subject != self.turn.message_id:
            return False
        if signal.kind == "followed":
            self.followed_at = time.monotonic()
        elif self.segment.state == "held":
            self.abort(stop_ago=False)
        else:
            # While AGO streams, it ends the answer itself.
            self.stopped = True
        return True

    def abort(self, failure: Failure | None = None, *, stop_ago: bool = True) -> None:
        """End the turn now: with an error frame, or else as canceled."""
        if self.segment.ended or self._interrupted:
            return
        self.failure, self.stopped, self._interrupted = failure, True, True
        self._ago_must_stop |= stop_ago
        if self._intake.pause:
            self._intake.pause.withdraw_approvals()
        # Not at once: a task that is cancelled before its first step would never clean up.
        # And AGO can be told to stop only a message that it has named.
        unnamed = stop_ago and not self.turn.message_id
        asyncio.get_running_loop().call_later(_STOP_SECONDS if unnamed else 0, self._cancel)

    def file_under(self, message_id: str) -> None:
        self.turn.message_id = message_id
        if not self.plan.private:
            self.shared.store.keep(self.turn)
        self._publish()
        if self._interrupted:
            asyncio.get_running_loop().call_soon(self._cancel)

    def show(self, frame: Frame, event: str | None = None) -> None:
        if is_browser_call(frame) and frame.get("id"):
            self.turn.browser_calls.setdefault(str(frame["id"]), False)
        self.segment.append(to_line(frame), event)
        if self.segment.size > self.room:
            self.abort(outgrown())

    def enter(self, state: State) -> None:
        self.segment.state = state
        self._publish()

    def fail(self, frame: Frame) -> None:
        self.status = "ERROR"
        self.segment.state = "running"
        self.segment.failed = True
        self.segment.append(to_line(frame), "error")

    async def _run(self, response: httpx.Response | None, on_end: Callable[[], None]) -> None:
        try:
            while response is not None:
                await self._intake.read(response)
                response = await self._answer(self._intake.pause) if self._intake.pause else None
        except Superseded:
            self.stopped = True
        except Failure as failure:
            self.failure, self.cut = failure, self.segment.state != "held"
        except asyncio.CancelledError:
            if not self._interrupted or self._task.uncancel():
                self.failure = restarting()
                raise
        except Exception as error:
            log_exception("A turn failed unexpectedly.", error)
            self.failure = Failure("upstream_error")
        finally:
            self._end()
            on_end()
        await self._follow_up()

    async def _answer(self, pause: Pause) -> httpx.Response | None:
        """Return the stream that follows the pause, unless the segment ends here."""
        if self.stopped:
            # AGO would otherwise show the message as waiting for ever.
            self._ago_must_stop |= pause.waiting is not None
            return None
        if pause.waiting is None:
            pause.release_browser_frames()
            if pause.server_calls and self.status == "DONE":
                logger.error(
                    "AGO called a server function but did not pause for its result, so it was not run. "
                    "This tenant seems to lack pause support: confirm it with `ago-asgi check`, and ask AGO."
                )
            return None
        browser_answers = self.plan.caller_continues and any(frame.get("id") for frame in pause.browser_frames)
        if pause.server_calls or not browser_answers:
            await self._answer_here(pause)
        if not browser_answers:
            return await self._continue()
        self.status = "WAITING_CLIENT"
        kept = {key: value for key, value in pause.waiting.items() if key not in ("content", "full_content")}
        self.show({**kept, "waiting_tool_call_ids": pause.release_browser_frames()})
        self.enter("paused")
        return None

    async def _answer_here(self, pause: Pause) -> None:
        self.status = "IN_PROGRESS"
        self.enter("held")
        self.turn.server_pauses += 1
        if self.turn.server_pauses > MAX_SERVER_PAUSES:
            cause = f"The agent paused over {MAX_SERVER_PAUSES} times in one turn. Check its prompt for a loop."
            raise Failure("upstream_error", cause=cause)
        await pause.answer_server_calls()
        if not self.plan.caller_continues:
            await pause.answer_for_the_browser()

    async def _continue(self) -> httpx.Response:
        plan = self.plan
        self._intake = Intake(self, assemble([self.segment]).text)
        fields = plan.request.fields or {}
        fields = {key: fields[key] for key in ("client_functions", "client_context") if key in fields}
        path = api_path("messages", self.turn.message_id, "continue")
        offer = await self.shared.hooks.offer(plan.visitor.identity, plan.extra_functions)
        request = offer.added_to(replace(plan.request, path=path, fields=fields, uploads=None, query=""))
        self.functions = offer.functions
        # From here, AGO may resume after a visitor's stop has found nothing to stop.
        self._ago_must_stop = True
        for wait in (0, *CONTINUE_WAITS):
            await asyncio.sleep(wait)
            reply = await self.shared.upstream.send(plan.visitor, request)
            if not isinstance(reply, JsonReply):
                self._ago_must_stop = self._interrupted
                self.enter("running")
                return reply
            if (status := reply.status) != 409:
                break
        cause = f"AGO would not continue a paused turn (status {status}). Check the agent's logs."
        raise Failure("upstream_error", cause=cause)

    def _cancel(self) -> None:
        if not (self.segment.ended or self._task.cancelling()):
            self._task.cancel()

    def _publish(self) -> None:
        if self.turn.message_id and not self.plan.private:
            self.backends.log.publish(self.turn, self.segment)

    def _end(self) -> None:
        segment, turn = self.segment, self.turn
        if self.failure:
            self.failure.log()
            # Nobody else would ever finish a pause that the server was answering.
            self._ago_must_stop |= segment.state == "held"
            self.fail(error_frame(self.failure))
        elif self.stopped and self.status in (*UNFINISHED, "WAITING_CLIENT") and segment.state != "paused":
            self.status = "CANCELED"
            thread = {"thread": {"id": turn.conversation_id}} if turn.conversation_id else {}
            segment.append(to_line({"message_id": turn.message_id, **thread, "status": self.status}))
        elif not segment.frames:
            logger.warning(EMPTY_REPLY)
        elif self.status in UNFINISHED and not self.handed_over:
            logger.warning("AGO closed a stream with no final status. The rest of the answer may be in its history.")
        self._intake.pause = None
        self.shared.server_call_ids -= turn.server_call_ids
        segment.end()
        self._publish()
        self.shared.store.finish(turn)
        if segment.state == "over":
            self.shared.telemetry.turn_ended(turn, self._outcome())

    def _outcome(self) -> str:
        if self.failure:
            return self.failure.code
        if self.handed_over:
            return "handed_over"
        otherwise = "unfinished" if self.segment.frames else "empty"
        return {"DONE": "done", "CANCELED": "canceled", "ERROR": "error"}.get(self.status or "", otherwise)

    async def _follow_up(self) -> None:
        shared, plan, turn = self.shared, self.plan, self.turn
        if self._ago_must_stop and turn.message_id:
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(_STOP_SECONDS):
                    stop = Outgoing("POST", api_path("messages", turn.message_id, "stop"))
                    await shared.upstream.call(plan.visitor, stop)
        await self.backends.log.published()
        if shared.hooks.on_reply and self.segment.state == "over" and turn.message_id:
            whole = await self.backends.log.complete(turn) if self.segment.continues else turn
            assembly = assemble(whole.segments)
            await shared.hooks.report(plan.visitor.identity, assembly.reply(plan.output.value if plan.output else None))


def restarting() -> Failure:
    return Failure("overloaded", "The server is restarting. The answer may turn up in the history.")
