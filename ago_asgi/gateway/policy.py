"""Build the request to AGO from what the browser sent: types checked, identity removed, agent allowed.

Keys that this module does not know pass through, because AGO's API grows between our releases.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import Request

from ..errors import Failure
from ..identity import Identity
from ..protocol.names import resembles_server_context, resembles_server_function
from . import shapes
from .access.agents import AgentPolicy
from .bad_input import invalid
from .body.bodies import Body
from .keys import plain_key

MAX_FIELDS = 1000
MAX_QUERY_BYTES = 8192
_IDENTITY_KEYS = frozenset({"email", "jwt", "permission", "permissionid"})
_CALLERS_OWN_KEYS = ("clientfunctions", "clientcontext")
_LANGUAGES = re.compile(r"[A-Za-z0-9*,;=. -]{1,256}")
# The widget adds this key so that no cache can answer in our place.
_CACHE_BUSTER = "_"


@dataclass(slots=True)
class Draft:
    """A body on its way to AGO, already free of what the browser may not say."""

    fields: dict[str, Any]
    identity: Identity
    agents: AgentPolicy
    # The `email` that the browser sent, which is no longer in `fields`.
    claimed_email: object


@dataclass(frozen=True, slots=True)
class BodyPolicy:
    """What a route takes as its body.

    Attributes:
        shape: The types of the fields that we know.
        uploads: Whether the body may be multipart.
        complete: Adds what only the server may say.
    """

    shape: type[shapes.AnyBody] = shapes.AnyBody
    uploads: bool = False
    complete: Callable[[Draft], None] | None = None


def _complete_message(draft: Draft) -> None:
    draft.agents.add_default(draft.fields, "agent_id")
    if draft.identity.metadata:
        draft.fields["metadata"] = draft.fields.get("metadata") or {}


def _complete_ticket(draft: Draft) -> None:
    email = draft.identity.email or draft.claimed_email
    if email:
        draft.fields["email"] = email


def _complete_evaluation(draft: Draft) -> None:
    draft.agents.add_default(draft.fields, "agent")


def _complete_events(draft: Draft) -> None:
    draft.fields["events"] = [draft.agents.checked(event) for event in draft.fields["events"]]


JSON = BodyPolicy()
JSON_OR_UPLOAD = BodyPolicy(uploads=True)
MESSAGE = BodyPolicy(shapes.Message, uploads=True, complete=_complete_message)
FEEDBACK = BodyPolicy(shapes.Feedback)
RESULT = BodyPolicy(shapes.Result)
TICKET = BodyPolicy(uploads=True, complete=_complete_ticket)
NUDGE_EVALUATION = BodyPolicy(complete=_complete_evaluation)
NUDGE_EVENTS = BodyPolicy(shapes.NudgeEvents, complete=_complete_events)


def clean(
    policy: BodyPolicy, body: Body, query_string: bytes, identity: Identity, agents: AgentPolicy
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the fields and the query that may go to AGO."""
    query = _read_query(query_string)
    fields = dict(body.fields or {})
    if policy is JSON and not (fields or query):
        return fields, query  # Most reads bring nothing to clean.
    if len(fields) > MAX_FIELDS:
        raise Failure("too_large", f"The body has more than {MAX_FIELDS:,} fields.")
    for source in (query, fields):
        if source.get("conversation_id") == "":
            del source["conversation_id"]
    shapes.check_shape(policy.shape, fields)
    claimed_email = fields.get("email")
    query = agents.checked(_without_identity(query))
    fields = agents.checked(_without_identity(fields))
    _drop_imitations(query, fields)
    if policy.complete:
        policy.complete(Draft(fields, identity, agents, claimed_email))
    if identity.metadata and isinstance(fields.get("metadata"), dict):
        fields["metadata"] = {**fields["metadata"], **identity.metadata}
    return fields, query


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
        for key in [key for key in source if plain_key(key).startswith(_CALLERS_OWN_KEYS)]:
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
