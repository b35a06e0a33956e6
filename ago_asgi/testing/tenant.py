"""AGO's routes, as far as its SDK and the SDK's docs describe them."""

import re
from collections import deque
from collections.abc import Callable, Collection
from typing import Any

from starlette.responses import Response

from . import rules
from .files import Files
from .history import Conversation
from .options import TenantOptions
from .records import Received
from .steps import End, Responder
from .turn import Script, Turn
from .wire import Rejection, Stream

Reply = dict[str, Any] | Response | Stream


class FakeTenant:
    """What the stand-in stores, and how each route answers."""

    def __init__(self, options: TenantOptions, agents: Collection[str] | None, respond: Responder) -> None:
        self.scripts: deque[Script] = deque()
        self.conversations: dict[str, Conversation] = {}
        self.files = Files(options)
        self.tickets: list[Received] = []
        self.nudges: deque[dict[str, Any]] = deque()
        self.turns: dict[str, Turn] = {}
        self._options = options
        self._agents = agents
        self._respond = respond
        self._routes: dict[str, Callable[..., Reply]] = {
            "POST /messages": self._send,
            "POST /messages/*/continue": self._continue,
            "POST /messages/*/stop": lambda request, id: self._turn(request, id).stop(),
            "POST /messages/*/feedback": self._feedback,
            "GET /messages/*/status": self._status,
            "GET /messages/*/events": lambda request, id: self._turn(request, id).follow(),
            "GET /conversations": self._list,
            "GET /conversations/*": lambda request, id: self._conversation(request, id).whole(),
            "GET /conversations/*/live": self._live,
            "PUT /conversations/*/read": lambda request, id: self._conversation(request, id).mark_read(),
            "POST /tool-calls/*/submit": self._submit,
            "POST /api/tool-calls/*/(confirm|reject)/": self._decide,
            "POST /approvals/*/decision": lambda request, id: Response(status_code=204),
            "GET /forms/*": self._form,
            "POST /forms/submit": lambda request: {"status": "ok"},
            "GET /config": lambda request: options._config(),
            "POST /tickets": self._create_ticket,
            "POST /audio/transcriptions": self._transcribe,
            "POST /proactive/evaluate": lambda request: self.nudges.popleft() if self.nudges else {"intervene": False},
            "POST /proactive/events": lambda request: {"status": "ok"},
            "GET /files/*": lambda request, id: self.files.download(id),
            "POST /client-function-calls": lambda request: {"status": "ok"},
        }

    def answer(self, request: Received) -> Reply:
        for route, handler in self._routes.items():
            method, path = route.split()
            pattern = (path if path.startswith("/api/") else f"/api/sdk/v1{path}").replace("*", "([^/]+)")
            if method == request.method and (found := re.fullmatch(pattern, request.path)):
                return handler(request, *found.groups())
        raise Rejection(404, "not_found", "The stand-in has no such route.")

    def _enforce(self, rule: Callable[[Received], None], request: Received) -> None:
        if self._options.strict:
            rule(request)

    def _visitor(self, request: Received) -> str:
        if visitor := request.headers.get("x-user-anon-id") or request.headers.get("x-widget-id"):
            # Under `serving`, one stand-in answers for every tenant, and their visitors stay apart.
            return f"{request.headers.get('x-ago-stand-in-for', '')} {visitor}"
        raise Rejection(400, "missing_visitor", "X-User-Anon-Id is required.")

    def _conversation(self, request: Received, id: str) -> Conversation:
        if id not in self.conversations:
            raise Rejection(404, "not_found", "No such conversation.")
        if self._options.checks_ownership and self.conversations[id].owner != self._visitor(request):
            raise Rejection(403, "insufficient_scope", "This conversation belongs to someone else.")
        return self.conversations[id]

    def _turn(self, request: Received, id: str) -> Turn:
        if id not in self.turns:
            raise Rejection(404, "not_found", "No such message.")
        self._conversation(request, self.turns[id].conversation.id)
        return self.turns[id]

    def _turn_of_call(self, request: Received, call_id: str) -> Turn:
        for id, turn in reversed(self.turns.items()):
            if call_id in turn.calls:
                return self._turn(request, id)
        raise Rejection(404, "not_found", "No such tool call.")

    def _send(self, request: Received) -> Reply:
        body = request.body
        if not isinstance(body.get("content"), str):
            raise Rejection(422, "validation_error", "content is required.")
        self._enforce(rules.check_message, request)
        if self._agents is not None and body.get("agent_id") not in (None, *self._agents):
            return Response(media_type="text/event-stream")
        if body.get("conversation_id"):
            conversation = self._conversation(request, body["conversation_id"])
        else:
            conversation = Conversation(self._visitor(request), body["content"][:60] or "Files")
            self.conversations[conversation.id] = conversation
        if conversation.blocking_message_id:
            raise Rejection(409, "conversation_busy", "The agent is still working on this conversation.")
        attachments = self.files.uploaded_with(request)
        conversation.add("user", body["content"], hidden=bool(body.get("hidden")), attachments=attachments)
        if conversation.handoff:
            stream = Stream()
            stream.write({"thread": {"id": conversation.id}, "handoff": conversation.handoff, "handoff_paused": True})
            stream.write(End())
            return stream
        script = self.scripts.popleft() if self.scripts else Script(self._respond)
        turn = Turn(conversation, request, script, self._options)
        self.turns[turn.message["id"]] = turn
        return turn.stream

    def _continue(self, request: Received, id: str) -> Reply:
        turn = self._turn(request, id)
        self._enforce(rules.check_functions, request)
        if self._options.early_continues:
            self._options.early_continues -= 1
            raise Rejection(409, "not_resumable", "The pause is not saved yet.")
        return turn.resume(request)

    def _feedback(self, request: Received, id: str) -> Reply:
        turn = self._turn(request, id)
        self._enforce(rules.check_feedback, request)
        if request.body.get("rating") not in ("positive", "negative"):
            raise Rejection(422, "validation_error", "rating must be positive or negative.")
        if self._options.lists_ratings:
            turn.message["satisfaction_feedback"] = request.body["rating"]
        return {"status": "ok"}

    def _status(self, request: Received, id: str) -> Reply:
        turn = self._turn(request, id)
        return {**turn.message, **turn.conversation.viewer_keys()}

    def _list(self, request: Received) -> Reply:
        visitor = self._visitor(request)
        own = [conversation.summary() for conversation in self.conversations.values() if conversation.owner == visitor]
        own.sort(key=lambda summary: summary["last_message_at"], reverse=True)
        page, page_size = request.query.get("page", "1"), request.query.get("page_size", "50")
        if not (page.isdecimal() and page_size.isdecimal()):
            raise Rejection(422, "validation_error", "page and page_size must be whole numbers.")
        size = min(int(page_size), 100)
        end = int(page) * size
        return {"data": own[end - size : end], "has_more": end < len(own), "total": len(own)}

    def _live(self, request: Received, id: str) -> Reply:
        conversation = self._conversation(request, id)
        if self._options.strict and self._options._live_handoff and not conversation.handoff:
            raise Rejection(409, "not_handed_off", "Nobody has been asked to take this conversation.")
        return conversation.listen()

    def _submit(self, request: Received, id: str) -> Reply:
        resume = self._turn_of_call(request, id).submit(id, request.body.get("formData") or {})
        return {"status": "ok", **({"resume": resume} if resume and not self._options.omits_resume else {})}

    def _decide(self, request: Received, id: str, decision: str) -> Reply:
        self._turn_of_call(request, id).calls[id]["status"] = f"{decision}ed"
        return {"status": "ok"}

    def _form(self, request: Received, name: str) -> Reply:
        if name not in self._options.forms:
            raise Rejection(404, "not_found", "No such form.")
        return {"name": name, "description": name, "schema": self._options.forms[name], "submit": None}

    def _create_ticket(self, request: Received) -> Reply:
        self._enforce(rules.check_ticket, request)
        self.tickets.append(request)
        id = str(1000 + len(self.tickets))
        return {"id": id, "url": f"https://support.example.com/tickets/{id}"}

    def _transcribe(self, request: Received) -> Reply:
        self._enforce(rules.check_recording, request)
        return {"text": self._options.transcription}
