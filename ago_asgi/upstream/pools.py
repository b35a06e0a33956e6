"""The connection pools that all tenants share, for direct connections and for each proxy."""

import math
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

import httpx
from httpx_aiohttp import AiohttpTransport

from ..config.settings import Settings
from ..errors import Failure, logger
from ..runtime.loops import PerLoop
from .transport import DirectTransport

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REMEMBERED_TENANTS = 4096
# A tenant keeps its connections open from its second request within this time.
_IN_USE_SECONDS = 60
_KEEP_ALIVE_SECONDS = 5
# aiohttp reuses a connection that we asked to close unless the reply says so too. At 0 it would never sweep them.
_NO_REUSE_SECONDS = 1e-9


@dataclass(slots=True)
class _Destination:
    # It may hold a password.
    proxy: str | None = field(repr=False)
    last_used: float = -math.inf


class Pools:
    """Sends each request through the pool that reaches its tenant."""

    def __init__(self, settings: Settings) -> None:
        self._custom = PerLoop(settings.transport) if settings.transport else None
        self._own_address = settings.base_url
        self._connect_timeout = settings.timeouts.connect
        self._pools: dict[tuple[str | None, float], PerLoop[httpx.AsyncBaseTransport]] = {}
        self._destination = lru_cache(_REMEMBERED_TENANTS)(self._find_destination)
        if settings.base_url:
            _warn_if_unencrypted(settings.base_url)

    async def send(self, base_url: str, request: httpx.Request) -> httpx.Response:
        destination, now = self._destination(base_url), time.monotonic()
        keep_alive: float = _KEEP_ALIVE_SECONDS
        if base_url != self._own_address and now - destination.last_used > _IN_USE_SECONDS:
            # Or a job that visits a thousand tenants in turn would leave a thousand idle connections behind it.
            request.headers["connection"], keep_alive = "close", _NO_REUSE_SECONDS
        destination.last_used = now
        pool = self._custom or self._pool(destination.proxy, keep_alive)
        return await pool.current().handle_async_request(request)

    async def aclose(self) -> None:
        for pool in [self._custom] if self._custom else list(self._pools.values()):
            await pool.aclose()

    def _pool(self, proxy: str | None, keep_alive: float) -> PerLoop[httpx.AsyncBaseTransport]:
        if (proxy, keep_alive) not in self._pools:
            create = partial(_aiohttp_transport, proxy, self._connect_timeout, keep_alive)
            self._pools[proxy, keep_alive] = PerLoop(create)
        return self._pools[proxy, keep_alive]

    def _find_destination(self, base_url: str) -> _Destination:
        if base_url != self._own_address:
            _warn_if_unencrypted(base_url)
        return _Destination(None if self._custom else proxy_for(base_url))


def _warn_if_unencrypted(base_url: str) -> None:
    url = httpx.URL(base_url)
    if url.scheme == "http" and url.host not in LOOPBACK:
        logger.warning("base_url is plain HTTP, so visitors' tokens travel unencrypted. Use https://.")


def _aiohttp_transport(proxy: str | None, connect_timeout: float, keep_alive: float) -> httpx.AsyncBaseTransport:
    try:
        if proxy is None:
            return DirectTransport(connect_timeout, keep_alive)
        limits = httpx.Limits(max_connections=None, keepalive_expiry=keep_alive)
        return AiohttpTransport(limits=limits, proxy=httpx.Proxy(proxy))
    except OSError as error:
        cause = f"Could not load the trusted certificates ({type(error).__name__}). Check SSL_CERT_FILE."
        raise Failure("upstream_unreachable", cause=cause) from None


def proxy_for(base_url: str) -> str | None:
    url = httpx.URL(base_url)
    address = urllib.request.getproxies().get(url.scheme, "").strip()
    if not address or url.host in LOOPBACK or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    address = address if "://" in address else f"http://{address}"
    with suppress(httpx.InvalidURL, ValueError):
        if httpx.Proxy(address).url.scheme in ("http", "https"):
            return address
    cause = f"{url.scheme.upper()}_PROXY must look like http://proxy.example:3128. Fix it, or list AGO in NO_PROXY."
    raise Failure("upstream_unreachable", cause=cause)
