"""Decide which of the site's routes are server functions, and keep an endpoint from being one without its route."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from starlette.applications import Starlette

from ...errors import ConfigurationError, logger, quoted
from ...runtime.host_routes import HostRoute, all_routes, declared
from ..definition import FunctionOptions, ServerFunction, check_option_names, name_of
from ..host_function import HostFunction
from ..registry import Registry
from ..schema import warn_of_nested_parameters

_ORDER = "Call include_routes after the routers are included, and pass it the outermost app."


class _CannotOffer(ConfigurationError):
    """This route cannot be a server function, whatever options are given."""


class _ByTag(NamedTuple):
    app: Starlette
    tags: frozenset[str]
    options: FunctionOptions


class SiteRoutes:
    """Adds routes to the registry, and takes out of it a function that turns out to be an endpoint."""

    def __init__(self, registry: Registry) -> None:
        self.any_included = False
        self._registry = registry
        self._by_tag: list[_ByTag] = []
        # Each route that has been named, with the name of its function if only a tag brought it.
        self._named: dict[tuple[int, str], str | None] = {}
        self._hosts: dict[int, object] = {}
        self._reviewed: tuple[int, ...] = ()

    def include(
        self,
        app: Starlette,
        endpoints: Sequence[Callable[..., Any]],
        tags: str | Enum | Iterable[str | Enum],
        options: FunctionOptions,
    ) -> None:
        wanted = _folded([tags] if isinstance(tags, str | Enum) else tags)
        _check_arguments(app, endpoints, wanted, options)
        routes = list(all_routes(app))
        known = _folded(tag for target in routes for tag in _tags_of(target))
        for tag in sorted(wanted - known):
            raise ConfigurationError(f"No route has the tag {quoted(tag)}. The app has {sorted(known)}. {_ORDER}")
        self.any_included = True
        self.review(app.router)
        for endpoint in dict.fromkeys(endpoints):
            self._add_by_endpoint(app, _route_of(endpoint, routes), options)
        if wanted:
            self._by_tag.append(_ByTag(app, wanted, options))
            self._add_by_tag(self._by_tag[-1], leave_out=_CannotOffer)
        # Start-up may still add routes inside a router or a mount, which leaves the app's route count the same.
        self._reviewed = ()

    def review(self, host: object) -> None:
        """Catch up with what was registered or routed since. `host` is an app or router that the chat is used with."""
        if not self._registry.functions and not self.any_included:
            return
        self._hosts[id(host)] = host
        if self._counts() == self._reviewed:
            return
        self._refuse_endpoints()
        for by_tag in self._by_tag:
            # This may be during a visitor's request, which a mistake in the options must not fail.
            self._add_by_tag(by_tag, leave_out=ConfigurationError)
        self._reviewed = self._counts()

    def _counts(self) -> tuple[int, ...]:
        return len(self._registry.functions), *(len(getattr(host, "routes", ())) for host in self._hosts.values())

    def _refuse_endpoints(self) -> None:
        endpoints = [_innermost(target.route.endpoint) for host in self._hosts.values() for target in all_routes(host)]
        for name, function in list(self._registry.functions.items()):
            if isinstance(function.handler, HostFunction) and _innermost(function.handler.function) in endpoints:
                del self._registry.functions[name]
                self._registry.refused_endpoints.append(name)
                logger.error(
                    "%s is an endpoint of your app, and ago.function would skip its route's dependencies, middleware "
                    "and response_model. It is not offered to the agent. Use ago.include_routes(app, %s) instead.",
                    name,
                    name,
                )

    def _add_by_endpoint(self, app: Starlette, target: HostRoute, options: FunctionOptions) -> None:
        # Options that are given for one route win over those of its tag.
        if brought_by_tag := self._named.get(_key_of(target)):
            del self._registry.functions[brought_by_tag]
        self._named[_key_of(target)] = None
        self._add(app, target, options)

    def _add_by_tag(self, by_tag: _ByTag, leave_out: type[ConfigurationError]) -> None:
        for target in all_routes(by_tag.app):
            if by_tag.tags & _folded(_tags_of(target)) and _key_of(target) not in self._named:
                self._named[_key_of(target)] = None
                try:
                    self._named[_key_of(target)] = self._add(by_tag.app, target, by_tag.options)
                except leave_out as error:
                    logger.warning("A route that its tag brings is left out. %s", error)

    def _add(self, app: Starlette, target: HostRoute, options: FunctionOptions) -> str:
        # FastAPI is an extra, and only a host that has it has such routes.
        from .arguments import RouteArguments
        from .handler import RouteHandler

        endpoint = target.route.endpoint
        try:
            name = name_of(endpoint, options)
            arguments = RouteArguments(app, target, _method_of(target))
            self._registry.require_free_name(name)
        except ConfigurationError as error:
            raise _CannotOffer(f"{_label(endpoint)} at {target.path} cannot be offered. {error}") from None
        if options.get("confirm") is None:
            options = {**options, "confirm": arguments.method != "GET"}
        warn_of_nested_parameters(name, arguments.schema)
        handler = RouteHandler(app, endpoint, arguments, name)
        self._registry.add_function(ServerFunction(name, arguments, handler, options))
        return name


def _check_arguments(app: object, endpoints: Sequence[object], tags: frozenset[str], options: FunctionOptions) -> None:
    if not isinstance(app, Starlette):
        raise ConfigurationError(
            f"include_routes takes the FastAPI app itself, not a {type(app).__name__}. Name a router's routes by tag."
        )
    if not (endpoints or tags) or not all(map(inspect.isroutine, map(_innermost, endpoints))):
        raise ConfigurationError(
            'Name the routes to offer, as in ago.include_routes(app, read_item) or include_routes(app, tags=["items"]).'
        )
    check_option_names(options, "ago.include_routes")
    if (tags or len(endpoints) > 1) and (options.get("name") or options.get("description")):
        raise ConfigurationError("name and description are for one route. Give it an include_routes of its own.")


def _route_of(endpoint: Callable[..., Any], routes: list[HostRoute]) -> HostRoute:
    found = [target for target in routes if target.route.endpoint == endpoint]
    # A second path that is hidden from OpenAPI, such as one with a trailing slash, is not a second route.
    found = [target for target in found if getattr(target.route, "include_in_schema", False)] or found
    if not found:
        raise ConfigurationError(f"{_label(endpoint)} is not the endpoint of any route of this app. {_ORDER}")
    if len(found) > 1:
        paths = " and ".join(target.path for target in found)
        raise ConfigurationError(f"{_label(endpoint)} serves {paths}. Give one of them a tag, and name that.")
    return found[0]


def _method_of(target: HostRoute) -> str:
    methods: set[str] | None = getattr(target.route, "methods", None)
    if not methods:
        raise ConfigurationError("It is a WebSocket or a class, and not a route with one method.")
    methods = methods - {"HEAD", "OPTIONS"} or methods
    if len(methods) > 1:
        raise ConfigurationError(f"It serves {' and '.join(sorted(methods))}. Give each an endpoint of its own.")
    return next(iter(methods))


def _key_of(target: HostRoute) -> tuple[int, str]:
    return id(declared(target.route)), target.path


def _tags_of(target: HostRoute) -> Iterator[str | Enum]:
    yield from getattr(target.route, "tags", None) or ()


def _folded(tags: Iterable[str | Enum]) -> frozenset[str]:
    return frozenset(str(tag.value if isinstance(tag, Enum) else tag).strip().casefold() for tag in tags)


def _label(endpoint: object) -> str:
    return getattr(endpoint, "__name__", type(endpoint).__name__)


def _innermost(function: Any) -> object:
    """The function without the decorators and partials around it."""
    function = inspect.unwrap(function)
    return _innermost(function.func) if isinstance(function, partial) else function
