"""What the Python client and the hooks receive: new messages, typed events, the parts of a reply, and history."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeAlias

from typing_extensions import TypeVar

from .cards import Card

if TYPE_CHECKING:
    from .config.tenant import Tenant

__all__ = [
    "Conversation",
    "Event",
    "File",
    "Finished",
    "Message",
    "NewFile",
    "NewMessage",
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
class NewFile:
    """A file that goes with a new message. Its name and type are the sender's word.

    Args:
        name: The file's name.
        content_type: Its media type.
        size: Its length in bytes. It is None only for a stream that cannot seek, given to the Python client.
    """

    name: str
    content_type: str | None
    size: int | None


@dataclass(frozen=True, kw_only=True)
class NewMessage:
    """A message on its way to AGO, as an `on_message` hook sees it.

    Args:
        text: What the visitor wrote, as the earlier hooks left it. It is blank for files alone.
        files: What they attached.
        conversation_id: The conversation that it goes on with, or None if it starts one.
        agent: The real id of the agent that it is for, or None for the tenant's default.
        tenant: The tenant that it goes to.
    """

    text: str
    files: list[NewFile]
    conversation_id: str | None
    agent: str | None
    tenant: "Tenant"


@dataclass(frozen=True)
class Text:
    """A stretch of a message's text, between its other parts.

    Args:
        text: The text, as it was written.
    """

    text: str


@dataclass(frozen=True)
class Reasoning:
    """What the agent thought before it answered.

    Args:
        text: The reasoning so far, as the display policy left it.
        id: As an event, it replaces the earlier one with the same id.
    """

    text: str
    id: str


@dataclass(frozen=True)
class ToolCall:
    """A tool or function that the agent used.

    Args:
        name: The tool's or the function's name.
        status: How far the call has come, such as `running` or `done`.
        message: What the call says about itself, for a person to read.
        id: As an event, it replaces the earlier one with the same id.
        type: AGO's name for the kind of call.
        raw: The whole call, as the display policy left it.
    """

    name: str | None
    status: str | None
    message: str | None
    id: str
    type: str | None
    raw: dict[str, Any] = field(repr=False, hash=False)

    @property
    def fraction(self) -> float | None:
        """How much of a step is done, from 0 to 1, if its function gave that to `call.progress`."""
        data = self.raw.get("data") if self.type == "progress_indicator" else None
        fraction = data.get("fraction") if isinstance(data, dict) else None
        return fraction if isinstance(fraction, int | float) else None


@dataclass(frozen=True)
class Source:
    """A document that the answer draws on.

    Args:
        title: The document's title.
        url: Where it can be read.
        id: Tells it from the answer's other sources.
    """

    title: str | None
    url: str | None
    id: str


@dataclass(frozen=True)
class File:
    """A file that is attached to a message.

    Args:
        name: The file's name.
        url: Where to download it. The address is presigned, and expires.
        content_type: Its media type.
        id: Tells it from the message's other files.
    """

    name: str | None
    url: str | None
    content_type: str | None
    id: str


Part: TypeAlias = Text | Reasoning | ToolCall | Card | Source | File


@dataclass(frozen=True, kw_only=True)
class Reply(Generic[Output_co]):
    """One answer of the agent's.

    Args:
        text: All of its text.
        parts: Its text, reasoning, tool calls, cards, sources and files.
        sources: The documents that it draws on.
        follow_ups: What AGO suggests that the visitor say next.
        status: AGO's, such as `DONE`, `CANCELED` or `ERROR`, or else `HANDED_OVER`.
        output: The value that `output_type` asked for, or None.
        conversation_id: Pass it to `send` to go on with the conversation.
        message_id: Pass it to `feedback` to rate the answer.
    """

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
    """The event that tells an answer's ids.

    Args:
        conversation_id: The conversation that the answer is in.
        message_id: The answer's own id, which `stop` takes.
    """

    conversation_id: str
    message_id: str


@dataclass(frozen=True)
class TextDelta:
    """The event for more of the answer's text.

    Args:
        text: What to add to the text so far.
    """

    text: str


@dataclass(frozen=True)
class TextReplaced:
    """The event for an answer that the agent rewrote.

    Args:
        text: What stands in for all the text so far.
    """

    text: str


@dataclass(frozen=True)
class Finished:
    """The last event of an answer.

    Args:
        reply: The whole answer.
    """

    reply: Reply[Any]


Event: TypeAlias = Started | TextDelta | TextReplaced | Reasoning | ToolCall | Card | Source | File | Finished


@dataclass(frozen=True, kw_only=True)
class Message:
    """A message of the history.

    Args:
        id: The message's id.
        role: Who wrote it, such as `user` or `assistant`.
        text: All of its text.
        parts: What it holds. The history keeps no order between activity and text, so activity comes first.
        status: AGO's status for it, such as `DONE`.
        hidden: Whether a chat should leave it out.
        created_at: When it was written, as AGO gives the time.
    """

    id: str | None
    role: str
    text: str
    parts: list[Part]
    status: str | None
    hidden: bool
    created_at: str | None


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """One of a visitor's conversations.

    Args:
        id: Pass it to `conversation` to read it, or to `send` to go on with it.
        title: The title that AGO gave it.
        last_message_at: When its newest message was written, as AGO gives the time.
        messages: Its messages. In a list of conversations, this is empty.
    """

    id: str
    title: str | None
    last_message_at: str | None
    messages: list[Message]
