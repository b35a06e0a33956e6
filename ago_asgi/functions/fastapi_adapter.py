"""Resolve FastAPI dependencies outside a route of the host's.

FastAPI documents no way to do that, so this module runs a route of its own. That relies on undocumented names,
and `tests/python/test_fastapi_adapter.py` fails by name when a release changes them.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from inspect import Parameter, Signature
from typing import Any, TypeVar

from fastapi import Depends, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi.routing import APIRoute
from starlette.types import Message, Scope

T = TypeVar("T")
_USE = "ago_asgi.use_dependencies"
_REQUEST = Parameter("ago_asgi_request", Parameter.KEYWORD_ONLY, annotation=Request)


class Resolver:
    """Gives values to parameters that are declared with `Depends`."""

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        async def endpoint(ago_asgi_request: Request, **values: Any) -> Response:
            await ago_asgi_request.scope[_USE](values)
            return Response()

        by_name = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters]
        endpoint.__signature__ = Signature([_REQUEST, *by_name])  # type: ignore[attr-defined]
        self._endpoint = endpoint
        self._routes: dict[tuple[object, str], APIRoute] = {}

    def check(self) -> None:
        """Raise now whatever FastAPI has against these parameters."""
        self._route({})

    def needs_request(self, app: object = None) -> bool:
        """Whether any dependency, however deep and as `app` overrides it, takes the request or a required part."""
        overrides = getattr(app, "dependency_overrides", {})
        return any(_needs_request(dependant, overrides) for dependant in self._route({}).dependant.dependencies)

    async def run(self, scope: Scope, use: Callable[[dict[str, Any]], Awaitable[T]]) -> T:
        """Resolve the dependencies against `scope`, await `use` with their values, and close them.

        They get no body. A `yield` dependency sees what `use` raises, as it would see a route's exception.
        """
        results: list[T] = []

        async def keep_result(values: dict[str, Any]) -> None:
            results.append(await use(values))

        # Without the host's exception handlers, which would turn a refusal into a page or a redirect.
        own_scope = {**scope, _USE: keep_result, "starlette.exception_handlers": ({}, {})}
        await AsyncExitStackMiddleware(self._route(scope).app)(own_scope, _no_body, _discard)
        return results[0]

    def _route(self, scope: Scope) -> APIRoute:
        host = scope.get("app")
        # FastAPI would look for the parameters of a mount such as "/{shop}/ago" in the query unless the path has them.
        path = "/" + "/".join(f"{{{name}}}" for name in scope.get("path_params", ()))
        if (host, path) not in self._routes:
            provider = host if hasattr(host, "dependency_overrides") else None
            self._routes[host, path] = APIRoute(path, self._endpoint, dependency_overrides_provider=provider)
        return self._routes[host, path]


def _needs_request(dependant: Dependant, overrides: Mapping[Any, Callable[..., Any]]) -> bool:
    if dependant.call in overrides:
        (dependant,) = APIRoute("/", _nothing, dependencies=[Depends(overrides[dependant.call])]).dependant.dependencies
    if dependant.request_param_name or dependant.http_connection_param_name:
        return True
    fields = (*dependant.header_params, *dependant.cookie_params, *dependant.query_params, *dependant.path_params)
    if any(field.field_info.is_required() for field in fields):
        return True
    return any(_needs_request(inner, overrides) for inner in dependant.dependencies)


def _nothing() -> None:
    """The endpoint of a route that is made only to have FastAPI read one dependency."""


async def _no_body() -> Message:
    return {"type": "http.request", "body": b""}


async def _discard(message: Message) -> None:
    """The inner route's response, with any cookie that a dependency set, goes nowhere."""
