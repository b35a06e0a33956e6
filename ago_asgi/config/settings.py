"""Read and check what `Ago(...)` is given. No error here quotes a value that could be a secret."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, cast
from urllib.parse import quote, unquote

import httpx
from pydantic import ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from starlette.requests import Request

from ..errors import ConfigurationError, logger, quoted
from ..identity import Identify, Identity, from_session
from ..runtime.callbacks import MaybeAwaitable, require_parameters
from .checks import string_list, web_address
from .display import Display
from .limits import Limits, Timeouts
from .tenant import MIN_SECRET_LENGTH, Tenant
from .visitors import Visitor, derive_key, derive_visitor, guest_identity

_CALLBACK_PARAMETERS = {
    "identify": ("request",),
    "tenant": ("request", "identity"),
    "authorize": ("request", "identity", "action"),
    "transport": (),
}
_TYPES = {
    "allow_anonymous": bool,
    "starter_agents": bool,
    "verify_ownership": bool,
    "carry_guest_chat": bool,
    "limits": Limits,
    "timeouts": Timeouts,
    "display": Display,
}
_SWITCH_OFF = "To run without AGO, as in CI, set AGO_ENABLED=false or pass enabled=False."
QUOTED_SECRET = (
    "The secret (AGO_SECRET) begins and ends with a quote, as when Docker's --env-file keeps them. "
    "The quotes count as part of it, so visitors get other ids, and other history, than without them."
)
QUOTED_SECRET_FIX = "If this site has run without the quotes, remove them. If it has always run with them, keep them."


@dataclass(frozen=True, slots=True)
class Action:
    """What a request asks for, as `authorize` sees it. The ids are the browser's claims.

    Attributes:
        name: The route's action, such as `send` or `read_conversation`.
        agent: The real id of the agent that the request is for, if it is for one.
        conversation_id: The conversation that the request names, if any.
        message_id: The message that the request names, if any.
        tool_call_id: The tool call or question that the request names, if any.
        tenant: The tenant that the request would go to.
        function: The name of the server function that a question, a card or a pressed button belongs to.
    """

    name: str
    agent: str | None = None
    conversation_id: str | None = None
    message_id: str | None = None
    tool_call_id: str | None = None
    tenant: Tenant | None = None
    function: str | None = None


Authorize: TypeAlias = Callable[[Request, Identity, Action], MaybeAwaitable[bool]]
ChooseTenant: TypeAlias = Callable[[Request, Identity], MaybeAwaitable[Tenant | None]]
TransportFactory: TypeAlias = Callable[[], httpx.AsyncBaseTransport]


class Environment(BaseSettings):
    """The settings that an `AGO_*` variable supplies when the argument is left out."""

    model_config = SettingsConfigDict(env_prefix="AGO_", hide_input_in_errors=True)

    base_url: str | None = None
    secret: str | None = None
    agent: str | None = None
    enabled: bool | None = None
    redis_url: str | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _trim(cls, value: object) -> object:
        return (value.strip() or None) if isinstance(value, str) else value


def read_environment(**arguments: Any) -> Environment:
    try:
        environment = Environment(**{name: value for name, value in arguments.items() if value is not None})
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        expected = "true or false" if name == "enabled" else "a string"
        raise ConfigurationError(f"{name} (AGO_{name.upper()}) must be {expected}.") from None
    # The quotes are not stripped, since that would change the ids of a site that has always had them.
    if environment.enabled is not False and is_quoted(environment.secret or ""):
        logger.warning("%s %s", QUOTED_SECRET, QUOTED_SECRET_FIX)
    return environment


def is_quoted(value: str) -> bool:
    return value.startswith(("'", '"')) and value.endswith(value[0])


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`Ago`'s arguments, checked.

    `base_url`, `agent`, `agents` and `headers` describe only the site's own tenant. While serving a request, read them
    from `visitor.tenant`.
    """

    base_url: str
    secret: str = field(repr=False)
    agent: str | None
    agents: Mapping[str, str]
    identify: Identify | None
    allow_anonymous: bool
    authorize: Authorize | None
    headers: Mapping[str, str] = field(repr=False)
    trusted_origins: frozenset[str]
    limits: Limits
    timeouts: Timeouts
    transport: TransportFactory | None
    display: Display
    redis_url: str | None = field(repr=False)
    tenant: ChooseTenant | None
    starter_agents: bool
    verify_ownership: bool
    carry_guest_chat: bool
    # The address of the `FakeAgo` that answers in place of every tenant.
    stand_in: str | None = None

    def __post_init__(self) -> None:
        if self.identify is cast(object, from_session):
            raise ConfigurationError("from_session makes the function, so call it: identify=from_session().")
        for name, parameters in _CALLBACK_PARAMETERS.items():
            if (callback := getattr(self, name)) is None:
                continue
            if not callable(callback):
                raise ConfigurationError(f"{name} must be a function. Pass the function itself, not its result.")
            require_parameters(name, callback, *parameters)
        for name, kind in _TYPES.items():
            if not isinstance(getattr(self, name), kind):
                raise ConfigurationError(f"{name} must be of type {kind.__name__}.")
        if self.carry_guest_chat and not self.allow_anonymous:
            raise ConfigurationError("carry_guest_chat needs guests who can chat. Pass allow_anonymous=True as well.")

    def key_for(self, purpose: str) -> bytes:
        """Derive a key that is the same for all of the site's tenants."""
        return derive_key(self.secret, purpose)

    @cached_property
    def own_tenant(self) -> Tenant | None:
        """The tenant of the `base_url` argument. A site that passes `tenant` need not have one."""
        return Tenant(self.base_url, self.agent, self.agents, self.headers) if self.base_url else None

    def visitor(self, identity: Identity, tenant: Tenant | None = None) -> Visitor:
        """This identity as a visitor of `tenant`, or else of the site's own tenant."""
        tenant = self.own_tenant if tenant is None else tenant
        if not isinstance(tenant, Tenant):
            raise ConfigurationError(
                'Say which tenant this is for, as in tenant=Tenant("https://acme.api.useago.com").'
            )
        return derive_visitor(self.secret, tenant, identity)

    def guest(self, browser_id: str, tenant: Tenant) -> Visitor:
        return self.visitor(guest_identity(tenant.secret or self.secret, browser_id), tenant)

    def require_complete(self) -> None:
        if not (self.base_url or self.tenant):
            raise ConfigurationError(
                "The tenant's address is missing. Set AGO_BASE_URL or pass base_url, "
                f"such as https://acme.api.useago.com. {_SWITCH_OFF}"
            )
        if len(self.secret) < MIN_SECRET_LENGTH:
            raise ConfigurationError(
                f"The secret is missing or too short. Set AGO_SECRET or pass secret, {MIN_SECRET_LENGTH} characters "
                f"or more, such as the output of `openssl rand -hex 32`, and keep it unchanged. {_SWITCH_OFF}"
            )
        if self.identify is None and not self.allow_anonymous:
            raise ConfigurationError(
                "Nobody could chat. Pass identify, such as from_session(), or allow_anonymous=True, or both."
            )


def clean_origins(given: Iterable[str] | None) -> frozenset[str]:
    origins = set()
    for entry in string_list("trusted_origins", given):
        url = web_address(entry)
        if url is None or url.path != "/" or "*" in entry:
            raise ConfigurationError(
                "Each of trusted_origins must be one origin, such as https://app.example, with no path or wildcard."
            )
        origins.add(f"{url.scheme}://{url.netloc.decode()}")
    return frozenset(origins)


def clean_path(name: str, given: str) -> str:
    if not isinstance(given, str) or re.search(r"^\s*//|://|[?#\\]", given):
        raise ConfigurationError(f"{name} must be a path such as /ago, not {quoted(given)}.")
    return url_prefix(unquote(given.strip()))


def url_prefix(path: str) -> str:
    """A path that a browser cannot mistake for another host: one leading slash, none trailing."""
    return "".join(f"/{quote(segment)}" for segment in path.split("/") if segment)
