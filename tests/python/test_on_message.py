"""`@ago.on_message` sees every message before AGO does, whichever way it came in."""

import asyncio
import io

import pytest

from ago_asgi import ConfigurationError, Failure, Identity, Limits, Refusal, Tenant, Timeouts
from ago_asgi.messages import NewFile, NewMessage
from tests.dialects.wire import AG_UI, AI_SDK, data_url
from tests.gateway.support import message_of, our_log
from tests.support.site import make_ago
from tests.support.visitor import API, error_of

PHOTO = ("file.png", b"a photo", "image/png")


@pytest.fixture
def ago(fake):
    return make_ago(fake.base_url, agent="support", timeouts=Timeouts(function=5))


@pytest.fixture
def alice(ago, start_site, visit):
    return visit(start_site(ago), "alice")


@pytest.fixture(params=["the widget's route", "ag-ui", "ai-sdk", "the python client"])
def send(request, ago, alice):
    """Send a text, with the photo if asked. Returns the status and code of a refusal, or else None."""

    def from_python(text, photo=False):
        client = ago.client(Identity("alice", jwt="secret-token-of-alice"))
        try:
            asyncio.run(client.send(text, files=[PHOTO] * photo))
        except Failure as failure:
            return failure.status, failure.code

    def from_a_browser(text, photo=False):
        if wire := {"ag-ui": AG_UI, "ai-sdk": AI_SDK}.get(request.param):
            message = wire.message("user", text, *[wire.file(data_url(PHOTO[1]))] * photo)
            response = alice.post(wire.path, json=wire.body(message))
        elif photo:
            response = alice.post(f"{API}/messages", data={"content": text}, files={"files": PHOTO})
        else:
            response = alice.post(f"{API}/messages", json={"content": text})
        return None if response.is_success else error_of(response)

    return from_python if request.param == "the python client" else from_a_browser


def texts_sent(fake):
    return [request.body["content"] for request in fake.requests_to("/messages")]


@pytest.mark.parametrize("photo", [False, True], ids=["text", "with a file"])
def test_hooks_run_once_each_in_order_and_ago_gets_what_they_leave(ago, send, fake, photo):
    seen = []
    ago.on_message(lambda identity, message: message.text.replace("4242", "[card]"))
    ago.on_message(lambda identity, message: seen.append((identity.id, message)))

    @ago.on_message
    async def sign(identity, message):
        return f"{message.text}!"

    assert send("Pay with 4242", photo) is None

    files = [NewFile("file.png", "image/png", 7)] * photo
    tenant = Tenant(fake.base_url, "support")
    expected = NewMessage(text="Pay with [card]", files=files, conversation_id=None, agent="support", tenant=tenant)
    assert seen == [("alice", expected)]
    assert texts_sent(fake) == ["Pay with [card]!"]
    assert [file.size for file in fake.requests_to("/messages")[0].files] == [7] * photo


def test_files_alone_go_with_their_names_as_the_text(send, fake):
    assert send(" ", photo=True) is None
    assert texts_sent(fake) == ["file.png"]


def test_a_refusal_ends_the_message_there(ago, send, fake):
    later = []

    @ago.on_message
    def refuse(identity, message):
        raise Refusal("Not today.", status=402)

    ago.on_message(lambda identity, message: later.append(message))

    assert send("Hello") == (402, "refused")
    assert (fake.requests, later) == ([], [])


def test_a_hook_that_crashes_sends_nothing_and_the_log_does_not_quote_the_message(ago, send, fake, caplog):
    ago.on_message(lambda identity, message: int(message.text))

    assert send("my card is 4242-4242") == (500, "hook_error")
    assert fake.requests == []
    assert "4242-4242" not in caplog.text


@pytest.mark.parametrize(
    ("hook", "cause"),
    [
        (lambda identity, message: False, "returned a bool"),
        (lambda identity, message: Refusal("No."), "returned a Refusal"),
        (lambda identity, message: asyncio.Event().wait(), "longer than Timeouts.function"),
    ],
    ids=["False", "a Refusal", "late"],
)
def test_a_hook_that_is_late_or_returns_no_text_sends_nothing(start_site, visit, fake, caplog, hook, cause):
    async def identify(request):
        return Identity("alice")

    async def on_message(identity, message):
        result = hook(identity, message)
        return await result if asyncio.iscoroutine(result) else result

    ago = make_ago(fake.base_url, identify=identify, timeouts=Timeouts(function=0.2))
    ago.on_message(on_message)

    assert error_of(visit(start_site(ago)).post(f"{API}/messages", json={"content": "Hi"})) == (500, "hook_error")
    assert cause in our_log(caplog)
    assert fake.requests == []


def test_a_hook_sees_only_messages_that_every_check_has_let_through(start_site, visit, fake):
    ago = make_ago(fake.base_url, authorize=lambda _, user, action: user.id != "eve", limits=Limits(messages="2/day"))
    seen, site = [], start_site(ago)
    ago.on_message(lambda identity, message: seen.append(message.conversation_id))
    alice, bob, eve = (visit(site, name) for name in ("alice", "bob", "eve"))
    conversation_id = alice.ask()[0].data["thread"]["id"]

    def status_of(visitor):
        message = {"content": "Hi", "conversation_id": conversation_id}
        return visitor.post(f"{API}/messages?once=a-key", json=message).status_code

    assert [status_of(visitor) for visitor in (eve, bob, alice, alice)] == [403, 404, 200, 409]
    assert alice.post(f"{API}/messages", json={"content": "Hi"}).status_code == 429
    assert seen == [None, conversation_id]


def test_a_refused_key_may_be_sent_again(ago, alice, fake):
    @ago.on_message
    def refuse_rudeness(identity, message):
        if "rude" in message.text:
            raise Refusal("Please be kind.")

    assert message_of(alice.post(f"{API}/messages?once=k", json={"content": "rude"})) == "Please be kind."
    assert alice.get("/ago/once/message/k").json()["state"] == "refused"
    assert alice.post(f"{API}/messages?once=k", json={"content": "kind"}).status_code == 200
    assert texts_sent(fake) == ["kind"]


@pytest.mark.anyio
async def test_a_hook_may_ask_the_agent_but_not_for_ever(ago, client, fake):
    returns_early = True

    @ago.on_message
    async def translate(identity, message):
        if identity.id == "translator" and returns_early:
            return None
        return (await ago.client(Identity("translator")).send(message.text)).text

    fake.script("Hello")
    await client.send("Bonjour")
    returns_early = False
    with pytest.raises(Failure, match="for ever"):
        await client.send("Bonjour")

    assert texts_sent(fake) == ["Bonjour", "Hello"]


@pytest.mark.anyio
async def test_a_stream_that_cannot_seek_has_no_size(ago, client):
    class Pipe(io.RawIOBase):
        def readinto(self, buffer):
            return 0

    sizes = []
    ago.on_message(lambda identity, message: sizes.extend(file.size for file in message.files))

    await client.send("Hi", files=[("a.txt", Pipe()), ("b.txt", io.BytesIO(b"abc"))])

    assert sizes == [None, 3]


def test_a_hook_with_the_wrong_parameters_is_refused_at_start_up(ago):
    with pytest.raises(ConfigurationError, match=r"takes \(identity, message\)"):
        ago.on_message(lambda message: None)
