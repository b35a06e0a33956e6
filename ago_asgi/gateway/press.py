"""One request of a press on a card's button: claim it, draw the card again, and ask the next question or run it.

Nothing waits here for the visitor. Each request brings all the answers so far, and starts from the beginning.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

import anyio
from starlette.types import ASGIApp, Receive, Scope, Send

from ..config.visitors import Visitor
from ..errors import Failure, logger
from ..functions.call import Call, FunctionError
from ..functions.cards.drawing import ButtonCall, call_for
from ..functions.cards.references import Reference
from ..functions.questions import Answer, OpenQuestion
from ..functions.registry import Registry
from ..functions.reports import CallReport
from ..functions.runner import Result, execute, next_step
from ..functions.uploads import Uploads
from ..protocol.frames import Frame
from ..runtime.leftovers import leftovers
from ..runtime.telemetry import Telemetry
from ..state.once import Attempt, Key
from ..turns.supervisor import Supervisor
from . import once
from .caller import Caller
from .download import Download
from .responses import error_response, json_response


@dataclass(frozen=True)
class Click:
    """What the browser sent. `key` is the same for all the requests of one click."""

    reference: Reference
    button: str
    key: str
    answers: Sequence[Answer]


class Press:
    """The response to a click that `authorize` has allowed. Its work is finished even if the browser leaves."""

    def __init__(
        self,
        caller: Caller,
        click: Click,
        *,
        registry: Registry,
        supervisor: Supervisor,
        telemetry: Telemetry,
        new_uploads: Callable[[Visitor, Call], Uploads],
    ) -> None:
        self._caller = caller
        self._click = click
        self._registry = registry
        self._supervisor = supervisor
        self._telemetry = telemetry
        self._call = call_for(click.reference, caller.visitor, caller.request.scope)
        self._uploads = new_uploads(caller.visitor, self._call)
        self._result: Result | None = None
        self._left_running: set[asyncio.Task[Any]] = set()
        self._hooks: asyncio.Task[object] | None = None
        self._reply: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()
        self._replied = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        work = self._work = self._supervisor.spawn_call(self._carry())
        try:
            either: list[asyncio.Future[Any]] = [work, self._reply]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            await (self._reply.result() if self._reply.done() else self._cut_short(work))(scope, receive, send)
        finally:
            self._replied.set()
            # The server waits at shutdown only for its requests.
            with anyio.CancelScope(shield=True):
                await asyncio.wait([work])
                if self._hooks:
                    await asyncio.wait([self._hooks])

    async def _carry(self) -> None:
        try:
            # All of these end before the reply does, so that the next request finds them free on any worker.
            async with AsyncExitStack() as held:
                key = Key("press", self._caller.visitor.viewer, self._click.key)
                attempt = await once.begin(self._caller.once, key)
                held.push_async_callback(attempt.close)
                held.callback((await self._caller.open_stream()).release)
                held.push_async_callback(self._release, await self._claim())
                held.callback(self._uploads.close)
                reply = await self._take_step(attempt)
            if self._reply.done():
                return  # It was a download.
            if "cards" not in reply:
                reply["cards"] = await self._redraw()
            self._reply.set_result(json_response(reply))
        except Failure as failure:
            failure.log()
            self._reply.set_result(error_response(failure))

    async def _claim(self) -> Attempt:
        """Hold this visitor's button, so that another click or tab cannot run it at the same time."""
        key = Key("button", self._caller.visitor.viewer, self._click.button)
        while True:
            try:
                return await once.begin(self._caller.once, key)
            except once.SentBefore as held:
                if held.record.state != "in_doubt":
                    raise Failure("already_running") from None
                # The holder's worker died. Every request that sees this tries the same next key, so one wins.
                key = key._replace(name=f"{self._click.button}.{held.record.attempt}")

    async def _release(self, claim: Attempt) -> None:
        """The code of a call that timed out may run on, and the button stays held until it has ended."""
        if self._left_running:
            asyncio.gather(*self._left_running, return_exceptions=True).add_done_callback(lambda _: claim.close())
        else:
            await claim.close()

    async def _take_step(self, attempt: Attempt) -> Frame:
        caller, click = self._caller, self._click
        drawing = await caller.cards.draw(click.reference, caller.visitor, caller.request.scope)
        button = drawing.buttons.get(click.button)
        if button is None:
            return {"outcome": "changed", "cards": drawing.cards}
        result = self._result = Result(button.function.name, button.arguments)
        timeout = caller.settings.timeouts.function
        report = CallReport(self._telemetry, button.function, self._call)
        with report.span():
            step = await next_step(button.function, result, self._call, click.answers, self._uploads, timeout)
            if isinstance(step, OpenQuestion):
                return {"outcome": "question", "question": step.frame(step.digest), "cards": drawing.cards}
            try:
                if step is not None:
                    await self._execute(button, step, result, attempt)
            finally:
                report.end(result)
                self._start_hooks(result)
        return _outcome_of(result)

    async def _execute(self, button: ButtonCall, values: dict[str, Any], result: Result, attempt: Attempt) -> None:
        timeouts = self._caller.settings.timeouts
        download = Download(button.function, timeouts.idle, self._replied, self._work)
        attempt.may_have_happened = True
        with leftovers() as running:
            await execute(download.wrapped, values, result, self._call, timeouts.function)
        if download.is_ready and result.outcome == "done":
            self._reply.set_result(download)
            await download.finished(result)
        if result.status == "in_doubt":
            self._left_running = running
            await attempt.note({"outcome": result.status})
        else:
            await attempt.done({"outcome": result.status})

    async def _redraw(self) -> list[Frame] | None:
        """Draw the card after the press. A failure to draw must not hide what the press has done."""
        caller = self._caller
        try:
            return (await caller.cards.draw(self._click.reference, caller.visitor, caller.request.scope)).cards
        except Failure as failure:
            failure.log()
            return None

    def _start_hooks(self, result: Result) -> None:
        if self._registry.on_call:
            record = result.record(self._call)
            self._hooks = self._supervisor.spawn(self._registry.report_call(self._call.identity, record))

    def _cut_short(self, work: asyncio.Task[object]) -> ASGIApp:
        """The reply once the shutdown deadline has ended the work."""
        if not work.cancelled():
            work.result()
        if self._result and self._result.has_begun:
            return json_response({**_outcome_of(self._result), "cards": None})
        return error_response(Failure("overloaded", retry_after="1"))


def _outcome_of(result: Result) -> Frame:
    if result.outcome == "invalid":
        logger.error("A button has arguments that %s does not take. %a", result.name, str(result.error))
    is_for_the_visitor = result.outcome == result.status == "failed" and isinstance(result.error, FunctionError)
    message = str(result.error)[:2000] if is_for_the_visitor else ""
    return {"outcome": result.status, "message": message or None}
