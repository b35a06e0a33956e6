"""Make a form of a parameter's type, and read what the visitor sends in it."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from inspect import Parameter
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails, to_jsonable_python

from ..errors import ConfigurationError, InvalidAnswer, log_exception
from ..runtime.callbacks import HOST_ERRORS
from ..texts import lazy_as_json, with_texts_read
from .schema import Schema

# Values with their labels.
Choices: TypeAlias = list[tuple[Any, str]]
_MAX_PROBLEMS = 50
_LARGEST_INTEGER_IN_JAVASCRIPT = 2**53 - 1


class Form:
    """The form of one asked parameter. A model gives it its fields, and any other type is its only field."""

    def __init__(self, parameter: Parameter, function_name: str) -> None:
        self.name = parameter.name
        annotation = Annotated[parameter.annotation, Field(validation_alias=self.name)]  # type: ignore[name-defined]
        default = ... if parameter.default is parameter.empty else parameter.default
        try:
            config = ConfigDict(extra="forbid", allow_inf_nan=False)
            answer = create_model("Answer", __config__=config, value=(annotation, default))
            self._adapter: TypeAdapter[Any] = TypeAdapter(answer)
            self._schema = self._adapter.json_schema(schema_generator=_FormSchema)
        except PydanticUserError as error:
            reason = error.message.partition(". ")[0]
            raise ConfigurationError(f"No form can ask for {self.name} of {function_name}: {reason}.") from None
        self._declared = answer.model_fields["value"]
        self._definitions: Schema = self._schema.get("$defs", {})
        for model in (self._schema, *self._definitions.values()):
            # A class's docstring is for developers.
            model.pop("description", None)
            for field in model.get("properties", {}).values():
                if field.get("default") is not None:
                    self._prefill(field, field.pop("default"))
        self._field = self._schema["properties"][self.name]
        members = list(self._members(self._field))
        self._model = members[0] if len(members) == 1 and "properties" in members[0] else None
        self._list = next((member for member in members if "items" in member), None)
        self._is_nullable = {"type": "null"} in members

    def schema(self, choices: Choices | None, initial: Any = None) -> Schema:
        """The JSON Schema that a front end draws."""
        model = self._model if choices is None else None
        source = model or self._schema
        fields = deepcopy(source["properties"]) if choices is None else {self.name: self._choice_field(choices)}
        fields = with_texts_read(fields)
        required = source.get("required", [])
        if choices is not None and not self._may_be_left_out(choices):
            required = [self.name]
        elif initial is None:
            initial = self._field.get("default")
        if choices is not None and initial is not None:
            fields[self.name]["default"] = [*map(_choice, initial)] if self._list else _choice(initial)
        elif initial is not None:
            given = _fields_of(initial, fields) if model else {self.name: initial}
            for name in fields.keys() & given.keys():
                self._prefill(fields[name], given[name])
        definitions = {"$defs": with_texts_read(self._definitions)} if '"$ref"' in json.dumps(fields) else {}
        return {"type": "object", "properties": fields, "required": required, **definitions}

    def read(self, form_data: object, choices: Choices | None) -> Any:
        """The parameter's value, from the JSON that a front end sent. Raises `InvalidAnswer`."""
        if not isinstance(form_data, dict):
            raise InvalidAnswer({"": "Input should be an object"})
        if choices is not None:
            return self._checked(self._chosen(form_data, choices), is_json=False)
        if self._model:
            return self._checked({self.name: form_data}, is_json=True, hidden_steps=1)
        return self._checked(form_data, is_json=True)

    def read_python(self, value: object, choices: Choices | None) -> Any:
        """Like `read`, for the value itself as the host's code gave it."""
        fields = {self.name: value}
        return self._checked(fields if choices is None else self._chosen(fields, choices), is_json=False)

    def _checked(self, fields: dict[str, Any], *, is_json: bool, hidden_steps: int = 0) -> Any:
        try:
            adapter = self._adapter
            return (adapter.validate_json(json.dumps(fields)) if is_json else adapter.validate_python(fields)).value
        except ValidationError as error:
            reasons: dict[str, str] = {}
            for problem in error.errors(include_input=False, include_url=False)[:_MAX_PROBLEMS]:
                reason = problem["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")
                reasons.setdefault(".".join(_path_of(problem, fields)[hidden_steps:]), reason)
        except HOST_ERRORS as error:
            what = f"A validator of {self.name} failed. To refuse an answer, raise ValueError."
            log_exception(what, error, may_quote_answers=True)
            reasons = {"": "This answer could not be checked."}
        raise InvalidAnswer(reasons)

    def _choice_field(self, choices: Choices) -> Schema:
        field: Schema = {"oneOf": [{"const": _choice(value), "title": label} for value, label in choices]}
        if self._list:
            bounds: Schema = {key: self._list[key] for key in ("minItems", "maxItems") if key in self._list}
            field = {"type": "array", "uniqueItems": True, "items": field, **bounds}
        if self._is_nullable:
            field = {"anyOf": [field, {"type": "null"}]}
        return field | {key: self._field[key] for key in ("title", "description") if key in self._field}

    def _chosen(self, fields: dict[str, Any], choices: Choices) -> dict[str, Any]:
        """The fields, with the host's own values in place of the JSON that names them."""
        given = fields.get(self.name)
        if given is None and (self.name in fields or self._may_be_left_out(choices)):
            return fields
        offered = {_key_of(value): value for value, _ in choices}
        several = given if self._list and isinstance(given, list | set | tuple) else None
        keys = [_key_of(given)] if several is None else [*map(_key_of, several)]
        if not offered.keys() >= set(keys) or len(set(keys)) < len(keys):
            raise InvalidAnswer({self.name: "Choose from the options given."})
        return {**fields, self.name: offered[keys[0]] if several is None else [offered[key] for key in keys]}

    def _may_be_left_out(self, choices: Choices) -> bool:
        """A field that is left empty takes its default, so that must be empty too or among the choices."""
        if self._declared.is_required():
            return False
        default = self._declared.get_default(call_default_factory=True)
        chosen = default if self._list and isinstance(default, list | set | frozenset | tuple) else [default]
        return default is None or {_key_of(value) for value, _ in choices} >= {*map(_key_of, chosen)}

    def _prefill(self, field: Schema, value: object) -> None:
        shown = self._shown(value, field)
        if shown is None:
            field.pop("default", None)
        else:
            field["default"] = shown

    def _shown(self, value: Any, field: Schema) -> Any:
        """A value as JSON, without its secrets and without what the form has no field for."""
        members = list(self._members(field))
        if value is None or any(member.get("writeOnly") or member.get("format") == "password" for member in members):
            return None
        inner = {name: schema for member in members for name, schema in member.get("properties", {}).items()}
        if inner and not isinstance(value, str | int | float):
            given = _fields_of(value, inner)
            shown = {name: self._shown(given[name], schema) for name, schema in inner.items() if name in given}
            return {name: part for name, part in shown.items() if part is not None}
        items = next((member["items"] for member in members if "items" in member), None)
        if items and isinstance(value, list | set | frozenset | tuple):
            return [part for part in (self._shown(item, items) for item in value) if part is not None]
        return to_jsonable_python(value, fallback=lazy_as_json)

    def _members(self, schema: Schema) -> Iterator[Schema]:
        """What a schema may be, with references followed and unions taken apart."""
        if "$ref" in schema:
            yield from self._members(self._definitions[schema["$ref"].rpartition("/")[2]])
        elif union := schema.get("anyOf") or schema.get("oneOf"):
            for member in union:
                yield from self._members(member)
        else:
            yield schema


