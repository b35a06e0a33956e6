"""Each test that takes `start_workers` or `workers` runs on both stores."""

import secrets

import pytest

from tests.support.otel import Recorded
from tests.support.servers import redis_server
from tests.support.site import make_ago


@pytest.fixture
def otel(monkeypatch):
    return Recorded(monkeypatch)


@pytest.fixture(scope="package")
def redis_url():
    with redis_server() as (url, _):
        yield url


@pytest.fixture(params=["memory", "redis"])
def start_workers(request, fake, start_site):
    """Start a site and return two addresses: of one worker with the memory store, or of two that share Redis.

    `prepare(ago)` registers functions and hooks on each.
    """

    def start(prepare=lambda ago: None, **options):
        shares = request.param == "redis"
        # Another secret is another site, so tests share no key.
        options = {"secret": secrets.token_hex(), **options}
        if shares:
            options["redis_url"] = request.getfixturevalue("redis_url")
        agos = [make_ago(fake.base_url, **options) for _ in range(1 + shares)]
        for ago in agos:
            prepare(ago)
        addresses = [start_site(ago) for ago in agos]
        return addresses[0], addresses[-1]

    return start


@pytest.fixture
def visit_both(start_workers, visit):
    """Alice on the first worker and on the second."""

    def open_both(*arguments, **options):
        return [visit(address, "alice").like_our_widget() for address in start_workers(*arguments, **options)]

    return open_both
