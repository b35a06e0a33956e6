import gc
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ago_asgi import Limits, Timeouts
from ago_asgi.state.log import Turn
from ago_asgi.testing import Cut, FunctionCall, Gate, Pause
from tests.support.servers import wait_until
from tests.support.visitor import API, error_of, text_of

from .support import (
    BROWSER_FUNCTIONS,
    continued,
    final_status,
    following,
    having,
    open_turns,
    read_until,
    replayed,
    stop,
    submit,
    when_known,
)

WORDS = [f"wörd{number} " for number in range(200)]


def test_an_answer_cut_at_random_points_arrives_whole_and_once(fake, visit_both):
    here, there = visit_both(limits=Limits(requests=None, streams_per_visitor=None))
    for seed in range(8):
        rng = random.Random(seed)
        # The agent is held at some of the cuts, so that readers meet both live and stored frames.
        cuts = sorted(rng.sample(range(1, 200), 10))
        gates = {cut: Gate() for cut in cuts if rng.random() < 0.3}
        fake.script([gates.get(place, []), word] for place, word in enumerate(WORDS))
        with here.asking() as frames:
            seen = list(itertools.islice(frames, cuts[0] + 1))
        message_id = seen[0].data["message_id"]
        wait_until(lambda: _is_there(there, message_id))  # noqa: B023
        for cut, next_cut in itertools.pairwise([*cuts, None]):
            with following(rng.choice([here, there]), message_id, seen[-1].id) as frames:
                if cut in gates:
                    gates[cut].open()
                seen += itertools.islice(frames, next_cut and next_cut - cut)

        assert text_of(seen) == "".join(WORDS)
        assert final_status(seen) == "DONE"
        assert len(fake.requests_to("/messages")) == seed + 1
    assert fake.requests_to("/stop") == []


def _is_there(visitor, message_id):
    with visitor.stream("GET", f"/ago/turns/{message_id}") as response:
        return response.status_code == 200


def test_session_lists_a_turn_while_it_runs(fake, visit_both):
    here, there = visit_both()
    gate = Gate()
    fake.script("Hel", gate, "lo")
    with here.asking() as frames:
        first = next(frames).data
    when_known(there, first["message_id"])

    assert open_turns(there) == [{"message_id": first["message_id"], "conversation_id": first["thread"]["id"]}]
    gate.open()
    assert text_of(replayed(there, first["message_id"])) == "Hello"
    wait_until(lambda: open_turns(there) == [])


def test_stop_from_any_worker_ends_the_turn_for_every_reader(fake, visit_both):
    here, there = visit_both()
    fake.script("Hel", Gate(), "lo")
    with here.asking() as frames:
        message_id = read_until(frames, content="Hel")[0].data["message_id"]
        when_known(there, message_id)
        with following(there, message_id) as followed:
            assert stop(there, message_id).status_code == 200
            assert final_status(list(followed)) == final_status(list(frames)) == "CANCELED"


def test_a_replay_crosses_pauses_without_calling_anything_again(fake, visit_both):
    here, there = visit_both()
    fake.script("One. ", Pause(FunctionCall("showBasket"), bare="after"), "Two.")
    first = here.ask(**BROWSER_FUNCTIONS)
    message_id = first[0].data["message_id"]
    when_known(there, message_id)
    submit(there, having(first, tool_call_data=True)[0]["id"])
    continued(there, message_id)

    for visitor in (here, there):
        wait_until(lambda: text_of(replayed(visitor, message_id)) == "One. Two.")  # noqa: B023
        frames = replayed(visitor, message_id)
        assert having(frames, type="client_function") == having(frames, status="WAITING_CLIENT") == []
        assert text_of(replayed(visitor, message_id, after=first[-1].id)) == "Two."
        wait_until(lambda: open_turns(visitor) == [])  # noqa: B023


@pytest.mark.parametrize("whole", ["Two!", "One. Two!"])
def test_a_full_content_after_a_pause_is_replayed_with_the_text_before_it(fake, visit_both, whole):
    here, there = visit_both()
    fake.script("One. ", FunctionCall("showBasket"), "Two.", {"full_content": whole})
    first = here.ask(**BROWSER_FUNCTIONS)
    message_id = first[0].data["message_id"]
    submit(there, having(first, tool_call_data=True)[0]["id"])
    continued(there, message_id)

    for visitor in (here, there):
        wait_until(lambda: final_status(replayed(visitor, message_id)) == "DONE")  # noqa: B023
        assert text_of(replayed(visitor, message_id)) == "One. Two!"
        assert text_of(replayed(visitor, message_id, after=first[-1].id)) == "One. Two!"


