"""Call the host's code, whether it is sync or async. Every callback passes through `CallbackGroup.call`."""

import asyncio
import inspect
import math
import sys
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar
from starlette.exceptions import HTTPException
from starlette.types import Scope

from ..errors import AgoError, ConfigurationError, Failure
from .leftovers import track

T = TypeVar("T")
MaybeAwaitable: TypeAlias = T | Awaitable[T]
# Code that reuses argparse or click may exit. Raised in a task of ours, that would end the whole server.
HOST_ERRORS = (Exception, SystemExit)
THREADS_PER_GROUP = 40


async def _run_in_thread(work: Callable[[], T]) -> T:
    def run() -> tuple[T, dict[ContextVar[Any], Any]]:
        before = copy_context()
        return work(), _changes(before, copy_context())

    outcome, changes = await to_thread.run_sync(run, limiter=CapacityLimiter(math.inf))
    _set_all(changes)
    return outcome


def _changes(before: Context, after: Context) -> dict[ContextVar[Any], Any]:
    return {name: value for name, value in after.items() if name not in before or before[name] is not value}


def _set_all(values: Mapping[ContextVar[Any], Any]) -> None:
    for variable, value in values.items():
        variable.set(value)


@dataclass
class Wrappers:
    """What a framework needs done for the host's callbacks, such as renewing its database connections.

    Attributes:
        on_request: Called in the task of each request, before any callback.
        run_in_thread: Runs a sync callback. The context variables that it sets are then set in the calling task.
        in_task: Entered around an async callback.
    """

    on_request: Callable[[Scope], None] = lambda scope: None
    run_in_thread: Callable[[Callable[[], Any]], Coroutine[Any, Any, Any]] = _run_in_thread
    in_task: Callable[[], AbstractAsyncContextManager[object]] = nullcontext


wrappers = Wrappers()


class CallbackGroup:
    """Runs one kind of callback. Sync ones get threads that count neither against Starlette's nor another group's.

    The count is kept per event loop, so a forked worker starts afresh.
    """

    def __init__(self, name: str) -> None:
        self._free_threads: RunVar[asyncio.Semaphore] = RunVar(name)

    async def call(
        self, callback: Callable[..., MaybeAwaitable[T]], *arguments: object, wait_for_thread: bool = False
    ) -> T:
        """Return the callback's result. Sync or async, the context variables that it sets stay set for the caller.

        A thread cannot be cancelled. It runs on and its result is dropped, unless `wait_for_thread` is set.
        """
        if inspect.iscoroutinefunction(callback):
            async with wrappers.in_task():
                return await callback(*arguments)  # type: ignore[no-any-return]
        result = await self._in_thread(partial(callback, *arguments), wait_for_thread)
        if not inspect.isawaitable(result):
            return result
        async with wrappers.in_task():
            return await result

    async def _in_thread(self, work: Callable[[], T], wait_for_thread: bool) -> T:
        free_threads = self._free_threads.get(None)
        if free_threads is None:
            free_threads = asyncio.Semaphore(THREADS_PER_GROUP)
            self._free_threads.set(free_threads)
        await free_threads.acquire()
        context = copy_context()
        # In a task of its own, so that a thread counts until it really ends, even if its caller has given up.
        thread: asyncio.Task[T | _Raised] = asyncio.create_task(
            wrappers.run_in_thread(partial(_attempt, work)), context=context
        )
        thread.add_done_callback(lambda _: free_threads.release())
        track(thread)
        try:
            outcome = await asyncio.shield(thread)
        except asyncio.CancelledError:
            if not wait_for_thread:
                raise
            outcome = await thread
        _set_all(_changes(copy_context(), context))
        if isinstance(outcome, _Raised):
            raise outcome.error
        return outcome


@dataclass
class _Raised:
    error: BaseException


def _attempt(work: Callable[[], T]) -> T | _Raised:
    """Return an exception as a value: a future cannot hold `StopIteration`, nor a task `SystemExit`."""
    try:
        return work()
    except HOST_ERRORS as error:
        return _Raised(error)


# Apart, so that one kind that hangs leaves the others running.
GUARDS = CallbackGroup("identify, jwt, tenant, authorize and rates")
PROVIDERS = CallbackGroup("available, context and on_message")
FUNCTIONS = CallbackGroup("server functions and their questions")
HOOKS = CallbackGroup("on_reply and on_call")


def signature_of(callback: Callable[..., object]) -> inspect.Signature:
    """A callback's signature, even if a type in it exists only under `TYPE_CHECKING`."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(callback, annotation_format=Format.FORWARDREF)
    return inspect.signature(callback)


def require_parameters(name: str, callback: Callable[..., object], *parameters: str) -> None:
    """Refuse at start-up a callback that would fail on its first request."""
    try:
        signature_of(callback).bind(*parameters)
    except TypeError:
        raise ConfigurationError(f"{name} must be a function that takes ({', '.join(parameters)}).") from None
    except ValueError:
        pass  # Some built-in callables have no signature to check.


async def call_guard(
    name: str,
    callback: Callable[..., MaybeAwaitable[T]],
    *arguments: object,
    within: float,
    group: CallbackGroup = GUARDS,
    code: str = "identity_error",
) -> T:
    """Call code that decides who a visitor is or what they may do.

    Whatever it raises refuses the request, and so does taking longer than `within` seconds. `code` is the error
    for a fault of its own.
    """
    deadline = asyncio.timeout(within)
    try:
        async with deadline:
            return await group.call(callback, *arguments)
    except Failure:
        raise
    except AgoError as error:
        raise Failure(code, cause=f"{name} failed. {error}") from None
    except HOST_ERRORS as error:
        if deadline.expired():
            cause = f"{name} took longer than Timeouts.function ({within:g} s). Check what it waits for."
            raise Failure(code, cause=cause) from None
        status = error.status_code if isinstance(error, HTTPException) else 500
        if status == 401 or 300 <= status < 400:
            raise Failure("sign_in_required") from None
        if 400 <= status < 500:
            raise Failure("forbidden") from None
        # This code handles tokens and messages, which an exception's text often quotes: keep only where it came from.
        place = traceback.extract_tb(error.__traceback__)[-4:]
        trail = " > ".join(f"{frame.name} ({frame.filename}:{frame.lineno})" for frame in place)
        fix = "Fix it, or raise a Refusal, or HTTPException(401) for a sign-out."
        cause = f"{name} raised {type(error).__name__} in {trail}. {fix}"
        raise Failure(code, cause=cause) from None
