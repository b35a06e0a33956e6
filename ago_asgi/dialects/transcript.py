"""Read a body that holds a whole chat, with every file that was ever sent in it as base64.

A body too long for memory has its long runs of base64 moved to a temporary file as they arrive, each
leaving a mark. Only what is left is parsed, and only the files of the new message are ever decoded.
"""

import binascii
import json
import mimetypes
import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, aclosing
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, TypeVar
from urllib.parse import unquote_to_bytes

from anyio import to_thread
from starlette.requests import Request

from ..errors import Failure
from ..gateway.bodies import MAX_PARTS, invalid_field, parse_object, safe_media_type, stream_json, too_large
from ..limits import Limits, ceiling
from ..upstream.client import Upload
from .handle import digest_of

T = TypeVar("T")
# The text of a whole chat may be this many times `Limits.json_bytes`.
TEXT_FACTOR = 4
MAX_VALUES = 200_000
MAX_ID_LENGTH = 512
_BLOCK_BYTES = 256 * 1024
_MEMORY_PER_FILE = 64 * 1024
# The start of a run stays where it is, since it may be the end of an escape such as \u00e9.
_LONG_RUN = re.compile(rb"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{8})([A-Za-z0-9+/]{1024,})")
_DATA_URL = re.compile(r"\s*data:([^,]{0,256}?)(;\s*base64)?,", re.IGNORECASE)


class InlineFile(NamedTuple):
    """`field` is where the request has `data`, which is a data URL or else bare base64."""

    field: str
    data: str
    is_url: bool
    name: str | None
    media_type: str | None


class Transcript:
    """Pass whatever is kept of `fields` through `restored`, and close this once the uploads are sent."""

    def __init__(self, limits: Limits) -> None:
        self.fields: dict[str, Any] = {}
        # The body fitted in memory, so `fields` has no marks.
        self.is_whole = True
        self._text_limit = TEXT_FACTOR * ceiling(limits.json_bytes)
        self._upload_limit = ceiling(limits.upload_bytes)
        as_base64 = None if limits.upload_bytes is None else limits.upload_bytes * 4 // 3
        self._body_limit = self._text_limit + ceiling(as_base64)
        self._decoded_bytes = 0
        self._files = ExitStack()
        self._runs = self._temporary_file()
        self._secret = secrets.token_hex(8)

    async def read(self, request: Request) -> None:
        text, arrived = bytearray(), bytearray()
        async with aclosing(stream_json(request, self._body_limit)) as chunks:
            async for chunk in chunks:
                arrived += chunk
                self.is_whole &= len(arrived) <= self._text_limit
                if not self.is_whole and len(arrived) >= _BLOCK_BYTES:
                    await to_thread.run_sync(self._sift, arrived, text)
        if not self.is_whole:
            await to_thread.run_sync(self._sift, arrived, text)
        self.fields = parse_object(bytes(arrived if self.is_whole else text), MAX_VALUES)

    def restored(self, value: T) -> T:
        if self.is_whole:
            return value
        text = bytearray()
        for piece in self._pieces(json.dumps(value, ensure_ascii=False)):
            self._add_text(piece, text)
        whole: T = json.loads(text)
        return whole

    async def digest(self, marked: str) -> str:
        """The same whether or not any of it was set aside."""
        return await to_thread.run_sync(digest_of, self._pieces(marked))

    async def uploads(self, files: list[InlineFile]) -> list[Upload]:
        if len(files) > MAX_PARTS:
            raise Failure("too_large", f"A message may have at most {MAX_PARTS} files.")
        return [await to_thread.run_sync(self._upload, file) for file in files]

    def close(self) -> None:
        self._files.close()

    def _sift(self, arrived: bytearray, text: bytearray) -> None:
        for start in range(0, len(arrived), _BLOCK_BYTES):
            self._add_text(_LONG_RUN.sub(self._set_aside, arrived[start : start + _BLOCK_BYTES]), text)
        arrived.clear()

    def _set_aside(self, run: re.Match[bytes]) -> bytes:
        return run[1] + f"<{self._secret}:{self._runs.tell()}:{self._runs.write(run[2])}>".encode()

    def _add_text(self, piece: bytes, text: bytearray) -> None:
        text += piece
        if len(text) > self._text_limit:
            raise too_large("The text of the chat", self._text_limit)

    def _pieces(self, marked: str) -> Iterator[bytes]:
        start, *rest = marked.encode(errors="surrogatepass").split(f"<{self._secret}:".encode())
        yield start
        for piece in rest:
            place, _, after = piece.partition(b">")
            offset, length = map(int, place.split(b":"))
            self._runs.seek(offset)
            yield self._runs.read(length)
            yield after

    def _upload(self, file: InlineFile) -> Upload:
        url = _DATA_URL.match(file.data)
        if file.is_url and not url:
            raise invalid_field(file.field, "A file must be sent inline, since no address is ever fetched")
        data = file.data[url.end() :] if url else file.data
        is_base64 = not url or url[2]
        content = self._temporary_file()
        try:
            for piece in _decode(self._pieces(data)) if is_base64 else [unquote_to_bytes(self.restored(data))]:
                self._decoded_bytes += content.write(piece)
                if self._decoded_bytes > self._upload_limit:
                    raise too_large("The upload", self._upload_limit)
        except ValueError:
            raise invalid_field(file.field, "Input should be base64") from None
        content.seek(0)
        media_type = safe_media_type((file.media_type or (url[1] if url else "")).strip().lower())
        name = self.restored(file.name or "").strip()[-255:] or f"file{mimetypes.guess_extension(media_type) or ''}"
        return Upload("files", name.encode(errors="replace").decode(), content, media_type)

    def _temporary_file(self) -> IO[bytes]:
        return self._files.enter_context(SpooledTemporaryFile(_MEMORY_PER_FILE))


def _decode(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Takes base64 with line breaks, or without its padding."""
    rest = b""
    for piece in pieces:
        rest += piece.translate(None, b" \t\r\n")
        whole = len(rest) - len(rest) % 4
        yield binascii.a2b_base64(rest[:whole], strict_mode=True)
        rest = rest[whole:]
    yield binascii.a2b_base64(rest + b"=" * (-len(rest) % 4), strict_mode=True)
