"""Behind nginx. AGO is held at a gate, so buffering shows as a timeout."""

import re

import httpx
import pytest

from ago_asgi import Limits
from ago_asgi.testing import Cut, Gate
from tests.ops.processes import ROOT, nginx
from tests.support.visitor import API
from tests.turns.support import following, read_until

DOCUMENTED = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/guide/deploying.md").read_text(), re.S)[1]
UPSTREAM = "http://127.0.0.1:8000"
DEFAULTS = f"location / {{ proxy_pass {UPSTREAM}; }}"
GZIP = "gzip on; gzip_types *;"
INNER = DOCUMENTED.replace("}", "proxy_pass_header X-Accel-Buffering; }")


@pytest.fixture
def behind(start_site, cleanup):
    """Takes each nginx's configuration, innermost first."""

    def start(*configurations, **options):
        address = start_site(allow_anonymous=True, **options)
        for configuration in configurations:
            address = cleanup.enter_context(nginx(configuration.replace(UPSTREAM, address)))
        return address

    return start


@pytest.mark.parametrize(
    "configurations",
    [[DEFAULTS], [GZIP + DOCUMENTED], [INNER, GZIP + DOCUMENTED]],
    ids=["defaults", "documented with gzip", "two in a row"],
)
def test_frames_arrive_one_by_one_in_an_answer_and_in_its_replay(behind, visit, fake, configurations):
    guest = visit(behind(*configurations))
    gates = {word: Gate() for word in ("One ", "two ", "three")}
    fake.script(*gates.items())

    with guest.asking() as frames:
        opening = next(frames)
        with following(guest, opening.data["message_id"], opening.id) as replay:
            for word, gate in gates.items():
                assert next(frames).data["content"] == next(replay).data["content"] == word
                gate.open()
            assert next(frames).data["status"] == next(replay).data["status"] == "DONE"


def test_the_documented_block_passes_on_the_host_an_upload_and_a_cut(behind, visit, fake):
    address = behind(DOCUMENTED)
    guest = visit(address)
    guest.headers["origin"] = address
    upload = guest.post(f"{API}/messages", data={"content": "A file"}, files={"files": ("big.bin", bytes(3_000_000))})
    assert (upload.status_code, fake.last_request.files[0].size) == (200, 3_000_000)

    fake.script("Half", Cut())
    with guest.asking() as frames:
        read_until(frames, status="ERROR")
        with pytest.raises(httpx.RemoteProtocolError):
            next(frames)


def test_guests_are_counted_by_their_own_address_whatever_header_they_send(behind):
    address = behind(DOCUMENTED, limits=Limits(messages="1/hour", guests_per_address=1))

    def status(source, guest, **headers):
        with httpx.Client(transport=httpx.HTTPTransport(local_address=source), trust_env=False) as browser:
            headers["x-user-anon-id"] = guest * 16
            return browser.post(f"{address}{API}/messages", json={"content": "Hi"}, headers=headers).status_code

    assert status("127.0.0.2", "a") == 200
    assert status("127.0.0.2", "b", **{"x-forwarded-for": "127.0.0.9"}) == 429
    assert status("127.0.0.3", "c") == 200
