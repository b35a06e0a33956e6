import asyncio
import contextvars
import json
import logging
import threading
from datetime import date

import pytest
from pydantic import BaseModel
from starlette.middleware import Middleware

from ago_asgi import Call, FunctionError, Timeouts
from ago_asgi.testing import FunctionCall, Gate, Pause
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of

from .support import BROWSER_FUNCTIONS, NEVER_BEGAN, continued, final_status, having, read_until, results_of, submit


@pytest.fixture
def ago(fake):
    return make_ago(fake.base_url, allow_anonymous=True, timeouts=Timeouts(function=20))


@pytest.fixture
def site(ago, start_site):
    return start_site(ago)


@pytest.fixture
def alice(site, visit):
    return visit(site, "alice").like_our_widget()


class Receipt(BaseModel):
    owner: str
    due: date


def test_a_function_runs_with_the_visitors_identity_and_the_answer_goes_on(ago, fake, alice):
    calls = []

    @ago.function
    async def delay_order(until: date, call: Call) -> Receipt:
        calls.append(call)
        return Receipt(owner=call.identity.id, due=until)

    fake.script("One. ", FunctionCall("host__delay_order", {"until": "2030-01-02"}), "Two.")
    frames = alice.ask()

    assert (text_of(frames), final_status(frames)) == ("One. Two.", "DONE")
    assert results_of(fake) == [{"result": {"owner": "alice", "due": "2030-01-02"}}]
    assert (calls[0].message_id, calls[0].conversation_id) == (
        frames[0].data["message_id"],
        frames[0].data["thread"]["id"],
    )
    assert having(frames, status="WAITING_CLIENT") == []
    assert [(call["tool_name"], call["status"]) for call in having(frames, type="status_message")] == [
        ("delay_order", "running"),
        ("delay_order", "done"),
    ]
    for request in (fake.requests_to("/messages")[0], fake.requests_to("/continue")[0]):
        assert [function["name"] for function in request.body["client_functions"]] == ["host__delay_order"]
        assert request.headers["authorization"] == "Bearer secret-token-of-alice"
    assert fake.requests_to("/messages")[0].body["client_functions_mode"] == "pause"


def test_the_calls_of_one_pause_run_at_once_and_sync_ones_in_threads(ago, fake, alice):
    everyone = threading.Barrier(3, timeout=15)

    @ago.function
    def meet(name: str) -> str:
        everyone.wait()
        return name

    fake.script(Pause(*(FunctionCall("host__meet", {"name": name}) for name in "abc")))
    alice.ask()

    assert sorted(outcome["result"] for outcome in results_of(fake)) == ["a", "b", "c"]


def test_invalid_arguments_go_back_to_the_agent_which_tries_again(ago, fake, alice):
    @ago.function
    def double(number: int) -> int:
        return number * 2

    attempts = [{"number": "many"}, {}, {"number": 1, "call": "x"}, {"number": "21"}]
    fake.script(FunctionCall("host__double", arguments) for arguments in attempts)
    alice.ask()

    wrong_type, missing, extra, right = results_of(fake)
    assert "number: Input should be a valid integer" in wrong_type["error"]
    assert "number: Field required" in missing["error"]
    assert "call: Extra inputs" in extra["error"]
    assert right == {"result": 42}


def test_an_exception_is_logged_and_only_a_function_error_reaches_the_agent(ago, fake, alice, caplog):
    @ago.function
    async def fail(how: str):
        raise {"politely": FunctionError("No such order."), "badly": KeyError("internal\nforged line")}.get(
            how, asyncio.CancelledError()
        )

    fake.script([FunctionCall("host__fail", {"how": how}) for how in ("politely", "badly", "")], "Sorry.")
    frames = alice.ask()

    assert results_of(fake) == [{"error": "No such order."}, *[{"error": "The call failed."}] * 2]
    assert (text_of(frames), len(having(frames, status="failed"))) == ("Sorry.", 3)
    assert "KeyError" in caplog.text
    assert "\nforged line" not in caplog.text
    assert "internal" not in str(frames)


def test_a_function_that_outlasts_its_timeout_fails_even_if_it_ignores_cancellation(fake, start_site, visit):
    ago, release = make_ago(fake.base_url, timeouts=Timeouts(function=0.05)), Gate()

    @ago.function
    async def stubborn():
        try:
            await asyncio.Future()
        except asyncio.CancelledError:
            await release._hold()

    fake.script(FunctionCall("host__stubborn"), "Later.")

    assert text_of(visit(start_site(ago), "alice").ask()) == "Later."
    assert "too long" in results_of(fake)[0]["error"]
    release.open()


