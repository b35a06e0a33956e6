"""The orders page, and each order's invoice. `static/orders.js` offers its filter to the agent."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from .accounts import SignedIn
from .catalogue import ChosenProduct
from .forms import Submitted
from .order_book import Status, find_order, orders_of, place_order
from .pages import render

router = APIRouter()


@router.get("/orders")
async def orders_page(request: Request, customer: SignedIn, status: Literal["all", Status] = "all") -> Response:
    return render(request, "orders.html", orders=orders_of(customer.id), chosen=status)


@router.get("/orders/states")
async def order_states(response: Response, customer: SignedIn) -> dict[int, dict[str, str]]:
    response.headers["Cache-Control"] = "no-store"
    return {
        order.id: {"status": order.status, "due": f"{order.due.day}\N{NO-BREAK SPACE}{order.due:%b}"}
        for order in orders_of(customer.id)
    }


@router.get("/orders/{order_id}/invoice")
async def download_invoice(order_id: int, customer: SignedIn) -> Response:
    """The orders page links to this route, and a card's button runs it."""
    order = find_order(customer.id, order_id)
    if order is None:
        raise HTTPException(404, "There is no such order")
    item = f"1 x {order.product.name}: €{order.product.euros}"
    text = f"Slow Pour\nInvoice {order.id}\n\n{customer.name}\n{order.address}\n\n{item}\n"
    headers = {"Content-Disposition": f'attachment; filename="invoice-{order.id}.txt"', "Cache-Control": "no-store"}
    return PlainTextResponse(text, headers=headers)


@router.post("/products/{slug}")
async def order_product(submission: Submitted, product: ChosenProduct) -> Response:
    place_order(submission.customer, product, submission.form_id)
    return RedirectResponse("/orders", 303)
