"""AGO's history keeps a finished function call in another shape than the stream had. Both are read."""

import httpx
import pytest

from ago_asgi import Display, Identity
from ago_asgi.messages import ToolCall
from ago_asgi.testing import FunctionCall
from tests.support.site import make_ago
from tests.support.visitor import API

REFUSAL = {"approved": False, "reason": "user_rejected"}


def as_status_line(name, **outcome):
    call = {"type": "status_message", "tool_name": f"client__{name}", "variant": "info", **outcome}
    return {"id": name, "status": "done", "arguments": {"number": 7}, **call}


def as_function_call(name, **outcome):
    call = {"type": "client_function", "tool_name": name, "function_name": name, "data": outcome}
    return {"id": name, "status": "done", "arguments": {"number": 7}, **call}


both_shapes = pytest.mark.parametrize("finished", [as_status_line, as_function_call])


@pytest.fixture
def ago(fake):
    ago = make_ago(fake.base_url, display=Display(default="name"), verify_ownership=False)

    @ago.function(display="full")
    def refund(number: int):
        return {"refunded": number}

    return ago


@pytest.fixture
def shown(fake, ago, start_site, visit):
    """What a browser gets of an answer that AGO's history has with these calls."""
    alice = visit(start_site(ago), "alice")

    def read(*calls, status="DONE"):
        answer = {"id": "m1", "role": "assistant", "content": "", "status": status, "tool_call_data": calls}
        fake.reply_next(200, {"id": "c1", "messages": [answer]}, to="/conversations/c1")
        return alice.get(f"{API}/conversations/c1").json()["messages"][0]

    return read


@both_shapes
def test_a_server_call_keeps_its_outcome_and_its_result(shown, finished):
    outcomes = [{"result": {"refunded": 7}}, {"result": REFUSAL}, {"error": "No"}]

    done, refused, failed = (shown(finished("host__refund", **each))["tool_call_data"][0] for each in outcomes)

    assert [call["status"] for call in (done, refused, failed)] == ["done", "rejected", "failed"]
    assert done["data"] == {"arguments": {"number": 7}, "result": {"refunded": 7}}


@both_shapes
def test_a_pause_whose_page_call_was_answered_is_the_pages_to_continue_and_the_call_is_whole(shown, finished):
    page_call = finished("update_address", result={"submitted": False})

    answer = shown(finished("host__refund", result=1), page_call, status="WAITING_CLIENT")

    assert (answer["status"], answer["tool_call_data"][1]) == ("WAITING_CLIENT", page_call)


async def test_the_python_client_reads_the_name_of_a_finished_page_call(fake, ago):
    answer = {"id": "m1", "role": "assistant", "tool_call_data": [as_status_line("showBasket", result=1)]}
    fake.reply_next(200, {"id": "c1", "messages": [answer]})

    (message,) = (await ago.client(Identity("alice")).conversation("c1")).messages

    assert [part.name for part in message.parts if isinstance(part, ToolCall)] == ["showBasket"]
    await ago.aclose()


async def test_the_stand_in_keeps_a_finished_call_as_ago_does(fake, ago):
    fake.script(FunctionCall("host__refund", {"number": 7}), "Done.")
    reply = await ago.client(Identity("alice")).send("Refund it")
    visitor = {"X-User-Anon-Id": fake.last_request.headers["X-User-Anon-Id"]}

    async with httpx.AsyncClient(base_url=fake.base_url, headers=visitor) as browser:
        history = (await browser.get(f"/api/sdk/v1/conversations/{reply.conversation_id}")).json()

    (call,) = history["messages"][-1]["tool_call_data"]
    assert {**call, "id": "host__refund", "variant": "info"} == as_status_line("host__refund", result={"refunded": 7})
    await ago.aclose()
