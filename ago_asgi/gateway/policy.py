"""Build the request to AGO from what the browser sent: types checked, identity removed, agent allowed.

Keys that this module does not know pass through, because AGO's API grows between our releases.
"""

import re
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails
from starlette.requests import Request

from ..errors import Failure, quoted
from ..identity import Identity
from ..protocol.names import resembles_server_context, resembles_server_function
from ..settings import Action
from ..tenant import Tenant
from ..upstream.client import Outgoing
from ..visitors import Visitor
from .bodies import Body, invalid, invalid_field
from .routes import ID_PATTERN, Route

MAX_QUERY_BYTES = 8192
# Compared without case or punctuation, since nothing says how loosely AGO reads a key.
_IDENTITY_KEYS = frozenset({"email", "jwt", "permission", "permissionid"})
_AGENT_KEYS = frozenset({"agent", "agentid"})
_CALLERS_OWN_KEYS = ("clientfunctions", "clientcontext")
_NOT_A_LETTER = re.compile(r"[\W_]")
_LANGUAGES = re.compile(r"[A-Za-z0-9*,;=. -]{1,256}")
_DEFAULT_AGENT_FIELD = {"send": "agent_id", "proactive_evaluate": "agent"}

Shape = TypeVar("Shape", bound=BaseModel)
Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]


class _Shape(BaseModel):
    model_config = ConfigDict(strict=True)


class _Function(_Shape):
    name: str


class _Context(_Shape):
    entries: dict[str, Any] | None = None


class _AnyBody(_Shape):
    conversation_id: Id | None = None
    message_id: Id | None = None
    tool_call_id: Id | None = None
    client_functions: Annotated[list[_Function], Field(fail_fast=True)] | None = None
    client_context: _Context | None = None


class _Send(_AnyBody):
    content: str
    client_functions_mode: str | None = None
    hidden: bool | None = None
    metadata: dict[str, Any] | None = None


class _Submit(_AnyBody):
    form_data: dict[str, Any] = Field(alias="formData")


class _Events(_AnyBody):
    events: Annotated[list[dict[str, Any]], Field(fail_fast=True)]


_SHAPES: dict[str, type[_AnyBody]] = {
    "send": _Send,
    "submit": _Submit,
    "proactive_events": _Events,
}


def build_request(
    request: Request,
    query_string: bytes,
    route: Route,
    ids: dict[str, str],
    body: Body,
    visitor: Visitor,
) -> tuple[Outgoing, list[Action]]:
    """Return what to send, and what `authorize` must allow first: one action for each agent that it names."""
    identity = visitor.identity
    agents = _AgentPolicy(identity, visitor.tenant)
    query = _read_query(query_string)
    fields = dict(body.fields or {})
    for source in (query, fields):
        if source.get("conversation_id") == "":
            del source["conversation_id"]
    check_shape(_SHAPES.get(route.name, _AnyBody), fields)
    visitors_own_email = fields.get("email")
    query, fields = agents.checked(_without_identity(query)), agents.checked(_without_identity(fields))

    _drop_imitations(query, fields)
    if route.name == "proactive_events":
        fields["events"] = [agents.checked(event) for event in fields["events"]]
    if route.name == "create_ticket" and (email := identity.email or visitors_own_email):
        fields["email"] = email
    if (key := _DEFAULT_AGENT_FIELD.get(route.name)) and key not in fields and (agent := agents.default()):
        fields[key] = agent
    if identity.metadata and (route.name == "send" or isinstance(fields.get("metadata"), dict)):
        fields["metadata"] = {**(fields.get("metadata") or {}), **identity.metadata}

    outgoing = Outgoing(
        route.method,
        route.path(ids),
        fields if fields or body.fields is not None else None,
        body.uploads,
        urlencode(query, doseq=True),
        language_of(request),
    )
    named = [_one_id(name, ids, fields, query) for name in ("conversation_id", "message_id", "tool_call_id")]
    used: list[str | None] = list(agents.used) or [None]
    return outgoing, [Action(route.name, agent, *named, tenant=visitor.tenant) for agent in used]


def language_of(request: Request) -> str | None:
    language = request.headers.get("accept-language", "")
    return language if _LANGUAGES.fullmatch(language) else None


