"""Fill a function's `UploadFile` parameter with what the visitor attached. AGO keeps the files, so any worker can.

The files are chosen before any question is asked, and fetched after the last answer. Questions get only their names.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import ExitStack, aclosing
from inspect import Parameter
from tempfile import SpooledTemporaryFile
from types import NoneType, UnionType
from typing import IO, Annotated, Any, BinaryIO, TypeAlias, TypeVar, Union, cast, get_args, get_origin

from pydantic.fields import FieldInfo
from starlette.datastructures import Headers, UploadFile

from ..config.limits import MIB
from ..config.visitors import Visitor
from ..errors import ConfigurationError, Failure, logger, quoted
from ..messages import File
from ..protocol.frames import Frame
from ..protocol.history import message_in, newest_uploads
from ..upstream.downloads import DownloadFailed
from .call import Call, FunctionError

T = TypeVar("T")
ReadHistory: TypeAlias = Callable[[Visitor, str | None], Awaitable[list[Frame]]]
Download: TypeAlias = Callable[[Visitor, str], AsyncGenerator[bytes, None]]
_NONE_FOR_AGENT = "The user has attached no file. Ask them to attach one to a message, and then call again."
_NONE_FOR_VISITOR = "Please attach a file to a message first."
_NOT_LISTED = "The attached files could not be looked up, so nothing was done."


class UploadParameter:
    """A parameter of the type `UploadFile` or `list[UploadFile]`, which may be optional."""

    def __init__(self, parameter: Parameter, function_name: str) -> None:
        self.name = parameter.name
        kinds = _alternatives(parameter.annotation)
        kind, *others = [each for each in kinds if each is not NoneType]
        self.takes_all = get_origin(kind) is list
        if self.takes_all:
            kind, *others = *_alternatives(get_args(kind)[0]), *others
        if others or not (isinstance(kind, type) and issubclass(kind, UploadFile)):
            raise ConfigurationError(
                f"The parameter {self.name} of {function_name} must be an UploadFile or a list[UploadFile]. "
                "Either may be optional."
            )
        self.file_class = kind
        default = parameter.default
        has_default = not default.is_required() if isinstance(default, FieldInfo) else default is not parameter.empty
        self._may_be_none = NoneType in kinds
        self.is_optional = has_default or self._may_be_none

    def value_of(self, files: list[T]) -> list[T] | T | None:
        if not files:
            return [] if self.takes_all and not self._may_be_none else None
        return files if self.takes_all else files[-1]


class Uploads:
    """The files of one call: `choose` them, then `fetch` them, and `close` them once the function is over."""

    def __init__(
        self, visitor: Visitor, call: Call, *, read_history: ReadHistory, download: Download, max_bytes: float
    ) -> None:
        self.chosen: list[File] = []
        self._visitor = visitor
        self._call = call
        self._read_history = read_history
        self._download = download
        self._room = max_bytes
        self._open_files = ExitStack()

    async def choose(self, parameter: UploadParameter) -> list[str] | str | None:
        """Return the names of the files, in the parameter's shape."""
        files = newest_uploads(await self._messages_so_far())
        if not (files or parameter.is_optional):
            # A press belongs to no answer, and its error is shown to the visitor.
            raise FunctionError(_NONE_FOR_AGENT if self._call.message_id else _NONE_FOR_VISITOR)
        self.chosen = files if parameter.takes_all else files[-1:]
        return parameter.value_of([_name_of(file) for file in self.chosen])

    async def fetch(self, parameter: UploadParameter, timeout: float) -> list[UploadFile] | UploadFile | None:
        """Return the parameter's value. All the files together have `timeout` seconds."""
        deadline, fetched = asyncio.get_running_loop().time() + timeout, []
        for file in self.chosen:
            content = self._open_files.enter_context(SpooledTemporaryFile(MIB))  # noqa: SIM115 - `close` closes it.
            try:
                size = await self._save(file, content, deadline)
            except DownloadFailed as failed:
                logger.warning("A server function did not run, since its file %s. %s", failed.reason, failed.cause)
                raise FunctionError(f"The file {_name_of(file)} {failed.reason}, so nothing was done.") from None
            headers = Headers(raw=[(b"content-type", (file.content_type or "application/octet-stream").encode())])
            binary = cast(BinaryIO, content)
            fetched.append(parameter.file_class(binary, size=size, filename=_name_of(file), headers=headers))
        return parameter.value_of(fetched)

    def close(self) -> None:
        self._open_files.close()

    async def _messages_so_far(self) -> list[Frame]:
        try:
            messages = await self._read_history(self._visitor, self._call.conversation_id)
        except Failure as failure:
            failure.log()
            raise FunctionError(_NOT_LISTED) from None
        if self._call.message_id is None:
            return messages
        answer = message_in(messages, self._call.message_id)
        if not answer:
            # The newest message may be missing too, and an older one's file would then be taken for its own.
            logger.error("AGO's history lacks the answer %s, so no file was chosen.", quoted(self._call.message_id))
            raise FunctionError(_NOT_LISTED)
        return messages[: messages.index(answer)]

    async def _save(self, file: File, content: IO[bytes], deadline: float) -> int:
        try:
            async with asyncio.timeout_at(deadline), aclosing(self._download(self._visitor, file.url or "")) as chunks:
                async for chunk in chunks:
                    self._room -= len(chunk)
                    if self._room < 0:
                        raise DownloadFailed("Raise Limits.upload_bytes if that is expected.", "is too large")
                    content.write(chunk)
        except TimeoutError:
            raise DownloadFailed("Give the function a longer timeout=.", "took too long to fetch") from None
        except Failure as failure:
            raise DownloadFailed(str(failure)) from None
        size = content.tell()
        content.seek(0)
        return size


def _name_of(file: File) -> str:
    return file.name or "file"


def _alternatives(annotation: Any) -> list[Any]:
    """The members of a union, or else the one type, without aliases and `Annotated`."""
    annotation = getattr(annotation, "__value__", annotation)
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for member in get_args(annotation) for kind in _alternatives(member)]
    return [annotation]
