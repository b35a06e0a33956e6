"""Each backend interface behaves alike in memory and on Redis, and Redis's survives a poor network."""

import asyncio
import secrets
import subprocess
from contextlib import AsyncExitStack, aclosing

import pytest

from ago_asgi import Limits, Timeouts
from ago_asgi.config.limits import Window
from ago_asgi.state import NotListening, Signal, Unreachable, open_backend
from ago_asgi.state.log import Segment, Turn
from ago_asgi.state.once import Key, Record
from tests.ops.network import Network
from tests.ops.processes import ROOT
from tests.support.servers import process, reserved_port

pytestmark = pytest.mark.anyio
DOWN = "Redis cannot be used"


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def new_worker(stack, redis):
    site = secrets.token_hex(8)

    def create(url=redis.url):
        backends = open_backend(Limits(), Timeouts(), url, site)
        stack.push_async_exit(aclosing(backends))
        return backends

    return create


@pytest.fixture(params=["memory", "redis"])
def pair(request, new_worker):
    """Two workers that share a Redis, or a lone one twice."""
    return (new_worker(), new_worker()) if request.param == "redis" else (new_worker(None),) * 2


def start_turn(worker, owner, message_id, frames=1, size=1):
    turn, segment = Turn(owner, message_id), Segment()
    turn.segments.append(segment)
    for _ in range(frames):
        segment.append(f'"{"x" * size}"')
    worker.store.keep(turn)
    worker.log.publish(turn, segment)
    return turn, segment


async def can_record(worker):
    """Whether a write reaches Redis."""
    try:
        return await worker.once.put(Key("ticket", "alice", secrets.token_hex()), Record("done"), strict=True)
    except Unreachable:
        return False


async def until(condition):
    async with asyncio.timeout(30):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_rate_is_counted_once_for_all_workers(pair):
    waits = [await worker.rates.spend("messages:alice", Window(3, 3600, 3)) for worker in pair * 2]

    assert waits[:3] == [0, 0, 0]
    assert 1100 < waits[3] <= 1200


async def test_a_flood_of_one_kind_of_flag_pushes_out_only_its_own_oldest(new_worker):
    flags = new_worker(None).flags
    flags.add(["ran:alice:call"], 60)

    flags.add([f"answered:bob:{number}" for number in range(50_001)], 60)

    assert await flags.among(["ran:alice:call", "answered:bob:0", "answered:bob:1"]) == {
        "ran:alice:call",
        "answered:bob:1",
    }


async def test_erasing_a_visitor_leaves_nothing_of_theirs_and_all_of_anothers(pair):
    here, there = pair
    turn, segment = start_turn(here, "alice", "m1")
    start_turn(here, "bob", "m1")
    here.flags.add(["settled:alice:c1", "settled:bob:c1"], 60)
    await until(lambda: there.flags.among(["settled:bob:c1"]))
    await here.log.published()

    await there.erase("alice")
    here.erase_here("alice")
    segment.append('"last words"')
    segment.end()
    here.log.publish(turn, segment)
    here.store.finish(turn)
    await here.log.published()

    for worker in pair:
        assert await worker.log.find("alice", "m1", None) is None
        assert await worker.log.open_turns("alice") == []
        assert await worker.flags.among(["settled:alice:c1", "settled:bob:c1"]) == {"settled:bob:c1"}
        assert [turn.message_id for turn in await worker.log.open_turns("bob")] == ["m1"]


async def subscribed(worker, listener):
    worker.listen(listener)
    with pytest.raises(NotListening):
        await worker.bus.ask("nobody", Signal("stop", "alice", "m1"))
    return worker


async def test_a_worker_that_is_asked_gets_the_details_and_returns_a_value(new_worker):
    here, there = new_worker(), await subscribed(new_worker(), lambda signal: {"heard": signal})

    answer = await here.bus.ask(there.bus.worker, Signal("stop", "alice", "m1", {"checked": True}))

    assert answer == {"heard": ["stop", "alice", "m1", {"checked": True}]}


async def test_signals_that_cannot_be_read_or_handled_do_not_end_a_subscription(new_worker, redis, caplog):
    here, there = new_worker(), await subscribed(new_worker(), lambda signal: 6 / signal.details["parts"])
    (channel,) = redis.client.pubsub_channels(f"*:signals:{there.bus.worker}")
    unreadable = [b"\xff", "not JSON", "7", "{}", '{"from": "a", "signal": [1, 2, 3, 4]}', '{"answer": 1}']

    for message in unreadable:
        redis.client.publish(channel, message)
    await here.bus.tell(Signal("stop", "alice", "m1", {"parts": 0}))

    assert await here.bus.ask(there.bus.worker, Signal("stop", "alice", "m1", {"parts": 2})) == 3
    assert caplog.text.count("was dropped") == len(unreadable) + 1


async def test_without_redis_whoever_must_know_is_told_so(new_worker, redis):
    worker = new_worker()

    with redis.stopped():
        assert not await can_record(worker)
        assert await worker.log.read("alice", "m1") is None
        with pytest.raises(Unreachable):
            await worker.bus.announce(Signal("forget", "alice", ""))
        with pytest.raises(Unreachable):
            await worker.log.open_turns("alice", strict=True)
        with pytest.raises(Unreachable):
            await worker.erase("alice")


