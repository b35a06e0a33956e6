"""Everything that the shop tells AGO: who the visitor is, and what the agent may do for them."""

from datetime import UTC, datetime, timedelta

import jwt

from ago_asgi import Ago, Call, FunctionError, Identity, from_session

from .customers import find_customer
from .order_book import find_order, orders_of
from .settings import USES_STAND_IN, keys

TOKEN_LIFETIME = timedelta(minutes=5)


def mint_token(identity: Identity) -> str:
    """Called for each request to AGO, so the token is never stored. Match the claims to your tenant's setup."""
    now = datetime.now(UTC)
    claims = {"sub": str(identity.id), "email": identity.email, "iat": now, "exp": now + TOKEN_LIFETIME}
    return jwt.encode(claims, keys.jwt_key.get_secret_value(), algorithm="HS256")


ago = Ago(
    identify=from_session(id="user_id", email="email", jwt=mint_token),
    allow_anonymous=True,
    # A guest who is asked to sign in keeps what was said, and the agent still knows what they wanted.
    carry_guest_chat=True,
    # Without a tenant, chat stays off until the stand-in takes over in `app.py`. A real site leaves this out.
    enabled=False if USES_STAND_IN else None,
)


@ago.context("account")
async def account(identity: Identity) -> dict[str, object]:
    """Goes with every message. It informs the model and authorises nothing."""
    if customer := find_customer(identity.id):
        return {"signed_in": True, "name": customer.name, "city": customer.city}
    return {"signed_in": False}


# The model reads a function's docstring and chooses its arguments, so the customer always comes from `call.identity`.
# Guests are offered no function.
@ago.function
async def list_orders(call: Call) -> list[dict[str, object]]:
    """List the customer's orders, newest first, with the due date and status of each."""
    return [
        {"id": order.id, "item": order.product.name, "due": order.due, "status": order.status}
        for order in orders_of(call.identity.id)
    ]


@ago.function(confirm="Cancel order {order_id}?")
async def cancel_order(order_id: int, call: Call) -> dict[str, object]:
    """Cancel one of the customer's orders. Only an order that is still being prepared can be cancelled."""
    await call.progress("Asking the workshop")
    order = find_order(call.identity.id, order_id)
    if order is None:
        raise FunctionError(f"There is no order {order_id} on this account.")
    if order.status != "preparing":
        raise FunctionError(f"Order {order_id} is no longer being prepared: it is {order.status}.")
    order.status = "cancelled"
    return {"item": order.product.name, "refund_euros": order.product.euros}
