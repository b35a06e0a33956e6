"""Read an open response from AGO as frames, within the limits on a frame's size and on silence."""

import asyncio
from collections.abc import AsyncGenerator, Callable

from ..config.limits import Limits, Timeouts, ceiling
from ..errors import Failure
from ..protocol.sse import RawFrame, Splitter, broken_stream, decode_frames
from ..runtime.watchdog import Watchdog
from .client import TRANSPORT_ERRORS, OpenStream
from .credentials import NO_CREDENTIALS, Credentials

# A burst is read without a single wait, so other requests get their turn after this many of its frames.
_FRAMES_IN_A_ROW = 100


async def read_frames(
    response: OpenStream,
    limits: Limits,
    timeouts: Timeouts,
    credentials: Credentials = NO_CREDENTIALS,
    shortcut: Callable[[str], bool] | None = None,
) -> AsyncGenerator[RawFrame, None]:
    """Yield each frame with the credentials hidden, and close the response at the end.

    `shortcut` sees each frame's text before it is decoded, and returns true if it has dealt with it.
    """
    splitter, silence = Splitter(ceiling(limits.frame_bytes)), Watchdog(timeouts.idle)
    count = 0
    try:
        silence.begin()
        async for chunk in response.chunks:
            silence.since = None
            for whole in splitter.feed(chunk):
                text = credentials.hide(whole.decode(errors="replace"))
                if not (shortcut and shortcut(text)):
                    for frame in decode_frames(text):
                        yield frame
                        del frame
                # A frame may be large, and the next one minutes away.
                del whole, text
                count += 1
                if count % _FRAMES_IN_A_ROW == 0:
                    await asyncio.sleep(0)
            silence.begin()
        silence.since = None
        if splitter.rest:
            text = credentials.hide(splitter.rest.decode("utf-8-sig", "replace"))
            for frame in decode_frames(text, ends_stream=True):
                yield frame
    except asyncio.CancelledError:
        if not silence.claim_cancellation():
            raise
        cause = "AGO's stream was silent for longer than Timeouts.idle. Raise it if the agent is this slow."
        raise Failure("upstream_timeout", cause=cause) from None
    except TRANSPORT_ERRORS as error:
        raise broken_stream(f"was cut ({type(error).__name__})") from None
    finally:
        silence.close()
        await response.aclose()