def test_a_replay_of_a_paused_turn_holds_only_the_calls_that_are_owed(fake, visit_both):
    here, there = visit_both()
    fake.script(Pause(FunctionCall("showBasket", {"n": 1}), FunctionCall("showBasket", {"n": 2}), bare="before"))
    first = here.ask(**BROWSER_FUNCTIONS)
    answered, owed = having(first, tool_call_data=True)
    submit(here, answered["id"])

    frames = replayed(there, first[0].data["message_id"])

    assert having(frames, type="client_function") == [owed]
    assert frames[-1].data["waiting_tool_call_ids"] == [owed["id"]]


@pytest.mark.parametrize("ending", ["stop", "newer message"])
def test_a_paused_turn_is_over_after(fake, visit_both, ending):
    here, there = visit_both()
    fake.script(FunctionCall("showBasket"))
    first = here.ask(**BROWSER_FUNCTIONS)[0].data
    wait_until(lambda: having(replayed(there, first["message_id"]), status="WAITING_CLIENT"))

    if ending == "stop":
        stop(there, first["message_id"])
    else:
        there.ask(conversation_id=first["thread"]["id"])

    wait_until(lambda: open_turns(here) == [])
    frames = replayed(here, first["message_id"])
    assert (final_status(frames), having(frames, type="client_function")) == ("CANCELED", [])


def test_a_turn_that_pauses_while_a_newer_message_is_on_its_way_is_over(fake, visit_both):
    arrived, may_leave, gate = threading.Event(), threading.Event(), Gate()

    def slow_context(identity):
        arrived.set()
        return {"in_time": may_leave.wait(30)}

    here, there = visit_both(lambda ago: ago.context("slow")(slow_context))
    fake.script("One. ", gate, FunctionCall("showBasket"))
    may_leave.set()
    with ThreadPoolExecutor() as pool, here.asking(**BROWSER_FUNCTIONS) as frames:
        first = next(frames).data
        when_known(there, first["message_id"])
        arrived.clear()
        may_leave.clear()
        newer = pool.submit(there.ask, conversation_id=first["thread"]["id"])
        assert arrived.wait(30)
        gate.open()
        assert final_status(list(frames)) == "WAITING_CLIENT"
        may_leave.set()

    assert final_status(newer.result()) == "DONE"
    wait_until(lambda: open_turns(here) == [])
    assert final_status(replayed(here, first["message_id"])) == "CANCELED"


def test_a_strangers_turn_looks_like_one_that_never_existed(start_workers, visit):
    first, second = start_workers(allow_anonymous=True)
    for owner, same in ((visit(first, "alice"), visit(second, "alice")), (visit(first), visit(second))):
        message_id = owner.ask()[0].data["message_id"]
        assert replayed(same, message_id)
        for stranger in (visit(second, "bob"), visit(second, guest_id="another-guest-0123456789")):
            refused, unknown = stranger.get(f"/ago/turns/{message_id}"), stranger.get("/ago/turns/never-was")
            assert error_of(refused) == (404, "not_found")
            assert (refused.content, refused.headers.keys()) == (unknown.content, unknown.headers.keys())


def test_a_failed_turn_replays_its_error_and_ends_cleanly(fake, visit_both):
    here, there = visit_both()
    gate = Gate()
    fake.script("Hel", gate, Cut())
    with here.asking() as frames:
        message_id = read_until(frames, content="Hel")[0].data["message_id"]
    gate.open()
    del there.headers["X-Ago-Viewer"]

    frames = replayed(there, message_id)

    assert (text_of(frames), frames[-1].name, frames[-1].data["error"]["code"]) == ("Hel", "error", "upstream_error")


@pytest.mark.parametrize("last_event_id", ["nonsense", "00000000.1", "{segment}.999", "{segment}.-1", "{segment}."])
def test_an_id_that_names_no_frame_is_refused_and_not_guessed_at(alice, last_event_id):
    first = alice.ask()[0]
    headers = {"Last-Event-ID": last_event_id.format(segment=first.id.partition(".")[0])}

    assert error_of(alice.get(f"/ago/turns/{first.data['message_id']}", headers=headers)) == (404, "not_found")


