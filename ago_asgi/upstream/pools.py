"""The connection pools that all tenants share: one for direct connections, and one for each proxy."""

import re
import urllib.request
from contextlib import suppress
from functools import lru_cache, partial

import httpx
from httpx_aiohttp import AiohttpTransport

from ..config.settings import Settings
from ..errors import ConfigurationError, Failure
from ..runtime.loops import PerLoop
from .aiohttp_adapter import open_session

LOOPBACK = ("localhost", "127.0.0.1", "::1")
KEEP_ALIVE_SECONDS = 5
_REMEMBERED_TENANTS = 4096
_THIS_MACHINE = re.compile(r"localhost|::1|127(\.\d+){3}")
_UNENCRYPTED = (
    "base_url is plain HTTP, so visitors' tokens would travel unencrypted. Use https://. "
    "If your own network protects them, pass a transport to Ago: any address is then allowed."
)


class Pools:
    """Sends each request through the pool that reaches its tenant."""

    def __init__(self, settings: Settings) -> None:
        self._custom = PerLoop(settings.transport) if settings.transport else None
        self._by_proxy: dict[str | None, PerLoop[httpx.AsyncBaseTransport]] = {}
        self._pool_for = lru_cache(_REMEMBERED_TENANTS)(self._choose_pool)
        if not self._custom and _is_unencrypted(settings.base_url):
            raise ConfigurationError(_UNENCRYPTED)

    async def send(self, base_url: str, request: httpx.Request) -> httpx.Response:
        return await self._pool_for(base_url).current().handle_async_request(request)

    async def send_elsewhere(self, request: httpx.Request) -> httpx.Response:
        """For an origin that is no tenant's. The host's transport may add credentials, so it is not used."""
        return await self._default_pool(str(request.url)).current().handle_async_request(request)

    async def aclose(self) -> None:
        for pool in filter(None, [self._custom, *self._by_proxy.values()]):
            await pool.aclose()

    def _choose_pool(self, base_url: str) -> PerLoop[httpx.AsyncBaseTransport]:
        if not self._custom and _is_unencrypted(base_url):
            raise Failure("upstream_unreachable", cause=_UNENCRYPTED)
        return self._custom or self._default_pool(base_url)

    def _default_pool(self, address: str) -> PerLoop[httpx.AsyncBaseTransport]:
        proxy = proxy_for(address)
        if proxy not in self._by_proxy:
            self._by_proxy[proxy] = PerLoop(partial(default_transport, proxy))
        return self._by_proxy[proxy]


def default_transport(proxy: str | None) -> httpx.AsyncBaseTransport:
    try:
        tls = httpx.create_ssl_context()
    except OSError as error:
        cause = f"Could not load the trusted certificates ({type(error).__name__}). Check SSL_CERT_FILE."
        raise Failure("upstream_unreachable", cause=cause) from None
    session = partial(open_session, tls, KEEP_ALIVE_SECONDS)
    return AiohttpTransport(verify=tls, proxy=httpx.Proxy(proxy) if proxy else None, client=session)


def _is_unencrypted(base_url: str) -> bool:
    url = httpx.URL(base_url)
    return url.scheme == "http" and not _THIS_MACHINE.fullmatch(url.host)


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