class _FormSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def _fields_of(value: object, names: Mapping[str, object]) -> Mapping[str, Any]:
    """The fields of a dict, a model or a database row, under the names that a form has for them."""
    if isinstance(value, Mapping):
        return value
    declared = type(value).model_fields if isinstance(value, BaseModel) else {}
    attributes = {str(field.validation_alias or name): name for name, field in declared.items()}
    return {name: getattr(value, attributes.get(name, name), None) for name in names}


def _choice(value: object) -> Any:
    """A choice as JSON that a browser sends back unchanged. JavaScript has one kind of number."""
    data = value if type(value) in (str, list, dict) else to_jsonable_python(value, fallback=lazy_as_json)
    if isinstance(data, dict):
        return {str(key): _choice(item) for key, item in data.items()}
    if isinstance(data, list):
        return [*map(_choice, data)]
    if type(data) is float and data.is_integer():
        data = int(data)
    return str(data) if type(data) is int and abs(data) > _LARGEST_INTEGER_IN_JAVASCRIPT else data


def _key_of(value: object) -> str:
    return json.dumps(_choice(value), sort_keys=True)


def _path_of(problem: ErrorDetails, value: Any) -> list[str]:
    """The path of a validation error, without the names that pydantic gives to the members of a union."""
    path = []
    for at, step in enumerate(problem["loc"], 1):
        if problem["type"] == "missing" and at == len(problem["loc"]):
            path.append(str(step))
        elif step in value if isinstance(value, dict) else isinstance(value, list) and isinstance(step, int):
            path.append(str(step))
            value = value[step]
    return path
