"""Turn AGO's frames into typed events, and gather them into a reply. A key of the wrong type is ignored."""

from collections.abc import Iterator
from typing import Any

from ..messages import (
    Event,
    File,
    Message,
    Part,
    Reasoning,
    Reply,
    Source,
    Started,
    Text,
    TextDelta,
    TextReplaced,
    ToolCall,
)
from ..upstream.frames import Frame

HANDED_OVER = "HANDED_OVER"


class Assembly:
    def __init__(self) -> None:
        self.conversation_id: str | None = None
        self.message_id: str | None = None
        self.status: str | None = None
        self.follow_ups: list[str] = []
        self._started = False
        # Text is kept as its pieces, so that a long answer costs linear time.
        self._parts: list[list[str] | Reasoning | ToolCall] = []
        self._places: dict[str, int] = {}
        self._sources: list[Source] = []
        self._files: list[File] = []
        self._announced: set[Source | File] = set()
        self._before_pause = ""

    @property
    def text(self) -> str:
        return "".join("".join(part) for part in self._parts if isinstance(part, list))

    def mark_pause(self) -> None:
        """A later `full_content` may or may not repeat the text so far."""
        self._before_pause = self.text

    def feed(self, frame: Frame) -> list[Event]:
        return [*self._read_ids(frame), *self._read_call(frame), *self._read_text(frame), *self._read_lists(frame)]

    def parts(self) -> list[Part]:
        inline = (Text("".join(part)) if isinstance(part, list) else part for part in self._parts if part)
        return [*inline, *self._sources, *self._files]

    def reply(self, output: Any = None) -> Reply[Any]:
        return Reply(
            text=self.text,
            parts=self.parts(),
            sources=list(self._sources),
            follow_ups=self.follow_ups,
            status=self.status,
            output=output,
            conversation_id=self.conversation_id,
            message_id=self.message_id,
        )

    def _read_ids(self, frame: Frame) -> Iterator[Event]:
        self.message_id = self.message_id or text_at(frame, "message_id")
        self.conversation_id = text_at(frame.get("thread"), "id") or self.conversation_id
        if self.message_id and self.conversation_id and not self._started:
            self._started = True
            yield Started(self.conversation_id, self.message_id)

    def _read_call(self, frame: Frame) -> Iterator[Event]:
        if not frame.get("tool_call_data"):
            self.status = HANDED_OVER if frame.get("handoff_paused") else text_at(frame, "status") or self.status
            return
        id, kind, message = text_at(frame, "id") or "", text_at(frame, "type"), text_at(frame, "message")
        name = text_at(frame, "function_name") or text_at(frame, "tool_name")
        part: Reasoning | ToolCall = ToolCall(name, text_at(frame, "status"), message, id, kind, frame)
        if kind == "reasoning":
            part = Reasoning(message or "", id)
        if id and id in self._places:
            self._parts[self._places[id]] = part
        else:
            self._places[id] = len(self._parts)
            self._parts.append(part)
        yield part

    def _read_text(self, frame: Frame) -> Iterator[Event]:
        added = text_at(frame, "content") or ""
        if (whole := text_at(frame, "full_content")) is not None:
            whole, so_far = with_earlier_text(whole, self._before_pause), self.text
            if whole.startswith(so_far):
                added = whole[len(so_far) :]
            else:
                self._parts = [[] if isinstance(part, list) else part for part in self._parts]
                self._parts.append([whole] if whole else [])
                yield TextReplaced(whole)
                return
        if added:
            if self._parts and isinstance(last := self._parts[-1], list):
                last.append(added)
            else:
                self._parts.append([added])
            yield TextDelta(added)

    def _read_lists(self, frame: Frame) -> Iterator[Event]:
        if isinstance(follow_ups := frame.get("follow_up_replies"), list):
            self.follow_ups = [text for text in follow_ups if isinstance(text, str)]
        found: list[Source | File] = []
        if "knowledge_sources" in frame or "sources" in frame:
            documents = [entry.get("knowledge_document") for entry in objects_at(frame, "knowledge_sources")]
            self._sources = [_source(item) for item in (*documents, *objects_at(frame, "sources")) if item]
            found += self._sources
        if "attachments" in frame:
            self._files = [_file(attachment) for attachment in objects_at(frame, "attachments")]
            found += self._files
        for part in found:
            if part not in self._announced:
                self._announced.add(part)
                yield part


def message_from_history(message: Frame) -> Message:
    assembly = Assembly()
    for call in objects_at(message, "tool_call_data"):
        assembly.feed({**call, "tool_call_data": True})
    assembly.feed({**message, "tool_call_data": False})
    return Message(
        id=text_at(message, "id"),
        role=(text_at(message, "role") or "").lower(),
        text=assembly.text,
        parts=assembly.parts(),
        status=assembly.status,
        hidden=message.get("hidden") is True,
        created_at=text_at(message, "created_at"),
    )


def with_earlier_text(full_content: str, before_pause: str, *, opens_the_answer: bool = True) -> str:
    """A rewrite that only tidies the spacing of the earlier text still holds it."""
    whole, earlier = "".join(full_content.split()), "".join(before_pause.split())
    holds_it = whole.startswith(earlier) if opens_the_answer else earlier in whole
    return full_content if holds_it else before_pause + full_content


def text_at(data: object, key: str) -> str | None:
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, str) else None


def objects_at(data: object, key: str) -> list[Frame]:
    items = data.get(key) if isinstance(data, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _source(document: object) -> Source:
    external = isinstance(document, dict) and document.get("use_external_link")
    url = text_at(document, "url") or text_at(document, "external_link_url" if external else "internal_link_url")
    id = document.get("id") if isinstance(document, dict) else None
    return Source(text_at(document, "title"), url, str(id or url or ""))


def _file(attachment: Frame) -> File:
    name, url = text_at(attachment, "name"), text_at(attachment, "file_url")
    return File(name, url, text_at(attachment, "content_type"), str(attachment.get("id") or ""))
