"""Bound what request bodies cost this process: how many are open, and the memory that they take once parsed."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...config.limits import ceiling
from ...state.slot import Slot
from ..access.budgets import Budgets, Payer, add_to, process_is_full, visitor_is_full
from .spool import MEMORY_BYTES

# Estimates for the worst case. A text is held whole and as its strings, and one emoji makes Python keep four bytes for
# each character. A value is a Python object.
_MEMORY_PER_BYTE = 8
_MEMORY_PER_VALUE = 150
# A body that takes less is not counted, so an ordinary message always fits.
_UNCOUNTED_MEMORY = 64 * 1024
_TOO_MUCH = "Too much is being sent at once. Please wait for it to finish."
_PROCESS = "process"


class BodyAccount:
    """What one request's body has taken from the budgets.

    Its memory counts for the process until the response begins, and for the visitor until the response ends. The part
    that goes on to AGO counts for the visitor until the turn ends, since a turn keeps it for its continues.
    """

    __slots__ = ("_budgets", "_forwarded", "_memory", "_payer")

    def __init__(self, budgets: Budgets, payer: Payer) -> None:
        self._budgets = budgets
        self._payer = payer
        self._memory = 0
        # None if the whole body goes on to AGO.
        self._forwarded: int | None = None

    @property
    def is_empty(self) -> bool:
        return not self._memory

    @contextmanager
    def counting(self, declared_bytes: float | None) -> Iterator[None]:
        """Count a body as open. A small one needs no temporary file, so a full process still takes it."""
        limits, counts = self._budgets.limits, self._budgets.open_bodies
        caps = {key: ceiling(limits.bodies_per_visitor) * people for key, people in self._payer.shares.items()}
        if declared_bytes is None or declared_bytes > MEMORY_BYTES:
            caps[_PROCESS] = ceiling(limits.bodies)
        for key, cap in caps.items():
            if counts[key] >= cap:
                raise process_is_full("bodies") if key == _PROCESS else visitor_is_full(_TOO_MUCH)
        add_to(counts, caps, 1)
        try:
            yield
        finally:
            add_to(counts, caps, -1)

    def reserve(self, *, text_bytes: int = 0, values: int = 0) -> None:
        """Count the memory that parsing is about to take, or refuse the request."""
        wanted = _estimate(text_bytes, values)
        if wanted < _UNCOUNTED_MEMORY:
            return
        limits, memory = self._budgets.limits, self._budgets.body_memory
        caps = dict.fromkeys(self._payer.shares, ceiling(limits.visitor_body_bytes))
        caps[_PROCESS] = ceiling(limits.body_bytes)
        for key, cap in caps.items():
            # The largest legal body may be over the cap by itself, so it is refused only while others use the room.
            is_crowded = memory[key] - self._memory > cap / 4
            if is_crowded and memory[key] + wanted > cap:
                raise process_is_full("body_bytes") if key == _PROCESS else visitor_is_full(_TOO_MUCH)
        add_to(memory, caps, wanted)
        self._memory += wanted

    def note_forwarded(self, text_bytes: int, values: int) -> None:
        """Say that a part of this size goes on to AGO. The rest of the body then ends with the response."""
        self._forwarded = (self._forwarded or 0) + _estimate(text_bytes, values)

    def response_began(self) -> None:
        if self._memory:
            add_to(self._budgets.body_memory, [_PROCESS], -self._memory)

    def with_response(self, slot: Slot) -> Slot:
        """The slot for a response that its turn may outlive. Releasing it also frees what did not go on to AGO."""
        forwarded = self._forwarded
        if self.is_empty or forwarded is None:
            return slot

        def release() -> None:
            slot.release()
            self._shrink_to(forwarded)

        return Slot(release)

    def close(self) -> None:
        self._shrink_to(0)

    def _shrink_to(self, memory: int) -> None:
        if memory < self._memory:
            add_to(self._budgets.body_memory, self._payer.shares, memory - self._memory)
            self._memory = memory


def _estimate(text_bytes: int, values: int) -> int:
    return text_bytes * _MEMORY_PER_BYTE + values * _MEMORY_PER_VALUE
