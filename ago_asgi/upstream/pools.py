"""The connection pools that all tenants share: one for direct connections, and one for each proxy."""

import urllib.request
from contextlib import suppress
from functools import lru_cache, partial

import httpx
from httpx_aiohttp import AiohttpTransport

from ..errors import Failure, logger
from ..loops import PerLoop
from ..settings import TransportFactory

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REMEMBERED_TENANTS = 4096


class Pools:
    """Hands out the transport for a tenant's address. `custom` is the host's own, which then serves every tenant."""

    def __init__(self, custom: TransportFactory | None) -> None:
        self._custom = custom
        self._by_proxy: dict[str | None, PerLoop[httpx.AsyncBaseTransport]] = {}
        self._proxy_for = lru_cache(_REMEMBERED_TENANTS)(proxy_for)

    async def transport_for(self, base_url: str) -> httpx.AsyncBaseTransport:
        proxy = None if self._custom else self._proxy_for(base_url)
        if proxy not in self._by_proxy:
            self._by_proxy[proxy] = PerLoop(self._custom or partial(_aiohttp_transport, proxy))
        return await self._by_proxy[proxy].get()

    async def aclose(self) -> None:
        for pool in list(self._by_proxy.values()):
            await pool.aclose()


def warn_if_unencrypted(base_url: str) -> None:
    url = httpx.URL(base_url)
    if url.scheme == "http" and url.host not in LOOPBACK:
        logger.warning("base_url is plain HTTP, so visitors' tokens travel unencrypted. Use https://.")


def _aiohttp_transport(proxy: str | None) -> httpx.AsyncBaseTransport:
    # Each open stream holds a connection, so a cap here would make JSON calls wait for streams.
    limits = httpx.Limits(max_connections=None)
    try:
        return AiohttpTransport(limits=limits, proxy=httpx.Proxy(proxy) if proxy else None)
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
