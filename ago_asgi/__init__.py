"""AGO chat on a Python site's own origin, with identity from the site's session."""

from .app import Ago
from .errors import AgoError, ConfigurationError
from .identity import Identity, from_session
from .limits import Limits, Timeouts
from .settings import Action

__all__ = ["Action", "Ago", "AgoError", "ConfigurationError", "Identity", "Limits", "Timeouts", "from_session"]
