"""Streams that are broken, wasteful, stuck or finished in the background."""

import asyncio
import gc
import json
from itertools import pairwise

import pytest

from ago_asgi import Display, Identity, Limits, ReplyError, Timeouts
from ago_asgi.testing import End, Gate, Tool
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, text_of

from .support import having, open_turns, replayed, stop

ALICE = Identity("alice")


def send(visitor):
    return visitor.post(f"{API}/messages", json={"content": "Hello"})


@pytest.mark.parametrize(
    "frame",
    [
        b'data: {"content": "not "\n\n',
        b'id: 7\ndata:  {"content": "not \n\n',
        b'data: {"content": ""}\ndata: {"content": not}\n\n',
        b"event: error\n\n",
        b"event: error\ndata:\n\n",
        b"event: error\ndata: {}\n\n",
        b"event: error\ndata: Internal error\n\n",
    ],
)
async def test_a_frame_that_cannot_be_read_fails_the_answer_where_it_stands(fake, frame):
    fake.script("Do ", b"data: [DONE]\n\n", frame, "pay.")

    with pytest.raises(ReplyError) as raised:
        await make_ago(fake.base_url).client(ALICE).send("Pay?")

    assert (raised.value.reply.text, raised.value.reply.status) == ("Do ", "ERROR")


def test_a_number_that_no_browser_reads_does_not_cost_its_frame(fake, alice):
    fake.script(b'data: {"content": "Kept", "score": NaN}\n\n')

    assert having(alice.ask(), content="Kept") == [{"content": "Kept", "score": None}]


@pytest.mark.parametrize(
    ("number", "status"), [("NaN", "DONE"), ("-Infinity", "DONE"), ("NaN", "ERROR"), ("1e999", "ERROR")]
)
def test_a_number_that_no_browser_reads_is_null_in_a_json_reply_whether_or_not_it_is_screened(
    fake, start_site, visit, number, status
):
    alice = visit(start_site(verify_ownership=False), "alice")
    fake.reply_next(200, f'{{"status": "{status}", "title": "NaN", "score": {number}}}')

    reply = alice.get(f"{API}/conversations/c-1")

    assert reply.json() == {"status": status, "title": "NaN", "score": None}


async def test_text_that_is_cut_inside_emoji_can_always_be_encoded(fake):
    fake.script("Hi \ud83d", "\ude00", " and \ude00", " \ud83d")

    reply = await make_ago(fake.base_url).client(ALICE).send("Hi")

    assert reply.text == "Hi \U0001f600 and \ufffd "


def test_an_answer_sent_whole_again_and_again_costs_no_more_than_its_length(fake, start_site, visit):
    alice = visit(start_site(limits=Limits(turn_bytes=100_000)), "alice")
    words = [f"word{number} " for number in range(600)]
    growing = [{"full_content": "".join(words[:count])} for count in range(1, 601)]
    fake.script(*growing[:400], words[400], words[401], words[402], *growing[403:], {"full_content": "Short."}, " End.")

    frames = alice.ask()

    rewrite = next(place for place, frame in enumerate(frames) if frame.data.get("full_content") == "Short.")
    assert text_of(frames[:rewrite]) == "".join(words)
    assert text_of(frames) == text_of(replayed(alice, frames[0].data["message_id"])) == "Short. End."


@pytest.mark.parametrize(
    "call",
    [
        lambda: Tool("client_function", function_name="host__look", arguments={"text": "x" * 1000}),
        lambda: Tool("client_function", function_name="showBasket", arguments={"text": "x" * 1000}),
        lambda: Tool("reasoning"),
    ],
    ids=["server", "browser", "hidden"],
)
def test_what_is_held_back_or_remembered_counts_against_the_turn(fake, start_site, visit, caplog, call):
    ago = make_ago(fake.base_url, limits=Limits(turn_bytes=10_000))
    ago.function(name="look")(lambda: 1)
    fake.script([call() for _ in range(100)], Gate())

    assert visit(start_site(ago), "alice").like_our_widget().ask()[-1].name == "error"
    assert "Limits.turn_bytes" in caplog.text


def test_a_running_turn_keeps_no_parsed_body(fake, alice):
    fake.script(Gate())
    context = {"entries": {"page": {"data": [["only in this test"]]}}}
    body = json.dumps({"content": "Hi", "metadata": {"a": ["only in this test"]}, "client_context": context})

    def copies():
        gc.collect()
        return sum(type(each) is list and each[:1] == ["only in this test"] for each in gc.get_objects())

    with alice.stream("POST", f"{API}/messages", content=body, headers={"Content-Type": "application/json"}):
        # One is this test's, and two are in the stand-in's record of the request.
        assert copies() == 3


async def test_other_tasks_run_while_a_long_answer_is_put_together_for_on_reply(fake):
    ago, passes, passes_at_hook = make_ago(fake.base_url), [0], []

    @ago.on_reply
    async def note(identity, reply):
        passes_at_hook.append((passes[0], len(reply.text)))

    async def count_passes():
        while True:
            passes[0] += 1
            await asyncio.sleep(0)

    gate = Gate()
    fake.script(b'data: {"content":"a"}\n\n' * 10_000, "!", gate)
    async with ago.client(ALICE).stream("Hi") as events:
        async for event in events:
            if getattr(event, "text", "") == "!":
                gate.open()
        passes[0], counting = 0, asyncio.create_task(count_passes())
    counting.cancel()

    ((passes_before_hook, length),) = passes_at_hook
    assert (passes_before_hook > 25, length) == (True, 10_001)


