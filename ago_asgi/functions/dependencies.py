"""Open a function's FastAPI dependencies for one call, and close them when the function has really returned."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from inspect import Parameter
from typing import Any, Generic, TypeVar

from fastapi.exceptions import FastAPIError, RequestValidationError
from starlette.types import Scope

from ..errors import ConfigurationError, log_exception, quoted
from ..runtime.leftovers import track
from .call import FunctionError
from .fastapi_adapter import Resolver

T = TypeVar("T")
_NO_REQUEST: Scope = {"type": "http", "method": "POST", "path": "/", "headers": []}
# The event loop keeps only weak references to tasks.
_closing: set[asyncio.Task[Any]] = set()


class Interrupted(Exception):
    """What a `yield` dependency sees when its function took too long, or a shutdown cut it off."""


class Dependencies:
    """The parameters of one function that are declared with `Depends`."""

    def __init__(self, parameters: Sequence[Parameter], function_name: str) -> None:
        self._name = function_name
        self._resolver = Resolver(parameters)
        try:
            self._resolver.check()
        except (FastAPIError, AssertionError, TypeError) as error:
            raise ConfigurationError(f"FastAPI cannot use a dependency of {function_name}: {error}") from None

    async def around(self, invoke: Callable[[dict[str, Any]], Awaitable[T]], scope: Scope | None) -> T:
        """Await `invoke` with the dependencies' values. `scope` is the visitor's request, or has only an app."""
        scope = scope or {}
        if "type" not in scope and self._resolver.needs_request(scope.get("app")):
            raise FunctionError(f"A dependency of {self._name} needs a request, and the Python client has none.")
        invocation = _Invocation(invoke)
        task = asyncio.create_task(self._resolve_and_run(invocation, {**_NO_REQUEST, **scope}))
        track(task)
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            invocation.interrupt()
            _closing.add(task)
            task.add_done_callback(self._closed_late)
            raise
        return task.result()

    async def _resolve_and_run(self, invocation: "_Invocation[T]", scope: Scope) -> T:
        # Calls run side by side, so each gets a `request.state` of its own.
        own_scope = {**scope, "query_string": b"", "state": dict(scope.get("state", {}))}
        try:
            return await self._resolver.run(own_scope, invocation.run)
        except RequestValidationError as error:
            place = quoted(".".join(map(str, error.errors()[0]["loc"])))
            raise RuntimeError(f"A dependency needs a valid {place}. It gets neither body nor query.") from None
        except SystemExit as error:
            raise RuntimeError("A dependency tried to exit the process.") from error
        except FastAPIError:
            if invocation.error is None:
                raise
        # FastAPI complained that a dependency swallowed the function's exception. The call failed all the same.
        raise invocation.error

    def _closed_late(self, task: asyncio.Task[Any]) -> None:
        _closing.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Interrupted | FunctionError):
            log_exception(f"The server function {self._name} failed after its call had ended.", error)


class _Invocation(Generic[T]):
    """Lets a cancellation reach the function alone. A dependency cancelled as it opens or closes would leak."""

    def __init__(self, invoke: Callable[[dict[str, Any]], Awaitable[T]]) -> None:
        self.error: Exception | None = None
        self._invoke = invoke
        self._interrupted = False
        self._running_in: asyncio.Task[Any] | None = None

    def interrupt(self) -> None:
        self._interrupted = True
        if self._running_in:
            self._running_in.cancel()

    async def run(self, values: dict[str, Any]) -> T:
        self._running_in = asyncio.current_task()
        try:
            if self._interrupted:
                raise Interrupted
            return await self._invoke(values)
        except asyncio.CancelledError:
            # Raise an ordinary exception, so that a dependency's `except Exception: rollback()` runs.
            self.error = Interrupted()
            raise self.error from None
        except Exception as error:
            self.error = error
            raise
        finally:
            if self._running_in:
                self._running_in.uncancel()
            self._running_in = None
