"""The only paths and methods that exist under the mount. A new route is one more row here."""

import re
from collections.abc import Iterable

from ..config.checks import string_list
from ..errors import ConfigurationError, quoted
from ..upstream.client import API
from . import cards, endpoints, policy
from .caller import Route
from .routing import PLACEHOLDER

_CONVERSATION = API + "/conversations/{conversation_id}"
_MESSAGE = API + "/messages/{message_id}"
_CALL = "/tool-calls/{tool_call_id}"
_ROUTES = (
    Route("send", "POST", API + "/messages", endpoints.start_turn, policy.Message, keyed=True),
    Route("session", "GET", "/session", endpoints.session),
    Route("replay", "GET", "/turns/{message_id}", endpoints.replay),
    Route("list_conversations", "GET", API + "/conversations", endpoints.list_conversations),
    Route("read_conversation", "GET", _CONVERSATION, endpoints.read_conversation),
    Route("read_guest_conversation", "GET", "/guest-conversations/{guest_conversation_id}", endpoints.read_as_guest),
    Route("follow_conversation", "GET", _CONVERSATION + "/live", endpoints.follow),
    Route("mark_read", "PUT", _CONVERSATION + "/read", endpoints.relay),
    Route("continue", "POST", _MESSAGE + "/continue", endpoints.start_turn),
    Route("stop", "POST", _MESSAGE + "/stop", endpoints.stop),
    Route("feedback", "POST", _MESSAGE + "/feedback", endpoints.relay, policy.Feedback),
    Route("follow_message", "GET", _MESSAGE + "/events", endpoints.follow),
    Route("message_status", "GET", _MESSAGE + "/status", endpoints.message_status),
    Route("submit", "POST", API + _CALL + "/submit", endpoints.submit, policy.Result, keyed=True),
    Route("confirm", "POST", "/api" + _CALL + "/confirm/", endpoints.decide, keyed=True),
    Route("reject", "POST", "/api" + _CALL + "/reject/", endpoints.decide, keyed=True),
    Route("read_decision", "GET", "/decisions/{call_id}", endpoints.read_decision),
    Route("read_once", "GET", "/once/{kind}/{key}", endpoints.read_once),
    cards.CardRoute("read_card", "POST", "/cards/read", cards.read_card),
    cards.CardRoute("press", "POST", "/cards/press", cards.press, keyed=True),
    Route("decide_approval", "POST", API + "/approvals/{approval_id}/decision", endpoints.relay),
    Route("submit_form", "POST", API + "/forms/submit", endpoints.relay),
    Route("read_form", "GET", API + "/forms/{form_name}", endpoints.relay),
    Route("config", "GET", API + "/config", endpoints.config),
    Route("create_ticket", "POST", API + "/tickets", endpoints.create_ticket, policy.Ticket, keyed=True),
    Route("transcribe", "POST", API + "/audio/transcriptions", endpoints.relay, policy.JsonOrUpload),
    Route("proactive_evaluate", "POST", API + "/proactive/evaluate", endpoints.relay, policy.NudgeEvaluation),
    Route("proactive_events", "POST", API + "/proactive/events", endpoints.relay, policy.NudgeEvents),
    Route("report_function_call", "POST", API + "/client-function-calls", endpoints.relay),
)
ROUTES = {route.name: route for route in _ROUTES}

_EXTRA_ROUTE = re.compile(
    r"(GET|POST|PUT|PATCH|DELETE)\s+((?:/(?:[\w~-][\w.~-]*|\{[A-Z_]\w*\}))+/?)", re.ASCII | re.IGNORECASE
)
# `authorize` learns an id from its place in the path, whatever an extra route calls it.
_ID_AFTER = re.compile(r"/(conversation|message|tool-call|approval)s/\{\w+\}")


def clean_extra_routes(lines: Iterable[str] | None) -> list[Route]:
    """Turn the host's `extra_routes` into rows."""
    return [_extra_route(line) for line in string_list("extra_routes", lines)]


def _extra_route(line: str) -> Route:
    found = _EXTRA_ROUTE.fullmatch(line)
    if not found:
        raise ConfigurationError(f'Write extra_routes like "GET /api/sdk/v1/things/{{id}}", not {quoted(line)}.')
    template = _ID_AFTER.sub(lambda place: f"/{place[1]}s/{{{place[1].replace('-', '_')}_id}}", found[2])
    names = PLACEHOLDER.findall(template)
    if len(set(names)) < len(names):
        raise ConfigurationError(f"Give each placeholder in the extra route {quoted(line)} its own name.")
    return Route("extra", found[1].upper(), template, endpoints.relay, policy.JsonOrUpload)
