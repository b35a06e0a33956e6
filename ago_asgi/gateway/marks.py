"""Remember what became of a visitor's answers to calls. A turn's frames never say, and front ends send them again."""

from collections.abc import Iterable

from throttled import MemoryStore

from ..turns.peers import Peers

_LIFETIME_SECONDS = 24 * 60 * 60
# In this process, the oldest make way beyond this.
REMEMBERED = 50_000


class Marks:
    """One visitor's, in this process and with its peers. A call's bare id says that nobody need ask for it again."""

    def __init__(self, here: MemoryStore, peers: Peers, viewer: str) -> None:
        self._here = here
        self._peers = peers
        self._prefix = f"answered:{viewer}:"

    async def add(self, *names: str) -> None:
        keys = [self._prefix + name for name in names]
        for key in keys:
            self._here.set(key, 1, _LIFETIME_SECONDS)
        await self._peers.mark(keys, _LIFETIME_SECONDS)

    async def among(self, names: Iterable[str]) -> set[str]:
        keys = {self._prefix + name: name for name in names}
        shared = await self._peers.marked(keys) if keys else ()
        return {name for key, name in keys.items() if key in shared or self._here.get(key)}
