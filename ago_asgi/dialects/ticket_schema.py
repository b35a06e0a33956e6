"""Show a ticket form as a JSON Schema, and check the values that a front end answers with."""

from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

from ..gateway.bad_input import invalid_field
from ..protocol.ticket_form import Conditions, TicketField, TicketForm, Values, are_met
from .encoder import present


def schema_of(form: TicketForm) -> dict[str, Any]:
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
    return {**present(description=form.description), **schema}


def checked_values(form: TicketForm, given: dict[str, Any]) -> Values:
    """The values to send: those of the fields that apply, with the prefill for any that were left out."""
    values = {field.name: _value_of(field, given) for field in form.fields}
    # Dropping a choice that does not apply can make other fields stop applying.
    while lapsed := [field for field in form.fields if values[field.name] and not _applies(field, values)]:
        values.update({field.name: "" for field in lapsed})
    for field in form.fields:
        if not field.hidden and are_met(field.conditions, values):
            _check(field, values[field.name])
    return {name: value for name, value in values.items() if value}


def _property(field: TicketField, description: str | None) -> dict[str, Any]:
    about = present(title=field.title, description=description)
    if field.is_checkbox:
        return {"type": "boolean", **about, "default": field.default == "true"}
    described = {"type": "string", **about, **present(default=field.default or None, maxLength=field.max_length)}
    if field.choices:
        described["enum"] = [choice.value for choice in field.choices]
        described["oneOf"] = [{"const": choice.value, "title": choice.label} for choice in field.choices]
    elif _validator_for(field):
        described["pattern"] = field.pattern
    return described


def _applies_when(conditions: Conditions, shown: dict[str, TicketField]) -> str | None:
    clauses = [f"{shown[parent].title} is {' or '.join(values)}" for parent, values in conditions.items()]
    return f"Only if {' and '.join(clauses)}." if clauses else None


def _holding(conditions: Conditions, shown: dict[str, TicketField]) -> dict[str, Any]:
    properties = {
        parent: {"enum": [value == "true" for value in values] if shown[parent].is_checkbox else values}
        for parent, values in conditions.items()
    }
    return {"properties": properties, "required": list(conditions)}


def _value_of(field: TicketField, given: dict[str, Any]) -> str:
    value = None if field.hidden else given.get(field.name)
    if value is None:
        value = field.default
    if isinstance(value, list | dict):
        raise invalid_field(field.name, "Input should be a single value")
    # Half a surrogate pair has no form in an upload.
    text = str(value).strip().encode(errors="replace").decode()
    if field.is_checkbox:
        return "true" if text.lower() == "true" else "false"
    return next((choice.value for choice in field.choices if choice.value.casefold() == text.casefold()), text)


def _applies(field: TicketField, values: Values) -> bool:
    chosen = [choice for choice in field.choices if choice.value == values[field.name]]
    is_on_offer = not chosen or any(are_met(choice.conditions, values) for choice in chosen)
    return is_on_offer and are_met(field.conditions, values)


def _check(field: TicketField, value: str) -> None:
    if field.required and (not value or (field.is_checkbox and value == "false")):
        raise invalid_field(field.name, f"{field.title} is required")
    if not value or field.is_checkbox:
        return
    if field.choices and value not in [choice.value for choice in field.choices]:
        raise invalid_field(field.name, f"{field.title} should be one of its choices")
    if field.max_length and len(value) > field.max_length:
        raise invalid_field(field.name, f"{field.title} should have at most {field.max_length:,} characters")
    validator = _validator_for(field)
    if validator and not validator.isinstance_python(value):
        raise invalid_field(field.name, f"{field.title} is not in the expected form")


def _validator_for(field: TicketField) -> SchemaValidator | None:
    """Pydantic's patterns run in linear time, whatever a visitor types. One that it cannot compile is skipped."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=field.pattern)) if field.pattern else None
    except SchemaError:
        return None
