"""What one visitor's request bodies may cost: time, a share of the worker, descriptors and memory."""

import hashlib
import http.client
import json
import random
import select
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ago_asgi import Failure, Identity, Limits, Timeouts
from ago_asgi.gateway.body.json_input import count_values
from ago_asgi.testing import Gate
from tests.dialects.wire import AG_UI, AI_SDK, data_url
from tests.gateway.support import message_of, our_log
from tests.gateway.test_input import JSON, UPLOAD, part, upload
from tests.support.servers import wait_until
from tests.support.visitor import API, error_of, text_of

KINDS = pytest.mark.parametrize(
    ("path", "kind"), [(f"{API}/messages", JSON), (f"{API}/tickets", UPLOAD), (AG_UI.path, JSON), (AI_SDK.path, JSON)]
)
WIRES = pytest.mark.parametrize("wire", [AG_UI, AI_SDK], ids=["ag-ui", "ai-sdk"])


@pytest.fixture
def begin(cleanup):
    """Start a POST as a guest, send only `start` of its body, and return the connection."""

    def begin_post(site, path=f"{API}/messages", kind=JSON, start=b"", length=500_000, guest=0):
        connection = http.client.HTTPConnection(site.removeprefix("http://"), timeout=30)
        cleanup.callback(connection.close)
        headers = {"Content-Type": kind, "Content-Length": str(length), "X-User-Anon-Id": f"guest-{guest:016}"}
        connection.request("POST", path, start, headers)
        return connection

    return begin_post


def refusal_of(connection):
    response = connection.getresponse()
    return response.status, json.load(response)["error"]["code"]


def first_answered(connections):
    """The one connection of these that gets a response while the others are kept waiting."""
    (ready,), _, _ = select.select([connection.sock for connection in connections], [], [], 30)
    return next(connection for connection in connections if connection.sock is ready)


def descriptors():
    return psutil.Process().num_fds()


@KINDS
def test_a_body_that_stalls_is_timed_out_and_its_connection_closed(start_site, begin, fake, path, kind):
    site = start_site(allow_anonymous=True, timeouts=Timeouts(body=0.1))

    response = begin(site, path, kind).getresponse()

    assert (response.status, json.load(response)["error"]["code"]) == (408, "request_timeout")
    assert response.will_close
    assert fake.requests == []


def test_a_byte_now_and_then_does_not_keep_a_body_alive(start_site, begin):
    connection = begin(start_site(allow_anonymous=True, timeouts=Timeouts(body=0.2)))

    sent = 0
    while not select.select([connection.sock], [], [], 0.05)[0]:
        sent += connection.sock.send(b" ")

    assert refusal_of(connection) == (408, "request_timeout")
    assert sent < 500


def test_a_slow_phone_that_keeps_sending_gets_through(start_site, begin, fake):
    body = upload(part("files", "x" * 30_000, "photo.jpg")).encode()
    site = start_site(allow_anonymous=True, timeouts=Timeouts(body=1))
    connection = begin(site, kind=UPLOAD, length=len(body))

    for start in range(0, len(body), 1100):
        time.sleep(0.05)
        connection.send(body[start : start + 1100])

    assert connection.getresponse().status == 200
    assert [file.size for file in fake.last_request.files] == [30_000]


@KINDS
def test_a_visitors_seventeenth_body_is_refused_at_once(start_site, visit, begin, path, kind):
    site = start_site(allow_anonymous=True)

    connections = [begin(site, path, kind) for _ in range(17)]

    assert refusal_of(first_answered(connections)) == (429, "rate_limited")
    assert visit(site).ask()
    for connection in connections:
        connection.close()
    same_guest = visit(site, guest_id=f"guest-{0:016}")
    wait_until(lambda: same_guest.post(f"{API}/messages", json={"content": "Hi"}).status_code == 200)


def test_inventing_guest_ids_buys_only_an_addresss_share_of_bodies(start_site, begin):
    site = start_site(allow_anonymous=True, limits=Limits(bodies_per_visitor=2, guests_per_address=2))

    connections = [begin(site, guest=guest) for guest in range(5)]

    assert refusal_of(first_answered(connections)) == (429, "rate_limited")


def test_a_process_that_is_full_of_large_bodies_still_takes_an_ordinary_message(start_site, visit, begin, caplog):
    site = start_site(allow_anonymous=True, limits=Limits(bodies=2))

    connections = [begin(site, guest=guest) for guest in range(3)]

    assert refusal_of(first_answered(connections)) == (503, "overloaded")
    assert "Limits.bodies" in caplog.text
    assert visit(site, "alice").ask()


