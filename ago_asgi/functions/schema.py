"""Rewrite a JSON Schema into the plain form that AGO reads: no references, a `type` for each value, and `required`."""

import json
from collections import deque
from collections.abc import Iterator
from typing import Any, TypeAlias

from ..errors import logger
from .results import json_data

Schema: TypeAlias = dict[str, Any]
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
_UNION_KEYS = ("anyOf", "oneOf")
_DEFINITION_KEYS = ("$defs", "definitions")
_DROPPED_KEYS = (*_DEFINITION_KEYS, "discriminator")
_KEYS_OF_NAMED_SCHEMAS = ("properties", "patternProperties")
_DATA_KEYS = ("default", "const", "enum", "examples")
# A schema may grow to three times its models' size plus this many characters, so a small model can repeat often.
_ROOM_FOR_REPEATS = 8_000
# A page's schemas are untrusted, and a chain of references costs the square of its length.
_MAX_NESTED_REFERENCES = 20


def flatten(schema: Schema) -> Schema:
    """The schema of a function's arguments, as AGO wants it."""
    # A default such as `math.inf` has no JSON form. It becomes null here, and a null default is left out.
    schema = json_data(schema)
    flat = _flatten(_inlined(schema))
    # Some of AGO's backends read a missing `required` as "all of them".
    return {"properties": {}, "required": [], **flat, "type": "object"}


def warn_of_nested_parameters(function_name: str, schema: Schema) -> None:
    """Name the parameters of a flattened schema that hold objects, whose inner fields may not reach the model."""

    def holds_objects(value: object) -> bool:
        return isinstance(value, dict) and (value.get("type") == "object" or holds_objects(value.get("items")))

    if nested := [name for name, value in schema["properties"].items() if holds_objects(value)]:
        message = "%s takes nested objects in %s, and AGO may not show the model their fields. Use flat parameters."
        logger.warning(message, function_name, ", ".join(nested))


def _inlined(schema: Schema) -> Schema:
    """The schema with each reference written out in place, outermost first.

    Models that refer to each other have no end of paths between them. So each is written out where it first occurs,
    and again only while there is room. Elsewhere, and inside itself, it is just its type.
    """
    untouched = json.loads(json.dumps(schema))
    root = _without(schema, *_DEFINITION_KEYS)
    targets = {"#": root}
    for section in _DEFINITION_KEYS:
        targets.update({f"#/{section}/{name}": target for name, target in schema.get(section, {}).items()})
    texts = {reference: json.dumps(target) for reference, target in targets.items()}
    room = _ROOM_FOR_REPEATS + 3 * sum(map(len, texts.values()))
    written: set[str] = set()
    places = deque((place, frozenset[str]()) for place in _references_in(root))
    while places:
        place, outer = places.popleft()
        reference = place.pop("$ref")
        if reference not in targets:
            # It points at a part of the schema that is already written out where it stands.
            targets[reference] = _pointed_at(untouched, reference)
            texts[reference] = json.dumps(targets[reference]) if room >= 0 else ""
            written.add(reference)
        text = texts[reference]
        room -= len(text) if reference in written else 0
        if reference in outer or (reference in written and room < 0) or len(outer) == _MAX_NESTED_REFERENCES:
            target = {"type": _type_of(targets[reference])}
        else:
            target = json.loads(text)
            target = _without(target, "title") if isinstance(target, dict) else {}
        written.add(reference)
        added = _without(target, *place)
        place.update(added)
        places.extend((place if inner is added else inner, outer | {reference}) for inner in _references_in(added))
    return root


