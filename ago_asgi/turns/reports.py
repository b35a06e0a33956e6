"""Say how a turn went: a log line, a span and metrics. They hold no text, token or email."""

import time
from typing import TYPE_CHECKING

from ..errors import logger, quoted
from ..functions.additions import Additions
from ..runtime.telemetry import Telemetry
from ..state.log import Turn

if TYPE_CHECKING:
    from opentelemetry.trace import Span


class TurnReport:
    """Reports one run. `additions` are those of its latest request to AGO, which only a run knows."""

    __slots__ = ("_agent", "_has_ended", "_instruments", "_span", "_turn", "additions")

    def __init__(
        self, telemetry: Telemetry, turn: Turn, additions: Additions | None = None, agent: str | None = None
    ) -> None:
        self.additions = additions
        self._instruments = telemetry.instruments
        self._turn = turn
        self._agent = agent
        self._span: Span | None = None
        self._has_ended = False

    def span(self) -> "Span | None":
        """The parent of the turn's calls. It is made when first needed, so that most open streams hold no span."""
        if self._instruments and not (self._span or self._has_ended):
            turn = self._turn
            self._span = self._instruments.start_turn(turn.started, self._agent, turn.conversation_id, turn.message_id)
        return self._span

    def pause(self) -> None:
        """The browser may continue on another worker, or never, and the spans of the calls so far need their parent."""
        self._has_ended = True
        if self._instruments and self._span:
            self._instruments.pause_turn(self._span)

    def end(self, outcome: str) -> None:
        turn = self._turn
        duration, size = time.time() - turn.started, sum(segment.size for segment in turn.segments)
        first_token = None if turn.first_token is None else turn.first_token - turn.started
        logger.info(
            "turn outcome=%s first_token=%s duration=%.3fs bytes=%d message_id=%s conversation_id=%s%s",
            outcome,
            "none" if first_token is None else f"{first_token:.3f}s",
            duration,
            size,
            quoted(turn.message_id),
            quoted(turn.conversation_id or ""),
            _functions_in(self.additions) if self.additions else "",
        )
        if self._instruments and (span := self.span()):
            self._instruments.end_turn(span, outcome, first_token, duration, size)


def _functions_in(additions: Additions) -> str:
    withheld = ",".join(f"{name}:{why}" for name, why in additions.withheld.items())
    return f" offered={','.join(additions.functions) or 'none'} withheld={withheld or 'none'}"