def check_shape(shape: type[Shape], fields: dict[str, Any]) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        first, *others = error.errors(include_input=False, include_url=False, include_context=False)
    problem, path = first, _path_in(fields, first)
    # Each member of a union reports its own problem, and the one that got further is the one that was meant.
    if others and (deeper := _path_in(fields, others[0])).startswith(f"{path}."):
        problem, path = others[0], deeper
    reason = "Input should be an object" if problem["type"].startswith("model_") else problem["msg"][:200]
    raise invalid_field(path, reason)


def _path_in(value: Any, problem: ErrorDetails) -> str:
    """Where a problem is, less the names that pydantic gives to the members of a union."""
    steps, missing = (
        (problem["loc"][:-1], problem["loc"][-1:]) if problem["type"] == "missing" else (problem["loc"], ())
    )
    path = []
    for step in steps:
        if step in value if isinstance(value, dict) else isinstance(value, list) and isinstance(step, int):
            path.append(step)
            value = value[step]
    return ".".join(map(str, (*path, *missing)))


def _read_query(raw: bytes) -> dict[str, Any]:
    """A key's value is a string, or a list where the key repeats."""
    if not raw:
        return {}
    if len(raw) > MAX_QUERY_BYTES:
        raise Failure("too_large", f"The query is over the limit of {MAX_QUERY_BYTES:,} bytes.")
    values: dict[str, list[str]] = {}
    for key, value in parse_qsl(raw.decode(errors="replace"), keep_blank_values=True):
        values.setdefault(key, []).append(value)
    return {key: given[0] if len(given) == 1 else given for key, given in values.items()}


def _plain(key: str) -> str:
    return _NOT_A_LETTER.sub("", key).casefold()


def _without_identity(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if _plain(key) not in _IDENTITY_KEYS}


def _drop_imitations(query: dict[str, Any], fields: dict[str, Any]) -> None:
    """Remove the functions and context that the browser passes off as the server's."""
    for source in (query, fields):
        for key in [key for key in source if _plain(key).startswith(_CALLERS_OWN_KEYS)]:
            # Only the one spelling, in the body, is checked below.
            if source is query or key not in ("client_functions", "client_functions_mode", "client_context"):
                del source[key]
    if functions := fields.get("client_functions"):
        fields["client_functions"] = [entry for entry in functions if not resembles_server_function(entry["name"])]
    if context := fields.get("client_context"):
        entries = {
            key: entry for key, entry in (context.get("entries") or {}).items() if not resembles_server_context(key)
        }
        others = {key: value for key, value in context.items() if not resembles_server_context(key)}
        fields["client_context"] = {**others, "entries": entries}


def _one_id(name: str, *sources: dict[str, Any]) -> str | None:
    """`authorize` judges one id of each kind, so AGO must not be able to find another in the same request."""
    given = [source[name] for source in sources if source.get(name) is not None]
    if any(not isinstance(value, str) or value != given[0] for value in given):
        raise invalid(f"The request names more than one {name}.")
    return given[0] if given else None


class _AgentPolicy:
    def __init__(self, identity: Identity, tenant: Tenant) -> None:
        self.used: dict[str, None] = {}
        self._default = identity.agent or tenant.agent
        self._others = tenant.agents

    def default(self) -> str | None:
        if self._default:
            self.used[self._default] = None
        return self._default

    def checked(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Replace each agent's name with its real id, and leave out a blank one."""
        checked = {}
        for key, value in fields.items():
            if _plain(key) not in _AGENT_KEYS:
                checked[key] = value
            elif not isinstance(value, str | None):
                raise invalid_field(key, "Input should be a valid string")
            elif value and value.strip():
                checked[key] = self._real_id(value.strip())
        return checked

    def _real_id(self, name: str) -> str:
        agent = self._others.get(name.casefold())
        if agent is None and self._default and name.casefold() == self._default.casefold():
            agent = self._default
        if agent is None:
            cause = f"The browser asked for the agent {quoted(name)}. Add it to agents if it may."
            raise Failure("agent_not_allowed", cause=cause)
        self.used[agent] = None
        return agent
