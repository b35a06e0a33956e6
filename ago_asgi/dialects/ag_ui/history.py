"""Answer a run that brings nothing new: restore the thread from AGO's history, and take up what is still open."""

import secrets
from collections.abc import Iterator
from dataclasses import replace

from ag_ui import core
from starlette.types import ASGIApp

from ...gateway.responses import reply_response
from ...messages import Message, Reasoning, ToolCall
from ...protocol.events import AgoCall, CardCall, classify_call
from ...protocol.frames import Frame
from ...protocol.history import conversation_from
from ..calls import UI_RESOURCE, activity_of, card_of, is_waiting, question_in, references_in, resource_of
from ..encoder import present, to_json
from ..exchange import Exchange
from ..handle import Handle, Handles, digest
from ..intent import Intent
from ..streams import whole_response
from ..translator import Translator
from .events import ACTIVITY, CARD, Events, reference_activities
from .request import fingerprint

_STATUSES = {"DONE": "done", "WAITING_CLIENT": "waiting", "CANCELED": "canceled", "ERROR": "failed"}


async def restore(exchange: Exchange, events: Events, intent: Intent) -> ASGIApp | None:
    """Returns None if the run turns out to be a retry, whose message is then in `intent`."""
    handle = Handle(intent.handle.thread, intent.handle.conversation_id)
    if handle.conversation_id is None:
        return await _ask_again(exchange.translator(handle), None)
    # Before the history is read, so that an answer which ends in between is still sent whole.
    running = [turn for turn in await exchange.open_turns(handle.thread) if turn.state != "paused"]
    answer = await exchange.history(handle.conversation_id)
    if not answer.ok:
        return reply_response(answer)
    conversation = conversation_from(answer.data)
    history = [
        replace(message, id=message.id or secrets.token_hex(8))
        for message in conversation.messages
        if message.role in ("user", "assistant", "staff") and not message.hidden
    ]
    last = history[-1] if history and history[-1].role == "assistant" else None
    if intent.repeated and not running and last and last.status in ("CANCELED", "ERROR"):
        intent.message = await intent.repeated()
        return None
    if conversation.title:
        events.notice("title", conversation.title)
    if running and (found := await exchange.replay(running[-1].message_id)):
        replay, slot = found
        try:
            past = [message for message in history if message.id != replay.turn.message_id]
            return exchange.follow(exchange.translator(_show(past, events, exchange.handles, handle)), replay, slot)
        except BaseException:
            slot.release()
            raise
    handle = replace(_show(history, events, exchange.handles, handle), message_id=last.id if last else None)
    if last and last.status == "WAITING_CLIENT" and not _still_waiting(last):
        return await exchange.take_up(replace(intent, handle=handle, shown=last.text))
    return await _ask_again(exchange.translator(handle), last)


def _show(history: list[Message], events: Events, handles: Handles, handle: Handle) -> Handle:
    """Replace the front end's messages, and return the handle that goes with them."""
    messages = [item for message in history for item in _encoded(message)]
    if answers := [message for message in messages if "metadata" in message]:
        answers[-1]["metadata"]["ago"]["handle"] = handles.write(handle)
    # Only an answer that goes on can be rewritten, and its text is then the last.
    events.remember(messages, [str(message.id) for message in history[-1:] if message.status == "WAITING_CLIENT"])
    events.messages(messages)
    for call in (call for message in history for call in _calls(message) if call.type == UI_RESOURCE):
        events.ui_resource(call.id, resource_of(call))
    spoken = [message for message in messages if message["role"] not in ("activity", "reasoning")]
    if spoken and spoken[-1]["role"] == "user":
        return replace(handle, unanswered=digest(fingerprint(core.UserMessage(**spoken[-1]))))
    return handle


async def _ask_again(translator: Translator, last: Message | None) -> ASGIApp:
    """End the run with the last answer's status, and ask again whatever it still waits for."""
    translator.go_on()
    for call in _still_waiting(last) if last else ():
        translator.feed(call)
    await translator.prepare_questions()
    return whole_response(translator, (last and last.status) or "DONE")


def _still_waiting(message: Message) -> list[AgoCall]:
    is_open = message.status in ("DONE", "WAITING_CLIENT")
    return [call for call in _calls(message) if is_open and question_in(call) and is_waiting(call)]


def _calls(message: Message) -> list[AgoCall]:
    return [classify_call(part.raw) for part in message.parts if isinstance(part, ToolCall) and part.id]


def _encoded(message: Message) -> Iterator[Frame]:
    for part in message.parts:
        if isinstance(part, Reasoning) and part.id and part.text:
            yield {"id": part.id, "role": "reasoning", "content": part.text}
        elif isinstance(part, ToolCall) and part.id:
            yield from _encoded_call(classify_call(part.raw))
    status = _STATUSES.get(message.status or "DONE", "streaming")
    if message.role == "user":
        yield {"id": message.id, "role": "user", "content": message.text}
    elif message.text or status == "failed":
        name = "staff" if message.role == "staff" else None
        said = present(id=message.id, role="assistant", name=name, content=message.text)
        yield {**said, "metadata": {"ago": {"status": status}}}
    for id, kind, content in reference_activities(str(message.id), *references_in(message.parts)):
        yield {"id": id, "role": "activity", "activityType": kind, "content": content}


def _encoded_call(call: AgoCall) -> Iterator[Frame]:
    question = question_in(call)
    if isinstance(call, CardCall):
        yield {"id": call.id, "role": "activity", "activityType": CARD, "content": card_of(call)}
    elif question is None and call.type != UI_RESOURCE:
        yield {"id": call.id, "role": "activity", "activityType": ACTIVITY, "content": activity_of(call)}
    elif question and question.kind == "function" and not is_waiting(call):
        function = {"name": question.name, "arguments": to_json(question.input)}
        yield {
            "id": call.id,
            "role": "assistant",
            "toolCalls": [{"id": call.id, "type": "function", "function": function}],
        }
        result = "" if call.result is None else call.result
        error = call.function_error if isinstance(call.function_error, str) else None
        answer = present(content=result if isinstance(result, str) else to_json(result), error=error)
        yield {"id": f"{call.id}.result", "role": "tool", "toolCallId": call.id, **answer}
