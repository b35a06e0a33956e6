"""Read an answer as a browser would, and check each frame's owner and place."""

import asyncio
import json
import re
import time
from collections.abc import Mapping

from .script import API, Script
from .wire import Connection, Fault, Reply

_TEXT = re.compile(rb'"content": ?"(\S+) (\d+) (\d+) ')


class WrongVisitor(Fault):
    """Something arrived that was meant for someone else."""


class Answer:
    """One answer, over as many connections as it takes."""

    ended: asyncio.Future[Reply]

    def __init__(self, script: Script, email: str = "", delays: list[int] | None = None) -> None:
        self.script = script
        self.frames = 0
        self.chunks = 0
        self.message_id: str | None = None
        self.status: str | None = None
        self._mark = (f"{email}/{script.mark}" if script.signed else script.mark).encode()
        self._delays = delays
        self._fault: Fault | None = None
        self._last_frame = self._unfinished = b""
        self._awaited: tuple[int, asyncio.Future[None]] | None = None

    def ask(self, connection: Connection, headers: Mapping[str, str]) -> None:
        body = {"content": json.dumps(self.script)}
        self.ended = connection.request(f"/ago{API}/messages", headers, body, self.read)

    def resume(self, connection: Connection, headers: Mapping[str, str]) -> None:
        self._unfinished = b""
        last_id = self._last_frame.partition(b"\n")[0].removeprefix(b"id: ").decode()
        headers = {**headers, "last-event-id": last_id}
        self.ended = connection.request(f"/ago/turns/{self.message_id}", headers, reader=self.read)

    async def reach(self, frames: int) -> None:
        """Wait for the ids and this many text frames, while the stream is still open."""
        if self.message_id is None or self.frames < frames:
            self._awaited = frames, asyncio.get_running_loop().create_future()
            either: list[asyncio.Future[object]] = [self._awaited[1], self.ended]  # type: ignore[list-item]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        self.check()
        if self.message_id is None or self.frames < frames:
            raise Fault(f"Awaited {frames} frames: {self}")

    async def whole(self, frames: int) -> None:
        reply = await self.ended
        self.check()
        if not (reply.complete and self.status == "DONE" and self.frames == frames):
            raise Fault(f"Expected {frames} frames and DONE: {self}")

    def check(self) -> None:
        if self._fault:
            raise self._fault

    def read(self, data: bytes) -> None:
        now = time.monotonic_ns()
        self.chunks += 1
        *frames, self._unfinished = (self._unfinished + data).split(b"\n\n")
        for frame in frames:
            if text := _TEXT.search(frame):
                self._take_text(text, now)
            elif data_line := frame.partition(b"data: ")[2]:
                fields = json.loads(data_line)
                self.message_id = self.message_id or fields.get("message_id")
                self.status = fields.get("status")
            else:
                continue
            self._last_frame = frame
        if self._awaited and self.message_id and (self.frames >= self._awaited[0] or self._fault):
            self._awaited[1].set_result(None)
            self._awaited = None

    def _take_text(self, text: re.Match[bytes], now: int) -> None:
        mark, number, sent = text.groups()
        if mark != self._mark:
            self._fault = WrongVisitor(f"A frame of {mark.decode()} reached {self._mark.decode()}.")
        elif int(number) != self.frames:
            self._fault = self._fault or Fault(f"Frame {int(number)} came in the place of frame {self.frames}.")
        self.frames += 1
        if self._delays is not None:
            self._delays.append(now - int(sent))

    def __str__(self) -> str:
        reply = self.ended.result() if self.ended.done() else "still open"
        return f"{self.script} had {self.frames} frames, status {self.status}, {reply}"
