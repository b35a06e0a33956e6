"""Take one API request from guard to response."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import httpx
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ..errors import Failure, logger
from ..settings import Settings
from ..turns.run import EMPTY_REPLY, Run
from ..turns.store import MemoryStore
from ..upstream.client import Answer, Upstream
from ..upstream.frames import error_frame, read_frames, spell, to_line
from ..visitors import Visitor, Visitors
from . import guard
from .bodies import limited, read_body
from .policy import build_request
from .responses import EventStream, error_response, json_response
from .routes import RouteTable


class Gateway:
    def __init__(self, settings: Settings, routes: RouteTable) -> None:
        settings.require_complete()
        self._settings = settings
        self._routes = routes
        self._visitors = Visitors(settings.secret, settings.base_url)
        self._upstream = Upstream(settings)
        self._store = MemoryStore(settings.limits, settings.timeouts)

    async def handle(self, path: str, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, limited(receive, Headers(scope=scope), self._settings.limits))
        try:
            response = await self._respond(request, path)
        except Failure as failure:
            failure.log()
            response = error_response(failure)
        except ClientDisconnect:
            response = error_response(Failure("invalid_request", "The request ended before its body did."))
        await response(scope, receive, send)

    async def aclose(self) -> None:
        await self._upstream.aclose()

    async def _respond(self, request: Request, path: str) -> ASGIApp:
        settings = self._settings
        guard.refuse_cross_site(request, settings.trusted_origins)
        # The server has decoded the path, so an encoded slash would otherwise turn an id into a route.
        if b"%2f" in (request.scope.get("raw_path") or b"").partition(b"?")[0].lower():
            raise Failure("not_found")
        route, ids = self._routes.match(request.method, path)
        visitor = await guard.identify_visitor(request, settings, self._visitors)

        async with aclosing(await read_body(request, settings.limits, uploads=route.uploads)) as body:
            outgoing, actions = build_request(request, route, ids, body, visitor.identity, settings)
            for action in actions:
                await guard.authorize(request, settings, visitor, action)
            if route.name == "session":
                return self._session(visitor)
            reply = await self._upstream.send(visitor, outgoing)
            is_turn = route.name in ("send", "continue")
            if isinstance(reply, Answer):
                if is_turn and reply.ok and not reply.body:
                    logger.warning(EMPTY_REPLY)
                return json_response(reply.body, reply.status, reply.retry_after)
            understands_errors = "x-ago-viewer" in request.headers
            if not is_turn:
                return self._pass_stream(reply, understands_errors)
            run = Run(settings, self._store, visitor, reply, ids.get("message_id"))
            return EventStream(
                run.segment.follow(),
                settings.timeouts,
                must_cut=lambda: run.segment.error is not None and not understands_errors,
                afterwards=run.finished,
            )

    def _session(self, visitor: Visitor) -> ASGIApp:
        return json_response(
            {
                "viewer": visitor.viewer,
                "signed_in": visitor.identity.signed_in,
                "upload_bytes": self._settings.limits.upload_bytes,
                "open_turns": [
                    {"message_id": turn.message_id, "conversation_id": turn.conversation_id}
                    for turn in self._store.open_turns(visitor.viewer)
                ],
            }
        )

    def _pass_stream(self, response: httpx.Response, understands_errors: bool) -> ASGIApp:
        """A stream that is no turn is not stored, and ends with its request."""
        failed = False

        async def frames() -> AsyncGenerator[bytes, None]:
            nonlocal failed
            try:
                async with aclosing(read_frames(response, self._settings.limits, self._settings.timeouts)) as upstream:
                    async for event, _, line in upstream:
                        yield spell(line, event)
            except Failure as failure:
                failure.log()
                failed = True
                yield spell(to_line(error_frame(failure)), "error")

        return EventStream(
            frames(),
            self._settings.timeouts,
            must_cut=lambda: failed and not understands_errors,
            afterwards=response.aclose,
        )
