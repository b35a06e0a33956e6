"""What ties a front end's thread to AGO's conversation, with nothing stored here.

Front ends save handles with their transcripts, so this is a stored format:
`1.<payload>.<signature>`, in unpadded base64url. The signature also covers the visitor.
"""

import hashlib
import hmac
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ..errors import Failure
from ..visitors import Visitor, Visitors

# An approval guards a server function, whose turn waits here. A confirmation is AGO's own.
Kind: TypeAlias = Literal["function", "form", "confirmation", "approval"]
_VERSION = "1"
_KEYS = {
    "thread": "t",
    "conversation_id": "c",
    "message_id": "m",
    "waiting": "w",
    "paused": "p",
    "cursor": "f",
    "unanswered": "u",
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
    # The last frame that was told before an approval.
    cursor: str | None = None
    # A digest of the id of a user message that AGO has, and that no message follows yet.
    unanswered: str | None = None


class Handles:
    """One visitor's handles."""

    def __init__(self, visitors: Visitors, visitor: Visitor) -> None:
        self._key = visitors.key_for("handles")
        self._viewer = visitor.viewer

    def write(self, handle: Handle) -> str:
        payload = {key: value for name, key in _KEYS.items() if (value := getattr(handle, name))}
        signed = f"{_VERSION}.{_encode(json.dumps(payload, separators=(',', ':')).encode())}"
        return f"{signed}.{self._signature(signed)}"

    def read(self, token: object, thread_id: str) -> Handle:
        """With no token, or one for another thread, the handle has no conversation."""
        blank = Handle(digest(thread_id))
        if token is None:
            return blank
        signed, _, signature = token.rpartition(".") if isinstance(token, str) and token.isascii() else ("", "", "")
        version, _, encoded = signed.partition(".")
        if version != _VERSION or not hmac.compare_digest(signature, self._signature(signed)):
            raise Failure("forbidden", "This chat's handle is someone else's or was altered. Please start a new chat.")
        payload = json.loads(urlsafe_b64decode(encoded + "=="))
        handle = Handle(**{name: payload[key] for name, key in _KEYS.items() if key in payload})
        return handle if handle.thread == blank.thread else blank

    def _signature(self, signed: str) -> str:
        return _encode(hmac.digest(self._key, f"{self._viewer}.{signed}".encode(), "sha256"))


def token_in(holder: object) -> object:
    """The handle in a state or in a message's metadata, whatever else the front end keeps there."""
    ours = holder.get("ago") if isinstance(holder, dict) else None
    return ours.get("handle") if isinstance(ours, dict) else None


def digest(id: str) -> str:
    return _encode(hashlib.sha256(id.encode(errors="surrogatepass")).digest()[:12])


def _encode(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")
