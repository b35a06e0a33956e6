"""Read a function's signature and docstring as a pydantic model of its arguments."""

import inspect
import re
import typing
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import to_json
from pydantic_core.core_schema import DataclassSchema
from starlette.requests import HTTPConnection

from ..errors import ConfigurationError
from ..identity import Identity
from .call import Call, FunctionError

_MAX_PROBLEMS = 20


class Parameters:
    """`call_name` is the parameter that takes the `Call`; the model chooses all the others."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self.call_name: str | None = None
        self.docstring = inspect.getdoc(function.func if isinstance(function, partial) else function) or ""
        fields: dict[str, Any] = {}
        parameters = _open_parameters(function, name)
        for parameter in parameters:
            if Call not in _parts_of(parameter.annotation):
                # Under an alias, so that a parameter may share a name with an attribute of pydantic's models.
                fields[f"field_{len(fields)}"] = _field(name, parameter, self.docstring)
            elif self.call_name:
                raise ConfigurationError(f"{name} has two Call parameters. Keep one.")
            else:
                self.call_name = parameter.name
        try:
            self._model: type[BaseModel] = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
            self.schema = self._model.model_json_schema(schema_generator=_ArgumentsSchema)
        except PydanticUserError as error:
            reason = error.message.partition(". ")[0]
            raise ConfigurationError(f"A parameter of {name} has a type with no JSON form: {reason}.") from None
        del self.schema["title"]
        self.names = [parameter.name for parameter in parameters if parameter.name != self.call_name]

    def validate(self, arguments: object) -> dict[str, Any]:
        text = arguments if isinstance(arguments, str) else to_json({} if arguments is None else arguments)
        try:
            checked = self._model.model_validate_json(text)
        except ValidationError as error:
            raise invalid_arguments(error) from None
        return {name: getattr(checked, f"field_{index}") for index, name in enumerate(self.names)}


def invalid_arguments(error: ValidationError) -> FunctionError:
    problems = error.errors(include_input=False)[:_MAX_PROBLEMS]
    listed = "; ".join(f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}" for problem in problems)
    return FunctionError(f"Invalid arguments. Correct them and call again. {listed}")


class _ArgumentsSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def dataclass_schema(self, schema: DataclassSchema) -> JsonSchemaValue:
        if issubclass(schema["cls"], Identity):
            raise ConfigurationError(
                "A parameter's type holds an Identity, which the model would choose. Take `call: Call` instead."
            )
        return super().dataclass_schema(schema)


def _open_parameters(function: Callable[..., Any], name: str) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function, eval_str=True).parameters
    except NameError as error:
        raise ConfigurationError(
            f"Define the types in {name}'s signature at module level, outside TYPE_CHECKING: {error}."
        ) from None
    # To Python a partial's keyword is only a default, which the model could replace.
    bound = function.keywords if isinstance(function, partial) else {}
    return [parameter for parameter in parameters.values() if parameter.name not in bound]


def _field(function_name: str, parameter: inspect.Parameter, docstring: str) -> tuple[Any, Any]:
    place = f"The parameter {parameter.name} of {function_name}"
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise ConfigurationError(f"{place} cannot be passed by name. Give each argument an ordinary parameter.")
    if any(map(_comes_from_a_request, (parameter.default, *_parts_of(parameter.annotation)))):
        raise ConfigurationError(
            f"{place} would become an argument that the model chooses. A function outlives the request: take "
            "`call: Call` for call.identity, and open a database session inside the function."
        )
    if parameter.annotation is parameter.empty:
        raise ConfigurationError(f"{place} needs a type annotation, such as `{parameter.name}: str` or `call: Call`.")
    # "name: text" or "name (type): text" as Google writes them, or Sphinx's ":param name: text".
    documented = re.search(rf"^ *(?::param )?{parameter.name}(?: \(.*?\))?: +(.+)", docstring, re.MULTILINE)
    described = [Field(description=documented[1])] if documented else []
    annotation = Annotated[parameter.annotation, *described, Field(validation_alias=parameter.name)]  # type: ignore[name-defined]
    return annotation, ... if parameter.default is parameter.empty else parameter.default


def _parts_of(annotation: object) -> Iterator[object]:
    yield annotation
    for argument in typing.get_args(getattr(annotation, "__value__", annotation)):
        yield from _parts_of(argument)


def _comes_from_a_request(part: object) -> bool:
    if isinstance(part, type) and issubclass(part, Identity | HTTPConnection):
        return True
    # Depends, Header, Cookie and the rest, known without importing FastAPI.
    return any(kind.__module__ == "fastapi.params" for kind in type(part).__mro__)
