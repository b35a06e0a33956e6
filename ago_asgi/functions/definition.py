"""A server function: what AGO is told of it, its options, and the code that a call of it runs."""

import math
import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from inspect import Parameter
from typing import Any, Protocol, TypeAlias, TypedDict, TypeVar

from ..config.display import Mode, clean_mode
from ..errors import ConfigurationError, quoted
from ..identity import Identity
from ..protocol.names import FUNCTION_PREFIX
from ..runtime.callbacks import MaybeAwaitable, require_parameters
from ..texts import Text, is_text
from .arguments import ModelArguments
from .call import Call
from .card_function import CardFunction, DrawCard
from .host_function import FilledBy, HostFunction
from .questions import Confirm, questioners
from .schema import warn_of_nested_parameters
from .uploads import UploadParameter

T = TypeVar("T")
Available: TypeAlias = Callable[[Identity], MaybeAwaitable[bool]]
MAX_RESULT_BYTES = 50_000
# Model providers allow 64 characters, and AGO and we each put a prefix in front.
_NAME = re.compile(r"[A-Za-z0-9_-]{1,50}")


class FunctionOptions(TypedDict, total=False):
    name: str | None
    description: Text | None
    confirm: Confirm
    display: Mode | None
    available: Available | None
    timeout: float | None
    max_result_bytes: int
    card: DrawCard | None
    for_agent: bool


class Arguments(Protocol):
    """What the model must supply: its JSON Schema, and the check of what it sent."""

    schema: dict[str, Any]

    def validate(self, arguments: object) -> dict[str, Any]:
        """Return keyword arguments, or raise a `FunctionError` that tells the agent what to correct."""


class Handler(Protocol):
    """The code behind a server function. `function` is what the host handed in."""

    function: Callable[..., Any]
    docstring: str

    async def run(self, values: dict[str, Any], call: Call, use: Callable[[Any], Awaitable[T]]) -> T:
        """Run the code, and await `use` with what it returns while its dependencies are still open."""

    async def result_of(self, returned: Any, max_bytes: int) -> Any:
        """What the agent is told of a returned value, as JSON data."""


class ServerFunction:
    """A function that the agent can call. Its options are checked here, so that no mistake waits for a visitor."""

    def __init__(
        self,
        name: str,
        arguments: Arguments,
        handler: Handler,
        options: FunctionOptions,
        asked: Sequence[Parameter] = (),
        upload: UploadParameter | None = None,
    ) -> None:
        self.name = name
        self.title = re.sub(r"[_-]+", " ", name).strip().capitalize()
        self._description = options.get("description")
        if not (self._description is None or is_text(self._description)):
            raise ConfigurationError(f"description for {name} must be a text.")
        self.arguments = arguments
        self.handler = handler
        self.upload = upload
        files = [upload.name] if upload else []
        self.questioners = questioners(name, self.title, arguments.schema, files, asked, options.get("confirm"))
        display = options.get("display")
        self.display = None if display is None else clean_mode(f"display for {name}", display)
        self.available = options.get("available")
        if self.available is not None:
            require_parameters(f"available for {name}", self.available, "identity")
        self.timeout = options.get("timeout")
        if self.timeout is not None and not (type(self.timeout) in (int, float) and 0 < self.timeout < math.inf):
            raise ConfigurationError(f"timeout for {name} must be a number of seconds above zero.")
        self.max_result_bytes = options.get("max_result_bytes", MAX_RESULT_BYTES)
        if type(self.max_result_bytes) is not int or self.max_result_bytes < 1:
            raise ConfigurationError(f"max_result_bytes for {name} must be a whole number from 1 up.")
        card = options.get("card")
        self.card = None if card is None else CardFunction(card, name, arguments.schema)
        self.for_agent = options.get("for_agent", True)
        if not isinstance(self.for_agent, bool):
            raise ConfigurationError(f"for_agent for {name} must be True or False.")

    @property
    def description(self) -> str:
        return str(self._description or self.handler.docstring or self.name)

    def declaration(self) -> dict[str, Any]:
        return {
            "name": FUNCTION_PREFIX + self.name,
            "description": self.description,
            "parameters": self.arguments.schema,
        }

    async def run(self, values: dict[str, Any], call: Call) -> Any:
        """Return the result as the agent gets it."""
        return await self.handler.run(values, call, partial(self.handler.result_of, max_bytes=self.max_result_bytes))


def define(function: Callable[..., Any], options: FunctionOptions) -> ServerFunction:
    """Make a server function of a Python function."""
    if not callable(function):
        raise ConfigurationError('ago.function takes its options by name, as in @ago.function(name="find_order").')
    check_option_names(options, "ago.function")
    name = name_of(function, options)
    handler = HostFunction(function, name)
    arguments = ModelArguments(handler)
    if options.get("for_agent", True):
        warn_of_nested_parameters(name, arguments.schema)
    upload = next((UploadParameter(parameter, name) for parameter in handler.parameters[FilledBy.UPLOADS]), None)
    return ServerFunction(name, arguments, handler, options, handler.parameters[FilledBy.VISITOR], upload)


def check_option_names(options: FunctionOptions, given_to: str) -> None:
    known = FunctionOptions.__annotations__
    for option in options.keys() - known:
        raise ConfigurationError(f"{given_to} has no option {option}. It has {', '.join(known)}.")


def name_of(function: Callable[..., Any], options: FunctionOptions) -> str:
    given = options.get("name")
    name = str(getattr(function, "__name__", "") if given is None else given).strip()
    if not _NAME.fullmatch(name):
        raise ConfigurationError(f"Pass a name of 1 to 50 ASCII letters, digits, '_' or '-', not {quoted(name)}.")
    return name
