"""What every page shares: the templates, the security headers and the error page."""

from pathlib import Path
from uuid import uuid4

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.templating import Jinja2Templates
from starlette.exceptions import HTTPException

from .customers import find_customer
from .settings import USES_STAND_IN

HEADERS = {
    # The widget needs no exception: no inline script or style, and no other host.
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    # Pages name the customer, so Back must not bring one up after signing out.
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}

templates = Jinja2Templates(Path(__file__).parent / "templates")


def render(request: Request, template: str, status_code: int = 200, **context: object) -> Response:
    shared = {
        "customer": find_customer(request.session.get("user_id")),
        "form_id": uuid4().hex,
        "uses_stand_in": USES_STAND_IN,
    }
    return templates.TemplateResponse(request, template, shared | context, status_code, HEADERS)


async def refuse_cross_site_forms(request: Request) -> None:
    """Guards the shop's own forms. A mount gets no FastAPI dependency, so `Ago` makes its own check."""
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise HTTPException(403, "This form was sent from another site")


async def show_error(request: Request, error: HTTPException) -> Response:
    response = render(request, "error.html", error.status_code, reason=error.detail)
    response.headers.update(error.headers or {})
    return response


async def show_invalid_input(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    name = problem["loc"][-1]
    # A list of the choices helps a customer. pydantic's other messages are for programmers.
    lists_choices = problem["type"] == "literal_error"
    reason = f"{name}: {problem['msg']}" if lists_choices else f"The value of “{name}” is missing or wrong"
    return render(request, "error.html", 422, reason=reason)