RULES = ("~ago:*", "&ago:*", "+@all", "-@dangerous")


def url_of_user(redis, *rules):
    name = secrets.token_hex(4)
    redis.client.execute_command("ACL", "SETUSER", name, "on", ">hush", "resetchannels", *RULES, *rules)
    return f"redis://{name}:hush@127.0.0.1:{redis.port}"


@pytest.mark.parametrize(
    ("rule", "named"), [("-@scripting", "scripts"), ("resetkeys", "the keys ago:*"), ("resetchannels", "the channels")]
)
async def test_the_warning_names_the_right_that_a_redis_user_lacks(new_worker, redis, caplog, rule, named):
    worker = new_worker(url_of_user(redis, rule))

    async def has_warned():
        await worker.rates.spend("requests:alice", Window(100, 60, 100))
        return DOWN in caplog.text

    await until(has_warned)
    assert f"its user may not use {named}" in caplog.text
    assert "ago-asgi check" in caplog.text
    assert "hush" not in caplog.text


async def test_the_documented_rules_are_enough(new_worker, redis, caplog):
    worker = await subscribed(new_worker(url_of_user(redis)), lambda signal: None)

    start_turn(worker, "alice", "m1")
    await worker.log.published()
    await worker.rates.spend("requests:alice", Window(100, 60, 100))
    await worker.bus.announce(Signal("forget", "alice", ""))
    await worker.erase("alice")

    assert DOWN not in caplog.text
    assert " ".join(RULES) in (ROOT / "docs/reference/operations.md").read_text()


async def test_connections_that_a_load_balancer_has_dropped_are_replaced_with_no_warning(
    new_worker, redis, stack, caplog
):
    network = await stack.enter_async_context(Network(redis, 1e9).running())
    worker, window = new_worker(network.url), Window(100, 60, 100)
    await asyncio.gather(*(worker.rates.spend("requests:alice", window) for _ in range(5)))

    network.forget_connections()
    written = await asyncio.gather(*(can_record(worker) for _ in range(5)))
    network.forget_connections()
    await worker.rates.spend("requests:alice", window)

    assert network.resets >= 6
    assert all(written)
    assert DOWN not in caplog.text


@pytest.mark.parametrize(("turns", "frames"), [(200, 10), (1, 1400)], ids=["many answers", "one long answer"])
async def test_more_than_a_seconds_worth_of_answers_crosses_a_slow_link_both_ways(
    new_worker, redis, stack, caplog, turns, frames
):
    network = await stack.enter_async_context(Network(redis, 12e6).running())
    here, there = new_worker(network.url), new_worker(network.url)
    segments = [start_turn(here, "alice", f"m{number}", frames, 10_000)[1] for number in range(turns)]

    async def all_are_listed():
        assert DOWN not in caplog.text
        return len(await there.log.open_turns("alice")) == turns

    await until(all_are_listed)
    last = await there.log.read("alice", f"m{turns - 1}")

    assert last.segments[0].frames == segments[-1].frames
    assert DOWN not in caplog.text


async def test_after_a_restart_a_backlog_crosses_a_slow_link_without_losing_redis_again(
    new_worker, redis, stack, caplog
):
    network = await stack.enter_async_context(Network(redis, 12e6).running())
    here = new_worker(network.url)
    segments = [start_turn(here, "alice", f"m{number}", 10, 10_000)[1] for number in range(200)]
    await here.log.published()

    async def is_missed():
        return not await can_record(here)

    async def all_are_copied_again():
        return len(await there.log.open_turns("alice", strict=True)) == 200

    with redis.stopped():
        await until(is_missed)
    caplog.clear()
    there = new_worker()
    await until(all_are_copied_again)
    await here.log.published()

    copies = [await there.log.read("alice", f"m{number}") for number in (0, 199)]
    assert [copy.segments[0].frames for copy in copies] == [segments[0].frames, segments[-1].frames]
    assert DOWN not in caplog.text


@pytest.fixture
def redis_over_tls(tmp_path):
    """Its port, and the file of the certificate that it has signed itself for `localhost`."""
    port, certificate, key = reserved_port(), tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*request.split(), *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    command = f"redis-server --port 0 --tls-port {port} --bind 127.0.0.1 --tls-auth-clients no".split()
    files = ["--tls-cert-file", certificate, "--tls-key-file", key, "--dir", tmp_path]
    with process([*command, *files], port, stdout=subprocess.DEVNULL):
        yield port, certificate


async def test_over_tls_redis_is_used_only_if_its_certificate_is_trusted_and_names_it(new_worker, redis_over_tls):
    port, certificate = redis_over_tls

    async def is_used(host, options=""):
        return await can_record(new_worker(f"rediss://{host}:{port}/0?{options}"))

    assert not await is_used("localhost")
    assert not await is_used("127.0.0.1", f"ssl_ca_certs={certificate}")
    assert await is_used("localhost", f"ssl_ca_certs={certificate}")
