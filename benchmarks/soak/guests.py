"""The guests at one address take all that the default limits give them, while the host's page is fetched."""

import asyncio
import itertools
import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil  # type: ignore[import-untyped]

from ..rig.processes import Server, Servers
from ..rig.visitors import headers_of
from ..rig.wire import Fault, fetch
from .costly_bodies import Post, hundred_files, legal_posts

MOST_ADDED_MB = 100
# Over the 160 bodies and 80 streams that one address may have.
_STALLED, _HELD = 200, 100
# A socket and a spool for each body, and a socket for each that is refused.
_MOST_DESCRIPTORS = 2 * _STALLED
_guest_numbers = itertools.count()


async def crowd(servers: Servers) -> AsyncIterator[tuple[str, bool]]:
    """Yield each claim, and whether it held. Each kind of load gets a fresh worker."""
    upstream, posts = servers.upstream(), legal_posts()
    loads = [(f"{name}, held open", post, _HELD, 0) for name, post in posts.items()]
    loads += [
        ("an AI SDK chat, never finished", posts["an AI SDK chat of wide text"], _STALLED, 1),
        ("100 files, never finished", hundred_files(), _STALLED, 1),
    ]
    allowed_hold = 2 * max(_seconds_to_load(post.body) for post in posts.values())
    for name, post, count, withheld in loads:
        worker = servers.module("benchmarks.soak.guest_host", f"http://127.0.0.1:{upstream.port}")
        await _warm_up(worker)
        before = worker.resident_bytes(), psutil.Process(worker.pid).num_fds()
        if not withheld:
            hold = await _longest_hold(worker, upstream, post)
            yield (
                f"{name}: the loop was held for {hold * 1e3:.0f} ms (at most {allowed_hold * 1e3:.0f})",
                hold <= allowed_hold,
            )
        statuses, pages, descriptors = await _flood(worker, post, count, withheld)
        await fetch(upstream.port, "/finish", body={})
        added = (_peak_bytes(worker) - before[0]) / 1e6
        yield f"{name}: {dict(statuses)} added {added:.0f} MB (at most {MOST_ADDED_MB})", added <= MOST_ADDED_MB
        yield (
            f"{name}: {descriptors - before[1]} descriptors (at most {_MOST_DESCRIPTORS})",
            descriptors - before[1] <= _MOST_DESCRIPTORS,
        )
        yield f"{name}: the page answered {dict(pages)}", set(pages) == {200}
        worker.kill()


async def _warm_up(worker: Server) -> None:
    """AG-UI's models are imported on first use, and that is no request's doing."""
    await fetch(worker.port, "/ago/ag-ui", {"x-user-anon-id": "a-guest-who-came-first"})


async def _longest_hold(worker: Server, upstream: Server, post: Post) -> float:
    """The best of three, since a full garbage collection lands on whichever request happens to be running."""
    holds = []
    for _ in range(3):
        await fetch(worker.port, "/longest-pass")
        with ExitStack() as connections:
            status = await _send(worker, post, 0, connections)
            if status != 200:
                raise Fault(f"A legal body for {post.path} got {status}.")
            holds.append((await fetch(worker.port, "/longest-pass")).json())
            await fetch(upstream.port, "/finish", body={})
            await asyncio.sleep(0.2)
    return float(min(holds))


async def _flood(worker: Server, post: Post, count: int, withheld: int) -> tuple[Counter[object], Counter[int], int]:
    """Return the statuses of the posts and of the page, and the worker's descriptors at the end."""
    pages: Counter[int] = Counter()
    with ExitStack() as connections:
        posts = asyncio.gather(*(_send(worker, post, withheld, connections) for _ in range(count)))
        while not (posts.done() and pages):
            pages[(await fetch(worker.port, "/page", headers_of(0))).status] += 1
            await asyncio.sleep(0.05)
        return Counter(await posts), pages, psutil.Process(worker.pid).num_fds()


async def _send(worker: Server, post: Post, withheld: int, connections: ExitStack) -> int | str:
    """Post all but the last `withheld` bytes as a new guest, and leave the connection open."""
    reader, writer = await asyncio.open_connection("127.0.0.1", worker.port)
    # Through the writer, which would close the connection if it were dropped.
    connections.callback(lambda: writer.transport.abort())
    head = (
        f"POST {post.path} HTTP/1.1\r\nhost: 127.0.0.1\r\nx-user-anon-id: guest-{next(_guest_numbers):016}\r\n"
        f"content-type: {post.content_type}\r\ncontent-length: {len(post.body)}\r\n\r\n"
    )
    writer.write(head.encode())
    writer.write(memoryview(post.body)[: len(post.body) - withheld])
    with suppress(ConnectionError):
        await writer.drain()
    try:
        async with asyncio.timeout(1 if withheld else None):
            return int((await reader.readline()).split()[1])
    except TimeoutError:
        return "waiting"


def _seconds_to_load(body: bytes) -> float:
    times = []
    for _ in range(3):
        start = time.thread_time()
        json.loads(body)
        times.append(time.thread_time() - start)
    return min(times)


def _peak_bytes(worker: Server) -> int:
    status = Path(f"/proc/{worker.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024
