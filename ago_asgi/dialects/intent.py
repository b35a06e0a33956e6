"""What a request asks for, in either dialect. Nothing else of its transcript can reach AGO."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ..gateway.bad_input import invalid_field
from ..upstream.client import Upload
from .handle import Handle
from .transcript import InlineFile, Transcript

# For a function or a form, the `formData` to submit. For a confirmation or an approval, the decision.
# None is a form of AGO's that was dismissed. Dismissing one of ours is False, which rejects it.
Response: TypeAlias = dict[str, Any] | bool | None


class UserMessage(NamedTuple):
    text: str
    uploads: list[Upload]
    # What becomes `Handle.unanswered`.
    digest: str | None = None
    # What becomes `Handle.click`.
    click: str | None = None


@dataclass(slots=True)
class Intent:
    handle: Handle
    message: UserMessage | None = None
    # Reads a last message that AGO already has. Only the history can tell a retry of it from a reload.
    repeated: Callable[[], Awaitable[UserMessage]] | None = None
    # By the ids in `handle.waiting`.
    responses: dict[str, Response] = field(default_factory=dict)
    functions: list[dict[str, Any]] = field(default_factory=list)
    context: dict[str, Any] = field(default_factory=dict)
    agent: str | None = None
    # The text that the front end already shows of the answer that goes on. It is only compared with a rewrite.
    shown: str = ""


async def user_message(transcript: Transcript, where: str, texts: list[str], files: list[InlineFile]) -> UserMessage:
    text = "\n\n".join(transcript.restored(texts))
    if not (text.strip() or files):
        raise invalid_field(where, "A message needs text or a file")
    # Half a surrogate pair has no form in an upload.
    return UserMessage(text.encode(errors="replace").decode(), await transcript.uploads(files))


def function_result(result: object) -> Response:
    return {"_type": "client_function_result", "result": result}


def function_error(error: str | None) -> Response:
    return {"_type": "client_function_result", "error": error or "The call failed."}


def form_values(values: object, where: str) -> Response:
    if not isinstance(values, dict):
        raise invalid_field(where, "A form's values should be an object")
    return values
