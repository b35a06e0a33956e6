"""Prepare the frames of one stream that replace the whole text, before they go into the log."""

from typing import TypeVar

from ..protocol.assembly import with_earlier_text
from ..protocol.events import AgoEvent

E = TypeVar("E", bound=AgoEvent)
# A shorter rewrite passes as it is. All of those together cost little.
_LONG_TEXT = 500


class Rewrites:
    """Puts the text from before a pause back, and turns a long rewrite that only adds text into that addition.

    AGO may send an answer as its whole text again and again, which in the log would grow with the square of its length.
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
