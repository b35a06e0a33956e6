"""AGO's routes, as far as its SDK and the SDK's docs describe them."""

import json
import re
from collections import deque
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from starlette.responses import Response

from .history import Conversation, now
from .records import Received
from .steps import End, Responder
from .turn import Script, Turn
from .wire import Refusal, Stream

if TYPE_CHECKING:
    from .fake import FakeAgo

Reply = dict[str, Any] | Response | Stream


class Tenant:
    def __init__(self, switches: "FakeAgo", agents: Collection[str] | None, respond: Responder) -> None:
        self.scripts: deque[Script] = deque()
        self.conversations: dict[str, Conversation] = {}
        self._turns: dict[str, Turn] = {}
        self._switches = switches
        self._agents = agents
        self._respond = respond
        self._routes: dict[str, Callable[..., Reply]] = {
            "POST /messages": self._send,
            "POST /messages/*/continue": self._continue,
            "POST /messages/*/stop": lambda request, id: self._turn(request, id).stop(),
            "POST /messages/*/feedback": self._feedback,
            "GET /messages/*/status": lambda request, id: self._turn(request, id).message,
            "GET /messages/*/events": self._events,
            "GET /conversations": self._list,
            "GET /conversations/*": lambda request, id: self._conversation(request, id).whole(),
            "GET /conversations/*/live": self._live,
            "PUT /conversations/*/read": lambda request, id: self._conversation(request, id).summary(),
            "POST /tool-calls/*/submit": self._submit,
            "POST /api/tool-calls/*/(confirm|reject)/": self._decide,
            "POST /approvals/*/decision": lambda request, id: Response(status_code=204),
            "GET /forms/*": self._form,
            "POST /forms/submit": lambda request: {"status": "ok"},
            "GET /config": lambda request: {"proactive": {"enabled": True}, "permissions": []},
            "POST /tickets": lambda request: {"id": str(uuid4())},
            "POST /audio/transcriptions": lambda request: {"text": "The stand-in cannot hear."},
            "POST /proactive/evaluate": lambda request: {"intervene": False},
            "POST /proactive/events": lambda request: {"status": "ok"},
            "POST /client-function-calls": lambda request: {"status": "ok"},
        }

    def answer(self, request: Received) -> Reply:
        for route, handler in self._routes.items():
            method, path = route.split()
            pattern = (path if path.startswith("/api/") else f"/api/sdk/v1{path}").replace("*", "([^/]+)")
            if method == request.method and (found := re.fullmatch(pattern, request.path)):
                return handler(request, *found.groups())
        raise Refusal(404, "not_found", "The stand-in has no such route.")

    def _visitor(self, request: Received) -> str:
        if visitor := request.headers.get("x-user-anon-id") or request.headers.get("x-widget-id"):
            return visitor
        raise Refusal(400, "missing_visitor", "X-User-Anon-Id is required.")

    def _conversation(self, request: Received, id: str) -> Conversation:
        if id not in self.conversations:
            raise Refusal(404, "not_found", "No such conversation.")
        if self._switches.checks_ownership and self.conversations[id].owner != self._visitor(request):
            raise Refusal(403, "insufficient_scope", "This conversation belongs to someone else.")
        return self.conversations[id]

    def _turn(self, request: Received, id: str) -> Turn:
        if id not in self._turns:
            raise Refusal(404, "not_found", "No such message.")
        self._conversation(request, self._turns[id].conversation.id)
        return self._turns[id]

    def _turn_of_call(self, request: Received, call_id: str) -> Turn:
        for id, turn in reversed(self._turns.items()):
            if call_id in turn.calls:
                return self._turn(request, id)
        raise Refusal(404, "not_found", "No such tool call.")

    def _send(self, request: Received) -> Reply:
        body = request.body
        if not isinstance(body.get("content"), str):
            raise Refusal(422, "validation_error", "content is required.")
        if self._agents is not None and body.get("agent_id") not in (None, *self._agents):
            return Response(media_type="text/event-stream")
        if body.get("conversation_id"):
            conversation = self._conversation(request, body["conversation_id"])
        else:
            conversation = Conversation(self._visitor(request), body["content"][:60] or "Files")
            self.conversations[conversation.id] = conversation
        attachments = [
            {"id": str(uuid4()), "name": file.name, "content_type": file.content_type, "file_size": file.size}
            for file in request.files
        ]
        conversation.add("user", body["content"], hidden=bool(body.get("hidden")), attachments=attachments)
        if conversation.handoff:
            stream = Stream()
            stream.write({"thread": {"id": conversation.id}, "handoff": conversation.handoff, "handoff_paused": True})
            stream.write(End())
            return stream
        script = self.scripts.popleft() if self.scripts else Script(self._respond)
        turn = Turn(conversation, request, script, can_pause=self._switches.supports_pause)
        self._turns[turn.message["id"]] = turn
        return turn.stream

    def _continue(self, request: Received, id: str) -> Reply:
        turn = self._turn(request, id)
        if self._switches.early_continues:
            self._switches.early_continues -= 1
            raise Refusal(409, "not_resumable", "The pause is not saved yet.")
        return turn.resume(request)

    def _feedback(self, request: Received, id: str) -> Reply:
        self._turn(request, id)
        if request.body.get("rating") not in ("positive", "negative"):
            raise Refusal(422, "validation_error", "rating must be positive or negative.")
        return {"status": "ok"}

    def _events(self, request: Received, id: str) -> Reply:
        interaction = {"can_send_message": True, "blocking_message_id": None}
        snapshot = {"viewer_id": "stand-in", "interaction": interaction, "message": self._turn(request, id).message}
        stream = Stream()
        stream.write(f"event: message\ndata: {json.dumps(snapshot)}\n\n".encode())
        stream.write(End())
        return stream

    def _list(self, request: Received) -> Reply:
        visitor = self._visitor(request)
        own = [conversation.summary() for conversation in self.conversations.values() if conversation.owner == visitor]
        own.sort(key=lambda summary: summary["last_message_at"], reverse=True)
        page, page_size = request.query.get("page", "1"), request.query.get("page_size", "50")
        if not (page.isdecimal() and page_size.isdecimal()):
            raise Refusal(422, "validation_error", "page and page_size must be whole numbers.")
        size = min(int(page_size), 100)
        end = int(page) * size
        return {"data": own[end - size : end], "has_more": end < len(own), "total": len(own)}

    def _live(self, request: Received, id: str) -> Reply:
        conversation = self._conversation(request, id)
        stream = Stream()
        conversation.listeners = [*(listener for listener in conversation.listeners if listener.open), stream]
        stream.write({"type": "ready", **conversation.handoff_keys()})
        return stream

    def _submit(self, request: Received, id: str) -> Reply:
        resume = self._turn_of_call(request, id).submit(id, request.body.get("formData") or {})
        return {"status": "ok", **({"resume": resume} if resume and not self._switches.omits_resume else {})}

    def _decide(self, request: Received, id: str, decision: str) -> Reply:
        self._turn_of_call(request, id).calls[id]["status"] = f"{decision}ed"
        return {"status": "ok"}

    def _form(self, request: Received, name: str) -> Reply:
        if name not in self._switches.forms:
            raise Refusal(404, "not_found", "No such form.")
        return {"name": name, "description": name, "schema": self._switches.forms[name], "submit": None}

    def hand_over(self, conversation_id: str, staff_name: str | None) -> None:
        conversation = self.conversations[conversation_id]
        conversation.handoff = (
            {"state": "human", "agent_name": staff_name, "requested_at": now()} if staff_name else None
        )
        conversation.add("system", json.dumps({"event": "handoff_accepted" if staff_name else "handoff_ended"}))
        conversation.announce()
