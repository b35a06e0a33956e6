"""The files that the Python client sends, in the forms in which a host has them."""

import io
import mimetypes
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TypeAlias

from starlette.datastructures import UploadFile

from ..errors import ConfigurationError
from .client import Upload

Content: TypeAlias = bytes | bytearray | IO[bytes] | os.PathLike[str] | UploadFile
Attachment: TypeAlias = str | os.PathLike[str] | UploadFile | tuple[str, Content] | tuple[str, Content, str]
_FORMS = "Each of files is a readable path, an UploadFile, or a (name, content) pair whose content is binary"


def open_attachments(files: Sequence[Attachment], open_files: ExitStack) -> list[Upload]:
    if not isinstance(files, Sequence) or isinstance(files, str | bytes):
        raise ConfigurationError('files is a list, such as [Path("invoice.pdf")] or [("note.txt", b"...")].')
    return [_upload(file, open_files) for file in files]


def _upload(file: Attachment, open_files: ExitStack) -> Upload:
    media_type: str | None = None
    match file:
        case str() | os.PathLike():
            name, content = Path(file).name, _binary(Path(file), open_files)
        case UploadFile():
            name, content, media_type = file.filename or "file", file.file, file.content_type
        case (str(), _) | (str(), _, str()):
            name, content, media_type = file[0], _binary(file[1], open_files), file[2] if len(file) == 3 else None
        case _:
            raise ConfigurationError(f"{_FORMS}.")
    return Upload("files", name, content, media_type or mimetypes.guess_type(name)[0] or "application/octet-stream")


def _binary(content: Content, open_files: ExitStack) -> bytes | IO[bytes]:
    if isinstance(content, bytes | bytearray):
        return bytes(content)
    if isinstance(content, UploadFile):
        return content.file
    if isinstance(content, os.PathLike):
        try:
            return open_files.enter_context(Path(content).open("rb"))
        except OSError as error:
            raise ConfigurationError(f"{_FORMS}: {error}") from None
    if isinstance(content, io.TextIOBase) or not hasattr(content, "read"):
        raise ConfigurationError(f"{_FORMS}, not a {type(content).__name__}.")
    return content
