"""The host of the liveness tests, for any ASGI server to import. `STAND_IN_URL` says where the stand-in is."""

import os

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Mount

from ago_asgi import Timeouts
from tests.gateway.support import UNCOUNTED
from tests.support.site import host_app, make_ago


def variant(prefix, *middleware, **options):
    ago = make_ago(os.environ["STAND_IN_URL"], limits=UNCOUNTED, **options)
    return Mount(prefix, host_app(ago, middleware=middleware))


gzip = Middleware(GZipMiddleware, minimum_size=1)
base_http = Middleware(BaseHTTPMiddleware, dispatch=lambda request, call_next: call_next(request))
app = Starlette(
    routes=[
        variant("/plain"),
        variant("/gzip", gzip),
        variant("/base-http", base_http),
        variant("/both", base_http, gzip),
        variant("/quick-heartbeat", timeouts=Timeouts(heartbeat=0.02)),
    ]
)
