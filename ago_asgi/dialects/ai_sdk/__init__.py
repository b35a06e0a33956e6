"""The AI SDK's UI message stream, as `useChat` reads it in versions 6 and 7."""

from typing import Any

from starlette.types import ASGIApp

from ...gateway.caller import Caller
from ...gateway.responses import json_response
from ..exchange import Exchange
from ..handle import Handle, Handles, digest
from ..transcript import Transcript
from .chunks import Chunks
from .request import read_request


async def run(caller: Caller, functions: list[dict[str, Any]]) -> ASGIApp:
    transcript = await Transcript.read(caller.body, caller.settings.limits)
    intent, earlier_parts = await read_request(transcript, Handles(caller.visitor))
    functions = [{**function, "description": str(function["description"]).strip()} for function in functions]
    declared = {function["name"] for function in functions}
    intent.functions = [*functions, *(function for function in intent.functions if function["name"] not in declared)]
    caller.conversation_hint = intent.handle.conversation_id
    return await Exchange(caller, Chunks(_can_erase(caller), earlier_parts)).carry_out(intent)


async def resume(caller: Caller, chat_id: str) -> ASGIApp:
    """Replay a chat's open answer. This request has no handle, so the turn is found by its owner and its label."""
    exchange, thread = Exchange(caller, Chunks(_can_erase(caller))), digest(chat_id)
    turns = await exchange.open_turns(thread)
    if turns and (replay := await exchange.replay(turns[-1].message_id)):
        return exchange.follow(exchange.translator(Handle(thread, turns[-1].conversation_id)), *replay)
    return json_response(b"", 204)


def _can_erase(caller: Caller) -> bool:
    """Whether the page asked for `reset-step`. Version 6 fails on it, and a request does not name its version."""
    return caller.request.headers.get("x-ago-rewrite", "").strip().lower() == "reset-step"
