"""What a request asks for, in either dialect. Nothing else of its transcript can reach AGO."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ..gateway.bad_input import invalid_field
from ..upstream.client import Upload
from .handle import Handle
from .transcript import InlineFile, Transcript

# For a function or a form, the `formData` to submit. For a confirmation or an approval, the decision.
# None is a form of AGO's that was dismissed. Dismissing a server function's form is False, which rejects it.
Response: TypeAlias = dict[str, Any] | bool | None


class UserMessage(NamedTuple):
    text: str
    uploads: list[Upload]
    # Of the message's id and content. It is kept as `Handle.unanswered`.
    digest: str | None = None
    # A digest of the A2UI click that the message reports. It is kept as `Handle.click`.
    click: str | None = None


@dataclass(slots=True)
class Intent:
    handle: Handle
    message: UserMessage | None = None
    # Set when AGO already has the last message. It reads that message, should the history show that this is a retry.
    repeated: Callable[[], Awaitable[UserMessage]] | None = None
    # By the ids in `handle.waiting`.
    responses: dict[str, Response] = field(default_factory=dict)
    functions: list[dict[str, Any]] = field(default_factory=list)
    context: dict[str, Any] = field(default_factory=dict)
    agent: str | None = None
    # The text that the front end already shows of a paused answer. It is used only to recognise a rewrite.
    shown: str = ""


async def user_message(transcript: Transcript, where: str, texts: list[str], files: list[InlineFile]) -> UserMessage:
    text = "\n\n".join(transcript.restored(texts))
    if not (text.strip() or files):
        raise invalid_field(where, "A message needs text or a file")
    # Replace any lone surrogate, which a multipart upload could not encode.
    return UserMessage(text.encode(errors="replace").decode(), await transcript.uploads(files))


def function_result(result: object) -> Response:
    return {"_type": "client_function_result", "result": result}


def function_error(error: str | None) -> Response:
    return {"_type": "client_function_result", "error": error or "The call failed."}


def form_values(values: object, where: str) -> Response:
    if not isinstance(values, dict):
        raise invalid_field(where, "A form's values should be an object")
    return values
