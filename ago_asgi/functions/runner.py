"""Take one call of a server function in two steps: `prepare` asks all that must be asked, and `execute` runs it.

Nothing here knows of turns, frames or workers. The host's errors never escape: they become the call's `Result`.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar

from ..errors import Failure, holds_answers, log_exception, logger
from ..protocol.frames import REJECTED, Frame
from ..runtime.callbacks import HOST_ERRORS
from ..runtime.leftovers import track
from .call import Call, CallOutcome, CallRecord, FunctionError, InDoubt
from .definition import ServerFunction
from .questions import Answer, OpenQuestion, Values
from .uploads import Uploads

T = TypeVar("T")
# Why a question got no answer. `not_offered` means that the function was no longer available when one came.
Unanswered: TypeAlias = Literal["rejected", "expired", "canceled", "not_offered"]
# What a visitor is shown. `in_doubt` is a function that was cut off, and so may have taken effect.
CallStatus: TypeAlias = Literal["running", "done", "failed", "in_doubt", "rejected", "canceled"]

_FAILED = "The call failed."
_SLOW_QUESTION = "The call took too long to prepare, so nothing was done."
_SLOW_FUNCTION = "The call took too long. It may or may not have taken effect."
_TOLD_THE_AGENT: dict[CallOutcome, str] = {
    "not_offered": "There is no such function.",
    "expired": "The user did not decide in time, so nothing was done.",
}


class NoLongerWanted(Exception):
    """The turn was stopped or replaced before a function could start."""


class _FailureInside(Exception):
    """Carries a `Failure` out of the host's code, as from the Python client. It fails that call and not the turn."""


@dataclass(slots=True)
class Result:
    """What came of one call. It stays `canceled` if a step is cut short.

    Attributes:
        given: The arguments as they were sent.
        arguments: The checked ones, once there are any.
        was_confirmed: The visitor answered a question about it.
        has_begun: The function itself was started.
    """

    name: str
    given: object
    outcome: CallOutcome = "canceled"
    arguments: dict[str, Any] | None = None
    value: Any = None
    error: BaseException | None = None
    seconds: float = 0.0
    was_confirmed: bool = False
    has_begun: bool = False

    @property
    def status(self) -> CallStatus:
        if self.has_begun and (self.outcome == "canceled" or isinstance(self.error, InDoubt)):
            return "in_doubt"
        if self.outcome == "done" or self.outcome == "rejected" or self.outcome == "canceled":
            return self.outcome
        return "failed"

    @property
    def for_agent(self) -> Frame:
        """What to submit. Only the text of a `FunctionError` is meant for the agent."""
        if self.outcome == "done":
            return {"result": self.value}
        if self.outcome == "rejected":
            return {"result": REJECTED}
        told = str(self.error)[:2000] if isinstance(self.error, FunctionError) else ""
        return {"error": told or _TOLD_THE_AGENT.get(self.outcome, _FAILED)}

    def record(self, call: Call) -> CallRecord:
        """What the host's `on_call` hooks are told."""
        arguments = self.given if self.arguments is None else self.arguments
        if not isinstance(arguments, dict):
            arguments = {} if arguments is None else {"arguments": arguments}
        return CallRecord(
            name=self.name,
            arguments=arguments,
            outcome=self.outcome,
            result=self.value,
            error=self.error,
            seconds=self.seconds,
            conversation_id=call.conversation_id,
            message_id=call.message_id,
            tenant=call.tenant,
        )


