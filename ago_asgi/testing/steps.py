"""What a scripted turn is made of. A `str` is a text frame, a `dict` any frame, and `bytes` go out as they are."""

import asyncio
import threading
from collections.abc import AsyncIterable, Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias
from uuid import uuid4

from .records import Prompt


class Tool:
    """A tool call of any type, such as `Tool("status_message", message="Looking")`. Repeat an `id` to update it."""

    def __init__(self, type: str, **keys: Any) -> None:
        status = "waiting_input" if type in ("form", "confirmation_input", "client_function") else "done"
        usual = {"tool_call_data": True, "type": type, "id": str(uuid4()), "status": status, "tool_name": type}
        self.frame: dict[str, Any] = {**usual, **keys}


@dataclass(frozen=True)
class FunctionCall:
    """The agent calls a function. On its own, it is a pause on this one call."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)


class Pause:
    """Call several functions at once. `bare` also announces each without an id, as AGO may."""

    def __init__(self, *calls: FunctionCall, bare: Literal["before", "after"] | None = None) -> None:
        self.calls = calls
        self.bare = bare


class Cut:
    """Break the connection. The rest of the script still reaches the history."""


class End:
    """Close the stream cleanly with no final status. The rest of the script still reaches the history."""


class Gate:
    """Holds every turn that reaches it until `open()`. Safe to use from any thread."""

    def __init__(self) -> None:
        self._opened: Future[None] = Future()
        # A running future cannot be cancelled, so one stopped turn does not release the others.
        self._opened.set_running_or_notify_cancel()
        self._arrivals = 0
        self._arrived = threading.Condition()

    def open(self) -> None:
        if not self._opened.done():
            self._opened.set_result(None)

    def wait_until_reached(self, times: int = 1, timeout: float = 30) -> None:
        with self._arrived:
            if not self._arrived.wait_for(lambda: self._arrivals >= times, timeout):
                raise TimeoutError(f"The gate was reached {self._arrivals} times, not {times}.")

    async def reached(self, times: int = 1, timeout: float = 30) -> None:
        await asyncio.to_thread(self.wait_until_reached, times, timeout)

    async def _hold(self) -> None:
        with self._arrived:
            self._arrivals += 1
            self._arrived.notify_all()
        await asyncio.wrap_future(self._opened)


Responder: TypeAlias = Callable[[Prompt], "Step"]
Step: TypeAlias = (
    "str | bytes | dict[str, Any] | Tool | FunctionCall | Pause | Cut | End | Gate | Responder"
    " | Iterable[Step] | AsyncIterable[Step]"
)
