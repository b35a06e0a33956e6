"""Frames reach the browser as they leave AGO. AGO is held at a gate, so buffering shows as a timeout.

To run these under another server, import them into a module that has its own `server_command`.
"""

import asyncio
import itertools
import json
import os
import random
import resource
import sys
from pathlib import Path

import aiohttp
import pytest

from ago_asgi.testing import FakeAgo, Gate
from tests.support.servers import process, reserved_port
from tests.support.visitor import API, text_of

APP = "tests.gateway.live_site:app"


@pytest.fixture(scope="module")
def server_command():
    """A function from a port to the command that serves `APP` there."""
    return lambda port: [sys.executable, "-m", "uvicorn", APP, "--port", str(port), "--log-level", "warning"]


@pytest.fixture(scope="module")
def fake():
    fake = FakeAgo(strict=True)
    with fake.running():
        yield fake


@pytest.fixture(scope="module")
def live_site(server_command, fake):
    # A thousand streams take two thousand sockets here, and as many in the server, which inherits the limit.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    port = reserved_port()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AGO_")}
    environment["STAND_IN_URL"] = fake.base_url
    with process(server_command(port), port, cwd=Path(__file__).parents[2], env=environment):
        yield f"http://127.0.0.1:{port}"


@pytest.mark.parametrize("variant", ["plain", "gzip", "base-http", "both"])
def test_each_frame_arrives_before_ago_sends_the_next(live_site, visit, fake, variant):
    gates = {word: Gate() for word in ("One ", "two ", "three")}
    fake.script(*gates.items())

    with visit(f"{live_site}/{variant}", "alice").asking() as frames:
        assert next(frames).data["status"] == "IN_PROGRESS"
        for word, gate in gates.items():
            assert next(frames).data["content"] == word
            gate.open()
        assert next(frames).data["status"] == "DONE"


@pytest.mark.parametrize("variant", ["plain", "both"])
def test_a_conversations_live_stream_passes_each_update_on(live_site, visit, fake, variant):
    alice = visit(f"{live_site}/{variant}", "alice")
    conversation_id = alice.ask()[0].data["thread"]["id"]

    with alice.stream("GET", f"{API}/conversations/{conversation_id}/live") as response:
        lines = (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))
        assert next(lines) == {"type": "ready"}
        fake.staff_says(conversation_id, "Hello from the shop")
        assert next(lines) == {"type": "update"}


def any_spelling(frame, chance):
    """One frame, in one of the spellings that the SSE standard allows."""
    text = json.dumps(frame, ensure_ascii=chance.random() < 0.3, indent=chance.choice([None, 0, 2]))
    lines = [f"data:{chance.choice(['', ' '])}{line}" for line in text.split("\n")]
    for extra in (": heartbeat", ":", "id: 7", "id", "retry: 3000", "event: message", "event:", "unknown: field"):
        if chance.random() < 0.2:
            lines.insert(chance.randint(0, len(lines)), extra)
    endings = chance.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"], ["\r", "\r\n"]])
    lines = [*chance.choice([[], [""], [": heartbeat", ""]]), *lines, ""]
    # An LF straight after a bare CR would join it, so a frame never starts with one.
    return "".join(line + chance.choice(endings) for line in lines).lstrip("\n").encode()


def cut_anywhere(data, chance):
    count = chance.choice([0, 1, 5, len(data) // 4, len(data) - 1])
    cuts = [0, *sorted(chance.sample(range(1, len(data)), count)), len(data)]
    return [data[start:end] for start, end in itertools.pairwise(cuts)]


@pytest.mark.parametrize("seed", range(4))
def test_frames_survive_any_legal_spelling_cut_at_any_byte(live_site, visit, fake, seed):
    chance = random.Random(seed)
    alice = visit(f"{live_site}/plain", "alice")
    pieces = ["é", "🚲", "日本", "\n", "\r\n", "\u2028", "\u0085", "\ufeff", " ", "data: ", ": ", '"', "\\", "plain"]
    for _ in range(10):
        sent = [{"content": "".join(chance.choices(pieces, k=chance.randint(1, 6)))} for _ in range(4)]
        sent.append({"status": "DONE", "unknown": {"kept": [1, None]}})
        spelled = [any_spelling(frame, chance) for frame in sent]
        gate = Gate()
        mark = chance.choice([b"", "\ufeff".encode()])
        before, after = mark + b"".join(spelled[:2]), b"".join(spelled[2:])
        fake.script(cut_anywhere(before, chance), gate, cut_anywhere(after, chance), raw=True)

        with alice.asking() as frames:
            received = [next(frames), next(frames)]
            gate.open()
            received += frames

        assert [(frame.name, frame.data) for frame in received] == [(None, frame) for frame in sent], spelled


def test_a_long_silence_is_filled_with_heartbeats_that_never_split_a_frame(live_site, visit, fake):
    gate = Gate()
    fake.script("Before", b'data: {"content": "Half a ', gate, b'frame"}\n\n')
    wire = b""

    with visit(f"{live_site}/quick-heartbeat", "alice").stream("POST", f"{API}/messages", json={"content": "Hi"}) as r:
        for chunk in r.iter_bytes():
            wire += chunk
            if wire.partition(b"Before")[2].count(b"\n\n:") >= 5:
                gate.open()

    blocks = [block.split("\n") for block in wire.decode().removesuffix("\n\n").split("\n\n")]
    frames = [lines for lines in blocks if not lines[0].startswith(":")]
    assert all(len(lines) == 1 for lines in blocks if lines not in frames)
    assert all([line.partition(": ")[0] for line in lines] == ["id", "data"] for lines in frames)
    assert [json.loads(data[6:]).get("content") for _, data in frames][1:3] == ["Before", "Half a frame"]


async def test_a_json_call_is_answered_while_a_thousand_streams_are_open(live_site, visit, fake):
    alice = visit(f"{live_site}/plain", "alice")
    gate = Gate()
    for _ in range(1000):
        fake.script("For ", gate, lambda prompt: f"visitor {prompt.content}.")
    opening = asyncio.Semaphore(50)

    async def open_stream(number):
        async with opening:
            response = await browser.post(f"{live_site}/plain{API}/messages", json={"content": str(number)})
            assert response.status == 200
            await response.content.readuntil(b'"For "')
            return response

    cookies = dict(alice.cookies)
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), cookies=cookies) as browser:
        streams = await asyncio.gather(*map(open_stream, range(1000)))

        # No stream can end before the gate opens, so this call waited for none of them.
        assert alice.get(f"{API}/config").json()["proactive"] == {"enabled": True}

        gate.open()
        for number, stream in enumerate(streams):
            assert f'"visitor {number}."' in await stream.text()


def test_a_dropped_connection_does_not_spoil_the_next_answer(live_site, visit, fake):
    alice = visit(f"{live_site}/both", "alice")
    gate = Gate()
    fake.script("Unheard", gate)
    fake.script("Heard")

    with alice.asking() as frames:
        next(frames)
    gate.open()

    assert text_of(alice.ask()) == "Heard"
