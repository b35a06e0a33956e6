"""The task that reads one segment of a turn from AGO, whether or not anybody is listening.

`DONE` ends the answer's text, not the stream: follow-ups and the title can still arrive,
so a segment is over only when AGO closes it.
"""

import asyncio
from contextlib import aclosing

import anyio
import httpx

from ..errors import Failure, logger
from ..limits import ceiling
from ..settings import Settings
from ..upstream.frames import Frame, error_frame, read_frames, to_line
from ..visitors import Visitor
from .log import Segment, Turn
from .store import MemoryStore

EMPTY_REPLY = "AGO sent an empty reply, as it does for an unknown agent. Check agent (AGO_AGENT) and agents."
_UNFINISHED = (None, "TODO", "IN_PROGRESS")
# The event loop holds tasks weakly, and a server may cancel the request that awaits one.
_tasks: set[asyncio.Task[None]] = set()


class Run:
    def __init__(
        self, settings: Settings, store: MemoryStore, visitor: Visitor, response: httpx.Response, message_id: str | None
    ) -> None:
        self._settings = settings
        self._store = store
        self._visitor = visitor
        self._room = ceiling(settings.limits.turn_bytes)
        self._conversation_id: str | None = None
        self._handed_over = False
        self._turn: Turn | None = None
        self.segment = Segment()
        if message_id:
            self._file_under(message_id)
        self._task = asyncio.create_task(self._run(response), name="ago-turn")
        _tasks.add(self._task)
        self._task.add_done_callback(_tasks.discard)

    async def finished(self) -> None:
        """Wait for the end. The request that started a run must, or the server would exit under it."""
        with anyio.CancelScope(shield=True):
            await asyncio.shield(self._task)

    async def _run(self, response: httpx.Response) -> None:
        try:
            await self._relay(response)
            self._report_ending()
        except Failure as failure:
            failure.log()
            self._fail(error_frame(failure))
        except asyncio.CancelledError:
            self._fail(error_frame(Failure("overloaded", "The server is restarting. Please try again.")))
            raise
        except Exception:
            logger.exception("A turn failed unexpectedly.")
            self._fail(error_frame(Failure("upstream_error")))
        finally:
            self.segment.end()
            if self._turn:
                self._store.finish(self._turn)

    async def _relay(self, response: httpx.Response) -> None:
        segment = self.segment
        async with aclosing(read_frames(response, self._settings.limits, self._settings.timeouts)) as frames:
            async for event, frame, line in frames:
                if event == "error":
                    logger.error("upstream_error: AGO ended an answer with an error frame. Check the agent's logs.")
                    self._fail({**error_frame(Failure("upstream_error")), **frame, "status": "ERROR"})
                    return
                self._note(frame)
                segment.append(line, event)
                if segment.size > self._room:
                    cause = "An answer from AGO outgrew Limits.turn_bytes. Raise it if that is expected."
                    raise Failure("upstream_error", cause=cause)

    def _note(self, frame: Frame) -> None:
        if self._turn is None and isinstance(frame.get("message_id"), str):
            self._file_under(frame["message_id"])
        thread = frame.get("thread")
        if type(thread) is dict and isinstance(thread.get("id"), str):
            self._conversation_id = thread["id"]
        if self._turn and self._conversation_id:
            self._turn.conversation_id = self._conversation_id
        # A tool frame's status is the tool's own.
        if "status" in frame and not frame.get("tool_call_data"):
            self.segment.status = str(frame["status"])
        if "handoff_paused" in frame:
            self._handed_over = True

    def _file_under(self, message_id: str) -> None:
        self._turn = self._store.add(self._visitor.viewer, message_id, self.segment)
        self._room -= sum(segment.size for segment in self._turn.segments[:-1])

    def _fail(self, frame: Frame) -> None:
        self.segment.status = "ERROR"
        self.segment.error = frame
        self.segment.append(to_line(frame), "error")

    def _report_ending(self) -> None:
        if not self.segment.frames:
            logger.warning(EMPTY_REPLY)
        elif self.segment.status in _UNFINISHED and not self._handed_over:
            logger.warning("AGO closed a stream with no final status. The rest of the answer may be in its history.")
