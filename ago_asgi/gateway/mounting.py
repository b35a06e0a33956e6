"""Where the chat is in the host's site: under a mount, or in front of an app that cannot mount it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from urllib.parse import unquote

from starlette.routing import Mount
from starlette.types import ASGIApp, Receive, Scope, Send

from ..config.settings import clean_path, url_prefix
from ..errors import ConfigurationError, Failure, logger, quoted
from ..runtime.host_routes import declared, mount_path, routes_of


def path_under_mount(scope: Scope) -> str:
    path: str = scope["path"]
    root_path: str = scope.get("root_path", "")
    # A server's root path is part of `path`; the one in `FastAPI(root_path=...)` may not be.
    for prefix in (root_path, root_path.removeprefix(scope.get("app_root_path", ""))):
        if path.startswith(prefix + "/"):
            return path[len(prefix) :]
    return path


def refuse_litestar_mount(scope: Scope) -> None:
    """Litestar's mount rewrites the path and adds a slash to it, so no route would match and nobody would know why."""
    if "litestar_app" in scope and "route_handler" in scope:
        raise Failure("not_found", cause="Ago cannot work under Litestar's mount. Serve ago.wrap(app) instead.")


class PublicPrefix:
    """Finds the path at which a browser reaches `app`, going by the routes of the site that serves a page."""

    def __init__(self, app: object) -> None:
        self._app = app
        # What the last page said, for one that is rendered with no request. None if it differs from page to page.
        self._last: str | None = "/ago"
        self._has_warned = False
        self._of_request: ContextVar[str | None] = ContextVar("prefix", default=None)

    def assume(self, path: str) -> None:
        """Give this path to pages that cannot tell otherwise."""
        self._last = url_prefix(path)

    @contextmanager
    def during_request(self, path: str) -> Iterator[None]:
        """Give this path to the page that is being served, whichever framework renders it."""
        token = self._of_request.set(path)
        try:
            yield
        finally:
            self._of_request.reset(token)

    def on_page(self, scope: Scope | None) -> str | None:
        """Return None if the mount has a parameter, as in `/o/{org}/ago`, that this page gives no value for."""
        if wrapped_at := self._of_request.get():
            return url_prefix(wrapped_at)
        if scope is not None:
            root_path = scope.get("app_root_path", scope.get("root_path", ""))
            for template in _mount_paths(self._app, scope.get("router")):
                self._last = None if "{" in template else url_prefix(root_path + template)
                with suppress(KeyError):
                    return url_prefix(root_path + template.format_map(scope.get("path_params", {})))
        if self._last is None and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "The widget is left out of a page, because Ago is mounted under a path parameter that the page lacks. "
                "Pass the request, and give the page's route a parameter of the same name."
            )
        return self._last


class Wrapped:
    """An ASGI app that gives HTTP requests under `prefix` to `chat`, and everything else to `app` as it came."""

    def __init__(self, chat: ASGIApp, app: ASGIApp, prefix: str, public_prefix: PublicPrefix) -> None:
        if not callable(app):
            raise ConfigurationError("wrap takes your site's ASGI app, as in ago.wrap(get_asgi_application()).")
        self.app = app
        self._chat = chat
        self._prefix = _clean_prefix(prefix)
        self._public_prefix = public_prefix
        public_prefix.assume(self._prefix)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        root_path = scope.get("root_path", "")
        chat_path = root_path + self._prefix
        path = path_under_mount(scope)
        if not path.startswith(self._prefix + "/"):
            with self._public_prefix.during_request(chat_path):
                return await self.app(scope, receive, send)
        # As under a Starlette mount. `app` lets callbacks reach the host's state and dependency overrides.
        mounted = {"app": self.app, "app_root_path": root_path, **scope, "root_path": chat_path}
        return await self._chat(mounted, receive, send)


def _clean_prefix(given: str) -> str:
    prefix = unquote(clean_path("wrap's prefix", given))
    if not prefix or "{" in prefix:
        raise ConfigurationError(f"wrap's prefix must be a fixed path such as /ago, not {quoted(given)}.")
    return prefix


def _mount_paths(app: object, node: object) -> Iterator[str]:
    if node is app:
        yield ""
    elif hasattr(node, "routes"):
        for route in routes_of(node):
            if isinstance(declared(route), Mount):
                yield from (mount_path(route) + rest for rest in _mount_paths(app, route.app))
    elif hasattr(node, "app"):
        # Middleware keeps what it wraps in `app`.
        yield from _mount_paths(app, node.app)
