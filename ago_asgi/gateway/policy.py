"""Build the request to AGO from what the browser sent: types checked, identity removed, agent allowed.

Keys that this module does not know pass through, because AGO's API grows between our releases.
"""

import re
from typing import Annotated, Any, ClassVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request

from ..errors import Failure
from ..identity import Identity
from ..protocol.names import plain_key, resembles_server_context, resembles_server_function
from .access.agents import AgentPolicy
from .bad_input import invalid
from .body.bodies import Body
from .routing import ID_PATTERN
from .shapes import check_shape

MAX_FIELDS = 1000
MAX_QUERY_BYTES = 8192
# AGO's own limit.
MAX_COMMENT_LENGTH = 5000
_IDENTITY_KEYS = frozenset({"email", "jwt", "permission", "permissionid"})
_FUNCTION_AND_CONTEXT_KEYS = ("clientfunctions", "clientcontext")
_LANGUAGES = re.compile(r"[A-Za-z0-9*,;=. -]{1,256}")
# The widget adds this key so that no cache can answer in our place.
_CACHE_BUSTER = "_"
_Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class _Function(_Strict):
    name: str


class _Context(_Strict):
    entries: dict[str, Any] | None = None


class Json(_Strict):
    """The body that a route takes, with the types of the fields that we know."""

    uploads: ClassVar[bool] = False

    conversation_id: _Id | None = None
    message_id: _Id | None = None
    tool_call_id: _Id | None = None
    guest_conversation_id: _Id | None = None
    client_functions: Annotated[list[_Function], Field(fail_fast=True)] | None = None
    client_context: _Context | None = None

    def complete(self, fields: dict[str, Any], identity: Identity, agents: AgentPolicy) -> None:
        """Add to the cleaned `fields` what only the server may say."""


class JsonOrUpload(Json):
    uploads = True


class Message(JsonOrUpload):
    content: str
    client_functions_mode: str | None = None
    hidden: bool | None = None
    metadata: dict[str, Any] | None = None

    def complete(self, fields: dict[str, Any], identity: Identity, agents: AgentPolicy) -> None:
        agents.add_default(fields, "agent_id")
        if identity.metadata:
            fields["metadata"] = self.metadata or {}


class Ticket(JsonOrUpload):
    email: Any = None

    def complete(self, fields: dict[str, Any], identity: Identity, agents: AgentPolicy) -> None:
        if email := identity.email or self.email:
            fields["email"] = email


class Feedback(Json):
    comment: Annotated[str, Field(max_length=MAX_COMMENT_LENGTH)] | None = None


class Result(Json):
    form_data: dict[str, Any] = Field(alias="formData")


class NudgeEvaluation(Json):
    def complete(self, fields: dict[str, Any], identity: Identity, agents: AgentPolicy) -> None:
        agents.add_default(fields, "agent")


class NudgeEvents(Json):
    events: Annotated[list[dict[str, Any]], Field(fail_fast=True)]

    def complete(self, fields: dict[str, Any], identity: Identity, agents: AgentPolicy) -> None:
        fields["events"] = [agents.checked(event) for event in self.events]


def clean(
    shape: type[Json], body: Body, query_string: bytes, identity: Identity, agents: AgentPolicy
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the fields and the query that may go to AGO."""
    query = _read_query(query_string)
    fields = dict(body.fields or {})
    if len(fields) > MAX_FIELDS:
        raise Failure("too_large", f"The body has more than {MAX_FIELDS:,} fields.")
    for source in (query, fields):
        if source.get("conversation_id") == "":
            del source["conversation_id"]
    given = check_shape(shape, fields)
    query = agents.checked(_without_identity(query))
    fields = agents.checked(_without_identity(fields))
    _drop_imitations(query, fields)
    given.complete(fields, identity, agents)
    if identity.metadata and isinstance(fields.get("metadata"), dict):
        fields["metadata"] = {**fields["metadata"], **identity.metadata}
    return fields, query


def take_conversation_hint(query: dict[str, Any]) -> str | None:
    """Take out the key with which a page says where a message or a call belongs. AGO knows nothing of it."""
    hint: object = query.pop("in_conversation", None) or None
    if hint is None or (isinstance(hint, str) and re.fullmatch(ID_PATTERN, hint)):
        return hint
    raise invalid("The query's in_conversation must be the id of one conversation.")


def language_of(request: Request) -> str | None:
    language = request.headers.get("accept-language", "")
    return language if _LANGUAGES.fullmatch(language) else None


def _read_query(raw: bytes) -> dict[str, Any]:
    """A key's value is a string, or a list where the key repeats."""
    if not raw:
        return {}
    if len(raw) > MAX_QUERY_BYTES:
        raise Failure("too_large", f"The query is over the limit of {MAX_QUERY_BYTES:,} bytes.")
    values: dict[str, list[str]] = {}
    for key, value in parse_qsl(raw.decode(errors="replace"), keep_blank_values=True):
        values.setdefault(key, []).append(value)
    values.pop(_CACHE_BUSTER, None)
    return {key: given[0] if len(given) == 1 else given for key, given in values.items()}


def _without_identity(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if plain_key(key) not in _IDENTITY_KEYS}


def _drop_imitations(query: dict[str, Any], fields: dict[str, Any]) -> None:
    """Remove the functions and context that the browser passes off as the server's."""
    for source in (query, fields):
        for key in [key for key in source if plain_key(key).startswith(_FUNCTION_AND_CONTEXT_KEYS)]:
            # Only these exact keys of the body are checked below, so a lookalike must not reach AGO.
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


def one_id(name: str, *sources: dict[str, Any]) -> str | None:
    """`authorize` judges one id of each kind, so AGO must not be able to find another in the same request."""
    found = None
    for source in sources:
        value = source.get(name)
        if value is None:
            continue
        if not isinstance(value, str) or found not in (None, value):
            raise invalid(f"The request names more than one {name}.")
        found = value
    return found
