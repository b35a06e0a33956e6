"""A request that nobody waits for any more, or that waits on the host's code, does not hold on to the worker."""

import asyncio
import http.client
import json
import threading

import httpx
import psutil
import pytest
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware

from ago_asgi import Limits, Timeouts, from_session
from ago_asgi.testing import FunctionCall, Gate
from tests.dialects.wire import AI_SDK
from tests.gateway.support import our_log
from tests.support.servers import wait_until
from tests.support.visitor import API, error_of, text_of

MESSAGE = ("POST", f"{API}/messages", {"content": "Hi"})


@pytest.fixture
def gate(cleanup):
    gate = Gate()
    cleanup.callback(gate.open)
    return gate


@pytest.fixture
def begin(cleanup):
    """Send a request, and return its connection without waiting for the response."""

    def begin_request(visitor, method, path, body=None):
        connection = http.client.HTTPConnection(visitor.base_url.host, visitor.base_url.port, timeout=30)
        cleanup.callback(connection.close)
        headers = {"Content-Type": "application/json", "Cookie": f"session={visitor.cookies['session']}"}
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        return connection

    return begin_request


def sockets_to(fake):
    port = httpx.URL(fake.base_url).port
    return [link for link in psutil.Process().net_connections() if link.raddr and link.raddr.port == port]


def hang(fake, gate, times=1):
    for _ in range(times):
        fake.reply_next(200, {}, after=gate)


@pytest.mark.parametrize(
    "request_", [MESSAGE, ("POST", AI_SDK.path, AI_SDK.body(AI_SDK.message("user", "Hi")))], ids=["ago", "ai-sdk"]
)
def test_eight_abandoned_sends_do_not_lock_a_visitor_out(alice, fake, gate, begin, request_):
    hang(fake, gate, 8)
    connections = [begin(alice, *request_) for _ in range(8)]
    gate.wait_until_reached(8)
    assert error_of(alice.post(f"{API}/messages", json={"content": "Hi"})) == (429, "rate_limited")

    for connection in connections:
        connection.close()

    wait_until(lambda: len(sockets_to(fake)) == 4, timeout=10)
    assert text_of(alice.ask("Again")).endswith("Again")


@pytest.mark.parametrize(
    ("request_", "grace"),
    [(("GET", f"{API}/config"), 300), (("POST", f"{API}/messages/m/feedback", {}), 0.1), (MESSAGE, 0.1)],
    ids=["a read, at once", "a write", "a message"],
)
def test_an_abandoned_request_lets_go_of_its_socket(start_site, visit, fake, gate, begin, caplog, request_, grace):
    alice = visit(start_site(verify_ownership=False, timeouts=Timeouts(abandoned=grace)), "alice")
    hang(fake, gate)
    connection = begin(alice, *request_)
    gate.wait_until_reached()

    connection.close()

    wait_until(lambda: not sockets_to(fake), timeout=10)
    assert our_log(caplog) == ""


@pytest.mark.parametrize(
    ("kind", "body", "reply"),
    [("message", {"content": "Hi"}, 422), ("ticket", {"subject": "Late"}, 200)],
)
def test_a_request_with_a_key_waits_for_ago_long_after_its_browser_has_left(
    start_site, visit, fake, gate, begin, kind, body, reply
):
    alice = visit(start_site(timeouts=Timeouts(abandoned=0.1)), "alice")
    fake.reply_next(reply, {}, after=gate)
    hang(fake, gate)
    keyed = begin(alice, "POST", f"{API}/{kind}s?once=k1", body)
    gate.wait_until_reached(1)
    plain = begin(alice, *MESSAGE)
    gate.wait_until_reached(2)

    keyed.close()
    plain.close()
    wait_until(lambda: len(sockets_to(fake)) < 2, timeout=10)
    gate.open()

    def state():
        return alice.get(f"/ago/once/{kind}/k1").json()["state"]

    wait_until(lambda: state() != "under_way")
    assert state() == ("done" if reply == 200 else "refused")


def test_a_message_whose_page_was_left_before_ago_replied_is_answered_on_the_next_page(
    start_site, visit, fake, gate, begin
):
    left, noticed = threading.Event(), threading.Event()

    def watching(app):
        async def middleware(scope, receive, send):
            async def watched():
                message = await receive()
                if message["type"] == "http.disconnect" and left.is_set():
                    noticed.set()
                return message

            await app(scope, watched, send)

        return middleware

    def slow_token(identity):
        left.set()
        assert noticed.wait(30)
        return "token"

    alice = visit(start_site(identify=from_session(jwt=slow_token), middleware=[Middleware(watching)]), "alice")
    fake.script("Still here", gate)
    connection = begin(alice, *MESSAGE)
    assert left.wait(30)

    connection.close()

    (turn,) = wait_until(lambda: alice.get("/ago/session").json()["open_turns"])
    gate.open()
    assert "Still here" in alice.get(f"/ago/turns/{turn['message_id']}").text


