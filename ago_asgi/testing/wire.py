"""How the stand-in answers: event streams that a script can cut, and AGO's error envelope."""

import asyncio
import json
from typing import Any

from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from .steps import Cut, End

_HEADERS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache"), (b"x-accel-buffering", b"no")]


def to_json(value: dict[str, Any]) -> bytes:
    # Half a surrogate pair has no UTF-8 form, and Python's escape for it is also JSON's.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def envelope(status: int, code: str, message: str) -> dict[str, Any]:
    kind = {403: "permission_error"}.get(status, "invalid_request_error")
    return {"error": {"type": kind, "code": code, "message": message}}


class Rejection(Exception):
    """Ends a request to the stand-in with an error in AGO's envelope."""

    def __init__(self, status: int, code: str, message: str) -> None:
        self.response = JSONResponse(envelope(status, code, message), status)


class Stream:
    """An event-stream response that any thread can write to. Writes after its end go nowhere."""

    def __init__(self) -> None:
        self.open = True
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[bytes | Cut | End] = asyncio.Queue()

    def write(self, item: dict[str, Any] | bytes | Cut | End) -> None:
        if self.open:
            self.open = not isinstance(item, Cut | End)
            chunk = b"data: %b\n\n" % to_json(item) if isinstance(item, dict) else item
            self._loop.call_soon_threadsafe(self._queue.put_nowait, chunk)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def end_on_disconnect() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            self.write(End())

        watcher = asyncio.create_task(end_on_disconnect())
        try:
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            while isinstance(item := await self._queue.get(), bytes):
                await send({"type": "http.response.body", "body": item, "more_body": True})
                # One write per pass of the loop, so that a reader sees the cuts that a script made.
                await asyncio.sleep(0)
            if isinstance(item, End):
                await send({"type": "http.response.body", "body": b""})
        finally:
            self.open = False
            watcher.cancel()
