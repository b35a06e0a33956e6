"""AGO's JSON replies, and what one says of itself: that it is an error, or that a paused answer can be continued."""

from dataclasses import dataclass, field
from typing import Any, Self

from .events import Failed, classify
from .frames import Frame, object_at, to_line


@dataclass(slots=True)
class JsonReply:
    """A whole reply from AGO, either JSON or empty."""

    status: int
    body: bytes = field(repr=False)
    data: Any = field(repr=False)
    retry_after: str | None = None

    @classmethod
    def of(cls, status: int, data: Any, retry_after: str | None = None) -> Self:
        """A reply of our own making."""
        return cls(status, to_line(data).encode(), data, retry_after)

    @property
    def ok(self) -> bool:
        return self.status < 300


def holds_an_error(data: object) -> bool:
    """Whether the JSON of a reply or a frame is an error as a whole. Bare text counts as one."""
    if isinstance(data, list):
        return any(map(holds_an_error, data))
    # `detail` is where a web framework puts a refusal of its own.
    return not isinstance(data, dict) or isinstance(classify(data), Failed) or "detail" in data


def mentions_resuming(reply: object) -> bool:
    return bool(object_at(reply, "resume"))


def is_ready_to_resume(reply: object) -> bool:
    return (object_at(reply, "resume") or {}).get("ready") is True


def resume_fields(message_id: str | None, *, ready: bool) -> Frame:
    """The part of the reply to a submitted result which says so."""
    return {"resume": {"message_id": message_id, "ready": ready}}
