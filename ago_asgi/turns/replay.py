"""Read a turn again from any frame, and then follow it.

What is no longer true is left out of the frames that were already there: a browser that met
an answered function call again would run it twice.
"""

import re
from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing

from ..errors import Failure
from ..upstream.frames import Frame, error_frame, spell, to_line
from .log import Segment, Turn, parse_frames, split_frames
from .peers import Peers
from .screen import is_browser_call

_FRAME_ID = re.compile(r"(\w+)\.([0-9]{1,9})")
_CALL_MARK, _PAUSE_MARK = b"client_function", b"WAITING_CLIENT"


def lost_frame() -> Frame:
    return error_frame(Failure("overloaded", "The connection to this answer was lost. It may turn up in the history."))


class Replay:
    """`complete` is false while `frames()` has more to give."""

    def __init__(self, turn: Turn, peers: Peers, last_event_id: str | None) -> None:
        self.turn = turn
        self.complete = False
        self.settled: Collection[str] = ()
        self._peers = peers
        self._start = _position_after(turn, last_event_id)

    async def frames(self) -> AsyncGenerator[bytes, None]:
        index, position = self._start
        segments = self.turn.segments
        with self._peers.following(self.turn):
            while index < len(segments):
                segment = segments[index]
                async with aclosing(segment.follow(position)) as batches:
                    async for batch in batches:
                        yield self._up_to_date(segment, batch) if _may_be_outdated(batch) else batch
                if segment.lost:
                    yield spell(to_line(lost_frame()), "error")
                    break
                index, position = index + 1, 0
        self.complete = True

    def _up_to_date(self, segment: Segment, batch: bytes) -> bytes:
        kept = []
        for spelled in split_frames(batch):
            if not _may_be_outdated(spelled):
                kept.append(spelled)
                continue
            id, event, frame = next(parse_frames(spelled))
            if current := self._current(frame, continued=segment is not self.turn.segments[-1]):
                kept.append(f"id: {id}\n".encode() + spell(to_line(current), event))
        # A comment stands in for nothing, since some middleware takes an empty chunk for the end.
        return b"".join(kept) or b":\n\n"

    def _current(self, frame: Frame, *, continued: bool) -> Frame | None:
        if is_browser_call(frame):
            return None if continued or not frame.get("id") or self._is_settled(frame["id"]) else frame
        if frame.get("status") != "WAITING_CLIENT" or frame.get("tool_call_data"):
            return frame
        waiting = frame.pop("waiting_tool_call_ids", None)
        if continued:
            return {**frame, "status": "IN_PROGRESS"}
        owed = [id for id in waiting if not self._is_settled(id)] if isinstance(waiting, list) else []
        return {**frame, "waiting_tool_call_ids": owed}

    def _is_settled(self, call_id: object) -> bool:
        return str(call_id) in self.settled or self.turn.browser_calls.get(str(call_id), False)


def calls_in(segment: Segment) -> list[str]:
    """The ids of a segment's browser calls."""
    frames = (frame for spelled in segment.frames if _CALL_MARK in spelled for _, _, frame in parse_frames(spelled))
    return [str(frame["id"]) for frame in frames if is_browser_call(frame) and frame.get("id")]


def _may_be_outdated(spelled: bytes) -> bool:
    return _CALL_MARK in spelled or _PAUSE_MARK in spelled


def _position_after(turn: Turn, last_event_id: str | None) -> tuple[int, int]:
    """Refuses whatever would give an answer with a piece missing."""
    if not last_event_id:
        if turn.segments[0].continues:
            raise Failure("not_found")
        return 0, 0
    found = _FRAME_ID.fullmatch(last_event_id)
    for index, segment in enumerate(turn.segments):
        # Another worker's copy of a running segment may be a moment behind its reader.
        if found and segment.name == found[1] and (int(found[2]) < len(segment.frames) or not segment.ended):
            return index, int(found[2]) + 1
    raise Failure("not_found")
