"""An answer that is followed by a later request or from another worker, and a worker that shuts down."""

from ago_asgi import Timeouts
from ago_asgi.testing import FunctionCall, Gate, Pause
from tests.dialects.clients import assert_valid_ag_ui, events_in
from tests.dialects.wire import AG_UI, AI_SDK
from tests.ops.processes import worker
from tests.support.servers import wait_until
from tests.turns.support import open_turns, when_known

RESUME = "/ai-sdk/thread-1/stream"


def hello(wire, **fields):
    return wire.body(wire.message("user", "Hello"), **fields)


def opened(cleanup, request):
    """Read a stream up to its first text. Returns the response, and a function that reads all of its events."""
    response = cleanup.enter_context(request)
    chunks, start = response.iter_text(), ""
    cleanup.callback(chunks.close)
    while '"delta":"One"' not in start:
        start += next(chunks)
    return response, lambda: events_in(start + "".join(chunks))


def test_an_answer_that_is_resumed_on_any_worker_is_not_abandoned(start_workers, visit, fake, cleanup):
    first, second = (visit(address, "alice") for address in start_workers(timeouts=Timeouts(abandoned=2)))
    fake.script("One", gate := Gate())
    fake.script("One", Gate())
    original, _ = opened(cleanup, first.stream("POST", AI_SDK.path, json=hello(AI_SDK)))
    when_known(second, open_turns(first)[0]["message_id"])
    _, resumed = opened(cleanup, second.stream("GET", f"/ago{RESUME}"))
    original.close()

    # This one is left later, so the timer that stops it has passed over the other.
    opened(cleanup, first.stream("POST", AI_SDK.path, json=hello(AI_SDK, id="left")))[0].close()
    wait_until(lambda: fake.requests_to("/stop"))
    gate.open()

    assert resumed()[-2:] == [{"type": "finish", "finishReason": "stop"}, "[DONE]"]
    assert len(fake.requests_to("/stop")) == 1


def test_a_replay_that_comes_in_pieces_asks_for_no_approval_that_is_over(start_shop, visit, fake, cleanup):
    alice = visit(start_shop(timeouts=Timeouts(approval=0.01)), "alice")
    fake.script(Pause(*[FunctionCall("host__cancel_order", {"order_id": 7})] * 400), "One", gate := Gate())
    with alice.stream("POST", AI_SDK.path, json=hello(AI_SDK)):
        gate.wait_until_reached()

    _, resumed = opened(cleanup, alice.stream("GET", f"/ago{RESUME}"))
    gate.open()

    assert [event for event in resumed() if "toolCallId" in event] == []


def test_a_shutdown_ends_every_stream_with_an_error(redis_url, start_site, visit, fake, cleanup, tmp_path):
    server = cleanup.enter_context(worker(tmp_path, fake.base_url, redis_url))
    here, elsewhere = visit(f"{server.address}/hasty", "alice"), visit(start_site(redis_url=redis_url), "alice")
    for _ in range(2):
        fake.script("One", Gate())
    opened(cleanup, elsewhere.stream("POST", AI_SDK.path, json=hello(AI_SDK)))
    when_known(here, open_turns(elsewhere)[0]["message_id"])
    _, followed = opened(cleanup, here.stream("GET", f"/ago{RESUME}"))
    _, own = opened(cleanup, here.stream("POST", AG_UI.path, json=hello(AG_UI, threadId="thread-2")))

    server.process.terminate()

    assert_valid_ag_ui(events := own())
    assert [event.get("code", event["type"]) for event in events[-2:]] == ["TEXT_MESSAGE_END", "overloaded"]
    assert [event["type"] for event in followed()[-5:-1]] == ["text-end", "message-metadata", "finish-step", "error"]
