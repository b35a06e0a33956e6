"""Write what a visitor is asked before a function runs. It is made from the very values that the function would get."""

import re
import string
import unicodedata
from collections.abc import Awaitable, Callable, Collection
from enum import Enum
from functools import partial
from typing import Any, TypeAlias

from pydantic_core import to_json

from ..errors import ConfigurationError
from ..runtime.callbacks import MaybeAwaitable
from .call import Call
from .host_function import HostFunction
from .schema import Schema

Confirm: TypeAlias = str | bool | Callable[..., MaybeAwaitable[str]] | None
QuestionWriter: TypeAlias = Callable[[dict[str, Any], Call], Awaitable[str]]
# Controls, direction marks, surrogates and line breaks, with which an argument could disguise the question.
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def confirmation_writer(confirm: Confirm, name: str, title: str, schema: Schema) -> QuestionWriter | None:
    """Check the `confirm` option of the function called `name`, whose arguments have this schema."""
    if isinstance(confirm, bool | None):
        return partial(_list_arguments, title) if confirm else None
    if not (callable(confirm) or (isinstance(confirm, str) and confirm.strip())):
        raise ConfigurationError(
            f'confirm for {name} must be True, a question such as "Cancel order {{number}}?", or a function.'
        )
    write = question_writer(confirm, f"confirm for {name}", schema["properties"])
    # A route's arguments hold only what is to be sent, and its question may name the others too.
    defaults = {argument: described.get("default") for argument, described in schema["properties"].items()}
    return lambda arguments, call: write({**defaults, **arguments}, call)


def question_writer(given: str | Callable[..., Any], label: str, names: Collection[str]) -> QuestionWriter:
    """Check a format string, or a function, that may use the values called `names`. Errors call it `label`."""
    if isinstance(given, str):
        _check_template(given, label, names)
        return partial(_fill_template, given)
    function = HostFunction(given, label)
    for parameter in function.passed_in:
        if parameter.name not in names and parameter.default is parameter.empty:
            raise ConfigurationError(
                f"{label} takes {parameter.name}, which is not one of its arguments. "
                "It may also take `call: Call` and dependencies."
            )
    return partial(_call_function, function)


def _check_template(template: str, label: str, names: Collection[str]) -> None:
    try:
        placeholders = [field for _, field, _, _ in string.Formatter().parse(template) if field is not None]
    except ValueError as error:
        raise ConfigurationError(f"{label} is not a format string: {error}.") from None
    for placeholder in placeholders:
        if re.split(r"[.\[]", placeholder)[0] not in names:
            raise ConfigurationError(f"{label} names {{{placeholder}}}, which is not one of its arguments.")


async def _list_arguments(title: str, arguments: dict[str, Any], call: Call) -> str:
    lines = (f"{name}: {_visible(to_json(value).decode())}" for name, value in arguments.items())
    return "\n".join((f"{title}?", *lines))


async def _fill_template(template: str, arguments: dict[str, Any], call: Call) -> str:
    return _Formatter().vformat(template, (), arguments)


async def _call_function(function: HostFunction, arguments: dict[str, Any], call: Call) -> str:
    question = await function.run(arguments, call, _require_text)
    # The host's own line breaks stay, unless an argument holds one too and so may be their source.
    escaped_arguments = to_json(arguments, serialize_unknown=True).decode()
    return "".join(
        _visible(letter) if _is_invisible(letter) and to_json(letter).decode()[1:-1] in escaped_arguments else letter
        for letter in question
    )


async def _require_text(question: object) -> str:
    if not (isinstance(question, str) and question.strip()):
        raise TypeError("A confirm function must return the question as text, or raise FunctionError.")
    return question


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        shown = value.value if isinstance(value, Enum) else value
        return _visible(format(shown, "" if shown is None else format_spec))


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) in _INVISIBLE_CATEGORIES


def _visible(text: str) -> str:
    return "".join(ascii(letter)[1:-1] if _is_invisible(letter) else letter for letter in text)
