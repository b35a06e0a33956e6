"""Requests that end early, from either side, leave nothing behind."""

import asyncio
import json
import random
from contextlib import ExitStack, suppress
from dataclasses import replace

import httpx
import psutil
from httpx_aiohttp import AiohttpTransport
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.routing import Route

from ago_asgi import Identity
from tests.gateway.support import UNCOUNTED, our_log
from tests.support.servers import serve, wait_until
from tests.support.site import host_app, make_ago
from tests.support.visitor import API, text_of

STREAMS = 100


async def passes_of_the_loop(count):
    for _ in range(count):
        await asyncio.sleep(0)


def cancelling(app):
    """Cancels a request's task after the passes of the loop that X-Cancel-After names, as a host's timeout would."""

    async def middleware(scope, receive, send):
        passes = dict(scope.get("headers", ())).get(b"x-cancel-after")
        if passes is None:
            return await app(scope, receive, send)
        request = asyncio.create_task(app(scope, receive, send))
        await passes_of_the_loop(int(passes))
        request.cancel()
        with suppress(asyncio.CancelledError):
            return await request

    return middleware


async def count_tasks(request):
    return JSONResponse(len(asyncio.all_tasks()))


def brief_keep_alive():
    return AiohttpTransport(limits=httpx.Limits(max_connections=None, keepalive_expiry=0.05))


async def test_a_thousand_cancelled_requests_leave_no_socket_task_or_counted_stream(cleanup, visit, fake, caplog):
    ago = make_ago(fake.base_url, limits=replace(UNCOUNTED, streams_per_visitor=STREAMS), transport=brief_keep_alive)
    app = host_app(ago, routes=[Route("/tasks", count_tasks)], middleware=[Middleware(cancelling)])
    alice = visit(cleanup.enter_context(serve(app)), "alice")
    conversation_id = alice.ask()[0].data["thread"]["id"]
    tasks_before = alice.get("/tasks").json()
    upload = '--b\r\nContent-Disposition: form-data; name="content"\r\n\r\nHi\r\n--b\r\n'
    upload += f'Content-Disposition: form-data; name="files"; filename="a"\r\n\r\n{"x" * 100_000}\r\n--b--\r\n'
    kinds = [
        ("POST", "messages", "application/json", json.dumps({"content": "Hi"})),
        ("POST", "messages", "multipart/form-data; boundary=b", upload),
        ("GET", "config", "application/json", ""),
        ("GET", f"conversations/{conversation_id}/live", "application/json", ""),
    ]

    async def abandon_requests(chance):
        for _ in range(50):
            method, path, kind, body = chance.choice(kinds)
            moment = chance.choice(["sending", "waiting", "reading", "in the server"])
            cancel = f"X-Cancel-After: {chance.randrange(40)}\r\n" if moment == "in the server" else ""
            request = (
                f"{method} {API}/{path} HTTP/1.1\r\nHost: site\r\nCookie: session={alice.cookies['session']}\r\n"
                f"{cancel}Content-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
            ).encode()
            reader, writer = await asyncio.open_connection("127.0.0.1", alice.base_url.port)
            writer.write(request[: chance.randrange(len(request))] if moment == "sending" else request)
            await (passes_of_the_loop(chance.randrange(40)) if moment in ("sending", "waiting") else reader.read(1))
            writer.transport.abort()

    await asyncio.gather(*(abandon_requests(random.Random(seed)) for seed in range(20)))

    def sockets_to_ago():
        port = httpx.URL(fake.base_url).port
        return [link for link in psutil.Process().net_connections() if link.raddr and link.raddr.port == port]

    assert len(fake.requests) > 300
    assert text_of(alice.ask("Still there?")).endswith("Still there?")
    wait_until(lambda: alice.get("/tasks").json() <= tasks_before)
    wait_until(lambda: not sockets_to_ago())
    assert alice.get("/ago/session").json()["open_turns"] == []
    assert our_log(caplog) == ""
    with ExitStack() as held:
        for _ in range(STREAMS - 1):
            held.enter_context(alice.stream("GET", f"{API}/conversations/{conversation_id}/live")).raise_for_status()
        assert alice.ask()


async def test_an_upload_cancelled_at_any_pass_after_ago_has_it_gives_its_stream_back(fake):
    ago = make_ago(
        fake.base_url,
        identify=lambda request: Identity(1),
        limits=replace(UNCOUNTED, streams_per_visitor=1),
        transport=lambda: httpx.MockTransport(answer),
    )

    async def answer(request):
        answered.set()
        return httpx.Response(200, headers={"Content-Type": "text/event-stream"}, text='data: {"status": "DONE"}\n\n')

    async with httpx.AsyncClient(transport=httpx.ASGITransport(ago), base_url="http://site/api/sdk/v1") as browser:
        for passes in range(5):
            answered = asyncio.Event()
            upload = asyncio.create_task(
                browser.post("/messages", data={"content": ""}, files={"files": bytes(100_000)})
            )
            await answered.wait()
            await passes_of_the_loop(passes)
            upload.cancel()
            await asyncio.wait([upload])
            await passes_of_the_loop(50)

            assert (await browser.post("/messages", json={"content": "Next"})).status_code == 200
