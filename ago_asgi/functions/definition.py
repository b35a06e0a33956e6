"""A server function: how AGO sees it, and how one call of it runs."""

import asyncio
import contextvars
import inspect
import re
import string
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any, Protocol, TypeAlias, TypedDict

from pydantic_core import to_json, to_jsonable_python

from ..callbacks import MaybeAwaitable, require_parameters
from ..display import Mode, clean_mode
from ..errors import ConfigurationError, log_exception, quoted
from ..identity import Identity
from ..protocol.names import FUNCTION_PREFIX
from .call import Call
from .schema import Parameters

Available: TypeAlias = Callable[[Identity], MaybeAwaitable[bool]]
MAX_RESULT_BYTES = 50_000
# Model providers allow 64 characters, and AGO and we each put a prefix in front.
_NAME = re.compile(r"[A-Za-z0-9_-]{1,50}")
# Apart from Starlette's threads, so that slow functions never hold up the host's sync routes.
_threads = ThreadPoolExecutor(40, "ago-function")


class Arguments(Protocol):
    schema: dict[str, Any]
    call_name: str | None

    def validate(self, arguments: object) -> dict[str, Any]:
        """Return keyword arguments, or raise a `FunctionError` that tells the agent what to correct."""


@dataclass(frozen=True)
class ServerFunction:
    name: str
    description: str
    function: Callable[..., Any]
    arguments: Arguments
    confirm: str | bool = False
    display: Mode | None = None
    available: Available | None = None
    max_result_bytes: int = MAX_RESULT_BYTES

    @property
    def title(self) -> str:
        return re.sub(r"[_-]+", " ", self.name).strip().capitalize()

    def declaration(self) -> dict[str, Any]:
        return {
            "name": FUNCTION_PREFIX + self.name,
            "description": self.description,
            "parameters": self.arguments.schema,
        }

    def question(self, arguments: dict[str, Any]) -> str:
        """What the visitor is asked. It is made from the very values that the function would get."""
        if isinstance(self.confirm, str):
            return _Question().vformat(self.confirm, (), arguments)
        lines = (f"{name}: {_visible(to_json(value).decode())}" for name, value in arguments.items())
        return "\n".join((f"{self.title}?", *lines))

    async def run(self, arguments: dict[str, Any], call: Call) -> Any:
        """Return the result as JSON data, within the cap."""
        if self.arguments.call_name:
            arguments = {**arguments, self.arguments.call_name: call}
        try:
            if inspect.iscoroutinefunction(self.function):
                result = self.function(**arguments)
            else:
                in_context = partial(contextvars.copy_context().run, _call_in_thread, self.function, arguments)
                result = await asyncio.get_running_loop().run_in_executor(_threads, in_context)
            if inspect.isawaitable(result):
                result = await result
        except SystemExit as error:
            raise RuntimeError("The function tried to exit the process.") from error
        try:
            return _within(self.max_result_bytes, to_jsonable_python(result, inf_nan_mode="null"))
        except Exception as error:
            # Told that the call failed, the agent might do it all again.
            log_exception(f"{self.name} ran, but its result has no JSON form. Return a dict or a model.", error)
            return {"note": "The call succeeded, but its result is not available. Do not repeat it."}


def _call_in_thread(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    try:
        return function(**arguments)
    except StopIteration as error:
        # A future cannot hold this one, and would never finish.
        raise RuntimeError("The function raised StopIteration.") from error


class FunctionOptions(TypedDict, total=False):
    name: str | None
    description: str | None
    confirm: str | bool | None
    display: Mode | None
    available: Available | None
    max_result_bytes: int


def define(
    function: Callable[..., Any],
    *,
    name: str | None = None,
    description: str | None = None,
    confirm: str | bool | None = None,
    display: Mode | None = None,
    available: Available | None = None,
    max_result_bytes: int = MAX_RESULT_BYTES,
    **unknown: object,
) -> ServerFunction:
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
    parameters = Parameters(function, name)
    _check_question(name, confirm, parameters.names)
    description = description or parameters.docstring or name
    return ServerFunction(
        name, description, function, parameters, confirm or False, display, available, max_result_bytes
    )


def _check_question(name: str, confirm: object, parameter_names: list[str]) -> None:
    if isinstance(confirm, bool | None):
        return
    if not (isinstance(confirm, str) and confirm.strip()):
        raise ConfigurationError(f'confirm for {name} must be True, or a question such as "Cancel order {{number}}?".')
    try:
        placeholders = [field for _, field, _, _ in string.Formatter().parse(confirm) if field is not None]
    except ValueError as error:
        raise ConfigurationError(f"confirm for {name} is not a format string: {error}.") from None
    for placeholder in placeholders:
        if re.split(r"[.\[]", placeholder)[0] not in parameter_names:
            raise ConfigurationError(f"confirm for {name} names {{{placeholder}}}, which is not one of its arguments.")


class _Question(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        shown = value.value if isinstance(value, Enum) else value
        return _visible(format(shown, "" if shown is None else format_spec))


def _visible(text: str) -> str:
    """Spell out line breaks and direction marks, with which an argument could disguise the question."""
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(ascii(letter)[1:-1] if unicodedata.category(letter) in hidden else letter for letter in text)


def _within(limit: int, result: Any) -> Any:
    text = to_json(result)
    if len(text) <= limit:
        return result
    cut = {"truncated": True, "bytes": len(text), "start": ""}
    start = text[: max(limit - len(to_json(cut)), 0)].decode(errors="ignore")
    # Quoting at most doubles a character of JSON text, so dropping half the excess never drops too much.
    while start and (excess := len(to_json({**cut, "start": start})) - limit) > 0:
        start = start[: -(excess // 2 + 1)]
    return {**cut, "start": start}
