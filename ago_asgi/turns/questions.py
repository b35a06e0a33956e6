"""Put the questions of server functions to the visitor, or else to the Python client's callbacks, and wait.

A question is a record that is under way, and whoever first makes it `done` has decided it: the visitor on any worker,
or the clock or a stop on this one. What the visitor typed is in no record. It comes here first, to be checked and held
under a receipt, and the record names only that.
"""

import asyncio
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import InvalidAnswer
from ..functions.questions import Deputy, OpenQuestion, Values
from ..functions.registry import Registry
from ..functions.runner import Unanswered
from ..protocol.events import AgoCall, classify_call
from ..protocol.names import OWN_ID_PREFIX
from ..state import Bus, Signal
from ..state.once import Attempt, Key, Once, Record
from .options import RunOptions

# A question's id names the worker that waits for the answer.
_QUESTION_ID = re.compile(rf"{OWN_ID_PREFIX}([0-9a-f]{{12}})-[0-9a-f]{{24}}")
# The actions in a record that are no answer, each with the call's outcome and the status that the question shows.
# `unavailable` is an answer from a visitor who may no longer use the function.
_ENDINGS: dict[str, tuple[Unanswered, str]] = {
    "reject": ("rejected", "rejected"),
    "unavailable": ("not_offered", "canceled"),
    "expire": ("expired", "expired"),
    "cancel": ("canceled", "canceled"),
}
# How often the record is read in case a signal was lost.
_LOOK_SECONDS = 2


def worker_of(question_id: str) -> str | None:
    found = _QUESTION_ID.fullmatch(question_id)
    return found[1] if found else None


class _Waiting(NamedTuple):
    question: OpenQuestion
    recorded: asyncio.Future[Record]
    signalled: asyncio.Event
    # Answers that have passed the check, by receipt. Two tabs may each send one before either is recorded.
    checked: dict[str, Values]


class Questions:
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
        self._deputy = options.deputy
        self._show = show
        self._registry = registry
        self._once = once
        self._bus = bus
        self._timeout = timeout
        self._open: dict[str, _Waiting] = {}
        self._unanswered = 0

    @property
    def is_asking(self) -> bool:
        return self._unanswered > 0

    def hear(self, signal: Signal) -> dict[str, Any] | None:
        """Check an `answer`, or else look at a `question`'s record. Returns None unless the question is open here."""
        waiting = self._open.get(signal.subject)
        if waiting is None:
            return None
        if signal.kind == "question":
            waiting.signalled.set()
            return _facts_of(waiting.question)
        receipt = secrets.token_hex(8)
        try:
            waiting.checked[receipt] = waiting.question.read(signal.details["form_data"])
        except InvalidAnswer as refused:
            return {"refused": refused.fields}
        return {"receipt": receipt}

    async def ask(self, question: OpenQuestion) -> Values | Unanswered:
        self._unanswered += 1
        try:
            return await (self._ask_deputy(self._deputy, question) if self._deputy else self._ask_visitor(question))
        finally:
            self._unanswered -= 1

    async def _ask_deputy(self, deputy: Deputy, question: OpenQuestion) -> Values | Unanswered:
        try:
            async with asyncio.timeout(self._timeout):
                answer = await question.put_to(deputy)
        except TimeoutError:
            return "expired"
        if answer is None:
            return "rejected"
        return answer if await self._registry.is_available(question.function, self._visitor.identity) else "not_offered"

    async def _ask_visitor(self, question: OpenQuestion) -> Values | Unanswered:
        id = f"{OWN_ID_PREFIX}{self._bus.worker}-{secrets.token_hex(12)}"
        attempt = self._once.fresh(Key("question", self._visitor.viewer, id))
        recorded = asyncio.ensure_future(attempt.note(**_facts_of(question)))
        waiting = self._open[id] = _Waiting(question, recorded, asyncio.Event(), {})
        action = "cancel"
        try:
            await self._all_recorded()
            self._show(classify_call(question.frame(id)))
            decision = (await self._decided(attempt, waiting.signalled)).facts
            action = decision["action"]
            if action in _ENDINGS:
                return _ENDINGS[action][0]
            return waiting.checked[decision["receipt"]] if "receipt" in decision else {}
        finally:
            del self._open[id]
            if attempt.record.state == "under_way":
                # This ends the lease. It changes nothing in a record that the visitor has decided.
                attempt.done(action=action)
            self._show(classify_call(question.frame(id, _ENDINGS[action][1] if action in _ENDINGS else "confirmed")))

    async def _all_recorded(self) -> None:
        """A question is shown only once any worker can take its decision.

        Those of one pause wait for each other, to be shown in order and together: a dialect's response ends with them.
        """
        await asyncio.sleep(0)
        await asyncio.wait([waiting.recorded for waiting in self._open.values()])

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


def _facts_of(question: OpenQuestion) -> dict[str, Any]:
    return {"function": question.function, "answered_by": question.action}
