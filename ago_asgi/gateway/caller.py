"""What an identified visitor can do, behind the policy, `authorize` and the budgets. Every dialect goes through it."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.types import ASGIApp

from ..config.settings import Action, Settings
from ..config.visitors import Visitor
from ..errors import Failure
from ..functions.cards.drawing import Cards
from ..functions.message_hooks import MessageHooks
from ..state.once import Attempt, Once
from ..state.slot import Slot
from ..turns.calls import Calls
from ..turns.options import RunOptions
from ..turns.relay import Relay
from ..turns.replay import Replay
from ..turns.run import Run
from ..turns.turns import Turns
from ..upstream.client import JsonReply, Outgoing
from . import once, policy
from .access import guard
from .access.agents import AgentNotAllowed, AgentPolicy
from .access.budgets import Budgets, Payer
from .access.ownership import Ownership
from .access.starters import StarterAgents
from .body.bodies import Body, BodyReader
from .routing import Address

_ID_NAMES = ("conversation_id", "message_id", "tool_call_id")


class Allowed(NamedTuple):
    """A request that has passed the policy and `authorize`."""

    route: "Route"
    ids: dict[str, str]
    request: Outgoing
    # The server function whose open approval the path names.
    function: str | None = None
    # The key under which this is to happen once.
    once: str | None = None


Endpoint: TypeAlias = Callable[["Caller", Allowed], Awaitable[JsonReply | ASGIApp]]


class Route(Address):
    """One row of the route table. `name` is the action that `authorize` sees. `keyed` lets it take `?once=`."""

    def __init__(
        self,
        name: str,
        method: str,
        template: str,
        endpoint: Endpoint,
        body: type[policy.Json] = policy.Json,
        *,
        keyed: bool = False,
    ) -> None:
        super().__init__(method, template)
        self.name = name
        self.endpoint = endpoint
        self.body = body
        self.keyed = keyed

    async def serve(self, caller: "Caller", ids: dict[str, str]) -> JsonReply | ASGIApp:
        body = await caller.body.read(uploads=self.body.uploads)
        return await self.endpoint(caller, await caller.allow(self, ids, body))


class DialectRoute(Address):
    """A row whose endpoint reads its own body, and asks the `Caller` to allow each thing that it then does."""

    def __init__(
        self, method: str, template: str, serve: Callable[["Caller", dict[str, str]], Awaitable[ASGIApp]]
    ) -> None:
        super().__init__(method, template)
        self.serve = serve


class Caller:
    """The visitor behind one request. Whoever gets a `Slot` from a method must release it, as `EventStream` does."""

    def __init__(
        self,
        request: Request,
        body: BodyReader,
        visitor: Visitor,
        payer: Payer,
        *,
        settings: Settings,
        turns: Turns,
        calls: Calls,
        relay: Relay,
        once: Once,
        budgets: Budgets,
        ownership: Ownership,
        starters: StarterAgents,
        on_message: MessageHooks,
        cards: Cards,
        new_press: Callable[..., ASGIApp],
    ) -> None:
        self.request = request
        self.body = body
        self.visitor = visitor
        self.settings = settings
        self.turns = turns
        self.calls = calls
        self.relay = relay
        self.once = once
        self.ownership = ownership
        self.cards = cards
        self.new_press = new_press
        # The conversation in which `ownership` looks first for a message or a call. A dialect sets it from its handle.
        self.conversation_hint: str | None = None
        self._starters = starters
        self._on_message = on_message
        self._budgets = budgets
        self._payer = payer
        self._has_accepted = False

    async def allow(self, route: Route, ids: dict[str, str], body: Body, *, with_query: bool = True) -> Allowed:
        """Build the request to AGO, ask `authorize` once for each agent that it names, and verify its ids."""
        query_string = self.request.scope["query_string"] if with_query else b""
        identity, agents = self.visitor.identity, AgentPolicy(self.visitor)
        try:
            fields, query = policy.clean(route.body, body, query_string, identity, agents)
        except AgentNotAllowed as refused:
            if not await self._starters.allow(self.visitor, refused.name):
                raise
            agents = AgentPolicy(self.visitor, starter_agent=refused.name)
            fields, query = policy.clean(route.body, body, query_string, identity, agents)
        key = once.take_key(query) if route.keyed else None
        hint = policy.take_conversation_hint(query) or self.conversation_hint
        conversation_id, message_id, tool_call_id = [policy.one_id(name, ids, fields, query) for name in _ID_NAMES]
        function = await self.calls.function_of(self.visitor, ids.get("tool_call_id", ""))
        used: list[str | None] = list(agents.used) or [None]
        for agent in used:
            await self.authorize(
                Action(route.name, agent, conversation_id, message_id, tool_call_id, self.visitor.tenant, function)
            )
        # A replay never reaches AGO, and a turn is kept under its visitor's key.
        if route.name != "replay":
            await self.ownership.verify(self.visitor, ids, fields, query, hint=conversation_id or hint)
        outgoing = Outgoing(
            route.method,
            route.path(ids),
            fields if fields or body.fields is not None else None,
            body.uploads,
            urlencode(query, doseq=True),
            policy.language_of(self.request),
        )
        return Allowed(route, ids, outgoing, function, key)

    async def authorize(self, action: Action) -> None:
        await guard.authorize(self.request, self.settings, self.visitor, action)

    async def accept_message(self, allowed: Allowed) -> None:
        """Count a message, and put it through the host's hooks.

        `start` calls this. Call it earlier to know that a message is accepted before doing anything else for it.
        """
        if not self._has_accepted:
            await self._budgets.spend(self._payer, "messages")
            await self._on_message.apply(self.visitor, allowed.request)
            self._has_accepted = True

    async def open_stream(self) -> Slot:
        return await self._budgets.open_stream(self._payer)

    async def start(
        self, allowed: Allowed, attempt: Attempt | None = None, **more_options: Any
    ) -> tuple[Run, Slot] | JsonReply:
        """Send a message, or continue a paused turn."""
        message_id = allowed.ids.get("message_id")
        slot = await (self._open_stream_to_send() if message_id is None else self._open_stream_to_continue(message_id))
        try:
            if message_id is None:
                await self.accept_message(allowed)
            options = RunOptions(
                self.visitor, allowed.request, message_id, attempt, scope=self.request.scope, **more_options
            )
            starting = self.turns.start(options, slot)
            run = await (once.send(attempt, starting) if attempt else starting)
            if isinstance(run, JsonReply):
                return run
            slot.hold()
            return run, self.body.account.with_response(slot)
        finally:
            slot.release()

    async def replay(self, message_id: str, last_event_id: str | None = None) -> tuple[Replay, Slot]:
        slot = await self._budgets.open_stream(self._payer, "replays")
        try:
            return await self.turns.replay(self.visitor, message_id, last_event_id), slot
        except BaseException:
            slot.release()
            raise

    async def call(self, allowed: Allowed) -> JsonReply:
        """Run the endpoint of a route that never streams, such as a stop, a submit, a decision or history."""
        reply = await allowed.route.endpoint(self, allowed)
        if not isinstance(reply, JsonReply):
            raise TypeError(f"The endpoint of {allowed.route.name} returned a response, not a JsonReply.")
        return reply

    async def _open_stream_to_send(self) -> Slot:
        """At the cap, first end the answers that the visitor left while AGO hung, and then try again."""
        try:
            return await self.open_stream()
        except Failure:
            # With Redis, the room may have been made on another worker.
            if not (await self.turns.make_room(self.visitor.viewer) or self.settings.redis_url):
                raise
        return await self.open_stream()

    async def _open_stream_to_continue(self, message_id: str) -> Slot:
        """Open a stream for a continue. A paused answer gets one even at the cap, or it could never finish."""
        try:
            return await self.open_stream()
        except Failure:
            turns = await self.turns.open_turns(self.visitor.viewer)
            if not any(turn.message_id == message_id and turn.state != "running" for turn in turns):
                raise
        return await self._budgets.open_stream(self._payer, continues=message_id)
