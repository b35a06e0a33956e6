"""Tell a turn's frames to a speller: open one part at a time, close it once, and end on every path.

Both clients take a stream that merely stops for a success. Neither can answer while it reads, so
calls are held until the end, and an approval ends the response although its turn goes on.
"""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from ..errors import CutReply, EmptyReply, Failure
from ..gateway.marks import Marks
from ..messages import Event, File, Reasoning, Source, TextDelta, TextReplaced, ToolCall
from ..turns.assembly import HANDED_OVER, Assembly, text_at
from ..turns.screen import is_browser_call
from ..upstream.frames import Frame
from .calls import UI_RESOURCE, activity_of, is_waiting, question_in, references_in, resource_of
from .handle import Handle, Handles
from .speller import Ending, PartKind, Question, Speller, present

_NOTICE_KEYS = frozenset({"follow_up_replies", "title", "handoff"})
_EMPTY = Ending("failed", code=EmptyReply.code, message="The assistant gave no answer. Please try again.")
_CUT = Ending("failed", code=CutReply.code, message="The answer was cut short. The rest may turn up in the history.")


class Narrator:
    def __init__(self, speller: Speller, handles: Handles, handle: Handle, marks: Marks) -> None:
        self.speller = speller
        self.ended = False
        self._handles = handles
        self._handle = handle
        self._marks = marks
        self._assembly = Assembly()
        self._begun = False
        # The front end already shows some of this answer.
        self._goes_on = False
        self._has_content = False
        self._has_text = False
        self._error: object = None
        self._open: tuple[PartKind, str] | None = None
        self._open_thought: str | None = None
        self._thoughts: dict[str, str] = {}
        self._activities: set[str] = set()
        self._questions: dict[str, Question] = {}
        self._owed: list[object] | None = None
        self._answered: set[str] = set()
        self._undecided: set[str] = set()
        self._unnamed_id = secrets.token_hex(8)

    @property
    def awaits_approval(self) -> bool:
        return any(question.kind == "approval" for question in self._questions.values())

    def go_on(self, shown: str = "", answered: Iterable[str] = ()) -> None:
        """Take up an answer of which an earlier response told the start."""
        waiting = self._handle.waiting
        self._goes_on = self._has_content = self._has_text = True
        self._answered = set(answered)
        self._undecided = {id for id in self._answered if waiting.get(id) == "approval"}
        self._assembly.feed({"message_id": self._handle.message_id, "content": shown})
        # After an approval the frames come from a replay, which has put the earlier text in each rewrite.
        if not self._undecided:
            self._assembly.mark_pause()
        self._handle = replace(self._handle, waiting={}, paused=False, cursor=None)
        self._begin()

    def feed(self, frame: Frame) -> None:
        is_call = frame.get("tool_call_data") is True or is_browser_call(frame)
        assembly = self._assembly
        events = assembly.feed({**frame, "tool_call_data": is_call})
        ids = assembly.conversation_id or self._handle.conversation_id, assembly.message_id
        if ids != (self._handle.conversation_id, self._handle.message_id):
            self._reissue(replace(self._handle, conversation_id=ids[0], message_id=ids[1]))
        if events or assembly.message_id or not _NOTICE_KEYS.isdisjoint(frame):
            self._begin()
        for event in events:
            self._tell(event)
        if any(isinstance(event, Source | File) for event in events):
            self._has_content = True
            self.speller.references(self._message_id, *references_in(assembly.parts()))
        if not is_call:
            self._note(frame)

    async def drop_answered(self) -> None:
        """Call before the end. An approval is left alone, since its own frames say what became of it."""
        for id in await self._marks.among(id for id, asked in self._questions.items() if asked.kind != "approval"):
            del self._questions[id]

    def end(self, *, acted: bool = False) -> None:
        """The frames are over. `acted` says that a server function ran, which may have shown nothing."""
        self._end(self._ending(acted))

    def fail(self, frame: Frame) -> None:
        self.feed(frame)
        self.end()

    def end_for_approval(self, cursor: str | None) -> None:
        self._handle = replace(self._handle, cursor=cursor)
        # The turn holds a function's call back until the server's own are answered.
        self._end(Ending("waiting", [asked for asked in self._questions.values() if asked.kind != "function"]))

    @property
    def _message_id(self) -> str:
        return self._handle.message_id or self._unnamed_id

    def _begin(self) -> None:
        if not self._begun:
            self._begun = True
            self.speller.begin(None if self._goes_on else self._message_id)
            self._place()

    def _reissue(self, handle: Handle) -> None:
        changed, self._handle = handle != self._handle, handle
        if changed and self._begun:
            self._place()

    def _place(self) -> None:
        handle = self._handle
        if handle.conversation_id:
            token = self._handles.write(handle)
            self.speller.place(
                present(handle=token, conversationId=handle.conversation_id, messageId=handle.message_id)
            )

    def _tell(self, event: Event) -> None:
        match event:
            case TextDelta(text):
                self._write("text", text)
            case TextReplaced(text):
                self._close()
                self.speller.retract_text()
                self._write("text", text)
            case Reasoning(text, id):
                self._think(id, text)
            case ToolCall():
                self._call(event)

    def _write(self, kind: PartKind, text: str) -> None:
        if not text:
            return
        if self._open is None or self._open[0] != kind:
            self._close()
            is_first_text = kind == "text" and not self._has_text
            self._open = kind, self._message_id if is_first_text else f"{self._message_id}.{secrets.token_hex(4)}"
            self._has_content = True
            if kind == "text":
                self._has_text = True
                self._reissue(replace(self._handle, unanswered=None))
            self.speller.open_part(*self._open)
        self.speller.extend_part(*self._open, text)

    def _close(self) -> None:
        if self._open:
            self.speller.close_part(*self._open)
        self._open = self._open_thought = None

    def _think(self, id: str, text: str) -> None:
        """Each frame has the thought's whole text, and neither protocol can take any of it back."""
        added = text.removeprefix(self._thoughts.get(id, ""))
        if added:
            if id != self._open_thought or added == text:
                self._close()
            self._write("reasoning", added)
            self._thoughts[id], self._open_thought = text, id

    def _call(self, call: ToolCall) -> None:
        self._has_content = True
        if question := question_in(call):
            if is_waiting(call) and call.id not in self._answered:
                self._questions[call.id] = question
            elif not is_waiting(call):
                self._questions.pop(call.id, None)
                if call.id in self._undecided:
                    self._undecided.remove(call.id)
                    self.speller.decided(call.id, call.status or "canceled")
            return
        id = call.id or secrets.token_hex(8)
        if id not in self._activities:
            # So that the text after it comes after it.
            self._activities.add(id)
            self._close()
        if call.type == UI_RESOURCE:
            self.speller.ui_resource(id, resource_of(call))
        else:
            self.speller.activity(id, activity_of(call))

    def _note(self, frame: Frame) -> None:
        self._error = frame.get("error", self._error)
        if frame.get("status") == "DONE":
            self._close()
        if isinstance(owed := frame.get("waiting_tool_call_ids"), list):
            self._owed = owed
        if isinstance(frame.get("follow_up_replies"), list):
            self.speller.notice("follow_ups", self._assembly.follow_ups)
        if title := text_at(frame, "title"):
            self.speller.notice("title", title)
        if isinstance(handoff := frame.get("handoff"), dict):
            self.speller.notice("handoff", handoff)

    def _ending(self, acted: bool) -> Ending:
        status = self._assembly.status
        if status == "ERROR":
            usual = Failure("upstream_error")
            code, message = text_at(self._error, "code"), text_at(self._error, "message")
            return Ending("failed", code=code or usual.code, message=message or usual.message)
        if status == "CANCELED":
            return Ending("canceled")
        if status in ("DONE", "WAITING_CLIENT") and (
            questions := list(filter(self._is_owed, self._questions.values()))
        ):
            return Ending("waiting", questions)
        if status == HANDED_OVER or (status == "DONE" and (self._has_content or acted)):
            return Ending("done")
        return _EMPTY if status == "DONE" or not (status or self._has_content) else _CUT

    def _is_owed(self, question: Question) -> bool:
        return question.kind != "function" or self._owed is None or question.id in self._owed

    def _end(self, ending: Ending) -> None:
        self._begin()
        self._close()
        for id in self._undecided:
            self.speller.decided(id, "canceled")
        waiting = {question.id: question.kind for question in ending.questions}
        paused = self._assembly.status == "WAITING_CLIENT"
        # Sending a failed message again is a retry, and a function's call is a message that follows it.
        is_unanswered = (ending.status != "failed" or self._goes_on) and "function" not in waiting.values()
        unanswered = self._handle.unanswered if is_unanswered else None
        self._reissue(replace(self._handle, waiting=waiting, paused=paused, unanswered=unanswered))
        self.speller.end(ending)
        self.ended = True
