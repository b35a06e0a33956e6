"""Bad input gets a 4xx that names the cause, and AGO sees none of it. Large input is not held in memory."""

import hashlib
import os
import random
import re
import sys
from pathlib import Path

import pytest

from ago_asgi import Limits
from tests.gateway.support import message_of, our_log, raw_request
from tests.support.servers import process, reserved_port
from tests.support.visitor import API, error_of

MIB = 1024 * 1024
JSON = "application/json"
UPLOAD = "multipart/form-data; boundary=b"


def part(name, value, filename=None):
    file = "" if filename is None else f'; filename="{filename}"'
    return f'--b\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n{value}\r\n'


def upload(*parts):
    return "".join([part("content", "Hi"), *parts, "--b--\r\n"])


def post(visitor, kind, body):
    return visitor.post(f"{API}/messages", content=body, headers={"Content-Type": kind})


BAD_BODIES = {
    "broken JSON": (JSON, '{"content": ', "not valid JSON: Expecting value at character 12"),
    "not UTF-8": (JSON, b'{"content": "\xe9"}', "not valid UTF-8"),
    "very deep": (JSON, "[" * 500_000, "nested more than 64"),
    "one level too deep": (JSON, '{"content": "", "a": ' + "[" * 64 + "]" * 64 + "}", "nested more than 64"),
    "NaN": (JSON, '{"content": "", "a": NaN}', "number"),
    "infinite": (JSON, '{"content": "", "a": 1e999}', "number"),
    "endless digits": (JSON, '{"content": "", "a": ' + "9" * 500_000 + "}", "number"),
    "a list": (JSON, "[]", "JSON object"),
    "no body": (JSON, "", "'content'"),
    "a number as content": (JSON, '{"content": 7}', "'content' is not valid: Input should be a valid string"),
    "a path as id": (JSON, '{"content": "", "conversation_id": "../x"}', "'conversation_id'"),
    "a list as agent": (JSON, '{"content": "", "agent_id": ["a"]}', "'agent_id'"),
    "text as metadata": (JSON, '{"content": "", "metadata": "x"}', "'metadata'"),
    "a nameless function": (JSON, '{"content": "", "client_functions": [{}]}', "'client_functions.0.name'"),
    "a list as context": (JSON, '{"content": "", "client_context": []}', "should be an object"),
    "plain text": ("text/plain", '{"content": "Hi"}', "Content-Type: application/json"),
    "an HTML form": ("application/x-www-form-urlencoded", "content=Hi", "Content-Type: application/json"),
    "no boundary": ("multipart/form-data", upload(), "boundary"),
    "an endless boundary": (f"multipart/form-data; boundary={'b' * 5000}", upload(), "upload is broken"),
    "not multipart": (UPLOAD, "Hello", "upload is broken"),
    "an upload that stops": (UPLOAD, part("content", "Hi") + part("files", "half", "a.txt"), "closing boundary"),
    "a nameless part": (UPLOAD, "--b\r\nContent-Disposition: form-data\r\n\r\nx\r\n--b--\r\n", "name"),
    "a broken part header": (UPLOAD, "--b\r\nNo colon\r\n\r\nx\r\n--b--\r\n", "upload is broken"),
    "an endless part header": (UPLOAD, upload(part("files", "x", "a" * MIB)), "upload is broken"),
    "a field twice": (UPLOAD, upload(part("content", "Again")), "content appears twice"),
    "a file as a field": (UPLOAD, upload(part("agent_id", "staff", "a.txt")), "not 'agent_id'"),
    "an odd field name": (UPLOAD, upload(part("a;b", "x")), "not a valid field name"),
    "broken JSON in a field": (UPLOAD, upload(part("metadata", "{")), "metadata is not valid JSON"),
    "too many files": (UPLOAD, upload(part("files", "x", "a.txt") * 101), "Too many files"),
}


@pytest.mark.parametrize(("kind", "body", "cause"), BAD_BODIES.values(), ids=BAD_BODIES)
def test_a_bad_body_is_refused_with_its_cause(alice, fake, caplog, kind, body, cause):
    response = post(alice, kind, body)

    assert error_of(response) == (400, "invalid_request")
    assert cause in message_of(response)
    assert our_log(caplog) == ""
    assert fake.requests == []


