"""Take identity from a FastAPI dependency. Needs the `fastapi` extra."""

from collections.abc import Awaitable, Callable, Iterable
from inspect import Parameter
from typing import Any

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError

from .errors import ConfigurationError, Failure, quoted
from .functions.fastapi_adapter import Resolver
from .identity import Identity

__all__ = ["from_dependency"]


def from_dependency(
    dependency: Callable[..., Any], signed_out: type[Exception] | Iterable[type[Exception]] = ()
) -> Callable[[Request], Awaitable[Identity | None]]:
    """Identify visitors with a dependency that returns an `Identity` or `None`.

    A mount gets none of the host's dependencies, so this runs one as a route of its own would.

    Args:
        dependency: The function itself, as you would pass it to `Depends`.
        signed_out: The host's exceptions that mean "please sign in".
    """
    if not callable(dependency):
        raise ConfigurationError("from_dependency takes the function itself, not Depends(...) or its result.")
    sign_outs = tuple(signed_out) if isinstance(signed_out, Iterable) else (signed_out,)
    if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in sign_outs):
        raise ConfigurationError("signed_out must list exception classes, such as (NotSignedIn,).")
    resolver = Resolver([Parameter("identity", Parameter.KEYWORD_ONLY, default=Depends(dependency))])

    async def identify(request: Request) -> Identity | None:
        # What a dependency puts in `request.state` then reaches `tenant` and `authorize`.
        request.scope.setdefault("state", {})
        try:
            return await resolver.run(request.scope, _identity_among)
        except sign_outs:
            raise Failure("sign_in_required") from None
        except RequestValidationError as error:
            # A 422 in a route of the host's own: a required header or cookie is missing or malformed.
            place = quoted(".".join(map(str, error.errors()[0]["loc"])))
            cause = f"The identity dependency needs a valid {place}. Make it optional and return None without it."
            raise Failure("forbidden", cause=cause) from None

    return identify


async def _identity_among(values: dict[str, Any]) -> Identity | None:
    identity: Identity | None = values["identity"]
    return identity
