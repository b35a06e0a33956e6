"""Parse a request's body within its limits. What goes to AGO is encoded afresh from the result."""

import json
import math
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, cast

from starlette.datastructures import FormData, Headers, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.types import Message, Receive

from ..errors import Failure, quoted
from ..limits import Limits, ceiling
from ..upstream.client import Upload

MAX_DEPTH = 64
MAX_PARTS = 100
_MULTIPART = "multipart/form-data"
_JSON_TEXT_FIELDS = ("client_functions", "client_context", "metadata", "hidden")
# Parsers disagree on quotes and escapes in a part's name, and a disagreement could smuggle a field past the policy.
_FIELD_NAME = re.compile(r"[\w.\[\]-]{1,128}", re.ASCII)
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(; ?[\w-]+=[\w.,+-]+)*", re.ASCII)


@dataclass(slots=True)
class Body:
    """`fields` is None for an empty body, and `uploads` is None unless the body was multipart."""

    fields: dict[str, Any] | None = None
    uploads: list[Upload] | None = None
    form: FormData | None = None

    async def aclose(self) -> None:
        # Never suspends: a request cancelled here would drop a response that already holds a counted stream.
        if self.form is not None:
            _close_files(self.form)


@dataclass(slots=True)
class _Meter:
    receive: Receive
    declared: str
    limit: float
    received: int = 0

    async def __call__(self) -> Message:
        if self.declared.isdecimal() and float(self.declared) > self.limit:
            raise too_large("The request", self.limit)
        message = await self.receive()
        self.received += len(message.get("body", b""))
        if self.received > self.limit:
            raise too_large("The request", self.limit)
        return message


def limited(receive: Receive, headers: Headers, limits: Limits) -> Receive:
    """Count the body as it arrives, whoever reads it: a Content-Length may be absent or untrue."""
    limit = ceiling(limits.upload_bytes if _media_type(headers) == _MULTIPART else limits.json_bytes)
    return _Meter(receive, headers.get("content-length", ""), limit)


def stream_json(request: Request, limit: float) -> AsyncGenerator[bytes, None]:
    """A `limited` request's JSON under another limit, for a reader that does not hold it all in memory."""
    _require_json(request)
    cast(_Meter, request.receive).limit = limit
    return request.stream()


async def read_body(request: Request, limits: Limits, *, uploads: bool) -> Body:
    if request.method == "GET":
        return Body()
    if _media_type(request.headers) == _MULTIPART:
        if not uploads:
            raise invalid("This address takes application/json, not an upload.")
        return await _read_multipart(request, limits)
    raw = await request.body()
    if not raw:
        return Body()
    _require_json(request)
    return Body(parse_object(raw))


def parse_object(raw: bytes, max_values: float = math.inf) -> dict[str, Any]:
    fields = parse_json(raw, "The body", max_values)
    if not isinstance(fields, dict):
        raise invalid("The body must be a JSON object.")
    return fields


def parse_json(text: str | bytes, label: str, max_values: float = math.inf) -> Any:
    too_deep = f"{label} is nested more than {MAX_DEPTH} levels deep."
    try:
        value = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        raise invalid(f"{label} is not valid JSON: {error.msg} at character {error.pos}.") from None
    except UnicodeError:
        raise invalid(f"{label} is not valid UTF-8.") from None
    except ValueError:
        raise invalid(f"{label} holds a number that is out of range.") from None
    except RecursionError:
        raise invalid(too_deep) from None
    level, values = [value], 0
    for _ in range(MAX_DEPTH + 1):
        containers = [item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)]
        if not containers:
            return value
        level = [child for container in containers for child in container]
        values += len(level)
        if values > max_values:
            raise Failure("too_large", f"{label} holds more than {max_values:,} values.")
    raise invalid(too_deep)


def invalid(message: str) -> Failure:
    return Failure("invalid_request", message)


def invalid_field(path: str, reason: str) -> Failure:
    return invalid(f"The field {quoted(path)} is not valid: {reason}.")


def too_large(what: str, limit: float) -> Failure:
    return Failure("too_large", f"{what} is over the limit of {limit:,} bytes.")


def safe_media_type(given: str | None) -> str:
    return given if given and _MEDIA_TYPE.fullmatch(given) else "application/octet-stream"


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def _require_json(request: Request) -> None:
    if _media_type(request.headers) != "application/json":
        raise invalid("Send the body with Content-Type: application/json.")


class _UploadParser(MultiPartParser):
    """Starlette's parser, made to notice an upload that stops early and to bound all its text together."""

    spool_max_size = 64 * 1024

    def __init__(self, headers: Headers, stream: AsyncGenerator[bytes, None], text_limit: float) -> None:
        super().__init__(headers, stream, max_files=MAX_PARTS, max_fields=MAX_PARTS, max_part_size=2**62)
        self.complete = False
        self._text_limit = text_limit
        self._text_bytes = 0

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._current_part.file is None:
            self._text_bytes += end - start
            if self._text_bytes > self._text_limit:
                raise too_large("The text beside the files", self._text_limit)
        super().on_part_data(data, start, end)

    def on_end(self) -> None:
        self.complete = True


async def _read_multipart(request: Request, limits: Limits) -> Body:
    async with aclosing(request.stream()) as stream:
        parser = _UploadParser(request.headers, stream, ceiling(limits.json_bytes))
        try:
            form = await parser.parse()
        except MultiPartException as error:
            raise invalid(f"The upload is broken. {error.message}") from None
    try:
        if not parser.complete:
            raise invalid("The upload is broken. It ends before its closing boundary.")
        return _sort_parts(form)
    except Failure:
        _close_files(form)
        raise


def _close_files(form: FormData) -> None:
    for _, value in form.multi_items():
        if isinstance(value, UploadFile):
            value.file.close()


def _sort_parts(form: FormData) -> Body:
    fields: dict[str, Any] = {}
    uploads: list[Upload] = []
    for given_name, value in form.multi_items():
        name = given_name.strip()
        if isinstance(value, UploadFile):
            if name not in ("file", "files"):
                raise invalid(f"A file goes in a part named 'files' or 'file', not {quoted(name)}.")
            # A form's untouched file input arrives as a part with no name and no content.
            if value.filename or value.size:
                uploads.append(Upload(name, value.filename or "file", value.file, safe_media_type(value.content_type)))
        elif not _FIELD_NAME.fullmatch(name):
            raise invalid(f"{quoted(name)} is not a valid field name.")
        elif name in fields:
            raise invalid(f"The field {name} appears twice.")
        else:
            fields[name] = parse_json(value, f"The field {name}") if name in _JSON_TEXT_FIELDS else value
    return Body(fields, uploads, form)
