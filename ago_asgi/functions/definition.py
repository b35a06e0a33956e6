"""A server function: how AGO sees it, and how one call of it runs."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias, TypedDict

from ..config.display import Mode, clean_mode
from ..errors import ConfigurationError, quoted
from ..identity import Identity
from ..protocol.names import FUNCTION_PREFIX
from ..runtime.callbacks import MaybeAwaitable, require_parameters
from .arguments import Parameters
from .call import Call
from .host_function import HostFunction
from .question import Confirm, Question, question_for
from .results import as_result

Available: TypeAlias = Callable[[Identity], MaybeAwaitable[bool]]
MAX_RESULT_BYTES = 50_000
# Model providers allow 64 characters, and AGO and we each put a prefix in front.
_NAME = re.compile(r"[A-Za-z0-9_-]{1,50}")


class Arguments(Protocol):
    """What the model must supply: its JSON Schema, and the check of what it sent."""

    schema: dict[str, Any]

    def validate(self, arguments: object) -> dict[str, Any]:
        """Return keyword arguments, or raise a `FunctionError` that tells the agent what to correct."""


@dataclass(frozen=True)
class ServerFunction:
    """A registered function. `confirm` writes the question, if a call needs the visitor's approval."""

    name: str
    description: str
    function: HostFunction
    arguments: Arguments
    confirm: Question | None = None
    display: Mode | None = None
    available: Available | None = None
    max_result_bytes: int = MAX_RESULT_BYTES

    @property
    def title(self) -> str:
        return _title_of(self.name)

    def declaration(self) -> dict[str, Any]:
        return {
            "name": FUNCTION_PREFIX + self.name,
            "description": self.description,
            "parameters": self.arguments.schema,
        }

    async def run(self, arguments: dict[str, Any], call: Call) -> Any:
        """Return the result as JSON data, within the cap."""
        return await self.function.run(arguments, call, partial(as_result, self.name, self.max_result_bytes))


def _title_of(name: str) -> str:
    return re.sub(r"[_-]+", " ", name).strip().capitalize()


class FunctionOptions(TypedDict, total=False):
    name: str | None
    description: str | None
    confirm: Confirm
    display: Mode | None
    available: Available | None
    max_result_bytes: int


def define(
    function: Callable[..., Any],
    *,
    name: str | None = None,
    description: str | None = None,
    confirm: Confirm = None,
    display: Mode | None = None,
    available: Available | None = None,
    max_result_bytes: int = MAX_RESULT_BYTES,
    **unknown: object,
) -> ServerFunction:
    """Check a function and its options at start-up, so that no mistake waits for a visitor to find it."""
    for option in unknown:
        raise ConfigurationError(
            f"ago.function has no option {option}. It has {', '.join(FunctionOptions.__annotations__)}."
        )
    if not callable(function):
        raise ConfigurationError('ago.function takes its options by name, as in @ago.function(name="find_order").')
    name = str(getattr(function, "__name__", "") if name is None else name).strip()
    if not _NAME.fullmatch(name):
        raise ConfigurationError(f"Pass a name of 1 to 50 ASCII letters, digits, '_' or '-', not {quoted(name)}.")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise ConfigurationError(f"{name} must return its result, not yield it. Report steps with call.progress.")
    if display is not None:
        display = clean_mode(f"display for {name}", display)
    if available is not None:
        require_parameters(f"available for {name}", available, "identity")
    if type(max_result_bytes) is not int or max_result_bytes < 1:
        raise ConfigurationError(f"max_result_bytes for {name} must be a whole number from 1 up.")
    host_function = HostFunction(function, name)
    parameters = Parameters(host_function, name)
    question = question_for(confirm, name, _title_of(name), host_function)
    description = description or host_function.docstring or name
    return ServerFunction(name, description, host_function, parameters, question, display, available, max_result_bytes)
