"""A function reads what the visitor attached, from AGO's history."""

import asyncio
import logging
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import fastapi
import httpx
import pytest
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from ago_asgi import Ago, Ask, ConfigurationError, Identity, Limits
from ago_asgi.testing import FakeAgo, FunctionCall, Gate
from tests.cards.support import outcome_of, press, shown, with_button
from tests.support.servers import serve, wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, events

from .support import NEVER_BEGAN, decide, having, read_until, results_of, stop

READ = FunctionCall("host__read")
LARGE = b"x" * 2_000_000


def attach(visitor, fake, **files):
    """Send files in the newest conversation, or else in a new one."""
    fields = {"content": "See", "conversation_id": fake.conversation_ids[-1]} if fake.conversation_ids else {}
    parts = [("files", (f"{name}.csv", content, "text/csv")) for name, content in files.items()]
    return list(events(visitor.post(f"{API}/messages", data={"content": "See", **fields}, files=parts)))


async def read(file: fastapi.UploadFile):
    return [file.filename, file.content_type, file.size, (await file.read(20)).decode()]


def read_all(files: list[UploadFile]):
    return {file.filename: file.file.read().decode() for file in files}


@pytest.fixture
def open_site(fake, start_site, visit):
    def open_(function=read, settings=None, **options):
        ago = make_ago(fake.base_url, **(settings or {}))
        ago.function(name="read", **options)(function)
        return visit(start_site(ago), "alice").like_our_widget()

    return open_


