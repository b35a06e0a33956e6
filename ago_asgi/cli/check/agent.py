"""The questions put to a tenant. Each judges AGO's own frames, before the gateway would mend or hide any."""

import time
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from ...config.settings import Settings
from ...config.visitors import Visitor
from ...errors import Failure, quoted
from ...protocol.events import AgoCall, AgoEvent, Failed, Update, classify
from ...protocol.frames import result_fields, text_at
from ...protocol.statuses import DONE, ERROR, WAITING_CLIENT
from ...upstream.client import JsonReply, Outgoing, Upstream, api_path
from ...upstream.frames import read_frames
from .findings import Finding

_SLOW_SECONDS = 10
_GREETING = "This is a connection test by ago-asgi check. Please say hello in one short sentence."
_FUNCTION = {
    "name": "get_check_code",
    "description": "Returns the code for a connection test. Call it whenever the check code is asked for.",
    "parameters": {"type": "object", "properties": {}, "required": []},
}
_CALL_REQUEST = "This is a connection test by ago-asgi check. Call get_check_code, then tell me the check code."
_CREDENTIALS_FIX = "If the tenant wants a JWT, pass --jwt. If it wants a fixed header, such as Origin, pass --header."
_FIXES = {
    401: _CREDENTIALS_FIX,
    403: _CREDENTIALS_FIX,
    404: "Check that AGO_BASE_URL is the tenant's API address, such as https://acme.api.useago.com.",
    429: "Wait a little, or ask AGO about the tenant's limits.",
}


@dataclass
class _Answer:
    """What one stream said."""

    frames: int = 0
    first_token: float | None = None
    status: str | None = None
    message_id: str = ""
    conversation_id: str = ""
    agent_name: str | None = None
    call_ids: list[str] = field(default_factory=list)
    called: bool = False

    def note(self, event: AgoEvent, seconds: float) -> None:
        self.frames += 1
        self.message_id = self.message_id or event.message_id or ""
        self.conversation_id = event.conversation_id or self.conversation_id
        match event:
            case AgoCall() if event.function_name == _FUNCTION["name"]:
                self.called = True
                if event.id and event.id not in self.call_ids:
                    self.call_ids.append(event.id)
            case Failed():
                self.status = ERROR
            case Update():
                self.status = event.status or self.status
                self.agent_name = event.agent_name or self.agent_name
        if self.first_token is None and (event.text or event.whole_text):
            self.first_token = seconds


