"""Wire the parts that run turns. One `Engine` serves all the tenants of an `Ago`, and every kind of client."""

from ..config.settings import Settings
from ..functions.hooks import Hooks
from ..runtime.telemetry import Telemetry
from ..screening.call_display import CallDisplay
from ..screening.screen import Screen
from ..state import Backends
from ..upstream.client import Upstream
from .calls import Calls
from .relay import Relay
from .shared import Observer, Shared
from .supervisor import Supervisor
from .turns import Turns


class Engine:
    """`turns` starts and finds answers, `calls` takes answers to calls, and `relay` passes on all else."""

    def __init__(self, settings: Settings, hooks: Hooks) -> None:
        settings.require_complete()
        self.settings = settings
        # From the secret as well as the address, so that two sites on one Redis stay apart too.
        site = settings.key_for(f"redis:{settings.base_url}")[:8].hex()
        self.backends = Backends(settings.limits, settings.timeouts, settings.redis_url, site)
        self.telemetry = Telemetry()
        screen = Screen(CallDisplay(settings.display, hooks.functions, settings.key_for("call ids")), hooks)
        self._shared = shared = Shared(settings, hooks, Upstream(settings), self.backends, screen, self.telemetry)
        self._supervisor = supervisor = Supervisor(self.backends, settings.timeouts)
        self.relay = Relay(shared, supervisor)
        self.turns = Turns(shared, supervisor, self.relay)
        self.calls = Calls(shared, supervisor, self.relay)

    def observe(self, observer: Observer) -> None:
        """Show `observer` each screened event of every stream, just before its visitor gets it. It must not block."""
        self._shared.observers.append(observer)

    async def aclose(self) -> None:
        """End the runs of this event loop, and close its connections."""
        await self._supervisor.aclose()
        await self.backends.aclose()
        await self._shared.upstream.aclose()
