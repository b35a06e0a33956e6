"""The example shop on a loopback port, for the tests with and without a browser."""

from contextlib import contextmanager
from typing import NamedTuple

from example_app import contact, order_book
from example_app.app import app
from example_app.chat import ago
from example_app.stand_in_tenant import StandInTenant
from tests.support.servers import serve

ALICE, BOB = 1, 2


class Shop(NamedTuple):
    address: str
    fake: StandInTenant


@contextmanager
def running_shop(app=app):
    """With fresh orders, and a stand-in that the test can read and that does not pause between words."""
    order_book.ORDERS[:] = order_book.sample_orders()
    contact.INBOX.clear()
    with StandInTenant(paced=False).serving(ago) as fake, serve(app, lifespan="off") as address:
        yield Shop(address, fake)