@pytest.mark.parametrize("letter", ["x", "é", '"', "😀"])
def test_a_result_over_the_cap_is_cut_and_says_so(ago, fake, alice, letter):
    ago.function(name="long", max_result_bytes=500)(lambda: letter * 1000)
    fake.script(FunctionCall("host__long"))
    alice.ask()

    result = results_of(fake)[0]["result"]
    assert result["truncated"] is True
    assert 450 < len(json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode()) <= 500


def test_an_agent_that_never_stops_calling_is_stopped(ago, fake, alice):
    ago.function(name="again")(lambda: "again")
    fake.script(FunctionCall("host__again") for _ in range(100))

    frames = alice.ask()

    assert frames[-1].name == "error"
    wait_until(lambda: results_of(fake) == [*[{"result": "again"}] * 25, NEVER_BEGAN])
    wait_until(lambda: fake.requests_to("/stop"))


@pytest.mark.parametrize(("outcome", "last"), [("fine", "done"), ("broken", "failed")])
@pytest.mark.parametrize("kind", ["async", "sync"])
def test_progress_shows_each_step_running_and_then_how_it_ended(ago, fake, alice, kind, outcome, last):
    async def async_work(call: Call):
        await call.progress("Asking")
        await call.progress("Packing")
        assert outcome == "fine"

    def sync_work(call: Call):
        call.progress("Asking")
        call.progress("Packing")
        assert outcome == "fine"

    ago.function(name="work")(async_work if kind == "async" else sync_work)
    fake.script(FunctionCall("host__work"))

    steps = having(alice.ask(), type="progress_indicator")

    expected = [("Asking", "running"), ("Asking", "done"), ("Packing", "running"), ("Packing", last)]
    assert [(step["message"], step["status"]) for step in steps] == expected
    assert steps[0]["id"] == steps[1]["id"] != steps[2]["id"] == steps[3]["id"]


def test_functions_see_the_requests_context_variables(ago, fake, start_site, visit):
    shop = contextvars.ContextVar("shop")

    def set_shop(app):
        async def with_shop(*arguments):
            shop.set("Lyon")
            await app(*arguments)

        return with_shop

    ago.function(name="where")(lambda: shop.get())
    fake.script(FunctionCall("host__where"))
    visit(start_site(ago, middleware=[Middleware(set_shop)]), "alice").ask()

    assert results_of(fake) == [{"result": "Lyon"}]


def test_a_function_is_neither_offered_nor_run_where_it_is_not_available(ago, fake, site, visit):
    ran = []
    ago.function(name="members")(lambda: ran.append("members"))
    ago.function(name="anyone", available=lambda identity: True)(lambda: ran.append("anyone"))
    ago.function(name="broken", available=lambda identity: 1 / 0)(lambda: ran.append("broken"))
    fake.script(*(FunctionCall(f"host__{name}") for name in ("members", "anyone", "broken", "unknown")))

    visit(site).ask()

    assert [function["name"] for function in fake.requests[0].body["client_functions"]] == ["host__anyone"]
    assert ran == ["anyone"]
    assert ["error" in result for result in results_of(fake)] == [True, False, True, True]


@pytest.mark.parametrize("rewritten", ["Two!", "One. Two!"])
def test_a_rewrite_after_a_pause_keeps_the_text_from_before_it_once(ago, fake, alice, rewritten):
    ago.function(name="look")(lambda: 1)
    fake.script("One. ", FunctionCall("host__look"), "Two.", {"full_content": rewritten})

    assert text_of(alice.ask()) == "One. Two!"


@pytest.mark.parametrize("server_first", [True, False])
def test_a_mixed_pause_reaches_the_browser_only_once_ours_is_submitted(fake, visit_both, server_first):
    gate = Gate()

    async def look():
        await gate._hold()

    here, there = visit_both(lambda ago: ago.function(look))
    calls = [FunctionCall("host__look"), FunctionCall("showBasket")]
    fake.script("One. ", Pause(*(calls if server_first else reversed(calls)), bare="before"), "Two.")
    with here.asking(**BROWSER_FUNCTIONS) as frames:
        early = read_until(frames, status="running")
        ids = early[0].data

        def history():
            return there.get(f"{API}/conversations/{ids['thread']['id']}").json()["messages"][-1]

        assert history()["status"] == "IN_PROGRESS"
        assert [call["type"] for call in history()["tool_call_data"]] == ["status_message"]
        assert error_of(here.post(f"{API}/messages/{ids['message_id']}/continue")) == (409, "turn_running")
        gate.open()
        late = list(frames)

    (call,) = having(early + late, type="client_function")
    assert late[-1].data["waiting_tool_call_ids"] == [call["id"]]
    assert history()["status"] == "WAITING_CLIENT"
    assert submit(there, call["id"]).json()["resume"]["ready"]
    assert text_of(continued(there, ids["message_id"])) == "Two."


