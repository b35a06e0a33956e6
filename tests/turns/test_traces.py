"""Calls and presses in OpenTelemetry."""

import threading
from typing import Annotated

import pytest
from fastapi import Depends, FastAPI
from opentelemetry import trace
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes as gen_ai
from opentelemetry.semconv.attributes.error_attributes import ERROR_TYPE

from ago_asgi import Ask, Identity
from ago_asgi.testing import FunctionCall, Pause
from tests.cards.support import press, shown, with_button
from tests.support.otel import PAGE_SPAN_ID
from tests.support.servers import serve, wait_until
from tests.support.site import make_ago

from .support import BROWSER_FUNCTIONS, continued, decide, having, read_until, stop, submit


def query(name):
    with trace.get_tracer("shop").start_as_current_span(f"query {name}"):
        return "private"


@pytest.fixture
def app(fake, otel):
    """A site whose requests have spans, as under an instrumentor."""
    app = FastAPI()
    app.state.ago = make_ago(fake.base_url, agent="support", identify=lambda request: Identity("alice"))
    app.mount("/ago", app.state.ago)

    def with_span(inner):
        async def traced(scope, receive, send):
            with trace.get_tracer("shop").start_as_current_span(scope.get("path", "lifespan").rpartition("/")[2]):
                await inner(scope, receive, send)

        return traced

    app.add_middleware(with_span)
    return app


@pytest.fixture
def ago(app):
    return app.state.ago


@pytest.fixture
def alice(app, cleanup, visit):
    return visit(cleanup.enter_context(serve(app))).like_our_widget()


def test_each_call_is_under_the_turn_and_above_its_own_spans(app, ago, alice, fake, otel):
    async def in_task(note: str):
        return query("task")

    ago.function(in_task)
    ago.function(name="in_thread")(lambda: query("thread"))
    ago.include_routes(app, app.get("/orders")(lambda: query("route")), name="orders")
    calls = FunctionCall("host__in_task", {"note": "private"}), FunctionCall("host__in_thread")
    fake.script(Pause(*calls), FunctionCall("host__orders"), "private")
    # A page that is traced sends this, and the route's request must not take it for its own.
    alice.headers["traceparent"] = f"00-{'a' * 32}-{PAGE_SPAN_ID:016x}-01"

    ids = alice.ask("private")[0].data

    turn = ["ago.turn", "messages"]
    assert otel.above("query task") == ["execute_tool in_task", *turn]
    assert otel.above("query thread") == ["execute_tool in_thread", *turn]
    assert otel.above("query route") == ["orders", "execute_tool orders", *turn]
    assert {
        gen_ai.GEN_AI_OPERATION_NAME: "invoke_agent",
        gen_ai.GEN_AI_RESPONSE_ID: ids["message_id"],
        "gen_ai.conversation.id": ids["thread"]["id"],
        "gen_ai.agent.id": "support",
        "ago.outcome": "done",
    }.items() <= otel.span("ago.turn").attributes.items()
    call = otel.span("execute_tool in_task").attributes
    assert (call[gen_ai.GEN_AI_OPERATION_NAME], call["gen_ai.tool.name"]) == ("execute_tool", "in_task")
    assert fake.requests_to(f"/{call['gen_ai.tool.call.id']}/submit")
    assert not [span.name for span in otel.spans() if "private" in span.to_json()]


