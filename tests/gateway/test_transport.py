"""The default transport sends what httpx built, and nothing of its own."""

import asyncio
from contextlib import aclosing, closing

import httpx
import pytest

from ago_asgi.upstream.pools import default_transport


async def pieces():
    yield b"ab"


@pytest.mark.parametrize(
    ("content", "framing", "body"),
    [
        (bytes, b"content-length: 0", b""),
        (lambda: b"ab", b"content-length: 2", b"ab"),
        (pieces, b"transfer-encoding: chunked", b"2\r\nab\r\n0\r\n\r\n"),
    ],
)
async def test_a_request_leaves_as_it_was_built_and_no_cookie_or_redirect_is_followed(content, framing, body):
    received = []

    async def redirect(reader, writer):
        with closing(writer):
            head = (await reader.readuntil(b"\r\n\r\n")).lower().strip().split(b"\r\n")
            received.append((head[0], sorted(head[1:]), await reader.readexactly(len(body))))
            writer.write(b"HTTP/1.1 307 -\r\nLocation: /b\r\nSet-Cookie: a=b\r\nConnection: close\r\n\r\n")

    headers = {"accept": "*/*", "accept-encoding": "identity", "host": "tenant", "user-agent": "ours"}
    async with (
        await asyncio.start_server(redirect, "127.0.0.1", 0) as server,
        aclosing(default_transport(None)) as transport,
    ):
        url = f"http://localhost:{server.sockets[0].getsockname()[1]}/a/%2E%2E"
        for _ in range(2):
            request = httpx.Request("POST", url, headers=headers, content=content())
            response = await transport.handle_async_request(request)
            assert (response.status_code, await response.aread()) == (307, b"")

    lines = sorted([*(f"{name}: {value}".encode() for name, value in headers.items()), framing])
    assert received == [(b"post /a/%2e%2e http/1.1", lines, body)] * 2
