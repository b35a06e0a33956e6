"""Show one running server function and its steps, as far as the display policy allows."""

import asyncio
from collections.abc import Callable

from ..functions.runner import CallStatus
from ..protocol.events import Activity, AgoCall, ServerCall
from ..protocol.frames import call_frame
from ..screening.call_display import CallDisplay

# A loop may report each of a million rows, and the turn's log keeps every frame. So a bar is shown at once only when
# it has gained this much, and otherwise after this wait.
_GAIN = 0.01
_WAIT_SECONDS = 1


class Progress:
    """Made as the function begins. `show` writes a call to the turn's log."""

    def __init__(self, call: ServerCall, display: CallDisplay, show: Callable[[AgoCall], None]) -> None:
        self._call = call
        self._display = display
        self._show = show
        self._loop = asyncio.get_running_loop()
        self._steps = 0
        self._text = ""
        self._fraction: float | None = None
        self._next_mark = 0.0
        self._later: asyncio.TimerHandle | None = None
        self._shows_steps = display.mode_of_function(call.function) != "hidden"
        self._show_call("running")

    def report(self, text: str, fraction: float | None) -> None:
        """Begin a step, or with a fraction update the current one. This may be called from any thread."""
        self._loop.call_soon_threadsafe(self._take, text, fraction)

    def end(self, status: CallStatus, result: object) -> None:
        self._show_step(status)
        self._shows_steps = False
        self._show_call(status, result=result)

    def _show_call(self, status: str, **outcome: object) -> None:
        shown = self._display.server_call(self._call, status, {"arguments": self._call.arguments, **outcome})
        if shown:
            self._show(shown)

    def _take(self, text: str, fraction: float | None) -> None:
        if not self._shows_steps:
            return
        if fraction is None or not self._steps:
            self._show_step("done")
            self._steps, self._next_mark = self._steps + 1, 0
        self._text, self._fraction = text, fraction
        if fraction is None:
            self._show_step()
        elif fraction >= self._next_mark:
            self._next_mark = fraction + _GAIN
            self._show_step()
        elif self._later is None:
            self._later = self._loop.call_later(_WAIT_SECONDS, self._show_step)

    def _show_step(self, status: str = "running") -> None:
        if self._later:
            self._later.cancel()
            self._later = None
        if self._steps:
            id = f"{self._display.own_id(self._call.id)}-{self._steps}"
            bar = {} if self._fraction is None else {"data": {"fraction": self._fraction}}
            frame = call_frame("progress_indicator", id, status, self._call.function, message=self._text, **bar)
            self._show(Activity(frame))
