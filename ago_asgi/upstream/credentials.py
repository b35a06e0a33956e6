"""Keep the credentials that we send to AGO out of whatever it sends back."""

import base64
import json
import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import httpx

from ..protocol.frames import without_needless_escapes

_HIDDEN = "[hidden]"
# These say who is asking or what for, and prove nothing. An answer may well quote the visitor's email.
_PUBLIC_HEADER = re.compile(r"accept|content-|(host|origin|referer|user-agent|x-user-email|x-widget-permission)$")
_SECRET_HEADER = re.compile(r"auth|token|key|secret|pass|cookie|session|signature|credential|anon-id")
# Anything shorter would also be found in ordinary text. Under any other name, a short value is taken for a label.
_SHORTEST_UNDER_A_SECRET_NAME = 8
_SHORTEST = 16
# How `{"` reads in base64, and so how every JWT begins.
_JWT_START = "eyJ"
_CLAIMS_OF_ONE_ISSUE = ("iat", "nbf", "exp", "jti")


class Credentials:
    """The JWT, the visitor id and the secret header values of one or more requests."""

    __slots__ = ("_secrets",)

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # Longest first, since one may hold another.
        self._secrets = sorted(set(secrets), key=len, reverse=True)

    @classmethod
    def of(cls, request: httpx.Request) -> "Credentials":
        """Ask once the request is sent, since the host's transport may add a header of its own."""
        return cls(_secrets_of(request))

    def including(self, others: "Credentials") -> "Credentials":
        return Credentials([*self._secrets, *others._secrets]) if self._secrets else others

    def hide(self, text: str) -> str:
        """JSON text with `[hidden]` in place of each credential, however it was escaped."""
        plain = without_needless_escapes(text)
        for secret in self._secrets:
            if secret in plain:
                text = plain = plain.replace(secret, _HIDDEN)
            if secret.startswith(_JWT_START) and secret.partition(".")[0] in plain:
                text = plain = _without_earlier_tokens(plain, secret)
        return text


NO_CREDENTIALS = Credentials()


def _without_earlier_tokens(text: str, token: str) -> str:
    """History may quote a JWT that was minted for an earlier request, and that is still valid."""
    header, claims = token.partition(".")[0], _lasting_claims(token)
    signed_alike = re.compile(rf"{re.escape(header)}\.[\w-]++\.[\w-]{{40,}}+", re.ASCII)
    return signed_alike.sub(lambda found: _HIDDEN if claims and _lasting_claims(found[0]) == claims else found[0], text)


def _lasting_claims(token: str) -> dict[str, object] | None:
    """What a JWT says, less the claims that differ each time it is minted. None for any other text."""
    try:
        _, payload, _ = token.split(".")
        claims = json.loads(base64.urlsafe_b64decode(payload + "=="))
        return {name: value for name, value in claims.items() if name not in _CLAIMS_OF_ONE_ISSUE}
    except (ValueError, AttributeError, RecursionError):
        return None


@lru_cache
def _shortest_secret_under(raw_name: bytes) -> float:
    name = raw_name.decode("latin-1").lower()
    if _PUBLIC_HEADER.match(name):
        return math.inf
    return _SHORTEST_UNDER_A_SECRET_NAME if _SECRET_HEADER.search(name) else _SHORTEST


def _secrets_of(request: httpx.Request) -> Iterator[str]:
    for name, raw_value in request.headers.raw:
        shortest = _shortest_secret_under(name)
        if len(raw_value) < shortest:
            continue
        # AGO may quote the token without "Bearer", or the value of one cookie.
        secret_part = raw_value.decode(request.headers.encoding).removeprefix("Bearer ")
        words = [word.rstrip(";,") for word in secret_part.split()]
        after_equals = [word.partition("=")[2] for word in words]
        for secret in {secret_part, *words[1:], *after_equals}:
            if len(secret) >= shortest:
                yield json.dumps(secret)[1:-1]
