"""What a server function is given, what it may raise, and what is recorded of its call."""

from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass, field
from typing import Any, Literal

from starlette.types import Scope

from ..config.tenant import Tenant
from ..errors import AgoError
from ..identity import Identity
from ..texts import Text

CallOutcome = Literal["done", "failed", "invalid", "not_offered", "rejected", "expired", "canceled"]


class FunctionError(AgoError):
    """Raise it in a server function to tell the agent why the call failed. The agent may repeat the text."""

    code = "function_error"


class InDoubt(FunctionError):
    """The call failed in a way that leaves open whether it took effect."""


class _Shown:
    def __await__(self) -> Generator[Any, None, None]:
        yield from ()


@dataclass(frozen=True)
class Call:
    """The circumstances of one call. Unlike the arguments, the model chooses none of them.

    A server function gets one by declaring a parameter of this type.

    Attributes:
        identity: The visitor for whom the agent calls, as the host identified them.
        conversation_id: The conversation, at AGO.
        message_id: The answer that is being written.
        tenant: The account at AGO that serves the visitor.
    """

    identity: Identity
    conversation_id: str | None = None
    message_id: str | None = None
    _on_progress: Callable[[str, float | None], object] | None = field(default=None, repr=False, compare=False)
    tenant: Tenant | None = field(default=None, kw_only=True)
    # The latest send or continue, for dependencies. The Python client has none, and gives only the `app`.
    _scope: Scope | None = field(default=None, kw_only=True, repr=False, compare=False)

    def progress(self, text: Text, fraction: float | None = None) -> Awaitable[None]:
        """Show the visitor a new step, which ends the one before. A sync function omits `await`.

        Args:
            text: What is being done.
            fraction: How much of it is done, from 0 to 1. This updates the current step, with a bar, and adds none.
        """
        if fraction is not None:
            # An estimate that overshoots must not fail the work that it reports on.
            fraction = round(min(float(fraction), 1.0), 4) if float(fraction) > 0 else 0.0
        if self._on_progress:
            self._on_progress(str(text), fraction)
        return _Shown()


@dataclass(frozen=True)
class Approval:
    """A call that waits for a decision. The Python client passes it to your `approve` function.

    Attributes:
        name: The server function's name.
        arguments: The checked arguments that the function would get.
        text: The question to ask.
    """

    name: str
    arguments: dict[str, Any] = field(repr=False)
    text: str


@dataclass(frozen=True, kw_only=True)
class CallRecord:
    """What came of one call of a server function. Each `on_call` hook gets it.

    Attributes:
        name: The function's name, as the agent gave it.
        arguments: The checked arguments, with the visitor's answers. If they were invalid or never checked, what the
            model sent.
        outcome: `done`, `failed`, `invalid`, `not_offered`, `rejected`, `expired` or `canceled`.
        result: For `done`, the result as the agent got it.
        error: For `failed` and `invalid`, the exception.
        seconds: How long the function ran, not counting the wait for the visitor.
        conversation_id: The conversation, at AGO.
        message_id: The answer that made the call.
        tenant: The account at AGO that served the visitor.
    """

    name: str
    arguments: dict[str, Any] = field(repr=False)
    outcome: CallOutcome
    result: Any = field(default=None, repr=False)
    error: BaseException | None = field(default=None, repr=False)
    seconds: float = 0.0
    conversation_id: str | None = None
    message_id: str | None = None
    tenant: Tenant | None = None
