"""Read a `RunAgentInput`: the handle, and the last user message or the answers to calls."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ag_ui import core

from ...config.limits import ceiling
from ...errors import Failure
from ...gateway.bad_input import invalid_field
from ...gateway.body.json_input import parse_json
from ...protocol.frames import text_at
from ..encoder import to_json
from ..handle import Handle, Handles, token_in
from ..intent import Intent, Response, UserMessage, form_values, function_error, function_result, user_message
from ..page_functions import PageTool, functions_from
from ..transcript import MAX_ID_LENGTH, InlineFile, Transcript, is_data_url
from ..words import after_corrections
from .a2ui import add_click, without_logged_click

_LEFT_OUT = "[An attached {kind} was left out, since it was given by address and not sent with the message.]"


async def read_request(request: core.RunAgentInput, transcript: Transcript, handles: Handles) -> Intent:
    for name, id in (("threadId", request.thread_id), ("runId", request.run_id)):
        if not 0 < len(id) <= MAX_ID_LENGTH:
            raise invalid_field(name, f"Input should have 1 to {MAX_ID_LENGTH} characters")
    handle = handles.read(_tokens(request), request.thread_id)
    props = request.forwarded_props if isinstance(request.forwarded_props, dict) else {}
    intent = Intent(handle, agent=_agent(props.get("agent")))
    tools = transcript.restored([(tool.name, tool.description, tool.parameters) for tool in request.tools or ()])
    intent.functions = await functions_from(
        [PageTool(f"tools.{at}", *tool) for at, tool in enumerate(tools)], transcript.limits
    )
    intent.context = transcript.restored(
        {f"context-{at}": _entry(item) for at, item in enumerate(request.context or ())}
    )
    messages = without_logged_click(request.messages)
    spoken = [(at, item) for at, item in enumerate(messages) if item.role in ("user", "assistant", "tool")]
    at, last = spoken[-1] if spoken else (0, None)
    if isinstance(last, core.UserMessage):
        digest = await transcript.digest(fingerprint(last))
        read = partial(_user_message, transcript, f"messages.{at}.content", last, digest)
        if digest == handle.unanswered:
            intent.repeated = read
        else:
            intent.message = await read()
    elif isinstance(last, core.ToolMessage) and handle.conversation_id is None:
        raise invalid_field(f"messages.{at}.toolCallId", "No such call waits for an answer")
    if not intent.message:
        texts = transcript.restored([text.content or "" for text in texts_of_answer(request, handle)])
        intent.shown = after_corrections("".join(texts))
    intent.responses = transcript.restored(dict(_resumed(request, handle)))
    results = {message.tool_call_id: message for message in request.messages if isinstance(message, core.ToolMessage)}
    for id, kind in handle.waiting.items():
        if kind == "function" and id in results:
            intent.responses[id] = _result(results[id], transcript)
    add_click(intent, transcript.restored(props.get("a2uiAction")))
    return intent


def texts_of_answer(request: core.RunAgentInput, handle: Handle) -> list[core.AssistantMessage]:
    """The text messages of the handle's answer. Their ids are AGO's message id, with or without a suffix."""
    return [
        message
        for message in request.messages
        if isinstance(message, core.AssistantMessage)
        and handle.message_id in (message.id, message.id.rpartition(".")[0])
        and message.content
    ]


def fingerprint(message: core.UserMessage) -> str:
    """What tells one message from another. The id is not enough, since an edit keeps it."""
    parts = () if isinstance(message.content, str) else message.content
    files = [part.source.value for part in parts if not isinstance(part, core.TextPart)]
    return to_json([message.id, _texts(message), files])


def _tokens(request: core.RunAgentInput) -> Iterator[object]:
    """The request's handles, newest first. Messages have them too, for apps that replace state or switch threads."""
    yield token_in(request.state)
    for message in reversed(request.messages):
        if isinstance(message, core.AssistantMessage):
            yield from (token_in(call.metadata) for call in message.tool_calls or ())
            yield token_in(message.metadata)


def _agent(agent: object) -> str | None:
    if not isinstance(agent, str | None):
        raise invalid_field("forwardedProps.agent", "Input should be a valid string")
    return agent


def _entry(item: core.Context) -> dict[str, Any]:
    return {"description": item.description, "data": {"value": item.value}}


async def _user_message(transcript: Transcript, where: str, message: core.UserMessage, digest: str) -> UserMessage:
    texts, files = _texts(message), []
    for at, part in enumerate(() if isinstance(message.content, str) else message.content):
        if isinstance(part, core.TextPart):
            continue
        source, name = part.source, text_at(part.metadata, "filename") or text_at(part.metadata, "name")
        is_url = source.type != "data"
        if is_url and not is_data_url(source.value):
            # No address is ever fetched, and AG-UI says that a part which cannot be used must not fail the run.
            texts.append(_LEFT_OUT.format(kind=part.type))
        else:
            files.append(InlineFile(f"{where}.{at}.source", source.value, is_url, name, source.mime_type))
    said = await user_message(transcript, where, texts, files)
    return said._replace(digest=digest)


def _texts(message: core.UserMessage | core.ToolMessage) -> list[str]:
    if isinstance(message.content, str):
        return [message.content]
    return [part.text for part in message.content if isinstance(part, core.TextPart)]


def _resumed(request: core.RunAgentInput, handle: Handle) -> Iterator[tuple[str, Response]]:
    """The answers in `resume`. An entry for an interrupt that is not open is skipped, as AG-UI requires."""
    for at, entry in enumerate(request.resume or ()):
        id, is_resolved = entry.interrupt_id, entry.status == "resolved"
        match handle.waiting.get(id):
            case "form" | "ticket":
                yield id, form_values(entry.payload, f"resume.{at}.payload") if is_resolved else None
            case "ask":
                yield id, is_resolved and form_values(entry.payload, f"resume.{at}.payload")
            case "approval" | "confirmation":
                yield id, is_resolved and _decision(entry.payload, f"resume.{at}.payload.approved")


def _decision(payload: object, where: str) -> bool:
    approved = payload.get("approved") if isinstance(payload, dict) else payload
    if not isinstance(approved, bool):
        raise invalid_field(where, "Input should be true or false")
    return approved


def _result(message: core.ToolMessage, transcript: Transcript) -> Response:
    if message.error:
        return function_error(transcript.restored(message.error))
    text = "\n\n".join(transcript.restored(_texts(message)))
    try:
        return function_result(parse_json(text, "A result", ceiling(transcript.limits.json_values)))
    except Failure:
        return function_result(text)
