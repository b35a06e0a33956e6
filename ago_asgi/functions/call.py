"""What a server function is given, and what it may raise."""

from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass, field
from typing import Any

from ..errors import AgoError
from ..identity import Identity


class FunctionError(AgoError):
    """Raise it in a server function to tell the agent why the call failed. The agent may repeat the text."""

    code = "function_error"


class _Shown:
    def __await__(self) -> Generator[Any, None, None]:
        yield from ()


@dataclass(frozen=True)
class Call:
    """The circumstances of one call. Unlike the arguments, the model chooses none of them."""

    identity: Identity
    conversation_id: str | None = None
    message_id: str | None = None
    _on_progress: Callable[[str], object] | None = field(default=None, repr=False, compare=False)

    def progress(self, text: str) -> Awaitable[None]:
        """Show the visitor that a step has begun, which completes the one before. A sync function omits `await`."""
        if self._on_progress:
            self._on_progress(str(text))
        return _Shown()


@dataclass(frozen=True)
class Approval:
    """A call that waits for a decision: the function's name, its checked arguments, and the question to ask."""

    name: str
    arguments: dict[str, Any]
    text: str
