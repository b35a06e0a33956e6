"""Write one segment of a turn to its log, and keep track of what its readers have been told."""

import time
from collections.abc import Callable
from typing import TypeAlias

from ..config.limits import Limits, ceiling
from ..config.visitors import Visitor
from ..errors import Failure
from ..protocol.events import AgoEvent, BrowserCall, Failed, Paused, Update
from ..protocol.frames import to_line
from ..protocol.statuses import AT_WORK
from ..state import TurnLog, TurnStore
from ..state.log import Segment, State, Turn
from ..state.once import Attempt

# Sees each screened event just before its visitor does, except frames that only add text. It must not block.
Observer: TypeAlias = Callable[[Visitor, AgoEvent], None]


class Writer:
    """Adds a segment to the visitor's turn `message_id`, or begins a turn whose id is still to come.

    A `private` turn is neither stored nor shared: only whoever holds its segment can read it.
    `attempt` is that of the visitor's message, which is done as soon as AGO gives an id.
    """

    __slots__ = (
        "_attempt",
        "_log",
        "_observe",
        "_private",
        "_room",
        "_store",
        "_visitor",
        "handed_over",
        "segment",
        "status",
        "turn",
    )

    def __init__(
        self,
        visitor: Visitor,
        message_id: str | None,
        private: bool,
        attempt: Attempt | None,
        *,
        store: TurnStore,
        log: TurnLog,
        limits: Limits,
        observe: Observer,
    ) -> None:
        self._store = store
        self._log = log
        self._observe = observe
        self._visitor = visitor
        self._private = private
        self._attempt = attempt
        # The message's status, as readers know it.
        self.status: str | None = None
        self.handed_over = False
        self.turn = store.get(visitor.viewer, message_id or "") or Turn(visitor.viewer)
        self.segment = Segment(continues=message_id is not None)
        self._room = ceiling(limits.turn_bytes) - sum(earlier.size for earlier in self.turn.segments)
        self.turn.segments.append(self.segment)
        self.turn.paused_for = None

    @property
    def is_full(self) -> bool:
        return self.segment.size > self._room

    @property
    def is_left_unfinished(self) -> bool:
        """Whether the message has an id, and its last status says that the agent is still working."""
        return bool(self.turn.message_id) and self.status in AT_WORK and not self.handed_over

    @property
    def _is_shared(self) -> bool:
        return bool(self.turn.message_id) and not self._private

    def charge(self, size: int) -> None:
        """Count bytes that the turn holds outside its log against `Limits.turn_bytes`."""
        self._room -= size

    def name(self, message_id: str) -> None:
        """Give the turn its id, under which a replay or another worker can find it from now on."""
        self.turn.message_id = message_id
        if not self._private:
            self._store.keep(self.turn)
        self.share_now()

    def write(self, event: AgoEvent, line: str | None = None) -> None:
        """Append an event that readers may see. `line` is its JSON, if that is at hand."""
        if isinstance(event, Update):
            self.status = event.status or self.status
            self.handed_over = self.handed_over or event.handed_over
        elif isinstance(event, BrowserCall) and event.id:
            self.turn.browser_calls.setdefault(event.id, False)
        if self.turn.first_token is None and (event.text or event.whole_text):
            self.turn.first_token = time.time()
        if self._attempt:
            self._record_ids(self._attempt)
        if not self.turn.erased:
            self._observe(self._visitor, event)
        if isinstance(event, Paused) and self._is_shared:
            # The browser's continue may reach any worker, which must already know of the pause.
            self._log.share_before_showing(self.turn, self.segment)
        self.segment.append(line or to_line(event.frame), event.name)

    def fail(self, error: Failed) -> None:
        """Append the error that ends the turn, even one that had paused."""
        self.segment.state = "running"
        self.segment.failed = True
        self.write(Failed(error.frame, "error"))

    def enter(self, state: State) -> None:
        self.segment.state = state
        if state == "paused":
            self.turn.paused_for = self._visitor
        self.share_now()

    def share_now(self) -> None:
        """Have other workers see the segment as it stands, without waiting for the next batch."""
        if self._is_shared:
            self._log.publish(self.turn, self.segment)

    def end(self) -> None:
        self.segment.end()
        self.share_now()
        self._store.finish(self.turn)
        if self._attempt:
            self._attempt.close()

    def _record_ids(self, attempt: Attempt) -> None:
        named = {"conversation_id": self.turn.conversation_id, "message_id": self.turn.message_id}
        ids = {name: id for name, id in named.items() if id}
        if ids != attempt.record.ids:
            attempt.done(ids)
        if ids == named:
            self._attempt = None


def outgrown() -> Failure:
    return Failure("upstream_error", cause="An answer outgrew Limits.turn_bytes. Raise it if that is expected.")
