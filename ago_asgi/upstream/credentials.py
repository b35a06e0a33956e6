"""Keep the credentials that we send to AGO out of whatever it sends back."""

import base64
import json
import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import httpx

from ..protocol.frames import without_needless_escapes
from ..protocol.replies import holds_an_error

_HIDDEN = "[hidden]"
# These say who is asking or what for, and prove nothing. An answer may well quote the visitor's email.
_PUBLIC_HEADER = re.compile(r"accept|content-|(host|origin|referer|user-agent|x-user-email|x-widget-permission)$")
_SECRET_HEADER = re.compile(r"auth|token|key|secret|pass|cookie|session|signature|credential|anon-id")
# Under any other name, a short value is taken for a label. So is a value such as "1" or "yes" under any name.
_SHORTEST_UNDER_A_SECRET_NAME = 4
_SHORTEST = 16
# A shorter one could be a part of any word or id, so it counts only where it stands alone.
_SHORTEST_INSIDE_A_WORD = 8
# So much of a credential's start tells it from ordinary text. A short one is told by its first half.
OPENING_LENGTH = 8
# How `{"` reads in base64, and so how every JWT begins.
_JWT_START = "eyJ"
_CLAIMS_OF_ONE_ISSUE = ("iat", "nbf", "exp", "jti")
# As a visitor's id and most keys are. Such a value has no parts, and JSON writes it as it is.
_is_one_word = re.compile(rb"[\w.-]+").fullmatch
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(?P<ends_a_key>\s*:)?')


class Credentials:
    """The JWT, the visitor id and the secret header values of one or more requests."""

    __slots__ = ("_secrets",)

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # As JSON writes them. Longest first, since one may hold another.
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
                text = plain = _without(secret, plain)
            if secret.startswith(_JWT_START) and secret.partition(".")[0] in plain:
                text = plain = _without_earlier_tokens(plain, secret)
        return text

    def hide_in_answer(self, text: str) -> str:
        """Like `hide`, for text that is no longer JSON."""
        for secret in self._hidden_in_answers():
            text = _as_a_word(secret).sub(_HIDDEN, text) if _is_short(secret) else text.replace(secret, _HIDDEN)
            if secret.startswith(_JWT_START):
                text = _without_earlier_tokens(text, secret)
        return text

    def openings(self) -> tuple[str, ...]:
        """How the credentials begin. An answer that holds none of these is not spelling one out."""
        return tuple(map(_opening_of, self._hidden_in_answers()))

    def split_unfinished(self, text: str) -> tuple[str, str]:
        """An answer's text with its credentials hidden, and apart from that an end which may yet become one."""
        secrets = self._hidden_in_answers()
        for secret in secrets:
            token = secret.startswith(_JWT_START) and _token_at_the_end(text, secret)
            if token:
                return self.hide_in_answer(text.removesuffix(token)), token
        text = self.hide_in_answer(text)
        start = min((_start_of_unfinished(secret, text) for secret in secrets), default=len(text))
        return text[:start], text[start:]

    def _hidden_in_answers(self) -> list[str]:
        secrets = (secret for secret in self._secrets if not _reads_as_prose(secret))
        return [json.loads(f'"{secret}"') if "\\" in secret else secret for secret in secrets]


NO_CREDENTIALS = Credentials()


def _without(secret: str, text: str) -> str:
    if not _is_short(secret):
        return text.replace(secret, _HIDDEN)
    if _reads_as_prose(secret) and not holds_an_error(text):
        return text
    word = _as_a_word(secret)
    # In values only: it may also be a number, a `true` or a key of the JSON around them.
    return _JSON_STRING.sub(lambda string: string[0] if string["ends_a_key"] else word.sub(_HIDDEN, string[0]), text)


def _is_short(secret: str) -> bool:
    return len(secret) < _SHORTEST_INSIDE_A_WORD


def _as_a_word(secret: str) -> re.Pattern[str]:
    """Matches the secret unless it is part of a longer word or id. In JSON, an escaped line end may come before it."""
    return re.compile(rf"(?:(?<![\w\\-])|(?<=\\[nrt])){re.escape(secret)}(?![\w-])", re.ASCII)


def _reads_as_prose(secret: str) -> bool:
    """An answer may say "acme" or "1042" and mean no credential, so such a value is hidden in errors only."""
    return _is_short(secret) and (secret.isalpha() or secret.isdigit())


def _opening_of(secret: str) -> str:
    return secret[: min(OPENING_LENGTH, len(secret) // 2)]


def _start_of_unfinished(secret: str, text: str) -> int:
    """Where the text begins to spell the secret and is cut off by its own end. Its length if it does not."""
    opening = _opening_of(secret)
    start = text.find(opening, max(0, len(text) - len(secret) + 1))
    while start >= 0 and not secret.startswith(text[start:]):
        start = text.find(opening, start + 1)
    return len(text) if start < 0 else start


def _token_at_the_end(text: str, token: str) -> str:
    """A JWT with this one's header that ends the text. Only once it is whole can its claims say whose it is."""
    header = re.escape(token.partition(".")[0])
    found = re.search(rf"{header}(?:\.[\w-]{{0,8192}}+){{1,2}}\Z", text, re.ASCII)
    return found[0] if found else ""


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
        if _is_one_word(raw_value):
            yield raw_value.decode()
            continue
        # AGO may quote the token without "Bearer", or the value of one cookie.
        secret_part = raw_value.decode(request.headers.encoding).removeprefix("Bearer ")
        words = [word.rstrip(";,") for word in secret_part.split()]
        after_equals = [word.partition("=")[2] for word in words]
        for secret in {secret_part, *words[1:], *after_equals}:
            if len(secret) >= shortest:
                yield json.dumps(secret)[1:-1]
