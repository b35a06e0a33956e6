"""One uvicorn serves all these tests in turn, since stopping a server takes longer than most of them."""

from types import SimpleNamespace

import pytest

from tests.support.servers import serve
from tests.support.site import host_app, make_ago


@pytest.fixture(scope="package")
def shared_server():
    server = SimpleNamespace()

    async def current_app(scope, receive, send):
        await server.app(scope, receive, send)

    with serve(current_app, lifespan="off") as server.address:
        yield server


@pytest.fixture
def host(shared_server):
    """Serve an app in place of the previous one, and return its address."""

    def swap_in(app):
        shared_server.app = app
        return shared_server.address

    return swap_in


@pytest.fixture
def start_site(fake, host):
    def start(ago=None, *, routes=(), middleware=(), **options):
        return host(host_app(ago or make_ago(fake.base_url, **options), routes=routes, middleware=middleware))

    return start
