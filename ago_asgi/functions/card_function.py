"""The `card` option of a server function, and the values of a call that it takes."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from ..cards import Card
from ..errors import ConfigurationError
from ..runtime.callbacks import MaybeAwaitable
from .arguments import ModelArguments
from .host_function import FilledBy, HostFunction
from .results import is_whole
from .schema import Schema

DrawCard: TypeAlias = Callable[..., MaybeAwaitable[Card | Sequence[Card | None] | None]]


class CardFunction:
    """Draws the card of the server function called `name`, whose arguments have this schema."""

    def __init__(self, given: DrawCard, name: str, schema: Schema) -> None:
        label = f"card for {name}"
        if not callable(given):
            raise ConfigurationError(f"{label} must be a function that returns a Card, a list of them, or None.")
        self.function = HostFunction(given, label)
        for parameter in self.function.passed_in:
            if parameter not in self.function.parameters[FilledBy.MODEL]:
                raise ConfigurationError(
                    f"{label} cannot take {parameter.name}, since a card is drawn again long after its call. "
                    "It takes keys of the result, the model's arguments, `call: Call` and dependencies."
                )
        self.arguments = ModelArguments(self.function)
        described = schema.get("properties", {})
        self._defaults = {key: each["default"] for key, each in described.items() if "default" in each}

    def values_from(self, arguments: object, result: object) -> dict[str, Any]:
        """Pick the card's values from a call's arguments and result, given as JSON just as AGO's history has them."""
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        given = arguments if isinstance(arguments, dict) else {}
        # A model's stray null counts as left out.
        known = {**given, **{key: default for key, default in self._defaults.items() if given.get(key) is None}}
        if isinstance(result, dict) and is_whole(result):
            known.update(result)
        return {each.name: known[each.name] for each in self.function.passed_in if each.name in known}
