import asyncio
import hashlib
import io

import pytest
from starlette.datastructures import UploadFile

from ago_asgi import (
    Ago,
    AgoError,
    ConfigurationError,
    CutReply,
    Display,
    EmptyReply,
    FailedReply,
    Identity,
    Limits,
    Refused,
)
from ago_asgi.messages import File, Finished, Reasoning, Source, Started, Text, TextDelta, TextReplaced, ToolCall
from ago_asgi.testing import Cut, End, FakeAgo, FunctionCall, Gate, Tool
from tests.support.servers import reserved_port, wait_until
from tests.support.site import make_ago
from tests.support.visitor import API
from tests.turns.support import results_of

DOCUMENT = {"id": "d1", "title": "Returns", "use_external_link": True, "external_link_url": "https://shop.example/r"}
RICH_TURN = [
    Tool("reasoning", id="r1", message="Hm"),
    "Let me ",
    "look. ",
    Tool("status_message", id="c1", tool_name="stock", status="running"),
    "Two left.",
    Tool("status_message", id="c1", tool_name="stock", message="Checked"),
    {"knowledge_sources": [{"position": 1, "knowledge_document": DOCUMENT}]},
    {"attachments": [{"id": "f1", "name": "a.pdf", "file_url": "https://files.example/a", "content_type": "x/y"}]},
    {"status": "DONE"},
    {"follow_up_replies": ["Reserve one"]},
]
SOURCE, FILE = Source("Returns", "https://shop.example/r", "d1"), File("a.pdf", "https://files.example/a", "x/y", "f1")


async def test_a_reply_has_its_parts_in_order_and_history_agrees(fake):
    client = make_ago(fake.base_url, display=Display(reasoning="full")).client(Identity(42))
    fake.script(RICH_TURN)

    reply = await client.send("Helmets?")

    reasoning, before, call, after, *rest = reply.parts
    assert (reasoning, before, after, rest) == (
        Reasoning("Hm", "r1"),
        Text("Let me look. "),
        Text("Two left."),
        [SOURCE, FILE],
    )
    assert (call.name, call.status, call.message) == ("stock", "done", "Checked")
    assert (reply.text, reply.status, reply.output) == ("Let me look. Two left.", "DONE", None)
    assert (reply.sources, reply.follow_ups) == ([SOURCE], ["Reserve one"])
    question, answer = (await client.conversation(reply.conversation_id)).messages
    assert (question.role, question.text, answer.id) == ("user", "Helmets?", reply.message_id)
    assert answer.parts == [reasoning, call, Text(reply.text), SOURCE, FILE]
    assert fake.last_request.headers["x-user-anon-id"] == "24c38d7f-3f36-467d-950c-e10767a9a7b5"


async def test_events_arrive_as_they_happen_and_suit_match(fake, client):
    gate, seen = Gate(), []
    fake.script(
        "Hel", gate, Tool("status_message", tool_name="stock"), {"full_content": "Hello"}, {"full_content": "Hi"}
    )

    async with client.stream("Hello") as events:
        async for event in events:
            match event:
                case Started():
                    seen.append("started")
                case TextDelta(text):
                    seen.append(text)
                    gate.open()
                case ToolCall(name):
                    seen.append(f"[{name}]")
                case TextReplaced(text):
                    seen.append(f"={text}")
                case Finished(reply):
                    seen.append(reply.text)

    assert seen == ["started", "Hel", "[stock]", "lo", "=Hi", "Hi"]


async def test_it_is_the_same_visitor_as_in_the_browser_and_is_not_counted(fake, start_site, visit):
    options = {"agent": "support", "agents": {"Sales": "agent-7"}, "limits": Limits(messages="1/hour", streams=1)}
    client = make_ago(fake.base_url, **options).client(Identity("alice", metadata={"plan": "pro"}))
    first = await client.send("First")
    await client.send("Again", conversation_id=f" {first.conversation_id} ")
    await client.send("Second", agent="sales")

    assert [request.body.get("agent_id") for request in fake.requests] == ["support", "support", "agent-7"]
    assert fake.last_request.body["metadata"] == {"plan": "pro"}
    assert [item.title for item in await client.conversations()] == ["Second", "First"]
    assert [item.title for item in await client.conversations(page=2, page_size=1)] == ["First"]
    assert visit(start_site(), "alice").get(f"{API}/conversations").json()["total"] == 2


