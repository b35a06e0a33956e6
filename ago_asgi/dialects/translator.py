"""Translate a turn's events for a dialect's encoder: open one part at a time, close it once, and end on every path.

Both clients treat a stream that simply stops as a success, so an ending is always written. Neither can answer a call
while it is reading, so calls are sent last. A server function's question ends the response while its turn waits.
"""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from ..errors import CutReply, EmptyReply, Failure
from ..messages import Event, File, Reasoning, Source, TextDelta, TextReplaced, ToolCall
from ..protocol.assembly import Assembly
from ..protocol.events import AgoCall, AgoEvent, CardCall, Failed, Paused, TicketOffer, Update
from ..protocol.frames import ids_frame
from ..protocol.statuses import CANCELED, DONE, ERROR, HANDED_OVER, WAITING_CLIENT
from .answers import Answers
from .calls import UI_RESOURCE, activity_of, card_of, is_waiting, question_in, references_in, resource_of
from .encoder import Encoder, Ending, Notice, PartKind, Question, present
from .handle import OWN_KINDS, Handle, Handles
from .ticket_schema import schema_of
from .tickets import Tickets
from .words import correction_in

_EMPTY = Ending("failed", code=EmptyReply.code, message="The assistant gave no answer. Please try again.")
_CUT = Ending("failed", code=CutReply.code, message="The answer was cut short. The rest may turn up in the history.")


