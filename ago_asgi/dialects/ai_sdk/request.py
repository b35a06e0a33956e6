"""Read what `DefaultChatTransport` posts: the handle, and the last user message or the answers to calls."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ...gateway.bad_input import invalid_field
from ...gateway.shapes import check_long_shape
from ...protocol.frames import Frame, text_at
from ..handle import Handle, Handles, token_in
from ..intent import Intent, Response, UserMessage, form_values, function_error, function_result, user_message
from ..page_functions import PageTool, functions_from
from ..transcript import MAX_ID_LENGTH, InlineFile, Transcript
from .chunks import text_parts


class _Shape(BaseModel):
    model_config = ConfigDict(strict=True, alias_generator=to_camel)


class _Message(_Shape):
    role: Literal["system", "user", "assistant"]
    parts: Annotated[list[dict[str, Any]], Field(fail_fast=True)]
    metadata: Any = None


class _Request(_Shape):
    id: Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)]
    messages: Annotated[list[_Message], Field(fail_fast=True)]
    trigger: Literal["submit-message", "regenerate-message"] = "submit-message"
    agent: str | None = None
    context: dict[str, Any] | None = None
    tools: dict[str, Any] | None = None


async def read_request(transcript: Transcript, handles: Handles) -> tuple[Intent, list[Frame]]:
    """The request's intent, and the parts of the assistant's message if the response is to continue it."""
    request = await check_long_shape(_Request, transcript.fields)
    spoken = [
        (f"messages.{at}.parts", message) for at, message in enumerate(request.messages) if message.role != "system"
    ]
    if not spoken:
        raise invalid_field("messages", "There is no user message")
    answers = [(where, message) for where, message in reversed(spoken) if message.role == "assistant"]
    handle = handles.read((token_in(message.metadata) for _, message in answers), request.id)
    context = transcript.restored(request.context or {})
    intent = Intent(handle, agent=request.agent, context={key: _entry(key, data) for key, data in context.items()})
    tools = [_tool(name, tool) for name, tool in transcript.restored(request.tools or {}).items()]
    intent.functions = await functions_from(tools, transcript.limits)
    where, last = spoken[-1]
    if last.role == "assistant":
        if not (handle.waiting or handle.paused):
            raise invalid_field("messages", "The last message is not the user's, and no call waits for an answer")
        intent.responses = transcript.restored(dict(_responses(handle, where, last)))
        intent.shown = "".join(transcript.restored(text_parts(last.parts)))
        return intent, last.parts
    intent.message = await _user_message(transcript, where, last)
    if answers:
        intent.responses = transcript.restored(dict(_responses(handle, *answers[0], strict=False)))
    return intent, []


def _tool(name: str, tool: object) -> PageTool:
    """A tool as assistant-ui's transport describes it."""
    field = f"tools.{name[:50]}"
    if not isinstance(tool, dict):
        raise invalid_field(field, "Input should be an object")
    return PageTool(field, name, text_at(tool, "description"), tool.get("parameters"))


def _entry(key: str, data: object) -> Frame:
    # AGO's client always sends an object here.
    return {"name": key, "data": data if isinstance(data, dict) else {key: data}}


async def _user_message(transcript: Transcript, where: str, message: _Message) -> UserMessage:
    texts, files = [], []
    for at, part in enumerate(message.parts):
        kind = _string(part, f"{where}.{at}", "type")
        if kind == "text":
            texts.append(_string(part, f"{where}.{at}", "text"))
        elif kind == "file":
            url, name = _string(part, f"{where}.{at}", "url"), text_at(part, "filename")
            files.append(InlineFile(f"{where}.{at}.url", url, True, name, text_at(part, "mediaType")))
    return await user_message(transcript, where, texts, files)


def _responses(handle: Handle, where: str, message: _Message, *, strict: bool = True) -> Iterator[tuple[str, Response]]:
    """The answers in a message's parts.

    A form's malformed output comes back with every later message. So unless `strict`, it counts as a dismissal.
    """
    for at, part in enumerate(message.parts):
        id, state, output = text_at(part, "toolCallId") or "", part.get("state"), part.get("output")
        match handle.waiting.get(id), state:
            case "function", "output-available":
                yield id, function_result(output)
            case "function", "output-error":
                yield id, function_error(text_at(part, "errorText"))
            case "form" | "ticket" | "ask", "output-available" if isinstance(output, dict) or (
                strict and output is not None
            ):
                yield id, form_values(output, f"{where}.{at}.output")
            case "form" | "ticket", "output-available" | "output-error":
                yield id, None
            case "ask", "output-available" | "output-error":
                yield id, False
            case "approval" | "confirmation", "approval-responded":
                approval = part.get("approval")
                if not (isinstance(approval, dict) and isinstance(approval.get("approved"), bool)):
                    raise invalid_field(f"{where}.{at}.approval.approved", "Input should be true or false")
                yield id, approval["approved"]
            case "approval" | "confirmation", "output-error" | "output-denied":
                yield id, False


def _string(part: Frame, where: str, key: str) -> str:
    if (value := text_at(part, key)) is None:
        raise invalid_field(f"{where}.{key}", "Input should be a valid string")
    return value
