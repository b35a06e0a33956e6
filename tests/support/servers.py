"""Real servers on loopback ports."""

import asyncio
import atexit
import socket
import subprocess
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager

import uvicorn


class _Server(uvicorn.Server):
    """uvicorn without the two pauses that it takes to stop, which over all the tests would add up to minutes."""

    def __init__(self, config):
        super().__init__(config)
        self.has_started = threading.Event()
        self.told_to_stop = Future()

    async def startup(self, sockets=None):
        try:
            await super().startup(sockets)
        finally:
            self.has_started.set()

    async def main_loop(self):
        ticking = asyncio.create_task(super().main_loop())
        await asyncio.wait([ticking, asyncio.wrap_future(self.told_to_stop)], return_when=asyncio.FIRST_COMPLETED)
        ticking.cancel()

    async def shutdown(self, sockets=None):
        # A client that has just hung up is noticed in this time.
        await asyncio.sleep(0.005)
        if self.server_state.connections or self.server_state.tasks:
            await super().shutdown(sockets)
            return
        for listener in self.servers:
            listener.close()
        await self.lifespan.shutdown()


@contextmanager
def serve(app, **config):
    """Run an ASGI app under uvicorn in a thread, and yield its address."""
    options = {"log_config": None, "access_log": False, "timeout_graceful_shutdown": 0.2, "backlog": 4096, **config}
    server = _Server(uvicorn.Config(app, **options))
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        assert server.has_started.wait(30)
        try:
            yield address
        finally:
            server.should_exit = True
            server.told_to_stop.set_result(None)
            thread.join(30)


def reserved_port():
    """A loopback port that refuses connections until a server is told to use it, and that no other test is given.

    A port that was only found free can go to another worker before its server starts. So a socket stays bound to it
    for the whole run. Linux lets a server that sets SO_REUSEADDR, as all of ours do, listen beside that socket.
    """
    placeholder = socket.socket()
    atexit.register(placeholder.close)
    placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    placeholder.bind(("127.0.0.1", 0))
    return placeholder.getsockname()[1]


def wait_until(condition, timeout=30):
    """Poll for a state that no event announces, such as another process's, and return it."""
    deadline = time.monotonic() + timeout
    while not (state := condition()):
        assert time.monotonic() < deadline, "The awaited state never came."
        time.sleep(0.01)
    return state


@contextmanager
def process(command, port, **options):
    """Run a server program until the block ends. Yields once its port accepts connections."""

    def listening():
        assert child.poll() is None, f"{command[0]} exited with {child.returncode}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as child:
        try:
            wait_until(listening, 60)
            yield child
        finally:
            child.terminate()
            try:
                child.wait(10)
            except subprocess.TimeoutExpired:
                child.kill()


@contextmanager
def redis_server(port=None):
    """Yield the address of an empty Redis and its process."""
    port = port or reserved_port()
    command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with process(command, port, stdout=subprocess.DEVNULL) as child:
        yield f"redis://127.0.0.1:{port}", child
