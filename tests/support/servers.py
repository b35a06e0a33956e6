"""Real servers on loopback ports."""

import socket
import subprocess
import threading
import time
from contextlib import contextmanager

import uvicorn


@contextmanager
def serve(app, **config):
    """Run an ASGI app under uvicorn in a thread, and yield its address."""
    started = threading.Event()

    class Server(uvicorn.Server):
        async def startup(self, sockets=None):
            try:
                await super().startup(sockets)
            finally:
                started.set()

    options = {"log_config": None, "access_log": False, "timeout_graceful_shutdown": 0.2, "backlog": 4096, **config}
    server = Server(uvicorn.Config(app, **options))
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        assert started.wait(30)
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join(30)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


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
    port = port or free_port()
    command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with process(command, port, stdout=subprocess.DEVNULL) as child:
        yield f"redis://127.0.0.1:{port}", child
