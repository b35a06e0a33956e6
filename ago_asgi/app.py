"""`Ago`: settings in, routes wired."""

import difflib
import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from typing import Any, Never, TypeVar, Unpack, overload
from weakref import WeakKeyDictionary

import jinja2
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.routing import Router
from starlette.templating import Jinja2Templates
from starlette.types import ASGIApp, Receive, Scope, Send

from .client import Client
from .config.display import Display
from .config.limits import Limits, Timeouts
from .config.settings import (
    Authorize,
    ChooseTenant,
    Settings,
    TransportFactory,
    clean_origins,
    clean_path,
    read_environment,
)
from .config.tenant import Tenant, clean_agents, clean_base_url, clean_fixed_headers
from .dialects import dialect_routes
from .dialects.ai_sdk.functions import clean_functions
from .errors import ConfigurationError, Failure
from .functions.definition import FunctionOptions, define
from .functions.message_hooks import MessageHook
from .functions.registry import CallHook, ContextProvider, Registry, ReplyHook
from .functions.routes.request import VisitorRequest
from .functions.routes.site import SiteRoutes
from .gateway.caller import DialectRoute, Route
from .gateway.mounting import PublicPrefix, Wrapped, path_under_mount, refuse_litestar_mount
from .gateway.responses import error_response
from .gateway.routes import ROUTES, clean_extra_routes
from .identity import Identify, Identity
from .turns.turns import Turns
from .widget.assets import ASSET_PATHS, serve_asset
from .widget.snippet import render_snippet
from .wiring import Wiring

Function = TypeVar("Function", bound=Callable[..., Any])
Provider = TypeVar("Provider", bound=ContextProvider)
OnMessage = TypeVar("OnMessage", bound=MessageHook)
OnReply = TypeVar("OnReply", bound=ReplyHook)
OnCall = TypeVar("OnCall", bound=CallHook)
# A dictionary, to keep their order.
_living: "WeakKeyDictionary[Ago, None]" = WeakKeyDictionary()


