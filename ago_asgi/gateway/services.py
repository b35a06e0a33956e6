"""The parts that serve every request, whatever its tenant. They are built once for each `Ago`."""

from ..config.settings import Settings
from ..turns.engine import Engine
from .access.budgets import Budgets
from .access.ownership import Ownership
from .access.starters import StarterAgents


class Services:
    """The engine that runs turns, and what the gateway adds to it."""

    def __init__(self, engine: Engine) -> None:
        settings = engine.settings
        self.engine = engine
        self.settings: Settings = settings
        self.backends = engine.backends
        self.budgets = Budgets(
            settings.limits, self.backends, engine.telemetry, settings.key_for("addresses"), settings.timeouts.function
        )
        self.ownership = Ownership(engine)
        self.starters = StarterAgents(settings, engine.relay, self.backends)
