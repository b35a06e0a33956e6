"""Keep a credential out of an answer that spells it a few characters at a time, so that no one frame holds it."""

from ..protocol.events import AgoEvent, Update
from ..protocol.frames import to_line
from ..protocol.statuses import AT_WORK
from ..upstream.credentials import OPENING_LENGTH, Credentials


class Spelling:
    """Follows the text of one stream. `earlier` is what readers already have of the answer.

    Text passes at once, unless it has just spelled a credential's opening. What follows that waits for as long as it
    goes on matching, and then becomes `[hidden]` or passes after all. So readers get less than the opening.
    """

    __slots__ = ("_credentials", "_held", "_openings", "_passed")

    def __init__(self, credentials: Credentials, earlier: str = "") -> None:
        self._credentials = credentials
        self._openings = credentials.openings()
        # The end of what readers have, as far back as a credential may have begun.
        self._passed = earlier
        self._held = ""

    def lets_through(self, text: str) -> bool:
        """The quick check. If it says yes, the text counts as passed. Otherwise its event must go to `screen`."""
        if self._held:
            return False
        recent = self._passed + text
        for opening in self._openings:
            if opening in recent:
                return False
        self._passed = recent[-OPENING_LENGTH:]
        return True

    def screen(self, event: AgoEvent, line: str) -> tuple[AgoEvent, str]:
        """The event with the text that readers may have now, and its JSON. `line` is that of the event as it came."""
        is_rewrite = event.whole_text is not None
        if is_rewrite:
            self._passed = self._held = ""
        text = (event.whole_text if is_rewrite else event.text) or ""
        if self.lets_through(text):
            return event, line
        shown = self._take(text, is_last=isinstance(event, Update) and event.status not in AT_WORK)
        if shown == text:
            return event, line
        event = event.without_text().with_whole_text(shown) if is_rewrite else event.with_text(shown)
        return event, to_line(event.frame)

    def rest(self) -> Update | None:
        """The text that still waits when the stream has closed."""
        return Update({}).with_text(self._take("", is_last=True)) if self._held else None

    def _take(self, text: str, *, is_last: bool) -> str:
        recent = self._passed + self._held + text
        if is_last:
            recent = self._credentials.hide_in_answer(recent)
        settled, unfinished = self._credentials.split_unfinished(recent)
        recent = settled + unfinished
        # Less than all that has passed, if a credential began in that.
        start = _length_in_common(self._passed, recent)
        end = len(recent) if is_last else max(start, len(settled))
        self._passed, self._held = recent[max(0, len(settled) - OPENING_LENGTH) : end], recent[end:]
        return recent[start:end]


def _length_in_common(one: str, other: str) -> int:
    differences = (place for place, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(one), len(other)))
