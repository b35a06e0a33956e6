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
        """Count one stream under each key. Return None if other workers' streams leave no room under one.

        `room` pairs each key with how many more streams this worker alone could open under it.
        """


class TurnLog(Protocol):
    """The frames of every worker's turns. This worker's own are in its `TurnStore`."""

    def publish(self, turn: Turn, segment: Segment) -> None:
        """Share a segment as it grows. Call again when its state changes, which is then shared at once."""

    def share_before_showing(self, turn: Turn, segment: Segment) -> None:
        """Like `publish`, and readers get no further frame until other workers have it."""

    async def published(self) -> None:
        """Wait until the changes of state so far are shared."""

    async def open_turns(self, owner: str, *, strict: bool = False) -> list[OpenTurn]:
        """The owner's running and paused turns, oldest first. `strict` raises `Unreachable` rather than miss one."""

    async def find(self, owner: str, message_id: str, segment: str | None) -> Turn | None:
        """A turn with its segments from every worker. Waits briefly for `segment`, or the first, to be shared."""

    async def complete(self, turn: Turn) -> Turn:
        """One of this worker's turns, with the segments that other workers ran. It may have left the store."""

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        """Keep a turn from `find` up to date while the block lasts."""


class Flags(Protocol):
    """A cache of facts that can be looked up again. A name is `<kind>:<owner>:<subject>`."""

    def add(self, names: Collection[str], lifetime: float) -> object:
        """Keep flags set for at least half of `lifetime` seconds from now. Other workers see them a moment later."""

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
    """Holds one of each of the interfaces above. Each works on whichever event loop is running."""

    store: TurnStore
    rates: RateLimits
    leases: Leases
    log: TurnLog
    flags: Flags
    once: Once
    bus: Bus

    def listen(self, listener: Listener) -> None:
        """Have `listener` called with each signal from another worker. The first answer that is not None counts."""

    async def erase(self, owner: str) -> None:
        """Drop a visitor's turns, records and flags, here and wherever they are shared, or raise `Unreachable`."""

    def erase_here(self, owner: str) -> None:
        """Drop what this process holds of a visitor."""

    async def aclose(self) -> None:
        """Close the connections, and end the tasks, of the running event loop."""
