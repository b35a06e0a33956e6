"""Runs each example of docs/guide/functions.md and python.md as it is written."""

import ast
import inspect
import re
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
import sentry_sdk
from sentry_sdk.transport import Transport
from sqlalchemy import create_engine, text
from sqlalchemy.orm import Session

from ago_asgi import Identity, Refusal
from ago_asgi.testing import FakeAgo, FunctionCall, Tool
from tests.turns.support import results_of

GUIDE = "".join((Path(__file__).parents[2] / "docs/guide" / page).read_text() for page in ("functions.md", "python.md"))
EXAMPLES = dict(re.findall(r"^## (.+)\n\n```python\n((?s:.*?))```", GUIDE, re.MULTILINE))


@pytest.fixture
def host(ago):
    return SimpleNamespace(ago=ago, orders=AsyncMock(), analytics=AsyncMock())


async def follow(host, *headings):
    for heading in headings:
        result = eval(compile(EXAMPLES[heading], heading, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), vars(host))
        if inspect.isawaitable(result):
            await result


def test_no_example_is_left_out():
    source = Path(__file__).read_text()

    assert len(EXAMPLES) == GUIDE.count("```python")
    assert [heading for heading in EXAMPLES if f'"{heading}"' not in source] == []


async def test_functions_approval_context_and_the_hook(fake, host, client):
    await follow(host, "Server functions", "Approval", "Context", "After each reply")
    host.orders.find.side_effect = [{"state": "packed"}, None]
    host.orders.count.return_value = 2
    fake.script([FunctionCall(f"host__{name}_order", {"number": 7}) for name in ("find", "find", "cancel")], "Done.")

    await client.send("Cancel it", approve=lambda approval: approval.text == "Cancel order 7?")

    refusal = {"error": "This customer has no such order."}
    assert results_of(fake) == [{"result": {"state": "packed"}}, refusal, {"result": "Cancelled."}]
    assert fake.last_request.body["client_context"]["entries"]["server:account"]["data"] == {"open_orders": 2}
    host.orders.cancel.assert_awaited_once_with(7, owner="alice")
    host.analytics.save.assert_awaited_once_with("alice", "DONE", "Done.")


async def test_an_attached_file_and_long_work(fake, host, client):
    await follow(host, "Attached files", "Long work")
    host.orders.numbers.return_value = [7, 8]
    fake.script(FunctionCall("host__add_receipt", {"number": 7}), FunctionCall("host__check_orders"))

    await client.send("See", files=[("a.pdf", b"%PDF")], approve=lambda asked: asked.text == "Add a.pdf to order 7?")

    assert results_of(fake) == [{"result": "Added."}, {"result": "All are checked."}]
    host.orders.add_receipt.assert_awaited_once_with(7, b"%PDF", owner="alice")


async def test_a_question_function_and_a_dependency(fake, host, client, tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/shop.db")
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE orders AS SELECT 'alice' AS owner UNION SELECT 'bob'"))

    def get_db():
        with Session(engine) as db:
            yield db

    host.get_db = get_db
    await follow(host, "Server functions", "A question that looks things up", "FastAPI dependencies")
    host.orders.find.return_value = {"total": 12}
    fake.script(FunctionCall("host__refund_order", {"number": 7}), FunctionCall("host__count_orders"))

    await client.send("Refund it", approve=lambda approval: approval.text == "Refund €12 for order 7?")
    engine.dispose()

    assert results_of(fake) == [{"result": "Refunded."}, {"result": 1}]


async def test_sentry_hears_of_a_crash_and_not_of_a_refusal(fake, host, client):
    heard = []

    class Keep(Transport):
        def capture_envelope(self, envelope):
            heard.append(envelope.get_event())

    await follow(host, "Server functions", "After each call")
    host.orders.find.side_effect = [None, OSError("The warehouse is down")]
    fake.script([FunctionCall("host__find_order", {"number": 7})] * 2)
    options = {"default_integrations": False, "auto_enabling_integrations": False}
    sentry = sentry_sdk.Client("http://key@127.0.0.1/1", transport=Keep, **options)

    with sentry_sdk.isolation_scope() as scope:
        scope.set_client(sentry)
        await client.send("Where is it?")
    sentry.close()

    (event,) = filter(None, heard)
    assert (event["exception"]["values"][-1]["type"], event["tags"]) == ("OSError", {"ago.function": "find_order"})
    assert "a-token" not in str(event)


async def test_card_numbers_never_reach_ago_and_a_guest_sends_no_files(fake, host, client):
    await follow(host, "Before each message")

    await client.send("Order 1042, card 4242 4242 4242 4242.")
    with pytest.raises(Refusal, match="sign in"):
        await host.ago.client(Identity(None, anon_id="a-guest-0123456789")).send("Look", files=[("a.txt", b"A")])

    assert [request.body["content"] for request in fake.requests] == ["Order 1042, card [card number]."]


async def test_display(host, monkeypatch):
    monkeypatch.setenv("AGO_ENABLED", "false")
    await follow(host, "Display")

    with FakeAgo(strict=True).serving(host.ago) as fake:
        fake.script(Tool("status_message", tool_name=name, message="Shown") for name in ("crm_lookup", "stock"))
        reply = await host.ago.client(Identity(1)).send("Hello")
        await host.ago.aclose()

    assert [(part.name, part.message) for part in reply.parts] == [("crm_lookup", None), ("stock", "Shown")]


async def test_the_client_and_structured_output(fake, host, capsys):
    fake.script("On its way.")
    fake.script(Tool("status_message", tool_name="stock"), "Packed.\n")
    fake.script(FunctionCall("host__submit_result", {"topic": "delivery", "urgent": True}))

    await follow(host, "Calling the agent", "Structured output")

    assert capsys.readouterr().out == "On its way.\n[stock: done]\nPacked.\ndelivery\n"