class Translator:
    """Decides what one response says and when, for any dialect. Its encoder decides how that is written."""

    def __init__(
        self, encoder: Encoder, handles: Handles, handle: Handle, answers: Answers, tickets: Tickets, language: str
    ) -> None:
        self.encoder = encoder
        self.ended = False
        self._handles = handles
        self._handle = handle
        self._answers = answers
        self._tickets = tickets
        self._language = language
        self._ticket_offer: TicketOffer | None = None
        self._assembly = Assembly()
        self._begun = False
        # The front end already shows some of this answer.
        self._goes_on = False
        self._has_content = False
        self._has_text = False
        self._error = Failed({})
        self._open: tuple[PartKind, str] | None = None
        self._open_thought: str | None = None
        self._thoughts: dict[str, str] = {}
        self._activities: set[str] = set()
        self._questions: dict[str, Question] = {}
        self._owed: list[str] | None = None
        self._answered: set[str] = set()
        self._undecided: set[str] = set()
        self._unnamed_id = secrets.token_hex(8)

    @property
    def awaits_answer(self) -> bool:
        return any(question.kind in OWN_KINDS for question in self._questions.values())

    def go_on(self, shown: str = "", answered: Iterable[str] = ()) -> None:
        """Continue an answer that an earlier response began. `shown` is its text so far."""
        waiting = self._handle.waiting
        self._goes_on = self._has_content = self._has_text = True
        self._answered = set(answered)
        self._undecided = {id for id in self._answered if waiting.get(id) in OWN_KINDS}
        self._assembly.feed(Update(ids_frame(self._handle.message_id, None)).with_text(shown))
        # After a server function's question, frames come from a replay, whose rewrites already hold the earlier text.
        if not self._undecided:
            self._assembly.mark_pause()
        self._handle = replace(self._handle, waiting={}, paused=False, cursor=None)
        self._begin()

    def feed(self, event: AgoEvent) -> None:
        assembly = self._assembly
        changes = assembly.feed(event)
        ids = assembly.conversation_id or self._handle.conversation_id, assembly.message_id
        if ids != (self._handle.conversation_id, self._handle.message_id):
            self._reissue(replace(self._handle, conversation_id=ids[0], message_id=ids[1]))
        if changes or assembly.message_id:
            self._begin()
        if isinstance(event, CardCall):
            self._card(event)
        for change in changes:
            self._translate(change, event)
        if any(isinstance(change, Source | File) for change in changes):
            self._has_content = True
            self.encoder.references(self._message_id, *references_in(assembly.parts()))
        if isinstance(event, Update):
            self._note(event)

    async def prepare_questions(self) -> None:
        """Call before the end, to drop the questions that were answered before and fetch the ticket's form."""
        # A server function's question is left alone, since its own frames say what became of it.
        others = [id for id, asked in self._questions.items() if asked.kind not in OWN_KINDS]
        for id in await self._answers.given(others):
            del self._questions[id]
        offer = self._ticket_offer
        if offer and offer.id in self._questions:
            schema = schema_of(await self._tickets.form_for(offer), self._language)
            self._questions[offer.id] = self._questions[offer.id]._replace(input=schema)

    def end(self, *, acted: bool = False) -> None:
        """End the response. `acted` says that a server function ran, so an answer with no text is not an error."""
        self._end(self._ending(acted))

    def fail(self, error: Failed) -> None:
        self.feed(error)
        self.end()

    def end_for_answer(self, cursor: str | None) -> None:
        self._handle = replace(self._handle, cursor=cursor)
        # Calls to the page's functions are not sent until the server functions have their answers.
        self._end(Ending("waiting", [asked for asked in self._questions.values() if asked.kind != "function"]))

    @property
    def _message_id(self) -> str:
        return self._handle.message_id or self._unnamed_id

    def _new_part_id(self) -> str:
        return f"{self._message_id}.{secrets.token_hex(4)}"

    def _begin(self) -> None:
        if not self._begun:
            self._begun = True
            self.encoder.begin(None if self._goes_on else self._message_id)
            self._place()
            for ticket in self._tickets.created:
                self.encoder.notice("ticket", ticket)

    def _reissue(self, handle: Handle) -> None:
        changed, self._handle = handle != self._handle, handle
        if changed and self._begun:
            self._place()

    def _place(self) -> None:
        handle = self._handle
        if handle.conversation_id:
            token = self._handles.write(handle)
            self.encoder.place(
                present(handle=token, conversationId=handle.conversation_id, messageId=handle.message_id)
            )

    def _translate(self, change: Event, cause: AgoEvent) -> None:
        match change:
            case TextDelta(text):
                self._write("text", text)
            case TextReplaced(text):
                self._close()
                self.encoder.retract_text(self._new_part_id(), correction_in(self._language))
                self._write("text", text)
            case Reasoning(text, id):
                self._think(id, text)
            case ToolCall() if isinstance(cause, AgoCall) and not isinstance(cause, CardCall):
                self._call(cause)

    def _write(self, kind: PartKind, text: str) -> None:
        if not text:
            return
        if self._open is None or self._open[0] != kind:
            self._close()
            is_first_text = kind == "text" and not self._has_text
            self._open = kind, self._message_id if is_first_text else self._new_part_id()
            self._has_content = True
            if kind == "text":
                self._has_text = True
                self._reissue(replace(self._handle, unanswered=None))
            self.encoder.open_part(*self._open)
        self.encoder.extend_part(*self._open, text)

    def _close(self) -> None:
        if self._open:
            self.encoder.close_part(*self._open)
        self._open = self._open_thought = None

    def _think(self, id: str, text: str) -> None:
        """Write what is new in a thought. Each frame has its whole text, and both protocols can only append."""
        added = text.removeprefix(self._thoughts.get(id, ""))
        if added:
            if id != self._open_thought or added == text:
                self._close()
            self._write("reasoning", added)
            self._thoughts[id], self._open_thought = text, id

    def _card(self, call: CardCall) -> None:
        self._has_content = True
        self._close()
        self.encoder.card(call.id, card_of(call))

    def _call(self, call: AgoCall) -> None:
        self._has_content = True
        if isinstance(call, TicketOffer):
            # Only the last offer can be answered.
            if self._ticket_offer:
                self._questions.pop(self._ticket_offer.id, None)
            self._ticket_offer = call
        if question := question_in(call):
            if is_waiting(call) and call.id not in self._answered:
                self._questions[call.id] = question
            elif not is_waiting(call):
                self._questions.pop(call.id, None)
                if call.id in self._undecided:
                    self._undecided.remove(call.id)
                    self.encoder.decided(call.id, call.status or "canceled")
            return
        id = call.id or secrets.token_hex(8)
        if id not in self._activities:
            # Close the open text, so that later text is drawn below this activity.
            self._activities.add(id)
            self._close()
        if call.type == UI_RESOURCE:
            self.encoder.ui_resource(id, resource_of(call))
        else:
            self.encoder.activity(id, activity_of(call))

    def _note(self, update: Update) -> None:
        match update:
            case Failed() if update.code or update.message:
                self._error = update
            case Paused(waiting_ids=list(owed)):
                self._owed = owed
            case Update(status="DONE"):
                self._close()
        if update.follow_ups is not None:
            self._notice("follow_ups", update.follow_ups)
        if update.title:
            self._notice("title", update.title)
        if update.handoff is not None:
            self._notice("handoff", update.handoff)

    def _notice(self, name: Notice, value: object) -> None:
        self._begin()
        self.encoder.notice(name, value)

    def _ending(self, acted: bool) -> Ending:
        status = self._assembly.status
        if status == ERROR:
            usual = Failure("upstream_error")
            return Ending("failed", code=self._error.code or usual.code, message=self._error.message or usual.message)
        if status == CANCELED:
            return Ending("canceled")
        questions = list(filter(self._is_owed, self._questions.values()))
        if questions and status in (DONE, WAITING_CLIENT):
            return Ending("waiting", questions)
        if status == HANDED_OVER or (status == DONE and (self._has_content or acted)):
            return Ending("done")
        return _EMPTY if status == DONE or not (status or self._has_content) else _CUT

    def _is_owed(self, question: Question) -> bool:
        return question.kind != "function" or self._owed is None or question.id in self._owed

    def _end(self, ending: Ending) -> None:
        self._begin()
        self._close()
        for id in self._undecided:
            self.encoder.decided(id, "canceled")
        waiting = {question.id: question.kind for question in ending.questions}
        paused = self._assembly.status == WAITING_CLIENT
        # `unanswered` keeps the user's message from being sent twice. Clear it after a failure, to allow a retry, and
        # after a function's call, since the user's message is then no longer the last.
        is_unanswered = (ending.status != "failed" or self._goes_on) and "function" not in waiting.values()
        unanswered = self._handle.unanswered if is_unanswered else None
        self._reissue(replace(self._handle, waiting=waiting, paused=paused, unanswered=unanswered))
        self.encoder.end(ending)
        self.ended = True
