"""Build the aiohttp session that httpx-aiohttp sends through. Only this module uses aiohttp's undocumented names.

aiohttp would hand a stray reply on a kept connection to the next request, which is another visitor's. And after a
malformed chunk it closes the connection without telling whoever waits for the body.
"""

import asyncio
from functools import partial
from ssl import SSLContext
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError


def open_session(tls: SSLContext, keep_alive: float) -> aiohttp.ClientSession:
    # Each open stream holds a connection, so a cap would make JSON calls wait for streams.
    connector = _Connector(ssl=tls, limit=0, keepalive_timeout=keep_alive)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


class _Connector(aiohttp.TCPConnector):
    """Tells each connection when it is idle."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        reader: type[ResponseHandler] = _ReplyReader
        self._factory = partial(reader, loop=asyncio.get_running_loop())

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        connection = await super().connect(*arguments, **options)
        reader = connection.protocol
        assert isinstance(reader, _ReplyReader)
        reader.is_idle = False
        connection.add_callback(partial(setattr, reader, "is_idle", True))
        return connection


class _ReplyReader(ResponseHandler):
    """Closes a connection that gets bytes while it is idle, and fails a body that has a malformed chunk."""

    is_idle = False

    def data_received(self, data: bytes) -> None:
        if self.is_idle and data:
            self.close()
            return
        super().data_received(data)
        # These bytes ended the reply, which made the connection idle, and more came after that.
        if self.is_idle and self.should_close:
            self.close()

    def set_exception(self, exc: BaseException, *cause: BaseException) -> None:
        super().set_exception(exc, *cause)
        if isinstance(exc, HttpProcessingError) and self._payload is not None and not self._payload.is_eof():
            self._payload.set_exception(aiohttp.ClientPayloadError("The reply's body is malformed."))
