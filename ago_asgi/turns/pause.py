"""Answer one pause on the server: ask for approvals, run the functions, submit the results.

Only the turn's own task runs a function. A visitor's decision, from whichever worker, merely settles a future here.
"""

import asyncio
import secrets
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from ..backends import Signal
from ..callbacks import HOST_ERRORS
from ..callbacks import call as call_host
from ..errors import Failure, log_exception, logger, quoted
from ..functions.call import Approval, Call, FunctionError
from ..functions.definition import ServerFunction
from ..protocol.frames import Frame, objects_at, text_at
from ..protocol.names import OWN_ID_PREFIX, server_function_in
from ..upstream.client import Outgoing
from ..upstream.paths import api_path
from .screen import REJECTED, is_browser_call

if TYPE_CHECKING:
    from .run import Run

T = TypeVar("T")
_FAILED = {"error": "The call failed."}


class Superseded(Exception):
    """The turn was stopped or replaced before a function could start."""


class Pause:
    """The function calls of one stream from AGO, up to its `WAITING_CLIENT` frame."""

    def __init__(self, run: "Run") -> None:
        self.server_calls: dict[str, Frame] = {}
        self.browser_frames: list[Frame] = []
        self.waiting: Frame | None = None
        self._run = run
        self._decisions: dict[str, asyncio.Future[bool]] = {}
        self._results: dict[str, asyncio.Future[None]] = {}

    @property
    def awaits_approval(self) -> bool:
        return bool(self._decisions)

    def hear(self, signal: Signal) -> bool:
        if signal.kind == "result" and (result := self._results.pop(signal.subject, None)) and not result.done():
            result.set_result(None)
            return True
        if signal.kind in ("confirm", "reject"):
            decision = self._decisions.pop(signal.subject, None)
            if decision and not decision.done():
                decision.set_result(signal.kind == "confirm")
                return True
        return False

    def withdraw_approvals(self) -> None:
        self._decisions.clear()

    def release_browser_frames(self) -> list[str]:
        """Show the calls that were held back, and return their ids."""
        frames, self.browser_frames = self.browser_frames, []
        identified = [frame for frame in frames if frame.get("id")]
        # AGO's client would run a bare announcement that came first, and never submit its result.
        for frame in identified or frames:
            self._run.show(frame)
        return list(dict.fromkeys(str(frame["id"]) for frame in identified))

    async def answer_server_calls(self) -> None:
        owed = (self.waiting or {}).get("waiting_tool_call_ids")
        calls = {id: call for id, call in self.server_calls.items() if not isinstance(owed, list) or id in owed}
        if not calls:
            return
        timeouts = self._run.timeouts
        lifetime = timeouts.approval + timeouts.function + timeouts.replay
        await self._run.backends.flags.add([f"server-call:{call_id}" for call_id in calls], lifetime)
        # Each task shows its approval before it first waits, so a reader gets them all together.
        tasks = {id: asyncio.create_task(self._outcome(id, call)) for id, call in calls.items()}
        try:
            while tasks:
                await asyncio.wait(tasks.values(), return_when=asyncio.FIRST_COMPLETED)
                # Each as it ends, so that AGO knows what was done even if the turn is stopped before the rest.
                # One by one, so that AGO sees exactly one of them as the last.
                for call_id in [id for id, task in tasks.items() if task.done()]:
                    await self._submit(call_id, tasks.pop(call_id).result())
        finally:
            for task in tasks.values():
                task.cancel()
            await asyncio.gather(*tasks.values(), return_exceptions=True)

    async def answer_for_the_browser(self) -> None:
        """For a caller that knows no pauses: wait for the results that it submits, and fail the rest."""
        run = self._run
        declared = {text_at(function, "name") for function in objects_at(run.plan.request.fields, "client_functions")}
        calls = {str(frame["id"]): frame for frame in self.browser_frames if frame.get("id") and is_browser_call(frame)}
        self.browser_frames = [call for call in calls.values() if text_at(call, "function_name") in declared]
        self._results = {id: asyncio.get_running_loop().create_future() for id in self.release_browser_frames()}
        results = dict(self._results)
        if results:
            await asyncio.wait(results.values(), timeout=run.timeouts.function)
        for call_id in calls:
            if call_id not in results or not results[call_id].done():
                await self._submit(call_id, {"error": "The page did not answer this call."})

    async def _submit(self, call_id: str, outcome: Frame) -> None:
        form_data = {"_type": "client_function_result", **outcome}
        request = Outgoing("POST", api_path("tool-calls", call_id, "submit"), {"formData": form_data})
        answer = await self._run.shared.upstream.call(self._run.plan.visitor, request)
        if not answer.ok:
            cause = f"AGO refused a function's result with status {answer.status}. Check the agent's logs."
            raise Failure("upstream_error", cause=cause)

    async def _outcome(self, call_id: str, call: Frame) -> Frame:
        name = server_function_in(call) or ""
        function = self._run.functions.get(name)
        if function is None:
            logger.warning("The agent called %s, which this visitor was not offered.", quoted(name))
            return {"error": "There is no such function."}
        try:
            arguments = function.arguments.validate(call.get("arguments"))
            if function.confirm and not await self._approved(function, arguments):
                return {"result": REJECTED}
            return {"result": await self._execute(function, call_id, call, arguments)}
        except FunctionError as error:
            return {"error": str(error)[:2000] or _FAILED["error"]}
        except (Superseded, Failure):
            raise
        except HOST_ERRORS as error:
            log_exception(f"The server function {name} failed. The agent is told only that.", error)
            return _FAILED

    async def _approved(self, function: ServerFunction, arguments: dict[str, Any]) -> bool:
        run = self._run
        assert function.confirm
        call = Call(run.plan.visitor.identity, run.turn.conversation_id, run.turn.message_id)
        approval = Approval(function.name, arguments, await function.confirm(arguments, call))
        try:
            if run.plan.approve:
                async with asyncio.timeout(run.timeouts.approval):
                    granted = await call_host(run.plan.approve, approval) is True
            else:
                granted = await self._ask_visitor(approval)
        except TimeoutError:
            raise FunctionError("The user did not decide in time, so nothing was done.") from None
        if granted:
            await self._check_still_wanted()
        return granted

    async def _ask_visitor(self, approval: Approval) -> bool:
        run = self._run
        id = f"{OWN_ID_PREFIX}{run.backends.bus.worker}-{secrets.token_hex(12)}"
        frame = {"tool_call_data": True, "type": "confirmation_input", "id": id, "tool_name": approval.name}
        frame["message"] = approval.text
        decision = self._decisions[id] = asyncio.get_running_loop().create_future()
        run.show({**frame, "status": "waiting_input"})
        status = "canceled"
        try:
            async with asyncio.timeout(run.timeouts.approval):
                status = "confirmed" if await decision else "rejected"
        except TimeoutError:
            status = "expired"
            raise
        finally:
            self._decisions.pop(id, None)
            run.show({**frame, "status": status})
        return status == "confirmed"

    async def _check_still_wanted(self) -> None:
        """A stop or a newer message that reached AGO by a way unknown to us must still prevent the call."""
        run, turn = self._run, self._run.turn
        request = Outgoing("GET", api_path("conversations", turn.conversation_id or ""))
        answer = await run.shared.upstream.call(run.plan.visitor, request)
        if not answer.ok:
            cause = f"AGO answered {request} with status {answer.status}, so an approved function was not run."
            raise Failure("upstream_error", cause=cause)
        reached = False
        for message in objects_at(answer.data, "messages"):
            if message.get("id") == turn.message_id:
                reached = True
                if message.get("status") in ("CANCELED", "DONE", "ERROR"):
                    raise Superseded
            elif reached and message.get("role") == "user":
                raise Superseded

    async def _execute(self, function: ServerFunction, call_id: str, call: Frame, arguments: dict[str, Any]) -> Any:
        run = self._run
        if run.stopped:
            raise Superseded
        activity = _Activity(run, function.name, call_id, call.get("arguments"))
        circumstances = Call(
            run.plan.visitor.identity, run.turn.conversation_id, run.turn.message_id, activity.progress
        )
        status, result = "failed", None
        try:
            result = await _within(run.timeouts.function, function.name, function.run(arguments, circumstances))
            status = "done"
            return result
        finally:
            activity.end(status, result)


