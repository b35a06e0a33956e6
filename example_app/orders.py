"""The orders page. `static/orders.js` offers its filter to the agent."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from .accounts import SignedIn
from .catalogue import ChosenProduct
from .order_book import Status, orders_of, place_order
from .pages import render

router = APIRouter()


@router.get("/orders")
async def orders_page(request: Request, customer: SignedIn, status: Literal["all", Status] = "all") -> Response:
    return render(request, "orders.html", orders=orders_of(customer.id), chosen=status)


@router.get("/orders/statuses")
async def order_statuses(customer: SignedIn) -> dict[int, Status]:
    return {order.id: order.status for order in orders_of(customer.id)}


@router.post("/products/{slug}")
async def order_product(customer: SignedIn, product: ChosenProduct) -> Response:
    place_order(customer.id, product)
    return RedirectResponse("/orders", 303)
