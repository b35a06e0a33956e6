"""Keep a turn's log from growing with the square of its length.

AGO may send the whole answer so far in every frame, and does send the whole of its reasoning so far.
"""

from collections.abc import Iterator
from typing import TypeAlias, TypeVar

from ..protocol.assembly import with_earlier_text
from ..protocol.events import AgoEvent, Thought

# An event, and its JSON as AGO wrote it.
Arrival: TypeAlias = tuple[AgoEvent, str]
E = TypeVar("E", bound=AgoEvent)
# A frame that repeats less text than this is stored unchanged, since such frames add up to little.
_LONG_TEXT = 500
# A thought is passed on again once it has grown by this share, so a short one loses no frame.
_GROWTH = 0.02


class RewriteCompactor:
    """Turns a long rewrite of the whole text into what it adds, and puts back the text from before a pause.

    `before_pause` is the segment's text from earlier streams, and `opens_the_answer` says that nothing came before it.
    """

    __slots__ = ("_before_pause", "_opens_the_answer", "_pieces")

    def __init__(self, before_pause: str, *, opens_the_answer: bool) -> None:
        self._before_pause = before_pause
        self._opens_the_answer = opens_the_answer
        # The text as readers have it, from the first rewrite on.
        self._pieces: list[str] = []

    @property
    def follows_text(self) -> bool:
        """Whether every frame with text must pass through `prepare`."""
        return bool(self._pieces)

    def prepare(self, event: E) -> E:
        if event.whole_text is None:
            if self._pieces and event.text:
                self._pieces.append(event.text)
            return event
        whole = with_earlier_text(event.whole_text, self._before_pause, opens_the_answer=self._opens_the_answer)
        so_far, self._pieces = "".join(self._pieces), [whole]
        if len(so_far) > _LONG_TEXT and whole.startswith(so_far):
            return event.with_text(whole[len(so_far) :])
        return event if whole == event.whole_text else event.with_whole_text(whole)


class ReasoningThrottle:
    """Delays a frame that adds little to the reasoning, until a newer one replaces it or another event comes."""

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
