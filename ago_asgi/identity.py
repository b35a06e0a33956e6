"""Who a visitor is, as the host's own login knows it. AGO takes all of it as fact."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias
from uuid import UUID

from pydantic_core import to_jsonable_python
from starlette.requests import Request

from .errors import ConfigurationError, Failure
from .protocol.headers import clean_header_value, clean_headers, clean_text
from .runtime.callbacks import MaybeAwaitable, require_parameters
from .texts import lazy_as_json

TokenSource: TypeAlias = Callable[["Identity"], MaybeAwaitable[str]]
Identify: TypeAlias = Callable[[Request], MaybeAwaitable["Identity | None"]]

_BEARER = re.compile(r"^bearer(\s+|$)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Identity:
    """A visitor. Build it from the host's login state, never from a value that the browser can choose.

    Args:
        id: Unique across the site. It is `None` only for a guest, whose identity is made for you.
        email: An address that you have verified.
        jwt: A token for AGO, or a function from the identity to one, which is asked before each request to AGO.
        permission: The name of one of the tenant's permissions.
        agent: Replaces the default agent for this visitor.
        metadata: Sent with each message. It wins over the page's, key by key.
        headers: More headers for this visitor's requests to AGO.
        anon_id: Replaces the derived visitor id, to keep history that AGO already holds under another.
        data: Any object of yours. It stays in this process, for callbacks and server functions.
    """

    id: str | int | UUID | None
    email: str | None = None
    jwt: str | TokenSource | None = field(default=None, repr=False)
    permission: str | None = None
    agent: str | None = None
    metadata: Mapping[str, Any] | None = field(default=None, hash=False)
    headers: Mapping[str, str] | None = field(default=None, repr=False, hash=False)
    anon_id: str | None = field(default=None, repr=False)
    data: Any = field(default=None, repr=False, hash=False)

    def __post_init__(self) -> None:
        try:
            for name, clean in _CLEANERS.items():
                if (value := getattr(self, name)) is not None:
                    cleaned = clean(f"Identity.{name}", value)
                    object.__setattr__(self, name, None if cleaned == "" else cleaned)
        except ValueError as error:
            raise Failure("identity_error", cause=str(error)) from None

    @property
    def signed_in(self) -> bool:
        """False for a guest."""
        return self.id is not None


def clean_token(label: str, token: object) -> str:
    return _BEARER.sub("", clean_header_value(label, token))


def _clean_id(label: str, value: object) -> str | int | UUID:
    if isinstance(value, int | UUID) and not isinstance(value, bool):
        return value
    if isinstance(value, str) and (text := clean_text(label, value)):
        return text
    raise ValueError(f"{label} must be a non-empty string, an integer or a UUID.")


def _clean_metadata(label: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{label} must be a mapping.")
    try:
        cleaned: dict[str, Any] = to_jsonable_python(dict(value), inf_nan_mode="null", fallback=lazy_as_json)
    except ValueError:
        raise ValueError(f"{label} holds a value with no JSON form. Put host objects in Identity.data.") from None
    return cleaned


_CLEANERS: dict[str, Callable[[str, object], object]] = {
    "id": _clean_id,
    "email": clean_text,
    "jwt": lambda label, value: value if callable(value) else clean_token(label, value),
    "permission": clean_header_value,
    "agent": clean_text,
    "metadata": _clean_metadata,
    "headers": lambda _, value: clean_headers(value),
    "anon_id": clean_header_value,
}


def from_session(
    id: str = "user_id", email: str | None = "email", jwt: str | TokenSource | None = None
) -> Callable[[Request], Awaitable[Identity | None]]:
    """Identify visitors by keys of `request.session`; `"user.email"` reaches into a mapping.

    Args:
        id: The key of the user's id. A session without it is nobody.
        email: The key of the user's email, or `None` to send none.
        jwt: The key of a token, or a function from the identity to one. Prefer the function, since a cookie session
            can be read by its owner.
    """
    if not (isinstance(id, str) and id.strip() and isinstance(email, str | None)):
        raise ConfigurationError('from_session takes the names of session keys, such as id="user_id", email="email".')
    if not (callable(jwt) or isinstance(jwt, str | None)):
        raise ConfigurationError("from_session's jwt is a session key, or a function from an Identity to a token.")
    if callable(jwt):
        require_parameters("from_session's jwt", jwt, "identity")

    async def identify(request: Request) -> Identity | None:
        if "session" not in request.scope:
            raise ConfigurationError(
                "from_session reads request.session, but this request has none. "
                "Add SessionMiddleware to the host app, or pass an identify that uses your own login."
            )
        session = request.session
        user_id = _look_up(session, id)
        if user_id is None:
            return None
        return Identity(user_id, _look_up(session, email), jwt if callable(jwt) else _look_up(session, jwt))

    return identify


def _look_up(session: Mapping[str, Any], key: str | None) -> Any:
    if key is None:
        return None
    key = key.strip()
    if key in session:
        return session[key]
    head, dot, rest = key.partition(".")
    inner = session.get(head)
    return _look_up(inner, rest) if dot and isinstance(inner, Mapping) else None
