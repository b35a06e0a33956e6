"""The parts that serve every request, whatever its tenant. They are built once for each `Ago`."""

from ..budgets import Budgets
from ..settings import Settings
from ..turns.engine import Engine
from .ownership import Ownership
from .starters import StarterAgents


class Services:
    """The engine that runs turns, and what the gateway adds to it."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.settings: Settings = engine.settings
        self.backends = engine.backends
        self.budgets = Budgets(
            self.settings.limits, self.backends, engine.telemetry, self.settings.key_for("addresses")
        )
        self.ownership = Ownership(engine)
        self.starters = StarterAgents(self.settings, engine.relay, self.backends)