async def test_files_go_as_paths_bytes_or_open_files(fake, client, tmp_path):
    path = tmp_path / "reçu.pdf"
    path.write_bytes(b"%PDF")

    await client.send("See", files=[path, ("note.txt", b"note"), ("data", io.BytesIO(b"raw"), "x/y")])

    expected = [("reçu.pdf", "application/pdf", b"%PDF"), ("note.txt", "text/plain", b"note"), ("data", "x/y", b"raw")]
    assert fake.last_request.files == [(n, t, len(data), hashlib.sha256(data).hexdigest()) for n, t, data in expected]


async def test_feedback_reaches_ago(fake, client):
    reply = await client.send("Hello")

    await client.feedback(reply.message_id, "negative", reasons=["incomplete"], comment="More, please")

    assert fake.last_request.body == {"rating": "negative", "reasons": ["incomplete"], "comment": "More, please"}


async def test_stop_ends_a_stream_with_the_text_so_far(fake, client):
    fake.script("Hel", Gate(), "lo")
    async with client.stream("Hello") as events:
        started, _ = await anext(events), await anext(events)
        await client.stop(started.message_id)
        (finished,) = [event async for event in events]

    assert (finished.reply.text, finished.reply.status) == ("Hel", "CANCELED")


async def test_leaving_a_stream_or_cancelling_a_send_stops_the_agent(fake, client):
    gate = Gate()
    fake.script("Hel", gate)
    async with client.stream("Hello") as events:
        await anext(events)
    assert len(fake.requests_to("/stop")) == 1

    started, finished = asyncio.Event(), asyncio.Event()

    async def hold():
        started.set()
        await asyncio.to_thread(wait_until, lambda: len(fake.requests_to("/stop")) == 2)
        finished.set()

    ago = make_ago(fake.base_url)
    ago.function(hold)
    fake.script(FunctionCall("host__hold"))
    sending = asyncio.create_task(ago.client(Identity(1)).send("Hello"))
    await started.wait()
    sending.cancel()
    await asyncio.wait([sending])
    assert (sending.cancelled(), len(fake.requests_to("/stop")), finished.is_set()) == (True, 2, True)


@pytest.mark.parametrize(
    ("steps", "raw", "error", "code", "text"),
    [
        ([], True, EmptyReply, "empty_reply", ""),
        ([], False, EmptyReply, "empty_reply", ""),
        (["Hel", {"status": "ERROR"}], False, FailedReply, "failed_reply", "Hel"),
        (["Hel", b'event: error\ndata: {"error":{"code":"x"}}\n\n'], False, FailedReply, "failed_reply", "Hel"),
        (["Hel", End()], False, CutReply, "cut_reply", "Hel"),
        (["Hel", b'data: {"cont'], True, CutReply, "cut_reply", "Hel"),
    ],
)
async def test_an_answer_that_is_not_whole_raises_its_own_error(fake, client, steps, raw, error, code, text):
    fake.script(steps, raw=raw)

    with pytest.raises(error) as raised:
        await client.send("Hello")

    assert (raised.value.code, raised.value.reply.text) == (code, text)


async def test_a_cut_connection_raises_from_the_stream(fake, client):
    gate = Gate()
    fake.script("Hel", gate, Cut())

    async with client.stream("Hello") as events:
        await anext(events), await anext(events)
        gate.open()
        with pytest.raises(CutReply):
            await anext(events)


async def test_a_takeover_is_not_an_empty_reply(fake, client):
    conversation_id = (await client.send("Hello")).conversation_id
    fake.take_over(conversation_id, "Staff")

    assert (await client.send("Anyone?", conversation_id=conversation_id)).status == "HANDED_OVER"


async def test_agos_refusals_and_outages_are_ago_errors(fake, ago, client):
    conversation_id = (await client.send("Hello")).conversation_id
    with pytest.raises(Refused) as refused:
        await ago.client(Identity("bob")).conversation(conversation_id)
    with pytest.raises(AgoError) as unreachable:
        await make_ago(f"http://127.0.0.1:{reserved_port()}").client(Identity(1)).send("Hello")

    assert (refused.value.status, refused.value.code) == (403, "insufficient_scope")
    assert unreachable.value.code == "upstream_unreachable"


@pytest.mark.parametrize("id", ["..", "../config", "a?b=c", "a#b"])
async def test_an_id_stays_one_segment_of_the_path(fake, client, id):
    with pytest.raises(AgoError):
        await client.conversation(id)

    assert [request.path for request in fake.requests] in ([], [f"/api/sdk/v1/conversations/{id}"])


@pytest.mark.parametrize(
    ("approve", "ran"),
    [
        (None, False),
        (lambda _: False, False),
        (lambda _: "yes", False),
        (lambda _: 1 / 0, False),
        (lambda _: True, True),
    ],
)
async def test_a_function_that_needs_approval_runs_only_if_the_callback_grants_it(fake, ago, client, approve, ran):
    paid = []

    @ago.function(confirm="Pay {cents}?")
    def pay(cents: int):
        paid.append(cents)

    fake.script(FunctionCall("host__pay", {"cents": "5"}), "Over.")

    assert (await client.send("Pay", approve=approve)).text == "Over."
    assert paid == [5] * ran


