"""Signing in and out. Sample customers have no password: put your own login here.

All that chat needs from a login is `user_id` and `email` in the session.
"""

import re
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from .customers import CUSTOMERS, Customer, find_customer
from .pages import render

router = APIRouter()

_SHOP_PATH = re.compile(r"(/[\w-]+)+(\?[\w=&-]*)?")


async def require_customer(request: Request) -> Customer:
    if customer := find_customer(request.session.get("user_id")):
        return customer
    page = f"{request.url.path}?{request.url.query}".removesuffix("?")
    query = {"next": page, "unsent": "true"} if request.method == "POST" else {"next": page}
    raise HTTPException(303, "Please sign in", {"Location": f"/sign-in?{urlencode(query)}"})


SignedIn = Annotated[Customer, Depends(require_customer)]


@router.get("/sign-in")
async def sign_in_page(request: Request, next: str = "/", unsent: bool = False) -> Response:
    return render(request, "sign_in.html", customers=CUSTOMERS, next=next, unsent=unsent)


@router.post("/sign-in")
async def sign_in(
    request: Request, customer_id: Annotated[int, Form()], next: Annotated[str, Form()] = "/"
) -> Response:
    customer = find_customer(customer_id)
    if customer is None:
        raise HTTPException(404, "There is no such customer")
    request.session.clear()
    request.session.update(user_id=customer.id, email=customer.email)
    # Anyone can write a link with `next` in it, so it may only lead to one of our own pages.
    return RedirectResponse(next if _SHOP_PATH.fullmatch(next) else "/", 303)


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    request.session.clear()
    return RedirectResponse("/", 303)
