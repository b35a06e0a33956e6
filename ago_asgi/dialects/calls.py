"""AGO's tool calls and links, as both dialects show them."""

import re
from dataclasses import replace

from ..functions.names import OWN_ID_PREFIX
from ..messages import File, Part, Source, ToolCall
from ..turns.assembly import text_at
from ..upstream.frames import Frame
from .handle import Kind
from .speller import Question, present

UI_RESOURCE = "mcp_ui_resource"
_KINDS: dict[str | None, Kind] = {"client_function": "function", "form": "form", "confirmation_input": "confirmation"}
_NOT_THE_CALLS_OWN = ("tool_call_data", "content", "full_content", "message_id", "thread")
# A front end puts these straight into an href, where another scheme could run a script.
_LINK = re.compile(r"https?://|/", re.IGNORECASE)


def question_in(call: ToolCall) -> Question | None:
    kind = _KINDS.get(call.type)
    if kind is None:
        return None
    if kind == "confirmation" and call.id.startswith(OWN_ID_PREFIX):
        kind = "approval"
    given = call.raw.get("arguments" if kind == "function" else "form_schema")
    return Question(kind, call.id, call.name or kind, call.message, given if isinstance(given, dict) else {})


def is_waiting(call: ToolCall) -> bool:
    """AGO may also announce a call without an id, which nobody could answer."""
    return bool(call.id) and call.status in ("waiting_input", None)


def activity_of(call: ToolCall) -> Frame:
    title, data = text_at(call.raw, "tool_display_name"), call.raw.get("data")
    return present(type=call.type, status=call.status, name=call.name, title=title, message=call.message, data=data)


def resource_of(call: ToolCall) -> Frame:
    """Nothing says what a UI resource holds, so all of it passes."""
    return {key: value for key, value in call.raw.items() if key not in _NOT_THE_CALLS_OWN}


def references_in(parts: list[Part]) -> tuple[list[Source], list[File]]:
    sources = [replace(part, url=_link(part.url)) for part in parts if isinstance(part, Source)]
    return sources, [replace(part, url=_link(part.url)) for part in parts if isinstance(part, File)]


def _link(url: str | None) -> str | None:
    return url.strip() if url and _LINK.match(url.strip()) else None
