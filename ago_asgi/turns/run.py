"""The state machine of an answer: one task that carries one segment, whether or not anybody is listening.

When AGO pauses for server functions, the run has them answered, continues, and adds the next stream to the segment.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing
from functools import cached_property

import anyio

from ..config.settings import Settings
from ..errors import Failure, log_exception, logger
from ..functions.additions import Additions
from ..functions.registry import Registry
from ..functions.runner import NoLongerWanted
from ..protocol.events import AgoCall, Failed, Paused
from ..protocol.frames import text_at
from ..protocol.statuses import DONE, ERROR, WAITING_CLIENT
from ..runtime.telemetry import Telemetry
from ..screening.call_display import CallFilter
from ..screening.credentials import Credentials
from ..screening.screen import Screen
from ..state import Signal
from ..state.log import Turn
from ..upstream.client import JsonReply, OpenStream, Upstream
from .background import Background
from .ending import STOP_SECONDS, Endings, kind_of_ending
from .options import Continuation, RunOptions
from .phases import LOG_STATES, MOVES, Outcome, Phase
from .reader import Pause, Reader, Stream
from .replay import assemble
from .reports import TurnReport
from .responder import Responder
from .writer import Writer, outgrown

MAX_SERVER_PAUSES = 25


class Run:
    """Starts at once, on AGO's `response` to a request that had these `additions`. Calls `on_end` at the end."""

    def __init__(
        self,
        options: RunOptions,
        additions: Additions,
        response: OpenStream,
        writer: Writer,
        on_end: Callable[["Run"], None],
        *,
        settings: Settings,
        upstream: Upstream,
        registry: Registry,
        screen: Screen,
        endings: Endings,
        background: Background,
        telemetry: Telemetry,
        new_responder: Callable[[RunOptions, Turn, TurnReport, Callable[[AgoCall], None]], Responder],
    ) -> None:
        self.options = options.without_body()
        self.phase = Phase.STREAMING
        # Set on entering ABORTING or ENDED.
        self.outcome: Outcome | None = None
        # When a reader last followed the run, and when it last grew. Its `RunTimer` keeps both up to date.
        self.followed_at = self.grew_at = time.monotonic()
        self.frames_seen = 0
        self._settings = settings
        self._upstream = upstream
        self._registry = registry
        self._screen = screen
        self._endings = endings
        self._background = background
        self._new_responder = new_responder
        self._continuation = Continuation(options)
        self._additions = additions
        self._credentials = Credentials()
        self._writer = writer
        self.turn, self.segment = self._writer.turn, self._writer.segment
        self.turn.label = options.label or self.turn.label
        self._report = TurnReport(telemetry, self.turn, additions, text_at(options.request.fields, "agent_id"))
        self._calls = CallFilter(screen.calls, from_start=options.message_id is None)
        self._reader = self._reader_of(response)
        if options.message_id:
            self._writer.name(options.message_id)
        self.task = asyncio.create_task(self._run(on_end), name="ago-turn")

    @property
    def awaits_answer(self) -> bool:
        return self.phase is Phase.HELD and self._responder.questions.is_asking

    @property
    def has_calls_under_way(self) -> bool:
        return self._responder.is_at_work

    async def finished(self) -> None:
        """Wait for the end, and for the functions that outlast it.

        The request that started the run must call this, or the server could exit while the run is at work.
        """
        with anyio.CancelScope(shield=True):
            await asyncio.wait([self.task])

    def hear(self, signal: Signal) -> object:
        """Act on something that the visitor did. The answer is true only if it concerned this run."""
        if signal.kind in ("question", "answer", "result"):
            return self.phase is Phase.HELD and self._responder.hear(signal)
        if signal.kind == "make_room":
            return self._make_room()
        if signal.subject != self.turn.message_id or signal.kind not in ("stop", "superseded", "followed"):
            return False
        if signal.kind == "followed":
            self.followed_at = time.monotonic()
        elif self.phase is Phase.STREAMING:
            self._move(Phase.STOPPING)
        elif self.phase in (Phase.HELD, Phase.RESUMING):
            # A newer message sends AGO no stop, and its history would show a pause that nobody will ever answer.
            self.abort(stop_ago=signal.kind == "superseded")
        return True

    def abort(self, failure: Failure | None = None, *, stop_ago: bool = True) -> None:
        """End the turn now: with an error frame, or else as canceled. Functions that have begun run on."""
        if Phase.ABORTING not in MOVES[self.phase]:
            return
        self.outcome = self._interrupted(failure, stop_ago=stop_ago)
        self._move(Phase.ABORTING)
        self._responder.withdraw()
        # Cancel the task later, since a task that is cancelled before its first step never cleans up.
        # To stop AGO we need the message's id, so wait a little if AGO has not sent it yet.
        awaits_name = stop_ago and not self.turn.message_id
        asyncio.get_running_loop().call_later(STOP_SECONDS if awaits_name else 0, self._cancel)

    def wind_down(self) -> None:
        """The server is stopping, and cannot wait for a person. The turn ends once its other calls have."""
        self._responder.withdraw()

    def cut_off(self) -> None:
        """The shutdown deadline has passed."""
        self.abort(restarting(), stop_ago=False)
        self._responder.cut_off()

    async def _run(self, on_end: Callable[["Run"], None]) -> None:
        outcome = None
        try:
            outcome = await self._carry()
        except NoLongerWanted:
            outcome = Outcome("canceled")
        except Failure as failure:
            outcome = self._interrupted(failure) if self._holds_pause else Outcome("cut", failure)
        except asyncio.CancelledError:
            if self.phase is not Phase.ABORTING or (self.task.cancelling() and self.task.uncancel()):
                raise
        except Exception as error:
            log_exception("A turn failed unexpectedly.", error)
            outcome = self._interrupted(Failure("upstream_error"))
        finally:
            outcome = self._end(self.outcome or outcome or Outcome("failed", restarting()))
            on_end(self)
        if outcome.stops_ago and self.turn.message_id:
            await self._endings.stop_ago(self.options.visitor, self.turn.message_id)
        await self._responder.finished()
        output = self.options.output.value if self.options.output else None
        await self._endings.report_reply(self.options.visitor, self._writer, output)

    async def _carry(self) -> Outcome:
        """Read streams and answer their pauses, until the answer ends or it is the browser's turn."""
        while True:
            found = await self._reader.read()
            if isinstance(found, Failed):
                if self._responder.effects(in_pause=False):
                    return Outcome("error", Failure("upstream_error"))
                self._writer.fail(found)
                return Outcome("error")
            if self.phase in (Phase.STOPPING, Phase.ABORTING):
                # AGO would otherwise show a message that paused just then as waiting for ever.
                shows_pause = self._writer.status == WAITING_CLIENT
                return Outcome("canceled", stops_ago=bool(found and found.waiting) or shows_pause)
            if found is None or found.waiting is None or self.phase is Phase.PAUSED:
                return await self._end_without_pause(found)
            browser_answers = self._continuation.caller_continues and any(call.id for call in found.browser_calls)
            if found.server_calls or not browser_answers:
                await self._answer(found)
            if browser_answers:
                return self._hand_to_browser(found, found.waiting)
            await self._resume()

    async def _end_without_pause(self, held: Pause | None) -> Outcome:
        for call in held.take_browser_calls() if held else ():
            self._writer.write(call)
        if held and held.server_calls and self._writer.status == DONE:
            if self._additions.functions:
                logger.error(
                    "AGO called a server function but did not pause for its result, so it was not run. "
                    "This tenant seems to lack pause support: confirm it with `ago-asgi check`, and ask AGO."
                )
            else:
                logger.warning("The agent called a server function, but this visitor was offered none.")
        if self.options.follows_background and self._writer.is_left_unfinished:
            async with aclosing(self._background.follow(self.options.visitor, self.turn.message_id)) as events:
                async for event in events:
                    self._reader.add(event)
        if self._writer.status == ERROR and self._responder.effects(in_pause=False):
            return Outcome("error", Failure("upstream_error"))
        return Outcome(kind_of_ending(self._writer))

    async def _answer(self, pause: Pause) -> None:
        self._move(Phase.HELD)
        self.turn.server_pauses += 1
        if self.turn.server_pauses > MAX_SERVER_PAUSES:
            cause = f"The agent paused over {MAX_SERVER_PAUSES} times in one turn. Check its prompt for a loop."
            raise Failure("upstream_error", cause=cause)
        await self._responder.answer_server_calls(pause, self._additions.functions)
        if not self._continuation.caller_continues:
            await self._responder.answer_for_the_browser(pause, self._continuation.function_names())

    def _hand_to_browser(self, pause: Pause, waiting: Paused) -> Outcome:
        self._move(Phase.PAUSED)
        calls = pause.take_browser_calls()
        for call in calls:
            self._writer.write(call)
        self._writer.write(waiting.without_text().waiting_for(list(dict.fromkeys(call.id for call in calls))))
        return Outcome("paused")

    async def _resume(self) -> None:
        before_pause = (await assemble([self.segment])).text
        self._additions = self._report.additions = await self.options.additions(self._registry)
        request = self._additions.added_to(self._continuation.request(self.turn.message_id))
        self._move(Phase.RESUMING)
        reply = await self._upstream.send_continue(self.options.visitor, request)
        if isinstance(reply, JsonReply):
            cause = f"AGO would not continue a paused turn (status {reply.status}). Check the agent's logs."
            raise Failure("upstream_error", cause=cause)
        self._pass_over_held_calls()
        self._reader = self._reader_of(reply, before_pause)
        # If the run was aborted meanwhile, the reader is what closes the response.
        if self.phase is Phase.RESUMING:
            self._move(Phase.STREAMING)

    def _reader_of(self, response: OpenStream, before_pause: str = "") -> Reader:
        # A token that was minted for an earlier request may still be quoted.
        self._credentials = response.credentials = self._credentials.including(response.credentials)
        stream = Stream(response, self._additions.context, bool(self._additions.functions), before_pause)
        return Reader(
            self._settings,
            self._screen,
            stream,
            self._writer,
            self._calls,
            on_named=self._named,
            on_paused=self._paused,
        )

    def _make_room(self) -> bool:
        """The visitor is at their cap of streams. Give up if nobody reads this one and AGO seems to hang."""
        if self.phase not in (Phase.STREAMING, Phase.STOPPING) or self.segment.readers:
            return False
        is_silent = time.monotonic() - max(self.grew_at, self.followed_at) > self._settings.timeouts.abandoned
        if self.turn.message_id and self.phase is Phase.STREAMING and not is_silent:
            return False
        self.abort(stop_ago=bool(self.turn.message_id))
        return True

    def _named(self, message_id: str) -> None:
        self._writer.name(message_id)
        if self.phase is Phase.ABORTING:
            asyncio.get_running_loop().call_soon(self._cancel)

    def _paused(self) -> None:
        if self.phase is Phase.STREAMING:
            self._move(Phase.PAUSED)

    def _show(self, call: AgoCall) -> None:
        if self.phase is Phase.ENDED:
            return
        self._writer.write(call)
        if self._writer.is_full:
            self.abort(outgrown())

    def _move(self, phase: Phase) -> None:
        if phase not in MOVES[self.phase]:
            # An abort can come between any two steps of the task, before its cancellation does.
            raise NoLongerWanted if self.phase is Phase.ABORTING else RuntimeError(f"{self.phase} to {phase}")
        self.phase = phase
        if phase in LOG_STATES:
            self._writer.enter(LOG_STATES[phase])

    @cached_property
    def _responder(self) -> Responder:
        """Made at its first use, since most answers stream from start to end without a pause."""
        return self._new_responder(self.options, self.turn, self._report, self._show)

    @property
    def _holds_pause(self) -> bool:
        return self.phase in (Phase.HELD, Phase.RESUMING)

    def _interrupted(self, failure: Failure | None, *, stop_ago: bool = False) -> Outcome:
        # Nobody else would finish a pause that we hold. And AGO may resume after a visitor's stop has found it idle.
        must_stop = (self._holds_pause and failure is not None) or self.phase is Phase.RESUMING
        return Outcome("failed" if failure else "canceled", failure, stop_ago or must_stop)

    def _cancel(self) -> None:
        if not (self.phase is Phase.ENDED or self.task.cancelling()):
            self.task.cancel()

    def _end(self, outcome: Outcome) -> Outcome:
        kind = kind_of_ending(self._writer)
        if outcome.kind == "canceled" and kind not in ("unfinished", "empty"):
            # The answer had ended, or paused, before the stop could take effect.
            outcome = outcome._replace(kind=kind)
        if outcome.failure:
            outcome = outcome._replace(failure=self._responder.explained(outcome.failure, in_pause=outcome.stops_ago))
        self.outcome = outcome
        self._move(Phase.ENDED)
        self._pass_over_held_calls()
        self._endings.end_segment(self._writer, outcome, self._report)
        return outcome

    def _pass_over_held_calls(self) -> None:
        pause, self._reader.pause = self._reader.pause, None
        self._responder.pass_over(pause.server_calls.values() if pause else ())


def restarting() -> Failure:
    return Failure("overloaded", "The server is restarting. The answer may turn up in the history.")
