"""`ago.forget` stops a visitor's turns and erases them, on every worker, and touches nobody else."""

import asyncio

import pytest
import redis

from ago_asgi import AgoError, ConfigurationError, Identity
from ago_asgi.testing import FunctionCall, Gate
from tests.support.servers import reserved_port, wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of

from .support import BROWSER_FUNCTIONS, decide, final_status, open_turns, read_until, replayed, when_known


def test_nothing_of_a_forgotten_visitor_runs_or_is_kept(fake, start_workers, visit, redis_url):
    agos, ran, replies = [], [], []

    def prepare(ago):
        agos.append(ago)
        ago.function(name="refund", confirm=True)(lambda: ran.append(1))
        ago.on_reply(lambda identity, reply: replies.append(reply.text))

    first, second = start_workers(prepare)
    here, there, bob = visit(first, "alice").like_our_widget(), visit(second, "alice"), visit(first, "bob")
    for script in (["Bob's"], ["Finished"], [FunctionCall("showBasket")], ["Asked", FunctionCall("host__refund")]):
        fake.script(*script)
    fake.script("Running", Gate())
    bobs_id = bob.ask()[0].data["message_id"]
    ids = [here.ask()[0].data["message_id"], here.ask(**BROWSER_FUNCTIONS)[0].data["message_id"]]
    with here.asking() as frames:
        asked = read_until(frames, type="confirmation_input")
    with here.asking() as frames:
        ids += [asked[0].data["message_id"], read_until(frames, content="Running")[0].data["message_id"]]
        when_known(there, ids[-1])

        asyncio.run(agos[-1].forget(Identity("alice")))

        assert final_status(list(frames)) == "CANCELED"

    wait_until(lambda: {request.path.split("/")[-2] for request in fake.requests_to("/stop")} == set(ids[1:]))
    for visitor in (here, there):
        assert open_turns(visitor) == []
        assert {visitor.get(f"/ago/turns/{id}").status_code for id in ids} == {404}
    assert error_of(decide(here, asked[-1].data["id"])) == (404, "not_found")
    with redis.Redis.from_url(redis_url) as client:
        keys = [key.decode() for key in client.keys(f"*{here.headers['X-Ago-Viewer']}*")]
    assert [key for key in keys if ":turn:" in key or ":open:" in key or ":flag:" in key] == []
    assert (ran, sorted(replies)) == ([], ["Bob's", "Finished"])
    assert text_of(replayed(bob, bobs_id)) == "Bob's"
    assert final_status(here.ask()) == "DONE"


def test_the_live_stream_of_a_forgotten_visitor_ends_and_anothers_goes_on(fake, start_workers, visit):
    agos = []
    first, _ = start_workers(agos.append)
    alice, bob = visit(first, "alice"), visit(first, "bob")
    hers, his = (each.ask()[0].data["thread"]["id"] for each in (alice, bob))

    live = f"{API}/conversations/{{}}/live".format

    with alice.stream("GET", live(hers)) as ended, bob.stream("GET", live(his)):
        wait_until(lambda: fake.live_streams(hers) == fake.live_streams(his) == 1)
        asyncio.run(agos[-1].forget(Identity("alice")))

        ended.raise_for_status().read()
        wait_until(lambda: fake.live_streams(hers) == 0)
        assert fake.live_streams(his) == 1


async def test_a_message_that_is_still_on_its_way_is_given_up(fake):
    ago, gate = make_ago(fake.base_url), Gate()

    @ago.context("slow")
    async def slow(identity):
        await gate._hold()

    sending = asyncio.create_task(ago.client(Identity("alice")).send("Hi"))
    await gate.reached()
    await ago.forget(Identity("alice"))

    with pytest.raises(AgoError):
        await sending
    assert fake.requests == []


async def test_forget_says_so_when_redis_cannot_be_reached(fake):
    ago = make_ago(fake.base_url, redis_url=f"redis://127.0.0.1:{reserved_port()}")

    with pytest.raises(AgoError, match="Call forget again"):
        await ago.forget(Identity("alice"))


@pytest.mark.parametrize("nobody", ["alice", Identity(None)])
async def test_forget_needs_an_identity_with_an_id(fake, nobody):
    with pytest.raises(ConfigurationError, match="Identity with an id"):
        await make_ago(fake.base_url).forget(nobody)
