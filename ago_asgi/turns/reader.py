"""Read one stream from AGO: write each frame to the log, write less of it, or hold it back for a pause."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..config.settings import Settings
from ..errors import logger
from ..protocol.events import AgoCall, AgoEvent, BrowserCall, Failed, Paused, ServerCall, Update, classify
from ..protocol.statuses import UNFINISHED
from ..protocol.text_frames import TextTemplate
from ..screening.call_display import CallFilter
from ..screening.credentials import CredentialFilter
from ..screening.screen import Screen, needs_screening
from ..upstream.client import OpenStream
from ..upstream.frames import RawFrame, read_frames
from .compaction import ReasoningThrottle, RewriteCompactor
from .writer import Writer, outgrown

# How long frames may trail a pause before we stop waiting for AGO to close the stream.
_TRAILING_SECONDS = 1
# About what it costs to remember one call's id.
_REMEMBERED_CALL_BYTES = 100
_ENDED_WITH_AN_ERROR = "upstream_error: AGO ended an answer with an error frame. Check the agent's logs."


@dataclass(slots=True)
class Pause:
    """The calls that one stream held back. AGO waits for their results only if `waiting` is set."""

    server_calls: dict[str, ServerCall] = field(default_factory=dict)
    browser_calls: list[BrowserCall] = field(default_factory=list)
    waiting: Paused | None = None

    def take_browser_calls(self) -> list[BrowserCall]:
        """Remove the browser's calls, and return those to show."""
        calls, self.browser_calls = self.browser_calls, []
        # AGO's client would run a bare announcement that came first, and never submit its result.
        return [call for call in calls if call.id] or calls


@dataclass(slots=True)
class Stream:
    """An open response from AGO, and what is known of the requests that led to it."""

    response: OpenStream
    context: Mapping[str, Any] = field(repr=False)
    offers_functions: bool
    # The text of this segment's earlier streams.
    before_pause: str = ""


