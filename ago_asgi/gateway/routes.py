"""The only paths and methods that exist under the mount. A path to AGO is rebuilt from its template."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote

from ..arguments import string_list
from ..errors import ConfigurationError, Failure, MethodNotAllowed, quoted
from ..upstream.client import API

ID_PATTERN = r"[A-Za-z0-9_-]{1,128}"
# The site chooses these. A form's name may be any one segment, and a chat's, which never reaches AGO, anything.
_NAME_PATTERNS = {"form_name": r"(?!\.\.?\Z)[^/]+", "chat_name": r"(?s:.+)"}
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}", re.ASCII)
_EXTRA_ROUTE = re.compile(
    r"(GET|POST|PUT|PATCH|DELETE)\s+((?:/(?:[\w~-][\w.~-]*|\{[A-Z_]\w*\}))+/?)", re.ASCII | re.IGNORECASE
)
# `authorize` learns an id from its place in the path, whatever an extra route calls it.
_ID_AFTER = re.compile(r"/(conversation|message|tool-call)s/\{\w+\}")


@dataclass(frozen=True, slots=True)
class Route:
    """`name` is the action that `authorize` sees."""

    name: str
    method: str
    template: str
    uploads: bool = False
    pattern: re.Pattern[str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        def group(placeholder: re.Match[str]) -> str:
            name = placeholder[1]
            return f"(?P<{name}>{_NAME_PATTERNS.get(name, ID_PATTERN)})"

        object.__setattr__(self, "pattern", re.compile(_PLACEHOLDER.sub(group, self.template.replace(".", r"\."))))

    def path(self, ids: dict[str, str]) -> str:
        return self.template.format_map({name: quote(value, safe="") for name, value in ids.items()})


_ROUTES = (
    Route("send", "POST", API + "/messages", uploads=True),
    Route("session", "GET", "/session"),
    Route("replay", "GET", "/turns/{message_id}"),
    Route("list_conversations", "GET", API + "/conversations"),
    Route("read_conversation", "GET", API + "/conversations/{conversation_id}"),
    Route("follow_conversation", "GET", API + "/conversations/{conversation_id}/live"),
    Route("mark_read", "PUT", API + "/conversations/{conversation_id}/read"),
    Route("continue", "POST", API + "/messages/{message_id}/continue"),
    Route("stop", "POST", API + "/messages/{message_id}/stop"),
    Route("feedback", "POST", API + "/messages/{message_id}/feedback"),
    Route("follow_message", "GET", API + "/messages/{message_id}/events"),
    Route("message_status", "GET", API + "/messages/{message_id}/status"),
    Route("submit", "POST", API + "/tool-calls/{tool_call_id}/submit"),
    Route("confirm", "POST", "/api/tool-calls/{tool_call_id}/confirm/"),
    Route("reject", "POST", "/api/tool-calls/{tool_call_id}/reject/"),
    Route("decide_approval", "POST", API + "/approvals/{approval_id}/decision"),
    Route("submit_form", "POST", API + "/forms/submit"),
    Route("read_form", "GET", API + "/forms/{form_name}"),
    Route("config", "GET", API + "/config"),
    Route("create_ticket", "POST", API + "/tickets", uploads=True),
    Route("transcribe", "POST", API + "/audio/transcriptions", uploads=True),
    Route("proactive_evaluate", "POST", API + "/proactive/evaluate"),
    Route("proactive_events", "POST", API + "/proactive/events"),
    Route("report_function_call", "POST", API + "/client-function-calls"),
)
ROUTES = {route.name: route for route in _ROUTES}


class RouteTable:
    def __init__(self, extra_routes: Iterable[str] | None, dialect_routes: Iterable[Route] = ()) -> None:
        self._routes = (*_ROUTES, *dialect_routes, *map(_extra_route, string_list("extra_routes", extra_routes)))

    def match(self, method: str, path: str) -> tuple[Route, dict[str, str]]:
        allowed: list[str] = []
        for route in self._routes:
            if found := route.pattern.fullmatch(path):
                if route.method == method:
                    return route, found.groupdict()
                allowed.append(route.method)
        raise MethodNotAllowed(allowed) if allowed else Failure("not_found")


def _extra_route(line: str) -> Route:
    found = _EXTRA_ROUTE.fullmatch(line)
    if not found:
        raise ConfigurationError(f'Write extra_routes like "GET /api/sdk/v1/things/{{id}}", not {quoted(line)}.')
    template = _ID_AFTER.sub(lambda place: f"/{place[1]}s/{{{place[1].replace('-', '_')}_id}}", found[2])
    names = _PLACEHOLDER.findall(template)
    if len(set(names)) < len(names):
        raise ConfigurationError(f"Give each placeholder in the extra route {quoted(line)} its own name.")
    return Route("extra", found[1].upper(), template, uploads=True)
