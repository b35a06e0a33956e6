"""What the stand-in received: each request as it came, and a turn's prompt as a script sees it."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from starlette.datastructures import Headers, UploadFile
from starlette.requests import Request

_JSON_TEXT_FIELDS = ("client_functions", "client_context", "metadata", "custom_fields", "hidden")


class ReceivedFile(NamedTuple):
    name: str
    content_type: str | None
    size: int
    sha256: str


@dataclass(frozen=True)
class Received:
    """One request. `body` holds the JSON, or an upload's text fields with their JSON decoded."""

    method: str
    path: str
    query: dict[str, str]
    headers: Headers = field(repr=False)
    body: dict[str, Any] = field(repr=False)
    files: list[ReceivedFile]


@dataclass
class Prompt:
    """What the agent knows during a turn. `results` gains each function's submitted answer after its pause."""

    content: str
    conversation_id: str
    message_id: str
    request: Received
    functions: dict[str, dict[str, Any]] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict, repr=False)
    results: list[dict[str, Any]] = field(default_factory=list, repr=False)


async def record(request: Request, path: str) -> Received:
    body: dict[str, Any] = {}
    files = []
    if request.headers.get("content-type", "").startswith("multipart/"):
        async with request.form() as form:
            for name, value in form.multi_items():
                if isinstance(value, UploadFile):
                    digest = hashlib.sha256(await value.read()).hexdigest()
                    files.append(ReceivedFile(value.filename or "", value.content_type, value.size or 0, digest))
                else:
                    body[name] = json.loads(value) if name in _JSON_TEXT_FIELDS else value
    elif raw := await request.body():
        body = json.loads(raw)
        if not isinstance(body, dict):
            raise ValueError("The body is not an object.")
    return Received(request.method, path, dict(request.query_params), request.headers, body, files)
