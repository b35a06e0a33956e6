"""Wherever `Ago` is mounted, a page's script tag points at it and a chat goes through it."""

import gc
import re
from contextlib import asynccontextmanager

import pytest
from fastapi import APIRouter, FastAPI
from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Router
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from ago_asgi import Identity
from ago_asgi.testing import FakeAgo
from tests.support.servers import serve
from tests.support.site import make_ago
from tests.support.visitor import events, text_of

MESSAGES = "/api/sdk/v1/messages"


@pytest.fixture
def ago(fake):
    return make_ago(fake.base_url, identify=lambda request: Identity(1))


def site_with(ago, prefix, mounted=None, app=None):
    app = app or Starlette()
    app.router.add_route("/page", lambda request: HTMLResponse(ago.widget(request)))
    app.mount(prefix, mounted or ago)
    return app


def prefix_in(page):
    return re.search(r'src="([^"]*)/widget\.js', page.text)[1]


def assert_works_at(visitor, prefix):
    assert "javascript" in visitor.get(f"{prefix}/widget.js").headers["content-type"]
    assert text_of(events(visitor.post(prefix + MESSAGES, json={"content": "Anyone?"}))).endswith("Anyone?")


@pytest.mark.parametrize("framework", [Starlette, FastAPI])
@pytest.mark.parametrize(
    ("mount", "prefix"),
    [("/ago", "/ago"), ("/help/chat/", "/help/chat"), ("/api", "/api"), ("/aide é", "/aide%20%C3%A9"), ("/", "")],
)
def test_any_prefix_works(host, visit, ago, framework, mount, prefix):
    visitor = visit(host(site_with(ago, mount, app=framework())))

    assert prefix_in(visitor.get("/page")) == prefix
    assert_works_at(visitor, prefix)


@pytest.mark.parametrize("page", ["/page", "/eu/shop/page"])
def test_nested_mounts_work_from_a_page_at_any_level(host, visit, ago, page):
    shop = site_with(ago, "/ago", GZipMiddleware(ago), FastAPI())
    visitor = visit(host(site_with(ago, "/eu", Router([Mount("/shop", shop)]))))

    assert prefix_in(visitor.get(page)) == "/eu/shop/ago"
    assert_works_at(visitor, "/eu/shop/ago")


def test_a_mount_on_an_included_router_works(host, visit, ago):
    app, router = FastAPI(), APIRouter()
    router.mount("/chat", ago)
    app.include_router(router, prefix="/help")
    app.router.add_route("/page", lambda request: HTMLResponse(ago.widget(request)))
    visitor = visit(host(app))

    assert_works_at(visitor, "/help/chat")
    assert prefix_in(visitor.get("/page")) == "/help/chat"


def test_a_prefix_with_a_parameter_follows_the_page(host, visit, ago):
    visitor = visit(host(Starlette(routes=[Mount("/{shop}", site_with(ago, "/ago"))])))

    assert [prefix_in(visitor.get(f"/{shop}/page")) for shop in ("bikes", "boats")] == ["/bikes/ago", "/boats/ago"]
    assert_works_at(visitor, "/bikes/ago")


@pytest.mark.parametrize("root_path", ["/shop", "/ago"])
def test_behind_a_servers_root_path_the_page_names_the_public_prefix(cleanup, visit, ago, root_path):
    behind_the_proxy = visit(cleanup.enter_context(serve(site_with(ago, "/ago", app=FastAPI()), root_path=root_path)))

    assert prefix_in(behind_the_proxy.get("/page")) == f"{root_path}/ago"
    assert_works_at(behind_the_proxy, "/ago")


@pytest.mark.filterwarnings("ignore:The `root_path` parameter is deprecated")
@pytest.mark.parametrize("received_prefix", ["/ago", "/shop/ago"])
def test_fastapis_own_root_path_works_whether_or_not_the_proxy_strips_it(host, visit, ago, received_prefix):
    visitor = visit(host(site_with(ago, "/ago", app=FastAPI(root_path="/shop"))))

    assert prefix_in(visitor.get("/page")) == "/shop/ago"
    assert_works_at(visitor, received_prefix)


def test_public_path_overrides_the_mount(host, visit, fake):
    ago = make_ago(fake.base_url, public_path=" chat/ ")

    assert prefix_in(visit(host(site_with(ago, "/ago"))).get("/page")) == "/chat"


def test_it_can_be_served_on_its_own(cleanup, visit, ago):
    assert_works_at(visit(cleanup.enter_context(serve(ago, lifespan="on"))), "")


def test_two_in_one_app_share_nothing(host, visit, fake, ago):
    staff_ago = make_ago(None, enabled=False, agent="staff", identify=lambda request: Identity(1, "staff@example.com"))
    app = site_with(staff_ago, "/staff")
    app.mount("/public", ago)
    visitor = visit(host(app))

    with FakeAgo(strict=True).serving(staff_ago) as staff_fake:
        assert_works_at(visitor, "/public")
        assert_works_at(visitor, prefix_in(visitor.get("/page")))
        assert visitor.get("/public/session").json()["viewer"] != visitor.get("/staff/session").json()["viewer"]

    assert [request.body.get("agent_id") for request in fake.requests] == [None]
    assert [request.body.get("agent_id") for request in staff_fake.requests] == ["staff"]


@pytest.mark.parametrize("framework", [Starlette, FastAPI])
def test_identify_reads_the_hosts_app_state_and_lifespan_state(fake, framework):
    @asynccontextmanager
    async def lifespan(app):
        yield {"domain": "example.com"}

    def identify(request):
        return Identity(1, f"{request.app.state.name}@{request.state.domain}")

    app = site_with(make_ago(fake.base_url, identify=identify), "/ago", app=framework(lifespan=lifespan))
    app.state.name = "ann"

    with TestClient(app) as client:
        assert_works_at(client, "/ago")

    assert fake.last_request.headers["x-user-email"] == "ann@example.com"


def test_one_app_serves_test_clients_in_a_row_and_leaves_nothing_open(ago, caplog):
    app = site_with(ago, "/ago", app=FastAPI())

    for _ in range(2):
        with TestClient(app) as client:
            assert_works_at(client, "/ago")
    assert_works_at(TestClient(app), "/ago")

    del app, client
    gc.collect()
    assert "Unclosed" not in caplog.text


def test_chat_goes_on_after_aclose(ago):
    with TestClient(site_with(ago, "/ago")) as client:
        assert_works_at(client, "/ago")
        client.portal.call(ago.aclose)
        assert_works_at(client, "/ago")


def test_a_websocket_is_turned_away(ago):
    client = TestClient(site_with(ago, "/ago"))

    with pytest.raises(WebSocketDisconnect), client.websocket_connect("/ago/session"):
        pass
