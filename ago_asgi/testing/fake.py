"""`FakeAgo`: what a test scripts, and what it reads back."""

import logging
import re
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..app import Ago
from ..mounting import path_under_mount
from .loopback import on_loopback
from .records import Prompt, Received, record
from .steps import Gate, Responder, Step
from .tenant import Tenant
from .turn import Script
from .wire import Refusal, to_json


def _echo(prompt: Prompt) -> Step:
    return re.findall(r"\S+\s*", f"This is a stand-in, not AGO. You said: {prompt.content}")


class FakeAgo:
    """An ASGI app that answers as AGO's SDK expects AGO to.

    With `agents`, any other agent gets AGO's empty 200. `respond` answers the turns that have no script.
    `forms` maps the names of conversational forms to their JSON Schemas.
    """

    def __init__(
        self,
        *,
        agents: Collection[str] | None = None,
        respond: Responder = _echo,
        forms: Mapping[str, dict[str, Any]] | None = None,
    ) -> None:
        self.base_url: str | None = None
        self.requests: list[Received] = []
        self.forms = dict(forms or {})
        # Where tenants differ, or where AGO is known to race.
        self.checks_ownership = True
        self.supports_pause = True
        self.omits_resume = False
        self.early_continues = 0
        self._tenant = Tenant(self, agents, respond)
        self._faults: deque[tuple[Gate | None, Response]] = deque()

    @property
    def last_request(self) -> Received:
        return self.requests[-1]

    def requests_to(self, path_ending: str) -> list[Received]:
        return [request for request in self.requests if request.path.endswith(path_ending)]

    def script(self, *steps: Step, raw: bool = False) -> None:
        """Queue the answer to the next message. Unless `raw`, it opens with the ids and ends `DONE`."""
        self._tenant.scripts.append(Script(steps, raw))

    def reply_next(
        self,
        status: int,
        body: str | bytes | dict[str, Any] = b"",
        headers: Mapping[str, str] | None = None,
        *,
        after: Gate | None = None,
    ) -> None:
        """Answer the next request, on any route, with exactly this, once the gate `after` is open."""
        response = JSONResponse(body, status, headers) if isinstance(body, dict) else Response(body, status, headers)
        self._faults.append((after, response))

    def take_over(self, conversation_id: str, staff_name: str | None) -> None:
        """A person takes the conversation from the agent, or with `None` hands it back."""
        self._tenant.hand_over(conversation_id, staff_name)

    def staff_says(self, conversation_id: str, text: str) -> None:
        conversation = self._tenant.conversations[conversation_id]
        conversation.add("staff", text)
        conversation.announce()

    @contextmanager
    def running(self) -> Iterator[str]:
        """Serve on a free loopback port, and yield its address."""
        with on_loopback(self) as address:
            logging.getLogger(__package__).warning("A stand-in is answering in place of AGO, at %s.", address)
            self.base_url = address
            try:
                yield address
            finally:
                self.base_url = None

    @contextmanager
    def serving(self, ago: Ago) -> Iterator[Self]:
        """Enable `ago` and point it here, with an empty store and fresh limits, until the block ends."""
        with self.running() as address, ago._pointed_at(address):
            yield self

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await Router()(scope, receive, send)

        async def send_labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], (b"x-ago-stand-in", b"true")]}
            await send(message)

        try:
            response = await self._answer(Request(scope, receive))
        except Refusal as refusal:
            response = refusal.response
        return await response(scope, receive, send_labelled)

    async def _answer(self, request: Request) -> ASGIApp:
        try:
            received = await record(request, path_under_mount(request.scope))
        except (ValueError, MultiPartException):
            raise Refusal(400, "invalid_body", "The body is neither a JSON object nor a valid upload.") from None
        self.requests.append(received)
        if self._faults:
            gate, response = self._faults.popleft()
            if gate:
                await gate._hold()
            return response
        reply = self._tenant.answer(received)
        return Response(to_json(reply), media_type="application/json") if isinstance(reply, dict) else reply