@pytest.mark.parametrize("is_async", [True, False], ids=["async", "sync"])
def test_a_jwt_function_that_hangs_fails_in_time_and_frees_its_stream(start_site, visit, cleanup, caplog, is_async):
    recovered = threading.Event()
    cleanup.callback(recovered.set)

    async def async_token(identity):
        return "token" if recovered.is_set() else await asyncio.Future()

    def sync_token(identity):
        return recovered.wait(30) and "token"

    site = start_site(
        identify=from_session(jwt=async_token if is_async else sync_token),
        limits=Limits(streams_per_visitor=1),
        timeouts=Timeouts(function=0.3),
    )
    alice = visit(site, "alice")

    assert error_of(alice.post(f"{API}/messages", json={"content": "Hi"})) == (500, "identity_error")
    assert "Timeouts.function" in our_log(caplog)
    recovered.set()
    assert alice.ask()


@pytest.mark.parametrize("is_async", [True, False], ids=["async", "sync"])
@pytest.mark.parametrize("name", ["identify", "tenant", "authorize", "Limits.requests", "Limits.messages"])
def test_any_other_guard_that_hangs_refuses_in_time_and_is_named(
    start_site, visit, fake, cleanup, caplog, name, is_async
):
    recovered = threading.Event()
    cleanup.callback(recovered.set)

    async def async_guard(*arguments):
        await asyncio.Future()

    guard = async_guard if is_async else lambda *arguments: recovered.wait(30)
    _, is_rate, rate = name.partition(".")
    options = {"limits": Limits(**{rate: guard})} if is_rate else {name: guard}
    alice = visit(start_site(timeouts=Timeouts(function=0.05), **options), "alice")

    assert error_of(alice.post(f"{API}/messages", json={"content": "Hi"})) == (500, "identity_error")
    assert f"{name} took longer than Timeouts.function" in our_log(caplog)
    assert fake.requests == []


def test_continues_for_made_up_ids_count_like_any_other_stream(start_site, visit, fake, gate, begin):
    site = start_site(verify_ownership=False, limits=Limits(streams=3, streams_per_visitor=2))
    alice = visit(site, "alice")
    hang(fake, gate, 2)
    for made_up in ("a", "b"):
        begin(alice, "POST", f"{API}/messages/{made_up}/continue", {})
    gate.wait_until_reached(2)

    assert error_of(alice.post(f"{API}/messages/c/continue", json={})) == (429, "rate_limited")
    assert visit(site, "bob").ask()


def test_a_paused_turn_of_ones_own_passes_the_cap_twice_at_once_and_no_more(start_site, visit, fake, gate, begin):
    alice = visit(start_site(limits=Limits(streams_per_visitor=1)), "alice")
    fake.script(FunctionCall("show"))
    frames = alice.ask(client_functions=[{"name": "show"}], client_functions_mode="pause")
    continuing = f"{API}/messages/{frames[0].data['message_id']}/continue"
    hang(fake, gate, 3)
    begin(alice, *MESSAGE)
    gate.wait_until_reached(1)

    for _ in range(2):
        begin(alice, "POST", continuing, {})
    gate.wait_until_reached(3)

    assert error_of(alice.post(continuing, json={})) == (429, "rate_limited")


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_behind_an_http_middleware_a_slow_reply_arrives_whole_and_an_abandoned_one_is_dropped(
    start_site, visit, fake, gate, begin, method
):
    async def slow_token(identity):
        # Long enough for the gateway to begin watching the connection.
        await asyncio.sleep(0.3)
        return "token"

    site = start_site(
        identify=from_session(jwt=slow_token),
        timeouts=Timeouts(abandoned=0.1),
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=lambda request, call_next: call_next(request))],
    )
    alice, request_ = visit(site, "alice"), MESSAGE if method == "POST" else ("GET", f"{API}/config")

    assert (b'"DONE"' if method == "POST" else b"permissions") in begin(alice, *request_).getresponse().read()
    hang(fake, gate)
    connection = begin(alice, *request_)
    gate.wait_until_reached()
    connection.close()
    wait_until(lambda: not sockets_to(fake), timeout=4)
