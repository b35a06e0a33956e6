"""Call the host's code, whether it is sync or async."""

import inspect
import traceback
from collections.abc import Awaitable, Callable
from typing import TypeAlias, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from .errors import AgoError, ConfigurationError, Failure

T = TypeVar("T")
MaybeAwaitable: TypeAlias = T | Awaitable[T]
# Code that reuses argparse or click may exit. Raised in a task of ours, that would end the whole server.
HOST_ERRORS = (Exception, SystemExit)


def require_parameters(name: str, callback: Callable[..., object], *parameters: str) -> None:
    """Refuse at start-up a callback that would fail on its first request."""
    try:
        inspect.signature(callback).bind(*parameters)
    except TypeError:
        raise ConfigurationError(f"{name} must be a function that takes ({', '.join(parameters)}).") from None
    except ValueError:
        pass  # Some built-in callables have no signature to check.


async def call(callback: Callable[..., MaybeAwaitable[T]], *arguments: object) -> T:
    """Sync code may block, so it runs in a thread, as it would in a Starlette route."""
    if inspect.iscoroutinefunction(callback):
        result: MaybeAwaitable[T] = callback(*arguments)
    else:
        result = await run_in_threadpool(callback, *arguments)
    return await result if inspect.isawaitable(result) else result


async def call_guard(name: str, callback: Callable[..., MaybeAwaitable[T]], *arguments: object) -> T:
    """Call code that decides who a visitor is or what they may do. Whatever it raises refuses the request."""
    try:
        return await call(callback, *arguments)
    except Failure:
        raise
    except AgoError as error:
        raise Failure("identity_error", cause=f"{name} failed. {error}") from None
    except HOST_ERRORS as error:
        status = error.status_code if isinstance(error, HTTPException) else 500
        if status == 401 or 300 <= status < 400:
            raise Failure("sign_in_required") from None
        if 400 <= status < 500:
            raise Failure("forbidden") from None
        # This code handles tokens, and an exception's text often quotes its input: keep only where it came from.
        place = traceback.extract_tb(error.__traceback__)[-4:]
        trail = " > ".join(f"{frame.name} ({frame.filename}:{frame.lineno})" for frame in place)
        cause = f"{name} raised {type(error).__name__} in {trail}. Fix it, or raise HTTPException(401) for a sign-out."
        raise Failure("identity_error", cause=cause) from None
