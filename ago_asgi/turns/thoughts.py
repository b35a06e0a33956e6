"""Thin out the frames of a long thought. Each repeats all of it, so the log would grow with its length squared."""

from collections.abc import Iterator
from typing import TypeAlias

from ..protocol.events import AgoEvent, Thought

# An event, and its JSON as AGO wrote it.
Arrival: TypeAlias = tuple[AgoEvent, str]
# A thought is passed on again once it has grown by this share, so a short one loses no frame.
_GROWTH = 0.02


class Thoughts:
    """Keeps back a frame that adds little to a thought, until another takes its place or something else comes."""

    __slots__ = ("_kept", "_passed")

    def __init__(self) -> None:
        self._kept: Arrival | None = None
        self._passed: Thought | None = None

    def thin(self, event: AgoEvent, line: str) -> Iterator[Arrival]:
        """What to pass on, now that this event has come."""
        if self._adds_little(event):
            self._kept = event, line
            return
        if not (self._passed and self._passed.is_continued_by(event)):
            yield from self.rest()
        self._kept, self._passed = None, event if isinstance(event, Thought) else None
        yield event, line

    def rest(self) -> list[Arrival]:
        """Take what is still kept back."""
        kept, self._kept = self._kept, None
        return [kept] if kept else []

    def _adds_little(self, event: AgoEvent) -> bool:
        passed = self._passed
        if not (passed and isinstance(event, Thought) and passed.is_continued_by(event)):
            return False
        return len(event.message or "") < len(passed.message or "") * (1 + _GROWTH)