def test_an_id_ahead_of_a_running_turn_never_gives_a_clean_end(fake, visit_both):
    here, there = visit_both()
    gate = Gate()
    fake.script("Hel", gate, "lo")
    with here.asking() as frames:
        first = next(frames)
    message_id, ahead = first.data["message_id"], f"{first.id.partition('.')[0]}.999"

    assert error_of(here.get(f"/ago/turns/{message_id}", headers={"Last-Event-ID": ahead})) == (404, "not_found")
    if there.base_url != here.base_url:
        when_known(there, message_id)
        with following(there, message_id, ahead) as frames:
            gate.open()
            assert [frame.name for frame in frames] == ["error"]


def test_a_turn_whose_start_is_unknown_here_is_not_replayed_short(fake, start_site, visit):
    here, there = visit(start_site(), "alice"), visit(start_site(), "alice")
    fake.script("One. ", FunctionCall("showBasket"), "Two.")
    first = here.ask(**BROWSER_FUNCTIONS)
    submit(there, having(first, tool_call_data=True)[0]["id"])
    continued(there, first[0].data["message_id"])

    assert error_of(there.get(f"/ago/turns/{first[0].data['message_id']}")) == (404, "not_found")


def test_the_oldest_finished_turns_make_way_and_a_running_one_stays(fake, start_site, visit):
    alice = visit(start_site(limits=Limits(replay_bytes=30_000)), "alice")
    fake.script("x" * 40_000, Gate())
    with alice.asking() as frames:
        running = next(frames).data["message_id"]
    finished = []
    for _ in range(4):
        fake.script("y" * 10_000)
        finished.append(alice.ask()[0].data["message_id"])

    assert [_is_there(alice, id) for id in (running, *finished)] == [True, False, False, True, True]


def test_a_paused_turn_makes_way_only_for_other_paused_ones(fake, start_site, visit):
    alice = visit(start_site(limits=Limits(replay_bytes=30_000)), "alice")

    def turn(*steps):
        fake.script("y" * 10_000, *steps)
        return alice.ask(**BROWSER_FUNCTIONS)[0].data["message_id"]

    ids = [turn(FunctionCall("showBasket")), turn(), turn()]
    assert [_is_there(alice, id) for id in ids] == [True, False, True]
    ids += [turn(FunctionCall("showBasket")) for _ in range(2)]
    assert [_is_there(alice, id) for id in ids] == [False, False, False, True, True]


def test_a_finished_turn_expires(start_site, visit):
    alice = visit(start_site(timeouts=Timeouts(replay=0.05), limits=Limits(requests=None)), "alice")
    message_id = alice.ask()[0].data["message_id"]

    assert wait_until(lambda: not _is_there(alice, message_id))


def test_turns_leave_the_memory_of_a_worker_that_gets_no_more_requests(fake, start_site, visit):
    alice = visit(start_site(timeouts=Timeouts(replay=0.5)), "alice")
    fake.script(FunctionCall("showBasket"))
    ids = {alice.ask(**BROWSER_FUNCTIONS)[0].data["message_id"], alice.ask()[0].data["message_id"]}

    def in_memory():
        gc.collect()
        return [each for each in gc.get_objects() if type(each) is Turn and each.message_id in ids]

    assert wait_until(lambda: not in_memory())


def test_authorize_judges_a_replay(start_site, visit):
    actions = []
    alice = visit(start_site(authorize=lambda _, __, action: actions.append(action) or action.name == "send"), "alice")
    message_id = alice.ask()[0].data["message_id"]

    assert error_of(alice.get(f"/ago/turns/{message_id}")) == (403, "forbidden")
    assert (actions[-1].name, actions[-1].message_id) == ("replay", message_id)


def test_a_result_without_resume_and_an_early_continue_do_not_hang_a_browsers_pause(fake, alice):
    fake.omits_resume, fake.early_continues = True, 2
    fake.script(FunctionCall("showBasket"), "Shown.")
    first = alice.ask(**BROWSER_FUNCTIONS)
    message_id = first[0].data["message_id"]

    resume = submit(alice, having(first, tool_call_data=True)[0]["id"]).json()["resume"]

    assert resume == {"message_id": message_id, "ready": True}
    assert text_of(continued(alice, message_id)) == "Shown."
    assert alice.post(f"{API}/messages/{message_id}/continue", json={}).status_code == 409
