"""Turn what the host's code returns into JSON that AGO accepts."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model
from pydantic_core import to_json, to_jsonable_python
from starlette.responses import Response

from ..errors import log_exception, logger
from ..texts import is_djangos, is_lazy, lazy_as_json

# If the agent were told that the call failed, it might call the function again.
NO_RESULT = {"note": "The call succeeded, but its result is not available. Do not repeat it."}
_FILES = (bytes, bytearray, memoryview, Response)


def json_data(value: object) -> Any:
    """Plain JSON data, with null for NaN and the infinities. Pydantic alone keeps those that are inside a model."""
    return json.loads(
        json.dumps(to_jsonable_python(value, fallback=lazy_as_json)), parse_constant=lambda constant: None
    )


def as_result(function_name: str, max_bytes: int, returned: object) -> Any:
    """What the agent is told of a call that succeeded."""
    if isinstance(returned, _FILES):
        return in_place_of_file(function_name)
    try:
        result = json_data(returned)
        text = to_json(result)
    except Exception as error:
        log_exception(f"{function_name} ran, but its result has no JSON form. Return a dict or a model.", error)
        return dict(NO_RESULT)
    return result if len(text) <= max_bytes else truncated(text, len(text), max_bytes)


def in_place_of_file(function_name: str) -> dict[str, str]:
    """What the agent is told of a file, which neither it nor the visitor gets."""
    logger.error(
        "%s ran, but returned a file, and neither the agent nor the visitor gets it. "
        "To offer a download, return a Response from a function that a card's Button runs.",
        function_name,
    )
    return dict(NO_RESULT)


def is_whole(result: object) -> bool:
    """Whether this is what a function returned, and not what stands in for a result that was lost or cut."""
    return result != NO_RESULT and not (isinstance(result, dict) and result.keys() == {"truncated", "bytes", "start"})


def truncated(text: bytes, size: int, max_bytes: int) -> dict[str, Any]:
    """What stands in for a result of `size` bytes whose JSON begins with `text`."""
    cut = {"truncated": True, "bytes": size, "start": ""}
    start = text[: max(max_bytes - len(to_json(cut)), 0)].decode(errors="ignore")
    # Quoting at most doubles a character of JSON text, so dropping half the excess never drops too much.
    while start and (excess := len(to_json({**cut, "start": start})) - max_bytes) > 0:
        start = start[: -(excess // 2 + 1)]
    return {**cut, "start": start}


class ResultFilter:
    """Keeps of a returned value only what the function's return annotation declares, as FastAPI does for a route."""

    def __init__(self, function_name: str, annotation: Any) -> None:
        self._name = function_name
        config = ConfigDict(arbitrary_types_allowed=True)
        self._model = create_model("Result", __config__=config, result=(annotation, ...))

    def __call__(self, returned: object) -> Any:
        if isinstance(returned, _FILES):
            return in_place_of_file(self._name)
        try:
            try:
                return self._filtered(returned)
            except ValueError:
                # Pydantic takes no lazy string for a `str`.
                return self._filtered(_plain(returned))
        except Exception as error:
            message = "%s ran, but its result does not fit its return annotation (%s). The agent gets none of it."
            logger.error(message, self._name, _without_values(error))
            return dict(NO_RESULT)

    def _filtered(self, returned: object) -> Any:
        checked = self._model.model_validate({"result": returned}, from_attributes=True, by_name=True)
        # A field that holds another type than it declares would otherwise be written whole.
        return checked.model_dump(mode="json", by_alias=True, warnings="error", fallback=lazy_as_json)["result"]


def _plain(value: Any) -> Any:
    """The result with its lazy strings turned into `str`, wherever a filter would read them."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key) if is_lazy(key) else key: _plain(item) for key, item in value.items()}
    if type(value) in (list, tuple) or is_djangos(value, "QuerySet"):
        return [*map(_plain, value)]
    if is_djangos(value, "Model"):
        return _PlainRow(value)
    return str(value) if is_lazy(value) else value


class _PlainRow:
    """Reads only the attributes that are asked for, since any of them may cost a query."""

    def __init__(self, row: object) -> None:
        self._row = row

    def __getattr__(self, name: str) -> Any:
        return _plain(getattr(self._row, name))


def _without_values(error: Exception) -> str:
    """Describe the error without its value. Pydantic's text would quote the fields that are to stay private."""
    if not isinstance(error, ValidationError):
        return type(error).__name__
    return ascii([f"{'.'.join(map(str, problem['loc']))}: {problem['type']}" for problem in error.errors()[:5]])
