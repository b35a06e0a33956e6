"""A server function runs at most once, and only for a visitor who may still use it."""

import asyncio
import json
import threading

import pytest

from ago_asgi import Identity
from ago_asgi.testing import End, FunctionCall, Pause
from tests.support.servers import redis_server, reserved_port
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of

from .support import BROWSER_FUNCTIONS, continued, decide, having, read_until, results_of, submit


@pytest.fixture
def shop():
    class Shop:
        def __init__(self):
            self.admins, self.refunds, self.actions = {"alice"}, [], []

        def prepare(self, ago, confirm=True):
            @ago.function(confirm=confirm, available=lambda identity: identity.id in self.admins)
            async def refund():
                self.refunds.append("paid")

        def authorize(self, request, identity, action):
            self.actions.append((action.name, action.function))
            return True

    return Shop()


def test_a_visitor_who_was_demoted_while_asked_cannot_confirm(fake, visit_both, shop):
    here, there = visit_both(shop.prepare)
    fake.script(FunctionCall("host__refund"), "Not done.")

    with here.asking() as frames:
        approval = read_until(frames, type="confirmation_input")[-1].data
        shop.admins.clear()
        assert error_of(decide(there, approval["id"])) == (403, "forbidden")
        rest = list(frames)
    shop.admins.add("alice")

    assert error_of(decide(there, approval["id"])) == (404, "not_found")
    assert having(rest, id=approval["id"])[0]["status"] == "canceled"
    assert (shop.refunds, results_of(fake)) == ([], [{"error": "There is no such function."}])
    assert text_of(rest) == "Not done."


@pytest.mark.parametrize("decision", ["confirm", "reject"])
def test_authorize_is_told_which_function_a_decision_is_about(fake, visit_both, shop, decision):
    here, there = visit_both(shop.prepare, authorize=shop.authorize)
    fake.script(FunctionCall("host__refund"))

    with here.asking() as frames:
        approval = read_until(frames, type="confirmation_input")[-1].data
        assert decide(there, approval["id"], decision).status_code == 200

    assert shop.actions[-2:] == [("send", None), (decision, "refund")]


def test_a_confirm_waits_while_the_log_cannot_be_read(fake, start_site, visit, shop):
    with redis_server() as (url, _):
        agos = [make_ago(fake.base_url, redis_url=url) for _ in range(2)]
        for ago in agos:
            shop.prepare(ago)
        here, there = [visit(start_site(ago), "alice") for ago in agos]
        fake.script(FunctionCall("host__refund"))
        with here.asking() as frames:
            approval = read_until(frames, type="confirmation_input")[-1].data

    assert (error_of(decide(there, approval["id"])), shop.refunds) == ((503, "overloaded"), [])
    assert decide(here, approval["id"], "reject").status_code == 200


@pytest.mark.parametrize("status", ["done", "waiting_input"])
def test_a_call_that_ago_repeats_after_a_continue_on_another_worker_does_not_run_again(fake, visit_both, shop, status):
    here, there = visit_both(lambda ago: shop.prepare(ago, confirm=False))

    def repeat(prompt):
        call_id = fake.requests_to("/submit")[0].path.split("/")[-2]
        call = {"tool_call_data": True, "type": "client_function", "status": "waiting_input"}
        return [
            {**call, "id": call_id, "status": status, "function_name": "host__refund"},
            {**call, "id": "second", "function_name": "showBasket"},
            {"status": "WAITING_CLIENT"},
        ]

    fake.script(Pause(FunctionCall("host__refund"), FunctionCall("showBasket")), repeat)
    first = here.ask(**BROWSER_FUNCTIONS)
    submit(there, having(first, type="client_function")[0]["id"])

    rest = continued(there, first[0].data["message_id"])

    assert shop.refunds == ["paid"]
    assert having(rest, status="WAITING_CLIENT")[0]["waiting_tool_call_ids"] == ["second"]
    assert len(fake.requests_to("/submit")) == 2
    assert "host__" not in str(rest) + there.get(f"{API}/conversations").text


@pytest.mark.parametrize("redis", [None, "down"])
def test_with_no_record_of_it_a_repeated_call_that_has_a_result_in_the_history_does_not_run_again(
    fake, start_site, visit, shop, redis
):
    agos = [make_ago(fake.base_url, redis_url=redis and f"redis://127.0.0.1:{reserved_port()}") for _ in range(2)]
    for ago in agos:
        shop.prepare(ago, confirm=False)
    here, there = (visit(start_site(ago), "alice") for ago in agos)

    def repeat(prompt):
        # As bytes, which leave the stand-in's history as it is.
        call = {"tool_call_data": True, "type": "client_function", "status": "waiting_input"}
        refund = {**call, "id": fake.requests_to("/submit")[0].path.split("/")[-2], "function_name": "host__refund"}
        frames = refund, {**call, "id": "second", "function_name": "showBasket"}, {"status": "WAITING_CLIENT"}
        return [*(f"data: {json.dumps(frame)}\n\n".encode() for frame in frames), End()]

    fake.script(Pause(FunctionCall("host__refund"), FunctionCall("showBasket")), repeat)
    first = here.ask(**BROWSER_FUNCTIONS)
    submit(there, having(first, type="client_function")[0]["id"])

    rest = continued(there, first[0].data["message_id"])

    assert (shop.refunds, rest[-1].data["waiting_tool_call_ids"]) == (["paid"], ["second"])


async def test_the_python_client_asks_again_whether_an_approved_function_is_available(fake, shop):
    ago = make_ago(fake.base_url)
    shop.prepare(ago)
    fake.script(FunctionCall("host__refund"), "Not done.")

    async def approve_after_a_demotion(approval):
        shop.admins.clear()
        return True

    await ago.client(Identity("alice")).send("Refund", approve=approve_after_a_demotion)

    assert (shop.refunds, results_of(fake)) == ([], [{"error": "There is no such function."}])


async def test_an_approve_that_waits_for_a_person_takes_no_thread_from_the_guards(fake, shop, monkeypatch):
    monkeypatch.setattr("ago_asgi.runtime.callbacks.THREADS_PER_GROUP", 1)
    ago, asked, decided = make_ago(fake.base_url), threading.Event(), threading.Event()
    shop.prepare(ago)
    fake.script(FunctionCall("host__refund"), "Done.")

    def approve(approval):
        asked.set()
        return decided.wait(10)

    async def read_meanwhile():
        await asyncio.to_thread(asked.wait, 10)
        await ago.client(Identity("bob", jwt=lambda identity: "token-of-bob")).conversations()
        decided.set()

    await asyncio.gather(ago.client(Identity("alice")).send("Refund", approve=approve), read_meanwhile())

    assert shop.refunds == ["paid"]
