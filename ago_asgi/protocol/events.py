"""Classify each of AGO's frames as one typed event.

A frame has no key that says what it is, and any frame may also carry ids, text and sources. So every event
has those, and its class says what else it is. A key that holds the wrong type reads as if it were absent.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

from ..messages import File, Source
from .cards import CARD_TYPE
from .frames import Frame, object_at, objects_at, text_at
from .names import OWN_ID_PREFIX, server_function_in
from .statuses import ERROR, WAITING_CLIENT, CallState, call_state

_ID_KEYS = ("message_id", "thread")
_TEXT_KEYS = ("content", "full_content")
_ANSWER_KEYS = (*_TEXT_KEYS, "knowledge_sources", "follow_up_replies")
_NAME_KEYS = ("tool_call_data", "id", "type", "status", "tool_name", "tool_display_name", "tool_type")
_FAILURE_KEYS = ("message", "error")
# The history puts this in front of a function's name once its call has a result.
_FINISHED_PREFIX = "client__"

# Every encoded browser call, pause or rewrite holds these bytes, so a search for one need not parse other frames.
BROWSER_CALL_MARK = b"client_function"
PAUSE_MARK = WAITING_CLIENT.encode()
REWRITE_MARK = b"full_content"


@dataclass(slots=True)
class AgoEvent:
    """What any frame may say of the answer. `name` is the frame's `event:` line, if it had one."""

    frame: Frame
    name: str | None = None

    @property
    def id(self) -> str:
        """The tool call that the frame is about. A call has none when AGO merely announces it."""
        return str(self.frame.get("id") or "")

    @property
    def message_id(self) -> str | None:
        return text_at(self.frame, "message_id")

    @property
    def conversation_id(self) -> str | None:
        return text_at(self.frame.get("thread"), "id")

    @property
    def text(self) -> str | None:
        """Text to append."""
        return text_at(self.frame, "content")

    @property
    def whole_text(self) -> str | None:
        """Text that replaces all the text so far. It wins over `text`."""
        return text_at(self.frame, "full_content")

    @property
    def follow_ups(self) -> list[str] | None:
        listed = self.frame.get("follow_up_replies")
        return [text for text in listed if isinstance(text, str)] if isinstance(listed, list) else None

    @property
    def sources(self) -> list[Source] | None:
        """A list that replaces the earlier one. A stream and the history name it differently."""
        if "knowledge_sources" not in self.frame and "sources" not in self.frame:
            return None
        streamed = [object_at(entry, "knowledge_document") for entry in objects_at(self.frame, "knowledge_sources")]
        return [_source(document) for document in (*streamed, *objects_at(self.frame, "sources")) if document]

    @property
    def files(self) -> list[File] | None:
        """A list that replaces the earlier one."""
        if "attachments" not in self.frame:
            return None
        return [_file(attachment) for attachment in objects_at(self.frame, "attachments")]

    @property
    def carries_answer(self) -> bool:
        return any(self.frame.get(key) for key in _ANSWER_KEYS)

    @property
    def has_call_details(self) -> bool:
        return "data" in self.frame or "arguments" in self.frame or text_at(self.frame, "message") is not None

    def answer_only(self) -> "Update":
        """The ids, text, sources and follow-ups alone, for when the rest of the frame is withheld."""
        return Update({key: self.frame[key] for key in (*_ANSWER_KEYS, *_ID_KEYS) if self.frame.get(key) is not None})

    def with_whole_text(self, text: str) -> Self:
        return self._with(full_content=text)

    def with_text(self, text: str) -> Self:
        """The same event, appending this text in place of whatever text it had."""
        return self.without_text()._with(content=text)

    def without_text(self) -> Self:
        return self._without(*_TEXT_KEYS)

    def _with(self, **values: object) -> Self:
        return replace(self, frame={**self.frame, **values})

    def _without(self, *keys: str) -> Self:
        return replace(self, frame={key: value for key, value in self.frame.items() if key not in keys})


class Update(AgoEvent):
    """News of the message itself. `DONE` is not the last one: follow-ups and the title may come after it."""

    __slots__ = ()

    @property
    def status(self) -> str | None:
        return text_at(self.frame, "status")

    @property
    def title(self) -> str | None:
        return text_at(self.frame, "title")

    @property
    def agent_name(self) -> str | None:
        return text_at(self.frame.get("agent"), "name")

    @property
    def handoff(self) -> Frame | None:
        return object_at(self.frame, "handoff")

    @property
    def handed_over(self) -> bool:
        """A person has the conversation, so the agent does not answer."""
        return bool(self.frame.get("handoff_paused"))

    def with_status(self, status: str) -> "Update":
        return Update({**self.frame, "status": status}, self.name)

    def without_waiting_ids(self) -> Self:
        return self._without("waiting_tool_call_ids")


