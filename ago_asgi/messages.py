"""What the Python client and `on_reply` receive: typed events, the parts of a reply, and history."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias

from typing_extensions import TypeVar

__all__ = [
    "Conversation",
    "Event",
    "File",
    "Finished",
    "Message",
    "Part",
    "Reasoning",
    "Reply",
    "Source",
    "Started",
    "Text",
    "TextDelta",
    "TextReplaced",
    "ToolCall",
]

Output_co = TypeVar("Output_co", covariant=True, default=Any)


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Reasoning:
    """As an event, it replaces the earlier one with the same `id`."""

    text: str
    id: str


@dataclass(frozen=True)
class ToolCall:
    """As an event, it replaces the earlier one with the same `id`. `raw` is the call as the display policy left it."""

    name: str | None
    status: str | None
    message: str | None
    id: str
    type: str | None
    raw: dict[str, Any] = field(repr=False, hash=False)


@dataclass(frozen=True)
class Source:
    title: str | None
    url: str | None
    id: str


@dataclass(frozen=True)
class File:
    """`url` is presigned and expires."""

    name: str | None
    url: str | None
    content_type: str | None
    id: str


Part: TypeAlias = Text | Reasoning | ToolCall | Source | File


@dataclass(frozen=True, kw_only=True)
class Reply(Generic[Output_co]):
    """One assistant message. `status` is AGO's, such as `DONE`, `CANCELED` or `ERROR`, or else `HANDED_OVER`."""

    text: str
    parts: list[Part]
    sources: list[Source]
    follow_ups: list[str]
    status: str | None
    output: Output_co
    conversation_id: str | None
    message_id: str | None


@dataclass(frozen=True)
class Started:
    conversation_id: str
    message_id: str


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class TextReplaced:
    """The agent rewrote its answer: `text` stands in for all the text so far."""

    text: str


@dataclass(frozen=True)
class Finished:
    reply: Reply[Any]


Event: TypeAlias = Started | TextDelta | TextReplaced | Reasoning | ToolCall | Source | File | Finished


@dataclass(frozen=True, kw_only=True)
class Message:
    """A message of the history. It keeps no order between activity and text, so activity comes first."""

    id: str | None
    role: str
    text: str
    parts: list[Part]
    status: str | None
    hidden: bool
    created_at: str | None


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """In a list of conversations, `messages` is empty."""

    id: str
    title: str | None
    last_message_at: str | None
    messages: list[Message]
