"""A function of the host's, with its parameters sorted by who fills them: the model, the visitor, FastAPI, or us."""

import inspect
import sys
import typing
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from dataclasses import is_dataclass
from enum import Enum, auto
from functools import partial
from inspect import Parameter
from types import SimpleNamespace
from typing import Any, TypeVar

from pydantic import BaseModel, PydanticUserError
from starlette.datastructures import UploadFile
from starlette.requests import HTTPConnection
from typing_extensions import is_typeddict

from ..errors import ConfigurationError, logger
from ..identity import Identity
from ..runtime.callbacks import FUNCTIONS, signature_of
from .ask import Ask
from .call import Call
from .results import ResultFilter, as_result

T = TypeVar("T")


class FilledBy(Enum):
    """Who gives a parameter its value."""

    MODEL = auto()
    VISITOR = auto()
    UPLOADS = auto()
    CALL = auto()
    FASTAPI = auto()


class HostFunction:
    """A server function, or a function that writes its question. `name` is what errors and the log call it."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise ConfigurationError(f"{name} must return its result, not yield it. Report steps with call.progress.")
        self.function = function
        self.name = name
        self.docstring = inspect.getdoc(_without_partial(function)) or ""
        self.parameters: dict[FilledBy, list[Parameter]] = {filler: [] for filler in FilledBy}
        for parameter in _open_parameters(function, name):
            self.parameters[_who_fills(parameter, name)].append(parameter)
        if len(self.parameters[FilledBy.CALL]) > 1:
            raise ConfigurationError(f"{name} has two Call parameters. Keep one.")
        if len(self.parameters[FilledBy.UPLOADS]) > 1:
            raise ConfigurationError(f"{name} has two UploadFile parameters. Keep one, as a list[UploadFile].")
        self._filter = _result_filter(function, name)
        self._dependencies = None
        if self.parameters[FilledBy.FASTAPI]:
            # FastAPI is an extra, and only a host that has it can have written Depends.
            from .dependencies import Dependencies

            self._dependencies = Dependencies(self.parameters[FilledBy.FASTAPI], name)

    @property
    def passed_in(self) -> list[Parameter]:
        """The parameters whose values `run` takes from its caller."""
        filled_here = (FilledBy.CALL, FilledBy.FASTAPI)
        return [each for filler, listed in self.parameters.items() if filler not in filled_here for each in listed]

    async def run(self, values: dict[str, Any], call: Call, use: Callable[[Any], Awaitable[T]]) -> T:
        """Call the function with those `values` that it takes, and `use` its result while its dependencies are open."""
        keywords = {each.name: values[each.name] for each in self.passed_in if each.name in values}
        keywords.update((each.name, call) for each in self.parameters[FilledBy.CALL])

        async def invoke(injected: dict[str, Any]) -> T:
            bound = partial(self.function, **keywords, **injected)
            try:
                # Dependencies must stay open for as long as a thread uses them.
                returned = await FUNCTIONS.call(bound, wait_for_thread=bool(injected))
            except SystemExit as error:
                raise RuntimeError("The function tried to exit the process.") from error
            return await use(returned)

        if self._dependencies is None:
            return await invoke({})
        return await self._dependencies.around(invoke, call._scope)

    async def result_of(self, returned: object, max_bytes: int) -> Any:
        if self._filter and inspect.iscoroutinefunction(self.function):
            returned = self._filter(returned)
        elif self._filter:
            # Reading an attribute of a sync function's row may query its database.
            returned = await FUNCTIONS.call(self._filter, returned, wait_for_thread=True)
        return as_result(self.name, max_bytes, returned)


def _who_fills(parameter: Parameter, function_name: str) -> FilledBy:
    place = f"The parameter {parameter.name} of {function_name}"
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise ConfigurationError(f"{place} cannot be passed by name. Give each argument an ordinary parameter.")
    parts = [*_parts_of(parameter.annotation), parameter.default]
    if any(map(_is_depends, parts)):
        return FilledBy.FASTAPI
    is_asked = any(part is Ask or isinstance(part, Ask) for part in parts)
    if any(isinstance(part, type) and issubclass(part, UploadFile) for part in parts):
        if is_asked:
            raise ConfigurationError(f"{place} cannot have an Ask. An UploadFile is what the visitor has attached.")
        return FilledBy.UPLOADS
    if any(map(_comes_from_a_request, parts)):
        raise ConfigurationError(
            f"{place} would become an argument that the model chooses. Take `call: Call` for call.identity, "
            "or read the request in a dependency and declare that with Depends."
        )
    if any(part is Call for part in parts):
        return FilledBy.CALL
    return FilledBy.VISITOR if is_asked else FilledBy.MODEL


def _without_partial(function: Callable[..., Any]) -> Callable[..., Any]:
    return function.func if isinstance(function, partial) else function


def _open_parameters(function: Callable[..., Any], name: str) -> list[Parameter]:
    """The parameters that are left to fill, with their types evaluated."""
    # To Python a partial's keyword is only a default, which the model could replace.
    bound = function.keywords if isinstance(function, partial) else {}
    parameters = signature_of(function).parameters.values()
    return [_typed(parameter, function, name) for parameter in parameters if parameter.name not in bound]


def _typed(parameter: Parameter, function: Callable[..., Any], function_name: str) -> Parameter:
    try:
        return parameter.replace(annotation=_evaluated(parameter.annotation, function))
    except NameError as error:
        # In `db: Session = Depends(get_db)`, nothing needs the type.
        if _is_depends(parameter.default) and parameter.default.dependency:
            return parameter.replace(annotation=Any)
        raise ConfigurationError(
            f"Define the types of {function_name}'s parameters at module level, outside TYPE_CHECKING: {error}."
        ) from None


def _result_filter(function: Callable[..., Any], name: str) -> ResultFilter | None:
    """The filter for a function whose return annotation holds a model."""
    try:
        annotation = _evaluated(signature_of(function).return_annotation, function)
        if typing.get_origin(annotation) in (Awaitable, Coroutine):
            annotation = typing.get_args(annotation)[-1]
        return ResultFilter(name, annotation) if any(map(_is_model, _parts_of(annotation))) else None
    except (NameError, AttributeError, SyntaxError, TypeError, PydanticUserError) as error:
        logger.warning(
            "The return annotation of %s cannot be resolved, so it does not filter the result: %s. "
            "Define its types at module level, above the function and outside TYPE_CHECKING.",
            name,
            str(error).partition("\n")[0],
        )
        return None


def _evaluated(annotation: object, function: Callable[..., Any]) -> Any:
    original = inspect.unwrap(_without_partial(function))
    namespace = getattr(original, "__globals__", None) or vars(sys.modules[original.__module__])
    holder = SimpleNamespace(__annotations__={"type": annotation})
    return typing.get_type_hints(holder, namespace, include_extras=True)["type"]


def _is_model(part: object) -> bool:
    kind = typing.get_origin(part) or part
    return isinstance(kind, type) and (issubclass(kind, BaseModel) or is_dataclass(kind) or is_typeddict(kind))


def _parts_of(annotation: object, aliases: tuple[object, ...] = ()) -> Iterator[object]:
    """An annotation and all that it is made of. `aliases` are the `type` statements that led here."""
    yield annotation
    if hasattr(annotation, "__value__") and annotation not in aliases:
        yield from _parts_of(annotation.__value__, (*aliases, annotation))
    if isinstance(annotation, typing.NewType):
        yield from _parts_of(annotation.__supertype__, aliases)
    for argument in typing.get_args(annotation):
        yield from _parts_of(argument, aliases)


def _fastapi_classes_of(marker: object) -> list[str]:
    """Recognises `Depends`, `Header` and the rest without importing FastAPI."""
    return [kind.__name__ for kind in type(marker).__mro__ if kind.__module__ == "fastapi.params"]


def _is_depends(part: object) -> bool:
    return "Depends" in _fastapi_classes_of(part)


def _comes_from_a_request(part: object) -> bool:
    return bool(_fastapi_classes_of(part)) or (isinstance(part, type) and issubclass(part, Identity | HTTPConnection))
