"""What the rest of the package asks of a backend: one small interface for each job.

While the other workers cannot be reached, a method answers from this process alone, unless it says otherwise.
An `owner` is a visitor's viewer key, which already differs between tenants.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from ..config.limits import Window
from .log import OpenTurn, Segment, Turn
from .once import Once
from .store import TurnStore


class Unreachable(Exception):
    """The answer depends on what other workers have shared, and that cannot be reached now."""


class NotListening(Unreachable):
    """The worker that was asked has no subscription. It has died, or is reconnecting."""


class Signal(NamedTuple):
    """Something that a visitor did. `subject` is the id of what it concerns. `details` must be JSON."""

    kind: Literal[
        "stop",
        "superseded",
        "continued",
        "end_pause",
        "newer_message",
        "followed",
        "result",
        "question",
        "answer",
        "make_room",
        "forget",
    ]
    owner: str
    subject: str
    details: Mapping[str, Any] = MappingProxyType({})


# Returns the answer for a worker that asked, which must be JSON.
Listener: TypeAlias = Callable[[Signal], Any]
Release: TypeAlias = Callable[[], None]


class RateLimits(Protocol):
    """Counts how often something is done."""

    async def spend(self, key: str, window: Window) -> float:
        """Count one use under `key`. Return 0 if the window allows it, or else the seconds to wait."""


class Leases(Protocol):
    """Counts the streams that a visitor has open on other workers."""

    async def take(self, room: Sequence[tuple[str, float]]) -> Release | None:
        """Count one stream under each key. Return None if other workers already fill the room left under one."""


class TurnLog(Protocol):
    """The frames of every worker's turns. This worker's own are in its `TurnStore`."""

    def publish(self, turn: Turn, segment: Segment) -> None:
        """Share a segment as it grows. Call again when its state changes, which is then shared at once."""

    def share_before_showing(self, turn: Turn, segment: Segment) -> None:
        """Like `publish`, and keep the frames that come next from readers until other workers have them."""

    async def published(self) -> None:
        """Wait until the changes of state so far are shared."""

    async def open_turns(self, owner: str, *, strict: bool = False) -> list[OpenTurn]:
        """The owner's running and paused turns, oldest first. `strict` raises `Unreachable` rather than miss one."""

    async def read(self, owner: str, message_id: str) -> Turn | None:
        """A turn with its segments from every worker."""

    async def find(self, owner: str, message_id: str, segment: str | None) -> Turn | None:
        """Like `read`, for a reader who may be ahead of the log: it briefly waits for that segment, or the first."""

    async def complete(self, turn: Turn) -> Turn:
        """Like `read`, for a turn of this worker that may have left its store."""

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        """Keep a turn from `read` up to date."""


class Flags(Protocol):
    """Facts that expire. A name is `<kind>:<owner>:<subject>`, and a lifetime is in seconds."""

    async def add(self, names: Collection[str], lifetime: float) -> None:
        """Set flags, and wait until other workers can see them."""

    def renew(self, names: Collection[str], lifetime: float) -> None:
        """Keep flags set for at least half of `lifetime` from now. Other workers see them a moment later."""

    async def among(self, names: Collection[str]) -> set[str]:
        """Those of `names` that are set."""


class Bus(Protocol):
    """Carries signals between workers."""

    @property
    def worker(self) -> str:
        """The name by which others can `ask` this worker."""

    async def tell(self, signal: Signal) -> None:
        """Pass a signal to every other worker."""

    async def announce(self, signal: Signal) -> None:
        """Like `tell`, but a worker that is away gets it on its return. Raises `Unreachable`."""

    async def ask(self, worker: str, signal: Signal) -> Any:
        """Pass a signal to one worker, and return what its listener returns. Raises `Unreachable`."""


class Backend(Protocol):
    """Makes the parts, for the wiring to hand out. Each works on whichever event loop is running."""

    @property
    def store(self) -> TurnStore: ...
    @property
    def rates(self) -> RateLimits: ...
    @property
    def leases(self) -> Leases: ...
    @property
    def log(self) -> TurnLog: ...
    @property
    def flags(self) -> Flags: ...
    @property
    def once(self) -> Once: ...
    @property
    def bus(self) -> Bus: ...

    def listen(self, listener: Listener) -> None:
        """Have `listener` called with each signal from another worker. The first answer that is not None counts."""

    async def erase(self, owner: str) -> None:
        """Drop a visitor's turns, records and flags, here and wherever they are shared, or raise `Unreachable`."""

    def erase_here(self, owner: str) -> None:
        """Drop what this process holds of a visitor."""

    async def aclose(self) -> None:
        """Close the connections, and end the tasks, of the running event loop."""