class Ago:
    """An ASGI app that relays chat to AGO and serves the widget. Mount it on the site's own origin.

    Every callback may be sync or async. A wrong argument raises `ConfigurationError`, with the fix.

    Args:
        base_url: The tenant's API address, such as `https://acme.api.useago.com`. Defaults to `AGO_BASE_URL`.
        secret: 16 characters or more, from which visitor ids are derived. Defaults to `AGO_SECRET`.
        enabled: When false, nothing else is required and every route answers 404. Defaults to `AGO_ENABLED`.
        agent: The agent that answers when the browser names none. Defaults to `AGO_AGENT`.
        agents: Other agents that the browser may name: a list, or a mapping from a public alias to the real id.
        starter_agents: Whether the browser may also name the agents of the starters that are set up at AGO.
        verify_ownership: Whether to refuse a conversation, message or call that is not the visitor's, before AGO would.
        carry_guest_chat: Whether a guest's chat stays on show, and known to the agent, after they sign in.
        identify: `(request) -> Identity or None`. Says who is signed in.
        tenant: `(request, identity) -> Tenant or None`. Chooses the tenant for each request. `None` means the tenant
            of the `base_url` argument, or a 403 if there is none.
        allow_anonymous: Whether a visitor who is not signed in may chat as a guest.
        authorize: `(request, identity, action) -> bool`. Only `True` lets a request go on.
        headers: Fixed headers for the tenant of `base_url`, such as its credential.
        trusted_origins: Other origins whose pages may use the chat.
        extra_routes: More of AGO's routes to pass on, such as `"GET /api/sdk/v1/things/{id}"`.
        public_path: The mount's prefix as the browser sees it, where the site's routes do not tell.
        limits: What a visitor, or AGO, may cost.
        timeouts: How long each kind of wait may take.
        display: How much of the agent's activity the browser is sent.
        ai_sdk_functions: The functions that an AI SDK front end runs, each with a name, description and parameters.
        redis_url: A Redis through which workers share turns, approvals and limits. Defaults to `AGO_REDIS_URL`.
        transport: A function that returns the `httpx.AsyncBaseTransport` to reach AGO with, once for each event loop.
    """

    def __init__(
        self,
        *,
        base_url: str | None = None,
        secret: str | None = None,
        enabled: bool | None = None,
        agent: str | None = None,
        agents: Mapping[str, str] | Iterable[str] | None = None,
        starter_agents: bool = False,
        verify_ownership: bool = True,
        carry_guest_chat: bool = False,
        identify: Identify | None = None,
        tenant: ChooseTenant | None = None,
        allow_anonymous: bool = False,
        authorize: Authorize | None = None,
        headers: Mapping[str, str] | None = None,
        trusted_origins: Iterable[str] | None = None,
        extra_routes: Iterable[str] | None = None,
        public_path: str | None = None,
        limits: Limits | None = None,
        timeouts: Timeouts | None = None,
        display: Display | None = None,
        ai_sdk_functions: Iterable[Mapping[str, Any]] | None = None,
        redis_url: str | None = None,
        transport: TransportFactory | None = None,
        **unknown: Never,
    ) -> None:
        _refuse_unknown(unknown)
        environment = read_environment(
            base_url=base_url, secret=secret, agent=agent, enabled=enabled, redis_url=redis_url
        )
        is_enabled = environment.enabled is not False
        # AGO_BASE_URL is no fallback for `tenant`: a stray variable must not decide where a visitor's chat goes.
        self._has_own_tenant = tenant is None or base_url is not None
        own_address = environment.base_url if is_enabled and self._has_own_tenant else None
        self._settings = Settings(
            base_url=clean_base_url(own_address) if own_address else "",
            secret=environment.secret or "",
            agent=environment.agent,
            agents=clean_agents(agents),
            starter_agents=starter_agents,
            verify_ownership=verify_ownership,
            carry_guest_chat=carry_guest_chat,
            identify=identify,
            tenant=tenant,
            allow_anonymous=allow_anonymous,
            authorize=authorize,
            headers=clean_fixed_headers(headers),
            trusted_origins=clean_origins(trusted_origins),
            limits=Limits() if limits is None else limits,
            timeouts=Timeouts() if timeouts is None else timeouts,
            display=Display() if display is None else display,
            redis_url=environment.redis_url,
            transport=transport,
        )
        self._registry = Registry(self._settings.timeouts.function)
        self._site_routes = SiteRoutes(self._registry)
        dialects = dialect_routes(clean_functions(ai_sdk_functions))
        self._routes: list[Route | DialectRoute] = [*ROUTES.values(), *dialects, *clean_extra_routes(extra_routes)]
        self._public_path = None if public_path is None else clean_path("public_path", public_path)
        self._prefix = PublicPrefix(self)
        self._wiring = Wiring(self._settings, self._registry, self._routes) if is_enabled else None
        _living[self] = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            # An empty router completes a lifespan and turns a WebSocket away.
            await Router()(scope, receive, send)
            return
        self._site_routes.review(scope.get("router") or scope.get("app"))
        visitor_request = VisitorRequest.keep_in(scope) if self._site_routes.any_included else None
        try:
            response = await self._response_to(scope, receive)
        except Failure as failure:
            failure.log()
            response = error_response(failure)
        await response(scope, receive, send)
        if visitor_request:
            await visitor_request.finished()

    def wrap(self, app: Callable[..., Awaitable[None]], prefix: str = "/ago") -> ASGIApp:
        """Serve the chat in front of any framework's app, in place of mounting it. Give the result to the server.

        Args:
            app: The site's ASGI app. It gets every other request, and all lifespan and WebSocket events.
            prefix: The path under which the chat is served. The widget's tag then uses it.
        """
        return Wrapped(self, app, prefix, self._prefix)

    def install(self, templates: Jinja2Templates | jinja2.Environment) -> None:
        """Add `ago_widget(**options)` to a site's Jinja templates.

        Args:
            templates: The site's `Jinja2Templates`, or its Jinja environment.
        """
        environment = templates.env if isinstance(templates, Jinja2Templates) else templates
        if not isinstance(environment, jinja2.Environment):
            raise ConfigurationError(
                "install takes a Jinja2Templates or a Jinja Environment. For other engines, call ago.widget(request)."
            )

        @jinja2.pass_context
        def ago_widget(context: jinja2.runtime.Context, /, **options: object) -> Markup:
            request = context.get("request")
            return self.widget(request if isinstance(request, HTTPConnection) else None, **options)

        environment.globals["ago_widget"] = ago_widget

    def widget(self, request: HTTPConnection | None = None, **options: object) -> Markup:
        """The widget's script tag. It is the same for every visitor, so pages stay cacheable.

        Args:
            request: The request for the page, which tells where this app is mounted.
            options: The widget's options, such as `title`.
        """
        if self._wiring is None:
            return Markup()
        if self._public_path is not None:
            return render_snippet(self._public_path, options)
        prefix = self._prefix.on_page(None if request is None else request.scope)
        return Markup() if prefix is None else render_snippet(prefix, options)

    @overload
    def function(self, function: Function, /) -> Function: ...
    @overload
    def function(self, /, **options: Unpack[FunctionOptions]) -> Callable[[Function], Function]: ...
    def function(self, function: Any = None, /, **options: Unpack[FunctionOptions]) -> Any:
        """Offer a function to the agent. It runs here, with the visitor's identity, and stays an ordinary function.

        Args:
            function: Sync or async. The model chooses its arguments, except a `Call`, an `UploadFile`, and those
                declared with `Ask` or `Depends`.
            name: Up to 50 letters, digits, `_` or `-`. It defaults to the function's own.
            description: What the model reads. It defaults to the docstring.
            confirm: Ask the visitor first: a format string, a function that returns the question, or `True`.
            display: How much the visitor sees of a call: `hidden`, `name`, `description` or `full`.
            available: A function from the identity to whether it is offered. By default, signed-in visitors get it.
            timeout: The seconds that it may take, in place of `Timeouts.function`.
            max_result_bytes: The size at which a result is cut.
            card: A function that draws a `Card`, or a list of them, after each call that succeeds.
            for_agent: With `False`, the agent is never offered it, and only a card's `Button` can run it.
        """

        def register(function: Function) -> Function:
            self._registry.add_function(define(function, options))
            return function

        return register if function is None else register(function)

    def include_routes(
        self,
        app: Starlette,
        /,
        *endpoints: Callable[..., Any],
        tags: str | Enum | Iterable[str | Enum] = (),
        **options: Unpack[FunctionOptions],
    ) -> None:
        """Offer routes of a FastAPI app to the agent. A call is the visitor's own request, through the whole app.

        Args:
            app: The outermost app: the one that this is mounted in or wraps.
            *endpoints: The functions of the routes to offer.
            tags: Also offer every route that has one of these tags.
            **options: As for `function`. Any method but GET asks the visitor first, unless `confirm` says otherwise.
        """
        self._site_routes.include(app, endpoints, tags, options)

    def context(self, key: str) -> Callable[[Provider], Provider]:
        """Send what an `(identity) -> data` function returns with every message. It informs, and authorises nothing.

        Args:
            key: The entry's name. AGO gets it as `server:<key>`, which no browser can set.
        """
        if not (isinstance(key, str) and key.strip()):
            raise ConfigurationError('ago.context takes a key, as in @ago.context("account").')

        def register(provider: Provider) -> Provider:
            self._registry.add_context(key.strip(), provider)
            return provider

        return register

    def on_message(self, hook: OnMessage) -> OnMessage:
        """Register a function that sees each message before AGO does, however it was sent.

        Args:
            hook: Takes the visitor's `Identity` and a `NewMessage`. It returns a text to send in its place, returns
                `None` to keep it, or raises a `Refusal`. If it fails, nothing is sent.
        """
        self._registry.on_message.add(hook)
        return hook

    def on_reply(self, hook: OnReply) -> OnReply:
        """Register a function to call once for each finished turn.

        Args:
            hook: Takes the visitor's `Identity` and the `Reply`. Its failure is only logged.
        """
        self._registry.add_reply_hook(hook)
        return hook

    def on_call(self, hook: OnCall) -> OnCall:
        """Register a function to call once for each call of a server function, whatever came of it.

        Args:
            hook: Takes the visitor's `Identity` and a `CallRecord`. Its failure is only logged.
        """
        self._registry.add_call_hook(hook)
        return hook

    def client(self, identity: Identity, *, tenant: Tenant | None = None, app: object = None) -> Client:
        """Talk to the agent from Python.

        Args:
            identity: The visitor in whose name the client speaks.
            tenant: The tenant to talk to. It defaults to the one of the `base_url` argument.
            app: The FastAPI app whose `dependency_overrides` apply to the dependencies of server functions.
        """

        def turns() -> Turns:
            self._site_routes.review(app)
            return self._enabled().turns

        return Client(
            identity,
            app,
            # Looked up at each use, since `FakeAgo.serving` swaps the wiring under a client that already exists.
            visitor=lambda: self._enabled().settings.visitor(identity, tenant),
            turns=turns,
            relay=lambda: self._enabled().relay,
            on_message=self._registry.on_message,
        )

    async def forget(self, identity: Identity, *, tenant: Tenant | None = None) -> None:
        """Stop a visitor's answers, and erase what this package holds of them, on every worker.

        Their history at AGO is not erased: only AGO can do that.

        Args:
            identity: The visitor to forget.
            tenant: The tenant that served them. It defaults to the one of the `base_url` argument.

        Raises:
            AgoError: Redis could not be reached. Call `forget` again.
        """
        if not (isinstance(identity, Identity) and (identity.signed_in or identity.anon_id)):
            raise ConfigurationError("ago.forget takes an Identity with an id, such as Identity(user.id).")
        if self._wiring is not None:
            await self._wiring.erasure.forget(self._wiring.settings.visitor(identity, tenant))

    async def aclose(self) -> None:
        """Close the connections of the running event loop. Optional: they also close when the loop ends."""
        if self._wiring is not None:
            await self._wiring.aclose()

    async def _response_to(self, scope: Scope, receive: Receive) -> ASGIApp:
        if self._wiring is None:
            raise Failure("not_found")
        refuse_litestar_mount(scope)
        path = path_under_mount(scope)
        if path.startswith(ASSET_PATHS):
            return serve_asset(Request(scope), path)
        return await self._wiring.gateway.response_to(path, scope, receive)

    def _enabled(self) -> Wiring:
        if self._wiring is None:
            raise ConfigurationError("Chat is disabled (AGO_ENABLED). In a test, use FakeAgo().serving(ago).")
        return self._wiring

    @contextmanager
    def _pointed_at(self, address: str, transport: TransportFactory | None = None) -> Iterator[None]:
        """For `FakeAgo.serving`: run enabled against another address, with nothing left over from before."""
        secret = self._settings.secret or "a secret for the stand-in only"
        settings = replace(
            self._settings,
            base_url=address if self._has_own_tenant else "",
            stand_in=address,
            secret=secret,
            transport=transport,
            redis_url=None,
        )
        previous, self._wiring = self._wiring, Wiring(settings, self._registry, self._routes)
        try:
            yield
        finally:
            self._wiring = previous


def living_agos() -> list[Ago]:
    """Every `Ago` of this process, oldest first, for tools that are given only the site's app."""
    return [ago for reference in _living.keyrefs() if (ago := reference())]


def _refuse_unknown(names: Iterable[str]) -> None:
    for name in names:
        known = [given for given in inspect.signature(Ago).parameters if given != "unknown"]
        likely = difflib.get_close_matches(name, known, n=1)
        fix = f"Did you mean {likely[0]}?" if likely else f"It takes {', '.join(known)}."
        raise ConfigurationError(f"Ago has no argument {name}. {fix}")