class Reader:
    """Reads one stream. `on_named` gets the message's id, and `on_paused` hears of a pause that was not held."""

    def __init__(
        self,
        settings: Settings,
        screen: Screen,
        stream: Stream,
        writer: Writer,
        calls: CallFilter,
        *,
        on_named: Callable[[str], None],
        on_paused: Callable[[], None],
    ) -> None:
        self.pause: Pause | None = None
        self._settings = settings
        self._screen = screen
        self._stream = stream
        self._writer = writer
        self._calls = calls
        self._on_named = on_named
        self._on_paused = on_paused
        self._rewrites = RewriteCompactor(stream.before_pause, opens_the_answer=not writer.segment.continues)
        self._reasoning = ReasoningThrottle()
        self._credentials = CredentialFilter(stream.response.credentials, stream.before_pause)
        self._template: TextTemplate | None = None

    async def read(self) -> Pause | Failed | None:
        """Read until AGO closes, since follow-ups and the title come after `DONE`.

        Returns the calls that were held back, or the error that ended the stream, or else None.
        """
        settings, stream = self._settings, self._stream
        frames = read_frames(stream.response, settings.limits, settings.timeouts, self._take_more_text)
        try:
            async with asyncio.timeout(None) as trailing:
                async for raw in frames:
                    if error := self._take_frame(raw):
                        return error
                    # Free the frame now. It may be large, and the next one may take minutes.
                    del raw
                    if self.pause and self.pause.waiting and trailing.when() is None:
                        trailing.reschedule(asyncio.get_running_loop().time() + _TRAILING_SECONDS)
        except TimeoutError:
            pass  # AGO has kept the stream open after a pause.
        finally:
            await frames.aclose()
        for event, line in self._reasoning.rest():
            self._take(event, line)
        if rest := self._credentials.rest():
            self.add(rest)
        return self.pause

    def add(self, event: AgoEvent) -> None:
        """Write a screened event that came after the stream's end."""
        self._writer.write(self._rewrites.prepare(event))
        if self._writer.is_full:
            raise outgrown()

    def _take_more_text(self, data: str) -> bool:
        """The fast path: a frame that differs from the last one in its text alone is copied without being parsed."""
        text = self._template.text_in(data) if self._template else None
        if text is None or not self._credentials.lets_through(text):
            return False
        self._writer.segment.append(data)
        if self._writer.is_full:
            raise outgrown()
        return True

    def _take_frame(self, raw: RawFrame) -> Failed | None:
        """Returns the frame's error, screened, if it ends the stream."""
        for event, line in self._reasoning.thin(classify(raw.frame, raw.name), raw.line):
            if isinstance(event, Failed) and event.ends_stream:
                logger.error(_ENDED_WITH_AN_ERROR)
                error, _ = self._credentials.screen(event, line)
                return self._screen.error(error, self._calls, self._stream.context)
            self._take(event, line)
        if self._writer.is_full:
            raise outgrown()
        return None

    def _take(self, event: AgoEvent, line: str) -> None:
        event, line = self._credentials.screen(event, line)
        has_new_ids = self._note_ids(event)
        self._template = None
        if type(event) is Update and self.pause is None and not (self._is_about_a_call(event) or needs_screening(line)):
            self._write_plain(event, line)
            return
        is_shown_whole = self._sort(event, line)
        # One frame may carry both something that is withheld and some of the answer.
        if not is_shown_whole and (has_new_ids or event.carries_answer):
            self._show(event.answer_only())

    def _is_about_a_call(self, update: Update) -> bool:
        return update.id in self._writer.turn.server_call_ids or self._calls.may_be_update(update)

    def _note_ids(self, event: AgoEvent) -> bool:
        turn = self._writer.turn
        known = turn.message_id, turn.conversation_id
        turn.conversation_id = event.conversation_id or turn.conversation_id
        if not turn.message_id and event.message_id:
            self._on_named(event.message_id)
        return known != (turn.message_id, turn.conversation_id)

    def _write_plain(self, update: Update, line: str) -> None:
        prepared = self._rewrites.prepare(update)
        self._writer.write(prepared, line if prepared is update else None)
        if update.text and not (update.name or self._rewrites.follows_text):
            self._template = TextTemplate.of(line)

    def _sort(self, event: AgoEvent, line: str) -> bool:
        """Show an event or hold it back. Returns whether what it says of the answer has been dealt with."""
        server_call_ids = self._writer.turn.server_call_ids
        if isinstance(event, ServerCall) or event.id in server_call_ids:
            self._hold_server_call(event, len(line))
            return False
        match event:
            case Paused() if self.pause:
                self.pause.waiting = Paused(self._screen.document(event.frame))
                return False
            case Paused():
                owed = event.waiting_ids
                self._show(event.waiting_for([id for id in owed if id not in server_call_ids]) if owed else event, line)
                self._on_paused()
                return True
            case Update() if self.pause and not self.pause.waiting and event.status not in UNFINISHED:
                # The answer ends without a pause, so no result of ours will have to come first.
                for call in self.pause.take_browser_calls():
                    self._writer.write(self._rewrites.prepare(call))
        return self._show(event, line)

    def _show(self, event: AgoEvent, line: str = "") -> bool:
        """Write what may be seen of an event. Returns whether that includes what it says of the answer."""
        remembered = len(self._calls)
        shown = self._screen.event(event, self._calls, self._stream.context)
        if len(self._calls) > remembered:
            self._writer.charge(len(event.id) + _REMEMBERED_CALL_BYTES)
        if isinstance(shown, BrowserCall) and (self._stream.offers_functions or self.pause):
            # A server call may follow in the same pause, and its result must reach AGO first.
            self._writer.charge(len(line))
            self._open_pause().browser_calls.append(shown.without_text())
            return False
        if shown is None:
            return False
        self._writer.write(self._rewrites.prepare(shown))
        # A call that is cut down to its names loses the rest.
        return not isinstance(shown, AgoCall) or bool(shown.answer_only().frame)

    def _hold_server_call(self, event: AgoEvent, size: int) -> None:
        self._writer.charge(size)
        known = self._writer.turn.server_call_ids
        held = self.pause.server_calls.get(event.id) if self.pause else None
        if held:
            self._open_pause().server_calls[held.id] = held.updated_by(event)
        elif not event.id:
            self._open_pause()
        elif event.id not in known:
            known.add(event.id)
            # Otherwise it is news of a call that was answered before, perhaps on another worker.
            if isinstance(event, ServerCall) and not event.is_settled:
                self._open_pause().server_calls[event.id] = event

    def _open_pause(self) -> Pause:
        self.pause = self.pause or Pause()
        return self.pause
