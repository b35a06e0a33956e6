"""What `ago_asgi.runtime.shutdown` reads inside uvicorn. If a release of uvicorn changes it, these tests fail."""

import asyncio
import socket

import httpx
import pytest
import uvicorn
from starlette.responses import Response

from ago_asgi.runtime.shutdown import server_is_exiting
from ago_asgi.testing import FunctionCall, Gate
from tests.ops.processes import worker
from tests.support.servers import wait_until
from tests.turns.support import having, read_until


@pytest.mark.parametrize("reason", ["a signal", "the request limit"])
def test_uvicorns_signal_handler_still_leads_to_a_server_that_shows_when_it_exits(reason):
    limit = 1 if reason == "the request limit" else None
    server = uvicorn.Server(uvicorn.Config(Response(), lifespan="off", log_config=None, limit_max_requests=limit))

    async def watch(listener):
        serving = asyncio.create_task(server.serve([listener]))
        while not server.started:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        seen = [server_is_exiting()]
        if limit:
            await asyncio.to_thread(httpx.get, f"http://127.0.0.1:{listener.getsockname()[1]}", trust_env=False)
        else:
            server.should_exit = True
        while not serving.done():
            seen.append(server_is_exiting())
            await asyncio.sleep(0)
        return seen

    with socket.create_server(("127.0.0.1", 0)) as listener:
        seen = asyncio.run(watch(listener))

    assert (seen[0], seen[-1]) == (False, True)
    assert not server_is_exiting()


def test_at_uvicorns_request_limit_answers_end_with_an_error_frame_and_a_pause_is_stopped(fake, tmp_path, visit):
    fake.script("Half", Gate())
    fake.script(FunctionCall("host__cancel_order"), "Never")

    with worker(tmp_path, fake.base_url, options=["--limit-max-requests", "8"]) as server:
        alice = visit(f"{server.address}/hasty", "alice").like_our_widget()
        with alice.asking() as running, alice.asking() as waiting:
            approval_id = read_until(waiting, type="confirmation_input")[-1].data["id"]
            for _ in range(6):
                alice.get("/ago/session")
            endings = [list(running), list(waiting)]
        wait_until(lambda: server.process.poll() is not None)

    assert [frames[-1].data["error"]["code"] for frames in endings] == ["overloaded", "action_not_done"]
    assert having(endings[1], id=approval_id, status="canceled")
    assert len(fake.requests_to("/stop")) == 1
    assert "Traceback" not in server.log