@pytest.mark.parametrize("wire", [None, AG_UI, AI_SDK], ids=["upload", "ag-ui", "ai-sdk"])
def test_a_hundred_files_take_one_descriptor_and_arrive_intact(start_site, visit, fake, wire):
    contents = [random.Random(seed).randbytes(70_000) for seed in range(100)]
    held = []

    async def count_descriptors(identity):
        held.append(descriptors())
        return "token"

    alice = visit(start_site(identify=lambda request: Identity(1, jwt=count_descriptors)))
    alice.ask()
    if wire:
        message = wire.message("user", "Hi", *(wire.file(data_url(content)) for content in contents))
        alice.post(wire.path, json=wire.body(message))
    else:
        alice.post(f"{API}/messages", data={"content": "Hi"}, files=[("files", content) for content in contents])

    assert [file[3] for file in fake.last_request.files] == [hashlib.sha256(each).hexdigest() for each in contents]
    # The spool, and perhaps both ends of the first message's connection to AGO.
    assert held[1] - held[0] <= 3


@pytest.mark.parametrize(
    "value",
    [[[]] * 50_000, dict.fromkeys(map(str, range(50_000)), 0), [""] * 110_000],
    ids=["lists", "keys", "strings"],
)
def test_a_body_with_too_many_values_is_refused(alice, fake, value):
    as_json = alice.post(f"{API}/messages", json={"content": "Hi", "metadata": {"a": value}})
    in_an_upload = alice.post(
        f"{API}/messages", data={"content": "Hi", "metadata": json.dumps({"a": value})}, files={"files": b"x"}
    )

    for response in (as_json, in_an_upload):
        assert error_of(response) == (413, "too_large")
        assert "more than 50,000 values" in message_of(response)
    assert fake.requests == []


def test_the_fields_of_an_upload_share_one_allowance_of_values(start_site, visit):
    alice = visit(start_site(limits=Limits(json_values=10)), "alice")
    six = json.dumps({"entries": dict.fromkeys("abcde")})

    def send(*names):
        return alice.post(f"{API}/messages", data={"content": "", **dict.fromkeys(names, six)}, files={"files": b"x"})

    assert send("metadata").status_code == 200
    assert error_of(send("metadata", "client_context")) == (413, "too_large")


def test_punctuation_in_a_text_is_not_counted_as_values(alice, fake):
    fake.script("Read it")
    pasted = '[{"a\\", ' * 70_000

    alice.ask(pasted)

    assert fake.last_request.body["content"] == pasted


@pytest.mark.parametrize("block_bytes", [1, 7, 65_536])
def test_values_are_counted_exactly_wherever_the_text_is_split(monkeypatch, block_bytes):
    monkeypatch.setattr("ago_asgi.gateway.body.json_input._BLOCK_BYTES", block_bytes)

    def any_value(chance, depth):
        kind = chance.randrange(4 if depth else 2)
        children = [] if kind < 2 else [any_value(chance, depth - 1) for _ in range(chance.randrange(4))]
        text = "".join(chance.choices('\\",[]{} é', k=chance.randrange(5)))
        return [text, 1.5, children, {f"{text}{at}": child for at, child in enumerate(children)}][kind]

    def values_in(value):
        children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return sum(1 + values_in(child) for child in children)

    for seed in range(300):
        chance = random.Random(seed)
        value = [any_value(chance, 4)]
        raw = json.dumps(value, indent=chance.choice([None, 1]), ensure_ascii=False).encode()

        assert count_values(raw, "It", values_in(value)) == values_in(value)
        with pytest.raises(Failure, match="holds more than"):
            count_values(raw, "It", values_in(value) - 1)


@WIRES
def test_a_dialect_takes_a_chat_of_more_values_than_it_may_pass_on(alice, fake, wire):
    old = {**wire.message("user", "Earlier"), "metadata": {"rows": [0] * 190_000}}
    context = {"context": {"rows": [0] * 60_000}} if wire is AI_SDK else {}
    tools = {"tools": [{"name": "a", "description": "", "parameters": {"enum": [0] * 60_000}}]}

    assert alice.post(wire.path, json=wire.body(old, wire.message("user", "Hi"))).status_code == 200
    refused = alice.post(wire.path, json=wire.body(wire.message("user", "Hi"), **(context or tools)))
    culprit = "What is new in the request" if context else "The list of tools"
    assert message_of(refused) == f"{culprit} holds more than 50,000 values."


@WIRES
def test_a_long_chat_is_read_to_its_end_and_a_fault_far_into_it_is_named(alice, fake, wire):
    messages = [wire.message("user", f"Number {number}") for number in range(2500)]

    assert alice.post(wire.path, json=wire.body(*messages, state=[0] * 2500)).status_code == 200
    assert fake.last_request.body["content"] == "Number 2499"
    messages[2345] = 7
    assert "'messages.2345'" in message_of(alice.post(wire.path, json={**wire.body(), "messages": messages}))


@pytest.mark.parametrize(
    ("limit", "second", "refusal"),
    [
        ("visitor_body_bytes", "alice", (429, "rate_limited")),
        ("visitor_body_bytes", None, (429, "rate_limited")),
        ("body_bytes", "bob", (503, "overloaded")),
    ],
    ids=["a visitor", "guests at one address", "the process"],
)
def test_large_bodies_wait_their_turn_for_memory_and_small_ones_never_do(
    start_site, visit, fake, limit, second, refusal
):
    site = start_site(allow_anonymous=True, limits=Limits(**{limit: 100_000}))
    first, other = visit(site, second and "alice"), visit(site, second, guest_id="another-guest-012345")
    large, gate = {"content": "Hi", "metadata": {"rows": [0] * 1000}}, Gate()
    fake.reply_next(200, {}, after=gate)

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(first.post, f"{API}/messages", json=large)
        gate.wait_until_reached()
        refused, small = other.post(f"{API}/messages", json=large), other.ask("A small one")
        gate.open()

    assert (waiting.result().status_code, error_of(refused)) == (200, refusal)
    assert text_of(small).endswith("A small one")
    wait_until(lambda: other.post(f"{API}/messages", json=large).status_code == 200)


