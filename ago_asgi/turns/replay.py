"""Read a turn again from any frame, and then follow it.

What is no longer true is left out of the frames that were already there: a browser that met
an answered function call again would run it twice.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing

from ..errors import Failure
from ..protocol.assembly import Assembly, with_earlier_text
from ..protocol.events import (
    BROWSER_CALL_MARK,
    PAUSE_MARK,
    REWRITE_MARK,
    AgoEvent,
    BrowserCall,
    Paused,
    classify,
)
from ..protocol.frames import encode_frame, lost_frame, to_line
from ..protocol.statuses import IN_PROGRESS
from ..state import TurnLog
from ..state.log import BATCH_FRAMES, Segment, Turn, parse_frames, split_frames
from ..state.once import Once

FRAME_ID = re.compile(r"(\w+)\.([0-9]{1,9})")


class Replay:
    """Gives one reader the frames of a turn. `complete` is false while `frames()` has more to give."""

    def __init__(self, turn: Turn, last_event_id: str | None, log: TurnLog, once: Once) -> None:
        self.turn = turn
        self.complete = False
        self._answered: set[str] = set()
        self._earlier_texts: dict[Segment, str] = {}
        self._log = log
        self._once = once
        self._start = _position_after(turn, last_event_id)

    async def frames(self) -> AsyncGenerator[bytes, None]:
        index, position = self._start
        segments = self.turn.segments
        with self._log.following(self.turn):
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
        is_last = segment is self.turn.segments[-1]
        if is_last:
            # Not sooner: the frames of another worker's calls may get here after their results.
            unknown = set(_calls_named_in(batch)) - self._answered
            decisions = await self._once.among("decision", self.turn.owner, unknown)
            self._answered |= {id for id, record in decisions.items() if record.state == "done"}
        kept = []
        for encoded in split_frames(batch):
            if not _may_be_outdated(segment, encoded):
                kept.append(encoded)
                continue
            id, name, frame = next(parse_frames(encoded))
            event = classify(frame, name)
            if segment.continues and event.whole_text is not None:
                event = event.with_whole_text(with_earlier_text(event.whole_text, await self._text_before(segment)))
            current = self._current(event, continued=not is_last)
            if current:
                kept.append(f"id: {id}\n".encode() + encode_frame(to_line(current.frame), name))
        # If no frame is left, send an SSE comment: some middleware treats an empty chunk as the end.
        return b"".join(kept) or b":\n\n"

    def _current(self, event: AgoEvent, *, continued: bool) -> AgoEvent | None:
        match event:
            case BrowserCall() if continued or not event.id or self._is_answered(event.id):
                return None
            case Paused() if continued:
                return event.without_waiting_ids().with_status(IN_PROGRESS)
            case Paused():
                return event.waiting_for([id for id in event.waiting_ids or () if not self._is_answered(id)])
        return event

    def _is_answered(self, call_id: str) -> bool:
        return call_id in self._answered or self.turn.browser_calls.get(call_id, False)

    async def _text_before(self, segment: Segment) -> str:
        if segment not in self._earlier_texts:
            earlier = await assemble(self.turn.segments[: self.turn.segments.index(segment)])
            self._earlier_texts[segment] = earlier.text
        return self._earlier_texts[segment]


async def assemble(segments: Iterable[Segment]) -> Assembly:
    """The answer that these segments hold."""
    assembly = Assembly()
    for segment in segments:
        for start in range(0, len(segment.frames), BATCH_FRAMES):
            if start:
                await asyncio.sleep(0)
            for event in events_in(b"".join(segment.frames[start : start + BATCH_FRAMES])):
                assembly.feed(event)
        assembly.mark_pause()
    return assembly


def events_in(batch: bytes) -> Iterator[AgoEvent]:
    """The events in a run of stored frames."""
    return (classify(frame, name) for _, name, frame in parse_frames(batch))


def has_all_results(turn: Turn) -> bool:
    """Whether the turn waits for the browser, and every call of that pause has its result."""
    if turn.state != "paused":
        return False
    events = _events_holding(BROWSER_CALL_MARK, turn.segments[-1])
    return all(turn.browser_calls.get(call.id) for call in events if isinstance(call, BrowserCall) and call.id)


def _events_holding(mark: bytes, segment: Segment) -> Iterator[AgoEvent]:
    return events_in(b"".join(frame for frame in segment.frames if mark in frame))


def _calls_named_in(batch: bytes) -> Iterator[str]:
    for event in events_in(batch):
        if isinstance(event, BrowserCall) and event.id:
            yield event.id
        elif isinstance(event, Paused):
            yield from event.waiting_ids or ()


def _may_be_outdated(segment: Segment, encoded: bytes) -> bool:
    return BROWSER_CALL_MARK in encoded or PAUSE_MARK in encoded or (segment.continues and REWRITE_MARK in encoded)


def _position_after(turn: Turn, last_event_id: str | None) -> tuple[int, int]:
    """Refuses whatever would give an answer with a piece missing."""
    if not last_event_id:
        if turn.segments[0].continues:
            raise Failure("not_found")
        return 0, 0
    found = FRAME_ID.fullmatch(last_event_id)
    for index, segment in enumerate(turn.segments):
        if found and segment.name == found[1] and (int(found[2]) < len(segment.frames) or turn.may_lag(segment)):
            return index, int(found[2]) + 1
    raise Failure("not_found")
