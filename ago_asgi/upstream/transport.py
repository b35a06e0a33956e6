"""The httpx transport for a direct connection to AGO.

httpx-aiohttp does this for any request, and is used behind a proxy. This one takes only what `Upstream` builds, so it
keeps less for each open stream and does less for each chunk. aiohttp's errors pass through as they are.
"""

from collections.abc import AsyncIterator
from functools import lru_cache

import aiohttp
import httpx
from multidict import istr
from yarl import URL

_ALIKE_FOR_EVERYONE = frozenset({b"accept", b"accept-encoding", b"content-type", b"host"})


class DirectTransport(httpx.AsyncBaseTransport):
    """Keeps no cookie, follows no redirect and decompresses nothing. It belongs to the event loop that made it."""

    def __init__(self, connect_timeout: float, keep_alive: float) -> None:
        self._tls = httpx.create_ssl_context()
        self._session = aiohttp.ClientSession(
            # Each open stream holds a connection, so a cap here would make JSON calls wait for streams.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=keep_alive),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(connect=connect_timeout, sock_connect=connect_timeout),
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        headers = {
            _shared(name): _shared(value) if name in _ALIKE_FOR_EVERYONE else value.decode()
            for name, value in request.headers.raw
        }
        # aiohttp adds this itself to a body of unknown length.
        headers.pop(_shared(b"Transfer-Encoding"), None)
        reply = await self._session.request(
            request.method,
            # As it stands, or an id that is all dots would be read as a step up.
            URL(str(request.url), encoded=True),
            headers=headers,
            data=(request.content or None) if isinstance(request.stream, httpx.ByteStream) else request.stream,
            # aiohttp would give a POST with no body a type.
            skip_auto_headers=None if request.method == "GET" else ["content-type"],
            allow_redirects=False,
            ssl=self._tls,
        )
        return httpx.Response(reply.status, headers=reply.raw_headers, stream=_Body(reply))

    async def aclose(self) -> None:
        await self._session.close()


class _Body(httpx.AsyncByteStream):
    def __init__(self, reply: aiohttp.ClientResponse) -> None:
        self._reply = reply

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._reply.content.iter_any()

    async def aclose(self) -> None:
        if not self._reply.closed:
            self._reply.release()
            await self._reply.wait_for_close()


# aiohttp keeps a request's headers for as long as its stream is open, so all requests share what they can.
@lru_cache(maxsize=256)
def _shared(raw: bytes) -> istr:
    return istr(raw.decode())
