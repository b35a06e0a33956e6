"""Workers, Redis and nginx, each a process that a test can stop, freeze or kill."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import redis

from tests.support.servers import process, reserved_port

ROOT = Path(__file__).parents[2]
PASSWORD = "hunter2-of-redis"


class Worker(NamedTuple):
    address: str
    port: int
    process: subprocess.Popen
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text()


@contextmanager
def worker(directory, base_url, redis_url="", options=()):
    port = reserved_port()
    log_file = directory / f"worker-{port}.log"
    command = [sys.executable, "-m", "uvicorn", "tests.ops.worker_site:app", "--port", str(port), "--no-access-log"]
    environment = {**os.environ, "AGO_BASE_URL": base_url, "AGO_REDIS_URL": redis_url, "PYTHONPATH": str(ROOT)}
    with (
        log_file.open("w") as log,
        process([*command, *options], port, cwd=ROOT, env=environment, stdout=log, stderr=log) as child,
    ):
        yield Worker(f"http://127.0.0.1:{port}", port, child, log_file)


class Redis:
    """Keeps its address, and nothing else, across a restart."""

    def __init__(self):
        self.port = reserved_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, decode_responses=True, protocol=2)
        self._running = ExitStack()

    def start(self):
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        started = process([*command, "--requirepass", PASSWORD], self.port, stdout=subprocess.DEVNULL)
        self._process = self._running.enter_context(started)

    def stop(self):
        self.client.connection_pool.disconnect()
        self._running.close()

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    @contextmanager
    def full(self):
        self.client.config_set("maxmemory", 1)
        try:
            yield
        finally:
            self.client.config_set("maxmemory", 0)


_NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port};
        {locations}
    }}
}}
"""


@contextmanager
def nginx(locations):
    """Yield the address of an nginx that has these locations, and its defaults for all else."""
    port = reserved_port()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "nginx.conf").write_text(_NGINX.format(port=port, locations=locations))
        with process(["nginx", "-p", directory, "-c", "nginx.conf", "-e", "stderr"], port):
            yield f"http://127.0.0.1:{port}"
