"""Read a tenant's ticket form from `/config`: its fields, when each applies, and what it starts with."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from .frames import Frame, object_at, objects_at, text_at

# Values by a field's name. AGO takes each as text, a checkbox's too.
Values: TypeAlias = dict[str, str]
# Each named field must hold one of the listed values. An empty list can never be met.
Conditions: TypeAlias = Mapping[str, list[str]]

MAX_BODY_LENGTH = 65_535
# Between the chosen values of a `multiselect`, which may hold commas. AGO gets commas.
SEPARATOR = "\n"
_NEVER: Conditions = {"": []}


def are_met(conditions: Conditions, values: Values) -> bool:
    return all(_holds_any(values.get(name, ""), allowed) for name, allowed in conditions.items())


def _holds_any(value: str, allowed: list[str]) -> bool:
    return bool(value) and any(one in allowed for one in value.split(SEPARATOR))


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    conditions: Conditions = field(default_factory=dict)


@dataclass(frozen=True)
class TicketField:
    """One field. A standard one's `name` is AGO's own. A custom one has a `key` at AGO, and is named `custom_<key>`."""

    name: str
    title: str
    key: str | None = None
    default: str = ""
    required: bool = False
    hidden: bool = False
    type: str = "text"
    choices: tuple[Choice, ...] = ()
    pattern: str | None = None
    max_length: int | None = None
    conditions: Conditions = field(default_factory=dict)

    @property
    def is_checkbox(self) -> bool:
        return self.type == "checkbox"

    @property
    def is_multiple(self) -> bool:
        return self.type == "multiselect" and bool(self.choices)

    def choice_for(self, text: str) -> str | None:
        return next((one.value for one in self.choices if one.value.casefold() == text.strip().casefold()), None)

    def for_ago(self, value: str) -> str:
        return value.replace(SEPARATOR, ",") if self.is_multiple else value


@dataclass(frozen=True)
class TicketForm:
    """The form, with the values that the agent suggested as its defaults."""

    id: str | None
    description: str | None
    fields: list[TicketField]


def ticket_form_in(config: object, prefill: Frame, *, needs_email: bool) -> TicketForm:
    """Read the form from `/config`. A tenant that has none, or embeds its own page, gets the standard fields."""
    permission = next(iter(objects_at(config, "permissions")), {})
    form = object_at(permission, "ticket_form") or {}
    is_embedded = form.get("mode") == "embed"
    fields = list(_standard_fields({} if is_embedded else form, prefill))
    if needs_email:
        fields.append(TicketField("email", "Email", required=True, pattern=r"^[^@\s]+@[^@\s.]+(\.[^@\s.]+)+$"))
    if not is_embedded:
        fields += _CustomFields(form, prefill).read()
    return TicketForm(
        _text(form.get("id")) or None, text_at(form, "embed_description") if is_embedded else None, fields
    )


def ticket_ids(reply: object) -> dict[str, Any]:
    """The id and the address of a ticket, as far as the reply to its creation gives them."""
    named = {"ticket_id": reply.get("id"), "ticket_url": text_at(reply, "url")} if isinstance(reply, dict) else {}
    return {name: value for name, value in named.items() if isinstance(value, str | int)}


def _standard_fields(form: Frame, prefill: Frame) -> Iterator[TicketField]:
    for usual in (
        TicketField("subject", "Subject"),
        TicketField("body", "Description", max_length=MAX_BODY_LENGTH),
        TicketField("typology", "Type", default="Question", choices=_choices("Question", "Task", "Incident")),
        TicketField(
            "priority",
            "Priority",
            default="Normal",
            choices=_choices("Low", "Normal", "High", "Urgent"),
            conditions=_priority_conditions(form),
        ),
    ):
        is_shown = form.get(f"show_{usual.name}") is not False
        yield _prefilled(replace(usual, required=is_shown, hidden=not is_shown), prefill.get(usual.name))


class _CustomFields:
    def __init__(self, form: Frame, prefill: Frame) -> None:
        self._form = form
        self._prefill = prefill
        self._entries = [entry for entry in _in_order(form, "fields") if _key_of(entry)]
        self._by_id = {_text(entry.get(key)): entry for entry in self._entries for key in ("id", "external_id")}
        self._by_id.pop("", None)

    def read(self) -> Iterator[TicketField]:
        for entry in self._entries:
            options = _in_order(entry, "options")
            title = text_at(entry, "title") or _key_of(entry)
            conditions = self._conditions(entry)
            if title.casefold() == "priority":
                conditions = {**conditions, **_priority_conditions(self._form)}
            blank = TicketField(
                name=_name_of(entry),
                title=title,
                key=_key_of(entry),
                default=next((_value_of(option) for option in options if option.get("default")), ""),
                required=entry.get("required") is True,
                hidden=entry.get("hidden") is True,
                type=text_at(entry, "type") or "text",
                choices=tuple(self._choice(option) for option in options if not option.get("no_display")),
                pattern=text_at(entry, "regexp_for_validation") or None,
                conditions=conditions,
            )
            tagged = _prefilled(blank, self._prefill.get("tag")) if entry.get("type") == "tagger" else blank
            yield _prefilled(tagged, self._prefill_for(entry, title))

    def _choice(self, option: Frame) -> Choice:
        return Choice(_value_of(option), _text(option.get("name")) or _value_of(option), self._conditions(option))

    def _prefill_for(self, entry: Frame, title: str) -> object:
        given = object_at(self._prefill, "custom_fields") or {}
        aliases = entry["prefill_aliases"] if isinstance(entry.get("prefill_aliases"), list) else []
        names = (entry.get("external_id"), entry.get("id"), *aliases, re.sub(r"[^a-z0-9_]", "_", title.lower()))
        return next((given[_text(name)] for name in names if _text(name) in given), None)

    def _conditions(self, entry: Frame) -> Conditions:
        """The conditions of a field or option and of all its parents. An unknown parent sets none."""
        conditions: dict[str, list[str]] = {}
        while entry.get("active") is not False:
            parent = self._by_id.get(_text(entry.get("conditional_field_id")))
            if parent is None:
                return conditions
            if _name_of(parent) in conditions:
                break
            conditions[_name_of(parent)] = _listed_values(entry)
            entry = parent
        return _NEVER


def _prefilled(blank: TicketField, given: object) -> TicketField:
    """A value that is not among the choices is ignored, unless the field is hidden."""
    text = _text(given)
    if blank.is_multiple:
        named = map(_text, given) if isinstance(given, list) else [text] if blank.choice_for(text) else text.split(",")
        chosen = named if blank.hidden else map(blank.choice_for, named)
        text = SEPARATOR.join(dict.fromkeys(filter(None, chosen)))
    elif blank.choices and not blank.hidden:
        text = blank.choice_for(text) or ""
    return replace(blank, default=text or blank.default)


def _priority_conditions(form: Frame) -> Conditions:
    typologies = form.get("priority_typologies")
    return {"typology": list(map(_text, typologies))} if typologies and isinstance(typologies, list) else {}


def _listed_values(entry: Frame) -> list[str]:
    listed = entry.get("conditional_field_values")
    if not (listed and isinstance(listed, list)):
        listed = _text(entry.get("conditional_field_value")).split(",")
    return [_text(value).strip() for value in listed]


def _choices(*values: str) -> tuple[Choice, ...]:
    return tuple(Choice(value, value) for value in values)


def _in_order(holder: Frame, key: str) -> list[Frame]:
    def position(entry: Frame) -> Any:
        return entry["position"] if isinstance(entry.get("position"), int | float) else 0

    return sorted(objects_at(holder, key), key=position)


def _key_of(entry: Frame) -> str:
    return _text(entry.get("external_id")) or _text(entry.get("id"))


def _name_of(entry: Frame) -> str:
    return f"custom_{_key_of(entry)}"


def _value_of(option: Frame) -> str:
    return _text(option.get("value")) or _text(option.get("name"))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""
