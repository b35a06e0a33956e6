"""Encode an answer as the AI SDK's chunks. Each response is one step of one message."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from ...messages import File, Source
from ...protocol.frames import Frame, text_at
from ..encoder import APPROVAL_TOOL, FORM_TOOL, Encoder, Ending, Notice, PartKind, Question, present

# The agent has taken back the text before this part.
_REWRITE = "data-ago-rewrite"
_NOT_DONE = {"expired": "The answer came too late, so nothing was done."}


class Chunks(Encoder):
    headers: ClassVar[Mapping[str, str]] = {"x-vercel-ai-ui-message-stream": "v1"}

    def __init__(self, can_erase: bool, earlier_parts: Sequence[Frame] = ()) -> None:
        super().__init__()
        self._can_erase = can_erase
        self._has_earlier_text = bool(text_parts(earlier_parts))
        links = (text_at(part, "sourceId") or text_at(part, "url") for part in earlier_parts)
        self._referenced = set(links)
        self._forms = {text_at(part, "toolCallId") for part in earlier_parts if part.get("type") == f"tool-{FORM_TOOL}"}
        # What `reset-step` would erase along with the text.
        self._step: dict[tuple[str, str], list[Frame]] = {}

    def begin(self, message_id: str | None) -> None:
        self._write(present(type="start", messageId=message_id))
        # The stock `sendAutomaticallyWhen` looks at the last step, and would send the same answers for ever.
        self._write({"type": "start-step"})
        self._metadata(status="streaming")

    def place(self, place: dict[str, str]) -> None:
        self._metadata(**place)

    def open_part(self, kind: PartKind, id: str) -> None:
        self._part(kind, id, {"type": f"{kind}-start", "id": id})

    def extend_part(self, kind: PartKind, id: str, text: str) -> None:
        self._part(kind, id, {"type": f"{kind}-delta", "id": id, "delta": text})

    def close_part(self, kind: PartKind, id: str) -> None:
        self._part(kind, id, {"type": f"{kind}-end", "id": id})

    def retract_text(self, id: str, correction: str) -> None:
        if self._can_erase:
            self._write({"type": "reset-step"})
            for chunks in self._step.values():
                for chunk in chunks:
                    self._write(chunk)
        if self._has_earlier_text or not self._can_erase:
            # Before the marker, so that a front end which hides the old text hides this too.
            self._whole_text(id, correction)
            self._write({"type": _REWRITE, "data": {}})

    def activity(self, id: str, activity: Frame) -> None:
        self._data("activity", id, activity)

    def card(self, id: str, card: Frame) -> None:
        self._data("card", id, card)

    def ui_resource(self, id: str, resource: Frame) -> None:
        self._data("ui-resource", id, resource)

    def references(self, message_id: str, sources: list[Source], files: list[File]) -> None:
        for source in sources:
            id = source.id or source.title or "source"
            if source.url:
                self._reference(id, present(type="source-url", sourceId=id, url=source.url, title=source.title))
            else:
                chunk = {"type": "source-document", "sourceId": id, "mediaType": "text/plain"}
                self._reference(id, {**chunk, "title": source.title or ""})
        for file in files:
            if file.url:
                media_type = file.content_type or "application/octet-stream"
                self._reference(file.url, {"type": "file", "url": file.url, "mediaType": media_type})

    def notice(self, name: Notice, value: object) -> None:
        if name == "title":
            self._metadata(title=value)
        else:
            self._data(name.replace("_", "-"), name, value)

    def decided(self, id: str, status: str) -> None:
        if id in self._forms and status in ("confirmed", "rejected"):
            return  # The page has given the form's part its output.
        if status == "confirmed":
            self._write({"type": "tool-output-available", "toolCallId": id, "output": {"approved": True}})
        elif status == "rejected":
            self._write({"type": "tool-output-denied", "toolCallId": id})
        else:
            reason = _NOT_DONE.get(status, "The answer ended before the decision was taken up.")
            self._write({"type": "tool-output-error", "toolCallId": id, "errorText": reason})

    def end(self, ending: Ending) -> None:
        for question in ending.questions:
            self._ask(question)
        self._metadata(**present(status=ending.status, error=ending.code or None))
        self._write({"type": "finish-step"})
        if ending.status == "failed":
            self._write({"type": "error", "errorText": ending.message})
        elif ending.status == "canceled":
            self._write({"type": "abort"})
        else:
            self._write({"type": "finish", "finishReason": "tool-calls" if ending.questions else "stop"})
        self._lines.append("[DONE]")

    def _ask(self, question: Question) -> None:
        call = {"type": "tool-input-available", "toolCallId": question.id}
        about = present(name=question.name, message=question.message)
        if question.kind == "function":
            self._write({**call, "toolName": question.name, "input": question.input})
        elif question.is_form:
            self._write({**call, "toolName": FORM_TOOL, "input": {**about, "schema": question.input}})
        else:
            self._write({**call, "toolName": APPROVAL_TOOL, "input": about})
            # assistant-ui shows the reason as the question.
            ids = {"approvalId": question.id, "toolCallId": question.id}
            self._write(present(type="tool-approval-request", **ids, reason=question.message))

    def _metadata(self, **ours: Any) -> None:
        self._write({"type": "message-metadata", "messageMetadata": {"ago": ours}})

    def _part(self, kind: PartKind, id: str, chunk: Frame) -> None:
        self._write(chunk)
        if self._can_erase and kind != "text":
            self._step.setdefault((kind, id), []).append(chunk)

    def _data(self, name: str, id: str, data: object) -> None:
        self._whole_part(id, {"type": f"data-ago-{name}", "id": id, "data": data})

    def _reference(self, id: str, chunk: Frame) -> None:
        if id not in self._referenced:
            self._referenced.add(id)
            self._whole_part(id, chunk)

    def _whole_part(self, id: str, chunk: Frame) -> None:
        self._write(chunk)
        if self._can_erase:
            self._step[chunk["type"], id] = [chunk]


def text_parts(parts: Sequence[Frame]) -> list[str]:
    """The texts of a message that come after its last rewrite."""
    texts: list[str] = []
    for part in parts:
        if part.get("type") == _REWRITE:
            texts.clear()
        elif part.get("type") == "text":
            texts.append(text_at(part, "text") or "")
    return texts
