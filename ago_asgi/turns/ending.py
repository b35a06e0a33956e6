"""What is done when a turn is over: its last frame, its line in the log, and the host's `on_reply` hooks."""

import asyncio
from contextlib import aclosing, suppress

from ..config.visitors import Visitor
from ..errors import Failure, logger
from ..functions.registry import Registry
from ..protocol.events import Failed, Update
from ..protocol.frames import error_frame, status_frame
from ..protocol.statuses import CANCELED, DONE, ERROR
from ..runtime.telemetry import Telemetry
from ..state import TurnLog
from ..upstream.client import Outgoing, Upstream, api_path
from .background import Background
from .phases import Outcome, OutcomeKind
from .replay import assemble
from .reports import TurnReport
from .writer import Writer

EMPTY_REPLY = "AGO sent an empty reply, as it does for an unknown agent. Check agent (AGO_AGENT) and agents."
# How long to wait for AGO to accept a stop, and before that for the message's id.
STOP_SECONDS = 2
_KINDS: dict[str | None, OutcomeKind] = {DONE: "done", CANCELED: "canceled", ERROR: "error"}


def kind_of_ending(writer: Writer) -> OutcomeKind:
    """How a segment ends if nothing more is written to it."""
    if writer.segment.state == "paused":
        return "paused"
    if writer.handed_over:
        return "handed_over"
    return _KINDS.get(writer.status, "unfinished" if writer.segment.frames else "empty")


class Endings:
    def __init__(
        self, upstream: Upstream, log: TurnLog, registry: Registry, telemetry: Telemetry, background: Background
    ) -> None:
        self._upstream = upstream
        self._log = log
        self._registry = registry
        self._telemetry = telemetry
        self._background = background

    def end_segment(self, writer: Writer, outcome: Outcome, report: TurnReport | None = None) -> None:
        """Tell readers whatever they do not know of the outcome, and close the segment. Only a run has a `report`."""
        turn = writer.turn
        if outcome.failure:
            outcome.failure.log()
            writer.fail(Failed(error_frame(outcome.failure)))
        elif outcome.kind == "canceled" and writer.status != CANCELED:
            writer.write(Update(status_frame(CANCELED, turn.message_id, turn.conversation_id)))
        elif outcome.kind == "empty":
            logger.warning(EMPTY_REPLY)
        elif outcome.kind == "unfinished":
            logger.warning("AGO closed a stream with no final status. The rest of the answer may be in its history.")
        writer.end()
        report = report or TurnReport(self._telemetry, turn)
        if outcome.kind == "paused":
            report.pause()
        else:
            report.end(outcome.failure.code if outcome.failure else outcome.kind)

    async def stop_ago(self, visitor: Visitor, message_id: str) -> None:
        """Tell AGO to stop a message that nobody will follow or continue. A failure to do so changes nothing here."""
        with suppress(Failure, TimeoutError):
            async with asyncio.timeout(STOP_SECONDS):
                await self._upstream.call(visitor, Outgoing("POST", api_path("messages", message_id, "stop")))

    async def report_reply(self, visitor: Visitor, writer: Writer, output: object = None) -> None:
        """Wait until other workers know how the segment ended. If the turn is over, call the `on_reply` hooks."""
        turn, segment = writer.turn, writer.segment
        await self._log.published()
        if not (self._registry.on_reply and segment.state == "over" and turn.message_id):
            return
        whole = await self._log.complete(turn) if segment.continues else turn
        assembly = await assemble(whole.segments)
        if writer.is_left_unfinished:
            with suppress(Failure):
                async with aclosing(self._background.follow(visitor, turn.message_id)) as events:
                    async for event in events:
                        assembly.feed(event)
        if not turn.erased:
            await self._registry.report(visitor.identity, assembly.reply(output))
