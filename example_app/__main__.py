"""Serve the shop on this machine only: anyone who reaches it can sign in as a sample customer."""

import os
import socket
import sys

import uvicorn
from pydantic import ValidationError

from ago_asgi import ConfigurationError


class Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or []:
            print(f"The shop is at http://127.0.0.1:{listener.getsockname()[1]} (Ctrl+C stops it)", flush=True)


def main() -> None:
    try:
        from .app import app
    except (ConfigurationError, ValidationError) as error:
        sys.exit(f"The shop cannot start. {error}")

    port = os.environ.get("PORT", "").strip() or "8000"
    try:
        listener = socket.create_server(("127.0.0.1", int(port)))
    except (OSError, OverflowError, ValueError) as error:
        sys.exit(f"The shop cannot listen on port {port}: {error}. Choose another, as in PORT=8080.")

    Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
