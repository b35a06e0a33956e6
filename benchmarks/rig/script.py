"""What the load asks of the upstream. It travels as the text of a message, so every proxy passes it on."""

from typing import Literal, NamedTuple, TypeAlias

API = "/api/sdk/v1"
# Text frames that differ only in their text, that each have an `id:` line, or that each have a key with a new value.
Shape: TypeAlias = Literal["plain", "numbered", "changing"]


class Script(NamedTuple):
    """Without `frames`, the stream is held open after its ids, and `/play` and `/finish` drive it."""

    mark: str
    frames: int | None = None
    # Seconds between frames.
    gap: float = 0
    # Bytes added to each frame's text.
    padding: int = 0
    # Cut the connection halfway through this frame.
    cut_at: int | None = None
    # Put the email that the proxy sent in front of the mark.
    signed: bool = False
    # End the stream cleanly, but with no final status.
    unfinished: bool = False
    shape: Shape = "plain"
    # Pause on the host's function first. The first frame after it carries the time of the pause.
    calls_function: bool = False
