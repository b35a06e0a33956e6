"""Who the visitor is, for AGO. What the agent may do for them is in `order_chat.py`."""

from datetime import UTC, datetime, timedelta

import jwt

from ago_asgi import Ago, Identity, from_session

from .customers import find_customer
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
        return {"signed_in": True, "name": customer.name, "city": customer.address.city}
    return {"signed_in": False}
