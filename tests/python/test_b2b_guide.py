"""Runs the application of docs/guide/organisations.md as it is printed, with SQLAlchemy on SQLite."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
from sqlalchemy import select, update
from sqlalchemy.orm import Session
from starlette.testclient import TestClient

from ago_asgi import Refused
from ago_asgi.testing import FakeAgo, FunctionCall, Gate, chat
from tests.dialects.wire import AG_UI, AI_SDK
from tests.support.recipes import code_blocks, printed
from tests.support.servers import serve, wait_until
from tests.support.site import SECRET
from tests.support.visitor import API, Visitor, events, text_of
from tests.turns.support import BROWSER_FUNCTIONS, continued, decide, read_until, results_of, submit

FILES = {
    "models": Path(__file__).with_name("b2b_models.py").read_text(),
    "support": printed("guide/organisations.md", "support.py"),
}
ADMINS = [f"admin{number}" for number in range(10)]


@pytest.fixture
def product(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/billing.db")
    monkeypatch.setenv("AGO_SECRET", SECRET)
    product = SimpleNamespace()
    for name, code in FILES.items():
        module = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(code, vars(module))
        vars(product).update(vars(module))
    product.Base.metadata.create_all(product.engine)
    with Session(product.engine) as db, db.begin():
        db.add(product.Organisation(id=1, paid=True, ago_url="https://acme.example", ago_key="acme-key"))
        db.add(product.Organisation(id=2, ago_url="https://globex.example", ago_key="globex-key"))
        for name, organisation in [("ann", 1), ("bob", 2), *((name, 1) for name in ADMINS)]:
            db.add(
                product.User(
                    email=f"{name}@example.com", session_token=name, is_admin=True, organisation_id=organisation
                )
            )
        db.add_all(product.Invoice(id=number, organisation_id=1, cents=12000) for number in range(1, 11))
    yield product
    product.engine.dispose()


@pytest.fixture
def fake(product):
    with FakeAgo(strict=True).serving(product.ago) as fake:
        yield fake


@pytest.fixture
def ask(product, fake):
    return lambda name, **options: chat(TestClient(product.app, cookies={"session": name}), "Hello", **options)


def refund(invoice_id):
    return FunctionCall("host__refund", {"invoice_id": invoice_id})


def rows(product, *columns):
    with product.engine.connect() as connection:
        return [tuple(row) for row in connection.execute(select(*columns))]


def change(product, table, **values):
    with product.engine.begin() as connection:
        connection.execute(update(table).values(**values))


def test_no_example_is_left_out():
    assert {block.split("\n")[0] for block in code_blocks("guide/organisations.md", "python")} == {"# support.py"}


def test_an_admin_is_shown_the_amount_and_the_refund_is_stored_and_audited(product, fake, ask):
    fake.script(refund(1), lambda prompt: prompt.results[0]["result"])

    turn = ask("ann", approve=True)

    assert (turn.questions, turn.text) == (["Refund €120.00 for invoice 1?"], "Refunded.")
    entry = product.AuditEntry
    assert rows(product, product.Invoice.refunded)[:2] == [(True,), (False,)]
    assert rows(product, entry.user_id, entry.function, entry.arguments, entry.outcome) == [
        (1, "refund", {"invoice_id": 1}, "done")
    ]


def test_each_organisation_has_its_own_tenant_and_invoices(product, fake, ask):
    fake.script(refund(1))
    fake.script(refund(1))

    assert (ask("ann").questions, ask("bob", approve=True).questions) == (["Refund €120.00 for invoice 1?"], [])

    assert [request.headers["x-key"] for request in fake.requests_to("/messages")] == ["acme-key", "globex-key"]
    assert results_of(fake)[1] == {"error": "This organisation has no such invoice."}
    assert rows(product, product.AuditEntry.outcome) == [("rejected",), ("failed",)]


def test_an_admin_who_is_demoted_while_the_question_waits_refunds_nothing(product, fake, ask):
    fake.script(refund(1))

    with pytest.raises(Refused) as refused:
        ask("ann", approve=lambda question: change(product, product.User, is_admin=False) or True)

    assert (refused.value.status, set(rows(product, product.Invoice.refunded))) == (403, {(False,)})
    assert rows(product, product.AuditEntry.outcome) == [("not_offered",)]


def test_the_quota_refuses_in_the_hosts_words_and_starts_again_each_month(product, ask):
    change(product, product.Organisation, monthly_quota=1)
    ask("ann")

    with pytest.raises(Refused, match="Monthly quota used") as refused:
        ask("admin0")

    assert (refused.value.status, ask("bob").status) == (402, "DONE")
    change(product, product.Organisation, counted_month="2001-01")
    assert ask("ann").status == "DONE"


def test_a_quota_of_nothing_lets_no_first_message_through(product, ask):
    change(product, product.Organisation, monthly_quota=0)

    with pytest.raises(Refused, match="Monthly quota used"):
        ask("ann")


def test_a_worker_whose_clock_is_behind_does_not_start_the_month_again(product, ask):
    change(product, product.Organisation, monthly_quota=1, messages_used=1, counted_month="2999-01")

    with pytest.raises(Refused, match="Monthly quota used"):
        ask("ann")


def test_the_quota_counts_each_message_once_from_any_front_end_and_nothing_else(product, fake):
    with TestClient(product.app, cookies={"session": "ann"}) as client:
        fake.script(refund(1))
        turn = chat(client, "Refund it", approve=True)
        fake.script(FunctionCall("showBasket"))
        paused = list(events(client.post(f"{API}/messages", json={"content": "Show it", **BROWSER_FUNCTIONS})))
        submit(client, paused[-1].data["waiting_tool_call_ids"][0])
        continued(client, paused[0].data["message_id"])
        client.get(f"{API}/conversations/{turn.conversation_id}").raise_for_status()
        for wire in (AG_UI, AI_SDK):
            client.post(wire.path, json=wire.body(wire.message("user", "Hi"))).raise_for_status()
        assert client.post(f"{API}/messages", json={"content": 1}).status_code == 400

    assert len(fake.requests_to("/messages")) == 4
    assert rows(product, product.Organisation.messages_used) == [(4,), (0,)]


def test_a_message_that_is_refused_after_authorize_costs_no_quota(product, fake):
    with TestClient(product.app, cookies={"session": "bob"}) as client:

        def send(**fields):
            return client.post(f"{API}/messages", json={"content": "Hi", **fields}).status_code

        fake.refuse_next(503, "Not now")
        statuses = [send(), send(conversation_id="made-up"), *(send() for _ in range(12))]
        statuses.append(client.post(AI_SDK.path, json=AI_SDK.body(AI_SDK.message("user", "Hi"))).status_code)

    assert (statuses[:2], statuses[-1]) == ([503, 404], 429)
    assert rows(product, product.Organisation.messages_used) == [(0,), (statuses.count(200),)]


def test_members_who_send_together_cannot_go_over_the_quota(product):
    change(product, product.Organisation, monthly_quota=5)

    with ThreadPoolExecutor(10) as members:
        assert sum(members.map(product.take_one_message, [1] * 20)) == 5


def test_only_the_free_plan_is_held_to_ten_messages_a_minute(product, fake):
    with TestClient(product.app) as client:
        for name, allowed in (("ann", 11), ("bob", 10)):
            client.cookies["session"] = name
            sent = [client.post("/ago/api/sdk/v1/messages", json={"content": "Hi"}).status_code for _ in range(11)]
            assert sent.count(200) == allowed


def test_forgetting_a_user_leaves_nothing_to_replay(product, fake):
    with TestClient(product.app, cookies={"session": "ann"}) as client, Session(product.engine) as db:
        replay = f"/ago/turns/{chat(client, 'Hello').message_id}"
        assert client.get(replay).status_code == 200

        client.portal.call(product.forget_user, db.get(product.User, 1))

        assert client.get(replay).status_code == 404


def test_a_pool_of_two_serves_ten_pending_approvals_and_holds_nothing_while_they_wait_or_stream(product, fake):
    gate, waiting = Gate(), []
    with serve(product.app) as address, ExitStack() as stack:
        for invoice_id, name in enumerate(ADMINS, 1):
            admin = stack.enter_context(Visitor(address))
            admin.cookies["session"] = name
            fake.script(refund(invoice_id), gate, "Done.")
            frames = stack.enter_context(admin.asking())
            waiting.append((admin, read_until(frames, type="confirmation_input")[-1].data["id"], frames))
        assert (product.engine.pool.size(), product.engine.pool.checkedout()) == (2, 0)

        with ThreadPoolExecutor(10) as clicks:
            assert list(clicks.map(lambda each: decide(*each[:2]).status_code, waiting)) == [200] * 10
        gate.wait_until_reached(10)
        wait_until(lambda: rows(product, product.AuditEntry.outcome) == [("done",)] * 10)
        wait_until(lambda: product.engine.pool.checkedout() == 0)
        gate.open()

        assert [text_of(frames) for *_, frames in waiting] == ["Done."] * 10
    assert rows(product, product.Invoice.refunded) == [(True,)] * 10