async def test_the_callback_sees_the_checked_arguments_and_hooks_run_as_in_the_gateway(fake, ago, client):
    seen = []

    async def approve(approval):
        seen.append((approval.name, approval.arguments, approval.text))
        return True

    @ago.function(confirm="Pay {cents}?")
    def pay(cents: int):
        return "paid"

    ago.context("account")(lambda identity: {"id": identity.id})
    ago.on_reply(lambda identity, reply: seen.append(reply.text))
    fake.script(FunctionCall("host__pay", {"cents": "5"}), FunctionCall("aBrowserFunction"), lambda p: str(p.context))

    reply = await client.send("Pay", approve=approve)

    assert seen == [("pay", {"cents": 5}, "Pay 5?"), reply.text]
    assert "'id': 'alice'" in reply.text
    assert [list(result) for result in results_of(fake)] == [["result"], ["error"]]


async def test_a_client_made_at_import_follows_the_stand_in_and_says_when_chat_is_disabled():
    ago = Ago(enabled=False, allow_anonymous=True)
    client = ago.client(Identity("job"))
    with pytest.raises(ConfigurationError, match="AGO_ENABLED"):
        await client.send("Hello")

    with FakeAgo(strict=True).serving(ago):
        assert "stand-in" in (await client.send("Hello")).text
        await ago.aclose()


@pytest.mark.parametrize(
    ("content", "options", "named"),
    [
        (None, {}, "string"),
        ("Hi", {"conversation": "c"}, "conversation_id"),
        ("Hi", {"files": "a.pdf"}, "list"),
        ("Hi", {"files": ["no-such-file.pdf"]}, "no-such-file.pdf"),
        ("Hi", {"output_type": Gate}, "output_type"),
    ],
)
async def test_a_wrong_call_is_refused_before_anything_is_sent(fake, client, content, options, named):
    with pytest.raises(ConfigurationError, match=named):
        await client.send(content, **options)

    assert fake.requests == []


@pytest.mark.parametrize("identity", [42, None, Identity(None)])
async def test_a_client_needs_somebody_to_be(ago, identity):
    with pytest.raises(ConfigurationError, match="Identity"):
        ago.client(identity)


async def test_leaving_before_ago_has_named_the_message_still_stops_it(fake, client):
    first_frame, never = Gate(), Gate()
    fake.script(b": wait\n\n", first_frame, {"message_id": "m1", "thread": {"id": "c1"}}, never, raw=True)

    async with client.stream("Hello"):
        asyncio.get_running_loop().call_soon(first_frame.open)

    assert len(fake.requests_to("/messages/m1/stop")) == 1
    never.open()


async def test_files_and_reasons_go_as_a_route_has_them(fake, client, tmp_path):
    (path := tmp_path / "on-disk").write_bytes(b"path")
    files = [UploadFile(io.BytesIO(b"upload"), filename="a.txt"), ("b.txt", path), ("c.txt", bytearray(b"array"))]

    reply = await client.send("Hello", files=[*files, ("d.txt", UploadFile(io.BytesIO(b"renamed")))])
    sent = {file.name: file.size for file in fake.last_request.files}
    await client.feedback(reply.message_id, "negative", reasons="inaccurate")

    assert sent == {"a.txt": 6, "b.txt": 4, "c.txt": 5, "d.txt": 7}
    assert fake.last_request.body["reasons"] == ["inaccurate"]


@pytest.mark.parametrize(
    "options", [{"files": [("a.txt", io.StringIO("text"))]}, {"files": [7]}, {"output_type": {"type": "object"}}]
)
async def test_what_cannot_be_sent_is_a_configuration_error(fake, client, options):
    with pytest.raises(ConfigurationError):
        await client.send("Hello", **options)

    assert fake.requests == []


async def test_a_hook_that_asks_the_agent_is_not_called_for_its_own_reply(fake, ago, client):
    @ago.on_reply
    async def classify(identity, reply):
        await ago.client(Identity("classifier")).send(f"Classify: {reply.text}")

    await client.send("One")
    await client.send("Two")

    assert len(fake.requests_to("/messages")) == 4


async def test_the_default_agent_may_be_an_alias(fake):
    ago = make_ago(fake.base_url, agent="sales", agents={"sales": "ag-17"})

    await ago.client(Identity(1)).send("Hello")

    assert fake.last_request.body["agent_id"] == "ag-17"
