"""Start the servers on loopback ports, and read what they use. Linux only."""

import json
import os
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from .wire import Fault

ROOT = Path(__file__).parents[2]
_NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 12000; }}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    keepalive_requests 1000000;
    upstream ago {{ server 127.0.0.1:{upstream}; keepalive 64; keepalive_requests 1000000; }}
    server {{
        listen 127.0.0.1:{port} backlog=4096;
        location /ago/ {{
            proxy_pass http://ago/;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_buffering off;
            proxy_read_timeout 1h;
        }}
    }}
}}
"""


class Server:
    def __init__(self, command: Sequence[str], port: int, log: Path) -> None:
        self.port = port
        self.log = log
        self._command = command

    @property
    def pid(self) -> int:
        return self._child.pid

    def start(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("AGO_")}
        # A process that compiles its modules is left with a free heap, in which streams seem 10 KB smaller.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(self._command, cwd=ROOT, env=environment, stdout=log, stderr=log)
        deadline = time.monotonic() + 60
        while not self._listening():
            if self._child.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise Fault(f"{' '.join(self._command)} did not start:\n{self.log.read_text()}")
            time.sleep(0.01)

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def cpu(self) -> float:
        """User and system seconds, from the clock that clock_getcpuclockid(3) names. /proc counts only ticks."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * resource.getpagesize()

    def _listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Servers(ExitStack):
    """Everything that it starts ends with its `with` block."""

    def __enter__(self) -> Self:
        # A proxy holds two sockets for each stream, and children inherit the limit.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self._folder = Path(self.enter_context(TemporaryDirectory(prefix="ago-bench-")))
        return self

    def upstream(self) -> Server:
        return self._start(lambda port: [sys.executable, "-m", "benchmarks.rig.upstream", str(port)])

    def host(self, relay: str | None, upstream: Server, redis: Server | None = None, **options: Any) -> Server:
        options |= {"relay": relay, "upstream": f"http://127.0.0.1:{upstream.port}"}
        if redis:
            options["redis_url"] = f"redis://127.0.0.1:{redis.port}"
        return self._start(lambda port: [sys.executable, "-m", "benchmarks.rig.host", str(port), json.dumps(options)])

    def module(self, name: str, *arguments: str) -> Server:
        """Run a module of the benchmarks that takes its port as its first argument."""
        return self._start(lambda port: [sys.executable, "-m", name, str(port), *arguments])

    def redis(self) -> Server:
        options = ["--bind", "127.0.0.1", "--save", "", "--dir", str(self._folder)]
        return self._start(lambda port: ["redis-server", "--port", str(port), *options])

    def nginx(self, upstream: Server) -> Server:
        def command(port: int) -> list[str]:
            (self._folder / "nginx.conf").write_text(_NGINX.format(port=port, upstream=upstream.port))
            return ["nginx", "-p", str(self._folder), "-c", "nginx.conf", "-e", "stderr"]

        return self._start(command)

    def _start(self, command: Callable[[int], list[str]]) -> Server:
        # While this stays bound, Linux gives the port only to a server that names it and sets SO_REUSEADDR too.
        placeholder = self.enter_context(socket.socket())
        placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        placeholder.bind(("127.0.0.1", 0))
        port = placeholder.getsockname()[1]
        server = Server(command(port), port, self._folder / f"{port}.log")
        server.start()
        self.callback(server.kill)
        return server
