"""Two uvicorn processes and one Redis, and what happens when one of the three fails."""

import re
import secrets
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from ago_asgi.testing import FakeAgo, FunctionCall, Gate, Pause
from tests.cards.support import outcome_of, press, read, shown, state_of
from tests.ops.processes import PASSWORD, Redis, worker
from tests.support.recipes import ROOT
from tests.support.servers import wait_until
from tests.support.visitor import API, error_of, events, text_of
from tests.turns.support import (
    BROWSER_FUNCTIONS,
    continued,
    decide,
    final_status,
    following,
    open_turns,
    read_until,
    replayed,
    stop,
    submit,
    when_known,
)

DOWN, UP = "WARNING ago_asgi Redis cannot be used", "INFO ago_asgi Redis is in use again"


@pytest.fixture(scope="module")
def fake():
    fake = FakeAgo(strict=True)
    # No page is there to declare showBasket.
    fake.checks_functions = False
    with fake.running():
        yield fake


@pytest.fixture(scope="module")
def running_workers(fake, redis, tmp_path_factory):
    directory = tmp_path_factory.mktemp("workers")
    with worker(directory, fake.base_url, redis.url) as first, worker(directory, fake.base_url, redis.url) as second:
        yield first, second


def uses_redis(worker):
    return worker.log.count(DOWN) == worker.log.count(UP)


@pytest.fixture
def workers(running_workers):
    wait_until(lambda: all(map(uses_redis, running_workers)))
    yield running_workers
    for each in running_workers:
        assert PASSWORD not in each.log
        assert "Traceback" not in each.log


@pytest.fixture
def on_both(workers, visit):
    """One new visitor, on the first worker and on the second."""

    def open_both(prefix="", among=workers):
        name = secrets.token_hex(4)
        return [visit(each.address + prefix, name).like_our_widget() for each in among]

    return open_both


def test_an_answer_started_on_one_worker_is_resumed_and_stopped_on_the_other(on_both, fake):
    here, there = on_both()
    gate = Gate()
    fake.script("One ", gate, "two ", Gate(), "never")
    sent = len(fake.requests_to("/messages"))

    with here.asking() as frames:
        seen = read_until(frames, content="One ")
    message_id = seen[0].data["message_id"]
    when_known(there, message_id)
    with following(there, message_id, seen[-1].id) as frames:
        gate.open()
        seen += read_until(frames, content="two ")
        assert stop(there, message_id).status_code == 200
        seen += frames

    assert (text_of(seen), final_status(seen)) == ("One two ", "CANCELED")
    assert len(fake.requests_to("/messages")) == sent + 1
    wait_until(lambda: not open_turns(there))


def test_a_resume_waits_for_frames_that_are_slow_to_reach_redis(on_both, redis):
    def reads():
        return redis.client.info("commandstats").get("cmdstat_xrange", {"calls": 0})["calls"]

    here, there = on_both()
    answer = here.ask()
    message_id = answer[0].data["message_id"]
    (turn,) = wait_until(lambda: redis.client.keys(f"*:turn:*{message_id}"))
    wait_until(lambda: redis.client.xrevrange(turn, count=1)[0][1]["head"].endswith(" over"))
    redis.client.rename(turn, "on-its-way")
    earlier = reads()

    with ThreadPoolExecutor() as browser:
        resumed = browser.submit(there.get, f"/ago/turns/{message_id}", headers={"Last-Event-ID": answer[0].id})
        # A replay that names no frame has given up after four.
        wait_until(lambda: reads() > earlier + 4 or resumed.done())
        redis.client.rename("on-its-way", turn)

    assert list(events(resumed.result().raise_for_status())) == answer[1:]


@pytest.mark.parametrize(("ending", "is_listed"), [("stop", True), ("stop", False), ("newer message", True)])
def test_a_turn_is_ended_even_if_redis_hears_of_its_pause_too_late(on_both, fake, redis, ending, is_listed):
    here, there = on_both()
    fake.script(FunctionCall("showBasket"))
    first = here.ask(**BROWSER_FUNCTIONS)[0].data
    (table,) = wait_until(lambda: redis.client.keys(f"*:open:{here.headers['x-ago-viewer']}"))
    wait_until(lambda: '"paused"' in redis.client.hvals(table)[0])
    ((name, paused),) = redis.client.hgetall(table).items()

    if is_listed:
        redis.client.hset(table, name, paused.replace('"paused"', '"running"'))
    else:
        redis.client.hdel(table, name)
    if ending == "stop":
        stop(there, first["message_id"])
    else:
        there.ask(conversation_id=first["thread"]["id"])
    redis.client.hset(table, name, paused)

    wait_until(lambda: open_turns(here) == [])
    assert final_status(replayed(here, first["message_id"])) == "CANCELED"


