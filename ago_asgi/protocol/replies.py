"""Read what a reply of AGO's says of itself: that it is an error, or that a paused answer can now be continued."""

import json
import re

from .events import Failed, classify
from .frames import Frame, object_at

_ERROR_EVENT = re.compile(r"^event: ?error$", re.MULTILINE)


def holds_an_error(text: str) -> bool:
    """Whether a JSON reply, or one frame as it came, is an error as a whole. One that cannot be read counts too."""
    try:
        data, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return True
    # `detail` is where a web framework puts a refusal of its own.
    return isinstance(classify(data), Failed) or "detail" in data or _ERROR_EVENT.search(text) is not None


def mentions_resuming(reply: object) -> bool:
    return bool(object_at(reply, "resume"))


def is_ready_to_resume(reply: object) -> bool:
    return (object_at(reply, "resume") or {}).get("ready") is True


def resume_fields(message_id: str | None, *, ready: bool) -> Frame:
    """The part of the reply to a submitted result which says so."""
    return {"resume": {"message_id": message_id, "ready": ready}}
