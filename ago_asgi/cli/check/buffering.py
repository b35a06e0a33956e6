"""Send one message through a mount, and tell from how the answer arrives whether something buffers it.

`/session` lists a turn from its first frame on. So a turn that is listed, while nothing of it has
arrived, is being held on the way, however slow the agent is.
"""

import asyncio
import json
import time
from contextlib import suppress
from statistics import median_high
from typing import Any

import httpx

from ...errors import quoted
from ...protocol.events import Failed, Update, classify
from ...protocol.frames import objects_at, text_at
from ...protocol.statuses import DONE
from ...upstream.client import API
from .findings import Finding

_MESSAGE = "This is a connection test by ago-asgi check. Please say what you can help with, in about 100 words."
_POLL_SECONDS = 0.5
_HELD_SECONDS = 2
# What arrives within this time counts as one piece, since the network may split a block.
_PIECE_SECONDS = 0.02
# Proxies buffer in blocks of 4 KiB or more. So if the pieces before the last are smaller, nothing buffered them.
_BLOCK_BYTES = 3000
_FIX = (
    "Turn off buffering and compression for text/event-stream in each proxy, CDN and middleware. "
    "nginx does so by itself unless it ignores X-Accel-Buffering or another nginx took it: set proxy_buffering off."
)
_TENANT_FIX = "Run `ago-asgi check` on the server, without an address. The site's log has the cause too."


def json_in(response: httpx.Response) -> dict[str, Any]:
    return _object_in(response.content)


def error_code(response: httpx.Response) -> str | None:
    return text_at(json_in(response).get("error"), "code")


def _object_in(text: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}


class BufferingCheck:
    """Two steps of a mount's check: `arrives` reads an answer, and `streaming` judges how it came."""

    def __init__(self, client: httpx.AsyncClient, address: str) -> None:
        self._client = client
        self._address = address
        self._body = b""
        self._pieces: list[int] = []
        self._seconds = 0.0
        self._held = False

    async def arrives(self) -> Finding:
        session = await self._session()
        reading = asyncio.create_task(self._read(text_at(session, "viewer") or ""))
        try:
            self._held = await self._is_held(reading, _turns_in(session))
            if self._held:
                return Finding("agent", "ok", "The agent began to answer.")
            return await reading
        finally:
            reading.cancel()
            await asyncio.wait([reading])

    def streaming(self) -> Finding:
        *early, _ = self._pieces or [0]
        if self._held:
            detail = f"Buffered: the answer had been running for {_HELD_SECONDS} s, and none of it had arrived."
            return Finding("streaming", "failed", detail, _FIX)
        if early and median_high(early) < _BLOCK_BYTES:
            return Finding("streaming", "ok", f"The answer came in {len(self._pieces)} pieces, as it was written.")
        if len(early) > 1:
            detail = f"Buffered: the answer came in blocks of about {median_high(early) / 1000:.0f} kB."
            return Finding("streaming", "failed", detail, _FIX)
        if self._seconds > _HELD_SECONDS:
            detail = (
                f"The answer came all at once, after {self._seconds:.1f} s. Unless AGO sent it so, it was buffered."
            )
            return Finding("streaming", "warning", detail, _FIX)
        return Finding("streaming", "unchecked", "The answer was over too quickly to tell.", "Run the check again.")

    async def _session(self) -> dict[str, Any]:
        return json_in(await self._client.get(f"{self._address}/session"))

    async def _is_held(self, reading: asyncio.Task[Finding], earlier: set[str | None]) -> bool:
        while not (self._body or reading.done()):
            await asyncio.wait([reading], timeout=_POLL_SECONDS)
            if not self._body and _turns_in(await self._session()) - earlier:
                await asyncio.wait([reading], timeout=_HELD_SECONDS)
                return not (self._body or reading.done())
        return False

    async def _read(self, viewer: str) -> Finding:
        started, piece_ends = time.monotonic(), 0.0
        request = {"content": _MESSAGE}
        address, headers = f"{self._address}{API}/messages", {"x-ago-viewer": viewer}
        async with self._client.stream("POST", address, json=request, headers=headers) as response:
            async for chunk in response.aiter_bytes():
                if time.monotonic() > piece_ends:
                    piece_ends = time.monotonic() + _PIECE_SECONDS
                    self._pieces.append(0)
                self._pieces[-1] += len(chunk)
                self._body += chunk
        self._seconds = time.monotonic() - started
        lines = [line.removeprefix(b"data: ") for line in self._body.splitlines()]
        events = [classify(frame) for frame in map(_object_in, lines) if frame]
        updates = [event for event in events if isinstance(event, Update)]
        codes = [update.code or update.status for update in updates if isinstance(update, Failed)]
        if codes or not response.is_success:
            detail = f"The message ended in {quoted(codes[0]) if codes else f'status {response.status_code}'}."
            return Finding("agent", "failed", detail, _TENANT_FIX)
        if not updates:
            return Finding("agent", "failed", "The reply was empty, as it is for an unknown agent.", _TENANT_FIX)
        if not any(update.status == DONE for update in updates):
            return Finding("agent", "failed", "The answer ended before it was done.", _TENANT_FIX)
        return Finding("agent", "ok", f"The agent answered in {self._seconds:.1f} s.")


def _turns_in(session: dict[str, Any]) -> set[str | None]:
    return {text_at(turn, "message_id") for turn in objects_at(session, "open_turns")}
