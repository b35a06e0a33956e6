"""One account at AGO, as a plain value. It holds no connection, so a tenant that is idle costs nothing."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import FrozenInstanceError
from functools import lru_cache
from types import MappingProxyType

from ..errors import ConfigurationError
from ..protocol.headers import clean_headers
from .checks import string_list, web_address

MIN_SECRET_LENGTH = 16
_FROZEN = "A Tenant cannot be changed. Make a new one."


# Not a dataclass, or `dataclasses.asdict` on an `Action` or a `CallRecord` would put its secrets in a host's log.
class Tenant:
    """The account at AGO that serves a request. Return one from `Ago(tenant=...)`.

    `Ago`'s own `agent`, `agents` and `headers` never apply to it.

    Args:
        base_url: The tenant's API address, such as `https://acme.api.useago.com`. It tells tenants apart.
        agent: The agent that answers when the browser names none.
        agents: Other agents that the browser may name: a list, or a mapping from a public alias to the real id.
        headers: Fixed headers for this tenant, such as its credential.
        secret: Replaces `Ago`'s secret as the source of this tenant's visitor ids.
    """

    # The secrets are kept out of `vars`, which is what FastAPI's `jsonable_encoder` writes out.
    __slots__ = ("__dict__", "headers", "secret")

    base_url: str
    agent: str | None
    agents: Mapping[str, str]
    headers: Mapping[str, str]
    secret: str | None

    def __init__(
        self,
        base_url: str,
        agent: str | None = None,
        agents: Mapping[str, str] | Iterable[str] | None = None,
        headers: Mapping[str, str] | None = None,
        secret: str | None = None,
    ) -> None:
        if not isinstance(base_url, str):
            raise ConfigurationError("Tenant's base_url must be a string, such as https://acme.api.useago.com.")
        if not isinstance(agent, str | None):
            raise ConfigurationError("Tenant's agent must be a string.")
        if secret is not None and not (isinstance(secret, str) and len(secret.strip()) >= MIN_SECRET_LENGTH):
            raise ConfigurationError(f"Tenant's secret must be a string of {MIN_SECRET_LENGTH} characters or more.")
        vars(self).update(
            base_url=clean_base_url(base_url.strip()),
            agent=(agent or "").strip() or None,
            agents=MappingProxyType(clean_agents(agents)),
        )
        object.__setattr__(self, "headers", MappingProxyType(clean_fixed_headers(headers)))
        object.__setattr__(self, "secret", secret and secret.strip())

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(_FROZEN)

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(_FROZEN)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tenant) and self._arguments() == other._arguments()

    def __hash__(self) -> int:
        return hash(self.base_url)

    def __repr__(self) -> str:
        return f"Tenant(base_url={self.base_url!r}, agent={self.agent!r}, agents={dict(self.agents)!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return Tenant, self._arguments()

    def _arguments(self) -> tuple[object, ...]:
        return self.base_url, self.agent, dict(self.agents), dict(self.headers), self.secret


# A host may build its `Tenant` afresh for every request, and parsing an address is most of that cost.
@lru_cache(maxsize=4096)
def clean_base_url(given: str) -> str:
    url = web_address(given)
    if url is None:
        raise ConfigurationError(
            "base_url (AGO_BASE_URL) must look like https://acme.api.useago.com, with no password, query or fragment."
        )
    path = re.sub(r"/api/sdk/v1$", "", url.raw_path.decode().rstrip("/"), flags=re.IGNORECASE)
    return f"{url.scheme}://{url.netloc.decode()}{path}"


def clean_agents(given: Mapping[str, str] | Iterable[str] | None) -> dict[str, str]:
    """Map each name that the browser may use, in lower case, to the id that AGO knows."""
    if given is None:
        return {}
    names = string_list("agents", given)
    real_ids = string_list("agents", given.values()) if isinstance(given, Mapping) else names
    agents = {name.casefold(): real_id for name, real_id in zip(names, real_ids, strict=True)}
    if any(agents[name.casefold()] != real_id for name, real_id in zip(names, real_ids, strict=True)):
        raise ConfigurationError("Two names in agents differ only by letter case. Rename one.")
    return agents


def clean_fixed_headers(given: Mapping[str, str] | None) -> dict[str, str]:
    try:
        return {} if given is None else clean_headers(given)
    except ValueError as error:
        raise ConfigurationError(str(error)) from None
