"""Read AGO's JSON reply to a submitted result, which may say that the paused answer can now be continued."""

from .frames import Frame, object_at


def mentions_resuming(reply: object) -> bool:
    return bool(object_at(reply, "resume"))


def is_ready_to_resume(reply: object) -> bool:
    return (object_at(reply, "resume") or {}).get("ready") is True


def resume_fields(message_id: str | None, *, ready: bool) -> Frame:
    """The part of that reply which says so."""
    return {"resume": {"message_id": message_id, "ready": ready}}
