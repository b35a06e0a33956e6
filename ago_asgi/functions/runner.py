"""Run the server calls of a pause, and return their results. The runner knows nothing of turns, frames or workers."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

from ..errors import Failure, log_exception, logger, quoted
from ..protocol.events import ServerCall
from ..protocol.frames import REJECTED, Frame
from ..runtime.callbacks import HOST_ERRORS
from .call import Approval, Call, CallOutcome, CallRecord, FunctionError
from .definition import ServerFunction

T = TypeVar("T")
# `not_offered` here means that the function was no longer available to the visitor who confirmed it.
Decision: TypeAlias = Literal["confirmed", "rejected", "expired", "not_offered"]

_FAILED = "The call failed."
_TOLD_THE_AGENT: dict[CallOutcome, str] = {
    "not_offered": "There is no such function.",
    "expired": "The user did not decide in time, so nothing was done.",
}


class NoLongerWanted(Exception):
    """The turn was stopped or replaced before a function could start."""


class _FailureInside(Exception):
    """Carries a `Failure` out of the host's code, as from the Python client. It fails that call and not the turn."""


class Progress(Protocol):
    """What the visitor sees of one running function."""

    def step(self, text: str) -> None:
        """A step has begun. This may be called from any thread."""

    def end(self, status: Literal["done", "failed"], result: object) -> None:
        """The function has returned, failed or been given up on."""


class Audience(Protocol):
    """Whoever the functions run for."""

    async def decide(self, approval: Approval) -> Decision:
        """Ask whether a call may run. Raises `NoLongerWanted` or a `Failure` if the turn cannot go on."""

    def begin(self, call: ServerCall) -> Progress:
        """A function is about to run."""


@dataclass(slots=True)
class Result:
    """What came of one call. `arguments` are the checked ones, once there are any."""

    call: ServerCall
    outcome: CallOutcome = "canceled"
    arguments: dict[str, Any] | None = None
    value: Any = None
    error: BaseException | None = None
    seconds: float = 0.0

    @property
    def for_agent(self) -> Frame:
        """What to submit. Only the text of a `FunctionError` is meant for the agent."""
        if self.outcome == "done":
            return {"result": self.value}
        if self.outcome == "rejected":
            return {"result": REJECTED}
        told = str(self.error)[:2000] if isinstance(self.error, FunctionError) else ""
        return {"error": told or _TOLD_THE_AGENT.get(self.outcome, _FAILED)}

    def record(self, circumstances: Call) -> CallRecord:
        """What the host's `on_call` hooks are told."""
        arguments = self.call.arguments if self.arguments is None else self.arguments
        if not isinstance(arguments, dict):
            arguments = {} if arguments is None else {"arguments": arguments}
        return CallRecord(
            name=self.call.function,
            arguments=arguments,
            outcome=self.outcome,
            result=self.value,
            error=self.error,
            seconds=self.seconds,
            conversation_id=circumstances.conversation_id,
            message_id=circumstances.message_id,
            tenant=circumstances.tenant,
        )


class Runner:
    """Runs the server calls of one segment of a turn. `on_ended` hears of each once, whatever its outcome."""

    def __init__(self, audience: Audience, timeout: float, on_ended: Callable[[Result], None]) -> None:
        self._on_ended = on_ended
        self._audience = audience
        self._timeout = timeout
        self._running: dict[asyncio.Task[None], Result] = {}
        self._started: set[str] = set()

    async def run(
        self, calls: Iterable[ServerCall], offered: Mapping[str, ServerFunction], circumstances: Call
    ) -> AsyncGenerator[Result, None]:
        """Run the calls side by side, and yield each result as it comes. Closing this cancels the rest."""
        waiting = {}
        for call in calls:
            result = Result(call)
            task = asyncio.create_task(self._settle(result, offered.get(call.function), circumstances))
            waiting[task] = self._running[task] = result
            self._started.add(call.id)
            task.add_done_callback(partial(self._task_ended, result))
        try:
            while waiting:
                await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
                for task in [task for task in waiting if task.done()]:
                    task.result()
                    yield waiting.pop(task)
        finally:
            self.cancel()
            await asyncio.gather(*waiting, return_exceptions=True)

    def cancel(self) -> None:
        """From this moment, no function that has not begun will begin."""
        for task in self._running:
            if not task.cancelling():
                task.cancel()

    def pass_over(self, calls: Iterable[ServerCall]) -> None:
        """The turn has ended. Those of these calls that were never started count as canceled."""
        for call in calls:
            if call.id not in self._started:
                self._ended(Result(call))

    def _task_ended(self, result: Result, task: asyncio.Task[None]) -> None:
        del self._running[task]
        self._ended(result)

    def _ended(self, result: Result) -> None:
        logger.debug("call function=%s outcome=%s", quoted(result.call.function), result.outcome)
        self._on_ended(result)

    async def _settle(self, result: Result, function: ServerFunction | None, circumstances: Call) -> None:
        """Fill in `result`. It stays canceled if the turn ends first."""
        if function is None:
            logger.warning("The agent called %s, which this visitor was not offered.", quoted(result.call.function))
            result.outcome = "not_offered"
            return
        try:
            arguments = function.arguments.validate(result.call.arguments)
            result.arguments = _snapshot(arguments)
            if function.confirm:
                question = await _within(self._timeout, function.name, function.confirm(arguments, circumstances))
                decision = await self._audience.decide(Approval(function.name, arguments, question))
                if decision != "confirmed":
                    result.outcome = decision
                    return
            await self._execute(result, function, arguments, circumstances)
        except FunctionError as error:
            result.outcome, result.error = "invalid" if result.arguments is None else "failed", error
        except (NoLongerWanted, Failure):
            raise
        except HOST_ERRORS as error:
            log_exception(f"The server function {function.name} failed. The agent is told only that.", error)
            result.outcome, result.error = "failed", error.__cause__ if isinstance(error, _FailureInside) else error

    async def _execute(
        self, result: Result, function: ServerFunction, arguments: dict[str, Any], circumstances: Call
    ) -> None:
        progress = self._audience.begin(result.call)
        work = function.run(arguments, replace(circumstances, _on_progress=progress.step))
        started = time.monotonic()
        try:
            result.value = await _within(self._timeout, function.name, work)
            result.outcome = "done"
        finally:
            result.seconds = time.monotonic() - started
            progress.end("done" if result.outcome == "done" else "failed", result.value)


def _snapshot(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments as they are now, for the record, since a function may change its lists and models."""
    try:
        return deepcopy(arguments)
    except Exception:
        # A validator of the host's may have made an object that cannot be copied, and the call must still run.
        return arguments


async def _within(seconds: float, name: str, work: Awaitable[T]) -> T:
    """Await the work in a task of its own, so that a function that ignores its cancellation cannot hold the turn."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        unfinished = task.cancel()
    if unfinished:
        logger.error("The server function %s outlasted Timeouts.function. Raise it if that is expected.", name)
        raise FunctionError("The call took too long. It may or may not have taken effect.")
    if task.cancelled():
        raise RuntimeError("The function was cancelled.")
    error = task.exception()
    if isinstance(error, Failure):
        raise _FailureInside(str(error)) from error
    return task.result()