class Paused(Update):
    """The agent waits for the results of function calls."""

    __slots__ = ()

    @property
    def waiting_ids(self) -> list[str] | None:
        """The calls that still need a result, or None if AGO does not say."""
        listed = self.frame.get("waiting_tool_call_ids")
        return [str(id) for id in listed] if isinstance(listed, list) else None

    def waiting_for(self, call_ids: list[str]) -> Self:
        return self._with(waiting_tool_call_ids=call_ids)


class Failed(Update):
    """An error, whether it comes under `event: error`, as the status `ERROR`, or as a bare envelope."""

    __slots__ = ()

    @property
    def status(self) -> str | None:
        return ERROR if self.ends_stream else text_at(self.frame, "status")

    @property
    def ends_stream(self) -> bool:
        return self.name == "error"

    @property
    def has_call_details(self) -> bool:
        """An error may be a call's own, unless it fails the whole message."""
        return self.status != ERROR

    @property
    def code(self) -> str | None:
        return text_at(self.frame.get("error"), "code")

    @property
    def message(self) -> str | None:
        return text_at(self.frame.get("error"), "message")

    @property
    def error(self) -> object:
        return self.frame.get("error")

    @property
    def details(self) -> Frame:
        """All of the frame in which AGO could have quoted something."""
        return self._without("status", *_ID_KEYS).frame

    def with_code(self, code: str) -> Self:
        return self._with(error={**(object_at(self.frame, "error") or {}), "code": code})

    def error_only(self) -> Self:
        """The error and what the frame says of the answer, without any tool call that rides with them."""
        error = {"error": self.error} if self.error else {}
        status = {"status": ERROR} if self.status == ERROR else {}
        return replace(self, frame={**self.answer_only().frame, **error, **status})


class AgoCall(AgoEvent):
    """A tool call. Its status is its own, not the message's. A later call with the same `id` replaces it."""

    __slots__ = ()

    @property
    def type(self) -> str | None:
        return text_at(self.frame, "type")

    @property
    def status(self) -> str | None:
        return text_at(self.frame, "status")

    @property
    def state(self) -> CallState:
        return call_state(self.status)

    @property
    def is_settled(self) -> bool:
        return self.state in ("done", "failed", "rejected")

    @property
    def is_ours(self) -> bool:
        """It is not AGO's, but is shown for the server function `tool_name`."""
        return self.id.startswith(OWN_ID_PREFIX)

    @property
    def is_certain(self) -> bool:
        """It has AGO's flag or a call's type, and does not merely name a tool or a function."""
        return bool(self.frame.get("tool_call_data")) or self.type in _CALL_TYPES

    @property
    def tool_name(self) -> str | None:
        return text_at(self.frame, "tool_name")

    @property
    def function_name(self) -> str | None:
        return text_at(self.frame, "function_name")

    @property
    def title(self) -> str | None:
        return text_at(self.frame, "tool_display_name")

    @property
    def message(self) -> str | None:
        return text_at(self.frame, "message")

    @property
    def arguments(self) -> Any:
        return self.frame.get("arguments")

    @property
    def data(self) -> Any:
        return self.frame.get("data")

    @property
    def result(self) -> Any:
        """What a function returned, in either of the places where the history keeps it."""
        return self._outcome("result")

    @property
    def has_result(self) -> bool:
        """Tells a result of None from a history that lacks the result."""
        return "result" in self.frame or "result" in (object_at(self.frame, "data") or {})

    @property
    def function_error(self) -> Any:
        """What was submitted in place of a function's result, as the history records it."""
        return self._outcome("error")

    def _outcome(self, key: str) -> Any:
        return self.frame[key] if key in self.frame else (object_at(self.frame, "data") or {}).get(key)

    @property
    def has_failed(self) -> bool:
        return self.state == "failed" or bool(self.frame.get("error"))

    @property
    def failure_report(self) -> Frame:
        """The part of a failed call in which AGO could have quoted something."""
        return {key: self.frame[key] for key in _FAILURE_KEYS if key in self.frame}

    def without_failure_report(self) -> Self:
        return self._without(*self.failure_report)

    @property
    def own_fields(self) -> Frame:
        """The frame without what it says of the answer."""
        return self._without("tool_call_data", *_TEXT_KEYS, *_ID_KEYS).frame

    def named_only(self, *, with_message: bool) -> Self:
        """The call cut down to its id, type, status and names, and perhaps its message."""
        keys = (*_NAME_KEYS, "message") if with_message else _NAME_KEYS
        return replace(self, frame={key: self.frame[key] for key in keys if key in self.frame})


class Activity(AgoCall):
    """A tool that the agent runs by itself, or a call of a type that we do not know."""

    __slots__ = ()

    @property
    def failure_report(self) -> Frame:
        """Nothing says where such a tool puts its error, so this is all but its names and its arguments."""
        return self._without(*_NAME_KEYS, *_ID_KEYS, *_ANSWER_KEYS, "function_name", "arguments").frame


class Thought(Activity):
    """The agent's reasoning. `message` holds the whole thought so far."""

    __slots__ = ()

    def is_continued_by(self, later: AgoEvent) -> bool:
        """Whether a later event differs in nothing but its thought, and so makes this one needless."""
        is_alike = self._without("message").frame == later._without("message").frame
        return is_alike and bool(self.id) and not self.carries_answer


