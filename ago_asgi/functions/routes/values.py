"""Check the model's arguments against a route's JSON Schema, and repair what models often get wrong.

Only types, choices and missing values are judged here, so that a question shows what would be sent. The route's own
validation judges the rest.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from ..arguments import invalid
from ..schema import Schema

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "array": (list,),
    "object": (dict,),
}


class ValueChecker:
    """`definitions` are the schemas that references lead to, by name. `keeps_nulls` sends a null wherever one fits."""

    def __init__(self, definitions: Mapping[str, Schema], *, keeps_nulls: bool = False) -> None:
        self._definitions = definitions
        self._keeps_nulls = keeps_nulls

    def alternatives(self, schema: Schema) -> list[Schema]:
        """What a schema allows, with references followed and unions taken apart."""
        if "$ref" in schema:
            return self.alternatives(self._definitions.get(schema["$ref"].rpartition("/")[2], {}))
        members = None if "type" in schema else schema.get("anyOf") or schema.get("oneOf")
        return [each for member in members for each in self.alternatives(member)] if members else [schema]

    def checked(self, value: Any, schema: Schema, place: str = "") -> Any:
        """The value as it is to be sent. One that fits is never changed."""
        alternatives = self.alternatives(schema)
        for reading in _readings_of(value):
            fitting = [each for each in alternatives if _fits(reading, each)]
            if fitting:
                return self._checked_inside(reading, fitting, place)
        choices = (json.dumps(each["enum"]) if "enum" in each else str(each.get("type")) for each in alternatives)
        raise invalid((place, f"Input should be {' or '.join(dict.fromkeys(choices))}"))

    def _checked_inside(self, value: Any, fitting: list[Schema], place: str) -> Any:
        if isinstance(value, list):
            items = {"anyOf": [each["items"] if isinstance(each.get("items"), dict) else {} for each in fitting]}
            return [self.checked(item, items, _inside(place, index)) for index, item in enumerate(value)]
        if isinstance(value, dict) and all("properties" in each for each in fitting):
            return self._checked_fields(value, fitting[0] if len(fitting) == 1 else _any_of(fitting, value), place)
        return value

    def _checked_fields(self, given: dict[str, Any], schema: Schema, place: str) -> dict[str, Any]:
        known, fields = schema["properties"], {}
        for name, value in given.items():
            if name not in known and schema.get("additionalProperties") is False:
                raise invalid((_inside(place, name), "There is no such field"))
            field = known.get(name, {})
            checked = None if value is None else self.checked(value, field, _inside(place, name))
            # Models send stray nulls, and a null in a PATCH would erase the field.
            if checked is not None or (self._keeps_nulls and self._may_be_null(field)):
                fields[name] = checked
        for name in schema.get("required", ()):
            if name in fields:
                continue
            if not self._may_be_null(known.get(name, {})):
                raise invalid((_inside(place, name), "Field required"))
            fields[name] = None
        return fields

    def _may_be_null(self, schema: Schema) -> bool:
        return any(_fits(None, each) for each in self.alternatives(schema))


def _any_of(models: list[Schema], given: dict[str, Any]) -> Schema:
    """One schema for the given fields of a union of models. Which model is meant is for the route to say."""
    having = {name: [model for model in models if name in model["properties"]] for name in given}
    fields = {name: [model["properties"][name] for model in found] for name, found in having.items()}
    required = [
        name for name, found in having.items() if found and all(name in model.get("required", ()) for model in found)
    ]
    return {"properties": {name: {"anyOf": each} for name, each in fields.items()}, "required": required}


def _readings_of(value: Any) -> list[Any]:
    """List the value as it was sent, and then each other value that the model may have meant."""
    if type(value) is int:
        return [value, str(value)]
    if type(value) is float and value.is_integer():
        return [value, int(value)]
    if isinstance(value, str):
        with suppress(ValueError, TypeError):
            return [value, from_json(value, allow_inf_nan=False)]
    return [value]


def _fits(value: Any, schema: Schema) -> bool:
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    types = _PYTHON_TYPES.get(str(schema.get("type")))
    return (choices is None or value in choices) and (types is None or type(value) in types)


def _inside(place: str, key: str | int) -> str:
    return f"{place}.{key}" if place else str(key)
