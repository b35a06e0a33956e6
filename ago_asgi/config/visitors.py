"""Turn an identity into the ids and headers that stand for it.

AGO files history under the anonymous id and browsers file their state under the viewer key,
so both derivations are stored formats: changing one parts people from their conversations.
"""

import hmac
from dataclasses import dataclass, field
from functools import lru_cache
from uuid import UUID

import idna

from ..errors import Failure, logger
from ..identity import Identity, TokenSource, clean_token
from ..runtime.callbacks import call_guard
from .tenant import Tenant

# A visitor makes many requests in a row, so the ids of the most recent ones are not derived again.
_REMEMBERED = 4096


@dataclass(frozen=True, slots=True)
class Visitor:
    """One person at one tenant: the value that travels with a request and with the turn that it starts.

    `anon_id` is a credential that only AGO sees. `viewer` owns turns and budgets, and the browser may know it.
    It differs from tenant to tenant, so whatever is filed under it cannot cross between them.
    """

    identity: Identity
    anon_id: str = field(repr=False)
    viewer: str
    tenant: Tenant
    _secret: str = field(repr=False)

    def key_for(self, purpose: str) -> bytes:
        """Derive a key from the secret that this visitor's ids come from. It is not particular to the visitor."""
        return derive_key(self._secret, purpose)

    async def headers(self, jwt_timeout: float) -> dict[str, str]:
        """The headers that say who this is. They are built for each request, since a turn can outlast a token."""
        identity = self.identity
        headers = {**(identity.headers or {}), "x-user-anon-id": self.anon_id}
        if identity.email and (email := _ascii_email(identity.email)):
            headers["x-user-email"] = email
        if identity.permission:
            headers["x-widget-permission"] = identity.permission
        if callable(identity.jwt):
            headers["authorization"] = f"Bearer {await _mint(identity.jwt, identity, jwt_timeout)}"
        elif identity.jwt:
            headers["authorization"] = f"Bearer {identity.jwt}"
        return headers


def derive_visitor(site_secret: str, tenant: Tenant, identity: Identity) -> Visitor:
    """Derive the ids of a signed-in visitor, or of a `guest_identity`, from the tenant's secret or else the site's."""
    secret = tenant.secret or site_secret
    subject = f"user:{identity.id}" if identity.signed_in else f"anon:{identity.anon_id}"
    anon_id = identity.anon_id or _anon_id(secret, subject)
    return Visitor(identity, anon_id, _viewer(secret, tenant.base_url, subject), tenant, secret)


def guest_identity(secret: str, browser_id: str) -> Identity:
    return Identity(None, anon_id=_anon_id(secret, f"guest:{browser_id}"))


@lru_cache(_REMEMBERED)
def derive_key(secret: str, purpose: str) -> bytes:
    # No visitor's message starts with "key:", so no anonymous id gives away part of a key.
    return _sign(secret.encode(), f"key:{purpose}")


@lru_cache(_REMEMBERED)
def _viewer(secret: str, base_url: str, subject: str) -> str:
    return _sign(derive_key(secret, f"viewer:{base_url}"), subject)[:16].hex()


@lru_cache(_REMEMBERED)
def _anon_id(secret: str, subject: str) -> str:
    return str(UUID(bytes=_sign(secret.encode(), subject)[:16], version=4))


def _sign(key: bytes, message: str) -> bytes:
    return hmac.digest(key, message.encode(errors="surrogatepass"), "sha256")


async def _mint(source: TokenSource, identity: Identity, timeout: float) -> str:
    token = await call_guard("The jwt function", source, identity, within=timeout)
    try:
        if cleaned := clean_token("The token from the jwt function", token):
            return cleaned
        raise ValueError("The jwt function returned an empty token. Return a token, or pass no function.")
    except ValueError as error:
        raise Failure("identity_error", cause=str(error)) from None


def _ascii_email(email: str) -> str | None:
    if email.isascii():
        return email
    mailbox, at, domain = email.rpartition("@")
    try:
        return (mailbox.encode("ascii") + at.encode() + idna.encode(domain, uts46=True)).decode()
    except UnicodeError:
        logger.warning("A visitor's email has no ASCII form, so AGO is not given it. The chat goes on without.")
        return None
