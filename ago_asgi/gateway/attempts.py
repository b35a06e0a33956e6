"""Send a decision or a ticket to AGO once, however often a browser that never heard the reply asks for it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from ..errors import Failure, NotConnected
from ..upstream.client import JsonReply
from .marks import Marks

T = TypeVar("T")
_MOST_ATTEMPTS = 50
# Failures of ours, besides the 4xx, that come before anything has left for AGO.
_NEVER_SENT = ("upstream_unreachable", "overloaded", "identity_error")


class Subject(NamedTuple):
    """A kind of thing that is sent once for each tool call.

    Attributes:
        name: Keeps apart the marks of different things about one call.
        actions: The routes that send it. Once AGO has taken one, no other goes.
        is_repeatable: Whether AGO can tell a repeat by the call's id, so that the same action may go again in doubt.
    """

    name: str
    actions: tuple[str, ...]
    is_repeatable: bool


DECISION = Subject("decision", ("confirm", "reject", "submit"), is_repeatable=True)
TICKET = Subject("ticket", ("create_ticket",), is_repeatable=False)


class _Past(NamedTuple):
    """What the attempts so far came to. `taken` and `in_doubt` are actions."""

    ended: int
    taken: str | None
    in_doubt: str | None


class Attempts:
    """One visitor's attempts to send one thing, on any worker. They go one at a time."""

    def __init__(self, marks: Marks, subject: Subject, call_id: str) -> None:
        self._marks = marks
        self._subject = subject
        self._prefix = f"{subject.name}:{call_id}:"

    async def outcome(self) -> tuple[str | None, bool]:
        """The action that AGO has taken, if any, and whether an attempt is under way."""
        past = await self._read()
        return past.taken, bool(await self._marks.among([f"{self._prefix}began:{past.ended}"]))

    async def make(self, action: str, send: Callable[[], Awaitable[T]]) -> T:
        """Call `send`, or raise `already_sent` or `maybe_sent` if an earlier attempt stands in its way."""
        past, is_repeatable = await self._read(), self._subject.is_repeatable
        if past.taken:
            raise Failure("already_sent")
        if past.in_doubt and not (is_repeatable and past.in_doubt == action):
            raise Failure("maybe_sent")
        if past.ended == _MOST_ATTEMPTS:
            raise Failure("forbidden", f"This was refused {_MOST_ATTEMPTS} times. Please ask the assistant.")
        claim = await self._marks.claim(f"{self._prefix}began:{past.ended}")
        if claim == "taken":
            raise Failure("maybe_sent")
        result = "in_doubt"
        try:
            if claim == "unknown" and not is_repeatable:
                raise Failure("overloaded", retry_after="2")
            reply = await send()
            result = _result_of(reply.status if isinstance(reply, JsonReply) else 200)
            return reply
        except Failure as failure:
            never_left = failure.code in _NEVER_SENT or isinstance(failure, NotConnected)
            result = "refused" if never_left else _result_of(failure.status)
            raise
        finally:
            await self._marks.add(f"{self._prefix}{result}:{action}", f"{self._prefix}ended:{past.ended}")

    async def _read(self) -> _Past:
        prefix, actions = self._prefix, self._subject.actions
        endings = [f"{prefix}ended:{number}" for number in range(_MOST_ATTEMPTS)]
        taken = {f"{prefix}taken:{action}": action for action in actions}
        in_doubt = {f"{prefix}in_doubt:{action}": action for action in actions}
        found = await self._marks.among([*endings, *taken, *in_doubt])
        return _Past(
            next((number for number, mark in enumerate(endings) if mark not in found), _MOST_ATTEMPTS),
            next((action for mark, action in taken.items() if mark in found), None),
            next((action for mark, action in in_doubt.items() if mark in found), None),
        )


def _result_of(status: int) -> str:
    return "taken" if status < 400 else "refused" if status < 500 else "in_doubt"
