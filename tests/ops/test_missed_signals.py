"""`forget` and a newer message, when a worker is not listening or Redis has not heard of a turn."""

import asyncio
import secrets
from contextlib import suppress

import pytest

from ago_asgi import AgoError, Identity
from ago_asgi.testing import FunctionCall
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import error_of
from tests.turns.support import BROWSER_FUNCTIONS, decide, final_status, open_turns, read_until, replayed


@pytest.fixture
def new_ago(fake, redis):
    secret = secrets.token_hex()
    return lambda url=redis.url: make_ago(fake.base_url, secret=secret, redis_url=url)


class Deafened:
    """A Redis user whose worker can be kept from subscribing again, while its other commands work."""

    def __init__(self, redis):
        self._client, self._name = redis.client, secrets.token_hex(4)
        self.url = f"redis://{self._name}:hush@127.0.0.1:{redis.port}"
        self._allow("on", ">hush", "~*", "&*", "+@all")

    def __enter__(self):
        wait_until(self._subscriptions)
        self._allow("-subscribe")
        self._client.client_kill_filter(_type="pubsub", user=self._name)

    def __exit__(self, *error):
        self._allow("+subscribe")
        wait_until(self._subscriptions)

    def _allow(self, *rules):
        self._client.execute_command("ACL", "SETUSER", self._name, *rules)

    def _subscriptions(self):
        return [client for client in self._client.client_list("pubsub") if client["user"] == self._name]


def unlist(redis, visitor):
    """As if Redis had not yet heard of the visitor's paused turn."""
    assert redis.client.delete(*redis.client.keys(f"*:open:{visitor.headers['x-ago-viewer']}"))


def test_forget_fails_until_the_worker_that_holds_an_approval_has_heard(new_ago, redis, fake, start_site, visit):
    deaf, ran = Deafened(redis), []
    ago, other = new_ago(deaf.url), new_ago()
    ago.function(name="refund", confirm=True)(lambda: ran.append(1))
    alice = visit(start_site(ago), "alice").like_our_widget()
    fake.script(FunctionCall("host__refund"))

    def forget_returns():
        with suppress(AgoError):
            asyncio.run(other.forget(Identity("alice")))
            return True
        return False

    with alice.asking() as frames:
        approval_id = read_until(frames, type="confirmation_input")[-1].data["id"]
        wait_until(lambda: redis.client.keys(f"*:open:{alice.headers['x-ago-viewer']}"))
        with deaf:
            assert [forget_returns(), forget_returns()] == [False, False]
        assert final_status(list(frames)) == "CANCELED"

    wait_until(forget_returns)
    assert (error_of(decide(alice, approval_id)), ran) == ((404, "not_found"), [])


def test_a_worker_that_missed_forget_forgets_on_its_return_and_only_then(new_ago, redis, start_site, visit):
    deaf = Deafened(redis)
    site = start_site(new_ago(deaf.url))
    alice, bob = visit(site, "alice"), visit(site, "bob")

    def forget(visitor, name):
        turn = f"/ago/turns/{visitor.ask()[0].data['message_id']}"
        wait_until(lambda: not redis.client.keys(f"*:open:{visitor.get('/ago/session').json()['viewer']}"))
        with deaf:
            asyncio.run(new_ago().forget(Identity(name)))
            assert visitor.get(turn).status_code == 200
        wait_until(lambda: visitor.get(turn).status_code == 404)

    forget(alice, "alice")
    later = alice.ask()
    forget(bob, "bob")

    assert replayed(alice, later[0].data["message_id"]) == later


def test_forget_stops_a_pause_that_redis_does_not_list(new_ago, redis, fake, start_site, visit):
    alice = visit(start_site(new_ago()), "alice").like_our_widget()
    fake.script(FunctionCall("showBasket"))
    message_id = alice.ask(**BROWSER_FUNCTIONS)[0].data["message_id"]
    unlist(redis, alice)

    asyncio.run(new_ago().forget(Identity("alice")))

    wait_until(lambda: fake.requests_to(f"/{message_id}/stop"))


def test_a_newer_message_ends_an_unlisted_pause_in_its_own_conversation_only(new_ago, redis, fake, start_site, visit):
    here, there = (visit(start_site(new_ago()), "alice").like_our_widget() for _ in range(2))
    fake.script(FunctionCall("showBasket"))
    fake.script(FunctionCall("showBasket"))
    replaced, other = (here.ask(**BROWSER_FUNCTIONS)[0].data for _ in range(2))
    unlist(redis, here)

    there.ask(conversation_id=replaced["thread"]["id"])

    wait_until(lambda: [turn["message_id"] for turn in open_turns(here)] == [other["message_id"]])
    assert final_status(replayed(here, replaced["message_id"])) == "CANCELED"
