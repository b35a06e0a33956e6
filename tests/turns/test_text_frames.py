"""Frames that repeat the shape of the one before are not parsed, and no check may be lost by that."""

import json
import logging
import random

import httpx_sse
import pytest
import sse_starlette.sse

from ago_asgi import Limits
from tests.support.site import make_ago
from tests.support.visitor import API, text_of

IDS = b'data: {"message_id":"m1","thread":{"id":"c1"},"status":"IN_PROGRESS"}\n\n'
DONE = b'data: {"status":"DONE"}\n\n'


def text_frame(inside):
    return b'data: {"content":"%b","thread":{"id":"c1"},"status":"IN_PROGRESS"}\n\n' % inside


@pytest.mark.parametrize("seed", range(3))
def test_a_frame_passes_exactly_when_it_is_valid_json_and_any_other_fails_the_turn(start_site, visit, fake, seed):
    alice = visit(start_site(limits=Limits(messages=None)), "alice").like_our_widget()
    chance = random.Random(seed)
    pieces = [b"a", b" ", "é".encode(), b"\xff", b'"', b"\\", b'\\"', b"\\n", b"\\x", b"\\u00e9", b"\\u0", b"\t", b"}"]
    sent = [text_frame(b"".join(chance.choices(pieces, k=chance.randint(0, 4)))) for _ in range(500)]
    valid, invalid = [], []
    for frame in sent:
        try:
            valid.append((frame, json.loads(frame[6:].decode(errors="replace"))))
        except ValueError:
            invalid.append(frame)
    assert 100 < len(valid) < 400

    fake.script(IDS, text_frame(b"First"), *(frame for frame, _ in valid), DONE, raw=True)
    assert [frame.data for frame in alice.ask()[2:-1]] == [data for _, data in valid]

    for frame in invalid[:25]:
        fake.script(IDS, text_frame(b"Do "), frame, text_frame(b"pay."), DONE, raw=True)
        frames = alice.ask()
        assert (text_of(frames), frames[-1].name) == ("Do ", "error"), frame


def test_one_quote_cannot_both_open_and_close_the_text(alice, fake):
    fake.script(IDS, text_frame(b"a"), text_frame(b"").replace(b'""', b'"'), DONE, raw=True)

    assert alice.like_our_widget().ask()[-1].name == "error"


@pytest.mark.parametrize(
    "inside",
    [
        b'b","function_name":"host__look_up","arguments":"private',
        b'b\\\\","function_name":"host__look_up","arguments":"private',
        b'b","tool_call_data":true,"type":"reasoning","id":"r1","message":"private',
    ],
)
def test_a_frame_that_starts_and_ends_like_text_is_still_screened(alice, fake, inside):
    fake.script(IDS, text_frame(b"a"), text_frame(b"a"), text_frame(inside), text_frame(b"c"), DONE, raw=True)

    frames = alice.ask()

    assert "private" not in str(frames)
    assert text_of(frames).replace("\\", "") == "aabc"


@pytest.mark.parametrize("key", ["thread", "agent", "title", "follow_up_replies"])
@pytest.mark.parametrize(
    "nested",
    [
        {"tool_call_data": [{"id": "1", "function_name": "host__pay", "arguments": "private"}]},
        {"tool_call_data": [{"id": "1", "type": "reasoning", "message": "private"}]},
        {"server:account": "private"},
    ],
)
def test_what_is_nested_under_a_usual_key_is_still_screened(alice, fake, key, nested):
    frame = json.dumps({"content": "b", key: {"id": "c1", "last": nested}, "status": "IN_PROGRESS"})
    fake.script(IDS, text_frame(b"a"), *[f"data: {frame}\n\n".encode()] * 2, DONE, raw=True)

    frames = alice.ask()

    assert "private" not in str(frames)
    assert text_of(frames) == "abb"


def test_a_frame_with_an_id_line_passes_like_any_other_and_hides_no_second_line(alice, fake):
    numbered = [b"id: %d\n" % number + text_frame(b"a") for number in range(3)]
    failing = b"id: 3\nevent: error\n" + text_frame(b"")
    fake.script(IDS, *numbered, failing, DONE, raw=True)

    frames = alice.like_our_widget().ask()

    assert (text_of(frames), [frame.name for frame in frames]) == ("aaa", [None] * 4 + ["error"])


def test_a_frame_that_differs_in_more_than_its_text_is_screened(alice, fake):
    thought = b'data: {"tool_call_data":true,"type":"reasoning","id":3}\n\n'
    frames = [b'data: {"id":%d,"content":"a","message":"private"}\n\n' % id for id in (1, 2, 3)]
    fake.script(IDS, thought, *frames, DONE, raw=True)

    assert [frame.data.get("id") for frame in alice.ask() if "message" in frame.data] == [1, 2]


@pytest.mark.parametrize("key", [b"content", b"\\u0063ontent"])
def test_a_nested_content_is_not_taken_for_the_text(alice, fake, key):
    frame = b'data: {"more":{"content":"%b"},"%b":"secret-"}\n\n'
    fake.script(IDS, frame % (b"", key), frame % (b"padding.", key), text_frame(b"token-of-alice"), DONE, raw=True)

    assert text_of(alice.ask()) == "secret-secret-[hidden]"


def test_httpx_sse_decodes_and_sse_starlette_carries_every_frame(alice, fake, monkeypatch):
    decoded, carried = [], []
    aiter_sse, ensure_bytes = httpx_sse.EventSource.aiter_sse, sse_starlette.sse.ensure_bytes

    async def noting_events(source):
        async for event in aiter_sse(source):
            decoded.append(event)
            yield event

    monkeypatch.setattr(httpx_sse.EventSource, "aiter_sse", noting_events)
    monkeypatch.setattr(sse_starlette.sse, "ensure_bytes", lambda *sent: carried.append(sent[0]) or ensure_bytes(*sent))
    fake.script(IDS, *[text_frame(b"~")] * 200, DONE, raw=True)

    assert alice.post(f"{API}/messages", json={"content": "Hi"}).text.count("~") == 200
    assert (len(decoded), str(carried).count("~")) == (202, 200)


def test_a_heartbeat_after_an_id_line_is_no_frame(alice, fake):
    fake.script(IDS, b"id: 1\n" + text_frame(b"a"), b": ping\n\n" * 3, text_frame(b"b"), DONE, raw=True)

    assert [frame.data.get("content") for frame in alice.ask()] == [None, "a", "b", None]


def test_text_after_another_status_takes_its_own_status_back(alice, fake, caplog):
    fake.script(IDS, text_frame(b"a"), DONE, text_frame(b"b"), raw=True)

    with caplog.at_level(logging.WARNING):
        assert text_of(alice.ask()) == "ab"

    assert "no final status" in caplog.text


def test_text_alone_cannot_outgrow_the_turn(start_site, visit, fake):
    site = start_site(make_ago(fake.base_url, limits=Limits(turn_bytes=2000)))
    fake.script(IDS, *[text_frame(b"a")] * 100, DONE, raw=True)

    frames = visit(site, "alice").like_our_widget().ask()

    assert frames[-1].name == "error"
    assert len(text_of(frames)) < 30
