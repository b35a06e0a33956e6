"""Send what a button's function returns as a file, while its dependencies are still open."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from copy import copy
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ..errors import Failure, log_exception, logger
from ..functions.call import Call, FunctionError, InDoubt
from ..functions.definition import ServerFunction
from ..functions.routes.handler import RouteHandler
from ..functions.runner import Result
from ..runtime.callbacks import HOST_ERRORS
from .responses import error_response

_RESULT = {"note": "The visitor was sent a file."}
_KEPT_HEADERS = (b"content-type", b"content-length", b"content-encoding")
_OWN_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class Download:
    """Stands in for the handler of a button's function. To the runner, the call is over once it returns a file.

    So the function's timeout does not cover the sending, which gives up after `idle` seconds with no progress.
    `sent` lets the function's dependencies close. `press` is the task that then awaits `finished`.
    """

    def __init__(self, function: ServerFunction, idle: float, sent: asyncio.Event, press: asyncio.Task[object]) -> None:
        self._name = function.name
        self._handler = function.handler
        self._idle = idle
        self._file: asyncio.Future[Response] = asyncio.get_running_loop().create_future()
        self._sent = sent
        self._press = press
        self._has_succeeded = False
        self.function = self._handler.function
        self.docstring = self._handler.docstring
        self.result_of = self._handler.result_of
        # What to execute in place of `function`.
        self.wrapped = copy(function)
        self.wrapped.handler = self

    @property
    def is_ready(self) -> bool:
        return self._file.done()

    async def run(self, values: dict[str, Any], call: Call, use: Callable[[Any], Awaitable[Any]]) -> Any:
        async def use_or_hold(returned: Any) -> Any:
            if not self._is_file(returned):
                return await use(returned)
            self._file.set_result(returned)
            return await self._sent.wait()

        # The log must know whether an exception could quote the visitor's answers.
        self._context = copy_context()
        running = self._running = asyncio.ensure_future(self._handler.run(values, call, use_or_hold))
        try:
            await asyncio.wait([running, self._file], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._sent.set()
            running.cancel()
            await running
            raise
        return dict(_RESULT) if self.is_ready else running.result()

    async def finished(self, result: Result) -> None:
        """Wait until the file has been sent and its function's dependencies have closed, which may fail the call."""
        try:
            await self._running
        except HOST_ERRORS as error:
            log_exception(f"A dependency of {self._name} failed, so its download was cut.", error)
            result.outcome, result.value, result.error = "failed", None, error
        else:
            self._has_succeeded = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_started = False
        clock = asyncio.get_running_loop().time

        async def send_as_attachment(message: Message) -> None:
            nonlocal has_started
            is_start = message["type"] == "http.response.start"
            is_last = not (is_start or message.get("more_body"))
            if is_last:
                # The transaction is committed and the button is free before the browser has the whole file.
                self._sent.set()
                await asyncio.wait([self._press])
                if not self._has_succeeded:
                    return
            has_started = True
            await send({**message, "status": 200, "headers": _safe(message["headers"])} if is_start else message)
            # After the last message, only the response's background task is left.
            stalled.reschedule(None if is_last else clock() + self._idle)

        try:
            async with asyncio.timeout(self._idle) as stalled:
                # Without the press's own headers and the server's extensions, a `FileResponse` sends all of its file.
                await self._file.result()({**scope, "headers": [], "extensions": {}}, receive, send_as_attachment)
        except ClientDisconnect:
            pass
        except HOST_ERRORS as error:
            self._context.run(log_exception, f"The download from {self._name} could not be sent to its end.", error)
            if not has_started:
                self._sent.set()
                await asyncio.wait([self._press])
                await error_response(Failure("action_in_doubt"))(scope, receive, send)

    def _is_file(self, returned: object) -> bool:
        if not isinstance(returned, Response):
            return False
        if isinstance(self._handler, RouteHandler):
            return "content-disposition" in returned.headers
        if returned.status_code < 300:
            return True
        message = "%s returned a response with status %d, which is no download. Use a Link, or raise FunctionError."
        logger.error(message, self._name, returned.status_code)
        raise FunctionError() if 400 <= returned.status_code < 500 else InDoubt()


def _safe(given: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """The headers of a file that no browser will show, run or keep. Cookies and all others are left out."""
    headers = {name.lower(): value for name, value in given}
    _, separator, filename = headers.get(b"content-disposition", b"").partition(b";")
    kept = [(name, headers[name]) for name in _KEPT_HEADERS if name in headers]
    return [*kept, (b"content-disposition", b"attachment" + separator + filename), *_OWN_HEADERS]
