"""The Python peers, each as an ASGI app to mount. None has a connection cap or a timeout that could starve it."""

import itertools
from collections.abc import AsyncIterator
from functools import cache

import aiohttp
import httpx
from httpx_sse import EventSource
from sse_starlette import EventSourceResponse
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send


def floor(upstream: str) -> ASGIApp:
    """Copies bytes. It parses nothing, and does not notice a reader that has left."""

    @cache
    def session() -> aiohttp.ClientSession:
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout())

    async def relay(scope: Scope, receive: Receive, send: Send) -> None:
        body = await Request(scope, receive).body()
        url = upstream + scope["path"].removeprefix("/ago")
        async with session().request(scope["method"], url, data=body or None) as reply:
            headers = [(b"content-type", reply.content_type.encode())]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            async for chunk in reply.content.iter_any():
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})

    return relay


def textbook(upstream: str, client: httpx.AsyncClient) -> ASGIApp:
    """What the documentation of httpx, httpx-sse and sse-starlette leads to, with identity from the session."""

    async def relay(request: Request) -> Response:
        headers = {"content-type": "application/json", "x-user-email": request.session["email"]}
        url = f"{upstream}/{request.path_params['path']}"
        outgoing = client.build_request(request.method, url, headers=headers, content=await request.body())
        reply = await client.send(outgoing, stream=True)
        if reply.headers["content-type"] != "text/event-stream":
            return Response(await reply.aread(), reply.status_code, media_type="application/json")

        async def events() -> AsyncIterator[dict[str, str]]:
            async for event in EventSource(reply).aiter_sse():
                yield {"data": event.data}

        return EventSourceResponse(events(), sep="\n", background=BackgroundTask(reply.aclose))

    return Router([Route("/{path:path}", relay, methods=["GET", "POST"])])


def proxy_lib(upstream: str, client: httpx.AsyncClient) -> ASGIApp:
    """Its proxy class on a plain route, which spares it the second FastAPI app of `reverse_http_app`."""
    from fastapi_proxy_lib.core.http import ReverseHttpProxy

    proxy = ReverseHttpProxy(client, base_url=f"{upstream}/")

    async def relay(request: Request) -> Response:
        return await proxy.proxy(request=request, path=request.path_params["path"])

    return Router([Route("/{path:path}", relay, methods=["GET", "POST"])])


def httpx_client(pools: int) -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=_Pools(pools), timeout=None, trust_env=False)


class _Pools(httpx.AsyncBaseTransport):
    """httpx walks its whole pool for each request, so opening 5,000 streams on one pool takes minutes."""

    def __init__(self, count: int) -> None:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
        tls = httpx.create_ssl_context()
        self._pools = itertools.cycle([httpx.AsyncHTTPTransport(tls, limits=limits) for _ in range(count)])

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await next(self._pools).handle_async_request(request)
