"""Read a body that holds a whole chat, with every file that was ever sent in it as base64.

The body waits in a spool. If it is too long for memory, each long run of base64 stays there, and a placeholder stands
for it. Only what is left is parsed, and only the files of the new message are ever decoded.
"""

import binascii
import json
import mimetypes
import re
import secrets
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import unquote_to_bytes

from anyio import to_thread

from ..config.limits import Limits, ceiling
from ..errors import Failure
from ..gateway.bad_input import invalid_field, too_large
from ..gateway.body.bodies import BodyReader
from ..gateway.body.multipart import MAX_PARTS, safe_media_type
from ..gateway.body.spool import Spool
from ..upstream.client import Upload
from .handle import digest_of

T = TypeVar("T")
# The text of a whole chat may be this many times `Limits.json_bytes`.
TEXT_FACTOR = 4
MAX_VALUES = 200_000
MAX_ID_LENGTH = 512
_BLOCK_BYTES = 256 * 1024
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
    """A parsed chat. Pass whatever is kept of `fields` through `restored`."""

    def __init__(self, spool: Spool, limits: Limits) -> None:
        self.fields: dict[str, Any] = {}
        self.limits = limits
        self._text_limit = _text_limit(limits)
        # The body fitted in memory, so `fields` has no placeholders.
        self.is_whole = spool.size <= self._text_limit
        self._upload_limit = ceiling(limits.upload_bytes)
        self._decoded_bytes = 0
        self._spool = spool
        self._secret = secrets.token_hex(8)

    @classmethod
    async def read(cls, body: BodyReader, limits: Limits) -> Self:
        as_base64 = None if limits.upload_bytes is None else limits.upload_bytes * 4 // 3
        spool = await body.spool_json(_text_limit(limits) + ceiling(as_base64))
        transcript = cls(spool, limits)
        if transcript.is_whole:
            body.account.reserve(text_bytes=spool.size)
            text = spool.read_all()
        else:
            # Counted before the base64 is taken out too, or any number of bodies could be at that step at once.
            body.account.reserve(text_bytes=_BLOCK_BYTES * 2)
            text = await to_thread.run_sync(transcript._without_base64)
            body.account.reserve(text_bytes=len(text))
        transcript.fields = await body.parse_object(text, max(MAX_VALUES, ceiling(limits.json_values)))
        return transcript

    def restored(self, value: T) -> T:
        if self.is_whole:
            return value
        text = bytearray()
        for piece in self._pieces(json.dumps(value, ensure_ascii=False)):
            self._add_text(piece, text)
        whole: T = json.loads(text)
        return whole

    async def digest(self, text: str) -> str:
        """A digest of a text from `fields`, which is the same with and without placeholders."""
        return await to_thread.run_sync(digest_of, self._pieces(text))

    async def uploads(self, files: list[InlineFile]) -> list[Upload]:
        if len(files) > MAX_PARTS:
            raise Failure("too_large", f"A message may have at most {MAX_PARTS} files.")
        return [await to_thread.run_sync(self._upload, file) for file in files]

    def _without_base64(self) -> bytes:
        text = bytearray()
        for offset in range(0, self._spool.size, _BLOCK_BYTES):
            block = self._spool.read(offset, _BLOCK_BYTES)
            self._add_text(_LONG_RUN.sub(partial(self._placeholder, offset), block), text)
        return bytes(text)

    def _placeholder(self, offset: int, run: re.Match[bytes]) -> bytes:
        return run[1] + f"<{self._secret}:{offset + run.start(2)}:{run.end(2) - run.start(2)}>".encode()

    def _add_text(self, piece: bytes, text: bytearray) -> None:
        text += piece
        if len(text) > self._text_limit:
            raise too_large("The text of the chat", self._text_limit)

    def _pieces(self, text: str) -> Iterator[bytes]:
        """The text, with each placeholder read back from the spool."""
        start, *rest = text.encode(errors="surrogatepass").split(f"<{self._secret}:".encode())
        yield start
        for piece in rest:
            place, _, after = piece.partition(b">")
            offset, length = map(int, place.split(b":"))
            yield self._spool.read(offset, length)
            yield after

    def _upload(self, file: InlineFile) -> Upload:
        url = _DATA_URL.match(file.data)
        if file.is_url and not url:
            raise invalid_field(file.field, "A file must be sent inline, since no address is ever fetched")
        data = file.data[url.end() :] if url else file.data
        is_base64 = not url or url[2]
        start = self._spool.size
        try:
            for piece in _decode(self._pieces(data)) if is_base64 else [unquote_to_bytes(self.restored(data))]:
                self._spool.append(piece)
                self._decoded_bytes += len(piece)
                if self._decoded_bytes > self._upload_limit:
                    raise too_large("The upload", self._upload_limit)
        except ValueError:
            raise invalid_field(file.field, "Input should be base64") from None
        media_type = safe_media_type((file.media_type or (url[1] if url else "")).strip().lower())
        name = self.restored(file.name or "").strip()[-255:] or f"file{mimetypes.guess_extension(media_type) or ''}"
        return Upload("files", name.encode(errors="replace").decode(), self._spool.file_since(start), media_type)


def is_data_url(text: str) -> bool:
    return bool(_DATA_URL.match(text))


def _text_limit(limits: Limits) -> float:
    return TEXT_FACTOR * ceiling(limits.json_bytes)


def _decode(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Takes base64 with line breaks, or without its padding."""
    rest = b""
    for piece in pieces:
        rest += piece.translate(None, b" \t\r\n")
        whole = len(rest) - len(rest) % 4
        yield binascii.a2b_base64(rest[:whole], strict_mode=True)
        rest = rest[whole:]
    yield binascii.a2b_base64(rest + b"=" * (-len(rest) % 4), strict_mode=True)
