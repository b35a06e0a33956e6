"""The Vite recipe runs as it is printed: in development, as a build, and under strict TypeScript."""

import json
import subprocess
from contextlib import suppress

import httpx
import pytest
from playwright.sync_api import expect
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ago_asgi.cli.main import main as command_line
from tests.support.recipes import ROOT, append, printed
from tests.support.servers import process, reserved_port, wait_until

PAGE = '<!doctype html><title>Shop</title><button>Ask</button><script type="module" src="/src/main.ts"></script>'
STRICT = {"strict": True, "noEmit": True, "module": "esnext", "moduleResolution": "bundler", "types": []}
TOOLS = ROOT / "node_modules/.bin"


@pytest.fixture
def project(tmp_path):
    for name in ("src/main.ts", "vite.config.ts"):
        append(tmp_path, name, printed("guide/front-ends.md", name))
    append(tmp_path, "index.html", PAGE)
    append(tmp_path, "package.json", '{"type": "module"}')
    append(tmp_path, "tsconfig.json", json.dumps({"compilerOptions": STRICT, "include": ["src"]}))
    # Only Vite is linked, so that its cache stays in this folder.
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/vite").symlink_to(ROOT / "node_modules/vite")
    return tmp_path


def assert_chats(page, address, fake):
    fake.script("It ", "works.")
    page.goto(address)
    page.get_by_role("button").click()
    expect(page).to_have_title("It works.")
    assert [function["name"] for function in fake.last_request.body["client_functions"]] == ["scrollToElement"]


def serves(address):
    with suppress(httpx.TransportError):
        return httpx.get(address, trust_env=False, verify=False).is_success


def type_errors(project):
    return subprocess.run([TOOLS / "tsc"], cwd=project, capture_output=True, text=True).stdout.splitlines()


def test_it_chats_in_development(project, start_site, fake, page):
    site, port, log = start_site(allow_anonymous=True), reserved_port(), project / "vite.log"
    config = project / "vite.config.ts"
    config.write_text(config.read_text().replace("http://127.0.0.1:8000", site))
    command = [TOOLS / "vite", "--host", "127.0.0.1", "--port", str(port), "--strictPort", "--logLevel", "warn"]

    with log.open("w") as output, process(command, port, cwd=project, stdout=output, stderr=output):
        address = f"http://127.0.0.1:{port}"
        # Vite opens the port once to see whether it is free, and closes it again.
        wait_until(lambda: serves(address))
        assert_chats(page, address, fake)
        # As from a phone on the local network: over plain HTTP, a browser sends Origin but no Sec-Fetch-Site.
        headers = {"Origin": address, "X-User-Anon-Id": "a-guest-on-a-phone"}
        assert page.request.get(f"{address}/ago/session", headers=headers).status == 200

    assert log.read_text() == ""


def test_it_chats_as_a_build(project, start_site, fake, page):
    subprocess.run([TOOLS / "vite", "build", "--logLevel", "warn"], cwd=project, check=True)
    site = start_site(allow_anonymous=True, routes=[Mount("/", StaticFiles(directory=project / "dist", html=True))])

    assert_chats(page, site, fake)


def test_the_declarations_accept_the_recipe_and_catch_a_mistake(project):
    assert command_line(["types", str(project / "src")]) == 0
    assert type_errors(project) == []

    append(project, "src/main.ts", 'ago.sendMessage(42);\nago.on("message:complete", (message) => message.contnet);\n')

    assert [error.split()[2] for error in type_errors(project)] == ["TS2345:", "TS2551:"]


def test_the_declarations_follow_another_prefix(project):
    source = project / "src/main.ts"
    source.write_text(source.read_text().replace("/ago/", "/help/chat/"))
    command_line(["types", str(project / "src")])

    assert command_line(["types", str(project / "src"), "--prefix", " help/chat/ "]) == 0
    assert type_errors(project) == []


def test_a_file_of_the_projects_own_is_not_overwritten(project, capsys):
    append(project, "src/ago.d.ts", "// Ours.\n")

    assert command_line(["types", str(project / "src")]) == 2
    assert "was not written by this command" in capsys.readouterr().err
    assert (project / "src/ago.d.ts").read_text() == "// Ours.\n"
