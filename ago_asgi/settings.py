"""Read and check what `Ago(...)` is given. No error here quotes a value that could be a secret."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast
from urllib.parse import quote, unquote

import httpx
from pydantic import ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from starlette.requests import Request

from .callbacks import MaybeAwaitable, require_parameters
from .display import Display
from .errors import ConfigurationError, quoted
from .identity import Identify, Identity, from_session
from .limits import Limits, Timeouts

MIN_SECRET_LENGTH = 16
_CALLBACK_PARAMETERS = {"identify": ("request",), "authorize": ("request", "identity", "action"), "transport": ()}
_SWITCH_OFF = "To run without AGO, as in CI, set AGO_ENABLED=false or pass enabled=False."


@dataclass(frozen=True, slots=True)
class Action:
    """What a request asks for, as `authorize` sees it. The ids are the browser's claims."""

    name: str
    agent: str | None = None
    conversation_id: str | None = None
    message_id: str | None = None
    tool_call_id: str | None = None


Authorize: TypeAlias = Callable[[Request, Identity, Action], MaybeAwaitable[bool]]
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
        return Environment(**{name: value for name, value in arguments.items() if value is not None})
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        expected = "true or false" if name == "enabled" else "a string"
        raise ConfigurationError(f"{name} (AGO_{name.upper()}) must be {expected}.") from None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Checked settings. `base_url` and `secret` are empty only while chat is disabled."""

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
    display: Display = field(default_factory=Display)
    redis_url: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.identify is cast(object, from_session):
            raise ConfigurationError("from_session makes the function, so call it: identify=from_session().")
        for name, parameters in _CALLBACK_PARAMETERS.items():
            if (callback := getattr(self, name)) is None:
                continue
            if not callable(callback):
                raise ConfigurationError(f"{name} must be a function. Pass the function itself, not its result.")
            require_parameters(name, callback, *parameters)
        for name, kind in (("allow_anonymous", bool), ("limits", Limits), ("timeouts", Timeouts), ("display", Display)):
            if not isinstance(getattr(self, name), kind):
                raise ConfigurationError(f"{name} must be of type {kind.__name__}.")

    def require_complete(self) -> None:
        if not self.base_url:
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


def clean_base_url(given: str | None) -> str:
    if given is None:
        return ""
    url = _web_address(given)
    if url is None:
        raise ConfigurationError(
            "base_url (AGO_BASE_URL) must look like https://acme.api.useago.com, with no password, query or fragment."
        )
    path = re.sub(r"/api/sdk/v1$", "", url.raw_path.decode().rstrip("/"), flags=re.IGNORECASE)
    return f"{url.scheme}://{url.netloc.decode()}{path}"


def clean_origins(given: Iterable[str] | None) -> frozenset[str]:
    origins = set()
    for entry in string_list("trusted_origins", given):
        url = _web_address(entry)
        if url is None or url.path != "/" or "*" in entry:
            raise ConfigurationError(
                "Each of trusted_origins must be one origin, such as https://app.example, with no path or wildcard."
            )
        origins.add(f"{url.scheme}://{url.netloc.decode()}")
    return frozenset(origins)


def clean_agents(given: Mapping[str, str] | Iterable[str] | None) -> dict[str, str]:
    """Map each name that the browser may use, in lower case, to the id that AGO knows."""
    names = string_list("agents", given)
    real_ids = string_list("agents", given.values()) if isinstance(given, Mapping) else names
    agents = {name.casefold(): real_id for name, real_id in zip(names, real_ids, strict=True)}
    if any(agents[name.casefold()] != real_id for name, real_id in zip(names, real_ids, strict=True)):
        raise ConfigurationError("Two names in agents differ only by letter case. Rename one.")
    return agents


def clean_public_path(given: str | None) -> str | None:
    if given is None:
        return None
    if not isinstance(given, str) or re.search(r"^\s*//|://|[?#\\]", given):
        raise ConfigurationError(f"public_path must be a path such as /ago, not {quoted(given)}.")
    return url_prefix(unquote(given.strip()))


def url_prefix(path: str) -> str:
    """A path that a browser cannot mistake for another host: one leading slash, none trailing."""
    return "".join(f"/{quote(segment)}" for segment in path.split("/") if segment)


def string_list(name: str, given: Iterable[str] | None) -> list[str]:
    if given is None:
        return []
    entries = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [None]
    cleaned = [entry.strip() for entry in entries if isinstance(entry, str) and entry.strip()]
    if len(cleaned) < len(entries):
        raise ConfigurationError(f"{name} must be a list of non-empty strings.")
    return cleaned


def _web_address(text: str) -> httpx.URL | None:
    try:
        url = httpx.URL(text)
        # Parsed twice, because httpx drops a default port only under a lower-case scheme.
        url = httpx.URL(str(url))
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 65536
    except (httpx.InvalidURL, UnicodeError):
        return None
    return url if usable and not (url.userinfo or re.search(r"[\s?#]", text)) else None
