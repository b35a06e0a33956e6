"""Take one API request from guard to response."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import TypeAlias

import httpx
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ..budgets import Budgets, Slot
from ..errors import Failure
from ..protocol.frames import encode_frame, error_frame, to_line
from ..turns.screen import needs_screening
from ..turns.service import Turns
from ..upstream.client import JsonReply
from ..upstream.frames import read_frames
from . import guard
from .bodies import limited, read_body
from .caller import Allowed, Caller
from .marks import Marks
from .responses import EventStream, error_response, json_response, reply_response
from .routes import Route, RouteTable

# Reads its own request, and asks the `Caller` to allow each thing that it then does.
Dialect: TypeAlias = Callable[[Caller, Route, dict[str, str]], Awaitable[ASGIApp]]
_WHOLE_ANSWERS = ("stop", "submit", "confirm", "reject")


class Gateway:
    def __init__(self, turns: Turns, routes: RouteTable, dialects: Mapping[str, Dialect]) -> None:
        self.turns = turns
        self._settings = turns.settings
        self._routes = routes
        self._dialects = dialects
        self._budgets = Budgets(
            turns.settings.limits, turns.backends, turns.shared.telemetry, turns.settings.key_for("addresses")
        )

    async def handle(self, path: str, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(path, scope, receive)
        except Failure as failure:
            failure.log()
            response = error_response(failure)
        except ClientDisconnect:
            response = error_response(Failure("invalid_request", "The request ended before its body did."))
        await response(scope, receive, send)

    async def _respond(self, path: str, scope: Scope, receive: Receive) -> ASGIApp:
        settings = self._settings
        request = Request(scope, limited(receive, Headers(scope=scope), settings.limits))
        guard.refuse_cross_site(request, settings.trusted_origins)
        route, ids = self._routes.match(request.method, path)
        # The server has decoded the path, so an encoded slash would otherwise turn an id into a route.
        if "chat_name" not in ids and b"%2f" in (scope.get("raw_path") or b"").partition(b"?")[0].lower():
            raise Failure("not_found")
        caller = await self._admit(request)
        if route.name in self._dialects:
            return await self._dialects[route.name](caller, route, ids)
        async with aclosing(await read_body(request, settings.limits, uploads=route.uploads)) as body:
            return await self._serve(caller, await caller.allow(route, ids, body))

    async def _admit(self, request: Request) -> Caller:
        visitor = await guard.identify_visitor(request, self._settings)
        client = request.scope.get("client")
        payer = self._budgets.payer(visitor, client[0] if client else None)
        await self._budgets.spend(payer, "requests")
        marks = Marks(self.turns.backends.flags, visitor.viewer)
        return Caller(request, visitor, payer, self.turns, self._budgets, marks)

    async def _serve(self, caller: Caller, allowed: Allowed) -> ASGIApp:
        name = allowed.route.name
        if name in ("send", "continue"):
            return await self._start_turn(caller, allowed)
        if name == "session":
            return await self._session(caller)
        if name == "replay":
            last_event_id = caller.request.headers.get("last-event-id", "").strip()
            replay, slot = await caller.replay(allowed.ids["message_id"], last_event_id)
            return EventStream(replay.frames(), self._settings.timeouts, slot, is_lost=lambda: not replay.complete)
        reply = await (caller.call(allowed) if name in _WHOLE_ANSWERS else caller.relay(allowed))
        return reply_response(reply) if isinstance(reply, JsonReply) else self._pass_stream(caller, *reply)

    async def _start_turn(self, caller: Caller, allowed: Allowed) -> ASGIApp:
        started = await caller.start(allowed)
        if isinstance(started, JsonReply):
            return reply_response(started)
        run, slot = started
        cuts = not _understands_errors(caller)
        return EventStream(
            run.segment.follow(),
            self._settings.timeouts,
            slot,
            must_cut=lambda: cuts and run.segment.failed,
            afterwards=run.finished,
        )

    async def _session(self, caller: Caller) -> ASGIApp:
        visitor = caller.visitor
        return json_response(
            {
                "viewer": visitor.viewer,
                "signed_in": visitor.identity.signed_in,
                "upload_bytes": self._settings.limits.upload_bytes,
                "open_turns": [
                    {"message_id": turn.message_id, "conversation_id": turn.conversation_id}
                    for turn in await self.turns.open_turns(visitor.viewer)
                ],
            }
        )

    def _pass_stream(self, caller: Caller, response: httpx.Response, slot: Slot) -> ASGIApp:
        """A stream that is no turn is not stored, and ends with its request."""
        cuts, failed = not _understands_errors(caller), False

        async def frames() -> AsyncGenerator[bytes, None]:
            nonlocal failed
            try:
                async with aclosing(read_frames(response, self._settings.limits, self._settings.timeouts)) as upstream:
                    async for event, frame, line in upstream:
                        if not needs_screening(line):
                            yield encode_frame(line, event)
                        elif shown := self.turns.shared.screen.loose_frame(event, frame):
                            yield encode_frame(to_line(shown), event)
            except Failure as failure:
                failure.log()
                failed = True
                yield encode_frame(to_line(error_frame(failure)), "error")

        return EventStream(
            frames(),
            self._settings.timeouts,
            slot,
            must_cut=lambda: cuts and failed,
            afterwards=response.aclose,
            outlasts_shutdown=False,
        )


def _understands_errors(caller: Caller) -> bool:
    return "x-ago-viewer" in caller.request.headers