def test_failures_have_a_type_and_no_text_and_the_histogram_counts_by_function_and_outcome(ago, alice, fake, otel):
    @ago.function
    def broken(number: int):
        raise KeyError("private")

    fake.script([FunctionCall("host__broken", {"number": number}) for number in (1, 2, "private")])
    alice.ask()
    fake.script(FunctionCall("host__private"), {"status": "ERROR"})
    alice.ask()

    failed = [span for span in otel.spans() if span.status.status_code is trace.StatusCode.ERROR]
    assert [(span.name, span.attributes[ERROR_TYPE]) for span in failed] == [
        *[("execute_tool broken", "KeyError")] * 2,
        ("execute_tool broken", "invalid"),
        ("execute_tool _OTHER", "not_offered"),
        ("ago.turn", "error"),
    ]
    assert not [span.name for span in otel.spans() if "private" in span.to_json()]
    points = otel.points()["ago.call.duration"]
    counts = {(point.attributes["gen_ai.tool.name"], point.attributes["ago.outcome"]): point.count for point in points}
    assert counts == {("broken", "failed"): 2, ("broken", "invalid"): 1, ("_OTHER", "not_offered"): 1}


def test_a_question_is_inside_the_calls_span_and_declining_is_no_error(ago, alice, fake, otel):
    ago.function(name="refund", confirm=lambda: query("question"))(lambda: None)
    fake.script(FunctionCall("host__refund"))

    with alice.asking() as frames:
        decide(alice, read_until(frames, type="confirmation_input")[-1].data["id"], "reject")
        list(frames)

    span = otel.span("execute_tool refund")
    assert (otel.above("query question")[0], span.attributes["ago.outcome"]) == (span.name, "rejected")
    assert span.status.is_ok


def test_a_call_that_outlasts_a_stop_stays_under_its_turn(ago, alice, fake, otel):
    release = threading.Event()
    ago.function(name="slow")(lambda: release.wait(30))
    fake.script(FunctionCall("host__slow"))

    with alice.asking() as frames:
        stop(alice, read_until(frames, tool_name="slow")[0].data["message_id"])
        list(frames)
    assert otel.span("ago.turn").attributes["ago.outcome"] == "canceled"
    release.set()

    assert otel.span("execute_tool slow").attributes["ago.outcome"] == "done"
    assert otel.above("execute_tool slow") == ["ago.turn", "messages"]


def test_calls_before_a_pause_for_the_browser_have_their_parent_even_if_nobody_continues(ago, alice, fake, otel):
    ago.function(name="look")(lambda: None)
    fake.script(FunctionCall("host__look"), FunctionCall("showBasket"), "Done.")

    first = alice.ask(**BROWSER_FUNCTIONS)

    assert otel.above("execute_tool look") == ["ago.turn", "messages"]
    submit(alice, having(first, type="client_function")[0]["id"])
    continued(alice, first[0].data["message_id"])
    turns = [span.attributes["ago.outcome"] for span in otel.spans() if span.name == "ago.turn"]
    assert (turns, [point.count for point in otel.points()["ago.turn.duration"]]) == (["paused", "done"], [1])


def test_a_press_is_under_its_request_and_counts_once(ago, alice, fake, otel):
    with_button(lambda: query("press"), name="add", confirm=True)(ago)
    card = shown(alice, fake)

    press(alice, card, {"digest": press(alice, card).json()["question"]["id"]})

    wait_until(lambda: [span.name for span in otel.spans()].count("press") == 2)
    assert otel.above("query press") == ["execute_tool add", "press"]
    presses = [point for point in otel.points()["ago.call.duration"] if point.attributes["ago.call.by"] == "button"]
    assert [(point.attributes["ago.outcome"], point.count) for point in presses] == [("done", 1)]


def test_no_span_holds_an_answer_that_a_failure_quotes(ago, alice, fake, otel):
    def session():
        yield

    def unlock(pin: Annotated[str, Ask("PIN?")], db: Annotated[None, Depends(session)]):
        raise LookupError(pin)

    with_button(unlock)(ago)
    card = shown(alice, fake)

    answer = {"digest": press(alice, card).json()["question"]["id"], "formData": {"pin": "my-own-pin"}}
    assert press(alice, card, answer).json()["outcome"] == "failed"

    wait_until(lambda: [span.name for span in otel.spans()].count("press") == 2)
    recorded = "".join(span.to_json() for span in otel.spans())
    assert ("LookupError" in recorded, "my-own-pin" in recorded) == (True, False)
