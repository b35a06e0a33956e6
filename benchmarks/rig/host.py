"""A FastAPI site with sessions, a page, and one relay under /ago: `python -m benchmarks.rig.host PORT OPTIONS`."""

import asyncio
import ctypes
import gc
import json
import sys
from typing import TYPE_CHECKING, Any, Literal

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from starlette.middleware.sessions import SessionMiddleware
from starlette.types import ASGIApp

from . import relays
from .visitors import SESSION_KEY

if TYPE_CHECKING:
    from ago_asgi import Ago

# Every limit is counted, and none is reached.
HIGH_LIMITS: dict[str, Any] = {"streams_per_visitor": 1000, "messages": "100000/day", "requests": "100000/day"}
_HTTPX_PEERS = {"textbook": relays.textbook, "proxy-lib": relays.proxy_lib}


def site(relay: ASGIApp | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(SessionMiddleware, secret_key=SESSION_KEY)
    if relay:
        app.mount("/ago", relay)

    @app.get("/page")
    async def page(request: Request) -> HTMLResponse:
        return HTMLResponse(f"<h1>Hello, {request.session['email']}</h1>" + "<p>A product.</p>" * 200)

    @app.get("/vitals")
    async def vitals() -> dict[str, int]:
        gc.collect()
        # glibc keeps tens of MB of free pages after large answers, more or fewer by chance.
        ctypes.CDLL(None).malloc_trim(0)
        return {"tasks": len(asyncio.all_tasks()), "blocks": sys.getallocatedblocks()}

    return app


def ours(
    upstream: str,
    redis_url: str | None = None,
    limits: dict[str, Any] | None = None,
    timeouts: dict[str, float] | None = None,
    feature: Literal["function", "route", "tenant", "unchecked"] | None = None,
) -> "Ago":
    # Imported here, so that the peers run whatever state the package is in.
    from ago_asgi import Ago, Limits, Timeouts, from_session

    ago = Ago(
        base_url=upstream,
        secret="a secret for loopback measurements only",
        agent="support",
        identify=from_session(),
        limits=Limits(**HIGH_LIMITS | (limits or {})),
        timeouts=Timeouts(**timeouts or {}),
        redis_url=redis_url,
        verify_ownership=feature != "unchecked",
        **_arguments_for(feature, upstream),
    )
    if feature == "function":
        ago.function(order_status)
    return ago


def _arguments_for(feature: str | None, upstream: str) -> dict[str, Any]:
    if feature == "tenant":
        from ago_asgi import Tenant

        async def tenant_of(request: Request, identity: object) -> Tenant:
            # Built for each request, as by a host that reads it from the visitor's organisation.
            return Tenant(upstream, agent="support")

        return {"tenant": tenant_of}
    return {}


async def order_status(order_id: int) -> str:
    """Say where an order is."""
    return f"Order {order_id} has shipped."


def build(relay: str | None = None, upstream: str = "", httpx_pools: int = 1, **options: Any) -> ASGIApp:
    if relay is None:
        return site()
    if relay in _HTTPX_PEERS:
        return site(_HTTPX_PEERS[relay](upstream, relays.httpx_client(httpx_pools)))
    if relay != "ours":
        return site(relays.floor(upstream))
    ago = ours(upstream, **options)
    app = site(ago)
    if options.get("feature") == "route":
        app.get("/orders/{order_id}")(order_status)
        ago.include_routes(app, order_status)
    return app


if __name__ == "__main__":
    uvicorn.run(
        build(**json.loads(sys.argv[2])),
        port=int(sys.argv[1]),
        loop="uvloop",
        http="httptools",
        log_level="warning",
        access_log=False,
        backlog=4096,
    )
