"""Serve `Ago` in front of any framework's app, for hosts that cannot mount it."""

from urllib.parse import unquote

from starlette.types import ASGIApp, Receive, Scope, Send

from ..config.settings import clean_path
from ..errors import ConfigurationError, quoted
from .mounting import PublicPrefix, path_under_mount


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
        mount_path = root_path + self._prefix
        path = path_under_mount(scope)
        if not path.startswith(self._prefix + "/"):
            with self._public_prefix.during_request(mount_path):
                return await self.app(scope, receive, send)
        # As under a Starlette mount. `app` lets callbacks reach the host's state and dependency overrides.
        mounted = {"app": self.app, **scope, "path": root_path + path, "root_path": mount_path}
        return await self._chat(mounted, receive, send)


def _clean_prefix(given: str) -> str:
    prefix = unquote(clean_path("wrap's prefix", given))
    if not prefix or "{" in prefix:
        raise ConfigurationError(f"wrap's prefix must be a fixed path such as /ago, not {quoted(given)}.")
    return prefix
