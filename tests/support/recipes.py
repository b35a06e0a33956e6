"""Follow a page of the docs: its code goes into files as it is printed."""

import os
import re
import sys
from pathlib import Path

from tests.support.servers import process, reserved_port
from tests.support.site import SECRET

ROOT = Path(__file__).parents[2]


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M)


def printed(page, name):
    """All the blocks that begin with a comment naming this file, joined in order."""
    blocks = [block for block in code_blocks(page, r"\w+") if re.match(rf"(#|//) {re.escape(name)}\n", block)]
    assert blocks, f"docs/{page} prints no file called {name}."
    return "\n".join(blocks)


def append(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def site_environment(fake, **variables):
    return {**os.environ, "PYTHONPATH": str(ROOT), "AGO_BASE_URL": fake.base_url, "AGO_SECRET": SECRET, **variables}


def run_uvicorn(stack, folder, app, environment):
    """Serve `app` from the folder until the stack closes, and return its address. It logs to server.log there."""
    port = reserved_port()
    log = stack.enter_context((folder / "server.log").open("a"))
    command = [sys.executable, "-m", "uvicorn", app, "--port", str(port), "--timeout-graceful-shutdown", "1"]
    stack.enter_context(process(command, port, cwd=folder, env=environment, stdout=log, stderr=log))
    return f"http://127.0.0.1:{port}"
