"""The parts that all turns share. They are built once for an `Ago`, and hold nothing of any one tenant."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..functions.hooks import Hooks, Offer
from ..protocol.events import AgoEvent
from ..runtime.telemetry import Telemetry
from ..screening.screen import Screen
from ..state import Backends
from ..upstream.client import Upstream
from .plan import Plan

Observer: TypeAlias = Callable[[Visitor, AgoEvent], None]


@dataclass(frozen=True, slots=True)
class Shared:
    settings: Settings
    hooks: Hooks
    upstream: Upstream
    backends: Backends
    screen: Screen
    telemetry: Telemetry
    # Each sees a screened event just before its visitor does, but for text that repeats the last frame's ids.
    observers: list[Observer] = field(default_factory=list)

    async def offer_for(self, plan: Plan) -> Offer:
        """The server functions and context for the plan's next request to AGO."""
        offer = await self.hooks.offer(plan.visitor.identity, plan.extra_functions)
        offer.context.update(plan.context)
        return offer

    def server_call_flag(self, visitor: Visitor, call_id: str) -> str:
        """The flag that says a server call has been taken up. Call ids are unique only within a tenant."""
        if visitor.tenant.base_url == self.settings.base_url:
            return f"server-call:{call_id}"
        return f"server-call:{visitor.key_for(f'calls:{visitor.tenant.base_url}')[:8].hex()}:{call_id}"
