"""Split an upload into its text fields and its files.

This drives python-multipart itself. Starlette's form parser opens a descriptor for each file, and cannot bound all of
the text together.
"""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from ...errors import Failure, quoted
from ...upstream.client import Upload
from ..bad_input import invalid, too_large
from .spool import Spool

MAX_PARTS = 100
_MAX_BOUNDARY_BYTES = 256
_MAX_HEADER_BYTES = 4096
# Parsers disagree on quotes and escapes in a part's name, and a disagreement could smuggle a field past the policy.
_FIELD_NAME = re.compile(r"[\w.\[\]-]{1,128}", re.ASCII)
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(; ?[\w-]+=[\w.,+-]+)*", re.ASCII)


@dataclass(slots=True)
class _Part:
    start: int
    headers: dict[bytes, bytes] = field(default_factory=dict)
    header_bytes: int = 0
    # The name and the value of the header that is being read.
    header: list[bytes] = field(default_factory=lambda: [b"", b""])
    name: str = ""
    # None for a text field.
    file_name: str | None = None


class UploadParser:
    """Writes the content of every part to `spool`. `texts` and `uploads` are complete once `finish` has returned."""

    def __init__(self, content_type: str, spool: Spool, text_limit: float) -> None:
        self.texts: dict[str, IO[bytes]] = {}
        self.uploads: list[Upload] = []
        self.text_bytes = 0
        self._spool = spool
        self._text_limit = text_limit
        self._file_count = 0
        self._part = _Part(0)
        self._saw_closing_boundary = False
        self._parser = MultipartParser(
            _boundary_in(content_type),
            {
                "on_part_begin": self._begin_part,
                "on_header_field": partial(self._add_to_header, 0),
                "on_header_value": partial(self._add_to_header, 1),
                "on_header_end": self._end_header,
                "on_headers_finished": self._name_part,
                "on_part_data": self._add_content,
                "on_part_end": self._end_part,
                "on_end": self._end,
            },
        )

    def feed(self, chunk: bytes) -> None:
        """Take the next piece of the body."""
        try:
            self._parser.write(chunk)
        except FormParserError:
            raise _broken("It is not valid multipart data.") from None

    def finish(self) -> None:
        if not self._saw_closing_boundary:
            raise _broken("It ends before its closing boundary.")

    def _begin_part(self) -> None:
        self._part = _Part(self._spool.size)

    def _add_to_header(self, half: int, data: bytes, start: int, end: int) -> None:
        self._part.header_bytes += end - start
        if self._part.header_bytes > _MAX_HEADER_BYTES:
            raise _broken(f"The headers of one part are over {_MAX_HEADER_BYTES:,} bytes.")
        self._part.header[half] += data[start:end]

    def _end_header(self) -> None:
        name, value = self._part.header
        self._part.headers[name.lower()] = value
        self._part.header = [b"", b""]

    def _name_part(self) -> None:
        part = self._part
        _, options = parse_options_header(part.headers.get(b"content-disposition"))
        if b"name" not in options:
            raise _broken("A part has no name.")
        part.name = as_text(options[b"name"]).strip()
        if b"filename" in options:
            part.file_name = as_text(options[b"filename"])
            self._admit_file(part.name)
        else:
            self._admit_field(part.name)

    def _admit_file(self, name: str) -> None:
        self._file_count += 1
        if self._file_count > MAX_PARTS:
            raise invalid(f"Too many files. An upload may have {MAX_PARTS}.")
        if name not in ("file", "files"):
            raise invalid(f"A file goes in a part named 'files' or 'file', not {quoted(name)}.")

    def _admit_field(self, name: str) -> None:
        if len(self.texts) == MAX_PARTS:
            raise invalid(f"Too many fields. An upload may have {MAX_PARTS}.")
        if not _FIELD_NAME.fullmatch(name):
            raise invalid(f"{quoted(name)} is not a valid field name.")
        if name in self.texts:
            raise invalid(f"The field {name} appears twice.")

    def _add_content(self, data: bytes, start: int, end: int) -> None:
        if self._part.file_name is None:
            self.text_bytes += end - start
            if self.text_bytes > self._text_limit:
                raise too_large("The text beside the files", self._text_limit)
        self._spool.append(data[start:end])

    def _end_part(self) -> None:
        part = self._part
        content = self._spool.file_since(part.start)
        if part.file_name is None:
            self.texts[part.name] = content
        # A form's untouched file input arrives as a part with no name and no content.
        elif part.file_name or self._spool.size > part.start:
            media_type = safe_media_type(part.headers.get(b"content-type", b"").decode("latin-1"))
            self.uploads.append(Upload(part.name, part.file_name or "file", content, media_type))

    def _end(self) -> None:
        self._saw_closing_boundary = True


def safe_media_type(given: str) -> str:
    return given if _MEDIA_TYPE.fullmatch(given) else "application/octet-stream"


def as_text(raw: bytes) -> str:
    """Browsers send a form as UTF-8. Some other clients send Latin-1, which can decode anything."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def _boundary_in(content_type: str) -> bytes:
    boundary = parse_options_header(content_type)[1].get(b"boundary", b"")
    if not 0 < len(boundary) <= _MAX_BOUNDARY_BYTES:
        raise _broken(f"Its Content-Type needs a boundary of 1 to {_MAX_BOUNDARY_BYTES} characters.")
    return boundary


def _broken(reason: str) -> Failure:
    return invalid(f"The upload is broken. {reason}")
