"""What the stand-in received: each request as it came, and a turn's prompt as a script sees it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from starlette.datastructures import Headers, UploadFile
from starlette.requests import Request

_JSON_TEXT_FIELDS = ("client_functions", "client_context", "metadata", "custom_fields", "hidden")


class ReceivedFile(NamedTuple):
    """One uploaded file: its name and type as declared, its size in bytes, and the hex digest of its content."""

    name: str
    content_type: str | None
    size: int
    sha256: str


@dataclass(frozen=True)
class Received:
    """One request that the stand-in received, for a test to check.

    Attributes:
        method: The HTTP method, in capitals.
        path: The path, such as `/api/sdk/v1/messages`.
        query: The query's parameters.
        headers: The headers, by name in any letter case.
        body: The JSON, or an upload's text fields with their JSON decoded.
        files: The uploaded files.
    """

    method: str
    path: str
    query: dict[str, str]
    headers: Headers = field(repr=False)
    body: dict[str, Any] = field(repr=False)
    files: list[ReceivedFile]
    # The content of each file, by its digest.
    _contents: dict[str, bytes] = field(default_factory=dict, repr=False, compare=False)


@dataclass
class Prompt:
    """What the agent knows during a turn. A script's functions are called with it.

    Attributes:
        content: The visitor's message.
        conversation_id: The conversation that it belongs to.
        message_id: The id of the answer that is being written.
        request: The request that brought the message.
        messages: The conversation so far, ending with this message. Each is a dict of `role` (`user`, `assistant` or
            `staff`) and `content`.
        functions: The functions on offer, by name. Each continue renews them.
        context: The context entries, by key. Each continue renews them.
        results: What was submitted for each finished call, as `{"result": ...}` or `{"error": ...}`.
    """

    content: str
    conversation_id: str
    message_id: str
    request: Received
    functions: dict[str, dict[str, Any]] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict, repr=False)
    results: list[dict[str, Any]] = field(default_factory=list, repr=False)
    messages: list[dict[str, str]] = field(default_factory=list, repr=False)


async def record(request: Request, path: str, parse_json: Callable[[str | bytes], Any]) -> Received:
    """Read a whole request. A body that cannot be read raises `ValueError` or `MultiPartException`."""
    body: dict[str, Any] = {}
    files = []
    contents = {}
    if request.headers.get("content-type", "").startswith("multipart/"):
        async with request.form() as form:
            for name, value in form.multi_items():
                if not isinstance(value, UploadFile):
                    body[name] = parse_json(value) if name in _JSON_TEXT_FIELDS else value
                    continue
                content = await value.read()
                digest = hashlib.sha256(content).hexdigest()
                files.append(ReceivedFile(value.filename or "", value.content_type, len(content), digest))
                contents[digest] = content
    elif raw := await request.body():
        body = parse_json(raw)
        if not isinstance(body, dict):
            raise ValueError("The body is not an object.")
    return Received(request.method, path, dict(request.query_params), request.headers, body, files, contents)