def test_answers_abandoned_before_ago_named_them_do_not_lock_the_visitor_out(fake, visit_both):
    here, there = visit_both(limits=Limits(streams_per_visitor=2, messages=None))
    for _ in range(2):
        fake.script(b": heartbeat\n\n", Gate(), raw=True)
        with here.asking():
            pass

    wait_until(lambda: send(there).status_code == 200)


@pytest.mark.parametrize("how", ["silent", "stopped"])
def test_an_unread_answer_on_which_ago_hangs_makes_way_for_a_new_one(fake, start_site, visit, how):
    timeouts = Timeouts(abandoned=0.3 if how == "silent" else 300)
    alice = visit(start_site(limits=Limits(streams_per_visitor=1, messages=None), timeouts=timeouts), "alice")
    fake.script("Half", Gate())
    with alice.asking() as frames:
        message_id = next(frames).data["message_id"]
        assert send(alice).status_code == 429
    if how == "stopped":
        fake.reply_next(200, {"status": "stopping"})
        stop(alice, message_id)

    wait_until(lambda: send(alice).status_code == 200)

    assert open_turns(alice) == []
    assert replayed(alice, message_id)[-1].data["status"] == "CANCELED"


def in_the_background(fake):
    gate = Gate()
    hidden = Tool("reasoning", message="Private")
    fake.script("Working. ", End(background=True), gate, Tool("status_message", id="t1"), hidden, "Finished.")
    return gate


async def open_when_followed(fake, gate):
    await asyncio.to_thread(wait_until, lambda: fake.requests_to("/events"))
    gate.open()


async def test_the_python_client_follows_an_answer_that_goes_on_in_the_background(fake):
    gate = in_the_background(fake)

    reply, _ = await asyncio.gather(make_ago(fake.base_url).client(ALICE).send("Go"), open_when_followed(fake, gate))

    assert (reply.text, reply.status) == ("Working. Finished.", "DONE")
    assert [part.id for part in reply.parts if hasattr(part, "id")] == ["t1"]


def test_a_page_is_left_to_follow_a_background_answer_and_on_reply_still_gets_all_of_it(fake, start_site, visit):
    ago, replies = make_ago(fake.base_url), []
    ago.on_reply(lambda identity, reply: replies.append((reply.text, reply.status)))
    gate = in_the_background(fake)

    assert text_of(visit(start_site(ago), "alice").ask()) == "Working. "
    asyncio.run(open_when_followed(fake, gate))

    assert wait_until(lambda: replies) == [("Working. Finished.", "DONE")]


async def test_data_that_is_no_object_is_skipped_even_with_no_blank_line_after_it(fake):
    fake.script(b'data: {"content": "Paid.", "status": "DONE"}\n\n', b"data: [DONE]\n", raw=True)

    assert (await make_ago(fake.base_url).client(ALICE).send("Pay")).text == "Paid."


async def test_a_unicode_line_separator_does_not_break_a_named_frame(fake):
    fake.script('event: message\ndata: {"content": "Do\u2028not\u0085pay."}\n\n'.encode())

    assert (await make_ago(fake.base_url).client(ALICE).send("Pay?")).text == "Do\u2028not\u0085pay."


@pytest.mark.parametrize("then", ["Answer.", End(), b"event: error\n\n"], ids=["text", "the end", "an error"])
def test_a_thought_sent_whole_again_and_again_fits_the_turn_and_arrives_complete(fake, start_site, visit, then):
    site = start_site(limits=Limits(turn_bytes=400_000), display=Display(reasoning="full"))
    thoughts = ["word " * count for count in range(1, 1001)]
    fake.script([Tool("reasoning", id="t1", message=thought) for thought in thoughts], then)

    shown = [frame["message"] for frame in having(visit(site, "alice").like_our_widget().ask(), id="t1")]

    assert (shown[:40], shown[-1]) == (thoughts[:40], thoughts[-1])


async def test_other_tasks_run_while_a_reader_catches_up_on_a_long_answer(fake):
    gate, loop = Gate(), asyncio.get_running_loop()
    ago, ended = make_ago(fake.base_url), asyncio.Event()
    fake.script("a", gate, b'data: {"content":"a"}\n\n' * 10_000)
    read, read_at_each_pass = [], []

    @ago.on_reply
    async def note_the_end(identity, reply):
        ended.set()

    def note_pass():
        read_at_each_pass.append(len(read))
        if len(read) < 10_000:
            loop.call_soon(note_pass)

    async with ago.client(ALICE).stream("Hi") as events:
        gate.open()
        await ended.wait()
        note_pass()
        async for event in events:
            read.append(event)
        await asyncio.sleep(0)

    assert read_at_each_pass[-1] >= 10_000
    assert max(later - earlier for earlier, later in pairwise(read_at_each_pass)) < 300
