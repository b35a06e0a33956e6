"""Turn what the host's code returns into JSON that AGO accepts."""

import json
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from ..errors import log_exception


def json_data(value: object) -> Any:
    """Plain JSON data, with null for NaN and the infinities. Pydantic alone keeps those that are inside a model."""
    return json.loads(json.dumps(to_jsonable_python(value)), parse_constant=lambda constant: None)


def as_result(function_name: str, max_bytes: int, returned: object) -> Any:
    """What the agent is told of a call that succeeded."""
    try:
        return _within(max_bytes, json_data(returned))
    except Exception as error:
        # Told that the call failed, the agent might do it all again.
        log_exception(f"{function_name} ran, but its result has no JSON form. Return a dict or a model.", error)
        return {"note": "The call succeeded, but its result is not available. Do not repeat it."}


def _within(limit: int, result: Any) -> Any:
    text = to_json(result)
    if len(text) <= limit:
        return result
    cut = {"truncated": True, "bytes": len(text), "start": ""}
    start = text[: max(limit - len(to_json(cut)), 0)].decode(errors="ignore")
    # Quoting at most doubles a character of JSON text, so dropping half the excess never drops too much.
    while start and (excess := len(to_json({**cut, "start": start})) - limit) > 0:
        start = start[: -(excess // 2 + 1)]
    return {**cut, "start": start}
