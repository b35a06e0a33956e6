"""Read a turn again from any frame, and then follow it.

What is no longer true is left out of the frames that were already there: a browser that met
an answered function call again would run it twice.
"""

import re
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing

from ..backends import Backends
from ..backends.log import Segment, Turn, parse_frames, split_frames
from ..errors import Failure
from ..protocol.assembly import Assembly, with_earlier_text
from ..protocol.events import classify
from ..protocol.frames import Frame, encode_frame, lost_frame, text_at, to_line
from .screen import is_browser_call

_FRAME_ID = re.compile(r"(\w+)\.([0-9]{1,9})")
_CALL_MARK, _PAUSE_MARK, _WHOLE_MARK = b"client_function", b"WAITING_CLIENT", b"full_content"


class Replay:
    """`complete` is false while `frames()` has more to give."""

    def __init__(self, turn: Turn, backends: Backends, last_event_id: str | None) -> None:
        self.turn = turn
        self.complete = False
        self._settled_marks: set[str] = set()
        self._earlier_texts: dict[Segment, str] = {}
        self._backends = backends
        self._start = _position_after(turn, last_event_id)

    async def frames(self) -> AsyncGenerator[bytes, None]:
        index, position = self._start
        segments = self.turn.segments
        with self._backends.log.following(self.turn):
            while index < len(segments):
                segment = segments[index]
                async with aclosing(segment.follow(position)) as batches:
                    async for batch in batches:
                        yield await self._up_to_date(segment, batch) if _may_be_outdated(segment, batch) else batch
                if segment.lost or position > len(segment.frames):
                    yield encode_frame(to_line(lost_frame()), "error")
                    break
                index, position = index + 1, 0
        self.complete = True

    async def _up_to_date(self, segment: Segment, batch: bytes) -> bytes:
        if segment is self.turn.segments[-1]:
            # Not sooner: the frames of another worker's calls may get here after their results.
            marks = {settled_mark(self.turn.owner, id) for id in _calls_named_in(batch)} - self._settled_marks
            self._settled_marks |= await self._backends.flags.among(marks) if marks else set()
        kept = []
        for spelled in split_frames(batch):
            if not _may_be_outdated(segment, spelled):
                kept.append(spelled)
                continue
            id, event, frame = next(parse_frames(spelled))
            if segment.continues and (whole := text_at(frame, "full_content")) is not None:
                frame["full_content"] = with_earlier_text(whole, self._text_before(segment))
            if current := self._current(frame, continued=segment is not self.turn.segments[-1]):
                kept.append(f"id: {id}\n".encode() + encode_frame(to_line(current), event))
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
        id = str(call_id)
        return settled_mark(self.turn.owner, id) in self._settled_marks or self.turn.browser_calls.get(id, False)

    def _text_before(self, segment: Segment) -> str:
        if segment not in self._earlier_texts:
            self._earlier_texts[segment] = assemble(self.turn.segments[: self.turn.segments.index(segment)]).text
        return self._earlier_texts[segment]


def settled_mark(owner: str, call_id: str) -> str:
    return f"settled:{owner}:{call_id}"


def calls_in(segment: Segment) -> list[str]:
    """The ids of a segment's browser calls."""
    frames = (frame for spelled in segment.frames if _CALL_MARK in spelled for _, _, frame in parse_frames(spelled))
    return [str(frame["id"]) for frame in frames if is_browser_call(frame) and frame.get("id")]


def _calls_named_in(batch: bytes) -> Iterator[str]:
    for _, _, frame in parse_frames(batch):
        if is_browser_call(frame) and frame.get("id"):
            yield str(frame["id"])
        elif isinstance(waiting := frame.get("waiting_tool_call_ids"), list):
            yield from map(str, waiting)


def assemble(segments: Iterable[Segment]) -> Assembly:
    assembly = Assembly()
    for segment in segments:
        for stored in parse_frames(b"".join(segment.frames)):
            assembly.feed(classify(stored.frame, stored.event))
        assembly.mark_pause()
    return assembly


def _may_be_outdated(segment: Segment, spelled: bytes) -> bool:
    return _CALL_MARK in spelled or _PAUSE_MARK in spelled or (segment.continues and _WHOLE_MARK in spelled)


def _position_after(turn: Turn, last_event_id: str | None) -> tuple[int, int]:
    """Refuses whatever would give an answer with a piece missing."""
    if not last_event_id:
        if turn.segments[0].continues:
            raise Failure("not_found")
        return 0, 0
    found = _FRAME_ID.fullmatch(last_event_id)
    for index, segment in enumerate(turn.segments):
        if found and segment.name == found[1] and (int(found[2]) < len(segment.frames) or turn.may_lag(segment)):
            return index, int(found[2]) + 1
    raise Failure("not_found")
