"""Read AGO's JSON replies about conversations."""

from datetime import UTC, datetime

from ..messages import Conversation, File, Message
from .assembly import Assembly
from .events import AgoCall, AgoEvent, Update, classify_call
from .frames import Frame, object_at, objects_at, text_at
from .statuses import FINAL

# In a whole message this key lists the tool calls. In a stream it is a flag on each call.
CALLS_KEY = "tool_call_data"
_UPDATE_KEYS = ("status", "sources", "knowledge_sources", "attachments", "follow_up_replies")


def conversations_in(page: object) -> list[Conversation]:
    return [conversation_from(item) for item in items_in(page)]


def items_in(page: object) -> list[Frame]:
    """The conversations on one page of the list, in either of the shapes that AGO has used."""
    return objects_at(page, "data") or objects_at(page, "items")


def conversation_from(data: object) -> Conversation:
    return Conversation(
        id=text_at(data, "id") or "",
        title=text_at(data, "title"),
        last_message_at=text_at(data, "last_message_at") or text_at(data, "last_message_date"),
        messages=[message_from(message) for message in objects_at(data, "messages")],
    )


def message_from(message: Frame) -> Message:
    assembly = Assembly()
    for event in events_of(message):
        assembly.feed(event)
    return Message(
        id=text_at(message, "id"),
        role=_role_of(message),
        text=assembly.text,
        parts=assembly.parts(),
        status=assembly.status,
        hidden=message.get("hidden") is True,
        created_at=text_at(message, "created_at"),
    )


def events_of(message: Frame) -> list[AgoEvent]:
    """A whole message as the events of a stream: its tool calls, and then one update with all the rest."""
    calls = [classify_call({**call.frame, CALLS_KEY: True}) for call in calls_of(message)]
    update = Update({key: message[key] for key in _UPDATE_KEYS if key in message})
    text = Update(message).text
    return [*calls, update.with_whole_text(text) if text else update]


def snapshot_in(frame: Frame) -> Frame:
    """The whole message in a frame of the stream that follows one. Any other frame gives an empty one."""
    return object_at(frame, "message") or {}


def is_blocked_by(data: object, message_id: str) -> bool:
    """Whether a message's status, or a history, says that the conversation waits for this background answer."""
    return text_at(object_at(data, "interaction"), "blocking_message_id") == message_id


def calls_of(message: Frame) -> list[AgoCall]:
    """The tool calls of a whole message, as history and snapshots list them."""
    return [classify_call(call) for call in objects_at(message, CALLS_KEY)]


def message_in(messages: list[Frame], message_id: str) -> Frame:
    """The message with this id, or an empty one."""
    return next((message for message in messages if message.get("id") == message_id), {})


def answered_calls(message: Frame) -> set[str]:
    """The ids of the message's calls that have a result."""
    return {call.id for call in calls_of(message) if call.is_settled}


def is_superseded(messages: list[Frame], message_id: str) -> bool:
    """Whether an answer has ended, or the visitor has written again since it began."""
    answer = message_in(messages, message_id)
    later = messages[messages.index(answer) + 1 :] if answer else []
    return Update(answer).status in FINAL or any(_role_of(message) == "user" for message in later)


def newest_uploads(messages: list[Frame]) -> list[File]:
    """The files of the visitor's newest message that has any."""
    attached = (Update(message).files for message in reversed(messages) if _role_of(message) == "user")
    return next(filter(None, attached), [])


def began_at(message: Frame) -> float | None:
    """When AGO made the message, as `time.time` counts, or None if it does not say."""
    try:
        moment = datetime.fromisoformat(text_at(message, "created_at") or "")
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def with_calls(message: Frame, calls: list[Frame]) -> Frame:
    return {**message, CALLS_KEY: calls}


def _role_of(message: Frame) -> str:
    return (text_at(message, "role") or "").lower()
