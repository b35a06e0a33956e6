"""What an open stream keeps of the request that began it."""

import asyncio
import gc
import weakref

import httpx
import pytest

from ago_asgi import Identity
from tests.support.site import make_ago

KEY = "key-that-the-transport-adds"
STREAM = {"Content-Type": "text/event-stream"}


def browser_of(answer):
    ago = make_ago(
        "https://ago.test", identify=lambda request: Identity(1), transport=lambda: httpx.MockTransport(answer)
    )
    return httpx.AsyncClient(transport=httpx.ASGITransport(ago), base_url="http://site/api/sdk/v1")


async def test_the_request_to_ago_is_freed_while_its_answer_still_streams():
    requests, kept = [], []

    async def frames():
        yield b'data: {"message_id": "m1", "content": "Hi"}\n\n'
        await asyncio.sleep(0)
        gc.collect()
        kept.extend(request() is not None for request in requests)
        yield b'data: {"status": "DONE"}\n\n'

    def answer(request):
        requests.append(weakref.ref(request))
        return httpx.Response(200, headers=STREAM, content=frames())

    async with browser_of(answer) as browser:
        await browser.post("/messages", json={"content": "A long message"})

    assert kept == [False]


@pytest.mark.parametrize(("headers", "body"), [(STREAM, 'data: {"content": "%s"}\n\n'), ({}, '{"echo": "%s"}')])
async def test_a_credential_that_the_hosts_transport_adds_is_hidden_too(headers, body):
    def answer(request):
        request.headers["X-Api-Key"] = KEY
        return httpx.Response(200, headers=headers, text=body % KEY)

    async with browser_of(answer) as browser:
        seen = (await browser.post("/messages", json={"content": "Hello"})).text

    assert "[hidden]" in seen
    assert KEY not in seen
