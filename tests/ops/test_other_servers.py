"""The streaming tests again, under Hypercorn and Granian."""

import sys

import pytest

from tests.gateway.test_liveness import *  # noqa: F403
from tests.gateway.test_liveness import APP

COMMANDS = {
    "hypercorn": lambda port: ["hypercorn", APP, "--bind", f"127.0.0.1:{port}", "--log-level", "warning"],
    "granian": lambda port: ["granian", APP, "--interface", "asgi", "--port", str(port), "--log-level", "warning"],
}


@pytest.fixture(scope="module", params=COMMANDS)
def server_command(request):
    return lambda port: [sys.executable, "-m", *COMMANDS[request.param](port)]
