"""Download a file that AGO's history lists. Its address is presigned, so no error or log line may hold it."""

from collections.abc import AsyncGenerator
from contextlib import suppress

import httpx

from ..config.settings import Settings
from ..config.visitors import Visitor
from .client import TRANSPORT_ERRORS, Upstream, encoding_of, raw_body

# A presigned address that has expired gets 403.
_GONE = (403, 404, 410)


class DownloadFailed(Exception):
    """`reason` is fit for the agent and the visitor, and follows the file's name. `cause` is for the log."""

    def __init__(self, cause: str, reason: str = "could not be fetched") -> None:
        self.cause = cause
        self.reason = reason


async def download(
    visitor: Visitor, address: str, *, upstream: Upstream, settings: Settings
) -> AsyncGenerator[bytes, None]:
    """Yield a file's content, or raise `DownloadFailed`. The caller bounds the size and the time."""
    base_url = settings.stand_in or visitor.tenant.base_url
    url = _resolved(address.strip(), base_url)
    try:
        if url and _origin(url) == _origin(httpx.URL(base_url)):
            response = await upstream.get_from_tenant(visitor, url)
        elif url and url.scheme == "https":
            response = await upstream.get_from_elsewhere(url)
        else:
            raise DownloadFailed("AGO's history gives it no address that is HTTPS or at the tenant's origin.")
        try:
            _require_file(response)
            async for chunk in raw_body(response):
                yield chunk
        finally:
            await raw_body(response).aclose()
    except TRANSPORT_ERRORS as error:
        cause = f"The request ended with {type(error).__name__}. Check that this server can reach AGO's file storage."
        raise DownloadFailed(cause) from None


def _resolved(address: str, base_url: str) -> httpx.URL | None:
    is_path = address.startswith("/") and not address.startswith("//")
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(base_url + address if is_path else address)
        if url.host and not url.userinfo:
            return url
    return None


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _require_file(response: httpx.Response) -> None:
    status = response.status_code
    if status in _GONE:
        raise DownloadFailed(f"Its address answered {status}.", "is no longer available")
    if 300 <= status < 400:
        raise DownloadFailed(f"Its address answered with a redirect ({status}), which is never followed.")
    if status != 200:
        raise DownloadFailed(f"Its address answered {status}.")
    if encoding_of(response):
        raise DownloadFailed("It came compressed, although the request asked for no compression.")
