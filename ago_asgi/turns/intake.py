"""Read one stream from AGO into a run's segment: pass each frame on, show less of it, or hold it for the pause."""

import asyncio
import time
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING

import httpx

from ..errors import Failure, logger
from ..protocol.assembly import with_earlier_text
from ..protocol.frames import Frame, error_frame, text_at
from ..protocol.names import server_function_in
from ..protocol.text_frames import TextFrame
from ..upstream.frames import read_frames
from .pause import Pause
from .screen import is_browser_call, mentions_private, needs_screening

if TYPE_CHECKING:
    from .run import Run

UNFINISHED = (None, "TODO", "IN_PROGRESS")
# How long frames may trail a pause before we stop waiting for AGO to close the stream.
_TRAILING_SECONDS = 1
# A frame with no other key is never held back.
_PLAIN_KEYS = frozenset({"content", "status", "thread", "message_id", "agent", "title", "follow_up_replies"})
_ANSWER_KEYS = ("content", "full_content", "knowledge_sources", "follow_up_replies")
_ID_KEYS = ("message_id", "thread")


class Intake:
    """`pause` is set once a frame has been held back."""

    __slots__ = ("_before_pause", "_ids_are_new", "_last_text", "_run", "pause")

    def __init__(self, run: "Run", before_pause: str = "") -> None:
        self.pause: Pause | None = None
        self._run = run
        self._before_pause = before_pause
        self._ids_are_new = False
        self._last_text: TextFrame | None = None

    async def read(self, response: httpx.Response) -> None:
        """Read until AGO closes, since follow-ups and the title come after `DONE`."""
        run, segment = self._run, self._run.segment
        frames = read_frames(response, run.shared.settings.limits, run.timeouts, self._take_more_text)
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as trailing, aclosing(frames):
                async for event, frame, line in frames:
                    if event == "error":
                        self._end_with_error(frame, line)
                        return
                    self._note(frame)
                    if self.pause is None and run.status != "WAITING_CLIENT" and _is_plain(frame, line):
                        segment.append(line, event)
                        self._last_text = TextFrame.like(line) if run.turn.first_token and not event else None
                    else:
                        self._last_text = None
                        self._sort(event, frame, line)
                        if self.pause and self.pause.waiting and trailing.when() is None:
                            trailing.reschedule(asyncio.get_running_loop().time() + _TRAILING_SECONDS)
                    if segment.size > run.room:
                        raise outgrown()

    def _take_more_text(self, raw: str) -> bool:
        if not (self._last_text and self._last_text.fits(raw)):
            return False
        run = self._run
        run.segment.append(raw.removeprefix("data: "))
        if run.segment.size > run.room:
            raise outgrown()
        return True

    def _note(self, frame: Frame) -> None:
        run, turn = self._run, self._run.turn
        thread, known = frame.get("thread"), (turn.message_id, turn.conversation_id)
        if type(thread) is dict and type(thread.get("id")) is str:
            turn.conversation_id = thread["id"]
        if not turn.message_id and (message_id := text_at(frame, "message_id")):
            run.file_under(message_id)
        self._ids_are_new = known != (turn.message_id, turn.conversation_id)
        if turn.first_token is None and (frame.get("content") or frame.get("full_content")):
            turn.first_token = time.time()
        # A tool frame's status is the tool's own.
        if "status" in frame and not (frame.get("tool_call_data") or "function_name" in frame):
            run.status = str(frame["status"])

    def _sort(self, event: str | None, frame: Frame, line: str) -> None:
        run = self._run
        run.handed_over |= "handoff_paused" in frame
        if server_function_in(frame) is not None or str(frame.get("id")) in run.turn.server_call_ids:
            self._hold_server_call(frame)
            self._show_answer_in(frame)
        elif is_browser_call(frame) and (run.functions or self.pause):
            # A server call may follow in the same pause, and its result must reach AGO first.
            self._open_pause().browser_frames.append(frame)
        elif is_browser_call(frame):
            run.show(frame, event)
        elif frame.get("tool_call_data") and not isinstance(frame["tool_call_data"], list):
            self._show_tool_call(event, frame, line)
        elif self.pause and frame.get("status") == "WAITING_CLIENT":
            self.pause.waiting = frame
            self._show_answer_in(frame)
        else:
            self._show_message_frame(event, frame, line)

    def _hold_server_call(self, frame: Frame) -> None:
        call_id = str(frame.get("id") or "")
        known = self._run.turn.server_call_ids
        if call_id in known and not (self.pause and call_id in self.pause.server_calls):
            return  # News of a call that is already answered: it must not run again.
        pause = self._open_pause()
        if call_id:
            known.add(call_id)
            self._run.shared.server_call_ids.add(call_id)
            pause.server_calls[call_id] = {**pause.server_calls.get(call_id, {}), **frame}

    def _show_tool_call(self, event: str | None, frame: Frame, line: str) -> None:
        shown = self._run.shared.screen.tool_call(frame)
        if shown is frame:
            self._run.segment.append(line, event)
            return
        if shown:
            self._run.show(shown, event)
        self._show_answer_in(frame)

    def _show_message_frame(self, event: str | None, frame: Frame, line: str) -> None:
        run = self._run
        if self.pause and not self.pause.waiting and run.status not in UNFINISHED:
            self.pause.release_browser_frames()
        if needs_screening(line):
            run.show(self._with_whole_text(run.shared.screen.document(frame)), event)
        elif self._before_pause and "full_content" in frame:
            run.show(self._with_whole_text(frame), event)
        else:
            run.segment.append(line, event)
        if frame.get("status") == "WAITING_CLIENT":
            run.enter("paused")

    def _show_answer_in(self, frame: Frame) -> None:
        """One frame may carry both something that is withheld and some of the answer."""
        if self._ids_are_new or any(frame.get(key) for key in _ANSWER_KEYS):
            kept = {key: frame[key] for key in (*_ANSWER_KEYS, *_ID_KEYS) if frame.get(key) is not None}
            self._run.show(self._with_whole_text(kept))

    def _with_whole_text(self, frame: Frame) -> Frame:
        whole = text_at(frame, "full_content")
        if whole is None:
            return frame
        opens = not self._run.segment.continues
        return {**frame, "full_content": with_earlier_text(whole, self._before_pause, opens_the_answer=opens)}

    def _open_pause(self) -> Pause:
        self.pause = self.pause or Pause(self._run)
        return self.pause

    def _end_with_error(self, frame: Frame, line: str) -> None:
        logger.error("upstream_error: AGO ended an answer with an error frame. Check the agent's logs.")
        self.pause = None
        agos_own = {} if mentions_private(line.encode()) else frame
        self._run.fail({**error_frame(Failure("upstream_error")), **agos_own, "status": "ERROR"})


def _is_plain(frame: Frame, line: str) -> bool:
    return frame.keys() <= _PLAIN_KEYS and not needs_screening(line)


def outgrown() -> Failure:
    return Failure("upstream_error", cause="An answer outgrew Limits.turn_bytes. Raise it if that is expected.")