def test_a_large_body_counts_for_its_visitor_while_the_answer_runs_but_not_for_the_process(start_site, visit, fake):
    site = start_site(limits=Limits(visitor_body_bytes=100_000, body_bytes=100_000))
    alice, large, gate = visit(site, "alice"), {"content": "Hi", "metadata": {"rows": [0] * 1000}}, Gate()
    fake.script(gate)

    with alice.asking(**large):
        assert error_of(alice.post(f"{API}/messages", json=large)) == (429, "rate_limited")
        assert visit(site, "bob").ask(**large)
        gate.open()


@WIRES
def test_a_long_chat_stops_counting_when_its_reader_leaves_though_the_answer_runs_on(start_site, visit, fake, wire):
    alice = visit(start_site(limits=Limits(visitor_body_bytes=100_000), timeouts=Timeouts(abandoned=600)), "alice")
    earlier, gate = {**wire.message("user", "Earlier"), "metadata": {"rows": [0] * 1000}}, Gate()
    large = {"content": "Hi", "metadata": earlier["metadata"]}
    fake.script("Half", gate)

    with alice.stream("POST", wire.path, json=wire.body(earlier, wire.message("user", "Hi"))):
        assert error_of(alice.post(f"{API}/messages", json=large)) == (429, "rate_limited")

    wait_until(lambda: alice.post(f"{API}/messages", json=large).status_code == 200)
    assert len(alice.get("/ago/session").json()["open_turns"]) == 1
    gate.open()


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999"])
@pytest.mark.parametrize("path", [f"{API}/tool-calls/c/submit", AG_UI.path, AI_SDK.path])
def test_a_number_that_json_lacks_is_refused_on_every_kind_of_route(alice, fake, path, number):
    response = alice.post(path, content=f'{{"formData": {{"mean": {number}}}}}', headers={"Content-Type": JSON})

    assert (error_of(response), fake.requests) == ((400, "invalid_request"), [])
    assert "number" in message_of(response)


def test_a_body_that_identify_has_read_still_reaches_ago(start_site, visit, fake):
    async def identify(request):
        return Identity(len(await request.body()))

    visit(start_site(identify=identify)).ask("Hello")

    assert fake.last_request.body["content"] == "Hello"


def test_authorize_can_read_the_message_that_it_is_asked_about(start_site, visit):
    async def authorize(request, identity, action):
        return "rude" not in (await request.json())["content"]

    alice = visit(start_site(authorize=authorize), "alice")

    assert alice.ask("Something kind")
    assert error_of(alice.post(f"{API}/messages", json={"content": "Something rude"})) == (403, "forbidden")


@pytest.mark.parametrize("wire", [None, AG_UI, AI_SDK], ids=["upload", "ag-ui", "ai-sdk"])
def test_authorize_that_reads_any_other_body_is_pointed_to_on_message(start_site, visit, fake, caplog, wire):
    async def authorize(request, identity, action):
        return b"rude" not in await request.body()

    alice = visit(start_site(authorize=authorize), "alice")

    if wire:
        response = alice.post(wire.path, json=wire.body(wire.message("user", "Hi")))
    else:
        response = alice.post(f"{API}/messages", data={"content": "Hi"}, files={"files": b"x"})

    assert (error_of(response), fake.requests) == ((500, "identity_error"), [])
    assert "use @ago.on_message" in our_log(caplog)


@pytest.mark.parametrize(
    ("limit", "size", "refusal"),
    [("bodies_per_visitor", 10, (429, "rate_limited")), ("bodies", 100_000, (503, "overloaded"))],
)
def test_an_upload_counts_for_as_long_as_it_waits_for_ago(start_site, visit, fake, limit, size, refusal):
    alice, gate = visit(start_site(limits=Limits(**{limit: 1})), "alice"), Gate()
    fake.reply_next(200, {"text": "Hello"}, after=gate)

    def transcribe():
        return alice.post(f"{API}/audio/transcriptions", files={"file": ("recording.webm", bytes(size), "audio/webm")})

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(transcribe)
        gate.wait_until_reached()
        second = transcribe()
        gate.open()

    assert (waiting.result().status_code, error_of(second)) == (200, refusal)
    assert transcribe().status_code == 200


def test_with_nowhere_to_keep_a_large_body_it_is_refused_and_the_log_says_why(alice, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))

    refused = alice.post(f"{API}/messages", data={"content": ""}, files={"files": bytes(100_000)})

    assert error_of(refused) == (503, "overloaded")
    assert "Check TMPDIR" in our_log(caplog)
    assert alice.ask()
