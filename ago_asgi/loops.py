"""Keep one connection pool per event loop, and close it when that loop ends.

A mounted app gets no lifespan events, and a host's tests run one app on many loops.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import Generic, Protocol, TypeVar


class Closable(Protocol):
    async def aclose(self) -> None: ...


Resource = TypeVar("Resource", bound=Closable)


class PerLoop(Generic[Resource]):
    def __init__(self, create: Callable[[], Resource]) -> None:
        self._create = create
        self._held: dict[asyncio.AbstractEventLoop, tuple[Resource, AsyncGenerator[None, None]]] = {}

    async def get(self) -> Resource:
        loop = asyncio.get_running_loop()
        if held := self._held.get(loop):
            return held[0]
        resource = self._create()
        keeper = self._keep(loop, resource)
        self._held[loop] = resource, keeper
        await anext(keeper)
        return resource

    async def aclose(self) -> None:
        if held := self._held.get(asyncio.get_running_loop()):
            await held[1].aclose()

    async def _keep(self, loop: asyncio.AbstractEventLoop, resource: Resource) -> AsyncGenerator[None, None]:
        # asyncio finalises unfinished generators as a loop shuts down: the one hook that needs no task.
        try:
            yield
        finally:
            del self._held[loop]
            await resource.aclose()
