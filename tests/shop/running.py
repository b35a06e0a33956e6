"""The example shop on a loopback port, for the tests with and without a browser."""

from contextlib import contextmanager
from typing import NamedTuple

from ago_asgi.testing import FakeAgo
from example_app import contact, order_book, stand_in
from example_app.app import app
from example_app.chat import ago
from tests.support.servers import serve

ALICE, BOB = 1, 2


class Shop(NamedTuple):
    address: str
    fake: FakeAgo


@contextmanager
def running_shop(app=app):
    """With fresh orders, and a stand-in that the test can read and that does not pause between words."""
    order_book.ORDERS[:] = order_book.sample_orders()
    contact.INBOX.clear()
    with FakeAgo(strict=True, respond=stand_in.answer).serving(ago) as fake, serve(app, lifespan="off") as address:
        yield Shop(address, fake)
