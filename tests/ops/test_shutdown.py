"""SIGTERM under uvicorn. The site at /hasty gives answers half a second, and the one at the root ample time."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from ago_asgi.testing import FunctionCall, Gate, Pause
from tests.cards.support import outcome_of, press, shown
from tests.ops.processes import worker
from tests.support.servers import redis_server, wait_until
from tests.support.visitor import API, error_of, events, text_of
from tests.turns.support import NEVER_BEGAN, final_status, following, having, read_until, replayed, results_of


def terminate(server):
    """Returns once the server has begun to shut down."""

    def refuses():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.port)) != 0

    server.process.terminate()
    wait_until(refuses)


def assert_exits_cleanly(server):
    # Having shut down, uvicorn raises the signal again.
    assert server.process.wait(30) == -signal.SIGTERM
    assert "Finished server process" in server.log
    assert "Traceback" not in server.log


def assert_ends_overloaded(frames):
    last = list(frames)[-1]
    assert (last.name, last.data["status"], last.data["error"]["code"]) == ("error", "ERROR", "overloaded")


@pytest.fixture
def server(fake, tmp_path):
    with worker(tmp_path, fake.base_url) as running:
        yield running


def test_answers_that_finish_in_time_are_whole_with_or_without_a_reader(server, visit, fake):
    alice, bob = (visit(server.address, name).like_our_widget() for name in ("alice", "bob"))
    heard, unheard = Gate(), Gate()
    fake.script("Nobody ", unheard, "listens")
    fake.script("Read to ", heard, "the end")
    with bob.asking() as frames:
        next(frames)

    with alice.asking() as frames:
        seen = [next(frames)]
        with following(alice, seen[0].data["message_id"]) as in_another_tab:
            terminate(server)
            heard.open()
            seen += frames
            assert list(in_another_tab) == seen

    assert (text_of(seen), final_status(seen)) == ("Read to the end", "DONE")
    wait_until(lambda: "reply to alice: DONE" in server.log)
    assert server.process.poll() is None
    unheard.open()
    assert_exits_cleanly(server)
    assert "reply to bob: DONE 'Nobody listens'" in server.log


def test_answers_that_run_late_end_with_an_error_frame_and_ago_is_left_to_finish(server, visit, fake):
    alice, bob = (visit(f"{server.address}/hasty", name).like_our_widget() for name in ("alice", "bob"))
    with_the_vendors_sdk = visit(f"{server.address}/hasty", "carol")
    for _ in range(3):
        fake.script("Half", Gate())
    with bob.asking() as frames:
        next(frames)

    with ExitStack() as streams:
        frames = streams.enter_context(alice.asking())
        in_another_tab = streams.enter_context(following(alice, next(frames).data["message_id"]))
        to_be_cut = streams.enter_context(with_the_vendors_sdk.asking())
        terminate(server)

        assert_ends_overloaded(frames)
        assert_ends_overloaded(in_another_tab)
        read_until(to_be_cut, status="ERROR")
        with pytest.raises(httpx.RemoteProtocolError):
            next(to_be_cut)

    assert_exits_cleanly(server)
    assert server.log.count("turn outcome=overloaded") == 3
    assert "reply to bob: ERROR 'Half'" in server.log
    assert fake.requests_to("/stop") == []


def test_a_pending_approval_and_a_live_stream_end_without_waiting_for_the_deadline(server, visit, fake):
    alice = visit(server.address, "alice").like_our_widget()
    conversation_id = alice.ask()[0].data["thread"]["id"]
    fake.script(FunctionCall("host__cancel_order"), "Never")

    with alice.asking() as frames, alice.stream("GET", f"{API}/conversations/{conversation_id}/live") as response:
        approval_id = read_until(frames, type="confirmation_input")[-1].data["id"]
        live = events(response)
        assert next(live).data == {"type": "ready"}
        terminate(server)
        rest = list(frames)
        assert list(live) == []

    assert having(rest, id=approval_id, status="canceled")
    assert rest[-1].data["error"]["code"] == "action_not_done"
    assert_exits_cleanly(server)
    assert "The order was canceled." not in server.log
    assert results_of(fake) == [NEVER_BEGAN]
    assert len(fake.requests_to("/stop")) == 1


def test_a_function_is_finished_beside_an_open_question_and_only_the_deadline_cuts_one_off(server, visit, fake):
    alice, bob = visit(server.address, "alice").like_our_widget(), visit(f"{server.address}/hasty", "bob")
    fake.script(Pause(FunctionCall("host__refund", {"seconds": 1.5}), FunctionCall("host__cancel_order")))
    fake.script(FunctionCall("host__refund", {"seconds": 60}))

    with alice.asking() as in_time, bob.like_our_widget().asking() as too_slow:
        read_until(in_time, type="confirmation_input")
        wait_until(lambda: server.log.count("Paid.") == 2)
        terminate(server)
        finished, cut = list(in_time), list(too_slow)

    assert having(finished, type="confirmation_input", status="canceled")
    assert [having(frames, tool_name="refund")[-1]["status"] for frames in (finished, cut)] == ["done", "in_doubt"]
    assert cut[-1].data["error"]["code"] == "action_in_doubt"
    assert_exits_cleanly(server)
    assert (server.log.count("Booked."), results_of(fake)) == (1, [{"result": "Refunded"}, NEVER_BEGAN])


def test_a_pressed_function_is_finished_and_only_the_deadline_cuts_one_off(server, visit, fake):
    alice, bob = visit(server.address, "alice"), visit(f"{server.address}/hasty", "bob")
    quick, slow = shown(alice, fake, "find_payment", seconds=1.5), shown(bob, fake, "find_payment", seconds=60)

    with ThreadPoolExecutor() as pool:
        presses = pool.submit(press, alice, quick), pool.submit(press, bob, slow)
        wait_until(lambda: server.log.count("Paid.") == 2)
        terminate(server)

    assert [outcome_of(each.result()) for each in presses] == ["done", "in_doubt"]
    assert_exits_cleanly(server)
    assert server.log.count("Booked.") == 1


def test_a_ticket_that_the_deadline_cuts_off_is_not_created_again(fake, tmp_path, visit):
    gate = Gate()
    fake.reply_next(200, after=gate)

    def create_ticket(server):
        return error_of(visit(f"{server.address}/hasty", "alice").post(f"{API}/tickets?once=t1", json={"subject": "A"}))

    with redis_server() as (url, _), ThreadPoolExecutor() as pool:
        with worker(tmp_path, fake.base_url, url) as server:
            first = pool.submit(create_ticket, server)
            gate.wait_until_reached()
            terminate(server)
            assert first.result() == (503, "overloaded")
        with worker(tmp_path, fake.base_url, url) as server:
            assert create_ticket(server) == (409, "maybe_sent")


def test_requests_that_ago_has_not_begun_to_answer_do_not_hold_the_process(server, visit, fake):
    alice = visit(f"{server.address}/hasty", "alice")
    gate = Gate()
    for _ in range(3):
        fake.reply_next(200, after=gate)

    with ThreadPoolExecutor() as pool:
        responses = [
            pool.submit(alice.post, f"{API}/messages", json={"content": "Hello"}),
            pool.submit(alice.post, f"{API}/messages/m1/stop"),
            pool.submit(alice.get, f"{API}/conversations"),
        ]
        gate.wait_until_reached(3)
        terminate(server)

    assert [error_of(response.result()) for response in responses] == [(503, "overloaded")] * 3
    assert all("retry-after" in response.result().headers for response in responses)
    assert_exits_cleanly(server)


def test_an_answer_that_finishes_during_shutdown_is_replayed_by_another_worker(fake, tmp_path, start_site, visit):
    gate = Gate()
    fake.script("Left ", gate, "behind")

    with redis_server() as (url, _), worker(tmp_path, fake.base_url, url) as server:
        with visit(server.address, "alice").asking() as frames:
            message_id = next(frames).data["message_id"]
        terminate(server)
        gate.open()
        assert_exits_cleanly(server)

        whole = replayed(visit(start_site(redis_url=url), "alice"), message_id)

    assert (text_of(whole), final_status(whole)) == ("Left behind", "DONE")
