"""Put a translator between a turn's frames and the response."""

from collections.abc import AsyncGenerator, Awaitable, Callable

from starlette.types import ASGIApp

from ..config.limits import Timeouts
from ..errors import Failure, log_exception
from ..gateway.responses import EventStream, json_response
from ..protocol.events import Failed, Update, classify
from ..protocol.frames import error_frame, lost_frame, status_frame
from ..state.log import Turn, parse_frames
from ..state.slot import Slot
from .translator import Translator


def live_response(
    translator: Translator,
    turn: Turn,
    batches: AsyncGenerator[bytes, None],
    timeouts: Timeouts,
    slot: Slot,
    afterwards: Callable[[], Awaitable[None]] | None = None,
) -> ASGIApp:
    def frame_if_lost() -> bytes:
        translator.fail(Failed(lost_frame()))
        return translator.encoder.take()

    return EventStream(
        _translate(translator, turn, batches),
        timeouts,
        slot,
        headers=translator.encoder.headers,
        is_lost=lambda: not translator.ended,
        frame_if_lost=frame_if_lost,
        afterwards=afterwards,
    )


def whole_response(translator: Translator, status: str | None = "DONE") -> ASGIApp:
    """End a response that follows no turn."""
    translator.feed(Update(status_frame(status)))
    translator.end()
    response = json_response(translator.encoder.take())
    response.headers.update({**translator.encoder.headers, "content-type": "text/event-stream; charset=utf-8"})
    return response


async def _translate(
    translator: Translator, turn: Turn, batches: AsyncGenerator[bytes, None]
) -> AsyncGenerator[bytes, None]:
    cursor = None
    try:
        if opening := translator.encoder.take():
            yield opening
        async for batch in batches:
            # A replay sends an SSE comment in place of a batch that it has left out.
            for id, name, frame in () if batch.startswith(b":") else parse_frames(batch):
                cursor = id or cursor
                translator.feed(classify(frame, name))
            # Ask only at the newest frame, since a later one may say that the question is already settled.
            if translator.awaits_answer and cursor == _newest_frame(turn):
                await translator.prepare_questions()
                translator.end_for_answer(cursor)
                break
            if encoded := translator.encoder.take():
                yield encoded
        else:
            await translator.prepare_questions()
            translator.end(acted=turn.server_pauses > 0)
    except Exception as error:
        log_exception("An answer could not be put in the front end's dialect.", error)
        translator.fail(Failed(error_frame(Failure("upstream_error"))))
    finally:
        await batches.aclose()
    yield translator.encoder.take()


def _newest_frame(turn: Turn) -> str:
    segment = turn.segments[-1]
    return f"{segment.name}.{len(segment.frames) - 1}"
