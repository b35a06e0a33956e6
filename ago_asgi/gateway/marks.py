"""Remember what became of a visitor's answers to calls. A turn's frames never say, and front ends send them again."""

from collections.abc import Iterable

from ..state import Flags
from ..state.interfaces import Claim

_LIFETIME_SECONDS = 24 * 60 * 60


class Marks:
    """Flags about one visitor's calls, kept for a day. A call's bare id says that nobody need ask for it again."""

    def __init__(self, flags: Flags, viewer: str) -> None:
        self._flags = flags
        self._prefix = f"answered:{viewer}:"

    async def add(self, *names: str) -> None:
        await self._flags.add([self._prefix + name for name in names], _LIFETIME_SECONDS)

    async def claim(self, name: str) -> Claim:
        """Set a mark. Of all who try, on any worker, one gets `new`."""
        return await self._flags.claim(self._prefix + name, _LIFETIME_SECONDS)

    async def among(self, names: Iterable[str]) -> set[str]:
        found = await self._flags.among([self._prefix + name for name in names])
        return {name.removeprefix(self._prefix) for name in found}
