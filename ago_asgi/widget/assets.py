"""Serve the widget's built files, `static/dist`, from memory. They are the same for everyone.

Modules live under a hash of all the files, so browsers keep them for good. Only the entry
points have fixed addresses, and they name the current hash.
"""

import gzip
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from ..errors import Failure, MethodNotAllowed
from . import bundled

ASSET_PATHS = ("/widget.js", "/client.js", "/helpers.js", "/static/")
# After a failed fetch the loader adds a number to the hash, because a browser remembers the failure by its address.
_MODULE_PATH = re.compile(r"/static/([0-9a-f]{1,64})(?:-\d{1,6})?/([\w-]+\.js)")
_JAVASCRIPT = "text/javascript"
# A page on another origin can load a module only with the first of these, and the files hold nothing private.
_PUBLIC = {"access-control-allow-origin": "*", "x-content-type-options": "nosniff"}


class _Asset(NamedTuple):
    plain: bytes
    # By content encoding, smallest first.
    compressed: dict[str, bytes]


class _Release(NamedTuple):
    version: str
    entry_points: dict[str, _Asset]
    modules: dict[str, _Asset]


def _asset(content: bytes) -> _Asset:
    return _Asset(content, {"gzip": gzip.compress(content, mtime=0)})


def _module(path: Path) -> _Asset:
    """A built file, with the Brotli copy that the build leaves beside it."""
    plain, compressed = _asset(path.read_bytes())
    return _Asset(plain, {"br": path.with_suffix(".js.br").read_bytes(), **compressed})


def _accepts(request: Request, encoding: str) -> bool:
    not_refused = rf"\b{encoding}\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))"
    return bool(re.search(not_refused, request.headers.get("accept-encoding", ""), re.IGNORECASE))


@cache
def _release() -> _Release:
    dist = bundled("static") / "dist"
    version = (dist / "version.txt").read_text(encoding="ascii")
    modules = {path.name: _module(path) for path in dist.glob("*.js")}
    entry_points = {"/widget.js": modules.pop("widget.js")}
    for name in ("client.js", "helpers.js"):
        entry_points[f"/{name}"] = _asset(f'export * from "./static/{version}/{name}";\n'.encode())
    return _Release(version, entry_points, modules)


def serve_asset(request: Request, path: str) -> Response:
    release = _release()
    found = _MODULE_PATH.fullmatch(path)
    if found and found[1] != release.version:
        # A page left open across a deploy must not run parts of two builds. It asks the visitor to reload.
        return Response(status_code=410, headers={**_PUBLIC, "cache-control": "no-store"})
    asset = release.modules.get(found[2]) if found else release.entry_points.get(path)
    if asset is None:
        raise Failure("not_found")
    if request.method not in ("GET", "HEAD"):
        raise MethodNotAllowed(["GET", "HEAD"])
    headers = {
        **_PUBLIC,
        "cache-control": "max-age=31536000, immutable" if found else "no-cache",
        "vary": "Accept-Encoding",
    }
    if found:
        # Headers are paid for once per file. These are never asked for again, and are read as UTF-8 without being told.
        headers["content-type"] = _JAVASCRIPT
    else:
        headers["etag"] = f'W/"{release.version}"'
    if f'"{release.version}"' in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    for encoding, content in asset.compressed.items():
        if _accepts(request, encoding):
            return Response(content, 200, {**headers, "content-encoding": encoding}, _JAVASCRIPT)
    return Response(asset.plain, 200, headers, _JAVASCRIPT)
