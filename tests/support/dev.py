"""Run `ago-asgi dev` in a folder, as a developer would."""

import os
import subprocess
from contextlib import contextmanager

from tests.ops.command import COMMAND, environment
from tests.support.servers import process, reserved_port, wait_until


class Dev:
    def __init__(self, folder, port):
        self.address = f"http://127.0.0.1:{port}"
        self.folder = folder

    @property
    def terminal(self):
        return (self.folder / "terminal.txt").read_text()

    def shows(self, text):
        wait_until(lambda: text in self.terminal)

    def edit(self, name, source, then="Restarted."):
        """Save a file, and wait for the restart."""
        before, path = self.terminal, self.folder / name
        path.write_text(source)

        def has_restarted():
            # The watcher misses a change that comes before its first look at the file.
            if "detected changes" not in self.terminal.removeprefix(before):
                os.utime(path)
            return then in self.terminal.removeprefix(before)

        wait_until(has_restarted)


@contextmanager
def dev(folder, *arguments, **variables):
    port = reserved_port()
    command = [COMMAND[0], "dev", *arguments, "--port", str(port)]
    # Python would not notice a file that is saved twice in one second at the same length.
    variables = environment(PYTHONDONTWRITEBYTECODE="1", **variables)
    with (
        (folder / "terminal.txt").open("w") as terminal,
        process(command, port, cwd=folder, env=variables, stdout=terminal, stderr=subprocess.STDOUT),
    ):
        yield Dev(folder, port)
