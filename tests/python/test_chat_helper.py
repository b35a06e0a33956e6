"""`chat` and `achat` drive a turn through a host's app."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest
from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.routing import Mount
from starlette.testclient import TestClient

from ago_asgi import Ago, Identity, Refused, Timeouts, from_session
from ago_asgi.testing import Cut, FakeAgo, FunctionCall, achat, chat
from tests.support.site import host_app

REFUND = FunctionCall("host__refund", {"invoice": 7}), lambda prompt: str(prompt.results[0]["result"])


def shop(**options):
    ago = Ago(**{"enabled": False, "identify": from_session(), **options})

    @ago.function(confirm="Refund {invoice}?")
    def refund(invoice: int):
        return "Refunded"

    return ago


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments):
        pytest.fail("A socket was used.")

    for name in ("connect", "bind"):
        monkeypatch.setattr(socket.socket, name, refuse)


def test_a_turn_with_an_approval_needs_no_socket_and_its_hooks_have_run_when_it_returns(no_network):
    ago, replies = shop(), []
    ago.on_reply(lambda identity, reply: replies.append((identity.id, reply.text)))
    client = TestClient(host_app(ago))
    client.get("/sign-in/alice")

    with FakeAgo(strict=True).serving(ago, in_process=True) as fake:
        fake.script(REFUND)
        fake.script(REFUND)
        approved = chat(client, "Refund it", approve=True)
        rejected = chat(client, "Again", conversation_id=approved.conversation_id)

    assert (approved.questions, approved.text, approved.status) == (["Refund 7?"], "Refunded", "DONE")
    assert "user_rejected" in rejected.text
    assert fake.conversation_ids == [approved.conversation_id]
    assert replies == [("alice", "Refunded"), ("alice", rejected.text)]


def test_inside_a_clients_block_the_app_has_its_lifespan_state():
    @asynccontextmanager
    async def lifespan(app):
        yield {"user": "bob"}

    ago = shop(identify=lambda request: Identity(request.state.user))
    app = Starlette(routes=[Mount("/help/chat", ago)], lifespan=lifespan)

    with FakeAgo(strict=True).serving(ago) as fake, TestClient(app) as client:
        fake.script(REFUND)
        assert chat(client, "Go", approve=lambda question: "7" in question, prefix="/help/chat").text == "Refunded"


async def test_an_async_test_signs_in_with_headers_and_sees_a_failure_as_a_status():
    ago = shop(identify=lambda request: Identity(request.headers["authorization"]))

    async def approve(question):
        return True

    with FakeAgo(strict=True).serving(ago, in_process=True) as fake:
        fake.script(REFUND, Cut())
        result = await achat(host_app(ago), "Go", approve=approve, headers={"Authorization": "alice"})

    assert (result.text, result.status) == ("Refunded", "ERROR")


@pytest.mark.parametrize(("prefix", "status", "words"), [("/ago", 401, "sign in"), ("/chat", 404, "Check prefix")])
def test_a_refusal_is_raised_with_its_status(prefix, status, words):
    ago = shop()

    with FakeAgo(strict=True).serving(ago), pytest.raises(Refused, match=f"(?i){words}") as refused:
        chat(TestClient(host_app(ago)), "Hello", prefix=prefix)

    assert refused.value.status == status


@pytest.mark.timeout(20)
def test_an_assertion_that_fails_in_approve_fails_the_test_at_once():
    ago = shop()

    with FakeAgo(strict=True).serving(ago) as fake, TestClient(host_app(ago)) as client:
        client.get("/sign-in/alice")
        fake.script(REFUND)
        with pytest.raises(ZeroDivisionError):
            chat(client, "Go", approve=lambda question: 1 / 0)


def test_a_turn_that_is_long_enough_for_heartbeats_is_read_whole():
    ago = Ago(enabled=False, identify=lambda request: Identity(1), timeouts=Timeouts(heartbeat=0.001))

    @ago.function
    async def refund(invoice: int):
        await asyncio.sleep(0.05)
        return "Refunded"

    with FakeAgo().serving(ago) as fake:
        fake.script(*REFUND)

        assert chat(TestClient(host_app(ago)), "Refund it").text == "Refunded"


def test_calls_are_this_turns_records_whatever_came_of_them():
    ago = shop(identify=lambda request: Identity("alice"))
    app = host_app(ago)

    async def both():
        return await asyncio.gather(achat(app, "7", approve=True), achat(app, "seven"))

    with FakeAgo(respond=lambda prompt: FunctionCall("host__refund", {"invoice": prompt.content})).serving(ago):
        (done,), (invalid,) = (turn.calls for turn in asyncio.run(both()))

    assert (done.name, done.arguments, done.outcome, done.result) == ("refund", {"invoice": 7}, "done", "Refunded")
    assert (invalid.arguments, invalid.outcome) == ({"invoice": "seven"}, "invalid")


def test_files_are_attached_and_a_script_reads_the_conversation_so_far(tmp_path):
    ago = shop(allow_anonymous=True)
    client = TestClient(host_app(ago))
    (tmp_path / "note.txt").write_text("Late")

    async def respond(prompt):
        return " | ".join(f"{message['role']}: {message['content']}" for message in prompt.messages)

    with FakeAgo(respond=respond).serving(ago) as fake:
        first = chat(client, "One")
        files = [tmp_path / "note.txt", ("a.png", b"png"), ("b", b"%PDF-", "application/pdf")]
        second = chat(client, "Two", files=files, conversation_id=first.conversation_id)

    assert second.text == "user: One | assistant: user: One | user: Two"
    assert [file[:3] for file in fake.requests_to("/messages")[1].files] == [
        ("note.txt", "text/plain", 4),
        ("a.png", "image/png", 3),
        ("b", "application/pdf", 5),
    ]


@pytest.mark.parametrize("in_process", [False, True])
def test_a_function_reads_the_file_that_a_test_attached(in_process):
    ago = shop(identify=lambda request: Identity("alice"))

    @ago.function
    async def claim(photo: UploadFile):
        return (await photo.read()).decode()

    with FakeAgo(respond=lambda prompt: FunctionCall("host__claim")).serving(ago, in_process=in_process):
        (call,) = chat(TestClient(host_app(ago)), "It broke", files=[("a.txt", b"A crack")]).calls

    assert call.result == "A crack"


def test_a_script_that_calls_what_is_not_on_offer_fails_the_test_unless_it_says_so():
    ago = shop(allow_anonymous=True)
    ago.function(name="opening_hours", available=lambda identity: True)(lambda: "9 to 5")
    client = TestClient(host_app(ago))

    with FakeAgo(respond=lambda prompt: FunctionCall("host__refund")).serving(ago) as fake:
        with pytest.raises(AssertionError, match="host__refund, which is not on offer"):
            chat(client, "As a guest")
        fake.checks_functions = False
        assert [call.outcome for call in chat(client, "As a guest").calls] == ["not_offered"]


@pytest.mark.parametrize("in_process", [False, True])
def test_without_chat_the_end_of_the_block_names_the_function(in_process):
    ago = shop(identify=lambda request: Identity("alice"))
    fake = FakeAgo(respond=lambda prompt: FunctionCall("refund"))

    with pytest.raises(AssertionError, match="name at AGO is host__refund"), fake.serving(ago, in_process=in_process):
        TestClient(host_app(ago)).post("/ago/api/sdk/v1/messages", json={"content": "Go"})
