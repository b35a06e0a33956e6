"""AGO's tool calls and links, as both dialects show them."""

import re
from dataclasses import replace

from ..messages import File, Part, Source
from ..protocol.events import AgoCall, CardCall, Confirmation, Form, PageFunctionCall, TicketOffer
from ..protocol.frames import Frame
from .encoder import Question, present
from .handle import Kind

UI_RESOURCE = "mcp_ui_resource"
# A front end puts these straight into an href, where another scheme could run a script.
_LINK = re.compile(r"https?://|/", re.IGNORECASE)


def question_in(call: AgoCall) -> Question | None:
    """What a call asks of the front end, if anything."""
    kind: Kind
    match call:
        case PageFunctionCall():
            kind, given = "function", call.arguments
        case TicketOffer() if not call.can_be_answered:
            return None
        case TicketOffer():
            # The translator adds the schema, which takes a request to AGO.
            kind, given = "ticket", None
        case Form():
            kind, given = "ask" if call.is_ours else "form", call.schema
        case Confirmation():
            kind, given = "approval" if call.is_ours else "confirmation", None
        case _:
            return None
    name = call.function_name or call.tool_name or kind
    return Question(kind, call.id, name, call.message, given if isinstance(given, dict) else {})


def is_waiting(call: AgoCall) -> bool:
    """Whether a call waits for an answer. One that AGO announces without an id cannot be answered."""
    if isinstance(call, TicketOffer) and call.created_ticket:
        return False
    return bool(call.id) and (call.status is None or call.state == "waiting")


def activity_of(call: AgoCall) -> Frame:
    names = {"name": call.function_name or call.tool_name, "title": call.title}
    return present(type=call.type, status=call.status, **names, message=call.message, data=call.data)


def card_of(call: CardCall) -> Frame:
    """A card's data. One from the history has no `cards`, so the front end fetches them with the reference."""
    return present(name=call.tool_name, reference=call.frame.get("reference"), cards=call.frame.get("cards"))


def resource_of(call: AgoCall) -> Frame:
    """A UI resource's data. Its format is not documented, so every field is passed on."""
    return call.own_fields


def references_in(parts: list[Part]) -> tuple[list[Source], list[File]]:
    sources = [replace(part, url=_link(part.url)) for part in parts if isinstance(part, Source)]
    return sources, [replace(part, url=_link(part.url)) for part in parts if isinstance(part, File)]


def _link(url: str | None) -> str | None:
    return url.strip() if url and _LINK.match(url.strip()) else None
