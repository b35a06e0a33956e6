"""Bound what request bodies cost this process: how many are open, and the memory that they take once parsed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ...config.limits import Limits, ceiling
from ...errors import Failure
from ...state.slot import Slot
from ..access.budgets import Payer
from .spool import MEMORY_BYTES

# Estimates for the worst case. A text is held whole and as its strings, and one emoji makes Python keep four bytes for
# each character. A value is a Python object.
_MEMORY_PER_BYTE = 8
_MEMORY_PER_VALUE = 150
# A body that takes less is not counted, so an ordinary message always fits.
_UNCOUNTED_MEMORY = 64 * 1024
_RETRY_SECONDS = "5"
_PROCESS = "process"


class BodyBudget:
    """The counts for one process. Each request draws on them through its own `BodyAccount`."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.open: Counter[str] = Counter()
        self.memory: Counter[str] = Counter()


class BodyAccount:
    """What one request's body has taken from the budget.

    Its memory counts for the process until the response begins, and for the visitor until the response ends. The part
    that goes on to AGO counts for the visitor until the turn ends, since a turn keeps it for its continues.
    """

    __slots__ = ("_budget", "_forwarded", "_memory", "_payer", "_payers")

    def __init__(self, budget: BodyBudget, payer: Payer) -> None:
        self._budget = budget
        self._payer = payer
        self._payers = [payer.viewer, payer.address] if payer.address else [payer.viewer]
        self._memory = 0
        # None if the whole body goes on to AGO.
        self._forwarded: int | None = None

    @property
    def is_empty(self) -> bool:
        return not self._memory

    @contextmanager
    def counting(self, declared_bytes: float | None) -> Iterator[None]:
        """Count a body as open. A small one needs no temporary file, so a full process still takes it."""
        limits, counts = self._budget.limits, self._budget.open
        per_visitor = ceiling(limits.bodies_per_visitor)
        caps = {self._payer.viewer: per_visitor}
        if self._payer.address:
            caps[self._payer.address] = per_visitor * ceiling(limits.guests_per_address)
        if declared_bytes is None or declared_bytes > MEMORY_BYTES:
            caps[_PROCESS] = ceiling(limits.bodies)
        for key, cap in caps.items():
            if counts[key] >= cap:
                raise _process_is_full("bodies") if key == _PROCESS else _too_much_at_once()
        _add(counts, list(caps), 1)
        try:
            yield
        finally:
            _add(counts, list(caps), -1)

    def reserve(self, *, text_bytes: int = 0, values: int = 0) -> None:
        """Count the memory that parsing is about to take, or refuse the request."""
        wanted = _estimate(text_bytes, values)
        if wanted < _UNCOUNTED_MEMORY:
            return
        limits, memory = self._budget.limits, self._budget.memory
        caps = dict.fromkeys(self._payers, ceiling(limits.visitor_body_bytes))
        caps[_PROCESS] = ceiling(limits.body_bytes)
        for key, cap in caps.items():
            # The largest legal body may be over the cap on its own, and must still get its turn.
            is_crowded = memory[key] - self._memory > cap / 4
            if is_crowded and memory[key] + wanted > cap:
                raise _process_is_full("body_bytes") if key == _PROCESS else _too_much_at_once()
        _add(memory, list(caps), wanted)
        self._memory += wanted

    def note_forwarded(self, text_bytes: int, values: int) -> None:
        """Say that a part of this size goes on to AGO. The rest of the body then ends with the response."""
        self._forwarded = (self._forwarded or 0) + _estimate(text_bytes, values)

    def response_began(self) -> None:
        if self._memory:
            _add(self._budget.memory, [_PROCESS], -self._memory)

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
            _add(self._budget.memory, self._payers, memory - self._memory)
            self._memory = memory


def _estimate(text_bytes: int, values: int) -> int:
    return text_bytes * _MEMORY_PER_BYTE + values * _MEMORY_PER_VALUE


def _add(counts: Counter[str], keys: list[str], change: int) -> None:
    for key in keys:
        counts[key] += change
        if not counts[key]:
            del counts[key]


def _too_much_at_once() -> Failure:
    message = "Too much is being sent at once. Please wait for it to finish."
    return Failure("rate_limited", message, retry_after=_RETRY_SECONDS)


def _process_is_full(limit: str) -> Failure:
    cause = f"This process is at Limits.{limit}. Add workers, or raise the limit."
    return Failure("overloaded", cause=cause, retry_after=_RETRY_SECONDS)
