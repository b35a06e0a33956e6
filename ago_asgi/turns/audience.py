"""The visitor's side of server functions: the questions that they answer, and the progress that they see."""

import asyncio
import re
import secrets
from collections.abc import Callable
from typing import Literal

from ..config.limits import Timeouts
from ..errors import Failure
from ..functions.call import Approval
from ..functions.registry import Registry
from ..functions.runner import Decision, NoLongerWanted, Progress
from ..protocol.events import Activity, AgoCall, Confirmation, ServerCall
from ..protocol.frames import call_frame
from ..protocol.history import conversation_from
from ..protocol.names import OWN_ID_PREFIX
from ..protocol.statuses import FINAL
from ..runtime.callbacks import CallbackGroup
from ..screening.call_display import CallDisplay
from ..state import Bus, Signal
from ..state.log import Turn
from ..upstream.client import Outgoing, Upstream
from ..upstream.paths import api_path
from .plan import Approve, Plan

# An approval's id names the worker that waits for the decision.
_APPROVAL_ID = re.compile(rf"{OWN_ID_PREFIX}([0-9a-f]{{12}})-[0-9a-f]{{24}}")
# In the details of a `reject`: the visitor confirmed, but may no longer use the function.
UNAVAILABLE = "unavailable"
# An `approve` may wait minutes for a person, and must not take the threads that `identify` needs.
_APPROVALS = CallbackGroup("approve")


def worker_of(approval_id: str) -> str | None:
    found = _APPROVAL_ID.fullmatch(approval_id)
    return found[1] if found else None


class TurnAudience:
    """Asks the visitor, or the Python client's `approve`. `show` writes a call to the turn's log.

    A decision, from whichever worker, only settles a future here. The function runs in the turn's own task.
    """

    def __init__(
        self,
        plan: Plan,
        turn: Turn,
        show: Callable[[AgoCall], None],
        upstream: Upstream,
        registry: Registry,
        display: CallDisplay,
        bus: Bus,
        timeouts: Timeouts,
    ) -> None:
        self._plan = plan
        self._turn = turn
        self._show = show
        self._upstream = upstream
        self._registry = registry
        self._display = display
        self._bus = bus
        self._timeouts = timeouts
        self._questions: dict[str, asyncio.Future[Decision]] = {}

    @property
    def is_asking(self) -> bool:
        return not all(question.done() for question in self._questions.values())

    def hear(self, signal: Signal) -> bool:
        """Take a decision, or an inquiry. Returns whether its question was open."""
        question = self._questions.get(signal.subject)
        if question is None or question.done():
            return False
        if signal.kind == "confirm":
            question.set_result("confirmed")
        elif signal.kind == "reject":
            question.set_result("not_offered" if signal.details.get(UNAVAILABLE) else "rejected")
        return True

    async def decide(self, approval: Approval) -> Decision:
        approve = self._plan.approve
        decision = await (self._ask_host(approve, approval) if approve else self._ask_visitor(approval))
        if decision == "confirmed":
            await self._check_still_wanted()
        return decision

    def begin(self, call: ServerCall) -> Progress:
        return _ShownProgress(call, self._display, self._show)

    async def _ask_host(self, approve: Approve, approval: Approval) -> Decision:
        try:
            async with asyncio.timeout(self._timeouts.approval):
                granted = await _APPROVALS.call(approve, approval)
        except TimeoutError:
            return "expired"
        if granted is not True:
            return "rejected"
        still_may = await self._registry.is_available(approval.name, self._plan.visitor.identity)
        return "confirmed" if still_may else "not_offered"

    async def _ask_visitor(self, approval: Approval) -> Decision:
        id = f"{OWN_ID_PREFIX}{self._bus.worker}-{secrets.token_hex(12)}"

        def show(status: str) -> None:
            self._show(Confirmation(call_frame("confirmation_input", id, status, approval.name, message=approval.text)))

        question = self._questions[id] = asyncio.get_running_loop().create_future()
        show("waiting_input")
        decision: Decision | None = None
        try:
            async with asyncio.timeout(self._timeouts.approval):
                decision = await question
        except TimeoutError:
            decision = "expired"
        finally:
            del self._questions[id]
            show("canceled" if decision is None or decision == "not_offered" else decision)
        return decision

    async def _check_still_wanted(self) -> None:
        """A stop or a newer message that reached AGO by a way unknown to us must still prevent the call."""
        request = Outgoing("GET", api_path("conversations", self._turn.conversation_id or ""))
        reply = await self._upstream.call(self._plan.visitor, request)
        if not reply.ok:
            cause = f"AGO answered {request} with status {reply.status}, so an approved function was not run."
            raise Failure("upstream_error", cause=cause)
        is_past_the_turn = False
        for message in conversation_from(reply.data).messages:
            if message.id == self._turn.message_id:
                is_past_the_turn = True
                if message.status in FINAL:
                    raise NoLongerWanted
            elif is_past_the_turn and message.role == "user":
                raise NoLongerWanted


class _ShownProgress:
    """Shows one running function and its steps, as far as the display policy allows."""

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
        self._loop.call_soon_threadsafe(self._begin_step, text)

    def end(self, status: Literal["done", "failed"], result: object) -> None:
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
