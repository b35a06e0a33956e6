"""Take identity from a FastAPI dependency. Needs the `fastapi` extra."""

from collections.abc import Awaitable, Callable, Iterable
from types import SimpleNamespace
from typing import Any

from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi.routing import APIRoute
from starlette.types import Message

from .errors import ConfigurationError, Failure, quoted
from .identity import Identity

__all__ = ["from_dependency"]

_RESULT = "ago_asgi.identity"


def from_dependency(
    dependency: Callable[..., Any], signed_out: type[Exception] | Iterable[type[Exception]] = ()
) -> Callable[[Request], Awaitable[Identity | None]]:
    """Identify visitors with a dependency that returns an `Identity` or `None`.

    A mount gets none of the host's dependencies, so this runs one as a route of its own would.
    `signed_out` lists the host's exceptions that mean "please sign in".
    """
    if not callable(dependency):
        raise ConfigurationError("from_dependency takes the function itself, not Depends(...) or its result.")
    sign_outs = tuple(signed_out) if isinstance(signed_out, Iterable) else (signed_out,)
    if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in sign_outs):
        raise ConfigurationError("signed_out must list exception classes, such as (NotSignedIn,).")
    routes: dict[tuple[object, str], APIRoute] = {}

    async def endpoint(request: Request, identity: Any = Depends(dependency)) -> Response:
        request.scope[_RESULT].identity = identity
        return Response()

    async def identify(request: Request) -> Identity | None:
        host = request.scope.get("app")
        # FastAPI would look for the parameters of a mount such as "/{shop}/ago" in the query unless the path has them.
        path = "/" + "/".join(f"{{{name}}}" for name in request.path_params)
        if (host, path) not in routes:
            provider = host if hasattr(host, "dependency_overrides") else None
            routes[host, path] = APIRoute(path, endpoint, dependency_overrides_provider=provider)
        result = SimpleNamespace()
        request.scope.setdefault("state", {})
        # Without the host's exception handlers, which would turn a refusal into a page or a redirect.
        scope = {**request.scope, _RESULT: result, "starlette.exception_handlers": ({}, {})}
        try:
            await AsyncExitStackMiddleware(routes[host, path].app)(scope, _no_body, _discard)
        except sign_outs:
            raise Failure("sign_in_required") from None
        except RequestValidationError as error:
            # A 422 in a route of the host's own: a required header or cookie is missing or malformed.
            place = quoted(".".join(map(str, error.errors()[0]["loc"])))
            cause = f"The identity dependency needs a valid {place}. Make it optional and return None without it."
            raise Failure("forbidden", cause=cause) from None
        identity: Identity | None = result.identity
        return identity

    return identify


async def _no_body() -> Message:
    return {"type": "http.request", "body": b""}


async def _discard(message: Message) -> None:
    """The inner route's response, with any cookie that the dependency set, goes nowhere."""
