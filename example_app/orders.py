"""The orders page. `static/orders.js` offers its filter to the agent."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from .accounts import SignedIn
from .catalogue import ChosenProduct
from .forms import Submitted
from .order_book import Status, orders_of, place_order
from .pages import render

router = APIRouter()


@router.get("/orders")
async def orders_page(request: Request, customer: SignedIn, status: Literal["all", Status] = "all") -> Response:
    return render(request, "orders.html", orders=orders_of(customer.id), chosen=status)


@router.get("/orders/statuses")
async def order_statuses(response: Response, customer: SignedIn) -> dict[int, Status]:
    response.headers["Cache-Control"] = "no-store"
    return {order.id: order.status for order in orders_of(customer.id)}


@router.post("/products/{slug}")
async def order_product(submission: Submitted, product: ChosenProduct) -> Response:
    place_order(submission.customer.id, product, submission.form_id)
    return RedirectResponse("/orders", 303)
