"""AGO chat on a Python site's own origin, with identity from the site's session."""

from .app import Ago
from .cards import Button, Card, Link
from .client import Client
from .config.display import Display
from .config.limits import Limits, Timeouts
from .config.settings import Action
from .config.tenant import Tenant
from .errors import (
    AgoError,
    ConfigurationError,
    CutReply,
    EmptyReply,
    FailedReply,
    Failure,
    InvalidOutput,
    Refusal,
    Refused,
    ReplyError,
)
from .functions.ask import Ask, Question
from .functions.call import Approval, Call, CallRecord, FunctionError
from .identity import Identity, from_session
from .messages import Reply

__all__ = [
    "Action",
    "Ago",
    "AgoError",
    "Approval",
    "Ask",
    "Button",
    "Call",
    "CallRecord",
    "Card",
    "Client",
    "ConfigurationError",
    "CutReply",
    "Display",
    "EmptyReply",
    "FailedReply",
    "Failure",
    "FunctionError",
    "Identity",
    "InvalidOutput",
    "Limits",
    "Link",
    "Question",
    "Refusal",
    "Refused",
    "Reply",
    "ReplyError",
    "Tenant",
    "Timeouts",
    "from_session",
]
