"""Work out where the host has mounted an app: from inside a request to it, and from a request to a page."""

from collections.abc import Iterator
from contextlib import suppress

from starlette.routing import Host, Mount
from starlette.types import Scope

from .settings import url_prefix


def path_under_mount(scope: Scope) -> str:
    path: str = scope["path"]
    root_path: str = scope.get("root_path", "")
    # A server's root path is part of `path`; the one in `FastAPI(root_path=...)` may not be.
    for prefix in (root_path, root_path.removeprefix(scope.get("app_root_path", ""))):
        if path.startswith(prefix + "/"):
            return path[len(prefix) :]
    return path


def find_prefix(app: object, page_scope: Scope) -> str | None:
    """The path at which a browser reaches `app`, going by the routes of the site that serves the page."""
    root_path = page_scope.get("app_root_path", page_scope.get("root_path", ""))
    for template in _mount_paths(app, page_scope.get("router")):
        with suppress(KeyError):
            return url_prefix(root_path + template.format_map(page_scope.get("path_params", {})))
    return None


def _mount_paths(app: object, node: object) -> Iterator[str]:
    if node is app:
        yield ""
    elif isinstance(node, Mount):
        prefix = node.path_format.removesuffix("/{path}")
        yield from (prefix + rest for rest in _mount_paths(app, node.app))
    elif hasattr(node, "effective_route_contexts"):
        # A router that FastAPI has included: its mounts, with the prefix of the inclusion.
        for context in node.effective_route_contexts():
            yield from _mount_paths(app, context.starlette_route)
    elif hasattr(node, "routes") and not isinstance(node, Host):
        for route in node.routes:
            yield from _mount_paths(app, route)
    elif hasattr(node, "app"):
        # Middleware keeps what it wraps in `app`.
        yield from _mount_paths(app, node.app)
