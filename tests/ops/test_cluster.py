"""What a worker's use of Redis costs it, which no response shows."""

import asyncio
import time
import weakref
from contextlib import aclosing

import pytest

from ago_asgi import Limits, Timeouts
from ago_asgi.state import open_backend
from ago_asgi.state.log import Segment, Turn
from ago_asgi.state.redis.link import RedisLink

pytestmark = pytest.mark.anyio


@pytest.fixture
async def link(redis):
    async with aclosing(RedisLink(redis.url, "site")) as link:
        yield link


async def test_a_queue_for_connections_is_not_blamed_on_redis(link):
    # Five rounds of the pool, each of at least a quarter of a second.
    waits = (link.attempt(lambda: link.redis.blpop(["nothing"], 0.25)) for _ in range(75))

    await asyncio.gather(*waits)

    assert link.up


async def test_a_slow_event_loop_is_not_blamed_on_redis(link):
    ping = asyncio.create_task(link.attempt(link.redis.ping))
    for _ in range(5):
        await asyncio.sleep(0)
        time.sleep(0.3)  # noqa: ASYNC251

    assert await ping


async def test_a_frozen_redis_releases_the_whole_queue_once_the_first_have_given_up(link, redis):
    sent = []

    def ping():
        sent.append(True)
        return link.redis.ping()

    with redis.frozen():
        assert await asyncio.gather(*(link.attempt(ping) for _ in range(500))) == [None] * 500
    assert len(sent) == 15


async def test_only_the_newest_of_what_is_still_current_is_written_on_recovery(link, redis):
    retried = asyncio.Queue()
    with redis.full():
        await link.attempt(lambda: link.redis.set("key", 1))
        for name, lifetime in (("oldest", 60), ("expired", 0), ("newest", 60)):
            link.on_recovery(lambda _, name=name: retried.put_nowait(name), lifetime, 6 * 1024 * 1024)

    assert await retried.get() == "newest"


async def test_readers_share_one_copy_of_another_workers_turn_which_goes_with_them(redis):
    turn, segment = Turn("alice", "message"), Segment()
    turn.segments.append(segment)
    here, there = (open_backend(Limits(), Timeouts(), redis.url, "site") for _ in range(2))

    async def read_one_more():
        segment.append("{}")
        here.log.publish(turn, segment)
        await here.log.published()
        return await asyncio.gather(*(there.log.read("alice", "message") for _ in range(3)))

    async with aclosing(here), aclosing(there):
        (copy,) = {*await read_one_more(), *await read_one_more()}
        assert copy.segments[0].frames == segment.frames
        copy = weakref.ref(copy)
        await asyncio.sleep(0)
        assert copy() is None
