"""Draw the cards of a reference for one visitor. Nothing is kept: each showing and each press draws again."""

import asyncio
import inspect
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from starlette.requests import Request
from starlette.types import Scope

from ...cards import Button, Card, Link
from ...config.settings import Action, Settings
from ...config.visitors import Visitor
from ...errors import ConfigurationError, Failure, log_exception, logger, quoted
from ...protocol.frames import Frame
from ...runtime.callbacks import FUNCTIONS, HOST_ERRORS
from ..arguments import ExactArguments
from ..call import Call, FunctionError
from ..card_function import CardFunction
from ..definition import ServerFunction
from ..registry import Registry
from ..results import json_data
from .references import Reference, button_id

Authorize: TypeAlias = Callable[[Request, Settings, Visitor, Action], Awaitable[None]]
MAX_CARDS = 20
MAX_DRAWING_BYTES = 200_000
# A browser reads `//host` and `/\host` as another site, and skips tabs and line breaks first.
_LINK = re.compile(r"(https?://|/(?![/\\]))[^\x00-\x1f]*", re.IGNORECASE)


class ButtonCall(NamedTuple):
    """What pressing a button runs. The arguments are JSON, and are still to be checked."""

    function: ServerFunction
    arguments: dict[str, Any]


@dataclass
class Drawing:
    """`cards` go to the browser. `buttons` stay here, under their ids."""

    cards: list[Frame] = field(default_factory=list)
    buttons: dict[str, ButtonCall] = field(default_factory=dict)


class Cards:
    """Runs the host's card functions, behind `authorize` and `available`."""

    def __init__(self, settings: Settings, registry: Registry, authorize: Authorize) -> None:
        self._registry = registry
        self._authorize = authorize
        self._settings = settings

    async def draw(self, reference: Reference, visitor: Visitor, scope: Scope | None) -> Drawing:
        """Raises a `Failure` if the visitor may not see it, or if it cannot be drawn, which is logged here."""
        name = reference.function
        # The Python client has no request, and is outside `authorize`.
        if scope and "type" in scope:
            action = action_on(reference, "read_card", name, visitor)
            await self._authorize(Request(scope), self._settings, visitor, action)
        function = self._registry.functions.get(name)
        if function is None or function.card is None:
            raise Failure("not_found")
        if not await self._registry.is_available(name, visitor.identity):
            raise Failure("forbidden")
        deadline = asyncio.timeout(self._settings.timeouts.function)
        try:
            async with deadline:
                drawing = await self._run(function.card, reference, visitor, scope)
        except HOST_ERRORS as error:
            if deadline.expired():
                logger.error("The card of %s outlasted Timeouts.function, and is not shown.", name)
            else:
                log_exception(f"The card of {name} could not be drawn, and is not shown.", error)
            raise Failure("card_failed") from None
        await self._remove_unavailable(drawing, visitor)
        return drawing

    async def _run(self, card: CardFunction, reference: Reference, visitor: Visitor, scope: Scope | None) -> Drawing:
        try:
            values = card.arguments.validate(reference.values)
        except FunctionError as error:
            fix = "A card function takes top-level keys of the result, or else the model's arguments."
            raise ConfigurationError(f"{fix} {error}") from None

        def encode(returned: object) -> Drawing:
            drawing = Drawing()
            drawing.cards = [self._encode_card(each, drawing, visitor) for each in _as_cards(returned)]
            if len(json.dumps(drawing.cards)) > MAX_DRAWING_BYTES:
                raise ConfigurationError(f"The cards of one call may take {MAX_DRAWING_BYTES:,} bytes as JSON.")
            return drawing

        async def use(returned: object) -> Drawing:
            if inspect.iscoroutinefunction(card.function.function):
                return encode(returned)
            # Printing a sync function's row may query its database.
            return await FUNCTIONS.call(encode, returned, wait_for_thread=True)

        return await card.function.run(values, call_for(reference, visitor, scope), use)

    def _encode_card(self, card: Card, drawing: Drawing, visitor: Visitor) -> Frame:
        fields = [(label, value) for label, value in (card.fields or {}).items() if value is not None]
        buttons = [
            _encode_link(each) if isinstance(each, Link) else self._encode_button(each, drawing, visitor)
            for each in card.buttons
        ]
        return {
            "title": _text(card.title),
            "text": _text(card.text) or None,
            "image": _text(card.image).strip() or None,
            "badge": _text(card.badge) or None,
            "fields": [{"label": _text(label), "value": _text(value)} for label, value in fields],
            "buttons": [button for button in buttons if button],
            "data": json_data(card.data),
        }

    def _encode_button(self, button: Button, drawing: Drawing, visitor: Visitor) -> Frame:
        if not isinstance(button, Button):
            raise ConfigurationError(f"A card's buttons are Buttons and Links, not a {type(button).__name__}.")
        given, registry = button.function, self._registry
        function = registry.functions.get(given) if isinstance(given, str) else registry.function_for(given)
        if function is None:
            raise ConfigurationError(
                f"The button {quoted(button.label)} has no server function. "
                "Register its function with @ago.function(for_agent=False), or its route with ago.include_routes."
            )
        arguments = json_data(button.arguments)
        id = button_id(function.name, arguments, visitor)
        drawing.buttons[id] = ButtonCall(function, ExactArguments(arguments))
        return {"label": _text(button.label), "id": id, "function": function.name}

    async def _remove_unavailable(self, drawing: Drawing, visitor: Visitor) -> None:
        names = dict.fromkeys(button.function.name for button in drawing.buttons.values())
        refused = [name for name in names if not await self._registry.is_available(name, visitor.identity)]
        drawing.buttons = {id: button for id, button in drawing.buttons.items() if button.function.name not in refused}
        for card in drawing.cards:
            card["buttons"] = [button for button in card["buttons"] if button.get("function") not in refused]


def action_on(reference: Reference, name: str, function: str, visitor: Visitor) -> Action:
    """What `authorize` is asked about a card, or about one of its buttons."""
    return Action(name, conversation_id=reference.conversation_id, tenant=visitor.tenant, function=function)


def call_for(reference: Reference, visitor: Visitor, scope: Scope | None) -> Call:
    """What a card's function is given, and a button's."""
    return Call(visitor.identity, reference.conversation_id, tenant=visitor.tenant, _scope=scope)


def _as_cards(returned: Any) -> list[Card]:
    cards = [card for card in (returned if isinstance(returned, list | tuple) else [returned]) if card is not None]
    if not all(isinstance(card, Card) for card in cards):
        raise ConfigurationError("A card function must return a Card, a list of them, or None.")
    if len(cards) > MAX_CARDS:
        raise ConfigurationError(f"A card function may return up to {MAX_CARDS} cards, not {len(cards)}.")
    return cards


def _encode_link(link: Link) -> Frame | None:
    url = _text(link.url).strip()
    if _LINK.fullmatch(url):
        return {"label": _text(link.label), "url": url}
    # The address is often data, and one bad row must not take a whole list away.
    logger.warning("The link %s is left out of its card. It must be http, https or a path.", quoted(link.label))
    return None


def _text(value: object) -> str:
    return "" if value is None else str(value.value if isinstance(value, Enum) else value)
