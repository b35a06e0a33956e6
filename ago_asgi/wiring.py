"""Build the parts of one `Ago`, and give each the others that it uses. They serve all its tenants."""

from collections.abc import Sequence
from functools import partial

from .config.limits import ceiling
from .config.settings import Settings
from .functions.cards.drawing import Cards
from .functions.registry import Registry
from .functions.uploads import Uploads
from .gateway.access import guard
from .gateway.access.budgets import Budgets
from .gateway.access.ownership import Ownership
from .gateway.access.starters import StarterAgents
from .gateway.caller import Caller, DialectRoute, Route
from .gateway.handler import Gateway
from .gateway.press import Press
from .runtime.telemetry import Telemetry
from .screening.call_display import CallDisplay
from .screening.screen import Screen
from .state import open_backend
from .turns.background import Background
from .turns.calls import Calls
from .turns.ending import Endings
from .turns.erasure import Erasure
from .turns.outcomes import Outcomes
from .turns.pauses import Pauses
from .turns.relay import Relay
from .turns.responder import Responder
from .turns.run import Run
from .turns.supervisor import Supervisor
from .turns.turns import Turns
from .turns.writer import Writer
from .upstream.client import Upstream
from .upstream.downloads import download


class Wiring:
    """Only `Ago` holds this. `gateway` serves browsers, and the Python client uses `turns` and `relay`."""

    def __init__(self, settings: Settings, registry: Registry, routes: Sequence[Route | DialectRoute]) -> None:
        settings.require_complete()
        limits, timeouts = settings.limits, settings.timeouts
        # From the secret as well as the address, so that two sites on one Redis stay apart too.
        site = settings.key_for(f"redis:{settings.base_url}")[:8].hex()
        backend = open_backend(limits, timeouts, settings.redis_url, site)
        store, log, flags, once, bus = backend.store, backend.log, backend.flags, backend.once, backend.bus
        upstream = Upstream(settings)
        telemetry = Telemetry()
        display = CallDisplay(settings.display, registry.functions, settings.key_for("call ids"))
        screen = Screen(display, has_context=lambda: registry.has_context)

        supervisor = Supervisor(store, bus, timeouts)
        outcomes = Outcomes(upstream, once, log, timeouts)
        relay = Relay(settings, upstream, screen, supervisor, outcomes, registry.functions)
        ownership = Ownership(settings, relay, flags, backend.rates, log)
        background = Background(settings, upstream, screen)
        endings = Endings(upstream, log, registry, telemetry, background)
        cards = Cards(settings, registry, guard.authorize)
        new_uploads = partial(
            Uploads,
            read_history=outcomes.history,
            download=partial(download, upstream=upstream, settings=settings),
            max_bytes=ceiling(limits.upload_bytes),
        )
        new_writer = partial(Writer, store=store, log=log, limits=limits, observe=ownership.observe)
        new_responder = partial(
            Responder,
            upstream=upstream,
            registry=registry,
            display=screen.calls,
            cards=cards,
            new_uploads=new_uploads,
            outcomes=outcomes,
            once=once,
            bus=bus,
            telemetry=telemetry,
            timeouts=timeouts,
        )
        new_run = partial(
            Run,
            settings=settings,
            upstream=upstream,
            registry=registry,
            screen=screen,
            endings=endings,
            background=background,
            telemetry=telemetry,
            new_responder=new_responder,
        )
        pauses = Pauses(store, log, once, bus, supervisor, endings, outcomes, new_writer)
        erasure = Erasure(store, log, bus, supervisor, endings, erase=backend.erase, erase_here=backend.erase_here)
        for listener in (erasure.hear, pauses.hear, supervisor.hear):
            backend.listen(listener)
        turns = Turns(
            upstream=upstream,
            registry=registry,
            screen=screen,
            log=log,
            once=once,
            supervisor=supervisor,
            relay=relay,
            pauses=pauses,
            outcomes=outcomes,
            new_writer=new_writer,
            new_run=new_run,
        )
        calls = Calls(settings, registry, store, once, bus, supervisor, relay)

        budgets = Budgets(
            limits, backend.rates, backend.leases, telemetry, settings.key_for("addresses"), timeouts.function
        )
        new_caller = partial(
            Caller,
            settings=settings,
            turns=turns,
            calls=calls,
            relay=relay,
            once=once,
            budgets=budgets,
            ownership=ownership,
            on_message=registry.on_message,
            cards=cards,
            new_press=partial(
                Press, registry=registry, supervisor=supervisor, telemetry=telemetry, new_uploads=new_uploads
            ),
            starters=StarterAgents(settings, relay, flags),
        )

        self.settings = settings
        self.gateway = Gateway(settings, routes, budgets, new_caller)
        self.erasure = erasure
        self.turns = turns
        self.relay = relay
        self._closers = (supervisor.aclose, backend.aclose, upstream.aclose)

    async def aclose(self) -> None:
        """End the runs of this event loop, and close its connections."""
        for close in self._closers:
            await close()
