"""What ties a front end's thread to AGO's conversation, with nothing stored here.

Front ends save handles with their transcripts, so this is a stored format:
`<version>.<payload>.<signature>`, in unpadded base64url. The signature also covers the visitor.
"""

import hashlib
import hmac
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ..config.visitors import Visitor
from ..errors import Failure

Kind: TypeAlias = Literal["function", "form", "ticket", "confirmation", "approval", "ask"]
# A server function's `confirm` and its `Ask`, whose turn waits here. A confirmation and a form are AGO's own.
OWN_KINDS: tuple[Kind, ...] = ("approval", "ask")
_VERSION = "1"
# Front ends have also saved handles of version 2, whose payload is the same.
_READABLE_VERSIONS = (_VERSION, "2")
_FOREIGN = (
    "This chat's handle is someone else's or was altered. "
    "Please start a new chat, without the old messages and, in AG-UI, without state.ago."
)
_KEYS = {
    "thread": "t",
    "conversation_id": "c",
    "message_id": "m",
    "waiting": "w",
    "paused": "p",
    "cursor": "f",
    "unanswered": "u",
    "click": "k",
}


@dataclass(frozen=True, slots=True)
class Handle:
    # A digest of the front end's id for the thread. It is also the label of the thread's turns.
    thread: str
    conversation_id: str | None = None
    message_id: str | None = None
    # The only calls that the next request may answer.
    waiting: Mapping[str, Kind] = field(default_factory=dict)
    # AGO waits to be continued.
    paused: bool = False
    # The id of the last frame sent before a server function's question. The next response starts after it.
    cursor: str | None = None
    # A digest of the id and content of a user message that AGO has, and that no message follows yet.
    unanswered: str | None = None
    # A digest of the A2UI click that started this answer.
    click: str | None = None


class Handles:
    """One visitor's handles."""

    def __init__(self, visitor: Visitor) -> None:
        self._key = visitor.key_for("handles")
        self._viewer = visitor.viewer

    def write(self, handle: Handle) -> str:
        payload = {key: value for name, key in _KEYS.items() if (value := getattr(handle, name))}
        signed = f"{_VERSION}.{_encode(json.dumps(payload, separators=(',', ':')).encode())}"
        return f"{signed}.{self._signature(signed)}"

    def read(self, tokens: Iterable[object], thread_id: str) -> Handle:
        """The first of these handles that is for this thread, or else a new one with no conversation."""
        blank = Handle(digest(thread_id))
        handles = (self._verified(token) for token in tokens if token is not None)
        return next((handle for handle in handles if handle.thread == blank.thread), blank)

    def _verified(self, token: object) -> Handle:
        signed, _, signature = token.rpartition(".") if isinstance(token, str) and token.isascii() else ("", "", "")
        version, _, encoded = signed.partition(".")
        is_ours = hmac.compare_digest(signature, self._signature(signed))
        if not (is_ours and version in _READABLE_VERSIONS):
            raise Failure("forbidden", _FOREIGN)
        payload = json.loads(urlsafe_b64decode(encoded + "=="))
        return Handle(**{name: payload[key] for name, key in _KEYS.items() if key in payload})

    def _signature(self, signed: str) -> str:
        return _encode(hmac.digest(self._key, f"{self._viewer}.{signed}".encode(), "sha256"))


def token_in(holder: object) -> object:
    """The handle in a state or in a message's metadata, whatever else the front end keeps there."""
    ours = holder.get("ago") if isinstance(holder, dict) else None
    return ours.get("handle") if isinstance(ours, dict) else None


def digest(text: str) -> str:
    return digest_of([text.encode(errors="surrogatepass")])


def digest_of(pieces: Iterable[bytes]) -> str:
    hashed = hashlib.sha256()
    for piece in pieces:
        hashed.update(piece)
    return _encode(hashed.digest()[:12])


def _encode(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")
