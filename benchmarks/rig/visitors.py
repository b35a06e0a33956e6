"""Signed-in visitors, with the cookies that Starlette's session middleware would have set."""

import json
from base64 import b64encode
from functools import cache

from itsdangerous import TimestampSigner

SESSION_KEY = "a key for loopback measurements only"


def email_of(visitor: int) -> str:
    return f"visitor{visitor}@example.com"


@cache
def headers_of(visitor: int) -> dict[str, str]:
    session = b64encode(json.dumps({"user_id": visitor, "email": email_of(visitor)}).encode())
    cookie = TimestampSigner(SESSION_KEY).sign(session).decode()
    return {"cookie": f"session={cookie}", "sec-fetch-site": "same-origin", "accept": "*/*"}
