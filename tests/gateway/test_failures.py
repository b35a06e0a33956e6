"""Each way that AGO can fail gives its code to the visitor, and the cause and the fix to the log."""

import asyncio
import gzip
import json
import socket
import zlib
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware

from ago_asgi import Limits, Timeouts
from ago_asgi.screening.credentials import Credentials
from ago_asgi.testing import Cut, End, Gate
from ago_asgi.upstream.client import OpenStream
from ago_asgi.upstream.frames import read_frames
from tests.gateway.support import our_log
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, events, text_of

HTML = {"Content-Type": "text/html"}
STREAM = {"Content-Type": "text/event-stream"}


@pytest.fixture
def own_socket():
    """A loopback port that is ours, and refuses connections until a test listens on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved


@pytest.fixture
def send_to(start_site, visit):
    def send(base_url, **options):
        alice = visit(start_site(make_ago(base_url, **options)), "alice")
        response = alice.post(f"{API}/messages", json={"content": "Hi"})
        assert "127.0.0.1" not in response.text
        return response

    return send


def address_of(listener, scheme="http"):
    return f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"


def test_a_refused_connection_is_unreachable(send_to, own_socket, caplog):
    assert error_of(send_to(address_of(own_socket))) == (502, "upstream_unreachable")
    assert "Could not connect to AGO" in our_log(caplog)
    assert "Check that base_url" in our_log(caplog)


@pytest.mark.parametrize(
    ("scheme", "timeouts", "fix"),
    [
        ("https", Timeouts(connect=0.1), "Check the firewall"),
        ("http", Timeouts(connect=0.5, idle=0.01), "Raise Timeouts.idle"),
    ],
)
def test_a_handshake_or_a_reply_that_never_comes_is_a_timeout(send_to, own_socket, caplog, scheme, timeouts, fix):
    own_socket.listen()

    assert error_of(send_to(address_of(own_socket, scheme), timeouts=timeouts)) == (504, "upstream_timeout")
    assert fix in our_log(caplog)


@pytest.mark.parametrize(
    "reply",
    [
        b"",
        b"SSH-2.0-Not HTTP\r\n\r\n",
        b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"cut',
    ],
)
def test_a_post_that_may_have_arrived_is_reported_and_not_sent_again(send_to, own_socket, caplog, reply):
    def answer_once():
        with own_socket.accept()[0] as connection:
            received = b""
            while not received.endswith(b"}"):
                received += connection.recv(65536)
            connection.sendall(reply)

    own_socket.listen()
    own_socket.settimeout(30)
    with ThreadPoolExecutor() as pool:
        pool.submit(answer_once)
        assert error_of(send_to(address_of(own_socket))) == (502, "upstream_error")

    assert "not sent again" in our_log(caplog)
    own_socket.setblocking(False)
    with pytest.raises(BlockingIOError):
        own_socket.accept()


@pytest.mark.parametrize(
    ("status", "body", "headers", "cause"),
    [
        (302, "", {"Location": "/login"}, "redirect (302)"),
        (307, {}, {"Location": "/api/sdk/v1/messages/"}, "redirect (307)"),
        (502, "<h1>Bad gateway</h1>", HTML, "status 502 and 'text/html' that is not JSON"),
        (200, "<h1>Welcome</h1>", HTML, "status 200 and 'text/html' that is not JSON"),
        (200, '{"half": ', {"Content-Type": "application/json"}, "not JSON"),
    ],
)
def test_a_redirect_or_a_page_is_an_upstream_error(send_to, fake, caplog, status, body, headers, cause):
    fake.reply_next(status, body, headers)

    response = send_to(fake.base_url)

    assert error_of(response) == (502, "upstream_error")
    assert "location" not in response.headers
    assert cause in our_log(caplog)
    assert "Check that base_url" in our_log(caplog)
    assert len(fake.requests) == 1


def test_an_oversized_reply_is_an_upstream_error(send_to, fake, caplog):
    fake.reply_next(200, {"text": "x" * 2000})

    assert error_of(send_to(fake.base_url, limits=Limits(turn_bytes=2000))) == (502, "upstream_error")
    assert "Raise Limits.turn_bytes" in our_log(caplog)


@pytest.mark.parametrize("body", [{"error": {"code": "slow_down", "message": "Wait."}}, {"reason": "no envelope"}])
def test_agos_own_json_error_passes_with_its_status_and_retry_after(send_to, fake, body):
    fake.reply_next(429, body, {"Retry-After": "7"})

    response = send_to(fake.base_url)

    assert (response.status_code, response.json(), response.headers["retry-after"]) == (429, body, "7")


def test_an_error_that_quotes_the_token_does_not_hand_it_to_the_browser(alice, fake, caplog):
    error = {"error": {"code": "invalid_api_key", "message": "Expired: secret-token-of-alice"}}
    fake.reply_next(401, error)
    refused = alice.like_our_widget().get(f"{API}/config")
    fake.script(f"event: error\ndata: {json.dumps(error)}\n\n".encode())

    assert refused.json()["error"]["message"] == alice.ask()[-1].data["error"]["message"] == "Expired: [hidden]"
    assert "Check the JWT" in our_log(caplog)


JSON = b'{"a": 1}'
# Test ids hold these bytes, and must be the same on every worker.
GZIPPED = gzip.compress(JSON, mtime=0)


@pytest.mark.parametrize(
    ("encoding", "body"), [("GZip", GZIPPED), ("deflate", zlib.compress(JSON)), ("identity", JSON)]
)
def test_a_compressed_reply_is_read_although_none_was_asked_for(alice, fake, encoding, body):
    fake.reply_next(200, body, {"Content-Encoding": encoding})

    assert alice.get(f"{API}/config").json() == {"a": 1}


@pytest.mark.parametrize(
    ("encoding", "body"),
    [("gzip", GZIPPED[:10]), ("gzip", GZIPPED[:-4]), ("gzip", JSON), ("lzma", b"\xfd7zXZ")],
)
def test_a_reply_that_cannot_be_decoded_is_an_error_that_names_its_encoding(alice, fake, caplog, encoding, body):
    fake.reply_next(200, body, {"Content-Encoding": encoding})

    assert error_of(alice.get(f"{API}/config")) == (502, "upstream_error")
    assert f"in the encoding '{encoding}'" in our_log(caplog)


def test_a_small_reply_that_inflates_past_the_limit_is_refused(send_to, fake, caplog):
    fake.reply_next(200, gzip.compress(b'"%b"' % (b"x" * 2000)), {"Content-Encoding": "gzip"})

    assert error_of(send_to(fake.base_url, limits=Limits(turn_bytes=2000))) == (502, "upstream_error")
    assert "Raise Limits.turn_bytes" in our_log(caplog)


@pytest.mark.parametrize("encoding", ["gzip", "lzma"])
def test_an_encoded_stream_is_an_error_that_names_the_cause(send_to, fake, caplog, encoding):
    fake.reply_next(200, gzip.compress(b'data: {"content": "Hi"}\n\n'), {"Content-Encoding": encoding, **STREAM})

    assert error_of(send_to(fake.base_url)) == (502, "upstream_error")
    assert f"encoded as '{encoding}'. Turn compression off" in our_log(caplog)


BROKEN_STREAMS = {
    "a cut between frames": ([Cut()], "upstream_error", "was cut"),
    "a cut mid-frame": ([b'data: {"content": "Ha', Cut()], "upstream_error", "was cut"),
    "a clean end mid-frame": ([b'data: {"content": "Ha', End()], "upstream_error", "in the middle of a frame"),
    "a line that never ends": ([b"data: ", [b"x" * 1000] * 3, Gate()], "upstream_error", "Raise Limits.frame_bytes"),
    "a frame that never ends": ([[b"data: x\n" * 100] * 3, Gate()], "upstream_error", "Raise Limits.frame_bytes"),
    "an answer that never ends": ([["x" * 1000] * 11, Gate()], "upstream_error", "Limits.turn_bytes"),
}


@pytest.mark.parametrize(("steps", "code", "cause"), BROKEN_STREAMS.values(), ids=BROKEN_STREAMS)
def test_a_broken_stream_ends_with_an_error_frame(start_site, visit, fake, caplog, steps, code, cause):
    alice = visit(start_site(limits=Limits(frame_bytes=2000, turn_bytes=10_000)), "alice").like_our_widget()
    gate = Gate()
    fake.script("So far", gate, steps)

    with alice.asking() as frames:
        assert text_of([next(frames), next(frames)]) == "So far"
        gate.open()
        *_, last = frames

    assert (last.name, last.data["status"], last.data["error"]["code"]) == ("error", "ERROR", code)
    assert cause in our_log(caplog)


BREAKS = {
    "a cut": [Cut()],
    "an end mid-frame": [b'data: {"title": "Ha', End()],
    "a frame that is no JSON": [b"data: {title}\n\n"],
    "a frame over the limit": [b"data: " + b"x" * 3000],
    "silence": [Gate()],
}


@pytest.mark.parametrize("steps", BREAKS.values(), ids=BREAKS)
def test_a_stream_that_breaks_after_done_leaves_the_answer_complete(start_site, visit, fake, caplog, steps):
    ago, replies = make_ago(fake.base_url, limits=Limits(frame_bytes=2000), timeouts=Timeouts(idle=1)), []
    ago.on_reply(lambda identity, reply: replies.append(reply))
    gate = Gate()
    fake.script("Whole", {"status": "DONE"}, {"follow_up_replies": ["More?"]}, gate, steps)

    with visit(start_site(ago), "alice").asking() as frames:
        before = [next(frames) for _ in range(4)]
        gate.open()
        assert (text_of(before), list(frames)) == ("Whole", [])

    assert [(reply.text, reply.status) for reply in wait_until(lambda: replies)] == [("Whole", "DONE")]
    assert "The answer was complete" in our_log(caplog)


def test_a_followed_message_that_breaks_after_done_ends_cleanly(start_site, visit, fake):
    alice = visit(start_site(verify_ownership=False), "alice")
    fake.reply_next(200, 'event: message\ndata: {"message": {"status": "DONE"}}\n\ndata: {"mess', STREAM)

    assert [frame.name for frame in events(alice.get(f"{API}/messages/m1/events"))] == ["message"]


def test_a_stream_that_falls_silent_times_out(start_site, visit, fake, caplog):
    alice = visit(start_site(timeouts=Timeouts(idle=0.1)), "alice").like_our_widget()
    fake.script(Gate())

    assert alice.ask()[-1].data["error"]["code"] == "upstream_timeout"
    assert "Timeouts.idle. Raise it" in our_log(caplog)


@pytest.mark.parametrize("ending", [b"\n\n", b"\r\n\r\n"])
def test_a_frame_of_exactly_the_limit_passes_and_one_byte_more_does_not(start_site, visit, fake, ending):
    alice = visit(start_site(limits=Limits(frame_bytes=100)), "alice").like_our_widget()
    for size in (100, 101):
        fake.script([b'data: {"status": "DONE"}'.ljust(size) + ending] * 3, raw=True)

    assert [frame.name for frame in alice.ask()] == [None] * 3
    assert [frame.name for frame in alice.ask()] == ["error"]


@pytest.mark.parametrize("path", ["messages/m1/events", "conversations/c1/live"])
def test_a_broken_live_stream_is_a_frame_for_our_client_and_a_cut_for_any_other(start_site, visit, fake, path):
    alice = visit(start_site(verify_ownership=False), "alice")
    for _ in range(2):
        fake.reply_next(200, 'data: {"type": "ready"}\n\ndata: {"ty', STREAM)

    with pytest.raises(httpx.RemoteProtocolError):
        alice.get(f"{API}/{path}")
    assert [frame.name for frame in events(alice.like_our_widget().get(f"{API}/{path}"))] == [None, "error"]


def test_a_last_frame_without_its_blank_line_is_not_lost(alice, fake):
    fake.script(b'data: [DONE]\n\ndata: {"content": "A"}\ndata: {"content": "B"}\n\ndata: {"status": "DONE"}', raw=True)

    assert [frame.data for frame in alice.ask()] == [{"content": "A"}, {"content": "B"}, {"status": "DONE"}]


@pytest.mark.parametrize(("steps", "logged"), [((), "unknown agent"), (("Half",), "no final status")])
def test_an_empty_or_unfinished_answer_is_relayed_as_it_is_and_logged(alice, fake, caplog, steps, logged):
    fake.script(*steps, raw=True)

    assert [frame.data["content"] for frame in alice.ask()] == list(steps)
    assert logged in our_log(caplog)


async def test_agos_comments_keep_a_stream_alive_for_far_longer_than_the_idle_timeout(monkeypatch):
    loop = asyncio.get_running_loop()

    async def an_hour_of_heartbeats():
        for now in range(start, start + 3600, 200):
            monkeypatch.setattr(loop, "time", lambda now=now: now)
            await asyncio.sleep(0)
            yield b": heartbeat\n\n"
        yield b'data: {"status": "DONE"}\n\n'

    start = int(loop.time())
    stream = OpenStream(httpx.Response(200, content=an_hour_of_heartbeats()), Credentials())
    frames = read_frames(stream, Limits(), Timeouts(idle=300))

    assert [frame async for _, frame, _ in frames] == [{"status": "DONE"}]


async def test_a_burst_of_frames_gives_other_requests_their_turn():
    burst = httpx.Response(200, content=b'data: {"content": "a"}\n\n' * 1000)
    read, read_before_the_other = [], []
    asyncio.get_running_loop().call_soon(lambda: read_before_the_other.append(len(read)))

    async for frame in read_frames(OpenStream(burst, Credentials()), Limits(), Timeouts()):
        read.append(frame)

    assert (read_before_the_other, len(read)) == ([99], 1000)


def test_under_base_http_middleware_a_cut_becomes_a_clean_end_after_the_error_frame(start_site, visit, fake):
    middleware = Middleware(BaseHTTPMiddleware, dispatch=lambda request, call_next: call_next(request))
    fake.script(b'data: {"content": "Ha', End())

    assert visit(start_site(middleware=[middleware]), "alice").ask()[-1].data["error"]["code"] == "upstream_error"
