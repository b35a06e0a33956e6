"""Read a request's body within its limits. What goes to AGO is encoded afresh from the result."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from starlette.requests import ClientDisconnect, Request

from ...config.limits import Limits, ceiling
from ...errors import ConfigurationError
from ...upstream.client import Upload
from ..bad_input import invalid
from .body_budget import BodyAccount
from .connection import MULTIPART, Connection
from .json_input import count_values, decode
from .multipart import UploadParser, as_text
from .spool import MEMORY_BYTES, Spool

_SLICE_BYTES = 16 * 1024
_BUSY_SECONDS = 0.005
# The fields of an upload that AGO's client sends as JSON text.
_JSON_TEXT_FIELDS = ("client_functions", "client_context", "metadata", "hidden")


@dataclass(slots=True)
class Body:
    """`fields` is None for an empty body, and `uploads` is None unless the body was multipart."""

    fields: dict[str, Any] | None = None
    uploads: list[Upload] | None = None


class BodyReader:
    """Reads one request's body. A body waits in a spool until it is whole, so one that stalls holds little memory."""

    def __init__(self, request: Request, connection: Connection, limits: Limits, account: BodyAccount) -> None:
        self.account = account
        self._request = request
        self._connection = connection
        self._limits = limits
        self._spool = Spool()
        self._counted = ExitStack()

    async def read(self, *, uploads: bool) -> Body:
        """Read a JSON object, an empty body or, if `uploads` allows it, an upload."""
        if self._request.method == "GET":
            return Body()
        if self._connection.media_type == MULTIPART:
            if not uploads:
                raise invalid("This address takes application/json, not an upload.")
            return await self._read_upload()
        await self._receive(self._spool.append)
        self._connection.read_again = self._spool.read_all
        if not self._spool.size:
            return Body()
        self._require_json()
        self.account.reserve(text_bytes=self._spool.size)
        return Body(await self.parse_object(self._spool.read_all(), ceiling(self._limits.json_values)))

    async def spool_json(self, max_bytes: float) -> Spool:
        """Receive JSON under a size limit of the caller's own, and leave the parsing to the caller."""
        self._require_json()
        self._connection.max_bytes = max_bytes
        await self._receive(self._spool.append)
        return self._spool

    async def parse_object(self, raw: bytes, max_values: float) -> dict[str, Any]:
        fields, _ = await self._parse(raw, "The body", max_values)
        if not isinstance(fields, dict):
            raise invalid("The body must be a JSON object.")
        return fields

    def close(self) -> None:
        """Call this when the response begins. The uploads have been sent by then."""
        self._spool.close()
        self._counted.close()
        self.account.response_began()

    async def _receive(self, take: Callable[[bytes], None]) -> None:
        connection = self._connection
        connection.read_again = _refuse_second_read
        self._counted.enter_context(self.account.counting(connection.declared_bytes))
        if connection.body_ended.is_set():
            # One of the host's callbacks has read the body, and the request has cached it.
            await _in_slices(await self._request.body(), take)
        # Not `request.stream()`, which would hold the last chunk of a stalled body for as long as it stalls.
        while not connection.body_ended.is_set():
            await _in_slices(await self._next_chunk(), take)
        # An upload or a temporary file is held until AGO replies, so it counts until then. A short text is not.
        if connection.media_type != MULTIPART and self._spool.size <= MEMORY_BYTES:
            self._counted.close()

    async def _next_chunk(self) -> bytes:
        message = await self._connection.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        return bytes(message.get("body", b""))

    async def _read_upload(self) -> Body:
        parser = UploadParser(self._request.headers["content-type"], self._spool, ceiling(self._limits.json_bytes))
        await self._receive(parser.feed)
        parser.finish()
        self.account.reserve(text_bytes=parser.text_bytes)
        fields: dict[str, Any] = {}
        values_left = ceiling(self._limits.json_values)
        for name, content in parser.texts.items():
            if name in _JSON_TEXT_FIELDS:
                fields[name], values = await self._parse(content.read(), f"The field {name}", values_left)
                values_left -= values
            else:
                fields[name] = as_text(content.read())
        return Body(fields, parser.uploads)

    async def _parse(self, raw: bytes, label: str, max_values: float) -> tuple[Any, int]:
        """Return the parsed text, and the number of values in it."""
        values = count_values(raw, label, max_values)
        self.account.reserve(values=values)
        await _let_others_run(raw)
        parsed = decode(raw, label)
        await _let_others_run(raw)
        return parsed, values

    def _require_json(self) -> None:
        if self._connection.media_type != "application/json":
            raise invalid("Send the body with Content-Type: application/json.")


async def _in_slices(chunk: bytes, take: Callable[[bytes], None]) -> None:
    """The multipart parser is slow on some bytes, so other tasks get to run every few milliseconds."""
    since = time.perf_counter()
    for start in range(0, len(chunk), _SLICE_BYTES):
        take(chunk[start : start + _SLICE_BYTES])
        if time.perf_counter() - since > _BUSY_SECONDS:
            await asyncio.sleep(0)
            since = time.perf_counter()


async def _let_others_run(raw: bytes) -> None:
    """Each step over a large body takes milliseconds, so other requests get to run between the steps."""
    if len(raw) > MEMORY_BYTES:
        await asyncio.sleep(0)


def _refuse_second_read() -> bytes:
    raise ConfigurationError(
        "It read the body of an upload, or of a request from AG-UI or the AI SDK, which cannot be read again. "
        "To see each message, however it was sent, use @ago.on_message."
    )
