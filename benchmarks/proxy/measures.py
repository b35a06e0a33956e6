"""Each measure drives one fresh trial and returns its figures, under the keys of `report.ROWS`."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, TypeAlias, get_args

from redis.asyncio import Redis

from ..rig.processes import Server
from ..rig.script import API, Shape
from ..rig.wire import Connection, Fault
from .features import features
from .routes import route
from .trial import CONTENDERS, OURS, PROXIES, Trial

Figures: TypeAlias = dict[str, float]

STREAMS, RATE, SECONDS = 200, 20, 3
_CALLS = 400
_PAGES_A_SECOND = 100
# Fewer and faster streams, so that a long answer takes seconds. Together they keep the same rate.
_LONG_STREAMS, _LONG_RATE = 8, 500
_KB = 1000


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[len(values) * percent // 100]


async def frames(trial: Trial) -> Figures:
    if trial.contender in OURS:
        await trial.meet_everyone()
    await trial.hold(STREAMS)
    await trial.play(5, RATE)
    pace = await trial.play(SECONDS * RATE, RATE, "frames")
    figures = {"p50": percentile(trial.delays, 50) / 1e6, "p99": percentile(trial.delays, 99) / 1e6}
    if trial.contender != "direct":
        figures |= {"frame": pace.cpu_per_frame, "frames_per_write": pace.frames_per_write}
        figures |= await _page_beside_streams(trial)
    await trial.finish()
    if trial.redis:
        figures["redis_frame"] = pace.usage.redis / pace.frames * 1e6
    return figures


async def shapes(trial: Trial) -> Figures:
    figures = {}
    for shape in get_args(Shape):
        await trial.hold(STREAMS, shape)
        await trial.play(5, RATE)
        figures[f"frame_{shape}"] = (await trial.play(SECONDS * RATE, RATE, shape)).cpu_per_frame
        await trial.finish()
    return figures


async def function(trial: Trial) -> Figures:
    await trial.call_functions(50)
    with trial.measuring("function") as usage:
        await trial.call_functions(_CALLS)
    return {"function_turn": usage.proxy / _CALLS * 1e6, "function_pause": percentile(trial.delays, 50) / 1e6}


async def _page_beside_streams(trial: Trial) -> Figures:
    # Behind nginx the site is a process of its own, which relays nothing.
    site = trial.servers.host(None, trial.upstream) if trial.contender == "nginx" else trial.proxy
    with await Connection.to(site.port) as connection:

        async def load_page() -> None:
            reply = await connection.request("/page", trial.next_visitor())
            if reply.status != 200:
                raise Fault(f"The host's page answered {reply.status}.")

        for _ in range(20):
            await load_page()
        playing, waits = asyncio.create_task(trial.play(3 * RATE, RATE)), []
        due = time.monotonic()
        while not playing.done():
            # A load that had to wait for the one before it counts that wait, or a stall would show in one sample.
            start = due
            if (early := due - time.monotonic()) > 0:
                await asyncio.sleep(early)
                start = time.monotonic()
            await load_page()
            waits.append(time.monotonic() - start)
            due += 1 / _PAGES_A_SECOND
        await playing
    return {"page_p50": percentile(waits, 50) * 1000, "page_p99": percentile(waits, 99) * 1000}


async def calls(trial: Trial) -> Figures:
    async def cost(name: str, count: int) -> float:
        await trial.get(f"/ago{API}/conversations", 50)
        with trial.measuring(name) as usage:
            await trial.get(f"/ago{API}/conversations", count)
        return usage.proxy / count * 1e6

    if trial.contender in OURS:
        await trial.meet_everyone()
    # Many calls, since the floor's take so little time that one hiccup of the machine would set the ratio.
    alone = await cost("idle", 5 * _CALLS)
    await trial.hold(1000)
    return {"call": alone, "call_1000": await cost("busy", _CALLS)}


async def _open_streams(trial: Trial, count: int) -> Figures:
    await trial.chat(32, frames=2)
    before = trial.proxy.resident_bytes()
    with trial.measuring("open") as usage:
        await trial.hold(count)
    grown = trial.proxy.resident_bytes() - before
    return {f"open_{count}": usage.proxy / count * 1e6, f"memory_{count}": grown / count / _KB}


async def streams(trial: Trial) -> Figures:
    return await _open_streams(trial, 500)


async def crowd(trial: Trial) -> Figures:
    figures = {"memory_5000": (await _open_streams(trial, 5000))["memory_5000"]}
    if trial.contender in OURS:
        pace = await trial.play(4, rate=0.8)
        await trial.finish()
        figures["crowd_arrived"] = 100 * pace.frames / (4 * 5000)
    return figures


async def length(trial: Trial) -> Figures:
    await trial.chat(8, frames=100)
    figures = {}
    for size, repeats in ((500, 2), (5000, 1)):
        written, paces = await _bytes_received(trial.redis), []
        for _ in range(repeats):
            await trial.hold(_LONG_STREAMS)
            paces.append(await trial.play(size, _LONG_RATE, str(size)))
            await trial.finish()
        figures[f"frame_{size}"] = fmean(pace.cpu_per_frame for pace in paces)
        figures[f"frames_per_write_{size}"] = fmean(pace.frames_per_write for pace in paces)
        if trial.redis:
            written = await _bytes_received(trial.redis) - written
            figures[f"redis_bytes_{size}"] = written / (size * repeats * _LONG_STREAMS)
    return figures


async def _bytes_received(server: Server | None) -> int:
    if server is None:
        return 0
    # The last batch leaves a moment after its answer has ended.
    await asyncio.sleep(0.3)
    async with Redis(host="127.0.0.1", port=server.port, protocol=2) as redis:
        return int((await redis.info("stats"))["total_net_input_bytes"])


async def turns(trial: Trial) -> Figures:
    figures = {}
    for total in (10_000, 20_000):
        await trial.chat(10_000, frames=5)
        figures[f"resident_{total}"] = trial.proxy.resident_bytes() / _KB**2
    return figures


async def budget(_: Trial) -> Figures:
    from .budget import check_cost

    return {f"budget_{visitors}": await check_cost(visitors) for visitors in (10, 50_000)}


@dataclass(frozen=True)
class Measure:
    run: Callable[[Trial], Awaitable[Figures]]
    contenders: Sequence[str]
    # For what is slow to measure and steady from run to run.
    once: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)


MEASURES = {
    "frames": Measure(frames, CONTENDERS),
    "shapes": Measure(shapes, ["ours"]),
    "calls": Measure(calls, PROXIES),
    "features": Measure(features, ["ours"]),
    "function": Measure(function, OURS, options={"feature": "function"}),
    "route": Measure(route, ["ours"], options={"feature": "function"}),
    "streams": Measure(streams, PROXIES),
    "crowd": Measure(crowd, PROXIES, once=True, options={"httpx_pools": 25}),
    "length": Measure(length, OURS, once=True),
    "turns": Measure(turns, ["ours"], once=True, options={"limits": {"replay_bytes": 1024 * 1024}}),
    "budget": Measure(budget, ["ours"]),
}
