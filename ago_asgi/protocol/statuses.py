"""The statuses of a message, which AGO writes in capitals, and of a tool call, which it writes freely."""

from typing import Final, Literal, TypeAlias

IN_PROGRESS: Final = "IN_PROGRESS"
WAITING_CLIENT: Final = "WAITING_CLIENT"
DONE: Final = "DONE"
ERROR: Final = "ERROR"
CANCELED: Final = "CANCELED"
# Not one of AGO's: it stands for the frame which says that a person has taken the conversation.
HANDED_OVER: Final = "HANDED_OVER"

FINAL: Final = (DONE, ERROR, CANCELED)
AT_WORK: Final = (None, "TODO", IN_PROGRESS)
UNFINISHED: Final = (*AT_WORK, "WAITING_APPROVAL", "PAUSED")

CallState: TypeAlias = Literal["rejected", "failed", "done", "waiting", "running"]
_CALL_STATES: tuple[tuple[str, CallState], ...] = (
    ("reject", "rejected"),
    ("error", "failed"),
    ("fail", "failed"),
    ("done", "done"),
    ("complet", "done"),
    ("waiting", "waiting"),
    ("pending", "waiting"),
)


def call_state(status: str | None) -> CallState:
    """What a tool call's status means. Like AGO's own client, this looks for known words in it, in order."""
    lowered = (status or "").lower()
    return next((state for word, state in _CALL_STATES if word in lowered), "running")