@pytest.fixture
def temporary_files(tmp_path, monkeypatch):
    """Lists the temporary files that are open. They have no name in their folder."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def listed():
        targets = []
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                targets.append(str(descriptor.readlink()))
        return [target for target in targets if target.startswith(str(tmp_path))]

    return listed


def list_at(fake, address):
    """Have the history give this address for each upload."""
    files = fake._tenant.files
    uploaded_with = files.uploaded_with
    files.uploaded_with = lambda request: [{**file, "file_url": address} for file in uploaded_with(request)]


def test_the_newest_message_with_files_is_read_later_and_on_another_worker(visit_both, fake):
    here, there = visit_both(lambda ago: [ago.function(read), ago.function(read_all)])
    attach(here, fake, old=b"0")
    fake.script({"attachments": [fake.attachment("agents.csv", b"3", "text/csv")]})
    attach(here, fake, a=b"1", b=b"22")
    fake.script(READ, FunctionCall("host__read_all"))

    there.ask("Read them", conversation_id=fake.conversation_ids[-1])

    assert results_of(fake) == [{"result": ["b.csv", "text/csv", 2, "22"]}, {"result": {"a.csv": "1", "b.csv": "22"}}]
    offered = fake.requests_to("/messages")[-1].body["client_functions"]
    assert [function["parameters"]["properties"] for function in offered] == [{}, {}]


def test_an_address_that_holds_the_visitors_id_at_ago_is_fetched_whole_and_still_hidden_from_them(open_site, fake):
    alice = open_site()
    alice.ask()
    path = f"/uploads/{fake.last_request.headers['x-user-anon-id']}/a.csv"
    list_at(fake, path)
    fake.reply_next(200, b"1", to=path)
    fake.script(READ)

    attach(alice, fake, a=b"1")

    assert results_of(fake) == [{"result": ["a.csv", "text/csv", 1, "1"]}]
    assert "/uploads/[hidden]/a.csv" in alice.get(f"{API}/conversations/{fake.conversation_ids[0]}").text


def test_the_model_cannot_set_the_file(open_site, fake):
    fake.script(FunctionCall("host__read", {"file": "/etc/hostname"}))

    attach(open_site(), fake, a=b"1")

    assert "Invalid arguments" in results_of(fake)[0]["error"]


def test_with_no_file_the_agent_is_told_to_ask_unless_it_is_optional(fake, start_site, visit):
    def maybe(file: UploadFile | None):
        return file

    def by_default(file: Annotated[fastapi.UploadFile, fastapi.File()] = None):
        return file

    def any_number(files: list[UploadFile] = ()):
        return files

    ago, functions = make_ago(fake.base_url), [read, read_all, maybe, by_default, any_number]
    fake.script([FunctionCall(f"host__{ago.function(function).__name__}") for function in functions])

    visit(start_site(ago), "alice").ask()

    ask = {"error": "The user has attached no file. Ask them to attach one to a message, and then call again."}
    assert results_of(fake) == [ask, ask, {"result": None}, {"result": None}, {"result": []}]


@pytest.mark.parametrize(("confirm", "text"), [(True, 'Read?\nfile: "a.csv"'), ("Import {file}?", "Import a.csv?")])
def test_a_question_names_the_file_which_is_fetched_after_it_and_then_closed(
    open_site, fake, temporary_files, confirm, text
):
    def count(file: UploadFile):
        return len(file.file.read()), len(temporary_files())

    alice = open_site(count, confirm=confirm)
    attach(alice, fake, a=LARGE)
    fake.script(READ)
    with alice.asking(conversation_id=fake.conversation_ids[-1]) as frames:
        question = read_until(frames, type="confirmation_input")[-1].data
        assert (question["message"], [r for r in fake.requests if "/files/" in r.path]) == (text, [])
        decide(alice, question["id"])
        list(frames)

    assert (results_of(fake), temporary_files()) == ([{"result": [len(LARGE), 1]}], [])


@pytest.mark.parametrize("status", [200, 500])
def test_a_history_that_lacks_this_turn_gives_no_older_file(open_site, fake, status):
    alice = open_site()
    attach(alice, fake, old=b"0")
    (conversation,) = fake.conversation_ids
    earlier = alice.get(f"{API}/conversations/{conversation}").json()
    fake.script(lambda prompt: fake.reply_next(status, earlier, to=conversation), READ)

    attach(alice, fake, new=b"1")

    assert results_of(fake) == [{"error": "The attached files could not be looked up, so nothing was done."}]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"status": 200, "body": LARGE * 2}, "is too large"),
        ({"status": 403}, "is no longer available"),
        ({"status": 500}, "could not be fetched"),
        ({"status": 302, "headers": {"Location": "/api/sdk/v1/config"}}, "could not be fetched"),
        ({"status": 200, "body": b"1", "headers": {"Content-Encoding": "gzip"}}, "could not be fetched"),
        ({"status": 200, "after": Gate()}, "took too long to fetch"),
    ],
)
def test_a_file_that_cannot_be_had_fails_the_call_with_the_reason(
    open_site, fake, temporary_files, caplog, reply, reason
):
    caplog.set_level(logging.DEBUG, "ago_asgi")
    alice = open_site(settings={"limits": Limits(upload_bytes=3_000_000)}, timeout=1 if "after" in reply else 30)
    list_at(fake, "/presigned?signature=s3cret")
    fake.reply_next(**reply, to="/presigned")
    fake.script(READ, "Sorry.")

    frames = attach(alice, fake, a=b"1")

    assert results_of(fake) == [{"error": f"The file a.csv {reason}, so nothing was done."}]
    assert having(frames, content="Sorry.")
    assert (temporary_files(), fake.requests_to("/config"), reason in caplog.text) == ([], [], True)
    assert "s3cret" not in caplog.text


def test_a_stop_during_the_download_runs_nothing(open_site, fake):
    ran, gate = [], Gate()

    def keep(file: UploadFile):
        ran.append(file)

    alice = open_site(keep)
    list_at(fake, "/presigned")
    attach(alice, fake, a=b"1")
    fake.reply_next(200, b"1", after=gate, to="/presigned")
    fake.script(READ)
    with alice.asking(conversation_id=fake.conversation_ids[-1]) as frames:
        message_id = next(frames).data["message_id"]
        wait_until(lambda: fake.requests_to("/presigned"))
        stop(alice, message_id)
        assert having(frames, status="CANCELED")
    gate.open()

    assert (wait_until(lambda: results_of(fake)), ran) == ([NEVER_BEGAN], [])


@pytest.mark.parametrize("scheme", ["https", "http"])
def test_another_origin_needs_https_and_gets_neither_credentials_nor_the_hosts_transport(
    open_site, fake, cleanup, tmp_path, monkeypatch, scheme
):
    pem, received, through_transport = tmp_path / "storage.pem", [], []
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=files -keyout - -addext"
    pem.write_bytes(subprocess.check_output([*command.split(), "subjectAltName=IP:127.0.0.1"]))
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))

    async def storage(scope, receive, send):
        received.append((scope["raw_path"], scope["query_string"], set(Request(scope).headers)))
        await Response(b"stored")(scope, receive, send)

    class Recording(httpx.AsyncHTTPTransport):
        async def handle_async_request(self, request):
            through_transport.append(request.url.port)
            return await super().handle_async_request(request)

    tls = {"ssl_certfile": pem} if scheme == "https" else {}
    address = cleanup.enter_context(serve(storage, lifespan="off", **tls)).replace("http", scheme)
    list_at(fake, f"{address}/a%2Fb.csv?credential=x%2Fy%3D")
    fake.script(READ)

    attach(open_site(settings={"transport": Recording}), fake, a=b"1")

    assert set(through_transport) == {httpx.URL(fake.base_url).port}
    if scheme == "http":
        assert (received, list(results_of(fake)[0])) == ([], ["error"])
    else:
        assert results_of(fake) == [{"result": ["a.csv", "text/csv", 6, "stored"]}]
        headers = {"host", "accept", "accept-encoding", "user-agent"}
        assert received == [(b"/a%2Fb.csv", b"credential=x%2Fy%3D", headers)]


def test_a_press_asks_again_for_a_newer_file_and_can_send_it_back(fake, start_site, visit, temporary_files):
    def convert(file: UploadFile):
        return StreamingResponse(iter(lambda: file.file.read(100_000).upper(), b""))

    ago = make_ago(fake.base_url)
    with_button(convert, confirm=True)(ago)
    alice = visit(start_site(ago), "alice").like_our_widget()
    card = shown(alice, fake)
    assert press(alice, card).json()["message"] == "Please attach a file to a message first."
    attach(alice, fake, a=b"old")
    yes = {"digest": press(alice, card).json()["question"]["id"]}
    attach(alice, fake, a=LARGE)

    again = press(alice, card, yes)

    assert outcome_of(again) == "question"
    assert press(alice, card, {"digest": again.json()["question"]["id"]}).content == LARGE.upper()
    assert temporary_files() == []


def test_the_python_client_and_a_stand_in_in_process():
    ago, records = Ago(enabled=False, allow_anonymous=True), []
    ago.function(read)
    ago.on_call(lambda identity, record: records.append((record.arguments, record.result)))

    async def send():
        await ago.client(Identity("alice")).send("See", files=[("a.csv", b"1")])
        await ago.aclose()

    with FakeAgo().serving(ago, in_process=True) as fake:
        fake.script(READ)
        asyncio.run(send())

    assert records == [({"file": "a.csv"}, ["a.csv", "text/csv", 1, "1"])]


def test_mistakes_are_refused_at_start_up():
    def by_name(files: dict[str, UploadFile]): ...
    def or_text(file: UploadFile | str): ...
    def two(front: UploadFile, back: UploadFile): ...
    def asked(file: Annotated[UploadFile, Ask("Which?")]): ...

    ago = Ago(enabled=False, allow_anonymous=True)
    for function, fix in [(by_name, "must be an"), (or_text, "must be an"), (two, "Keep one"), (asked, "have an Ask")]:
        with pytest.raises(ConfigurationError, match=fix):
            ago.function(function)
    with pytest.raises(ConfigurationError, match="only after the questions"):
        ago.function(confirm=read)(read)
