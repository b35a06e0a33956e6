"""Take one API request from guard to response."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..errors import Failure
from ..runtime.callbacks import wrappers
from ..upstream.client import JsonReply
from .abandoned import AbandonedRequests
from .access import guard
from .access.budgets import Budgets, Payer
from .body.bodies import BodyReader
from .body.body_budget import BodyAccount
from .body.connection import Connection
from .caller import Caller, DialectRoute, Route
from .responses import error_response, reply_response
from .routing import match_route


class Gateway:
    """Serves every route under the mount but the widget's files."""

    def __init__(
        self,
        settings: Settings,
        routes: Sequence[Route | DialectRoute],
        budgets: Budgets,
        new_caller: Callable[[Request, BodyReader, Visitor, Payer], Caller],
    ) -> None:
        self._settings = settings
        self._routes = routes
        self._budgets = budgets
        self._new_caller = new_caller
        self._abandoned = AbandonedRequests(self._settings.limits, self._settings.timeouts)

    async def response_to(self, path: str, scope: Scope, receive: Receive) -> ASGIApp:
        """The response, for the caller to send. What only reading the request needed is not kept while it streams."""
        connection = Connection(scope, receive, self._settings.limits, self._settings.timeouts.body)
        try:
            response = await self._respond(path, scope, connection)
        except Failure as failure:
            failure.log()
            response = error_response(failure)
        except ClientDisconnect:
            response = error_response(Failure("invalid_request", "The request ended before its body did."))
        return connection.hand_over_to(response)

    async def _respond(self, path: str, scope: Scope, connection: Connection) -> ASGIApp:
        settings, budgets = self._settings, self._budgets
        request = Request(scope, connection.receive)
        guard.refuse_cross_site(request, settings.trusted_origins)
        route, ids = match_route(self._routes, request.method, path, scope.get("raw_path") or b"")
        wrappers.on_request(scope)
        visitor = await guard.identify_visitor(request, settings)
        client = scope.get("client")
        payer = budgets.payer(visitor, client[0] if client else None)
        await budgets.spend(payer, "requests")

        account = BodyAccount(budgets, payer)
        body = BodyReader(request, connection, settings.limits, account)
        caller = self._new_caller(request, body, visitor, payer)
        try:
            with closing(body):
                serving = route.serve(caller, ids)
                reply = await self._abandoned.wait_for(serving, connection, visitor.viewer, request)
        except BaseException:
            account.close()
            raise
        response = reply_response(reply) if isinstance(reply, JsonReply) else reply
        return response if account.is_empty else partial(_send_and_close, response, account)


async def _send_and_close(response: ASGIApp, account: BodyAccount, scope: Scope, receive: Receive, send: Send) -> None:
    with closing(account):
        await response(scope, receive, send)
