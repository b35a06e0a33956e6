"""What a worker shares with the site's other workers. This base class is a worker that has none.

No method raises when the others cannot be reached: it answers as if there were none.
"""

import secrets
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Literal, NamedTuple, TypeAlias

from throttled import Quota

from .log import OpenTurn, Segment, Turn


class Signal(NamedTuple):
    """Something that a visitor did. `subject` is a message's id, or a call's."""

    kind: Literal["stop", "superseded", "continued", "followed", "result", "confirm", "reject"]
    owner: str
    subject: str


# Returns whether this worker was waiting for the signal.
Listener: TypeAlias = Callable[[Signal], bool]


class Peers:
    def __init__(self) -> None:
        self.worker = secrets.token_hex(6)

    async def spend(self, key: str, quota: Quota) -> float | None:
        """Count one use. Returns the seconds to wait, 0 if it is allowed, or None if nobody could count."""
        return None

    async def lease(self, name: str, room: Sequence[tuple[str, float]]) -> bool:
        """Count a stream under each key, unless the other workers already fill the room that is left there."""
        return True

    def release(self, name: str) -> None:
        """End a lease."""

    def publish(self, turn: Turn, segment: Segment) -> None:
        """Share a segment as it grows. Call again when its state changes, which is then shared at once."""

    async def published(self) -> None:
        """Wait until the changes of state so far are shared."""

    async def open_turns(self, owner: str) -> list[OpenTurn] | None:
        return None

    async def complete(self, owner: str, message_id: str, local: Turn | None) -> Turn | None:
        """The turn with its segments from every worker."""
        return local

    def following(self, turn: Turn) -> AbstractContextManager[None]:
        """Keep a turn from `complete` up to date."""
        return nullcontext()

    async def mark(self, names: Collection[str], lifetime: float) -> bool:
        """Set flags, and return whether all of them are new."""
        return True

    async def marked(self, names: Collection[str]) -> set[str]:
        return set()

    async def tell(self, signal: Signal) -> None:
        """Pass a signal to every other worker."""

    async def ask(self, worker: str, signal: Signal) -> Literal["accepted", "refused", "absent", "unreachable"]:
        """Pass a signal to one worker, and wait for its listener's answer."""
        return "absent"

    async def aclose(self) -> None:
        """Close what belongs to this event loop."""
