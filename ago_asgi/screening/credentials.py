"""Keep the credentials that we send to AGO out of whatever it sends back."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

import httpx

from ..protocol.events import AgoEvent, Update
from ..protocol.frames import to_line, without_needless_escapes
from ..protocol.replies import holds_an_error
from ..protocol.statuses import AT_WORK

E = TypeVar("E", bound=AgoEvent)
_HIDDEN = "[hidden]"
# These say who is asking or what for, and prove nothing. An answer may well quote the visitor's email.
_PUBLIC_HEADER = re.compile(
    r"accept|content-|(host|origin|referer|user-agent|x-user-email|x-widget-permission|x-ago-stand-in-for)$"
)
_SECRET_HEADER = re.compile(
    r"auth(?!ors?\b)|token|key(?!word)|secret|cookie|session|signature|credential|anon-id"
    r"|pass(word|wd|phrase|code)|pwd|(?<!com)pass(?![a-z])"
)
# Under any other name, a short word is taken for a label. So is a value such as "1" or "yes" under any name.
_SHORTEST_UNDER_A_SECRET_NAME = 4
_SHORTEST = 16
# A shorter one could be a part of any word or id, so it counts only where it stands alone.
_SHORTEST_INSIDE_A_WORD = 8
# A credential is recognised by this many of its first characters, or by its first half if it is short.
_OPENING_LENGTH = 8
# How `{"` reads in base64, and so how every JWT begins.
_JWT_START = "eyJ"
_CLAIMS_OF_ONE_ISSUE = ("iat", "nbf", "exp", "jti")
_ESCAPED_IN_JSON = re.compile(r'[^ -~]|["\\]')


class Credentials:
    """The JWT, the visitor id and the secret header values of one or more requests."""

    __slots__ = ("_secrets",)

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # Longest first, since one may hold another.
        self._secrets = sorted(set(secrets), key=len, reverse=True)

    @classmethod
    def of(cls, request: httpx.Request) -> "Credentials":
        """The credentials in a request. Call this once it is sent, since the host's transport may add one."""
        return cls(_secrets_of(request))

    def including(self, others: "Credentials") -> "Credentials":
        return Credentials([*self._secrets, *others._secrets]) if self._secrets else others

    def hide(self, data: Any, text: str, *, event: str | None = None) -> tuple[Any, str]:
        """A JSON value and its text, with `[hidden]` in place of each credential. `event` is a frame's name."""
        plain = without_needless_escapes(text)
        suspects = [secret for secret in self._secrets if _trace_of(secret) in plain]
        if not suspects:
            return data, text
        is_error = event == "error" or holds_an_error(data)
        hidden = _hide_in_json(data, [secret for secret in suspects if is_error or not _reads_as_prose(secret)])
        return hidden, to_line(hidden)

    def hide_in_text(self, text: str) -> str:
        """Like `hide`, for text that is neither JSON nor an error."""
        return _hide_in_text(text, self._hidden_in_answers())

    def openings(self) -> tuple[str, ...]:
        """How the credentials begin. An answer that holds none of these is not spelling one out."""
        return tuple(map(_opening_of, self._hidden_in_answers()))

    def split_unfinished(self, text: str) -> tuple[str, str]:
        """An answer's text with its credentials hidden, and apart from that an end which may yet become one."""
        secrets = self._hidden_in_answers()
        for secret in secrets:
            token = secret.startswith(_JWT_START) and _token_at_the_end(text, secret)
            if token:
                return self.hide_in_text(text.removesuffix(token)), token
        text = self.hide_in_text(text)
        start = min((_start_of_unfinished(secret, text) for secret in secrets), default=len(text))
        return text[:start], text[start:]

    def _hidden_in_answers(self) -> list[str]:
        return [secret for secret in self._secrets if not _reads_as_prose(secret)]


