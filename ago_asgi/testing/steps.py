"""What a scripted turn is made of. A `str` is a text frame, a `dict` any frame, and `bytes` go out as they are."""

import asyncio
import threading
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias
from uuid import uuid4

from .records import Prompt

TICKET_TOOL = "ago_ticketing"


class Tool:
    """A step that sends a tool call, such as `Tool("status_message", message="Looking")`.

    Args:
        type: AGO's type of the call, such as `form`, `confirmation_input` or `reasoning`.
        **keys: Further keys of the frame. Repeat an `id` to update an earlier call.
    """

    def __init__(self, type: str, **keys: Any) -> None:
        status = "waiting_input" if type in ("form", "confirmation_input", "client_function") else "done"
        usual = {"tool_call_data": True, "type": type, "id": str(uuid4()), "status": status, "tool_name": type}
        self.frame: dict[str, Any] = {**usual, **keys}

    @classmethod
    def ticket(cls, prefill: Mapping[str, Any] | None = None, **keys: Any) -> Self:
        """The agent offers to open a support ticket.

        Args:
            prefill: What the agent has filled in: `subject`, `body`, `typology`, `priority`, `tag`, `custom_fields`.
            **keys: Further keys of the frame, such as `message`, `mode` or `allowed_to_create_ticket`.
        """
        usual = {"tool_name": TICKET_TOOL, "ticket": dict(prefill or {}), "allowed_to_create_ticket": True}
        return cls("form", **{**usual, **keys})


@dataclass(frozen=True)
class FunctionCall:
    """A step in which the agent calls a function, and waits for its result.

    Args:
        name: The function's name at AGO. A server function's is `host__<name>`.
        arguments: The arguments that the model chose.
    """

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)


class Pause:
    """A step in which the agent calls several functions at once, and waits for all of their results.

    Args:
        *calls: The calls.
        bare: Also announce each call without an id, `"before"` or `"after"` its full frame, as AGO may.
    """

    def __init__(self, *calls: FunctionCall, bare: Literal["before", "after"] | None = None) -> None:
        self.calls = calls
        self.bare = bare


class Cut:
    """A step that breaks the connection. The rest of the script still reaches the history."""


class End:
    """A step that closes the stream cleanly with no final status. The rest of the script still reaches the history.

    Args:
        background: Make the rest a background run. Until it ends, the history names it as blocking, a new message
            gets 409, a stop is not supported, and the message's `/events` stream sends a snapshot at each change.
    """

    def __init__(self, *, background: bool = False) -> None:
        self.background = background


class Gate:
    """A step that holds every turn that reaches it until `open()`. Safe to use from any thread."""

    def __init__(self) -> None:
        self._opened: Future[None] = Future()
        # A running future cannot be cancelled, so one stopped turn does not release the others.
        self._opened.set_running_or_notify_cancel()
        self._arrivals = 0
        self._arrived = threading.Condition()

    def open(self) -> None:
        """Let the turns that wait here go on, and all later ones pass."""
        if not self._opened.done():
            self._opened.set_result(None)

    def wait_until_reached(self, times: int = 1, timeout: float = 30) -> None:
        """Block until `times` turns have arrived, or raise `TimeoutError` after `timeout` seconds."""
        with self._arrived:
            if not self._arrived.wait_for(lambda: self._arrivals >= times, timeout):
                raise TimeoutError(f"The gate was reached {self._arrivals} times, not {times}.")

    async def reached(self, times: int = 1, timeout: float = 30) -> None:
        """Wait, in an async test, until turns have reached the gate `times` times, or `timeout` seconds have passed."""
        await asyncio.to_thread(self.wait_until_reached, times, timeout)

    async def _hold(self) -> None:
        with self._arrived:
            self._arrivals += 1
            self._arrived.notify_all()
        await asyncio.wrap_future(self._opened)


Responder: TypeAlias = Callable[[Prompt], "Step"]
Step: TypeAlias = (
    "str | bytes | dict[str, Any] | Tool | FunctionCall | Pause | Cut | End | Gate | Responder"
    " | Iterable[Step] | AsyncIterable[Step] | Awaitable[Step] | None"
)
