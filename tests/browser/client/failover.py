"""The smallest load balancer: each connection goes to the first port that takes it."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


def relay(browser, worker):
    while True:
        for source in select.select([browser, worker], [], [])[0]:
            if not (data := source.recv(65536)):
                return
            (worker if source is browser else browser).sendall(data)


@contextmanager
def failover(ports):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            for port in ports:
                with socket.socket() as worker:
                    if worker.connect_ex(("127.0.0.1", port)) == 0:
                        with suppress(ConnectionError):
                            relay(self.request, worker)
                        return

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
