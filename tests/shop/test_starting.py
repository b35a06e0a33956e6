"""`python -m example_app`, which is what `scripts/demo` runs."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import jwt

from tests.shop.running import ALICE
from tests.support.visitor import text_of

ROOT = Path(__file__).parents[2]
JWT_KEY = "the key that the tenant checks tokens with"


@contextmanager
def launched(**variables):
    environment = {**os.environ, "PORT": "0", **variables}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "example_app"], cwd=ROOT, env=environment, **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


def printed_address(child):
    return re.search(r"http://127\.0\.0\.1:\d+", child.stdout.readline() or child.stderr.read())[0]


def refusal(**variables):
    with launched(**variables) as child:
        _, errors = child.communicate()
    assert child.returncode == 1
    assert "Traceback" not in errors
    return errors


def test_the_demo_prints_its_address_answers_word_by_word_and_stops_on_ctrl_c(visit):
    with launched() as child:
        guest = visit(printed_address(child))
        assert "A scripted stand-in answers the chat" in guest.get("/").text
        frames = guest.ask("Hello")
        child.send_signal(signal.SIGINT)
        _, errors = child.communicate()

    assert text_of(frames).startswith("I only know this shop's help pages")
    assert {len(frame.data["content"].split()) for frame in frames if "content" in frame.data} == {1}
    assert "A stand-in is answering" in errors
    assert "Traceback" not in errors


def test_a_named_tenant_answers_in_place_of_the_shops_stand_in(fake, visit):
    fake.script("From the tenant.")
    with launched(AGO_BASE_URL=fake.base_url, AGO_SECRET="0123456789abcdef", SHOP_JWT_KEY=JWT_KEY) as child:
        alice = visit(printed_address(child))
        assert "stand-in" not in alice.post("/sign-in", data={"customer_id": ALICE}, follow_redirects=True).text
        assert text_of(alice.ask()) == "From the tenant."

    token = fake.last_request.headers["authorization"].removeprefix("Bearer ")
    assert jwt.decode(token, JWT_KEY, ["HS256"])["sub"] == "1"


def test_a_tenant_without_its_token_key_is_refused_by_name(fake):
    assert "set SHOP_JWT_KEY" in refusal(AGO_BASE_URL=fake.base_url, AGO_SECRET="0123456789abcdef")


def test_a_port_in_use_is_refused_with_the_fix():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "PORT=8080" in refusal(PORT=str(taken.getsockname()[1]))
