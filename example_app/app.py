"""The shop's ASGI app: a session, the pages, and `ago` mounted beside them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware

from . import accounts, catalogue, contact, help_pages, orders, pages
from . import order_chat as order_chat  # Importing it registers its functions.
from .chat import ago
from .settings import USES_STAND_IN, keys
from .stand_in_tenant import StandInTenant


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    with StandInTenant().serving(ago) if USES_STAND_IN else nullcontext():
        yield


app = FastAPI(
    lifespan=lifespan,
    openapi_url=None,
    dependencies=[Depends(pages.refuse_cross_site_forms)],
    exception_handlers={HTTPException: pages.show_error, RequestValidationError: pages.show_invalid_input},
)
# Behind HTTPS, add https_only=True.
app.add_middleware(SessionMiddleware, secret_key=keys.session_key.get_secret_value(), session_cookie="shop_session")

app.mount("/ago", ago)
ago.install(pages.templates)

app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
for section in (catalogue, help_pages, accounts, orders, contact):
    app.include_router(section.router)

# A card's button runs this route as the customer, through the session middleware and the route's own guards.
ago.include_routes(app, orders.download_invoice, for_agent=False)
