"""Encode an answer as AG-UI events. Each response is one run."""

import json
import time
from collections.abc import Iterator
from typing import Any

from ag_ui import core

from ...messages import File, Source
from ...protocol.frames import Frame
from ..encoder import APPROVAL_TOOL, Encoder, Ending, Notice, PartKind, Question, present, to_json

_PROTOCOL_VERSION = "1.0"
ACTIVITY = "ago.activity"
CARD = "ago.card"
# A run sends the transcript back for a rewrite only until it has sent this many characters of it.
_RESEND_BUDGET = 256 * 1024
_DECISION_SCHEMA = {"type": "object", "properties": {"approved": {"type": "boolean"}}, "required": ["approved"]}


class Events(Encoder):
    def __init__(self, thread_id: str, run_id: str, state: object, approval_calls: set[str] | None = None) -> None:
        """`approval_calls` has the ids of the waiting approvals if they are sent as tool calls, and is else None."""
        super().__init__()
        self._approval_calls = approval_calls
        self._activities: dict[str, tuple[str, Frame]] = {}
        self._run: dict[str, Any] = {"thread_id": thread_id, "run_id": run_id}
        self._metadata: Frame | None = None
        self._texts: list[str] = []
        self._transcript: str | None = None
        self._void: set[str] = set()
        self._resent = 0
        self._emit(core.RunStartedEvent(**self._run, protocol_version=_PROTOCOL_VERSION))
        # A state that is no object has no room for the handle, which then travels in the messages alone.
        self._has_state = isinstance(state, dict | None)
        if self._has_state:
            self._emit(core.StateSnapshotEvent(snapshot=state or {}))

    def remember(self, messages: list[Frame] | None, earlier_texts: list[str]) -> None:
        """Keep the front end's messages for a rewrite, since a snapshot deletes whatever it leaves out."""
        self._texts = earlier_texts
        if messages is not None:
            # The client keeps its own activity and reasoning as long as a snapshot has none.
            self._transcript = to_json([item for item in messages if item["role"] not in ("activity", "reasoning")])

    def messages(self, messages: list[Frame]) -> None:
        self._emit(core.MessagesSnapshotEvent.model_validate({"messages": messages}))

    def begin(self, message_id: str | None) -> None:
        """The run has started already, since that needs nothing from AGO."""

    def place(self, place: dict[str, str]) -> None:
        self._metadata = {"ago": place}
        if self._has_state:
            self._emit(core.StateDeltaEvent.model_validate({"delta": [{"op": "add", "path": "/ago", "value": place}]}))

    def open_part(self, kind: PartKind, id: str) -> None:
        if kind == "text":
            self._texts.append(id)
            self._emit(core.TextMessageStartEvent(message_id=id, role="assistant", metadata=self._metadata))
        else:
            self._emit(core.ReasoningStartEvent(message_id=id))
            self._emit(core.ReasoningMessageStartEvent(message_id=id, role="reasoning"))

    def extend_part(self, kind: PartKind, id: str, text: str) -> None:
        event = core.TextMessageContentEvent if kind == "text" else core.ReasoningMessageContentEvent
        self._emit(event(message_id=id, delta=text))

    def close_part(self, kind: PartKind, id: str) -> None:
        if kind == "text":
            self._emit(core.TextMessageEndEvent(message_id=id))
        else:
            self._emit(core.ReasoningMessageEndEvent(message_id=id))
            self._emit(core.ReasoningEndEvent(message_id=id))

    def retract_text(self, id: str, correction: str) -> None:
        # assistant-ui keeps its newest message whatever a snapshot says, so make that the correction's label.
        self._whole_text(id, correction)
        self._void.update(self._texts)
        if self._transcript is not None and self._resent < _RESEND_BUDGET:
            self._resent += len(self._transcript) + len(to_json(self._activities))
            self.messages(list(self._without_void_texts(json.loads(self._transcript))))
            # assistant-ui stores activities inside text messages. The snapshot has removed them, so send them again.
            for activity_id, (kind, content) in self._activities.items():
                self._activity(activity_id, kind, content)
        else:
            # The chat is too large to send back. An activity takes the place of a message with its id.
            for text_id in self._texts:
                self._emit(core.ActivitySnapshotEvent(message_id=text_id, activity_type="ago.rewritten", content={}))
        self._texts.clear()

    def activity(self, id: str, activity: Frame) -> None:
        self._activity(id, ACTIVITY, activity)

    def card(self, id: str, card: Frame) -> None:
        self._activity(id, CARD, card)

    def ui_resource(self, id: str, resource: Frame) -> None:
        self._emit(core.CustomEvent(name="ago.ui_resource", value=resource))

    def references(self, message_id: str, sources: list[Source], files: list[File]) -> None:
        for activity in reference_activities(message_id, sources, files):
            self._activity(*activity)

    def notice(self, name: Notice, value: object) -> None:
        self._emit(core.CustomEvent(name=f"ago.{name}", value=value))

    def decided(self, id: str, status: str) -> None:
        self._emit(core.CustomEvent(name="ago.decision", value={"interruptId": id, "status": status}))
        if id in (self._approval_calls or ()):
            content = to_json({"status": status})
            self._emit(core.ToolCallResultEvent(message_id=f"{id}.result", tool_call_id=id, content=content))

    def end(self, ending: Ending) -> None:
        if ending.status == "failed":
            self._emit(core.RunErrorEvent(message=ending.message, code=ending.code))
            return
        calls = [question for question in ending.questions if question.kind == "function"]
        for call in calls:
            self._tool_call(call.id, call.name, call.input)
        interrupts = [self._ask(question) for question in ending.questions if question.kind != "function"]
        outcome: core.RunFinishedOutcome
        if ending.status == "canceled":
            outcome = core.RunFinishedCancelledOutcome()
        elif interrupts:
            outcome = core.RunFinishedInterruptOutcome(interrupts=interrupts)
        else:
            outcome = core.RunFinishedSuccessOutcome(pending_tool_call_ids=[call.id for call in calls] or None)
        self._emit(core.RunFinishedEvent(**self._run, outcome=outcome))

    def _without_void_texts(self, messages: list[Frame]) -> Iterator[Frame]:
        for message in messages:
            if message["id"] not in self._void:
                yield message
            elif message.get("toolCalls"):
                # assistant-ui keeps a text and the calls after it in one message.
                yield {**message, "content": ""}

    def _ask(self, question: Question) -> core.Interrupt:
        interrupt = core.Interrupt(
            id=question.id,
            reason="input_required" if question.is_form else "confirmation",
            message=question.message,
            response_schema=question.input if question.is_form else _DECISION_SCHEMA,
            metadata={"name": question.name},
        )
        if self._approval_calls is not None and not question.is_form:
            self._tool_call(question.id, APPROVAL_TOOL, present(name=question.name, message=question.message))
            interrupt.reason, interrupt.tool_call_id = "tool_call", question.id
        return interrupt

    def _tool_call(self, id: str, name: str, arguments: object) -> None:
        self._emit(core.ToolCallStartEvent(tool_call_id=id, tool_call_name=name, metadata=self._metadata))
        self._emit(core.ToolCallArgsEvent(tool_call_id=id, delta=to_json(arguments)))
        self._emit(core.ToolCallEndEvent(tool_call_id=id))

    def _activity(self, id: str, kind: str, content: Frame) -> None:
        self._activities[id] = kind, content
        self._emit(core.ActivitySnapshotEvent(message_id=id, activity_type=kind, content=content))

    def _emit(self, event: core.BaseEvent) -> None:
        event.timestamp = time.time_ns() // 1_000_000
        # Not the package's encoder, which raises on half a surrogate pair.
        self._write(event.model_dump(by_alias=True))


def reference_activities(message_id: str, sources: list[Source], files: list[File]) -> Iterator[tuple[str, str, Frame]]:
    if sources:
        listed = [present(id=source.id, title=source.title, url=source.url) for source in sources]
        yield f"{message_id}.sources", "ago.sources", {"sources": listed}
    if files:
        listed = [present(name=file.name, url=file.url, mimeType=file.content_type) for file in files]
        yield f"{message_id}.files", "ago.files", {"files": listed}
