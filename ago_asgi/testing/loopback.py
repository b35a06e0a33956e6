"""Serve the stand-in on a loopback port, from a thread.

aiohttp serves it, not uvicorn: a host then needs no further package, and a second uvicorn
in the process would reconfigure the host's loggers and log every scripted cut as an error.
"""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web
from anyio.from_thread import start_blocking_portal
from starlette.types import ASGIApp, Message

# Passes of the event loop: one to make the transport, one to tell the protocol, and one to start its handler.
_STEPS_TO_ACCEPT = 3


@contextmanager
def on_loopback(app: ASGIApp, port: int = 0) -> Iterator[str]:
    async def start() -> web.BaseRunner:
        server = web.Server(lambda request: _bridge(app, request), handler_cancellation=True, access_log=None)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=4096).start()
        return runner

    async def stop() -> None:
        # asyncio leaks a connection that it is still setting up when the server closes, so let those finish first.
        asyncio.get_running_loop().remove_reader(listener)
        for _ in range(_STEPS_TO_ACCEPT):
            await asyncio.sleep(0)
        await runner.cleanup()

    with (
        socket.create_server(("127.0.0.1", port)) as listener,
        start_blocking_portal(backend_options={"loop_factory": asyncio.SelectorEventLoop}) as portal,
    ):
        runner = portal.call(start)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            portal.call(stop)


async def _bridge(app: ASGIApp, request: web.BaseRequest) -> web.StreamResponse:
    response = web.StreamResponse()
    body_read = complete = False

    async def receive() -> Message:
        nonlocal body_read
        if body_read:
            await asyncio.Future()  # A disconnect cancels the handler instead.
        chunk = await request.content.readany()
        body_read = request.content.at_eof()
        return {"type": "http.request", "body": chunk, "more_body": not body_read}

    async def send(message: Message) -> None:
        nonlocal complete
        if message["type"] == "http.response.start":
            response.set_status(message["status"])
            response.headers.extend((name.decode(), value.decode()) for name, value in message["headers"])
            await response.prepare(request)
        else:
            await response.write(message["body"])
            complete = not message.get("more_body")

    scope = {
        "type": "http",
        "method": request.method,
        "path": request.path,
        "query_string": request.rel_url.raw_query_string.encode(),
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
    }
    try:
        await app(scope, receive, send)
    except ConnectionError:
        complete = False
    if not complete and request.transport:
        request.transport.close()
    return response
