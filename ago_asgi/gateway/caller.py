"""What an identified visitor can do, behind the policy, `authorize` and the budgets. Every dialect goes through it."""

from contextlib import AsyncExitStack
from typing import Any, NamedTuple

import httpx
from starlette.requests import Request

from ..budgets import Budgets, Payer, Slot
from ..errors import Failure
from ..protocol.names import OWN_ID_PREFIX
from ..turns.plan import Plan
from ..turns.replay import Replay
from ..turns.run import Run
from ..turns.service import Turns
from ..upstream.client import JsonReply, Outgoing
from ..visitors import Visitor
from . import guard
from .bodies import Body
from .marks import Marks
from .policy import build_request
from .routes import Route

_SETTLED = JsonReply(200, b'{"status":"ok"}', {"status": "ok"})
_KNOWN_STREAMS = ("follow_conversation", "follow_message")


class Allowed(NamedTuple):
    """A request that has passed the policy and `authorize`."""

    route: Route
    ids: dict[str, str]
    request: Outgoing


class Caller:
    """Whoever gets a `Slot` from a method must release it, as `EventStream` does."""

    def __init__(
        self,
        request: Request,
        visitor: Visitor,
        payer: Payer,
        turns: Turns,
        budgets: Budgets,
        marks: Marks,
    ) -> None:
        self.request = request
        self.visitor = visitor
        self.turns = turns
        self.marks = marks
        self._has_paid = False
        self._payer = payer
        self._budgets = budgets

    async def allow(self, route: Route, ids: dict[str, str], body: Body, *, with_query: bool = True) -> Allowed:
        settings = self.turns.settings
        query = self.request.scope["query_string"] if with_query else b""
        outgoing, actions = build_request(self.request, query, route, ids, body, self.visitor)
        for action in actions:
            await guard.authorize(self.request, settings, self.visitor, action)
        return Allowed(route, ids, outgoing)

    async def pay_for_message(self) -> None:
        """`start` does this, unless it was done before something that a refused message must not cause."""
        if not self._has_paid:
            await self._budgets.spend(self._payer, "messages")
            self._has_paid = True

    async def start(self, allowed: Allowed, **plan_options: Any) -> tuple[Run, Slot] | JsonReply:
        """Send a message, or continue a paused turn, which no budget refuses."""
        message_id = allowed.ids.get("message_id")
        slot = await self._budgets.open_stream(self._payer, refusable=message_id is None)
        try:
            if message_id is None:
                await self.pay_for_message()
            run = await self.turns.start(Plan(self.visitor, allowed.request, message_id, **plan_options), slot)
            if isinstance(run, JsonReply):
                return run
            slot.hold()
            return run, slot
        finally:
            slot.release()

    async def replay(self, message_id: str, last_event_id: str | None = None) -> tuple[Replay, Slot]:
        slot = await self._budgets.open_stream(self._payer, "replays")
        try:
            return await self.turns.replay(self.visitor.viewer, message_id, last_event_id), slot
        except BaseException:
            slot.release()
            raise

    async def call(self, allowed: Allowed) -> JsonReply:
        """Make a call that is known to have a whole answer, such as a stop, a submit, a decision or history."""
        route, ids, request = allowed
        if route.name == "stop":
            return await self.turns.stop(self.visitor, ids["message_id"], request)
        if route.name == "submit":
            return await self.turns.submit(self.visitor, ids["tool_call_id"], request)
        if route.name in ("confirm", "reject") and ids["tool_call_id"].startswith(OWN_ID_PREFIX):
            await self.turns.decide(self.visitor, ids["tool_call_id"], approved=route.name == "confirm")
            return _SETTLED
        await self._refuse_server_calls(ids)
        return await self.turns.call(self.visitor, request)

    async def relay(self, allowed: Allowed) -> tuple[httpx.Response, Slot] | JsonReply:
        """Make a call that AGO may answer with an event stream that is no turn."""
        await self._refuse_server_calls(allowed.ids)
        async with AsyncExitStack() as unless_streamed:
            slot = None
            if allowed.route.name in _KNOWN_STREAMS:
                slot = await self._budgets.open_stream(self._payer)
                unless_streamed.callback(slot.release)
            reply = await self.turns.relay(self.visitor, allowed.request)
            if isinstance(reply, JsonReply):
                return reply
            unless_streamed.push_async_callback(reply.aclose)
            slot = slot or await self._budgets.open_stream(self._payer)
            unless_streamed.pop_all()
            return reply, slot

    async def _refuse_server_calls(self, ids: dict[str, str]) -> None:
        if "tool_call_id" in ids:
            await self.turns.refuse_server_call(self.visitor, ids["tool_call_id"])
        if ids.get("approval_id", "").startswith(OWN_ID_PREFIX):
            raise Failure("not_found")
