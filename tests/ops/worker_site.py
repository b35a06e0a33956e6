"""The site that the tests run as a process. `AGO_*` variables say where the stand-in and Redis are."""

import asyncio
import logging
import os

from starlette.applications import Starlette
from starlette.routing import Mount

from ago_asgi import Button, Card, Limits, Timeouts
from tests.support.site import host_app, make_ago

logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s %(message)s")
logging.getLogger("ago_asgi").setLevel(logging.DEBUG)


def site(base_url=os.environ["AGO_BASE_URL"], **options):
    ago = make_ago(base_url, allow_anonymous=True, **options)

    @ago.function(confirm="Cancel the order?")
    def cancel_order() -> str:
        """Cancel the order."""
        logging.getLogger("site").info("The order was canceled.")
        return "Canceled"

    @ago.function
    async def refund(seconds: float) -> str:
        """Pay, and then book."""
        logging.getLogger("site").info("Paid.")
        await asyncio.sleep(seconds)
        logging.getLogger("site").info("Booked.")
        return "Refunded"

    def payment_card(seconds: float):
        return Card("Payment", buttons=[Button("Refund", refund, seconds=seconds)])

    @ago.function(card=payment_card)
    def find_payment(seconds: float) -> None:
        """Show a payment whose refund takes this long."""

    @ago.on_reply
    def record(identity, reply):
        logging.getLogger("site").info("reply to %s: %s %r", identity.id, reply.status, reply.text)

    return host_app(ago)


roomy = Limits(messages=None, requests="100000/minute", streams_per_visitor=1000)
app = Starlette(
    routes=[
        Mount("/strict", site(limits=Limits(messages="3/hour", streams_per_visitor=2, guests_per_address=1))),
        Mount("/few-messages", site(limits=Limits(messages="3/hour"))),
        Mount("/other-tenant", site(os.environ["AGO_BASE_URL"].replace("127.0.0.1", "localhost"))),
        Mount("/hasty", site(timeouts=Timeouts(shutdown=0.5))),
        Mount("", site(limits=roomy, timeouts=Timeouts(shutdown=90))),
    ]
)
