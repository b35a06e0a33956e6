import gc
import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from ago_asgi.testing import FakeAgo
from tests.support.servers import serve
from tests.support.site import host_app, make_ago
from tests.support.visitor import Visitor


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


def pytest_configure():
    """A developer's own settings must never point a test at a real tenant, even one that is built at import."""
    for name in [name for name in os.environ if name.startswith("AGO_")]:
        del os.environ[name]


def pytest_collection_finish():
    """Or each full garbage collection would walk all that the tests import."""
    gc.freeze()


@pytest.fixture(autouse=True)
def no_trusted_certificates(monkeypatch):
    """Reading the usual bundle takes each HTTP client a tenth of a second, which is longer than most tests."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(Path(__file__).parent))


@pytest.fixture
def fake():
    """The stand-in for AGO, on a loopback port."""
    fake = FakeAgo(strict=True)
    # Many tests have it play an agent that calls what it was never offered.
    fake.checks_functions = False
    with fake.running():
        yield fake


@pytest.fixture
def cleanup(fake):
    """Closes what a test opened, before the stand-in goes."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_site(fake, cleanup):
    """Serve a host site and return its address. Takes an `Ago`, or the arguments for one."""

    def start(ago=None, *, routes=(), middleware=(), **options):
        app = host_app(ago or make_ago(fake.base_url, **options), routes=routes, middleware=middleware)
        return cleanup.enter_context(serve(app))

    return start


@pytest.fixture
def visit(cleanup):
    """`visit(address, "alice")` is signed in; without a name, a guest."""

    def open_visitor(address, name=None, **options):
        visitor = Visitor(address, name, **options)
        cleanup.callback(visitor.close)
        return visitor

    return open_visitor


@pytest.fixture
def site(start_site):
    return start_site()


@pytest.fixture
def alice(site, visit):
    return visit(site, "alice")
