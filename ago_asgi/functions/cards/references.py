"""What a browser holds of a card. It is signed for one visitor at one tenant, and is not secret from them."""

import hmac
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...config.visitors import Visitor
from ...errors import Failure
from ...protocol.events import ServerCall
from ...protocol.frames import REJECTED, Frame, objects_at, text_at
from ...protocol.history import calls_of
from ...screening.call_display import CARD_REFERENCE
from ..definition import ServerFunction
from ..results import is_whole


class Reference(NamedTuple):
    """All that is needed to draw a card again. `values` are those that the card function takes."""

    function: str
    values: dict[str, Any]
    conversation_id: str | None

    def signed_for(self, visitor: Visitor) -> str:
        payload = _encode(json.dumps(self, separators=(",", ":")).encode())
        return f"{payload}.{_signature(visitor, 'card references', payload)}"


def read_reference(signed: str, visitor: Visitor) -> Reference:
    payload, _, signature = signed.rpartition(".")
    if not (signed.isascii() and hmac.compare_digest(signature, _signature(visitor, "card references", payload))):
        raise Failure("forbidden", "This card is someone else's, or was altered.")
    return Reference(*json.loads(urlsafe_b64decode(payload + "==")))


def button_id(function: str, arguments: Mapping[str, Any], visitor: Visitor) -> str:
    """A button's id. It changes only with the function or the arguments, and does not reveal them."""
    return f"{function}.{_signature(visitor, 'card buttons', json.dumps([function, arguments], sort_keys=True))}"


def function_of_button(id: str) -> str:
    return id.partition(".")[0]


def add_references(data: Frame, visitor: Visitor, functions: Mapping[str, ServerFunction]) -> None:
    """Note a reference on each call that has a card, in a history or in one message, before it is screened."""
    messages = objects_at(data, "messages")
    conversation_id = text_at(data, "id" if messages else "conversation_id")
    for call in (call for message in messages or [data] for call in calls_of(message)):
        if isinstance(call, ServerCall) and call.function in functions and _has_succeeded(call):
            card = functions[call.function].card
            if card:
                reference = Reference(call.function, card.values_from(call.arguments, call.result), conversation_id)
                call.frame[CARD_REFERENCE] = reference.signed_for(visitor)


def _has_succeeded(call: ServerCall) -> bool:
    if call.state != "done" or call.has_failed or call.function_error:
        return False
    return call.has_result and call.result != REJECTED and is_whole(call.result)


def _signature(visitor: Visitor, purpose: str, text: str) -> str:
    # The viewer key differs from tenant to tenant.
    return _encode(hmac.digest(visitor.key_for(purpose), f"{visitor.viewer}.{text}".encode(), "sha256")[:18])


def _encode(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")
