from pathlib import Path

import pytest
from starlette.datastructures import MutableHeaders
from starlette.responses import FileResponse

from example_app.app import app
from tests.shop.running import running_shop

from . import drivers
from .tab import Tab


async def watched_shop(scope, receive, send):
    """The shop with its own CSP, and `watch.js` at the top of each page."""
    if scope["path"] == "/watch.js":
        return await FileResponse(Path(__file__).with_name("watch.js"))(scope, receive, send)
    is_page = False

    async def add_script(message):
        nonlocal is_page
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            is_page = headers.get("content-type", "").startswith("text/html")
            if is_page:
                del headers["content-length"]
        elif is_page:
            message["body"] = message["body"].replace(b"<head>", b'<head><script src="/watch.js"></script>')
        await send(message)

    return await app(scope, receive, add_script)


@pytest.fixture(scope="package", params=[drivers.chromium, drivers.firefox, drivers.webkit])
def driver(request):
    with request.param() as driver:
        yield driver


@pytest.fixture
def shop():
    with running_shop(watched_shop) as shop:
        yield shop


@pytest.fixture
def tab(driver, shop):
    """Alice, with the chat open. Each test's shop has a port of its own, and so empty storage."""
    tab = Tab(driver, shop.address)
    tab.sign_in("Alice")
    tab.open_chat()
    yield tab
    problems = tab.problems()
    driver.goto("about:blank")
    assert problems == []
