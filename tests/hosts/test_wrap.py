"""`ago.wrap` serves the chat under a prefix, and leaves the rest of any app alone."""

import logging
from contextlib import asynccontextmanager

import pytest
from litestar import Litestar, asgi
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient

from ago_asgi import ConfigurationError, Identity
from tests.support.servers import serve
from tests.support.site import make_ago
from tests.support.visitor import text_of


@pytest.fixture
def ago(fake):
    return make_ago(fake.base_url, identify=lambda request: Identity(request.app.state.user))


@pytest.fixture
def app(ago):
    @asynccontextmanager
    async def lifespan(app):
        app.state.user = "alice"
        yield

    async def echo(socket):
        await socket.accept()
        await socket.send_text(socket.url.path)
        await socket.close()

    routes = [
        Route("/", lambda request: HTMLResponse(ago.widget())),
        Route("/{path:path}", lambda request: PlainTextResponse(f"The site's {request.url.path}")),
        WebSocketRoute("/{path:path}", echo),
    ]
    return Starlette(routes=routes, lifespan=lifespan)


def test_the_chat_runs_after_the_apps_own_start_up(ago, app, cleanup, visit):
    visitor = visit(cleanup.enter_context(serve(ago.wrap(app))))

    assert "You said: Hello" in text_of(visitor.ask())


@pytest.mark.parametrize("path", ["/ago", "/agora/widget.js", "/shop/ago/widget.js"])
def test_other_paths_belong_to_the_app(ago, app, path):
    assert TestClient(ago.wrap(app)).get(path).text == f"The site's {path}"


def test_websockets_belong_to_the_app(ago, app):
    with TestClient(ago.wrap(app)).websocket_connect("/ago/live") as socket:
        assert socket.receive_text() == "/ago/live"


@pytest.mark.parametrize(
    ("prefix", "public"), [("/help/chat", "/help/chat"), (" chat/ ", "/chat"), ("/aide é", "/aide%20%C3%A9")]
)
def test_the_snippet_knows_the_prefix(ago, app, prefix, public):
    client = TestClient(ago.wrap(app, prefix))

    assert f'src="{public}/widget.js"' in ago.widget()
    assert f'src="{public}/widget.js"' in client.get("/").text
    assert "ago-chat-button" in client.get(f"{public}/widget.js").text


def test_the_snippet_includes_the_servers_root_path(ago, app, cleanup, visit):
    visitor = visit(cleanup.enter_context(serve(ago.wrap(app), root_path="/shop")))

    assert 'src="/shop/ago/widget.js"' in visitor.get("/").text
    assert "You said: Hello" in text_of(visitor.ask())


@pytest.mark.parametrize("prefix", ["", "/", "https://shop.example/ago", "/o/{org}/ago", "/ago?x", None])
def test_a_prefix_that_cannot_work_is_refused(ago, app, prefix):
    with pytest.raises(ConfigurationError, match="wrap's prefix must be"):
        ago.wrap(app, prefix)


def test_wrapping_something_that_is_no_app_is_refused(ago):
    with pytest.raises(ConfigurationError, match="wrap takes your site's ASGI app"):
        ago.wrap("mysite.asgi:application")


def test_litestars_own_mount_is_told_to_use_wrap(ago, cleanup, visit, caplog):
    @asgi("/ago", is_mount=True, copy_scope=True)
    async def chat(scope: dict, receive: object, send: object) -> None:
        await ago(scope, receive, send)

    visitor = visit(cleanup.enter_context(serve(Litestar([chat], logging_config=None))))

    with caplog.at_level(logging.WARNING):
        assert visitor.get("/ago/widget.js").status_code == 404
    assert "ago.wrap(app)" in caplog.text
