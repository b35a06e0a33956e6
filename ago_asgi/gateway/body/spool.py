"""Where a request's body waits. However many files it holds, it takes one descriptor at most."""

import io
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, cast

from typing_extensions import Buffer

from ...errors import Failure

MEMORY_BYTES = 64 * 1024


class Spool:
    """Bytes that only grow at the end: in memory while they are few, and then in a temporary file."""

    def __init__(self) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115 - `close` closes it.

    def append(self, data: bytes) -> None:
        try:
            self._file.seek(self.size)
            self.size += self._file.write(data)
            self._file.flush()
        except OSError as error:
            cause = f"Could not keep a body in a temporary file: {error.strerror}. Check TMPDIR and `ulimit -n`."
            raise Failure("overloaded", cause=cause, retry_after="5") from None

    def read(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        return self._file.read(length)

    def read_all(self) -> bytes:
        return self.read(0, self.size)

    def file_since(self, start: int) -> IO[bytes]:
        """What was appended from `start` until now, as a file of its own."""
        return cast(IO[bytes], _Slice(self, start, self.size - start))

    def close(self) -> None:
        # Closing tries once more to write what a full disk refused.
        with suppress(OSError):
            self._file.close()


class _Slice(io.RawIOBase):
    def __init__(self, spool: Spool, start: int, length: int) -> None:
        self._spool = spool
        self._start = start
        self._length = length
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._length}
        self._position = min(max(origins[whence] + offset, 0), self._length)
        return self._position

    def readinto(self, buffer: Buffer, /) -> int:
        target = memoryview(buffer)
        data = self._spool.read(self._start + self._position, min(len(target), self._length - self._position))
        target[: len(data)] = data
        self._position += len(data)
        return len(data)
