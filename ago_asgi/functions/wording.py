"""Write what a visitor is asked before a function runs. It is made from the very values that the function would get."""

import re
import string
import unicodedata
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any, TypeAlias

from pydantic_core import to_json

from ..errors import ConfigurationError
from ..texts import Text, is_filled_text, lazy_as_json
from .ask import Question
from .call import Call
from .host_function import FilledBy, HostFunction

QuestionWriter: TypeAlias = Callable[[dict[str, Any], Call], Awaitable[Question]]
# Controls, direction marks, surrogates and line breaks, with which an argument could disguise the question.
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def question_writer(given: Text | Callable[..., Any], label: str, names: Collection[str]) -> QuestionWriter:
    """Check a format string, or a function, that may use the values called `names`. Errors call it `label`."""
    if isinstance(given, str):
        _check_template(given, label, names)
    if not callable(given):
        return partial(_fill_template, given, label)
    function = HostFunction(given, label)
    for parameter in function.parameters[FilledBy.UPLOADS]:
        raise ConfigurationError(
            f"{label} takes {parameter.name} as an UploadFile, but files are fetched only after the questions. "
            "Annotate it as str, or as list[str], to get the name."
        )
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


def list_arguments(title: str, arguments: dict[str, Any]) -> str:
    lines = (f"{name}: {_visible(to_json(value, fallback=lazy_as_json).decode())}" for name, value in arguments.items())
    return "\n".join((f"{title}?", *lines))


async def _fill_template(given: Text, label: str, arguments: dict[str, Any], call: Call) -> Question:
    template = str(given)
    # A lazy string can be checked only now, and each translation may have a mistake of its own.
    _check_template(template, label, arguments)
    return Question(_Formatter().vformat(template, (), arguments))


async def _call_function(function: HostFunction, arguments: dict[str, Any], call: Call) -> Question:
    question = await function.run(arguments, call, _require_question)
    # The host's own line breaks stay, unless an argument holds one too and so may be their source.
    escaped_arguments = to_json(arguments, serialize_unknown=True).decode()
    letters = (
        _visible(letter) if _is_invisible(letter) and to_json(letter).decode()[1:-1] in escaped_arguments else letter
        for letter in str(question.text)
    )
    return replace(question, text="".join(letters))


async def _require_question(returned: object) -> Question:
    if isinstance(returned, Question):
        return returned
    if not is_filled_text(returned):
        raise TypeError("A confirm or Ask function must return the question as text, or raise FunctionError.")
    return Question(str(returned))


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        shown = value.value if isinstance(value, Enum) else value
        return _visible(format(shown, "" if shown is None else format_spec))


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) in _INVISIBLE_CATEGORIES


def _visible(text: str) -> str:
    return "".join(ascii(letter)[1:-1] if _is_invisible(letter) else letter for letter in text)
