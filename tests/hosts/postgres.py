"""A real PostgreSQL, since only a database server can drop a connection."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.support.servers import process, reserved_port, wait_until


@contextmanager
def postgres_server():
    """Yield its port, and a connection of the test's own."""
    # Debian keeps the server's programs off PATH.
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "Install PostgreSQL, or run scripts/test."
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    port = reserved_port()
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run(
            [initdb, "--no-sync", "--auth=trust", "-U", "postgres", "-E", "UTF8", folder], check=True, **options
        )
        server = [Path(initdb).with_name("postgres"), "-F", "-D", folder, "-k", "", "-h", "127.0.0.1", "-p", str(port)]
        with process(server, port, stderr=subprocess.DEVNULL, **options), wait_until(lambda: _connect(port)) as own:
            yield port, own


def _connect(port):
    try:
        return psycopg.connect(host="127.0.0.1", port=port, user="postgres", autocommit=True)
    except psycopg.OperationalError:
        return None
