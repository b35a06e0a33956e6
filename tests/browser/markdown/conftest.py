from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tests.support.servers import serve

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
PAGE = """<!doctype html><html lang="en"><title>Markdown</title>
<script type="module" src="/tests/harness.js"></script><main><h1>Chat</h1><div id="host"></div></main>"""
PIXEL = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


@pytest.fixture(scope="package")
def address():
    policy = {"content-security-policy": "require-trusted-types-for 'script'; style-src 'self'"}
    routes = [
        Route("/", lambda request: HTMLResponse(PAGE, headers=policy)),
        Route("/images/{name}", lambda request: Response(PIXEL, media_type="image/svg+xml")),
        Mount("/static", StaticFiles(directory=ROOT / "static/src")),
        Mount("/tests", StaticFiles(directory=HERE)),
        Mount("/npm", StaticFiles(directory=ROOT / "node_modules")),
    ]
    with serve(Starlette(routes=routes)) as address:
        yield address


@pytest.fixture(scope="package")
def shared_page(chromium, address):
    page = chromium.new_page()
    page.goto(address)
    yield page
    page.close()


@pytest.fixture
def page(shared_page):
    """One page for all tests, under Trusted Types, with the names of harness.js as globals."""
    errors = []

    def record(error):
        errors.append(error)

    shared_page.on("pageerror", record)
    yield shared_page
    shared_page.remove_listener("pageerror", record)
    assert errors == []
