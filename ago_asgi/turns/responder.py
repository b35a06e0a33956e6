"""Answer a pause on the server: have its server calls run, and give AGO a result for every call."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import aclosing

from ..config.limits import Timeouts
from ..errors import Failure
from ..functions.call import Call
from ..functions.definition import ServerFunction
from ..functions.registry import OUTPUT_FUNCTION, Registry
from ..functions.runner import Result, Runner
from ..protocol.events import AgoCall, ServerCall
from ..protocol.frames import Frame, result_fields
from ..screening.call_display import CallDisplay
from ..state import Bus, Flags, Signal
from ..state.interfaces import Claim
from ..state.log import Turn
from ..upstream.client import Outgoing, Upstream
from ..upstream.paths import api_path
from .audience import TurnAudience
from .plan import Plan
from .reader import Pause
from .replay import server_call_flag


class Responder:
    """Answers the pauses of one run. `show` writes a call to the turn's log."""

    def __init__(
        self,
        plan: Plan,
        turn: Turn,
        show: Callable[[AgoCall], None],
        *,
        upstream: Upstream,
        registry: Registry,
        display: CallDisplay,
        flags: Flags,
        bus: Bus,
        timeouts: Timeouts,
    ) -> None:
        self.audience = TurnAudience(plan, turn, show, upstream, registry, display, bus, timeouts)
        self.runner = Runner(self.audience, timeouts.function, self._report)
        self._upstream = upstream
        self._registry = registry
        self._flags = flags
        self._timeouts = timeouts
        self._plan = plan
        self._turn = turn
        self._show = show
        self._awaited_results: dict[str, asyncio.Future[None]] = {}
        self._claims: dict[str, asyncio.Task[Claim]] = {}
        self._reports: list[asyncio.Task[None]] = []

    def hear(self, signal: Signal) -> bool:
        """Take a decision, or the news that the browser has submitted a result. Returns whether it was awaited."""
        if signal.kind != "result":
            return self.audience.hear(signal)
        result = self._awaited_results.pop(signal.subject, None)
        if result:
            result.set_result(None)
        return result is not None

    async def answer_server_calls(self, pause: Pause, offered: Mapping[str, ServerFunction]) -> None:
        async with aclosing(self.runner.run(await self._claim(pause), offered, self._circumstances())) as results:
            # Each as it ends, so that AGO knows what was done even if the turn is stopped before the rest.
            # One by one, so that AGO sees exactly one of them as the last.
            async for result in results:
                await self._submit(result.call.id, result.for_agent)

    async def answer_for_the_browser(self, pause: Pause, declared: set[str | None]) -> None:
        """For a caller that knows no pauses: wait for the results that it submits, and fail the other calls."""
        calls = {call.id: call for call in pause.take_browser_calls() if call.id}
        results = {}
        for call in calls.values():
            if call.function_name in declared:
                results[call.id] = self._awaited_results[call.id] = asyncio.get_running_loop().create_future()
                self._show(call)
        if results:
            await asyncio.wait(results.values(), timeout=self._timeouts.function)
        for call_id in calls:
            if call_id not in results or not results[call_id].done():
                await self._submit(call_id, {"error": "The page did not answer this call."})

    async def reported(self) -> None:
        """Wait for the `on_call` hooks of every call that has ended."""
        if self._reports:
            await asyncio.wait(self._reports)

    async def _claim(self, pause: Pause) -> list[ServerCall]:
        """The calls to run here. One that any worker has taken up before is dropped, so no call runs twice."""
        owed = pause.waiting.waiting_ids if pause.waiting else None
        claimed = []
        for call in list(pause.server_calls.values()):
            if call.is_settled or (owed is not None and call.id not in owed):
                continue
            if await self._take_up(call):
                claimed.append(call)
            else:
                del pause.server_calls[call.id]
        return claimed

    async def _take_up(self, call: ServerCall) -> bool:
        """Whether the call is this run's, to run and to report."""
        if call.id not in self._claims:
            timeouts = self._timeouts
            lifetime = timeouts.approval + timeouts.function + timeouts.replay
            flag = server_call_flag(self._plan.visitor, call.id)
            self._claims[call.id] = asyncio.create_task(self._flags.claim(flag, lifetime))
        # A stop must not lose the answer, or our own claim would pass for another's and nobody would report the call.
        return await asyncio.shield(self._claims[call.id]) != "taken"

    def _circumstances(self) -> Call:
        visitor, turn = self._plan.visitor, self._turn
        return Call(
            visitor.identity, turn.conversation_id, turn.message_id, tenant=visitor.tenant, _scope=self._plan.scope
        )

    def _report(self, result: Result) -> None:
        """Start the `on_call` hooks. The answer does not wait for them."""

        async def run_hooks() -> None:
            # AGO may repeat a call that another worker has already answered and reported.
            if await self._take_up(result.call):
                await registry.report_call(self._plan.visitor.identity, result.record(self._circumstances()))

        registry = self._registry
        is_typed_result = self._plan.output is not None and result.call.function == OUTPUT_FUNCTION
        if registry.on_call and not is_typed_result:
            self._reports.append(asyncio.create_task(run_hooks()))

    async def _submit(self, call_id: str, outcome: Frame) -> None:
        request = Outgoing("POST", api_path("tool-calls", call_id, "submit"), result_fields(outcome))
        reply = await self._upstream.call(self._plan.visitor, request)
        if not reply.ok:
            cause = f"AGO refused a function's result with status {reply.status}. Check the agent's logs."
            raise Failure("upstream_error", cause=cause)