@pytest.mark.parametrize(
    ("kind", "body", "content"),
    [
        ("Application/JSON; charset=UTF-8", '\ufeff{"content": "é"}', "é"),
        (JSON, '{"content": "half an emoji \\ud83d"}', "half an emoji \ud83d"),
        (JSON, '{"content": "Hi", "conversation_id": "", "a": ' + "[" * 63 + "]" * 63 + "}", "Hi"),
        (UPLOAD, upload(part("files", "", "")), "Hi"),
        (f"{UPLOAD}; charset=nonsense", upload(), "Hi"),
        ("Multipart/Form-Data; Boundary=b", upload(), "Hi"),
    ],
    ids=range(6),
)
def test_an_untidy_body_works_like_a_clean_one(alice, fake, kind, body, content):
    assert '"DONE"' in post(alice, kind, body).text
    assert (fake.last_request.body["content"], fake.last_request.files) == (content, [])


def test_an_upload_is_refused_where_only_json_belongs(alice):
    assert "not an upload" in message_of(alice.post(f"{API}/forms/submit", files={"files": b"x"}))


@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body[:500], body[500:]])], ids=["length", "chunked"])
@pytest.mark.parametrize(
    ("kind", "template", "limit"),
    [(JSON, '{"content": "@"}', 1000), (UPLOAD, upload(part("files", "@", "a.txt")), 3000)],
    ids=["JSON", "upload"],
)
def test_a_body_of_the_limit_passes_and_one_byte_more_does_not(start_site, visit, fake, framing, kind, template, limit):
    alice = visit(start_site(limits=Limits(json_bytes=1000, upload_bytes=3000)), "alice")

    fits, over = (
        post(alice, kind, framing(template.replace("@", "x" * (size - len(template) + 1)).encode()))
        for size in (limit, limit + 1)
    )

    assert fits.status_code == 200
    assert error_of(over) == (413, "too_large")
    assert f"{limit:,} bytes" in message_of(over)
    assert len(fake.requests) == 1


def test_an_oversized_body_is_refused_before_it_is_sent(alice):
    headers = [("Content-Type", UPLOAD), ("Content-Length", str(55 * MIB + 1))]

    assert raw_request(alice, "POST", f"{API}/messages", headers=headers) == (413, "too_large")


def test_an_upload_gives_text_no_more_room_than_json_does(start_site, visit):
    alice = visit(start_site(limits=Limits(json_bytes=1000)), "alice")

    assert error_of(post(alice, UPLOAD, upload(part("a", "x" * 500), part("b", "x" * 500)))) == (413, "too_large")


def test_a_lifted_limit_lets_a_large_body_through(start_site, visit, fake):
    fake.script("Read it")

    visit(start_site(limits=Limits(json_bytes=None)), "alice").ask("x" * 2 * MIB)

    assert len(fake.last_request.body["content"]) == 2 * MIB


def test_an_oversized_query_is_refused(alice):
    assert error_of(alice.get(f"{API}/config?a={'x' * 8191}")) == (413, "too_large")


def test_five_large_files_arrive_intact_while_the_server_stays_small(visit, fake):
    def memory(measure):
        return int(re.search(rf"{measure}:\s*(\d+) kB", Path(f"/proc/{server.pid}/status").read_text())[1]) * 1024

    names = ["reçu d'été.pdf", "Größe.pdf", "mañana; ya.pdf", "請求書.pdf", "vélo 🚲.pdf"]
    files = [(name, random.Random(name).randbytes(10 * MIB), "application/pdf") for name in names]
    port = reserved_port()
    command = [sys.executable, "-m", "uvicorn", "tests.gateway.live_site:app", "--port", str(port)]

    with process(
        command, port, cwd=Path(__file__).parents[2], env={**os.environ, "STAND_IN_URL": fake.base_url}
    ) as server:
        alice = visit(f"http://127.0.0.1:{port}/plain", "alice")
        alice.ask()
        before = memory("VmRSS")
        alice.post(f"{API}/messages", data={"content": ""}, files=[("files", file) for file in files])
        growth = memory("VmHWM") - before

    assert fake.last_request.files == [
        (name, kind, 10 * MIB, hashlib.sha256(data).hexdigest()) for name, data, kind in files
    ]
    assert growth < 20 * MIB