def _pointed_at(schema: Schema, reference: str) -> Schema:
    """What a reference such as `#/properties/origin` names. One that leads nowhere stands for any object."""
    address, *steps = reference.split("/")
    found: Any = schema if address == "#" else None
    try:
        for step in steps:
            found = found[int(step) if isinstance(found, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        found = None
    return found if isinstance(found, dict) else {"type": "object"}


def _type_of(schema: object) -> object:
    """One of JSON's types, or "object" if the schema names none."""
    named = schema.get("type") if isinstance(schema, dict) else None
    return named if named in _JSON_TYPES.values() else "object"


def _references_in(schema: object) -> Iterator[Schema]:
    """The parts of a schema that are references. A default or an example is data, whatever its keys."""
    if isinstance(schema, list):
        for member in schema:
            yield from _references_in(member)
    elif isinstance(schema, dict):
        if isinstance(schema.get("$ref"), str):
            yield schema
        for key, value in schema.items():
            if key in _KEYS_OF_NAMED_SCHEMAS and isinstance(value, dict):
                yield from _references_in(list(value.values()))
            elif key not in _DATA_KEYS:
                yield from _references_in(value)


def _flatten(schema: Schema | bool) -> Schema:
    if isinstance(schema, bool):
        return _typed({})
    if len(schema.get("allOf", ())) == 1:
        # How older generators put a description beside a reference.
        return _flatten({**schema["allOf"][0], **_without(schema, "allOf")})
    flat = _without(schema, *_DROPPED_KEYS)
    if "default" in flat and flat["default"] is None:
        del flat["default"]
    if members := [member for member in _members_of(flat) if member.get("type") != "null"]:
        shared = _without(flat, *_UNION_KEYS, "type")
        if len(members) == 1:
            return _flatten({**members[0], **shared})
        return _merged(shared, [_flatten(member) for member in members])
    for key, value in flat.items():
        if key in ("items", "additionalProperties", "propertyNames") and isinstance(value, dict):
            flat[key] = _flatten(value)
        elif key == "prefixItems":
            flat[key] = [_flatten(item) for item in value]
        elif key in _KEYS_OF_NAMED_SCHEMAS:
            flat[key] = {name: _flatten(item) for name, item in value.items()}
    if "properties" in flat:
        # The flattened schema does not allow null, so the model says "none" by leaving the value out.
        optional = {name for name, value in schema["properties"].items() if _allows_null(value)}
        flat["required"] = [name for name in flat.get("required", ()) if name not in optional]
    return _typed(flat)


def _allows_null(schema: Schema | bool) -> bool:
    return isinstance(schema, dict) and any(member.get("type") == "null" for member in _members_of(schema))


def _without(schema: Schema, *keys: str) -> Schema:
    dropped = set(keys)
    return {key: value for key, value in schema.items() if key not in dropped}


def _members_of(schema: Schema) -> list[Schema]:
    """The alternatives of a union, in any of its spellings."""
    if isinstance(schema.get("type"), list):
        return [{"type": str(name)} for name in schema["type"]]
    # Beside a type of its own, `anyOf` only adds constraints.
    for key in () if "type" in schema else _UNION_KEYS:
        if isinstance(schema.get(key), list):
            return [member for member in schema[key] if isinstance(member, dict)]
    return []


def _merged(shared: Schema, members: list[Schema]) -> Schema:
    """One schema with one type, in place of a union."""
    if len(members) == 1:
        return {**members[0], **shared}
    types = {member["type"] for member in members}
    if len(types) == 1 and all("enum" in member for member in members):
        return {"type": types.pop(), "enum": [value for member in members for value in member["enum"]], **shared}
    if len(types) == 1 or types == {"integer", "number"}:
        return {"type": "number" if "number" in types else types.pop(), "anyOf": members, **shared}
    # Any value can be written as text, and arguments are read back from it.
    choices = " or ".join(json.dumps(member["enum"]) if "enum" in member else member["type"] for member in members)
    return {**shared, "type": "string", "description": f"{shared.get('description', '')} ({choices})".strip()}


def _typed(schema: Schema) -> Schema:
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    values = [value for value in values if value is not None] if isinstance(values, list) else []
    typed = _without(schema, "const", "enum")
    if isinstance(typed.get("type"), str):
        return {**typed, "enum": values} if values else typed
    by_type: dict[str, list[Any]] = {}
    for value in values:
        by_type.setdefault(_JSON_TYPES[type(value)], []).append(value)
    if by_type:
        return _merged(typed, [{"type": name, "enum": listed} for name, listed in by_type.items()])
    return {**typed, "type": "object" if "properties" in typed else "string"}
