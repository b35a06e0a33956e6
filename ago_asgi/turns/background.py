"""Follow an answer that AGO finishes in the background, after it has closed the stream that began it."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..protocol.events import AgoCall, AgoEvent, Update
from ..protocol.frames import Frame
from ..protocol.history import events_of, is_blocked_by, snapshot_in
from ..protocol.statuses import AT_WORK
from ..screening.screen import Screen
from ..upstream.client import JsonReply, Outgoing, Upstream, api_path
from ..upstream.frames import read_frames

_RECONNECT_SECONDS = 2


class Background:
    def __init__(self, settings: Settings, upstream: Upstream, screen: Screen) -> None:
        self._settings = settings
        self._upstream = upstream
        self._screen = screen

    async def follow(self, visitor: Visitor, message_id: str) -> AsyncGenerator[AgoEvent, None]:
        """Yield the rest of an answer as screened events, or nothing if AGO is not at work on it.

        It ends when the agent has finished or waits for a person, or when nothing has changed for `Timeouts.idle`.
        """
        status = await self._upstream.call(visitor, Outgoing("GET", api_path("messages", message_id, "status")))
        if not (status.ok and is_blocked_by(status.data, message_id)):
            return
        known: dict[str, Frame] = {}
        changed_at = time.monotonic()
        while time.monotonic() - changed_at < self._settings.timeouts.idle:
            reply = await self._upstream.send(visitor, Outgoing("GET", api_path("messages", message_id, "events")))
            if isinstance(reply, JsonReply):
                return
            frames = read_frames(reply, self._settings.limits, self._settings.timeouts)
            async with aclosing(frames):
                async for _, frame, _ in frames:
                    for event in events_of(self._screen.document(snapshot_in(frame))):
                        # Each snapshot repeats the whole message.
                        key = event.id if isinstance(event, AgoCall) else "the message itself"
                        if known.get(key) != event.frame:
                            known[key], changed_at = event.frame, time.monotonic()
                            yield event
                        if isinstance(event, Update) and event.status not in AT_WORK:
                            return
            await asyncio.sleep(_RECONNECT_SECONDS)
