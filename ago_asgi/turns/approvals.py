"""Ask whether a server function may run: the visitor, or else the Python client's `approve`.

A question is a record that is under way, and whoever first makes it `done` has decided it: the visitor on any worker,
or the clock or a stop on this one. A signal only says that it is time to look.
"""

import asyncio
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ..functions.call import Approval
from ..functions.registry import Registry
from ..functions.runner import Decision
from ..protocol.events import AgoCall, Confirmation
from ..protocol.frames import call_frame
from ..protocol.names import OWN_ID_PREFIX
from ..runtime.callbacks import CallbackGroup
from ..state import Bus, Signal
from ..state.once import Attempt, Key, Once, Record
from .options import Approve, RunOptions

# A question's id names the worker that waits for the decision.
_QUESTION_ID = re.compile(rf"{OWN_ID_PREFIX}([0-9a-f]{{12}})-[0-9a-f]{{24}}")
# By the `action` in a question's record. `unavailable` is a confirm from a visitor who may no longer use the function.
_DECISIONS: dict[str, Decision] = {
    "confirm": "confirmed",
    "reject": "rejected",
    "unavailable": "not_offered",
    "expire": "expired",
}
# How often the record is read in case a signal was lost.
_LOOK_SECONDS = 2
# An `approve` may wait minutes for a person, and must not take the threads that `identify` needs.
_APPROVE = CallbackGroup("approve")


def worker_of(question_id: str) -> str | None:
    found = _QUESTION_ID.fullmatch(question_id)
    return found[1] if found else None


class _OpenQuestion(NamedTuple):
    function: str
    recorded: asyncio.Future[Record]
    signalled: asyncio.Event


class Approvals:
    """The questions of one run. `show` writes a call to the turn's log."""

    def __init__(
        self,
        options: RunOptions,
        show: Callable[[AgoCall], None],
        registry: Registry,
        once: Once,
        bus: Bus,
        timeout: float,
    ) -> None:
        self._visitor = options.visitor
        self._approve = options.approve
        self._show = show
        self._registry = registry
        self._once = once
        self._bus = bus
        self._timeout = timeout
        self._open: dict[str, _OpenQuestion] = {}

    @property
    def is_asking(self) -> bool:
        return bool(self._open)

    def hear(self, signal: Signal) -> str | None:
        """Look at a question's record. Returns its function, if the question is open here."""
        question = self._open.get(signal.subject)
        if question is None:
            return None
        question.signalled.set()
        return question.function

    async def ask(self, approval: Approval) -> Decision:
        return await (self._ask_host(self._approve, approval) if self._approve else self._ask_visitor(approval))

    async def _ask_host(self, approve: Approve, approval: Approval) -> Decision:
        try:
            async with asyncio.timeout(self._timeout):
                granted = await _APPROVE.call(approve, approval)
        except TimeoutError:
            return "expired"
        if granted is not True:
            return "rejected"
        still_may = await self._registry.is_available(approval.name, self._visitor.identity)
        return "confirmed" if still_may else "not_offered"

    async def _ask_visitor(self, approval: Approval) -> Decision:
        id = f"{OWN_ID_PREFIX}{self._bus.worker}-{secrets.token_hex(12)}"

        def show(status: str) -> None:
            self._show(Confirmation(call_frame("confirmation_input", id, status, approval.name, message=approval.text)))

        attempt = self._once.fresh(Key("question", self._visitor.viewer, id))
        question = self._open[id] = _OpenQuestion(
            approval.name, asyncio.ensure_future(attempt.note(function=approval.name)), asyncio.Event()
        )
        action = "cancel"
        try:
            await self._all_recorded()
            show("waiting_input")
            action = (await self._decided(attempt, question.signalled)).facts["action"]
            return _DECISIONS[action]
        finally:
            del self._open[id]
            if attempt.record.state == "under_way":
                # This ends the lease. It changes nothing in a record that the visitor has decided.
                attempt.done(action=action)
            show("canceled" if action in ("cancel", "unavailable") else _DECISIONS[action])

    async def _all_recorded(self) -> None:
        """A question is shown only once any worker can take its decision.

        Those of one pause wait for each other, to be shown in order and together: a dialect's response ends with them.
        """
        await asyncio.sleep(0)
        await asyncio.wait([question.recorded for question in self._open.values()])

    async def _decided(self, attempt: Attempt, signalled: asyncio.Event) -> Record:
        clock = asyncio.get_running_loop().time
        deadline = clock() + self._timeout
        while clock() < deadline:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(deadline, clock() + _LOOK_SECONDS)):
                    await signalled.wait()
            signalled.clear()
            record = await self._once.get(attempt.key)
            if record and record.state == "done":
                return record
        return await attempt.done(action="expire")