def test_an_approval_asked_on_one_worker_is_given_on_the_other(on_both, workers, fake):
    here, there = on_both()
    fake.script(FunctionCall("host__cancel_order"), "It is canceled.")

    with here.asking() as frames:
        approval_id = read_until(frames, type="confirmation_input")[-1].data["id"]
        assert decide(there, approval_id).status_code == 200
        assert text_of(frames) == "It is canceled."

    assert error_of(decide(there, approval_id)) == (404, "not_found")
    assert [each.log.count("The order was canceled.") for each in workers] == [1, 0]


def test_a_pause_is_in_redis_before_the_browser_sees_it(on_both, fake, redis):
    here, _ = on_both()
    gate = Gate()
    fake.script("Before. ", gate, FunctionCall("showBasket"))

    with here.asking(**BROWSER_FUNCTIONS) as frames:
        message_id = read_until(frames, content="Before. ")[0].data["message_id"]
        redis.client.client_pause(300, all=False)
        gate.open()
        last = read_until(frames, status="WAITING_CLIENT")[-1]
        (table,) = redis.client.keys(f"*:open:{here.headers['x-ago-viewer']}")
        assert '"paused"' in redis.client.hvals(table)[0]
        assert f"id: {last.id}" in str(redis.client.xrange(redis.client.keys(f"*:turn:*{message_id}")[0]))
        stop(here, message_id)


def test_a_decision_is_taken_when_it_is_recorded_although_the_waiting_worker_stalls(on_both, workers, fake):
    here, there = on_both()
    fake.script(FunctionCall("host__cancel_order"), "It is canceled.")

    with here.asking() as frames:
        approval_id = read_until(frames, type="confirmation_input")[-1].data["id"]
        workers[0].process.send_signal(signal.SIGSTOP)
        try:
            confirm, reject = (
                there.post(f"/ago/api/tool-calls/{approval_id}/{action}/?once={approval_id}")
                for action in ("confirm", "reject")
            )
        finally:
            workers[0].process.send_signal(signal.SIGCONT)
        assert text_of(frames) == "It is canceled."

    assert (confirm.status_code, error_of(reject)) == (200, (409, "already_sent"))
    assert there.get(f"/ago/decisions/{approval_id}").json() == {"taken": "confirm", "under_way": False}
    assert fake.requests_to("/submit")[-1].body["formData"]["result"] == "Canceled"


def test_the_calls_of_a_killed_worker_get_an_ending(on_both, workers, fake, redis, tmp_path):
    fake.script(Pause(FunctionCall("host__cancel_order"), FunctionCall("host__refund", {"seconds": 60})))

    def answer():
        message = there.get(f"{API}/conversations/{conversation_id}").json()["messages"][1]
        return message["status"], [call["status"] for call in message["tool_call_data"]]

    with worker(tmp_path, fake.base_url, redis.url) as doomed:
        here, there = on_both(among=(doomed, workers[1]))
        with here.asking() as frames:
            first, *_, question = (frame.data for frame in read_until(frames, type="confirmation_input"))
        conversation_id = first["thread"]["id"]
        wait_until(lambda: "Paid." in doomed.log)
        assert answer() == ("IN_PROGRESS", ["running", "running"])
        doomed.process.kill()

    wait_until(lambda: answer() == ("CANCELED", ["canceled", "in_doubt"]))
    assert error_of(decide(there, question["id"])) == (404, "not_found")
    there.ask(conversation_id=conversation_id)
    (told,) = fake.last_request.body["client_context"]["entries"]["server:calls_without_result"]["data"]["calls"]
    assert (told["function"], "may have taken effect" in told["state"]) == ("host__refund", True)


def test_the_press_of_a_killed_worker_is_in_doubt_and_a_new_click_runs_once(on_both, workers, fake, redis, tmp_path):
    with worker(tmp_path, fake.base_url, redis.url) as doomed, ThreadPoolExecutor() as pool:
        here, *others = on_both(among=(doomed, *workers))
        card = shown(here, fake, "find_payment", seconds=1.5)
        pool.submit(press, here, card, key="click")
        wait_until(lambda: "Paid." in doomed.log)
        doomed.process.kill()

        wait_until(lambda: state_of(others[0], "click")["state"] == "in_doubt")
        assert error_of(press(others[0], card, key="click")) == (409, "maybe_sent")
        clicks = list(pool.map(lambda visitor: press(visitor, card), others))

    assert sorted(click.status_code for click in clicks) == [200, 409]