def test_for_a_browser_that_knows_no_pauses_the_turn_continues(fake, visit_both):
    here, there = visit_both(lambda ago: ago.function(name="look")(lambda: 1))
    fake.script("One. ", Pause(FunctionCall("showBasket"), FunctionCall("undeclared")), "Two.")
    with here.asking(client_functions=BROWSER_FUNCTIONS["client_functions"]) as frames:
        early = read_until(frames, type="client_function")
        submit(there, early[-1].data["id"])
        everything = early + list(frames)

    assert (text_of(everything), having(everything, status="WAITING_CLIENT")) == ("One. Two.", [])
    assert results_of(fake) == [{"result": "ok"}, {"error": "The page did not answer this call."}]


def test_agos_races_around_a_pause_do_not_stop_the_turn(ago, fake, alice):
    ago.function(name="look")(lambda: 1)
    fake.omits_resume, fake.early_continues = True, 2
    fake.script(FunctionCall("host__look"), "Found.")

    assert text_of(alice.ask()) == "Found."
    assert len(fake.requests_to("/continue")) == 3


def test_a_continue_that_is_always_refused_fails_visibly(ago, fake, alice, monkeypatch, caplog):
    monkeypatch.setattr("ago_asgi.upstream.client.CONTINUE_WAITS", (0, 0))
    ago.function(name="look")(lambda: 1)
    fake.early_continues = 1000
    fake.script("One. ", FunctionCall("host__look"), "Two.")

    frames = alice.ask()

    assert (text_of(frames), frames[-1].data["error"]["code"]) == ("One. ", "action_done")
    assert "would not continue" in caplog.text


def test_a_pause_goes_on_although_ago_leaves_its_stream_open(ago, fake, alice):
    ago.function(name="look")(lambda: 1)
    call = {"tool_call_data": True, "type": "client_function", "id": "call-1", "function_name": "host__look"}
    gate = Gate()
    fake.script(call, {"status": "WAITING_CLIENT", "waiting_tool_call_ids": ["call-1"]}, gate, "Found.")

    with alice.asking() as frames:
        read_until(frames, status="done")
        read_until(frames, status="IN_PROGRESS")
        gate.open()
        assert text_of(frames) == "Found."
    assert results_of(fake) == [{"result": 1}]


def test_a_call_when_nothing_is_offered_is_not_blamed_on_the_tenant(ago, fake, alice, caplog):
    ago.function(name="look", available=lambda identity: False)(lambda: 1)
    fake.script(FunctionCall("host__look"), "Done.")

    assert text_of(alice.ask()) == "Done."
    assert "was offered none" in caplog.text
    assert "pause support" not in caplog.text


def test_a_backend_without_pauses_is_logged_and_runs_nothing(ago, fake, alice, caplog):
    ran = []
    ago.function(name="look")(lambda: ran.append(1))
    fake.supports_pause = False
    fake.script(Pause(FunctionCall("host__look"), FunctionCall("showBasket")), "Done.")

    frames = alice.ask(**BROWSER_FUNCTIONS)

    assert (text_of(frames), final_status(frames), ran) == ("Done.", "DONE", [])
    assert len(having(frames, function_name="showBasket")) == 1
    assert [record.levelno for record in caplog.records if "lack pause support" in record.message] == [logging.ERROR]


@pytest.mark.parametrize(
    ("rewrite", "shown"),
    [("A. B.  C.", "A. B.  C."), ("A.\nB. C.", "A.\nB. C."), ("B. C.", "B. C."), ("C.", "B. C.")],
)
def test_a_rewrite_after_both_kinds_of_pause_repeats_no_text(ago, fake, alice, rewrite, shown):
    ago.function(name="look")(lambda: "ok")
    fake.script("A. ", FunctionCall("showBasket"), "B. ", FunctionCall("host__look"), {"full_content": rewrite})
    first = alice.ask(**BROWSER_FUNCTIONS)
    submit(alice, having(first, type="client_function")[0]["id"])

    assert text_of(continued(alice, first[0].data["message_id"], **BROWSER_FUNCTIONS)) == shown


def test_a_turn_that_pauses_after_a_newer_message_runs_nothing_and_is_stopped_at_ago(ago, fake, alice):
    ran, gate = [], Gate()
    ago.function(name="look")(lambda: ran.append("look"))
    fake.script("One. ", gate, FunctionCall("host__look"))

    with alice.asking() as frames:
        ids = next(frames).data
        alice.ask(conversation_id=ids["thread"]["id"])
        gate.open()
        assert final_status(list(frames)) == "CANCELED"

    wait_until(lambda: fake.requests_to(f"/{ids['message_id']}/stop"))
    assert ran == []
