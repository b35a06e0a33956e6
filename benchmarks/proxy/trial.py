"""One contender in fresh processes, and the load that drives it."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..rig.answers import Answer
from ..rig.processes import Servers
from ..rig.script import Script, Shape
from ..rig.visitors import headers_of
from ..rig.wire import Connection, Fault, fetch
from .profiles import profiling

VISITORS = 10_000
OURS = ("ours", "ours-redis")
PROXIES = ("nginx", "floor", "textbook", "proxy-lib", *OURS)
# `direct` is the load talking to the upstream: what latency there is with no proxy.
CONTENDERS = ("direct", *PROXIES)
_AT_ONCE = 8


@dataclass
class Usage:
    """Seconds, over one measured stretch."""

    wall: float = 0
    proxy: float = 0
    redis: float = 0
    load: float = 0
    upstream: float = 0


@dataclass
class Pace:
    """How the rig coped with one stretch of frames at a fixed rate."""

    frames: int
    # HTTP chunks, and so the proxy's writes.
    chunks: int
    usage: Usage
    lateness: float

    @property
    def cpu_per_frame(self) -> float:
        return self.usage.proxy / self.frames * 1e6

    @property
    def frames_per_write(self) -> float:
        return self.frames / self.chunks


class Trial:
    def __init__(self, servers: Servers, contender: str, profile: Path | None, **options: Any) -> None:
        self.contender = contender
        self.servers = servers
        self.upstream = servers.upstream()
        self.redis = servers.redis() if contender == "ours-redis" else None
        if contender == "direct":
            self.proxy = self.upstream
        elif contender == "nginx":
            self.proxy = servers.nginx(self.upstream)
        else:
            self.proxy = servers.host(contender.removesuffix("-redis"), self.upstream, self.redis, **options)
        self.paces: list[Pace] = []
        # Nanoseconds from the upstream to the load, for each frame of the last `play`.
        self.delays: list[int] = []
        self._profile = None if contender in ("direct", "nginx") else profile
        self._visitors = itertools.cycle([headers_of(visitor) for visitor in range(1, VISITORS + 1)])
        self._marks = (f"a{number}" for number in itertools.count())
        self._held: list[tuple[Connection, Answer]] = []
        self._played = 0

    def next_visitor(self) -> dict[str, str]:
        return next(self._visitors)

    @contextmanager
    def measuring(self, name: str | None = None) -> Iterator[Usage]:
        """The usage is filled in when the block ends. A stretch with a name can be profiled."""
        usage = Usage()
        wanted = self._profile and name
        with profiling(self.proxy.pid, Path(f"{self._profile}-{name}.txt")) if wanted else nullcontext():
            before = self._clocks()
            yield usage
            for clock, now in self._clocks().items():
                setattr(usage, clock, now - before[clock])

    async def get(self, path: str, count: int) -> None:
        """One call at a time, so that none waits for another in the proxy or in the rig."""
        with await Connection.to(self.proxy.port) as connection:
            for _ in range(count):
                (await connection.request(path, self.next_visitor())).json()

    async def meet_everyone(self) -> None:
        """Fill the budgets with every visitor."""

        async def visit(turns: Iterator[int]) -> None:
            with await Connection.to(self.proxy.port) as connection:
                for _ in turns:
                    (await connection.request("/ago/session", self.next_visitor())).json()

        await _share(VISITORS, visit)

    async def chat(self, count: int, frames: int) -> None:
        """Whole answers, as fast as they go."""

        async def ask(turns: Iterator[int]) -> None:
            with await Connection.to(self.proxy.port) as connection:
                for _ in turns:
                    answer = Answer(Script(next(self._marks), frames))
                    answer.ask(connection, self.next_visitor())
                    await answer.whole(frames)

        await _share(count, ask)

    async def call_functions(self, count: int) -> None:
        """Whole turns that each pause on the host's function, one at a time. `delays` gets the length of each pause."""
        self.delays.clear()
        with await Connection.to(self.proxy.port) as connection:
            for _ in range(count):
                answer = Answer(Script(next(self._marks), calls_function=True), delays=self.delays)
                answer.ask(connection, self.next_visitor())
                await answer.whole(1)

    async def hold(self, count: int, shape: Shape = "plain") -> None:
        """Open streams, each as far as its first frame."""

        async def open_streams(turns: Iterator[int]) -> None:
            for _ in turns:
                connection = await Connection.to(self.proxy.port)
                answer = Answer(Script(next(self._marks), shape=shape), delays=self.delays)
                self._held.append((connection, answer))
                answer.ask(connection, self.next_visitor())
                await answer.reach(0)

        await _share(count, open_streams)

    async def play(self, frames: int, rate: float, name: str | None = None) -> Pace:
        """Send frames on every held stream, `rate` a second on each, and wait until all have arrived."""
        self.delays.clear()
        self._played += frames
        chunks = self._chunks()
        with self.measuring(name) as usage:
            played = await fetch(self.upstream.port, "/play", body={"frames": frames, "rate": rate})
            for _, answer in self._held:
                await answer.reach(self._played)
        pace = Pace(len(self.delays), self._chunks() - chunks, usage, played.json()["lateness"])
        self.paces.append(pace)
        return pace

    async def finish(self) -> None:
        (await fetch(self.upstream.port, "/finish", body={})).json()
        for _, answer in self._held:
            await answer.whole(self._played)
        self.hang_up()

    def check(self) -> None:
        """A proxy that dropped its streams, or gave up on Redis, would look cheap."""
        for _, answer in self._held:
            if answer.ended.done():
                raise Fault(f"A held stream ended: {answer}")
        if complaints := self.proxy.log.read_text():
            raise Fault(f"It logged: {complaints[:2000]}")

    def hang_up(self) -> None:
        for connection, _ in self._held:
            connection.transport.abort()
        self._held, self._played = [], 0

    def _chunks(self) -> int:
        return sum(answer.chunks for _, answer in self._held)

    def _clocks(self) -> dict[str, float]:
        return {
            "wall": time.monotonic(),
            "proxy": self.proxy.cpu(),
            "redis": self.redis.cpu() if self.redis else 0,
            "load": time.process_time(),
            "upstream": self.upstream.cpu(),
        }


async def _share(count: int, work: Callable[[Iterator[int]], Awaitable[None]]) -> None:
    turns = iter(range(count))
    await asyncio.gather(*(work(turns) for _ in range(_AT_ONCE)))