def test_while_redis_is_down_a_card_is_drawn_and_no_button_runs(on_both, workers, fake, redis):
    here, _ = on_both()
    card = shown(here, fake, "find_payment", seconds=0)

    with redis.stopped():
        assert error_of(press(here, card)) == (503, "overloaded")
        assert read(here, card).status_code == 200

    wait_until(lambda: uses_redis(workers[0]))
    assert outcome_of(press(here, card)) == "done"


def test_the_message_budget_is_spent_across_both_workers(on_both):
    here, there = on_both("/few-messages")
    for visitor in (here, there, here):
        visitor.ask()

    for visitor in (there, here):
        refusal = visitor.post(f"{API}/messages", json={"content": "One more"})
        assert error_of(refusal) == (429, "rate_limited")
        assert 1100 < int(refusal.headers["retry-after"]) <= 1200


def test_the_cap_on_streams_counts_those_on_both_workers(on_both, fake):
    here, there = on_both("/strict")
    gate = Gate()
    fake.script(gate)
    fake.script(gate)

    with here.asking() as first, there.asking() as second:
        for visitor in (here, there):
            assert error_of(visitor.post(f"{API}/messages", json={"content": "A third"})) == (429, "rate_limited")
        gate.open()
        assert final_status(list(first)) == final_status(list(second)) == "DONE"

    wait_until(lambda: there.post(f"{API}/messages", json={"content": "A third"}).status_code == 200)


def test_a_stream_that_has_just_ended_on_another_worker_does_not_count(on_both, redis):
    here, _ = on_both("/strict")
    answer = here.ask()
    message_id = answer[0].data["message_id"]
    (turn,) = wait_until(lambda: redis.client.keys(f"*:turn:*{message_id}"))
    table = turn.replace(":turn:", ":streams:").removesuffix(f":{message_id}")

    seconds, microseconds = redis.client.time()
    lapsing = f"{seconds * 1000 + microseconds // 1000 + 100} another-worker"
    redis.client.hset(table, mapping={"first": lapsing, "second": lapsing})

    assert final_status(here.ask()) == "DONE"


def test_a_reader_is_told_when_the_answers_worker_is_killed_and_history_has_the_answer(
    on_both, workers, fake, redis, tmp_path
):
    gate = Gate()
    fake.script("Before ", gate, "and after")

    with worker(tmp_path, fake.base_url, redis.url) as doomed, ExitStack() as streams:
        here, there = on_both(among=(doomed, workers[1]))
        opening = read_until(streams.enter_context(here.asking()), content="Before ")[0].data
        when_known(there, opening["message_id"])
        frames = streams.enter_context(following(there, opening["message_id"]))
        read_until(frames, content="Before ")
        doomed.process.kill()
        (last,) = frames

    assert (last.name, last.data["status"], last.data["error"]["code"]) == ("error", "ERROR", "overloaded")
    assert open_turns(there) == []
    gate.open()
    history = f"{API}/conversations/{opening['thread']['id']}"
    wait_until(lambda: there.get(history).json()["messages"][-1]["content"] == "Before and after")


@pytest.mark.parametrize("trouble", [Redis.stopped, Redis.frozen, Redis.full])
def test_chat_goes_on_through_trouble_with_redis_with_one_warning_and_recovers(on_both, workers, fake, redis, trouble):
    here, there = on_both()
    during, after = Gate(), Gate()
    fake.script("One ", during, "two ", after, "three")

    with here.asking() as frames:
        seen = read_until(frames, content="One ")
        message_id = seen[0].data["message_id"]
        when_known(there, message_id)
        wait_until(lambda: all(map(uses_redis, workers)))
        warnings = [each.log.count(DOWN) for each in workers]
        with trouble(redis):
            during.open()
            seen += read_until(frames, content="two ")
            for visitor in (here, there) * 3:
                answer = visitor.ask()
                assert final_status(answer) == "DONE"
                assert replayed(visitor, answer[0].data["message_id"]) == answer
            assert [each.log.count(DOWN) - 1 for each in workers] == warnings
        wait_until(lambda: all(map(uses_redis, workers)))
        when_known(there, message_id)
        with following(there, message_id) as from_the_other:
            after.open()
            seen += frames
            assert list(from_the_other) == seen

    assert (text_of(seen), final_status(seen)) == ("One two three", "DONE")


