"""An HTTP client that does as little as it can, so that the load costs less than what it measures."""

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self, cast

import httptools


class Fault(Exception):
    """What was measured did something wrong, so no figure of it can be trusted."""


@dataclass(slots=True)
class Reply:
    status: int = 0
    body: bytes = b""
    # False if the connection ended before the reply did.
    complete: bool = False

    def json(self) -> Any:
        if self.status != 200 or not self.complete:
            raise Fault(f"Expected a whole 200, and got {self.status}: {self.body[:200]!r}")
        return json.loads(self.body)


class Connection(asyncio.Protocol):
    """One kept-alive connection to a loopback port, with one request at a time."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self._parser = httptools.HttpResponseParser(self)
        self._reply = Reply()
        self._ended: asyncio.Future[Reply] | None = None
        self._reader: Callable[[bytes], None] | None = None

    @classmethod
    async def to(cls, port: int) -> Self:
        _, connection = await asyncio.get_running_loop().create_connection(cls, "127.0.0.1", port)
        return connection

    def request(
        self,
        path: str,
        headers: Mapping[str, str] | None = None,
        body: object = None,
        reader: Callable[[bytes], None] | None = None,
    ) -> asyncio.Future[Reply]:
        """GET, or POST if there is a body. `reader` gets the body of a 200 as it arrives."""
        self._reply, self._reader = Reply(), reader
        self._ended = ended = asyncio.get_running_loop().create_future()
        content = b"" if body is None else json.dumps(body).encode()
        fields = {"host": "127.0.0.1", **(headers or {})}
        if content:
            fields |= {"content-type": "application/json", "content-length": str(len(content))}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        if self.transport.is_closing():
            self._end()
        else:
            self.transport.write(f"{'POST' if content else 'GET'} {path} HTTP/1.1\r\n{lines}\r\n".encode() + content)
        return ended

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._end()

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_headers_complete(self) -> None:
        self._reply.status = self._parser.get_status_code()

    def on_body(self, body: bytes) -> None:
        if self._reader and self._reply.status == 200:
            self._reader(body)
        else:
            self._reply.body += body

    def on_message_complete(self) -> None:
        self._reply.complete = True
        self._end()

    def _end(self) -> None:
        if self._ended and not self._ended.done():
            self._ended.set_result(self._reply)


async def fetch(port: int, path: str, headers: Mapping[str, str] | None = None, body: object = None) -> Reply:
    with await Connection.to(port) as connection:
        return await connection.request(path, headers, body)
