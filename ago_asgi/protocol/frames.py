"""A frame is one JSON object of an event stream. These helpers read JSON of unknown shape, and write frames."""

import json
import re
from typing import Any, NoReturn, TypeAlias

from ..errors import Failure

Frame: TypeAlias = dict[str, Any]

# The result that tells the agent that the visitor refused a call.
REJECTED = {"approved": False, "reason": "user_rejected"}
# The error that is submitted for a call whose turn ended first. AGO's history keeps it after our own record has gone.
NEVER_BEGAN = "The call was canceled before it began, so nothing was done."
_ASCII_ESCAPE = re.compile(r"\\u00([2-7][0-9a-fA-F])")
# Stands in for an escaped backslash. Text that was decoded from UTF-8 cannot hold it.
_BACKSLASH = "\udfff"


def text_at(data: object, key: str) -> str | None:
    """The string under a key, or None if there is anything else."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, str) else None


def object_at(data: object, key: str) -> Frame | None:
    """The object under a key, or None if there is anything else."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, dict) else None


def objects_at(data: object, key: str) -> list[Frame]:
    """The objects in the list under a key."""
    items = data.get(key) if isinstance(data, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


class _NotANumber(Exception):
    """The JSON holds NaN or Infinity, which Python writes and no browser reads."""


def _refuse_constant(name: str) -> NoReturn:
    raise _NotANumber


_decode_json = json.JSONDecoder(parse_constant=_refuse_constant).decode


def read_json(text: str) -> tuple[Any, str]:
    """The value of some JSON, and its text as a browser can read it: NaN and Infinity become null in both."""
    try:
        return _decode_json(text), text
    except _NotANumber:
        data = json.loads(text, parse_constant=lambda _: None)
        return data, to_line(data)


def to_line(data: object, *, ensure_ascii: bool = True) -> str:
    """JSON on one line, which a browser can read."""
    try:
        return json.dumps(data, ensure_ascii=ensure_ascii, allow_nan=False, separators=(",", ":"))
    except ValueError:
        # Python reads a number such as 1e999 as infinity.
        finite, _ = read_json(json.dumps(data))
        return to_line(finite, ensure_ascii=ensure_ascii)


def without_needless_escapes(text: str) -> str:
    """The same JSON with plain ASCII written plainly, so that an escape cannot hide a word from a search."""
    if "\\" not in text or not ("\\/" in text or _ASCII_ESCAPE.search(text)):
        return text
    marked = text.replace("\\\\", _BACKSLASH).replace("\\/", "/")
    plain = _ASCII_ESCAPE.sub(lambda found: json.dumps(chr(int(found[1], 16)))[1:-1], marked)
    return plain.replace(_BACKSLASH, "\\\\")


def encode_frame(line: str, event: str | None = None) -> bytes:
    """One frame in the only form that AGO's published client reads: LF line ends, and one `data: ` line."""
    return (f"event: {event}\ndata: {line}\n\n" if event else f"data: {line}\n\n").encode()


def status_frame(status: str | None, message_id: str | None = None, conversation_id: str | None = None) -> Frame:
    """A frame that gives a message its status."""
    return {**ids_frame(message_id, conversation_id), "status": status}


def ids_frame(message_id: str | None, conversation_id: str | None) -> Frame:
    """A frame with whichever of the two ids are known."""
    frame: Frame = {"message_id": message_id} if message_id else {}
    if conversation_id:
        frame["thread"] = {"id": conversation_id}
    return frame


def call_frame(type: str, id: str, status: str, name: str, **details: object) -> Frame:
    """A tool call that this package shows in its own name, such as an approval or a function's progress."""
    return {"tool_call_data": True, "type": type, "id": id, "status": status, "tool_name": name, **details}


def error_frame(failure: Failure) -> Frame:
    """The frame that ends a failed stream. It is sent under `event: error`."""
    return {"status": "ERROR", **failure.envelope()}


def lost_frame() -> Frame:
    """The error frame for a reader whose answer goes on where it can no longer be followed."""
    return error_frame(Failure("overloaded", "The connection to this answer was lost. It may turn up in the history."))


def result_fields(outcome: Frame) -> Frame:
    """The body that submits a function's outcome, which is `{"result": ...}` or `{"error": ...}`."""
    return {"formData": {"_type": "client_function_result", **outcome}}
