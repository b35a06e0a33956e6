"""Keep one of something, such as a connection pool, for each event loop, and close it when that loop ends.

A mounted app gets no lifespan events, and a host's tests run one app on many loops.
"""

import asyncio
import weakref
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, cast


class Closable(Protocol):
    async def aclose(self) -> None: ...


Part = TypeVar("Part")
Resource = TypeVar("Resource", bound=Closable)
_Held: TypeAlias = dict[asyncio.AbstractEventLoop, tuple[Resource, AsyncGenerator[None, None]]]


class PerLoop(Generic[Resource]):
    def __init__(self, create: Callable[[], Resource]) -> None:
        self._create = create
        self._held: _Held[Resource] = {}
        # Keeps the resources out of their owner's garbage, so that each is closed on its loop and not just collected.
        weakref.finalize(self, self._held.clear).atexit = False

    def current(self) -> Resource:
        """The running loop's resource, which is made at the first call."""
        loop = asyncio.get_running_loop()
        if held := self._held.get(loop):
            return held[0]
        resource = self._create()
        keeper = _keep(self._held, loop, resource)
        self._held[loop] = resource, keeper
        # The loop tracks a generator only from its first step, which here awaits nothing.
        with suppress(StopIteration):
            keeper.asend(None).send(None)
        return resource

    def part(self, pick: Callable[[Resource], Part]) -> Part:
        """A proxy for one part of the resource, to hand out before any loop runs."""
        return cast(Part, _Proxy(lambda: pick(self.current())))

    async def aclose(self) -> None:
        if held := self._held.get(asyncio.get_running_loop()):
            await held[1].aclose()


class _Proxy:
    def __init__(self, target: Callable[[], object]) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target(), name)


async def _keep(
    held: _Held[Resource], loop: asyncio.AbstractEventLoop, resource: Resource
) -> AsyncGenerator[None, None]:
    # asyncio finalises a generator that is dropped, or unfinished as its loop shuts down: a hook that needs no task.
    try:
        yield
    finally:
        held.pop(loop, None)
        await resource.aclose()
