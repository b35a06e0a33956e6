"""The record of what happens once keeps the same rule in memory and in Redis."""

import asyncio
import itertools
import secrets
from contextlib import AsyncExitStack, aclosing

import pytest

from ago_asgi import Limits, Timeouts
from ago_asgi.state import open_backend
from ago_asgi.state.once import Key, Record, Repeated

KEY = Key("ticket", "alice", "t1")


@pytest.fixture
async def new_worker(redis_url):
    site = secrets.token_hex(8)
    async with AsyncExitStack() as stack:

        def create(url=redis_url):
            backend = open_backend(Limits(), Timeouts(), url, site)
            stack.push_async_exit(aclosing(backend))
            return backend

        yield create


@pytest.fixture(params=["memory", "redis"])
def pair(request, new_worker):
    return (new_worker(), new_worker()) if request.param == "redis" else (new_worker(None),) * 2


async def test_of_all_who_begin_one_may_and_after_its_refusal_one_more(pair):
    for _ in range(2):
        tries = await asyncio.gather(*(worker.once.begin(KEY) for worker in pair * 5), return_exceptions=True)
        (attempt,) = [each for each in tries if not isinstance(each, Repeated)]
        await attempt.close()


async def test_of_all_who_repeat_what_is_in_doubt_one_may_and_after_its_failure_one_more(pair):
    await pair[0].once.put(KEY, Record("in_doubt"))

    for _ in range(2):
        begins = (worker.once.begin(KEY, repeatable=True) for worker in pair * 5)
        tries = await asyncio.gather(*begins, return_exceptions=True)
        (attempt,) = [each for each in tries if not isinstance(each, Repeated)]
        assert (await attempt.close()).state == "in_doubt"


async def test_redis_replaces_a_record_exactly_when_memory_would(new_worker):
    here, there = new_worker().once, new_worker().once
    states = ("under_way", "done", "refused", "in_doubt")
    records = [Record(state, attempt=by, step=step) for state in states for by in "ab" for step in (0, 1)]

    for number, (old, new) in enumerate(itertools.product(records[:: len(records) // 8], records)):
        key = KEY._replace(name=str(number))
        await here.put(key, old)
        assert await there.put(key, new) == new.replaces(old), (old, new)


async def test_a_lease_lasts_while_it_is_renewed_and_lapses_when_its_worker_is_gone(new_worker, monkeypatch):
    monkeypatch.setattr("ago_asgi.state.redis.once._LEASE_MILLISECONDS", 400)
    monkeypatch.setattr("ago_asgi.state.redis.once._RENEW_SECONDS", 0.05)
    alive, gone, reader = (new_worker() for _ in range(3))
    await alive.once.begin(KEY)
    await gone.once.begin(lapsing := KEY._replace(name="t2"))
    await gone.aclose()

    async with asyncio.timeout(30):
        while (await reader.once.get(lapsing)).state != "in_doubt":  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        while (await reader.once.get(KEY)).state != "under_way":  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_flood_of_messages_pushes_out_only_the_oldest_message(new_worker, monkeypatch):
    monkeypatch.setattr("ago_asgi.state.once._RECORDS_OF_ONE_KIND", 3)
    once = new_worker(None).once
    await once.put(KEY, Record("done"))
    await once.begin(Key("message", "bob", "open"))

    for name in "abcd":
        await once.put(Key("message", "bob", name), Record("done"))

    assert await once.get(KEY)
    assert set(await once.among("message", "bob", ["open", *"abcd"])) == {"open", *"bcd"}


async def test_an_attempt_that_ends_after_its_visitor_was_forgotten_leaves_no_record(pair):
    here, there = pair
    attempt = await here.once.begin(KEY)
    await here.once.put(bobs := KEY._replace(owner="bob"), Record("done"))

    await here.erase("alice")
    await attempt.done({"ticket_id": "7"})

    assert (await there.once.get(KEY), (await there.once.get(bobs)).state) == (None, "done")
