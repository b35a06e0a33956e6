"""`FakeAgo`: what a test scripts, and what it reads back."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Self
from uuid import uuid4

from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..app import Ago
from ..gateway.mounting import path_under_mount
from . import rules
from .asgi import StreamingTransport
from .history import Conversation
from .loopback import on_loopback
from .options import TenantOptions
from .records import Prompt, Received, record
from .steps import End, Gate, Responder, Step
from .tenant import FakeTenant
from .turn import Script, report_mistakes
from .wire import Rejection, envelope, to_json


class _Fault(NamedTuple):
    path_ending: str
    gate: Gate | None
    response: Response


def _log_stand_in(where: str) -> None:
    logging.getLogger(__package__).warning("A stand-in is answering in place of AGO, %s.", where)


def _echo(prompt: Prompt) -> Step:
    return re.findall(r"\S+\s*", f"This is a stand-in, not AGO. You said: {prompt.content}")


class FakeAgo(TenantOptions):
    """A stand-in for AGO: an ASGI app that plays the answers you script, and records what it receives.

    Args:
        agents: The agents that exist. Any other gets AGO's empty 200. By default all do.
        respond: A function from a `Prompt` to steps, for messages that have no script. By default it echoes.
        forms: The names of conversational forms, and their JSON Schemas.
        strict: Refuse what AGO is known to refuse, such as more than 30 functions or a hidden first message.
            Also fail the test whose script calls a function that is not on offer.
    """

    def __init__(
        self,
        *,
        agents: Collection[str] | None = None,
        respond: Responder = _echo,
        forms: Mapping[str, dict[str, Any]] | None = None,
        strict: bool = True,
    ) -> None:
        super().__init__(strict, forms)
        self.requests: list[Received] = []
        self._tenant = FakeTenant(self, agents, respond)
        self._faults: list[_Fault] = []

    @property
    def last_request(self) -> Received:
        """The newest request."""
        return self.requests[-1]

    def requests_to(self, path_ending: str) -> list[Received]:
        """The requests whose path ends with `path_ending`, oldest first."""
        return [request for request in self.requests if request.path.endswith(path_ending)]

    @property
    def conversation_ids(self) -> list[str]:
        """The ids of every visitor's conversations, oldest first."""
        return list(self._tenant.conversations)

    @property
    def tickets(self) -> list[Received]:
        """The requests that created a ticket. Refused ones are not among them."""
        return list(self._tenant.tickets)

    @property
    def nudge_events(self) -> list[dict[str, Any]]:
        """The events that pages have reported about their nudges, oldest first."""
        return [event for request in self.requests_to("/proactive/events") for event in request.body.get("events", ())]

    def script(self, *steps: Step, raw: bool = False) -> None:
        """Queue the answer to the next message.

        Args:
            *steps: Texts, frames, `Tool`s, `FunctionCall`s and the like, or functions that return them.
            raw: Send only the steps. Otherwise the answer opens with its ids and ends with `DONE`.
        """
        self._tenant.scripts.append(Script(steps, raw))

    def reply_next(
        self,
        status: int,
        body: str | bytes | dict[str, Any] = b"",
        headers: Mapping[str, str] | None = None,
        *,
        after: Gate | None = None,
        to: str = "",
    ) -> None:
        """Answer the next request with exactly this, and do nothing else about it.

        Args:
            status: The HTTP status.
            body: The body. A dict is sent as JSON.
            headers: The headers.
            after: A gate that holds the reply until it opens.
            to: Wait for a request whose path ends like this, such as `"/tickets"`. By default any will do.
        """
        response = JSONResponse(body, status, headers) if isinstance(body, dict) else Response(body, status, headers)
        self._faults.append(_Fault(to, after, response))

    def refuse_next(self, status: int, message: str, *, to: str = "") -> None:
        """Like `reply_next` with this `status` and `to`, but the body is `message` in AGO's error envelope."""
        self.reply_next(status, envelope(status, "refused_by_script", message), to=to)

    def nudge_next(self, message: str, action: Mapping[str, Any] | None = None) -> None:
        """Have the agent step in when a page next asks whether it should. Otherwise it declines.

        Args:
            message: The nudge's text.
            action: Its button, as `label`, `function_name` and `arguments`.
        """
        self._tenant.nudges.append({"intervene": True, "message": message, "nudge_id": str(uuid4()), "action": action})

    def attachment(self, name: str, content: bytes, content_type: str) -> dict[str, Any]:
        """Store a file, and return its entry for an `attachments` list. JPEG, PNG, GIF and WebP are marked safe.

        Args:
            name: The file's name.
            content: What its `file_url` serves.
            content_type: Its media type.
        """
        return self._tenant.files.add(name, content, content_type)

    def ask_for_staff(self, conversation_id: str, *, available: bool = True) -> None:
        """Make a conversation wait for a person. With `available=False` the team is offline."""
        self._conversation(conversation_id).ask_for_staff(available)

    def take_over(self, conversation_id: str, staff_name: str | None) -> None:
        """`staff_name` takes a conversation from the agent or from a colleague. `None` hands it back to the agent."""
        conversation = self._conversation(conversation_id)
        if staff_name:
            conversation.hand_to(staff_name)
        else:
            conversation.hand_back()

    def staff_says(self, conversation_id: str, text: str, attachments: Iterable[Mapping[str, Any]] = ()) -> None:
        """Add `text` to a conversation as a message from staff, and announce it on the live stream.

        `attachments` are entries that `attachment` has made.
        """
        self._conversation(conversation_id).add_staff_message(text, attachments=list(attachments))

    def unread(self, conversation_id: str) -> int:
        """How many messages staff have written in a conversation since its last read receipt."""
        return self._conversation(conversation_id).unread

    def live_streams(self, conversation_id: str) -> int:
        """How many live streams of a conversation are open."""
        return sum(listener.open for listener in self._conversation(conversation_id).listeners)

    def close_live_streams(self, conversation_id: str) -> None:
        """End a conversation's live streams, as AGO does every few minutes."""
        for listener in self._conversation(conversation_id).listeners:
            listener.write(End())

    @contextmanager
    def running(self) -> Iterator[str]:
        """Serve on a free loopback port, and yield its address."""
        with on_loopback(self) as address:
            _log_stand_in(f"at {address}")
            self.base_url = address
            try:
                yield address
            finally:
                self.base_url = None
                self._report_mistakes()

    @contextmanager
    def serving(self, ago: Ago, *, in_process: bool = False) -> Iterator[Self]:
        """Enable an `Ago` for one block and answer for all its tenants, with an empty store and fresh limits.

        Args:
            ago: The host's `Ago`. Its `transport` and `redis_url` are set aside.
            in_process: Open no socket. Answers then run on the caller's event loop, and end with it.
        """
        if in_process:
            _log_stand_in("in this process")
            with ago._pointed_at("https://stand-in.invalid", lambda: StreamingTransport(self)):
                try:
                    yield self
                finally:
                    self._report_mistakes()
        else:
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
        except Rejection as rejection:
            response = rejection.response
        return await response(scope, receive, send_labelled)

    def _report_mistakes(self) -> None:
        report_mistakes(list(self._tenant.turns.values()))

    def _conversation(self, id: str) -> Conversation:
        return self._tenant.conversations[id]

    async def _answer(self, request: Request) -> ASGIApp:
        parse_json = rules.parse_json if self.strict else json.loads
        try:
            received = await record(request, path_under_mount(request.scope), parse_json)
        except (ValueError, MultiPartException):
            raise Rejection(400, "invalid_body", "The body is neither a JSON object nor a valid upload.") from None
        self.requests.append(received)
        for fault in self._faults:
            if received.path.endswith(fault.path_ending):
                self._faults.remove(fault)
                if fault.gate:
                    await fault.gate._hold()
                return fault.response
        reply = self._tenant.answer(received)
        return Response(to_json(reply), media_type="application/json") if isinstance(reply, dict) else reply
