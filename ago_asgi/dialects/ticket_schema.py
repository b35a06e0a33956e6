"""Show a ticket form as a JSON Schema, and check the values that a front end answers with."""

import re
from datetime import date
from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

from ..gateway.bad_input import invalid_field
from ..protocol.ticket_form import SEPARATOR, Conditions, TicketField, TicketForm, Values, are_met
from .encoder import present
from .words import NO_FILES

# The types of field that do not take any text: the pattern of each, and what a refusal calls it.
_TYPED = {
    "integer": (r"^-?[0-9]+$", "a whole number"),
    "decimal": (r"^-?[0-9]+(\.[0-9]+)?$", "a number, such as 1.5"),
    "date": (r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$", "a date, such as 2030-12-31"),
}


def schema_of(form: TicketForm, language: str) -> dict[str, Any]:
    """The schema to show. Hidden fields are left out, since the server adds their values."""
    shown = {field.name: field for field in form.fields if not field.hidden}
    fixed = {field.name: field.default for field in form.fields if field.hidden}
    schema: dict[str, Any] = {"type": "object", "properties": {}, "required": []}
    for name, field in shown.items():
        open_conditions = {parent: values for parent, values in field.conditions.items() if parent in shown}
        settled = {parent: values for parent, values in field.conditions.items() if parent not in shown}
        if not are_met(settled, fixed):
            continue
        schema["properties"][name] = _property(field, _applies_when(open_conditions, shown))
        if field.required and open_conditions:
            schema.setdefault("allOf", []).append(
                {"if": _holding(open_conditions, shown), "then": {"required": [name]}}
            )
        elif field.required:
            schema["required"].append(name)
    return {"description": "\n\n".join(filter(None, (form.description, NO_FILES[language]))), **schema}


def checked_values(form: TicketForm, given: dict[str, Any]) -> Values:
    """The values to send: those of the fields that apply, with the prefill for any that were left out."""
    if given.get("files"):
        raise invalid_field("files", NO_FILES["en"].removesuffix("."))
    values = {field.name: _value_of(field, given) for field in form.fields}
    # Dropping a choice that does not apply can make other fields stop applying.
    while (kept := {field.name: _still_applying(field, values) for field in form.fields}) != values:
        values = kept
    for field in form.fields:
        if not field.hidden and are_met(field.conditions, values):
            _check(field, values[field.name])
    return {name: value for name, value in values.items() if value}


def _property(field: TicketField, description: str | None) -> dict[str, Any]:
    about = present(title=field.title, description=description)
    if field.is_checkbox:
        return {"type": "boolean", **about, "default": field.default == "true"}
    choices = {
        "enum": [choice.value for choice in field.choices],
        "oneOf": [{"const": choice.value, "title": choice.label} for choice in field.choices],
    }
    if field.is_multiple:
        limits = present(default=_chosen_in(field.default) or None)
        return {"type": "array", **about, **limits, "uniqueItems": True, "items": {"type": "string", **choices}}
    described = {"type": "string", **about, **present(default=field.default or None, maxLength=field.max_length)}
    if field.choices:
        return {**described, **choices}
    if field.type == "date":
        described["format"] = "date"
    if _validator_for(field):
        described["pattern"] = field.pattern
    elif field.type in _TYPED:
        described["pattern"] = _TYPED[field.type][0]
    return described


def _chosen_in(value: str) -> list[str]:
    return value.split(SEPARATOR) if value else []


def _applies_when(conditions: Conditions, shown: dict[str, TicketField]) -> str | None:
    clauses = [f"{shown[parent].title} is {' or '.join(values)}" for parent, values in conditions.items()]
    return f"Only if {' and '.join(clauses)}." if clauses else None


def _holding(conditions: Conditions, shown: dict[str, TicketField]) -> dict[str, Any]:
    properties = {parent: _holding_any(shown[parent], values) for parent, values in conditions.items()}
    return {"properties": properties, "required": list(conditions)}


def _holding_any(parent: TicketField, values: list[str]) -> dict[str, Any]:
    if parent.is_multiple:
        return {"contains": {"enum": values}}
    return {"enum": [value == "true" for value in values] if parent.is_checkbox else values}


def _value_of(field: TicketField, given: dict[str, Any]) -> str:
    value = None if field.hidden else given.get(field.name)
    if value is None:
        value = field.default
    if field.is_multiple:
        chosen = value if isinstance(value, list) else _chosen_in(str(value))
        return SEPARATOR.join(dict.fromkeys(_text_of(field, one) for one in chosen))
    return _text_of(field, value)


def _text_of(field: TicketField, value: object) -> str:
    if isinstance(value, list | dict):
        raise invalid_field(field.name, "Input should be a single value")
    # Replace any lone surrogate, which a multipart upload could not encode.
    text = str(value).strip().encode(errors="replace").decode()
    if field.is_checkbox:
        return "true" if text.lower() == "true" else "false"
    return field.choice_for(text) or text


def _still_applying(field: TicketField, values: Values) -> str:
    """The field's value, less what its own conditions or those of its choices rule out."""
    if not are_met(field.conditions, values):
        return ""
    on_offer = {choice.value for choice in field.choices if are_met(choice.conditions, values)}
    ruled_out = {choice.value for choice in field.choices} - on_offer
    return SEPARATOR.join(one for one in _chosen_in(values[field.name]) if one not in ruled_out)


def _check(field: TicketField, value: str) -> None:
    if field.required and (not value or (field.is_checkbox and value == "false")):
        raise invalid_field(field.name, f"{field.title} is required")
    if not value or field.is_checkbox:
        return
    if field.choices and not all(map(field.choice_for, _chosen_in(value) if field.is_multiple else [value])):
        raise invalid_field(field.name, f"{field.title} should be one of its choices")
    if not field.choices and field.type in _TYPED and not _is_of_type(field.type, value):
        raise invalid_field(field.name, f"{field.title} should be {_TYPED[field.type][1]}")
    if field.max_length and len(value) > field.max_length:
        raise invalid_field(field.name, f"{field.title} should have at most {field.max_length:,} characters")
    validator = _validator_for(field)
    if validator and not validator.isinstance_python(field.for_ago(value)):
        raise invalid_field(field.name, f"{field.title} is not in the expected form")


def _is_of_type(type: str, value: str) -> bool:
    if not re.fullmatch(_TYPED[type][0], value):
        return False
    try:
        return type != "date" or bool(date.fromisoformat(value))
    except ValueError:
        return False


def _validator_for(field: TicketField) -> SchemaValidator | None:
    """Pydantic's patterns run in linear time, whatever a visitor types. One that it cannot compile is skipped."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=field.pattern)) if field.pattern else None
    except SchemaError:
        return None
