"""The parts that serve every request, whatever its tenant. They are built once for each `Ago`."""

from ..budgets import Budgets
from ..settings import Settings
from ..turns.service import Turns
from .starters import StarterAgents


class Services:
    def __init__(self, turns: Turns) -> None:
        self.turns = turns
        self.settings: Settings = turns.settings
        self.backends = turns.backends
        self.budgets = Budgets(
            turns.settings.limits, self.backends, turns.shared.telemetry, turns.settings.key_for("addresses")
        )
        self.starters = StarterAgents(turns.settings, turns, self.backends)