class _Activity:
    """What the visitor sees of one running function."""

    def __init__(self, run: "Run", name: str, call_id: str, arguments: object) -> None:
        self._run = run
        self._name = name
        self._call_id = call_id
        self._details = {"arguments": arguments}
        self._loop = asyncio.get_running_loop()
        self._step: Frame | None = None
        self._steps = 0
        self._open = run.shared.screen.mode_of(name) != "hidden"
        self._show("running", self._details)

    def progress(self, text: str) -> None:
        # A sync function reports from its own thread.
        self._loop.call_soon_threadsafe(self._begin_step, text)

    def end(self, status: str, result: object) -> None:
        self._end_step(status)
        self._open = False
        self._show(status, {**self._details, "result": result})

    def _show(self, status: str, details: Frame) -> None:
        if shown := self._run.shared.screen.server_call(self._name, self._call_id, status, details):
            self._run.show({"tool_call_data": True, **shown})

    def _begin_step(self, text: str) -> None:
        if not self._open:
            return
        self._end_step("done")
        self._steps += 1
        id = f"{self._run.shared.screen.own_id(self._call_id)}-{self._steps}"
        self._step = {"tool_call_data": True, "type": "progress_indicator", "id": id, "tool_name": self._name}
        self._step["message"] = text
        self._run.show({**self._step, "status": "running"})

    def _end_step(self, status: str) -> None:
        if self._step:
            self._run.show({**self._step, "status": status})


async def _within(seconds: float, name: str, work: Coroutine[Any, Any, T]) -> T:
    """In a task of its own, so that a function that ignores its cancellation cannot hold the turn."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        unfinished = task.cancel()
    if unfinished:
        logger.error("The server function %s outlasted Timeouts.function. Raise it if that is expected.", name)
        raise FunctionError("The call took too long. It may or may not have taken effect.")
    if task.cancelled():
        raise RuntimeError("The function was cancelled.")
    if isinstance(error := task.exception(), Failure):
        # As from the Python client, inside the function: it fails this call and not the turn.
        raise RuntimeError(str(error)) from error
    return task.result()