class CredentialFilter:
    """Hides a credential that one stream's text spells a few characters at a time, so that no one frame holds it.

    Text passes at once, unless it has just spelled a credential's opening. What follows that waits for as long as it
    goes on matching, and then becomes `[hidden]` or passes after all. So readers get less than the opening.
    `earlier` is what they already have of the answer.
    """

    __slots__ = ("_credentials", "_held", "_openings", "_passed")

    def __init__(self, credentials: Credentials, earlier: str = "") -> None:
        self._credentials = credentials
        self._openings = credentials.openings()
        # The end of what readers have, as far back as a credential may have begun.
        self._passed = earlier
        self._held = ""

    def lets_through(self, text: str) -> bool:
        """The quick check. If it says yes, the text counts as passed. Otherwise its event must go to `screen`."""
        if self._held:
            return False
        recent = self._passed + text
        for opening in self._openings:
            if opening in recent:
                return False
        self._passed = recent[-_OPENING_LENGTH:]
        return True

    def screen(self, event: E, line: str) -> tuple[E, str]:
        """The event with the text that readers may have now, and its JSON. `line` is that of the event as it came."""
        is_rewrite = event.whole_text is not None
        if is_rewrite:
            self._passed = self._held = ""
        text = (event.whole_text if is_rewrite else event.text) or ""
        if self.lets_through(text):
            return event, line
        shown = self._take(text, is_last=isinstance(event, Update) and event.status not in AT_WORK)
        if shown == text:
            return event, line
        event = event.without_text().with_whole_text(shown) if is_rewrite else event.with_text(shown)
        return event, to_line(event.frame)

    def rest(self) -> Update | None:
        """The text that still waits when the stream has closed."""
        return Update({}).with_text(self._take("", is_last=True)) if self._held else None

    def _take(self, text: str, *, is_last: bool) -> str:
        recent = self._passed + self._held + text
        if is_last:
            recent = self._credentials.hide_in_text(recent)
        settled, unfinished = self._credentials.split_unfinished(recent)
        recent = settled + unfinished
        # Less than all that has passed, if a credential began in that.
        start = _length_in_common(self._passed, recent)
        end = len(recent) if is_last else max(start, len(settled))
        self._passed, self._held = recent[max(0, len(settled) - _OPENING_LENGTH) : end], recent[end:]
        return recent[start:end]


def _length_in_common(one: str, other: str) -> int:
    differences = (place for place, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(one), len(other)))


def _trace_of(secret: str) -> str:
    """What JSON text must hold if it quotes the secret, or a JWT like it."""
    if secret.startswith(_JWT_START):
        secret = secret.partition(".")[0]
    return max(_ESCAPED_IN_JSON.split(secret), key=len)


def _hide_in_json(data: Any, secrets: list[str]) -> Any:
    if isinstance(data, dict):
        # A short one may well be the name of a key.
        in_keys = [secret for secret in secrets if not _is_short(secret)]
        return {_hide_in_text(key, in_keys): _hide_in_json(value, secrets) for key, value in data.items()}
    if isinstance(data, list):
        return [_hide_in_json(item, secrets) for item in data]
    if isinstance(data, str):
        return _hide_in_text(data, secrets)
    # As a number, a short one may be anything, such as a line or a price.
    is_quoted = type(data) is int and str(data) in secrets and not _is_short(str(data))
    return _HIDDEN if is_quoted else data


def _hide_in_text(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = _as_a_word(secret).sub(_HIDDEN, text) if _is_short(secret) else text.replace(secret, _HIDDEN)
        if secret.startswith(_JWT_START):
            text = _without_earlier_tokens(text, secret)
    return text


def _is_short(secret: str) -> bool:
    return len(secret) < _SHORTEST_INSIDE_A_WORD


def _as_a_word(secret: str) -> re.Pattern[str]:
    """Matches the secret unless it is part of a longer word or id. An escaped line end may come before it."""
    return re.compile(rf"(?:(?<![\w\\-])|(?<=\\[nrt])){re.escape(secret)}(?![\w-])", re.ASCII)


def _reads_as_prose(secret: str) -> bool:
    """An answer may say "acme" or "1042" and mean no credential, so such a value is hidden in errors only."""
    return _is_short(secret) and (secret.isalpha() or secret.isdigit())


def _opening_of(secret: str) -> str:
    return secret[: min(_OPENING_LENGTH, len(secret) // 2)]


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


def _secrets_of(request: httpx.Request) -> Iterator[str]:
    for name, raw_value in request.headers.raw:
        if _is_public(name):
            continue
        value = raw_value.decode(request.headers.encoding)
        words = [word.rstrip(";,") for word in value.split()]
        # AGO may quote the token without "Bearer", or the value of one cookie.
        after_equals = [word.partition("=")[2] for word in words]
        if _is_secret(name) or _is_a_login(words):
            parts, shortest = [value.removeprefix("Bearer "), *words[1:], *after_equals], _SHORTEST_UNDER_A_SECRET_NAME
        else:
            parts, shortest = [*words, *after_equals], _SHORTEST
        yield from (part for part in parts if len(part) >= shortest)


@lru_cache
def _is_public(name: bytes) -> bool:
    return _PUBLIC_HEADER.match(name.decode("latin-1").lower()) is not None


@lru_cache
def _is_secret(name: bytes) -> bool:
    return _SECRET_HEADER.search(name.decode("latin-1").lower()) is not None


def _is_a_login(words: list[str]) -> bool:
    """Whether a value is one for `Authorization`, which a gateway may want under a name of its own."""
    match words:
        case ["Bearer", _]:
            return True
        case ["Basic", login]:
            with suppress(ValueError):
                return ":" in base64.b64decode(login, validate=True).decode()
    return False