class AgentCheck:
    """Tries a tenant's agent as one test visitor. Call `answers` first: the other steps use its conversation."""

    def __init__(self, upstream: Upstream, settings: Settings, visitor: Visitor) -> None:
        self._upstream = upstream
        self._settings = settings
        self._visitor = visitor
        self._greeting = _Answer()

    async def answers(self) -> Finding:
        answer = self._greeting = await self._send(_GREETING)
        agent = self._settings.agent
        name = f"The agent {quoted(agent)}" if agent else "The tenant's default agent"
        if not answer.frames:
            detail = f"{name} is unknown: AGO sent an empty reply."
            return Finding("agent", "failed", detail, "Set AGO_AGENT to the id or slug of one of this tenant's agents.")
        if answer.status == ERROR:
            return Finding("agent", "failed", f"{name} reported an error.", "Check the agent's logs at AGO.")
        if answer.status != DONE:
            fix = "Check AGO's status, and any proxy on the way to it."
            return Finding("agent", "failed", f"The answer ended as {quoted(answer.status)}, not 'DONE'.", fix)
        if answer.first_token is None:
            return Finding("agent", "failed", f"{name} finished without any text.", "Check its prompt at AGO.")
        return Finding(
            "agent", "ok", f"{name} answered{f', as {quoted(answer.agent_name)}' if answer.agent_name else ''}."
        )

    def first_token(self) -> Finding:
        seconds = self._greeting.first_token or 0
        detail = f"The first text came after {seconds:.2f} s."
        if seconds > _SLOW_SECONDS:
            return Finding("first_token", "warning", detail, "Try a quicker model, or fewer tools, for this agent.")
        return Finding("first_token", "ok", detail)

    async def pauses(self) -> Finding:
        answer = await self._send(_CALL_REQUEST, client_functions=[_FUNCTION], client_functions_mode="pause")
        if answer.status == ERROR:
            detail = "The agent reported an error when it was offered a function."
            return Finding("pause", "failed", detail, "Check the agent's logs at AGO.")
        if not answer.called:
            fix = "Run the check again, or let the agent's prompt allow client functions."
            return Finding("pause", "unchecked", "The agent did not call the test function.", fix)
        if answer.status != WAITING_CLIENT:
            fix = "Ask AGO for a build with pause mode. Chat works without it; server functions and output_type do not."
            return Finding("pause", "failed", "The agent called the test function but did not wait for it.", fix)
        for id in answer.call_ids:
            result = result_fields({"result": {"code": "4217"}})
            submit = Outgoing("POST", api_path("tool-calls", id, "submit"), result)
            _require_ok(submit, await self._upstream.call(self._visitor, submit))
        resume = Outgoing("POST", api_path("messages", answer.message_id, "continue"), {})
        status = (await self._read(resume, is_continue=True)).status
        if status not in (DONE, WAITING_CLIENT):
            detail = f"The agent paused, but the rest of its answer ended as {quoted(status)}."
            return Finding("pause", "failed", detail, "Check the agent's logs at AGO.")
        return Finding("pause", "ok", "The agent waits for a function's result, so server functions will work.")

    async def keeps_out(self, stranger: Visitor) -> Finding:
        id = self._greeting.conversation_id
        read = Outgoing("GET", api_path("conversations", id))
        # A refusal proves nothing if the owner is refused too.
        if not (id and (await self._upstream.call(self._visitor, read)).ok):
            detail = "The first test visitor could not read their own conversation, so history will not load."
            return Finding("isolation", "failed", detail, "Ask AGO whether this tenant keeps history.")
        reply = await self._upstream.call(stranger, read)
        listed = await self._upstream.call(stranger, Outgoing("GET", api_path("conversations")))
        if _GREETING.encode() in reply.body or (listed.ok and id.encode() in listed.body):
            return self._not_isolated()
        if self._visitor.identity.jwt and not stranger.identity.jwt:
            detail = "A visitor with no token cannot read the conversation. Another signed-in one was not tried."
            return Finding("isolation", "unchecked", detail, "Pass --jwt twice, with two users' tokens.")
        fix = "Check the second --jwt, if any, and run the check again."
        if not listed.ok:
            detail = f"A second test visitor is refused their own list too ({listed.status}), so nothing is proved."
            return Finding("isolation", "unchecked", detail, fix)
        if reply.status not in (403, 404):
            detail = f"A second test visitor got status {reply.status}: neither the conversation nor a refusal of it."
            return Finding("isolation", "unchecked", detail, fix)
        return Finding("isolation", "ok", f"A second test visitor is refused the first one's chat ({reply.status}).")

    def _not_isolated(self) -> Finding:
        if self._settings.verify_ownership:
            detail = "AGO lets a second test visitor read the first one's conversation. verify_ownership prevents it."
            return Finding("isolation", "warning", detail, "Keep verify_ownership on, and tell AGO.")
        fix = "Take verify_ownership=False out of Ago's arguments, and tell AGO."
        return Finding("isolation", "failed", "A second test visitor can read the first one's conversation.", fix)

    async def _send(self, content: str, **fields: Any) -> _Answer:
        agent = {"agent_id": self._settings.agent} if self._settings.agent else {}
        return await self._read(Outgoing("POST", api_path("messages"), {"content": content, **agent, **fields}))

    async def _read(self, request: Outgoing, *, is_continue: bool = False) -> _Answer:
        answer, started = _Answer(), time.monotonic()
        send = self._upstream.send_continue if is_continue else self._upstream.send
        reply = await send(self._visitor, request)
        if isinstance(reply, JsonReply):
            _require_ok(request, reply)
            if reply.body:
                raise Failure("upstream_error", cause=f"AGO answered {request} with JSON, not a stream. {_FIXES[404]}")
            return answer
        async with aclosing(read_frames(reply, self._settings.limits, self._settings.timeouts)) as frames:
            async for name, frame, _ in frames:
                answer.note(classify(frame, name), time.monotonic() - started)
        return answer


def _require_ok(request: Outgoing, answer: JsonReply) -> None:
    if not answer.ok:
        code = text_at(answer.data.get("error"), "code") if isinstance(answer.data, dict) else None
        detail = f"AGO answered {request} with status {answer.status}{f' ({quoted(code)})' if code else ''}."
        raise Failure("upstream_error", cause=f"{detail} {_FIXES.get(answer.status, '')}")