class Form(AgoCall):
    """A form for the visitor to fill in."""

    __slots__ = ()

    @property
    def schema(self) -> Frame | None:
        return object_at(self.frame, "form_schema")


class TicketOffer(Form):
    """The agent offers to open a support ticket. It has no schema: the form is in the tenant's `/config`."""

    __slots__ = ()

    @property
    def prefill(self) -> Frame:
        return object_at(self.frame, "ticket") or {}

    @property
    def can_be_answered(self) -> bool:
        """False if AGO only mentions the form, or says that this visitor may not open a ticket."""
        is_mention = self.frame.get("display_mode") == "collapsible"
        return not is_mention and self.frame.get("allowed_to_create_ticket") is not False

    @property
    def created_ticket(self) -> Frame | None:
        """The `id` and `url` of the ticket that the history says was made from this offer."""
        ticket = object_at(self.data, "ticket")
        if not (ticket and ticket.get("ticket_id") and self.data.get("success") is True):
            return None
        return {"id": ticket["ticket_id"], "url": text_at(ticket, "ticket_url")}


class Confirmation(AgoCall):
    """A question for the visitor to confirm or reject."""

    __slots__ = ()


class CardCall(AgoCall):
    """The card of a server function's call. AGO knows nothing of it."""

    __slots__ = ()

    @property
    def is_drawn(self) -> bool:
        """In the history it has only its reference."""
        return "cards" in self.frame


class PageFunctionCall(AgoCall):
    """A call of a function that the page declared, in either of its shapes."""

    __slots__ = ()


class BrowserCall(PageFunctionCall):
    """The shape that asks the browser to run the function."""

    __slots__ = ()


class FinishedBrowserCall(PageFunctionCall):
    """What a `BrowserCall` becomes in the history once it has a result: a status line, with no `function_name`."""

    __slots__ = ()

    @property
    def function_name(self) -> str:
        return (self.tool_name or "").removeprefix(_FINISHED_PREFIX)


class ServerCall(AgoCall):
    """A call of one of the host's functions. No browser may see this frame."""

    __slots__ = ()

    @property
    def function(self) -> str:
        """The function's name without its prefix."""
        return server_function_in(self.frame) or ""

    def updated_by(self, later: AgoEvent) -> Self:
        return self._with(**later.frame)


_CALL_TYPES: dict[str | None, type[AgoCall]] = {
    "status_message": Activity,
    "progress_indicator": Activity,
    "mcp_ui_resource": Activity,
    "reasoning": Thought,
    "form": Form,
    "confirmation_input": Confirmation,
    "client_function": BrowserCall,
}


def classify(frame: Frame, name: str | None = None) -> AgoEvent:
    """The event that a frame is. `name` is its `event:` line."""
    if name == "error":
        return Failed(frame, name)
    if looks_like_call(frame):
        return classify_call(frame, name)
    status = frame.get("status")
    if status == ERROR or frame.get("error"):
        return Failed(frame, name)
    if status == WAITING_CLIENT:
        return Paused(frame, name)
    return Update(frame, name)


def classify_call(frame: Frame, name: str | None = None) -> AgoCall:
    """The event for something that is known to be a tool call, such as an entry in a message's history."""
    if server_function_in(frame) is not None:
        return ServerCall(frame, name)
    kind = _CALL_TYPES.get(text_at(frame, "type"), Activity)
    if kind is Form and frame.get("tool_name") == "ago_ticketing":
        kind = TicketOffer
    call = kind(frame, name)
    if call.type == CARD_TYPE and call.id.startswith(OWN_ID_PREFIX):
        return CardCall(frame, name)
    if kind is Activity and (call.tool_name or "").startswith(_FINISHED_PREFIX) and call.is_settled:
        return FinishedBrowserCall(frame, name)
    return call


def looks_like_call(frame: Frame) -> bool:
    """Any one sign is enough, so that a call which lacks AGO's usual flag is screened all the same."""
    flag = frame.get("tool_call_data")
    # In a whole message, that key holds the list of its calls.
    if flag and not isinstance(flag, list):
        return True
    return bool(frame.get("function_name") or frame.get("tool_name")) or text_at(frame, "type") in _CALL_TYPES


def may_hold_call(text: str) -> bool:
    """Whether JSON text may hold a tool call at any depth. It is quicker than parsing, and errs towards yes."""
    return "tool_" in text or ('"type"' in text and any(f'"{name}"' in text for name in _CALL_TYPES))


def _source(document: Frame) -> Source:
    link = "external_link_url" if document.get("use_external_link") else "internal_link_url"
    url = text_at(document, "url") or text_at(document, link)
    return Source(text_at(document, "title"), url, str(document.get("id") or url or ""))


def _file(attachment: Frame) -> File:
    name, url = text_at(attachment, "name"), text_at(attachment, "file_url")
    return File(name, url, text_at(attachment, "content_type"), str(attachment.get("id") or ""))
