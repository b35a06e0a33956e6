"""Turn an identity into the ids and headers that stand for it.

AGO files history under the anonymous id and browsers file their state under the viewer key,
so both derivations are stored formats: changing one parts people from their conversations.
"""

import hmac
from dataclasses import dataclass, field
from uuid import UUID

import idna

from .callbacks import call_guard
from .errors import Failure, logger
from .identity import Identity, clean_token


@dataclass(frozen=True, slots=True)
class Visitor:
    """`anon_id` is a credential that only AGO sees. `viewer` owns turns and budgets, and the browser may know it."""

    identity: Identity
    anon_id: str = field(repr=False)
    viewer: str

    async def headers(self) -> dict[str, str]:
        """Built afresh for each request to AGO, since a turn can outlast a short-lived token."""
        identity = self.identity
        headers = {**(identity.headers or {}), "x-user-anon-id": self.anon_id}
        if identity.email and (email := _ascii_email(identity.email)):
            headers["x-user-email"] = email
        if identity.permission:
            headers["x-widget-permission"] = identity.permission
        if callable(identity.jwt):
            headers["authorization"] = f"Bearer {_minted(await call_guard('The jwt function', identity.jwt, identity))}"
        elif identity.jwt:
            headers["authorization"] = f"Bearer {identity.jwt}"
        return headers


class Visitors:
    """Derives each visitor's ids from the site's secret."""

    def __init__(self, secret: str, tenant: str) -> None:
        self._secret = secret.encode()
        self._viewer_key = self.key_for(f"viewer:{tenant}")

    def key_for(self, purpose: str) -> bytes:
        # No visitor's message starts with "key:", so no anonymous id gives away part of a key.
        return _sign(self._secret, f"key:{purpose}")

    def known(self, identity: Identity) -> Visitor:
        """A signed-in visitor, or a guest whose identity came from `guest`."""
        subject = f"user:{identity.id}" if identity.signed_in else f"anon:{identity.anon_id}"
        anon_id = identity.anon_id or self._anon_id(subject)
        return Visitor(identity, anon_id, _sign(self._viewer_key, subject)[:16].hex())

    def guest(self, browser_id: str) -> Visitor:
        return self.known(Identity(None, anon_id=self._anon_id(f"guest:{browser_id}")))

    def _anon_id(self, subject: str) -> str:
        return str(UUID(bytes=_sign(self._secret, subject)[:16], version=4))


def _sign(key: bytes, message: str) -> bytes:
    return hmac.digest(key, message.encode(errors="surrogatepass"), "sha256")


def _minted(token: object) -> str:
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
