"""Answer a pause on the server: have its server calls run, and give AGO a result for every call.

Each server call has a task of its own, which outlives the turn: a function that has begun is finished.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from typing import TypeAlias

from ..config.limits import Timeouts
from ..config.visitors import Visitor
from ..errors import Failure, logger, quoted
from ..functions.call import Call
from ..functions.cards.drawing import Cards
from ..functions.cards.references import Reference
from ..functions.definition import ServerFunction
from ..functions.questions import OpenQuestion, Values
from ..functions.registry import OUTPUT_FUNCTION, Registry
from ..functions.reports import CallReport
from ..functions.runner import NoLongerWanted, Result, Unanswered, execute, prepare
from ..functions.uploads import Uploads
from ..protocol.events import AgoCall, ServerCall
from ..protocol.frames import NEVER_BEGAN, Frame
from ..protocol.history import answered_calls, is_superseded, message_in
from ..runtime.telemetry import Telemetry
from ..screening.call_display import CallDisplay
from ..state import Bus, Signal
from ..state.log import Turn
from ..state.once import Attempt, Key, Once, Record, Repeated
from ..upstream.client import Upstream
from .delivery import deliver
from .ending import STOP_SECONDS
from .options import RunOptions
from .outcomes import Outcomes, effect_key, owner_of_calls
from .progress import Progress
from .questions import Questions
from .reader import Pause
from .reports import TurnReport

Offered: TypeAlias = Mapping[str, ServerFunction]


class Responder:
    """Answers the pauses of one run. `show` writes a call to the turn's log."""

    def __init__(
        self,
        options: RunOptions,
        turn: Turn,
        turn_report: TurnReport,
        show: Callable[[AgoCall], None],
        *,
        upstream: Upstream,
        registry: Registry,
        display: CallDisplay,
        cards: Cards,
        new_uploads: Callable[[Visitor, Call], Uploads],
        outcomes: Outcomes,
        once: Once,
        bus: Bus,
        telemetry: Telemetry,
        timeouts: Timeouts,
    ) -> None:
        self.questions = Questions(options, show, registry, once, bus, timeouts.approval)
        self._options = options
        self._turn = turn
        self._turn_report = turn_report
        self._show = show
        self._upstream = upstream
        self._registry = registry
        self._display = display
        self._cards = cards
        self._new_uploads = new_uploads
        self._outcomes = outcomes
        self._once = once
        self._telemetry = telemetry
        self._timeout = timeouts.function
        self._awaited_results: dict[str, asyncio.Future[None]] = {}
        # These three are by the call's id.
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._results: dict[str, Result] = {}
        self._delivered: set[str] = set()
        self._preparing: set[asyncio.Task[None]] = set()
        self._is_withdrawn = False
        self._hooks: list[asyncio.Task[None]] = []
        # Results go one by one, so that AGO sees exactly one of them as the last.
        self._delivering = asyncio.Lock()

    @property
    def is_at_work(self) -> bool:
        return not all(task.done() for task in self._tasks.values())

    def hear(self, signal: Signal) -> object:
        """Take news of a question, or that the browser has submitted a result. Returns something if it was awaited."""
        if signal.kind != "result":
            return self.questions.hear(signal)
        result = self._awaited_results.pop(signal.subject, None)
        if result:
            result.set_result(None)
        return result is not None

    async def answer_server_calls(self, pause: Pause, offered: Offered) -> None:
        """Carry the calls side by side. If one cannot be answered, this raises once those that began are finished."""
        owed = pause.waiting.waiting_ids if pause.waiting else None
        calls = [call for call in pause.server_calls.values() if owed is None or call.id in owed]
        tasks = self._start([call for call in calls if not call.is_settled], offered)
        if not tasks:
            return
        _, unfinished = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
        if unfinished:
            self.withdraw()
            await asyncio.wait(unfinished)
        for task in tasks:
            if not task.cancelled():
                task.result()
        if self._is_withdrawn:
            raise Failure("action_not_done")

    async def answer_for_the_browser(self, pause: Pause, declared: set[str | None]) -> None:
        """For a caller that knows no pauses: wait for the results that it submits, and fail the other calls."""
        calls = {call.id: call for call in pause.take_browser_calls() if call.id}
        results = {}
        for call in calls.values():
            if call.function_name in declared:
                results[call.id] = self._awaited_results[call.id] = asyncio.get_running_loop().create_future()
                self._show(call)
        if results:
            await asyncio.wait(results.values(), timeout=self._timeout)
        for call_id in calls:
            if call_id not in results or not results[call_id].done():
                await self._deliver(call_id, {"error": "The page did not answer this call."})

    def pass_over(self, calls: Iterable[ServerCall]) -> None:
        """AGO does not wait for these calls. Those that were never started count as canceled."""
        self._start([call for call in calls if call.id not in self._tasks], None)

    def withdraw(self) -> None:
        """Cancel the open questions. From this moment, no function that has not begun will begin."""
        self._is_withdrawn = True
        while self._preparing:
            self._preparing.pop().cancel()

    def cut_off(self) -> None:
        """Cancel even the functions that have begun. Only the shutdown deadline may."""
        self.withdraw()
        for task in self._tasks.values():
            if not task.cancelling():
                task.cancel()

    async def finished(self) -> None:
        """Wait until every call has ended, and AGO and the `on_call` hooks have heard of it."""
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        await self._deliver_cancellations()
        for id, result in self._results.items():
            if result.has_begun and id not in self._delivered:
                message = "AGO lacks the result of %s (%s). The agent is told its outcome with the next message."
                logger.warning(message, result.name, result.status)
        await asyncio.gather(*self._hooks)

    def effects(self, *, in_pause: bool) -> set[str]:
        """`done` or `in_doubt`, if a call that the visitor must be told of has taken effect, or may have.

        Outside its pause, a call no longer counts if the visitor was not asked about it and the agent has its result.
        """
        results = self._results.items()
        counted = [result for id, result in results if in_pause or result.was_confirmed or id not in self._delivered]
        statuses: set[str] = {result.status for result in counted}
        if self._options.earlier_effect:
            statuses.add(self._options.earlier_effect.state)
        return statuses & {"done", "in_doubt"}

    def explained(self, failure: Failure, *, in_pause: bool) -> Failure:
        """The failure to end the turn with. After a function has taken effect, none may say to try again."""
        if failure.code == "overloaded" and not in_pause:
            return failure  # AGO finishes the answer for the history.
        # `action_not_done` speaks only of the open question's action, so it stays true if an unconfirmed call ran.
        effects = self.effects(in_pause=in_pause and failure.code != "action_not_done")
        if not effects:
            return failure
        cause = failure.cause and f"{failure.cause} A server function had run by then: do not simply ask again."
        return Failure("action_in_doubt" if "in_doubt" in effects else "action_done", cause=cause)

    def _start(self, calls: list[ServerCall], offered: Offered | None) -> list[asyncio.Task[None]]:
        if not calls:
            return []
        # One task claims all the calls, so that they then begin together and in order.
        claims = asyncio.create_task(self._claim(calls))
        for call in calls:
            self._tasks[call.id] = asyncio.create_task(self._carry(call, offered, claims), name="ago-call")
        return [self._tasks[call.id] for call in calls]

    async def _carry(self, call: ServerCall, offered: Offered | None, claims: Awaitable[dict[str, Attempt]]) -> None:
        """Take one call from its claim to its result's delivery. With nothing `offered`, it is only reported."""
        attempt = (await claims).get(call.id)
        if attempt is None:
            return
        result = self._results[call.id] = Result(call.function, call.arguments)
        known = (offered or {}).get(call.function) or self._registry.functions.get(call.function)
        report = CallReport(self._telemetry, known, self._call(), call.id)
        with report.span(self._turn_report.span()):
            try:
                if offered is None or self._is_withdrawn:
                    return
                with closing(self._new_uploads(self._options.visitor, self._call())) as uploads:
                    await self._run(call, offered.get(call.function), result, attempt, uploads)
            finally:
                attempt.is_listed = result.has_begun
                recorded = attempt.done(status=result.status)
                report.end(result)
                self._start_hooks(result)
        await recorded
        if result.was_confirmed and (result.status == "done" or result.status == "in_doubt"):
            await self._once.put(effect_key(self._options.visitor, self._turn.message_id), Record(result.status))
        await self._deliver(call.id, result.for_agent)
        if attempt.is_listed:
            attempt.is_listed = False
            await attempt.done()
        if result.outcome == "done" and not self._is_withdrawn:
            await self._show_card(call, offered[call.function], result)

    async def _show_card(self, call: ServerCall, function: ServerFunction, result: Result) -> None:
        """Show the function's card. If it cannot be drawn, the answer goes on without it."""
        if function.card is None:
            return
        visitor, values = self._options.visitor, function.card.values_from(call.arguments, result.value)
        reference = Reference(function.name, values, self._turn.conversation_id)
        try:
            drawing = await self._cards.draw(reference, visitor, self._options.scope)
        except Failure as failure:
            failure.log()
            return
        if drawing.cards:
            self._show(self._display.card(call, reference.signed_for(visitor), cards=drawing.cards))

    async def _claim(self, calls: list[ServerCall]) -> dict[str, Attempt]:
        """Begin a record for each call. Leave out a repeated call that some worker has already taken."""
        visitor, turn = self._options.visitor, self._turn
        answered = set()
        # An earlier part of this turn may have run where no record reached us, or before Redis restarted.
        if self._options.message_id:
            history = await self._outcomes.history(visitor, turn.conversation_id)
            answered = answered_calls(message_in(history, turn.message_id))
        attempts = {}
        for call in calls:
            if call.id not in answered:
                with suppress(Repeated):
                    attempts[call.id] = await self._once.begin(Key("call", owner_of_calls(visitor), call.id))
        return attempts

    async def _run(
        self, call: ServerCall, function: ServerFunction | None, result: Result, attempt: Attempt, uploads: Uploads
    ) -> None:
        if function is None:
            logger.warning("The agent called %s, which this visitor was not offered.", quoted(call.function))
            result.outcome = "not_offered"
            return
        self._preparing.add(self._tasks[call.id])
        try:
            arguments = await prepare(function, result, self._call(), self._ask, uploads, self._timeout)
            if arguments is None:
                return
            # Record the start first, so that if this worker dies, the others know that the function may have run.
            attempt.is_listed = True
            await attempt.note({"conversation_id": self._turn.conversation_id}, function=function.name, has_begun=True)
        finally:
            self._preparing.discard(self._tasks[call.id])
        progress = Progress(call, self._display, self._show)
        try:
            await execute(
                function, arguments, result, replace(self._call(), _on_progress=progress.report), self._timeout
            )
        finally:
            progress.end(result.status, result.value)

    async def _ask(self, question: OpenQuestion) -> Values | Unanswered:
        answer = await self.questions.ask(question)
        if not isinstance(answer, str):
            # A stop or a newer message that reached AGO by a way unknown to us must still prevent the call.
            history = await self._outcomes.history(self._options.visitor, self._turn.conversation_id)
            if is_superseded(history, self._turn.message_id):
                raise NoLongerWanted
        return answer

    async def _deliver(self, call_id: str, outcome: Frame) -> None:
        async with self._delivering:
            await deliver(self._upstream, self._options.visitor, call_id, outcome)
        self._delivered.add(call_id)

    async def _deliver_cancellations(self) -> None:
        """Tell AGO of canceled calls, which would otherwise read as "may have been done" once their records expire."""
        canceled = [id for id, result in self._results.items() if result.status == "canceled"]
        for id in canceled:
            try:
                async with asyncio.timeout(STOP_SECONDS):
                    await self._deliver(id, {"error": NEVER_BEGAN})
            except (Failure, TimeoutError):
                return

    def _call(self) -> Call:
        visitor, turn = self._options.visitor, self._turn
        return Call(
            visitor.identity, turn.conversation_id, turn.message_id, tenant=visitor.tenant, _scope=self._options.scope
        )

    def _start_hooks(self, result: Result) -> None:
        """Start the `on_call` hooks. The answer does not wait for them."""
        is_typed_result = self._options.output is not None and result.name == OUTPUT_FUNCTION
        if self._registry.on_call and not is_typed_result:
            hooks = self._registry.report_call(self._options.visitor.identity, result.record(self._call()))
            self._hooks.append(asyncio.create_task(hooks))
