"""A small shop whose orders are cards, and a browser's requests about them."""

import secrets
from dataclasses import dataclass, field

from ago_asgi import Button, Call, Card, FunctionError, Link
from ago_asgi.testing import FunctionCall
from tests.support.visitor import API
from tests.turns.support import having


@dataclass
class Shop:
    """`prepare` may be given several workers, which then share these orders."""

    status: str = "Packed"
    cancelled: list = field(default_factory=list)
    records: list = field(default_factory=list)

    def prepare(self, ago):
        @ago.function(for_agent=False)
        async def cancel_order(number: int, call: Call) -> None:
            if number == 13:
                raise FunctionError("This order has left the warehouse.")
            self.cancelled.append((number, call.identity.id))
            self.status = "Cancelled"

        async def order_card(number: int, call: Call) -> Card:
            buttons = [Button("Cancel", cancel_order, number=number)] if self.status == "Packed" else []
            fields = {"Customer": call.identity.id}
            return Card(
                f"Order {number}", badge=self.status, fields=fields, buttons=[*buttons, Link("Track", "/track")]
            )

        @ago.function(card=order_card)
        async def find_order(number: int) -> dict:
            return {"number": number, "margin": "a-trade-secret"}

        ago.on_call(lambda identity, record: self.records.append(record))


def with_card(card, result=None, **options):
    """Prepares a site whose function `look` has this card."""
    return lambda ago: ago.function(name="look", card=card, **options)(lambda: result)


def with_button(function, arguments=None, **options):
    """Prepares a site whose function `look` has a card with one button."""

    def prepare(ago):
        ago.function(for_agent=False, **options)(function)
        with_card(lambda: Card("Basket", buttons=[Button("Go", function, **(arguments or {}))]))(ago)

    return prepare


def card_frames(visitor, fake, name="look", **arguments):
    fake.script(FunctionCall(f"host__{name}", arguments), "Here.")
    frames = visitor.ask()
    assert having(frames, content="Here.")
    return having(frames, type="card")


def shown(visitor, fake, name="look", **arguments):
    (frame,) = card_frames(visitor, fake, name, **arguments)
    return frame


def in_history(visitor, fake):
    messages = visitor.get(f"{API}/conversations/{fake.conversation_ids[-1]}").json()["messages"]
    return [call for message in messages for call in message.get("tool_call_data", ()) if call["type"] == "card"]


def read(visitor, frame):
    return visitor.post("/ago/cards/read", json={"reference": frame["reference"]})


def press(visitor, frame, *answers, key=None, button=None, **request):
    """Press the first button of a frame's first card."""
    body = {"reference": frame["reference"], "button": button or frame["cards"][0]["buttons"][0]["id"]}
    params = {"once": key or secrets.token_hex(8)}
    return visitor.post("/ago/cards/press", params=params, json={**body, "answers": answers}, **request)


def outcome_of(response):
    assert response.status_code == 200, response.text
    return response.json()["outcome"]


def state_of(visitor, key):
    return visitor.get(f"/ago/once/press/{key}").json()