async def prepare(
    function: ServerFunction,
    result: Result,
    call: Call,
    ask: Callable[[OpenQuestion], Awaitable[Values | Unanswered]],
    uploads: Uploads,
    timeout: float,
) -> Values | None:
    """Return the arguments to run with, or else None, and `result` says why not. Cancelling this is harmless.

    `ask` gets each question in turn. It may raise `NoLongerWanted` or a `Failure`, which passes.
    `timeout` is for a function that has none of its own, here and in `execute`.
    """
    timeout, upload = function.timeout or timeout, function.upload
    with _errors_into(result):
        values, digest = function.arguments.validate(result.given), ""
        result.arguments = _snapshot(values)
        if upload:
            values[upload.name] = await uploads.choose(upload)
            # The visitor's approval is for these files, and must not cover a newer one of the same name.
            result.arguments, digest = _snapshot(values), " ".join(file.id for file in uploads.chosen)
        for questioner in function.questioners:
            question = await _within(timeout, function.name, questioner(values, call), FunctionError(_SLOW_QUESTION))
            question.follows = digest
            answer, digest = await ask(question), question.digest
            if isinstance(answer, str):
                result.outcome = answer
                return None
            if answer:
                holds_answers.set(True)
            values = {**values, **answer}
            result.arguments, result.was_confirmed = _snapshot(values), True
        return {**values, upload.name: await uploads.fetch(upload, timeout)} if upload else values
    return None


async def next_step(
    function: ServerFunction, result: Result, call: Call, answers: Sequence[Answer], uploads: Uploads, timeout: float
) -> OpenQuestion | Values | None:
    """`prepare` for a caller that does not wait: it also returns the first question that `answers` leave open.

    An answer counts only for a question that still has its digest. One that is wrong raises `InvalidAnswer`.
    """
    given = {answer.digest: answer for answer in answers}
    left_open = None

    async def look_up(question: OpenQuestion) -> Values | Unanswered:
        nonlocal left_open
        answer = given.get(question.digest)
        if answer is None:
            left_open = question
            return "canceled"
        return "rejected" if answer.declined else question.read(answer.form_data)

    values = await prepare(function, result, call, look_up, uploads, timeout)
    return left_open or values


async def execute(
    function: ServerFunction, arguments: dict[str, Any], result: Result, call: Call, timeout: float
) -> None:
    """Run the function, and fill in `result`. Cancel this only at the shutdown deadline: it cuts the function off."""
    result.has_begun, started = True, time.perf_counter()
    try:
        with _errors_into(result):
            running, late = function.run(arguments, call), InDoubt(_SLOW_FUNCTION)
            result.value = await _within(function.timeout or timeout, function.name, running, late)
            result.outcome = "done"
    finally:
        result.seconds = time.perf_counter() - started


@contextmanager
def _errors_into(result: Result) -> Iterator[None]:
    try:
        yield
    except FunctionError as error:
        result.outcome, result.error = "invalid" if result.arguments is None else "failed", error
    except (NoLongerWanted, Failure):
        raise
    except HOST_ERRORS as error:
        log_exception(f"The server function {result.name} failed. The agent is told only that.", error)
        result.outcome, result.error = "failed", error.__cause__ if isinstance(error, _FailureInside) else error


def _snapshot(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments as they are now, for the record, since a function may change its lists and models."""
    try:
        return deepcopy(arguments)
    except Exception:
        # A validator of the host's may have made an object that cannot be copied, and the call must still run.
        return arguments


async def _within(seconds: float, name: str, work: Awaitable[T], late: FunctionError) -> T:
    """Await the work in a task of its own, so that a function that ignores its cancellation cannot hold the turn."""
    task = asyncio.ensure_future(work)
    track(task)
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        if unfinished := task.cancel():
            task.add_done_callback(partial(_log_late_failure, name))
    if unfinished:
        message = "The server function %s took over %g s. If that is expected, raise its timeout= or Timeouts.function."
        logger.error(message, name, seconds)
        raise late
    if task.cancelled():
        raise RuntimeError("The function was cancelled.")
    error = task.exception()
    if isinstance(error, Failure):
        raise _FailureInside(str(error)) from error
    return task.result()


def _log_late_failure(name: str, task: asyncio.Task[Any]) -> None:
    """Otherwise asyncio would log the exception with its text, which may quote the visitor's answers."""
    error = None if task.cancelled() else task.exception()
    if error and not isinstance(error, FunctionError):
        log_exception(f"The server function {name} failed after its call had ended.", error)
