"""A reader that keeps its connection open and stops reading."""

import http.client
import signal
import socket
from contextlib import closing

import psutil
import pytest

from ago_asgi.testing import Gate
from tests.ops.processes import worker
from tests.support.visitor import text_of
from tests.turns.support import final_status, replayed

# More than the kernel's socket buffers take, so that the server has to wait.
PIECES = ["x" * 50_000] * 200
SIZE = sum(map(len, PIECES))


@pytest.fixture
def stall(cleanup):
    """Ask for a turn, and read nothing but the response's head."""

    def open_reader(visitor, message_id):
        url = visitor.base_url
        connection = cleanup.enter_context(closing(http.client.HTTPConnection(url.host, url.port, timeout=30)))
        connection.connect()
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        headers = {"cookie": f"session={visitor.cookies['session']}"}
        connection.request("GET", f"{url.path}ago/turns/{message_id}", headers=headers)
        response = connection.getresponse()
        assert response.status == 200
        return response

    return open_reader


def test_stalled_readers_hold_up_nobody_share_one_copy_and_lose_nothing(fake, tmp_path, visit, stall):
    gate = Gate()
    fake.script(gate, PIECES)

    with worker(tmp_path, fake.base_url) as server:
        alice, memory = visit(server.address, "alice"), psutil.Process(server.process.pid).memory_info
        with alice.asking() as frames:
            message_id = next(frames).data["message_id"]
            stalled = [stall(alice, message_id) for _ in range(20)]
            before = memory().rss
            gate.open()
            assert len(text_of(frames)) == SIZE

        assert final_status(visit(server.address, "bob").ask()) == "DONE"
        assert len(text_of(replayed(alice, message_id))) == SIZE
        # A copy for each reader would be twenty times the size.
        assert memory().rss - before < 8 * SIZE
        assert stalled[0].read().count(PIECES[0].encode()) == len(PIECES)
        server.process.kill()


def test_with_the_documented_flag_a_stalled_reader_does_not_hold_the_process(fake, tmp_path, visit, stall):
    gate = Gate()
    fake.script(PIECES, gate)

    with worker(tmp_path, fake.base_url, options=["--timeout-graceful-shutdown", "6"]) as server:
        alice = visit(f"{server.address}/hasty", "alice").like_our_widget()
        with alice.asking() as frames:
            stall(alice, next(frames).data["message_id"])
            for _ in PIECES:
                next(frames)
            server.process.terminate()
            assert [frame.data["error"]["code"] for frame in frames] == ["overloaded"]

        assert server.process.wait(30) == -signal.SIGTERM
    # Only the socket was left for uvicorn to give up on.
    assert "Cancel 0 running task(s)" in server.log
