"""Describe a function's arguments to the model, and read the ones that it sends."""

import json
import re
from collections.abc import Sequence
from inspect import Parameter
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails, from_json
from pydantic_core.core_schema import DataclassSchema

from ..errors import ConfigurationError
from ..identity import Identity
from .call import FunctionError
from .host_function import FilledBy, HostFunction
from .schema import Schema, flatten

T = TypeVar("T")
_MAX_PROBLEMS = 20
# JSON in a string may itself hold a null or more JSON in a string.
_MAX_REPAIRS = 6


class InvalidArguments(FunctionError):
    """Tells the agent to correct its arguments. For the log, `problems` has each path and a reason with no value."""

    problems: Sequence[tuple[str, str]] = ()


class ExactArguments(dict[str, Any]):
    """Arguments that the host's code wrote, as for a button. Unlike in a model's, a null among them is meant."""


class ModelArguments:
    """The parameters of a server function that the model fills."""

    def __init__(self, function: HostFunction) -> None:
        name, parameters = function.name, function.parameters[FilledBy.MODEL]
        # Under aliases, so that a parameter may share a name with an attribute of pydantic's models.
        self._names = {f"field_{index}": parameter.name for index, parameter in enumerate(parameters)}
        fields = [_field(name, parameter, function.docstring) for parameter in parameters]
        definitions: dict[str, Any] = dict(zip(self._names, fields, strict=True))
        try:
            self._adapter = TypeAdapter(create_model(name, __config__=ConfigDict(extra="forbid"), **definitions))
            self.schema = flatten(self._adapter.json_schema(schema_generator=_ArgumentsSchema))
        except PydanticUserError as error:
            reason = error.message.partition(". ")[0]
            raise ConfigurationError(f"A parameter of {name} has a type with no JSON form: {reason}.") from None
        del self.schema["title"]

    def validate(self, arguments: object) -> dict[str, Any]:
        try:
            checked = read_arguments(self._adapter, self.schema, arguments)
        except ValidationError as error:
            raise invalid_arguments(error) from None
        return {name: getattr(checked, field) for field, name in self._names.items()}


def read_arguments(adapter: TypeAdapter[T], schema: Schema, arguments: object) -> T:
    """Validate arguments as models really send them. A value is only ever repaired after its type has refused it."""
    draft = _Draft(arguments, schema)
    for _ in range(_MAX_REPAIRS):
        try:
            return adapter.validate_json(draft.text())
        except ValidationError as error:
            repaired = [draft.repair(problem) for problem in error.errors(include_url=False)]
            if not any(repaired):
                raise
    return adapter.validate_json(draft.text())


def invalid_arguments(error: ValidationError) -> InvalidArguments:
    found = [(".".join(map(str, each["loc"])), each) for each in error.errors(include_input=False)[:_MAX_PROBLEMS]]
    refusal = invalid(*((place, problem["msg"]) for place, problem in found))
    # A message may quote the value, above all one from the host's own validator.
    refusal.problems = [(place, problem["type"]) for place, problem in found]
    return refusal


def invalid(*problems: tuple[str, str]) -> InvalidArguments:
    """What tells the agent to correct its arguments. Each problem is a dotted path and what is wrong there."""
    listed = "; ".join(f"{place or 'arguments'}: {problem}" for place, problem in problems)
    refusal = InvalidArguments(f"Invalid arguments. Correct them and call again. {listed}")
    refusal.problems = problems
    return refusal


class _Draft:
    """A copy of the model's arguments, in which refused values are replaced with what it probably meant."""

    def __init__(self, arguments: object, schema: Schema) -> None:
        # In a list, so that the arguments as a whole can be replaced like any value inside them.
        self._holder = [json.loads(json.dumps({} if arguments in (None, "") else arguments))]
        self._schema = schema

    def text(self) -> str:
        return json.dumps(self._holder[0])

    def repair(self, problem: ErrorDetails) -> bool:
        """Say whether anything was changed."""
        kind, location = problem["type"], problem["loc"]
        parent, key, schema = self._place_of(location)
        value = parent[key]
        if value != problem["input"] or kind.startswith(("value_", "assertion_", "extra_")):
            return False
        if kind == "missing" and isinstance(value, dict) and _left_out_on_purpose(location[-1], value, schema):
            value[location[-1]] = None
        elif value is None and isinstance(parent, dict):
            del parent[key]
        elif kind == "string_type" and type(value) is int:
            parent[key] = str(value)
        elif isinstance(value, str) and not kind.startswith("string_"):
            try:
                parent[key] = from_json(value, allow_inf_nan=False)
            except (ValueError, TypeError):
                return False
        else:
            return False
        return True

    def _place_of(self, location: tuple[int | str, ...]) -> tuple[Any, int | str, Schema]:
        """Find a value's container, key and schema. A path's step may name a missing key or a union's member."""
        parent: Any = self._holder
        key: int | str = 0
        schema = self._schema
        for step in location:
            value = parent[key]
            in_list = isinstance(value, list) and isinstance(step, int) and step < len(value)
            if in_list or (isinstance(value, dict) and step in value):
                parent, key = value, step
                schema = schema.get("items", {}) if in_list else schema.get("properties", {}).get(step, {})
        return parent, key, schema


def _left_out_on_purpose(name: int | str, given: dict[str, Any], schema: Schema) -> bool:
    """The schema lets the model leave out a value that may be null. Beside an unknown key, it may be misspelt."""
    known = schema.get("properties", {})
    return name in known and name not in schema["required"] and given.keys() <= known.keys()


class _ArgumentsSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def dataclass_schema(self, schema: DataclassSchema) -> JsonSchemaValue:
        if issubclass(schema["cls"], Identity):
            raise ConfigurationError(
                "A parameter's type holds an Identity, which the model would choose. Take `call: Call` instead."
            )
        return super().dataclass_schema(schema)


def _field(function_name: str, parameter: Parameter, docstring: str) -> tuple[Any, Any]:
    if parameter.annotation is parameter.empty:
        raise ConfigurationError(
            f"The parameter {parameter.name} of {function_name} needs a type annotation, "
            f"such as `{parameter.name}: str` or `call: Call`."
        )
    # "name: text" or "name (type): text" as Google writes them, or Sphinx's ":param name: text".
    documented = re.search(rf"^ *(?::param )?{parameter.name}(?: \(.*?\))?: +(.+)", docstring, re.MULTILINE)
    described = [Field(description=documented[1])] if documented else []
    annotation = Annotated[parameter.annotation, *described, Field(validation_alias=parameter.name)]  # type: ignore[name-defined]
    return annotation, ... if parameter.default is parameter.empty else parameter.default
