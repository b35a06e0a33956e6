"""What a worker holds when it is at rest."""

from collections.abc import Iterator
from typing import NamedTuple

import psutil  # type: ignore[import-untyped]

from ..rig.processes import Server
from ..rig.wire import fetch

# A worker's pool keeps the connections that it has once needed, up to this many.
_REDIS_POOL = 16


class Vitals(NamedTuple):
    resident_mb: float
    # Python's own count, which shows a leak that the allocator's free space would hide.
    blocks: int
    tasks: int
    sockets: int
    redis_sockets: int


async def read_vitals(worker: Server, redis: Server) -> Vitals:
    process = psutil.Process(worker.pid)
    to_redis = sum(bool(each.raddr) and each.raddr.port == redis.port for each in process.net_connections())
    # By descriptor: the kernel no longer lists a socket that was reset and never closed.
    others = process.num_fds() - to_redis
    inside = (await fetch(worker.port, "/vitals")).json()
    return Vitals(round(worker.resident_bytes() / 1e6, 1), inside["blocks"], inside["tasks"], others, to_redis)


def compare(before: Vitals, after: Vitals) -> Iterator[tuple[str, bool]]:
    rows = [
        ("resident memory, MB", before.resident_mb, after.resident_mb, round(before.resident_mb * 1.1, 1)),
        ("Python's memory blocks", before.blocks, after.blocks, round(before.blocks * 1.02)),
        ("tasks", before.tasks, after.tasks, before.tasks),
        ("sockets and files", before.sockets, after.sockets, before.sockets),
        ("connections to Redis", before.redis_sockets, after.redis_sockets, _REDIS_POOL),
    ]
    for name, start, end, limit in rows:
        yield f"{name}: {start:,} before, {end:,} after (at most {limit:,})", end <= limit
