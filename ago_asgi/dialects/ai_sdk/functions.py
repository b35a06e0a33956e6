"""The functions that the host says its AI SDK front end runs."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ...errors import ConfigurationError, quoted
from ...protocol.names import resembles_server_function
from ...texts import is_filled_text
from ..encoder import APPROVAL_TOOL, FORM_TOOL
from ..page_functions import plain_parameters

_NAME = re.compile(r"[A-Za-z0-9_-]{1,50}")
_KEYS = ("name", "description", "parameters")
_SHAPE = 'ai_sdk_functions must be a list such as [{"name": "showBasket", "description": "...", "parameters": {...}}]'


def clean_functions(given: Iterable[Mapping[str, Any]] | None) -> list[dict[str, Any]]:
    if given is None:
        return []
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise ConfigurationError(f"{_SHAPE}.")
    functions: dict[str, dict[str, Any]] = {}
    for function in map(_clean, given):
        name = function["name"]
        if name in (*functions, APPROVAL_TOOL, FORM_TOOL) or resembles_server_function(name):
            raise ConfigurationError(f"The name {name} in ai_sdk_functions is taken. Choose another.")
        functions[name] = function
    return list(functions.values())


def _clean(entry: object) -> dict[str, Any]:
    if not isinstance(entry, Mapping):
        raise ConfigurationError(f"{_SHAPE}.")
    for key in entry.keys() - _KEYS:
        raise ConfigurationError(f"{_SHAPE}, with no key {quoted(key)}.")
    name, description = entry.get("name"), entry.get("description")
    if not (isinstance(name, str) and _NAME.fullmatch(name := name.strip())):
        raise ConfigurationError("Each name in ai_sdk_functions must be 1 to 50 letters, digits, '_' or '-'.")
    if not is_filled_text(description):
        raise ConfigurationError(f"Give {name} in ai_sdk_functions a description: the agent chooses by it.")
    try:
        schema = json.loads(
            json.dumps(entry.get("parameters") or {"type": "object", "properties": {}}, allow_nan=False)
        )
    except (TypeError, ValueError):
        schema = None
    if not (isinstance(schema, dict) and schema.get("type") == "object"):
        raise ConfigurationError(
            f'The parameters of {name} in ai_sdk_functions must be a JSON Schema of type "object".'
        )
    try:
        parameters = plain_parameters(schema)
    except ValueError:
        raise ConfigurationError(f"The parameters of {name} in ai_sdk_functions are not a valid JSON Schema.") from None
    return {"name": name, "description": description, "parameters": parameters}
