"""Bound what request bodies cost this process: how many are arriving, and the memory that they take once parsed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ..budgets import Payer
from ..errors import Failure
from ..limits import Limits, ceiling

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
        self.arriving: Counter[str] = Counter()
        self.memory: Counter[str] = Counter()


class BodyAccount:
    """What one request's body has taken from the budget."""

    __slots__ = ("_budget", "_memory", "_payer", "_payers")

    def __init__(self, budget: BodyBudget, payer: Payer) -> None:
        self._budget = budget
        self._payer = payer
        self._payers = [payer.viewer, payer.address] if payer.address else [payer.viewer]
        self._memory = 0

    @contextmanager
    def arriving(self, *, is_small: bool) -> Iterator[None]:
        """Count a body while it arrives. A small one needs no temporary file, so a full process still takes it."""
        limits, arriving = self._budget.limits, self._budget.arriving
        per_visitor = ceiling(limits.bodies_per_visitor)
        caps = {self._payer.viewer: per_visitor}
        if self._payer.address:
            caps[self._payer.address] = per_visitor * ceiling(limits.guests_per_address)
        if not is_small:
            caps[_PROCESS] = ceiling(limits.bodies)
        for key, cap in caps.items():
            if arriving[key] >= cap:
                raise _process_is_full("bodies") if key == _PROCESS else _too_much_at_once()
        _add(arriving, list(caps), 1)
        try:
            yield
        finally:
            _add(arriving, list(caps), -1)

    def reserve(self, *, text_bytes: int = 0, values: int = 0) -> None:
        """Count the memory that parsing is about to take. A body that is alone always fits, since it is legal."""
        wanted = text_bytes * _MEMORY_PER_BYTE + values * _MEMORY_PER_VALUE
        if wanted < _UNCOUNTED_MEMORY:
            return
        limits, memory = self._budget.limits, self._budget.memory
        caps = dict.fromkeys(self._payers, ceiling(limits.visitor_body_bytes))
        caps[_PROCESS] = ceiling(limits.body_bytes)
        for key, cap in caps.items():
            is_alone = memory[key] == self._memory
            if not is_alone and memory[key] + wanted > cap:
                raise _process_is_full("body_bytes") if key == _PROCESS else _too_much_at_once()
        _add(memory, list(caps), wanted)
        self._memory += wanted

    def leave_process_count(self) -> None:
        """Call this when the response begins. Little of an ordinary body is kept from then on."""
        if self._memory:
            _add(self._budget.memory, [_PROCESS], -self._memory)

    def close(self) -> None:
        """Call this when the response has ended. Until then a turn may keep all that a hostile body brought."""
        if self._memory:
            _add(self._budget.memory, self._payers, -self._memory)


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
