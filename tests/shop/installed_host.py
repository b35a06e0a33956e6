"""The smallest host. `test_install.py` copies it out of the checkout and runs it there."""

import sys

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Mount, Route

from ago_asgi import Ago, Identity

ago = Ago(identify=lambda request: Identity(7, "carol@example.com"))


async def page(request):
    return HTMLResponse(ago.widget(request, title="Support"))


async def modules(request):
    return JSONResponse({name: getattr(module, "__file__", None) for name, module in sys.modules.copy().items()})


app = Starlette(routes=[Route("/", page), Route("/modules", modules), Mount("/ago", ago)])
