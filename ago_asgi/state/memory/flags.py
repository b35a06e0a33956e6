"""The flags that this process has set."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Collection

# Beyond this number, the oldest flags are dropped.
_FLAGS_OF_ONE_KIND = 50_000


class MemoryFlags:
    def __init__(self) -> None:
        # Each kind has its own limit, so that a flood of one cannot push out another.
        self._expiries: defaultdict[str, OrderedDict[str, float]] = defaultdict(OrderedDict)

    def add(self, names: Collection[str], lifetime: float) -> list[str]:
        """Set the flags that have less than half of `lifetime` left, and return those."""
        halfway = time.monotonic() + lifetime / 2
        due = [name for name in names if self._of_kind(name).get(name, 0) < halfway]
        for name in due:
            self._set(name, lifetime)
        return due

    async def among(self, names: Collection[str]) -> set[str]:
        now = time.monotonic()
        return {name for name in names if self._of_kind(name).get(name, now) > now}

    def erase(self, owner: str) -> None:
        for kind, expiries in self._expiries.items():
            prefix = f"{kind}:{owner}:"
            for name in [name for name in expiries if name.startswith(prefix)]:
                del expiries[name]

    def _set(self, name: str, lifetime: float) -> None:
        expiries, now = self._of_kind(name), time.monotonic()
        expiries.pop(name, None)
        while expiries and (len(expiries) >= _FLAGS_OF_ONE_KIND or next(iter(expiries.values())) <= now):
            expiries.popitem(last=False)
        expiries[name] = now + lifetime

    def _of_kind(self, name: str) -> OrderedDict[str, float]:
        return self._expiries[name.partition(":")[0]]