def test_a_reader_on_the_other_worker_is_sent_to_history_when_redis_stays_away(on_both, fake, redis):
    here, there = on_both()
    gate = Gate()
    fake.script("One ", gate, "two")

    with here.asking() as frames:
        message_id = next(frames).data["message_id"]
        when_known(there, message_id)
        with following(there, message_id) as from_the_other:
            read_until(from_the_other, content="One ")
            with redis.stopped():
                assert [frame.data["error"]["code"] for frame in from_the_other] == ["overloaded"]
        gate.open()
        assert text_of(frames) == "One two"


def test_a_worker_that_starts_without_redis_has_limits_of_its_own_until_redis_is_there(
    on_both, workers, fake, redis, tmp_path
):
    with ExitStack() as stack:
        with redis.stopped():
            late = stack.enter_context(worker(tmp_path, fake.base_url, redis.url))
            (greedy,) = on_both("/strict", [late])
            statuses = [greedy.post(f"{API}/messages", json={"content": "Hi"}).status_code for _ in range(4)]
            assert statuses == [200, 200, 200, 429]
            assert late.log.count("WARNING") == late.log.count(DOWN) == 1
        wait_until(lambda: all(map(uses_redis, (late, *workers))))

        here, there = on_both("/strict", (late, workers[1]))
        answer = here.ask()
        assert replayed(there, answer[0].data["message_id"]) == answer
    assert PASSWORD not in late.log


def pause(fake, here, there):
    """Returns the first frame of a turn that both workers know to be paused, and the call that it waits for."""
    fake.script("Before. ", FunctionCall("showBasket"), "After.")
    frames = here.ask(**BROWSER_FUNCTIONS)
    wait_until(lambda: final_status(replayed(there, frames[0].data["message_id"])) == "WAITING_CLIENT")
    when_known(there, frames[0].data["message_id"])
    return frames[0].data, frames[-1].data["waiting_tool_call_ids"][0]


def test_what_became_of_pauses_while_redis_took_no_writes_is_written_afterwards(on_both, fake, redis):
    here, there = on_both()
    (finished, first_call), (answered, second_call) = pause(fake, here, there), pause(fake, here, there)

    with redis.full():
        submit(here, first_call)
        submit(here, second_call)
        continued(here, finished["message_id"])

    wait_until(lambda: [turn["message_id"] for turn in open_turns(there)] == [answered["message_id"]])
    assert text_of(replayed(there, finished["message_id"])) == "Before. After."
    wait_until(lambda: replayed(there, answered["message_id"])[-1].data["waiting_tool_call_ids"] == [])


def test_without_redis_a_worker_knows_which_of_its_pauses_another_has_finished(on_both, workers, fake, redis):
    here, there = on_both()
    (finished, call), (waiting, _) = pause(fake, here, there), pause(fake, here, there)
    submit(there, call)
    continued(there, finished["message_id"])
    only_one = [{"message_id": waiting["message_id"], "conversation_id": waiting["thread"]["id"]}]

    with redis.stopped():
        assert open_turns(here) == only_one
    wait_until(lambda: uses_redis(workers[0]))

    assert open_turns(here) == only_one
    stop(here, waiting["message_id"])
    assert final_status(replayed(here, waiting["message_id"])) == "CANCELED"


def test_an_answer_can_be_resumed_on_the_other_worker_at_once(on_both, fake):
    here, there = on_both()
    for _ in range(10):
        gate = Gate()
        fake.script(gate, "The whole ", "answer.")
        with here.asking() as frames:
            first = next(frames)
            with following(there, first.data["message_id"], first.id) as resumed:
                gate.open()
                rest = list(resumed)

        assert (text_of(rest), final_status(rest)) == ("The whole answer.", "DONE")


def test_open_streams_hold_no_connection_to_redis(on_both, fake, redis):
    here, there = on_both()
    gate = Gate()

    def connections_with(count, streams):
        for _ in range(count):
            fake.script("Open", gate)
            message_id = next(streams.enter_context(here.asking())).data["message_id"]
            when_known(there, message_id)
            followed = streams.enter_context(following(there, message_id))
            streams.callback(followed.close)
            read_until(followed, content="Open")
        return len(redis.client.client_list())

    with ExitStack() as streams:
        with_few = connections_with(3, streams)
        with_many = connections_with(30, streams)
        gate.open()

    # A pool may grow by the few commands that happen to overlap. Sixty more streams are open.
    assert with_many - with_few <= 6


