"""Warm up, rest, soak, rest again, and compare."""

import argparse
import asyncio
import math
import sys
import time
from collections.abc import Sequence

import uvloop

from ..rig.processes import Server, Servers
from . import __doc__ as summary
from .claims import judge_visits
from .guests import crowd
from .visits import FRAME_BYTES, IDLE_SECONDS, Browser, Tally
from .vitals import Vitals, compare, read_vitals

_LIMITS = {"frame_bytes": FRAME_BYTES, "streams_per_visitor": 8}
_TIMEOUTS = {"replay": 15, "idle": IDLE_SECONDS}
# The longest answer, and then the longest of the replay time and the life of an idle connection to the upstream.
_REST_SECONDS = 22
_WARM_UP_SECONDS = 60
_OUTAGE_SECONDS = 3
_RECOVERY_SECONDS = 3


async def restart_redis(redis: Server, tally: Tally, after: float) -> None:
    await asyncio.sleep(after)
    tally.shaky_until = math.inf
    redis.kill()
    await asyncio.sleep(_OUTAGE_SECONDS)
    await asyncio.to_thread(redis.start)
    tally.shaky_until = time.monotonic() + _RECOVERY_SECONDS
    tally.restarts += 1


async def at_rest(workers: Sequence[Server], redis: Server) -> list[Vitals]:
    print(f"Resting for {_REST_SECONDS} s", flush=True)
    await asyncio.sleep(_REST_SECONDS)
    return [await read_vitals(worker, redis) for worker in workers]


async def soak(workers: Sequence[Server], redis: Server, options: argparse.Namespace) -> bool:
    tally, ports = Tally(), [worker.port for worker in workers]
    browsers = [Browser(number, options.seed, ports, tally) for number in range(options.browsers)]
    print(f"Warming up for {_WARM_UP_SECONDS} s", flush=True)
    until = time.monotonic() + _WARM_UP_SECONDS
    await asyncio.gather(*(browser.warm_up(until) for browser in browsers))
    before = await at_rest(workers, redis)

    print(f"Soaking for {options.seconds:g} s", flush=True)
    tally.outcomes.clear()
    until = time.monotonic() + options.seconds
    await asyncio.gather(
        restart_redis(redis, tally, after=options.seconds / 3), *(browser.browse(until) for browser in browsers)
    )
    after = await at_rest(workers, redis)

    print()
    for (visit, outcome), count in sorted(tally.outcomes.items()):
        print(f"  {count:>7,} {visit.replace('_', ' ')}: {outcome}")
    claims = list(judge_visits(tally, [worker.log.read_text() for worker in workers]))
    for number, vitals in enumerate(zip(before, after, strict=True), 1):
        claims += [(f"worker {number}, {claim}", held) for claim, held in compare(*vitals)]
    print()
    for claim, held in claims:
        report(claim, held)
    return all(held for _, held in claims)


async def crowd_with_guests(servers: Servers) -> bool:
    print("The guests at one address, with the default limits", flush=True)
    verdicts = [report(claim, held) async for claim, held in crowd(servers)]
    return all(verdicts)


def report(claim: str, held: bool) -> bool:
    print(f"  {'held  ' if held else 'FAILED'} {claim}", flush=True)
    return held


def main() -> int:
    parser = argparse.ArgumentParser("scripts/soak", description=summary)
    parser.add_argument("--seconds", type=float, default=600, help="of load (default: %(default)s)")
    parser.add_argument("--browsers", type=int, default=100, help="visits at a time (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="for the visits' choices (default: %(default)s)")
    parser.add_argument("--guests-only", action="store_true", help="run only the part with costly guests")
    options = parser.parse_args()
    if not (20 <= options.seconds < math.inf and options.browsers >= 1):
        parser.error("It takes a browser and at least 20 seconds, to see Redis go and come back.")
    with Servers() as servers:
        guests_held = uvloop.run(crowd_with_guests(servers))
        if options.guests_only:
            return 0 if guests_held else 1
        upstream, redis = servers.upstream(), servers.redis()
        # Ownership checks remember ids for a day, and that growth would hide a leak.
        host = {"limits": _LIMITS, "timeouts": _TIMEOUTS, "feature": "unchecked"}
        workers = [servers.host("ours", upstream, redis, **host) for _ in range(2)]
        print(f"Workers: pids {workers[0].pid} and {workers[1].pid}")
        return 0 if uvloop.run(soak(workers, redis, options)) and guests_held else 1


if __name__ == "__main__":
    sys.exit(main())
