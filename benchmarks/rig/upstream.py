"""A stand-in for AGO that costs a few microseconds a frame: `python -m benchmarks.rig.upstream PORT`.

The text of each frame is its answer's mark, its number, and the monotonic clock when it left.
"""

import asyncio
import json
import sys
import time
from collections.abc import Coroutine
from typing import Any, cast
from uuid import uuid4

import httptools
import uvloop

from .script import API, Script

_STREAM_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
_JSON_HEAD = b"HTTP/1.1 %d -\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
_TEXT = b'%bdata: {"content":"%b %d %d %b","thread":{"id":"%b"},"status":"IN_PROGRESS"%b}\n\n'
_FUNCTION = "host__order_status"
_CONVERSATIONS = [
    {"id": str(uuid4()), "title": "Where is my order?", "last_message_at": "2026-01-01T12:00:00Z"} for _ in range(5)
]
_MESSAGES = [{"id": str(uuid4()), "role": role, "content": "Some words. " * 10} for role in ("user", "assistant")]


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


def _frame(fields: dict[str, Any]) -> bytes:
    return _chunk(f"data: {json.dumps(fields, separators=(',', ':'))}\n\n".encode())


class Stream:
    def __init__(self, transport: asyncio.Transport, script: Script, email: str) -> None:
        self._transport = transport
        self._script = script
        self._mark = (f"{email}/{script.mark}" if script.signed else script.mark).encode()
        self._padding = b"x" * script.padding
        self.message_id, self._thread = str(uuid4()), str(uuid4()).encode()
        self._sent = 0
        transport.write(_STREAM_HEAD + self._status("IN_PROGRESS"))

    def say(self, clock: int | None = None) -> None:
        if self._transport.is_closing():
            return
        id_line = b"id: %d\n" % self._sent if self._script.shape == "numbered" else b""
        last_key = b',"sequence":%d' % self._sent if self._script.shape == "changing" else b""
        clock = clock or time.monotonic_ns()
        frame = _TEXT % (id_line, self._mark, self._sent, clock, self._padding, self._thread, last_key)
        if self._sent == self._script.cut_at:
            self._transport.write(_chunk(frame[: len(frame) // 2]))
            self._transport.close()
        else:
            self._transport.write(_chunk(frame))
        self._sent += 1

    def finish(self) -> None:
        if not self._transport.is_closing():
            self._transport.write((b"" if self._script.unfinished else self._status("DONE")) + _chunk(b""))

    async def follow_script(self, frames: int) -> None:
        for _ in range(frames):
            await asyncio.sleep(self._script.gap)
            self.say()
        self.finish()

    def pause(self) -> None:
        """Call the host's function and end this response. The call's id is the message's."""
        call = {"tool_call_data": True, "type": "client_function", "id": self.message_id, "status": "waiting_input"}
        call |= {"tool_name": _FUNCTION, "function_name": _FUNCTION, "arguments": {"order_id": 7}}
        waiting = self._status("WAITING_CLIENT", waiting_tool_call_ids=[self.message_id])
        self._paused_at = time.monotonic_ns()
        self._transport.write(_frame(call) + waiting + _chunk(b""))

    def resume(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        transport.write(_STREAM_HEAD)
        self.say(self._paused_at)
        self.finish()

    def _status(self, status: str, **more: object) -> bytes:
        return _frame(
            {"message_id": self.message_id, "thread": {"id": self._thread.decode()}, "status": status, **more}
        )


class Tenant:
    def __init__(self) -> None:
        self.held: list[Stream] = []
        self.paused: dict[str, Stream] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def play(self, frames: int, rate: float) -> float:
        """Send `frames` on each held stream, evenly spread. Returns the p99 of their lateness, in seconds."""
        streams, lateness = self.held, []
        step, start = 1 / (rate * len(streams)), time.monotonic()
        for index in range(frames * len(streams)):
            due = start + index * step
            if (early := due - time.monotonic()) > 0:
                # The loop's timers count whole milliseconds, and a shorter sleep would spin.
                await asyncio.sleep(max(early, 0.001))
            lateness.append(time.monotonic() - due)
            streams[index % len(streams)].say()
        return sorted(lateness)[len(lateness) * 99 // 100]

    def finish(self) -> None:
        for stream in self.held:
            stream.finish()
        self.held = []


class Server(asyncio.Protocol):
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self._parser = httptools.HttpRequestParser(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_message_begin(self) -> None:
        self._path = self._email = ""
        self._body = b""

    def on_url(self, url: bytes) -> None:
        self._path += url.decode()

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() == b"x-user-email":
            self._email = value.decode()

    def on_body(self, body: bytes) -> None:
        self._body += body

    def on_message_complete(self) -> None:
        # With the mount's prefix, it is the load itself, measuring what latency there is with no proxy.
        path = self._path.partition("?")[0].removeprefix("/ago")
        if path == f"{API}/messages":
            self._answer(Script(*json.loads(json.loads(self._body)["content"])))
        elif path == f"{API}/conversations":
            self._reply({"data": _CONVERSATIONS, "has_more": False, "total": 5, "owner": self._email})
        elif path.startswith(f"{API}/conversations/"):
            self._reply({"id": path.rpartition("/")[2], "title": "Where is my order?", "messages": _MESSAGES})
        elif path.endswith("/submit") and b'"error"' in self._body:
            # A call that fails would look cheap, so it must fail the run.
            self._transport.abort()
        elif path.endswith("/submit"):
            self._reply({"status": "ok", "resume": {"message_id": path.split("/")[-2], "ready": True}})
        elif path.endswith("/continue"):
            self._tenant.paused.pop(path.split("/")[-2]).resume(self._transport)
        elif path == "/play":
            self._tenant.spawn(self._play(**json.loads(self._body)))
        elif path == "/finish":
            self._tenant.finish()
            self._reply({})
        elif path.endswith("/stop"):
            self._reply({"status": "not_running"})
        else:
            self._reply({}, 404)

    def _answer(self, script: Script) -> None:
        stream = Stream(self._transport, script, self._email)
        if script.calls_function:
            self._tenant.paused[stream.message_id] = stream
            stream.pause()
        elif script.frames is None:
            self._tenant.held.append(stream)
        else:
            self._tenant.spawn(stream.follow_script(script.frames))

    async def _play(self, frames: int, rate: float) -> None:
        self._reply({"lateness": await self._tenant.play(frames, rate)})

    def _reply(self, data: object, status: int = 200) -> None:
        body = json.dumps(data).encode()
        self._transport.write(_JSON_HEAD % (status, len(body)) + body)


async def serve(port: int) -> None:
    tenant = Tenant()
    server = await asyncio.get_running_loop().create_server(lambda: Server(tenant), "127.0.0.1", port, backlog=4096)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