SITE, VIEWER = "[0-9a-f]{16}", "[0-9a-f]{32}"
PAYER = f"(address-)?{VIEWER}"
KEYS = {
    f"ago:v2:{SITE}:turn:{VIEWER}:[0-9a-f-]{{36}}": "stream",
    f"ago:v2:{SITE}:open:{VIEWER}": "hash",
    f"ago:v2:{SITE}:streams:{PAYER}": "hash",
    f"ago:v2:{SITE}:replays:{PAYER}": "hash",
    f"ago:v2:{SITE}:once:record:decision:{VIEWER}:[0-9a-f-]{{36}}": "string",
    f"ago:v2:{SITE}:flag:own-(conversation|message|call):{VIEWER}:[0-9a-f-]{{36}}": "string",
    f"ago:v2:{SITE}:rate:v1:gcra:(messages|requests):{PAYER}:[0-9]+/[0-9]+": "string",
}


def is_documented(key):
    """Whether the manual's table has this key. There, `<name>` stands for one part and `...` for the rest."""
    table = (ROOT / "docs/reference/operations.md").read_text().partition("### Keys")[2].partition("\n## ")[0]
    names = re.findall(r"`(.+?)`", " ".join(re.findall(r"^\| (.+?) \|", table, re.M)))
    forms = (re.sub("<.+?>", "[^:]+", name).replace("...", ".*") for name in names)
    return any(re.fullmatch(f"ago:v2:{SITE}:{form}", key) for form in forms)


def test_every_key_has_its_documented_form_and_expires(workers, visit, fake, redis):
    here, there = (visit(f"{each.address}/strict", guest_id="guest-whose-keys-we-read") for each in workers)
    gate = Gate()
    fake.script(FunctionCall("showBasket"), "Shown", gate)
    redis.client.flushall()

    paused = here.ask(**BROWSER_FUNCTIONS)
    message_id = paused[0].data["message_id"]
    when_known(there, message_id)
    submit(there, paused[-1].data["waiting_tool_call_ids"][0])
    with there.stream("POST", f"{API}/messages/{message_id}/continue", json={}), following(there, message_id):
        keys = {key: (redis.client.type(key), redis.client.pttl(key)) for key in redis.client.keys("*")}
        # The turns of an earlier test may still be ending, and be written again after the flush.
        (turn,) = [key for key in keys if ":turn:" in key and key.endswith(message_id)]
        _, batch = redis.client.xrange(turn)[0]
        gate.open()

    forms = {key: next((form for form in KEYS if re.fullmatch(form, key)), key) for key in keys if "probe" not in key}
    assert set(forms.values()) == set(KEYS)
    assert [key for key in keys if not is_documented(key)] == []
    # A key that expired between the commands has no type, and -2 as its time to live.
    assert all(keys[key][0] in (KEYS[form], "none") for key, form in forms.items())
    assert all(lifetime != -1 and lifetime <= 86_400_000 for _, lifetime in keys.values())
    assert re.fullmatch(r"[0-9a-f]{8} 0 0 (open|paused)", batch["head"])
    assert batch["frames"].startswith(f"id: {paused[0].id}\ndata: ")


def test_a_turn_paused_on_one_worker_is_continued_on_the_other_and_replayed_whole(on_both, fake):
    here, there = on_both()
    fake.script("Look: ", FunctionCall("showBasket"), "two helmets")

    paused = here.ask(**BROWSER_FUNCTIONS)
    message_id = paused[0].data["message_id"]
    submit(there, paused[-1].data["waiting_tool_call_ids"][0])

    assert text_of(continued(there, message_id)) == "two helmets"
    wait_until(lambda: text_of(replayed(here, message_id)) == "Look: two helmets")


def test_two_tenants_on_one_redis_share_no_key_and_no_turn(workers, visit, redis):
    first, second = workers
    redis.client.flushall()
    ours, theirs = (visit(first.address + prefix, "alice").ask()[0].data for prefix in ("", "/other-tenant"))
    alice, alice_elsewhere = visit(second.address, "alice"), visit(f"{second.address}/other-tenant", "alice")

    assert replayed(alice, ours["message_id"])
    assert replayed(alice_elsewhere, theirs["message_id"])
    assert error_of(alice.get(f"/ago/turns/{theirs['message_id']}")) == (404, "not_found")
    assert error_of(alice_elsewhere.get(f"/ago/turns/{ours['message_id']}")) == (404, "not_found")
    sites = {key.split(":")[2] for each in (ours, theirs) for key in redis.client.keys(f"*{each['message_id']}")}
    assert len(sites) == 2
