"""What the gateway's tests share."""

from ago_asgi import Limits

UNCOUNTED = Limits()
