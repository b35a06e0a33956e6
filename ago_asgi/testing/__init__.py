"""A stand-in for AGO, for a host's tests and demos. It follows what AGO's SDK expects, and is not AGO."""

from .cards import ShownCard, apress, press
from .fake import FakeAgo
from .records import Prompt, Received
from .steps import Cut, End, FunctionCall, Gate, Pause, Tool
from .visitor import ChatResult, achat, chat

__all__ = [
    "ChatResult",
    "Cut",
    "End",
    "FakeAgo",
    "FunctionCall",
    "Gate",
    "Pause",
    "Prompt",
    "Received",
    "ShownCard",
    "Tool",
    "achat",
    "apress",
    "chat",
    "press",
]
