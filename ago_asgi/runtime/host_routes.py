"""Read the routes of the host's Starlette or FastAPI app, through its included routers and its mounts."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from starlette.routing import BaseRoute, Host, Match, Mount
from starlette.types import Scope


class HostRoute(NamedTuple):
    """A route that is no mount. `path` is its whole template, such as `/api/items/{id}`."""

    path: str
    route: Any
    # Whether only a request for a certain host name reaches it.
    needs_host: bool = False

    def is_same(self, other: "HostRoute") -> bool:
        return self.path == other.path and declared(self.route) is declared(other.route)


def routes_of(app: Any) -> Iterator[Any]:
    """An app's own routes in order, each with the path, tags and dependencies that its routers add."""
    # Middleware keeps what it wraps in `app`.
    while not hasattr(app, "routes") and hasattr(app, "app"):
        app = app.app
    routes = [route for route in getattr(app, "routes", ()) if isinstance(route, BaseRoute)]
    # Newer FastAPI keeps an included router whole, and has an undocumented function to look inside.
    # `test_a_mount_on_an_included_router_works` fails if a release changes it.
    return getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", iter)(routes)


def declared(route: Any) -> Any:
    """The object behind one of `routes_of`, whose class says what kind of route it is."""
    return getattr(route, "original_route", route)


def all_routes(app: object, prefix: str = "", needs_host: bool = False) -> Iterator[HostRoute]:
    """The routes of an app and of every app that is mounted in it."""
    for route in routes_of(app):
        if isinstance(declared(route), Mount | Host):
            yield from all_routes(
                route.app, prefix + mount_path(route), needs_host or isinstance(declared(route), Host)
            )
        elif getattr(route, "endpoint", None):
            yield HostRoute(prefix + route.path_format, route, needs_host)


def mount_path(mount: Any) -> str:
    return (getattr(mount, "path_format", None) or "").removesuffix("/{path}")


def route_for(app: object, scope: Scope, prefix: str = "") -> tuple[HostRoute, dict[str, Any]] | None:
    """The route that would serve a request, and the path parameters that it would get."""
    for route in routes_of(app):
        match, found = route.matches(scope)
        if match is not Match.FULL:
            continue
        if isinstance(declared(route), Mount | Host):
            return route_for(route.app, {**scope, **found}, prefix + mount_path(route))
        return HostRoute(prefix + (getattr(route, "path_format", None) or ""), route), found.get("path_params", {})
    return None
