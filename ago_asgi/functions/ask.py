"""What the host writes to have the visitor fill a parameter."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ..errors import ConfigurationError
from ..runtime.callbacks import MaybeAwaitable
from ..texts import Text, is_filled_text, is_text


@dataclass(frozen=True)
class Question:
    """A question for the visitor. An `Ask` function may return one, and the Python client's `answer` gets one.

    Args:
        text: What to ask, as plain text.
        choices: The only values that are accepted: a list, or a mapping from values to labels.
        initial: What the form holds at first. For a model, an instance or a dict with some of its fields.
    """

    text: Text
    choices: Iterable[Any] | Mapping[Any, Text] | None = None
    initial: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not is_filled_text(self.text):
            raise ConfigurationError("A Question needs a text to ask.")
        if is_text(self.choices) or isinstance(self.choices, bytes) or not isinstance(self.choices, Iterable | None):
            raise ConfigurationError("A Question's choices are a list, or a dict from values to labels.")
        if self.choices is not None:
            # A generator or a query is read now, while its database session is open.
            copied = dict(self.choices) if isinstance(self.choices, Mapping) else list(self.choices)
            object.__setattr__(self, "choices", copied)


@dataclass(frozen=True, eq=False)
class Ask:
    """Marks a parameter that the visitor fills, as in `seat: Annotated[str, Ask("Which seat?")]`.

    The model never sees the parameter or its value.

    Args:
        question: A format string, or a function that returns a text or a `Question`. Either may use the model's
            arguments and the parameters that were asked before this one.
    """

    question: Text | Callable[..., MaybeAwaitable[Text | Question]]

    def __get_pydantic_json_schema__(self, schema: object, handler: object) -> NoReturn:
        """A parameter's own `Ask` is taken off its type. Any other would leave its value for the model to choose."""
        raise ConfigurationError(
            "Ask must be on a whole parameter of an ago.function, as in `note: Annotated[str | None, Ask(...)]`. "
            "It cannot be inside a type, on a model's field or in a route."
        )
