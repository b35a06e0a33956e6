"""Send one request to AGO and read its reply.

Requests go straight to the transport. With no httpx client in between there is no cookie jar,
no redirect and no log line that names the tenant.
"""

import asyncio
import json
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any, NamedTuple, cast
from urllib.parse import quote

import aiohttp
import httpx

from ..config.limits import ceiling
from ..config.settings import Settings
from ..config.tenant import Tenant
from ..config.visitors import Visitor
from ..errors import Failure, NotConnected, logger, quoted
from ..protocol.frames import read_json
from ..protocol.replies import JsonReply as JsonReply
from ..screening.credentials import Credentials
from .pools import Pools

API = "/api/sdk/v1"
CONTINUE_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
# httpx-aiohttp translates only some of aiohttp's errors.
TRANSPORT_ERRORS = (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
_USUAL_HEADERS = {"accept": "*/*", "accept-encoding": "identity", "user-agent": "ago-asgi"}
_GZIP_OR_DEFLATE = zlib.MAX_WBITS | 32
_CHECK_ADDRESS = "Check that base_url (AGO_BASE_URL) is the tenant's API address"
# A firewall or a load balancer in front of AGO refuses with a page, and its status still says what to do.
_REFUSAL_CODES = {403: "forbidden", 404: "not_found", 413: "too_large", 429: "rate_limited"}
_HINTS = {
    401: "Check the JWT that identify supplies, and the tenant's settings for it.",
    404: f"If every call ends so: {_CHECK_ADDRESS}.",
    429: "All visitors share this server's address; ask AGO about the tenant's limits.",
}


def api_path(*segments: str) -> str:
    """A path to AGO, from ids that nothing has checked. Each stays one segment, even one that is all dots."""
    return API + "".join(f"/{quote(segment, safe='', errors='replace').replace('.', '%2E')}" for segment in segments)


class Upload(NamedTuple):
    field: str
    name: str
    content: IO[bytes] | bytes
    content_type: str | None


@dataclass(slots=True)
class Outgoing:
    """A request to AGO. With `uploads`, even an empty list, the fields travel as multipart and not as JSON."""

    method: str
    path: str
    fields: dict[str, Any] | None = None
    uploads: Sequence[Upload] | None = None
    query: str = ""
    language: str | None = None
    # Only for a JSON reply that never leaves the server may this be False.
    hides_credentials: bool = True

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class OpenStream:
    """An event stream from AGO, which its holder must close. `credentials` are those of the request that opened it.

    It keeps neither the request, with its body, nor the reply's headers, since a stream may stay open for minutes.
    """

    __slots__ = ("_is_closed", "chunks", "credentials")

    def __init__(self, response: httpx.Response, credentials: Credentials) -> None:
        self.chunks = raw_body(response)
        self.credentials = credentials
        self._is_closed = False

    async def aclose(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            await self.chunks.aclose()


class Upstream:
    """Sends each request to its visitor's tenant, over pools that all tenants share."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pools = Pools(settings)

    async def send(self, visitor: Visitor, outgoing: Outgoing) -> JsonReply | OpenStream:
        """Return a whole answer, or an open event stream that the caller must close.

        It never sends a POST twice. aiohttp may repeat a GET or a PUT once, if its connection breaks before the reply.
        """
        timeouts, limit = self._settings.timeouts, ceiling(self._settings.limits.turn_bytes)
        base_url = self._settings.stand_in or visitor.tenant.base_url
        url = _parsed(base_url + outgoing.path + (f"?{outgoing.query}" if outgoing.query else ""))
        request = self._build(url, visitor.tenant, outgoing, await visitor.headers(timeouts.function))
        try:
            async with asyncio.timeout(timeouts.connect + timeouts.idle):
                response = await self._pools.send(base_url, request)
                response.request, response.headers.encoding = request, "latin-1"
                if response.status_code == 200 and _media_type(response) == "text/event-stream":
                    return await _open_stream(outgoing, response)
                body = await _read(outgoing, response, limit)
        except TRANSPORT_ERRORS as error:
            raise _transport_failure(outgoing, error) from None
        return _json_reply(outgoing, response, body, limit)

    async def send_continue(
        self, visitor: Visitor, outgoing: Outgoing, may_be_early: Callable[[], bool] = lambda: True
    ) -> JsonReply | OpenStream:
        """`send` for a continue, which is tried again for as long as it may merely have come too early.

        AGO answers 409 to one that comes before it has saved the pause. It has then done nothing.
        """
        reply = await self.send(visitor, outgoing)
        for wait in CONTINUE_WAITS:
            if not (isinstance(reply, JsonReply) and reply.status == 409 and may_be_early()):
                break
            await asyncio.sleep(wait)
            reply = await self.send(visitor, outgoing)
        return reply

    async def call(self, visitor: Visitor, outgoing: Outgoing) -> JsonReply:
        """Send a request that has no streamed reply."""
        reply = await self.send(visitor, outgoing)
        if isinstance(reply, JsonReply):
            return reply
        await reply.aclose()
        raise Failure("upstream_error", cause=f"AGO answered {outgoing} with a stream, not JSON. {_CHECK_ADDRESS}.")

    async def get_from_tenant(self, visitor: Visitor, url: httpx.URL) -> httpx.Response:
        """Begin a download from the tenant's own origin, as the visitor. The caller closes the response."""
        identity_headers = await visitor.headers(self._settings.timeouts.function)
        request = self._build(url, visitor.tenant, Outgoing("GET", url.path), identity_headers)
        return await self._pools.send(self._settings.stand_in or visitor.tenant.base_url, request)

    async def get_from_elsewhere(self, url: httpx.URL) -> httpx.Response:
        """Begin a download from another origin, with no credentials. The caller closes the response."""
        extensions = {"timeout": {"connect": self._settings.timeouts.connect}}
        request = httpx.Request("GET", url, headers=_USUAL_HEADERS, extensions=extensions)
        return await self._pools.send_elsewhere(request)

    async def aclose(self) -> None:
        await self._pools.aclose()

    def _build(
        self, url: httpx.URL, tenant: Tenant, outgoing: Outgoing, identity_headers: Mapping[str, str]
    ) -> httpx.Request:
        language = {"accept-language": outgoing.language} if outgoing.language else {}
        headers = {**language, **_USUAL_HEADERS, **tenant.headers, **identity_headers}
        if self._settings.stand_in:
            headers["x-ago-stand-in-for"] = tenant.base_url
        if outgoing.uploads is None:
            request = _plain_request(outgoing, url, headers)
        else:
            parts = _multipart(outgoing.fields or {}, outgoing.uploads)
            request = httpx.Request(outgoing.method, url, headers=headers, files=parts)
        # No read timeout: silence is timed by whoever reads, since a host's transport may not do it.
        request.extensions = {"timeout": {"connect": self._settings.timeouts.connect}}
        # Here and in the response, httpx would otherwise decode every header to find an encoding.
        request.headers.encoding = "utf-8"
        return request


# Most requests go to a few addresses, and parsing one is half the cost of building a request.
@lru_cache(maxsize=256)
def _parsed(address: str) -> httpx.URL:
    return httpx.URL(address)


def _plain_request(outgoing: Outgoing, url: httpx.URL, headers: dict[str, str]) -> httpx.Request:
    """A request with JSON or no body. Given a stream, httpx adds no header, and so does not copy them all twice."""
    content, headers = b"", {"host": url.netloc.decode(), **headers}
    if outgoing.fields is not None:
        headers["content-type"] = "application/json"
        content = json.dumps(outgoing.fields, separators=(",", ":")).encode()
    if content or outgoing.method in ("POST", "PUT", "PATCH"):
        headers["content-length"] = str(len(content))
    request = httpx.Request(outgoing.method, url, headers=headers, stream=httpx.ByteStream(content))
    request.read()
    return request


def _multipart(fields: Mapping[str, Any], uploads: Sequence[Upload]) -> list[Any]:
    # Text goes in as nameless files: httpx would otherwise URL-encode a form that has no file.
    texts = [(name, (None, value if isinstance(value, str) else json.dumps(value))) for name, value in fields.items()]
    return [*texts, *((upload.field, (upload.name, upload.content, upload.content_type)) for upload in uploads)]


def _media_type(response: httpx.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


def encoding_of(response: httpx.Response) -> str:
    """How the body is compressed, if it is. We ask for no compression, but a proxy may not listen."""
    encoding = str(response.headers.get("content-encoding", "")).strip().lower()
    return "" if encoding == "identity" else encoding


def raw_body(response: httpx.Response) -> httpx.AsyncByteStream:
    return cast(httpx.AsyncByteStream, response.stream)


async def _open_stream(outgoing: Outgoing, response: httpx.Response) -> OpenStream:
    if encoding := encoding_of(response):
        await raw_body(response).aclose()
        fix = "Turn compression off for text/event-stream in whatever stands between this server and AGO."
        cause = f"AGO answered {outgoing} with a stream that is encoded as {quoted(encoding)}. {fix}"
        raise Failure("upstream_error", cause=cause)
    return OpenStream(response, Credentials.of(response.request))


async def _read(outgoing: Outgoing, response: httpx.Response, limit: float) -> bytes:
    """Read the whole body as it was sent, and close the response."""
    body, chunks = bytearray(), raw_body(response)
    try:
        async for chunk in chunks:
            body += chunk
            if len(body) > limit:
                raise _too_large(outgoing, limit)
    finally:
        await chunks.aclose()
    return bytes(body)


def _decompress(outgoing: Outgoing, body: bytes, encoding: str, limit: float) -> bytes:
    """httpx would take a cut gzip for a whole one, and pass an unknown encoding through as text."""
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise ValueError("The encoding is unknown.")
    decoder = zlib.decompressobj(_GZIP_OR_DEFLATE)
    plain = decoder.decompress(body, int(min(limit + 1, sys.maxsize)))
    if len(plain) > limit:
        raise _too_large(outgoing, limit)
    if not decoder.eof:
        raise ValueError("The body is cut short.")
    return plain


def _too_large(outgoing: Outgoing, limit: float) -> Failure:
    fix = "Raise Limits.turn_bytes if that is expected."
    return Failure("upstream_error", cause=f"AGO's reply to {outgoing} is over {limit} bytes. {fix}")


def _json_reply(outgoing: Outgoing, response: httpx.Response, body: bytes, limit: float) -> JsonReply:
    status = response.status_code
    retry_after = response.headers.get("retry-after")
    if retry_after is not None and not (retry_after.isascii() and retry_after.isprintable()):
        retry_after = None
    if 300 <= status < 400:
        cause = f"AGO answered {outgoing} with a redirect ({status}), which is never followed. {_CHECK_ADDRESS}."
        raise Failure("upstream_error", cause=cause)
    data, encoding = None, encoding_of(response)
    try:
        if encoding and status != 204 and response.headers.get("content-length") != "0":
            body = _decompress(outgoing, body, encoding, limit)
        text = body.decode("utf-8-sig", "replace")
        if text or status in _REFUSAL_CODES:
            credentials = Credentials.of(response.request) if outgoing.hides_credentials else Credentials()
            data, text = credentials.hide(*read_json(text))
    except (ValueError, RecursionError, zlib.error):
        fault = f"cannot be read as JSON in the encoding {quoted(encoding)}" if encoding else "is not JSON"
        cause = (
            f"AGO answered {outgoing} with status {status} and {quoted(_media_type(response))} that {fault}. "
            f"{_CHECK_ADDRESS}, and that no proxy answers in its place."
        )
        if status not in _REFUSAL_CODES:
            raise Failure("upstream_error", cause=cause, retry_after=retry_after) from None
        refusal = Failure(_REFUSAL_CODES[status], cause=cause)
        refusal.log()
        return JsonReply.of(status, refusal.envelope(), retry_after)
    if status in _HINTS or status >= 500:
        logger.warning("AGO answered %s with status %d. %s", outgoing, status, _HINTS.get(status, "Check its status."))
    return JsonReply(status, text.encode(), data, retry_after)


def _transport_failure(outgoing: Outgoing, error: Exception) -> Failure:
    # The text of a library's error can hold the request's headers or a proxy's password, so only its kind is logged.
    origin = (error.__cause__ or error) if isinstance(error, httpx.HTTPError) else error
    kind = type(origin).__name__
    if isinstance(error, httpx.ConnectTimeout | aiohttp.ConnectionTimeoutError):
        cause = f"No connection to AGO within Timeouts.connect for {outgoing}. Check the firewall and HTTPS_PROXY."
        return NotConnected(cause)
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        cause = f"AGO did not answer {outgoing} in time. Raise Timeouts.idle if the agent is this slow."
        return Failure("upstream_timeout", cause=cause)
    if isinstance(origin, aiohttp.ClientError):
        # httpx-aiohttp also says ConnectError when a connection breaks after the request has left.
        never_sent = isinstance(origin, aiohttp.ClientConnectorError | aiohttp.ClientHttpProxyError)
    else:
        never_sent = isinstance(error, httpx.ConnectError | httpx.ProxyError)
    if never_sent:
        cause = f"Could not connect to AGO for {outgoing} ({kind}). {_CHECK_ADDRESS}, then DNS, TLS and HTTPS_PROXY."
        return Failure("upstream_unreachable", cause=cause)
    cause = f"AGO broke off {outgoing} ({kind}). It may have arrived, so it is not sent again. Check AGO's status."
    return Failure("upstream_error", cause=cause)
