"""The request bodies that cost the most within the default limits."""

import json
from typing import Any, NamedTuple

from ago_asgi import Limits

from ..rig.script import API, Script

_LIMITS = Limits()
_JSON_BYTES = _LIMITS.json_bytes or 0
_VALUES = (_LIMITS.json_values or 0) - 20
_CHAT_VALUES = 200_000 - 50
# With no `frames`, the upstream holds the answer open, and with it whatever the worker keeps of the request.
_HOLD_OPEN = json.dumps(Script("held"))


class Post(NamedTuple):
    path: str
    body: bytes
    content_type: str = "application/json"


def legal_posts() -> dict[str, Post]:
    # One emoji makes Python keep four bytes for every character of a string.
    wide_text = "😀" + "x " * (_JSON_BYTES // 2 - 500)
    return {
        "a message of empty lists": _message([[]] * _VALUES),
        "a message of keys": _message(dict.fromkeys(map(str, range(_VALUES)))),
        "a message of wide text": _message(wide_text),
        "an AI SDK chat of messages": _ai_sdk([_ai_sdk_message("x" * 50)] * (_CHAT_VALUES // 6)),
        "an AI SDK chat of wide text": _ai_sdk([_ai_sdk_message(wide_text)] * 4),
        "an AG-UI chat of messages": _ag_ui([_ag_ui_message("x" * 30)] * (_CHAT_VALUES // 4)),
        "an AG-UI chat of wide text": _ag_ui([_ag_ui_message(wide_text)] * 4),
    }


def hundred_files() -> Post:
    part = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n%b\r\n' % bytes(70_000)
    return Post(f"/ago{API}/messages", part * 100 + b"--b--\r\n", "multipart/form-data; boundary=b")


def _message(data: object) -> Post:
    return _post(f"/ago{API}/messages", content=_HOLD_OPEN, client_context={"entries": {"page": {"data": data}}})


def _ai_sdk(earlier: list[Any]) -> Post:
    return _post("/ago/ai-sdk", id="chat", messages=[*earlier, _ai_sdk_message(_HOLD_OPEN)])


def _ai_sdk_message(text: str) -> dict[str, Any]:
    return {"role": "user", "parts": [{"type": "text", "text": text}]}


def _ag_ui(earlier: list[Any]) -> Post:
    return _post("/ago/ag-ui", threadId="chat", runId="run", messages=[*earlier, _ag_ui_message(_HOLD_OPEN)])


def _ag_ui_message(text: str) -> dict[str, Any]:
    return {"id": "m", "role": "user", "content": text}


def _post(path: str, **fields: Any) -> Post:
    return Post(path, json.dumps(fields, separators=(",", ":"), ensure_ascii=False).encode())
