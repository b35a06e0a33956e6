"""A lone worker's parts. There are no other workers, so its leases and its bus do nothing."""

import os
import secrets
from collections.abc import Sequence
from typing import Any

from ...config.limits import Limits, Timeouts
from ..interfaces import Backend, Listener, NotListening, Release, Signal
from ..once import MemoryRecords, Once
from ..store import TurnStore
from .flags import MemoryFlags
from .rates import MemoryRateLimits
from .turn_log import MemoryTurnLog


class MemoryBackend(Backend):
    """One for the whole process: it holds nothing that belongs to an event loop."""

    flags: MemoryFlags

    def __init__(self, limits: Limits, timeouts: Timeouts) -> None:
        self.store = TurnStore(limits, timeouts)
        self.rates = MemoryRateLimits()
        self.leases = MemoryLeases()
        self.log = MemoryTurnLog(self.store)
        self.flags = MemoryFlags()
        self.records = MemoryRecords()
        self.once = Once(self.records)
        self.bus = MemoryBus()

    def listen(self, listener: Listener) -> None:
        pass

    async def erase(self, owner: str) -> None:
        self.erase_here(owner)

    def erase_here(self, owner: str) -> None:
        self.store.erase(owner)
        self.flags.erase(owner)
        self.records.erase(owner)

    async def aclose(self) -> None:
        pass


class MemoryLeases:
    async def take(self, room: Sequence[tuple[str, float]]) -> Release:
        return lambda: None


class MemoryBus:
    def __init__(self) -> None:
        self._name = new_worker_name()

    @property
    def worker(self) -> str:
        # Workers that were forked from one process must still differ.
        return f"{self._name[:6]}{os.getpid() % 16**6:06x}"

    async def tell(self, signal: Signal) -> None:
        pass

    async def announce(self, signal: Signal) -> None:
        pass

    async def ask(self, worker: str, signal: Signal) -> Any:
        raise NotListening


def new_worker_name() -> str:
    """Twelve hex digits, as other workers expect to find in a question's id."""
    return secrets.token_hex(6)
