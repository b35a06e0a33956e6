"""Put a narrator between a turn's frames and the response."""

from collections.abc import AsyncGenerator, Awaitable, Callable

from starlette.types import ASGIApp

from ..budgets import Slot
from ..errors import Failure, log_exception
from ..gateway.responses import EventStream, json_response
from ..limits import Timeouts
from ..turns.log import Turn, parse_frames
from ..turns.replay import lost_frame
from ..upstream.frames import error_frame
from .narrator import Narrator


def told_live(
    narrator: Narrator,
    turn: Turn,
    batches: AsyncGenerator[bytes, None],
    timeouts: Timeouts,
    slot: Slot,
    afterwards: Callable[[], Awaitable[None]] | None = None,
) -> ASGIApp:
    def last_words() -> bytes:
        narrator.fail(lost_frame())
        return narrator.speller.take()

    return EventStream(
        _tell(narrator, turn, batches),
        timeouts,
        slot,
        headers=narrator.speller.headers,
        is_lost=lambda: not narrator.ended,
        last_words=last_words,
        afterwards=afterwards,
    )


def told_at_once(narrator: Narrator, status: str | None = "DONE") -> ASGIApp:
    """End a response that follows no turn."""
    narrator.feed({"status": status})
    narrator.end()
    response = json_response(narrator.speller.take())
    response.headers.update({**narrator.speller.headers, "content-type": "text/event-stream; charset=utf-8"})
    return response


async def _tell(narrator: Narrator, turn: Turn, batches: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
    cursor = None
    try:
        if opening := narrator.speller.take():
            yield opening
        async for batch in batches:
            # A replay says with a comment that it has left out a whole batch.
            for id, _, frame in () if batch.startswith(b":") else parse_frames(batch):
                cursor = id or cursor
                narrator.feed(frame)
            # An approval in an older frame may have its decision in a later one.
            if narrator.awaits_approval and cursor == _newest_frame(turn):
                await narrator.drop_answered()
                narrator.end_for_approval(cursor)
                break
            if spelled := narrator.speller.take():
                yield spelled
        else:
            await narrator.drop_answered()
            narrator.end(acted=turn.server_pauses > 0)
    except Exception as error:
        log_exception("An answer could not be put in the front end's dialect.", error)
        narrator.fail(error_frame(Failure("upstream_error")))
    finally:
        await batches.aclose()
    yield narrator.speller.take()


def _newest_frame(turn: Turn) -> str:
    segment = turn.segments[-1]
    return f"{segment.name}.{len(segment.frames) - 1}"
