"""Serve a site against the stand-in. uvicorn watches the files, and calls `create_app` in a new process each time."""

import json
import os
import secrets
import signal
import socket
import sys
import traceback
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

from starlette.types import ASGIApp

from ...errors import ConfigurationError
from ..loading import load, load_site, replace_settings
from .stand_in import DevStandIn

_HOST = "127.0.0.1"
_OPTIONS_VARIABLE = "AGO_DEV_OPTIONS"
_BANNER = """\
This is not AGO. A stand-in answers in its place, {how}.
Your site is at http://{host}:{port}, and restarts when a Python file changes. Ctrl+C stops it.
In the chat, send / to list the functions on offer, and /name {{"argument": 1}} to call one."""
# Open until the process ends.
_serving = ExitStack()


class _Options(NamedTuple):
    """What stays the same over restarts. Visitors' ids depend on the secret and on the stand-in's address."""

    app: str
    respond: str | None
    port: int
    stand_in_port: int
    secret: str
    folder: str

    @property
    def started(self) -> Path:
        """Exists once the site has loaded for the first time."""
        return Path(self.folder, "started")


def serve(app: str, respond: str | None, port: int) -> int:
    """Run until Ctrl+C, and return the exit status."""
    if find_spec("uvicorn") is None:
        raise ConfigurationError("It needs uvicorn. Run: pip install uvicorn")
    import uvicorn

    port = _free_port(port)
    with TemporaryDirectory(prefix="ago-asgi-dev-") as folder:
        options = _Options(app, respond, port, _free_port(0), secrets.token_hex(32), folder)
        os.environ[_OPTIONS_VARIABLE] = json.dumps(options)
        uvicorn.run(
            f"{__name__}:{create_app.__name__}",
            factory=True,
            host=_HOST,
            port=port,
            reload=True,
            log_level="warning",
            timeout_graceful_shutdown=3,
        )
        return 0 if options.started.exists() else 2


def create_app() -> ASGIApp:
    options = _Options(*json.loads(os.environ[_OPTIONS_VARIABLE]))
    is_first = not options.started.exists()
    try:
        app = _site_with_stand_in(options)
    except Exception as error:
        reason = f"ago-asgi dev: {error}" if isinstance(error, ConfigurationError) else traceback.format_exc()
        print(reason if is_first else f"{reason}\nWaiting for the next change.", file=sys.stderr, flush=True)
        if is_first:
            # The command itself may be wrong, and no change to a file would mend that.
            os.kill(os.getppid(), signal.SIGTERM)
        raise SystemExit(2) from None
    options.started.touch()
    how = f"played by {options.respond}" if options.respond else "and has no model"
    print(_BANNER.format(how=how, host=_HOST, port=options.port) if is_first else "Restarted.", flush=True)
    return app


def _site_with_stand_in(options: _Options) -> ASGIApp:
    replace_settings(f"http://{_HOST}:{options.stand_in_port}", options.secret, enabled=True)
    app, agos = load_site(options.app, "shop.app:app")
    respond = load(options.respond, "--respond agent:respond") if options.respond else None
    if options.respond and not callable(respond):
        raise ConfigurationError("--respond must name a function that takes a Prompt.")
    stand_in = DevStandIn(agos, respond, Path(options.folder, "history"))
    address = _serving.enter_context(stand_in.listening(options.stand_in_port))
    for ago in agos:
        _serving.enter_context(ago._pointed_at(address))
    return cast(ASGIApp, app)


def _free_port(port: int) -> int:
    """This port, or any for 0."""
    try:
        with socket.create_server((_HOST, port)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        raise ConfigurationError(f"Port {port}: {os.strerror(error.errno or 0)}. Choose another with --port.") from None
