"""Runs the README's example as it is printed."""

from types import SimpleNamespace
from typing import Annotated

from fastapi import FastAPI, Request
from jinja2 import Environment
from pydantic import BaseModel
from starlette.middleware.sessions import SessionMiddleware
from starlette.testclient import TestClient

from ago_asgi.testing import FakeAgo, FunctionCall, chat, press
from tests.support.recipes import code_blocks
from tests.support.site import SECRET


class Address(BaseModel):
    street: str


class Orders:
    def __init__(self):
        self.by_owner = {("alice", 7): SimpleNamespace(status="Paid", street=None)}

    async def get(self, number, owner):
        return self.by_owner[owner, number]

    async def send_to(self, number, address, owner):
        self.by_owner[owner, number].street = address.street


def test_a_visitor_fills_the_form_and_cancels_from_the_card(monkeypatch):
    monkeypatch.setenv("AGO_ENABLED", "false")
    app, orders = FastAPI(), Orders()
    app.add_middleware(SessionMiddleware, secret_key=SECRET)

    @app.post("/sign-in")
    def sign_in(request: Request):
        request.session["user_id"] = "alice"

    @app.post("/orders/{number}/cancel")
    async def cancel_order(number: int, request: Request):
        """Cancel an order."""
        (await orders.get(number, request.session["user_id"])).status = "Canceled"

    site = {"app": app, "templates": Environment(), "orders": orders, "cancel_order": cancel_order}
    exec(code_blocks("../README.md", "python")[0], page := {**site, "Annotated": Annotated, "Address": Address})
    client = TestClient(app)
    client.post("/sign-in")

    with FakeAgo().serving(page["ago"], in_process=True) as fake:
        fake.script(FunctionCall("host__change_address", {"number": 7}), "Done.")
        [card] = chat(client, "I have moved", answers=[{"street": "1 Main St"}]).cards
        canceled = press(client, card, "Cancel", approve=True)

    assert orders.by_owner["alice", 7].street == "1 Main St"
    assert (card.badge, canceled.badge) == ("Paid", "Canceled")
