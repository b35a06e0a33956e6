"""Show one running server function and its steps, as far as the display policy allows."""

import asyncio
from collections.abc import Callable

from ..functions.runner import CallStatus
from ..protocol.events import Activity, AgoCall, ServerCall
from ..protocol.frames import call_frame
from ..screening.call_display import CallDisplay


class Progress:
    """Made as the function begins. `show` writes a call to the turn's log."""

    def __init__(self, call: ServerCall, display: CallDisplay, show: Callable[[AgoCall], None]) -> None:
        self._call = call
        self._display = display
        self._show = show
        self._loop = asyncio.get_running_loop()
        self._steps = 0
        self._step_text = ""
        self._shows_steps = display.mode_of_function(call.function) != "hidden"
        self._show_call("running")

    def step(self, text: str) -> None:
        """A step has begun. This may be called from any thread."""
        self._loop.call_soon_threadsafe(self._begin_step, text)

    def end(self, status: CallStatus, result: object) -> None:
        self._show_step(status)
        self._shows_steps = False
        self._show_call(status, result=result)

    def _show_call(self, status: str, **outcome: object) -> None:
        shown = self._display.server_call(self._call, status, {"arguments": self._call.arguments, **outcome})
        if shown:
            self._show(shown)

    def _begin_step(self, text: str) -> None:
        if self._shows_steps:
            self._show_step("done")
            self._steps, self._step_text = self._steps + 1, text
            self._show_step("running")

    def _show_step(self, status: str) -> None:
        if self._steps:
            id = f"{self._display.own_id(self._call.id)}-{self._steps}"
            frame = call_frame("progress_indicator", id, status, self._call.function, message=self._step_text)
            self._show(Activity(frame))
