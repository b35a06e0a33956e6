"""Serve the widget's files from memory. They are public and the same for everyone.

Modules live under a hash of all the files, so browsers keep them for good. Only the entry
points have fixed addresses, and they name the current hash.
"""

import gzip
import hashlib
import re
from functools import cache
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from ..errors import Failure, MethodNotAllowed
from . import bundled

ASSET_PATHS = ("/widget.js", "/client.js", "/helpers.js", "/static/")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
_MODULE_PATH = re.compile(r"/static/([0-9a-f]{1,64})/(.+)")
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


class _Asset(NamedTuple):
    plain: bytes
    gzipped: bytes
    media_type: str


class _Release(NamedTuple):
    version: str
    entry_points: dict[str, _Asset]
    modules: dict[str, _Asset]


def _asset(content: bytes, suffix: str = ".js") -> _Asset:
    # Indentation costs a kilobyte even gzipped. Comments and line numbers stay, and no string relies on it.
    content = re.sub(rb"(?m)^ +", b"", content)
    return _Asset(content, gzip.compress(content, mtime=0), _MEDIA_TYPES[suffix])


@cache
def _release() -> _Release:
    root = bundled("static")
    modules = {
        path.relative_to(root).as_posix(): _asset(path.read_bytes(), path.suffix)
        for path in sorted(root.rglob("*"))
        if path.suffix in _MEDIA_TYPES
    }
    version = hashlib.sha256(repr([(name, module.plain) for name, module in modules.items()]).encode()).hexdigest()[:12]
    entry_points = {"/widget.js": _asset(modules.pop("widget.js").plain.replace(b"__VERSION__", version.encode()))}
    for name in ("client.js", "helpers.js"):
        entry_points[f"/{name}"] = _asset(f'export * from "./static/{version}/{name}";\n'.encode())
    return _Release(version, entry_points, modules)


def serve_asset(request: Request, path: str) -> Response:
    release = _release()
    found = _MODULE_PATH.fullmatch(path)
    asset = release.modules.get(found[2]) if found else release.entry_points.get(path)
    if asset is None:
        raise Failure("not_found")
    if request.method not in ("GET", "HEAD"):
        raise MethodNotAllowed(["GET", "HEAD"])
    # A page left open across a deploy asks under an old hash. It gets today's file, which must not be kept there.
    immutable = found is not None and found[1] == release.version
    headers = {
        "cache-control": "max-age=31536000, immutable" if immutable else "no-cache",
        # A page on another origin can load a module only with this, and the files hold nothing private.
        "access-control-allow-origin": "*",
        "vary": "Accept-Encoding",
        "x-content-type-options": "nosniff",
    }
    if immutable:
        # Headers are paid for once per file. These are never asked for again, and are read as UTF-8 without being told.
        headers["content-type"] = asset.media_type
    else:
        headers["etag"] = f'W/"{release.version}"'
    if f'"{release.version}"' in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    if _ACCEPTS_GZIP.search(request.headers.get("accept-encoding", "")):
        return Response(asset.gzipped, 200, {**headers, "content-encoding": "gzip"}, asset.media_type)
    return Response(asset.plain, 200, headers, asset.media_type)
