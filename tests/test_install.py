"""Install the package as a user would, outside the checkout. Needs the package index, or uv's cache of it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import process, reserved_port
from tests.support.visitor import text_of

ROOT = Path(__file__).parents[1]
EXTRAS = {"ag_ui", "fastapi", "opentelemetry", "redis"}


@pytest.fixture
def no_trusted_certificates():
    """The package index needs them."""


def run(*command, cwd):
    # Without git's variables, which inside a hook would aim these commands at the developer's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def uv(*arguments, cwd):
    run(sys.executable, "-m", "uv", "--system-certs", *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository whose one commit is the checkout as it stands, with uncommitted changes."""
    source = tmp_path_factory.mktemp("source")
    shutil.copytree(
        ROOT, source, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "node_modules", "__pycache__")
    )
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *settings, "commit", "--message", "The checkout", cwd=source)
    return source


def wheel(source, folder):
    """Built from the source distribution, so that both are shown to be complete."""
    uv("build", "--python", sys.executable, "--out-dir", folder, cwd=source)
    return next(folder.glob("*.whl"))


def git_url(source, folder):
    return f"ago-asgi @ git+{source.as_uri()}"


@pytest.fixture
def start_host(fake, cleanup, visit, tmp_path):
    def start(python, **variables):
        shutil.copy(ROOT / "tests/shop/installed_host.py", tmp_path)
        port = reserved_port()
        settings = {"AGO_BASE_URL": fake.base_url, "AGO_SECRET": "0123456789abcdef", "PYTHONPATH": "", **variables}
        command = [python, "-m", "uvicorn", "installed_host:app", "--port", str(port)]
        cleanup.enter_context(process(command, port, cwd=tmp_path, env={**os.environ, **settings}))
        return visit(f"http://127.0.0.1:{port}")

    return start


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_a_clean_install_serves_the_widget_and_relays_a_chat(requirement, source, tmp_path, fake, start_host):
    environment = tmp_path / "environment"
    uv("venv", "--python", sys.executable, environment, cwd=tmp_path)
    uv("pip", "install", "--python", environment, requirement(source, tmp_path), "uvicorn", cwd=tmp_path)
    fake.script("It ", "works.")

    visitor = start_host(environment / "bin/python")

    assert 'src="/ago/widget.js"' in visitor.get("/").text
    assert "ago-chat-button" in visitor.get("/ago/widget.js").text
    assert text_of(visitor.ask()) == "It works."
    assert fake.last_request.headers["x-user-email"] == "carol@example.com"

    modules = visitor.get("/modules").json()
    assert EXTRAS & set(modules) == set()
    package = Path(modules["ago_asgi"]).parent
    assert package.is_relative_to(environment)
    assert (package / "py.typed").exists()
    assert files_in(package / "static/dist") == files_in(source / "static/dist")
    assert "usage" in run(environment / "bin/ago-asgi", "--help", cwd=tmp_path).lower()


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def test_the_core_leaves_unused_extras_alone_where_they_are_installed(start_host):
    run(sys.executable, "-c", f"import {', '.join(EXTRAS)}", cwd=ROOT)
    visitor = start_host(sys.executable, PYTHONPATH=str(ROOT))

    assert "You said: Hello" in text_of(visitor.ask("Hello"))
    # Installing OpenTelemetry is what turns it on, and throttled-py imports redis wherever it finds it.
    assert EXTRAS & set(visitor.get("/modules").json()) <= {"opentelemetry", "redis"}
